import ast
import re
import sys
from dataclasses import FrozenInstanceError, fields, replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from sealane import verified
from sealane.verified import (
    OFF_SERVING_OBLIGATION,
    SERVING_OBLIGATION,
    DisclosureClaim,
    EpistemicState,
    VerificationProof,
    VerificationResult,
    VerificationVerdict,
    disclosure_for_verification,
    evaluate_verification,
    verified_serving_enabled,
)

PROOF = VerificationProof(
    source_problem_digest="source",
    primary_reader_lineage="grammar",
    independent_reader_lineage="aligner",
    primary_read_digest="read",
    independent_read_digest="read",
    derivation_digest="derivation",
    bound_slots_digest="slots",
    back_substitution_digest="check",
    boundary_clear=True,
    contradiction_clear=True,
    limitation=None,
    gold_free=True,
)
TEXT_FIELDS = [field.name for field in fields(PROOF) if field.name.endswith(("_digest", "_lineage"))]
OBLIGATIONS = [field.name for field in fields(SERVING_OBLIGATION)]


def is_verified(proof, obligation=SERVING_OBLIGATION):
    return disclosure_for_verification(evaluate_verification(proof, obligation)).is_verified


def test_a_whole_proof_is_verified():
    result = evaluate_verification(PROOF)
    assert (result.verdict, result.failed_obligations) == (VerificationVerdict.VERIFIED, ())
    assert disclosure_for_verification(result) == (EpistemicState.VERIFIED, DisclosureClaim.VERIFIED)


@pytest.mark.parametrize("blank", [None, "", " \n", 7, True, b"digest", ["digest"]])
@pytest.mark.parametrize("field", TEXT_FIELDS)
def test_a_blank_or_malformed_field_fails_one_obligation(field, blank):
    result = evaluate_verification(replace(PROOF, **{field: blank}))
    assert result.verdict is VerificationVerdict.NOT_VERIFIED
    assert len(result.failed_obligations) == 1


@pytest.mark.parametrize("value", [False, None, 1, "true"])
@pytest.mark.parametrize("flag", ["boundary_clear", "contradiction_clear", "gold_free"])
def test_a_flag_must_be_the_boolean_true(flag, value):
    assert evaluate_verification(replace(PROOF, **{flag: value})).failed_obligations == (f"requires_{flag}",)


@pytest.mark.parametrize(
    "edit",
    [
        {"limitation": ""},
        {"limitation": False},
        {"independent_reader_lineage": " Grammar "},
        {"independent_reader_lineage": "gram mar\u200b"},
        {"independent_read_digest": "another"},
        {"primary_read_digest": "", "independent_read_digest": ""},
        {"primary_read_digest": None, "independent_read_digest": None},
    ],
)
def test_near_misses_are_not_verified(edit):
    assert not is_verified(replace(PROOF, **edit))


def test_every_failed_obligation_is_listed():
    empty = VerificationProof(**dict.fromkeys(vars(PROOF), ""))
    assert list(evaluate_verification(empty).failed_obligations) == OBLIGATIONS


@pytest.mark.parametrize("proof", [None, vars(PROOF), SimpleNamespace(**vars(PROOF))])
def test_what_is_not_a_proof_is_not_verified(proof):
    assert evaluate_verification(proof).failed_obligations == ("requires_proof",)


def test_a_proof_is_frozen_and_is_not_gold_free_unless_it_says_so():
    silent = VerificationProof(**{key: value for key, value in vars(PROOF).items() if key != "gold_free"})
    assert not is_verified(silent)
    assert is_verified(silent, OFF_SERVING_OBLIGATION)
    with pytest.raises(FrozenInstanceError):
        silent.gold_free = True


@pytest.mark.parametrize("proof", [None, replace(PROOF, gold_free=False), replace(PROOF, limitation="open")])
def test_a_forged_result_discloses_nothing(proof):
    forged = VerificationResult(VerificationVerdict.VERIFIED, (), proof)
    assert disclosure_for_verification(forged) == (EpistemicState.UNDETERMINED, DisclosureClaim.NONE)


@pytest.mark.parametrize("result", [None, VerificationVerdict.VERIFIED, PROOF])
def test_what_is_not_a_result_discloses_nothing(result):
    assert not disclosure_for_verification(result).is_verified


def test_a_weakened_obligation_changes_the_verdict_and_never_the_disclosure():
    proof = replace(PROOF, boundary_clear=False)
    weakened = replace(SERVING_OBLIGATION, requires_boundary_clear=False)
    assert evaluate_verification(proof, weakened).verdict is VerificationVerdict.VERIFIED
    assert not is_verified(proof, weakened)


def test_only_an_explicit_false_waives_a_requirement():
    assert not is_verified(
        replace(PROOF, gold_free=False), replace(SERVING_OBLIGATION, requires_gold_free=None)
    )
    with pytest.raises(TypeError, match="SERVING_OBLIGATION"):
        evaluate_verification(PROOF, None)


@pytest.mark.parametrize("wrap", [dict, SimpleNamespace])
@pytest.mark.parametrize("value", [True, False, None, "true", 1, 1.0, [True]])
def test_the_gate_is_on_only_for_true(wrap, value):
    assert verified_serving_enabled(wrap(verified_serving_enabled=value)) is (value is True)


@pytest.mark.parametrize("config", [None, {}, True, "verified_serving_enabled", [], {"verified": True}])
def test_a_missing_or_malformed_config_is_off(config):
    assert verified_serving_enabled(config) is False


def test_the_module_imports_only_the_standard_library():
    nodes = list(ast.walk(ast.parse(Path(verified.__file__).read_text())))
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    assert modules
    assert {module.split(".")[0] for module in modules} <= sys.stdlib_module_names


def test_the_documented_example_prints_what_the_page_says(capsys):
    page = (Path(__file__).parents[2] / "docs" / "verified.md").read_text(encoding="utf-8")
    code, output = re.search(r"```python\n(.*?)```\s+```text\n(.*?)```", page, re.DOTALL).groups()
    exec(code, {})
    assert capsys.readouterr().out == output
