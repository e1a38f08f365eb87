"""Edits whose every word is familiar, and which still change the answer or remove it."""

import pytest

from serving.word_problems.aligner.reader import read
from serving.word_problems.setup import Unread
from support.aligner import answer_to, edited

# Each problem has its answer, and then its edits as "old > new".
PROBLEMS = {
    "A farm has geese and goats. There are 17 heads and 50 legs. How many goats are there?": [
        "8",
        "There are > The farmer sold",
        "A farm has > A farmer needs",
        "17 heads > 17 bugs",
        "A farm has > A farm has a snake. It has",
        "and goats > and some of the goats",
        "There are > There are 3 kinds of animals. There are",
        "17 heads and 50 legs > 17 heads. It is 50 feet",
    ],
    "Adult tickets cost $9 and child tickets cost $4. On Monday a zoo sold 50 tickets for $300. "
    "How many adult tickets were sold that day?": [
        "20",
        "that day > that week",
        "zoo sold > zoo wants to sell",
        "that day > that morning",
        "On Monday > In the morning",
        "for $300 > and saved $300",
        "$300. > $300. Tom bought 2 tickets.",
        "were sold that day > did the zoo see",
    ],
    "Uma has 20 coins, all nickels and dimes. They are worth $1.40. How many dimes does she have?": [
        "8",
        "are worth > cost",
        ", all > and",
    ],
    "A clerk has 20 bills, all $5 bills and $10 bills. Their total value is $160. How many $10 bills are there?": [
        "12"
    ],
    "Wen bought 3 pens and 2 mugs for $19. Bo bought 1 pen and 4 mugs for $23. How much does a pen cost?": [
        "3",
        "3 pens > 3 large pens",
        "4 mugs > 4 different mugs",
        "Bo bought > At another store Bo bought",
        "for $23 > and paid with $23",
        "pen cost > pen cost on Sunday",
        "$19. Bo > $19 at Zeds. At Yolo Bo",
    ],
    "In 1990, 3 roses and 2 mugs cost $19. 1 rose and 4 mugs cost $23. How much does one rose cost?": [
        "3",
        "1 rose and > In 2020, 1 rose and",
    ],
    "At a cafe, 2 rolls and 3 teas cost $12, while 4 rolls and 1 tea cost $14. What is the price of a roll?": [
        "3"
    ],
    "Ola and Pim have 45 shells together. Ola has 5 more shells than Pim. How many shells does Pim have?": [
        "20",
        "Ola and Pim > Ola and Pims",
        "5 more > 5 larger",
        "5 more > -5 more",
        "Ola has > Ola carries",
        "Ola has > Ola should have",
        "does Pim have > do Ola and Pim have",
        "does Pim have > do they both have",
        "does Pim have > does Pim have at home",
        "How many > Ola and Pim sell the two shells. How many",
    ],
    "Ola and Max share $90. Ola gets $20 more than Max. How much does Max get?": ["35"],
    "A choir has 31 members. There are 7 more women than men. How many women are there?": [
        "19",
        "than men > than boys",
        "more women > more Danish women",
        "31 members > 31 seats",
        "are there? > are in the audience?",
        "How many > Two members are children. How many",
    ],
    "Ivy is twice as old as Noah. Together they are 36 years old. How old is Ivy?": [
        "24",
        "as Noah > as Noah Jr",
        "as Noah > as her sons",
        "is Ivy? > is Aunt Ivy?",
        "is Ivy? > is Ivy then?",
        "Together > Eli is 4 years older than Noah. Together",
        "How old > Eli is 4 years older than Noah. How old",
    ],
    "One number is twice another. Their sum is 30. Find the larger number.": [
        "20",
        "30. > 30!",
        "30 > 0,300",
        "30 > twenty-fifth",
        "Find the larger > A third number is 6 more than the first. Find the third",
    ],
    "The sum of a number and its half is 27. Find the number.": ["none"],
    "The sum of three consecutive integers is 42. Find the smallest integer.": [
        "13",
        "smallest > smallest even",
        "smallest > larger",
    ],
    "Find two consecutive integers with a sum of 41.": ["20 21"],
    "What three consecutive integers have a sum of 33?": ["10 11 12"],
    "Find three consecutive integers such that the sum of the first and third is 20.": ["9 10 11"],
    "Cream with 10% fat is mixed with cream with 40% fat to make 30 liters of cream with 20% fat. "
    "How many liters of each are used?": ["20 10"],
    "A 10% salt solution is mixed with a 40% salt solution to make 30 liters of a 20% salt solution. "
    "How many liters of the 10% solution are used?": [
        "20",
        "liters of the 10% > liters of salt from the 10%",
        "are used > are in each liter",
        "solution is mixed > solution and sugar is mixed",
        "30 liters of > 30 liters each of",
        "mixed with > mixed with a liter of",
        "How many > She sells the 10% solution. How many",
    ],
    "Ida invested $5,000, part at 4% and the rest at 6%. She earned $260 in interest in one year. "
    "How much did she invest at 4%?": [
        "2000",
        "the rest > some of the rest",
        "at 6% > at 6% compound interest",
        "at 6% > at 6% a decade",
        "earned > paid",
        "She earned > The bank charges 6%. She earned",
        "did she > will she",
    ],
    "Find the simple interest on $900 at 4% for 2 years.": ["72"],
    "How long will it take $900 to earn $72 at 4% simple interest?": ["2"],
    "What principal will earn $72 in 2 years at 4% simple interest?": ["900"],
    "Ida invested $900 for 2 years. She earned $72 in simple interest. What is the rate?": [
        "4",
        "in simple > in annual simple",
    ],
    "A barge travels 30 miles downstream in 3 hours. The return trip takes 5 hours. "
    "What is the speed of the current?": [
        "2",
        "The return trip > The trip there and back",
        "The return trip takes > It is back in",
        "The return trip takes > The raft travels 30 miles upstream in",
        "The return trip takes > It walks back in",
        "What is > The current is different upstream. What is",
        "the current? > the current in still water?",
    ],
    "A plumber charges $30 plus $20 per hour. The bill was $130. How many hours did the plumber work?": [
        "5",
        "per hour > per hour plus parts",
        "per hour > per hour on Sunday",
        "plus > and pays",
        "The bill was > The plumber paid",
        "The bill > The water bill",
        "$130 > $130 a day",
        "The bill > The bill for parts",
        "work > play",
        "work > work each day",
        "did the > will the",
    ],
    "A pool charges a $40 joining fee and $10 per month. Ida has paid $100 in total. "
    "For how many months has she been a member?": ["none"],
    "One club charges $50 plus $10 per month. Another club charges $20 plus $15 per month. "
    "After how many months will the costs be the same?": [
        "6",
        "charges $20 > earns $20",
        "$20 > $20 a year",
        "the costs > the fees",
        "After > Tom has 2 memberships. After",
    ],
    "A shop has fixed costs of $900. It costs $2 to make each vase, and each vase sells for $8. "
    "How many vases must be sold to break even?": [
        "none",
        "each vase sells > each desk sells",
        "$900 > $900 plus rent",
        "$8 > $8 a box",
        "be sold > be sold each day",
    ],
    "The length of a rectangle is 4 m more than its width. The perimeter is 28 m. How wide is the rectangle?": [
        "5",
        "28 m > 8 m",
        "a rectangle > a rectangular prism",
    ],
    "Ida uses 60 m of fencing to enclose a rectangular plot. The length is twice the width. Find the width.": [
        "none",
        "plot. > plot beside a wall.",
    ],
    "The perimeter of an equilateral triangle is 21 cm. Find the length of each side.": [
        "7",
        "an equilateral > a",
    ],
    "An isosceles triangle has a perimeter of 26 cm. Each leg is 4 cm longer than the base. Find the base.": [
        "none",
        "4 cm longer > 8 cm shorter",
        "Each leg is > The legs are",
    ],
}


@pytest.mark.parametrize("text", PROBLEMS)
def test_the_problem_gets_its_answer_or_none(text):
    assert answer_to(text) == PROBLEMS[text][0].split()


@pytest.mark.parametrize("text", edited(PROBLEMS))
def test_the_edit_is_refused(text):
    assert isinstance(read(text), Unread)
