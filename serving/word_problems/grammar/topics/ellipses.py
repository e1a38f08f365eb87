"""Puts back what a counting problem leaves unsaid because a nearby phrase says it."""

from serving.word_problems.grammar.forms import Form, deep_forms, deep_words, require, tagged
from serving.word_problems.grammar.lexicon import is_a, numbers, stem
from serving.word_problems.grammar.things import Kind, keys


def spelled_out(facts: list[Form]) -> list[Form]:
    used = {key for fact in facts for index in fact.deep_index() for key in index}
    if "elided" in used:
        facts = _with_units(facts)
    if "face" in used:
        facts = list(map(_with_denominations, facts))
    if "again" in used:
        facts = _with_nouns(facts)
    if used & {"by", "pack"}:
        facts = _in_packs(_by_container(list(map(_priced_by_the_pack, facts))))
    return list(map(_with_bills, facts)) if "tag" in used or "face" in used else facts


def _in_packs(facts: list[Form]) -> list[Form]:
    packs = {
        frozenset(keys(item.words("w"))): item.word("pack")
        for item in deep_forms(tagged(facts, "rate"), "item")
        if item.word("pack")
    }
    return [_listed_in_packs(fact, packs) if len(fact.forms("item")) > 1 else fact for fact in facts]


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
            require(not first.word("again") and first.words("w")[1:], "cannot tell what 'ones' refers to")
            fact = _replaced(fact, second, Form((*second, ("w", first.words("w")[-1]))))
        for item in fact.forms("item"):
            if item.word("again"):
                require(noun, "cannot tell what 'one' refers to")
                fact = _replaced(fact, item, Form((*item, ("w", noun[0]))))
            else:
                noun = item.words("w")[-1:] or noun
        filled.append(fact)
    return filled


def _by_container(facts: list[Form]) -> list[Form]:
    """Where the kinds are small and large boxes, "90 boxes of cookies" are 90 boxes."""
    heads = {
        stem(word) for item in deep_forms(tagged(facts, "rate"), "item") for word in item.words("w")[-1:]
    }
    packed = [item for item in deep_forms(facts, "item") if item.word("pack")]
    if len(heads) != 1 or len(packed) != 1 or stem(packed[0].word("pack")) not in heads:
        return facts
    return [_replaced(fact, packed[0], Form((("w", packed[0].word("pack")),))) for fact in facts]


def _priced_by_the_pack(fact: Form) -> Form:
    """Popcorn at $10 a tin is counted in tins."""
    if fact.tag != "rate" or len(fact.forms("item")) != 1:
        return fact
    item, by = fact.form("item"), fact.form("q").word("by")
    bare = item.words("w") and not item.word("pack") and not is_a(item.words("w")[-1], "PERSON")
    if not bare or not is_a(by, "PACK") or Kind(item.words("w"), "").falls_under(stem(by)):
        return fact
    return _replaced(fact, item, Form((*item, ("pack", by))))


def _listed_in_packs(fact: Form, packs: dict[frozenset[str], str]) -> Form:
    """Whoever "sells tea and juice" and prices them by the cup sells cups of them."""
    for item in fact.forms("item"):
        pack = packs.get(frozenset(keys(item.words("w"))))
        if (
            pack
            and not item.word("pack")
            and (fact.tag == "kinds" or fact.forms("item")[0].word("pack") == pack)
        ):
            fact = _replaced(fact, item, Form((*item, ("pack", pack))))
    return fact


def _with_bills(form: Form) -> Form:
    """Where a text speaks of "$5 bills", its "fives" are those."""
    value = numbers("dollar").get(" ".join(form.words("w")), 0)
    if value >= 1 and not form.forms("tag"):
        return Form((("tag", Form((("n", str(value)), ("unit", "dollar")))), ("w", "bills")))
    if numbers("dollar").keys().isdisjoint(deep_words([form], "w")):
        return form
    return Form((name, _with_bills(part) if isinstance(part, Form) else part) for name, part in form)
