"""Plain arithmetic is worked out, unless it can be read in two ways."""

import pytest

from support.aligner import answer_to


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("What is 7 plus 5?", "12"),
        ("What is 15% of 80?", "12"),
        ("What's twenty-one minus thirty?", "-9"),
        ("Calculate 3 + 4 * 5.", "23"),
        ("(3 + 4) × 5 = ?", "35"),
        ("What is 10 - 2 - 3?", "5"),
        ("What is 5 - -3?", "8"),
        ("3 x 4", "12"),
        ("What is 1/2 divided by 1/4?", "2"),
        ("What is 3/4 of 1,000?", "750"),
        ("What is 4 less than 19?", "15"),
        ("What is 1 plus 2 plus 3?", "6"),
        ("Find the difference between 8 and 3.", "5"),
    ],
)
def test_the_value_is_found(text, answer):
    assert answer_to(text) == [answer]


@pytest.mark.parametrize(
    "text",
    [
        "What is 2 plus 3 times 4?",
        "What is half of 8 plus 2?",
        "What is half more than 4?",
        "What is the difference of 3 and 8?",
        "What is 1/0?",
        "What is 2 ** 3?",
        "What is 2(3)?",
        "What is (2 + 3?",
        "What is 8 ÷ 2 / 2?",
        "What is 15%?",
        "What is 3 feet plus 2 feet?",
        "What is 5?",
        "12/25/2020",
    ],
)
def test_what_is_unclear_is_declined(text):
    assert answer_to(text) == ["none"]
