"""A panel's strength and its count of primaries: by attestation, and then lowered by any measured matrix."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from sealane.panel.measuring import DIGITS
from sealane.panel.model import VerificationPolicy, as_written
from sealane.panel.signed import Measurement
from sealane.panel.standing import Standing
from sealane.panel.subsets import best_subset, members


@dataclass(frozen=True)
class Strength:
    value: Fraction
    subset: int
    primaries: int
    """The most independent primaries in any subset, which need not be the strongest one."""
    meeting_policy: int
    """An independent subset that meets both minimums, or 0."""
    exact: bool


def meets(policy: VerificationPolicy, strength: Fraction, primaries: int) -> bool:
    """No policy is met on no evidence, not even one whose minimums are 0."""
    enough = strength > 0 and strength >= as_written(policy.min_effective_verifiers)
    return enough and primaries >= policy.min_primary_verifiers


def strength_of(
    panel: Sequence[Standing],
    conflicts: Sequence[int],
    policy: VerificationPolicy,
    measurement: Measurement | None = None,
) -> Strength:
    weights = [standing.weight for standing in panel]
    heads = [Fraction(standing.is_primary and standing.weight > 0) for standing in panel]

    def worth(subset: int, values: Sequence[Fraction] = weights) -> Fraction:
        shares = {panel[at].verifier_id: values[at] for at in members(subset) if values[at]}
        total = sum(shares.values(), Fraction(0))
        return min(total, _measured_worth(shares, measurement)) if measurement else total

    def primaries(subset: int) -> Fraction:
        # To the nearest whole verifier, a half down: no measured correlation is ever exactly 0.
        return Fraction(math.ceil(worth(subset, heads) - Fraction(1, 2)))

    def worth_with_enough_primaries(subset: int) -> Fraction:
        return worth(subset) if primaries(subset) >= policy.min_primary_verifiers else Fraction(0)

    strongest = best_subset(weights, conflicts, worth if measurement else None)
    most_primaries = best_subset(heads, conflicts, primaries if measurement else None)
    count = int(max(most_primaries.value, primaries(strongest.subset)))
    both = strongest
    if meets(policy, strongest.value, count) and not worth_with_enough_primaries(strongest.subset):
        both = best_subset(weights, conflicts, worth_with_enough_primaries)
    return Strength(
        strongest.value,
        strongest.subset,
        count,
        meeting_policy=both.subset if meets(policy, both.value, count) else 0,
        exact=strongest.exact and most_primaries.exact and both.exact,
    )


def _measured_worth(weights: dict[str, Fraction], measurement: Measurement) -> Fraction:
    """S, with each d the root of a weight times skill relative to the best that was measured.

    Equally skilled verifiers with no correlation keep the sum of their weights, and clones the largest.
    Verifiers of weight 1 get the measurement's own effective count.
    """
    from sealane.panel.optimum import best_separation

    rows = [at for at, each in enumerate(measurement.verifier_ids) if each in weights]
    top = max(measurement.skill)
    if not rows or not top:
        return Fraction(0)
    skill = [math.sqrt(weights[measurement.verifier_ids[at]]) * (measurement.skill[at] / top) for at in rows]
    matrix = [[measurement.matrix[row][column] for column in rows] for row in rows]
    return as_written(round(best_separation(skill, matrix), DIGITS))
