"""The order in which a command works through its lanes: small ones side by side, and the rest in turn."""

import dataclasses
import threading
from collections.abc import Callable, Sequence

from sealane.base.errors import InputError
from sealane.deciders.base import traits_of
from sealane.gate.status import LaneStatus
from sealane.model.judging import has_judge
from sealane.model.lane import load_lane
from sealane.model.runs import RunOptions
from sealane.model.workspace import Listings, Workspace
from sealane.workers.pool import most_workers

_MOST_SMALL_BYTES = 2**16  # of a lane's open splits
_FEWEST_LANES = 4  # Fewer gain too little to be worth loading two systems at once.
Work = Callable[[Workspace, str, RunOptions], LaneStatus]


def each_lane(
    workspace: Workspace,
    names: Sequence[str],
    options: RunOptions,
    work: Work,
) -> list[LaneStatus]:
    """The status of each lane, in the order given."""
    at_once, done = most_workers(options.jobs), dict[str, LaneStatus]()
    if at_once > 1 and len(names) >= _FEWEST_LANES and not options.scheduler:
        small = [name for name in names if _is_small(workspace, name)]
        if len(small) >= _FEWEST_LANES:
            done = dict(zip(small, _side_by_side(workspace, small, at_once, options, work), strict=True))
    return [done.get(name) or work(workspace, name, options) for name in names]


def _is_small(workspace: Workspace, name: str) -> bool:
    """Lanes that may share a service, a quota or a folder could disturb each other, so none of them counts."""
    try:
        lane = load_lane(workspace, name)
        size = sum(lane.split_path(split).stat().st_size for split in lane.open_splits)
    except (InputError, OSError):
        return False
    table = lane.spec.decider
    shares = traits_of(lane).remote or has_judge(lane) or table.write or table.concurrency or table.batch
    return size <= _MOST_SMALL_BYTES and not shares


def _side_by_side(
    workspace: Workspace, names: list[str], at_once: int, options: RunOptions, work: Work
) -> list[LaneStatus]:
    from concurrent.futures import ThreadPoolExecutor

    stopped = threading.Event()

    def progress(lane: str, stage: str, done: int, total: int) -> None:
        if stopped.is_set():  # Only the main thread hears an interrupt.
            raise KeyboardInterrupt
        if options.progress:
            options.progress(lane, stage, done, total)

    each = dataclasses.replace(options, jobs=1, progress=progress)
    # Every worker is kept from every lane's gold. To find it all anew each time would grow as the lanes squared.
    listed_once = Workspace(workspace.root, Listings(keeps=True))
    with ThreadPoolExecutor(at_once) as threads:
        try:
            return list(threads.map(lambda name: work(listed_once, name, each), names))
        finally:
            stopped.set()
