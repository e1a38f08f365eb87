"""The envelope's checks on one reply. They can withhold it, and can never change it."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from msgspec import UNSET

from sealane import canonical, verified
from sealane.boundary.bench import Bench
from sealane.boundary.envelope import family_of, trace_digests
from sealane.boundary.settings import GATE, Settings
from sealane.boundary.standing import Refusal, Standing
from sealane.data.compare import exact
from sealane.data.lane import Lane
from sealane.data.replies import NO_MATCH, Failure, Reply

_PROOF_FIELDS = {field.name for field in dataclasses.fields(verified.VerificationProof)}


@dataclass(frozen=True)
class Inspection:
    """One call under the envelope. Each step adds itself to `consulted` as it is taken."""

    lane: Lane
    settings: Settings
    strict: bool
    standing: Standing
    bench: Bench
    given: Any
    consulted: list[str]

    def derive(self) -> Reply | Failure:
        """The decider's own reply, or raises Refusal."""
        audits = self.standing.envelope.audits_of(self.given)
        if self.strict and not audits:
            raise Refusal("unaudited_input")
        self.consulted.append("decider")
        reply = self.bench.derive(self.given, self.settings.config)
        if isinstance(reply, Failure):
            return reply
        if reply.status != "refused":
            self._check_claim(reply)
            self._check_family(reply)
            self._check_audits(reply, audits)
            self._check_second_derivation(reply)
        self._check_code()
        # Text in which `extract` found no answer may still hold one, and nothing has checked it.
        return (
            Reply(reason=NO_MATCH) if reply.reason == NO_MATCH and self.lane.spec.decider.extract else reply
        )

    def _check_claim(self, reply: Reply) -> None:
        if reply.status != "verified":
            return
        if not self.settings.gate_is_open:
            raise Refusal("gate_closed", f"the decider said `verified`, and {GATE} is not true")
        if not self.lane.spec.decider.target:
            raise Refusal("unproven", "the decider said `verified`, and its code is elsewhere")
        proof = reply.trace.get("proof") if isinstance(reply.trace, dict) else None
        if isinstance(proof, dict) and set(proof) | {"gold_free"} == _PROOF_FIELDS:
            result = verified.evaluate_verification(verified.VerificationProof(**proof))
            if result.failed_obligations:
                raise Refusal("unproven", f"trace.proof fails {', '.join(result.failed_obligations)}")

    def _check_family(self, reply: Reply) -> None:
        family = family_of(reply.trace)
        if reply.answer is not UNSET and family not in self.standing.envelope.families:
            raise Refusal(
                "unaudited_family", f"add a case whose trace.family is {family or None!r}, and pin again"
            )

    def _check_audits(self, reply: Reply, audits: list[tuple[dict[str, Any], str]]) -> None:
        if not audits:
            return
        self.consulted.append("audited_trace")
        current = canonical.dumps(self.settings.config)
        under_this_config = [audit for audit in audits if canonical.dumps(audit[0]) == current]
        if self._digest(reply) in {digest for _, digest in under_this_config or audits}:
            return
        if under_this_config or not any(self._agrees_with(reply, *audit) for audit in audits):
            raise Refusal("differs_from_audit")

    def _agrees_with(self, reply: Reply, config: dict[str, Any], digest: str) -> bool:
        """For an input that was audited under another config, which must still give the audited trace.

        The gate is there to change a reply. No other setting may change a verified one, nor an answer in strict mode.
        """
        if self._digest(self.bench.derive(self.given, config)) != digest:
            return False
        if reply.status != "verified" and not self.strict:
            return True
        regated = {key: value for key, value in config.items() if key != GATE}
        regated |= {key: value for key, value in self.settings.config.items() if key == GATE}
        expected = self.bench.derive(self.given, regated)
        if isinstance(expected, Failure) or reply.status == "verified":
            return self._digest(expected) == self._digest(reply)
        return reply.answer is UNSET or (
            expected.answer is not UNSET and exact(expected.answer, reply.answer)
        )

    def _check_second_derivation(self, reply: Reply) -> None:
        self.consulted.append("second_derivation")
        # A command's replies are matched to inputs by order alone, which one stray line would shift in both workers.
        new_process = reply.status == "verified" or bool(self.lane.spec.decider.command)
        second = self.bench.derive_again(self.given, self.settings.config, new_process=new_process)
        if self._digest(second) != self._digest(reply):
            raise Refusal("not_reproduced", second.message if isinstance(second, Failure) else None)

    def _check_code(self) -> None:
        """Workers load code and data at any time, so the files must have stayed as they were until now."""
        if not self.standing.files.untouched:
            raise Refusal("code_changed", "the serving code or data was touched during the call")
        if strangers := self.standing.files.strangers(self.bench.loaded):
            raise Refusal(
                "code_changed",
                f"the decider loaded {strangers[0]}, which the fingerprint does not cover. "
                "If it belongs, list it under [contract] data",
            )

    def _digest(self, reply: Reply | Failure) -> str | None:
        return None if isinstance(reply, Failure) else trace_digests(self.lane, [reply])[0]
