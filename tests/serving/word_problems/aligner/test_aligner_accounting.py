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
    "A class has 24 students. There are 4 more girls than boys. How many small boys are there?",
    "Adult tickets cost $8 and child tickets cost $5. A theater sold 100 local tickets for $620. How many adult "
    "tickets were sold?",
    "Adult tickets cost $8 and child tickets cost $5. A theater sold 100 tickets for $620. How many adult concert "
    "tickets were sold?",
    "Adult tickets cost $8 and child tickets cost $5. A theater sold 100 gifts for $620. How many adult tickets "
    "were sold?",
    "Adult tickets cost $8 and child tickets cost $5. A theater sold 100 tickets for $620. How many adult workers "
    "are there?",
    "Adult tickets cost $8 and child tickets cost $5. A theater sold 100 tickets for $620. How many child actors "
    "were there?",
    "Adult tickets cost $8 and child tickets cost $5. 100 swimmers paid $620. How many adult riders paid?",
    "Adult tickets cost $8 and child tickets cost $5. A theater sold 100 tickets for $620. How many adult tickets "
    "were sold to students?",
    "Adult tickets cost $8 and child tickets cost $5. A theater sold 100 tickets for $620. How many adult tickets "
    "were sold at the door?",
    "Adult tickets cost $8 and child tickets cost $5. A theater sold 100 tickets for $620 at the gate. How many "
    "adult tickets were sold at the office?",
    "Pens cost $2 and mugs cost $5. Ines bought 10 items for $32. How many mug gifts did she buy?",
    "Pens cost $2 and mugs cost $5. Ines bought 10 items for $32. How many mug orders did she buy?",
    "Red pens cost $2 and blue mugs cost $5. Ines bought 10 items for $32. How many blue pens did she buy?",
    "Red pens cost $2 and blue mugs cost $5. Ines bought 10 items for $32. How many mugs did she buy?",
    "Apple pies cost $2 and cherry pies cost $5. Ines bought 10 pies for $32. How many apples did she buy?",
    "Apple pies cost $2 and cherry pies cost $5. Ines bought 10 fruits for $32. How many apple pies did she buy?",
    "Dog collars cost $2 and cat collars cost $5. Ines bought 10 animals for $32. How many dogs did she buy?",
    "Dog collars cost $2 and cat collars cost $5. Ines bought 10 collars for $32. How many dogs does she have?",
    "Ali bought 3 apple pies and 2 cherry pies for $19. Bo bought 1 apple and 4 cherries for $23. How much does an "
    "apple cost?",
    "Ali bought 3 apple pies and 2 cherry pies for $19. Bo bought 1 apple pie and 4 cherry pies for $23. How much "
    "does an apple cost?",
    "Ali bought 3 cans of paint and 2 brushes for $19. Bo bought 1 bottle of paint and 4 brushes for $23. How much "
    "does a brush cost?",
    "Ali bought 3 small pens and 2 large books for $19. Bo bought 1 large pen and 4 small books for $23. How much "
    "does a small pen cost?",
    "A farm has 30 animals. There are 4 more cows than pigs. It also has ducks. How many cows are there?",
    "A zoo has 30 birds. There are 4 more cows than pigs. How many cows are there?",
    "A jar has 30 marbles. There are 4 more red marbles than glass marbles. How many red marbles are there?",
    "A jar has 30 red marbles. There are 4 more red marbles than blue marbles. How many red marbles are there?",
    "Tom and Ann have 50 stamps together. Tom has 10 more stamps than Ann's brother. How many stamps does Ann have?",
    "Tom and Ann have 50 stamps together. Tom's father has 10 more stamps than Ann. How many stamps does Ann have?",
    "Tom Smith and Ann Smith have 50 stamps together. Tom has 10 more stamps than Ann. How many stamps does Smith "
    "have?",
    "Tom and Ann have 50 stamps together. Tom has 10 more stamps than Ann. How many stamps does Aunt Ann have?",
    "A table and a bench cost $450 combined. The table costs 2 times as much as the bench. What is the cost of the "
    "garden bench?",
    "A garden table and a garden bench cost $450 combined. The table costs 2 times as much as the bench. What is "
    "the cost of the garden?",
    "A dog house and a cat bed cost $450 combined. The dog house costs 2 times as much as the cat bed. What is the "
    "cost of the dog?",
    "Cashews cost $6 a pound and peanuts cost $2 a pound. A grocer mixes them to make 20 pounds of a mixture worth "
    "$3 a pound. How many pounds of roasted cashews are used?",
    "Cashews cost $6 a pound and peanuts cost $2 a pound. A grocer mixes them to make 20 pounds of a mixture worth "
    "$3 a pound. How many pounds of cashew candy are used?",
    "Cashews cost $6 a pound and peanuts cost $2 a pound. A grocer mixes them to make 20 pounds of a mixture worth "
    "$3 a pound. How many pounds of cashew meal are used?",
    "Raw cashews cost $6 a pound and salted peanuts cost $2 a pound. A grocer mixes them to make 20 pounds of a "
    "mixture worth $3 a pound. How many pounds of salted cashews are used?",
    "Raw cashews cost $6 a pound and peanuts cost $2 a pound. A grocer mixes them to make 20 pounds of a mixture "
    "worth $3 a pound. How many pounds of cashews are used?",
    "Cashews cost $6 a pound and peanuts cost $2 a pound. A grocer mixes them with candy to make 20 pounds of a "
    "mixture worth $3 a pound. How many pounds of cashews are used?",
    "Cashews cost $6 a pound and peanuts cost $2 a pound. A grocer mixes them with raisins to make 20 pounds of a "
    "mixture worth $3 a pound. How many pounds of cashews are used?",
    "A grocer mixes raisins, cashews worth $6 a pound and peanuts worth $2 a pound to make 20 pounds of a mixture "
    "worth $3 a pound. How many pounds of cashews are used?",
    "A cook mixes a 10% salt solution with a 40% salt solution and milk to get 30 liters of a 20% salt solution. "
    "How many liters of each does she use?",
    "A cook mixes a 10% salt solution with a 40% salt solution and salt to get 30 liters of a 20% salt solution. "
    "How many liters of the 10% solution does she use?",
    "Ida invested $5,000, part in stocks at 4% and the rest in bonds at 6%. She earned $260 in interest in one "
    "year. How much did she invest in municipal bonds?",
    "Ida invested $5,000, part in stocks at 4% and the rest in bonds at 6%. She earned $260 in interest in one "
    "year. How much did she invest in bond funds?",
    "Ida invested $5,000, part at 4% and the rest at 6%. The teacher earned $260 in interest in one year. How much "
    "did she invest at 4%?",
    "Ida invested $5,000 in Peru, part at 4% and the rest at 6%. She earned $260 in interest in one year. How much "
    "did she invest in Chile at 4%?",
    "Mary's father is 30 years older than Mary. Tom's father is 3 times as old as Mary. How old is Mary?",
    "The music teacher is 30 years older than Walt. The math teacher is 3 times as old as Walt. How old is Walt?",
    "The teacher is 30 years older than Walt. The music teacher is 3 times as old as Walt. How old is Walt?",
    "A man is 30 years older than Walt. A man is 3 times as old as Walt. How old is Walt?",
    "Tom's dog is 6 years older than his cat. His dog is 3 times as old as his cat. How old is Tom?",
    "A student pilot is 30 years older than Walt. The student is 3 times as old as Walt. How old is Walt?",
    "Tom is 30 years older than his sister allegedly. Tom is 3 times as old as his sister. How old is Tom?",
    "Tom is 30 years older than his sister city. Tom is 3 times as old as his sister. How old is Tom?",
    "Tom is 30 years older than his sister inlaw. Tom is 3 times as old as his sister. How old is Tom?",
    "There are 24 books on a shelf. There are twice as many paperbacks as novels. How many novels are there?",
    "There are 24 books on a shelf. There are twice as many hardcovers as dictionaries. How many dictionaries are "
    "there?",
    "There are 24 animals on a farm. There are twice as many chickens as hens. How many hens are there?",
    "There are 24 animals on a farm. There are twice as many birds as ducks. How many ducks are there?",
    "There are 24 animals on a farm. There are twice as many cattle as cows. How many cows are there?",
    "There are 24 animals in a zoo. There are twice as many insects as ants. How many ants are there?",
    "There are 24 vehicles in a lot. There are twice as many cars as sedans. How many sedans are there?",
    "There are 24 vehicles in a lot. There are twice as many trucks as pickups. How many pickups are there?",
    "There are 24 sandwiches on a tray. There are twice as many burgers as cheeseburgers. How many cheeseburgers "
    "are there?",
    "There are 24 drinks on a tray. There are twice as many coffees as lattes. How many lattes are there?",
    "There are 24 fruits in a box. There are twice as many melons as watermelons. How many watermelons are there?",
    "There are 24 items in a bag. There are twice as many toys as dolls. How many dolls are there?",
    "There are 24 marbles in a bag. There are twice as many shiny marbles as chipped marbles. How many chipped "
    "marbles are there?",
    "There are 24 students in a single-sex class. There are twice as many girls as boys. How many boys are there?",
    "There are 24 teachers in a school. There are twice as many girls as boys. How many boys are there?",
    "There are 24 adults in a club. There are twice as many girls as boys. How many boys are there?",
    "There are 24 workers in a school. There are twice as many students as teachers. How many teachers are there?",
    "There are 24 birds on a farm. There are twice as many ducks as cows. How many cows are there?",
    "There are 24 trees in a yard. There are twice as many apples as pears. How many pears are there?",
    "Sam has 10 brown dogs. He has 4 fewer old dogs than brown dogs. How many dogs does Sam have in all?",
    "Sam has 10 dogs. He has 4 fewer puppies than dogs. How many animals does Sam have in all?",
    "Sam has 10 novels. He has 4 more paperbacks than novels. How many books does Sam have in all?",
    "Ada and Ben have 60 marbles together. Ada counted 12 more marbles than Ben. How many marbles does Ben have?",
    "Lily read 4 more books in French than Max. Max read 30 books. How many books did Lily read?",
    "Adult tickets cost $8 and child tickets cost $5. On Free Friday a theater sold 100 tickets for $620. How many "
    "adult tickets were sold?",
    "Adult tickets cost $8 and child tickets cost $5. A theater mailed 100 tickets for $620. How many adult tickets "
    "were mailed?",
    "Adult tickets cost $8 and child tickets cost $5. A theater has 100 tickets. It collected $620. How many adult "
    "tickets were sold?",
    "Adult tickets cost $8 and child tickets cost $5. A theater sold 100 tickets for $620. How many adult tickets "
    "does the theater have?",
    "Adults earn $8 and children pay $5. 100 people paid $620 in all. How many adults were there?",
    "A table and a bench cost $500 together. The table cover costs $100 less than the bench. How much does the "
    "bench cost?",
    "Carla earns $12 per hour as a waitress and $20 per hour as a tutor. She slept 10 hours and earned $160. How "
    "many hours did she work as a tutor?",
    "Rita borrowed $8,000, part at 5% and the rest at 8%. She earned $550 in one year. How much did she borrow at "
    "5%?",
    "A land cruiser travels 48 miles downstream in 3 hours and 48 miles upstream in 4 hours. What is the speed of "
    "the current?",
    "A flying boat travels 48 miles downstream in 3 hours and 48 miles upstream in 4 hours. What is the speed of "
    "the current?",
    "Mia is 4 years older than her big brother. The sum of their ages is 30. How old is Mia?",
    "Mia is 4 years older than her sister. Noah's sister is 12 years old. How old is Mia?",
    "Oak chairs cost $8 and pine chairs cost $5. Ann repaired 100 chairs and earned $620. How many oak chairs did "
    "she repair?",
    "Oak chairs cost $8 and pine chairs cost $5. Ann rented 100 chairs for $620. How many oak chairs did she rent?",
    "Oak chairs cost $8 and pine chairs cost $5. Ann delivered 100 chairs and received $620. How many oak chairs "
    "did she deliver?",
    "A car wash charges $5 for cars and $8 for trucks. It towed 50 vehicles and made $304. How many cars did it "
    "tow?",
    "Mia is 4 years older than her brother. The sum of the ages of Mia and his brother is 30. How old is Mia?",
    "Mia is 4 years older than her friend. My friend is 12 years old. How old is Mia?",
    "In an election, 5400 votes were cast. The winner received 320 more votes than the mayor. How many votes did "
    "the winner receive?",
    "In an election, 5400 votes were cast for two candidates. The loser received 320 more votes than the winner. "
    "How many votes did the winner receive?",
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
