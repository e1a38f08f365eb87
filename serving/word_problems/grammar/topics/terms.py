"""Checks that the facts of a measures problem hold on the same terms: one place, time, seller and sort of price."""

import re

from serving.word_problems.grammar.context import check_context
from serving.word_problems.grammar.forms import (
    Form,
    deep_forms,
    deep_parts,
    deep_words,
    place,
    require,
    tagged,
)
from serving.word_problems.grammar.lexicon import is_a, listed, stem
from serving.word_problems.grammar.topics.strays import heads_of, is_lot, words_told


def _is_bill(fact: Form) -> bool:
    counted = any(item.word("n") for item in deep_parts([fact.form("l")], "item"))
    return bool(fact.word("deal")) or (counted and fact.form("r").tag == "const")


def _check_sellers(facts: list[Form]) -> None:
    """Bills share their prices only if they are one firm's, and for one service."""
    sellers = [
        fact.form("who").words("w")[-1:] for fact in facts if _is_bill(fact) and fact.word("deal") != "buy"
    ]
    firms = {noun for nouns in sellers for noun in nouns if is_a(noun, "BUSINESS")}
    require(len(firms) < 2, "it speaks of different sellers")
    traders = [fact.form("who") for fact in facts if "sell" in (fact.word("deal"), fact.word("flow"))]
    traders = [who for who in traders if who.words("w")]
    if any(is_a(word, "BUSINESS") or is_a(word, "FIRM") for who in traders for word in who.words("w")):
        for who in traders[1:]:
            named = set(who.words("w")) <= set(traders[0].words("w"))
            recalled = len(who.words("w")) == 1 and (
                is_a(who.word("w"), "FIRM") or is_a(who.word("w"), "TELLER")
            )
            require((named or recalled) and not who.word("further"), "it speaks of different sellers")
    require(
        not deep_words(facts, "again") or facts[0].word("revisit"), "cannot tell what 'another' refers to"
    )
    require(len(set(deep_forms(facts, "venue"))) < 2, "it speaks of tickets to different places")
    told = " ".join(fact.word("said").lower() for fact in facts if fact.tag != "ask")
    for question in tagged(facts, "ask"):
        purpose = question.words("w")[-1:] if question.word("bought") else []
        seller = question.form("who").words("w")[-1:] if question.word("pays") == "sell" else []
        strangers = [word for word in seller if not listed(word).keys() - {"GENDER"}]
        place(question, all(word in told for word in purpose + strangers))
    if deeds := set(deep_words(facts, "did")):
        bills = all(fact.word("did") for fact in facts if _is_bill(fact))
        asked = all(fact.word("did") or fact.word("pays") for fact in tagged(facts, "ask"))
        asked = asked or deeds <= {"use", "install"}  # the things themselves are charged for
        require(len(deeds) == 1 and bills and asked, "the price of a service is not the price of a thing")


def _check_sides(stated: list[Form], asked: str) -> None:
    """What a trader pays for things is not what the trader gets for them."""
    flows = [fact.word("deal") or fact.word("flow") for fact in stated]
    actors = [fact.form("who").words("w") for fact in stated]
    if {"buy", "sell"} <= set(flows):
        require(
            all(actors) and actors[0] not in actors[1:], "things may be bought and sold at different prices"
        )
    buyers = [actor[-1] for actor, flow in zip(actors, flows, strict=True) if actor and flow == "buy"]
    shops = {is_a(noun, "BUSINESS") or noun in ("shop", "store") for noun in buyers}
    resold = ("selling price" in asked and buyers) or (True in shops and re.search("sell|retail", asked))
    require(len(shops) < 2 and not resold, "things may be bought and sold at different prices")


def _check_prices(facts: list[Form]) -> None:
    """Each price must be the plain price of the thing, at one time and on one sort of terms."""
    if "price" not in deep_words(facts, "aspect"):
        return
    sites = [site.words("w") for site in deep_forms(facts, "at")]
    require(not any(is_lot(word) for site in sites for word in site[-1:]), "a price may be for a lot")
    later = any(fact.word("span") and "the same sale" not in fact.word("said") for fact in facts[1:])
    require(not (["sale"] in sites and later), "prices may differ at a sale")
    stated = tagged(facts, "eq")
    bills = any(map(_is_bill, stated))
    asked = " ".join(fact.word("said").lower() for fact in tagged(facts, "ask"))
    dates = deep_words(deep_forms(facts, "when"), "w")
    compared = deep_forms([fact for fact in stated if not _is_bill(fact)], "when")
    require(not (bills and "last" in deep_words(compared, "w")), "prices may have changed")
    if deep_words(facts, "fared"):
        for fact in stated:
            place(fact, fact.forms("venue") or not re.search("(?i)admission|ticket|pass", fact.word("said")))
    if deep_words(facts, "job"):  # each worker has wages of their own
        check_context([Form(part for part in fact if part[0] in ("who", "said")) for fact in stated], [])
    if any(date.isdigit() for date in dates) or ("last" in dates and not bills):
        require(set(deep_words(facts, "tenses")) <= {"back"}, "prices may have changed")
    if any(is_a(word, "HIRE") for word in deep_words(facts, "got")):
        rented = [bool(re.search(r"\b(rent|hir|leas|charter)", fact.word("said").lower())) for fact in stated]
        require(any(rented) if bills else all(rented), "renting is not buying")
        require(not re.search(r"\b(worth|value|sell|retail|buy|purchas)", asked), "renting is not buying")
        for fact in stated:
            term = (f"for the {word}" in fact.word("said") for word in deep_words(fact.forms("when"), "w"))
            require(not any(term), "it speaks of different lengths of time")
    _check_sides(stated, asked)
    buyers = set(deep_words(stated, "w"))
    for question in tagged(facts, "ask"):
        asker = question.form("who").words("w")[-1:] if question.word("pays") == "buy" else []
        place(
            question, all(noun in buyers or is_a(noun, "PERSON") or not is_a(noun, "PLACE") for noun in asker)
        )


def _check_later_bills(facts: list[Form]) -> None:
    """A later purchase is made in the same market, and its total does not take in the earlier one."""
    for index, fact in enumerate(facts):
        earlier = [other for other in facts[:index] if _is_bill(other)]
        if not earlier or not _is_bill(fact):
            continue
        said, told = fact.word("said").lower(), words_told(facts[:index])
        for site in heads_of(fact, "at"):
            elsewhere = re.search(rf"\bat (an?|the) (\S+ )?{re.escape(site)}\b", said)
            place(fact, site in told or not elsewhere or is_a(site, "GENERAL_SETTING"))
        if (running := re.search("(grand|combined) total", said)) and running[1] not in told:
            buyer = set(fact.form("who").words("w"))
            place(fact, buyer and not buyer <= told)


def _check_holdings(facts: list[Form]) -> None:
    """What someone has "in all" may be more than their part of what is in the jar."""
    if facts[0].word("aspect") == "have" and facts[0].forms("at"):
        for fact in facts[1:]:
            alone = any(fact.form(side).tag == "item" for side in "lx") and not fact.form("y")
            place(fact, not (alone and fact.word("sum")) or fact.forms("at"))


def check_settings(facts: list[Form]) -> None:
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
    for fact in facts[1:]:
        recalled = "the same sale" in fact.word("said") and " sale" in facts[0].word("said")
        require(
            recalled or "sale" not in deep_words(deep_forms([fact], "at"), "w"), "prices may differ at a sale"
        )
    dates = set(deep_words(deep_forms(facts, "when"), "w"))
    require(
        not any(word.isdigit() for word in deep_words(deep_forms(facts[1:], "when"), "w"))
        or not deep_words(facts, "bought"),
        "prices may have changed",
    )
    later = set(deep_words(deep_forms(facts[1:], "when"), "w"))
    require(not dates & {"year", "month", "season"} or len(dates) < 3, "prices may have changed")
    require(
        not later & {"year", "season"} or later <= set(deep_words(facts[0].forms("when"), "w")),
        "prices may have changed",
    )
    require(len(set(deep_words(facts, "deal"))) < 2, "things may be bought and sold at different prices")
    _check_sellers(facts)
    _check_prices(facts)
    _check_later_bills(facts)
    _check_holdings(facts)
    if cycles := set(deep_words(facts, "cycle")):
        recurring = all(fact.word("cycle") for fact in tagged(facts, "eq"))
        unmeasured = not deep_words(facts, "per") and not cycles & {stem(w) for w in deep_words(facts, "w")}
        require(len(cycles) == 1 and recurring and unmeasured, "it speaks of different lengths of time")
    require(len({is_a(word, "HIRE") for word in deep_words(facts, "got")}) < 2, "renting is not buying")
    for question in tagged(facts, "ask"):
        # What a buyer charges, or a seller pays, is another price.
        asker = question.form("who")
        for fact in facts:
            if question.word("pays") and fact.word("deal") not in ("", question.word("pays")):
                place(
                    question,
                    asker.words("w") and not set(asker.words("w")) & set(fact.form("who").words("w")),
                )
