"""Weighing a panel against its policy: whether to proceed, and the receipts that say why."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from typing import Any

from sealane.base import canonical
from sealane.base.signing import parse_public_key
from sealane.base.text import brief, quoted_list
from sealane.panel.manifest import Directive, Verdict, VerificationManifest
from sealane.panel.model import (
    FORMAT,
    Measurement,
    VerificationPolicy,
    VerificationSet,
    as_written,
    check_labels,
)
from sealane.panel.strength import (
    Strength,
    VerifierWeight,
    attested_conflicts,
    meets,
    sharers,
    strength_of,
    tied_to_all,
    unmeasured,
    verifier_weights,
)
from sealane.panel.subsets import members


@dataclass(frozen=True)
class Weighing:
    """Everything that was found about a panel, from which its manifest is written."""

    panel: list[VerifierWeight]
    conflicts: list[int]
    attested: Strength
    effective: Strength
    measurement: Measurement | None
    matrix_doubt: str | None

    def ids(self, subset: int) -> list[str]:
        return sorted(self.panel[at].verifier_id for at in members(subset))


def receipts(weighing: Weighing) -> dict[str, dict[str, Any]]:
    by_id = sorted(weighing.panel, key=lambda verifier: verifier.verifier_id)
    return {
        "independence": {
            "verifiers": [
                {"verifier_id": each.verifier_id, "attested": not each.unattested, "why_not": each.unattested}
                for each in by_id
            ],
            "shared": _shared(weighing),
        },
        "evidence_class": {
            "verifiers": [
                {
                    "verifier_id": each.verifier_id,
                    "evidence_class": each.evidence_class,
                    "confidence": each.confidence,
                    "confirms": each.confirms,
                    "weight": float(each.weight),
                    "why_nothing": each.discounted,
                }
                for each in by_id
            ]
        },
        "correlation_matrix": _correlation(weighing),
        "effective_strength": {
            "if_independent": float(sum(each.nominal_weight for each in by_id if each.confirms)),
            "attested": float(weighing.attested.value),
            "effective": float(weighing.effective.value),
            "strongest_subset": weighing.ids(weighing.effective.subset),
            "subset_meeting_policy": weighing.ids(weighing.effective.meeting_policy),
            "exact": weighing.effective.exact,
        },
    }


def notes(weighing: Weighing) -> list[str]:
    affected: dict[str, list[str]] = defaultdict(list)
    for each, is_missing in zip(
        weighing.panel, unmeasured(weighing.panel, weighing.measurement), strict=True
    ):
        if each.discounted:
            affected[f"counts nothing, as {each.discounted}"].append(each.verifier_id)
        if each.unattested:
            affected[f"independent of no other, as {each.unattested}"].append(each.verifier_id)
        if weighing.measurement and is_missing:
            affected["counts nothing, as the measured matrix does not cover it"].append(each.verifier_id)
    found = [f"{quoted_list(sorted(ids))}: {effect}" for effect, ids in affected.items()]
    found += [
        f"{quoted_list(shared['verifier_ids'])}: not independent, as their {shared['kind']} share "
        + brief(shared["name"])
        for shared in _shared(weighing)
    ]
    if weighing.matrix_doubt:
        found.append(
            f"no two verifiers count as independent, as the matrix is refused: {weighing.matrix_doubt}"
        )
    elif weighing.effective.value < weighing.attested.value:
        found.append(
            f"the measured matrix lowers the attested strength of {float(weighing.attested.value):.15g}"
        )
    if not weighing.effective.exact:
        found.append("the panel is too tangled to search in full, so its strength may be understated")
    return found


def _shared(weighing: Weighing) -> list[dict[str, Any]]:
    return [
        {"kind": kind, "name": name, "verifier_ids": weighing.ids(subset)}
        for (kind, name), subset in sorted(sharers(weighing.panel).items())
        if subset.bit_count() > 1
    ]


def _correlation(weighing: Weighing) -> dict[str, Any]:
    """The matrix in force: 1 for a pair that is not independent, and otherwise what was measured, or 0."""
    measurement = weighing.measurement
    measured: dict[str, dict[str, float]] = {}
    if measurement:
        for each, row in zip(measurement.verifier_ids, measurement.matrix, strict=True):
            measured[each] = dict(zip(measurement.verifier_ids, row, strict=True))
    order = sorted((verifier.verifier_id, at) for at, verifier in enumerate(weighing.panel))
    return {
        "verifier_ids": [each for each, _ in order],
        "matrix": [
            [
                1.0 if weighing.conflicts[row] >> column & 1 else measured[one][other] if measured else 0.0
                for other, column in order
            ]
            for one, row in order
        ],
        "measurement": measurement.to_dict() if measurement else None,
        "why_refused": weighing.matrix_doubt,
    }


class VerificationDelegationGuard:
    """Believes only the attestations and matrices that one of `trusted_keys` signed."""

    def __init__(self, trusted_keys: Iterable[str] = ()) -> None:
        keys = check_labels(trusted_keys, "trusted_keys")
        self._trusted = frozenset(parse_public_key(key, "trusted_keys") for key in keys)

    def evaluate_verification(
        self, verification_set: VerificationSet, policy: VerificationPolicy
    ) -> VerificationManifest:
        weighing = self._weigh(verification_set, policy)
        reasons = _reasons_to_halt(weighing, policy)
        inputs = {
            "format": FORMAT,
            "panel": asdict(verification_set),
            "policy": asdict(policy),
            "trusted_keys": sorted(self._trusted),
        }
        return VerificationManifest(
            claim_id=verification_set.claim_id,
            verdict=_verdict(weighing.panel, policy, halts=bool(reasons)),
            directive=Directive.HALT if reasons else Directive.PROCEED,
            effective_verification_strength=float(weighing.effective.value),
            raw_verifier_count=len(weighing.panel),
            independent_primary_count=weighing.effective.primaries,
            policy=policy,
            reasons=reasons,
            notes=notes(weighing),
            receipts=receipts(weighing),
            manifest_digest=canonical.digest(inputs),
        )

    def _weigh(self, verification_set: VerificationSet, policy: VerificationPolicy) -> Weighing:
        panel = verifier_weights(verification_set, self._trusted)
        conflicts = attested_conflicts(panel)
        attested = strength_of(panel, conflicts, policy)
        if verification_set.correlation is None:
            return Weighing(panel, conflicts, attested, attested, None, None)

        # A refused matrix covers nobody. Were it ignored, editing a damning one would restore strength.
        doubt = verification_set.correlation.doubt(self._trusted)
        measurement = None if doubt else verification_set.correlation
        conflicts = tied_to_all(conflicts, unmeasured(panel, measurement))
        lowered = strength_of(panel, conflicts, policy, measurement)
        # Two searches that ran out of budget can stop at different subsets, and a matrix must never raise.
        effective = replace(
            lowered,
            value=min(lowered.value, attested.value),
            primaries=min(lowered.primaries, attested.primaries),
            meeting_policy=lowered.meeting_policy if attested.meeting_policy else 0,
            exact=lowered.exact and attested.exact,
        )
        return Weighing(panel, conflicts, attested, effective, measurement, doubt)


def _reasons_to_halt(weighing: Weighing, policy: VerificationPolicy) -> list[str]:
    if not weighing.panel:
        return ["the panel is empty"]
    found, reasons = weighing.effective, []
    if found.value < as_written(policy.min_effective_verifiers):
        reasons.append(
            f"strength {float(found.value)} is below the minimum of {policy.min_effective_verifiers}"
        )
    elif not found.value:
        reasons.append("no verifier gives the claim any strength")
    if found.primaries < policy.min_primary_verifiers:
        reasons.append(
            f"independent confirming PRIMARY verifiers number {found.primaries}, "
            f"below the minimum of {policy.min_primary_verifiers}"
        )
    if not found.meeting_policy and not reasons:
        reasons.append("each minimum can be met, but no one independent subset meets both")
    if weighing.matrix_doubt:
        reasons.append("the correlation matrix is refused. Measure it again, and sign it with a trusted key")
    if dissenters := _dissenting_primaries(weighing.panel):
        reasons.append(f"a PRIMARY verifier dissents: {quoted_list(dissenters)}")
    return reasons


def _verdict(panel: list[VerifierWeight], policy: VerificationPolicy, *, halts: bool) -> Verdict:
    if len(panel) == 1:
        return Verdict.SINGLE_VERIFIER
    if not halts:
        return Verdict.STRONG_INDEPENDENT_VERIFICATION
    confirming = [each for each in panel if each.confirms and each.nominal_weight]
    total = sum((each.nominal_weight for each in confirming), Fraction(0))
    if meets(policy, total, sum(each.is_primary for each in confirming)) and not _dissenting_primaries(panel):
        return Verdict.CORRELATED_VERIFICATION
    return Verdict.WEAK_VERIFICATION_ONLY


def _dissenting_primaries(panel: list[VerifierWeight]) -> list[str]:
    return [each.verifier_id for each in panel if each.is_primary and not each.confirms]
