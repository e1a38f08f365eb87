"""Weigh a panel against its policy, and say whether to proceed."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from fractions import Fraction

from sealane import canonical
from sealane.panel import fields
from sealane.panel.manifest import Directive, Verdict, VerificationManifest, listed
from sealane.panel.model import VerificationPolicy, VerificationSet, as_written
from sealane.panel.receipts import Weighing, notes, receipts
from sealane.panel.standing import Standing, attested_conflicts, standings, tied_to_all, unmeasured
from sealane.panel.strength import meets, strength_of
from sealane.signing import parse_public_key


class VerificationDelegationGuard:
    """Believes only the attestations and matrices that one of `trusted_keys` signed."""

    def __init__(self, trusted_keys: Iterable[str] = ()) -> None:
        keys = fields.names(trusted_keys, "trusted_keys")
        self._trusted = frozenset(parse_public_key(key, "trusted_keys") for key in keys)

    def evaluate_verification(
        self, verification_set: VerificationSet, policy: VerificationPolicy
    ) -> VerificationManifest:
        weighing = self._weigh(verification_set, policy)
        reasons = _reasons_to_halt(weighing, policy)
        inputs = {
            "format": fields.FORMAT,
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
        panel = standings(verification_set, self._trusted)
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
        reasons.append(f"a PRIMARY verifier dissents: {listed(dissenters)}")
    return reasons


def _verdict(panel: list[Standing], policy: VerificationPolicy, *, halts: bool) -> Verdict:
    if len(panel) == 1:
        return Verdict.SINGLE_VERIFIER
    if not halts:
        return Verdict.STRONG_INDEPENDENT_VERIFICATION
    confirming = [each for each in panel if each.confirms and each.nominal_weight]
    total = sum((each.nominal_weight for each in confirming), Fraction(0))
    if meets(policy, total, sum(each.is_primary for each in confirming)) and not _dissenting_primaries(panel):
        return Verdict.CORRELATED_VERIFICATION
    return Verdict.WEAK_VERIFICATION_ONLY


def _dissenting_primaries(panel: list[Standing]) -> list[str]:
    return [each.verifier_id for each in panel if each.is_primary and not each.confirms]
