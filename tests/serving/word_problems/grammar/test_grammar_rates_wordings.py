"""Interest, mixtures, plans and streams in freer wordings, and near misses that have no sure answer."""

import pytest

from serving.word_problems.grammar.reader import read
from serving.word_problems.setup import Setup, Unread
from serving.word_problems.solver import solve

ANSWERS = [
    (
        "A bowling alley charges $3 to rent shoes and $4.25 per game. Ken spent a total of $20. How many "
        "games did he bowl?",
        "4",
    ),
    (
        "A repair shop charged Dana $310 to fix her car. The parts were $130, and labor was billed at $60"
        " an hour. How many hours of labor were needed?",
        "3",
    ),
    (
        "Company A rents cars for $30 a day plus 20 cents a mile. Company B rents cars for $45 a day plus"
        " 10 cents a mile. For how many miles is the cost of a one-day rental the same?",
        "150",
    ),
    (
        "A video store offers two plans. With the first plan you pay $20 a year and $2 per movie. With "
        "the second plan you pay $4 per movie. How many movies must you rent in a year for the plans to "
        "cost the same?",
        "10",
    ),
    (
        "Lena is starting a jewelry business. She spent $450 on tools, and the materials for each "
        "necklace cost $6. She plans to sell each necklace for $15. How many necklaces does she need to "
        "sell to break even?",
        "50",
    ),
    (
        "A manufacturer can produce a lamp for $14 and sell it for $30. If the fixed costs are $8,000, "
        "find the number of lamps that must be sold to break even.",
        "500",
    ),
    (
        "A salesperson can choose between two pay plans. Plan 1 pays $500 per week plus 4% commission. "
        "Plan 2 pays $350 per week plus 7% commission. For what amount of weekly sales are the two plans "
        "equal?",
        "5000",
    ),
    (
        "A painter charges $200 for supplies plus $25 for every hour worked. His total charge for "
        "painting a house was $950. How many hours did it take him?",
        "30",
    ),
    (
        "A car rental agency charges $28 per day plus $0.15 per mile. Alex rented a car for 3 days and "
        "paid $129. How many miles did he drive?",
        "300",
    ),
    (
        "Nora is paid $80 a day plus $3 for each subscription she sells. On Monday she earned $122. How "
        "many subscriptions did she sell?",
        "14",
    ),
    (
        "A pharmacist needs to prepare 100 mL of a 6% solution. She has a 2% solution and a 12% solution "
        "in stock. How many milliliters of each must she combine?",
        "60 40",
    ),
    (
        "One brand of juice contains 10% real fruit, and a second brand contains 40% real fruit. How many"
        " cups of each are needed to make 12 cups containing 20% real fruit?",
        "8 4",
    ),
    (
        "A painter has 4 gallons of paint that is 10% blue pigment. He adds paint that is 40% blue "
        "pigment until the mixture is 20% blue pigment. How many gallons does he add?",
        "2",
    ),
    (
        "You have 200 mL of a 50% acid solution. How much water do you need to add so that the solution "
        "becomes 20% acid?",
        "300",
    ),
    (
        "A mechanic needs 10 quarts of a solution that is 50% antifreeze. He has one container of 30% "
        "antifreeze and another container of 80% antifreeze. How many quarts from each container should "
        "he use?",
        "6 4",
    ),
    (
        "Jon took out two student loans totaling $15,000. One loan had an interest rate of 4% and the "
        "other had a rate of 7%. After one year he owed $780 in interest. What was the amount of each "
        "loan?",
        "9000 6000",
    ),
    (
        "Last year Paula earned $540 in interest on two investments totaling $10,000. One paid 3% and the"
        " other paid 7%. How much was invested at 7%?",
        "6000",
    ),
    (
        "Ellen's savings of $6,000 are in two accounts. The first earns 3% a year and the second earns 5%"
        " a year. She gets $240 in interest each year. How much is in the first account?",
        "3000",
    ),
    (
        "An airplane made a 1,200-mile trip with the wind in 4 hours. The return trip, against the wind, "
        "took 5 hours. What was the wind speed?",
        "30",
    ),
    (
        "Two cities are 900 miles apart. A jet flies from one to the other in 2 hours with the wind and "
        "returns in 2.5 hours against the wind. Find the speed of the wind.",
        "45",
    ),
    (
        "A cyclist rides 30 miles with the wind at her back in 1.5 hours. On the way home, riding against"
        " the wind, she takes 3 hours. Find her speed with no wind.",
        "15",
    ),
    (
        "A shipping company charges $4 plus 50 cents per pound to deliver a package. If it costs $11 to "
        "ship a package, how many pounds does the package weigh?",
        "14",
    ),
    (
        "Ana can take a job that pays $600 a week plus 2% of her sales or a job that pays $400 a week "
        "plus 6% of her sales. What weekly sales would give her the same pay at both jobs?",
        "5000",
    ),
    (
        "Ben bought a lawn mower for $280. He spends $2 on gas for each lawn and charges $22 per lawn. "
        "How many lawns must he mow to break even?",
        "14",
    ),
    (
        "A wedding band charges $500 for the first 2 hours and $150 for each hour after that. The couple "
        "paid $950. How many hours did the band play?",
        "5",
    ),
    (
        "A 3-hour repair costs $185 and a 5-hour repair costs $275. The shop charges a flat fee plus an "
        "hourly rate. What is the hourly rate?",
        "45",
    ),
    (
        "Two solutions, one 10% bleach and the other 40% bleach, are mixed to make 15 gallons of 20% "
        "bleach. How many gallons of each solution are used?",
        "10 5",
    ),
    (
        "Of the $9,000 that Joy saved, part is invested at 3% and the rest at 6%. She earns $420 a year "
        "in interest. How much is invested at each rate?",
        "4000 5000",
    ),
    (
        "Jill borrowed $1,500 at 6% simple interest. She paid $180 in interest. For how many years did "
        "she borrow the money?",
        "2",
    ),
    (
        "A health club charges a $100 initiation fee and $40 per month. How many months will it take for "
        "the total cost to reach $580?",
        "12",
    ),
    (
        "A chemist has 6 liters of a 25% alcohol solution. How much alcohol must he add so that the "
        "resulting solution contains 50% alcohol?",
        "3",
    ),
    (
        "Una put $1,000 in one account and $3,000 in another at twice that rate. She earned $210 in "
        "interest. Find the two rates.",
        "3 6",
    ),
    (
        "Ivo invested $5,000, part at 2% and the rest at 6%. After one year the accounts were worth "
        "$5,220. How much did he invest at 2%?",
        "2000",
    ),
    (
        "Ola mixes 2 pounds of tea worth $9 a pound with 6 pounds of a cheaper tea. The blend is worth $6"
        " a pound. Find the price per pound of the cheaper tea.",
        "5",
    ),
    (
        "A barge goes 24 miles downstream in 2 hours. The return trip takes 1 hour longer. Find the speed"
        " of the current.",
        "2",
    ),
    (
        "Gym A charges $50 plus $20 per month. Gym B charges $30 per month. After how many months will "
        "the costs be equal? What is that cost?",
        "5 150",
    ),
]

NEAR_MISSES = [
    "A plumber charges $45 plus $30 per hour. Ann paid $165 for groceries. How many hours did the "
    "plumber work?",
    "A plumber charges $45 plus $30 per hour. Ann paid the electrician $165. How many hours did the "
    "plumber work?",
    "A plumber charges $45 plus $30 per hour. Ann paid $165. How many hours did the plumber work on Monday?",
    "A plumber charges $45 plus $30 per hour. Ann paid $165 on Friday. How many hours did the plumber"
    " work on Monday?",
    "A plumber charges $45 plus $30 per hour. Ann paid $165. How many hours did the plumber work on "
    "the sink?",
    "A plumber charges $45 plus $30 per hour. It cost Ann $165 to paint her house. How many hours did"
    " the plumber work?",
    "A plumber charges $45 plus $30 per hour. Ann's car cost $165. How many hours did the plumber work?",
    "A plumber charges $45 plus $30 per hour and a travel fee. The bill was $165. How many hours did "
    "the plumber work?",
    "A fair charges $12 for admission and $2 per ride. Tom and Ann spent $40. How many rides did they go on?",
    "A fair charges $12 for admission and $2 per ride. The couple spent $40. How many rides did they go on?",
    "A fair charges $12 for admission and $2 per ride. The Lee family spent $40. How many rides did "
    "they go on?",
    "A fair charges $12 for admission and $2 per ride. Tom spent $40 on food. How many rides did he go on?",
    "A firm charges $20 per day plus $1 per mile. On Monday Tom paid $100. How many miles did he drive?",
    "Gym A charges $50 plus $20 per month. Gym B charges $30 per month. After how many months will "
    "the monthly fees be the same?",
    "Gym A charges $50 plus $20 per month. Gym B charges $30 per month. After how many months will "
    "Gym A cost the same as Gym C?",
    "Gym A charges $50 plus $20 per month. Gym B charges $30 per month. After how many months will "
    "two memberships at Gym A cost the same as one at Gym B?",
    "Plan A costs $20 a month plus $1 per call. Plan B costs $10 a month plus $2 per call. For how "
    "many calls are the yearly costs equal?",
    "Plan A costs $20 plus $1 per mile. Plan B costs $10 plus $2 per mile. For how many miles each "
    "way are the costs equal?",
    "A firm has fixed costs of $900. Each vase costs $6 to make and sells for $21. How many vases "
    "must be sold each day to break even?",
    "Ann spent $900 on a kiln. Each vase costs $6 to make. Bob sells each vase for $21. How many "
    "vases must Ann sell to break even?",
    "Ann has 10 liters of a 40% acid solution. She uses some of the solution. How much water must she"
    " add to get a 20% solution?",
    "Ann has 10 liters of a 40% acid solution. She adds water to get a 20% solution. How much water "
    "does it contain?",
    "Ann has 10 liters of a 40% acid solution. She adds water to get a 20% solution. How much water "
    "is in it?",
    "Ann adds water to 10 liters of a 40% acid solution to get a 20% solution, so how many liters are there?",
    "Ann mixes a 10% acid solution and a 40% acid solution to get 30 liters of a 20% solution. How "
    "much of the 10% solution is needed for a bottle?",
    "Ann mixes a 10% acid solution and a 40% acid solution to get 30 liters of a 20% solution. How "
    "much of the 10% solution is in stock?",
    "Nuts cost $6 per pound and a bag of raisins costs $2. How many pounds of each are needed to make"
    " 8 pounds of a mix worth $3 per pound?",
    "Ann invested $9,000, part at 3% and the rest at 6%. She earned $420 from her job. How much did "
    "she invest at 3%?",
    "Ann invested $9,000, part at 3% and the rest at 6%. She spent $420 on a bike. How much did she "
    "invest at 3%?",
    "Ann invested $9,000, part at 3% and the rest at 6%. They paid Bob $420. How much did she invest at 3%?",
    "Ann spent $9,000 for a car. She invested money at 3% and 6%. She earned $420 in interest. How "
    "much did she invest at 3%?",
    "Ann used $9,000 to buy a car. She invested part at 3% and the rest at 6%. She earned $420 in "
    "interest. How much did she invest at 3%?",
    "Ann set aside $9,000 for a car. She has two accounts paying 3% and 6%. She earned $420 in "
    "interest. How much is invested at 3%?",
    "Ann kept $9,000. She invested some money at 3% and the rest at 6%. She earned $420 in interest. "
    "How much did she invest at 3%?",
    "Ann invested $9,000 in two funds. One fund charges 3% and the other pays 6%. She earned $420. "
    "How much did she invest at 6%?",
    "Ann invested $9,000 in two funds. One fund fell 3% and the other 6%. She earned $420. How much "
    "did she invest at 6%?",
    "Ann invested $9,000 in two funds. One fund gained 6% and the other dropped 3%. She earned $360. "
    "How much did she invest at 6%?",
    "Ann invested $9,000 in two funds. One fund gained 6% and the other shrank 3%. She earned $360. "
    "How much did she invest at 6%?",
    "Ann invested $9,000 in two funds, one with a 6% gain and the other with a 3% loss. She earned "
    "$360. How much did she invest at 6%?",
    "Ann invested $9,000, part at 6% and the rest at 3% for a decade. She earned $360. How much did "
    "she invest at 6%?",
    "Ann invested $9,000 for a decade, part at 6% and the rest at 3%. She earned $360. How much did "
    "she invest at 6%?",
    "Ann invested $9,000 for a quarter, part at 6% and the rest at 3%. She earned $360. How much did "
    "she invest at 6%?",
    "A boat goes 24 miles downstream in 2 hours, and a man goes 24 miles upstream in 3 hours. Find "
    "the speed of the current.",
    "Tom goes 24 miles downstream in 2 hours, and a canoe goes 24 miles upstream in 3 hours. Find the"
    " speed of the current.",
    "A boat goes 24 miles downstream in 2 hours. It returns after 3 hours. Find the speed of the current.",
    "A boat goes 24 miles downstream in 2 hours. It tows a barge back in 3 hours. Find the speed of "
    "the current.",
    "A boat goes 24 miles downstream in 2 hours. It returns by canoe in 3 hours. Find the speed of "
    "the current.",
    "A boat goes 24 miles downstream in 2 hours. It returns to the midpoint in 3 hours. Find the "
    "speed of the current.",
    "A boat goes 24 miles downstream in 2 hours. It goes back to a bridge in 3 hours. Find the speed "
    "of the current.",
    "A boat goes 24 miles downstream in 2 hours. The round trip takes 5 hours. Find the speed of the "
    "current.",
    "A boat goes downstream in 2 hours and returns in 3 hours. The current is 2 mph. How far did the "
    "boat travel?",
    "A boat goes 24 miles downstream in 2 hours. It returns in 3 hours. What was its speed?",
    "A plumber charges $45 plus $30 per hour. The quote was $165. How many hours did the plumber nap?",
    "A cab charges $3 plus $2 per mile. Ann paid $23 to get from the hotel to the airport. How many "
    "miles is it from the hotel to the museum?",
    "A shop charges $3 plus $2 per photo. Ann paid $23. How many photos did she sell?",
    "A plumber charges a travel fee plus $30 per hour. A 3 hour job costs $135. What is the parking fee?",
    "Ann sells vases for $21 each. Each vase costs $6 to make. She spent $900 on vases. How many "
    "vases must she sell to break even?",
    "Ann has 6 liters of 2% milk. How much milk must she add to get 3% milk?",
    "Ann needs 10 liters of a 40% acid solution. She has water. How much water must she add to get a "
    "20% solution?",
    "Nuts cost $6 per pound and raisins cost $2 per pound. Ann spends $24 on 8 pounds of nuts. How "
    "many pounds of raisins does she buy?",
    "Ann borrowed $9,000, part at 3% and the rest at 6%. She was paid $420 in interest. How much did "
    "she borrow at 3%?",
]


@pytest.mark.parametrize(("text", "answer"), ANSWERS)
def test_a_wording_is_read_to_its_answer(text, answer):
    setup = read(text)
    assert isinstance(setup, Setup), setup
    assert solve(setup).answer == answer.split()


@pytest.mark.parametrize("text", NEAR_MISSES)
def test_a_near_miss_is_refused(text):
    assert isinstance(read(text), Unread)
