"""Problems that are answered, each with the edits that bring in a fact from another story."""

import pytest

from serving.word_problems.grammar.reader import read
from serving.word_problems.setup import Unread
from serving.word_problems.solver import solve

CHOIR = (
    "A choir sold 50 tickets for the recital. Adult tickets cost $9 and child tickets cost $4. "
    "The choir collected $350. How many adult tickets were sold?"
)
BOUTIQUE = (
    "A boutique bought 20 belts from a supplier for $130. Suede belts cost $8 each and cloth belts cost $3 each. "
    "How many suede belts did the boutique buy?"
)
FERRY = (
    "A ferry carried 60 people. Adults paid a fare of $7 and children paid $3. "
    "The fares came to $260. How many children were there?"
)
WALLET = "Uma has $130 in five and ten dollar bills. She has 17 bills. How many tens does she have?"
JAR = (
    "Noor has 16 coins in a jar, all dimes and quarters. They are worth $2.50. How many dimes are in the jar?"
)
HOOPS = (
    "Eva made 9 baskets on Friday, some worth 2 points and the rest worth 3 points. She scored 20 points. "
    "How many 3-point baskets did she make?"
)
RAFTS = (
    "A group of 26 scouts rented 8 boats. Each canoe held 2 people and each raft held 4 people. "
    "Every boat was filled. How many rafts did they rent?"
)
BEADS = "A tin contains 40 beads. There are 6 more blue beads than green ones. How many blue beads are in the tin?"
CROWD = "A hall has 40 people. There are 6 more women than men. How many men are there?"
EVEN = (
    "Raj has the same number of nickels, dimes and quarters. They are worth $2. How many dimes does he have?"
)
MUGS = (
    "Ivo bought 2 mugs and 5 bowls for $31. Pia bought 4 mugs and 1 bowl for $17. How much does a mug cost?"
)
EGGS = "A dozen eggs and 2 limes cost $8. Four eggs and 3 limes cost $5. What is the price of one egg?"
TENTS = (
    "Ivo rented 2 tents and 5 cots for $31 a day. Pia rented 4 tents and 1 cot for $17 a day. "
    "What is the daily cost of a tent?"
)
DELI = "A deli sells 2 wraps and 5 soups for $31. It sells 4 wraps and 1 soup for $17. How much does a wrap cost?"
JOBS = (
    "Ivo worked 2 hours as a guide and 5 hours as a clerk and earned $31. "
    "He worked 4 hours as a guide and 1 hour as a clerk and earned $17. How much does he earn per hour as a guide?"
)
LAMP = "A lamp and a rug cost $90. The lamp costs twice as much as the rug. How much does the rug cost?"
TWINS = "Two brothers have 30 shells. Leo has 4 more shells than his brother. How many shells does Leo have?"
VOTES = (
    "Two candidates ran for mayor. Okafor received 4 times as many votes as Lindqvist. "
    "If 500 votes were cast, how many votes did each candidate receive?"
)
CLASSES = (
    "The junior and senior classes raised $90. The seniors raised $10 more than the juniors. "
    "How much did each class raise?"
)
ANGLE = "An angle is 20 degrees more than its complement. Find the angle."
SIDES = (
    "The perimeter of a triangle is 24 cm. The first side is 2 cm longer than the second. "
    "The third is 10 cm. Find the shortest side."
)
AGES = "Ida is 6 years older than Tom. 2 years ago Ida was twice as old as Tom. What are their ages?"
TOLLS = "A bridge collected $70 from 20 vehicles. Cars pay $2 and trucks pay $5. How many cars were there?"
DAYS = (
    "Saturday passes cost $5 and Sunday passes cost $2. A club sold 20 passes for $70. "
    "How many Saturday passes were sold?"
)
FARES = "Ferry fare for 2 adults and 5 children is $31. The fare for 4 adults and 1 child is $17. Find the adult fare."
HALF = "A number increased by 4 is 18. Find the number."

CASES = [
    (CHOIR, ["30"], [
        ("The choir collected", "The vendor took in"), ("The choir collected", "The auction brought in"),
        ("$350", "$350 at the bake sale"), ("The choir collected", "Cash sales were"),
        ("The choir collected", "The total cost to the choir was"), ("$9", "$9 in a bundle"),
        ("$9", "$9 last year"), ("$9", "$9 at the museum"), ("$4", "$4 per family"), ("$4", "$4 in all"),
        ("child tickets", "child lunches"), ("child tickets cost", "children had"), ("50 tickets", "50 workers"),
        ("adult tickets were sold", "adults are in the choir"), ("adult tickets were sold", "adults are enrolled"),
        ("A choir sold 50 tickets for the recital", "There are 5 adults in the cast"),
    ]),
    (BOUTIQUE, ["14"], [
        ("cost $8", "sell for $8"), ("the boutique buy", "the supplier buy"),
        ("boutique buy", "boutique keep"),
    ]),
    (FERRY, ["40"], [("carried", "holds"), ("a fare of", "a fine of")]),
    (WALLET, ["9"], [("does she have", "did she spend"), ("17 bills", "17 stamps")]),
    (JAR, ["10"], [
        ("are in the", "are outside the"), ("are in the jar", "does she have at home"),
        ("Noor has", "The jar is emptied. Noor has"),
    ]),
    (HOOPS, ["2"], [
        ("Eva made", "Eva missed"), ("Eva made", "Eva attempted"),
        ("20 points", "20 points for the season"),
    ]),
    (RAFTS, ["5"], [("they rent", "they own"), ("they rent", "they buy"), ("Every boat", "Every raft")]),
    (BEADS, ["23"], [("green ones", "large ones"), ("green ones", "clay beads")]),
    (CROWD, ["17"], [("women", "children"), ("40 people", "40 animals")]),
    (EVEN, ["5"], [("the same number", "nearly the same number")]),
    (MUGS, ["3"], [
        ("$31", "$31 in a bundle"), ("2 mugs", "2 mini mugs"), ("Ivo bought", "As a boy, Ivo bought"),
        ("Ivo bought", "A shop bought"), ("does a mug cost", "did the store pay for a mug"),
        ("does a mug cost", "does each drink cost"), ("does a mug cost", "does each purchase cost"),
        ("does a mug cost", "does it cost to rent a mug"), (" for $17", ". Their total was $17"),
        ("Pia bought 4 mugs and 1 bowl for $17", "He collected $17 for 4 mugs and 1 bowl"),
        ("Pia bought 4 mugs and 1 bowl for $17", "Pia brought $17 for 4 mugs and 1 bowl"),
    ]),
    (MUGS.replace("2 mugs and 5 bowls for $31", "2 dozen mugs and 5 bowls for $97"), ["3"], []),
    (EGGS, ["0.5"], [("A dozen", "A box of")]),
    (TENTS, ["3"], [("$17 a day", "$17 a week"), ("$17 a day", "$17"), ("daily", "weekly"), ("daily cost", "value")]),
    (DELI, ["3"], [("It sells", "Another deli sells"), ("It sells", "A rival sells")]),
    (JOBS, ["3"], [("He worked", "His uncle worked")]),
    (LAMP, ["30"], [
        ("costs twice as much", "is twice as big"), ("$90", "$90 to ship"), ("$90", "$90 in fees"),
        ("$90", "$90 last year"), ("cost $90", "rent for $90"),
    ]),
    (TWINS, ["17"], [
        ("his brother", "his father"), ("his brother", "usual"),
        ("4 more", "1/2 more"), ("Two brothers", "Leo and his brothers"),
    ]),
    (TOLLS, ["10"], [("A bridge collected $70 from", "A dealer got $70 for selling")]),
    (DAYS, ["10"], [("20 passes", "20 passes on Sunday")]),
    (FARES, ["3"], [("The fare for 4", "Admission for 4"), ("The fare for 4", "Bus fare for 4")]),
    (VOTES, ["400", "100"], []),
    (CLASSES, ["40", "50"], []),
    (ANGLE, ["55"], [("its complement", "another"), ("the angle.", "the supplement.")]),
    (SIDES, ["6"], [("10 cm", "14 cm")]),
    (AGES, ["14", "8"], [("What are", "What were")]),
    (HALF, ["14"], [("by 4", "by half")]),
]  # fmt: skip


@pytest.mark.parametrize(("text", "answer", "edits"), CASES)
def test_a_problem_is_answered_and_none_of_its_edits_is(text, answer, edits):
    assert solve(read(text)).answer == answer
    assert all(old in text for old, _ in edits)
    edited = [text.replace(old, new, 1) for old, new in edits]
    assert [edit for edit in edited if not isinstance(read(edit), Unread)] == []
