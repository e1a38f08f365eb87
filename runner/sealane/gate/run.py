"""Running lanes: their open splits, and with the key their sealed ones."""

import dataclasses
from collections.abc import Sequence

import msgspec

from sealane.base.errors import InputError
from sealane.engine.journal import discard_journal
from sealane.engine.run import run_and_store
from sealane.gate.schedule import each_lane
from sealane.gate.status import LaneStatus, lane_status
from sealane.model.lane import Lane, load_lanes
from sealane.model.problems import RUN
from sealane.model.runs import Run, RunOptions
from sealane.model.workspace import Workspace


def run_lanes(
    workspace: Workspace, names: Sequence[str], options: RunOptions, *, sealed: bool = False
) -> list[LaneStatus]:
    """Run the named lanes, or all of them. With no names, a choice of splits also chooses the lanes."""
    if options.scheduler is not None and not options.scheduler.strip():
        raise InputError("--scheduler is empty. Give an address, such as tcp://127.0.0.1:8786.")
    if options.baseline and not sealed:
        raise InputError(
            "--baseline here is for sealed splits, so give --sealed. For open ones, use `sealane pin --baseline`."
        )
    lanes, broken = load_lanes(workspace, names, options.splits)
    if sealed and lanes:
        statuses = _run_with_sealed(lanes, dataclasses.replace(options, journal=False))
    else:
        statuses = each_lane(workspace, [lane.name for lane in lanes], options, run_open)
    statuses += [run_open(workspace, name, options) for name in broken]
    # Journals stay until every lane is done, so that a resumed run does not repeat the finished ones.
    if options.journal and not sealed and not any(status.error for status in statuses):
        for lane in lanes:
            discard_journal(lane)
    order = workspace.select(names)
    return sorted(statuses, key=lambda status: order.index(status.name))


def run_open(workspace: Workspace, name: str, options: RunOptions) -> LaneStatus:
    return lane_status(workspace, name, RUN, lambda lane, _: run_and_store(lane, options).run)


def _run_with_sealed(lanes: list[Lane], options: RunOptions) -> list[LaneStatus]:
    from sealane.holdout.run import plan_looks  # An ordinary run loads no cryptography.

    looks = plan_looks(lanes, options)

    def open_part(lane: Lane, _: LaneStatus) -> Run | None:
        splits = tuple(split for split in options.splits if split in lane.open_splits)
        if not splits and (options.splits or (looks[lane.name] and not lane.open_splits)):
            return None
        evaluation = run_and_store(lane, dataclasses.replace(options, splits=splits))
        for look in looks[lane.name]:
            look.note_open_run(evaluation)
        run, taken = evaluation.run, {look.store.split for look in looks[lane.name] if evaluation.run.report}
        not_run = {split: why for split, why in run.sidecar.not_run.items() if split not in taken}
        return dataclasses.replace(run, sidecar=msgspec.structs.replace(run.sidecar, not_run=not_run))

    # Every open split comes first, so that no error in one lane loses what a look in another paid for.
    statuses = [lane_status(lane.workspace, lane.name, RUN, open_part) for lane in lanes]
    for status in statuses:
        if status.status not in ("unsound", "error"):
            with status.noting_errors():
                for look in looks[status.name]:
                    status.looks.append(look.take(options))
                    status.problems += status.looks[-1].problems
    return [status for status in statuses if status.run or status.looks or status.error]
