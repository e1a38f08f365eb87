"""Reading lists, intervals and matrices into their parts. The text must have been through `tidy`."""

import re
from typing import NamedTuple

_BRACKETED = re.compile(r"(\\\{|[(\[{])(.*?)(\\\}|[)\]}])")
_MATRIX = re.compile(
    r"\\begin\{([pb]matrix)\}(?P<cells>.*)\\end\{\1\}"
    r"|[(\[] ?\\begin\{(matrix|array)\}(?: ?\{[lcr]+\})?(?P<bare>.*)\\end\{\3\} ?[)\]]"
)
_UNION = re.compile(r"\\cup(?![a-z])|∪|,? or ")
_MEMBER = re.compile(r"[a-zA-Z] ?(?:\\in(?![a-z])|∈) ?")
_INEQUALITY = re.compile(" ?([<>≤≥]) ?")
_UNKNOWN = re.compile(r"[a-zA-Z]|\\(?:theta|alpha|beta|lambda)")
_CONSTANT = re.compile(r"(?:\\?(?:frac|sqrt|pi|infty|ln|log)|[^a-zA-Z=,])+")


class Interval(NamedTuple):
    brackets: str
    low: str
    high: str


def collection(text: str) -> tuple[str, list[str]]:
    """Its brackets, or "set" where order does not matter, and its items."""
    if (found := _BRACKETED.fullmatch(text)) and len(items := _items(found[2])) > 1:
        return "set" if "{" in found[1] else found[1] + found[3], items
    # With no space after its commas, "1,250" may be a number, so its parts keep their order.
    return "set" if ", " in text else "", _items(text) or [text]


def _items(text: str) -> list[str]:
    """The parts between commas that no bracket encloses. Empty if a bracket closes that never opened."""
    items, start, depth = [], 0, 0
    for index, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        if depth < 0:
            return []
        if character == "," and depth == 0:
            items.append(text[start:index].strip())
            start = index + 1
    return [*items, text[start:].strip()]


def matrix(text: str) -> list[list[str]] | None:
    """Its rows of cells. Between bars it is a determinant, and so no matrix."""
    if not (found := _MATRIX.fullmatch(text)):
        return None
    body = (found["cells"] or found["bare"] or "").strip().removesuffix("\\\\")
    return [[cell.strip() for cell in row.split("&")] for row in body.split("\\\\")]


def intervals(text: str) -> tuple[set[str], list[Interval]] | None:
    """The unknown, if it is named, and the parts of a union of intervals or of inequalities."""
    unknowns, parts = set(), []
    if member := _MEMBER.match(text):
        unknowns, text = {text[0]}, text[member.end() :]
    for part in map(str.strip, _UNION.split(text)):
        brackets, ends = collection(part)
        # Two pairs with "or" between them are two guesses at a point.
        if len(ends) == 2 and brackets not in ("", "set") and " or " not in text:
            parts.append(Interval(brackets, *ends))
        elif solved := _solved(part):
            unknowns.add(solved[0])
            parts.append(solved[1])
        else:
            return None
    return unknowns, parts


def _solved(text: str) -> tuple[str, Interval] | None:
    """The unknown and the interval of an inequality such as x < 5 or 1 < x ≤ 3."""
    pieces = _INEQUALITY.split(text)
    if set(pieces[1::2]) <= set(">≥"):
        pieces = [{">": "<", "≥": "≤"}.get(piece, piece) for piece in reversed(pieces)]
    if len(pieces) == 3:
        pieces = [r"-\infty", "<", *pieces] if _UNKNOWN.fullmatch(pieces[0]) else [*pieces, "<", r"\infty"]
    if len(pieces) != 5 or not set(pieces[1::2]) <= set("<≤"):
        return None
    low, opens, unknown, closes, high = pieces
    if not (_UNKNOWN.fullmatch(unknown) and _CONSTANT.fullmatch(low) and _CONSTANT.fullmatch(high)):
        return None
    return unknown, Interval(("(" if opens == "<" else "[") + (")" if closes == "<" else "]"), low, high)
