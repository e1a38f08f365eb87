"""One run of one lane: load, guard, derive gold, decide, score, report."""

import contextlib
import dataclasses
import os
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec

from sealane import __version__
from sealane.base import canonical
from sealane.base.files import display_path
from sealane.base.text import more_lines, plural
from sealane.engine.context import LaneContext, select_splits
from sealane.engine.journal import Journal, open_journal
from sealane.engine.scoresheet import Scoresheet
from sealane.guards.independence import check_independence
from sealane.model.batches import Batches, read_batches
from sealane.model.cases import Splits
from sealane.model.lane import Lane
from sealane.model.report import FORMAT, Header, Report
from sealane.model.runs import GuardResult, Run, RunOptions, Sidecar, note_stopped, save_latest
from sealane.source.digests import data_digests, file_digest
from sealane.source.packages import loaded_versions
from sealane.source.shadowing import refuse_other_copies
from sealane.source.snapshot import Part, Snapshot
from sealane.workers.confinement import landlock_version

RUN_PARTS: tuple[Part, ...] = ("decider", "readers", "oracle", "functions", "data", "outputs")
_MAX_PROBLEMS = 1000


@dataclass(frozen=True)
class Evaluation:
    """A run, with what a pin or a sealed run needs to know besides."""

    run: Run
    recording: bytes | None = None
    loaded: frozenset[tuple[str, str | None]] = frozenset()  # see LaneContext.loaded


def evaluate(context: LaneContext, given: Splits | None = None) -> Evaluation:
    """Run the lane's open splits, or the given cases, and close the context. Only a journal is stored."""
    lane, options = context.lane, context.options
    if given is None:
        splits = {name: read_batches(lane.split_path(name)) for name in select_splits(lane, options.splits)}
    else:
        splits = {name: Batches(cases) for name, cases in given.items()}
    snapshot = Snapshot(lane, RUN_PARTS, context.code)
    header, log = make_header(lane, snapshot), _RunLog(lane, list(splits), run_inputs(snapshot, splits))
    with _journal(context, log.inputs, header) as context.journal, context:
        if context.journal.resumed:
            log.remarks.append(f"Resumed with {plural(context.journal.resumed, 'result')} from the journal.")
        if not log.record(context.prepare(splits)):
            return Evaluation(log.finish(None))
        if judge := context.judge:
            judge.measure()
        sheet, decider = Scoresheet(context, header), context.decider
        for split, batches in splits.items():
            for part, cases in batches:
                sheet.add(
                    split, cases, [context.decide(split, cases, n, part) for n in range(options.repeat)]
                )
    # An import inside a function, or by a computed name, shows only once the cases have run.
    if context.code.decider:
        context.code.decider.add_loaded(decider.loaded)
    refuse_other_copies(context.code, context.loaded)
    if not log.record([check_independence(context.code)]):
        return Evaluation(log.finish(None))
    log.remarks += decider.remarks
    usage, recording = decider.usage, decider.recording() if decider.traits.recorded else None
    if judge:
        log.remarks += judge.remarks
        usage, recording = usage | judge.usage, judge.added_to(recording)
    warnings = list(dict.fromkeys([*context.warnings, *context.contract.warnings, *decider.warnings]))
    run = log.finish(
        sheet.report(),
        notes=sheet.notes,
        varied=sheet.varied,
        quarantined_right=sheet.quarantined_right,
        usage=usage,
        judge=judge.agreement if judge else None,
        models=decider.models,
        latency=decider.latencies.summary(),
        tokens=decider.tokens,
        packages=loaded_versions(context.loaded),
        warnings=warnings,
    )
    return Evaluation(run, recording, context.loaded)


def run_and_store(lane: Lane, options: RunOptions) -> Evaluation:
    """Run the lane's open splits, and keep the result, or why there is none, as its latest run."""
    select_splits(lane, options.splits)
    try:
        evaluation = evaluate(LaneContext(lane, options))
        return dataclasses.replace(evaluation, run=save_latest(lane.workspace, evaluation.run))
    except BaseException as error:
        unsaid = "it ran out of memory." if isinstance(error, MemoryError) else "it was interrupted."
        note_stopped(lane.workspace, lane.name, str(error) or unsaid)
        raise


def make_header(lane: Lane, snapshot: Snapshot | None = None) -> Header:
    sealed = {name: split.sealed for name, split in lane.spec.splits.items() if split.sealed}
    guards = sorted(guard.python for guard in lane.spec.guards)
    data = snapshot.files("data") if snapshot else data_digests(lane)
    return Header(FORMAT, lane.name, lane.policy(), guards, data, sealed)


def run_inputs(snapshot: Snapshot, splits: Iterable[str]) -> dict[str, str]:
    """What a run read besides its `data`, by a name for people. A stored run is stale once one differs."""
    lane = snapshot.lane
    code = [snapshot.files("decider"), snapshot.files("oracle"), *snapshot.groups("functions")]
    inputs = {
        "code": canonical.digest(code),
        "config": canonical.digest(msgspec.to_builtins(msgspec.structs.replace(lane.spec, summary=""))),
    }
    if lane.spec.readers:
        inputs["readers"] = canonical.digest(snapshot.groups("readers"))
    files = {f"split {split}": lane.split_path(split) for split in splits if split in lane.open_splits}
    inputs |= {name: file_digest(path) for name, path in files.items() if path.is_file()}
    for digest in snapshot.files("outputs").values():
        inputs["recorded outputs"] = digest
    return inputs


def _journal(
    context: LaneContext, inputs: dict[str, str], header: Header
) -> contextlib.AbstractContextManager[Journal]:
    options = context.options
    if context.sealed or not options.journal:
        return contextlib.nullcontext(Journal())
    # The names of these folders hold each package's version, and listing them costs nothing.
    folders = [entry for entry in sys.path if entry.endswith("-packages") and os.access(entry, os.R_OK)]
    installed = sorted(name for folder in folders for name in os.listdir(folder) if name.endswith("-info"))  # noqa: PTH208
    parts = {
        "data": header.data,
        "options": [options.repeat, options.replies, sorted(inputs)],
        "installed packages": [__version__, sys.version, installed],
    }
    fingerprint = inputs | {name: canonical.digest(part) for name, part in parts.items()}
    return open_journal(context.lane, fingerprint, resume=options.resume)


@dataclass
class _RunLog:
    """Gathers what a run's sidecar holds."""

    lane: Lane
    splits: list[str]
    inputs: dict[str, str]
    started: float = field(default_factory=time.time)
    guards: dict[str, GuardResult] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)

    def record(self, results: Iterable[GuardResult]) -> bool:
        """Whether no guard has failed so far. A guard that has failed stays failed."""
        for result in results:
            problems = [*result.problems[:_MAX_PROBLEMS], *more_lines(len(result.problems), _MAX_PROBLEMS)]
            if self.guards.get(result.name, result).outcome != "failed" or result.outcome == "failed":
                self.guards[result.name] = msgspec.structs.replace(result, problems=problems)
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
            self.remarks.append(f"{display_path(path)} was not run, since lane.toml does not declare it.")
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
