"""The word lists and common facts in `data/`, loaded once."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from pathlib import Path

_ACRONYM = re.compile("[^aeiouy]{2}s")
_GLOSSARIES = ("current", "interest", "mixture")
_DATA = Path(__file__).parent / "data"


@dataclass(frozen=True)
class Unit:
    name: str
    dimension: str
    size: Fraction


def data_lines(name: str) -> list[str]:
    lines = (_DATA / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line.strip() for line in lines if line.strip() and not line.startswith("#")]


def _under_headings(name: str) -> Iterator[tuple[list[str], str]]:
    heading: list[str] = []
    for line in data_lines(name):
        if line.startswith("["):
            heading = line.strip("[]").split()
        else:
            yield from ((heading, word) for word in line.split())


def _gather(name: str) -> dict[str, frozenset[str]]:
    gathered: dict[str, set[str]] = defaultdict(set)
    for heading, word in _under_headings(name):
        gathered[word].update(heading)
    return {word: frozenset(tags) for word, tags in gathered.items()}


def _equations(name: str) -> dict[str, str]:
    return {old: new for old, _, new in (line.partition(" = ") for line in data_lines(name))}


def _inflections(verb: str) -> list[str]:
    if verb.endswith("y") and verb[-2:-1] not in "aeiou":
        return [verb, verb[:-1] + "ies", verb[:-1] + "ied", verb + "ing"]
    bare = verb.removesuffix("e")
    return [
        verb,
        verb + ("es" if verb.endswith(("s", "x", "ch", "sh", "o")) else "s"),
        bare + "ed",
        bare + "ing",
    ]


def _verbs(name: str) -> dict[str, tuple[str, frozenset[str]]]:
    verbs = {}
    for heading, entry in _under_headings(name):
        lemma, *irregular = entry.split("/")
        regular = [form for form in _inflections(lemma) if form not in CLASSES or "noun" not in CLASSES[form]]
        for form in (lemma, *regular, *irregular):
            verbs[form] = (lemma, frozenset(heading))
    return verbs


def _units() -> dict[str, Unit]:
    units = {}
    for line in data_lines("units"):
        dimension, size, name, *spellings = line.split()
        unit = Unit(name.partition("-")[0], dimension, Fraction(size))
        units.update(dict.fromkeys((name, *spellings), unit))
    return units


def _facts() -> dict[str, tuple[str, Fraction]]:
    rows = (line.split() for line in data_lines("facts"))
    return {thing: (measure, Fraction(value)) for measure, value, *things in rows for thing in things}


def _sets() -> dict[str, frozenset[str]]:
    members = [(heading[0], word) for name in ("sets", "nouns") for heading, word in _under_headings(name)]
    return {name: frozenset(word for its, word in members if its == name) for name in dict(members)}


PERIODS = {"hour": "hourly", "day": "daily", "week": "weekly", "month": "monthly", "year": "yearly"}
ORDINALS = ("first", "second", "third", "fourth", "fifth")
SETS = _sets()
CLASSES = _gather("words")
COVERS = _gather("covers")
VERBS = _verbs("verbs")
DEEDS = _verbs("deeds")
SCENERY = _gather("scenery")
UNITS = _units()
FACTS = _facts()
SPELLINGS = {tuple(old.split()): new.split() for old, new in _equations("spellings").items()}
_STEMS = _equations("plurals")


def singular(word: str) -> str:
    if word in _STEMS:
        return _STEMS[word]
    if word.endswith("men") and not word.endswith(("amen", "imen")):
        return f"{word[:-2]}an"
    if (
        (len(word) < 4 and not _ACRONYM.fullmatch(word))
        or not word.endswith("s")
        or word.endswith(("ss", "us", "is"))
    ):
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("ches", "shes", "xes", "sses")) else word[:-1]


ALTERNATIVES = [frozenset(line.split()) for line in data_lines("alternatives")]
GENDERS = {singular(word): tags for word, tags in _gather("names").items()}


def covering_nouns(stem: str) -> set[str]:
    """The nouns that can count this thing together with others, such as "coin" for "dime"."""
    tags = [*CLASSES.get(stem, ()), *FACTS.get(stem, ())[:1]]
    return {noun for key in (stem, *(f"@{tag}" for tag in tags)) for noun in COVERS.get(key, ())}


def any_of(name: str) -> str:
    """A cue pattern for any word of a named set, in either number."""
    return f"({'|'.join(f'{word}|{word}s|~{word}' for word in sorted(SETS[name]))})"


@cache
def glossary(frame: str) -> dict[str, tuple[str, frozenset[str]]]:
    """Each form of each word in a frame's glossary, with its lemma, if it is a verb, and all its tags."""
    forms: dict[str, tuple[str, frozenset[str]]] = {}
    for heading, entry in (*_under_headings("glossary_common"), *_under_headings(f"glossary_{frame}")):
        tags = frozenset(heading if {"cue", "scenery"} & set(heading) else [*heading, "known"])
        lemma, *irregular = entry.split("/")
        regular = _inflections(lemma)[: 4 if "verb" in tags else 2 if "noun" in tags else 1]
        for form in (*regular, *irregular):
            verb, earlier = forms.get(form, ("", frozenset()))
            forms[form] = (verb or (lemma if "verb" in tags else ""), earlier | tags)
    return forms


@cache
def _nouns() -> frozenset[str]:
    frames = (glossary(frame) for frame in _GLOSSARIES)
    words = {form for forms in frames for form, (_, tags) in forms.items() if tags & {"noun", "epithet"}}
    words |= {
        word for lists in (CLASSES, SCENERY) for word, tags in lists.items() if tags - {"loose", "adverb"}
    }
    sets = (members for name, members in SETS.items() if name != "terms")
    return frozenset(words).union(UNITS, FACTS, COVERS, *COVERS.values(), *sets)


@cache
def other_words() -> frozenset[str]:
    """The listed words that name nothing: verbs, and words that have a role only where a pattern spells them out."""
    rules = (line for path in _DATA.glob("rewordings_*.txt") for line in data_lines(path.stem))
    spelled = frozenset(word for rule in rules for word in re.findall(r"(?<![@<{\w])[a-z]+", rule))
    return spelled.union(
        SETS["terms"], *SPELLINGS.values(), VERBS, DEEDS, SCENERY, *map(glossary, _GLOSSARIES)
    )


def is_listed(word: str) -> bool:
    """Whether a list has the word as a noun or a modifier. A first name is none, since a reading must quote it."""
    return word in _nouns() or singular(word) in _nouns()
