import re
from fractions import Fraction

import pytest
import z3
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from oracles.constraints import UndecidedError, derive
from oracles.linear_expressions import SetupError


def make_setup(constraints, asked=("x",), **domains):
    unknowns = {name: {"unit": "thing", "domain": domain} for name, domain in domains.items()}
    return {
        "unknowns": unknowns or {"x": {"unit": "", "domain": "real"}},
        "constraints": list(constraints),
        "asked": list(asked),
    }


def farm(*asked):
    return make_setup(["hens + goats = 20", "2*hens + 4*goats = 58"], asked, hens="count", goats="count")


def test_answers_follow_the_order_asked():
    assert derive("text", farm("hens", "goats")) == ["11", "9"]
    assert derive("text", farm("goats", "goats - hens", "hens/2", "7")) == ["9", "-2", "5.5", "7"]


@pytest.mark.parametrize(
    ("expression", "answer"),
    [
        ("0", "0"),
        ("100", "100"),
        ("-4.0", "-4"),
        ("4.50", "4.5"),
        ("0.1 + .2", "0.3"),
        ("-1/20", "-0.05"),
        ("1/1024", "0.0009765625"),
        ("4/6", "2/3"),
        ("-7/30", "-7/30"),
        ("12345678901234567890.000000000000000000001", "12345678901234567890.000000000000000000001"),
        ("2 + 3*4", "14"),
        ("10 - 3 - 2", "5"),
        ("12/3/2", "2"),
        ("1/2*(x + 3)", "3"),
        ("-(x - 1)*2 - -1", "1"),
    ],
)
def test_arithmetic_and_spelling_are_exact(expression, answer):
    assert derive("text", make_setup([f"x = {expression}"])) == [answer]


def test_labels_and_python_keywords_are_allowed():
    setup = make_setup(["2*class = 6"], ["class"], **{"class": "count"})
    setup["unknowns"]["class"]["label"] = "pupils in the class"
    assert derive("text", setup) == ["3"]


@pytest.mark.parametrize(
    ("constraints", "domains", "reason"),
    [
        (["x + y = 1", "x + y = 2"], ("real", "real"), "inconsistent"),
        (["x = -0.5", "1 = 2"], ("count", "count"), "inconsistent"),
        (["x + y = 1", "2*x + 2*y = 2"], ("real", "real"), "underdetermined"),
        (["x = -0.5"], ("count", "count"), "underdetermined"),
        (["x + y = 0"], ("count", "count"), "underdetermined"),
        ([], ("real", "real"), "underdetermined"),
        (["x = 1", "y = -1"], ("real", "amount"), "negative_quantity"),
        (["x = 0.5", "y = -1"], ("count", "count"), "negative_quantity"),
        (["x = 1", "y = 0.5"], ("real", "count"), "fractional_count"),
        (["x = -0.5", "y = 1"], ("integer", "real"), "fractional_count"),
    ],
)
def test_declines_come_in_the_order_of_the_contract(constraints, domains, reason):
    assert derive("text", make_setup(constraints, x=domains[0], y=domains[1])) == {"decline": reason}


@pytest.mark.parametrize(("domain", "value"), [("count", "0"), ("integer", "-3"), ("amount", "0.5")])
def test_values_inside_their_domain_are_answered(domain, value):
    assert derive("text", make_setup([f"x = {value}"], x=domain)) == [value]


def test_only_the_length_and_type_of_the_input_matter():
    assert derive("é" * 1200, farm("hens")) == ["11"]
    assert derive("é" * 1201, farm("hens")) == derive("é" * 1201) == {"decline": "too_long"}
    assert derive(["a"] * 1201, farm("hens")) == derive(None) == {"decline": "not_understood"}


def test_a_text_without_a_setup_is_declined():
    assert derive("text") is None


@pytest.mark.parametrize(
    ("constraint", "message"),
    [
        ("x*x = 4", "multiplies unknowns"),
        ("(x - x)*x = 4", "multiplies unknowns"),
        ("1/x = 4", "divides by an unknown"),
        ("x/(2 - 2) = 4", "divides by zero"),
        ("x**2 = 4", "has '*'"),
        ("x >= 4", "has '>'"),
        ("2x = 4", "has 'x'"),
        ("x = 3,000", "has ','"),
        ("x = 1e3", "has 'e3'"),
        ("x = y", "'y', which is not among the unknowns"),
        ("x = print(1)", "'print', which is not among the unknowns"),
        ("x + 1", "exactly one '='"),
        ("x == 1", "exactly one '='"),
        ("x =", "ends where"),
        ("x = (1", "closing bracket"),
        pytest.param("x = " + "(" * 5000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_constraint_is_named(constraint, message):
    with pytest.raises(SetupError, match=re.escape(message)) as caught:
        derive("text", make_setup([constraint]))
    assert constraint in str(caught.value)


@pytest.mark.parametrize(
    ("setup", "message"),
    [
        ([], "must be an object"),
        ({}, "lacks the key 'unknowns'"),
        (farm("hens") | {"gold": ["11"]}, "has the key 'gold'"),
        (farm("hens") | {"unknowns": {}}, "at least one unknown"),
        (farm("hens") | {"unknowns": {"x": {"unit": "hen"}}}, "lacks the key 'domain'"),
        (farm("hens") | {"constraints": "hens = 1"}, "list of strings"),
        (farm(1), "list of strings"),
        (farm(), "at least one expression"),
        (farm("hens*goats"), "not linear"),
        (make_setup([], x="natural"), "has the domain 'natural'"),
        (make_setup([], x=["count"]), "must be text"),
        (make_setup([], **{"2": "real"}), "cannot name an unknown"),
    ],
)
def test_a_malformed_setup_is_an_error_whatever_the_input(setup, message):
    for text in ("text", None):
        with pytest.raises(SetupError, match=message):
            derive(text, setup)


@pytest.mark.parametrize("decided_checks", [0, 1])
def test_no_verdict_from_z3_is_never_taken_for_a_proof(monkeypatch, decided_checks):
    checks = iter([z3.Solver.check] * decided_checks + [lambda solver: z3.unknown])
    monkeypatch.setattr(z3.Solver, "check", lambda solver: next(checks)(solver))
    with pytest.raises(UndecidedError, match="could not decide"):
        derive("text", farm("hens"))


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.tuples(*[st.integers(-9, 9)] * 4), st.tuples(*[st.fractions(-50, 50, max_denominator=40)] * 2))
def test_a_planted_solution_is_recovered(matrix, solution):
    (a, b, c, d), (x, y) = matrix, solution
    assume(a * d != b * c)
    constraints = [f"{a}*x + {b}*y = {a * x + b * y}", f"{c}*x + {d}*y = {c * x + d * y}"]
    answer = derive("text", make_setup(constraints, ["x", "y"], x="real", y="real"))
    assert [Fraction(value) for value in answer] == [x, y]
