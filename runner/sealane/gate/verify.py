"""Checking lanes against their pins and receipts: by running again, or from what is stored."""

import dataclasses
from collections.abc import Sequence

from sealane.base.errors import InputError, SealaneError, UnsoundError
from sealane.engine.run import run_and_store
from sealane.gate.status import LaneStatus, lane_status, pinned_or_present
from sealane.model.lane import Lane, load_lanes
from sealane.model.problems import DIFF, RELEASE, RELEASE_BESIDE_HOLDOUT, REPORT, VERIFY, Kind
from sealane.model.runs import Run, RunOptions
from sealane.model.workspace import Workspace
from sealane.serve.envelope import envelope_trouble


def verify_lanes(
    workspace: Workspace,
    names: tuple[str, ...],
    options: RunOptions,
    *,
    release: bool = False,
    signers: Sequence[str] = (),
) -> list[LaneStatus]:
    """Each lane must pass again and give the pinned bytes. For a release, its sealed splits must be attested."""

    def run(lane: Lane, status: LaneStatus) -> Run | None:
        if status.pinned is None:
            return None
        replaying = dataclasses.replace(options, replies="replay", recording=status.recording)
        return run_and_store(lane, options if options.replies == "live" else replaying).run

    selected, policy = pinned_or_present(workspace, names), RELEASE if release else VERIFY
    if (
        release
        and not names
        and workspace.lane_names()
        and any(lane.sealed_splits for lane in load_lanes(workspace, ())[0])
    ):
        policy = RELEASE_BESIDE_HOLDOUT
    statuses = [lane_status(workspace, name, policy, run, signers) for name in selected]
    for status in statuses:
        if status.lane and status.pin_state == "reproduced" and (trouble := envelope_trouble(status.lane)):
            status.add(Kind.ENVELOPE_STALE, f"MCP will serve nothing as verified: {trouble.rstrip('.')}")
    return statuses


def stored_statuses(workspace: Workspace, names: tuple[str, ...] = ()) -> list[LaneStatus]:
    """What a report shows. Nothing is run, and what cannot be read becomes part of the verdict."""
    try:
        chosen = pinned_or_present(workspace, names)
    except InputError:
        chosen = workspace.select(names)  # Each status then reports the registry's fault.
    return [lane_status(workspace, name, REPORT) for name in chosen]


def diff_status(workspace: Workspace, name: str) -> LaneStatus:
    """The latest run against the pin. It raises unless there are two reports to compare."""
    status = lane_status(workspace, workspace.select([name])[0], DIFF)
    if status.error:
        raise status.error
    if status.pin is None:
        raise InputError(f"lane {name} has no pin to compare with. Run `sealane pin {name} --reason TEXT`.")
    if status.run is None:
        raise InputError(f"lane {name} has not been run here. Run `sealane run {name}` first.")
    if status.diff is None:
        error = UnsoundError if status.status == "unsound" else SealaneError
        raise error(f"the latest run of {name} cannot be compared with its pin: {'; '.join(status.reasons)}")
    return status
