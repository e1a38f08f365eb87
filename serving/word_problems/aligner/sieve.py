"""A cheap test that rules a cue pattern out for a span, before the pattern is compiled or searched for.

Every word, stem and tag has one bit, which it may share with others. A span's mask holds the bits of its tokens.
A pattern's needs are masks of which a span that matches must meet each.
"""

from collections.abc import Iterable, Sequence
from zlib import crc32

_BITS = 1021
_MOST_NEEDS = 4
_COMMON = frozenset(
    {
        "the",
        "a",
        "an",
        "of",
        "and",
        "is",
        ",",
        "to",
        "in",
        "for",
        "how",
        "#",
        "with",
        "on",
        "at",
        "one",
        "each",
        "many",
    }
    | {"@n2", "@n3", "@plain", "@pronoun", "@capital", "@place", "@price", "@have", "@joint"}
    | {"@label", "@det", "@q", "@bare", "@be", "@aux", "@verb", "@prep", "@wh", "@plural", "@x", "@money"}
)

_Need = frozenset[str]


def mask_of(keys: Iterable[str]) -> int:
    mask = 0
    for key in keys:
        mask |= 1 << crc32(key.encode(errors="replace")) % _BITS
    return mask


def _commonness(need: _Need) -> int:
    return len(need) + 20 * len(need & _COMMON)


def _either(choices: list[list[_Need]]) -> list[_Need]:
    if len(choices) == 1:
        return choices[0]
    if not all(choices):
        return []
    return [frozenset().union(*(min(needs, key=_commonness) for needs in choices))]


def _group(pieces: Sequence[str], at: int) -> tuple[list[_Need], int]:
    """The needs of the group whose first piece is at this position, and the position after the group."""
    choices: list[list[_Need]] = [[]]
    while at < len(pieces) and (piece := pieces[at]) not in (")", ">"):
        at += 1
        needs: list[_Need] = []
        if piece == "|":
            choices.append([])
        elif piece[-1] == "(" or piece[0] == "<" or piece == "ATOMIC":
            needs, at = _group(pieces, at)
            needs = [] if piece == "!(" else needs
        elif piece[0] not in "?*+^${_":
            needs = [frozenset({piece})]
        is_optional = at < len(pieces) and pieces[at].startswith(("?", "*", "{0", "{,"))
        choices[-1] += [] if is_optional else needs
    return _either(choices), at + 1


def needs_of(pieces: Sequence[str]) -> tuple[int, ...]:
    needs = sorted(dict.fromkeys(_group(pieces, 0)[0]), key=_commonness)[:_MOST_NEEDS]
    return tuple(mask_of(key.removeprefix("@") for key in need) for need in needs)
