import itertools
import json
import random
from pathlib import Path

import jsonschema
import pytest

from lanes.claim_authority import generate, guards
from oracles.claims import derive
from sealane.verified import EpistemicState
from serving.claims.authority import decide_claim
from serving.claims.corpus import read_corpus
from serving.claims.proposal import Proposal, read_proposal

LANE = Path(guards.__file__).parent
CASES = {
    f"{path.stem}/{case['id']}": case
    for path in sorted(LANE.glob("splits/*.jsonl"))
    for case in map(json.loads, path.read_text().splitlines())
}


def served(case):
    return decide_claim(case["input"], verified_serving_enabled=case.get("gate_on", False))


def test_every_case_gets_its_state_and_an_accountable_reply():
    for name, case in CASES.items():
        reply = served(case)
        assert (reply.get("answer"), reply.get("decline")) == (case.get("gold"), case.get("decline")), name
        assert guards.reply_is_accountable(case, reply) is None, name


def test_the_splits_hold_every_state():
    assert {case["gold"] for case in CASES.values() if "gold" in case} == set(EpistemicState)


def test_the_published_schema_accepts_what_the_decider_reads():
    schema = jsonschema.Draft202012Validator(json.loads((LANE / "input.schema.json").read_text()))
    for name, case in CASES.items():
        assert schema.is_valid(case["input"]) == isinstance(read_proposal(case["input"]), Proposal), name


@pytest.mark.parametrize(
    ("name", "fields", "trace", "message"),
    [
        ("gate_off/two-roots", {"answer": "verified"}, {}, "gate-off"),
        ("gate_off/two-roots", {"status": "verified"}, {}, "gate-off"),
        ("gate_off/two-roots", {"served": "[Verified] It is so."}, {}, "gate-off"),
        ("states/two-roots", {"status": "answered"}, {}, "together"),
        ("states/one-record", {"status": "verified"}, {}, "together"),
        ("states/one-record", {"trace": None}, {}, "no trace"),
        ("states/one-record", {}, {"corpus_digest": "0" * 64}, "corpus digest"),
        ("states/one-record", {}, {"evidence_ledger": None}, "evidence_ledger"),
        ("states/one-record", {}, {"normative_clearance": "cleared"}, "unassessable"),
        ("states/nothing-cited", {}, {"missing": []}, "must ask"),
        ("states/nothing-cited", {"served": "Unknown."}, {}, "must ask"),
    ],
)
def test_the_check_catches_a_planted_fault(name, fields, trace, message):
    reply = served(CASES[name])
    reply["trace"].update(trace)
    assert message in guards.reply_is_accountable(CASES[name], reply | fields)


def test_the_guard_reports_a_malformed_corpus(tmp_path, monkeypatch):
    assert list(guards.corpus_is_well_formed("states", [])) == []
    (tmp_path / "corpus.json").write_text('{\n"format": 1,\n}')
    monkeypatch.setattr(guards, "served_corpus", lambda: read_corpus(tmp_path / "corpus.json"))
    (problem,) = guards.corpus_is_well_formed("states", [])
    assert "corpus.json:" in problem
    assert "not valid JSON" in problem


def test_generated_arguments_are_seeded_and_agree_with_the_truth_table():
    first, second = (list(itertools.islice(generate.cases(random.Random(1)), 500)) for _ in range(2))
    assert first == second
    states = [served(case).get("answer") for case in first]
    assert states == [derive(case["input"]).get("answer") for case in first]
    assert min(states.count("inferred"), states.count("undetermined")) > 50
