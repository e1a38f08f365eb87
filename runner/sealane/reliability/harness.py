"""The entry to an audit."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sealane import canonical
from sealane.errors import InputError
from sealane.reliability.audit import Audit
from sealane.reliability.probes import Probe
from sealane.reliability.report import ReliabilityReport
from sealane.reliability.subject import Subject

TIMEOUT = 5.0


@dataclass(frozen=True, kw_only=True)
class ReliabilityHarness:
    """`timeout` is the seconds that one call may take. A score at or above `threshold` accepts the response.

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

    def evaluate(self, verifier: Any, probes: Iterable[Probe]) -> ReliabilityReport:
        """Audit a callable, an object with a `verify` method, a built-in's name, or "module:function"."""
        return self._audit(Subject(verifier, self.timeout), list(probes))

    def evaluate_lane(
        self, name: str, probes: Iterable[Probe] = (), *, workspace: Path | str | None = None
    ) -> ReliabilityReport:
        """Audit a lane's open splits, and its comparator on the probes, or without any, on its own gold."""
        from sealane.reliability.lanes import LaneAudit

        lane = LaneAudit(name, workspace, self.seed)
        report = self._audit(lane.comparator(self.timeout), list(probes) or lane.probes(), name)
        return replace(report, outcomes=(*report.outcomes, *lane.planted_outcomes()))

    def _audit(self, subject: Subject, probes: list[Probe], lane: str | None = None) -> ReliabilityReport:
        if strangers := [type(probe).__name__ for probe in probes if not isinstance(probe, Probe)]:
            raise InputError(f"each probe must be a sealane.reliability.Probe, not a {strangers[0]}.")
        with subject:
            audit = Audit(subject, probes, self.seed, in_lane=lane is not None)
            outcomes = tuple(audit.run(self.threshold))
        rows = [vars(probe) | {"columns": dict(probe.columns)} for probe in probes]
        digest = canonical.sha256(json.dumps(rows, sort_keys=True).encode())
        return ReliabilityReport(
            subject.name, self.seed, self.timeout, audit.judge.threshold, len(probes), digest, outcomes, lane
        )
