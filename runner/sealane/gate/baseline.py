"""A baseline: the failures that a lane is known to have, on its way to wrong = 0. Its pinned report lists them."""

from collections.abc import Iterable
from typing import TypeAlias

from sealane.base.errors import SealaneError
from sealane.base.files import locked, read_text
from sealane.model.registry import conflict_sides, pinned_report, read_pins
from sealane.model.report import Counts, Report, Row
from sealane.model.workspace import Workspace

# By split and id, each known case's `Row.question`. With another input or gold, it is another case.
Baseline: TypeAlias = dict[tuple[str, str], str]


def failures_in(rows: Iterable[Row]) -> Baseline:
    return {(row.split, row.id): row.question for row in rows if row.has_failed}


def is_known(baseline: Baseline, row: Row) -> bool:
    return row.has_failed and (row.split, row.id) in baseline and baseline[row.split, row.id] == row.question


def read_baseline(workspace: Workspace, lane: str) -> Baseline:
    """Empty unless a sound pin has one, so that a damaged pin excuses no failure."""
    try:
        if not (workspace.registry.exists() and workspace.pinned_report(lane).exists()):
            return {}
        with locked(workspace.lanes):
            pin = read_pins(workspace).get(lane)
            return failures_in(pinned_report(workspace, lane, pin).rows()) if pin and pin.baseline else {}
    except SealaneError:
        return {}


def merged_baseline(workspace: Workspace, lane: str) -> Baseline:
    """The failures that both sides of a merge still list. What either side has fixed may not return."""
    try:
        sides = conflict_sides(read_text(workspace.pinned_report(lane)))
        ours, theirs = (failures_in(Report(side.encode()).rows()) for side in sides)
    except SealaneError:
        return {}
    return dict(ours.items() & theirs.items())


def known_counts(baseline: Baseline, report: Report) -> dict[str, Counts]:
    """By split, the report's failures that the baseline lists."""
    known: dict[str, Counts] = {}
    for row in report.rows() if baseline else ():
        if is_known(baseline, row):
            known.setdefault(row.split, Counts()).add((row,))
    return known
