"""Settings, actors and ways to state a total or a question, each with edits that must be refused."""

import pytest

from serving.word_problems.grammar.reader import read
from serving.word_problems.setup import Setup, Unread
from serving.word_problems.solver import solve

FARES = "Adult tickets cost $9 and child tickets cost $4. "
WARES = "Mugs cost $2 and bowls cost $3. "

# text, answer, edits
CASES = [
    ("Three numbers total 70. The third is twice the second, and the second is twice the first. "
     "Find the numbers.",
     "10 20 40",
     [("The third", "The fourth")]),
    ("The second angle of a triangle is twice the first. The third angle is 3 times the first. "
     "Find the three angles.",
     "30 60 90",
     [("three angles", "four angles")]),
    ("A triangular sail has a perimeter of 26 feet. The longest side is twice the shortest side, and the "
     "remaining side is 2 feet more than the shortest. How long is the shortest side?",
     "6",
     [("2 feet more", "14 feet more")]),
    ("Mario is 3 times as old as Ida. In 4 years he will be twice as old as Ida. How old is Ida?",
     "4",
     [("he will", "she will")]),
    (FARES + "At its 3rd annual harvest fair, a circus sold 70 tickets. The box office took in $480. "
     "How many of the more expensive tickets were sold?",
     "40",
     [("box office", "popcorn machine"), ("expensive tickets", "expensive meals"), ("$480", "$480 a week"),
      ("$480", "$480 in donations"), ("were sold", "were sold by Bob"), ("were sold", "were sold by noon"),
      ("The box office took in", "The wages were"), ("70 tickets", "70 outstanding tickets"),
      ("70 tickets", "70 tickets to the children"), ("The box office took in", "It was charged")]),
    ("While visiting a pottery, Ida chose 9 mugs and bowls for her aunt. " + WARES + "She was billed $22. "
     "How many bowls did she buy?",
     "4",
     [("she buy", "she buy for her niece"), ("she buy", "she use"), ("was billed $22", "spent $22 on a sofa"),
      ("$22", "$22 at a loss")]),
    (WARES + "Ida spent $22 at a fair. She bought a total of 9. How many bowls did she buy?",
     "4",
     [("at a fair", "on a lesson"), ("at a fair", "for a phone")]),
    ("The son of a baker has a tin containing 16 coins, all dimes and quarters. Their face value is $2.50. "
     "How many dimes does he have?",
     "10",
     [("does he", "does the baker"), ("does he have", "are for sale"), ("Their face value is", "The box is worth")]),
    ("A gym has 30 members. Those on the basic plan pay $20 a month, and those on the family plan pay $50 a "
     "month. It collects $900 each month. How many members are on the family plan?",
     "10",
     [("each month", "each week"), (" each month", ""), ("are on the family", "are on the gold")]),
    ("A potter packed 70 mugs into 9 crates. The small crates hold 6 mugs and the large crates hold 10 mugs. "
     "How many large crates did he fill?",
     "4",
     [("70 mugs", "70 bowls"), ("he fill", "he sell")]),
    ("A kiosk sells hot dogs for $3 and sodas for $1. It sold 20 items and made $36. How many sodas did it sell?",
     "12",
     [("20 items", "20 animals")]),
    ("Ida grows 90 acres of oats and rye. She grows 10 more acres of oats than of rye. "
     "How many acres of rye does she grow?",
     "40",
     [("more acres", "more pounds")]),
    ("Ida owns 24 hens and geese. She has 5 hens for every goose. How many geese does she own?",
     "4",
     [("every goose", "every 2 geese")]),
    ("A hall has 30 people. The number of adults is 6 more than the number of children. How many children are there?",
     "12",
     [("of children", "of children per week"), ("of children", "of children with a pass")]),
    ("A deli charged Ivo $31 for 2 large and 5 small pies. On another visit it charged him $17 for 4 large and "
     "1 small pie. The prices didn't change. How much is a large pie?",
     "3",
     [("On another visit it", "A cafe"), ("On another visit", "At another"), ("didn't change", "did change"),
      ("another visit", "another sale"), ("How much is", "What is the postage for")]),
    ("Ivo washed 2 cars and 5 vans and earned $31. The next day he washed 4 cars and 1 van and earned $17. "
     "How much does he charge to wash a car?",
     "3",
     [("he washed", "he painted"), ("to wash", "to paint"), ("does he", "does Pia"),
      ("a car?", "a car for the mayor?"), ("he charge to wash a car", "a car cost")]),
    ("Ida spent $40 on two lamps. One lamp cost $6 more than the other. How much did the cheaper lamp cost?",
     "17",
     [("two lamps", "three lamps"), ("One lamp", "One rug")]),
    ("Ida divides 34 cards into two piles. One pile has 6 more cards than the other. "
     "How many cards are in the larger pile?",
     "20",
     [("two piles", "three piles"), ("One pile", "One box")]),
    ("Ida and Will saved $90 toward a kayak. Ida saved $10 more than Will. How much did Will save?",
     "40",
     [("than Will", "than Will toward a tent")]),
    ("The sum of one number and another is 19. Their difference is 5. Find the larger number.",
     "12",
     [("the larger number", "the numbers"), ("and another", "and twice another")]),
    ("Ida is 3 times as old as Ivo. Their ages differ by 12 years. How old is Ivo?",
     "6",
     [("Ida is 3 times as old as Ivo", "The ages of Ida and Ivo total 30")]),
    ("Ida has 60 feet of edging for a rectangular bed. The longer side is 6 feet more than the shorter side. "
     "Find the width.",
     "12",
     [("6 feet more", "6 feet less"), ("bed", "bed along a wall")]),
    ("Ida is paid $7 an hour at the marina. She is paid $9 an hour at the deli. Ida worked 10 hours and earned $78. "
     "Find the number of hours she worked at the deli.",
     "4",
     [("She is", "Her brother is"), ("She is", "Pia is")]),
    ("A choir used 5 vehicles to take 23 singers. Each car holds 3 singers and each van has room for 7. "
     "How many vans were needed?",
     "2",
     [("used 5 vehicles to take", "has 5 vehicles. It has")]),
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
