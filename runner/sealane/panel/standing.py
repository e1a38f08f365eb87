"""What each verifier weighs, what it can be believed to rest on, and whom that ties it to."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from sealane.panel.fields import comparable
from sealane.panel.model import CLASS_WEIGHTS, EvidenceClass, VerificationSet, Verifier, as_written
from sealane.panel.signed import SOURCE_KINDS, Measurement
from sealane.text import brief

Source = tuple[str, str]  # a kind and a comparable name


@dataclass(frozen=True)
class Standing:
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


def standings(panel: VerificationSet, trusted: frozenset[str]) -> list[Standing]:
    """Heaviest first, and by id among equals."""
    claim_sources = {comparable(source) for source in panel.claim_sources}
    found = [_standing(verifier, claim_sources, trusted) for verifier in panel.verifiers]
    return sorted(found, key=lambda standing: -standing.weight)


def sharers(panel: Sequence[Standing]) -> dict[Source, int]:
    """The attested verifiers that rest on each source."""
    found: dict[Source, int] = defaultdict(int)
    for at, standing in enumerate(panel):
        if not standing.unattested:
            for source in standing.sources:
                found[source] |= 1 << at
    return found


def attested_conflicts(panel: Sequence[Standing]) -> list[int]:
    """For each verifier, those that it is not independent of, itself included."""
    by_source = sharers(panel)
    conflicts = [0] * len(panel)
    for at, standing in enumerate(panel):
        for source in standing.sources:
            conflicts[at] |= by_source.get(source, 0)
    return tied_to_all(conflicts, [bool(standing.unattested) for standing in panel])


def tied_to_all(conflicts: Sequence[int], unproven: Sequence[bool]) -> list[int]:
    """The conflicts, with each unproven verifier made independent of no other."""
    everyone = (1 << len(conflicts)) - 1
    doubtful = sum(1 << at for at, flag in enumerate(unproven) if flag)
    return [everyone if flag else tied | doubtful for tied, flag in zip(conflicts, unproven, strict=True)]


def unmeasured(panel: Sequence[Standing], measurement: Measurement | None) -> list[bool]:
    covered = set(measurement.verifier_ids if measurement else ())
    return [standing.verifier_id not in covered for standing in panel]


def _standing(verifier: Verifier, claim_sources: set[str], trusted: frozenset[str]) -> Standing:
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
    return Standing(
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
