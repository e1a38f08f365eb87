"""Each small edit of a readable problem plants one fault, and the reader must refuse it."""

import pytest

from serving.word_problems.grammar.reader import read
from serving.word_problems.setup import Setup, Unread

YARD = "A ranch has ducks and mules. There are 14 heads. There are 40 legs. How many ducks are there?"
PURSE = "Rita has 16 coins, all dimes and quarters. They are worth $2.50. How many dimes does she have?"
SHOW = (
    "Adult tickets cost $9 and child tickets cost $4. A circus sold 70 tickets. It collected $480. "
    "How many adult tickets were sold?"
)
SHOP = (
    "Ivo bought 2 mugs and 5 bowls for $31. Pia bought 4 mugs and 1 bowl for $17. How much does a mug cost?"
)
PAIR = "Ola and Piet have 31 shells. Ola has 5 more shells than Piet. How many shells does Ola have?"
SUMS = "The sum of two numbers is 26. The larger is 4 more than the smaller. Find the larger number."
AGES = "Vera is 20 years older than Hugo. In 5 years Vera will be twice as old as Hugo. How old is Vera?"
BOAT = "A barge goes 24 miles downstream in 2 hours. It goes 24 miles upstream in 3 hours. How fast is the current?"
FUND = "Ann invested $800, part at 3% and the rest at 7%. She earned $36 in interest. How much did she invest at 3%?"
VATS = "How many liters of a 10% dye solution must be added to 6 liters of a 40% dye solution to get a 20% solution?"
BILL = "A locksmith charges $35 plus $20 per hour. The bill was $95. How many hours did he work?"
PLOT = "A rectangular lawn is 4 feet longer than it is wide. Its perimeter is 48 feet. Find the width."

EDITS = [
    (YARD, "are 40", "are not 40"),
    (YARD, "are 40", "are at least 40"),
    (YARD, "are 40", "are about 40"),
    (YARD, "40 legs", "40 pairs of legs"),
    (YARD, "40 legs.", "40 legs. The ranch covers 9 acres."),
    (YARD, "40 legs.", "40 legs. The ranch has pigs."),
    (YARD, "40 legs.", "40 legs. The rancher buys ducks and mules."),
    (YARD, "A ranch has", "A ranch has a dog. The ranch has"),
    (YARD, "There are 14 heads", "The rancher sold 14 animals"),
    (YARD, "There are 14 heads", "Bob has 14 animals"),
    (YARD, "There are 14 heads", "There were 14 heads"),
    (YARD, "14 heads", "14 birds"),
    (YARD, "40 legs", "40 legs in the barn"),
    (YARD, "many ducks", "many white ducks"),
    (YARD, "are there?", "are left?"),
    (YARD, "many ducks", "many more mules than ducks"),
    (YARD, "has", "allegedly has"),
    (PURSE, "does she", "does he"),
    (PURSE, "does she", "does her aunt"),
    (PURSE, "does she have", "did she spend"),
    (PURSE, "They are worth", "She spends"),
    (PURSE, "They are worth", "A pen costs"),
    (PURSE, "They are", "The dimes are"),
    (PURSE, "$2.50", "2.50 euros"),
    (SHOW, "collected", "spent"),
    (SHOW, "It collected $480", "The popcorn sales were $480"),
    (SHOW, "sold 70", "printed 70"),
    (SHOW, "$480", "$480 on Friday"),
    (SHOW, "$480", "$480 after tax"),
    (SHOW, "many adult tickets", "many adult meals"),
    (SHOW, "It collected", "It has"),
    (SHOW, "were sold?", "will it sell?"),
    (SHOW, "sold 70 tickets", "has 70 seats"),
    (SHOP, "Ivo bought 2", "Ivo bought a jug. Ivo bought 2"),
    (SHOP, "a mug", "a pound of mugs"),
    (SHOP, "$17", "$17 at a sale"),
    (SHOP, "a mug", "a box of mugs"),
    (SHOP, "does a mug", "do the mugs"),
    (SHOP, "does a mug", "do a mug and a bowl"),
    (SHOP, "Pia bought", "Pia sold"),
    (SHOP, "mug cost", "mug weigh"),
    (PAIR, "more shells", "more stones"),
    (PAIR, "Ola has", "Ola had"),
    (PAIR, "many shells", "much money"),
    (PAIR, "does Ola", "does Ola's brother"),
    (PAIR, "31 shells", "31 shells each"),
    (SUMS, "4 more", "4 less"),
    (SUMS, "two numbers", "two even numbers"),
    (SUMS, "sum", "product"),
    (SUMS, "4 more", "4 times more"),
    (SUMS, "the larger number", "the number"),
    (SUMS, "4 more than the smaller", "the smaller plus 4 divided by 2"),
    (AGES, "In 5 years Vera", "Vera"),
    (AGES, "as Hugo", "as Hugo is"),
    (AGES, "is Vera?", "is Vera's aunt?"),
    (AGES, "In 5 years Vera will be twice", "Fifty years ago Vera was half"),
    (BOAT, "It goes", "A canoe goes"),
    (BOAT, "current", "wind"),
    (BOAT, "24 miles upstream", "24 km upstream"),
    (FUND, "She earned", "Bob earned"),
    (FUND, "earned", "paid"),
    (FUND, "invest at 3%", "invest at 4%"),
    (FUND, "in interest", "in compound interest"),
    (VATS, "40% dye", "40% salt"),
    (VATS, "How many", "A lab has 30 beakers. How many"),
    (VATS, "How many", "A lab has 2 beakers. How many"),
    (VATS, "6 liters", "6 pounds"),
    (BILL, "The bill", "The water bill"),
    (BILL, "he work", "the plumber work"),
    (BILL, "charges $35 plus $20 per hour.", "charges $20 per hour. He has $35."),
    (BILL, "$35 plus $20 per hour. The bill was $95.", "$20 per hour. The bill was $95. It costs $35."),
    (YARD, "40 legs.", "40 legs. He rented a mule for 7 days."),
    (BILL, "many hours", "many days"),
    (PLOT, "rectangular ", ""),
    (PLOT, "48 feet", "16 yards"),
    (PLOT, "the width", "the area"),
]


@pytest.mark.parametrize(("text", "old", "new"), EDITS)
def test_an_edit_that_changes_the_problem_is_refused(text, old, new):
    assert text.count(old) == 1
    assert isinstance(read(text), Setup)
    assert isinstance(read(text.replace(old, new)), Unread)


def test_the_detail_names_the_word_and_its_sentence():
    refusal = read(SUMS.replace("is 26", "is roughly 26"))
    assert refusal.detail == "cannot account for 'roughly' in: The sum of two numbers is roughly 26"


def test_parses_that_disagree_are_refused_as_such():
    assert "disagree" in read("Twice the sum of a number and 3 plus 4 is 30. Find the number.").detail
