"""The HTML pages. Each is one file, and its Content-Security-Policy forbids every request."""

import base64
import hashlib
import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import resources
from typing import Any
from urllib.parse import quote

import jinja2
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from sealane import __version__
from sealane.base.errors import InputError
from sealane.base.files import read_text
from sealane.base.html import template_environment
from sealane.base.stats import percent
from sealane.base.text import abridged, plural, printable, sentence
from sealane.gate.status import LaneStatus
from sealane.model.diff import CaseChange
from sealane.model.report import Row
from sealane.model.report_folder import file_name
from sealane.render import case_text, changes, plots, readiness, summary, text_diff
from sealane.render.case_table import case_data
from sealane.render.risk import risk
from sealane.render.slices import Slices

_MOST_LISTED = 1000
_CASES_A_PIECE = 1000
_MAX_CONTRACT_BYTES = 2**20


def index_page(statuses: Sequence[LaneStatus]) -> bytes:
    return render_page("index.html", statuses=statuses)


def lane_page(status: LaneStatus) -> Iterator[bytes]:
    policy = status.report.header.policy if status.report else status.lane.policy() if status.lane else {}
    contract = policy.get("contract", {})
    slices = Slices(status.rows(), contract)
    curves = risk(status, contract.get("min_confidence")) if slices.has_confidences else None
    cases = case_data(status)
    yield from _stream_page(
        "lane.html",
        script=_asset("cases.js") if cases.cases else "",
        status=status,
        policy=policy,
        prose=_contract_prose(status),
        listings=case_text.Listings(status, _MOST_LISTED),
        slices=slices,
        risk=curves,
        changed=changes.Changes(status.diff) if status.diff else None,
        cases=cases if cases.cases else None,
    )


def render_page(template: str, **values: Any) -> bytes:
    return b"".join(_stream_page(template, **values))


def _stream_page(template: str, script: str = "", **values: Any) -> Iterator[bytes]:
    style = _asset("page.css")
    policy = (
        f"default-src 'none'; style-src {_source(style)}; script-src {_source(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    page = _environment().get_template(template)
    pieces = page.generate(values, style=Markup(style), script=Markup(script), csp=Markup(policy))
    return (piece.encode() for piece in pieces)


def _json_array(items: list[bytes]) -> Iterator[Markup]:
    """In pieces, so that the page is never held whole."""
    yield Markup("[")
    for at in range(0, len(items), _CASES_A_PIECE):
        yield Markup(("," if at else "") + b",".join(items[at : at + _CASES_A_PIECE]).decode())
    yield Markup("]")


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
        readiness=readiness,
        text_diff=text_diff,
        plots=plots,
        plural=plural,
        sentence=sentence,
        abridged=abridged,
    )
    environment.filters.update(
        number="{:,}".format,
        percent=percent,
        cut=case_text.cut,
        visible=case_text.visible,
        json_array=_json_array,
        with_code=_with_code,
        case_link=_case_link,
        page_link=lambda status: quote(file_name(status.name, "html")),
        json=case_text.json_text,
    )
    return environment


def _with_code(text: str) -> Markup:
    """Messages put commands in backticks."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(printable(text)))))


def _case_link(row: Row | CaseChange) -> str:
    return "#case=" + quote(f"{row.split}/{case_text.visible(row.id)}")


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
