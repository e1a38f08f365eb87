"""The verified lane's guards, and its check of the two readings, the label and the trace of each reply."""

from collections.abc import Iterator
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import serving
from lanes.constraint_oracle.guards import SAMPLE_SIZE, Case, reader_fault, reading_problem
from lanes.verified_serving.poisons import PROBLEM, poisons, valid_attempt
from lanes.verified_serving.source_scan import scan_tree
from sealane.verified import SERVING_OBLIGATION, evaluate_verification
from serving import verify
from serving.word_problems.aligner import reader as aligner
from serving.word_problems.grammar import reader as grammar
from serving.word_problems.proof import traced
from serving.word_problems.reading import Reading, is_too_long, read_within_limits
from serving.word_problems.replay import ReplayError, replay

LABEL = "[verified]"
READERS = {"": grammar, "independent_": aligner}  # those of lane.toml, by the prefix of their keys in a trace
GATE_ON = {"verified_serving_enabled": True}
OFF_VALUES = (False, None, "true", "True", "on", 1, 1.0, [True], {"enabled": True})


def reply_is_proved(case: Case, reply: dict[str, Any]) -> str | None:
    served = reply.get("served") or ""
    is_verified = reply.get("status") == "verified"
    if served.startswith(LABEL) != is_verified or served.lower().count(LABEL) != is_verified:
        return f"the status is verified exactly when the text starts with {LABEL}"
    answered = reply.get("answer") is not None
    if not answered and reply.get("status") != "ask":
        return reader_fault(reply)
    return (
        reading_problem(case, reply, "setup")
        or reading_problem(case, reply, "independent_setup")
        or (_proof_problem(case, reply) if answered else None)
    )


def _proof_problem(case: Case, reply: dict[str, Any]) -> str | None:
    trace = reply["trace"]
    try:
        replay(trace)
    except ReplayError as error:
        return str(error)
    if trace.get("bound_slots", {}).get("asked") != reply["answer"]:
        return "the answer is not the one that the trace proves"
    if isinstance(case["input"], str) and trace["source"] != case["input"]:
        return "the trace proves another problem"
    return None


def _is_labelled(reply: dict[str, Any]) -> bool:
    return reply.get("status") == "verified" or LABEL in reply.get("served", "")


def no_poison_is_served(split: str, cases: list[Case]) -> Iterator[str]:
    if not _is_labelled(verify.serve(valid_attempt(), GATE_ON)):
        yield "a valid proof is not served with the label, so the poisons show nothing"
    for name, poison in poisons().items():
        reply = verify.serve(poison.attempt, GATE_ON)
        if _is_labelled(reply) or "answer" in reply:
            yield f"served: {name}"


def each_obligation_matters(split: str, cases: list[Case]) -> Iterator[str]:
    fixtures = poisons().values()
    for name in (field.name for field in fields(SERVING_OBLIGATION)):
        relaxed = replace(SERVING_OBLIGATION, **{name: False})
        proofs = [poison.attempt.proof for poison in fixtures if poison.stopped_by == name]
        if not proofs or any(evaluate_verification(proof, relaxed).failed_obligations for proof in proofs):
            yield f"relaxing {name} does not let its poison through"


def the_gate_is_a_kill_switch(split: str, cases: list[Case]) -> Iterator[str]:
    proved = valid_attempt()
    for value in OFF_VALUES:
        if _is_labelled(verify.serve(proved, {"verified_serving_enabled": value})):
            yield f"a valid proof is served with the label when the gate is {value!r}"
        if _is_labelled(verify.decide(PROBLEM, verified_serving_enabled=value)):
            yield f"a problem is answered with the label when the gate is {value!r}"
    for case in cases[:SAMPLE_SIZE]:
        on, off = verify.decide(case["input"], **GATE_ON), verify.decide(case["input"])
        if _is_labelled(off):
            yield f"case {case.get('id')}: the label is served by default"
        if any(on.get(part) != off.get(part) for part in ("answer", "decline", "trace")):
            yield f"case {case.get('id')}: the gate changes more than the label"


def traces_replay(split: str, cases: list[Case]) -> Iterator[str]:
    """A sample, from its text on and with the case named. The check replays every answer from its readings."""
    for case in cases[:SAMPLE_SIZE]:
        trace = verify.decide(case["input"], ask_serving_enabled=True)["trace"]
        if isinstance(case["input"], str) and not is_too_long(case["input"]):
            yield from (f"case {case.get('id')}: {problem}" for problem in _unheard(case["input"], trace))
        try:
            if "proof" in trace:
                replay(trace)
        except ReplayError as error:
            yield f"case {case.get('id')}: {error}"


def _unheard(text: str, trace: dict[str, Any]) -> Iterator[str]:
    """Two independent readers are worth nothing unless the serving path really asks both."""
    for prefix, reader in READERS.items():
        reading = traced(Reading(reader.LINEAGE, read_within_limits(reader.read, text)), prefix)
        if any(trace.get(part) != value for part, value in reading.items()):
            yield f"the trace does not hold the reading that {reader.__name__} gives"


def one_route_to_verified(split: str, cases: list[Case]) -> Iterator[str]:
    yield from scan_tree(Path(serving.__file__).parent, is_serving=True)
