"""The result of weighing a panel, and how it reads in a terminal."""

from dataclasses import astuple, dataclass
from enum import StrEnum
from typing import Any

import msgspec

from sealane.base.text import brief, plural, quoted_list
from sealane.panel.model import FORMAT, Measurement, VerificationPolicy


class Verdict(StrEnum):
    SINGLE_VERIFIER = "SINGLE_VERIFIER"
    STRONG_INDEPENDENT_VERIFICATION = "STRONG_INDEPENDENT_VERIFICATION"
    CORRELATED_VERIFICATION = "CORRELATED_VERIFICATION"
    WEAK_VERIFICATION_ONLY = "WEAK_VERIFICATION_ONLY"


class Directive(StrEnum):
    PROCEED = "PROCEED"
    HALT = "HALT"


@dataclass(frozen=True)
class VerificationManifest:
    """Act on `directive`. `reasons` says why it halts, and `notes` what took strength away."""

    claim_id: str
    verdict: Verdict
    directive: Directive
    effective_verification_strength: float
    raw_verifier_count: int
    independent_primary_count: int
    policy: VerificationPolicy
    reasons: list[str]
    notes: list[str]
    receipts: dict[str, dict[str, Any]]
    manifest_digest: str

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values, as `sealane panel check --json` prints them."""
        plain: dict[str, Any] = msgspec.to_builtins(self)
        return {"format": FORMAT} | plain

    def summary(self) -> str:
        return (
            f"{self.directive} {brief(self.claim_id)}: {self.verdict}, effective strength "
            f"{self.effective_verification_strength:.15g} from {plural(self.raw_verifier_count, 'verifier')}"
        )


def describe_manifest(manifest: VerificationManifest) -> str:
    strongest = manifest.receipts["effective_strength"]["strongest_subset"]
    strength, primaries = astuple(manifest.policy)
    return "\n".join(
        [
            manifest.summary(),
            f"  policy: strength {strength:.15g}, PRIMARY verifiers {primaries}",
            f"  independent PRIMARY verifiers: {manifest.independent_primary_count}",
            f"  strongest independent subset: {quoted_list(strongest) or 'none'}",
            *(f"  halts: {reason}" for reason in manifest.reasons),
            *(f"  note: {note}" for note in manifest.notes),
            f"  digest: {manifest.manifest_digest}",
        ]
    )


def describe_measurement(measurement: Measurement) -> str:
    ids = [brief(each, 40) for each in measurement.verifier_ids]
    width = max(len("verifier"), *map(len, ids))
    lines = [
        f"Effective count {measurement.effective_count:.2f} from {plural(len(ids), 'verifier')}, "
        f"on {measurement.true_items:,} true and {measurement.false_items:,} false items",
        f"{'verifier':<{width}}   skill  error correlation",
    ]
    for each, skill, row in zip(ids, measurement.skill, measurement.matrix, strict=True):
        lines.append(f"{each:<{width}}  {skill:6.2f}  " + " ".join(f"{entry:.2f}" for entry in row))
    return "\n".join(lines)
