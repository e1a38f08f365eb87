import json
from importlib import import_module

import pytest

from sealane.compare.base import Comparator, Mismatch
from sealane.compare.table import COMPARATORS
from sealane.deciders.base import Traits
from sealane.model.schema import DECIDER_KINDS


@pytest.mark.parametrize("name", [name for name in COMPARATORS if name != "judge"])  # It needs options.
def test_each_name_serves_new_a_lane_and_the_audit(project, name):
    value = [4] if name == "set" else 4
    project.lane(f"def decide(x):\n    return {value}\n")
    project.ok("new", "own", "--decider", "app:decide", "--labels", "model-labelled", "--compare", name)
    cases = project.write("cases.jsonl", json.dumps({"input": "a", "gold": value}))
    project.ok("split", "import", cases, "--lane", "own", "--split", "dev")
    project.ok("run", "own")
    project.write("probes.jsonl", json.dumps({"response": "4", "reference": "4", "should_pass": True}))
    audit = project.sealane("verify-reliability", "--verifier", name, "--probes", "probes.jsonl", "--json")
    assert audit.json["verifier"] == name


def test_one_class_adds_a_comparator_with_options_the_input_and_a_reason(project, monkeypatch):
    class Near(Comparator, frozen=True):
        within: int

        def compare(self, pairs, services):
            return [
                abs(answer - gold) <= self.within or Mismatch(f"far for {given}")
                for answer, gold, given in pairs
            ]

    monkeypatch.setitem(COMPARATORS, "near", Near)
    project.lane("def decide(x):\n    return 3 * x\n", contract='compare = { kind = "near", within = 2 }')
    assert "far for 3" in project.sealane("run").out
    assert list(project.outcomes().values()) == ["correct", "correct", "correct", "wrong"]
    project.replace("lanes/demo/lane.toml", "within", "withn")
    assert "unknown key 'contract.compare.withn'. Did you mean 'within'?" in project.sealane("run").err


def test_the_vocabulary_is_held_by_the_lanes_own_comparator(project):
    cases = [{"id": word, "input": word, "gold": "Yes"} for word in ("yes", "NO", "maybe")]
    project.lane(
        "def decide(x):\n    return x\n",
        None,
        cases,
        contract='compare = "same:same"\nanswers = ["Yes", "No"]',
    )
    project.write(
        "lanes/demo/same.py", "def same(answer, gold):\n    return answer.lower() == gold.lower()\n"
    )
    project.sealane("run")
    assert project.outcomes() == {"yes": "correct", "NO": "wrong", "maybe": "error"}


@pytest.mark.parametrize("kind", DECIDER_KINDS)
def test_each_decider_kind_declares_its_traits(kind):
    assert isinstance(import_module(f"sealane.deciders.{kind}").KIND.traits, Traits)
