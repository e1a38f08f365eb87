"""Functions of ours that run inside a worker, where they call the user's code."""

from __future__ import annotations

import contextlib
import functools
import inspect
import json
import random
import sys
import time
from collections import deque
from collections.abc import Iterator
from itertools import islice
from types import FrameType
from typing import Any

from .calling import Caller, event_loop, load
from .choices import Choices, OutOfChoices
from .values import encode
from .watching import is_users

_BATCH_SECONDS = 1
_BATCH_CHARACTERS = 2**22
_load_once = functools.cache(load)
_right_steps: set[tuple[str, int, int]] = set()


def generator(action: str, *arguments: Any) -> Any:
    return {"draw": _draw, "replay": _replay}[action](*arguments)  # type: ignore[operator]


def _cases(target: str, seed: int, rng: random.Random) -> Iterator[Any]:
    random.seed(seed)  # A generator that forgets its `rng` still gives the same cases.
    yield from load(target)(rng)


@functools.cache
def _stream(target: str, seed: int, records: bool) -> Iterator[tuple[Any, list[int | None]]]:
    rng = Choices(seed)
    for case in _cases(target, seed, rng if records else random.Random(seed)):
        made, rng.made = rng.made, []
        yield case, [value for _, value in made]


def _draw(target: str, seed: int, most: int, records: bool) -> list[Any]:
    """The next cases, each with the choices that made it if `records`. None are left when the list is empty."""
    batch, size, deadline = [], 0, time.monotonic() + _BATCH_SECONDS
    for case, choices in islice(_stream(target, seed, records), most):
        text = encode(case, "case")  # A copy, since a generator may change one dict and yield it again.
        batch.append((json.loads(text), choices))
        if (size := size + len(text)) > _BATCH_CHARACTERS or time.monotonic() > deadline:
            break
    return batch


def _replay(target: str, seed: int, skip: int, choices: list[int]) -> tuple[Any, Any]:
    """The choices that were made, and the case that they give after `skip` ordinary ones, if they give one."""
    rng = Choices(seed)
    cases = _cases(target, seed, rng)
    deque(islice(cases, skip), maxlen=0)
    rng.made, rng.script = [], choices
    try:
        return rng.made, next(cases)
    except (OutOfChoices, Exception):  # A generator may never have met such choices.
        return rng.made, None


def first_stray_step(
    given: Any, target: str, calling: dict[str, Any], config: dict[str, Any], is_right: bool
) -> str:
    """The first step between two lines that this call takes, and that no call with a right answer has taken."""
    steps: dict[tuple[str, int, int], None] = {}

    def enter(frame: FrameType, *_: object) -> Any:
        file, last = frame.f_code.co_filename, frame.f_lineno

        def step(frame: FrameType, event: str, _: object) -> Any:
            nonlocal last
            line = 0 if event == "return" else frame.f_lineno
            steps[file, last, line] = None
            last = line
            return step

        return step if is_users(file) else None

    call = Caller(_load_once(target), "input", calling).call
    sys.settrace(enter)
    with contextlib.suppress(Exception):  # It may be a decline.
        result = call([given] if calling["batch"] else given, **config)
        if hasattr(result, "__await__"):
            event_loop().run_until_complete(result)
    sys.settrace(None)
    if is_right:
        _right_steps.update(steps)
    return next((str(step) for step in steps if step not in _right_steps), "")


def keywords(target: str, call: str | None) -> list[str] | None:
    """The settings that a function takes. None when it takes any."""
    parameters = list(inspect.signature(load(target)).parameters.values())
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return None
    by_name = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
    return [parameter.name for parameter in parameters[call != "kwargs" :] if parameter.kind in by_name]
