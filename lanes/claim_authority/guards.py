"""The claim lane's guard, and its check of each reply."""

from collections.abc import Iterator
from typing import Any

from serving.claims.corpus import served_corpus
from serving.data_files import DataError

Case = dict[str, Any]


def corpus_is_well_formed(split: str, cases: list[Case]) -> Iterator[str]:
    try:
        served_corpus()
    except DataError as error:
        yield str(error)


def reply_is_accountable(case: Case, reply: dict[str, Any]) -> str | None:
    return _label_problem(case, reply) or _trace_problem(reply)


def _label_problem(case: Case, reply: dict[str, Any]) -> str | None:
    signs = [
        reply.get("answer") == "verified",
        reply.get("status") == "verified",
        "[verified]" in (reply.get("served") or "").lower(),
    ]
    if any(signs) and case.get("gate_on") is not True:
        return (
            'the reply says verified in a gate-off case (a split that opens the gate needs "gate_on": true)'
        )
    if any(signs) and not all(signs):
        return "the state, the status and the served label must say verified together or not at all"
    return None


def _trace_problem(reply: dict[str, Any]) -> str | None:
    trace = reply.get("trace")
    if not isinstance(trace, dict):
        return "the reply has no trace"
    for key, kind in (("family", str), ("evidence_ledger", list), ("authority_path", list)):
        if not isinstance(trace.get(key), kind):
            return f"the trace has no {key}"
    if trace.get("corpus_digest") != served_corpus().digest:
        return "the trace does not carry the corpus digest"
    if trace.get("normative_clearance") != "unassessable":
        return "normative_clearance must be unassessable, since no such check runs"
    asks = trace.get("missing") and (reply.get("served") or "").endswith("?")
    if reply.get("answer") == "undetermined" and not asks:
        return "an undetermined reply must ask for what is missing"
    return None
