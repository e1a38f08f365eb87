"""The typed setup of a linear word problem.

This is all that the two readers share, so it declares types and holds no code.
`lanes/constraint_oracle/contract.md` says how a text maps to a setup.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, TypeAlias

Domain: TypeAlias = Literal["count", "integer", "amount", "real"]

Family: TypeAlias = Literal[
    "count_and_value",
    "two_purchases",
    "sum_and_difference",
    "number_relations",
    "ages",
    "mixture",
    "simple_interest",
    "wind_and_current",
    "fee_and_rate",
    "perimeter",
    "consecutive_integers",
]


@dataclass(frozen=True)
class Unknown:
    name: str  # an ASCII identifier that is no Python keyword
    label: str  # the problem's own words for the thing, such as "adult tickets"
    unit: str  # such as "ticket" or "dollar"; empty for a bare number
    domain: Domain


@dataclass(frozen=True)
class Linear:
    """The sum of each coefficient times its unknown, plus the constant."""

    terms: Mapping[str, Fraction]
    constant: Fraction = Fraction(0)


@dataclass(frozen=True)
class Constraint:
    left: Linear
    right: Linear
    source: str = ""  # the words that state it


@dataclass(frozen=True)
class Asked:
    value: Linear  # in the unit asked
    label: str  # the problem's own words for it
    unit: str


@dataclass(frozen=True)
class Fact:
    """Common knowledge that a reading relied on, such as Fact("dollars per dime", Fraction(1, 10))."""

    name: str
    value: Fraction


@dataclass(frozen=True)
class Setup:
    unknowns: tuple[Unknown, ...]
    constraints: tuple[Constraint, ...]
    asked: tuple[Asked, ...]
    family: Family
    facts: tuple[Fact, ...] = ()


@dataclass(frozen=True)
class Unread:
    """A reader's refusal. The detail names what it could not account for."""

    detail: str
