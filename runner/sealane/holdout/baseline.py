"""A sealed split's baseline: how many of its cases are known to fail. The signed ledger holds the count."""

from collections.abc import Sequence

from sealane.holdout.records import Entry
from sealane.model.looks import allowed_failures
from sealane.model.problems import RUN, Status, score_problems, status_of
from sealane.model.report import Counts
from sealane.model.runs import Run


def sealed_status(run: Run, entries: Sequence[Entry], *, grow: bool) -> tuple[Status, int | None]:
    """A look's status under the baseline, and the count that it leaves when that status is `baseline`."""
    counts = run.counts
    failures = counts.wrong + counts.error
    if run.report is None or not failures or not (grow or failures <= allowed_failures(entries)):
        return run.status, None
    known: dict[str, Counts] = {}
    for row in run.report.rows():
        if row.has_failed:
            known.setdefault(row.split, Counts()).add((row,))
    status = status_of(score_problems(run.report.header, run.report.by_split, known), RUN)
    return status, failures if status == "baseline" else None
