"""Gathering what a run's sidecar holds."""

import sys
import time
from dataclasses import dataclass, field
from typing import Any, Literal

from sealane import __version__
from sealane.data.lane import Lane
from sealane.data.report import Report
from sealane.data.runs import GuardResult, Run, Sidecar
from sealane.files import shown
from sealane.workers.confinement import landlock_version

_MAX_PROBLEMS = 1000


@dataclass
class RunLog:
    lane: Lane
    splits: list[str]
    inputs: dict[str, str]
    started: float = field(default_factory=time.time)
    guards: dict[str, GuardResult] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)

    def record(self, result: GuardResult) -> bool:
        problems = result.problems
        if len(problems) > _MAX_PROBLEMS:
            problems = [*problems[:_MAX_PROBLEMS], f"... and {len(problems) - _MAX_PROBLEMS:,} more"]
        if self.guards.get(result.name, result).outcome != "failed" or result.outcome == "failed":
            self.guards[result.name] = GuardResult(result.name, result.outcome, problems, result.evidence)
        return result.outcome != "failed"

    @property
    def is_sound(self) -> bool:
        return all(guard.outcome != "failed" for guard in self.guards.values())

    def finish(self, report: Report | None, **details: Any) -> Run:
        lane, landlock = self.lane, landlock_version()
        not_run: dict[str, Literal["sealed", "not selected"]] = {
            name: "sealed" if split.sealed else "not selected"
            for name, split in lane.spec.splits.items()
            if name not in self.splits
        }
        declared = set(map(lane.split_path, lane.open_splits))
        for path in sorted(set(lane.folder.glob("splits/*.jsonl")) - declared):
            self.remarks.append(f"{shown(path)} was not run, since lane.toml does not declare it.")
        if not landlock:
            self.remarks.append(
                "This system has no Landlock, so nothing kept the decider from reading gold or keys."
            )
        sidecar = Sidecar(
            format=1,
            lane=lane.name,
            started=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(self.started)),
            seconds=round(time.time() - self.started, 3),
            versions={"sealane": __version__, "python": sys.version.split()[0]},
            confinement=f"Landlock ABI {landlock}" if landlock else "none",
            guards=list(self.guards.values()),
            sha256=report.sha256 if report else None,
            inputs=self.inputs,
            not_run=not_run,
            remarks=self.remarks,
            **details,
        )
        return Run(sidecar, report)
