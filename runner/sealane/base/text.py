"""Display helpers, which make users' text safe and short enough to show to a person."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

# Control characters drive terminals, and the bidirectional ones reorder what is around them.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_TRUTHS = dict.fromkeys(("true", "yes", "y", "1", "1.0"), True) | dict.fromkeys(
    ("false", "no", "n", "0", "0.0"), False
)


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


def sentence(clause: str) -> str:
    return clause[:1].upper() + clause[1:] + ("" if clause.endswith(".") else ".")


def abridged(items: Sequence[str], most: int) -> str:
    """The first few items on one line, and how many more there are."""
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest


def quoted_list(names: Sequence[str], most: int = 12) -> str:
    return abridged([brief(name, 60) for name in names], most)


def more_lines(total: int, most: int, where: str = "") -> Iterator[str]:
    """The line that ends a list which was cut to `most` items, if it was. `where` says where the rest is."""
    if total > most:
        yield f"... and {total - most:,} more" + (f". {where}" if where else "")


def listing(lines: Sequence[str], most: int = 20) -> str:
    """One item a line, cut short so that a badly broken file does not flood the terminal."""
    return "\n".join([*lines[:most], *more_lines(len(lines), most)])


def truth_of(word: Any) -> bool | None:
    """What a cell that says yes or no means. None for any other value."""
    return _TRUTHS.get(str(word).strip().casefold())
