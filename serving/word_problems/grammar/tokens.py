"""Text to sentences of tokens. A number, in digits or in words, becomes one token."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, lru_cache
from itertools import pairwise

from serving.word_problems.grammar.checks import require
from serving.word_problems.grammar.draft import ZERO
from serving.word_problems.grammar.forms import Misfit, Word
from serving.word_problems.grammar.lexicon import (
    can_label,
    cardinals,
    is_a,
    is_closed,
    is_everyday,
    is_plural,
    listed,
    members,
    numbers,
)

CARDINALS = cardinals()
LONGEST_SENTENCE = 90
LONGEST_NUMBER = 18
SPELLINGS = {
    "’": "'", "−": "-", "-LRB-": "(", "-RRB-": ")", "¢": " cents ", "°": " degrees ", "per cent ": "percent ",
    "½": " 1/2", "¼": " 1/4", "¾": " 3/4", "⅓": " 1/3", "⅔": " 2/3", "—": " , ",
    " n't": " not", "n't": " not",
}  # fmt: skip
# The classes that take a word whether or not any list has it.
OPEN_CLASSES = frozenset(("LABEL", "LABELS", "ONLY_LABEL", "MOD", "NAME", "ATTRIBUTIVE"))
RESPELT = re.compile("|".join(map(re.escape, SPELLINGS)))
VERB_CLASSES = frozenset(("DO", "DEED", "STAGE", "ACQUIRE", "RECORD"))
COMPARATIVES = frozenset(
    ("more", "less", "fewer", "greater", "older", "younger", "longer", "shorter", "larger", "smaller")
)
DIGITS = re.compile(
    r"-?(?:[0-9]+/[0-9]+(?![.,]?[0-9])|[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9])(?:\.[0-9]+)?|[0-9]*\.[0-9]+|[0-9]+)"
)
PIECE = re.compile(
    r"[0-9]+(?:st|nd|rd|th)\b|"
    rf"(?:(?<![^\s(])|(?!-))(?:(?<![^\W\d])|(?!\.)){DIGITS.pattern}|'[sS]\b|[^\W\d_]+(?:-[^\W\d_]+)*|\S"
)


@dataclass(frozen=True)
class Token:
    text: str
    meanings: Mapping[str, str]  # by each symbol that the token can stand for
    symbols: dict[str, frozenset[str]] = field(default_factory=dict, compare=False)  # those that a topic uses


@dataclass(frozen=True)
class Sentence:
    text: str
    tokens: tuple[Token, ...]
    words: tuple[Word, ...]  # where each token stands


def sentences(text: str) -> list[Sentence]:
    if factorial := re.search("[0-9]+!", text):
        raise Misfit("a number with '!' may be a factorial", factorial[0])
    found = []
    for pieces in _split(list(_pieces(text))):
        said = text[pieces[0].start : pieces[-1].end]
        require(len(pieces) <= LONGEST_SENTENCE, "the sentence is too long to read", said)
        tokens, words = zip(*_tokens(_joined(pieces)), strict=True)
        found.append(Sentence(said, tokens, words))
    return found


def _pieces(text: str) -> Iterator[Word]:
    """Words, figures and marks in their plain spelling."""
    origins = list(pairwise(range(len(text) + 1)))  # the span in the text of each plain character
    for odd in reversed(list(RESPELT.finditer(text))):
        origins[odd.start() : odd.end()] = [odd.span()] * len(SPELLINGS[odd[0]])
    for piece in PIECE.finditer(RESPELT.sub(lambda odd: SPELLINGS[odd[0]], text)):
        start = piece.start()
        for part in _unhyphenate(piece[0]) if "-" in piece[0] else (piece[0],):
            plain = part.replace("-", "") if "-" in part and part.lower().startswith("non-") else part
            yield Word.at(plain, text, origins[start][0], origins[start + len(part) - 1][1])
            start += len(part)


def _split(pieces: list[Word]) -> Iterator[list[Word]]:
    current: list[Word] = []
    for piece, after in pairwise([*pieces, ""]):
        if isinstance(piece, Word) and piece not in ".?!":
            current.append(piece)
        elif current:
            before = current[-1].lower()
            shortened = is_a(before, "SHORTENED") and (after.islower() or after == ",")
            if piece != "." or not (is_a(before, "TITLE") or shortened):
                yield current
                current = []
    if current:
        yield current


def _unhyphenate(piece: str) -> list[str]:
    first = piece.lower().partition("-")[0]
    counted = first in CARDINALS or is_a(first, "UNIT")
    return re.split("(-)", piece) if counted and not is_a(piece.lower(), "UNBROKEN") else [piece]


@cache
def _compounds() -> dict[str, set[str]]:
    ends: dict[str, set[str]] = {}
    for compound in members("ONE_WORD"):
        start, _, end = compound.rpartition("-")
        ends.setdefault(start, set()).add(end)
    return ends


def _joined(words: list[Word]) -> list[Word]:
    """A hot dog is one word, and no dog."""
    joined: list[Word] = []
    for word in words:
        if joined and word.lower() in _compounds().get(joined[-1].lower(), ()):
            joined[-1] = Word.at(f"{joined[-1]}-{word}", word.text, joined[-1].start, word.end)
        else:
            joined.append(word)
    return joined


def _tokens(pieces: list[Word]) -> Iterator[tuple[Token, Word]]:
    words = [piece.lower() for piece in pieces]
    index = 0
    after_quantity = False
    while index < len(words):
        word = words[index]
        plain = word in (",", "$") or (word.isalpha() and word not in CARDINALS and word not in ("a", "half"))
        value, end = (None, index + 1) if plain else _number(words, index)
        if value is not None:
            # A figure is quoted with its sign: "$6", "6%".
            first = pieces[index - (words[index - 1 : index] == ["$"])]
            last = pieces[end - (words[end : end + 1] not in (["%"], ["percent"]))]
            where = Word.at(figure := str(value), first.text, first.start, last.end)
            yield _numeral(" ".join(words[index:end]), figure), where
        elif word != "-" or not after_quantity or not "".join(words[end : end + 1]).isalpha():
            piece = "than" if word == "then" and _is_slip(words, index) else str(pieces[index])
            capitalised = index > 0 and piece.istitle() and pieces[index - 1].islower()
            token = _word(piece, index == 0, index > 0 and is_plural(words[index - 1]), capitalised)
            where, spelt = pieces[index], listed(word).get("SPELLING", word)
            yield token, where if spelt == where else Word.at(spelt, where.text, where.start, where.end)
        if words[end : end + 1] == ["-"]:
            after_quantity = value is not None or word == "%" or is_a(word, "UNIT")
        index = end


@lru_cache(maxsize=4096)
def _numeral(text: str, value: str) -> Token:
    symbols = ["NEGATIVE"] if value[0] == "-" else ["NUM", "PART" if "/" in value else "WHOLE"]
    if text[-1].isalpha() and 0 < Fraction(value) < 1:
        symbols.append("worded-fraction")
    if re.fullmatch("19[0-9]{2}|20[0-3][0-9]", text):
        symbols.append("calendar-year")
    return Token(text, dict.fromkeys([*symbols, "one" if value == "1" else text], value))


def _is_slip(words: list[str], index: int) -> bool:
    """ "3 more then" and "3 more boys then" can only mean "than"."""
    near = words[max(index - 2, 0) : index] if is_plural(words[index - 1]) else words[index - 1 : index]
    return index > 1 and not COMPARATIVES.isdisjoint(near)


@lru_cache(maxsize=8192)
def _word(piece: str, opens: bool, after_plural: bool, capitalised: bool) -> Token:
    word = listed(piece.lower()).get("SPELLING", piece.lower())
    # A bare apostrophe ends a plural possessive.
    meanings = {"'s" if word == "'" else word: word, **listed(word)}
    if piece == "A" or (len(word) == 1 and word.isalpha() and word not in "ai"):
        meanings["LETTER"] = word
    elif can_label(word) and word not in numbers("scales"):
        meanings["LABEL"] = word
        # In "at the store Grace bought", the name is no part of the noun before it.
        if not _may_be_verb(word, after_plural) and not (capitalised and _is_given_name(word)):
            meanings["ONLY_LABEL"] = word
        if not is_a(word, "FEATURE") and (not is_plural(word) or is_a(word, "PERSON")):
            meanings["MOD"] = word
        if is_plural(word) and (not piece.istitle() or is_a(word, "PERSON")):
            meanings["LABELS"] = word
    if "LABEL" in meanings or meanings.keys() & {"DESCRIBING", "DAY", "MONTH"}:
        meanings["ATTRIBUTIVE"] = word
    if _is_name(piece, "LABEL" in meanings, opens):
        meanings["NAME"] = word
        if not opens:
            meanings.pop("TENSE", None)
    return Token(piece, meanings)


def _is_name(piece: str, labels: bool, opens: bool) -> bool:
    word = piece.lower()
    strange = not opens and not listed(word) and word.isalpha() and len(word) > 1
    return (piece[0].isupper() and (labels or strange)) or (piece.istitle() and is_a(word, "ALSO_NAME"))


def _is_given_name(word: str) -> bool:
    return listed(word).keys() & {"GENDER", "KIN", "PERSON"} == {"GENDER"}


def _may_be_verb(word: str, after_plural: bool) -> bool:
    """ "Stand" is a verb in "the cows stand", and carries on the noun in "a roadside stand"."""
    bases = {listed(word)[name] for name in VERB_CLASSES & listed(word).keys()}
    if not bases or word.endswith("ing") or (is_a(word, "NOUN") and is_closed(word)):
        return is_closed(word)
    return after_plural or word not in bases or (is_closed(word) and not is_everyday(word))


def _number(words: list[str], start: int) -> tuple[Fraction | None, int]:
    """The number that starts here, if any, and where the next token starts."""
    value, end = _cardinal(words, start)
    if value is None:
        if words[start] == "half":
            return Fraction(1, 2), start + 1
        if words[start] == "a" and words[start + 2 : start + 3] in (["of"], ["as"], ["the"]):
            return _over(Fraction(1), words, start + 1) or (None, start + 1)
        return None, start + 1
    if value.denominator != 1 or value.numerator < 0:
        return value, end
    if words[end : end + 2] in (["and", "a"], ["and", "one"]):
        part = _over(Fraction(1), words, end + 2)
        if part and part[0] == Fraction(1, 2):
            return value + part[0], part[1]
    if end < len(words) and words[start].isdigit() and re.fullmatch("[1-9]/[2-9]", words[end]):
        return value + Fraction(words[end]), end + 1
    return _over(value, words, end) or (value, end)


def _over(top: Fraction, words: list[str], index: int) -> tuple[Fraction, int] | None:
    joined = words[index : index + 1] == ["-"]
    name, after = [*words[index + joined : index + joined + 2], "", ""][:2]
    bottom = numbers("denominators").get(name.removesuffix("s"))
    if (
        bottom is None
        or top >= bottom
        or (name.startswith("quarter") and not joined and after not in ("of", "as"))
    ):
        return None
    if top > 1 and not joined and not name.endswith("s"):  # "two third graders"
        return None
    return top / bottom, index + joined + 1


@lru_cache(maxsize=4096)
def _digits(word: str) -> Fraction:
    require(len(word) <= LONGEST_NUMBER, "the number is too long", word)
    require(not re.search("/0+$", word), "it divides by zero", word)
    return Fraction(word.replace(",", ""))


def _cardinal(words: list[str], start: int) -> tuple[Fraction | None, int]:
    scales = numbers("scales")
    if DIGITS.fullmatch(words[start]):
        value, end = _digits(words[start]), start + 1
        return (value * scales[words[end]], end + 1) if words[end:] and words[end] in scales else (value, end)
    value, end = _below_hundred(words, start)
    if words[start] == "a" and words[start + 1 :] and words[start + 1] in scales:
        value, end = Fraction(1), start + 1
    if end == start:
        return None, start
    total = Fraction(0)
    while end < len(words) and words[end] in scales:
        scale = scales[words[end]]
        require(value and (scale > 100 or value < 100), "the number is not well formed", words[end])
        total, value = (total, value * scale) if scale == 100 else (total + value * scale, Fraction(0))
        end += 1
        rest, after = _below_hundred(words, end + (words[end : end + 1] == ["and"]))
        if rest:
            value, end = value + rest, after
    return total + value, end


def _below_hundred(words: list[str], start: int) -> tuple[Fraction, int]:
    first, second, third = [*words[start : start + 3], "", "", ""][:3]
    if first not in CARDINALS:
        return ZERO, start
    value = CARDINALS[first]
    if value >= 20 and second == "-" and 0 < CARDINALS.get(third, 0) < 10:
        return value + CARDINALS[third], start + 3
    # In "twenty five-dollar bills" the five belongs to the bills.
    if value >= 20 and 0 < CARDINALS.get(second, 0) < 10 and third != "-":
        return value + CARDINALS[second], start + 2
    return value, start + 1
