"""A charge, a bill or a question that is for something else leaves a story with no sure answer."""

import pytest

from serving.word_problems.grammar.reader import read
from serving.word_problems.setup import Setup, Unread
from serving.word_problems.solver import solve

SAVERS = (
    "Ida has $90 and saves $4 a week. Tom has $30 and saves $7 a week. After how many weeks will they "
    "have the same amount?"
)
CAKES = (
    "A bakery charges $4 per muffin and $10 for delivery. Ida's order came to $50. How many muffins did "
    "she buy?"
)
PIZZA = (
    "A cafe charges $8 for a pizza and $2 for each topping. Tom's pizza cost $14. How many toppings did "
    "it have?"
)
SOFAS = (
    "Ida gets $900 per month plus $50 for every sofa she sells. In May she earned $1,500. How many sofas "
    "did she sell?"
)
COACH = (
    "A coach charges $10 for travel and $20 per hour. He was paid $70 for one visit. How long did he coach?"
)
REPAIR = (
    "An electrician charges $30 for parts and $50 per hour for labor. The bill was $180. How many hours "
    "did he work?"
)
GAMES = "An arcade charges $5 for admission and $2 a game. Tom spent $17. How many games did he play?"
CLUBS = (
    "Club A charges $80 to join and $20 a month. Club B charges $20 for registration and $30 a month. "
    "After how many months will the total cost be the same?"
)
PHONES = (
    "Plan A costs $15 a month and 4 cents a minute. Plan B costs $9 a month and 7 cents a minute for "
    "calls. For how many minutes are the costs equal?"
)
CART = (
    "A vendor pays $60 a day for his cart. Each pretzel costs the vendor $1 and he sells it for $3. How "
    "many must he sell in a day to cover his costs?"
)
LAMPS = (
    "A company has fixed costs of $900. Each lamp costs $10 to produce and sells for $25. How many lamps "
    "must be sold to break even?"
)
SOCKS = (
    "Ida makes socks. A booth at the fair is $60, and supplies are $2 a pair. If she sells socks at $5 a "
    "pair, how many pairs does she need to sell to break even?"
)
JOBS = (
    "Under plan 1 a clerk gets $900 a month and 2% of sales. Under plan 2 she gets $600 a month and 5% of"
    " sales. Find the sales at which both plans pay the same."
)
CAB = "A cab charges $4 plus $3 per mile. Tom's ride came to $19. How many miles did he travel?"
BRINE = (
    "A tank contains 20 gallons of water that is 6% salt. How much water has to be added so that it is "
    "only 4% salt?"
)
SYRUP = (
    "A cook mixes a 10% syrup with a 40% syrup to make 9 cups of 20% syrup. How many cups of the 40% "
    "syrup does she use?"
)
BLEACH = "A janitor has 3 liters of 30% bleach. How much water must he add to make it 10% bleach?"
FUNDS = (
    "Ida invested $9,000, part at 4% and the rest at 6%. Her annual interest is $460. How much was in the"
    " 6% investment?"
)
MORE = (
    "Tom has $5,000 earning 4% a year. How much additional money does he need to invest at 6% to have a "
    "yearly interest income of $500?"
)
BARGE = (
    "A barge goes 30 miles downstream in 3 hours. After a break, it returns upstream in 5 hours. Find the"
    " speed of the current."
)

ANSWERS = [
    (SAVERS, "20"),
    (CAKES, "10"),
    (PIZZA, "3"),
    (SOFAS, "12"),
    (COACH, "3"),
    (REPAIR, "3"),
    (GAMES, "6"),
    (CLUBS, "6"),
    (PHONES, "200"),
    (CART, "30"),
    (LAMPS, "60"),
    (SOCKS, "20"),
    (JOBS, "10000"),
    (CAB, "5"),
    (BRINE, "10"),
    (SYRUP, "3"),
    (BLEACH, "6"),
    (FUNDS, "5000"),
    (MORE, "5000"),
    (BARGE, "2"),
]
EDITS = [
    (SAVERS, "have the same", "have spent the same"),
    (SAVERS, "they have the same amount", "their pay be the same"),
    (CAKES, "order came", "delivery came"),
    (CAKES, "order came", "delivery fee came"),
    (CAKES, "order came", "muffins came"),
    (SOFAS, "did she sell", "did she clean"),
    (SOFAS, "did she sell", "were bought"),
    (COACH, "he coach", "he travel"),
    (COACH, "per hour", "per hour of driving"),
    (REPAIR, "for labor", "for his helper"),
    (REPAIR, "he work", "he park"),
    (GAMES, "he play", "he watch"),
    (CLUBS, "for registration", "for children"),
    (CLUBS, "for registration", "for a lesson"),
    (PHONES, "for calls", "for video"),
    (CART, "the vendor", "a shopper"),
    (LAMPS, "be sold", "be washed"),
    (SOCKS, "sells socks", "sells mittens"),
    (JOBS, "clerk gets", "clerk pays"),
    (CAB, "ride came", "vacation came"),
    (BRINE, "much water", "much of this water"),
    (SYRUP, "a 10%", "a teaspoon of 10%"),
    (BLEACH, "How much", "After adding some water, how much"),
    (FUNDS, "was in", "was from"),
    (MORE, "to invest", "to borrow"),
    (BARGE, "a break", "the river rises"),
]


@pytest.mark.parametrize(("text", "answer"), ANSWERS)
def test_a_story_about_one_thing_is_answered(text, answer):
    setup = read(text)
    assert isinstance(setup, Setup), setup
    assert solve(setup).answer == [answer]


@pytest.mark.parametrize(("text", "old", "new"), EDITS)
def test_an_edit_that_brings_in_something_else_is_refused(text, old, new):
    assert text.count(old) == 1
    assert isinstance(read(text.replace(old, new)), Unread)
