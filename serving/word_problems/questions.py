"""Questions that could supply a missing fact, in the problem's own words, best first."""

from collections.abc import Iterator
from dataclasses import dataclass

from serving.word_problems.setup import Setup, Unknown
from serving.word_problems.wording import listed

NUMBER = "<number>"


@dataclass(frozen=True)
class Question:
    text: str
    statement: str  # says what a bare number in reply means, with NUMBER in the number's place


def candidate_questions(setup: Setup) -> Iterator[Question]:
    if len(setup.unknowns) > 1:
        yield from _about_the_total(setup)
    # To ask for the very thing that was asked would be no help.
    wanted = setup.asked[0].value.terms if len(setup.asked) == 1 else {}
    for unknown in reversed(setup.unknowns):
        if set(wanted) != {unknown.name}:
            yield from _about_one(setup, unknown)


def _about_the_total(setup: Setup) -> Iterator[Question]:
    things = listed([unknown.label for unknown in setup.unknowns])
    domains = {unknown.domain for unknown in setup.unknowns}
    if setup.family == "ages":
        yield Question("What is the sum of their ages?", f"The sum of their ages is {NUMBER}.")
    elif setup.family == "perimeter":
        yield Question("What is the perimeter?", f"The perimeter is {NUMBER}.")
    elif domains <= {"real", "integer"}:
        yield Question("What is the sum of the numbers?", f"Their sum is {NUMBER}.")
    elif domains == {"count"}:
        question = f"How many {things} are there in all?"
        yield Question(question, f"There are {NUMBER} {things} in all.")


def _about_one(setup: Setup, unknown: Unknown) -> Iterator[Question]:
    label = unknown.label
    if unknown.domain == "count":
        yield Question(f"How many {label} are there?", f"There are {NUMBER} {label}.")
