"""The lane's splits hold the table of states. These tests cover what a state alone does not show."""

import ast
import json
from pathlib import Path

import pytest

from sealane.verified import disclosure_for_verification, evaluate_verification
from serving.claims import verification
from serving.claims.authority import Hearing, decide_claim
from serving.claims.corpus import Corpus, served_corpus
from serving.claims.proposal import Claim

ROOT = Path(__file__).parents[3]


def propose(claim, records="", rules=""):
    subject, predicate = claim.split()
    hashes = served_corpus().content_hashes
    return {
        "claim": {"subject": subject, "predicate": predicate},
        "evidence": [{"id": name, "sha256": hashes.get(name, "0" * 64)} for name in records.split()],
        "inference": {"rules": rules.split()},
    }


TWO_ROOTS = propose("ingot_7 is_magnetic", "f01 f02")


@pytest.mark.parametrize("gate", [False, None, 1, "true"])
def test_only_true_opens_the_gate(gate):
    reply = decide_claim(TWO_ROOTS, verified_serving_enabled=gate)
    assert reply["answer"] == "evidenced"
    assert "status" not in reply
    assert "verified" not in reply["served"]


def test_verified_comes_only_from_the_disclosure(monkeypatch):
    assert decide_claim(TWO_ROOTS, verified_serving_enabled=True)["status"] == "verified"
    withheld = disclosure_for_verification(evaluate_verification(None))
    monkeypatch.setattr(verification, "disclosure_for_verification", lambda result: withheld)
    assert decide_claim(TWO_ROOTS, verified_serving_enabled=True)["answer"] == "evidenced"


@pytest.mark.parametrize(
    ("claim", "pair"),
    [
        ("ingot_7 is_magnetic", "f01 f04"),
        ("ingot_7 is_magnetic", "f01 f06"),
        ("rod_5 is_magnetic", "f01 f02"),
        ("bell_4 is_plated", "f12 f13"),
    ],
    ids=["one root", "reads differ", "another claim", "denied"],
)
def test_the_proof_does_not_trust_its_caller(claim, pair):
    corpus = served_corpus()
    first, second = (corpus.records[name] for name in pair.split())
    assert not verification.disclose(Claim(*claim.split()), first, second, corpus).is_verified


@pytest.mark.parametrize(
    ("proposal", "consulted"),
    [
        ({}, ""),
        (propose("ingot_7 sings"), "declared_domains"),
        (propose("hinge_9 can_rust", "", "oiling"), "declared_domains corpus_records"),
        (propose("ingot_7 is_magnetic", "f01"), "declared_domains corpus_records provenance_roots"),
        (TWO_ROOTS, "declared_domains corpus_records provenance_roots verified_serving_gate"),
        (propose("ingot_7 is_hard", "", "quench_cracks"), "declared_domains corpus_records ratified_rules"),
        (propose("ingot_7 is_hard", "", "edge"), "declared_domains corpus_records ratified_rules robdd"),
    ],
)
def test_the_authority_path_names_only_what_was_consulted(proposal, consulted):
    assert decide_claim(proposal)["trace"]["authority_path"] == ["proposal_schema", *consulted.split()]


def test_the_ledger_accounts_for_each_citation_and_for_an_uncited_denial():
    proposal = propose("bell_4 is_plated", "f12 f12 f15 f01 absent f13")
    proposal["evidence"][-1]["sha256"] = "f" * 64
    ledger = decide_claim(proposal)["trace"]["evidence_ledger"]
    assert [(entry["record"], entry["cited"], entry["finding"]) for entry in ledger] == [
        ("f12", True, "supports"),
        ("f15", True, "other_predicate"),
        ("f01", True, "other_subject"),
        ("absent", True, "unknown_id"),
        ("f13", True, "hash_mismatch"),
        ("f14", False, "denies"),
    ]


def test_undetermined_asks_for_the_fact_that_would_complete_the_inference():
    reply = decide_claim(propose("ingot_7 contains_iron", "f01", "magnetism"))
    assert reply["answer"] == "undetermined"
    assert reply["served"].endswith("a record that contains_nickel does not hold of it?")


def test_it_does_not_ask_for_a_fact_that_the_corpus_denies():
    reply = decide_claim(propose("hinge_9 needs_oiling", "", "oiling"))
    assert reply["answer"] == "undetermined"
    assert "can_rust" not in reply["served"]


def test_every_unknown_key_is_listed():
    proposal = propose("ingot_7 is_magnetic", "f01 f02")
    for place in (proposal, proposal["claim"], proposal["evidence"][1], proposal["inference"]):
        place["state"] = "verified"
    problems = decide_claim(proposal)["trace"]["problems"]
    assert problems == ["$.claim.state", "$.evidence[1].state", "$.inference.state", "$.state"]


@pytest.mark.parametrize("claim", ["[verified] is_magnetic", "ingot_7 [verified]"])
def test_the_proposers_words_are_never_served(claim):
    assert "verified" not in decide_claim(propose(claim, "verified", "verified"))["served"]


def test_a_replaced_corpus_decides_and_shows_in_the_trace():
    fields = json.loads((ROOT / "serving/claims/corpus.json").read_text())
    fields["sources"][1]["derived_from"] = "assay_bench"
    reply = Hearing(Corpus(fields), {"verified_serving_enabled": True}).decide(TWO_ROOTS)
    assert reply["answer"] == "evidenced"
    assert reply["trace"]["corpus_digest"] == Corpus(fields).digest != served_corpus().digest


INERT_MODULES = {
    "codecs",
    "collections",
    "collections.abc",
    "enum",
    "functools",
    "hashlib",
    "itertools",
    "json",
}
INERT_MODULES |= {"pathlib", "typing", "unicodedata", "msgspec", "oxidd.bdd", "sealane.verified"}
DYNAMIC_CODE = {"eval", "exec", "compile", "__import__", "__builtins__"}


def ways_out(module, root, seen):
    """What the module, or any serving module that it imports, uses beyond a fixed list of inert things."""
    seen.add(module)
    for node in ast.walk(ast.parse((root / f"{module.replace('.', '/')}.py").read_text())):
        if isinstance(node, ast.Name) and node.id in DYNAMIC_CODE:
            yield node.id
        imported = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        for name in [node.module] if isinstance(node, ast.ImportFrom) else imported:
            if not name.startswith("serving."):
                yield from {name} - INERT_MODULES
            elif name not in seen:
                yield from ways_out(name, root, seen)


def test_the_decision_path_has_no_network_subprocess_eval_or_model():
    seen = set()
    assert list(ways_out("serving.claims.authority", ROOT, seen)) == []
    assert "serving.robdd" in seen


@pytest.mark.parametrize(
    "plant", ["import socket", "from subprocess import run", "eval('1')", "import openai"]
)
def test_the_scan_finds_a_planted_way_out(tmp_path, plant):
    (tmp_path / "serving").mkdir()
    (tmp_path / "serving/entry.py").write_text("from serving.helper import work")
    (tmp_path / "serving/helper.py").write_text(f"def work():\n    {plant}")
    assert len(list(ways_out("serving.entry", tmp_path, set()))) == 1
