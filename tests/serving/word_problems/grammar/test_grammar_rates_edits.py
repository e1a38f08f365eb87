"""Stories of rates, each beside the smallest edits that leave it with no sure answer."""

import pytest

from serving.word_problems.grammar.reader import read
from serving.word_problems.setup import Setup, Unread
from serving.word_problems.solver import solve

GYMS = (
    "Lift Club has a $60 joining fee and charges $20 a month. Trim Club charges $35 a month. After "
    "how many months will the total cost be the same?"
)
OVENS = (
    "A gas oven costs $500 to install and $90 a year to run. An electric oven costs $700 to install "
    "and $50 a year to run. After how many years will the total costs be equal?"
)
JOBS = (
    "One job pays $900 a month plus 2% of sales. Another job pays $600 a month plus 5% of sales. For "
    "what monthly sales do the jobs pay the same?"
)
REPAIR = (
    "The repair bill for Ida's van was $300. Parts cost $120 and labor was $60 per hour. How many "
    "hours of labor did the repair take?"
)
TEXTS = (
    "Abe pays $20 a month for his phone plus 10 cents for each text message. His bill for May was "
    "$26. How many text messages did he send?"
)
CAB = (
    "A cab ride costs $4 plus $2 per mile. Eve paid $20 to get from her hotel to the station. How far"
    " was the ride?"
)
CLUB = (
    "A pool charges members $30 a year and $2 per visit. Nonmembers pay $5 per visit. For how many "
    "visits in a year would a member and a nonmember pay the same?"
)
GOAL = (
    "A clerk wants to make $30,000 this year. Her annual salary is $24,000 and she earns a 5% "
    "commission. How much does she have to sell?"
)
LENT = (
    "Uma lent $5,000 to two friends, charging one 3% and the other 5%. At the end of the year they "
    "paid her $210 in interest. How much did she lend at 3%?"
)
SPLIT = (
    "Gus invested $8,000, part at 3% and the rest at 5%. The total interest for the year was $300. "
    "How much did he invest at 3%?"
)
NAMED = (
    "Gus has $8,000 invested in stocks and bonds. The stocks pay 3% and the bonds pay 5%. His income "
    "from the stocks and bonds is $300. How much is invested in bonds?"
)
SWAP = (
    "Gus earned $300 in interest on two accounts paying 3% and 5%. If the rates were reversed, he "
    "would earn $340. How much is invested at each rate?"
)
HALF = (
    "Gus invested half of his money at 3% and the other half at 5%. His yearly interest is $320. What"
    " are his total savings?"
)
LOSS = (
    "Gus invested $8,000 in two stocks. He made a 9% profit on one but took a 3% loss on the other. "
    "His total gain was $360. How much did he invest in each?"
)
ROW = (
    "Liv rowed 12 miles downstream in 2 hours. She rowed back in 3 hours. How fast can she row in "
    "still water?"
)
FLY = (
    "A plane went 900 miles with the wind in 3 hours. The pilot flew back in 5 hours. What would the "
    "speed of the plane be with no wind?"
)
FERRY = (
    "A ferry goes downstream to an island in 2 hours and returns in 3 hours. The island is 12 miles "
    "from the dock. Find the speed of the current."
)
SEED = (
    "A shop mixes clover at $2 per pound with alfalfa at $5 per pound. It ends up with 30 pounds of "
    "seed worth a total of $90. How many pounds of clover did it use?"
)
JUICE = (
    "One drink is 10% juice and another is 40% juice. They are mixed. How many liters of each should "
    "be used to make 30 liters that is 20% juice?"
)
MIX = (
    "A shop sells dates for $3 a pound and figs for $7 a pound. It sells a mix for $4 a pound. How "
    "many pounds of figs are in 12 pounds of the mix?"
)
BOOTH = (
    "A booth at the fair is $80. Each mug costs $3 to make and sells for $7. How many mugs must be "
    "sold to break even?"
)
WASH = (
    "Flo can wash her clothes at the laundromat for $4 a load, or she can buy a washer for $300 and "
    "pay $1 a load. After how many loads would the costs be the same?"
)
HELD = (
    "Gus has $2,000 in an account paying 3%, and the other account pays 5%. He earns $160 a year in "
    "total income. How much is in the other account?"
)
TOWNS = (
    "Towns P and Q are 900 miles apart. A plane flies east from P to Q in 3 hours with the wind and "
    "west from Q to P in 5 hours against the wind. Find the speed of the wind."
)
IN_TURN = (
    "Gus invested $8,000 in a bond and a fund, which pay 5% and 3% respectively. His interest was $300. "
    "How much is in the fund?"
)

ANSWERS = [
    (TOWNS, "60"),
    (IN_TURN, "5000"),
    (HELD, "2000"),
    (GYMS, "4"),
    (OVENS, "5"),
    (JOBS, "10000"),
    (REPAIR, "3"),
    (TEXTS, "60"),
    (CAB, "8"),
    (CLUB, "10"),
    (GOAL, "120000"),
    (LENT, "2000"),
    (SPLIT, "5000"),
    (NAMED, "3000"),
    (SWAP, "5000 3000"),
    (HALF, "8000"),
    (LOSS, "5000 3000"),
    (ROW, "5"),
    (FLY, "240"),
    (FERRY, "1"),
    (SEED, "20"),
    (JUICE, "20 10"),
    (MIX, "3"),
    (BOOTH, "20"),
    (WASH, "100"),
    (
        "A jet covers 1,200 miles in 2 hours when it flies with the wind and in 3 hours when it flies "
        "against the wind. How many miles per hour is the wind?",
        "100",
    ),
    (
        "A barge goes 18 miles downstream in 2 hours. In the opposite direction it takes 3 hours to go "
        "that far. Find the speed of the current and of the barge.",
        "1.5 7.5",
    ),
    (
        "A pilot flies 500 miles with a tailwind of 25 mph. Against the wind, he flies 400 miles in the "
        "same amount of time. Find the speed of the plane in still air.",
        "225",
    ),
    (
        "Type A has 4% salt and type B has 10% salt. Mo needs 12 liters containing 6% salt. How many "
        "liters of type B are necessary?",
        "4",
    ),
    (
        "A grocer has 2 kinds of beans, one worth $2 per pound and the other worth $6 per pound. The "
        "beans are mixed to make 8 pounds worth $3 per pound. How many pounds of each are used?",
        "6 2",
    ),
    (
        "Mo mixes 6 pounds of tea worth $2 a pound with 2 pounds of tea worth $6 a pound. What should he "
        "charge per pound for the mixture?",
        "3",
    ),
    (
        "Gus earns $300 a year on his $8,000 savings. A safe account pays 3% and a riskier one pays 5%. "
        "How much is invested in the riskier account?",
        "3000",
    ),
    (
        "Gus deposited equal amounts in two accounts, one paying 3% and the other paying 5%. He earned "
        "$160 in interest. How much did he deposit in each?",
        "2000 2000",
    ),
    (
        "A roofer charges a fixed fee plus an hourly rate. She charges $130 for a 2 hour job and $250 for"
        " a 5 hour job. Find the fixed fee and the hourly rate.",
        "50 40",
    ),
    (
        "Mo has a choice between a $900 monthly salary or a base salary of $700 and a 4% commission. For "
        "what amount of sales will the two choices be equal?",
        "5000",
    ),
]

EDITS = [
    (JOBS, "One job pays", "Mo is hiring a clerk during the weekend. One job pays"),
    (SPLIT, "Gus invested", "Gus is compounding his interest. He invested"),
    (JOBS, "One job pays", "Mo is hiring a clerk for a week. One job pays"),
    (TOWNS, "Q to P", "Q to R"),
    (TOWNS, "west", "north"),
    (IN_TURN, " respectively", ""),
    (SPLIT, "did he invest at 3%", "must he invest at 3% to earn that amount"),
    (JOBS, "$600 a month", "a salary of $150"),
    (BOOTH, "costs $3 to make and sells", "can be rented for $3. Each mug sells"),
    (HELD, "total income", "additional income"),
    (SPLIT, "How much did he invest", "What part was invested"),
    (JUICE, "They are mixed", "She dilutes the drinks"),
    (BOOTH, "How many mugs must be sold to", "After how many days will they"),
    (GYMS, "total cost", "joining fee"),
    (GYMS, "$60 joining", "$60 annual"),
    (GYMS, "$60 joining", "$60 late"),
    (OVENS, "total costs", "running costs"),
    (OVENS, "total costs", "prices"),
    (OVENS, "total costs", "temperatures"),
    (OVENS, "$50 a year", "an extra $50 a year"),
    (JOBS, "monthly sales", "yearly sales"),
    (REPAIR, "Parts cost", "Insurance paid"),
    (REPAIR, "Parts cost", "Her watch cost"),
    (REPAIR, "the repair take", "the tow take"),
    (TEXTS, "each text", "each foreign text"),
    (TEXTS, "His bill", "His aunt's bill"),
    (CAB, "the ride?", "the flight?"),
    (CLUB, "pay $5", "pay an additional $5"),
    (CLUB, "pay $5", "pay a surcharge of $5"),
    (GOAL, "annual", "monthly"),
    (LENT, "in interest", "in all"),
    (SPLIT, "The total", "The average"),
    (SPLIT, "the rest", "some"),
    (SPLIT, "How much did he invest at 3%", "What are his total savings"),
    (NAMED, "from the stocks and bonds", "from the stocks and notes"),
    (SWAP, "he would", "Ned would"),
    (HALF, "invested half", "invested a third"),
    (HALF, "other half", "other third"),
    (LOSS, "but took", "but Ned took"),
    (ROW, "can she row", "can she swim"),
    (ROW, "rowed back", "ran back"),
    (ROW, "back in 3", "back after 3"),
    (FLY, "flew back", "drove back"),
    (FLY, "The pilot", "A pilot"),
    (FLY, "of the plane be", "of the wind be"),
    (FERRY, "The island is", "The mill is"),
    (SEED, "pounds of seed", "pounds of gravel"),
    (JUICE, "20% juice", "20% grape juice"),
    (JUICE, "They are mixed", "Water is added"),
    (MIX, "a mix for", "a pancake mix for"),
    (BOOTH, "A booth", "A prize"),
    (WASH, "and pay", "and earn"),
]


@pytest.mark.parametrize(("text", "answer"), ANSWERS)
def test_a_story_is_read_to_its_answer(text, answer):
    setup = read(text)
    assert isinstance(setup, Setup), setup
    assert solve(setup).answer == answer.split()


@pytest.mark.parametrize(("text", "old", "new"), EDITS)
def test_an_edit_that_changes_the_story_is_refused(text, old, new):
    assert text.count(old) == 1
    assert isinstance(read(text.replace(old, new)), Unread)
