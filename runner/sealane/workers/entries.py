"""Functions of ours that run inside a worker, where they call the user's code."""

from __future__ import annotations

import functools
import inspect
import json
import random
import time
from collections.abc import Iterator
from itertools import islice
from typing import Any

from .calling import load
from .values import encode

_BATCH_SECONDS = 1
_BATCH_CHARACTERS = 2**22


@functools.cache
def _stream(target: str, seed: int) -> Iterator[Any]:
    random.seed(seed)  # A generator that forgets its `rng` still gives the same cases.
    generate: Any = load(target)
    yield from generate(random.Random(seed))


def draw(target: str, seed: int, most: int) -> list[Any]:
    """The next cases. None are left when the list is empty."""
    batch, size, deadline = [], 0, time.monotonic() + _BATCH_SECONDS
    for case in islice(_stream(target, seed), most):
        text = encode(case, "case")  # A copy, since a generator may change one dict and yield it again.
        batch.append(json.loads(text))
        if (size := size + len(text)) > _BATCH_CHARACTERS or time.monotonic() > deadline:
            break
    return batch


def keywords(target: str, call: str | None) -> list[str] | None:
    """The settings that a function takes. None when it takes any."""
    parameters = list(inspect.signature(load(target)).parameters.values())
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return None
    by_name = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
    return [parameter.name for parameter in parameters[call != "kwargs" :] if parameter.kind in by_name]
