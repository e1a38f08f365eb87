"""Bare numbers: relations between them, and consecutive integers."""

from fractions import Fraction
from itertools import pairwise

from serving.word_problems.grammar.arithmetic import Arithmetic
from serving.word_problems.grammar.checks import confirm, only, require
from serving.word_problems.grammar.context import join_sequels
from serving.word_problems.grammar.draft import Draft, known
from serving.word_problems.grammar.forms import Form, deep_words, tagged
from serving.word_problems.grammar.unnamed import Unnamed, how_many, settle
from serving.word_problems.setup import Family

WHOLE_KINDS = {"integer", "whole", "natural", "even", "odd", "consecutive"}


def interpret(facts: list[Form]) -> Draft:
    facts = join_sequels(facts, {"outcome": ("working", "r")})
    kinds = set(deep_words(facts, "kind"))
    _check_kinds_cover_all(facts)
    unclear = set(deep_words(facts, "elided")) & set(deep_words(facts, "spelled"))
    require(not unclear, "cannot tell what 'the sum', 'the difference' or 'it' refers to")
    require(deep_words(facts, "noun") or kinds, "it does not say what is unknown")
    _check_letters(facts)
    require(len(set(deep_words(facts, "owner"))) < 2, "it speaks of different people's numbers")
    in_a_row = "consecutive" in kinds
    require(not in_a_row or deep_words(facts, "count"), "it does not say how many consecutive numbers")

    steps = deep_words(facts, "step")
    require(not steps or (in_a_row and not kinds & {"even", "odd"}), "cannot place the multiples")
    step = (
        int(only(steps, "it speaks of different multiples")) if steps else 2 if kinds & {"even", "odd"} else 1
    )
    require(step, "there are no consecutive multiples of zero")

    def state(numbers: Unnamed) -> None:
        numbers.declare(
            "integer" if "integer" in kinds else "number", "", "integer" if kinds & WHOLE_KINDS else "real"
        )
        if in_a_row:
            run = next(fact for fact in facts if "consecutive" in fact.deep("kind"))
            for low, high in pairwise(numbers.members):
                numbers.draft.equate(high, low + known(step), run.said)
        for fact in tagged(facts, "eq"):
            numbers.next_fact()
            Arithmetic(numbers.draft, numbers.value).state(fact)

    numbers = settle(facts, state, in_a_row)
    for value in numbers.draft.values(numbers.members):
        _check_kind(value, kinds)
        confirm(not steps or value.denominator > 1 or value % step == 0, f"{value} is no multiple of {step}")
    questions = tagged(facts, "ask")
    # "Find two numbers whose ..." gives way to later questions that say which to give first.
    named = [fact for fact in questions if not fact.word("sought")]
    require(
        len(named) in (0, len(questions), len(numbers.members)), "cannot tell which numbers are asked for"
    )
    for fact in named or questions:
        _ask(numbers, fact)
    return numbers.draft.finish(_family(facts, in_a_row))


def _ask(numbers: Unnamed, fact: Form) -> None:
    numbers.next_fact()
    if not fact.form("x"):
        for place in numbers.each():
            numbers.draft.ask(numbers.members[place], numbers.labels[place], "", fact.said)
        return
    value = Arithmetic(numbers.draft, numbers.value).value(fact.form("x"))
    label = numbers.labels[numbers.members.index(value)] if value in numbers.members else "value asked for"
    pick = fact.form("x").word("pick")
    label = {"all": "sum", "gap": "difference", "mean": "average"}.get(pick, label)
    numbers.draft.ask(value, label, "", fact.said)


def _check_kinds_cover_all(facts: list[Form]) -> None:
    """A word such as "even" is applied to every unknown, so the text must have said it of them all."""
    parts = [part for fact in facts if fact.tag != "ask" or fact.word("sought") for part in fact.walk()]
    single = how_many(facts) == 1
    of_all = {kind for part in parts if single or part.word("count") for kind in part.words("kind")}
    stray = set(deep_words(facts, "kind")) - of_all - {"integer", "positive"}
    require(not stray, f"cannot tell which numbers are {' and '.join(sorted(stray))}")


def _check_letters(facts: list[Form]) -> None:
    """One letter may stand for a lone number, and x and y for a pair that has no other names."""
    letters, picks = set(deep_words(facts, "letter")), set(deep_words(facts, "pick"))
    if len(letters) == 1:
        require(how_many(facts) == 1, "cannot tell which number the letter stands for")
    elif letters:
        paired = letters == {"x", "y"} and how_many(facts) == 2 and not picks & {"a", "one", "other", "the"}
        require(paired, "cannot tell which numbers the letters stand for")


def _check_kind(value: Fraction, kinds: set[str]) -> None:
    holds = {
        "even": value.denominator > 1 or value % 2 == 0,
        "odd": value.denominator > 1 or value % 2 == 1,
        "positive": value > 0,
        "natural": value > 0,
        "whole": value >= 0,
        "negative": value < 0,
    }
    for kind in sorted(kinds):
        confirm(holds.get(kind, True), f"the solution has {value}, which is not {kind}")


def _family(facts: list[Form], in_a_row: bool) -> Family:
    if in_a_row:
        return "consecutive_integers"
    plain = "all" in deep_words(facts, "pick") and "times" not in deep_words(facts, "is")
    return "sum_and_difference" if plain else "number_relations"
