"""Plain arithmetic: one expression over bare numbers.

Symbols bind as in algebra. Words have no such order, so every way to group them must give one value.
"""

import operator
import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from typing import TypeAlias

from serving.word_problems.grammar.checks import require
from serving.word_problems.grammar.draft import Draft, known
from serving.word_problems.grammar.forms import Misfit
from serving.word_problems.grammar.tokens import Sentence

Items: TypeAlias = tuple[Fraction | str, ...]
Operation: TypeAlias = Callable[[Fraction, Fraction], Fraction]


def _divide(top: Fraction, bottom: Fraction) -> Fraction:
    require(bottom, "it divides by zero")
    return top / bottom


def _difference(first: Fraction, second: Fraction) -> Fraction:
    require(first >= second, "a difference from the smaller number may be meant with either sign")
    return first - second


ASKS = ("what is", "what 's", "how much is", "calculate", "compute", "evaluate", "find")
SUMS: dict[str, Operation] = {"+": operator.add, "-": operator.sub}
PRODUCTS: dict[str, Operation] = {**dict.fromkeys("*×x", operator.mul), **dict.fromkeys("/÷", _divide)}
INFIXES: dict[str, Operation] = (
    SUMS
    | PRODUCTS
    | {
        "plus": operator.add,
        "minus": operator.sub,
        "times": operator.mul,
        "multiplied by": operator.mul,
        "divided by": _divide,
        "more than": operator.add,
        "less than": lambda gap, base: base - gap,
        "% of": lambda share, base: share * base / 100,
        "percent of": lambda share, base: share * base / 100,
        "of": operator.mul,
    }
)
PAIRS: dict[str, Operation] = {
    "the sum of": operator.add,
    "the product of": operator.mul,
    "the quotient of": _divide,
    "the difference of": _difference,
    "the difference between": _difference,
}
VOCABULARY = frozenset(" ".join((*INFIXES, *PAIRS, "and twice negative ( )")).split())


def calculate(sentence: Sentence) -> Draft | None:
    """The reading of a sentence that is arithmetic and nothing else, if it is that."""
    spelt = [token.text.lower() for token in sentence.tokens]
    start = next((len(asks.split()) for asks in ASKS if asks.split() == spelt[: len(asks.split())]), 0)
    end = len(spelt) - (spelt[-1] == "=")
    numeric = [not token.meanings.keys().isdisjoint(("NUM", "NEGATIVE")) for token in sentence.tokens]
    if start >= end or not all(numeric[at] or spelt[at] in VOCABULARY for at in range(start, end)):
        return None
    words = sentence.words[start:end]
    written = words[0].text[words[0].start : words[-1].end]
    _check_spelling(written, asks=start > 0 or end < len(spelt))
    items = tuple(Fraction(word) if numeric[at] else spelt[at] for at, word in enumerate(words, start))
    for at in range(start + 1, end):
        fraction = (
            numeric[at - 1] and not re.fullmatch(r"[-\d.,]+", spelt[at - 1]) and "/" in sentence.words[at - 1]
        )
        if spelt[at] == "of" and spelt[at - 1] not in VOCABULARY:
            require(fraction, "only a fraction or a percentage can be 'of' a number", written)
        require(
            not (fraction and spelt[at] in ("more", "less")), "it may mean that share of the number", written
        )
    operands = sum(numeric) + spelt.count("twice")
    require(operands > 1 or ("/" in written and "/" not in words[0]), "it is a lone number", written)
    draft = Draft()
    result = draft.unknown(written, "", "real")
    draft.equate(result, known(_whole(items)), sentence.text)
    draft.ask(result, written, "", sentence.text)
    return draft.finish("arithmetic")


def _check_spelling(written: str, asks: bool) -> None:
    require(asks or not re.fullmatch(r"[-−/\d\s]+", written), "it may be a date or a code", written)
    require(not re.search(r"(?i)\b0x", written), "it may be a hexadecimal number", written)
    require(not ("÷" in written and "/" in written), "it divides with two different signs", written)
    require(not re.search(r"/\s*-?\d+/", written), "cannot tell which division comes first", written)
    require(not re.search(r"(?i)[a-z](\s+[-−]\s*|[-−]\s+)[a-z]", written), "a dash may be a hyphen", written)


def _whole(items: Items) -> Fraction:
    while ")" in items:
        close = items.index(")")
        opened = max((at for at in range(close) if items[at] == "("), default=None)
        if opened is None:
            break
        items = (*items[:opened], _whole(items[opened + 1 : close]), *items[close + 1 :])

    @cache
    def value(part: Items) -> Fraction | None:
        if all(isinstance(item, Fraction) or item in SUMS or item in PRODUCTS for item in part):
            return _by_algebra(part)
        values = set(_groupings(part, value))
        require(len(values) < 2, "its value depends on how the words are grouped")
        return min(values, default=None)

    if (result := value(items)) is None:
        raise Misfit("it is not one whole expression")
    return result


def _by_algebra(items: Items) -> Fraction | None:
    for operations in (SUMS, PRODUCTS):
        for at in range(len(items) - 1, 0, -1):
            sign = items[at]
            if isinstance(sign, str) and sign in operations and isinstance(items[at - 1], Fraction):
                left, right = _by_algebra(items[:at]), _by_algebra(items[at + 1 :])
                return None if left is None or right is None else operations[sign](left, right)
    match items:
        case (Fraction() as number,):
            return number
        case ("-", Fraction() as number):
            return -number
    return None


def _groupings(items: Items, value: Callable[[Items], Fraction | None]) -> Iterator[Fraction]:
    """The value under each choice of the operation that comes last."""
    splits: list[tuple[Operation, Items, Items]] = []
    if items[0] == "twice":
        splits.append((operator.mul, (Fraction(2),), items[1:]))
    if items[0] == "negative" and len(items) == 2:
        splits.append((operator.mul, (Fraction(-1),), items[1:]))
    pair = PAIRS.get(" ".join(map(str, items[:3])))
    for at in range(1, len(items)):
        if pair and items[at] == "and":
            splits.append((pair, items[3:at], items[at + 1 :]))
        for end in (at + 1, at + 2):
            if infix := INFIXES.get(" ".join(map(str, items[at:end]))):
                splits.append((infix, items[:at], items[end:]))
    for operation, before, after in splits:
        if (left := value(before)) is not None and (right := value(after)) is not None:
            yield operation(left, right)
