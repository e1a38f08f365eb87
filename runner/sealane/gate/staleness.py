"""Whether a stored result still describes the lane as it is now."""

from collections.abc import Iterator
from typing import Any

import msgspec

from sealane.engine.context import LaneContext
from sealane.engine.run import RUN_PARTS, make_header, run_inputs
from sealane.model.cases import Case, read_cases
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
    unseen = {split: {case.id: case for case in cases} for split, cases in _read(lane, splits)}
    changed = set(splits) - set(unseen)
    for row in report.rows():
        if row.split in unseen:
            case = unseen[row.split].pop(row.id, None)
            if case is None or not _is_same(contract.as_scored(case), row):
                changed.add(row.split)
    changed.update(split for split, cases in unseen.items() if cases)
    return (f"split {split}" for split in sorted(changed))


def _read(lane: Lane, splits: list[str]) -> Iterator[tuple[str, list[Case]]]:
    """Leaves out a split that repeats an id, since no report can have come from it."""
    for split in splits:
        cases = read_cases(lane.split_path(split))
        if len({case.id for case in cases}) == len(cases):
            yield split, cases


def _is_same(case: Case, row: Row) -> bool:
    # A case with no gold of its own took the oracle's.
    return _facts(case, case.is_labelled) == _facts(row, case.is_labelled)


def _facts(case: Case | Row, with_gold: bool) -> bytes:
    facts: list[Any] = [case.input, case.tags, case.expect, case.quarantine]
    if with_gold:
        facts += [case.decline, None if case.gold is msgspec.UNSET else case.gold]
    return _encode(facts)
