"""Whether a stored result still describes the lane as it is now."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

import msgspec

from sealane.engine.context import LaneContext
from sealane.engine.run import RUN_PARTS, make_header, run_inputs
from sealane.model.batches import read_batches
from sealane.model.cases import Case
from sealane.model.lane import Lane
from sealane.model.report import Report, Row
from sealane.model.runs import Run
from sealane.source.snapshot import Snapshot, changed_names

_encode = msgspec.json.Encoder(order="sorted").encode


def changed_since(lane: Lane, run: Run | None, report: Report | None) -> list[str]:
    """The names of what changed. Contents are compared and never times, which a checkout or a copy resets."""
    skipped = set(run.sidecar.not_run) if run else set()
    splits = [split for split in lane.open_splits if split not in skipped]
    snapshot = Snapshot(lane, RUN_PARTS)
    changed = list(_header_changes(snapshot, report)) if report else []
    if run and run.sidecar.inputs:
        differing = changed_names(run.sidecar.inputs, run_inputs(snapshot, splits))
        changed += ["lane.toml" if name == "config" else name for name in differing]
    elif report:
        # A pin has no digest of its splits, but it holds their cases.
        changed += _split_changes(lane, report, splits)
    return list(dict.fromkeys(changed))


def _header_changes(snapshot: Snapshot, report: Report) -> Iterator[str]:
    then, now = report.header, make_header(snapshot.lane, snapshot)
    if _encode((then.policy, then.guards, then.sealed)) != _encode((now.policy, now.guards, now.sealed)):
        yield "lane.toml"
    yield from sorted(changed_names(then.data, now.data))


def _split_changes(lane: Lane, report: Report, splits: list[str]) -> Iterator[str]:
    contract = LaneContext(lane).contract
    for split in sorted(splits):
        rows = (row for row in report.rows() if row.split == split)
        pairs = zip_longest(read_batches(lane.split_path(split)).cases(), rows)
        if not all(case and row and _is_same(contract.as_scored(case), row) for case, row in pairs):
            yield f"split {split}"


def _is_same(case: Case, row: Row) -> bool:
    # A case with no gold of its own took the oracle's.
    return _facts(case, case.is_labelled) == _facts(row, case.is_labelled)


def _facts(case: Case | Row, with_gold: bool) -> bytes:
    facts: list[Any] = [case.id, case.input, case.tags, case.expect, case.quarantine]
    if with_gold:
        facts += [case.decline, None if case.gold is msgspec.UNSET else case.gold]
    return _encode(facts)
