"""Convergence on words: whether two readings tie the same words to each quantity.

The rules are those of lanes/verified_serving/contract.md. The readers do not use this.
"""

import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple, get_args

from serving.word_problems.setup import Measure, Setup, Unknown, Unread

_FUNCTION_WORDS = "a an the of for at in on with by to from and per each that is his her its their s"
_ORDER_AND_SIZE = """one other another first second third fourth last larger largest smaller smallest
    greater greatest lesser least longer longest shorter shortest older oldest younger youngest"""
_SILENT = frozenset(f"{_FUNCTION_WORDS} {_ORDER_AND_SIZE}".split())
_FORMS = {
    "children": "child", "people": "person", "geese": "goose", "mice": "mouse", "feet": "foot",
    "long": "length", "wide": "width", "river": "current", "tailwind": "wind", "headwind": "wind",
}  # fmt: skip


class _Tied(NamedTuple):
    unknown: Unknown
    value: Fraction
    words: frozenset[str]
    telling: frozenset[str]  # those that set it apart in its own reading


def measure(unit: str) -> str:
    """The unit if it is a measure or a ratio of two, and otherwise nothing."""
    return unit if set(unit.split(" per ")) <= set(get_args(Measure)) else ""


def differences(
    first: Setup, first_values: Mapping[str, Fraction], second: Setup, second_values: Mapping[str, Fraction]
) -> Iterator[Unread]:
    """Each place where two solved readings of one shape differ in their words."""
    ours, theirs = _tied(first, first_values), _tied(second, second_values)
    for these, those in ((ours, theirs), (theirs, ours)):
        for tied in these:
            if not _has_its_like(tied, these, those):
                detail = f'my two readings differ on what "{tied.unknown.label}" stands for'
                yield Unread(detail, next(iter(tied.unknown.phrases), first.asked[0].source))
    for one, other in zip(first.asked, second.asked, strict=True):
        if not _same_measure(*sorted((one.unit, other.unit))):
            yield Unread("my two readings give the answer different units", one.source)


def _same_measure(unit: str, later: str) -> bool:
    """The price of one gallon is in dollars, and equally in dollars per gallon."""
    is_price = unit in ("dollar", "cent", "euro") and later.startswith(f"{unit} per ")
    return is_price or measure(unit) == measure(later)


def _has_its_like(tied: _Tied, own: list[_Tied], others: list[_Tied]) -> bool:
    paired = [other for other in others if other.value == tied.value]
    if any(_alike(tied, other) for other in paired):
        return True
    is_spare = sum(other.value == tied.value for other in own) > len(paired)  # only its own reading has it
    return is_spare and not (tied.telling and any(other.telling == tied.telling for other in others))


def _alike(one: _Tied, other: _Tied) -> bool:
    fewer, more = sorted((one, other), key=lambda tied: len(tied.telling))
    return fewer.telling <= more.telling and (not more.telling or not more.telling.isdisjoint(fewer.words))


def _tied(setup: Setup, values: Mapping[str, Fraction]) -> list[_Tied]:
    words = [_words(" ".join(unknown.phrases)) for unknown in setup.unknowns]
    common = frozenset.intersection(*words) if len(words) > 1 else frozenset()
    return [_Tied(u, values[u.name], own, own - common) for u, own in zip(setup.unknowns, words, strict=True)]


def _words(phrase: str) -> frozenset[str]:
    found = re.findall(r"\d+(?:[.,]\d+)*|[^\W\d]+", phrase.lower())
    return frozenset(_stem(word) for word in found if word not in _SILENT)


def _stem(word: str) -> str:
    """One spelling for a word's singular and its plural. It need not be a word itself."""
    word = re.sub("men$", "man", _FORMS.get(word, word))
    return re.sub("(?<=..)(?:ies|ie|y|ves|ve|fe|f|s*es|s*e|s+)$", "", word)
