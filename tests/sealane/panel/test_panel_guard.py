import itertools
import random
from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sealane.panel import (
    Attestation,
    InputError,
    Measurement,
    SigningKey,
    VerificationDelegationGuard,
    VerificationPolicy,
    VerificationSet,
    Verifier,
    subsets,
)

KEY, STRANGER = SigningKey(b"k" * 32), SigningKey(b"s" * 32)
KINDS = ("data_sources", "methods", "infrastructure")
seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)


def bare(name, confidence=1, evidence="PRIMARY", confirms=True):
    return Verifier(name, evidence, confidence, confirms)


def attested(name, confidence=1, evidence="PRIMARY", confirms=True, key=KEY, **sources):
    lists = {kind: [f"{name}'s {kind}"] for kind in KINDS} | sources
    return Verifier(name, evidence, confidence, confirms, Attestation(name, **lists).signed(key))


def matrix(ids, correlation, skill=None, key=KEY):
    rows = [[1 if one == other else correlation for other in ids] for one in ids]
    return Measurement(list(ids), skill or [2] * len(ids), rows, 1, 50, 50).signed(key)


def weigh(verifiers, least=2, primaries=1, trusted=(KEY.public_key,), claim="claim", **rest):
    panel = VerificationSet(claim, verifiers, **rest)
    return VerificationDelegationGuard(trusted).evaluate_verification(
        panel, VerificationPolicy(least, primaries)
    )


def strength(verifiers, **rest):
    return weigh(verifiers, **rest).effective_verification_strength


@pytest.mark.parametrize(
    ("verifiers", "least", "primaries", "expected"),
    [
        ([attested("a"), attested("b")], 2, 2, ("STRONG", "PROCEED", 2)),
        ([bare(f"v{n}") for n in range(10)], 2, 1, ("CORRELATED", "HALT", 1)),
        ([bare("a"), bare("b")], 1, 2, ("CORRELATED", "HALT", 1)),
        ([attested("a"), attested("b"), bare("c")], 3, 1, ("CORRELATED", "HALT", 2)),
        ([attested("a", 0.8, "SECONDARY"), attested("b", 0.8, "INFERENCE")], 1, 0, ("WEAK", "HALT", 0.6)),
        ([attested(name, 1, "SECONDARY") for name in "abcd"], 2, 1, ("WEAK", "HALT", 2)),
        ([attested("a", 0), attested("b", 1, "SECONDARY")], 0.5, 1, ("WEAK", "HALT", 0.5)),
        ([bare("a")], 1, 1, ("SINGLE", "PROCEED", 1)),
        ([bare("a")], 2, 1, ("SINGLE", "HALT", 1)),
        ([bare("a", 1, "SECONDARY")], 0.5, 1, ("SINGLE", "HALT", 0.5)),
        ([bare("a", 1, "SECONDARY", False)], 0, 0, ("SINGLE", "HALT", 0)),
        ([], 0, 0, ("WEAK", "HALT", 0)),
        ([attested("a"), attested("b"), bare("c", 0, confirms=False)], 2, 1, ("WEAK", "HALT", 2)),
        ([attested("a"), attested("b", 1, "SECONDARY", False)], 1, 1, ("STRONG", "PROCEED", 1)),
        ([attested("a", 0.7), attested("b", 0.1)], 0.8, 1, ("STRONG", "PROCEED", 0.8)),
        ([attested("a", 0.1), attested("b", 0.2)], 0.1 + 0.2, 1, ("WEAK", "HALT", 0.3)),
    ],
)
def test_verdict_directive_and_strength(verifiers, least, primaries, expected):
    manifest = weigh(verifiers, least, primaries)
    found = (manifest.verdict.split("_")[0], manifest.directive, manifest.effective_verification_strength)
    assert found == expected
    assert manifest.raw_verifier_count == len(verifiers)
    assert bool(manifest.reasons) == (manifest.directive == "HALT")


def test_one_independent_subset_must_meet_both_minimums():
    others = [attested("a", 1, "SECONDARY", methods=["m"]), attested("b", 1, "SECONDARY")]
    apart = weigh([bare("primary", 0.1), *others], least=1)
    assert apart.reasons == ["each minimum can be met, but no one independent subset meets both"]
    together = weigh([attested("primary", 0.4, methods=["m"]), *others], least=0.9)
    assert together.directive == "PROCEED"
    assert together.receipts["effective_strength"]["strongest_subset"] == ["a", "b"]
    assert together.receipts["effective_strength"]["subset_meeting_policy"] == ["b", "primary"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("spelling", ["Big Model 4", " big  model\t4 ", "BIG-MODEL_4", "ｂig\u200bmodel4"])
def test_a_shared_source_is_found_however_it_is_spelled(kind, spelling):
    manifest = weigh([attested("a", **{kind: ["big model 4"]}), attested("b", **{kind: ["x", spelling]})])
    assert manifest.effective_verification_strength == 1
    assert manifest.receipts["independence"]["shared"] == [
        {"kind": kind, "name": "bigmodel4", "verifier_ids": ["a", "b"]}
    ]
    assert manifest.receipts["correlation_matrix"]["matrix"] == [[1, 1], [1, 1]]


def test_names_that_differ_in_their_numbers_differ():
    assert strength([attested("a", methods=["m 1 11"]), attested("b", methods=["m 11 1"])]) == 2


GENUINE = attested("b").attestation


@pytest.mark.parametrize(
    ("attestation", "why"),
    [
        (None, "has no attestation"),
        (replace(GENUINE, key="", signature=""), "not signed"),
        (GENUINE.signed(STRANGER), "not trusted"),
        (replace(GENUINE.signed(STRANGER), key=KEY.public_key), "altered or forged"),
        (replace(GENUINE, methods=["another"]), "altered or forged"),
        (attested("c").attestation, 'signed for "c"'),
        (replace(attested("c").attestation, verifier_id="b"), "altered or forged"),
        (replace(GENUINE, methods=[]).signed(KEY), "lists no methods"),
    ],
)
def test_a_doubtful_attestation_buys_no_independence(attestation, why):
    manifest = weigh([attested("a"), replace(bare("b"), attestation=attestation)])
    assert (manifest.effective_verification_strength, manifest.directive) == (1, "HALT")
    assert why in manifest.receipts["independence"]["verifiers"][1]["why_not"]
    assert why in manifest.notes[0]


@pytest.mark.parametrize(
    "verifier",
    [
        *(attested("a", **{kind: ["The Draft"]}) for kind in KINDS),
        attested("a", key=STRANGER, data_sources=["the draft"]),
        bare("the-draft"),
    ],
)
def test_resting_on_the_claims_own_source_counts_nothing(verifier):
    manifest = weigh([verifier], least=0.1, claim_sources=["the draft"])
    assert (manifest.effective_verification_strength, manifest.independent_primary_count) == (0, 0)
    assert "claim's own source" in manifest.notes[0]


TRIO = [attested(name) for name in "abc"]


@pytest.mark.parametrize(
    ("correlation", "expected", "primaries"),
    [
        (matrix("abc", 0), 3, 3),
        (matrix("abc", 0.05), 3 / 1.1, 3),
        (matrix("abc", 0.5), 1.5, 1),
        (matrix("abc", 1), 1, 1),
        (matrix("ab", 0), 2, 2),
        (matrix("abc", 0, skill=[2, 1, 0]), 1.25, 1),
        (matrix("abc", 0, skill=[0, 0, 0]), 0, 0),
    ],
)
def test_a_measured_matrix_lowers_strength_and_primaries(correlation, expected, primaries):
    manifest = weigh(TRIO, correlation=correlation)
    assert manifest.effective_verification_strength == pytest.approx(expected)
    assert manifest.independent_primary_count == primaries


def test_a_matrix_of_no_correlation_keeps_an_exact_threshold():
    panel = [attested("a", 0.7), attested("b", 0.1)]
    assert weigh(panel, 0.8, 2, correlation=matrix("ab", 0)).directive == "PROCEED"


def test_a_matrix_cannot_stand_in_for_attestations():
    assert strength([bare(name) for name in "abc"], correlation=matrix("abc", 0)) == 1


@pytest.mark.parametrize(
    ("correlation", "why"),
    [
        (matrix("abc", 0, key=STRANGER), "not trusted"),
        (replace(matrix("abc", 1), matrix=matrix("abc", 0).matrix), "altered or forged"),
        (replace(matrix("abc", 0), skill=[3, 3, 3]), "altered or forged"),
        (replace(matrix("xyz", 0), verifier_ids=list("abc")), "altered or forged"),
        (replace(matrix("abc", 0), signature=""), "not signed"),
    ],
)
def test_a_doubtful_matrix_halts(correlation, why):
    manifest = weigh(TRIO, least=1, correlation=correlation)
    assert (manifest.effective_verification_strength, manifest.directive) == (1, "HALT")
    assert why in manifest.receipts["correlation_matrix"]["why_refused"]


def test_the_digest_moves_with_every_input():
    a, b = attested("a"), bare("b")
    manifests = [
        weigh([a, b]),
        weigh([a, b], claim="other"),
        weigh([a, b], least=3),
        weigh([a, b], primaries=0),
        weigh([a, b], trusted=[KEY.public_key, STRANGER.public_key]),
        weigh([a, b], claim_sources=["unused"]),
        weigh([a, b], correlation=matrix("ab", 0)),
        weigh([a, b], correlation=matrix("ab", 0.1)),
        weigh([a, bare("c")]),
        weigh([a, bare("b", 0.9)]),
        weigh([a, bare("b", evidence="INFERENCE")]),
        weigh([a, bare("b", confirms=False)]),
        weigh([attested("a", methods=["other"]), b]),
        weigh([replace(a, attestation=replace(a.attestation, signature="0" * 128)), b]),
    ]
    assert len({manifest.manifest_digest for manifest in manifests}) == len(manifests)


def test_the_digest_ignores_order_and_the_spelling_of_numbers():
    one = weigh(
        [attested("a", 1, methods=["m", "n"]), bare("b", 0)],
        claim_sources=["x", "y"],
        trusted=[KEY.public_key, STRANGER.public_key],
        correlation=matrix("ab", 0.2, skill=[1, 2]),
    )
    other = weigh(
        [bare("b", -0.0), attested("a", 1.0, methods=["n", "m"])],
        least=2.0,
        claim_sources=["y", "x"],
        trusted=[STRANGER.public_key, KEY.public_key],
        correlation=matrix("ba", 0.2, skill=[2, 1]),
    )
    assert one == other


@pytest.mark.parametrize(
    "build",
    [
        lambda: bare("a", float("nan")),
        lambda: VerificationPolicy(float("inf"), 1),
        lambda: Attestation("a", "one string"),
        lambda: VerificationDelegationGuard(KEY.public_key),
        lambda: VerificationSet("claim", [{"verifier_id": "a"}]),
        lambda: VerificationSet("claim", [], correlation=[[1]]),
        lambda: VerificationSet("claim", [bare(f"v{n}") for n in range(1001)]),
        lambda: Verifier("a", "PRIMARY", 1, True, {"methods": ["m"]}),
        lambda: Measurement(["a", "b"], [1, 1], [[1, 0], [0.5, 1]], 1, 1, 1),
        lambda: Measurement(["a", "b"], [1, 1], [[1, -0.5], [-0.5, 1]], 1, 1, 1),
        lambda: Measurement(["a", "b"], [1, 1], [[0.5, 0], [0, 1]], 1, 1, 1),
        lambda: Measurement(["a", "b"], [1], [[1, 0], [0, 1]], 1, 1, 1),
    ],
)
def test_bad_input_from_python_is_refused(build):
    with pytest.raises(InputError):
        build()


def test_large_plain_panels_are_searched_in_full():
    manifest = weigh([attested(f"v{n}", methods=[f"m{n // 3}"]) for n in range(300)])
    assert manifest.effective_verification_strength == 100
    assert manifest.receipts["effective_strength"]["exact"]


def test_a_search_out_of_budget_says_so_and_gives_a_real_subset(monkeypatch):
    monkeypatch.setattr(subsets, "BUDGET", 100)
    rings = [
        attested(f"v{ring}.{n}", methods=[f"{ring}.{n}", f"{ring}.{(n + 1) % 5}"])
        for ring in range(8)
        for n in range(5)
    ]
    manifest = weigh(rings)
    receipt = manifest.receipts["effective_strength"]
    assert not receipt["exact"]
    assert "understated" in manifest.notes[-1]
    assert len(receipt["strongest_subset"]) == manifest.effective_verification_strength == 16
    assert is_independent([each for each in rings if each.verifier_id in receipt["strongest_subset"]])


def is_independent(subset):
    return all(
        one.attestation
        and other.attestation
        and not any(
            set(getattr(one.attestation, kind)) & set(getattr(other.attestation, kind)) for kind in KINDS
        )
        for one, other in itertools.combinations(subset, 2)
    )


def random_panel(rng, size):
    def verifier(name):
        word = (
            rng.randint(0, 10) / 10,
            rng.choice(["PRIMARY", "SECONDARY", "INFERENCE"]),
            rng.random() < 0.9,
        )
        sources = {kind: rng.sample("abcdefghijklmnop", rng.randint(1, 2)) for kind in KINDS}
        return attested(name, *word, **sources) if rng.random() < 0.85 else bare(name, *word)

    return [verifier(f"v{n}") for n in range(size)]


def random_matrix(rng, panel):
    ids = [each.verifier_id for each in panel]
    return matrix(ids, rng.choice([0, 0.3, 1]), skill=[rng.randint(0, 3) for _ in ids])


@st.composite
def panels(draw):
    rng = random.Random(draw(st.integers(0, 10**6)))
    panel = random_panel(rng, rng.randint(1, 9))
    return panel, random_matrix(rng, panel) if draw(st.booleans()) else None


@seeded
@given(panels())
def test_strength_and_directive_match_a_search_of_every_subset(case):
    panel, _ = case
    weight = {"PRIMARY": 1, "SECONDARY": Fraction(1, 2), "INFERENCE": Fraction(1, 4)}
    confirming = [each for each in panel if each.confirms and each.confidence]
    scores = [
        (
            sum(Fraction(str(each.confidence)) * weight[each.evidence_class] for each in subset),
            sum(each.evidence_class == "PRIMARY" for each in subset),
        )
        for size in range(len(confirming) + 1)
        for subset in itertools.combinations(confirming, size)
        if is_independent(subset)
    ]
    manifest = weigh(confirming, least=1, primaries=1)
    assert manifest.effective_verification_strength == float(max(total for total, _ in scores))
    assert manifest.independent_primary_count == max(heads for _, heads in scores)
    assert (manifest.directive == "PROCEED") == any(total >= 1 and heads for total, heads in scores)


@seeded
@given(panels())
def test_a_clone_adds_nothing(case):
    panel, correlation = case
    original = panel[0].attestation
    for attestation in (None, original, original and replace(original, verifier_id="clone").signed(KEY)):
        clone = replace(panel[0], verifier_id="clone", attestation=attestation)
        assert strength([*panel, clone], correlation=correlation) == strength(panel, correlation=correlation)


@seeded
@given(panels())
def test_a_confirming_verifier_never_lowers_strength_or_halts(case):
    (newcomer, *panel), correlation = case
    before = weigh(panel, least=0.8, correlation=correlation)
    after = weigh([*panel, replace(newcomer, confirms=True)], least=0.8, correlation=correlation)
    assert after.effective_verification_strength >= before.effective_verification_strength
    assert (before.directive, after.directive) != ("PROCEED", "HALT")


@seeded
@given(panels(), st.randoms(use_true_random=False))
def test_order_is_irrelevant(case, rng):
    panel, correlation = case
    assert weigh(rng.sample(panel, len(panel)), correlation=correlation) == weigh(
        panel, correlation=correlation
    )


@seeded
@given(panels())
def test_a_matrix_never_raises_strength(case):
    panel, correlation = case
    assert strength(panel, correlation=correlation) <= strength(panel)
