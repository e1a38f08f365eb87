"""The forms of numbers and units, and input that is no problem at all."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from serving.word_problems.aligner.reader import read
from serving.word_problems.aligner.scanner import scan
from serving.word_problems.setup import Setup, Unread

PROBLEMS = [
    "A tin holds 12 dimes and quarters worth $ 1.95 . How many quarters are there ?",
    "One number is 3 more than twice another . Their sum is 30 . Find the smaller number .",
    "Ines is 3 times as old as Taro . In 7 years she will be twice as old as Taro . How old is Ines ?",
    "Wen bought 3 scones and 2 teas for $ 13 . A scone costs $ 1 more than a tea . How much does a tea cost ?",
    "How much water must be added to 12 gallons of a 35 % solution to get a 21 % solution ?",
    "A skiff goes 24 miles downstream in 2 hours and returns in 3 hours . What is the speed of the current ?",
]
WORDS = sorted({word for problem in PROBLEMS for word in problem.split()} | {"0", "1/0", ",", "-4", "or"})


@pytest.mark.parametrize(
    ("text", "quantities"),
    [
        ("3,000 and 4.5", [("3000", None), ("9/2", None)]),
        ("$4.50 or $ .70", [("9/2", "dollar"), ("7/10", "dollar")]),
        ("2 dollars and 40 cents", [("12/5", "dollar")]),
        ("2 dollars and 40 cents per text", [("2", "dollar"), ("2/5", "dollar")]),
        ("two thousand three hundred and forty-one", [("2341", None)]),
        ("twenty five-dollar bills", [("20", None), ("5", "dollar")]),
        ("three quarters of it", [("3/4", None)]),
        ("three quarters and a dime", [("3", None)]),
        ("2 1/2 lb", [("5/2", "pound")]),
        ("seven per cent", [("7", "percent")]),
        ("is -13", [("-13", None)]),
    ],
)
def test_quantities_get_their_values_and_units(text, quantities):
    found = [(token.value, token.unit and token.unit.name) for token in scan(text) if "q" in token]
    assert found == [(Fraction(value), unit) for value, unit in quantities]


@pytest.mark.parametrize("text", ["", " ", "?", "\x00", "1/0", "9" * 1200, "7 " * 600, "a" * 1201, None, 7])
def test_what_is_no_problem_is_refused_with_a_reason(text):
    refusal = read(text)
    assert isinstance(refusal, Unread)
    assert refusal.detail


def test_a_word_in_another_script_is_no_label():
    assert isinstance(read(PROBLEMS[0]), Setup)
    assert isinstance(read(PROBLEMS[0].replace("A tin", "A жестяная tin")), Unread)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.sampled_from(PROBLEMS),
    st.integers(0, 25),
    st.integers(0, 3),
    st.lists(st.sampled_from(WORDS), max_size=3),
)
def test_a_garbled_problem_is_refused_or_well_formed(problem, at, dropped, inserted):
    words = problem.split()
    result = read(" ".join([*words[:at], *inserted, *words[at + dropped :]]))
    if isinstance(result, Setup):
        forms = [side for fact in result.constraints for side in (fact.left, fact.right)]
        used = {name for form in (*forms, *(asked.value for asked in result.asked)) for name in form.terms}
        assert used <= {unknown.name for unknown in result.unknowns}
    else:
        assert result.detail
