"""One measure of each of a few things: a price, a weight, a length, or how many someone has."""

from itertools import pairwise

from serving.word_problems.grammar.checks import confirm, only, place, require
from serving.word_problems.grammar.context import (
    check_context,
    check_one_person,
    check_one_tense,
    join_sequels,
    resolve_this,
    span,
    split_opening,
)
from serving.word_problems.grammar.draft import Draft, known, total
from serving.word_problems.grammar.forms import Form, deep_parts, deep_words, tagged
from serving.word_problems.grammar.lexicon import is_a, is_plural, numbers, singular, stem
from serving.word_problems.grammar.things import keys
from serving.word_problems.grammar.topics.gauge import Gauge
from serving.word_problems.grammar.topics.named import Named
from serving.word_problems.grammar.topics.references import spelled_out
from serving.word_problems.grammar.topics.seniority import check_age_group
from serving.word_problems.grammar.unnamed import Unnamed, settle

SEQUELS = {"paid": ("basket", "r"), "cut": ("whole", "l")}
TIMELESS = ("price", "score", "share", "length")  # the same whether told in the past or the present


def interpret(facts: list[Form]) -> Draft:
    opening, facts = split_opening(facts)
    for start, end in pairwise(facts):
        if end.tag in SEQUELS:
            check_context([start, end], [])
            place(end, set(end.words("cut_from")) <= set(start.nouns))
            single = start.actor[-1:] if start is not facts[0] else []
            jointly = {"they", "their"} & set(end.said.lower().split())
            place(end, not jointly or all(is_plural(noun) or is_a(noun, "BODY") for noun in single))
            place(end, end.word("pays") in ("", start.word("deal")))
    facts = resolve_this(spelled_out(join_sequels(facts, SEQUELS)))
    names = keys(deep_words(deep_parts(facts, "item")))
    gauge = Gauge(facts)
    _check_settings(facts)
    if gauge.aspect not in TIMELESS and not tagged(facts, "angles"):
        check_one_tense(facts)
    require(not names or gauge.aspect != "age", "the ages of named people are a topic of their own")
    if not names:
        return _unnamed(facts, gauge)
    named = Named(facts, gauge)
    named.check_opening(opening)
    return named.setup()


def _is_bill(fact: Form) -> bool:
    counted = any(item.word("n") for item in deep_parts([fact.form("l")], "item"))
    return bool(fact.word("deal")) or (counted and fact.form("r").tag == "const")


def _check_settings(facts: list[Form]) -> None:
    """Purchases may be by anyone on any day, but on the same terms. All else is at one time too."""
    kept = [
        Form(part for part in fact if part[0] != "who" and not (part[0] == "when" and _is_bill(fact)))
        for fact in facts
    ]
    check_context([fact for fact in kept if fact.tag != "ask"], tagged(kept, "ask"))
    for fact in facts:
        place(
            fact,
            not fact.word("span") or _is_bill(fact) or (fact.tag == "ask" and fact.word("aspect") == "price"),
        )
        for when in fact.forms("when") if fact.word("aspect") == "price" or fact.word("deal") else []:
            require(
                span(when) in ("day", "morning", "afternoon", "evening", "night", "week"),
                "prices may have changed",
                fact,
            )
    _check_deals(facts)
    require(
        "price" in deep_words(facts, "aspect") or not deep_words(facts[1:], "bought"),
        "it speaks of another occasion",
    )
    for fact in facts[1:]:
        place(
            fact,
            set(deep_words(fact.forms("at"))) <= set(deep_words(facts[: facts.index(fact)], "w"))
            or not _is_bill(fact),
        )
        # What someone has "in all" may be more than their part of what is in the jar.
        alone = any(fact.form(side).tag == "item" for side in "lx") and fact.word("sum")
        place(fact, not (alone and facts[0].forms("at")) or fact.forms("at"))


def _check_deals(facts: list[Form]) -> None:
    """All of the bills are for one side of one market."""
    deals = set(deep_words(facts, "deal"))
    require(len(deals) < 2, "things may be bought and sold at different prices")
    require(len({is_a(word, "HIRE") for word in deep_words(facts, "got")}) < 2, "renting is not buying")
    if deals == {"sell"} or deep_words(facts, "doer"):
        require(not deep_words(facts, "further"), "it speaks of different sellers")
        check_one_person(facts)
    payers = deep_words([fact.form("who") for fact in facts if fact.word("deal")], "w")
    require(
        deals != {"buy"} or len({is_a(word, "BUSINESS", "FIRM") for word in payers}) < 2,
        "a shop may pay other prices",
    )
    for question in tagged(facts, "ask"):  # what a buyer charges, or a seller pays, is another price
        asker = question.actor
        if deals and question.word("pays") not in ("", *deals):
            place(question, asker and all(is_a(word, "FIRM") and word not in payers for word in asker))
        elif question.word("pays") == "buy":
            place(question, all(word in payers or is_a(word, "PERSON") for word in asker))


def _member(facts: list[Form]) -> str:
    """What each of the things is called, once it is clear that the text tells them apart."""
    questions = tagged(facts, "ask")
    nouns = deep_words(facts, "member") + deep_words(facts, "all")
    nouns = [noun for noun in nouns if stem(noun) not in ("section", "length")] or nouns
    if tagged(facts, "eq") and tagged(facts, "eq")[0].form("l").word("aspect") == "length":
        nouns = [noun for noun in nouns if stem(noun) != "part"] or nouns
    for fact in tagged(facts, "scene"):
        place(fact, fact is facts[0] and not fact.form("l").tag)
    only(map(stem, nouns), "it speaks of different things")
    lone, partner = deep_words(facts, "lone"), deep_words(tagged(facts, "eq")[:1], "partner")
    paired = len(lone + deep_words(facts, "partner")) == len(deep_words(facts, "pick"))
    require(not (lone or partner) or (partner and paired), "cannot tell which angle is meant")
    require(len(set(deep_words(facts, "fact"))) < 2, "it pairs the angles in two ways")
    asked = set(deep_words(questions, "pick"))
    picks = set(deep_words(facts, "pick"))
    extremes = picks == {"smaller", "larger"} and not deep_words(questions, "every")
    counted = picks - {"all"} and (deep_words(facts, "count") or "other" in picks)
    require(counted or extremes, "cannot tell the things apart")
    require(not asked & {"one", "other"}, "cannot tell which one is asked for")
    traits = {tuple(part.words("trait")) for fact in facts for part in fact.walk()} - {()}
    require(
        len(traits) < 2 and traits <= {tuple(part.words("trait")) for part in facts[0].walk()},
        "it speaks of different things",
    )
    cut = {*deep_words(facts[:1])}
    require(set(deep_words(facts, "cut_from")) <= cut, "it speaks of pieces of something else")
    return " ".join((*min(traits, default=()), singular(nouns[0])))


def _unnamed(facts: list[Form], gauge: Gauge) -> Draft:
    """The pieces of a rope, the angles of a triangle, or "one tank" and "the other"."""
    member = _member(facts)
    noun = stem(member.split()[-1])
    gauge.check_period(facts)

    def state(things: Unnamed) -> None:
        things.declare(member, gauge.unit or singular(gauge.noun), gauge.domain, gauge.label, gauge.stuff)
        if deep_words(facts[:1]) and gauge.aspect == "length":
            things.draft.assume("amounts_add")
        for fact in tagged(facts, "eq", "angles"):
            things.next_fact()
            gauge.state(things.draft, fact, things.value)
        for fact in facts:
            if fact.tag != "angles" and fact.deep("fact"):
                gauge.pair_angles(things.draft, fact, total(things.members))
        if drawn := [fact for fact in facts if fact.deep("triangle")]:
            require(len(things.members) == 3 and gauge.unit == "degree", "a triangle has three angles")
            degrees = things.draft.cite("degrees in a triangle", numbers("degree")["triangle"])
            things.draft.equate(total(things.members), known(degrees), drawn[0].said)

    things = settle(facts, state)
    sides = things.draft.values(things.members) if noun == "side" and len(things.members) == 3 else []
    confirm(min(sides, default=0) <= 0 or 2 * max(sides) < sum(sides), "no triangle has these sides")
    for fact in tagged(facts, "ask"):
        things.next_fact()
        place(fact, not fact.form("y") and not fact.word("sum"))
        for index in things.each() if fact.word("every") else [things.place_of(fact.form("x"))]:
            gauge.ask(things.draft, fact, things.members[index], things.labels[index])
    if gauge.aspect == "age":
        if gauge.unit == "year":
            check_age_group(noun, things.draft.values(things.members))
        return things.draft.finish("ages")
    return things.draft.finish("perimeter" if noun == "side" else "sum_and_difference")
