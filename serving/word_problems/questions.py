"""Questions that could supply a missing fact, in the problem's own words, best first.

These are candidates. One is asked when both readers can read its statement and that settles the problem.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from serving.word_problems.setup import Setup, Unknown
from serving.word_problems.wording import listed

NUMBER = "<number>"


@dataclass(frozen=True)
class Question:
    text: str
    statement: str  # says what a bare number in reply means, with NUMBER in the number's place


def candidate_questions(problem: str, setup: Setup) -> Iterator[Question]:
    labels = [_as_written(unknown.label.removeprefix("number of "), problem) for unknown in setup.unknowns]
    if len(labels) > 1:
        yield from _about_the_whole(setup, labels)
    # To ask for the very thing that was asked would be no help.
    wanted = setup.asked[0].value.terms if len(setup.asked) == 1 else {}
    for unknown, label in reversed(list(zip(setup.unknowns, labels, strict=True))):
        if set(wanted) != {unknown.name}:
            yield from _about_one(unknown, label)


def _as_written(label: str, problem: str) -> str:
    """The label with its names capitalised again: the words that have a capital in mid-sentence."""
    names = {name.lower(): name for name in re.findall(r"(?<=\w )[A-Z][a-z]+", problem)}
    return " ".join(names.get(word, word) for word in label.split())


def _about_the_whole(setup: Setup, labels: list[str]) -> Iterator[Question]:
    domains = {unknown.domain for unknown in setup.unknowns}
    units = {unknown.unit for unknown in setup.unknowns}
    if setup.family == "ages":
        yield Question("What is the sum of their ages?", f"The sum of their ages is {NUMBER}.")
    elif setup.family == "perimeter":
        yield Question("What is the perimeter?", f"The perimeter is {NUMBER}.")
    elif setup.family == "simple_interest":
        yield Question("How many dollars were invested in all?", f"${NUMBER} was invested in all.")
    elif domains <= {"real", "integer"}:
        yield Question("What is the sum of the numbers?", f"Their sum is {NUMBER}.")
        if len(labels) == 2:
            yield Question("What is the difference of the numbers?", f"Their difference is {NUMBER}.")
    elif domains == {"count"}:
        things = listed(labels)
        yield Question(f"How many {things} are there in all?", f"There are {NUMBER} {things} in all.")
        if len(units) == 1 and all(units):
            things = f"{min(units)}s"
            yield Question(f"How many {things} are there in all?", f"There are {NUMBER} {things} in all.")
        yield Question(
            f"How many dollars are the {listed(labels)} worth in all?", f"They are worth ${NUMBER} in all."
        )


def _about_one(unknown: Unknown, label: str) -> Iterator[Question]:
    if unknown.domain == "count":
        yield Question(f"How many {label} are there?", f"There are {NUMBER} {label}.")
    elif unknown.unit == "dollar":
        if (goods := label.removeprefix("price of one ")) != label:
            yield Question(f"What is the {label}, in dollars?", f"A {goods} costs ${NUMBER}.")
        yield Question(f"What is the {label}, in dollars?", f"The {label} is ${NUMBER}.")
    elif " per " in unknown.unit:
        unit = unknown.unit.replace(" per ", "s per ")
        yield Question(f"What is the {label}, in {unit}?", f"The {label} is {NUMBER} {unit}.")
    else:
        yield Question(f"What is the {label}?", f"The {label} is {NUMBER}.")
