"""The HTML pages. Each is one file, and its Content-Security-Policy forbids every request."""

import base64
import hashlib
import re
from collections.abc import Sequence
from functools import cache
from importlib import resources
from typing import Any
from urllib.parse import quote

import jinja2
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from sealane import __version__
from sealane.data.report import Row
from sealane.data.risk import risk_curve
from sealane.data.verdict import bound_sentence
from sealane.errors import InputError
from sealane.files import read_text
from sealane.render import case_text, changes, figures, plots, slices
from sealane.render.case_data import case_data
from sealane.render.output import file_name
from sealane.render.review import Review
from sealane.stats import percent
from sealane.text import plural, printable

_MAX_CONTRACT_BYTES = 2**20


def index_page(reviews: Sequence[Review]) -> bytes:
    return _render("index.html", reviews=reviews)


def lane_page(review: Review) -> bytes:
    rows = list(review.rows())
    policy = review.report.header.policy if review.report else review.lane.policy() if review.lane else {}
    contract = policy.get("contract", {})
    curve = risk_curve(rows)
    return _render(
        "lane.html",
        script=_asset("cases.js") if rows else "",
        review=review,
        policy=policy,
        prose=_contract_prose(review),
        failures=case_text.failures(review),
        quarantined=[row for row in rows if row.outcome == "quarantined"],
        tags=slices.by_tag(rows),
        reasons=slices.by_reason(rows),
        confusion=slices.confusion(rows, contract),
        risk=plots.risk_plot(curve, contract.get("min_confidence")) if curve else None,
        cases=case_data(review, rows) if rows else None,
    )


def _render(template: str, script: str = "", **values: Any) -> bytes:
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
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("sealane.render"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.globals.update(
        version=__version__,
        case_text=case_text,
        changes=changes,
        figures=figures,
        plots=plots,
        bound_sentence=bound_sentence,
        plural=plural,
    )
    environment.filters.update(
        number="{:,}".format,
        percent=percent,
        cut=case_text.cut,
        with_code=_with_code,
        case_link=_case_link,
        page_link=lambda review: quote(file_name(review.name, "html")),
        json=case_text.json_text,
    )
    return environment


def _with_code(text: str) -> Markup:
    """Messages put commands in backticks."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(printable(text)))))


def _case_link(row: Row) -> str:
    return "#case=" + quote(f"{row.split}/{printable(row.id)}")


def _contract_prose(review: Review) -> Markup | None:
    """contract.md with its HTML, links and images left as text, and its headings below the page's own."""
    if review.lane is None:
        return None
    try:
        text = read_text(review.lane.folder / "contract.md", _MAX_CONTRACT_BYTES)
    except InputError as error:
        return Markup("<p>{}</p>").format(printable(str(error)))
    parser = MarkdownIt("js-default").disable(["link", "image", "autolink", "reference"])
    tokens = parser.parse(printable(text))
    for token in tokens:
        token.attrs.pop("style", None)
        if token.type.startswith("heading_"):
            token.tag = f"h{min(int(token.tag[1]) + 3, 6)}"
    return Markup(parser.renderer.render(tokens, parser.options, {}))
