"""The typed setup of a linear word problem.

This is all that the two readers share, so it declares types and holds no code.
`lanes/constraint_oracle/contract.md` says how a text maps to a setup. A field that is called a quotation holds
an unbroken stretch of the text, as it is spelt there.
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
    "arithmetic",
]

Measure: TypeAlias = Literal[
    "dollar", "cent", "euro", "percent", "degree", "calorie", "knot", "acre",
    "second", "minute", "hour", "day", "week", "month", "year",
    "inch", "foot", "yard", "mile", "millimeter", "centimeter", "meter", "kilometer",
    "ounce", "pound", "ton", "milligram", "gram", "kilogram",
    "cup", "pint", "quart", "gallon", "milliliter", "liter", "cubic centimeter",
]  # fmt: skip

AssumptionKind: TypeAlias = Literal[
    "background",
    "same_thing",
    "only_these_kinds",
    "one_each",
    "full",
    "same_prices",
    "price_of_each",
    "price_together",
    "same_seller",
    "whole_bill",
    "one_period",
    "simple_interest",
    "pure_substance",
    "amounts_add",
    "steady_speeds",
    "same_route",
    "algebraic_order",
    "order_of_size",
]


@dataclass(frozen=True)
class Unknown:
    name: str  # an ASCII identifier that is no Python keyword
    label: str  # the problem's own words for the thing, such as "adult tickets"
    unit: str  # such as "ticket" or "dollar"; empty for a bare number
    domain: Domain
    phrases: tuple[str, ...] = ()  # quotations: the words that the reader tied to this quantity


@dataclass(frozen=True)
class Linear:
    """The sum of each coefficient times its unknown, plus the constant."""

    terms: Mapping[str, Fraction]
    constant: Fraction = Fraction(0)


@dataclass(frozen=True)
class Constraint:
    left: Linear
    right: Linear
    source: str = ""  # a quotation: the clause or sentence that states it
    givens: tuple[str, ...] = ()  # quotations: each other clause from which it takes a number


@dataclass(frozen=True)
class Asked:
    value: Linear  # in the unit asked
    label: str  # the problem's own words for it
    unit: str
    source: str = ""  # a quotation: the clause or sentence that asks it


@dataclass(frozen=True)
class Fact:
    """Common knowledge that a reading relied on, such as Fact("dollars per dime", Fraction(1, 10))."""

    name: str
    value: Fraction


@dataclass(frozen=True)
class Assumption:
    """Something that a reading takes on trust. The contract says what each kind means."""

    kind: AssumptionKind
    phrases: tuple[str, ...] = ()  # quotations: the words that it is about


@dataclass(frozen=True)
class Setup:
    unknowns: tuple[Unknown, ...]
    constraints: tuple[Constraint, ...]
    asked: tuple[Asked, ...]
    family: Family
    facts: tuple[Fact, ...] = ()
    assumptions: tuple[Assumption, ...] = ()


@dataclass(frozen=True)
class Unread:
    """A reader's refusal."""

    detail: str  # why, as a plain clause for the user
    words: str = ""  # a quotation: the word, phrase or sentence that stopped the reader
