"""The words of a reading: their audit, their convergence, and the text that shows them."""

from dataclasses import replace
from fractions import Fraction
from typing import get_args

import pytest

from serving.word_problems import audit
from serving.word_problems.convergence import differences
from serving.word_problems.explanation import ASSUMPTIONS, explained
from serving.word_problems.notation import from_json
from serving.word_problems.setup import Asked, Assumption, AssumptionKind, Fact, Family
from serving.word_problems.solver import solve
from serving.word_problems.wording import KINDS

TEXT = (
    "A shop sells fruit. Ripe pears and plums cost $9. Ripe pears cost $1 more than plums. Price the plums."
)
FACTS = {"a + b = 9": "Ripe pears and plums cost $9", "a = b + 1": "Ripe pears cost $1 more than plums"}


def reading(phrases=("Ripe pears", "plums"), facts=FACTS, unit="dollar", **more):
    names = "abc"[: len(phrases)]
    unknowns = {name: {"domain": "amount", "unit": unit} for name in names}
    setup = from_json({"unknowns": unknowns, "constraints": list(facts), "asked": ["b"]})
    return replace(
        setup,
        unknowns=tuple(
            replace(unknown, label=f"price of {phrase.lower()}", phrases=(phrase,) if phrase else ())
            for unknown, phrase in zip(setup.unknowns, phrases, strict=True)
        ),
        constraints=tuple(
            replace(c, source=s) for c, s in zip(setup.constraints, facts.values(), strict=True)
        ),
        asked=(Asked(setup.asked[0].value, "price of plums", unit, "Price the plums"),),
        **more,
    )


@pytest.mark.parametrize(
    ("quotation", "text", "found"),
    [
        ("15% acid", "a 15 % Acid wash", True),
        ("lb", "70lb", True),
        ("5%", "15%", False),
        ("pear", "pears", False),
        ("", "pears", False),
    ],
)
def test_a_quotation_stands_between_the_edges_of_words(quotation, text, found):
    assert bool(audit.find(quotation, text)) is found


@pytest.mark.parametrize(
    ("text", "setup", "words"),
    [
        (TEXT, reading(), []),
        (TEXT, reading(("ripe apples", "plums")), [""]),
        (TEXT, reading(facts=FACTS | {"a = b + 1": ""}), ["", "Ripe pears cost $1 more than plums."]),
        (f"{TEXT} Mr. Lee has 3 figs.", reading(), ["Mr. Lee has 3 figs."]),
        (
            f"{TEXT} Figs cost $2 more.",
            reading(("Ripe pears", "plums", "Figs"), FACTS | {"c = b + 2": "Figs cost $2 more"}),
            ["Figs cost $2 more"],
        ),
    ],
    ids=["sound", "misquoted", "no source", "unused figure", "idle unknown"],
)
def test_the_audit_finds_each_fault(text, setup, words):
    assert [fault.words for fault in audit.faults(text, setup)] == words


def converge(first, second):
    return not list(differences(first, solve(first).values, second, solve(second).values))


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        (("Ripe pears", "plums"), ("a ripe pear", "Plum"), True),
        (("adult tickets", "tickets for children"), ("adults", "child"), True),
        (("Jill's knives", "Jane's berries"), ("Jill knife", "berry Jane"), True),
        (("15% acid solution", "40% acid"), ("15 %", "40%"), True),
        (("the larger", "the other"), ("", ""), True),
        (("Ripe pears", "plums"), ("plums", "Ripe pears"), False),
        (("Ripe pears", "plums"), ("green pears", "plums"), False),
        (("Ripe pears", "plums"), ("", ""), False),
        (("1.5% milk", "5.1% milk"), ("5.1% milk", "1.5% milk"), False),
    ],
)
def test_readings_converge_only_on_the_same_words(first, second, same):
    assert converge(reading(first), reading(second)) is same
    assert converge(reading(second), reading(first)) is same


@pytest.mark.parametrize(("phrase", "same"), [("plums", True), ("Ripe pears", False), ("", False)])
def test_a_lone_unknown_is_compared_by_all_its_words(phrase, same):
    whole = reading(("", phrase))
    lone = replace(whole, unknowns=whole.unknowns[1:])
    assert (not list(differences(reading(), {"a": 5, "b": 4}, lone, {"b": 4}))) is same


@pytest.mark.parametrize(
    ("extra", "value", "same"), [("figs", 20, True), ("figs", 4, True), ("plums", 20, False)]
)
def test_an_unknown_of_one_reading_may_not_take_the_words_of_another(extra, value, same):
    assert converge(reading(), reading(("Ripe pears", "plums", extra), FACTS | {f"c = {value}": ""})) is same


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("dollar", "cent", False),
        ("dollar", "", False),
        ("plum", "item", True),
        ("dollar per pound", "dollar", True),
        ("dollar per pound", "dollar per day", False),
        ("mile per hour", "mile", False),
    ],
)
def test_answers_converge_only_in_one_measure(first, second, same):
    assert converge(reading(unit=first), reading(unit=second)) is same


def test_the_text_shows_the_reading_and_what_either_reader_trusts():
    first = reading(facts=FACTS, assumptions=(Assumption("background", ("fruit",)),))
    first = replace(first, facts=(Fact("cents per dollar", Fraction(100)),))
    second = reading(assumptions=(Assumption("background", ("a shop", "fruit")), Assumption("same_prices")))
    assert explained(TEXT, [first, second], {"a": "5", "b": "4"}, ["4"]).splitlines() == [
        "The answer is 4 dollars (price of plums).",
        "Quantities:",
        '- x = 5 dollars: price of ripe pears, from "Ripe pears"',
        "- y = 4 dollars: price of plums",
        "Relations:",
        '- x + y = 9, from "Ripe pears and plums cost $9"',
        '- x = y + 1, from "Ripe pears cost $1 more than plums"',
        "Asked:",
        '- y, from "Price the plums"',
        "Taken on trust:",
        "- cents per dollar: 100",
        '- these words only set the scene: "A shop" and "fruit"',
        "- prices stay the same from one purchase to the next",
        '- this sentence adds no relation: "A shop sells fruit."',
    ]


@pytest.mark.parametrize(
    ("value", "unit", "shown"),
    [
        ("1", "foot", "1 foot"),
        ("4", "foot", "4 feet"),
        ("7", "percent", "7 percent"),
        ("2.5", "mile per hour", "2.5 miles per hour"),
        ("3", "dollar per ticket", "3 dollars per ticket"),
        ("4", "plum", "4"),
    ],
)
def test_an_answer_has_its_unit(value, unit, shown):
    text = explained(TEXT, [reading(unit=unit)], {"a": "5", "b": value}, [value])
    assert text.startswith(f"The answer is {shown} (price of plums).")


def test_every_family_and_assumption_has_its_wording():
    assert (set(KINDS), set(ASSUMPTIONS)) == (set(get_args(Family)), set(get_args(AssumptionKind)))
