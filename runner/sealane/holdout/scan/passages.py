"""Finding sealed inputs, and near copies of them, anywhere in a text.

A near copy is a passage of about an input's length that holds most of its pairs of adjacent words. Pairs that
many sealed inputs share come from a template, so the passage must also hold most of the pairs that do not.
"""

import math
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, TypeAlias

from sealane.base import canonical
from sealane.base.similar import words

Likeness: TypeAlias = Literal["copy", "near copy"]
Pair: TypeAlias = tuple[str, str]

_SHARE = 0.6
_SHARE_OF_OWN = 0.5
# Fewer words than these turn up by chance.
_WORDS_FOR_COPY, _WORDS_FOR_NEAR_COPY, _LETTERS_FOR_COPY = 4, 7, 16
_MOST_OWNERS = 3
_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|[nrt\"'/])")
# What lays text out in a file, and emoji, which JSON escapes as two halves.
_LAYOUT = re.compile(r"[][{}#>|\\\ud800-\udfff\U00010000-\U0010ffff]")


@dataclass(frozen=True)
class _Needle:
    words: list[str]
    pairs: set[Pair]
    own: set[Pair]


class Passages:
    def __init__(self, inputs: Iterable[Any]) -> None:
        inputs = list(inputs)
        self._exact = set(map(canonical.dumps, inputs))
        texts: dict[tuple[str, ...], set[int]] = defaultdict(set)
        wholes = set()
        for case, value in enumerate(inputs):
            wholes.add(whole := tuple(_words(value)))
            for found in (whole, *(tuple(_words(text)) for text in _strings(value))):
                texts[found].add(case)
        # A string that several inputs share, such as a system prompt, is no case.
        kept = {
            found: min(cases)
            for found, cases in texts.items()
            if _is_telling(found)
            and (found in wholes or (len(cases) == 1 and len(found) >= _WORDS_FOR_NEAR_COPY))
        }
        self._lone = {found[0] for found in kept if len(found) == 1}
        owners = Counter(pair for case_pairs in _pairs_by_case(kept) for pair in case_pairs)
        most = min(_MOST_OWNERS, max(1, len(inputs) // 2))
        self._needles: list[_Needle] = []
        self._index: dict[Pair, list[int]] = defaultdict(list)
        for found in kept:
            if pairs := set(pairwise(found)):
                rarest = max(most, min(owners[pair] for pair in pairs))
                own = {pair for pair in pairs if owners[pair] <= rarest}
                for pair in own:
                    self._index[pair].append(len(self._needles))
                self._needles.append(_Needle(list(found), pairs, own))

    def holds(self, value: Any) -> bool:
        return canonical.dumps(value) in self._exact

    def find(self, text: str) -> dict[int, Likeness]:
        """By line number, where each passage that matches an input starts."""
        found: list[str] = []
        starts = []
        for line in text.split("\n"):
            starts.append(len(found))
            found += _words(line)
        places: dict[int, Likeness] = {}
        for position, likeness in self._matches(found):
            number = bisect_right(starts, position)
            places[number] = min(places.get(number, likeness), likeness)
        return places

    def _matches(self, found: list[str]) -> Iterator[tuple[int, Likeness]]:
        if self._lone:
            yield from ((position, "copy") for position, word in enumerate(found) if word in self._lone)
        hits: dict[int, list[int]] = defaultdict(list)
        for position, pair in enumerate(pairwise(found)):
            for number in self._index.get(pair, ()):
                hits[number].append(position)
        for number, positions in hits.items():
            yield from _passages(self._needles[number], found, positions)


def _passages(needle: _Needle, found: list[str], hits: list[int]) -> Iterator[tuple[int, Likeness]]:
    size, needed = len(needle.words), math.ceil(_SHARE_OF_OWN * len(needle.own))
    span, done = size + size // 3, 0
    for first, last in zip(hits, hits[needed - 1 :], strict=False):
        if first < done or last - first > span:
            continue
        starts = range(max(first - size + 1, 0), first + 1)
        start = next((at for at in starts if found[at : at + size] == needle.words), None)
        if start is not None:
            yield start, "copy"
            done = start + size - 1
        elif size >= _WORDS_FOR_NEAR_COPY and len(needle.own) > 2:
            windows = (set(pairwise(found[at : at + span])) for at in reversed(starts))
            if any(
                len(window & needle.own) >= max(needed, 3)
                and len(window & needle.pairs) >= _SHARE * len(needle.pairs)
                for window in windows
            ):
                yield first, "near copy"
                done = last + 1


def _words(value: Any) -> list[str]:
    """Escapes are undone and brackets dropped, so that text reads the same in JSON, in code and in prose."""
    text = value if isinstance(value, str) else canonical.dumps(value).decode()
    if "\\" in text:
        text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else " ", text)
    return words(_LAYOUT.sub(" ", text))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)


def _is_telling(found: tuple[str, ...]) -> bool:
    return len(found) >= _WORDS_FOR_COPY or sum(map(len, found)) >= _LETTERS_FOR_COPY


def _pairs_by_case(texts: dict[tuple[str, ...], int]) -> Iterable[set[Pair]]:
    pairs: dict[int, set[Pair]] = defaultdict(set)
    for found, case in texts.items():
        pairs[case].update(pairwise(found))
    return pairs.values()
