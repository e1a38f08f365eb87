"""One measure of each of a few things: a price, a weight, a length, or how many someone has."""

from itertools import pairwise, takewhile

from serving.word_problems.grammar.context import check_context, check_one_tense, split_opening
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
TIMELESS = ("price", "score", "share", "length")  # the same whether told in the past or the present


def interpret(facts: list[Form]) -> Setup:
    stock, opening, facts = _split_stock(facts)
    for start, end in pairwise(facts):
        if end.tag in SEQUELS:
            check_context([start, end], [])
    facts = resolve_this(join_sequels(facts, SEQUELS))
    names = keys(deep_words(deep_parts(facts, "item"), "w"))
    gauge = Gauge(facts)
    _check_settings(facts)
    if gauge.aspect not in TIMELESS and not tagged(facts, "angles"):
        check_one_tense(facts)
    require(not names or gauge.aspect != "age", "the ages of named people are a topic of their own")
    if not names:
        require(not stock, "cannot tell the goods apart")
        return _unnamed(facts, gauge)
    named = Named(facts, gauge)
    named.check_opening(opening, stock)
    return named.setup()


def _split_stock(facts: list[Form]) -> tuple[list[Form], list[Form], list[Form]]:
    """Sets apart the opening sentences that say what is for sale, and then those that set the stage."""
    lead = list(takewhile(lambda fact: fact.tag in ("stock", "opening"), facts))
    rest = facts[len(lead) :]
    require(not tagged(rest, "stock"), "a sentence without numbers may tell of a later event")
    return tagged(lead, "stock"), *split_opening(tagged(lead, "opening") + rest)


def _is_bill(fact: Form) -> bool:
    counted = any(item.word("n") for item in deep_parts([fact.form("l")], "item"))
    return bool(fact.word("deal")) or (counted and fact.form("r").tag == "const")


def _check_settings(facts: list[Form]) -> None:
    """Purchases may be by anyone on any day, but at one place. All else is at one time too."""
    kept = [
        Form((key, value) for key, value in fact if key != "who" and not (key == "when" and _is_bill(fact)))
        for fact in facts
    ]
    for fact in facts:
        place(
            fact,
            not fact.word("span") or _is_bill(fact) or (fact.tag == "ask" and fact.word("aspect") == "price"),
        )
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
    nouns = [noun for noun in nouns if stem(noun) not in ("section", "length")] or nouns
    if tagged(facts, "eq") and tagged(facts, "eq")[0].form("l").word("aspect") == "length":
        nouns = [noun for noun in nouns if stem(noun) != "part"] or nouns
    for fact in tagged(facts, "scene"):
        place(fact, fact is facts[0] and not fact.form("l").tag)
    noun = only(map(stem, nouns), "it speaks of different things")
    asked = set(deep_words(questions, "pick"))
    picks = set(deep_words(facts, "pick"))
    require(
        picks - {"all"} and (deep_words(facts, "count") or "other" in picks), "cannot tell the things apart"
    )
    require(not asked & {"one", "other"}, "cannot tell which one is asked for")
    gauge.check_period(facts)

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
