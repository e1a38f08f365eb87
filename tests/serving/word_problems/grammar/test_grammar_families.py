"""Each family reads to the setup that the contract prescribes."""

from fractions import Fraction

import pytest

from serving.word_problems.grammar.reader import read
from serving.word_problems.notation import from_json
from serving.word_problems.setup import Fact, Setup
from serving.word_problems.signature import signature
from serving.word_problems.solver import solve

# family, domain, text, constraints, asked
CASES = [
    ("count_and_value", "count",
     "A paddock holds geese and ponies. There are 19 heads and 52 legs. How many of each are there?",
     "x + y = 19; 2*x + 4*y = 52", "x; y"),
    ("count_and_value", "count",
     "Odile has 2 more than twice as many dimes as quarters. The coins are worth 245 cents. "
     "How many dimes does she have?",
     "x = 2*y + 2; 10*x + 25*y = 245", "x"),
    ("count_and_value", "count",
     "A ferry charges $11 for adults and $4.50 for children. It sold 1,200 tickets for $10,600. "
     "How many more adults than children were there?",
     "x + y = 1200; 11*x + 4.5*y = 10600", "x - y"),
    ("count_and_value", "count",
     "Each glorp has 3 legs and each snib has 7 legs. There are 9 glorps and snibs with 43 legs. "
     "Find the number of snibs.",
     "x + y = 9; 3*x + 7*y = 43", "y"),
    ("count_and_value", "amount",
     "Plums cost $2 per pound and figs cost $5 per pound. Ivo bought 6 pounds of plums and figs for $19.50. "
     "How many ounces of figs did he buy?",
     "x + y = 6; 2*x + 5*y = 19.5", "16*y"),
    ("count_and_value", "amount",
     "Ola earns $14 an hour and Piet earns $18 an hour. Together they worked 30 hours and earned $468. "
     "How many hours did Piet work?",
     "x + y = 30; 14*x + 18*y = 468", "y"),
    ("two_purchases", "amount",
     "Wen bought 4 rulers and a stapler. He paid $9. Ida paid $13 for 2 rulers and 2 staplers. "
     "How many cents does a ruler cost?",
     "4*x + y = 9; 2*x + 2*y = 13", "100*x"),
    ("sum_and_difference", "real",
     "Two numbers add up to forty-one and differ by nine. What are they?", "x + y = 41; y - x = 9", "x; y"),
    ("sum_and_difference", "count",
     "Ola and Piet have 31 shells altogether. Piet has 5 fewer shells than Ola. How many shells does each have?",
     "x + y = 31; y = x - 5", "x; y"),
    ("sum_and_difference", "amount",
     "A 40-inch dowel is cut into two pieces. One piece is 4 inches longer than twice the shorter piece. "
     "How long is the longer piece?",
     "x + y = 40; x = 2*y + 4", "x"),
    ("number_relations", "real",
     "If 6 is subtracted from two-thirds of a number, the result is -2. Find the number.", "2/3*x - 6 = -2", "x"),
    ("number_relations", "real",
     "One number is 7 less than 25% of another. Their sum is 43. Find the larger number.",
     "x = 0.25*y - 7; x + y = 43", "y"),
    ("consecutive_integers", "integer",
     "Find three consecutive odd integers whose sum is 87.", "y = x + 2; z = y + 2; x + y + z = 87", "x; y; z"),
    ("ages", "amount",
     "Vera is 26 years older than her son. In 4 years she will be three times as old as her son. How old are they?",
     "x = y + 26; x + 4 = 3*(y + 4)", "x; y"),
    ("ages", "amount",
     "Hugo is 44 and his niece is 14. How many years ago was Hugo six times as old as his niece?",
     "44 - x = 6*(14 - x)", "x"),
    ("mixture", "amount",
     "How many liters each of a 12% dye solution and a 36% dye solution are needed to make 18 liters of a "
     "20% solution?",
     "x + y = 18; 0.12*x + 0.36*y = 0.2*18", "x; y"),
    ("mixture", "amount",
     "How much water must be added to 9 quarts of a 40% brine solution to get a 24% solution?",
     "0.4*9 = 0.24*(x + 9)", "x"),
    ("mixture", "amount",
     "A vat holds 20 gallons of a 10% dye solution. How much must be drained and replaced with pure dye to get a "
     "28% solution?",
     "0.1*(20 - x) + x = 0.28*20", "x"),
    ("simple_interest", "amount",
     "Noor invested $7,000, part at 3% and the rest at 5.5%. She earned $620 in interest in 2 years. "
     "How much did she invest at each rate?",
     "x + y = 7000; 2*(0.03*x + 0.055*y) = 620", "x; y"),
    ("simple_interest", "amount",
     "A deposit of $800 earns $18 in simple interest in 6 months. What is the annual rate?", "4*x = 18", "x"),
    ("wind_and_current", "amount",
     "A barge goes 21 miles downstream in 90 minutes. The return trip takes 3 hours. How fast is the current?",
     "1.5*(x + y) = 21; 3*(x - y) = 21", "y"),
    ("fee_and_rate", "amount",
     "A locksmith charges $35 plus $48 per hour. The bill was $107. How many minutes did he work?",
     "35 + 48*x = 107", "60*x"),
    ("fee_and_rate", "count",
     "Club A charges $30 plus $2 per visit. Club B charges $5 per visit. "
     "For how many visits will the two clubs cost the same?",
     "30 + 2*x = 5*x", "x"),
    ("perimeter", "amount",
     "The width of a rectangle is 3 cm less than its length. Its perimeter is 38 cm. Find the dimensions.",
     "y = x - 3; 2*x + 2*y = 38", "y; x"),
]  # fmt: skip


@pytest.mark.parametrize(("family", "domain", "text", "constraints", "asked"), CASES)
def test_a_problem_reads_to_its_setup(family, domain, text, constraints, asked):
    unknowns = {name: {"unit": "", "domain": domain} for name in "xyz" if name in constraints}
    gold = from_json(
        {"unknowns": unknowns, "constraints": constraints.split("; "), "asked": asked.split("; ")}
    )
    setup = read(text)
    assert isinstance(setup, Setup), setup
    assert (setup.family, signature(setup)) == (family, signature(gold))


def test_a_missing_fact_leaves_a_labelled_setup_that_a_last_sentence_completes():
    text = (
        "Matinee seats cost $6 and box seats cost $15. A hall collected $480. How many box seats were sold?"
    )
    setup = read(text)
    assert [unknown.label for unknown in setup.unknowns] == ["matinee seats", "box seats"]
    assert solve(setup).reason == "underdetermined"
    assert solve(read(text + " The hall sold 50 seats.")).answer == ["20"]


def test_labels_keep_the_capitals_of_names():
    setup = read("Together, Ola and Piet have $30. Piet has $4 more than Ola. How much does Ola have?")
    assert [unknown.label for unknown in setup.unknowns] == ["Ola's money", "Piet's money"]


def test_common_facts_are_cited():
    setup = read(
        "Uma has 9 coins, all dimes and nickels. They are worth $0.70. How many dimes does she have?"
    )
    assert setup.facts == (
        Fact("dollars per dime", Fraction(1, 10)),
        Fact("dollars per nickel", Fraction(1, 20)),
    )
