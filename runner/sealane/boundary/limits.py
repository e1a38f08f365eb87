"""The bounds on a call's size and depth. They are checked before anything else looks at it."""

from enum import Enum
from typing import Any

from sealane import canonical

MAX_BYTES = 256 * 2**10
MAX_DEPTH = 32
# Escapes and spaces make a call's text longer than its canonical form, which is what the limit is on.
_MAX_TEXT_BYTES = 8 * MAX_BYTES


class Unreadable(Enum):
    """Stands in for a call that cannot be held. The name is the reply's reason."""

    too_large = f"the call is larger than {MAX_BYTES // 2**10} KiB"
    too_deep = f"the call is nested more than {MAX_DEPTH} levels deep"
    not_json = "the call is not one JSON value, in UTF-8, with no repeated key"


def parse_call(text: bytes) -> Any:
    """The JSON value, or an `Unreadable`."""
    if len(text) > _MAX_TEXT_BYTES:
        return Unreadable.too_large
    try:
        return within_limits(canonical.loads(text))
    except ValueError:
        return Unreadable.too_deep if canonical.too_deep(text) else Unreadable.not_json


def within_limits(call: Any) -> Any:
    """The call itself, or an `Unreadable`."""
    if isinstance(call, Unreadable):
        return call
    level = [call]
    for _ in range(MAX_DEPTH):
        level = [inner for value in level for inner in _members(value) if isinstance(inner, dict | list)]
        if not level:
            break
    else:
        return Unreadable.too_deep
    try:
        return call if len(canonical.dumps(call)) <= MAX_BYTES else Unreadable.too_large
    except (ValueError, TypeError):
        return Unreadable.not_json


def _members(value: Any) -> Any:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
