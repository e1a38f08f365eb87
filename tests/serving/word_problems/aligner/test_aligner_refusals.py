"""Each small edit of a problem that is read must be refused, because it changes or removes the answer."""

import pytest

from serving.word_problems.aligner.reader import read
from serving.word_problems.setup import Setup, Unread

EDITS = {
    "A paddock has emus and goats. There are 17 heads and 50 legs. How many goats are there?": [
        ("How many", "The paddock covers 17 acres. How many"),
        ("How many", "Some goats were sold. How many"),
        ("There are", "The farmer is counted. There are"),
        ("50 legs", "at least 50 legs"),
        ("50 legs", "about 50 legs"),
        ("50 legs", "50 front legs"),
        ("50 legs", "50 legs, counting the farmer"),
        ("17 heads", "17 birds"),
        ("17 heads and 50 legs", "17 heads in the barn and 50 legs in the field"),
        ("emus and goats", "emus, yaks and goats"),
        ("goats are there", "goats are left"),
        ("goats are there", "goats were sold"),
        ("goats are there", "little goats are there"),
        ("goats are there", "pigs are there"),
        ("goats are there", "animals are not goats"),
    ],
    "Uma has 20 coins, all nickels and dimes. They are worth $1.40. How many dimes does she have?": [
        ("They are", "Zoe's coins are"),
        ("They are worth", "A pencil costs"),
        ("They are", "The nickels are"),
        ("They are worth", "She earned"),
        ("does she have", "does her sister have"),
        ("does she have", "did she spend"),
        ("does she have", "will she have"),
        ("does she have", "does she have on Friday"),
    ],
    "Adult passes cost $9 and child passes cost $4. A rink sold 80 passes for $520. How many adult passes were sold?": [
        ("cost $9", "cost up to $9"),
        ("cost $4", "cost $4 a pair"),
        ("cost $4", "cost $4 per family"),
        ("cost $4", "cost $4 to print"),
        ("$520", "$520 plus tax"),
        ("$520", "$520 online"),
        ("$520", "circa $520"),
        ("sold 80", "reportedly sold 80"),
        ("sold 80", "shredded 80"),
        ("80 passes", "80 child passes"),
        ("A rink", "The prices were raised. A rink"),
    ],
    "Wen bought 3 scones and 2 teas for $13. Raj bought 1 scone and 4 teas for $11. How much does a tea cost?": [
        ("Raj bought", "Raj sold"),
        ("4 teas", "4 buns"),
        ("4 teas", "4 dozen teas"),
        ("4 teas", "4 teas on sale"),
        ("bought 3", "bought lunch, 3"),
        ("for $13", "and has $13"),
        ("does a tea cost", "did Wen's teas cost"),
        ("does a tea cost", "does a pot of tea cost"),
    ],
    "Ola and Pim have 45 shells together. Ola has 5 more shells than Pim. How many shells does Pim have?": [
        ("Ola and", "Ola, Rex and"),
        ("together", "each"),
        ("Ola has", "Ola sold"),
        ("than Pim", "than Pim had"),
        ("than Pim", "than Pim's father"),
        ("5 more", "5 times more"),
        ("more shells", "more stamps"),
    ],
    "The sum of two numbers is 50 and their difference is 4. Find the larger number.": [
        ("is 50", "is not 50"),
        ("is 50", "is more than 50"),
        ("two numbers", "two even numbers"),
        ("their difference", "their product"),
        ("their difference", "the smaller minus the larger"),
        ("the larger number", "the number"),
        ("Find", "There are 7. Find"),
    ],
    "A number increased by 12 is 60. Find the number.": [
        ("12", "half"),
        ("12", "20%"),
        ("A number increased by 12", "3 times 5 more than a number"),
        ("A number increased by 12", "The sum of a number and 12 divided by 2"),
    ],
    "Ines is three times as old as Taro. In 7 years Ines will be twice as old as Taro. How old is Ines?": [
        ("7 years", "7 months"),
        ("as old as Taro. How", "as old as Taro was. How"),
        ("times as old as", "times older than"),
        ("is Ines?", "was Ines?"),
        ("is Ines?", "is Ines's mother?"),
        ("is Ines?", "is she?"),
    ],
    "A 15% salt solution is mixed with a 45% salt solution to make 90 liters of a 25% salt solution. "
    "How many liters of the 15% solution are used?": [
        ("45% salt", "45% sugar"),
        ("to make", "and sand to make"),
        ("many liters", "many gallons"),
        ("of the 15% solution are used", "of salt are in the 15% solution"),
    ],
    "Hana invested $9,000, part at 3% and the rest at 7%. She earned $430 in interest. "
    "How much did she invest at 3%?": [
        ("in interest", "a month in interest"),
        ("in interest", "in interest in 2 years"),
        ("the rest at 7%", "part at 7% and the rest in gold"),
        ("did she invest", "interest did she earn"),
        ("invest at 3%", "invest at 4%"),
    ],
    "A skiff goes 24 miles downstream in 2 hours and returns in 3 hours. What is the speed of the current?": [
        ("in 3 hours", "in a total of 5 hours"),
        ("returns", "returns by bus"),
        ("the current", "the wind"),
        ("the current", "the skiff downstream"),
    ],
    "A locksmith charges $65 plus $30 per hour. The bill was $170. How many hours did the locksmith work?": [
        ("$65", "$65 a day"),
        ("$65", "$65 per lock"),
        ("plus", "or"),
        ("The bill was", "The parts cost"),
        ("many hours", "many minutes"),
    ],
    "The length of a rug is 3 feet more than its width. Its perimeter is 26 feet. Find the width.": [
        ("3 feet", "3 inches"),
        ("Its perimeter", "Its area"),
        ("Its perimeter", "The perimeter of the room"),
        ("the width", "the width in yards"),
    ],
}


@pytest.mark.parametrize("text", EDITS)
def test_the_unedited_problem_is_read(text):
    assert isinstance(read(text), Setup), read(text)


@pytest.mark.parametrize(
    ("text", "old", "new"), [(text, *edit) for text, edits in EDITS.items() for edit in edits]
)
def test_the_edited_problem_is_refused(text, old, new):
    assert old in text
    assert isinstance(read(text.replace(old, new, 1)), Unread)


def test_the_refusal_quotes_what_was_not_accounted_for():
    text = "A paddock has emus and goats. There are 17 heads and 50 legs. It covers 9 acres. How many emus are there?"
    assert read(text).words == "9 acres"
