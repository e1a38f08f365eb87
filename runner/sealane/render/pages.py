"""The HTML pages. Each is one file, and its Content-Security-Policy forbids every request."""

import base64
import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Any
from urllib.parse import quote

import jinja2
import msgspec
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from sealane import __version__
from sealane.base.errors import InputError
from sealane.base.files import read_text
from sealane.base.html import template_environment
from sealane.base.stats import percent
from sealane.base.text import abridged, plural, printable
from sealane.gate.status import LaneStatus
from sealane.model.report import SEVERITY, Row, risk_curve
from sealane.render import case_text, changes, plots, slices, summary
from sealane.render.output import file_name
from sealane.render.slices import is_decline

MOST_BYTES = 24 * 2**20
MOST_CHARACTERS = 20_000  # of one value
_MOST_CHARACTERS_PAST_SIZE = 100


@dataclass(frozen=True)
class CaseData:
    cases: str  # JSON that is safe inside a script element
    traces: str  # the same, with an item for each case
    left_out: str  # a sentence, or empty when the page holds everything


def case_data(status: LaneStatus, rows: Sequence[Row]) -> CaseData:
    """Failures and quarantined cases are always kept. The room that is left goes to other cases, then to traces."""
    changed = {(change.split, change.id) for change in status.diff.cases} if status.diff else set()
    varied = status.run.sidecar.varied if status.run else {}
    unsteady = {(split, identifier) for split, ids in varied.items() for identifier in ids}

    def is_always_kept(row: Row) -> bool:
        return row.has_failed or status.is_failure(row) or row.outcome == "quarantined"

    ordered = sorted(
        rows,
        key=lambda row: (not is_always_kept(row), -SEVERITY[row.outcome], (row.split, row.id) not in changed),
    )
    room, entries, dropped, shortened = MOST_BYTES, list[bytes](), Counter[str](), 0
    for row in ordered:
        if room > 0 or is_always_kept(row):
            key, most = (row.split, row.id), MOST_CHARACTERS if room > 0 else _MOST_CHARACTERS_PAST_SIZE
            shortened += room <= 0
            entries.append(_entry(status, row, most, key in changed, key in unsteady))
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


def _entry(status: LaneStatus, row: Row, most: int, changed: bool, varied: bool) -> bytes:
    """In the order that cases.js reads. Values go as text, since JavaScript would round a large integer."""
    marks = [
        mark
        for mark, holds in (("changed since the pin", changed), ("varied between repeats", varied))
        if holds
    ]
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
        _shown(case_text.why(status, row), most) or None,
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


_MAX_CONTRACT_BYTES = 2**20


def index_page(statuses: Sequence[LaneStatus]) -> bytes:
    return render_page("index.html", statuses=statuses)


def lane_page(status: LaneStatus) -> bytes:
    rows = list(status.rows())
    policy = status.report.header.policy if status.report else status.lane.policy() if status.lane else {}
    contract = policy.get("contract", {})
    curve = risk_curve(rows)
    return render_page(
        "lane.html",
        script=_asset("cases.js") if rows else "",
        status=status,
        policy=policy,
        prose=_contract_prose(status),
        failures=case_text.failures(status),
        known=list(filter(status.is_known, rows)),
        quarantined=[row for row in rows if row.outcome == "quarantined"],
        tags=slices.by_tag(rows),
        reasons=slices.by_reason(rows),
        confusion=slices.confusion(rows, contract),
        risk=plots.risk_plot(curve, contract.get("min_confidence")) if curve else None,
        cases=case_data(status, rows) if rows else None,
    )


def render_page(template: str, script: str = "", **values: Any) -> bytes:
    style = _asset("page.css")
    policy = (
        f"default-src 'none'; style-src {_source(style)}; script-src {_source(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    page = _environment().get_template(template)
    return page.render(values, style=Markup(style), script=Markup(script), csp=Markup(policy)).encode()


def _asset(name: str) -> str:
    return resources.files("sealane.render").joinpath("templates", name).read_text(encoding="utf-8")


def _source(text: str) -> str:
    digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
    return f"'sha256-{digest}'" if text else "'none'"


@cache
def _environment() -> jinja2.Environment:
    environment = template_environment("sealane.render")
    environment.globals.update(
        version=__version__,
        case_text=case_text,
        changes=changes,
        summary=summary,
        plots=plots,
        plural=plural,
        abridged=abridged,
    )
    environment.filters.update(
        number="{:,}".format,
        percent=percent,
        cut=case_text.cut,
        with_code=_with_code,
        case_link=_case_link,
        page_link=lambda status: quote(file_name(status.name, "html")),
        json=case_text.json_text,
    )
    return environment


def _with_code(text: str) -> Markup:
    """Messages put commands in backticks."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(printable(text)))))


def _case_link(row: Row) -> str:
    return "#case=" + quote(f"{row.split}/{printable(row.id)}")


def _contract_prose(status: LaneStatus) -> Markup | None:
    """contract.md with its HTML, links and images left as text, and its headings below the page's own."""
    if status.lane is None:
        return None
    try:
        text = read_text(status.lane.folder / "contract.md", _MAX_CONTRACT_BYTES)
    except InputError as error:
        return Markup("<p>{}</p>").format(printable(str(error)))
    parser = MarkdownIt("js-default").disable(["link", "image", "autolink", "reference"])
    tokens = parser.parse(printable(text))
    for token in tokens:
        token.attrs.pop("style", None)
        if token.type.startswith("heading_"):
            token.tag = f"h{min(int(token.tag[1]) + 3, 6)}"
    return Markup(parser.renderer.render(tokens, parser.options, {}))
