"""Markdown, short enough for a pull request or a CI step summary."""

import re
from collections.abc import Iterable, Iterator, Sequence

from sealane.data.diff import CaseChange, FieldChange
from sealane.data.report import Row
from sealane.data.verdict import bound_sentence
from sealane.render import case_text, changes, figures
from sealane.render.findings import Finding
from sealane.render.review import Review
from sealane.stats import percent
from sealane.text import printable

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


def summary(reviews: Sequence[Review]) -> str:
    lines = [f"# Sealane: {figures.headline(reviews)}", ""]
    heading = ("Lane", "Verdict", "Correct", "Wrong", "Declined", "Error", "Coverage", "Wrong rate", "Pin")
    lines += _table((*heading, "Holdout"), map(_summary_row, figures.worst_first(reviews)))
    if others := figures.lanes_left_out(reviews):
        lines += [f"Not in this report: {text(', '.join(others), 2000)}.", ""]
    return "\n".join(lines)


def _summary_row(review: Review) -> list[str]:
    coverage, counts = figures.coverage(review), review.counts
    flags = [finding.label for finding in review.blockers[1:] + review.cautions]
    scored = (counts.correct, counts.wrong, counts.declined, counts.error)
    return [
        review.name,
        "; ".join([review.verdict.upper(), *dict.fromkeys(flags)]),
        *(f"{count:,}" if review.report else "n/a" for count in scored),
        f"{coverage.share} ({coverage.floor})",
        figures.bound_text(counts),
        review.pin_state,
        review.holdout_state,
    ]


def lane_section(review: Review) -> str:
    lines = [f"## {text(review.name)}: {review.verdict.upper()}", ""]
    if findings := review.blockers + review.cautions:
        lines += [*map(_finding, findings), ""]
    lines += [f"Source: {text(review.source)}. Pin: {review.pin_state}.", ""]
    lines += _cases("What broke", review, case_text.failures(review))
    if review.counts.quarantined:
        lines += _cases("Quarantined", review, [row for row in review.rows() if row.outcome == "quarantined"])
    return "\n".join([*lines, *_guards(review), *_splits(review), *_sealed(review), *_changes(review)])


def _finding(finding: Finding) -> str:
    parts = re.split(r"`(sealane [\w -]+)`", finding.text)
    words = "".join(f"`{part}`" if at % 2 else text(part, 2000) for at, part in enumerate(parts))
    return f"- **{text(finding.label)}.** {words}"


def _table(heading: Sequence[str], rows: Iterable[Sequence[str]], most: int = _MOST_CHARACTERS) -> list[str]:
    cells = [heading, ["---"] * len(heading), *([text(cell, most) for cell in row] for row in rows)]
    return [*(f"| {' | '.join(row)} |" for row in cells), ""]


def _more(total: int) -> list[str]:
    return [f"And {total - MOST_ROWS:,} more, which the HTML page shows.", ""] if total > MOST_ROWS else []


def _cases(title: str, review: Review, rows: list[Row]) -> list[str]:
    if not rows:
        return []
    cells = (
        (
            row.outcome,
            f"{row.split}/{row.id}",
            case_text.text_or_json(row.input),
            case_text.gold(row),
            case_text.answer(row),
            case_text.why(review, row),
        )
        for row in rows[:MOST_ROWS]
    )
    table = _table(("Outcome", "Case", "Input", "Gold", "Answer", "Why"), cells)
    return [f"### {title}", "", *table, *_more(len(rows))]


def _guards(review: Review) -> Iterator[str]:
    if not review.run:
        return
    yield from ("### Guards", "")
    for guard in review.guards:
        outcome = guard.outcome if guard.outcome == "passed" else f"**{guard.outcome}**"
        yield f"- Guard {text(guard.name)}: {outcome}. {text(' '.join(guard.evidence), 600)}".rstrip()
        yield from (f"  - Problem: {text(problem, 600)}" for problem in guard.problems[:MOST_ROWS])
        yield from (f"  - {line}" for line in _more(len(guard.problems))[:1])
    yield from (f"- Note: {text(remark, 600)}" for remark in review.remarks[:MOST_ROWS])
    yield ""


def _splits(review: Review) -> list[str]:
    report = review.report
    if report is None:
        return []
    rows = (
        (
            split,
            *(
                f"{count:,}"
                for count in (counts.n, counts.correct, counts.wrong, counts.declined, counts.error)
            ),
            figures.coverage_text(counts),
            percent(report.header.floor(split)) + (" (missed)" if split in review.short_splits else ""),
        )
        for split, counts in report.by_split.items()
    )
    heading = ("Split", "Cases", "Correct", "Wrong", "Declined", "Error", "Coverage", "Floor")
    return ["### Splits", "", *_table(heading, rows), bound_sentence(review.counts), ""]


def _sealed(review: Review) -> Iterator[str]:
    if review.sealed:
        rows = (
            (split.name, split.state, "; ".join(f"{name}: {value}" for name, value in split.facts))
            for split in review.sealed
        )
        yield from ("### Sealed splits", "", *_table(("Split", "State", "Receipt"), rows, 1000))


def _changes(review: Review) -> Iterator[str]:
    diff = review.diff
    if not diff:
        return
    yield from ("### Changes since the pin", "")
    if diff.header:
        yield from _table(
            ("Policy or data", "Pinned", "Now"), map(_field_cells, diff.header[:MOST_ROWS]), 400
        )
        yield from _more(len(diff.header))
    if diff.cases:
        rows = map(_change_cells, changes.telling_first(diff.cases)[:MOST_ROWS])
        yield from (changes.paired_test(diff).sentence, "")
        yield from _table(("Case", "Outcome", "First change", "Pinned", "Now"), rows, 400)
        yield from _more(len(diff.cases))


def _field_cells(field: FieldChange) -> list[str]:
    return [field.name, *changes.differing_parts(field)]


def _change_cells(change: CaseChange) -> list[str]:
    outcomes = dict.fromkeys(row.outcome for row in (change.before, change.after) if row)
    fields = changes.telling_fields(change)
    first = _field_cells(fields[0]) if fields else [f"case {change.kind}", "", ""]
    return [f"{change.split}/{change.id}", " → ".join(outcomes), *first]
