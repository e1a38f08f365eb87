"""Each guard and check of the two word-problem lanes, with its fault planted."""

import json
import tomllib
from dataclasses import fields, replace
from pathlib import Path
from types import SimpleNamespace
from typing import get_args

import pytest

from lanes.constraint_oracle import guards as constraint_guards
from lanes.constraint_oracle import off_serving, setups
from lanes.verified_serving import guards, source_scan
from lanes.verified_serving.poisons import PROBLEM, each_obligation_matters, poisons
from lanes.verified_serving.replies import reply_is_proved
from sealane import verified
from serving import verify
from serving.word_problems import answer, producer, proof
from serving.word_problems.setup import Family

LANES = Path(__file__).parents[2] / "lanes"
SETUP = {
    "unknowns": {"c": {"unit": "chicken", "domain": "count"}, "w": {"unit": "cow", "domain": "count"}},
    "constraints": ["c + w = 20", "2*c + 4*w = 58"],
    "asked": ["c"],
}
SAME_ANSWER = SETUP | {"constraints": ["c + w = 20", "c - w = 2"]}
CASE = {"id": "farm", "input": PROBLEM, "setup": SETUP, "gold": ["11"]}
OBLIGATIONS = [field.name for field in fields(verified.SERVING_OBLIGATION)]


def problems(guard, cases=(CASE,)):
    return list(guard("split", list(cases)))


@pytest.mark.parametrize(
    "guard",
    [
        setups.gold_setups_are_well_formed,
        constraint_guards.gold_backed_proofs_stay_off_serving,
        guards.no_poison_is_served,
        each_obligation_matters,
        guards.the_gate_is_a_kill_switch,
        guards.traces_replay,
        source_scan.one_route_to_verified,
    ],
)
def test_guards_pass_on_sound_code(guard):
    assert problems(guard, [CASE, {"id": "odd", "input": {"handle": 1}, "setup": None}]) == []


def test_a_right_answer_from_a_wrong_reading_is_wrong():
    reply = answer.decide(PROBLEM)
    assert setups.same_setup(CASE, reply) is None
    assert "wrong reading" in setups.same_setup(CASE, reply | {"trace": {"setup": SAME_ANSWER}})
    assert "cannot be compared" in setups.same_setup(CASE, {"answer": ["11"]})
    assert "no problem" in setups.same_setup(CASE | {"setup": None}, reply)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda reply: reply.update(status="answered"), "exactly when"),
        (lambda reply: reply.update(served="11"), "exactly when"),
        (lambda reply: reply.update(status="answered", served="11 [Verified]"), "exactly when"),
        (lambda reply: reply.update(answer=["9"]), "not the one that the trace proves"),
        (lambda reply: reply["trace"].update(independent_setup=SAME_ANSWER), "wrong reading"),
        (lambda reply: reply["trace"].update(derivation=[]), "does not replay"),
        (lambda reply: reply.update(trace=verify.decide(f"{PROBLEM} ")["trace"]), "another problem"),
        (lambda reply: reply.update(served=reply["served"].splitlines()[0]), "does not show"),
        (lambda reply: [reply["trace"].pop(key) for key in ("words", "independent_words")], "the words"),
    ],
)
def test_the_check_catches_an_unproved_reply(edit, message):
    reply = verify.decide(PROBLEM, **guards.GATE_ON)
    assert reply_is_proved(CASE, reply) is None
    edit(reply)
    assert message in reply_is_proved(CASE, reply)


@pytest.mark.parametrize("case", [{"id": "a", "input": ""}, CASE | {"setup": SETUP | {"asked": ["c*w"]}}])
def test_a_missing_or_malformed_gold_setup_is_caught(case):
    assert len(problems(setups.gold_setups_are_well_formed, [case])) == 1


def test_an_off_serving_proof_is_verified_and_never_served():
    attempt = off_serving.produce_off_serving(PROBLEM, SETUP)
    result = verified.evaluate_verification(attempt.proof, verified.OFF_SERVING_OBLIGATION)
    assert verified.disclosure_for_verification(result).is_verified
    assert verify.serve(attempt, guards.GATE_ON)["decline"] == "unproven"
    assert off_serving.produce_off_serving(PROBLEM, SAME_ANSWER).reason == "readers_disagree"


def test_a_gold_backed_producer_that_says_gold_free_is_caught(monkeypatch):
    monkeypatch.setattr(off_serving, "prove", lambda *reads, gold_free: proof.prove(*reads, gold_free=True))
    assert problems(constraint_guards.gold_backed_proofs_stay_off_serving)


@pytest.mark.parametrize("obligation", OBLIGATIONS)
def test_a_contract_that_forgets_an_obligation_serves_its_poison(monkeypatch, obligation):
    findings = verified._findings
    monkeypatch.setattr(verified, "_findings", lambda proof: findings(proof) | {obligation: True})
    expected = [f"served: {name}" for name, poison in poisons().items() if poison.stopped_by == obligation]
    assert expected
    assert problems(guards.no_poison_is_served) == expected


def test_a_proof_that_ignores_the_words_serves_its_poison(monkeypatch):
    monkeypatch.setattr(proof, "differences", lambda *readings: iter(()))
    assert problems(guards.no_poison_is_served) == ["served: one shape, tied to other words"]


def test_a_poison_that_something_else_stops_is_caught(monkeypatch):
    fixtures = poisons()
    fixtures["a contradiction"] = replace(
        fixtures["a fired boundary"], stopped_by="requires_contradiction_clear"
    )
    monkeypatch.setattr("lanes.verified_serving.poisons.poisons", lambda: fixtures)
    assert problems(each_obligation_matters) == [
        "relaxing requires_contradiction_clear does not let its poison through"
    ]


@pytest.mark.parametrize("gate", [lambda config: True, lambda config: bool(*config.values())])
def test_a_lax_gate_is_caught(monkeypatch, gate):
    monkeypatch.setattr(verified, "verified_serving_enabled", gate)
    assert problems(guards.the_gate_is_a_kill_switch)


def test_a_trace_that_does_not_replay_is_caught(monkeypatch):
    reply = verify.decide(PROBLEM)
    reply["trace"]["derivation"].reverse()
    monkeypatch.setattr(verify, "decide", lambda text, **config: reply)
    assert "does not replay" in problems(guards.traces_replay)[0]


def test_a_producer_that_asks_one_reader_twice_is_caught(monkeypatch):
    twin = SimpleNamespace(LINEAGE=producer.aligner.LINEAGE, read=producer.grammar.read)
    monkeypatch.setattr(producer, "aligner", twin)
    assert verify.decide(PROBLEM, **guards.GATE_ON)["status"] == "verified"
    assert "aligner.reader" in problems(guards.traces_replay)[0]


def test_the_readers_that_must_be_heard_are_those_that_must_be_independent():
    declared = tomllib.loads((LANES / "verified_serving/lane.toml").read_text("utf-8"))["readers"]["python"]
    assert declared == [f"{reader.__name__}:read" for reader in guards.READERS.values()]


def test_a_reader_that_raises_is_a_decline_to_the_user_and_a_fault_to_both_lanes(monkeypatch):
    monkeypatch.setattr(producer.grammar, "read", lambda text: [][0])
    monkeypatch.setattr(answer, "read", producer.grammar.read)
    for decide, check in (
        (answer.decide, setups.same_setup),
        (verify.decide, reply_is_proved),
    ):
        reply = decide(PROBLEM)
        assert reply["decline"] == "not_understood"
        assert check(CASE, reply) == "the reader failed: IndexError"


def test_a_bypass_in_serving_code_is_caught(monkeypatch, tmp_path):
    (tmp_path / "shortcut.py").write_text("state = EpistemicState.VERIFIED\n")
    monkeypatch.setattr(source_scan.serving, "__file__", str(tmp_path / "__init__.py"))
    assert "shortcut.py:1" in problems(source_scan.one_route_to_verified)[0]


def split(lane, name):
    return list(map(json.loads, (LANES / lane / "splits" / f"{name}.jsonl").read_text("utf-8").splitlines()))


def test_the_splits_hold_what_the_contracts_say():
    dev, plain = split("constraint_oracle", "dev"), split("verified_serving", "plain")
    assert len(dev) >= 100
    reasons = {"inconsistent", "underdetermined", "negative_quantity", "fractional_count"}
    assert reasons <= {case.get("decline") for case in dev}
    assert set(get_args(Family)) <= {tag for case in plain for tag in case["tags"]}
    golds = {case["id"]: case["gold"] for case in plain}
    assert (
        sum(trap.get("gold") != golds[trap["edit_of"]] for trap in split("verified_serving", "traps")) >= 150
    )
