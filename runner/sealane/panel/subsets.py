"""The best subset in which no two members conflict. Sets of members are the bits of an integer.

The problem is NP-hard, so the search has a budget. That counts steps and not time, so that every machine
gives the same result, and a search that runs out returns a real subset, which can only understate the best.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

BUDGET = 3_000_000
_STEPS_TO_SCORE_A_MEMBER = 150


class Best(NamedTuple):
    subset: int
    value: Fraction
    exact: bool


def members(subset: int) -> Iterator[int]:
    while subset:
        lowest = subset & -subset
        yield lowest.bit_length() - 1
        subset ^= lowest


def best_subset(
    weights: Sequence[Fraction], conflicts: Sequence[int], score: Callable[[int], Fraction] | None = None
) -> Best:
    """Bron-Kerbosch with a pivot, pruned by weight. It is quickest with the heaviest members first.

    `conflicts[i]` holds i and all that it cannot be with. A subset is worth its total weight, or else its
    `score`, which must not exceed that total, nor fall when a member joins.
    """
    scale = math.lcm(*(weight.denominator for weight in weights))
    whole = [int(weight * scale) for weight in weights]
    best, record, steps = 0, 0, 0
    value = Fraction(0)
    pending = [(0, 0, sum(1 << at for at, weight in enumerate(whole) if weight), 0)]
    while pending and (steps <= BUDGET or not best):
        chosen, total, undecided, passed_over = pending.pop()
        steps += 1 + (undecided | passed_over).bit_count()
        if best and total + _most_to_gain(undecided, whole, conflicts) <= record:
            continue
        if not undecided | passed_over:
            found = score(chosen) if score else Fraction(total, scale)
            steps += _STEPS_TO_SCORE_A_MEMBER * chosen.bit_count() if score else 0
            if found > value or not best:
                best, value, record = chosen, found, math.floor(found * scale)
            continue
        # A subset that cannot grow holds the pivot or something that conflicts with it.
        choices = min(
            (conflicts[at] & undecided for at in members(undecided | passed_over)), key=int.bit_count
        )
        branches = []
        for at in members(choices):
            free = ~conflicts[at]
            branches.append((chosen | 1 << at, total + whole[at], undecided & free, passed_over & free))
            undecided ^= 1 << at
            passed_over |= 1 << at
        pending.extend(reversed(branches))
    return Best(best, value, exact=not pending)


def _most_to_gain(undecided: int, weights: Sequence[int], conflicts: Sequence[int]) -> int:
    """Split the members into groups that all conflict. A subset takes at most the heaviest of each."""
    bound = 0
    while undecided:
        group, heaviest = undecided, 0
        while group:
            at = (group & -group).bit_length() - 1
            heaviest = max(heaviest, weights[at])
            undecided ^= 1 << at
            group &= conflicts[at] & undecided
        bound += heaviest
    return bound
