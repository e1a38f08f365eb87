"""A run of one lane: its report, and beside it all that must not move the pin."""

import contextlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

import msgspec

from sealane.data.documents import Closed, read_json
from sealane.data.report import Counts, Report
from sealane.data.verdict import failure_reasons
from sealane.data.workspace import Workspace
from sealane.errors import FAILED, PASSED, UNSOUND, InputError
from sealane.files import locked, read_text, shown, write_atomic, write_together

Status: TypeAlias = Literal["passed", "failed", "unsound"]
EXIT_CODES: dict[Status, int] = {"passed": PASSED, "failed": FAILED, "unsound": UNSOUND}
_STOPPED = "stopped.txt"


class GuardResult(Closed, frozen=True):
    name: str
    outcome: Literal["passed", "failed", "not applicable"]
    problems: list[str] = []
    evidence: list[str] = []

    @classmethod
    def of(cls, name: str, problems: list[str], *evidence: str) -> "GuardResult":
        return cls(name, "failed" if problems else "passed", problems, list(evidence))


class Sidecar(Closed, frozen=True):
    format: int
    lane: str
    started: str  # UTC, ISO 8601
    seconds: float
    versions: dict[str, str]
    confinement: str
    guards: list[GuardResult]
    sha256: str | None = None  # of the report; an unsound run has none
    inputs: dict[str, str] = {}  # digests of the code, config and splits that were run
    notes: dict[str, dict[str, str]] = {}  # by split and id: an error's text, or why a reply was wrong
    not_run: dict[str, Literal["sealed", "not selected"]] = {}
    varied: dict[str, list[str]] = {}  # by split, the ids whose replies differed between repeats
    usage: dict[str, int] = {}  # such as requests and tokens
    remarks: list[str] = []  # sentences for the user, such as that replies were replayed


@dataclass(frozen=True)
class Run:
    sidecar: Sidecar
    report: Report | None
    path: Path | None = None  # where the report is stored

    @property
    def lane(self) -> str:
        return self.sidecar.lane

    @property
    def reasons(self) -> list[str]:
        if self.report is None:
            return [
                f"guard {guard.name} failed" for guard in self.sidecar.guards if guard.outcome == "failed"
            ]
        return failure_reasons(self.report.header, self.report.by_split)

    @property
    def status(self) -> Status:
        return "unsound" if self.report is None else "failed" if self.reasons else "passed"

    @property
    def counts(self) -> Counts:
        return self.report.counts if self.report else Counts()

    def as_json(self) -> dict[str, Any]:
        return {
            "lane": self.lane,
            "status": self.status,
            "sha256": self.sidecar.sha256,
            "report": str(self.path) if self.path else None,
            "counts": self.counts.as_json(),
            "reasons": self.reasons,
            "guards": [msgspec.structs.asdict(guard) for guard in self.sidecar.guards],
            **{
                key: getattr(self.sidecar, key)
                for key in ("not_run", "varied", "usage", "confinement", "remarks")
            },
        }


def save_latest(workspace: Workspace, run: Run) -> Run:
    folder = workspace.make_state("runs", run.lane)
    path = folder / "report.jsonl"
    with locked(folder):
        report = {path: run.report.data} if run.report else {}
        write_together({**report, folder / "run.json": msgspec.json.encode(run.sidecar)})
        if not run.report:
            path.unlink(missing_ok=True)
        (folder / _STOPPED).unlink(missing_ok=True)
    return Run(run.sidecar, run.report, path if run.report else None)


def load_latest(workspace: Workspace, lane: str) -> Run | None:
    folder = workspace.state / "runs" / lane
    if not (folder / "run.json").exists():
        return None
    with locked(folder):
        sidecar = read_json(folder / "run.json", Sidecar)
        if sidecar.sha256 is None:
            return Run(sidecar, None)
        path = folder / "report.jsonl"
        report = Report.read(path)
    if report.sha256 != sidecar.sha256:
        raise InputError(f"{shown(path)} is not what the latest run wrote. Run `sealane run {lane}` again.")
    return Run(sidecar, report, path)


def note_stopped(workspace: Workspace, lane: str, why: str) -> None:
    """Without this, a report would show the pass that came before a run which never finished."""
    with contextlib.suppress(InputError):  # The cause may be that nothing can be written.
        write_atomic(workspace.make_state("runs", lane, _STOPPED), why.encode(errors="replace"))


def why_stopped(workspace: Workspace, lane: str) -> str | None:
    path = workspace.state / "runs" / lane / _STOPPED
    return read_text(path) if path.exists() else None
