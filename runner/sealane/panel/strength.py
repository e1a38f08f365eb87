"""What each verifier weighs and rests on, and the strength of a panel of them."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from sealane.base.text import brief
from sealane.panel.measuring import DIGITS
from sealane.panel.model import (
    CLASS_WEIGHTS,
    SOURCE_KINDS,
    EvidenceClass,
    Measurement,
    VerificationPolicy,
    VerificationSet,
    Verifier,
    as_written,
    comparable,
)
from sealane.panel.subsets import best_subset, members

Source = tuple[str, str]  # a kind and a comparable name


@dataclass(frozen=True)
class VerifierWeight:
    verifier_id: str
    evidence_class: str
    confidence: float
    confirms: bool
    sources: frozenset[Source]
    unattested: str | None
    """Why it has no attestation that counts, which makes it independent of no other."""
    discounted: str | None
    """Why it counts nothing."""

    @property
    def nominal_weight(self) -> Fraction:
        return as_written(self.confidence) * CLASS_WEIGHTS[self.evidence_class]

    @property
    def weight(self) -> Fraction:
        return Fraction(0) if self.discounted else self.nominal_weight

    @property
    def is_primary(self) -> bool:
        return self.evidence_class == EvidenceClass.PRIMARY


def verifier_weights(panel: VerificationSet, trusted: frozenset[str]) -> list[VerifierWeight]:
    """Heaviest first, and by id among equals."""
    claim_sources = {comparable(source) for source in panel.claim_sources}
    found = [_weight(verifier, claim_sources, trusted) for verifier in panel.verifiers]
    return sorted(found, key=lambda verifier: -verifier.weight)


def sharers(panel: Sequence[VerifierWeight]) -> dict[Source, int]:
    """The attested verifiers that rest on each source."""
    found: dict[Source, int] = defaultdict(int)
    for at, verifier in enumerate(panel):
        if not verifier.unattested:
            for source in verifier.sources:
                found[source] |= 1 << at
    return found


def attested_conflicts(panel: Sequence[VerifierWeight]) -> list[int]:
    """For each verifier, those that it is not independent of, itself included."""
    by_source = sharers(panel)
    conflicts = [0] * len(panel)
    for at, verifier in enumerate(panel):
        for source in verifier.sources:
            conflicts[at] |= by_source.get(source, 0)
    return tied_to_all(conflicts, [bool(verifier.unattested) for verifier in panel])


def tied_to_all(conflicts: Sequence[int], unproven: Sequence[bool]) -> list[int]:
    """The conflicts, with each unproven verifier made independent of no other."""
    everyone = (1 << len(conflicts)) - 1
    doubtful = sum(1 << at for at, flag in enumerate(unproven) if flag)
    return [everyone if flag else tied | doubtful for tied, flag in zip(conflicts, unproven, strict=True)]


def unmeasured(panel: Sequence[VerifierWeight], measurement: Measurement | None) -> list[bool]:
    covered = set(measurement.verifier_ids if measurement else ())
    return [verifier.verifier_id not in covered for verifier in panel]


def _weight(verifier: Verifier, claim_sources: set[str], trusted: frozenset[str]) -> VerifierWeight:
    sources = frozenset(
        (kind, comparable(source))
        for kind in SOURCE_KINDS
        for source in getattr(verifier.attestation, kind, ())
    )
    # An admission needs no signature: otherwise breaking one would turn a weight of nothing into a full one.
    circular = claim_sources & {comparable(verifier.verifier_id), *(source for _, source in sources)}
    discounted = None
    if not verifier.confirms:
        discounted = "it does not confirm the claim"
    elif circular:
        discounted = f"it rests on the claim's own source {brief(min(circular))}"
    return VerifierWeight(
        verifier.verifier_id,
        str(verifier.evidence_class),
        verifier.confidence,
        verifier.confirms,
        sources,
        _why_unattested(verifier, trusted),
        discounted,
    )


def _why_unattested(verifier: Verifier, trusted: frozenset[str]) -> str | None:
    attestation = verifier.attestation
    if attestation is None:
        return "it has no attestation"
    if doubt := attestation.doubt(trusted):
        return f"its attestation is refused: {doubt}"
    if attestation.verifier_id != verifier.verifier_id:
        return f"its attestation is refused: it was signed for {brief(attestation.verifier_id)}"
    if empty := [kind for kind in SOURCE_KINDS if not getattr(attestation, kind)]:
        return f"its attestation is refused: it lists no {' and no '.join(empty)}"
    return None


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
    panel: Sequence[VerifierWeight],
    conflicts: Sequence[int],
    policy: VerificationPolicy,
    measurement: Measurement | None = None,
) -> Strength:
    weights = [verifier.weight for verifier in panel]
    heads = [Fraction(verifier.is_primary and verifier.weight > 0) for verifier in panel]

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
