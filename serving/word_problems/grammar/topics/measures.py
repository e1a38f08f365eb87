"""One measure of each of a few things: a price, a weight, a length, or how many someone has."""

from itertools import pairwise

from serving.word_problems.grammar.context import check_context, check_one_tense, opening_words, split_opening
from serving.word_problems.grammar.draft import known, total
from serving.word_problems.grammar.forms import (
    Form,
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
from serving.word_problems.grammar.lexicon import numbers, stem
from serving.word_problems.grammar.things import keys
from serving.word_problems.grammar.topics.gauge import Gauge
from serving.word_problems.grammar.topics.named import Named
from serving.word_problems.grammar.unnamed import Unnamed, settle
from serving.word_problems.setup import Setup

SEQUELS = {"paid": ("basket", "r"), "cut": ("whole", "l")}


def interpret(facts: list[Form]) -> Setup:
    opening, facts = split_opening(facts)
    for start, end in pairwise(facts):
        if end.tag in SEQUELS:
            check_context([start, end], [])
    facts = resolve_this(join_sequels(facts, SEQUELS))
    names = keys(deep_words(deep_parts(facts, "item"), "w"))
    require(not names & keys(opening_words(opening)), "the opening may name one of the things")
    gauge = Gauge(facts)
    _check_settings(facts)
    if gauge.aspect != "price":
        check_one_tense(facts)
    require(not names or gauge.aspect != "age", "the ages of named people are a topic of their own")
    return Named(facts, gauge).setup() if names else _unnamed(facts, gauge)


def _check_settings(facts: list[Form]) -> None:
    """Purchases may be by anyone on any day, but at one place. All else is at one time too."""
    kept = [
        Form(
            (key, value)
            for key, value in fact
            if key != "who" and not (key == "when" and fact.word("bought"))
        )
        for fact in facts
    ]
    check_context([fact for fact in kept if fact.tag != "ask"], tagged(kept, "ask"))
    require("triangle" not in deep_words(deep_forms(facts, "at"), "w"), "a triangle is no mere place")
    require("sale" not in deep_words(deep_forms(facts[1:], "at"), "w"), "prices may differ at a sale")
    dates = set(deep_words(deep_forms(facts, "when"), "w"))
    require(not dates & {"year", "month", "season"} or len(dates) < 3, "prices may have changed")
    require(len(set(deep_words(facts, "deal"))) < 2, "things may be bought and sold at different prices")


def _unnamed(facts: list[Form], gauge: Gauge) -> Setup:
    """The pieces of a rope, the angles of a triangle, or "one tank" and "the other"."""
    questions = tagged(facts, "ask")
    nouns = deep_words(facts, "member") + deep_words(facts, "all")
    nouns = [noun for noun in nouns if stem(noun) not in ("section", "length")]
    noun = only(map(stem, nouns), "it speaks of different things")
    asked = set(deep_words(questions, "pick"))
    picks = set(deep_words(facts, "pick"))
    require(
        picks - {"all"} and (deep_words(facts, "count") or "other" in picks), "cannot tell the things apart"
    )
    require(not asked & {"one", "other"}, "cannot tell which one is asked for")
    require(not deep_words(facts, "per"), "it gives a rate and no quantity for it")

    def state(things: Unnamed) -> None:
        things.declare(min(nouns, key=len), gauge.unit, gauge.domain)
        for fact in tagged(facts, "eq", "angles"):
            things.next_fact()
            gauge.state(things.draft, fact, things.value)
        if deep_words(facts, "triangle"):
            require(len(things.members) == 3 and gauge.unit == "degree", "a triangle has three angles")
            degrees = things.draft.cite("degrees in a triangle", numbers("degree")["triangle"])
            things.draft.equate(total(things.members), known(degrees), "the angles of a triangle")

    things = settle(facts, state)
    for fact in questions:
        things.next_fact()
        place(fact, not fact.form("y") and not fact.word("sum"))
        for index in things.each() if fact.word("every") else [things.place_of(fact.form("x"))]:
            gauge.ask(things.draft, fact, things.members[index], things.labels[index])
    if gauge.aspect == "age":
        return things.draft.finish("ages")
    return things.draft.finish("perimeter" if noun == "side" else "sum_and_difference")
