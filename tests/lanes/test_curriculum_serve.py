import itertools
import json
import random
from collections import Counter
from pathlib import Path

import pytest

from lanes.curriculum_serve import generate, guards
from oracles.curriculum import derive
from serving.curriculum.subjects import Curricula
from serving.curriculum.turn import answer

SPLITS = Path(guards.__file__).with_name("splits")
GUARDS = (guards.provenance, guards.anti_recall, guards.reachable_stays_unknown)


def read(split):
    return [json.loads(line) for line in (SPLITS / f"{split}.jsonl").read_text().splitlines()]


def problems(cases):
    return [message for guard in GUARDS for message in guard("mine", cases)]


def result(reply):
    return reply.get("answer") or reply["decline"]


@pytest.mark.parametrize("split", sorted(path.stem for path in SPLITS.glob("*.jsonl")))
def test_each_split_is_sound_and_served(split):
    cases = read(split)
    assert problems(cases) == []
    for case in cases:
        assert result(answer(case["input"])) == case.get("gold", case.get("decline")), case["id"]


def test_the_physics_split_has_its_stated_mix():
    tags = Counter(tag for case in read("physics") for tag in case["tags"])
    assert tags == {"taught": 13, "composition": 5, "near_miss": 4, "anti_recall": 5, "refusal": 5}


@pytest.mark.parametrize(
    ("question", "fields", "message"),
    [
        ("force cause acceleration", {"chain_ids": ["phys-99"]}, "'phys-99', which is not a ratified row"),
        ("heat cause melting", {"chain_ids": ["phys-16"]}, "'phys-16', which is not a ratified row"),
        ("force cause acceleration", {"chain_ids": ["bio-01"]}, "not a ratified row of physics"),
        ("force cause acceleration", {"chain_ids": "phys-01"}, "must be a list"),
        ("force cause acceleration", {"tags": ["anti_recall"]}, "its gold is entailed"),
        ("water dissolve oil", {"tags": ["anti_recall"], "gold": "refuted"}, "its gold is refuted"),
        ("ice float", {"tags": ["anti_recall"], "decline": True}, "it must ask"),
        ("force cause motion", {"gold": "entailed"}, "chains are not composed"),
        ("motion cause force", {"tags": ["composition"], "gold": "unknown"}, "is tagged composition"),
    ],
)
def test_a_planted_fault_is_caught(question, fields, message):
    (problem,) = problems([*read("physics"), {"id": "planted", "input": f"Does {question}?", **fields}])
    assert "planted" in problem
    assert message in problem


def test_one_probe_three_times_is_not_three_and_the_message_says_what_to_add():
    spellings = ("Does gravity cause weight?", "does gravity cause weight", "Does  GRAVITY cause weight ?")
    (problem,) = problems([{"id": text, "input": text, "tags": ["anti_recall"]} for text in spellings])
    assert "has 1 different" in problem
    assert '"tags": ["anti_recall"]' in problem


def test_a_malformed_curriculum_is_a_finding_of_every_guard(tmp_path, monkeypatch):
    (tmp_path / "bad.jsonl").write_text("\n{")
    monkeypatch.setattr(guards, "served_curricula", lambda: Curricula(tmp_path))
    assert ["bad.jsonl:2" in problem for problem in problems(read("physics"))] == [True] * len(GUARDS)


@pytest.mark.parametrize(
    ("question", "trace", "fields", "message"),
    [
        ("Does the build pass?", {"claimed": True}, {}, "should have passed on"),
        ("Does force cause motion?", {"claimed": False}, {}, "should have claimed"),
        ("Does force cause motion?", {"composer_enabled": False}, {}, "should have passed on"),
        ("Does force cause motion?", {"verdict": "entailed"}, {}, "the trace's verdict"),
        (
            "Does force cause motion?",
            {},
            {"served": "No. It does not."},
            "does not say what the verdict says",
        ),
        ("Does force cause motion?", {}, {"served": None}, "exactly when the turn is claimed"),
        ("Does force cause motion?", {}, {"trace": None}, "must record"),
    ],
)
def test_the_check_catches_a_composer_out_of_bounds(question, trace, fields, message):
    reply = answer(question, curriculum_serving_enabled=True)
    reply["reason"] = reply.get("decline")
    assert guards.composer_keeps_its_bounds({}, reply) is None
    reply["trace"].update(trace)
    assert message in guards.composer_keeps_its_bounds({}, reply | fields)


def test_generated_cases_are_seeded_sound_and_agree_with_the_oracle():
    first, second = (list(itertools.islice(generate.cases(random.Random(1)), 2000)) for _ in range(2))
    assert first == second
    assert problems([{"id": "generated", **case} for case in first]) == []
    results = [result(answer(case["input"])) for case in first]
    assert results == [result(derive(case["input"])) for case in first]
    assert len(set(results)) == 8
