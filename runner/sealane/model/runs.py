"""A run of one lane: its options, its report, and beside that all that must not move the pin."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeAlias

import msgspec

from sealane.base.documents import StrictStruct, read_json
from sealane.base.errors import InputError
from sealane.base.files import display_path, locked, read_text, write_atomic, write_together
from sealane.base.stats import Agreement
from sealane.model.latency import Latency
from sealane.model.problems import Kind, Problem, Status, score_problems, status_of
from sealane.model.report import Counts, Report
from sealane.model.workspace import Workspace

# For deciders whose replies are recorded:
# reuse:  ask only for what no earlier run or pin recorded
# replay: ask for nothing, and use `RunOptions.recording` alone; a miss is a Failure
# live:   ask for everything again
ReplyMode: TypeAlias = Literal["reuse", "replay", "live"]
# Called with the lane, a stage such as "dev: decider", the cases done and the cases in all.
Progress: TypeAlias = Callable[[str, str, int, int], None]


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    splits: tuple[str, ...] = ()  # empty means every open split
    jobs: int | None = None
    scheduler: str | None = None
    hash_seed: int = 1
    reverse: bool = False  # ask the cases in the opposite order
    repeat: int = 1
    baseline: bool = False  # take today's failures as known
    replies: ReplyMode = "reuse"
    recording: bytes | None = None  # what "replay" replays
    journal: bool = False
    resume: bool = False
    progress: Progress | None = None


_STOPPED = "stopped.txt"


class GuardResult(StrictStruct, frozen=True):
    name: str
    outcome: Literal["passed", "failed", "not applicable"]
    problems: list[str] = []
    evidence: list[str] = []
    gaps: list[str] = []  # the lines of `evidence` that say what it could not check

    @classmethod
    def of(cls, name: str, problems: list[str], *evidence: str) -> "GuardResult":
        return cls(name, "failed" if problems else "passed", problems, list(evidence))


class Sidecar(StrictStruct, frozen=True):
    """What is known of a run besides its report. None of it is pinned."""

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
    quarantined_right: dict[
        str, list[str]
    ] = {}  # by split, the quarantined ids whose answers match their gold
    usage: dict[str, int] = {}  # such as requests and tokens
    models: list[str] = []  # those that the replies named
    latency: Latency | None = None
    tokens: dict[str, int] = {}  # behind the replies, recorded ones included
    judge: Agreement | None = None  # the judge on its probes
    packages: dict[str, str] = {}  # the version of each that the workers loaded
    remarks: list[str] = []  # sentences for the user, such as that replies were replayed
    warnings: list[str] = []  # signs that the lane does not test what its author thinks


@dataclass(frozen=True)
class Run:
    """One run of a lane. It has no report when a guard failed."""

    sidecar: Sidecar
    report: Report | None
    path: Path | None = None  # where the report is stored

    @property
    def lane(self) -> str:
        return self.sidecar.lane

    @cached_property
    def problems(self) -> list[Problem]:
        if self.report:
            return score_problems(self.report.header, self.report.by_split)
        failed = [f"guard {guard.name}" for guard in self.sidecar.guards if guard.outcome == "failed"]
        return [
            Problem(Kind.GUARD_FAILED, f"{name} failed", "No case was scored.")
            for name in failed or ["a guard"]
        ]

    @property
    def reasons(self) -> list[str]:
        return [problem.reason for problem in self.problems]

    @property
    def status(self) -> Status:
        return status_of(self.problems)

    @property
    def stamp(self) -> str:
        """Tells this run from any other of its lane."""
        return f"{self.sidecar.started} {self.sidecar.seconds} {self.sidecar.sha256}"

    @property
    def digest(self) -> str | None:
        """The SHA-256 that a pin of this run has."""
        return self.report.pinned_form.sha256 if self.report else None

    @property
    def counts(self) -> Counts:
        return self.report.counts if self.report else Counts()


def save_latest(workspace: Workspace, run: Run) -> Run:
    folder = workspace.make_state("runs", run.lane)
    path = folder / "report.jsonl"
    with locked(folder):
        report = {path: run.report.blocks()} if run.report else {}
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
        raise InputError(
            f"{display_path(path)} is not what the latest run wrote. Run `sealane run {lane}` again."
        )
    return Run(sidecar, report, path)


def note_stopped(workspace: Workspace, lane: str, why: str) -> None:
    """Without this, a report would show the pass that came before a run which never finished."""
    with contextlib.suppress(InputError):  # The cause may be that nothing can be written.
        write_atomic(workspace.make_state("runs", lane, _STOPPED), why.encode(errors="replace"))


def why_stopped(workspace: Workspace, lane: str) -> str | None:
    path = workspace.state / "runs" / lane / _STOPPED
    return read_text(path) if path.exists() else None
