"""JUnit XML: a test for each case, and a failing one for each fault of the lane that no case shows."""

from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from sealane.base.text import printable
from sealane.gate.status import LaneStatus
from sealane.model.problems import SCORE_KINDS, Kind, Problem
from sealane.model.report import Row
from sealane.render import case_text, summary

_MOST_CHARACTERS = 4000


def junit_file(status: LaneStatus) -> bytes:
    suites = Element("testsuites", name="sealane")
    suite = _add(suites, "testsuite", name=status.name)
    properties = SubElement(suite, "properties")
    for name, value in _properties(status):
        _add(properties, "property", name=name, value=value)
    details = [f"{guard.name}: {text}" for guard in summary.guards(status) for text in guard.problems]
    details += [found.message for found in status.weakenings]
    for finding in summary.findings(status, _lane_faults(status)):
        test = _add(suite, "testcase", classname=status.name, name=f"lane: {finding.label.lower()}")
        _add(
            test,
            "failure",
            "\n".join([finding.text, *details]),
            type=finding.label.lower(),
            message=finding.text,
        )
    for row in status.rows():
        _add_case(suite, status, row)
    if findings := summary.blockers(status) + summary.cautions(status):
        _add(suite, "system-out", "\n".join(f"{finding.label}: {finding.text}" for finding in findings))
    totals = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
    for name, path in totals.items():
        suite.attrib[name] = suites.attrib[name] = str(len(suite.findall(path)))
    if status.run:
        suite.set("timestamp", printable(status.run.sidecar.started.removesuffix("Z")))
        suite.set("time", str(status.run.sidecar.seconds))
    ElementTree.indent(suites)
    return bytes(ElementTree.tostring(suites, encoding="utf-8", xml_declaration=True)) + b"\n"


def _add(parent: Element, tag: str, body: str = "", /, **attributes: str) -> Element:
    """XML cannot hold most control characters even as escapes, so they are spelled out."""
    element = SubElement(parent, tag, {name: printable(value) for name, value in attributes.items()})
    element.text = printable(body) or None
    return element


def _properties(status: LaneStatus) -> Iterator[tuple[str, str]]:
    yield from (
        ("verdict", summary.verdict(status).lower()),
        ("source", summary.source(status)),
        ("pin", status.pin_state),
    )
    if status.report:
        yield "known", str(status.known_count)
        yield from (
            ("sha256", status.report.pinned_form.sha256),
            ("quarantined", str(status.counts.quarantined)),
        )
    yield from ((f"guard {guard.name}", guard.outcome) for guard in summary.guards(status))
    yield from ((f"sealed split {split.name}", split.state) for split in summary.sealed_splits(status))


def _lane_faults(status: LaneStatus) -> list[Problem]:
    """The blockers that no failing case shows. A failing run always differs from its pin, so there drift is shown."""
    report, has_failed = status.report, any(map(status.has, SCORE_KINDS))

    def is_shown(problem: Problem) -> bool:
        if problem.kind is Kind.DRIFTED:
            return has_failed
        if report is None or status.secret & report.by_split.keys():
            return False
        if problem.kind is Kind.BELOW_FLOOR and problem.split:
            # Wrong answers and errors lower coverage too, and in a split with no decline they alone explain it.
            return _forbids_declines(status, problem.split) or not report.by_split[problem.split].declined
        return problem.kind in (Kind.WRONG_ANSWERS, Kind.ERRORS)

    return [problem for problem in status.blockers if not is_shown(problem)]


def _forbids_declines(status: LaneStatus, split: str) -> bool:
    return status.report is not None and status.report.header.floor(split) == 1


def _add_case(suite: Element, status: LaneStatus, row: Row) -> None:
    test = _add(suite, "testcase", classname=f"{status.name}.{row.split}", name=row.id)
    if row.outcome == "correct":
        return
    gold, answer, why = case_text.gold(row), case_text.answer(row), case_text.why(status, row)
    message = case_text.cut(f"{row.outcome}: {why or f'gold {gold}, answer {answer}'}", 300)
    if status.is_known(row):
        _add(
            test,
            "skipped",
            type="pytest.xfail",
            message=f"expected failure, known in the baseline: {message}",
        )
        return
    if row.outcome == "quarantined" or (
        row.outcome == "declined" and not _forbids_declines(status, row.split)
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
