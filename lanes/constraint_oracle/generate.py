"""Problems of the lane's three families, each built backwards from its solution."""

import random
from collections.abc import Iterator
from typing import Any

from lanes.constraint_oracle.drafts import NAMES, Draft, dollars, unknowns

_GOODS = ("pen", "mug", "hat", "kite", "lamp", "melon", "candle", "towel", "basket", "poster")
_CENTS_PER_COIN = {"pennies": 1, "nickels": 5, "dimes": 10, "quarters": 25}


def heads_and_legs(rng: random.Random) -> Draft:
    birds = rng.choice(("chickens", "ducks", "hens", "turkeys"))
    beasts = rng.choice(("cows", "goats", "horses", "pigs"))
    few, many = rng.randint(2, 60), rng.randint(2, 60)
    # One time in ten a leg is miscounted, and the problem has no answer.
    heads, legs = few + many, 2 * few + 4 * many + (rng.random() < 0.1)
    asked = rng.choice((birds, beasts))
    return Draft(
        "count_and_value",
        f"A farm has {birds} and {beasts}.",
        (f"There are {heads} heads.", f"There are {legs} legs."),
        f"How many {asked} are there?",
        unknowns("count", "animal", birds, beasts),
        (f"{birds} + {beasts} = {heads}", f"2*{birds} + 4*{beasts} = {legs}"),
        asked,
    )


def tickets(rng: random.Random) -> Draft:
    kind = rng.choice(("child", "student", "senior"))
    low = 25 * rng.randint(4, 30)
    high = low + 25 * rng.randint(2, 30)
    adults, others = rng.randint(5, 300), rng.randint(5, 300)
    sold, takings = adults + others, dollars(high * adults + low * others)
    asked = rng.choice(("adult", kind))
    return Draft(
        "count_and_value",
        "",
        (
            f"Adult tickets cost ${dollars(high)} and {kind} tickets cost ${dollars(low)}.",
            f"A {rng.choice(('theater', 'museum', 'school'))} sold {sold} tickets for ${takings}.",
        ),
        f"How many {asked} tickets were sold?",
        unknowns("count", "ticket", "adult", kind),
        (f"adult + {kind} = {sold}", f"{dollars(high)}*adult + {dollars(low)}*{kind} = {takings}"),
        asked,
    )


def coins(rng: random.Random) -> Draft:
    name = rng.choice(NAMES)
    counts = {kind: rng.randint(2, 40) for kind in rng.sample(sorted(_CENTS_PER_COIN), 2)}
    one, other = counts
    total, cents = sum(counts.values()), sum(_CENTS_PER_COIN[kind] * n for kind, n in counts.items())
    return Draft(
        "count_and_value",
        f"{name} has {one} and {other}.",
        (f"There are {total} coins in all.", f"The coins are worth ${dollars(cents)}."),
        f"How many {other} does {name} have?",
        unknowns("count", "coin", one, other),
        (
            f"{one} + {other} = {total}",
            f"{_CENTS_PER_COIN[one]}*{one} + {_CENTS_PER_COIN[other]}*{other} = {cents}",
        ),
        other,
    )


def two_purchases(rng: random.Random) -> Draft:
    one, other = rng.sample(_GOODS, 2)
    prices = 25 * rng.randint(1, 60), 25 * rng.randint(1, 60)
    facts, constraints = [], []
    for name in rng.sample(NAMES, 2):
        first, second = rng.randint(2, 9), rng.randint(2, 9)
        paid = dollars(first * prices[0] + second * prices[1])
        facts.append(f"{name} bought {first} {one}s and {second} {other}s for ${paid}.")
        constraints.append(f"{first}*{one} + {second}*{other} = {paid}")
    asked = rng.choice((one, other))
    question = rng.choice((f"How much does a {asked} cost?", f"What is the price of one {asked}?"))
    priced = unknowns("amount", "dollar", one, other)
    return Draft("two_purchases", "", tuple(facts), question, priced, tuple(constraints), asked)


def sum_and_difference(rng: random.Random) -> Draft:
    total, gap = rng.randint(10, 500), rng.randint(1, 90)
    asked = rng.choice(("larger", "smaller"))
    return Draft(
        "sum_and_difference",
        f"The sum of two numbers is {total}.",
        (f"Their difference is {gap}.",),
        f"Find the {asked} number.",
        unknowns("real", "", "larger", "smaller"),
        (f"larger + smaller = {total}", f"larger - smaller = {gap}"),
        asked,
    )


def shared_total(rng: random.Random) -> Draft:
    one, other = rng.sample(NAMES, 2)
    good = rng.choice(_GOODS)
    least, gap = rng.randint(2, 80), rng.randint(2, 30)
    word, sign = rng.choice((("more", "+"), ("fewer", "-")))
    asked = rng.choice((one, other))
    return Draft(
        "sum_and_difference",
        "",
        (
            f"{one} and {other} have {2 * least + gap} {good}s together.",
            f"{one} has {gap} {word} {good}s than {other}.",
        ),
        f"How many {good}s does {asked} have?",
        unknowns("count", good, one, other),
        (f"{one} + {other} = {2 * least + gap}", f"{one} = {other} {sign} {gap}"),
        asked,
    )


BUILDERS = (heads_and_legs, tickets, coins, two_purchases, sum_and_difference, shared_total)


def cases(rng: random.Random) -> Iterator[dict[str, Any]]:
    while True:
        yield rng.choice(BUILDERS)(rng).as_case(rng)
