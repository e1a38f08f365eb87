"""The outcome of one case."""

from typing import Any

from msgspec import UNSET

from sealane.data.cases import Case
from sealane.data.compare import exact
from sealane.data.replies import Failure, Reply
from sealane.data.report import Outcome, Row
from sealane.text import brief

SEVERITY: dict[Outcome, int] = {"correct": 0, "quarantined": 0, "declined": 1, "error": 2, "wrong": 3}


def score(
    split: str, case: Case, reply: Reply | Failure, matches: bool | Failure, objection: str | Failure | None
) -> tuple[Row, str | None]:
    """The row, and a note for people that stays out of the pin.

    `matches` is the comparator's word on the answer, and `objection` is the word of the lane's check.
    """
    row = Row(split, case.id, case.input, "error", case.gold, case.decline, case.tags)
    row.expect, row.quarantine = case.expect, case.quarantine
    if isinstance(reply, Failure):
        return row, reply.message
    row.status, row.answer, row.reason = reply.status, reply.answer, reply.reason
    row.served, row.trace = reply.served, reply.trace
    if reply.confidence is not None:
        row.confidence = reply.confidence
    if isinstance(matches, Failure):
        return row, f"the comparator failed: {matches.message}"
    if reply.withheld is not UNSET:
        row.withheld = "correct" if matches else "wrong"
    row.outcome = _against_gold(case, reply, matches)
    if row.outcome == "wrong":
        return row, None
    if isinstance(objection, Failure):
        row.outcome = "error"
        return row, f"the lane's check failed: {objection.message}"
    # A decline of an answerable case is a coverage miss, whatever was expected of the answer.
    if objection is None and case.expect and (reply.answer is not UNSET or case.decline):
        objection = _unmet(case.expect, reply.as_dict(), "")
    if objection is not None:
        row.outcome = "wrong"
    elif case.quarantine:
        row.outcome = "quarantined"
    return row, objection


def _against_gold(case: Case, reply: Reply, matches: bool) -> Outcome:
    if reply.answer is not UNSET:
        return "correct" if matches else "wrong"
    return (
        "correct" if case.decline is True or (case.decline and case.decline == reply.reason) else "declined"
    )


def _unmet(expected: dict[str, Any], actual: dict[str, Any], prefix: str) -> str | None:
    """Objects match by subset, so that a case can fix one field of a trace."""
    for key, wanted in sorted(expected.items()):
        found = actual.get(key)
        if isinstance(wanted, dict) and isinstance(found, dict):
            if problem := _unmet(wanted, found, f"{prefix}{key}."):
                return problem
        elif not exact(found, wanted):
            return f"expected {prefix}{key} {brief(wanted)}, got {brief(found)}"
    return None
