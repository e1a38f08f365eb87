"""Comparators with options go through the verifier audit."""

import pytest

from sealane.reliability import ReliabilityHarness
from support.calls import labelled

NEAR = """
def near(answer, gold, input, within):
    return type(answer) is type(input) and abs(answer - gold) <= within
"""


def audit(project, table, golds):
    labelled(project, NEAR, list(enumerate(golds, 1)), contract=f"compare = {{ {table} }}")
    return ReliabilityHarness().evaluate_lane("demo", workspace=project.root)


@pytest.mark.parametrize(
    ("table", "golds"),
    [
        (
            'kind = "text", any_of = true, ignore = ["articles", "punctuation"]',
            [["The Who", "b"], ["1.5"], ["A"], ["42"]],
        ),
        ('kind = "number", tolerance = 0.01', [19.99, 0.25, 7, 0]),
        ('kind = "number", relative_tolerance = 1e-6, any_of = true', [[10**8, 3], [2.5]]),
        (
            'kind = "json", ignore = ["id"], unordered = true, tolerance = 0.01',
            [{"id": 1, "a": [1, 2]}, '{"a": "x"}', [3]],
        ),
        ('kind = "set", any_of = true', [[[1, 2], [3]], [["a"]]]),
        ('kind = "math", any_of = true', [["1/2", "3"], ["7"]]),
        ('kind = "app:near", within = 0', [10, 20]),
    ],
)
def test_a_sound_table_passes(project, table, golds):
    assert audit(project, table, golds).failures() == []


@pytest.mark.parametrize("table", ['kind = "number", tolerance = 50', 'kind = "app:near", within = 1'])
def test_a_loose_table_fails(project, table):
    assert "sensitivity" in {
        failure.mode for failure in audit(project, table, [10, 200]).failures() if failure.hard
    }
