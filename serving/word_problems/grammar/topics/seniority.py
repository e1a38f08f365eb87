"""What words such as "mother", "younger brother" and "teenager" say of an age."""

from collections.abc import Sequence
from fractions import Fraction

from serving.word_problems.grammar.checks import confirm
from serving.word_problems.grammar.lexicon import numbers, stem

RANKS = {"older": 1, "elder": 1, "big": 1, "younger": -1, "little": -1, "baby": -1, "kid": -1}
RANKS |= {"eldest": 0, "oldest": 0, "youngest": 0}


def generation(kin: Sequence[str]) -> Fraction:
    """How many generations a relative is above the person whose relative they are."""
    steps = (step for word, step in numbers("generation").items() if kin and stem(word) == kin[-1])
    return next(steps, Fraction(0))


def seniority(kin: Sequence[str]) -> Fraction | int:
    """Positive for a relative who must be the older of the two, and negative for one who must be the younger."""
    sibling = kin[1:] and kin[-1] in map(stem, ("brother", "sister", "sibling", "cousin"))
    return RANKS.get(kin[0], 0) if sibling else generation(kin)


def check_age_group(noun: str, ages: Sequence[Fraction]) -> None:
    for word, least in numbers("age_from").items():
        confirm(stem(word) != noun or all(age >= least for age in ages), f"no {word} is so young")
    for word, limit in numbers("age_below").items():
        confirm(stem(word) != noun or all(age < limit for age in ages), f"no {word} is so old")
