"""Every word is accounted for, and two mentions are one thing only by a stated rule."""

import random

import pytest

from serving.word_problems import audit
from serving.word_problems.aligner.reader import read
from serving.word_problems.setup import Setup, Unread

READ = [
    "A farm has geese and goats. There are 17 heads and 50 legs. How many goats are there?",
    "Adult tickets cost $9 and child tickets cost $4. A zoo sold 50 tickets for $300. How many adult tickets were "
    "sold?",
    "Wen bought 3 pens and 2 mugs for $19. Bo bought 1 pen and 4 mugs for $23. How much does a pen cost?",
    "Ola and Pim have 45 shells together. Ola has 5 more shells than Pim. How many shells does Pim have?",
    "A choir has 31 members. There are 7 more women than men. How many women are there?",
    "Ivy is twice as old as her brother. In 4 years the sum of their ages will be 44. How old is Ivy?",
    "One number is twice another. Their sum is 30. Find the larger number.",
    "A 20 foot rope is cut into two pieces. One piece is 4 feet longer than the other. Find the length of each piece.",
    "The length of a garden is 4 m more than its width. The perimeter is 28 m. Find the width.",
    "A cook mixes a 10% salt solution with a 40% salt solution to get 30 liters of a 20% salt solution. How many "
    "liters of each does she use?",
    "A tank contains 10 liters of a 30% acid solution. How many liters must be replaced with pure acid if the "
    "resulting solution is to be 50% acid?",
    "A grocer mixes peanuts worth $2 a pound with cashews worth $5 a pound to make 30 pounds worth $3 a pound. How "
    "many pounds of peanuts does he use?",
    "Ida invested $5,000, part at 4% and the rest at 6%. She earned $260 in interest in one year. How much did she "
    "invest at 4%?",
    "A boat goes 24 miles downstream in 2 hours and returns in 3 hours. Find the speed of the current.",
    "A plumber charges $30 plus $20 per hour. Ada paid $130. How many hours did the plumber work?",
    "What is 15% of 80?",
]
NONSENSE = ["snarf", "Snarf", "snarfs", "snarfed", "snarfly", "snarf-free", "non-snarf"]

# Each has a word or a name that changes the answer or removes it.
DECLINED = [
    "Tom and Ann have 50 trillion stamps together. Tom has 10 more stamps than Ann. How many stamps does Ann have?",
    "How many liters of a 20% acid neutralizer must be mixed with 10 liters of a 50% acid solution to get a 30% acid "
    "solution?",
    "How many liters of a 20% non acid solution must be mixed with 10 liters of a 50% acid solution to get a 30% acid "
    "solution?",
    "There are 24 students in an all-girls class. There are twice as many girls as boys. How many boys are there?",
    "Sam has 10 brown dogs. He has 4 fewer white puppies than brown dogs. How many dogs does Sam have in all?",
    "A farmer has 10 black sheep. He has 4 more white lambs than black sheep. How many sheep does he have in all?",
    "A 4 inch diameter pipe is cut into two pieces. One piece is 2 inches longer than the other. How long is the "
    "longer piece?",
    "Carla earns $12 per hour as a waitress and $20 per hour as a tutor. Her friend Dan worked 10 hours and earned "
    "$160. How many hours did Dan work as a tutor?",
    "Lily read 4 more mystery books than Max. Max read 30 books. How many books did Lily read?",
    "A truck travels 120 miles downstream in 2 hours and 120 miles upstream in 3 hours. Find the speed of the "
    "current.",
    "Tom and Ann have 50 billion stamps together. Tom has 10 more stamps than Ann. How many stamps does Ann have?",
    "Tom and Ann have 50 score stamps together. Tom has 10 more stamps than Ann. How many stamps does Ann have?",
    "Tom and Ann have 50 k stamps together. Tom has 10 more stamps than Ann. How many stamps does Ann have?",
    "Tom and Ann have 50 grand together. Tom has 10 more than Ann. How many does Ann have?",
    "Tom and Ann have 50 boxes of stamps together. Tom has 10 more stamps than Ann. How many stamps does Ann have?",
    "Tom and Ann have 50 stamps together. Tom has 10 more stamps than Ann. How many stamp albums does Ann have?",
    "Tom and Ann have 50 stamps together. Tom has 10 more stamps from Spain than Ann. How many stamps does Ann have?",
    "Tom and Ann have 50 stamps together. Tom has 10 more stamps in the album than Ann. How many stamps does Ann "
    "have?",
    "Tom and Ann have 50 stamps together. Tom has 10 more stamps than Ann. How many stamps does Ann have at home?",
    "Tom and Ann have 50 stamps together. Tom has 10 more stamps than Ann. How many stamps does Ann's sister have?",
    "Tom and Ann have 50 stamps together. Tom Jones has 10 more stamps than Ann. How many stamps does Ann Smith have?",
    "Tom and Ann have 50 stamps together. Tom has 10 more items than Ann. How many stamps does Ann have?",
    "Tom and Ann have 50 toys together. Tom has 10 more dolls than Ann. How many dolls does Ann have?",
    "Lily read 4 more books than Max. Max read 30 novels. How many books did Lily read?",
    "Lily read 4 more novels than Max. Max read 30 books. How many books did Lily read?",
    "Lily read 4 more books of poetry than Max. Max read 30 books. How many books did Lily read?",
    "Lily read 4 more library books than Max. Max read 30 books. How many books did Lily read?",
    "Lily read 4 more books than Max. Max read 30 paid books. How many books did Lily read?",
    "Lily read 4 more different books than Max. Max read 30 books. How many books did Lily read?",
    "Lily read 4 more local books than Max. Max read 30 books. How many books did Lily read?",
    "Sam has 10 dogs. He has 4 fewer puppies than dogs. How many dogs does Sam have?",
    "A farm has 30 sheep. There are 4 more black sheep than lambs. How many lambs are there?",
    "There are 24 students in a girls class. There are twice as many girls as boys. How many boys are there?",
    "There are 24 students in a convent school. There are twice as many girls as boys. How many boys are there?",
    "There are 24 students in an all-female class. There are twice as many girls as boys. How many boys are there?",
    "There are 24 students in a sorority. There are twice as many girls as boys. How many boys are there?",
    "A monastery has 24 people. There are twice as many women as men. How many men are there?",
    "There are 24 female students in a class. There are twice as many girls as boys. How many boys are there?",
    "A class has 24 students. There are twice as many girls as teachers. How many teachers are there?",
    "A class has 24 children. There are twice as many girls as boys in the choir. How many boys are there?",
    "A 40 inch wide board is cut into two pieces. One piece is 2 inches longer than the other. How long is the longer "
    "piece?",
    "A 40 inch pizza is cut into two pieces. One piece is 2 inches longer than the other. How long is the longer "
    "piece?",
    "A 40 inch tall fence is cut into two pieces. One piece is 2 inches longer than the other. How long is the longer "
    "piece?",
    "A pipe of 40 inch bore is cut into two pieces. One piece is 2 inches longer than the other. How long is the "
    "longer piece?",
    "A 40 inch pipe is cut into two pieces. One piece of the rope is 2 inches longer than the other. How long is the "
    "longer piece?",
    "Carla earns $12 per hour as a waitress and $20 per hour as a tutor. Dan worked 10 hours and earned $160. How "
    "many hours did Dan work as a tutor?",
    "Carla earns $12 per hour as a waitress and $20 per hour as a tutor. The manager worked 10 hours and earned $160. "
    "How many hours did the manager work as a tutor?",
    "Carla earns $12 per hour as a waitress and $20 per hour as a tutor. He worked 10 hours and earned $160. How many "
    "hours did he work as a tutor?",
    "Carla earns $12 per hour as a waitress and $20 per hour as a tutor. I worked 10 hours and earned $160. How many "
    "hours did I work as a tutor?",
    "Carla earns $12 per hour as a waitress and $20 per hour as a tutor. They worked 10 hours and earned $160. How "
    "many hours did they work as a tutor?",
    "Carla earns $12 per hour as a waitress and Dan earns $20 per hour as a tutor. Carla worked 10 hours and earned "
    "$160. How many hours did she work as a tutor?",
    "A man walks 12 miles downstream in 2 hours and 12 miles upstream in 3 hours. Find the speed of the current.",
    "A man goes 12 miles downstream in 2 hours and 12 miles upstream in 3 hours on a bike. Find the speed of the "
    "current.",
    "A cyclist travels 12 miles downstream in 2 hours and 12 miles upstream in 3 hours. Find the speed of the "
    "current.",
    "A hiker travels 12 miles downstream in 2 hours and 12 miles upstream in 3 hours. Find the speed of the current.",
    "A Jeep travels 120 miles downstream in 2 hours and 120 miles upstream in 3 hours. Find the speed of the current.",
    "The Amtrak travels 120 miles downstream in 2 hours and 120 miles upstream in 3 hours. Find the speed of the "
    "current.",
    "Trucks travel 120 miles downstream in 2 hours and 120 miles upstream in 3 hours. Find the speed of the current.",
    "A plane travels 120 miles downstream in 2 hours and 120 miles upstream in 3 hours. Find the speed of the "
    "current.",
    "A submarine travels 120 miles with the wind in 2 hours and 120 miles against the wind in 3 hours. Find the speed "
    "of the wind.",
    "A boat travels 120 miles downstream in 2 hours. Tom travels 120 miles upstream in 3 hours. Find the speed of the "
    "current.",
    "A boat on a trailer travels 120 miles downstream in 2 hours and 120 miles upstream in 3 hours. Find the speed of "
    "the current.",
    "A team travels 120 miles downstream in 2 hours and 120 miles upstream in 3 hours. Find the speed of the current.",
    "A boat travels 120 miles downstream in 2 hours and 120 miles upstream in 3 hours. Find the speed of the river "
    "boat.",
    "How many liters of a 20% acid remover must be mixed with 10 liters of a 50% acid remover to get a 30% acid "
    "solution?",
    "How many liters of a 20% milk must be mixed with 10 liters of a 50% acid solution to get a 30% acid solution?",
    "How many liters of a 20% solution of salt must be mixed with 10 liters of a 50% acid solution to get a 30% acid "
    "solution?",
    "How many liters of a salt solution that is 20% must be mixed with 10 liters of a 50% acid solution to get a 30% "
    "acid solution?",
    "How many liters of a neutralizer that is 20% acid must be mixed with 10 liters of a 50% acid solution to get a "
    "30% acid solution?",
    "How many liters of a 20% diluted acid solution must be mixed with 10 liters of a 50% acid solution to get a 30% "
    "acid solution?",
    "How many liters of a 20% weaker solution must be mixed with 10 liters of a 50% acid solution to get a 30% acid "
    "solution?",
    "How many liters of a 20% acid solution must be mixed with 10 liters of a 50% acid solution in a tank of acid to "
    "get a 30% acid solution?",
    "How many liters of pure vinegar must be added to 10 liters of a 20% acid solution to get a 30% acid solution?",
    "How many liters of pure milk must be added to 10 liters of a 20% acid solution to get a 30% acid solution?",
    "How many liters of pure solution must be added to 10 liters of a 20% acid solution to get a 30% acid solution?",
    "How many liters of hard water must be added to 10 liters of a 20% salt solution to get a 10% salt solution?",
    "How many liters of brine water must be added to 10 liters of a 20% salt solution to get a 10% salt solution?",
    "How many liters of Dead Sea water must be added to 10 liters of a 20% salt solution to get a 10% salt solution?",
    "How many liters of water must be added to 10 liters of a 20% humidity solution to get a 10% humidity solution?",
    "A farm has toy chickens and toy cows. There are 20 heads and 58 legs. How many toy cows are there?",
    "A farm has lame chickens and lame cows. There are 20 heads and 58 legs. How many lame cows are there?",
    "A farm has chickens and cows. There are 20 heads and 58 front legs. How many cows are there?",
    "A farm has chickens and cows. There are 20 heads and 58 table legs. How many cows are there?",
    "Nina has 30 rare coins, all nickels and dimes. They are worth $2.10. How many dimes does she have?",
    "Nina has 30 Canadian coins, all nickels and dimes. They are worth $2.10. How many dimes does she have?",
    "Nina has 30 coins, all nickels and dimes. They are worth $2.10 to a collector. How many dimes does she have?",
    "Nina has 30 coins, all nickels and dimes. They are worth $2.10 at auction. How many dimes does she have?",
    "Nina has 30 coins, all nickels and dimes. Bob's coins are worth $2.10. How many dimes does she have?",
    "A clerk has 20 bills, all $5 Monopoly bills and $10 Monopoly bills. Their total value is $160. How many $10 "
    "Monopoly bills are there?",
    "A clerk has 20 coupons, all $5 coupons and $10 coupons. Their total cost is $160. How many $10 coupons are "
    "there?",
    "Adult tickets cost $8 and child tickets cost $5. A theater sold 100 raffle tickets for $620. How many adult "
    "tickets were sold?",
    "Adult tickets cost $8 and child tickets cost $5. A theater sold 100 bus tickets for $620. How many adult tickets "
    "were sold?",
    "Adult tickets cost $8 and child tickets cost $5. A theater sold 100 tickets to members for $620. How many adult "
    "tickets were sold?",
    "At the zoo adult tickets cost $8 and child tickets cost $5. The museum sold 100 tickets for $620. How many adult "
    "tickets were sold?",
    "Adult tickets cost $8 at the door and child tickets cost $5. A theater sold 100 tickets for $620. How many adult "
    "tickets were sold?",
    "Adult tickets cost $8 and child tickets cost $5. A theater sold 100 tickets and items for $620. How many adult "
    "tickets were sold?",
    "Adult tickets cost $8 and child tickets cost $5. A theater sold 100 tickets for $620 to Bob. How many adult "
    "tickets were sold to Jim?",
    "Ali bought 3 pens and 2 books for $19. Bo bought 1 red pen and 4 books for $23. How much does a pen cost?",
    "Ali bought 3 red pens and 2 books for $19. Bo bought 1 pen and 4 books for $23. How much does the pen cost?",
    "Ali bought 3 pens and 2 books for $19 in Paris. Bo bought 1 pen and 4 books for $23 in Rome. How much does a pen "
    "cost?",
    "In Paris, Ali bought 3 pens and 2 books for $19. In Rome, Bo bought 1 pen and 4 books for $23. How much does a "
    "pen cost?",
    "Ali bought 3 pens and 2 books for $19. Bo bought 1 pen and 4 books for $23. How much does a pen case cost?",
    "Ali bought 3 boxes of pens and 2 books for $19. Bo bought 1 box of pens and 4 books for $23. How much does a pen "
    "cost?",
    "Ali bought 3 slices of pizza and 2 sodas for $19. Bo bought 1 slice of pizza and 4 sodas for $23. How much does "
    "a pizza cost?",
    "Ali bought 3 slices of pizza and 2 sodas for $19. Bo bought 1 pizza and 4 sodas for $23. How much does a soda "
    "cost?",
    "Ali bought 3 gross pens and 2 books for $19. Bo bought 1 gross pens and 4 books for $23. How much does a book "
    "cost?",
    "Ali bought 3 pens and 2 books for $19. Bo bought 1 pen and 4 books for $23 with a coupon. How much does a pen "
    "cost?",
    "With a coupon, Ali bought 3 pens and 2 books for $19. Bo bought 1 pen and 4 books for $23. How much does a pen "
    "cost?",
    "Rita invested $8,000, part at 5% and the rest at 8%. Bob earned $550 in interest in one year. How much did she "
    "invest at 5%?",
    "Rita invested $8,000, part at 5% tax and the rest at 8%. She earned $550 in interest in one year. How much did "
    "she invest at 5%?",
    "Rita invested $8,000, part at 5% and the rest at 8% Monthly. She earned $550 in interest in one year. How much "
    "did she invest at 5%?",
    "Rita invested $8,000, part at 5% Compounded and the rest at 8%. She earned $550 in interest in one year. How "
    "much did she invest at 5%?",
    "Rita invested $8,000, part at 5% quarterly interest and the rest at 8% quarterly interest. She earned $550 in "
    "interest in one year. How much did she invest at 5% quarterly interest?",
    "Rita invested $8,000, part at 5% and the rest at 8%. She earned $550 in net interest in one year. How much did "
    "she invest at 5%?",
    "Rita invested $8,000, part at 5% and the rest at 8%. She earned $550 in bond interest in one year. How much did "
    "she invest at 5%?",
    "Rita invested $8,000, part at 5% and the rest at 8%. She earned $550 in interest in one year. How much did she "
    "invest in bonds at 5%?",
    "Rita invested $8,000, part at 5% and the rest at 8%. She earned $550 in interest in one year. How much did she "
    "invest for Bob at 5%?",
    "A mechanic charges $40 plus $25 per hour. The bill was $190. How many hours did the plumber work?",
    "A mechanic charges $40 plus $25 per hour. The phone bill was $190. How many hours did the mechanic work?",
    "A mechanic charges $40 plus $25 per hour. Bob paid $190. How many hours did Bob work?",
    "A mechanic charges $40 plus $25 per hour. The ride cost $190. How many hours did the mechanic work?",
    "A taxi charges $3 plus $2 per mile. The repair cost $21. How many miles was the ride?",
    "Ann charges $40 plus $25 per hour. Bob's bill was $190. How many hours did Carl work?",
    "A mechanic charges $40 plus $25 per hour. The fee was $190. How many hours did the mechanic work?",
    "A mechanic is $40 plus $25 per hour. The rate was $190. How many hours did the mechanic work?",
    "A mechanic has $40 plus $25 per hour. The bill was $190. How many hours did the mechanic work?",
    "Mia is three times as old as Noah. In 6 years Mia will be twice as old as Noah. How old is Noah's dog?",
    "Mia is three times as old as Noah. In 6 years Mia will be twice as old as Baby Noah. How old is Noah?",
    "Mia is three times as old as Noah. In 6 years Mia will be twice as old as Noah. How old is Noah mentally?",
    "Mia mentally is three times as old as Noah. In 6 years Mia will be twice as old as Noah. How old is Noah?",
    "His sister supposedly is three times as old as Noah. In 6 years his sister will be twice as old as Noah. How old "
    "is Noah?",
    "Nobody is three times as old as Noah. In 6 years Nobody will be twice as old as Noah. How old is Noah?",
    "Maybe Mia is three times as old as Noah. In 6 years Mia will be twice as old as Noah. How old is Noah?",
    "Unless Mia is three times as old as Noah. In 6 years Mia will be twice as old as Noah. How old is Noah?",
    "The late father is three times as old as Noah. In 6 years the father will be twice as old as Noah. How old is "
    "Noah?",
    "The length of a circular garden is 6 feet more than its width. The perimeter is 48 feet. Find the width.",
    "The length of a triangle is 6 feet more than its width. The perimeter is 48 feet. Find the width.",
    "The length of a rectangular garden is 6 feet more than its width. The perimeter of the pool is 48 feet. Find the "
    "width.",
    "The length of a rectangular pool table is 6 feet more than its width. The perimeter of the pool is 48 feet. Find "
    "the width.",
    "The length of a picture frame is 6 inches more than its width. The perimeter of the picture is 48 inches. Find "
    "the width.",
    "The length of a square is 6 feet more than its width. The perimeter is 48 feet. Find the width.",
]


def garbled(text, rng):
    """The text with a nonsense word before, or in place of, one word or every copy of it."""
    words = text.split()
    at, nonsense, keeps, is_everywhere = (
        rng.randrange(len(words)),
        rng.choice(NONSENSE),
        rng.random() < 0.5,
        rng.random() < 0.3,
    )
    chosen = [place == at or (is_everywhere and word == words[at]) for place, word in enumerate(words)]
    return " ".join(
        f"{nonsense} {word * keeps}" if is_chosen else word
        for word, is_chosen in zip(words, chosen, strict=True)
    )


@pytest.mark.parametrize("text", READ)
def test_a_nonsense_word_is_declined_or_quoted(text):
    assert isinstance(read(text), Setup)
    rng = random.Random(text)
    for edit in (garbled(text, rng) for _ in range(40)):
        result = read(edit)
        if isinstance(result, Unread):
            assert audit.find(result.words, edit), edit
        else:
            assert any("snarf" in phrase.lower() for phrase in audit.phrases(result)), edit
            assert not list(audit.faults(edit, result)), edit


@pytest.mark.parametrize("text", DECLINED)
def test_what_no_rule_allows_is_declined(text):
    assert isinstance(read(text), Unread)


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        (READ[1], [("Adult tickets",), ("child tickets",)]),
        (READ[3], [("Ola", "shells"), ("Pim", "shells")]),
        (READ[5], [("Ivy",), ("brother",)]),
        (READ[6], [(), ()]),
        (READ[9], [("10% salt solution",), ("40% salt solution",)]),
        (READ[11], [("$2", "peanuts"), ("$5", "cashews")]),
        (READ[12], [("4%",), ("6%",)]),
        (READ[13], [("boat",), ("current",)]),
    ],
)
def test_each_unknown_quotes_its_words(text, phrases):
    assert [unknown.phrases for unknown in read(text).unknowns] == phrases


def test_a_reading_gives_its_sources_and_what_it_takes_on_trust():
    setup = read(READ[14])
    (bill,), (asked,) = setup.constraints, setup.asked
    assert (bill.source, bill.givens) == ("Ada paid $130", ("A plumber charges $30 plus $20 per hour",))
    assert (asked.source, asked.unit) == ("How many hours did the plumber work", "hour")
    assert {each.kind: each.phrases for each in setup.assumptions} == {
        "background": ("Ada",),
        "whole_bill": (),
    }
