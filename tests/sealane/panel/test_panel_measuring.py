import itertools

import numpy as np
import pytest
from scipy.optimize import nnls

from sealane.panel import InputError, measure
from sealane.panel.optimum import best_separation

LABELS = np.arange(40_000) % 3 == 0


def noisy(seed, error_rate=0.2):
    return LABELS ^ (np.random.default_rng(seed).random(len(LABELS)) < error_rate)


def test_ten_clones_count_as_one():
    assert measure(LABELS, {f"v{n}": noisy(0) for n in range(10)}).effective_count == 1


def test_three_independent_verifiers_and_seven_copies_count_as_three():
    three = {name: noisy(seed) for seed, name in enumerate("abc")}
    ten = measure(LABELS, three | {f"copy{n}": three["a"] for n in range(7)})
    assert ten.effective_count == pytest.approx(3, abs=0.1)
    assert ten.effective_count == pytest.approx(measure(LABELS, three).effective_count)


def test_skill_and_correlation_of_a_worked_example():
    # With the added item, each class has 4, and each verifier errs on 1 or 2 of them.
    found = measure([1, 1, 1, 0, 0, 0], {"a": [1, 1, 1, 0, 0, 0], "b": [1, 1, 0, 0, 0, 0]})
    assert found.skill == pytest.approx([0.5 / (3 / 16) ** 0.5, 0.25 / (7 / 32) ** 0.5])
    assert found.matrix[0][1] == pytest.approx((5 / 32) / (3 / 16 * 7 / 32) ** 0.5)


def test_perfect_verifiers_show_no_independence():
    assert measure(LABELS, {"a": LABELS, "b": LABELS}).effective_count == 1


@pytest.mark.parametrize("useless", [~LABELS, np.ones_like(LABELS), np.zeros_like(LABELS), noisy(1, 0.8)])
def test_a_verifier_without_skill_adds_nothing(useless):
    assert measure(LABELS, {"useless": useless}).effective_count == 0
    assert measure(LABELS, {"good": noisy(0), "useless": useless}).effective_count == 1


def test_errors_that_avoid_each_other_earn_no_bonus():
    at = np.arange(len(LABELS))
    found = measure(LABELS, {"a": LABELS ^ (at % 5 == 0), "b": LABELS ^ (at % 5 == 1)})
    assert found.matrix[0][1] == 0
    assert 1.99 < found.effective_count <= 2


def test_the_order_of_items_and_verifiers_is_irrelevant():
    a, b = noisy(0), noisy(1, 0.3)
    assert measure(LABELS, {"a": a, "b": b}) == measure(LABELS[::-1], {"b": b[::-1], "a": a[::-1]})


@pytest.mark.parametrize(
    ("labels", "verdicts", "why"),
    [
        ([True, True], {"a": [True, False]}, "both true and false"),
        ([], {"a": []}, "both true and false"),
        ([True, False], {}, "1 to 100 verifiers"),
        ([True, False], {"a": [True]}, "one verdict for each"),
        ([True, False], {"a": [True, "false"]}, "true or false"),
        ([True, False], {"a": [True, float("nan")]}, "true or false"),
    ],
)
def test_bad_verdicts_are_refused(labels, verdicts, why):
    with pytest.raises(InputError, match=why):
        measure(labels, verdicts)


@pytest.mark.parametrize("rank", [2, 5, 30])
def test_the_optimum_matches_scipy_on_regular_and_singular_matrices(rank):
    rng = np.random.default_rng(rank)
    for _ in range(50):
        factors = rng.random((rank, 12)) ** 4
        factors /= np.linalg.norm(factors, axis=0)
        target = rng.random(rank)
        weights, _ = nnls(factors, target)
        skill = factors.T @ target
        assert best_separation(skill, factors.T @ factors) == pytest.approx(skill @ weights, rel=1e-7)


def test_the_optimum_of_an_indefinite_matrix_matches_a_search_of_every_support():
    rng = np.random.default_rng(0)
    indefinite = 0
    for _ in range(60):
        matrix = np.corrcoef(rng.normal(size=(7, 4))).clip(0, 1)
        skill = 0.5 + rng.random(7) / 2
        indefinite += np.linalg.eigvalsh(matrix)[0] < -1e-6
        best = 0
        for size in range(1, 8):
            for support in map(list, itertools.combinations(range(7), size)):
                part = matrix[np.ix_(support, support)]
                weights = np.linalg.lstsq(part, skill[support])[0]
                if (weights > 0).all():
                    best = max(best, (weights @ skill[support]) ** 2 / (weights @ part @ weights))
        assert best_separation(skill, matrix) == pytest.approx(best)
    assert indefinite > 10
