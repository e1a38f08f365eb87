"""The cases that a page carries for its table, within a size that a browser opens quickly."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from sealane.data.report import Row
from sealane.data.scoring import SEVERITY
from sealane.render import case_text
from sealane.render.review import Review
from sealane.render.slices import is_decline
from sealane.text import plural, printable

MOST_BYTES = 24 * 2**20
MOST_CHARACTERS = 20_000  # of one value
_MOST_CHARACTERS_PAST_SIZE = 100


@dataclass(frozen=True)
class CaseData:
    cases: str  # JSON that is safe inside a script element
    traces: str  # the same, with an item for each case
    left_out: str  # a sentence, or empty when the page holds everything


def case_data(review: Review, rows: Sequence[Row]) -> CaseData:
    """Failures and quarantined cases are always kept. The room that is left goes to other cases, then to traces."""
    changed = {(change.split, change.id) for change in review.diff.cases} if review.diff else set()
    varied = review.run.sidecar.varied if review.run else {}
    unsteady = {(split, identifier) for split, ids in varied.items() for identifier in ids}

    def is_always_kept(row: Row) -> bool:
        return review.is_failure(row) or row.outcome == "quarantined"

    ordered = sorted(
        rows,
        key=lambda row: (not is_always_kept(row), -SEVERITY[row.outcome], (row.split, row.id) not in changed),
    )
    room, entries, dropped, shortened = MOST_BYTES, list[bytes](), Counter[str](), 0
    for row in ordered:
        if room > 0 or is_always_kept(row):
            key, most = (row.split, row.id), MOST_CHARACTERS if room > 0 else _MOST_CHARACTERS_PAST_SIZE
            shortened += room <= 0
            entries.append(_entry(review, row, most, key in changed, key in unsteady))
            room -= len(entries[-1]) + 1
        else:
            dropped[row.outcome] += 1
    traces, lost_traces = [], 0
    for row in ordered[: len(entries)]:
        # In the page, 0 is no trace and 1 is a trace that was left out.
        if row.trace is None or room <= 0:
            traces.append(b"0" if row.trace is None else b"1")
            lost_traces += row.trace is not None
        else:
            traces.append(_encode(_shown(case_text.json_text(row.trace), MOST_CHARACTERS)))
            room -= len(traces[-1])
    return CaseData(_array(entries), _array(traces), _left_out(dropped, lost_traces, shortened))


def _array(items: list[bytes]) -> str:
    return f"[{b','.join(items).decode()}]"


def _entry(review: Review, row: Row, most: int, changed: bool, varied: bool) -> bytes:
    """In the order that cases.js reads. Values go as text, since JavaScript would round a large integer."""
    marks = ["changed since the pin"] * changed + ["varied between repeats"] * varied
    fields = [
        row.outcome,
        row.split,
        printable(row.id),
        _shown(case_text.text_or_json(row.input), most),
        _shown(case_text.gold(row), most),
        _shown(case_text.answer(row), most),
        row.status,
        [printable(tag) for tag in dict.fromkeys(row.tags)] if row.tags else None,
        row.served and _shown(row.served, most),
        row.confidence,
        printable(row.reason or "(no reason)") if is_decline(row) else None,
        marks or None,
        _shown(case_text.why(review, row), most) or None,
        _shown(case_text.json_text(row.expect), most) if row.expect else None,
    ]
    while fields[-1] is None:
        fields.pop()
    return _encode(fields)


def _shown(text: str, most: int) -> str:
    return printable(case_text.cut(text, most))


def _encode(value: object) -> bytes:
    """With no `<` in it, no text can end the script element or open a comment."""
    return msgspec.json.encode(value).replace(b"<", b"\\u003c")


def _left_out(dropped: Counter[str], lost_traces: int, shortened: int) -> str:
    parts = [plural(count, f"{outcome} case") for outcome, count in dropped.items()]
    if lost_traces:
        parts.append(f"the trace of {plural(lost_traces, 'listed case')}")
    if shortened:
        parts.append(
            f"what follows {_MOST_CHARACTERS_PAST_SIZE} characters in the values of {plural(shortened, 'case')}"
        )
    if not parts:
        return ""
    return (
        f"Past {MOST_BYTES // 2**20} MiB of cases, this table leaves out: {'; '.join(parts)}. It lists every "
        "failure, and the figures above count every case. `sealane report --format csv` gives everything."
    )
