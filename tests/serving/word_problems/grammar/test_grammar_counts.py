"""Wordings of counting problems, each with edits of it that must be refused."""

import pytest

from serving.word_problems.grammar.reader import read
from serving.word_problems.setup import Unread
from serving.word_problems.solver import solve

PRICES = "Adult tickets cost $9 and child tickets cost $4. "
CIRCUS = (
    PRICES + "On Monday a circus sold 70 tickets. It took in $480. How many adult tickets were sold that day?"
)
CHOIR = "A choir with 40 members has 6 more women than men. How many of the members are women?"
PURSE = "Rita has a pile of 16 coins that are all dimes or quarters. The pile is worth $2.50. Find the number of dimes."
TILL = "Omar cashed a check for $110. He received 10 bills, all fives and twenties. How many $5 bills did he receive?"
STALL = (
    "Ida wants to buy 12 prizes and spend $31. A small kite costs $2 and a large one costs $3. "
    "How many of each should she buy?"
)
LEAGUE = (
    "A team gets 3 points for a win and 1 for a tie. The team earned 26 points in 12 games. "
    "It did not lose any games. How many games did the team win?"
)
INN = (
    "Rooms with a balcony rent for $90 per night and rooms without a balcony rent for $60 per night. "
    "One night an inn rented 10 rooms and collected $720. How many rooms with a balcony were rented?"
)
LOTS = "Ann bought 9 pens and pads for $22. The pens cost $2 and the pads cost $3. How many pads did she buy?"
TINS = (
    "A troop sold 20 tins of tea and earned $110. Green tea costs $4 a tin and black tea costs $7 a tin. "
    "How many tins of black tea did the troop sell?"
)
FILMS = (
    "New releases cost $4 and older movies cost $2. A shop rented 30 items. It took in $80. "
    "How many new releases were rented?"
)
YARD = "A ranch has ducks and mules. Joe counts 14 heads and 40 legs. How many ducks are there?"

ANSWERS = [
    (CIRCUS, ["40"]),
    (CHOIR, ["23"]),
    (PURSE, ["10"]),
    (TILL, ["6"]),
    (STALL, ["5", "7"]),
    (LEAGUE, ["7"]),
    (INN, ["4"]),
    (LOTS, ["4"]),
    (TINS, ["10"]),
    (FILMS, ["10"]),
    (YARD, ["8"]),
]
EDITS = [
    (CIRCUS, "that day", "that week"),
    (CIRCUS, "It took in $480", "Tuesday's receipts were $480"),
    (CIRCUS, "It took in $480", "The cafe's receipts were $480"),
    (CIRCUS, "It took in $480", "The receipts for the week were $480"),
    (CIRCUS, "took in", "paid"),
    (CIRCUS, "took in", "is worth"),
    (CIRCUS, "took in", "wants to collect"),
    (CIRCUS, "took in", "cashed a check for"),
    (CIRCUS, "70 tickets", "70 raffle tickets"),
    (CIRCUS, "70 tickets", "70 souvenirs"),
    (CIRCUS, "70 tickets. It took in", "30 child tickets for"),
    (CIRCUS, "On Monday", "In 12"),
    (CIRCUS, "$480", "$480 in tips"),
    (CIRCUS, "that day", "for charity"),
    (TILL, "cashed a check for", "spent"),
    (FILMS, "30 items", "30 movies"),
    (CHOIR, "members has", "seats has"),
    (CHOIR, "than men", "than boys"),
    (CHOIR, "more women", "more Welsh women"),
    (PURSE, "The pile is", "The bag is"),
    (PURSE, "is worth", "weighs"),
    (PURSE, "is worth", "costs"),
    (STALL, "wants to buy 12 prizes and spend", "bought 12 prizes. She wants to spend"),
    (LEAGUE, "did not lose", "did not tie"),
    (INN, "One night", "Last week"),
    (LOTS, "$2 and", "$2 each and"),
    (LOTS, "$2 and the pads cost $3", "$10 and the pads cost $12"),
    (TINS, "$7 a tin", "$7 a bag"),
    (YARD, "ducks and mules", "ducks or mules"),
    (YARD, "Joe counts", "The rancher sold"),
    (YARD, "mules.", "mules. One mule has 3 legs."),
]


@pytest.mark.parametrize(("text", "answer"), ANSWERS)
def test_a_wording_is_answered_and_none_of_its_edits_is(text, answer):
    assert solve(read(text)).answer == answer
    edited = [text.replace(old, new, 1) for original, old, new in EDITS if original == text]
    assert edited
    assert [edit for edit in edited if not isinstance(read(edit), Unread)] == []
