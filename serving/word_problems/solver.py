"""Solves a setup exactly, by elimination over fractions, or says why it has no answer."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from serving.word_problems.linear import add, difference, evaluate, scale, substitute
from serving.word_problems.notation import linear_text, number_text
from serving.word_problems.setup import Linear, Setup


@dataclass(frozen=True)
class Solution:
    answer: list[str]
    values: Mapping[str, Fraction]  # of every unknown
    steps: tuple[str, ...]


@dataclass(frozen=True)
class Unsolved:
    reason: str  # one of the contract's declines
    free: tuple[str, ...] = ()  # when underdetermined: unknowns whose values would settle the rest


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
                return Unsolved("inconsistent")
            continue
        pivot = min(row.terms)
        isolated[pivot] = add(scale(row, -1 / row.terms[pivot]), Linear({pivot: Fraction(1)}))
        steps.append(f"({number}) {pivot} = {linear_text(isolated[pivot])}")

    if free := tuple(unknown.name for unknown in setup.unknowns if unknown.name not in isolated):
        return Unsolved("underdetermined", free)
    values: dict[str, Fraction] = {}
    for name, value in reversed(isolated.items()):
        values[name] = evaluate(value, values)
        if value.terms:
            steps.append(f"so {name} = {number_text(values[name])}")

    if any(values[u.name] < 0 for u in setup.unknowns if u.domain in ("count", "amount")):
        return Unsolved("negative_quantity")
    if any(values[u.name].denominator != 1 for u in setup.unknowns if u.domain in ("count", "integer")):
        return Unsolved("fractional_count")
    answer = [number_text(evaluate(asked.value, values)) for asked in setup.asked]
    return Solution(answer, {u.name: values[u.name] for u in setup.unknowns}, tuple(steps))


def _well_formed(setup: Setup) -> bool:
    """Something is asked, and every name is declared exactly once."""
    names = {unknown.name for unknown in setup.unknowns}
    expressions = [asked.value for asked in setup.asked]
    expressions += [side for constraint in setup.constraints for side in (constraint.left, constraint.right)]
    declared = all(names.issuperset(expression.terms) for expression in expressions)
    return bool(setup.asked) and len(names) == len(setup.unknowns) and declared
