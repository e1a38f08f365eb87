"""The contract for VERIFIED: two independent readers converge on one structure, and nothing is left open.

A producer fills in a `VerificationProof`, `evaluate_verification` judges it, and
`disclosure_for_verification` turns the result into what may be said. Anything malformed is not verified.
See docs/verified.md. This module uses the standard library only.
"""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

__all__ = [
    "OFF_SERVING_OBLIGATION",
    "SERVING_OBLIGATION",
    "Disclosure",
    "DisclosureClaim",
    "EpistemicState",
    "VerificationObligation",
    "VerificationProof",
    "VerificationResult",
    "VerificationVerdict",
    "disclosure_for_verification",
    "evaluate_verification",
    "verified_serving_enabled",
]


class EpistemicState(StrEnum):
    """What is known of an answer or a claim."""

    VERIFIED = "verified"  # two independent reads agree
    EVIDENCED = "evidenced"  # one source supports it
    INFERRED = "inferred"  # it follows from what is supported
    CONTRADICTED = "contradicted"
    UNDETERMINED = "undetermined"
    SCOPE_BOUNDARY = "scope_boundary"  # outside what the system speaks of


class DisclosureClaim(StrEnum):
    """What may be claimed to a user."""

    VERIFIED = "verified"
    NONE = "none"


class VerificationVerdict(StrEnum):
    VERIFIED = "verified"
    NOT_VERIFIED = "not_verified"


@dataclass(frozen=True, kw_only=True)
class VerificationProof:
    """What a producer found. A digest of work that it could not do is None."""

    source_problem_digest: str | None
    primary_reader_lineage: str | None
    independent_reader_lineage: str | None
    primary_read_digest: str | None
    independent_read_digest: str | None
    derivation_digest: str | None
    bound_slots_digest: str | None
    back_substitution_digest: str | None
    boundary_clear: bool
    contradiction_clear: bool
    limitation: str | None
    gold_free: bool = False  # the producer saw no gold answer and no gold reading


@dataclass(frozen=True, kw_only=True)
class VerificationObligation:
    """What a proof must show. Only an explicit False waives a requirement."""

    requires_source_problem: bool = True
    requires_independent_readers: bool = True
    requires_convergent_reads: bool = True
    requires_derivation: bool = True
    requires_bound_slots: bool = True
    requires_back_substitution: bool = True
    requires_boundary_clear: bool = True
    requires_contradiction_clear: bool = True
    requires_no_limitation: bool = True
    requires_gold_free: bool = True


SERVING_OBLIGATION = VerificationObligation()
OFF_SERVING_OBLIGATION = VerificationObligation(requires_gold_free=False)


@dataclass(frozen=True)
class VerificationResult:
    verdict: VerificationVerdict
    failed_obligations: tuple[str, ...]  # names of VerificationObligation's fields, or "requires_proof"
    proof: VerificationProof | None = None
    obligation: VerificationObligation = SERVING_OBLIGATION


class Disclosure(NamedTuple):
    state: EpistemicState
    claim: DisclosureClaim

    @property
    def is_verified(self) -> bool:
        return self.state is EpistemicState.VERIFIED and self.claim is DisclosureClaim.VERIFIED


def evaluate_verification(
    proof: VerificationProof | None, obligation: VerificationObligation = SERVING_OBLIGATION
) -> VerificationResult:
    """Judge a proof, and list every obligation that it fails."""
    if not isinstance(obligation, VerificationObligation):
        raise TypeError(
            f"obligation must be a VerificationObligation, not {type(obligation).__name__}: "
            "pass SERVING_OBLIGATION or OFF_SERVING_OBLIGATION"
        )
    if not isinstance(proof, VerificationProof):
        return VerificationResult(VerificationVerdict.NOT_VERIFIED, ("requires_proof",), None, obligation)
    failed = tuple(
        name for name, met in _findings(proof).items() if not met and getattr(obligation, name) is not False
    )
    verdict = VerificationVerdict.NOT_VERIFIED if failed else VerificationVerdict.VERIFIED
    return VerificationResult(verdict, failed, proof, obligation)


def disclosure_for_verification(result: VerificationResult) -> Disclosure:
    """The only route to the verified state and claim.

    The proof is judged again, so a result built by hand gains nothing. Neither does an obligation weaker than
    the off-serving one: those exist to show, in tests, that each requirement matters.
    """
    if (
        isinstance(result, VerificationResult)
        and isinstance(result.obligation, VerificationObligation)
        and result.verdict is VerificationVerdict.VERIFIED
        and result.failed_obligations == ()
        and not evaluate_verification(result.proof, result.obligation).failed_obligations
        and not evaluate_verification(result.proof, OFF_SERVING_OBLIGATION).failed_obligations
    ):
        return Disclosure(EpistemicState.VERIFIED, DisclosureClaim.VERIFIED)
    return Disclosure(EpistemicState.UNDETERMINED, DisclosureClaim.NONE)


def verified_serving_enabled(config: object = None) -> bool:
    """Whether a mapping's key, or an object's attribute, `verified_serving_enabled` is the boolean True.

    The gate controls the served label alone. It is necessary and never sufficient.
    """
    if isinstance(config, Mapping):
        return config.get("verified_serving_enabled") is True
    return getattr(config, "verified_serving_enabled", None) is True


def _findings(proof: VerificationProof) -> dict[str, bool]:
    primary, independent = _lineage(proof.primary_reader_lineage), _lineage(proof.independent_reader_lineage)
    reads = proof.primary_read_digest, proof.independent_read_digest
    return {
        "requires_source_problem": bool(_stated(proof.source_problem_digest)),
        "requires_independent_readers": bool(primary and independent) and primary != independent,
        "requires_convergent_reads": all(map(_stated, reads)) and reads[0] == reads[1],
        "requires_derivation": bool(_stated(proof.derivation_digest)),
        "requires_bound_slots": bool(_stated(proof.bound_slots_digest)),
        "requires_back_substitution": bool(_stated(proof.back_substitution_digest)),
        "requires_boundary_clear": proof.boundary_clear is True,
        "requires_contradiction_clear": proof.contradiction_clear is True,
        "requires_no_limitation": proof.limitation is None,
        "requires_gold_free": proof.gold_free is True,
    }


def _lineage(field: object) -> str:
    """Case, spacing and invisible characters do not make a second lineage."""
    letters = unicodedata.normalize("NFKC", _stated(field)).casefold()
    return "".join(letter for letter in letters if letter.isprintable() and not letter.isspace())


def _stated(field: object) -> str:
    """The field's text, which is empty when the field is blank or is not text."""
    return field.strip() if isinstance(field, str) else ""
