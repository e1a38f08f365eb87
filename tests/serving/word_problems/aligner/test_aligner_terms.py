"""Stories of rates in which each sum and level must be what it is taken for, with the edits that must be refused."""

import pytest

from serving.word_problems.aligner.reader import read
from serving.word_problems.setup import Unread
from serving.word_problems.solver import Unsolved, solve
from support.aligner import answer_to, edited, gets_no_answer

# Each problem has its answer, and then its edits as "old > new".
PROBLEMS = {
    "One pool has a $60 entry fee and charges $10 a month. Another pool charges $25 a month. After how many months"
    " will the total cost be the same?": [
        "4",
        "the total cost > the entry fee",
        "the total cost > the heating cost",
        "the total cost > the rates",
        "the total cost > the labor cost",
        "the total cost > the total savings",
        "entry fee > late fee",
        "has a $60 entry fee > charges $60 for guests",
        "entry fee > entry bonus",
        "charges $25 > charges an extra $25",
    ],
    "One shop pays $400 a week plus 2% of sales. Another shop pays $300 a week plus 4% of sales. What weekly sales"
    " give the same pay?": [
        "none",
        "What weekly > What annual",
        "4% of sales > 4% of salary",
        "4% of sales > 4% of export sales",
        "give the same pay > make the commission the same",
    ],
    "A zoo charges $8 for admission and $2 for each ride. Ola spent $20. How many rides did she take?": [
        "none",
        "each ride > each long ride",
        "spent $20 > spent $20 on rides",
        "spent $20 > spent $20 in late fees",
        "Ola spent > Ola and her aunt spent",
        "Ola spent > Her aunt spent",
        "A zoo > Prices have gone up. A zoo",
        "A zoo > When it is raining, a zoo",
        "A zoo > For children, a zoo",
        "each ride. > each ride before tax.",
    ],
    "Ned pays $20 a month plus $2 for each call. His bill was $50. How many calls did he make?": [
        "none",
        "His bill > His bill for the quarter",
        "His bill > His hotel bill",
        "His bill > Tom's bill",
        "His bill > His rent",
        "His bill was > The calls cost",
        "each call. > each call to Peru.",
        "many calls > many local calls",
        "His bill > His bill for Monday",
        "His bill was > He paid a painter",
        "His bill > His cousin's bill",
        "he make > he receive",
    ],
    "The bill for a repair was $300. Parts cost $100 and labor was $50 per hour. How many hours of labor did the"
    " repair take?": [
        "none",
        "Parts cost > Insurance paid",
        "Parts cost > Parts and labor cost",
        "the repair take > the tow take",
    ],
    "A baker charges $3 per pie and $9 for delivery. Al has $30 to spend. How many pies can he buy?": [
        "none",
        "he buy > he pick up",
        "he buy > he buy in the shop",
    ],
    "A mill has fixed costs of $900 a week. Each rug costs $3 to make. The rugs sell for $12 each. How many rugs"
    " must be sold to break even, and what is the revenue at that point?": [
        "none",
        "fixed costs > total costs",
        "must be sold > must be repaired",
        "costs $3 to make > costs a customer $3",
        "How many rugs must be sold > What monthly production is needed",
        "The rugs sell for $12 each > A set of rugs sells for $12",
        "fixed costs > variable costs",
        "The rugs sell > The mats sell",
        "The rugs sell > The rugs used to sell",
        "The rugs sell > The mill sells bundles of rugs",
        "the revenue > the profit",
    ],
    "A plan costs $30 for 200 minutes plus $0.50 for each minute over 200. Al's bill was $40. How many minutes did"
    " he talk?": [
        "none",
        "over 200 > over 300",
        " over 200. > .",
        "200 minutes > 200 texts",
    ],
    "Al earns $200 a week plus 5% of sales over $1,000. How much must he sell to earn $300 in a week?": [
        "none",
        "over > under",
        "earn $300 > earn $200",
    ],
    "Ann earned $3,000 last month. Her base salary is $1,000 and she sold $40,000 worth of cars. What is her"
    " commission rate?": [
        "none",
        "last month > in commission",
        "$1,000 > $1,000 a year",
        "she sold > the store sold",
        "she sold > Bo sold",
        "last month. Her base salary is > and a base salary of",
    ],
    "Cy is paid a salary plus a commission. One week he sold $4,000 and earned $500. Another week he sold $7,000 and"
    " earned $680. Find his salary and his commission rate.": [
        "none",
        "Another week > One month",
        "week he sold $7,000 > week Bo sold $7,000",
        "$680 > $680 more",
    ],
    "A shop charges $3 per pie and adds a $9 service fee to each order. Al's total was $30. How many pies did he"
    " buy?": [
        "none",
        "total was > total for his orders was",
        "Al's total > Al's pies",
        "Al's total > Al's shipping cost",
        "Al's total > Al's flight",
    ],
    "Ida has $90 and saves $2 a week. Joe has $50 and saves $6 a week. After how many weeks will they have the same"
    " amount?": [
        "10",
        "have the same > have spent the same",
        "have the same > have earned the same",
    ],
    "A coach charges $10 for travel and $30 per hour. The bill was $70. How many hours did she work?": [
        "none",
        "she work > she travel",
        "per hour. > per hour of driving.",
        "per hour. > per hour for her assistant.",
    ],
    "Kit earns $100 a week plus $20 for each bike she sells. How many bikes must she sell to earn $300 in a week?": [
        "none",
        "must she sell > must she wash",
        "must she sell > must she buy",
    ],
    "Una lent $5,000, part at 4% and the rest at 6%. After a year they paid her $260 in interest. How much did she"
    " lend at 4%?": [
        "2000",
        "in interest > in all",
        "in interest > in principal",
        "After a year > At the end of the summer",
        "the rest at > some at",
    ],
    "After winning $5,000 in a raffle, Una put part in a fund earning 4% and the rest in a CD paying 6%. A year"
    " later she had earned $260. How much did she put in the CD?": [
        "none",
        "in a raffle > and buying a car",
        "After winning $5,000 in a raffle, Una put > For a decade, Una put $5,000,",
        "she had earned > the fund had earned",
        "did she put in > was from",
        "she had earned > the bank had earned",
        "A year later > In March",
        "CD paying > CD costing",
        "How much > She spends some of it first. How much",
    ],
    "Ian has one account paying 5% and another paying 10%. He puts twice as much in the lower-yielding account."
    " His annual interest is $400. How much did he invest at each rate?": ["none"],
    "Al earned $230 interest on money invested at 4% and 6%. If the amounts had been switched, he would have earned"
    " $220. How much did he invest at each rate?": [
        "none",
        "$220 > $20 more",
        "switched > doubled",
    ],
    "Eve rowed 12 miles downstream in 2 hours. She needed 3 hours to row back. How fast can she row in still"
    " water?": [
        "5",
        "to row back > to swim back",
        "She needed > After the current slows, she needed",
        "needed 3 hours to row back > rode back in 3 hours",
        "to row back > to run back",
        "row back > row there and back",
        "She needed 3 hours to row back > The trip back saves 1 hour",
        "She needed 3 hours to row back > The trip upstream to the camp takes 3 hours",
        "can she row > can she swim",
        "can she row > is the fish",
        "still water > moving water",
    ],
    "A barge goes 60 km downstream from Ely to Ware in 3 hours. It goes from Ware to Ely in 5 hours. What is the"
    " current?": [
        "none",
        "from Ware to Ely > from Ware to Hull",
        "from Ware to Ely > from Ely to Ware",
        "It goes > It drifts",
    ],
    "Mae has two accounts. The first pays 3% and holds $1,000 more than the second, which pays 5%. The total annual"
    " interest is $350. How much is in each account?": [
        "none",
        "than the second > than the first",
    ],
    "A plane flies 600 miles against the wind in 3 hours. It returns in 2 hours with the wind. What is the speed"
    " of the plane with no wind?": [
        "250",
        "with the wind. > with the wind gone.",
        "of the plane > of the wind",
        "with no wind > on a windy day",
    ],
    "A grocer mixes oats at $1 per pound with figs at $4 per pound. He ends up with 30 pounds of a mixture worth a"
    " total of $60. How many pounds of figs did he use?": [
        "none",
        "a mixture worth > oats worth",
        "a mixture worth > soil worth",
    ],
    "A dairy has milk that is 2% fat and cream that is 20% fat. How many cups of each must be used to get 18 cups"
    " that is 5% fat?": [
        "none",
        "5% fat > 5% cream",
        "5% fat > 5% syrup",
        "many cups > many tablespoons",
        "must be used > does it have",
    ],
    "A chemist mixes 10% acid and 40% acid for 30 liters of 20% acid. How many liters of each should be"
    " combined?": [
        "20 10",
        "acid for 30 > acid. He buys 30",
        "mixes 10% acid and 40% acid for > pours 10% acid and 40% acid into",
        "10% acid and 40% acid for 30 liters of 20% > 20% acid and 40% acid for 30 liters of 10%",
    ],
    "You need 10 liters of 20% acid, but your supplier only ships 10% acid and 30% acid. How many liters of each"
    " should you use?": [
        "5 5",
        "20% acid, but your supplier only ships 10% > 10% acid, but your supplier only ships 20%",
    ],
    "A cook mixes 2 liters of 10% syrup with 40% syrup. The new syrup is 25%. How many liters of the 40% syrup were"
    " added?": [
        "2",
        "new syrup > new shipment",
        "The new syrup is > He adds the mixture to a",
        ". The new syrup is >  so he can keep",
    ],
    "A vat contains 10 liters of 30% bleach. How much water must be added to get 20% bleach?": [
        "5",
        "much water > much bleach water",
        "much water > much vat water",
        "How much water > After adding bleach, how much water",
        "How much water > A cup of water is added. How much water",
        "much water > much of this water",
    ],
    "When 2 liters of 50% acid is mixed with 3 liters of another solution, the result is 32% acid. What is the"
    " concentration of the second solution?": [
        "none",
        "32% acid > 32% water",
        "the second > the first",
        "the second > the stronger",
        "3 liters > 3 gallons",
        "When > Salt is added. When",
    ],
}


@pytest.mark.parametrize("text", PROBLEMS)
def test_the_problem_gets_its_answer_or_none(text):
    assert answer_to(text) == PROBLEMS[text][0].split()


@pytest.mark.parametrize("text", edited(PROBLEMS))
def test_the_edit_gets_no_answer(text):
    assert gets_no_answer(text)


@pytest.mark.parametrize("speed", ["", "9 "])
def test_a_journey_that_lacks_its_figures_gets_no_answer(speed):
    setup = read(
        f"A raft goes {speed}miles per hour downstream and miles per hour upstream. How fast is the current?"
    )
    assert isinstance(setup, Unread) or isinstance(solve(setup), Unsolved)
