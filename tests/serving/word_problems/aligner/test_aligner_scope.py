"""Facts that seem to fit together, but are about other things, deals, parties or times."""

import pytest

from serving.word_problems.aligner.reader import read
from serving.word_problems.aligner.scanner import scan
from serving.word_problems.setup import Unread
from support.aligner import answer_to, edited

# Each problem has its answer, and then its edits as "old > new".
PEERS = {
    "Two girls have 48 dollars in all. Eva has 6 dollars more than Ida. How much does Eva have?": [
        "27",
        "than Ida > than her target",
        "than Ida > than her aunt",
        "than Ida > than her cat",
        "than Ida > than Ida on Friday",
        "has 6 dollars more than > is twice as big as",
        "does Eva have > does Eva cost",
        "does Eva have > does he have",
    ],
    "Eva and Ida picked 90 plums. Eva picked 10 more plums than Ida. How many plums did Ida pick?": [
        "40",
        "90 plums > 90 plums with their uncle",
        "than Ida > than Ida did last week",
    ],
    "Together they have 60 shells. Eva has twice as many shells as Ida. How many shells does Ida have?": [
        "20",
        "Together they > Ned and Pam are cousins. Together they",
        "they have > they saw",
    ],
    "Ned and his cousin have 50 cards. Ned has 8 more cards than his cousin. How many cards does Ned have?": [
        "29",
        "his cousin have > his cousins have",
    ],
    "A ranch has 60 animals. There are twice as many goats as horses. How many horses are there?": [
        "20",
        "goats > ranchers",
        "A ranch > Ducks live on the ranch. A ranch",
        "60 animals > 60 kinds of animals",
        "60 animals > 60 animals including goats and horses",
    ],
    "A jar holds 50 beads. There are 6 more blue beads than red beads. How many red beads are there?": [
        "22",
        "blue beads > small beads",
        "A jar > Beads come in several colors. A jar",
    ],
    "A desk and a lamp cost $90. The desk costs $50 more than the lamp. What does the lamp cost?": [
        "20",
        "$90 > $90 to deliver",
        "$90 > $90 in fees",
        "cost $90 > rent for $90",
        "A desk > In 1985 a desk",
    ],
    "Ned has 9 pears. Pam has twice as many pears as Ned. How many pears does Pam have?": [
        "18",
        "9 pears > 9 fruits",
        "Pam have > she have in all",
    ],
}
TRADES = {
    "A club sold 80 tickets for the play. Adult tickets cost $9 and student tickets cost $4. "
    "The club collected $470. How many adult tickets were sold?": [
        "30",
        "The club collected > The auction brought in",
        "The club collected > Soda sales were",
        "The club collected > The fee was",
        "$470 > $470 last month",
        "$470 > $470 per night",
        "$9 > $9 last year",
        "student tickets cost > student hats cost",
        "student tickets cost > students had",
        "80 tickets > all but 80 tickets",
        "A club > The club also sold candy. A club",
        "adult tickets were sold > adults are in the club",
        "adult tickets were sold > adults were hired",
        "adult tickets were sold > tickets did the adults sell",
    ],
    "A stall sells buns for $2 each and tarts for $3 each. It sold 30 buns and tarts and took in $70. "
    "How many buns did it sell?": [
        "20",
        "sells buns > sells bags of buns",
        "It sold > It donated",
        "did it sell > did it keep",
        "did it sell > are in stock",
    ],
    "Ned bought 20 caps for $130. Wool caps sell for $8 each and cotton caps sell for $5 each. "
    "How many wool caps did he buy?": ["10", "20 caps > 20 caps from a supplier"],
    "Pam scored 24 points. She made 10 baskets, some worth 2 points and the rest worth 3 points. "
    "How many 3-point baskets did she make?": [
        "4",
        "She made > She took",
        "scored > allowed",
        "did she make > did her team make",
    ],
    "Eva bought 2 mugs and 3 bowls for $19. Ned bought 4 mugs and 1 bowl. He paid $23. How much does a mug cost?": [
        "5",
        "He paid > They paid",
        "He paid > That month he spent",
        "He paid > He budgeted",
        "He paid > He earned",
        "He paid > The fee was",
        "Ned bought > At higher prices Ned bought",
        "Eva bought > Ned also bought a jug. Eva bought",
        "Eva bought > A crate with",
        "does a mug cost > is the rental cost of a mug",
        "does a mug cost > is the cost of each order",
    ],
    "A deli sells 2 wraps and 3 soups for $19. It sells 4 wraps and 1 soup for $23. How much does a wrap cost?": [
        "5",
        "It sells > Another deli sells",
    ],
    "Eva rented 2 tents and 3 cots for $19. Ned rented 4 tents and 1 cot for $23. "
    "How much does it cost to rent a tent?": [
        "none",
        "1 cot > 1 cot for a week",
        "to rent > to buy",
    ],
    "2 pounds of figs and 3 pounds of pears cost $19. 4 pounds of figs and 1 pound of pears cost $23. "
    "What is the price of a pound of pears?": ["3", "a pound of pears > a pear"],
}
STATEMENTS = {
    "Eva is 6 years older than Ned. In 2 years Eva will be twice as old as Ned. Find their ages.": [
        "10 4",
        "ages. > ages then.",
        "ages. > ages at that time.",
        "as old as > as big as",
    ],
    "A sailor cuts a 20-foot rope into two pieces. One piece is 4 feet longer than the other. "
    "How long is the shorter piece?": [
        "8",
        "feet longer > feet wider",
        "cuts a 20-foot rope > stretches a 20-foot rope and cuts it",
    ],
    "The perimeter of a triangle is 24 cm. The first side is 2 cm longer than the second. The third is 10 cm. "
    "Find the shortest side.": ["6", "10 cm > 14 cm"],
    "The perimeter of a rug is 28 feet. The length is 2 feet more than the width. What is the width?": [
        "6",
        "a rug > a hexagonal rug",
    ],
}
ROLES = {
    "A clinic has 20 employees. There are 6 more nurses than doctors. How many doctors are there?": [
        "none",
        "than doctors. How many doctors > than visitors. How many visitors",
        "clinic has 20 employees > village has 20 people",
        "20 employees > 20 new employees",
    ],
    "Ida earns $8 an hour as a clerk and $10 an hour as a coach. She worked 20 hours and earned $180. "
    "How many hours did she work as a clerk?": ["10", "and earned > and spent"],
    "Ned is 6 years older than his sister. The sum of their ages is 20. How old is Ned?": [
        "13",
        "his sister > his older sister",
        "his sister > his father",
    ],
    "Ida has 10 coins, all dimes and nickels. The coins are worth $0.80. How many dimes does she have?": [
        "6",
        "are worth > sold for",
    ],
}
PROBLEMS = ROLES | PEERS | TRADES | STATEMENTS


@pytest.mark.parametrize("text", PROBLEMS)
def test_the_problem_gets_its_answer_or_none(text):
    assert answer_to(text) == PROBLEMS[text][0].split()


@pytest.mark.parametrize("text", edited(PROBLEMS))
def test_the_edit_is_refused(text):
    assert isinstance(read(text), Unread)


@pytest.mark.parametrize(
    ("text", "units"),
    [
        ("half a mile", ("mile", None)),
        ("$.500 a mile", ("dollar", "mile")),
        ("$1/2 an hour", ("dollar", "hour")),
    ],
)
def test_half_a_dollar_is_not_half_of_the_next_unit(text, units):
    (quantity,) = scan(text)
    assert (quantity.unit.name, quantity.per and quantity.per.name) == units
