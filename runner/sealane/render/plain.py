"""Runs and diffs as lines of plain text."""

import heapq
from collections.abc import Iterator
from typing import Any

from msgspec import UNSET

from sealane.data.diff import CaseChange, Diff, FieldChange
from sealane.data.report import Row
from sealane.data.runs import Run
from sealane.data.scoring import SEVERITY
from sealane.data.verdict import bound_sentence
from sealane.errors import listing
from sealane.text import brief, plural

MOST_CASES = 10


def run_lines(run: Run) -> Iterator[str]:
    """All that follows a lane's row: what broke, then how far to trust it."""
    for guard in run.sidecar.guards:
        if guard.outcome == "failed":
            yield f"guard {guard.name} failed:"
            yield from (f"  {line}" for line in listing(guard.problems).split("\n"))
        elif guard.outcome == "not applicable":
            yield f"guard {guard.name}: not applicable. {' '.join(guard.evidence)}"
        else:
            yield from (
                f"guard {guard.name}: {line}" for line in guard.evidence if line.startswith("Could not")
            )
    if run.report is None:
        yield "No case was scored."
        return
    if run.reasons:
        yield from _failing_cases(run)
    if run.counts.quarantined:
        yield f"{plural(run.counts.quarantined, 'case')} quarantined, and counted apart."
    for split, ids in run.sidecar.varied.items():
        more = f" and {len(ids) - 50:,} more" if len(ids) > 50 else ""
        yield f"Answers vary between repeats in split {split}: {', '.join(brief(id_, 60) for id_ in ids[:50])}{more}"
    for split, why in run.sidecar.not_run.items():
        yield f"split {split}: not run ({why})"
    if run.sidecar.usage:
        yield "Used: " + ", ".join(
            f"{count:,} {name.replace('_', ' ')}" for name, count in run.sidecar.usage.items()
        )
    yield from run.sidecar.remarks
    yield bound_sentence(run.counts)


def _failing_cases(run: Run) -> Iterator[str]:
    assert run.report
    counts = run.counts
    short = {reason.split(":")[0].removeprefix("split ") for reason in run.reasons}
    failing = (
        row
        for row in run.report.rows()
        if SEVERITY[row.outcome] > SEVERITY["declined"] or (row.outcome == "declined" and row.split in short)
    )
    total = (
        counts.wrong
        + counts.error
        + sum(c.declined for name, c in run.report.by_split.items() if name in short)
    )
    for row in heapq.nsmallest(MOST_CASES, failing, key=lambda row: -SEVERITY[row.outcome]):
        yield f"{row.outcome}  {row.split}/{_name(row.id)}"
        yield f"  input:  {brief(row.input, 400)}"
        yield f"  gold:   {gold_text(row)}"
        if row.status:
            yield f"  answer: {answer_text(row)}"
        if note := run.sidecar.notes.get(row.split, {}).get(row.id) or _type_hint(row):
            yield f"  why:    {' '.join(note.split())[:600]}"
    if total > MOST_CASES:
        yield f"... and {total - MOST_CASES:,} more. `sealane report {run.lane}` shows them all."


def _type_hint(row: Row) -> str | None:
    if row.outcome == "wrong" and type(row.gold) is not type(row.answer) and str(row.gold) == str(row.answer):
        return 'only the types differ. To ignore that, set compare = "number" or "text" under [contract].'
    return None


def _name(identifier: str) -> str:
    return brief(identifier, 80).removeprefix('"').removesuffix('"')


def gold_text(row: Row) -> str:
    return _value_or_decline(row.gold, row.decline)


def answer_text(row: Row) -> str:
    return _value_or_decline(row.answer, row.reason) if row.status else "none"


def _value_or_decline(value: Any, reason: str | bool | None) -> str:
    if value is not UNSET:
        return brief(value)
    return f"decline ({_name(reason)})" if isinstance(reason, str) else "decline"


def diff_lines(diff: Diff, most: int | None = 2 * MOST_CASES) -> Iterator[str]:
    yield from map(_field_line, diff.header)
    for change in diff.cases[:most]:
        yield from _case_lines(change)
    if most is not None and len(diff.cases) > most:
        yield f"... and {len(diff.cases) - most:,} more. `sealane diff LANE --all` shows them all."


def _case_lines(change: CaseChange) -> Iterator[str]:
    row = change.after or change.before
    assert row
    yield f"{change.kind}  {change.split}/{_name(change.id)}  {brief(row.input, 100)}"
    fields = change.fields
    if not fields:
        yield f"  {row.outcome}: gold {gold_text(row)}, answer {answer_text(row)}"
    yield from (f"  {_field_line(field)}" for field in fields[:8])
    if len(fields) > 8:
        yield f"  ... and {plural(len(fields) - 8, 'more field')}"


def _field_line(field: FieldChange) -> str:
    before, after = (
        "(none)" if value is UNSET else brief(value, 10**7) for value in (field.before, field.after)
    )
    # Long values are cut to the part where they first differ, or both sides could look the same.
    same = next((at for at, pair in enumerate(zip(before, after, strict=False)) if pair[0] != pair[1]), 0)
    start = same - 30 if same > 80 else 0
    before, after = (
        "..." * bool(start) + text[start : start + 140] + "..." * (len(text) > start + 140)
        for text in (before, after)
    )
    return f"{_name(field.name)}: {before} -> {after}"
