"""Problems that are answered, each with the edits after which a total or an age no longer fits the story."""

import pytest

from serving.word_problems.grammar.reader import read
from serving.word_problems.setup import Unread
from serving.word_problems.solver import solve

CLINIC = "A clinic has 50 employees. There are 6 more women than men. How many are women?"
CAMP = "A camp has 50 people. There are 6 more girls than boys. How many girls are there?"
FARM = "A farm has 50 animals. There are 6 more goats than horses. How many goats are there?"
PUPILS = "A school has 50 students. There are 6 more girls than boys. How many girls are in the school?"
HERD = "There are 2 more ducks than goats, and the animals have 34 legs altogether. How many goats are there?"
SHIFTS = (
    "Ivo earns $8 an hour as a guide and $10 an hour as a clerk. He worked 20 hours and earned $170. "
    "How many hours did he work as a guide?"
)
WASH = (
    "A team charged $4 for a car and $7 for a truck. They washed 20 vehicles and earned $95. "
    "How many cars did they wash?"
)
HOOPS = (
    "Eva scored 20 points. She made 9 baskets, some worth 2 points and the rest worth 3 points. "
    "How many 3-point baskets did she make?"
)
GATE = (
    "Tickets cost $9 for adults and $4 for children. 50 people came and $350 was collected. "
    "How many adults came?"
)
CHOIR = (
    "A choir sold 50 concert tickets. Adult concert tickets cost $9 and child concert tickets cost $4. "
    "The choir collected $350. How many adult tickets were sold?"
)
COINS = "Noor has 16 coins, all dimes and quarters. The coins are worth $2.50. How many dimes does she have?"
FIRM = "A firm employed 50 people last year. There were 6 more women than men. How many women were there?"
SISTER = "Leo is 6 years older than his younger sister. The sum of their ages is 20. How old is Leo?"
MOTHER = "A mother is 30 years older than her daughter. The sum of their ages is 50. How old is the mother?"
TEENS = "Two teenagers have a combined age of 32. One is 4 years older than the other. How old is the older?"
SHELLS = "Leo and Pia have 30 shells in a box. Leo has 4 more shells than Pia. How many shells does Pia have?"
PLANK = (
    "Ivo cuts a 14 foot plank into 2 pieces. One piece is 4 feet longer than the other. "
    "Find the length of the longer piece."
)
MUGS = "Ivo bought 2 mugs and 5 bowls for $31. He bought 4 mugs and 1 bowl for $17. How much does a mug cost?"

CASES = [
    (CLINIC, ["28"], [("women than men. How many are women", "students than teachers. How many are students")]),
    (CAMP, ["28"], [("camp", "city"), ("girls than boys. How many girls", "doctors than nurses. How many doctors")]),
    (FARM, ["28"], [("farm", "zoo")]),
    (PUPILS, ["28"], [("50 students", "50 new students")]),
    (HERD, ["5"], [("the animals", "the new animals")]),
    (SHIFTS, ["15"], [("earned", "spent"), ("earned", "paid")]),
    (WASH, ["15"], [("earned", "spent"), ("charged", "paid")]),
    (HOOPS, ["2"], [("scored", "needs"), ("scored", "needed")]),
    (GATE, ["30"], [("people came", "people live in town"), ("adults came", "adults live in town")]),
    (CHOIR, ["30"], [("50 concert", "50 raffle"), ("50 concert", "50 parking")]),
    (COINS, ["10"], [("are worth", "sold for")]),
    (FIRM, ["28"], [("were", "are")]),
    (SISTER, ["13"], [("younger sister", "older sister"), ("younger sister", "father")]),
    (MOTHER, ["40"], [("older", "younger")]),
    (TEENS, ["18"], [("4 years", "10 years"), ("teenagers", "adults")]),
    (SHELLS, ["13"], [("than Pia", "than Pia in all"), ("have?", "have altogether?")]),
    (PLANK, ["9"], [("plank", "plank lengthwise"), ("plank", "plank lengthways")]),
    (MUGS, ["3"], [("$17", "$17 at an auction"), ("$17", "a grand total of $17")]),
]  # fmt: skip


@pytest.mark.parametrize(("text", "answer", "edits"), CASES)
def test_a_problem_is_answered_and_none_of_its_edits_is(text, answer, edits):
    assert solve(read(text)).answer == answer
    assert all(old in text for old, _ in edits)
    edited = [text.replace(old, new) for old, new in edits]
    assert [edit for edit in edited if not isinstance(read(edit), Unread)] == []
