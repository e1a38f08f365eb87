"""A setup under construction, with the little algebra that checking a reading needs."""

import keyword
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import get_args

from serving.word_problems.grammar.checks import confirm, require
from serving.word_problems.grammar.forms import quotes
from serving.word_problems.setup import (
    Asked,
    Assumption,
    AssumptionKind,
    Constraint,
    Domain,
    Fact,
    Family,
    Linear,
    Measure,
    Setup,
    Unknown,
)

ZERO, ONE = Fraction(0), Fraction(1)
MEASURES = frozenset(get_args(Measure))


@dataclass(slots=True)
class Sum:
    terms: dict[str, Fraction] = field(default_factory=dict)
    constant: Fraction = ZERO

    def __add__(self, other: "Sum") -> "Sum":
        terms = dict(self.terms)
        for name, weight in other.terms.items():
            terms[name] = terms[name] + weight if name in terms else weight
            if not terms[name]:
                del terms[name]
        return Sum(terms, self.constant + other.constant if other.constant else self.constant)

    def __sub__(self, other: "Sum") -> "Sum":
        return self + Sum(
            {name: -weight for name, weight in other.terms.items()}, other.constant and -other.constant
        )

    def __mul__(self, factor: "Sum | Fraction | int") -> "Sum":
        if isinstance(factor, Sum):
            require(not (self.terms and factor.terms), "it multiplies two unknowns")
            return factor * self.constant if factor.terms else self * factor.constant
        if factor == 1:
            return self
        terms = {name: weight * factor for name, weight in self.terms.items()} if factor else {}
        return Sum(terms, self.constant and self.constant * factor)

    def linear(self) -> Linear:
        return Linear(self.terms, self.constant)


def known(value: Fraction | int) -> Sum:
    return Sum({}, value if isinstance(value, Fraction) else Fraction(value))


def total(parts: Iterable[Sum]) -> Sum:
    return sum(parts, Sum())


class Draft:
    def __init__(self) -> None:
        self._unknowns: list[Unknown] = []
        self._equations: list[tuple[Sum, Sum, list[str]]] = []  # each with the sentences that it rests on
        self._asked: list[Asked] = []
        self._facts: dict[str, Fraction] = {}
        self._assumed: dict[Assumption, None] = {}
        self._solved: tuple[int, dict[str, Sum] | None] = 0, {}  # by so many of the equations
        self.family: Family = "arithmetic"
        self.names: list[list[str]] = []  # the words tied to each unknown
        self.recalled: list[str] = []  # the words of other mentions of the same things
        self.divided = False  # whether the setting is itself what the kinds divide

    def unknown(self, label: str, unit: str, domain: Domain, words: Iterable[str] = ()) -> Sum:
        require(all(label != other.label for other in self._unknowns), f"it has two things called {label}")
        name = re.sub("[^a-z0-9]+", "_", label.lower()).strip("_")
        figures, letters = re.findall("^([0-9_]*)(.*)", name)[0]
        name = f"{letters or 'x'}_{figures}".strip("_")
        name += "_" if keyword.iskeyword(name) else ""
        while any(name == other.name for other in self._unknowns):
            name += "_"
        self.names.append(list(words))
        phrases = tuple(dict.fromkeys(quotes(self.names[-1])))
        self._unknowns.append(Unknown(name, label, _unit(unit, domain), domain, phrases))
        return Sum({name: ONE})

    def equate(self, left: Sum, right: Sum, source: str, *givens: str) -> None:
        require(left.terms != right.terms, "it says nothing about an unknown", source)
        for earlier in self._equations:
            if (left, right) == earlier[:2]:
                earlier[2].extend((source, *givens))
                return
        self._equations.append((left, right, [source, *givens]))

    def ask(self, value: Sum, label: str, unit: str, source: str) -> None:
        require(value.terms, "it asks for what it has already given", source)
        require(all(value.linear() != asked.value for asked in self._asked), "it asks this twice", source)
        domain = next(unknown.domain for unknown in self._unknowns if unknown.name in value.terms)
        self._asked.append(Asked(value.linear(), label, _unit(unit, domain), source))

    def ask_excess(self, value: Sum, label: str, unit: str, source: str) -> None:
        """Asks "how many more", which takes for granted that there are more."""
        confirm(all(excess > 0 for excess in self.values([value])), f"there is no {label}")
        self.ask(value, label, unit, source)

    def assume(self, kind: AssumptionKind, *phrases: str) -> None:
        self._assumed[Assumption(kind, phrases)] = None

    def identify(self, first: list[str], later: list[str]) -> None:
        """Takes two different phrases to name one thing."""
        self.recalled += first + later
        phrases = quotes(first) + quotes(later)
        if quotes(first) and quotes(later):
            self.assume("same_thing", *phrases)

    def cite(self, name: str, value: Fraction) -> Fraction:
        self._facts[name] = value
        return value

    def _reduced(self) -> dict[str, Sum] | None:
        """Each pivot unknown in terms of the free ones, or None where the constraints conflict."""
        done, solved = self._solved
        for left, right, _ in self._equations[done:]:
            if solved is None:
                break
            row = _substitute(left - right, solved)
            if row.terms:
                name, weight = next(iter(row.terms.items()))
                value = {name: Sum({name: ONE}) - row * (1 / weight)}
                solved = {other: _substitute(rest, value) for other, rest in solved.items()} | value
            elif row.constant:
                solved = None
        self._solved = len(self._equations), solved
        return solved

    def binds_all(self) -> bool:
        bound = {name for left, right, _ in self._equations for name in _bound(left, right)}
        return len(bound) == len(self._unknowns)

    def is_consistent(self) -> bool:
        return self._reduced() is not None

    def values(self, quantities: list[Sum]) -> list[Fraction]:
        """The values of the quantities, or nothing unless the constraints fix them all."""
        solved = self._reduced() if quantities else None
        found = [_substitute(quantity, solved) for quantity in quantities] if solved else []
        return [] if any(value.terms for value in found) else [value.constant for value in found]

    def finish(self, family: Family) -> "Draft":
        require(self._asked, "it asks no question")
        require(self._equations, "it states no fact about the unknowns")
        self.family = family
        return self

    def check_bearing(self) -> None:
        """An unknown that is not asked for has no bearing unless it is in two facts that reach the question."""
        if not self.values([Sum({unknown.name: ONE}) for unknown in self._unknowns]):
            return
        asked = {name for wanted in self._asked for name in wanted.value.terms}
        linked = set(asked)
        for left, right, _ in self._equations * len(self._unknowns):
            linked |= _bound(left, right) if linked & _bound(left, right) else set()
        for name in (unknown.name for unknown in self._unknowns if unknown.name not in asked):
            facts = [said[0] for left, right, said in self._equations if name in left.terms | right.terms]
            require(len(facts) > 1 and name in linked, "it has no bearing on what is asked", facts[0])

    def setup(self) -> Setup:
        constraints = []
        for left, right, said in self._equations:
            source, *givens = dict.fromkeys(filter(None, said))
            constraints.append(Constraint(left.linear(), right.linear(), source, tuple(givens)))
        facts = tuple(Fact(name, value) for name, value in self._facts.items())
        return Setup(
            tuple(self._unknowns),
            tuple(constraints),
            tuple(self._asked),
            self.family,
            facts,
            tuple(self._assumed),
        )


def _unit(unit: str, domain: Domain) -> str:
    """A count's unit is the thing counted. Any other is a measure that setups know, or none."""
    return str(unit) if domain == "count" or MEASURES.issuperset(unit.split(" per ")) else ""


def _bound(left: Sum, right: Sum) -> set[str]:
    """The unknowns that do not cancel."""
    both = left.terms.keys() & right.terms.keys()
    return {*left.terms, *right.terms} - {name for name in both if left.terms[name] == right.terms[name]}


def _substitute(value: Sum, solved: dict[str, Sum]) -> Sum:
    if solved.keys().isdisjoint(value.terms):
        return value
    free = Sum({name: weight for name, weight in value.terms.items() if name not in solved}, value.constant)
    return sum((solved[name] * weight for name, weight in value.terms.items() if name in solved), free)
