"""Markdown, short enough for a pull request or a CI step summary."""

import re
from collections.abc import Iterable, Iterator, Sequence

from sealane.base.stats import percent
from sealane.base.text import abridged, plural, printable
from sealane.gate.status import LaneStatus
from sealane.model.diff import CaseChange, FieldChange
from sealane.model.report import Row
from sealane.render import case_text, changes, summary
from sealane.render.summary import Finding

MOST_ROWS = 20
_MOST_CHARACTERS = 160
# An underscore inside a word is no emphasis. The rest of the pattern is what a forge would turn into a link.
_SPECIAL = re.compile(r"[\\`*\[\]|~$#!]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)
# Forges look for mentions after they have read the escapes, so only a word joiner stops one.
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@&#8288;"})


def text(value: str, most: int = _MOST_CHARACTERS) -> str:
    """Users' text on one line, with no meaning in Markdown or HTML."""
    line = printable(case_text.cut(value, most)).replace("\n", " ↵ ").replace("\t", " ")
    return _SPECIAL.sub(r"\\\g<0>", line).translate(_ENTITIES)


def index(statuses: Sequence[LaneStatus]) -> str:
    lines = [f"# Sealane: {summary.headline(statuses)}", "", *_weakenings(statuses)]
    heading = ("Lane", "Verdict", "Correct", "Wrong", "Declined", "Error", "Coverage", "Wrong rate", "Pin")
    lines += _table((*heading, "Holdout"), map(_summary_row, summary.worst_first(statuses)))
    if others := summary.lanes_left_out(statuses):
        lines += [f"Not in this report: {text(', '.join(others), 2000)}.", ""]
    return "\n".join(lines)


def _summary_row(status: LaneStatus) -> list[str]:
    coverage, counts = summary.coverage(status), status.counts
    flags = [finding.label for finding in summary.blockers(status)[1:] + summary.cautions(status)]
    scored = (counts.correct, counts.wrong, counts.declined, counts.error)
    return [
        status.name,
        "; ".join([summary.verdict(status).upper(), *dict.fromkeys(flags)]),
        *(f"{count:,}" if status.report else "n/a" for count in scored),
        f"{coverage.share} ({coverage.floor})",
        summary.bound_text(status.bound),
        status.pin_state,
        summary.holdout_state(status),
    ]


def lane_section(status: LaneStatus) -> str:
    lines = [f"## {text(status.name)}: {summary.verdict(status).upper()}", "", *_weakenings([status])]
    if findings := summary.blockers(status) + summary.cautions(status):
        lines += [*map(_finding, findings), ""]
    lines += [f"Source: {text(summary.source(status))}. Pin: {status.pin_state}.", ""]
    lines += _cases("What broke", status, case_text.failures(status))
    if status.known:
        lines += _cases("Known failures", status, list(filter(status.is_known, status.rows())))
    if status.counts.quarantined:
        lines += _cases("Quarantined", status, [row for row in status.rows() if row.outcome == "quarantined"])
    return "\n".join([*lines, *_guards(status), *_splits(status), *_sealed(status), *_changes(status)])


def _weakenings(statuses: Sequence[LaneStatus]) -> list[str]:
    if not (lead := summary.weakenings_lead(statuses)):
        return []
    items = [
        f"- {text(status.name)}: {text(found.message, 600)}"
        + (f" ({text(abridged(found.cases, 5), 400)})" if found.cases else "")
        for status in statuses
        for found in status.weakenings
    ]
    return [f"**{text(lead, 400)}**", "", *items, "", text(summary.approval_sentence(statuses), 400), ""]


def _finding(finding: Finding) -> str:
    parts = re.split(r"`(sealane [\w -]+)`", finding.text)
    words = "".join(f"`{part}`" if at % 2 else text(part, 2000) for at, part in enumerate(parts))
    return f"- **{text(finding.label)}.** {words}"


def _table(heading: Sequence[str], rows: Iterable[Sequence[str]], most: int = _MOST_CHARACTERS) -> list[str]:
    cells = [heading, ["---"] * len(heading), *([text(cell, most) for cell in row] for row in rows)]
    return [*(f"| {' | '.join(row)} |" for row in cells), ""]


def _more(total: int) -> list[str]:
    return [f"And {total - MOST_ROWS:,} more, which the HTML page shows.", ""] if total > MOST_ROWS else []


def _cases(title: str, status: LaneStatus, rows: list[Row]) -> list[str]:
    if not rows:
        return []
    cells = (
        (
            row.outcome,
            f"{row.split}/{row.id}",
            case_text.text_or_json(row.input),
            case_text.gold(row),
            case_text.answer(row),
            case_text.why(status, row),
        )
        for row in rows[:MOST_ROWS]
    )
    table = _table(("Outcome", "Case", "Input", "Gold", "Answer", "Why"), cells)
    return [f"### {title}", "", *table, *_more(len(rows))]


def _guards(status: LaneStatus) -> Iterator[str]:
    if not status.run:
        return
    yield from ("### Guards", "")
    for guard in summary.guards(status):
        outcome = guard.outcome if guard.outcome == "passed" else f"**{guard.outcome}**"
        yield f"- Guard {text(guard.name)}: {outcome}. {text(' '.join(guard.evidence), 600)}".rstrip()
        yield from (f"  - Problem: {text(problem, 600)}" for problem in guard.problems[:MOST_ROWS])
        yield from (f"  - {line}" for line in _more(len(guard.problems))[:1])
    yield from (f"- Note: {text(remark, 600)}" for remark in summary.remarks(status)[:MOST_ROWS])
    yield ""


def _splits(status: LaneStatus) -> list[str]:
    report = status.report
    if report is None:
        return []
    rows = (
        (
            split,
            *(
                f"{count:,}"
                for count in (counts.n, counts.correct, counts.wrong, counts.declined, counts.error)
            ),
            summary.coverage_text(counts),
            percent(report.header.floor(split)) + (" (missed)" if split in status.short_splits else ""),
        )
        for split, counts in report.by_split.items()
    )
    heading = ("Split", "Cases", "Correct", "Wrong", "Declined", "Error", "Coverage", "Floor")
    return ["### Splits", "", *_table(heading, rows), status.bound.sentence, ""]


def _sealed(status: LaneStatus) -> Iterator[str]:
    if summary.sealed_splits(status):
        rows = (
            (split.name, split.state, "; ".join(f"{name}: {value}" for name, value in split.facts))
            for split in summary.sealed_splits(status)
        )
        yield from ("### Sealed splits", "", *_table(("Split", "State", "Receipt"), rows, 1000))


def _changes(status: LaneStatus) -> Iterator[str]:
    diff = status.diff
    if not diff:
        return
    yield from ("### Changes since the pin", "")
    if diff.header:
        yield from _table(
            ("Policy or data", "Pinned", "Now"), map(_field_cells, diff.header[:MOST_ROWS]), 400
        )
        yield from _more(len(diff.header))
    if diff.cases:
        rows = map(_change_cells, changes.by_importance(diff.cases)[:MOST_ROWS])
        mended = summary.quarantined_now_right(status)
        note = f" {plural(mended, 'quarantined case')} became right." if mended else ""
        yield from (changes.paired_test(diff).sentence + note, "")
        yield from _table(("Case", "Outcome", "First change", "Pinned", "Now"), rows, 400)
        yield from _more(len(diff.cases))


def _field_cells(field: FieldChange) -> list[str]:
    return [field.name, *case_text.differing_parts(field)]


def _change_cells(change: CaseChange) -> list[str]:
    outcomes = dict.fromkeys(row.outcome for row in (change.before, change.after) if row)
    fields = changes.shown_fields(change)
    first = _field_cells(fields[0]) if fields else [f"case {change.kind}", "", ""]
    return [f"{change.split}/{change.id}", " → ".join(outcomes), *first]
