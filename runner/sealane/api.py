"""Running and verifying a lane from Python."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from sealane.data.lane import load_lane
from sealane.data.runs import Run, Status
from sealane.data.workspace import Workspace
from sealane.engine.options import Options
from sealane.engine.run import run_and_store
from sealane.errors import InputError, SealaneError
from sealane.pins.verify import verify

if TYPE_CHECKING:
    import pandas

__all__ = ["LaneResult", "SealaneError", "run_lane", "verify_lane"]
Folder = str | os.PathLike[str] | None


class LaneResult:
    """What `run_lane` and `verify_lane` return. It is true only when the lane passed."""

    def __init__(self, lane: str, status: Status, reasons: list[str], run: Run | None) -> None:
        self.lane = lane
        self.status: str = status
        self.passed = status == "passed"
        self.reasons = reasons
        self.sha256 = run.sidecar.sha256 if run else None
        self.report: Path | None = run.path if run else None
        self.counts: dict[str, int] = run.counts.as_json() if run else {}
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
    name: str, workspace: Folder = None, *, splits: Sequence[str] = (), jobs: int | None = None
) -> LaneResult:
    """Run a lane as `sealane run` does. A failure is a result; bad input raises SealaneError."""
    lane = load_lane(Workspace.find(workspace), name)
    chosen = (splits,) if isinstance(splits, str) else tuple(splits)
    run = run_and_store(lane, Options(jobs=_checked(jobs), splits=chosen)).run
    problems = [problem for guard in run.sidecar.guards for problem in guard.problems]
    return LaneResult(name, run.status, run.reasons + problems, run)


def verify_lane(name: str, workspace: Folder = None, *, jobs: int | None = None) -> LaneResult:
    """Run a lane and compare it with its pin, as `sealane verify` does."""
    outcome = verify(Workspace.find(workspace), name, Options(jobs=_checked(jobs)))
    return LaneResult(name, outcome.status, outcome.reasons, outcome.run)


def _checked(jobs: int | None) -> int | None:
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}.")
    return jobs
