"""The entry to an audit."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sealane.base import canonical
from sealane.base.errors import InputError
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
