"""Markdown, short enough for a pull request's comment however many lanes there are."""

import re
from collections.abc import Iterable, Iterator, Sequence

from sealane.base.stats import percent
from sealane.base.text import abridged, plural, printable
from sealane.gate.status import LaneStatus
from sealane.model.diff import FieldChange
from sealane.render import case_text, changes, readiness, summary
from sealane.render.summary import Finding

MOST_ROWS = 20
# GitHub takes 65,536 characters. Bytes are counted, which are never fewer, with room left for a job's own lines.
MOST_BYTES = 64_000
_MOST_LIST_BYTES = 20_000  # for the weakenings, and for the table of lanes
_LEAST_SECTION_BYTES = 4000
_MOST_CHARACTERS = 160
# An underscore inside a word is no emphasis. The rest of the pattern is what a forge would turn into a link.
_SPECIAL = re.compile(r"[\\`*\[\]|~$#!]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)
# Forges look for mentions after they have read the escapes, so only a word joiner stops one.
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@&#8288;"})


def text(value: str, most: int = _MOST_CHARACTERS) -> str:
    """Users' text on one line, with no meaning in Markdown or HTML."""
    line = printable(case_text.cut(value, most)).replace("\n", " ↵ ").replace("\t", " ")
    return _SPECIAL.sub(r"\\\g<0>", line).translate(_ENTITIES)


def whole(statuses: Sequence[LaneStatus]) -> str:
    """The index, then as many lanes as fit, the worst first. Each has an even share of the room that is left."""
    parts, ordered = [index(statuses)], readiness.worst_first(statuses)
    room = MOST_BYTES - len(parts[0].encode())
    for done, status in enumerate(ordered):
        if room < _LEAST_SECTION_BYTES:
            parts.append(f"There is no room for the details of {plural(len(ordered) - done, 'more lane')}.\n")
            break
        parts.append(lane_section(status, max(room // (len(ordered) - done), _LEAST_SECTION_BYTES)))
        room -= len(parts[-1].encode()) + 1
    return "\n".join(parts)


def _fitting(lines: Iterable[str], room: int) -> list[str]:
    """As many of the first lines as fit in that many bytes."""
    kept = []
    for line in lines:
        if (room := room - len(line.encode()) - 1) < 0:
            break
        kept.append(line)
    return kept


def index(statuses: Sequence[LaneStatus]) -> str:
    lines = [f"# Sealane: {readiness.headline(statuses)}", "", *_weakenings(statuses)]
    lines += [text(readiness.release_sentence(statuses)), ""]
    heading = ("Lane", "Verdict", "Verifies", "Can be released", "Correct", "Wrong", "Declined", "Error")
    ordered = readiness.worst_first(statuses)
    shown = table((*heading, "Coverage", "Wrong rate", "Pin", "Holdout"), map(_summary_row, ordered), 400)
    shown = _fitting(shown[:-1], _MOST_LIST_BYTES)
    lines += [*shown, ""]
    if rest := ordered[len(shown) - 2 :]:
        lines += [f"And {plural(len(rest), 'more lane')}. {readiness.headline(rest)}.", ""]
    if others := summary.lanes_left_out(statuses):
        lines += [f"Not in this report: {text(', '.join(others), 1000)}.", ""]
    return "\n".join(lines)


def _summary_row(status: LaneStatus) -> list[str]:
    coverage, counts = summary.coverage(status), status.counts
    flags = [finding.label for finding in summary.blockers(status)[1:] + summary.cautions(status)]
    scored = (counts.correct, counts.wrong, counts.declined, counts.error)
    return [
        status.name,
        "; ".join([readiness.heading(status).upper(), *dict.fromkeys(flags)]),
        *(_yes_or_no(ask(status)) for ask in (readiness.verifies, readiness.releases)),
        *(f"{count:,}" if status.report else "n/a" for count in scored),
        f"{coverage.share} ({coverage.floor})",
        summary.bound_text(status.bound),
        status.pin_state,
        summary.holdout_state(status),
    ]


def _yes_or_no(answer: readiness.Answer) -> str:
    return ("yes" if answer.is_yes else "no") + (f": {answer.why}" if answer.why else "")


def lane_section(status: LaneStatus, room: int = MOST_BYTES) -> str:
    lines = [f"## {text(status.name)}: {readiness.heading(status).upper()}", "", *_weakenings([status])]
    for answer in (readiness.verifies(status), readiness.releases(status)):
        lines.append(f"- **{answer.word}**{text(': ' + answer.why, 600) if answer.why else ''}.")
    lines += [*map(_finding, summary.blockers(status) + summary.cautions(status)), ""]
    lines += [f"Source: {text(summary.source(status))}. Pin: {status.pin_state}.", ""]
    listings = case_text.Listings(status, MOST_ROWS)
    lines += _cases("What broke", status, listings.failures)
    lines += _cases("Known failures", status, listings.known)
    lines += _cases("Quarantined", status, listings.quarantined)
    lines += [*_guards(status), *_splits(status), *_sealed(status), *_changes(status)]
    ending = ["", "The rest of this lane does not fit here. The HTML page shows it.", ""]
    kept = _fitting(lines, room - len("\n".join(ending)))
    return "\n".join(lines if len(kept) == len(lines) else [*kept, *ending])


def _weakenings(statuses: Sequence[LaneStatus]) -> list[str]:
    if not (lead := summary.weakenings_lead(statuses)):
        return []
    items = [
        f"- {text(status.name)}: {text(found.message, 600)}"
        + (f" ({text(abridged(found.cases, 5), 400)})" if found.cases else "")
        for status in statuses
        for found in status.weakenings
    ]
    shown = _fitting(items, _MOST_LIST_BYTES)
    if rest := len(items) - len(shown):
        shown.append(f"- **And {rest:,} more, which the approval covers too.** The HTML page lists them all.")
    return [f"**{text(lead, 400)}**", "", *shown, "", text(summary.approval_sentence(statuses), 400), ""]


def _finding(finding: Finding) -> str:
    parts = re.split(r"`(sealane [\w -]+)`", finding.text)
    words = "".join(f"`{part}`" if at % 2 else text(part, 2000) for at, part in enumerate(parts))
    return f"- **{text(finding.label)}.** {words}"


def table(heading: Sequence[str], rows: Iterable[Sequence[str]], most: int = _MOST_CHARACTERS) -> list[str]:
    cells = [heading, ["---"] * len(heading), *([text(cell, most) for cell in row] for row in rows)]
    return [*(f"| {' | '.join(row)} |" for row in cells), ""]


def _more(total: int, shown: int = MOST_ROWS) -> list[str]:
    return [f"And {total - shown:,} more, which the HTML page shows.", ""] if total > shown else []


def _cases(title: str, status: LaneStatus, listing: case_text.Listing) -> list[str]:
    if not listing.total:
        return []
    cells = (
        (
            row.outcome,
            case_text.visible(case_text.cut(f"{row.split}/{row.id}", _MOST_CHARACTERS)),
            case_text.visible(case_text.cut(case_text.text_or_json(row.input), _MOST_CHARACTERS)),
            *case_text.gold_and_answer(row, _MOST_CHARACTERS),
            case_text.why(status, row),
        )
        for row in listing.rows
    )
    shown = table(("Outcome", "Case", "Input", "Gold", "Answer", "Why"), cells, 2 * _MOST_CHARACTERS)
    return [f"### {title}", "", *shown, *_more(listing.total)]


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
    return ["### Splits", "", *table(heading, rows), status.bound.sentence, ""]


def _sealed(status: LaneStatus) -> Iterator[str]:
    if summary.sealed_splits(status):
        rows = (
            (split.name, split.state, "; ".join(f"{name}: {value}" for name, value in split.facts))
            for split in summary.sealed_splits(status)
        )
        yield from ("### Sealed splits", "", *table(("Split", "State", "Receipt"), rows, 1000))


def _changes(status: LaneStatus) -> Iterator[str]:
    diff = status.diff
    if not diff:
        return
    yield from ("### Changes since the pin", "")
    if diff.header:
        yield from table(("Policy or data", "Pinned", "Now"), map(_field_cells, diff.header[:MOST_ROWS]), 400)
        yield from _more(len(diff.header))
    if diff.cases:
        changed = changes.Changes(diff)
        groups = changed.groups(MOST_ROWS)
        mended = summary.quarantined_now_right(status)
        note = f" {plural(mended, 'quarantined case')} became right." if mended else ""
        yield from (changed.sentence + note, "")
        yield from table(
            ("Case", "Outcome", "First change", "Pinned", "Now"), map(_change_cells, groups), 400
        )
        yield from _more(changed.total, sum(len(group.cases) for group in groups))


def _field_cells(field: FieldChange) -> list[str]:
    return [field.name, *case_text.differing_parts(field)]


def _change_cells(group: changes.Group) -> list[str]:
    change, others = group.cases[0], len(group.cases) - 1
    rows = [row for row in (change.before, change.after) if row]
    if fields := changes.shown_fields(change):
        first = _field_cells(fields[0])
    else:
        values = "gold {}, answer {}".format(*case_text.gold_and_answer(rows[0], _MOST_CHARACTERS))
        first = [f"case {change.kind}", *(("", values) if change.after else (values, ""))]
    name = f"{change.split}/{change.id}" + (f" and {others:,} more alike" if others else "")
    return [name, " → ".join(dict.fromkeys(row.outcome for row in rows)), *first]
