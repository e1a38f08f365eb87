"""Checking lanes against their pins and receipts: by running again, or from what is stored."""

import contextlib
import dataclasses
from collections.abc import Sequence
from functools import partial

from sealane.base.errors import InputError, SealaneError, UnsoundError
from sealane.base.files import display_path, read_bytes
from sealane.engine.run import run_and_store
from sealane.gate.schedule import each_lane
from sealane.gate.status import LaneStatus, lane_status, pinned_or_present
from sealane.model.lane import Lane, load_lanes
from sealane.model.problems import BASELINE_KINDS, DIFF, RELEASE, REPORT, VERIFY, Kind, Policy
from sealane.model.registry import read_pins
from sealane.model.review import load_review
from sealane.model.runs import Run, RunOptions
from sealane.model.workspace import Workspace
from sealane.serve.envelope import envelope_trouble


def verify_lanes(
    workspace: Workspace,
    names: tuple[str, ...],
    options: RunOptions,
    *,
    release: bool = False,
    allow_baseline: bool = False,
    signers: Sequence[str] = (),
    base: str | None = None,
    approve: str | None = None,
) -> list[LaneStatus]:
    """Each lane must pass again and give the pinned bytes. For a release, its sealed splits must be attested.

    With `base`, a git revision, the gate must also be no weaker than it was there, unless `approve` names how.
    """

    def verify(where: Workspace, name: str, chosen: RunOptions) -> LaneStatus:
        return lane_status(where, name, policy, partial(_run_again, chosen), signers)

    if approve is not None and base is None:
        raise InputError("--approve names the weakenings that --base finds, so give --base too.")
    if allow_baseline and not release:
        raise InputError("--allow-baseline is for --release. Without it, a baseline is always allowed.")
    policy = _release_policy(workspace, names, allow_baseline) if release else VERIFY
    with contextlib.ExitStack() as stack:
        earlier = None
        if base is not None:
            from sealane.gate.base import open_base

            earlier = stack.enter_context(open_base(workspace, base))
        gone = earlier.removed_lanes(names) if earlier else []
        kept = tuple(name for name in names if name not in gone)
        has_others = kept or not (names or (gone and not workspace.lane_names() and not read_pins(workspace)))
        selected = pinned_or_present(workspace, kept) if has_others else []
        statuses = each_lane(workspace, selected, options, verify)
        statuses += [LaneStatus(name, workspace, policy) for name in gone if name not in selected]
        statuses += () if names else _orphan_holdouts(workspace, policy, statuses)
        if earlier:
            earlier.review(statuses, options, approve)
    for status in statuses:
        is_served = status.lane and status.pin_state == "reproduced" and not status.baseline
        if status.lane and is_served and (trouble := envelope_trouble(status.lane)):
            status.add(Kind.ENVELOPE_STALE, f"MCP will serve nothing as verified: {trouble.rstrip('.')}")
    return statuses


def _run_again(options: RunOptions, lane: Lane, status: LaneStatus) -> Run | None:
    if status.pinned is None:
        return None
    replaying = dataclasses.replace(options, replies="replay", recording=status.recording)
    return run_and_store(lane, options if options.replies == "live" else replaying).run


def _orphan_holdouts(workspace: Workspace, policy: Policy, others: list[LaneStatus]) -> list[LaneStatus]:
    """A holdout whose lane was renamed or removed is checked by no lane."""
    found = []
    for name in sorted({path.parent.name for path in workspace.holdout.glob("*/*.seal.json")}):
        folder = workspace.holdout / name
        # Retiring a split reveals its salt.
        live = [path for path in folder.glob("*.seal.json") if b'"salt"' not in read_bytes(path)]
        if live and not any(status.name == name for status in others):
            found.append(LaneStatus(name, workspace, policy))
            why = f"{display_path(folder)}/ holds a sealed split, but there is no such lane"
            found[-1].add(Kind.HOLDOUT_DROPPED, why, "Restore the lane, and retire the split before it goes.")
    return found


def _release_policy(workspace: Workspace, names: tuple[str, ...], allow_baseline: bool) -> Policy:
    policy = RELEASE.allowing(BASELINE_KINDS) if allow_baseline else RELEASE
    # A release of a whole workspace may include lanes with no holdout, provided that some lane has one.
    if (
        not names
        and workspace.lane_names()
        and any(lane.sealed_splits for lane in load_lanes(workspace, ())[0])
    ):
        return policy.allowing(frozenset({Kind.NO_HOLDOUT}))
    return policy


def stored_statuses(workspace: Workspace, names: tuple[str, ...] = ()) -> list[LaneStatus]:
    """What a report shows. Nothing is run, and what cannot be read becomes part of the verdict."""
    try:
        chosen = pinned_or_present(workspace, names)
    except InputError:
        chosen = workspace.select(names)  # Each status then reports the registry's fault.
    statuses = [lane_status(workspace, name, REPORT) for name in chosen]
    if review := load_review(workspace):
        gone = [] if names else sorted(review.lanes.keys() - set(chosen))
        statuses += [LaneStatus(name, workspace, REPORT) for name in gone if not review.lanes[name].run]
        # A review speaks of the runs that it made, and of no later ones.
        current = [
            s
            for s in statuses
            if s.name in review.lanes and review.lanes[s.name].run in ("", s.run and s.run.stamp)
        ]
        if any(status.run for status in current) or not any(lane.run for lane in review.lanes.values()):
            for status in current:
                status.add_review(review)
    statuses += () if names else _orphan_holdouts(workspace, REPORT, statuses)
    return [status for status in statuses if status.problems or status.lane]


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
