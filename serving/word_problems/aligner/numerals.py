"""Numbers, in figures and in words."""

import re
from collections.abc import Container, Sequence
from fractions import Fraction

from serving.word_problems.aligner.tokens import require

_SMALL_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS_WORDS = "twenty thirty forty fifty sixty seventy eighty ninety"
_PART_WORDS = "half third fourth fifth sixth seventh eighth ninth tenth"
_SMALL = {word: value for value, word in enumerate(_SMALL_WORDS.split())}
_TENS = {word: 10 * value for value, word in enumerate(_TENS_WORDS.split(), 2)}
_PARTS = {word: value for value, word in enumerate(_PART_WORDS.split(), 2)} | {"quarter": 4}
_SCALES = {"thousand": 1000, "million": 1000000}
_SCALES_OF_FIGURES = _SCALES | {"hundred": 100}
_MULTIPLES = {"twice": 2, "double": 2, "thrice": 3, "triple": 3, "quadruple": 4}
OPENING_WORDS = {"a", "an", "half", *_MULTIPLES, *_SMALL, *_TENS}  # no other word starts a number
FIGURES = r"[0-9]+/[0-9]+|[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])(?:\.[0-9]+)?|[0-9]+(?:\.[0-9]+)?|\.[0-9]+"
_FIGURES = re.compile(f"-?(?:{FIGURES})")
_LONGEST_FIGURE = 24

Reading = tuple[Fraction, int]  # a value, and the position after its last word


def _punctuated(figure: str) -> Fraction:
    require(not re.search("/0+$", figure), f"'{figure}' divides by zero")
    require(not re.match("-?0[0-9]*,", figure), f"the comma in '{figure}' may be a decimal point")
    return Fraction(figure.replace(",", ""))


class Numerals:
    """Reads the number, if any, that starts at a position in a list of words."""

    def __init__(self, words: Sequence[str], hyphenated: Container[int] = ()) -> None:
        self._words, self._hyphenated = words, hyphenated  # the positions of the words that follow a hyphen

    def word(self, at: int) -> str:
        return self._words[at] if at < len(self._words) else ""

    def read(self, at: int) -> tuple[Fraction, int, str] | None:
        """The value, the position after it, and whether it is a "multiple", "fraction", "decimal" or "plain"."""
        word = self.word(at)
        if word in _MULTIPLES:
            return Fraction(_MULTIPLES[word]), at + 1, "multiple"
        if word == "half":
            return Fraction(1, 2), at + 1, "fraction"
        if word in ("a", "an") and (word := self.word(at + 1)) in _PARTS:
            is_fraction = word == "half" or self.word(at + 2) in ("of", "as")
            return (Fraction(1, _PARTS[word]), at + 2, "fraction") if is_fraction else None
        if not (whole := self._figure(at) or self._spelled(at)):
            return None
        value, end = self._with_parts(*whole)
        return value, end, "plain" if value.denominator == 1 else "decimal" if "." in word else "fraction"

    def _with_parts(self, value: Fraction, end: int) -> Reading:
        part = self.word(end).removesuffix("s")
        # "three quarters" is coins unless it is hyphenated or goes on as a fraction does.
        coins = part == "quarter" and end not in self._hyphenated and self.word(end + 1) not in ("of", "as")
        if part in _PARTS and not coins and value > 0 and (value < _PARTS[part] or end in self._hyphenated):
            require(value < _PARTS[part] or part != self.word(end), "an ordinal is not a fraction")
            return value / _PARTS[part], end + 1
        if [self.word(end + step) for step in range(3)] in (["and", "a", "half"], ["and", "one", "half"]):
            return value + Fraction(1, 2), end + 3
        if "/" in self.word(end) and value > 0 and (extra := self._figure(end)) and 0 < extra[0] < 1:
            return value + extra[0], extra[1]
        return value, end

    def _figure(self, at: int) -> Reading | None:
        word = self.word(at)
        if not _FIGURES.fullmatch(word):
            return None
        require(len(word) <= _LONGEST_FIGURE, "a number has too many digits")
        value = Fraction(int(word)) if word.isdecimal() else _punctuated(word)
        scale = _SCALES_OF_FIGURES.get(self.word(at + 1))
        return (value * scale, at + 2) if scale else (value, at + 1)

    def _spelled(self, at: int) -> Reading | None:
        value, end, ceiling = 0, at, 10**9
        while group := self._below_thousand(end + (end > at and self.word(end) == "and" and ceiling == 1000)):
            scale = _SCALES.get(self.word(group[1]), 1)
            if scale >= ceiling:
                break
            value, end, ceiling = value + group[0] * scale, group[1] + (scale > 1), scale
        return (Fraction(value), end) if end > at else None

    def _below_thousand(self, at: int) -> tuple[int, int] | None:
        if self.word(at) == "a" and self.word(at + 1) in ("hundred", *_SCALES):
            head: tuple[int, int] | None = (1, at + 1)
        else:
            head = self._below_hundred(at)
        if head is None or self.word(head[1]) != "hundred":
            return head
        end = head[1] + 1
        tail = self._below_hundred(end + (self.word(end) == "and")) or (0, end)
        return head[0] * 100 + tail[0], tail[1]

    def _below_hundred(self, at: int) -> tuple[int, int] | None:
        word = self.word(at)
        if word in _SMALL:
            return _SMALL[word], at + 1
        if word not in _TENS:
            return None
        ones = _SMALL.get(self.word(at + 1), 0)
        # In "twenty five-dollar bills" the five belongs to the dollars.
        if 0 < ones < 10 and (at + 1 in self._hyphenated or at + 2 not in self._hyphenated):
            return _TENS[word] + ones, at + 2
        return _TENS[word], at + 1
