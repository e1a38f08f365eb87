from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oracles.constraints import derive
from serving.word_problems.notation import NotationError, from_json, number_text, to_json
from serving.word_problems.solver import Solution, Unsolved, solve

seeded = settings(derandomize=True, max_examples=120, deadline=None, database=None)


def stated(*constraints, domain="count", asked=("a", "b")):
    unknowns = {name: {"unit": "", "domain": domain} for name in "ab"}
    return {"unknowns": unknowns, "constraints": list(constraints), "asked": list(asked)}


def test_a_solution_shows_its_work():
    solution = solve(from_json(stated("a + b = 20", "2*a + 4*b = 58", asked=["b", "a/2", "a/3"])))
    assert solution.answer == ["9", "5.5", "11/3"]
    assert solution.values == {"a": 11, "b": 9}
    assert solution.steps == ("(1) a = -b + 20", "(2) b = 9", "so a = 11")


@pytest.mark.parametrize(
    ("constraints", "reason"),
    [
        (["a = 1", "a = 2"], "inconsistent"),
        (["a = -1"], "underdetermined"),
        (["a = -1", "2*b = 1"], "negative_quantity"),
        (["a = 1", "2*b = 1"], "fractional_count"),
    ],
)
def test_declines_are_tested_in_the_contracts_order(constraints, reason):
    assert solve(from_json(stated(*constraints))).reason == reason


def test_a_malformed_setup_is_not_solved():
    setup = from_json(stated("a = 1", "b = 2"))
    for edit in ({"asked": ()}, {"unknowns": setup.unknowns[:1]}, {"unknowns": setup.unknowns * 2}):
        assert solve(replace(setup, **edit)) == Unsolved("not_understood")


@seeded
@given(
    st.lists(st.tuples(*[st.integers(-3, 4)] * 3), min_size=1, max_size=3),
    st.sampled_from(["count", "integer", "amount", "real"]),
)
def test_the_solver_agrees_with_the_oracle(rows, domain):
    data = stated(*(f"{a}*a + {b}*b = {c}" for a, b, c in rows), domain=domain)
    outcome = solve(from_json(data))
    mine = outcome.answer if isinstance(outcome, Solution) else {"decline": outcome.reason}
    assert mine == derive("A problem.", data)


@pytest.mark.parametrize("text", ["0", "-4", "4.5", "-0.05", "100", "0.0625", "2/3", "-7/6"])
def test_numbers_take_the_contracts_form(text):
    assert number_text(Fraction(text)) == text


@seeded
@given(st.fractions(), st.fractions(), st.fractions())
def test_notation_round_trips_exactly(a, b, c):
    setup = from_json(stated(f"{a}*a - ({b})*(b + 0.1) = {c}"))
    assert setup.constraints[0].left.constant == -b / 10
    assert from_json(to_json(setup)) == setup


@pytest.mark.parametrize(
    "constraint",
    [
        *(
            "a*b = 1",
            "1/a = 1",
            "a/0 = 1",
            "a**2 = 1",
            "a//2 = 1",
            "c = 1",
            "a = 1e3",
            "a = 0x10",
            "a = True",
        ),
        *("a == 1", "a < 1", "a =", "2a = 1", "abs(a) = 1", "a.real = 1", "a = '1'", "a = 1\0", "a = ٣"),
        pytest.param(f"a = {'(' * 400}1{')' * 400}", id="deep"),
        pytest.param(f"a = {'-' * 990}b*a", id="signs"),
        pytest.param(f"a = {'9' * 5000}", id="long"),
    ],
)
def test_what_is_not_a_linear_constraint_is_refused(constraint):
    with pytest.raises(NotationError):
        from_json(stated(constraint))


@pytest.mark.parametrize(
    "data",
    [
        None,
        {},
        stated() | {"answer": 1},
        stated() | {"unknowns": ["a"]},
        stated() | {"asked": "a"},
        stated(domain="whole"),
        stated(domain=["count"]),
    ],
)
def test_what_is_not_a_setup_is_refused(data):
    with pytest.raises(NotationError):
        from_json(data)
