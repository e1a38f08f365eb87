"""Problems of every family. They expect no status, so they suit a split with the gate on or off."""

import random
from collections.abc import Iterator
from typing import Any

from lanes.constraint_oracle import generate
from lanes.constraint_oracle.drafts import NAMES, Draft, dollars, unknowns

_TIMES = {2: "twice", 3: "three times", 4: "four times", 5: "5 times"}
_OPERATIONS = ((" plus ", "+"), (" minus ", "-"), (" times ", "*"), (" divided by ", "/"), ("% of ", "/100*"))


def multiples(rng: random.Random) -> Draft:
    factor, extra, small = rng.randint(2, 5), rng.randint(1, 20), rng.randint(2, 50)
    total = (factor + 1) * small + extra
    asked = rng.choice(("larger", "smaller"))
    return Draft(
        "number_relations",
        f"The sum of two numbers is {total}.",
        (f"The larger number is {extra} more than {_TIMES[factor]} the smaller number.",),
        f"Find the {asked} number.",
        unknowns("real", "", "larger", "smaller"),
        (f"larger + smaller = {total}", f"larger = {factor}*smaller + {extra}"),
        asked,
    )


def ages(rng: random.Random) -> Draft:
    elder, younger = rng.sample(NAMES, 2)
    factor = rng.randint(3, 5)
    years = (factor - 2) * rng.randint(2, 15)
    asked = rng.choice((elder, younger))
    return Draft(
        "ages",
        "",
        (
            f"{elder} is {_TIMES[factor]} as old as {younger}.",
            f"In {years} years {elder} will be twice as old as {younger}.",
        ),
        f"How old is {asked} now?",
        unknowns("amount", "year", elder, younger),
        (f"{elder} = {factor}*{younger}", f"{elder} + {years} = 2*({younger} + {years})"),
        asked,
    )


def mixture(rng: random.Random) -> Draft:
    weak, middle, strong = sorted(rng.sample(range(5, 95, 5), 3))
    volume, solute = 10 * rng.randint(1, 20), rng.choice(("salt", "saline", "sugar"))
    return Draft(
        "mixture",
        f"A {weak}% {solute} solution is mixed with a {strong}% {solute} solution "
        f"to make {volume} liters of a {middle}% {solute} solution.",
        (),
        f"How many liters of the {weak}% solution are used?",
        unknowns("amount", "liter", "weak", "strong"),
        (f"weak + strong = {volume}", f"{weak}*weak + {strong}*strong = {middle}*{volume}"),
        "weak",
    )


def interest(rng: random.Random) -> Draft:
    name = rng.choice(NAMES)
    low, high = sorted(rng.sample(range(2, 13), 2))
    first, second = 500 * rng.randint(1, 30), 500 * rng.randint(1, 30)
    earned = dollars(low * first + high * second)
    return Draft(
        "simple_interest",
        f"{name} invested ${first + second:,}, part at {low}% and the rest at {high}%.",
        (f"The total annual interest was ${earned}.",),
        f"How much did {name} invest at {high}%?",
        unknowns("amount", "dollar", "low", "high"),
        (f"low + high = {first + second}", f"{low}*low/100 + {high}*high/100 = {earned}"),
        "high",
    )


def river(rng: random.Random) -> Draft:
    boat, current = rng.randint(8, 30), rng.randint(1, 7)
    out, back = rng.randint(2, 6), rng.randint(2, 6)
    down, up = out * (boat + current), back * (boat - current)
    return Draft(
        "wind_and_current",
        f"A boat travels {down} miles downstream in {out} hours.",
        (f"The boat travels {up} miles upstream in {back} hours.",),
        "What is the speed of the current?",
        unknowns("amount", "mile per hour", "boat", "current"),
        (f"{out}*(boat + current) = {down}", f"{back}*(boat - current) = {up}"),
        "current",
    )


def fee_and_rate(rng: random.Random) -> Draft:
    worker = rng.choice(("plumber", "mechanic", "painter", "tutor"))
    fee, rate = 5 * rng.randint(2, 20), rng.randint(12, 80)
    bill = fee + rate * rng.randint(2, 12)
    return Draft(
        "fee_and_rate",
        f"A {worker} charges ${fee} plus ${rate} per hour.",
        (f"The bill was ${bill}.",),
        f"How many hours did the {worker} work?",
        unknowns("amount", "hour", "hours"),
        (f"{fee} + {rate}*hours = {bill}",),
        "hours",
    )


def perimeter(rng: random.Random) -> Draft:
    unit, gap = rng.choice(("meter", "yard", "centimeter")), rng.randint(2, 25)
    around = 4 * rng.randint(2, 50) + 2 * gap
    asked = rng.choice(("length", "width"))
    return Draft(
        "perimeter",
        f"The perimeter of a rectangle is {around} {unit}s.",
        (f"The length is {gap} {unit}s more than the width.",),
        f"Find the {asked}.",
        unknowns("amount", unit, "length", "width"),
        (f"2*length + 2*width = {around}", f"length = width + {gap}"),
        asked,
    )


def consecutive(rng: random.Random) -> Draft:
    middle = rng.randint(3, 200)
    kind, step = rng.choice((("", 1), ("odd " if middle % 2 else "even ", 2)))
    word, asked = rng.choice((("smallest", "a"), ("largest", "c")))
    return Draft(
        "consecutive_integers",
        f"The sum of three consecutive {kind}integers is {3 * middle}.",
        (),
        f"Find the {word} integer.",
        unknowns("integer", "", "a", "b", "c"),
        (f"b = a + {step}", f"c = b + {step}", f"a + b + c = {3 * middle}"),
        asked,
    )


def arithmetic(rng: random.Random) -> Draft:
    first, second = rng.randint(2, 99), rng.randint(2, 500)
    words, signs = rng.choice(_OPERATIONS)
    value = f"value = {first}{signs}{second}"
    return Draft(
        "arithmetic",
        "",
        (),
        f"What is {first}{words}{second}?",
        unknowns("real", "", "value"),
        (value,),
        "value",
    )


BUILDERS = (
    *generate.BUILDERS,
    multiples,
    ages,
    mixture,
    interest,
    river,
    fee_and_rate,
    perimeter,
    consecutive,
    arithmetic,
)


def cases(rng: random.Random) -> Iterator[dict[str, Any]]:
    while True:
        yield rng.choice(BUILDERS)(rng).as_case(rng)
