"""JUnit XML: a test for each case, and a failing one for each fault of the lane that no case shows."""

from collections import Counter
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.sax.saxutils import quoteattr

from sealane.base.text import printable
from sealane.gate.status import LaneStatus
from sealane.model.problems import SCORE_KINDS, Kind, Problem
from sealane.model.report import Row
from sealane.render import case_text, readiness, summary

_MOST_CHARACTERS = 4000


def junit_file(status: LaneStatus) -> Iterator[bytes]:
    """Written a test at a time, so that no lane is too large for it."""
    faults = list(_fault_tests(status))
    results = Counter(_result(status, row) for row in status.rows())
    totals = {
        "tests": str(results.total() + len(faults)),
        "failures": str(results["failure"] + len(faults)),
        "errors": str(results["error"]),
        "skipped": str(results["skipped"]),
    }
    seconds = status.run.sidecar.seconds if status.run else 0
    when = {"timestamp": status.run.sidecar.started.removesuffix("Z")} if status.run else {}
    yield b"<?xml version='1.0' encoding='utf-8'?>\n"
    yield _opening("testsuites", name="sealane", **totals, time=str(seconds))
    yield b"  " + _opening("testsuite", name=status.name, **totals, **when, time=str(seconds))
    properties = Element("properties")
    for name, value in _properties(status):
        properties.append(_element("property", name=name, value=value))
    yield from map(_written, (properties, *faults))
    # Cases are not timed one by one, so each has an even share of the run.
    share = f"{seconds / max(results.total(), 1):.6f}"
    yield from (_written(_case_test(status, row, share)) for row in status.rows())
    if findings := summary.blockers(status) + summary.cautions(status):
        yield _written(_element("system-out", "\n".join(f"{each.label}: {each.text}" for each in findings)))
    yield b"  </testsuite>\n</testsuites>\n"


def _element(tag: str, body: str = "", /, **attributes: str) -> Element:
    """XML cannot hold most control characters even as escapes, so they are spelled out."""
    element = Element(tag, {name: printable(value) for name, value in attributes.items()})
    element.text = printable(body) or None
    return element


def _opening(tag: str, /, **attributes: str) -> bytes:
    pairs = "".join(f" {name}={quoteattr(printable(value))}" for name, value in attributes.items())
    return f"<{tag}{pairs}>\n".encode()


def _written(element: Element) -> bytes:
    ElementTree.indent(element, level=2)
    return f"    {ElementTree.tostring(element, encoding='unicode')}\n".encode()


def _fault_tests(status: LaneStatus) -> Iterator[Element]:
    details = [f"{guard.name}: {text}" for guard in summary.guards(status) for text in guard.problems]
    details += [found.message for found in status.weakenings]
    for finding in summary.findings(status, _lane_faults(status)):
        label, body = finding.label.lower(), "\n".join([finding.text, *details])
        test = _element("testcase", classname=status.name, name=f"lane: {label}", time="0")
        test.append(_element("failure", body, type=label, message=finding.text))
        yield test


def _properties(status: LaneStatus) -> Iterator[tuple[str, str]]:
    yield from (
        ("verdict", summary.verdict(status).lower()),
        ("source", summary.source(status)),
        ("pin", status.pin_state),
        ("verify", readiness.verifies(status).text),
        ("release", readiness.releases(status).text),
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
        if report is None or status.mask.covers(report):
            return False
        if problem.kind is Kind.BELOW_FLOOR and problem.split:
            # Wrong answers and errors lower coverage too, and in a split with no decline they alone explain it.
            return _forbids_declines(status, problem.split) or not report.by_split[problem.split].declined
        return problem.kind in (Kind.WRONG_ANSWERS, Kind.ERRORS)

    return [problem for problem in status.blockers if not is_shown(problem)]


def _forbids_declines(status: LaneStatus, split: str) -> bool:
    return status.report is not None and status.report.header.floor(split) == 1


def _result(status: LaneStatus, row: Row) -> str | None:
    """The tag of the element that says how a case's test ended. None when it passed."""
    if row.outcome == "correct":
        return None
    is_allowed = row.outcome == "declined" and not _forbids_declines(status, row.split)
    if is_allowed or row.outcome == "quarantined" or status.is_known(row):
        return "skipped"
    return "error" if row.outcome == "error" else "failure"


def _case_test(status: LaneStatus, row: Row, seconds: str) -> Element:
    test = _element("testcase", classname=f"{status.name}.{row.split}", name=row.id, time=seconds)
    if not (result := _result(status, row)):
        return test
    why = case_text.why(status, row)
    message = why or "gold {}, answer {}".format(*case_text.gold_and_answer(row, 120))
    message = case_text.cut(f"{row.outcome}: {message}", 300)
    if status.is_known(row):
        message = f"expected failure, known in the baseline: {message}"
        test.append(_element(result, type="pytest.xfail", message=message))
    elif result == "skipped":
        test.append(_element(result, message=message))
    else:
        gold, answer = case_text.gold_and_answer(row, _MOST_CHARACTERS)
        asked, served, why = (
            case_text.visible(case_text.cut(text, _MOST_CHARACTERS))
            for text in (case_text.text_or_json(row.input), row.served or "", why)
        )
        facts = {"input": asked, "gold": gold, "answer": answer, "served": served, "why": why}
        body = "\n".join(f"{name}: {value}" for name, value in facts.items() if value)
        test.append(_element(result, body, type=row.outcome, message=message))
    return test
