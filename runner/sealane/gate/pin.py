"""Pinning a lane: two runs that agree and have no new failure, then one atomic update."""

import contextlib
import dataclasses
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec

from sealane.base import canonical
from sealane.base.errors import InputError, NewerFormatError, SealaneError
from sealane.base.files import display_path, locked, read_bytes, write_atomic, write_together
from sealane.base.text import plural, printable
from sealane.engine.context import LaneContext
from sealane.engine.run import evaluate, run_and_store
from sealane.gate.baseline import failures_in, known_counts, merged_baseline
from sealane.gate.status import LaneStatus, lane_status
from sealane.gate.weakenings import weakenings_since_pin
from sealane.model.diff import diff_reports
from sealane.model.lane import Lane
from sealane.model.looks import has_sealed_baseline
from sealane.model.problems import RUN, Kind, score_problems
from sealane.model.registry import ATTACHMENTS, PastPin, Pin, merged_pins, read_pins, registry_bytes
from sealane.model.report import Report
from sealane.model.runs import Run, RunOptions, note_stopped, save_latest
from sealane.model.workspace import Workspace
from sealane.serve.envelope import Fingerprint, envelope_bytes, serving_snapshot
from sealane.source.snapshot import SERVING, Snapshot
from sealane.source.uses import Uses


def pin_lanes(
    workspace: Workspace, names: Sequence[str], reason: str, options: RunOptions
) -> list[LaneStatus]:
    """Pin each lane that passes, or whose failures are known. Its status then has the pin that was replaced."""
    if not reason.strip():
        raise InputError("--reason is empty. Say why the pin is set or moves.")
    selected = workspace.select(names)
    with _settling_conflict(workspace) as merged:

        def pin(lane: Lane, status: LaneStatus) -> Run:
            if lane.name in merged and merged[lane.name].baseline and not status.baseline:
                status.baseline = merged_baseline(workspace, lane.name)
            return _pin(lane, status, printable(reason.strip()), options)

        return [lane_status(workspace, name, RUN, pin) for name in selected]


@contextlib.contextmanager
def _settling_conflict(workspace: Workspace) -> Iterator[dict[str, Pin]]:
    """Join the two sides of a registry in conflict. If no lane is then pinned, the conflict is put back."""
    with locked(workspace.lanes):
        if merged := merged_pins(workspace):
            conflict, joined = read_bytes(workspace.registry), registry_bytes(merged)
            write_atomic(workspace.registry, joined)
    try:
        yield merged or {}
    finally:
        if merged and read_bytes(workspace.registry) == joined:
            write_atomic(workspace.registry, conflict)


def _pin(lane: Lane, status: LaneStatus, reason: str, options: RunOptions) -> Run:
    workspace = lane.workspace
    old = read_pins(workspace).get(lane.name)  # A registry that cannot be updated is found before the runs.
    fingerprint = Fingerprint.of(Snapshot(lane, SERVING))
    first = run_and_store(lane, options)
    run = first.run
    if run.report is None:
        return run
    report = run.report.pinned_form
    if options.baseline:
        status.baseline = failures_in(report.rows())
    problems = score_problems(report.header, report.by_split, known_counts(status.baseline, report))
    if any(RUN.blocks(problem.kind) for problem in problems):
        return run
    otherwise = dataclasses.replace(
        options, hash_seed=options.hash_seed + 1, reverse=True, replies="replay", recording=first.recording
    )
    second = evaluate(LaneContext(lane, otherwise)).run
    if second.report is None:
        return save_latest(workspace, second)
    if second.digest != run.digest:
        note_stopped(workspace, lane.name, "a pin was refused, since two runs gave different reports.")
        status.diff = diff_reports(report, second.report.pinned_form)
        changed = plural(len(status.diff.cases), "case")
        status.add(Kind.FLAKY, f"flaky: {changed} changed under another hash seed and case order")
        return run
    served = Fingerprint.of(serving_snapshot(lane, Uses.of(first.loaded).code))
    if changes := Fingerprint.of(Snapshot(lane, SERVING)).changes_since(fingerprint):
        raise SealaneError(
            f"{changes[0]} changed while lane {lane.name} ran, so it was not pinned. Pin it again."
        )
    # A lane with known wrong answers gets no envelope, and so never serves an answer as verified.
    is_known_wrong = problems or has_sealed_baseline(lane)
    attachments = {} if is_known_wrong else {"envelope": envelope_bytes(lane, report, served)}
    if first.recording:
        attachments["recording"] = first.recording
    if old:
        status.weakenings = weakenings_since_pin(lane, old, report, first.recording, options)
    status.pin = _store(
        workspace,
        report,
        attachments,
        reason,
        Pin(report.sha256, baseline=bool(problems), packages=run.sidecar.packages),
    )
    return run


def _store(
    workspace: Workspace, report: Report, attachments: dict[str, bytes], reason: str, pin: Pin
) -> Pin | None:
    name = report.header.lane
    paths = {kind: workspace.reports / f"{name}.{ending}" for kind, ending in ATTACHMENTS.items()}
    with locked(workspace.lanes):
        pins = read_pins(workspace)
        old = pins.get(name)
        _check_replaceable(workspace.pinned_report(name), is_pinned=old is not None)
        history = list(old.history) if old else []
        if not history or (history[-1].sha256, history[-1].reason) != (report.sha256, reason):
            history.append(
                PastPin(report.sha256, time.strftime("%Y-%m-%d", time.gmtime()), reason, report.counts)
            )
        digests = {kind: canonical.sha256(data) for kind, data in attachments.items()}
        pins[name] = msgspec.structs.replace(pin, history=history, **digests)
        files: dict[Path, bytes | Iterable[bytes]] = {paths[kind]: data for kind, data in attachments.items()}
        write_together(
            files | {workspace.pinned_report(name): report.blocks(), workspace.registry: registry_bytes(pins)}
        )
        for kind, path in paths.items():
            if old and getattr(old, kind) and kind not in attachments:
                path.unlink(missing_ok=True)
    return old


def _check_replaceable(path: Path, *, is_pinned: bool) -> None:
    """A pin mends a damaged report. It never replaces a user's own file, or a later sealane's report."""
    try:
        if path.exists():
            Report.read(path)
    except NewerFormatError:
        raise
    except InputError:
        if not is_pinned:
            raise InputError(
                f"{display_path(path)} is not a sealane report, and the pin would replace it. Move it."
            ) from None
