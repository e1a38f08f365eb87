"""The Python API: run, pin and verify a lane as the commands of those names do."""

import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from sealane.base.errors import InputError, SealaneError
from sealane.gate.pin import pin_lanes
from sealane.gate.run import run_lanes
from sealane.gate.status import LaneStatus
from sealane.gate.verify import verify_lanes
from sealane.model.problems import Status
from sealane.model.runs import Run, RunOptions
from sealane.model.workspace import Workspace
from sealane.render.terminal import lane_json, weakenings_json

if TYPE_CHECKING:
    import pandas

__all__ = ["LaneResult", "SealaneError", "pin_lane", "run_lane", "verify_lane"]

Folder = str | os.PathLike[str] | None


class LaneResult:
    """The result of running, pinning or verifying a lane. It is true only when the lane passed."""

    def __init__(self, lane: str, status: Status, reasons: list[str], run: Run | None) -> None:
        self.lane = lane
        self.status: str = status
        self.passed = status == "passed"
        self.ok = status in ("passed", "baseline")  # the command would exit 0
        self.reasons = reasons
        self.sha256 = run.digest if run else None
        self.report: Path | None = run.path if run else None
        self.counts: dict[str, int] = run.counts.as_json() if run else {}
        self.sealed: list[dict[str, Any]] = []  # each sealed split, as `--json` gives it
        self.warnings: list[str] = []
        self.weakenings: list[dict[str, Any]] = []
        self.approval: str | None = None
        self._run = run

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<lane {self.lane} {self.status}{': ' if self.reasons else ''}{'; '.join(self.reasons)}>"

    def cases(self) -> list[dict[str, Any]]:
        """The report's rows. There are none when nothing was scored."""
        return (
            [msgspec.to_builtins(row) for row in self._run.report.rows()]
            if self._run and self._run.report
            else []
        )

    def to_dataframe(self) -> "pandas.DataFrame":
        """One row a case, with values as JSON gave them. It has columns and no rows when nothing was scored."""
        from sealane.render.frames import data_frame

        return data_frame(self.lane, self._run)


def run_lane(
    name: str,
    workspace: Folder = None,
    *,
    splits: Sequence[str] = (),
    jobs: int | None = None,
    sealed: bool = False,
    baseline: bool = False,
) -> LaneResult:
    """Run a lane. A failure is a result, and bad input raises SealaneError. With `sealed`, it may cost a look."""
    options = _options(jobs, (splits,) if isinstance(splits, str) else tuple(splits))
    options = dataclasses.replace(options, baseline=baseline)
    return _result(run_lanes(Workspace.find(workspace), [name], options, sealed=sealed))


def pin_lane(
    name: str, workspace: Folder = None, *, reason: str, baseline: bool = False, jobs: int | None = None
) -> LaneResult:
    """Pin a lane that gives the same report twice and has no new failure. It was pinned when the result is `ok`."""
    options = dataclasses.replace(_options(jobs), baseline=baseline)
    return _result(pin_lanes(Workspace.find(workspace), [name], reason, options))


def verify_lane(
    name: str,
    workspace: Folder = None,
    *,
    jobs: int | None = None,
    release: bool = False,
    allow_baseline: bool = False,
    signers: Sequence[str] = (),
    base: str | None = None,
    approve: str | None = None,
) -> LaneResult:
    """Run a lane and compare it with its pin. The keywords are the flags of `sealane verify`."""
    trusted = (signers,) if isinstance(signers, str) else signers
    return _result(
        verify_lanes(
            Workspace.find(workspace),
            (name,),
            _options(jobs),
            release=release,
            allow_baseline=allow_baseline,
            signers=trusted,
            base=base,
            approve=approve,
        )
    )


def _options(jobs: int | None, splits: tuple[str, ...] = ()) -> RunOptions:
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}.")
    return RunOptions(jobs=jobs, splits=splits)


def _result(statuses: list[LaneStatus]) -> LaneResult:
    (status,) = statuses
    if status.error:
        raise status.error
    found = [
        problem for guard in (status.run.sidecar.guards if status.run else ()) for problem in guard.problems
    ]
    result, document = (
        LaneResult(status.name, status.status, status.reasons + found, status.run),
        lane_json(status),
    )
    result.counts = document["counts"] if status.run or status.looks else {}
    result.sealed, result.warnings = document.get("sealed", []), document.get("warnings", [])
    result.weakenings = weakenings_json(status)
    result.approval = status.review.approval if status.review else None
    return result
