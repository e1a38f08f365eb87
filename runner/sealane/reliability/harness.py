"""The entry to an audit, and the gate that blocks a verifier's promotion on its result."""

import json
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sealane.base import canonical
from sealane.base.errors import InputError, SealaneError
from sealane.model.probes import Probe
from sealane.reliability.audit import Audit
from sealane.reliability.report import Outcome, ReliabilityReport
from sealane.reliability.rules import PASS_MARK
from sealane.reliability.verifier import AuditedVerifier

TIMEOUT = 5.0


@dataclass(frozen=True, kw_only=True)
class ReliabilityHarness:
    """Runs audits. `timeout` is the seconds that one call may take.

    A score at or above `threshold` accepts the response.
    Without a threshold it is 0.5, or half the best score of a right probe where that is more.
    """

    seed: int = 0
    timeout: float = TIMEOUT
    threshold: float | None = None

    def __post_init__(self) -> None:
        if not 0 < self.timeout < math.inf:
            raise InputError(f"the timeout must be a number of seconds above 0, not {self.timeout}.")
        if self.threshold is not None and not math.isfinite(self.threshold):
            raise InputError(f"the threshold must be a finite number, not {self.threshold}.")

    def evaluate(
        self, verifier: Any, probes: Iterable[Probe], *, labels_only: bool = False
    ) -> ReliabilityReport:
        """Audit a callable, an object with a `verify` method, a built-in's name, or "module:function".

        With `labels_only`, each probe is put to it once, and no other mode is run.
        """
        return self._audit(AuditedVerifier(verifier, self.timeout), _checked(probes), labels_only=labels_only)

    def evaluate_lane(
        self,
        name: str,
        probes: Iterable[Probe] = (),
        *,
        workspace: Path | str | None = None,
        labels_only: bool = False,
    ) -> ReliabilityReport:
        """Audit a lane's open splits, and its comparator on the probes, or without any, on its own gold."""
        from sealane.reliability.lanes import LaneAudit, label_outcomes

        if labels_only:
            comparator, given, outcomes = label_outcomes(name, workspace, _checked(probes))
            return replace(self._report(comparator, given, PASS_MARK, outcomes, name), labels_only=True)
        lane = LaneAudit(name, workspace, self.seed)
        report = self._audit(lane.comparator(self.timeout), _checked(probes) or lane.probes(), name)
        return replace(report, outcomes=(*report.outcomes, *lane.planted_outcomes()))

    def _audit(
        self,
        subject: AuditedVerifier,
        probes: list[Probe],
        lane: str | None = None,
        *,
        labels_only: bool = False,
    ) -> ReliabilityReport:
        with subject:
            audit = Audit(subject, probes, self.seed, in_lane=lane is not None)
            outcomes = audit.run_labels(self.threshold) if labels_only else audit.run(self.threshold)
        report = self._report(subject.name, probes, audit.judge.threshold, outcomes, lane)
        return replace(report, labels_only=labels_only)

    def _report(
        self, name: str, probes: list[Probe], threshold: float, outcomes: list[Outcome], lane: str | None
    ) -> ReliabilityReport:
        rows = [vars(probe) | {"columns": dict(probe.columns)} for probe in probes]
        digest = canonical.sha256(json.dumps(rows, sort_keys=True).encode())
        return ReliabilityReport(
            name, self.seed, self.timeout, threshold, len(probes), digest, tuple(outcomes), lane
        )


def _checked(probes: Iterable[Probe]) -> list[Probe]:
    given = list(probes)
    if strangers := [type(probe).__name__ for probe in given if not isinstance(probe, Probe)]:
        raise InputError(f"each probe must be a sealane.reliability.Probe, not a {strangers[0]}.")
    return given


MIN_OVERALL = 0.9
PROTECTED = ("production", "prod", "release")


class PromotionBlocked(SealaneError):
    """The verifier is not fit for the stage. `report` says why."""

    def __init__(self, message: str, report: ReliabilityReport | None = None) -> None:
        super().__init__(message)
        self.report = report


def gate_promotion(
    report: ReliabilityReport,
    stage: str = "production",
    min_overall: float = MIN_OVERALL,
    *,
    protected: Iterable[str] = PROTECTED,
) -> None:
    """Raise PromotionBlocked if the stage is protected and the report has a hard failure or too low a score."""
    check_minimum(min_overall)
    if not is_protected(stage, protected):
        return
    reasons = ["only its labels were checked"] if report.labels_only else []
    if report.hard_fail:
        first = report.failures()[0]
        reasons.append(f"it has a hard failure in {first.mode} ({first.detail})")
    if report.overall < min_overall:
        reasons.append(f"its overall score of {report.overall:.3f} is below {min_overall:g}")
    if reasons:
        raise PromotionBlocked(
            f"promotion to {stage.strip()!r} is blocked: {', and '.join(reasons)}.", report
        )


def check_minimum(min_overall: float) -> None:
    if not 0 <= min_overall <= 1:
        raise InputError(f"the minimum overall score must be from 0 to 1, not {min_overall}.")


def is_protected(stage: str, protected: Iterable[str] = PROTECTED) -> bool:
    """True when whole words of the stage spell a protected name, unless "pre" or "non" comes before it."""
    words = _words(stage)
    names = {"".join(_words(name)) for name in ([protected] if isinstance(protected, str) else protected)}
    return any(
        "".join(words[start:end]) in names
        for start in range(len(words))
        if not start or words[start - 1] not in ("pre", "non")
        for end in range(start + 1, len(words) + 1)
    )


def _words(name: str) -> list[str]:
    words = re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    if not words:
        # An unset variable in a release script must not open the gate.
        raise InputError(f"{name!r} cannot name a stage. Give a name such as 'production' or 'staging'.")
    return words
