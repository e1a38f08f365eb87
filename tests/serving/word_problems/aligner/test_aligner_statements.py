"""Numbers, parts, ages and rectangles: wordings that are read, and the nearest edits that must be refused."""

import pytest

from serving.word_problems.aligner.reader import read
from serving.word_problems.setup import Unread
from support.aligner import answer_to, edited

# Each problem has its answer, and then its edits as "old > new".
PROBLEMS = {
    "The second of three numbers is 3 times the first. The third is 5 more than the first. "
    "The sum of the three numbers is 40. Find the numbers.": ["7 21 12"],
    "The third angle of a triangle is 3 times the first. The second angle is twice the first. Find the angles.": [
        "30 60 90"
    ],
    "The larger of two numbers is 3 times the smaller. Their sum is 20. Find the numbers.": ["15 5"],
    "The sum of three consecutive integers is 54. Find the least integer.": ["17", "is 54 > is at least 54"],
    "Ravi thinks of a number, multiplies it by 3, and adds 8. He gets 29. What number did he think of?": [
        "none",
        "adds 8 > adds 8 twice",
    ],
    "A 30-inch stick is broken in two. One piece is 4 inches longer than the other. How long is the shorter piece?": [
        "none",
        "in two > in three",
    ],
    "Two pieces are cut from a 30-inch stick with nothing left over. One piece is twice as long as the other. "
    "How long is the shorter piece?": ["none", " with nothing left over > , as it were"],
    "Ivy is 4 years older than Noah. In 3 years their ages will total 30. How old is Noah?": [
        "10",
        "In 3 years their > Their",
    ],
    "My sister is 6 years younger than I am. The sum of our ages is 40. How old is my sister?": ["17"],
    "A mother is 5 times as old as her son. In 5 years she will be 3 times as old as her son is then. "
    "How old is the son?": ["5", "is then > is"],
    "A rug is 3 times as long as it is wide. It takes 32 feet of fringe to go around it. How wide is the rug?": [
        "none",
        "go around it > go along it",
        "go around it > go around it twice",
    ],
    "A 40 cm wire is bent into a rectangle. The length is 6 cm more than the width. Find the width.": [
        "none",
        "A 40 cm > Part of a 40 cm",
    ],
}


@pytest.mark.parametrize("text", PROBLEMS)
def test_the_problem_gets_its_answer_or_none(text):
    assert answer_to(text) == PROBLEMS[text][0].split()


@pytest.mark.parametrize("text", edited(PROBLEMS))
def test_the_edit_is_refused(text):
    assert isinstance(read(text), Unread)
