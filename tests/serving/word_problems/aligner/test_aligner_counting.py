"""Stories of counts, purchases and shares: wordings that are read, and the nearest edits that must be refused."""

import pytest

from serving.word_problems.aligner.reader import read
from serving.word_problems.setup import Unread
from support.aligner import answer_to, edited

# Each problem has its answer, and then its edits as "old > new".
COUNTS = {
    "Adult tickets cost $9 and child tickets cost $4. A zoo sold 50 tickets. The receipts were $300. "
    "How many adult tickets were sold?": [
        "20",
        "50 tickets > 50 hot dogs",
        "50 tickets > 50 fewer tickets",
        "50 tickets > 50 tickets to teachers",
        "A zoo sold 50 tickets > 50 students attended",
        "zoo sold > zoo printed",
        "zoo sold > zoo can sell",
        "zoo sold > zoo tried to sell",
        "A zoo > In the first hour a zoo",
        "The receipts were > It kept",
        "The receipts were > It hoped to collect",
        "were sold? > did each person buy?",
        "adult tickets were sold? > tickets did each adult buy?",
        "A zoo sold > By noon a zoo sold",
        "$4 > $4 before tax",
        "The receipts were > The gift shop took in",
        "The receipts were > Its rent was",
        "The receipts were > The donations totaled",
        "The receipts were > The show cost",
        "The receipts were > The manager earned",
        "tickets. The receipts > tickets for the concert. The receipts for the play",
        "were sold? > were sold at the door?",
        "were sold? > were used?",
        "were sold? > are remaining?",
        "Adult tickets > Formerly adult tickets",
        "A zoo sold 50 tickets > A zoo has 50 seats",
    ],
    "To pay for new robes, a choir gave a recital. Seats were $8 for adults and $3 for children under 10. "
    "The choir sold 70 seats and took in $410. How many adults came?": ["none", "$410 > over $410"],
    "A 90 seat cinema charges $7 for adults and $4 for children. All the seats were filled and the takings were $510. "
    "How many children attended?": ["none", "All the seats were filled and the > The"],
    "Pens cost $2 and mugs cost $5. Ines bought 10 items. The invoice was for $32. How many mugs did she buy?": [
        "4",
        "10 items > 10 books",
        "10 items > 10 boxes of pens and mugs",
        "The invoice was for > She earned",
        "The invoice was for > She paid with",
        "The invoice was for > Her budget was",
        "$2 and mugs cost $5. Ines bought 10 items > $2 a box and mugs cost $5 a box. Ines bought 10 boxes",
        "Pens cost > A pack of pens costs $1 and pens cost",
        "she buy > she wash",
    ],
    "Omar bought a dozen bulbs for $39. Some cost $2 each and the others cost $5 each. "
    "How many of the more expensive bulbs did he buy?": ["none", "a dozen > 2 dozen"],
    "A troop of 38 scouts hired 8 tents. Each dome held 4 people and each tepee held 6 people. Every tent was full. "
    "How many tepees did they hire?": ["none", "Every tent > Every dome", "was full > was empty"],
    "A quiz has 2-point items and 5-point items. There are 20 items worth 61 points. "
    "How many 5-point items are there?": [
        "7",
        "many 5-point > many 3-point",
    ],
    "Each correct answer earns 4 points and each partial answer earns 1 point. Ivo got 31 points for 10 answers. "
    "How many correct answers did he have?": [
        "none",
        "answer earns 1 > answer costs 1",
        "answer earns 1 > answer loses 1",
    ],
    "Lia tutors for $20 an hour and babysits for $8 an hour. Last week she worked 10 hours and earned $116. "
    "How many hours did she tutor?": ["none", "10 hours > 10 days", "$116 > $116 in tips"],
    "Masons earn $120 a day and helpers earn $70 a day. A builder employs 9 workers. The daily payroll is $830. "
    "How many masons does he employ?": ["none", "daily > weekly"],
    "A stall sells two types of kite. One sells for $6 and the other sells for $9. It sold 10 kites for $72. "
    "How many of each type were sold?": ["6 4", "two types > three types"],
    "A purse holds $95 in fives and tens. There are 4 more fives than tens. How many tens are in the purse?": [
        "none"
    ],
    "After lunch, Uma emptied a jar. She counted 20 dimes and quarters. They were worth $3.20. "
    "How many dimes did she count?": ["12", "They were worth > Her bill was", "They were > Zoe's coins were"],
    "A farm has geese and goats. There are 17 heads and 50 legs. How many goats are there?": [
        "8",
        "There are > There are some turtles too. There are",
        "There are > Tom bought some. There are",
    ],
}
PURCHASES = {
    "Wen bought 3 pens and 2 mugs for $19. The next day, Bo bought 1 pen and 4 mugs for $23. "
    "What does the shop charge for a pen?": [
        "none",
        "mugs for $23 > mugs and earned $23",
        "mugs for $23 > mugs. Her rent was $23",
        "mugs for $23 > mugs with lunch for $23",
        "mugs for $23 > mugs in a basket for $23",
        "mugs for $23 > mugs for two friends for $23",
        "mugs for $23 > mugs and paid for parking, for a total of $23",
        "for $23 > for up to $23",
        "Bo bought > Bo rented",
        "mugs for $23 > mugs and got $23",
        "2 mugs for > 2 mugs formerly for",
        "Bo bought > two customers bought",
        "The next day > During a sale",
        "The next day > Ten years later",
        "The next day > After buying lunch",
        "The next day > After the prices rose",
    ],
    "One club filled 2 vans and 3 buses with 136 people. Another club filled 4 vans and 1 bus with 72 people. "
    "How many people does a van hold?": ["8", "72 people > 72 bags"],
    "A cook paid $23 for 2 sacks of rice and 3 tins of oil. He went back for 1 sack of rice and 2 tins of oil, "
    "which cost $13. If the prices did not change, what is the price of a tin of oil?": [
        "3",
        "did not change > changed",
        "1 sack > 1 pound",
    ],
    "Eli bought 4 rolls and a carton of milk that cost $2. He paid a total of $14. How much did each roll cost?": [
        "none"
    ],
}
SHARES = {
    "Two barges hauled 90 tons of coal. The first barge hauled 14 tons more than the second. "
    "How many tons did each barge haul?": [
        "52 38",
        "Two barges > Three barges",
        "first barge hauled > first barge sold",
    ],
    "Two vans hold 50 crates. The second van holds 8 more crates than the first. How many crates does each van hold?": [
        "21 29"
    ],
    "A tin contains 44 pink and white mints. The number of pink mints is 3 times the number of white ones. "
    "How many mints of each color are in the tin?": ["none", "of pink mints is > of large pink mints is"],
    "Ada and Ben have 60 shells together. Ada has 12 more shells than Ben. How many shells does Ben have?": [
        "24",
        "have 60 shells together > both have 60 shells",
        "Ada and Ben > Three friends",
        "Ada and Ben > The children",
        "more shells > more red shells",
        "more shells > more shells in her bag",
        "Ada has > Ada found",
        "Ada has > Ada's brother has",
        "than Ben > than Ben has stamps",
    ],
    "Ada and Ben weigh 100 pounds together. Ada weighs 20 pounds more than Ben. How much does Ben weigh?": [
        "40",
        "Ada weighs > Ada lifts",
        "Ada weighs > Ada has",
    ],
    "A mast and its base stand 30 feet high. The mast is 18 feet taller than the base. How tall is the base?": [
        "6",
        "feet taller > feet wider",
    ],
    "A coat costs $20 more than a hat. Ms. Roy bought both for $100. How much does the hat cost?": [
        "40",
        "bought both for > spent",
        "both > coats and hats",
        "both > a coat, a hat and a belt",
    ],
    "A baker made $310 on Monday and Tuesday. She made $50 more on Tuesday than on Monday. "
    "How much did she make each day?": ["none", "and Tuesday > and Friday"],
    "In an election, 900 votes were cast. Vega defeated Stone by 120 votes. How many votes did Stone get?": [
        "390"
    ],
    "Alton has 400 more people than Brill. The combined population of Alton and Brill is 3000. "
    "Find the population of Brill.": ["none"],
    "A club played 30 games. They won 6 more games than they lost. How many games did they win?": [
        "18",
        "How many > They tied some. How many",
    ],
    "Mia cycled 90 miles in two days. She cycled 10 miles more on the second day than on the first day. "
    "How far did she cycle each day?": ["none", "two days > three days"],
    "Ed has 45 stamps. He has 9 fewer stamps than Flo. How many stamps does Flo have?": [
        "54",
        "He has > He sold",
    ],
}
PROBLEMS = COUNTS | PURCHASES | SHARES


@pytest.mark.parametrize("text", PROBLEMS)
def test_the_problem_gets_its_answer_or_none(text):
    assert answer_to(text) == PROBLEMS[text][0].split()


@pytest.mark.parametrize("text", edited(PROBLEMS))
def test_the_edit_is_refused(text):
    assert isinstance(read(text), Unread)
