"""JUnit XML: a test for each case, and a failing one for each fault of the lane that no case shows."""

from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from sealane.data.report import Row
from sealane.data.verdict import failure_reasons
from sealane.render import case_text
from sealane.render.findings import Finding
from sealane.render.review import FAILED, Review
from sealane.text import printable

_MOST_CHARACTERS = 4000


def junit_file(review: Review) -> bytes:
    suites = Element("testsuites", name="sealane")
    suite = _add(suites, "testsuite", name=review.name)
    properties = SubElement(suite, "properties")
    for name, value in _properties(review):
        _add(properties, "property", name=name, value=value)
    for finding in _lane_faults(review):
        test = _add(suite, "testcase", classname=review.name, name=f"lane: {finding.label.lower()}")
        _add(test, "failure", _detail(review, finding), type=finding.label.lower(), message=finding.text)
    for row in review.rows():
        _add_case(suite, review, row)
    if findings := review.blockers + review.cautions:
        _add(suite, "system-out", "\n".join(f"{finding.label}: {finding.text}" for finding in findings))
    totals = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
    for name, path in totals.items():
        suite.attrib[name] = suites.attrib[name] = str(len(suite.findall(path)))
    if review.run:
        suite.set("timestamp", printable(review.run.sidecar.started.removesuffix("Z")))
        suite.set("time", str(review.run.sidecar.seconds))
    ElementTree.indent(suites)
    return bytes(ElementTree.tostring(suites, encoding="utf-8", xml_declaration=True)) + b"\n"


def _add(parent: Element, tag: str, body: str = "", /, **attributes: str) -> Element:
    """XML cannot hold most control characters even as escapes, so they are spelled out."""
    element = SubElement(parent, tag, {name: printable(value) for name, value in attributes.items()})
    element.text = printable(body) or None
    return element


def _properties(review: Review) -> Iterator[tuple[str, str]]:
    yield from (("verdict", review.verdict.lower()), ("source", review.source), ("pin", review.pin_state))
    if review.report:
        yield from (("sha256", review.report.sha256), ("quarantined", str(review.counts.quarantined)))
    yield from ((f"guard {guard.name}", guard.outcome) for guard in review.guards)
    yield from ((f"sealed split {split.name}", split.state) for split in review.sealed)


def _lane_faults(review: Review) -> list[Finding]:
    """A failing run always differs from its pin, so drift needs no test of its own there."""
    implied = {"Drifted"} if any(finding.label == FAILED for finding in review.blockers) else set()
    if _cases_show_every_reason(review):
        implied.add(FAILED)
    return [finding for finding in review.blockers if finding.label not in implied]


def _cases_show_every_reason(review: Review) -> bool:
    report, counts = review.report, review.counts
    if report is None or review.secret & report.by_split.keys():
        return False
    by_declines = sum(
        _forbids_declines(review, split) and report.by_split[split].declined > 0
        for split in review.short_splits
    )
    shown = bool(counts.wrong) + bool(counts.error) + by_declines
    # Wrong answers and errors lower coverage too, and in a split with no decline they alone explain it.
    shown += sum(
        not part.declined and part.n > 0 for part in map(report.by_split.__getitem__, review.short_splits)
    )
    return shown == len(failure_reasons(report.header, report.by_split))


def _forbids_declines(review: Review, split: str) -> bool:
    return review.report is not None and review.report.header.floor(split) == 1


def _detail(review: Review, finding: Finding) -> str:
    guards = review.guards if finding.label == "Unsound" else []
    return "\n".join(
        [finding.text, *(f"{guard.name}: {text}" for guard in guards for text in guard.problems)]
    )


def _add_case(suite: Element, review: Review, row: Row) -> None:
    test = _add(suite, "testcase", classname=f"{review.name}.{row.split}", name=row.id)
    if row.outcome == "correct":
        return
    gold, answer, why = case_text.gold(row), case_text.answer(row), case_text.why(review, row)
    message = case_text.cut(f"{row.outcome}: {why or f'gold {gold}, answer {answer}'}", 300)
    if row.outcome == "quarantined" or (
        row.outcome == "declined" and not _forbids_declines(review, row.split)
    ):
        _add(test, "skipped", message=message)
        return
    facts = {"input": case_text.text_or_json(row.input), "gold": gold, "answer": answer}
    body = "\n".join(
        f"{name}: {case_text.cut(value, _MOST_CHARACTERS)}"
        for name, value in (facts | {"served": row.served, "why": why}).items()
        if value
    )
    _add(test, "error" if row.outcome == "error" else "failure", body, type=row.outcome, message=message)
