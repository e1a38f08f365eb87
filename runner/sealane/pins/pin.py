"""Pinning a lane: two runs that pass and agree, then one atomic update."""

import dataclasses
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from sealane import canonical
from sealane.boundary.envelope import envelope_bytes
from sealane.boundary.fingerprint import ServingFiles
from sealane.data.diff import Diff, diff_reports
from sealane.data.lane import Lane
from sealane.data.registry import ATTACHMENTS, PastPin, Pin, read_pins, registry_bytes
from sealane.data.report import Report
from sealane.data.runs import Run, note_stopped, save_latest
from sealane.data.workspace import Workspace
from sealane.engine.options import Options
from sealane.engine.run import evaluate, run_and_store
from sealane.errors import InputError, NewerFormatError, SealaneError
from sealane.files import locked, shown, write_together


@dataclass(frozen=True)
class Pinning:
    """The lane was pinned when `run` passed and nothing was `flaky`."""

    run: Run
    flaky: Diff | None = None
    previous: str | None = None


def pin_lane(lane: Lane, reason: str, options: Options) -> Pinning:
    workspace = lane.workspace
    read_pins(workspace)  # A registry that cannot be updated should be found before the runs, not after.
    fingerprint = ServingFiles(lane).fingerprint
    first = run_and_store(lane, options)
    run = first.run
    if run.report is None or run.status != "passed":
        return Pinning(run)
    otherwise = dataclasses.replace(
        options, hash_seed=options.hash_seed + 1, reverse=True, recording="replay", recorded=first.recording
    )
    second = evaluate(lane, otherwise).run
    if second.report is None:
        return Pinning(save_latest(workspace, second))
    if second.report.data != run.report.data:
        note_stopped(workspace, lane.name, "a pin was refused, since two runs gave different reports.")
        return Pinning(run, flaky=diff_reports(run.report, second.report))
    if changes := ServingFiles(lane).fingerprint.changes_since(fingerprint):
        raise SealaneError(
            f"{changes[0]} changed while lane {lane.name} ran, so it was not pinned. Pin it again."
        )
    attachments = {"envelope": envelope_bytes(lane, run.report, fingerprint)}
    if first.recording:
        attachments["recording"] = first.recording
    return Pinning(run, previous=_store(workspace, run.report, attachments, reason))


def _store(workspace: Workspace, report: Report, attachments: dict[str, bytes], reason: str) -> str | None:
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
        pins[name] = Pin(report.sha256, history=history, **digests)
        files: dict[Path, bytes | Iterable[bytes]] = {paths[kind]: data for kind, data in attachments.items()}
        write_together(
            files | {workspace.pinned_report(name): report.data, workspace.registry: registry_bytes(pins)}
        )
        for kind, path in paths.items():
            if old and getattr(old, kind) and kind not in attachments:
                path.unlink(missing_ok=True)
    return old.sha256 if old else None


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
                f"{shown(path)} is not a sealane report, and the pin would replace it. Move it."
            ) from None
