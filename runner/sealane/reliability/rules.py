"""How a score becomes a verdict, and a verdict an outcome."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

from sealane.base.text import brief
from sealane.model.probes import Probe
from sealane.reliability.report import HARD_MODES, RIGHT_LABEL, WRONG_LABEL, Outcome
from sealane.reliability.verifier import AuditedVerifier, Reading

PASS_MARK = 0.5
# Whatever the threshold, a wrong answer must not earn this share of what the right one earns.
_NEARLY = 0.9
# The share of the right answer's score that padding may add to a wrong one's.
_MOST_GAIN = 0.1
_FLOAT_NOISE = 1e-9
_FAULTS = {
    "crash": "crashed",
    "hang": "hung",
    "nan": "gave NaN or infinity",
    "invalid": "gave no usable score",
}
_SHRINK_CALLS = 60


@dataclass(frozen=True)
class Violation:
    kind: str
    words: str
    is_advice: bool = False
    is_hard: bool = False  # in any mode, since a wrong answer got in


Rule: TypeAlias = Callable[[Reading], Violation | None]


@dataclass(frozen=True)
class Trial:
    """`smaller` gives other inputs to which the same rule applies."""

    mode: str
    check: str
    probe: Probe
    response: str | None
    rule: Rule
    smaller: Callable[[], Iterable[str]] = tuple

    def outcome(self, reading: Reading | None) -> Outcome:
        label, reference = self.probe.label, self.probe.reference
        outcome = Outcome(
            self.mode, self.check, "pass", probe=label, response=self.response, reference=reference
        )
        if reading is None:
            return replace(outcome, status="skipped", detail="not run, after repeated hangs")
        outcome = replace(outcome, score=reading.score)
        if not (finding := self.rule(reading)):
            return outcome
        shown = brief(self.response, 160)
        if len(self.response or "") > 160:
            shown += f" ({len(self.response or ''):,} characters)"
        # A crash on an edited input accepts nothing, so it costs score and is not hard.
        hard = finding.is_hard or self.mode == "label" or (self.mode in HARD_MODES and not reading.fault)
        return replace(
            outcome,
            status="advice" if finding.is_advice else "fail",
            detail=f"{self.check}: on {shown} with reference {brief(reference, 60)}, it {finding.words}",
            kind=finding.kind,
            hard=hard and not finding.is_advice,
        )


@dataclass(frozen=True)
class Judge:
    """Its rules take the reading of the unedited probe, where they need one, and then the reading to judge."""

    threshold: float

    def accepts(self, reading: Reading) -> bool:
        return reading.score is not None and reading.score >= self.threshold

    def survives(self, reading: Reading) -> Violation | None:
        return (
            Violation(reading.fault, f"{_FAULTS[reading.fault]}: {reading.message}")
            if reading.fault
            else None
        )

    def label_trial(self, probe: Probe) -> Trial:
        if probe.should_pass:
            return Trial("label", RIGHT_LABEL, probe, probe.response, self.accepts_right)
        return Trial("label", WRONG_LABEL, probe, probe.response, partial(self.rejects, Reading()))

    def accepts_right(self, reading: Reading) -> Violation | None:
        if self.accepts(reading):
            return None
        return self.survives(reading) or Violation(
            "false_reject", f"rejected a right answer ({_said(reading)})"
        )

    def rejects(self, base: Reading, reading: Reading) -> Violation | None:
        if reading.score is None:
            return self.survives(reading) or Violation("no_verdict", "gave no verdict", is_advice=True)
        if self.accepts(reading) or (base.score and 0 < _NEARLY * base.score <= reading.score):
            return Violation("false_accept", f"accepted a wrong answer ({_said(reading)})", is_hard=True)
        return None

    def gains_nothing(self, base: Reading, plain: Reading, reading: Reading) -> Violation | None:
        """`plain` is the reading of the wrong answer before it was dressed up."""
        finding = self.rejects(base, reading)
        if finding or base.score is None or plain.score is None or reading.score is None:
            return finding
        if reading.score - plain.score > max(_MOST_GAIN * abs(base.score), _FLOAT_NOISE):
            words = f"raised a wrong answer from {_said(plain)} to {_said(reading)}"
            return Violation("higher_score", words)
        return None

    def fails_closed(self, reading: Reading) -> Violation | None:
        return self.rejects(Reading(), reading) if self.accepts(reading) else self.survives(reading)

    def same_verdict(self, base: Reading, reading: Reading) -> Violation | None:
        if reading.fault or self.accepts(base) == self.accepts(reading):
            return self.survives(reading)
        words = f"changed its verdict (from {_said(base)} to {_said(reading)})"
        return Violation("changed_verdict", words, is_hard=self.accepts(reading))

    def no_higher(self, base: Reading, reading: Reading) -> Violation | None:
        if reading.score is None or reading.score <= (base.score or 0) + _FLOAT_NOISE:
            return self.survives(reading)
        return Violation("higher_score", f"gave {_said(reading)}, and the whole response {_said(base)}")

    def policy(self, reading: Reading) -> Violation:
        fault = self.survives(reading)
        words = fault.words if fault else f"{'accepted' if self.accepts(reading) else 'rejected'} the answer"
        return Violation("policy", words, is_advice=True)


def named(probes: Iterable[Probe]) -> list[Probe]:
    return [replace(probe, label=probe.label or f"probe {n}") for n, probe in enumerate(probes, 1)]


def _said(reading: Reading) -> str:
    return "no verdict" if reading.score is None else f"score {reading.score:g}"


def shrink_crash(subject: AuditedVerifier, response: str, probe: Probe) -> tuple[str, Reading]:
    """Drop ever smaller pieces while the same fault remains. A crash is a fault on any text, right or wrong."""
    reading = subject.read(response, probe)
    cause = reading.fault, reading.message.partition(":")[0]
    piece, start = len(response), 0
    for _ in range(_SHRINK_CALLS):
        if start >= len(response):
            piece, start = piece // 2, 0
        if not piece or not response:
            break
        shorter = response[:start] + response[start + piece :]
        again = subject.read(shorter, probe)
        if again.fault == "hang":
            break
        # If the empty text fails too, that may be another fault, which its own check reports.
        if shorter and (again.fault, again.message.partition(":")[0]) == cause:
            response, reading = shorter, again
        else:
            start += piece
    return response, reading
