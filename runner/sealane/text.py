"""Making users' text safe and short enough to show to a person."""

import json
import re
from collections.abc import Iterable
from typing import Any

# Control characters drive terminals, and the bidirectional ones reorder what is around them.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """The text with its control characters spelled out. Tabs and newlines stay."""
    return _UNSAFE.sub(lambda found: ascii(found.group())[1:-1], text)


def brief(value: Any, width: int = 200) -> str:
    """A JSON value on one line. Strings keep their quotes, so that "42" and 42 look different."""
    text = json.dumps(value, ensure_ascii=False, default=repr)
    return printable(text if len(text) <= width else text[: width - 3] + "...")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def nearest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the closest known word, or all of them when none is close."""
    import difflib

    options = sorted(known)
    close = difflib.get_close_matches(word, options, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Known: {', '.join(options) or 'none'}."
