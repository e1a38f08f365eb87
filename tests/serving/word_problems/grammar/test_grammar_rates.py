"""Interest, mixtures, plans and streams: wordings that are read, and edits of them that are refused."""

import pytest

from serving.word_problems.grammar.reader import read
from serving.word_problems.setup import Setup, Unread
from serving.word_problems.solver import solve

SPLIT = (
    "Odile invested $9,000, part at 3% and the rest at 6%. She earned $420 in interest. "
    "How much did she invest at 3%?"
)
NAMED = (
    "Ivo put $7,000 into stocks and bonds. The bonds pay 4% and the stocks pay 9%. "
    "His annual interest is $380. How much did he invest in each?"
)
PRIZE = (
    "Wen won $6,000 in a raffle. She placed some of it in a savings account paying 2% and the rest in "
    "a certificate of deposit paying 5%. After a year the accounts had earned $240. "
    "How much did she put in the savings account?"
)
TOP_UP = "Piet has $2,000 invested at 3%. How much additional money must he invest at 8% to make the total return 6%?"
VAT = (
    "A dyer has 12 liters of a 40% dye solution. "
    "How many liters of water should he add to reduce the dye concentration to 30%?"
)
BLEND = (
    "A 10% dye solution is mixed with a 60% dye solution to make 20 liters of a 25% dye solution. "
    "How many liters of the weaker solution are used?"
)
STRENGTH = "Ola mixes 2 liters of 10% dye and 6 liters of 30% dye. What is the concentration of the mixture?"
BILL = "A glazier charges $35 plus $20 per hour. Ann's bill came to $95. How many hours did the glazier work?"
METER = (
    "A marina charges $9 for the first hour and $4 for each additional hour. Lu paid $29. "
    "How many hours did she stay?"
)
GYMS = (
    "One studio charges $70 plus $12 per month. Another studio charges $19 per month. "
    "After how many months will the costs be the same?"
)
STALL = (
    "A potter has fixed costs of $900. Each vase costs $6 to make and can be sold for $21. "
    "How many vases must be sold to make a profit of $300?"
)
RIVER = "Tom rows 18 miles downstream in 2 hours. He rows back in 6 hours. How fast is the river flowing?"

ANSWERS = [
    (SPLIT, ["4000"]),
    (NAMED, ["2000", "5000"]),
    (PRIZE, ["2000"]),
    (TOP_UP, ["3000"]),
    (VAT, ["4"]),
    (BLEND, ["14"]),
    (STRENGTH, ["25"]),
    (BILL, ["3"]),
    (METER, ["6"]),
    (GYMS, ["10"]),
    (STALL, ["80"]),
    (RIVER, ["3"]),
    ("How many months will it take $600 to earn $45 at 5% simple interest?", ["18"]),
    (
        "How much water must be evaporated from 30 grams of a 4% salt solution to get a 6% salt solution?",
        ["10"],
    ),
    (
        "A barge goes 30 km downstream and back. The trip downstream takes 3 hours. "
        "The trip back takes 5 hours. Find the speed of the current.",
        ["2"],
    ),
]

EDITS = [
    (SPLIT, "invest at 3%", "invest at 5%"),
    (SPLIT, "did she invest", "does she have"),
    (SPLIT, "did she invest", "will she invest"),
    (SPLIT, "did she invest at 3%", "is in each account after one year"),
    (SPLIT, "at 3% and", "at 3% for 2 years and"),
    (SPLIT, "She earned", "The bank charges 6%. She earned"),
    (SPLIT, "She earned", "She invested $500 at 1%. She earned"),
    (SPLIT, "She earned $420 in interest", "Bob's interest was $420"),
    (NAMED, "The bonds pay 4% and the stocks pay", "One pays 4% and the other pays"),
    (NAMED, "in each", "in funds"),
    (PRIZE, "the rest", "some"),
    (TOP_UP, "invest at 8%", "invest at 3%"),
    (VAT, "dye concentration", "salt concentration"),
    (VAT, "should he add to", "are there to"),
    (METER, "Lu paid $29. How many hours did she", "Ann paid $29. How many hours did he"),
    (
        RIVER,
        "downstream in 2 hours. He rows back",
        "down the Elbe river in 2 hours. He rows back up the Oder river",
    ),
    (BLEND, "How many", "She adds another 10% solution. How many"),
    (BLEND, "How many", "She needs a ladder. How many"),
    (BLEND, "the weaker solution", "the other 10% solution"),
    (STRENGTH, "mixes", "has"),
    (STRENGTH, "the concentration", "the salt concentration"),
    (BILL, "$35", "$35 a week"),
    (BILL, "$35", "a $35 weekly fee"),
    (BILL, "plus", "and pays"),
    (BILL, "Ann's bill", "Ann's phone bill"),
    (BILL, "Ann's bill came to", "The glazier paid"),
    (BILL, "work?", "drive?"),
    (BILL, "work?", "work last week?"),
    (METER, "for each additional hour", "per hour"),
    (METER, "$29", "$7"),
    (GYMS, "Another studio charges", "Another studio earns"),
    (GYMS, "After", "There is a fee of $14. After"),
    (GYMS, "After", "Tom has 2 memberships. After"),
    (STALL, "many vases", "many bowls"),
    (RIVER, "He rows", "She rows"),
    (RIVER, "He rows", "He swims"),
    (RIVER, "He rows", "A barge goes"),
    (RIVER, "rows back", "rows the same distance"),
]


@pytest.mark.parametrize(("text", "answer"), ANSWERS)
def test_a_wording_is_read_to_its_answer(text, answer):
    setup = read(text)
    assert isinstance(setup, Setup), setup
    assert solve(setup).answer == answer


@pytest.mark.parametrize(("text", "old", "new"), EDITS)
def test_an_edit_that_changes_the_problem_is_refused(text, old, new):
    assert text.count(old) == 1
    assert isinstance(read(text.replace(old, new)), Unread)
