"""Sealed splits as lines of plain text."""

from collections.abc import Iterator

from sealane.data.report import Counts
from sealane.holdout import demonstration
from sealane.holdout.attest import SealedState
from sealane.holdout.looking import SealedRun
from sealane.stats import percent
from sealane.text import plural


def state_lines(state: SealedState) -> Iterator[str]:
    warning = "warning: " if state.state in ("stale", "missing") else ""
    yield f"{warning}sealed split {state.split}: {state.state}: {state.reason}"
    yield from _indented(state, state.totals, "")


def run_lines(run: SealedRun) -> Iterator[str]:
    yield f"sealed split {run.state.split}: {run.status}" + (
        f": {'; '.join(run.reasons)}" if run.reasons else ""
    )
    yield from _indented(
        run.state, run.totals, " This run cost one." if run.charged else " This run was free."
    )


def _indented(state: SealedState, totals: Counts | None, cost: str) -> Iterator[str]:
    lines = [demonstration.LABEL] if state.demonstration else []
    then = "Then: " if state.state == "stale" else ""
    if totals:
        coverage = "" if totals.coverage is None else f", coverage {percent(totals.coverage)}"
        lines.append(then + ", ".join(f"{name} = {n:,}" for name, n in totals.as_json().items()) + coverage)
    if totals and totals == state.totals and state.bound is not None:
        lines.append(
            f"{then}{totals.wrong:,} wrong of {plural(totals.committed, 'committed answer')} allows a wrong rate "
            f"of up to {percent(state.bound)} (95% upper bound, corrected for "
            f"{plural(state.looks_taken or 1, 'look')})."
        )
    if state.budget is not None:
        lines.append(
            f"{state.looks_left} of {plural(state.budget, 'look')} left, {state.looks_taken} taken.{cost}"
        )
    yield from (f"  {line}" for line in (*lines, *state.remarks))
