"""From characters to words, and from words to quantities with their units."""

import re
from dataclasses import replace
from fractions import Fraction

from serving.word_problems.aligner.lexicon import SPELLINGS, UNITS, Unit
from serving.word_problems.aligner.numerals import FIGURES, OPENING_WORDS, Numerals
from serving.word_problems.aligner.tokens import Token

_LETTERS = "[A-Za-zÀ-ÖØ-öø-ž]"
_WORD = re.compile(
    rf"-[LR]RB-|(?i:mrs?|ms|dr)\b\.? ?{_LETTERS}+|(?i:non)-{_LETTERS}+|(?<![\w)%])-(?:{FIGURES})"
    rf"|(?<![A-Za-z])(?:{FIGURES})|(?i:n't|'s)\b|{_LETTERS}+?(?=n't)|{_LETTERS}+|\S"
)
_TYPOGRAPHY = str.maketrans({"’": "'", "‘": "'", "−": "-", "‑": "-"})
_RESPELLED = {"-lrb-": "(", "-rrb-": ")", "/": "per"}
_SIGNS = {"$": UNITS["dollar"], "€": UNITS["euro"]}
_SHAPES = {"multiple": {"multiple"}, "decimal": {"fraction"}, "fraction": {"fraction", "share"}}
_RATE_WORDS = ("per", "a", "an", "each", "every", "for")
_SMALLER = {"dollar": UNITS["cent"], "hour": UNITS["minute"]}
_LONGEST_SPELLING = {old[0]: len(old) for old in sorted(SPELLINGS, key=len)}  # by its first word


def _words(text: str) -> list[Token]:
    words: list[Token] = []
    hyphen_at = -1
    for match in _WORD.finditer(text.translate(_TYPOGRAPHY)):
        raw, (start, end) = match.group(), match.span()
        touches = bool(words) and words[-1].end == start
        if raw == "-" and touches and text[end : end + 1].isalnum() and not _is_range(text, start):
            hyphen_at = end
            continue
        if raw == "'" and words and words[-1].word.endswith("s"):
            raw = "'s"
        word = _RESPELLED.get(raw.lower(), raw.lower())
        tags = {"hyphenated"} if hyphen_at == start else set()
        if word[0].isalpha():
            word = word if word.isalpha() else re.sub(r"[-. ]", "", word)
            tags |= {"capital"} if raw[0].isupper() else set()
        words.append(Token(word, start, end, frozenset(tags)))
    return words


def _is_range(text: str, hyphen: int) -> bool:
    return text[hyphen - 1].isdigit() and text[hyphen + 1].isdigit()


def _respell(words: list[Token]) -> list[Token]:
    result = []
    at = 0
    while at < len(words):
        first = words[at]
        for length in range(_LONGEST_SPELLING.get(first.word, 0), 0, -1):
            phrase = words[at : at + length]
            if new := SPELLINGS.get(tuple(token.word for token in phrase)):
                result += [Token(word, first.start, phrase[-1].end) for word in new]
                at += length
                break
        else:
            result.append(first)
            at += 1
    return result


class _Quantities:
    """Joins each number with its sign, its unit and its "per" unit."""

    def __init__(self, words: list[Token]) -> None:
        self._words = words
        hyphenated = {at for at, token in enumerate(words) if "hyphenated" in token.tags}
        self._numerals = Numerals([token.word for token in words], hyphenated)
        self._word = self._numerals.word

    def _unit(self, at: int) -> tuple[Unit | None, int]:
        word = self._word(at)
        unit = UNITS.get(word) or UNITS.get(f"({word})")
        if unit is None:
            return None, at
        # The full stop of "3 lb. of tea" ends no sentence.
        goes_on = at + 2 < len(self._words) and "capital" not in self._words[at + 2]
        abbreviated = len(word) <= 3 and word.isalpha() and word not in ("day", "ton")
        dotted = abbreviated and self._word(at + 1) == "." and goes_on and self._word(at + 2).isalpha()
        return unit, at + 1 + dotted

    def _per(self, at: int) -> tuple[Unit | None, int]:
        skip = self._word(at) == "for" and self._word(at + 1) in ("each", "every")
        if self._word(at + skip) in _RATE_WORDS[:-1]:
            unit, end = self._unit(at + skip + 1)
            if unit and self._word(end) not in ("ago", "later", "from", "earlier"):
                return unit, end
        return None, at

    def _with_smaller_unit(self, value: Fraction, unit: Unit | None, at: int) -> tuple[Fraction, int]:
        """Reads on through "2 dollars and 40 cents" or "1 hour 20 minutes"."""
        smaller = _SMALLER.get(unit.name) if unit and value.denominator == 1 else None
        number = self._numerals.read(at + (self._word(at) == "and")) if smaller else None
        if unit and smaller and number:
            found, end = self._unit(number[1])
            if (
                found == smaller
                and 0 < number[0] * smaller.size < unit.size
                and self._word(end) not in _RATE_WORDS
            ):
                return value + number[0] * smaller.size / unit.size, end
        return value, at

    def _quantity(self, at: int) -> tuple[Token, int] | None:
        sign, negative = _SIGNS.get(self._word(at)), self._word(at) == "negative"
        number = self._numerals.read(at + (sign is not None or negative))
        if number is None:
            return None
        value, end, shape = number
        unit = sign
        if shape != "multiple":
            is_half = shape == "fraction" and sign is None and value * 2 == 1
            if is_half and self._word(end) in ("a", "an") and self._unit(end + 1)[0]:
                end += 1  # "half a mile", but not "$0.50 a mile"
            named, after = self._unit(end)
            if named and sign in (None, named):
                unit, end = named, after
            elif self._word(end) == "$" and not sign and not self._numerals.read(end + 1):
                unit, end = _SIGNS["$"], end + 1
        value, end = self._with_smaller_unit(value, unit, end)
        per, end = self._per(end) if unit else (None, end)
        word = "one" if self._word(at) == "one" and end == at + 1 else "#"
        first, last = self._words[at], self._words[end - 1]
        token = Token(word, first.start, last.end, value=-value if negative else value, unit=unit, per=per)
        return measured(token, shape), end

    def tokens(self) -> list[Token]:
        result, at = [], 0
        while at < len(self._words):
            word = self._words[at]
            may_open = word.word in OPENING_WORDS or word.word == "negative" or not word.word.isalpha()
            token, at = (self._quantity(at) if may_open else None) or (word, at + 1)
            result.append(token)
        return result


def measured(token: Token, shape: str = "plain") -> Token:
    """The quantity tagged with its dimension. Cents become dollars."""
    tags = {"q", token.unit.dimension if token.unit else "bare"}
    if token.unit is None:
        tags |= {shape, f"n{token.value}"} if shape == "plain" else _SHAPES[shape]
    if token.per:
        tags.add("rate")
        if "length" in tags and token.per.dimension == "time":
            tags = {"q", "rate", "speed"}
    if token.unit is UNITS["cent"]:
        return replace(token, tags=frozenset({*tags, "cents"}), value=token.value / 100, unit=UNITS["dollar"])
    return replace(token, tags=frozenset(tags))


def scan(text: str) -> list[Token]:
    return _Quantities(_respell(_words(text))).tokens()
