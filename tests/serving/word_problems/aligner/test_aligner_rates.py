"""Reworded stories of interest, mixtures, fees and currents, each with the edits that must be refused."""

import pytest

from support.aligner import answer_to, edited, gets_no_answer

# Each problem has its answer, and then its edits as "old > new".
PROBLEMS = {
    "Odile has $2000 invested at 3%. How much more money must she invest at 6% so that her total "
    "annual interest is $240?": [
        "none",
        "her total > her",
        "is $240 > is at least $240",
        "at 6% so > at 6% than at 3% so",
        "Odile has > Odile's brother has",
        "at 3%. > at 3%. She withdraws half.",
    ],
    "Ivo invests $9000, part at 2% and the rest at 8%. He earns 4% on the total investment. "
    "How much does he invest at 8%?": [
        "none",
        "He earns 4% on the total investment > The interest account holds 4% of the total investment",
        "He earns > He does not earn",
        "He earns > He pays a fee of",
        "the total investment > the first investment",
    ],
    "A bank lent out $5000, some at 4% and the rest at 9%. The yearly interest was $300. "
    "How much of the $5000 was lent at 9%?": [
        "2000",
        "of the $5000 > of the $4000",
        "The yearly > The monthly",
        "was lent at > was repaid at",
        "was $300. > was $300. It lent $700 to a farmer.",
    ],
    "Una invested $6000 in two funds. One fund gained 10% and the other lost 4%. Her net profit was $320. "
    "How much did she invest in each fund?": [
        "none",
        "net profit > interest",
        "net profit > net loss",
        "two funds > three funds",
    ],
    "If 3 liters of a 10% brine solution are mixed with 9 liters of a 30% brine solution, "
    "what is the strength of the resulting mixture?": [
        "none",
        "9 liters > 9 gallons",
        "30% brine > 30% sugar",
        "30% brine solution, > 30% brine solution and some syrup,",
        "30% brine solution, > 30% brine solution and water,",
        "are mixed with > are mixed to make",
        "are mixed with > are drained from",
        "are mixed with > are not mixed with",
    ],
    "How much water must be evaporated from 30 liters of a 4% sugar solution to leave a 6% solution?": [
        "none",
        "6% solution > 6% salt solution",
        "6% > 3%",
        "How much > How many gallons of",
        "much water > much sugar",
    ],
    "A cook blends two kinds of rice. One costs $2 a pound and the other costs $5 a pound. "
    "She ends up with 12 pounds worth $36. How many pounds of each kind did she use?": [
        "none",
        "two kinds > three kinds",
        "worth $36 > worth over $36",
        "12 pounds > 12 ounces",
    ],
    "Whole milk is 4% fat and cream is 24% fat. How many pints of whole milk and cream are mixed to get 10 pints "
    "of a drink that is 8% fat?": [
        "8 2",
        "of whole milk and > of whole yogurt and",
    ],
    "A marina charges $9 for the first 2 hours and $3 for each additional hour. Pia paid $21. "
    "How many hours did she park?": [
        "none",
        "2 hours > 20 minutes",
        "additional hour > hour",
        "paid $21 > paid $9",
        "did she park > did Tom park",
    ],
    "A marina charges $9 for the first 2 hours and $3 for each additional hour. Pia paid $21. "
    "How many additional hours did she park?": [
        "none",
        "additional hour. > hour.",
    ],
    "Noor rented a van for 3 days. The agency charged $20 per day and $0.25 per mile. Her bill was $85. "
    "How many miles did Noor drive?": [
        "none",
        "Her bill > Her bill that day",
        "3 days > 3 weeks",
        "Noor drive > Noor drive each day",
        "Noor drive > Noor drive per day",
        "3 days > 2.5 days",
    ],
    "A roofer charges $60 plus $25 per hour. He charged $185 for a job. How many hours did the roofer work?": [
        "none",
        "He charged > A painter charged",
        "for a job > for tiles",
        "the roofer work > the painter work",
    ],
    "A shop charges $7 per mug plus $5 for shipping. Kai's order came to $47. How many mugs did he order?": [
        "6",
        "for shipping > for shipping each mug",
        "for shipping > for shipping, per mug",
        "came to $47 > came to $47 before shipping",
    ],
    "A printer charges a $90 setup fee plus $2 per poster. A club sells the posters for $5 each. "
    "How many posters must it sell to break even?": [
        "none",
        "A printer charges a $90 setup fee plus > The club spends $90. A store charges",
        "for $5 each > for $5 a pair",
    ],
    "One vat holds 90 liters and drains at 4 liters per minute. Another vat holds 30 liters and fills at "
    "2 liters per minute. After how many minutes will the vats hold the same amount?": [
        "none",
        "many minutes > many hours",
        "holds 30 liters > holds 30 gallons",
        "the vats > the pools",
        "and fills at > and never fills at",
        "same amount > same height",
    ],
    "A glider flies 150 miles with a 10 mph tailwind in 3 hours. What is its speed in still air?": [
        "40",
        "with a 10 mph tailwind > with a 10 mph wind and against the wind",
        "10 mph > 10 km per hour",
    ],
    "A skiff goes 30 miles downstream in 2 hours, but only 18 miles upstream in the same time. "
    "Find the speed of the current.": [
        "3",
        "in the same time > in twice the time",
        "18 miles upstream > 18 miles in still water",
    ],
    "A plane flew 600 miles with the wind behind it in 2 hours. The return trip took 3 hours. "
    "Find the speed of the wind.": [
        "none",
        "trip took > trip with no wind took",
        "trip took > trip, in still air, took",
        "trip took > trip, when there was no wind, took",
        "trip took > trip against a strong wind took",
    ],
}


@pytest.mark.parametrize("text", PROBLEMS)
def test_the_problem_gets_its_answer_or_none(text):
    assert answer_to(text) == PROBLEMS[text][0].split()


@pytest.mark.parametrize("text", edited(PROBLEMS))
def test_the_edit_gets_no_answer(text):
    assert gets_no_answer(text)
