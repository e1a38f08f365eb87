"""The data behind a page's case table, kept to a size that a browser opens at once."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import msgspec

from sealane.base.text import plural, printable
from sealane.gate.status import LaneStatus
from sealane.model.report import SEVERITY, Row
from sealane.render import case_text
from sealane.render.slices import is_decline

MOST_BYTES = 24 * 2**20
MOST_CHARACTERS = 20_000  # of one value
_MOST_CHARACTERS_PAST_SIZE = 100
_NO_TRACE, _TRACE_LEFT_OUT = b"0", b"1"  # as cases.js reads them


@dataclass(frozen=True)
class CaseData:
    """Each item is JSON that is safe inside a script element."""

    cases: list[bytes]
    traces: list[bytes]  # one for each case
    left_out: str  # a sentence, or empty when the page holds everything


@dataclass
class _Rank:
    """The cases that have one claim to room. It holds no more of them in full than could fill the page."""

    whole: list[bytes] = field(default_factory=list)
    short: list[bytes] = field(default_factory=list)  # of every case, in a rank that is always kept
    traces: list[bytes] = field(default_factory=list)
    size: int = 0
    trace_size: int = 0
    count: int = 0

    def add_trace(self, row: Row) -> None:
        if row.trace is None or self.trace_size >= MOST_BYTES:
            self.traces.append(_NO_TRACE if row.trace is None else _TRACE_LEFT_OUT)
        else:
            self.traces.append(_encode(_shown(case_text.json_text(row.trace), MOST_CHARACTERS)))
            self.trace_size += len(self.traces[-1])


def case_data(status: LaneStatus) -> CaseData:
    """Failures and quarantined cases are always kept. The room that is left goes to other cases, then to traces."""
    room, dropped, shortened = MOST_BYTES, Counter[str](), 0
    cases: list[bytes] = []
    traces: list[bytes] = []
    for (*_, outcome), rank in sorted(_ranks(status).items()):
        fitting = 0
        while fitting < len(rank.whole) and room > 0:
            room -= len(rank.whole[fitting]) + 1
            fitting += 1
        kept = rank.whole[:fitting] + rank.short[fitting:]
        shortened += len(kept) - fitting
        dropped[outcome] += rank.count - len(kept)
        cases += kept
        traces += rank.traces[: len(kept)]
    for at, trace in enumerate(traces):
        if trace != _NO_TRACE and room <= 0:
            traces[at] = _TRACE_LEFT_OUT
        elif trace != _NO_TRACE:
            room -= len(trace)
    return CaseData(cases, traces, _left_out(+dropped, traces.count(_TRACE_LEFT_OUT), shortened))


def _ranks(status: LaneStatus) -> dict[tuple[bool, int, bool, str], _Rank]:
    changed = {(change.split, change.id) for change in status.diff.cases} if status.diff else set()
    varied = status.run.sidecar.varied if status.run else {}
    unsteady = {(split, identifier) for split, ids in varied.items() for identifier in ids}
    ranks: dict[tuple[bool, int, bool, str], _Rank] = defaultdict(_Rank)
    for row in status.rows():
        key = row.split, row.id
        is_kept = row.has_failed or status.is_failure(row) or row.outcome == "quarantined"
        rank = ranks[not is_kept, -SEVERITY[row.outcome], key not in changed, row.outcome]
        rank.count += 1
        has_room = rank.size < MOST_BYTES
        if not (has_room or is_kept):
            continue
        marks = ["changed since the pin"] * (key in changed) + ["varied between repeats"] * (key in unsteady)
        marks += ["known failure"] * status.is_known(row)
        why = case_text.why(status, row)
        if has_room:
            rank.whole.append(_entry(row, why, marks, MOST_CHARACTERS))
            rank.size += len(rank.whole[-1]) + 1
        if is_kept:
            rank.short.append(_entry(row, why, marks, _MOST_CHARACTERS_PAST_SIZE))
        rank.add_trace(row)
    return ranks


def _entry(row: Row, why: str, marks: list[str], most: int) -> bytes:
    """In the order that cases.js reads. Values go as text, since JavaScript would round a large integer."""
    fields = [
        row.outcome,
        row.split,
        case_text.visible(row.id),
        _shown(case_text.text_or_json(row.input), most),
        *case_text.gold_and_answer(row, most),
        row.status,
        [case_text.visible(tag) for tag in dict.fromkeys(row.tags)] if row.tags else None,
        row.served and _shown(row.served, most),
        row.confidence,
        printable(row.reason or "(no reason)") if is_decline(row) else None,
        marks or None,
        case_text.cut(why, 2 * most) or None,
        _shown(case_text.json_text(row.expect), most) if row.expect else None,
        1 if isinstance(row.input, dict | list) else None,
    ]
    while fields[-1] is None:
        fields.pop()
    return _encode(fields)


def _shown(text: str, most: int) -> str:
    return case_text.visible(case_text.cut(text, most))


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
