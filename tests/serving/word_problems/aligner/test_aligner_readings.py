"""Each family is read into the setup that the contract prescribes."""

import re

import pytest

from serving.word_problems.aligner.reader import read
from serving.word_problems.notation import from_json
from serving.word_problems.setup import Setup, Unread
from serving.word_problems.signature import signature

# Each reading is "domain | constraints | asked".
READINGS = {
    "count_and_value": [
        (
            "A paddock holds emus and goats. There are 17 heads and 50 legs. How many goats are there?",
            "count | e + g = 17; 2*e + 4*g = 50 | g",
        ),
        (
            "A museum charges $9.50 for adults and $4 for children. It sold 1,000 tickets for $7,300. "
            "How many child tickets and adult tickets were sold?",
            "count | a + c = 1000; 9.5*a + 4*c = 7300 | c, a",
        ),
        (
            "Uma has 3 fewer dimes than nickels . Her coins are worth 90 cents . How many dimes does she have ?",
            "count | d = n - 3; 0.1*d + 0.05*n = 0.9 | d",
        ),
        (
            "A till has twenty-four 5-dollar and 10-dollar bills worth $170. How many 10-dollar bills are there?",
            "count | f + t = 24; 5*f + 10*t = 170 | t",
        ),
        (
            "Adult and child tickets cost $7 and $3, respectively. A club sold 50 tickets for $270. "
            "How many more adult tickets than child tickets were sold?",
            "count | a + c = 50; 7*a + 3*c = 270 | a - c",
        ),
        (
            "Plums cost $2 a pound and cherries cost $5 a pound. Ivo bought 9 pounds of fruit for $30. "
            "How many pounds of plums did he buy?",
            "amount | p + c = 9; 2*p + 5*c = 30 | p",
        ),
    ],
    "two_purchases": [
        (
            "Wen paid $13 for 3 scones and 2 teas. Raj bought a scone and 4 teas for $11. "
            "What is the price of a tea, in cents?",
            "amount | 3*s + 2*t = 13; s + 4*t = 11 | 100*t",
        ),
        (
            "Four lamps and two rugs cost $260. A rug costs $40 more than a lamp. How much do 3 lamps and 2 rugs cost?",
            "amount | 4*l + 2*r = 260; r = l + 40 | 3*l + 2*r",
        ),
    ],
    "sum_and_difference": [
        (
            "Two numbers add up to 41 and differ by 7. What are the numbers?",
            "real | s + l = 41; l - s = 7 | s, l",
        ),
        (
            "Ola and Pim have 45 shells together. Ola has 3 more than twice as many shells as Pim. "
            "How many shells does each have?",
            "count | o + p = 45; o = 2*p + 3 | o, p",
        ),
        (
            "The ratio of oaks to elms in a park is 3 to 5. There are 64 trees in all. How many elms are there?",
            "count | 5*o = 3*e; o + e = 64 | e",
        ),
        (
            "A 30-foot cable is cut into two pieces. One piece is 4 feet longer than the other. "
            "How long is the shorter piece?",
            "amount | a + b = 30; a = b + 4 | b",
        ),
        (
            "Two angles are supplementary. One angle is four times the other. Find the angles.",
            "amount | a + b = 180; a = 4*b | a, b",
        ),
    ],
    "number_relations": [
        (
            "If 7 is subtracted from two-thirds of a number, the result is negative 1. Find the number.",
            "real | 2*n/3 - 7 = -1 | n",
        ),
        (
            "Twice the sum of a number and 6 exceeds 25% of the number by 40. What is the number?",
            "real | 2*(n + 6) = n/4 + 40 | n",
        ),
        (
            "One integer is 5 less than another. Three times the smaller plus the larger is 45. Find the integers.",
            "integer | a = b - 5; 3*a + b = 45 | a, b",
        ),
    ],
    "consecutive_integers": [
        (
            "Find three consecutive odd integers whose sum is one hundred five.",
            "integer | b = a + 2; c = b + 2; a + b + c = 105 | a, b, c",
        ),
    ],
    "ages": [
        (
            "Odile is 26 years older than her son. In 4 years she will be three times as old as her son. "
            "How old are they now?",
            "amount | o = s + 26; o + 4 = 3*(s + 4) | o, s",
        ),
        (
            "Yusuf is 44 and Pia is 14. How many years ago was Yusuf six times as old as Pia?",
            "amount | 44 - t = 6*(14 - t) | t",
        ),
        (
            "In 9 years Kit will be twice as old as he was 4 years ago. How old will Kit be in 2 years?",
            "amount | k + 9 = 2*(k - 4) | k + 2",
        ),
    ],
    "mixture": [
        (
            "A tanner mixes a 15% brine with a 45% brine to make 90 liters of a 25% brine. "
            "How many liters of each does he use?",
            "amount | a + b = 90; 0.15*a + 0.45*b = 0.25*90 | a, b",
        ),
        (
            "How much water must be added to 12 gallons of a 35% solution to get a 21% solution?",
            "amount | 0.35*12 = 0.21*(w + 12) | w",
        ),
        (
            "Figs cost $9 a pound and dates cost $4 a pound. How many pounds of figs are needed to make "
            "25 pounds of a mix worth $6 a pound?",
            "amount | f + d = 25; 9*f + 4*d = 6*25 | f",
        ),
    ],
    "simple_interest": [
        (
            "Hana invested $14,000, part at 3% and the rest at 7.5%. She earned $690 in interest in one year. "
            "How much did she invest at 7.5%?",
            "amount | a + b = 14000; 0.03*a + 0.075*b = 690 | b",
        ),
        (
            "Lev invested some money at 2% and $500 more at 6%. His annual interest is $190. "
            "How much did he invest at each rate?",
            "amount | b = a + 500; 0.02*a + 0.06*b = 190 | a, b",
        ),
        (
            "A loan of $2,500 earns $300 in simple interest in 3 years. What is the interest rate?",
            "amount | 2500*3*r/100 = 300 | r",
        ),
    ],
    "wind_and_current": [
        (
            "A skiff goes 18 miles downstream in 90 minutes. The return trip takes 3 hours. "
            "Find the speed of the current and the speed of the skiff in still water.",
            "amount | 1.5*(b + c) = 18; 3*(b - c) = 18 | c, b",
        ),
        (
            "A glider flies 80 mph in still air. It flies 150 miles with the wind in the same time that it flies "
            "90 miles against the wind. What is the speed of the wind?",
            "amount | 150*(80 - w) = 90*(80 + w) | w",
        ),
    ],
    "fee_and_rate": [
        (
            "A locksmith charges $65 plus $30 per hour. The bill was $170. How many hours did the locksmith work?",
            "amount | 65 + 30*h = 170 | h",
        ),
        (
            "Plan A costs $12 plus 8 cents per text. Plan B costs $20 plus 4 cents per text. "
            "For how many texts do the plans cost the same?",
            "count | 12 + 0.08*t = 20 + 0.04*t | t",
        ),
        (
            "A studio has fixed costs of $900. Each vase costs $6 to make and sells for $21. "
            "How many vases must be sold to break even?",
            "count | 900 + 6*v = 21*v | v",
        ),
    ],
    "perimeter": [
        (
            "The width of a rectangular quilt is 9 inches less than its length. Its perimeter is 250 inches. "
            "Find its dimensions.",
            "amount | w = l - 9; 2*l + 2*w = 250 | w, l",
        ),
        ("A square has a perimeter of 34 cm. How long is each side?", "amount | 4*s = 34 | s"),
    ],
}


def expected(reading):
    domain, constraints, asked = reading.split(" | ")
    unknowns = {name: {"unit": "", "domain": domain} for name in re.findall("[a-z]", constraints)}
    return from_json(
        {"unknowns": unknowns, "constraints": constraints.split("; "), "asked": asked.split(", ")}
    )


@pytest.mark.parametrize(
    ("family", "text", "reading"), [(family, *case) for family, cases in READINGS.items() for case in cases]
)
def test_reads_the_prescribed_setup(family, text, reading):
    setup = read(text)
    assert isinstance(setup, Setup), setup
    assert (setup.family, signature(setup)) == (family, signature(expected(reading)))


@pytest.mark.parametrize(
    "text",
    [
        "Each glorp has 3 horns and each snerk has 5 horns. There are 9 glorps and snerks with 35 horns in all. "
        "How many of each are there?",
        "2 anvils and 3 crates weigh 190 pounds. 1 anvil and 4 crates weigh 170 pounds. "
        "How much does a crate weigh?",
        "Two ferries leave a pier at the same time and sail in opposite directions. "
        "One ferry sails 4 mph faster than the other. After 3 hours they are 84 miles apart. "
        "Find the speed of the slower ferry.",
        "The sum of the digits of a two-digit number is 11. If the digits are reversed, the number is "
        "increased by 45. Find the number.",
        "A tutor charges a flat fee plus an hourly rate. A 2-hour lesson costs $70 and a 5-hour lesson costs "
        "$145. Find the hourly rate and the flat fee.",
    ],
)
def test_an_unlisted_word_or_kind_of_problem_is_declined(text):
    assert isinstance(read(text), Unread)


def test_cites_the_common_facts_that_it_uses():
    setup = read("A tin holds 12 dimes and quarters worth $1.95. How many quarters are there?")
    assert {fact.name: str(fact.value) for fact in setup.facts} == {
        "dollars per dime": "1/10",
        "dollars per quarter": "1/4",
    }


@pytest.mark.parametrize(
    ("text", "labels", "fact"),
    [
        (
            "A yard has geese and sheep. There are 44 legs. How many geese are there?",
            ["geese", "sheep"],
            "There are 15 animals in all.",
        ),
        (
            "A yard has geese and sheep. There are 44 legs. How many geese are there?",
            ["geese", "sheep"],
            "There are 7 sheep.",
        ),
        (
            "Ola and Pim have 45 shells together. How many shells does Pim have?",
            ["Ola's shells", "Pim's shells"],
            "Ola has 5 more shells than Pim.",
        ),
        (
            "Wen bought 3 scones and 2 teas for $13. How much does a tea cost?",
            ["price of one scone", "price of one tea"],
            "A scone costs $3.",
        ),
        (
            "The sum of two numbers is 41. Find the larger number.",
            ["smaller number", "larger number"],
            "Their difference is 7.",
        ),
    ],
)
def test_a_missing_fact_leaves_a_labelled_setup_and_may_follow_the_question(text, labels, fact):
    lacking = read(text)
    assert [unknown.label for unknown in lacking.unknowns] == labels
    assert len(lacking.constraints) == 1
    assert len(read(f"{text} {fact}").constraints) == 2
