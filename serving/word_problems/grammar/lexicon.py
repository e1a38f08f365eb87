"""Word classes, read from data/*.words, and common facts, read from data/facts.toml."""

import tomllib
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

DATA = Path(__file__).parent / "data"
VOWELS = "aeiou"
# A member of these is a noun, even where another list has it as a verb.
NOUN_CLASSES = frozenset(
    ("PERSON", "PLACE", "EVENT", "PACK", "BEARER", "CATEGORY", "SURFACE", "ROLE", "BILL", "GOODS")
)
# These name or describe everyday people, places, occasions and things, and say nothing about an amount.
ORDINARY_CLASSES = frozenset((
    "PERSON", "KIN", "ROLE", "KEEPER", "GENDER", "GIVEN", "CROWD", "PLACE", "EVENT", "SURFACE", "BODY", "BUSINESS",
    "BEARER", "HEAP", "GOODS", "CATEGORY", "WARES", "VEHICLE", "HIRED", "OFFER", "BOAT", "PLANE", "MATERIAL", "SHAPE",
    "STOCK", "FEATURE", "SUBSTANCE", "BLEND", "CARRIER", "STUFF", "VAT", "SUBJECT", "DESCRIBING", "DAY", "MONTH",
    "ACCOUNT", "ACCOUNT_KIND", "HOLIDAY", "ZONE", "ASSORTED", "JOB", "STOREROOM", "HOME", "WATERWAY",
))  # fmt: skip


@cache
def _facts() -> dict[str, Any]:
    return tomllib.loads((DATA / "facts.toml").read_text(encoding="utf-8"))


@cache
def numbers(table: str) -> Mapping[str, Fraction]:
    """A table of facts.toml whose keys are values and whose entries list the words that have them."""
    return {word: Fraction(value) for value, words in _facts()[table].items() for word in words.split()}


@cache
def cardinals() -> Mapping[str, Fraction]:
    ones, tens = groups("cardinals").values()
    return dict(zip(ones + tens, map(Fraction, (*range(20), *range(20, 100, 10))), strict=True))


@cache
def groups(table: str) -> Mapping[str, tuple[str, ...]]:
    return {name: tuple(words.split()) for name, words in _facts()[table].items()}


@cache
def units() -> Mapping[str, tuple[str, Fraction]]:
    """Each unit's scale and its size on that scale. Only units of one scale convert."""
    scales = _facts()["units"]
    return {unit: (scale, Fraction(size)) for scale in scales for unit, size in scales[scale].items()}


def _with_s(word: str) -> str:
    if word.endswith(("s", "x", "ch", "sh")):
        return word + "es"
    return word[:-1] + "ies" if word[-1] == "y" and word[-2] not in VOWELS else word + "s"


@cache
def _irregular() -> dict[str, list[str]]:
    return {entry.split("/")[0]: entry.split("/")[1:] for entry in groups("verbs")["irregular"]}


def _inflect(verb: str) -> tuple[str, ...]:
    root = verb.removesuffix("e")
    past = verb[:-1] + "ied" if verb[-1] == "y" and verb[-2] not in VOWELS else root + "ed"
    return (verb, _with_s(verb), past, root + "ing", *_irregular().get(verb, ()))


def _entries(line: str) -> Iterator[tuple[str, str]]:
    """Each word of a line and its meaning. `sell~` has a verb's forms, and `coin+` a plural."""
    meaning, _, words = line.rpartition(": ")
    for entry in words.split():
        base = entry.rstrip("~+")
        plural = [_with_s(base)] if entry.endswith("+") else []
        for word in _inflect(base) if entry.endswith("~") else (base, *plural):
            yield word, meaning or base


@cache
def _vocabulary() -> tuple[dict[str, dict[str, str]], dict[str, set[str]]]:
    """Each word's classes with its meaning in them, and the words of each sort of file.

    Classes of one name merge across files. Words in a *nouns.words file can label things, those
    in everyday.words can if an unlisted word of their shape could, and the rest cannot.
    """
    classes: dict[str, dict[str, str]] = {}
    sorts: dict[str, set[str]] = {"nouns": set(), "everyday": set(), "closed": set()}
    for path in sorted(DATA.glob("*.words")):
        name = ""
        sort = next((sort for sort in sorts if path.stem.endswith(sort)), "closed")
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                name = line.strip("[]")
            elif not line.startswith("#"):
                for word, meaning in _entries(line):
                    classes.setdefault(word, {})[name] = meaning
                    sorts[sort].add(word)
    return classes, sorts


def listed(word: str) -> Mapping[str, str]:
    return _vocabulary()[0].get(word, {})


@cache
def members(word_class: str) -> list[str]:
    return [word for word, classes in _vocabulary()[0].items() if word_class in classes]


@lru_cache(maxsize=8192)
def is_a(word: str, *classes: str) -> bool:
    """Whether a word is in any of these classes."""
    return not listed(word).keys().isdisjoint(classes)


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """The same key for a noun's singular and plural, and for plain synonyms."""
    word = str(listed(word).get("SAME", word))
    if is_plural(word):
        word = word[:-1]
    # Endings are worn down so that "cookies", "cookie", "candies" and "candy" need no dictionary.
    if word.endswith(("ie", "oe", "xe", "che", "she", "sse", "use")) and len(word) > 3:
        word = word[:-1]
    elif word.endswith("se") and len(word) > 4:
        word = word[:-2]
    return word[:-1] + "i" if word.endswith("y") else word


def plural(noun: str) -> str:
    """For labels only."""
    start, _, last = noun.rpartition(" ")
    irregular = (word for word in members("PLURAL") if stem(word) == stem(last))
    return f"{start} {next(irregular, _with_s(last))}".strip()


def singular(noun: str) -> str:
    """For labels and units only: a wrong guess changes no answer."""
    if " of " in noun:
        return singular(noun.partition(" of ")[0]) + noun[noun.index(" of ") :]
    if is_a(noun, "PLURAL") or not is_plural(noun) or is_a(noun, "PAIRED"):
        return listed(noun).get("SAME", noun) if is_a(noun, "PLURAL") else noun
    keeps_ie = len(noun) <= 4 or noun.endswith(("okies", "ovies", "wnies", "thies", "lories"))
    if noun.endswith("ies") and not keeps_ie:
        return noun[:-3] + "y"
    return noun[:-2] if noun.endswith(("xes", "ches", "shes", "sses", "buses", "toes")) else noun[:-1]


@lru_cache(maxsize=8192)
def is_plural(word: str) -> bool:
    regular = word.endswith("s") and not word.endswith(("ss", "us", "is")) and len(word) > 2
    return regular or is_a(word, "PLURAL")


@cache
def _ordinary() -> frozenset[str]:
    words = [word for word, classes in _vocabulary()[0].items() if not ORDINARY_CLASSES.isdisjoint(classes)]
    words += [word for word in members("NOUN") if word.endswith("ing")]  # pastimes and trades
    words += [word for noun, sorts in groups("covers").items() for word in (noun, *sorts)]
    return frozenset(map(stem, (*words, *numbers("leg"), *numbers("wheel"))))


def is_ordinary(word: str) -> bool:
    return stem(word) in _ordinary()


def is_closed(word: str) -> bool:
    """Whether a word is more than a noun."""
    sorts = _vocabulary()[1]
    return word in sorts["closed"] or (word in sorts["everyday"] and word not in sorts["nouns"])


def is_everyday(word: str) -> bool:
    """Whether a word is a verb only by everyday.words, and so as likely to be a noun."""
    sorts = _vocabulary()[1]
    return word in sorts["everyday"] and word not in sorts["closed"]


def can_label(word: str) -> bool:
    """Whether a word may name a thing. Unlisted words shaped like adverbs or verbs may not."""
    sorts = _vocabulary()[1]
    if word in sorts["closed"]:
        classes = listed(word).keys()
        functional = classes & {"GRAMMAR", "QUANTIFIER", "UNIT"}
        return "NOUN" in classes or bool(classes & NOUN_CLASSES and not functional)
    if word in sorts["nouns"]:
        return True
    parts = word.split("-")
    if not all(part.isalpha() for part in parts) or any(is_a(part, "QUANTIFIER") for part in parts):
        return False
    return len(word) < 5 or not word.endswith(("ly", "ed", "ing", "less"))
