"""One measure of each of a few things: a price, a weight, a length, or how many someone has."""

from itertools import pairwise, takewhile

from serving.word_problems.grammar.context import check_context, check_one_tense, split_opening
from serving.word_problems.grammar.draft import known, total
from serving.word_problems.grammar.forms import (
    Form,
    confirm,
    deep_forms,
    deep_parts,
    deep_words,
    join_sequels,
    only,
    place,
    require,
    resolve_this,
    tagged,
)
from serving.word_problems.grammar.lexicon import is_a, is_plural, numbers, stem
from serving.word_problems.grammar.things import keys
from serving.word_problems.grammar.topics.gauge import PROPERTIES, Gauge
from serving.word_problems.grammar.topics.named import Named
from serving.word_problems.grammar.topics.references import spelled_out
from serving.word_problems.grammar.topics.seniority import check_age_group
from serving.word_problems.grammar.topics.terms import check_settings
from serving.word_problems.grammar.unnamed import Unnamed, settle
from serving.word_problems.setup import Setup

SEQUELS = {"paid": ("basket", "r"), "cut": ("whole", "l")}
STARTS = ("basket", "whole")
# States, which do not add up over days as deeds do.
LASTING = {
    *PROPERTIES,
    "have",
    "population",
    "enrollment",
    "membership",
    "capacity",
    "balance",
    "area",
    "speed",
}
TIMELESS = ("price", "score", "share", "length")  # the same whether told in the past or the present


def interpret(facts: list[Form]) -> Setup:
    on_sale = "a sale" in facts[0].word("said").lower()
    require(on_sale or not deep_words(facts, "reduced"), "a sale price may be another price")
    regular = deep_words(facts, "regular") and "sale" in deep_words(facts, "w")
    require(not regular, "prices may differ at a sale")
    stock, opening, facts = _split_stock(facts)
    for start, end in pairwise(facts):
        if end.tag in SEQUELS:
            check_context([start, end], [])
            place(end, set(end.words("cut_from")) <= set(start.words("w")))
            single = start.form("who").words("w")[-1:] if start is not facts[0] else []
            jointly = {"they", "their"} & set(end.word("said").lower().split())
            place(end, not jointly or all(is_plural(noun) or is_a(noun, "BODY") for noun in single))
            place(end, end.word("pays") in ("", start.word("deal")))
    facts = resolve_this(spelled_out(join_sequels(facts, SEQUELS)))
    _check_doers(facts)
    names = keys(deep_words(deep_parts(facts, "item"), "w"))
    gauge = Gauge(facts)
    check_settings(facts)
    if gauge.aspect not in TIMELESS and not tagged(facts, "angles") and not deep_words(facts, "occasions"):
        check_one_tense(facts)
    require(not names or gauge.aspect != "age", "the ages of named people are a topic of their own")
    if not names:
        require(not stock, "cannot tell the goods apart")
        return _unnamed(facts, gauge)
    named = Named(facts, gauge)
    named.check_opening(opening, stock)
    return named.setup()


def may_hold(facts: tuple[Form, ...]) -> bool:
    """Whether one sentence's facts can be part of any reading: what it starts, it must not break off."""
    return all(
        SEQUELS.get(end.tag, ("",))[0] == start.tag for start, end in pairwise(facts) if start.tag in STARTS
    )


def _split_stock(facts: list[Form]) -> tuple[list[Form], list[Form], list[Form]]:
    """Sets apart the opening sentences that say what is for sale, and then those that set the stage."""
    lead = list(takewhile(lambda fact: fact.tag in ("stock", "opening"), facts))
    rest = facts[len(lead) :]
    require(not tagged(rest, "stock"), "a sentence without numbers may tell of a later event")
    return tagged(lead, "stock"), *split_opening(tagged(lead, "opening") + rest)


def _check_doers(facts: list[Form]) -> None:
    """Where days are compared, every fact is about those days and one doer."""
    if deep_words(facts, "occasions"):
        for fact in facts:
            place(fact, fact.word("occasions"))
        for fact in tagged(facts, "eq"):
            several = fact.form("l").tag == "sum" or fact.form("l").word("pick") == "all"
            place(fact, not several or not LASTING & set(deep_words(facts, "aspect")))
        require("ahead" not in deep_words(facts, "tenses"), "it speaks of a later time")
    for role in ("doer", "buyer"):
        if deep_forms(facts, role):
            for fact in facts:
                inner = [part for part in deep_forms([fact], role) if part.words("w")]
                place(fact, all(part in fact.forms(role) for part in inner))
            roles = [
                Form(
                    ("who" if key == role else key, value)
                    for key, value in fact
                    if key in (role, "who", "said")
                )
                for fact in facts
            ]
            check_context(roles, [])


def _unnamed(facts: list[Form], gauge: Gauge) -> Setup:
    """The pieces of a rope, the angles of a triangle, or "one tank" and "the other"."""
    questions = tagged(facts, "ask")
    nouns = deep_words(facts, "member") + deep_words(facts, "all")
    nouns = [noun for noun in nouns if stem(noun) not in ("section", "length")] or nouns
    if tagged(facts, "eq") and tagged(facts, "eq")[0].form("l").word("aspect") == "length":
        nouns = [noun for noun in nouns if stem(noun) != "part"] or nouns
    for fact in tagged(facts, "scene"):
        place(fact, fact is facts[0] and not fact.form("l").tag)
    noun = only(map(stem, nouns), "it speaks of different things")
    lone, partner = deep_words(facts, "lone"), deep_words(tagged(facts, "eq")[:1], "partner")
    paired = len(lone + deep_words(facts, "partner")) == len(deep_words(facts, "pick"))
    require(not (lone or partner) or (partner and paired), "cannot tell which angle is meant")
    require(len(set(deep_words(facts, "fact"))) < 2, "it pairs the angles in two ways")
    asked = set(deep_words(questions, "pick"))
    picks = set(deep_words(facts, "pick"))
    extremes = picks == {"smaller", "larger"} and not deep_words(questions, "every")
    counted = picks - {"all"} and (deep_words(facts, "count") or "other" in picks)
    require((counted or extremes) and not tagged(facts, "uniform", "same"), "cannot tell the things apart")
    require(not asked & {"one", "other"}, "cannot tell which one is asked for")
    require(len(set(deep_words(facts, "trait"))) < 2, "it speaks of different things")
    cut = {*deep_words(facts[:1], "w")}
    require(set(deep_words(facts, "cut_from")) <= cut, "it speaks of pieces of something else")
    gauge.check_period(facts)

    def state(things: Unnamed) -> None:
        things.declare(min(nouns, key=len), gauge.unit, gauge.domain)
        for fact in tagged(facts, "eq", "angles"):
            things.next_fact()
            gauge.state(things.draft, fact, things.value)
        for fact in facts:
            if fact.tag != "angles" and deep_words([fact], "fact"):
                gauge.pair_angles(things.draft, fact, total(things.members))
        if deep_words(facts, "triangle"):
            require(len(things.members) == 3 and gauge.unit == "degree", "a triangle has three angles")
            degrees = things.draft.cite("degrees in a triangle", numbers("degree")["triangle"])
            things.draft.equate(total(things.members), known(degrees), "the angles of a triangle")

    things = settle(facts, state)
    sides = things.draft.values(things.members) if noun == "side" and len(things.members) == 3 else []
    confirm(min(sides, default=0) <= 0 or 2 * max(sides) < sum(sides), "no triangle has these sides")
    for fact in questions:
        things.next_fact()
        place(fact, not fact.form("y") and not fact.word("sum"))
        for index in things.each() if fact.word("every") else [things.place_of(fact.form("x"))]:
            gauge.ask(things.draft, fact, things.members[index], things.labels[index])
    if gauge.aspect == "age":
        if gauge.unit == "year":
            check_age_group(noun, things.draft.values(things.members))
        return things.draft.finish("ages")
    return things.draft.finish("perimeter" if noun == "side" else "sum_and_difference")
