"""Checks that every phrase in a problem about plans is about the same purchase."""

import re
from itertools import pairwise

from serving.word_problems.grammar.forms import Form, deep_forms, deep_words, only, place, require, tagged
from serving.word_problems.grammar.lexicon import is_a, stem, units

QUESTIONS = ("usage", "even", "breakeven")
# What anyone who charges, or is charged, may be called.
GENERAL = (
    "rental service customer place shop store option choice plan company business firm publisher manufacturer"
)
ANY_FEE = "flat fixed base basic initial standard"
ANY_TASK = ("rent", "hire", "use", "send", "ship", "mail", "deliver", "park", "fix", "repair", "tow")
# What a bill may be called, by the unit that is charged for.
BILLS = {
    "hour": "repair labor",
    "mile": "taxi cab",
    "kilometer": "taxi cab",
    "minute": "phone telephone cell",
    "text": "phone cell",
    "message": "phone cell",
}


def unit_key(unit: str) -> str:
    """A T-shirt may be called a shirt."""
    return unit if unit in units() else stem(unit.removeprefix("t-"))


def rate_unit(charge: Form) -> str:
    pers = list(dict.fromkeys(map(unit_key, charge.words("per"))))
    return only(pers or [""], "a charge has two rates")


def check_strays(facts: list[Form]) -> None:
    require(len(set(deep_words(facts, "hired"))) < 2, "it speaks of hiring different things")
    for charge in deep_forms(facts, "c"):
        rated = any(word == "mileage" or word.startswith("per-") for word in charge.words("w"))
        require(rate_unit(charge) or not rated, "a charge may be a rate")
    products = {unit_key(per) for per in deep_words(facts, "per") + deep_words(facts, "in")}
    for fact in facts:
        stocked = {unit_key(stock.words("w")[-1]) for stock in fact.forms("stock")}
        place(fact, not stocked & products)
        lacks_rate = fact.tag == "tariff" and fact.word("rated") and not deep_words([fact], "per")
        place(
            fact, not lacks_rate and not (fact.word("bought") and unit_key(fact.words("w")[-1]) in products)
        )
    for earlier, fact in pairwise(facts):
        place(fact, fact.tag != "scene" or earlier.tag in ("opening", "scene", "hired"))
    for fact in tagged(facts[1:], "hired"):
        others = " ".join(one.word("said") for one in facts if one.word("said") != fact.word("said"))
        place(fact, re.search("rent|hire|mile|kilomet", others.lower()) or _nouns(fact) & stems(others))


def check_mentions(facts: list[Form]) -> None:
    """A question brings in nobody and nothing new, and a bill brings in only a customer."""
    told = stems(" ".join([GENERAL, *(BILLS.get(per, "") for per in deep_words(facts, "per"))]))
    for fact in facts:
        if fact.tag not in (*QUESTIONS, "bill"):
            told |= _nouns(fact)
    spoken = {fact.word("said") for fact in facts} - {fact.word("said") for fact in tagged(facts, *QUESTIONS)}
    for fact in tagged(facts, "bill"):
        customer = (
            set()
            if fact.word("earner") and fact is not facts[0]
            else set(map(stem, fact.form("who").words("w")))
        )
        customer |= (
            set(map(stem, fact.words("w"))) if tagged(facts, "fee") and not tagged(facts, "tariff") else set()
        )
        customer |= set(map(stem, fact.words("w")[:2])) & _owners(fact.word("said"))
        others = stems(" ".join(spoken - {fact.word("said")}))
        require(_nouns(fact) <= told | others | customer, f"this may be another bill: {fact.word('said')}")
        told |= customer
    for fact in tagged(facts, *QUESTIONS):
        asker = fact.form("who").words("w")  # a customer who is first named in the question
        if fact.word("budget") and fact.word("said") == facts[-1].word("said") and _is_name(asker, fact):
            told |= set(map(stem, asker))
        require(
            _nouns(fact) <= told | stems(" ".join(spoken)),
            f"it may ask about something else in: {fact.word('said')}",
        )
    for fact in tagged(facts, "bill"):
        story = " ".join(spoken - {fact.word("said")}).lower()
        place(fact, all(task in ANY_TASK or task[:4] in story for task in fact.words("task")))
    for fact in facts:  # a verb that no list has is taken only from the story
        story = " ".join(spoken).lower()
        place(fact, not fact.word("strange") or fact.word("did") in story)
    for fact in tagged(facts, "fee") if tagged(facts, "tariff") else []:
        story = " ".join(one.word("said") for one in facts if one.tag != "fee")
        place(fact, set(map(stem, fact.form("u").words("w"))) <= stems(f"{story} {ANY_FEE}"))
    hirers = {
        fact.form("who") for fact in tagged(facts, "bill", "hired", "usage") if fact.form("who").words("w")
    }
    named = {stem(who.words("w")[0]) for who in hirers if _is_named(who, facts)}
    require(len(named) < 2 or tagged(facts, "fee"), "it speaks of different people")
    budgets = [fact.tag for fact in facts if fact.word("budget")]
    require(budgets != ["bill"], "a budget is not what was spent")


def _is_name(words: list[str], fact: Form) -> bool:
    return bool(words) and all(word.title() in fact.word("said") for word in words)


def _is_named(who: Form, facts: list[Form]) -> bool:
    return is_a(who.words("w")[0], "GENDER") and all(
        fact.form("who") != who for fact in tagged(facts, "tariff")
    )


def stems(text: str) -> set[str]:
    return set(map(stem, re.findall(r"[a-z]+(?:-[a-z]+)*", text.lower())))


def _owners(text: str) -> set[str]:
    return stems(" ".join(re.findall(r"((?:[A-Z][\w.]* ?)+)'s", text)))


def _nouns(fact: Form) -> set[str]:
    return set(map(stem, deep_words([fact], "w") + deep_words([fact], "per")))
