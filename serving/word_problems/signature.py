"""The canonical signature of a setup: equal for two setups exactly when they are the same reading.

Definitions are substituted in every possible order, each result is written under every naming of the
unknowns that remain, and the least text wins. So no order in the setup can matter.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import chain, groupby, permutations, product
from typing import NamedTuple

from serving.word_problems.linear import difference, scale, substitute
from serving.word_problems.notation import linear_text
from serving.word_problems.setup import Constraint, Linear, Setup

MAX_UNKNOWNS = 12
MAX_CONSTRAINTS = 24
MAX_CANDIDATES = 1500  # partly substituted systems, and then namings


class TooComplexError(ValueError):
    """The setup is beyond the bounded search, so it can be shown equal to no other."""


class _System(NamedTuple):
    names: frozenset[str]
    constraints: tuple[Constraint, ...]
    asked: tuple[Linear, ...]


def signature(setup: Setup) -> str:
    if len(setup.unknowns) > MAX_UNKNOWNS or len(setup.constraints) > MAX_CONSTRAINTS:
        raise TooComplexError(f"more than {MAX_UNKNOWNS} unknowns or {MAX_CONSTRAINTS} constraints")
    domains = {unknown.name: unknown.domain for unknown in setup.unknowns}
    one = Fraction(1)  # scaling by one drops any zero terms
    start = _System(
        frozenset(domains),
        tuple(Constraint(scale(c.left, one), scale(c.right, one)) for c in setup.constraints),
        tuple(scale(asked.value, one) for asked in setup.asked),
    )
    texts = []
    for system in _fully_substituted(start):
        rows = [difference(constraint) for constraint in system.constraints]
        for order in _namings(system, domains):
            for sizes in _sizings(rows, system.asked, order):
                texts.append(_text(rows, system.asked, sizes, domains))
                if len(texts) > MAX_CANDIDATES:
                    raise TooComplexError("too many interchangeable unknowns")
    return min(texts)


def _fully_substituted(start: _System) -> Iterator[_System]:
    pending, seen = [start], set()
    while pending:
        system = pending.pop()
        definitions = _definitions(system.constraints)
        if not definitions:
            yield system
        for position, name, value in definitions:
            result = _System(
                system.names - {name},
                tuple(
                    Constraint(substitute(c.left, name, value), substitute(c.right, name, value))
                    for index, c in enumerate(system.constraints)
                    if index != position
                ),
                tuple(substitute(asked, name, value) for asked in system.asked),
            )
            sides = frozenset((_key(c.left), _key(c.right)) for c in result.constraints)
            key = (result.names, sides, tuple(map(_key, result.asked)))
            if key not in seen:
                seen.add(key)
                pending.append(result)
        if len(seen) > MAX_CANDIDATES:
            raise TooComplexError("too many definitions")


def _key(linear: Linear) -> object:
    return frozenset(linear.terms.items()), linear.constant


def _definitions(constraints: Sequence[Constraint]) -> list[tuple[int, str, Linear]]:
    """The definitions that may be substituted next. Stated values go before relations."""
    values, relations = [], []
    for position, constraint in enumerate(constraints):
        if (defined := _defined(constraint)) is None:
            continue
        name, value = defined
        if value.terms:
            relations.append((position, name, value))
        # The last constraint on an unknown stays. Substituting it too would leave only the answer.
        elif sum(name in c.left.terms or name in c.right.terms for c in constraints) > 1:
            values.append((position, name, value))
    return values or relations


def _defined(constraint: Constraint) -> tuple[str, Linear] | None:
    candidates = [
        (name, coefficient, other)
        for side, other in ((constraint.left, constraint.right), (constraint.right, constraint.left))
        if len(side.terms) == 1 and not side.constant
        for name, coefficient in side.terms.items()
        if name not in other.terms
    ]
    if not candidates:
        return None
    name, coefficient, other = min(candidates, key=lambda candidate: candidate[1] != 1)
    return name, scale(other, 1 / coefficient)


def _namings(system: _System, domains: Mapping[str, str]) -> Iterator[list[str]]:
    """Each order of the unknowns, permuting only those that domain and questions do not tell apart."""

    def role(name: str) -> tuple[str, list[bool]]:
        return domains[name], [name not in asked.terms for asked in system.asked]

    groups = [list(group) for _, group in groupby(sorted(system.names, key=role), key=role)]
    if any(len(group) > 6 for group in groups):  # product() would list every permutation first
        raise TooComplexError("too many interchangeable unknowns")
    for choice in product(*map(permutations, groups)):
        yield list(chain.from_iterable(choice))


def _sizings(
    rows: Sequence[Linear], asked: Sequence[Linear], order: Sequence[str]
) -> Iterator[dict[str, Fraction]]:
    """A canonical unit for each unknown, in the given order. Where no question fixes its sign, both signs.

    `A = 2*B` leaves B and `A/2 = B` leaves A. They are one constraint at two scales, so what remains of them
    must not depend on the size of the unknown that is left.
    """
    sizes: dict[str, Fraction] = {}
    for value in asked:
        sizes = dict(value.terms) | sizes
    signs = [(1,) if name in sizes else (1, -1) for name in order]
    while unsized := [name for name in order if name not in sizes]:
        found = []
        for row in rows:
            anchors = (row.terms[name] / sizes[name] for name in order if name in sizes and name in row.terms)
            if anchor := next(anchors, row.constant):
                found += [(i, abs(row.terms[n] / anchor)) for i, n in enumerate(unsized) if n in row.terms]
        position, size = min(found, default=(0, Fraction(1)))
        sizes[unsized[position]] = size
    for choice in product(*signs):
        yield {name: sign * sizes[name] for name, sign in zip(order, choice, strict=True)}


def _text(
    rows: Sequence[Linear], asked: Sequence[Linear], sizes: Mapping[str, Fraction], domains: Mapping[str, str]
) -> str:
    def renamed(linear: Linear) -> Linear:
        terms = {f"x{i}": linear.terms[n] / sizes[n] for i, n in enumerate(sizes) if n in linear.terms}
        return Linear(terms, linear.constant)

    equations = set()
    for row in map(renamed, rows):
        if lead := next(iter(row.terms.values()), row.constant):
            equations.add(f"{linear_text(scale(row, 1 / lead))} = 0")
    declared = ", ".join(f"x{i}:{domains[name]}" for i, name in enumerate(sizes))
    return f"{declared} | {'; '.join(sorted(equations))} | {', '.join(map(linear_text, map(renamed, asked)))}"
