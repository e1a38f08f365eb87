"""The guards that run the serving path: poisons, the kill switch and replay."""

from collections.abc import Iterator
from typing import Any

from lanes.constraint_oracle.guards import SAMPLE_SIZE
from lanes.constraint_oracle.setups import Case
from lanes.verified_serving.poisons import PROBLEM, poisons, valid_attempt
from lanes.verified_serving.replies import LABEL
from serving import verify
from serving.word_problems.aligner import reader as aligner
from serving.word_problems.grammar import reader as grammar
from serving.word_problems.reading import is_too_long, read_within_limits, traced
from serving.word_problems.replay import ReplayError, replay

READERS = {"": grammar, "independent_": aligner}  # those of lane.toml, by the prefix of their keys in a trace
GATE_ON = {"verified_serving_enabled": True}
OFF_VALUES = (False, None, "true", "True", "on", 1, 1.0, [True], {"enabled": True})


def _is_labelled(reply: dict[str, Any]) -> bool:
    return reply.get("status") == "verified" or LABEL in reply.get("served", "")


def no_poison_is_served(split: str, cases: list[Case]) -> Iterator[str]:
    if not _is_labelled(verify.serve(valid_attempt(), GATE_ON)):
        yield "a valid proof is not served with the label, so the poisons show nothing"
    for name, poison in poisons().items():
        reply = verify.serve(poison.attempt, GATE_ON)
        if _is_labelled(reply) or "answer" in reply:
            yield f"served: {name}"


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
        reading = traced(read_within_limits(reader.read, text), prefix)
        if any(trace.get(part) != value for part, value in reading.items()):
            yield f"the trace does not hold the reading that {reader.__name__} gives"
