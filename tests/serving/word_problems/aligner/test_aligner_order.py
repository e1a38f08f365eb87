"""Questions about each of two things: one answer for each, in the order of first mention."""

import pytest

from support.aligner import answer_to, edited, gets_no_answer

PROBLEMS = {
    "Ana invested $9,000 in a city bond fund and a state bond fund. The state bond fund pays 4%. The city "
    "fund pays 7%. The total interest was $450. How much was invested in each fund?": [
        "none",
        "4%. The city fund pays > 4% and the other pays",
        "The city fund pays > The city fund is risky and pays",
        "a city bond fund and a state bond fund. The state bond fund pays 4%. The city fund pays 7% > "
        "two bond funds. The city fund pays 7%. The state bond fund pays 4%",
    ],
    "Two trains leave a station in opposite directions. The red train is 10 mph faster than the blue freight "
    "train. After 2 hours they are 220 miles apart. Find the speed of each train.": [
        "none",
        "Two trains > Two freight trains",
    ],
    "Juice contains 10% sugar. How much syrup that is 40% sugar must be added to get 3 gallons of 20% sugar?": [
        "1",
        "Juice contains > A gallon of juice contains",
        "be added > be added to a gallon of the juice",
    ],
    "Omar invested $7,000, part at 3% and the rest at 6%. He earned $360 in interest in one year. How much "
    "more did he invest at 6% than at 3%?": [
        "none",
        "much more > much less",
        "he invest > he earn",
        "than at 3% > than at 6%",
        "than at 3% > than at 4%",
        "did he > did Lena",
    ],
    "Omar invests $9,000, part at 3% and the rest at 6%. Both parts earn the same interest. How much does he "
    "invest at 6%?": ["3000", "Both parts earn > Lena earns"],
}


@pytest.mark.parametrize("text", PROBLEMS)
def test_the_problem_gets_its_answer_or_none(text):
    assert answer_to(text) == PROBLEMS[text][0].split()


@pytest.mark.parametrize("text", edited(PROBLEMS))
def test_the_edit_gets_no_answer(text):
    assert gets_no_answer(text)
