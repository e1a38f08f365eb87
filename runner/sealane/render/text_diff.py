"""Which words of a text changed, or which characters where it has no spaces."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Literal, TypeAlias

from sealane.render.case_text import shared_start

# Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese put no space between words, so each character is one.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
# A run longer than any word, such as a digest, is taken a character at a time too.
# It is slow to compile, so that waits for its first use.
_WORDS = rf"(?s)(?<![^\W{_UNSPACED}])[^\W{_UNSPACED}]{{1,20}}(?![^\W{_UNSPACED}])|\s+|."
# Matching is quadratic or worse, so a longer change shows as one removal and one insertion.
_MOST_MATCHED_WORDS = 600
_CONTEXT = 160
_MOST_CHARACTERS = 2000
_LONGEST_WORD = 20
Piece: TypeAlias = tuple[Literal["same", "del", "ins"], str]


def word_diff(before: str, after: str) -> list[Piece]:
    """Long stretches lose their middle, so that the changes stay in view."""
    old, new = re.findall(_WORDS, before), re.findall(_WORDS, after)
    start, end = _shared_ends(old, new)
    pieces: list[Piece] = [
        ("same", "".join(old[:start])),
        *_matched(old[start : len(old) - end], new[start : len(new) - end]),
        ("same", "".join(old[len(old) - end :])),
    ]
    return [
        (kind, _without_middle(text, _CONTEXT if kind == "same" else _MOST_CHARACTERS))
        for kind, text in pieces
        if text
    ]


def edit_key(before: str, after: str) -> int:
    """Equal for two changes that remove the same words and add the same words."""
    start, end = _shared_ends(before, after)
    start, end = max(start - _LONGEST_WORD, 0), max(end - _LONGEST_WORD, 0)
    old, new = (frozenset(text[start : len(text) - end].split()) for text in (before, after))
    if len(old) == len(new) == 1:
        return hash(tuple(piece for piece in word_diff(*old, *new) if piece[0] != "same"))
    return hash((old - new, new - old))


def _shared_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    start = shared_start(old, new)
    return start, shared_start(old[start:][::-1], new[start:][::-1])


def _matched(old: list[str], new: list[str]) -> list[Piece]:
    if max(len(old), len(new)) > _MOST_MATCHED_WORDS:
        return [("del", "".join(old)), ("ins", "".join(new))]
    pieces: list[Piece] = []
    for tag, a, b, c, d in SequenceMatcher(str.isspace, old, new, autojunk=False).get_opcodes():
        removed, added = "".join(old[a:b]), "".join(new[c:d])
        pieces += [("same", removed)] if tag == "equal" else [("del", removed), ("ins", added)]
    return pieces


def _without_middle(text: str, keep: int) -> str:
    return text if len(text) <= 2 * keep + 20 else f"{text[:keep]} […] {text[-keep:]}"
