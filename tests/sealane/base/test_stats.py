import pytest
from scipy.stats import beta

from sealane.base.stats import cases_needed, percent, upper_bound


@pytest.mark.parametrize(("wrong", "n"), [(0, 1), (0, 32), (1, 2), (3, 100), (99, 100), (40_000, 1_000_000)])
@pytest.mark.parametrize("alpha", [0.05, 0.005])
def test_the_bound_is_clopper_pearson(wrong, n, alpha):
    assert upper_bound(wrong, n, alpha) == pytest.approx(beta.ppf(1 - alpha, wrong + 1, n - wrong), rel=1e-6)


def test_no_evidence_bounds_nothing():
    assert upper_bound(0, 0) == upper_bound(5, 5) == 1


def test_the_figures_that_the_docs_quote():
    assert percent(upper_bound(0, 32)) == "8.9%"
    assert cases_needed(0.01) == 299


def test_a_share_never_rounds_to_all_or_nothing():
    assert (percent(0.99999), percent(0.000003), percent(1), percent(0)) == (
        "99.999%",
        "0.00030%",
        "100%",
        "0%",
    )
