"""Canonical JSON: one spelling for each value, so that equal values have equal digests.

The spelling is UTF-8 with sorted keys, no spaces, and floats as Python's `repr` writes them.
"""

import hashlib
import json
import re
from collections.abc import Hashable, Sequence
from typing import Any

import msgspec

MAX_DEPTH = 100

_exact = json.JSONEncoder(sort_keys=True, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
# Only `encode_into` raises MemoryError. msgspec's other ways to encode crash the process when memory runs out.
_fast, _unsorted = msgspec.json.Encoder(order="sorted"), msgspec.json.Encoder()
# Encoders disagree only on very large and very small floats. Text that looks like one costs speed alone.
_EXPONENT = re.compile(rb"e(?<=[0-9]e)[-+]?[0-9]+[,}\]\n]")
_MANY_DIGITS = re.compile(rb"\.(?:(?<=0\.)0000|(?<=[0-9]{17}\.))")
_STRING = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', re.DOTALL)
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


def dumps(value: Any) -> bytes:
    """Raises ValueError or TypeError for what JSON cannot hold, NaN included."""
    return _exact.encode(value).encode()


def dump_lines(rows: Sequence[Any]) -> bytes:
    """`dumps` of each row, one a line, at speed. The rows must have come from JSON, so hold no NaN."""
    data = bytearray()
    for row in rows:
        _fast.encode_into(row, data, -1)
        data += b"\n"
    if _EXPONENT.search(data) or _MANY_DIGITS.search(data):
        return b"".join(dumps(row) + b"\n" for row in msgspec.to_builtins(rows))
    return bytes(data)


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest(value: Any) -> str:
    return sha256(dumps(value))


def loads(data: bytes | str) -> Any:
    """Parse strictly. Repeated keys, NaN, broken Unicode and deep nesting raise ValueError."""
    raw = data.encode() if isinstance(data, str) else data
    if too_deep(raw):
        raise ValueError(f"it is nested more than {MAX_DEPTH} levels deep")
    try:
        value = msgspec.json.decode(raw)
    except msgspec.MsgspecError as error:
        raise ValueError(str(error).removeprefix("JSON is malformed: ")) from None
    if may_repeat_keys(raw, value):
        json.loads(raw, object_pairs_hook=_refuse_repeats)
    return value


def count_byte(data: bytes, byte: bytes) -> int:
    """`bytes.count` tests each byte in turn. `replace` uses memchr, and on long text is six times as quick."""
    return len(data) - len(data.replace(byte, b""))


def too_deep(raw: bytes) -> bool:
    if count_byte(raw, b"[") + count_byte(raw, b"{") <= MAX_DEPTH:
        return False
    depth = 0
    for bracket in _STRING.sub(b"", raw).translate(None, _NOT_BRACKETS):
        depth += 1 if bracket in b"[{" else -1
        if depth > MAX_DEPTH:
            return True
    return False


def may_repeat_keys(raw: bytes, decoded: Any) -> bool:
    """A decoder drops a repeated key and its colon with it, so equal counts of colons rule one out."""
    encoded = bytearray()
    _unsorted.encode_into(decoded, encoded)
    is_escaped = b"\\" in raw and b"\\u003" in raw  # One byte is far quicker to look for.
    return is_escaped or count_byte(raw, b":") != count_byte(bytes(encoded), b":")


def _refuse_repeats(pairs: list[tuple[str, Any]]) -> None:
    seen: set[str] = set()
    for key, _ in pairs:
        if key in seen:
            raise ValueError(f"the key {key!r} appears twice")
        seen.add(key)


def exact_key(value: Any) -> Hashable:
    """Equal for equal JSON values. Python alone would take true for 1."""
    if isinstance(value, bool):
        return ("bool", value)
    if isinstance(value, list):
        return ("list", *map(exact_key, value))
    if isinstance(value, dict):
        return frozenset((key, exact_key(inner)) for key, inner in value.items())
    scalar: Hashable = value
    return scalar


def exact(answer: Any, gold: Any) -> bool:
    """Whether two JSON values are equal."""
    if answer != gold:
        return False
    return type(answer) is str or type(answer) is type(gold) is int or exact_key(answer) == exact_key(gold)
