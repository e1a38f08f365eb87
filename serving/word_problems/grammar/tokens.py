"""Text to sentences of tokens. A number, in digits or in words, becomes one token."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, lru_cache

from serving.word_problems.grammar.draft import ZERO
from serving.word_problems.grammar.forms import require
from serving.word_problems.grammar.lexicon import (
    can_label,
    is_a,
    is_closed,
    is_everyday,
    is_plural,
    listed,
    members,
    numbers,
)

LONGEST_SENTENCE = 90
LONGEST_NUMBER = 18
SPELLINGS = {
    "’": "'", "−": "-", "-LRB-": "(", "-RRB-": ")", "¢": " cents ", "°": " degrees ", "per cent ": "percent ",
    "½": " 1/2", "¼": " 1/4", "¾": " 3/4", "⅓": " 1/3", "⅔": " 2/3", "—": " , ",
    " n't": " not", "n't": " not",
}  # fmt: skip
ALSO_NAMES = (
    "Will",
    "Max",
    "May",
    "Drew",
    "Hope",
    "Miles",
    "Chase",
    "Grant",
    "Rob",
    "Mark",
    "Skip",
    "Bill",
    "April",
    "June",
    "Art",
)
VERB_CLASSES = frozenset(("DO", "DEED", "STAGE", "ACQUIRE", "RECORD"))
COMPARATIVES = frozenset(
    ("more", "less", "fewer", "greater", "older", "younger", "longer", "shorter", "larger", "smaller")
)
DIGITS = re.compile(
    r"-?(?:[0-9]+/[0-9]+|[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9])(?:\.[0-9]+)?|[0-9]*\.[0-9]+|[0-9]+)"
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


def sentences(text: str) -> list[Sentence]:
    for written, plain in SPELLINGS.items():
        text = text.replace(written, plain)
    require(not re.search("[0-9]!", text), "a number with '!' may be a factorial")
    found = []
    for pieces in _split(list(PIECE.finditer(text))):
        require(len(pieces) <= LONGEST_SENTENCE, "a sentence is too long to read")
        words = [piece[0] for piece in pieces]
        if "-" in text:
            words = [part for word in words for part in (_unhyphenate(word) if "-" in word else (word,))]
        words = _joined(words)
        found.append(Sentence(text[pieces[0].start() : pieces[-1].end()], tuple(_tokens(words))))
    return found


def _split(pieces: list[re.Match[str]]) -> Iterator[list[re.Match[str]]]:
    current: list[re.Match[str]] = []
    for index, piece in enumerate(pieces):
        if piece[0] not in ".?!":
            current.append(piece)
        elif current:
            before = current[-1].group().lower()
            after = pieces[index + 1].group() if index + 1 < len(pieces) else ""
            shortened = is_a(before, "SHORTENED") and (after.islower() or after == ",")
            if piece.group() != "." or not (is_a(before, "TITLE") or shortened):
                yield current
                current = []
    if current:
        yield current


def _unhyphenate(piece: str) -> list[str]:
    parts = piece.split("-")
    if not parts[0] or is_a(piece.lower(), "UNBROKEN"):
        return [piece]
    if parts[0].lower() == "non":
        return ["".join(parts)]
    first = parts[0].lower()
    if first in numbers("cardinals") or is_a(first, "UNIT"):
        return re.split("(-)", piece)
    return [piece]


@cache
def _compounds() -> dict[str, set[str]]:
    ends: dict[str, set[str]] = {}
    for compound in members("ONE_WORD"):
        start, _, end = compound.rpartition("-")
        ends.setdefault(start, set()).add(end)
    return ends


def _joined(words: list[str]) -> list[str]:
    """A hot dog is one word, and no dog."""
    joined: list[str] = []
    compounds = _compounds()
    if compounds.keys().isdisjoint(map(str.lower, words)):
        return words
    for word in words:
        if joined and word.lower() in compounds.get(joined[-1].lower(), ()):
            joined[-1] += f"-{word}"
        else:
            joined.append(word)
    return joined


def _tokens(pieces: list[str]) -> Iterator[Token]:
    words = [piece.lower() for piece in pieces]
    cardinals = numbers("cardinals")
    index = 0
    after_quantity = False
    while index < len(words):
        word = words[index]
        plain = word == "," or (word.isalpha() and word not in cardinals and word not in ("a", "half"))
        value, end = (None, index + 1) if plain else _number(words, index)
        if value is not None:
            yield _numeral(" ".join(words[index:end]), str(value))
        elif word != "-" or not after_quantity or not "".join(words[end : end + 1]).isalpha():
            piece = "than" if word == "then" and _is_slip(words, index) else pieces[index]
            before = pieces[index - 1] if index else ""
            token = _word(piece, index == 0, is_plural(before.lower()), before.islower() and piece.istitle())
            paid = word in ("on", "for") and _is_paid_for(words, index)
            yield Token(piece, {**token.meanings, "paid-for": piece}) if paid else token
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


def _is_paid_for(words: list[str], index: int) -> bool:
    """In "$5 on a lesson" the lesson may be what was bought, and not the occasion."""
    if words[index + 1 : index + 2] not in (["a"], ["an"]) or index < 2:
        return False
    return words[index - 2] == "$" or is_a(words[index - 1], "CURRENCY")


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
    elif can_label(word):
        meanings["LABEL"] = word
        # In "at the store Grace bought", the name is no part of the noun before it.
        if not _may_be_verb(word, after_plural) and not (capitalised and _is_given_name(word)):
            meanings["ONLY_LABEL"] = word
        if not is_a(word, "FEATURE") and (not is_plural(word) or is_a(word, "PERSON")):
            meanings["MOD"] = word
        if is_plural(word) and (not piece.istitle() or is_a(word, "PERSON")):
            meanings["LABELS"] = word
    elif word.endswith("ing") and not listed(word):
        meanings["ing-word"] = word
    verbal = word.isalpha() and word.endswith(("ing", "ed")) and not is_closed(word)
    if "LABEL" in meanings or verbal or meanings.keys() & {"DESCRIBING", "DAY", "MONTH"}:
        meanings["ATTRIBUTIVE"] = word
    nameable = "LABEL" in meanings or (not opens and not listed(word) and word.isalpha() and word[1:])
    if (piece[0].isupper() and nameable) or piece in ALSO_NAMES:
        meanings["NAME"] = word
    if piece in ALSO_NAMES and not opens:
        meanings.pop("TENSE", None)
    return Token(piece, meanings)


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
    require(len(word) <= LONGEST_NUMBER, f"the number {word} is too long")
    require(not re.search("/0+$", word), f"{word} divides by zero")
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
        require(value and (scale > 100 or value < 100), f"cannot read the number before '{words[end]}'")
        total, value = (total, value * scale) if scale == 100 else (total + value * scale, Fraction(0))
        end += 1
        rest, after = _below_hundred(words, end + (words[end : end + 1] == ["and"]))
        if rest:
            value, end = value + rest, after
    return total + value, end


def _below_hundred(words: list[str], start: int) -> tuple[Fraction, int]:
    cardinals = numbers("cardinals")
    first, second, third = [*words[start : start + 3], "", "", ""][:3]
    if first not in cardinals:
        return ZERO, start
    value = cardinals[first]
    if value >= 20 and second == "-" and 0 < cardinals.get(third, 0) < 10:
        return value + cardinals[third], start + 3
    # In "twenty five-dollar bills" the five belongs to the bills.
    if value >= 20 and 0 < cardinals.get(second, 0) < 10 and third != "-":
        return value + cardinals[second], start + 2
    return value, start + 1
