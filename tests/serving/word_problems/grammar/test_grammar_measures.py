"""Wordings of bills, measures, numbers and perimeters, each with edits that must be refused."""

import pytest

from serving.word_problems.grammar.reader import read
from serving.word_problems.setup import Setup, Unread
from serving.word_problems.solver import solve

# text, answer, edits
CASES = [
    ("A stall sells mugs and bowls. Ivo went to the stall and bought 2 mugs and 5 bowls. His bill came to $31. "
     "The next day he bought 4 mugs and 1 bowl, spending $17. What is the price of each?",
     "3 5",
     [("mugs and bowls", "mugs, jugs and bowls"), ("His bill", "Pia's bill"), ("The next day", "Last year"),
      ("he bought", "he rented"), ("of each", "of a box of each"), ("of each", "of each type of car"),
      ("His bill came to", "He earned"), ("bought 2 mugs", "bought 2 large mugs"), ("2 mugs", "mugs")]),
    ("Ivo bought 2 mugs and 5 bowls for $31. A bowl costs $2 more than a mug. How much did he pay for a mug?",
     "3",
     [("he pay", "he charge"), ("for a mug", "for mugs"), ("for a mug", "for each")]),
    ("Pia bought 3 kites and a $7 spool. The total was $25. How much did each kite cost?",
     "6",
     [("a $7 spool", "2 spools at $2 each")]),
    ("Ivo bought 2 pounds of tea and 3 pints of cream for $22. Pia bought 1 pound of tea and 1 pint of cream "
     "for $10. Find the price of a pint of cream.",
     "2",
     [("of a pint", "of a pound"), ("of a pint of cream", "per pound of each")]),
    ("A load of 2 kegs and 1 crate weighs 70 pounds. A load of 1 keg and 1 crate weighs 45 pounds. "
     "How much does a keg weigh?",
     "25",
     [("A load of", "A basket with")]),
    ("A harp costs 4 times as much as a drum. The difference in price is $90. Find the price of the drum.",
     "30",
     [("costs 4 times as much as a drum", "and a drum cost $150"), ("in price", "in weight")]),
    ("Mr. Oke ran 3 miles farther than Mrs. Oke. Together they ran 11 miles. How far did Mrs. Oke run?",
     "4",
     [("did Mrs. Oke", "did Oke"), ("Oke run", "Oke swim")]),
    ("Two numbers have a sum of 19 and a difference of 5. Find the numbers, from smallest to largest.",
     "7 12",
     [("Two numbers have a sum of 19 and a difference of 5", "Three consecutive integers total 18")]),
    ("4 tiles weigh 10 pounds. How much do 6 tiles weigh?", "15", [("do 6 tiles", "does the tile")]),
    ("Ola and Piet earn $900 per week. Ola earns $100 more than Piet. How much does Piet earn?",
     "400",
     [("Piet earn?", "Piet earn per month?"), ("Piet earn $", "Piet each earn $"),
      ("$900 per week. Ola earns $100", "$900. Ola earns $1 per hour")]),
    ("The combined population of Elm and Yew is 9,000. Elm has 25% more people than Yew. "
     "What is the population of each town?",
     "5000 4000",
     [("more people", "more dogs"), ("the population of each", "the budget of each")]),
    ("Ann and Bob went rafting. Ann has 8 more shells than Bob. Together they have 30 shells. "
     "How many shells does Bob have?",
     "11",
     [("Ann and Bob went rafting", "Cy went to the beach"), ("went rafting", "visited Cy"),
      ("Together", "The next day"), ("Ann has", "Ann carries"), ("does Bob", "should Bob"),
      ("8 more shells", "8 more red shells")]),
    ("Ann is 60 inches tall. She is 4 inches shorter than Bob. How tall is Bob?",
     "64",
     [("Ann is 60", "Ann and Bob are 60"), ("She", "He")]),
    ("Ann baked 50 rolls in two days. She baked 8 more rolls on the first day than on the second day. "
     "How many rolls did she bake on the second day?",
     "21",
     [("She baked", "Bob baked"), ("She baked", "She sold"), ("did she", "did Bob")]),
    ("The value of a loom this year is $600, which is 3/4 of what its value was last year. "
     "Find the value of the loom last year.",
     "800",
     [("of the loom", "of the kiln"), ("loom last", "loom next"), ("Find the value", "Find the weight")]),
    ("Ann has a cord that is 30 feet long. She cuts it into two pieces, one 6 feet longer than the other. "
     "How long is the shorter piece of cord?",
     "12",
     [("piece of cord", "piece of wire")]),
    ("One of two supplementary angles is 20 degrees more than the other. Find the larger angle.",
     "100",
     [("two", "three")]),
    ("Ann worked 5 hours and Bob worked 3 hours. Together they earned $124. Ann earns $4 more per hour than Bob. "
     "Find Bob's hourly rate.",
     "13",
     [(" per hour", ""), ("Bob's", "Cy's"), ("3 hours", "3 days")]),
    ("Ann doubled her number, added 7 and got 31. What is her number?", "12", [("is her", "is Bob's")]),
    ("The sum of two numbers, x and y, is 45. x is 5 more than y. Find y.",
     "20",
     [("5 more", "half more"), ("Find y", "Find z"), ("45.", "45!")]),
    ("A rectangular quilt has a perimeter of 28 feet. The quilt is 2 feet longer than it is wide. Find the width.",
     "6",
     [("rectangular quilt", "round quilt"), ("The quilt", "The seam"), ("28", "4")]),
    ("An isosceles triangle has a perimeter of 32 cm. Each of the equal sides is 4 cm longer than the base. "
     "Find the base.",
     "8",
     [("An isosceles", "A"), ("the base.", "the width.")]),
]  # fmt: skip


@pytest.mark.parametrize(("text", "answer"), [case[:2] for case in CASES])
def test_a_wording_is_read(text, answer):
    setup = read(text)
    assert isinstance(setup, Setup), setup
    assert solve(setup).answer == answer.split()


@pytest.mark.parametrize(
    ("text", "old", "new"), [(text, *edit) for text, _, edits in CASES for edit in edits]
)
def test_an_edit_is_refused(text, old, new):
    assert old in text
    assert isinstance(read(text.replace(old, new, 1)), Unread)
