"""Solves a setup exactly, by elimination over fractions, or says why it has no answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from serving.word_problems.linear import add, difference, evaluate, scale, substitute
from serving.word_problems.notation import linear_text, number_text
from serving.word_problems.setup import Linear, Setup, Unknown, Unread


@dataclass(frozen=True)
class Solution:
    answer: list[str]
    values: Mapping[str, Fraction]  # of every unknown
    steps: tuple[str, ...]


@dataclass(frozen=True)
class Unsolved:
    reason: str  # one of the contract's declines
    free: tuple[str, ...] = ()  # when underdetermined: unknowns whose values would settle the rest
    stops: Sequence[Unread] = field(default=(), compare=False)  # where in the text, and why


def solve(setup: Setup) -> Solution | Unsolved:
    if not _well_formed(setup):
        return Unsolved("not_understood")
    isolated: dict[str, Linear] = {}
    steps = []
    for number, constraint in enumerate(setup.constraints, 1):
        row = difference(constraint)
        for name, value in isolated.items():
            row = substitute(row, name, value)
        if not row.terms:
            if row.constant:
                return Unsolved(
                    "inconsistent", stops=[Unread("the other facts rule it out", constraint.source)]
                )
            continue
        pivot = min(row.terms)
        isolated[pivot] = add(scale(row, -1 / row.terms[pivot]), Linear({pivot: Fraction(1)}))
        steps.append(f"({number}) {pivot} = {linear_text(isolated[pivot])}")

    if free := tuple(unknown.name for unknown in setup.unknowns if unknown.name not in isolated):
        label = next(unknown.label for unknown in setup.unknowns if unknown.name in free)
        return Unsolved(
            "underdetermined", free, [Unread(f'no fact settles "{label}"', setup.asked[0].source)]
        )
    values: dict[str, Fraction] = {}
    for name, value in reversed(isolated.items()):
        values[name] = evaluate(value, values)
        if value.terms:
            steps.append(f"so {name} = {number_text(values[name])}")

    for unknown in setup.unknowns:
        if unknown.domain in ("count", "amount") and values[unknown.name] < 0:
            return Unsolved("negative_quantity", stops=[_out_of_domain(setup, unknown, "be below zero")])
    for unknown in setup.unknowns:
        if unknown.domain in ("count", "integer") and values[unknown.name].denominator != 1:
            return Unsolved("fractional_count", stops=[_out_of_domain(setup, unknown, "not be whole")])
    answer = [number_text(evaluate(asked.value, values)) for asked in setup.asked]
    return Solution(answer, {u.name: values[u.name] for u in setup.unknowns}, tuple(steps))


def _out_of_domain(setup: Setup, unknown: Unknown, fault: str) -> Unread:
    last = next(c for c in reversed(setup.constraints) if unknown.name in {*c.left.terms, *c.right.terms})
    return Unread(f'given this, "{unknown.label}" would {fault}', last.source)


def _well_formed(setup: Setup) -> bool:
    """Something is asked, and every name is declared exactly once."""
    names = {unknown.name for unknown in setup.unknowns}
    expressions = [asked.value for asked in setup.asked]
    expressions += [side for constraint in setup.constraints for side in (constraint.left, constraint.right)]
    declared = all(names.issuperset(expression.terms) for expression in expressions)
    return bool(setup.asked) and len(names) == len(setup.unknowns) and declared
