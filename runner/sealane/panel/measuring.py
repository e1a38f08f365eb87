"""From verdicts on labelled items to each verifier's skill, their error correlations and their count."""

from collections.abc import Iterable, Mapping

from sealane.base.errors import InputError
from sealane.base.text import brief
from sealane.panel.model import Measurement, check_items, measured_ids

# Linear algebra libraries differ in the last few bits, and those must not reach a signed document.
DIGITS = 12


def measure(labels: Iterable[bool], verdicts: Mapping[str, Iterable[bool]]) -> Measurement:
    """`labels` says which items are really true, and `verdicts` which of them each verifier accepted."""
    import numpy as np

    from sealane.panel.optimum import best_separation

    ids = sorted(measured_ids(list(verdicts)))
    truth = np.array(_booleans(labels, "labels"), dtype=bool)
    columns = [_booleans(verdicts[each], f"the verdicts of {brief(each)}") for each in ids]
    if any(len(column) != len(truth) for column in columns):
        raise InputError(f"every verifier needs one verdict for each of the {len(truth):,} labels")
    if truth.all() or not truth.any():
        raise InputError("skill cannot be measured without both true and false items. Add some of each.")
    wrong = truth[:, None] != np.array(columns, dtype=bool).T

    margin, covariance = np.ones(len(ids)), np.zeros((len(ids), len(ids)))
    for in_class in (truth, ~truth):
        # One item that all get wrong: a few items without a shared error do not prove independence.
        errors = np.vstack([wrong[in_class], np.ones(len(ids))])
        size, totals = len(errors), errors.sum(axis=0)
        margin -= totals / size
        # Whole counts are exact, so the order of the items cannot change a digit.
        covariance += (size * (errors.T @ errors) - np.outer(totals, totals)) / size**2 / 2

    # No deviation means wrong on every item. Such a verifier has no skill, and any divisor shows that.
    deviation = np.sqrt(covariance.diagonal())
    deviation[deviation == 0] = 1
    skill = (margin / deviation).clip(0).round(DIGITS)
    matrix = (covariance / np.outer(deviation, deviation)).clip(0, 1).round(DIGITS)
    np.fill_diagonal(matrix, 1)
    count = best_separation(skill / skill.max(), matrix) if skill.any() else 0.0
    return Measurement(
        ids, skill.tolist(), matrix.tolist(), round(count, DIGITS), int(truth.sum()), int((~truth).sum())
    )


def _booleans(values: Iterable[bool], field: str) -> tuple[bool, ...]:
    given = check_items(values, field)
    for value in given:
        if value not in (True, False):
            raise InputError(f"{field} must be true or false, not {brief(value)}")
    return given
