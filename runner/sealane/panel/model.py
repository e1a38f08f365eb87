"""A panel and its policy. Each checks itself when it is made, from Python or from a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction

from sealane.errors import InputError
from sealane.panel import fields
from sealane.panel.signed import Attestation, Measurement
from sealane.text import brief, nearest

MAX_VERIFIERS = 1000


class EvidenceClass(StrEnum):
    PRIMARY = "PRIMARY"
    SECONDARY = "SECONDARY"
    INFERENCE = "INFERENCE"


CLASS_WEIGHTS = {"PRIMARY": Fraction(1), "SECONDARY": Fraction(1, 2), "INFERENCE": Fraction(1, 4)}


def as_written(value: float) -> Fraction:
    """The decimal that the user wrote, so that 0.7 and 0.1 reach 0.8 as they do on paper."""
    return Fraction(repr(value))


@dataclass(frozen=True)
class Verifier:
    """One verifier's word on a claim."""

    verifier_id: str
    evidence_class: EvidenceClass | str
    confidence: float
    confirms: bool
    attestation: Attestation | None = None

    def __post_init__(self) -> None:
        fields.name(self.verifier_id, "verifier_id")
        given = fields.text(self.evidence_class, "evidence_class")
        if given not in CLASS_WEIGHTS:
            raise InputError(
                f"unknown evidence_class {brief(given)}. {nearest(given.upper(), CLASS_WEIGHTS)}"
            )
        if not isinstance(self.confirms, bool):
            raise InputError(f"confirms must be true or false, not {brief(self.confirms)}")
        if not isinstance(self.attestation, Attestation | None):
            raise InputError(f"attestation must be an Attestation, not {brief(self.attestation)}")
        fields.settle(
            self,
            evidence_class=EvidenceClass(given),
            confidence=fields.number(self.confidence, "confidence", 1),
        )


@dataclass(frozen=True)
class VerificationPolicy:
    """The least that a panel must show."""

    min_effective_verifiers: float
    min_primary_verifiers: int

    def __post_init__(self) -> None:
        fields.settle(
            self,
            min_effective_verifiers=fields.number(self.min_effective_verifiers, "min_effective_verifiers"),
            min_primary_verifiers=fields.count(self.min_primary_verifiers, "min_primary_verifiers"),
        )


@dataclass(frozen=True)
class VerificationSet:
    """A claim and its verifiers, kept in the order of their ids."""

    claim_id: str
    verifiers: Sequence[Verifier]
    claim_sources: Sequence[str] = ()
    correlation: Measurement | None = None

    def __post_init__(self) -> None:
        fields.name(self.claim_id, "claim_id")
        verifiers = fields.items(self.verifiers, "verifiers")
        if len(verifiers) > MAX_VERIFIERS:
            raise InputError(f"a panel takes at most {MAX_VERIFIERS:,} verifiers, not {len(verifiers):,}")
        if not all(isinstance(verifier, Verifier) for verifier in verifiers):
            raise InputError("each of verifiers must be a Verifier")
        if not isinstance(self.correlation, Measurement | None):
            raise InputError(f"correlation must be a Measurement, not {brief(self.correlation)}")
        fields.refuse_repeated_ids(verifier.verifier_id for verifier in verifiers)
        fields.settle(
            self,
            verifiers=tuple(sorted(verifiers, key=lambda verifier: verifier.verifier_id)),
            claim_sources=fields.names(self.claim_sources, "claim_sources"),
        )
