"""How what a function returns becomes JSON. `docs/calls.md` states the rule. It runs in the user's interpreter."""

from __future__ import annotations

import json
import math
import os
import re
import sys
from collections import deque
from collections.abc import Mapping, Set, ValuesView
from typing import Any

MAX_DEPTH = 100

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode
_CONVERTED_KEY = re.compile(r'"(?<=[{,]")(?:[-0-9][-+.0-9e]*|true|false|null)":')


class NotJsonError(ValueError):
    """The message names the type, and where it was."""


def encode(value: object, name: str = "result") -> str:
    """`name` is what an error calls the whole value."""
    try:
        text = _encode(value)
    except (TypeError, ValueError, RecursionError):
        return _encode(_plain(value, name, 0))
    if text[0] not in "[{":
        return text
    if "{" in text and _CONVERTED_KEY.search(text):
        _plain(value, name, 0)  # It refuses `1` beside `"1"`, of which a reader would keep only one.
    if (
        len(text) > 2 * MAX_DEPTH
        and text.count("[") + text.count("{") > MAX_DEPTH
        and _depth(value) > MAX_DEPTH
    ):
        raise _too_deep()
    return text


def _depth(value: object) -> int:
    if isinstance(value, dict):
        value = list(value.values())
    return 1 + max(map(_depth, value), default=0) if isinstance(value, (list, tuple)) else 0


def _too_deep() -> NotJsonError:
    return NotJsonError(f"it is nested more than {MAX_DEPTH} levels deep")


def _plain(value: Any, place: str, depth: int) -> Any:
    if isinstance(value, float) and not math.isfinite(value):
        raise NotJsonError(f"{place} is the float {value}, which JSON cannot hold")
    if value is None or isinstance(value, (str, int, float)):
        return value
    if not isinstance(value, (Mapping, list, tuple, deque, range, ValuesView, Set)):
        return _plain(_simpler(value, place), place, depth)
    if depth >= MAX_DEPTH:
        raise _too_deep()
    if isinstance(value, Mapping):
        return _object(value, place, depth + 1)
    if isinstance(value, Set):
        return sorted((_plain(item, f"a member of {place}", depth + 1) for item in value), key=_rank)
    return [_plain(item, f"{place}[{at}]", depth + 1) for at, item in enumerate(value)]


def _object(mapping: Mapping[Any, Any], place: str, depth: int) -> dict[str, Any]:
    plain = {}
    for key, inner in mapping.items():
        name = _plain(key, f"a key of {place}", depth)
        name = name if isinstance(name, str) else _encode(name)
        if name in plain:
            raise NotJsonError(f"two keys of {place} both become {_encode(name)}")
        plain[name] = _plain(
            inner, f"{place}.{name}" if name.isidentifier() else f"{place}[{_encode(name)}]", depth
        )
    return plain


def _rank(item: Any) -> tuple[int, Any]:
    """An order for a set's members that owes nothing to their hashes."""
    if isinstance(item, (int, float)):
        return 0, item
    return (1, item) if isinstance(item, str) else (2, json.dumps(item, sort_keys=True))


def _is(value: object, module: str, *names: str) -> bool:
    """A value cannot be of a class whose module is not loaded, so nothing is imported."""
    return any(isinstance(value, getattr(sys.modules.get(module), name, ())) for name in names)


def _simpler(value: Any, place: str) -> Any:
    """The value, one step nearer to JSON."""
    kind = type(value)
    if _is(value, "enum", "Enum"):
        return value.value
    if _is(value, "decimal", "Decimal"):
        return str(value) if value.is_finite() else float("nan" if value.is_nan() else value)
    if _is(value, "fractions", "Fraction") or _is(value, "uuid", "UUID"):
        return str(value)
    if _is(value, "pathlib", "PurePath"):
        return os.fspath(value)
    if _is(value, "datetime", "date", "time", "timedelta"):
        return value.isoformat() if hasattr(value, "isoformat") else _duration(value)
    if hasattr(kind, "__dataclass_fields__"):
        import dataclasses

        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if _is(value, "numpy", "ndarray", "generic"):
        return _from_numpy(value)
    if hasattr(kind, "__pydantic_serializer__") and hasattr(kind, "model_dump"):
        return value.model_dump()
    if _is(value, "pydantic.main", "BaseModel") or _is(value, "pydantic.v1.main", "BaseModel"):
        return value.dict()
    if _is(value, "pydantic.networks", "_BaseUrl") or _is(value, "pydantic_core", "Url"):
        return str(value)
    name = kind.__qualname__ if kind.__module__ == "builtins" else f"{kind.__module__}.{kind.__qualname__}"
    raise NotJsonError(
        f"{place} is of type {name}, which JSON cannot hold. Name a function that returns its text or its fields"
    )


def _duration(span: Any) -> str:
    """ISO 8601, in seconds."""
    total = (span.days * 86400 + span.seconds) * 10**6 + span.microseconds
    seconds = f"{abs(total) // 10**6}.{abs(total) % 10**6:06}".rstrip("0").rstrip(".")
    return f"{'-' * (total < 0)}PT{seconds}S"


def _from_numpy(value: Any) -> Any:
    """`tolist` would turn some times into bare counts, and has no Python number for a long double."""
    if value.dtype.kind not in "mM" and value.dtype.char not in "gG":
        return value.tolist()
    if value.ndim:
        return list(value) if type(value) is sys.modules["numpy"].ndarray else list(value.__array__())
    if value.dtype.char == "G":
        return complex(value)
    return (
        str(value[()]) if value.dtype.kind in "mM" or sys.modules["numpy"].isfinite(value) else float(value)
    )
