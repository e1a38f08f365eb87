"""Puts back what a counting problem leaves unsaid because a nearby phrase says it."""

from serving.word_problems.grammar.forms import Form, require
from serving.word_problems.grammar.lexicon import numbers


def spelled_out(facts: list[Form]) -> list[Form]:
    used = {key for fact in facts for index in fact.deep_index() for key in index}
    if "elided" in used:
        facts = _with_units(facts)
    if "face" in used:
        facts = list(map(_with_denominations, facts))
    if "again" in used:
        facts = _with_nouns(facts)
    return list(map(_with_bills, facts)) if "tag" in used or "face" in used else facts


def _replaced(fact: Form, old: Form, new: Form) -> Form:
    return Form((name, new if value is old else value) for name, value in fact)


def _with_units(facts: list[Form]) -> list[Form]:
    """In "2 points for a win and 1 for a tie" the 1 is a point too."""
    filled: list[Form] = []
    for fact in facts:
        for price in (price for price in fact.forms("q") if price.word("elided")):
            require(filled and filled[-1].tag == "rate", "a number has no unit")
            measure = [part for part in filled[-1].form("q") if part[0] in ("noun", "unit", "w")]
            require(measure, "a number has no unit")
            fact = _replaced(fact, price, Form((("n", price.word("n")), *measure)))
        filled.append(fact)
    return filled


def _with_denominations(fact: Form) -> Form:
    """In "5 and 10 dollar bills" the 5 is dollars too."""
    things = fact.forms("item")
    if not things or not things[0].word("face"):
        return fact
    measure = [part for part in things[-1].form("tag") if part[0] in ("unit", "noun")]
    return _replaced(fact, things[0], Form((("tag", Form((("n", things[0].word("face")), *measure))),)))


def _with_nouns(facts: list[Form]) -> list[Form]:
    """After "a small pizza", "a large one" is a pizza."""
    filled = []
    noun: list[str] = []
    for fact in facts:
        first, second = fact.form("a"), fact.form("b")
        if fact.tag == "compare" and (first.word("again") or second.word("again")):
            require(not first.word("again") and first.nouns[1:], "cannot tell what 'ones' refers to")
            fact = _replaced(fact, second, Form((*second, ("w", first.head))))
        for item in fact.forms("item"):
            if item.word("again"):
                require(noun, "cannot tell what 'one' refers to")
                fact = _replaced(fact, item, Form((*item, ("w", noun[0]))))
            else:
                noun = item.nouns[-1:] or noun
        filled.append(fact)
    return filled


def _with_bills(form: Form) -> Form:
    """Where a text speaks of "$5 bills", its "fives" are those."""
    value = numbers("dollar").get(" ".join(form.nouns), 0)
    if value >= 1 and not form.forms("tag"):
        return Form((("tag", Form((("n", str(value)), ("unit", "dollar")))), ("w", "bills")))
    if numbers("dollar").keys().isdisjoint(form.deep("w")):
        return form
    return Form((name, _with_bills(part) if isinstance(part, Form) else part) for name, part in form)
