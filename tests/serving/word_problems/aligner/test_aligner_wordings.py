"""Everyday wordings of counts, shares and measures, and the nearest edits that must be refused."""

import pytest

from serving.word_problems.aligner.reader import read
from serving.word_problems.setup import Unread
from support.aligner import answer_to, edited

# Each problem has its answer, and then its edits as "old > new".
PROBLEMS = {
    "The heights of two poles differ by 6 feet. The sum of their heights is 40 feet. How tall is the taller pole?": [
        "none",
        "their heights > their lengths",
        "How tall > How wide",
        "taller pole > taller tree",
        "taller pole > farther pole",
        "6 feet > 6 inches",
        "two poles > three poles",
    ],
    "The sum of the ages of two cousins is 26. One is 4 years older than the other. How old is the younger cousin?": [
        "none",
        "is 26 > was 26",
        "4 years > 4 months",
        "How old is > In 2 years, how old is",
    ],
    "An angle is 30 degrees less than its supplement. Find the angle.": [
        "75",
        "the angle. > the complement.",
        "the angle. > the other angle.",
        "its supplement > the supplement of an angle",
    ],
    "Eva is 3 times as old as Ned. The difference of their ages is 12. How old is Ned?": [
        "6",
        "3 times as old as > 20 years less than 3 times as old as",
    ],
    "Divide 60 into two parts so that one part is 3 times the other. Find the smaller part.": [
        "15",
        "two parts > three parts",
        "Divide 60 > Divide 60 pens",
    ],
    "Eva earns $40 more than Ida per week. Together they earn $600 per week. How much does Ida earn?": [
        "none",
        "Ida per week > Ida per day",
    ],
    "Ned has the same number of pennies, nickels and dimes. They are worth $1.60. How many dimes does he have?": [
        "none",
        "the same number > about the same number",
        "and dimes > and some dimes in a drawer that is not his",
    ],
    "A club sold 80 tickets to its winter play last week. Adults paid $9 and students paid $4. "
    "The club collected $470. How many adult tickets were sold?": ["none", "$470 > $470 this week"],
    "Ida bought a cap and a scarf for $18. The scarf cost twice as much as the cap. How much did the cap cost?": [
        "6",
        "a scarf for > a scarf and a belt for",
        "$18 > $18 each",
    ],
    "Ned went camping with his aunt. They saw 20 deer. His aunt saw 4 more deer than Ned. "
    "How many deer did Ned see?": ["none", "with his aunt > with his aunt and his uncle"],
    "3 tilers and 2 roofers earn $540 a day. 1 tiler and 4 roofers earn $580 a day. Find the daily wage of a roofer.": [
        "none",
        "$580 a day > $580 a week",
        "daily > hourly",
    ],
    "The sum of an odd integer and the next odd integer is 32. Find the integers.": [
        "15 17",
        "next odd > next even",
    ],
    "The sum of a number and its triple is 28. Find the number.": ["7", "its triple > its square"],
    "The sum of two numbers is 19. When they are subtracted, the result is 5. Find the numbers.": [
        "7 12",
        "subtracted, > subtracted from 24,",
    ],
    "Together Eva and Ned are 30 years old. Eva is 4 years older than Ned. How old is Ned?": [
        "13",
        "are 30 > were 30",
    ],
    "A gardener has 60 feet of fencing to enclose a rectangular bed. She wants the length to be twice the width. "
    "Find the width.": ["none", "gardener has > gardener lacks", "to be twice > to be at least twice"],
    "A course has 30 students. There are 6 more women than men. How many men are there?": [
        "12",
        "students > children",
    ],
}


@pytest.mark.parametrize("text", PROBLEMS)
def test_the_problem_gets_its_answer_or_none(text):
    assert answer_to(text) == PROBLEMS[text][0].split()


@pytest.mark.parametrize("text", edited(PROBLEMS))
def test_the_edit_is_refused(text):
    assert isinstance(read(text), Unread)
