"""The words that a setup rests on, the words that stop the reader, and plain arithmetic."""

import pytest

from serving.word_problems.grammar.reader import read
from serving.word_problems.setup import Assumption, Unread
from serving.word_problems.solver import solve

DOLLS = (
    "Jill has 6 more rag dolls than Jane. Together they have 32 rag dolls. How many rag dolls does Jane have?"
)
SHOW = "Adult tickets cost $4 and child tickets cost $2. A theater sold 10 tickets for $32. How many adults came?"


@pytest.mark.parametrize(
    ("text", "phrases", "label", "unit"),
    [
        (DOLLS, [("Jill", "rag dolls"), ("rag dolls", "Jane")], "Jane's rag dolls", "rag doll"),
        ("3 muffins and 2 bottles of juice cost $9. 1 muffin and 2 bottles of juice cost $5. What does a muffin cost?",
         [("muffins",), ("bottles of juice",)], "price of one muffin", "dollar"),
        ("Ann invested $900, part at 6% and the rest in bonds at 9%. She earned $60. How much did she invest at 6%?",
         [("6%",), ("bonds at 9%",)], "amount invested at 6%", "dollar"),
        ("A motor boat goes 9 mph with the current. It goes 5 mph against the current. Find the speed of the current.",
         [("motor boat",), ("current",)], "speed of the current", "mile per hour"),
        ("A 9-foot rope is cut into two pieces. One is twice as long as the other. How long is the shorter piece?",
         [(), ()], "length of shorter piece", "foot"),
    ],
)  # fmt: skip
def test_unknowns_carry_the_words_of_the_text(text, phrases, label, unit):
    setup = read(text)
    assert [unknown.phrases for unknown in setup.unknowns] == phrases
    assert (setup.asked[0].label, setup.asked[0].unit) == (label, unit)


def test_a_total_quotes_its_prices_and_says_what_it_takes_on_trust():
    setup = read(SHOW)
    assert setup.constraints[1].givens == ("Adult tickets cost $4 and child tickets cost $2",)
    assert setup.asked[0].source == "How many adults came"
    assert {
        Assumption("background", ("theater",)),
        Assumption("same_thing", ("Adult tickets", "adults")),
        Assumption("only_these_kinds"),
    } <= set(setup.assumptions)


def test_quotations_keep_the_spelling_of_the_text():
    setup = read("Ida’s age is 2½ times Tom’s age. The sum of their ages is 14. How old is Tom?")
    assert setup.constraints[0].source == "Ida’s age is 2½ times Tom’s age"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (SHOW.replace("sold", "hardly sold"), "hardly"),
        (DOLLS.replace("32 rag dolls", "32 dolls"), "dolls"),
        ("3 vorp pens and 2 pads cost $9. 1 vorp pen and 2 pads cost $5. What does a pad cost?", "vorp"),
    ],
)
def test_a_refusal_quotes_what_stopped_it(text, words):
    refusal = read(text)
    assert isinstance(refusal, Unread)
    assert refusal.words == words


def test_an_unknown_with_no_bearing_is_refused():
    refusal = read("Ann has 9 pens. Bo has 2 more pens than Ann. How many pens does Ann have?")
    assert refusal == Unread("it has no bearing on what is asked", "Bo has 2 more pens than Ann")


def test_parses_that_disagree_are_refused_as_such():
    assert read("Twice the sum of a number and 3 plus 4 is 30. Find the number.").detail == (
        "it can be read in ways that disagree"
    )


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("What is 7 plus 5?", "12"), ("What's 15% of 80?", "12"), ("2 - 3 - 4 = ?", "-5"), ("(3 + 4) × 5", "35"),
        ("Calculate 3 + 4 * 5.", "23"), ("What is 1/2 divided by 1/4?", "2"), ("Find 4 less than twenty", "16"),
        ("What is the quotient of 2 and 3?", "2/3"), ("What is 1 plus 2 plus 3?", "6"), ("What is twice 4?", "8"),
    ],
)  # fmt: skip
def test_arithmetic_is_answered(text, answer):
    setup = read(text)
    assert (setup.family, solve(setup).answer) == ("arithmetic", [answer])


@pytest.mark.parametrize(
    "text",
    [
        "What is 2 plus 3 times 4?", "What is half of 8 plus 2?", "What is the difference of 2 and 5?", "2(3)",
        "What is 4 divided by 0?", "What is 2^3?", "What is 8 ÷ 1/2?", "What is 80 plus 15%?", "What is 7?",
        "What is $5 plus $3?", "12-25", "What is twenty - three plus 1?", "What is a third more than 6?",
    ],
)  # fmt: skip
def test_doubtful_arithmetic_is_declined(text):
    assert isinstance(read(text), Unread)
