import pytest

from serving.word_problems.notation import from_json
from serving.word_problems.proof import prove
from serving.word_problems.reading import Reading


def reading(lineage, constraints, asked="b", **domains):
    unknowns = {name: {"domain": domain} for name, domain in domains.items()}
    return Reading(lineage, from_json({"unknowns": unknowns, "constraints": constraints, "asked": [asked]}))


@pytest.mark.parametrize("order", [1, -1])
def test_a_substituted_unknown_must_still_keep_to_its_domain(order):
    kept = reading("one", ["a = b - 9", "a + b = 5"], a="count", b="count")
    substituted = reading("another", ["2*b - 9 = 5"], b="count")
    attempt = prove("text", *[kept, substituted][::order], gold_free=True)
    assert attempt.proof.primary_read_digest == attempt.proof.independent_read_digest
    assert (attempt.answer, attempt.reason) == (None, "readers_disagree")


@pytest.mark.parametrize(("domain", "answer"), [("count", None), ("real", ["-2"])])
def test_there_is_no_negative_number_of_things(domain, answer):
    facts = ["a + b = 20", "a - b = 2"]
    readings = [reading(name, facts, "b - a", a=domain, b=domain) for name in ("one", "another")]
    attempt = prove("text", *readings, gold_free=True)
    assert (attempt.answer, attempt.proof.boundary_clear) == (answer, answer is not None)


def test_a_setup_with_no_signature_proves_nothing():
    names = dict.fromkeys("abcdefghijklm", "count")
    readings = [reading(name, [f"{n} = 1" for n in names], **names) for name in ("one", "another")]
    attempt = prove("text", *readings, gold_free=True)
    assert (attempt.answer, attempt.proof.primary_read_digest) == (None, None)
