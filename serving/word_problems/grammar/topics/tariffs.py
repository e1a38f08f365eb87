"""Checks that each sum in a plan is a charge that every use pays, and that whole costs are compared."""

import re
from itertools import pairwise

from serving.word_problems.grammar.forms import Form, deep_forms, deep_words, place, require, tagged
from serving.word_problems.grammar.lexicon import is_a, is_plural, listed, stem
from serving.word_problems.grammar.topics.mentions import QUESTIONS, rate_unit, stems

CHARGED_FOR = {"PRICED_PART", "JOB", "OFFER"}
# What may stand before "cost" and leave it the whole cost.
WHOLE = re.compile(
    "the|total|overall|combined|both|two|2|s|his|her|their|its|your|my|our|same|equal|in|of|that|"
    "rental|monthly|weekly|daily|yearly|annual|to|will|would|they|you|he|she|i|we|it|each|must|and"
)
AMOUNT = re.compile(
    r"\b(cost|charge|pa[iy]|earn|mak|spen|price|bill|fare|amount|income|total|salar|rate|wage)"
)


def check_charges(plans: list[list[Form]], facts: list[Form]) -> None:
    for plan in plans:
        for fact, following in pairwise([*plan, Form()]):
            place(fact, not _is_stray_sum(fact) or _shares_subject(fact, following, plan))
    if len(plans) == 2:
        first, second = (deep_forms(plan, "c") for plan in plans)
        on_top = second[:1] and second[0].word("added") and rate_unit(second[0])
        extra = "extra" in deep_words(second, "added") and not deep_words(first, "added")
        require(not (on_top or extra), "one plan's charge may come on top of the other's")
    asked = stems(" ".join(fact.word("said") for fact in tagged(facts, *QUESTIONS)))
    for fact in tagged(facts, "tariff"):
        story = stems(" ".join(one.word("said") for one in facts if one.word("said") != fact.word("said")))
        seller = set(map(stem, deep_words(fact.forms("who"), "w")))
        for word in deep_words(deep_forms([fact], "sort"), "w"):
            known = is_a(word, "UNIT_KIND") or stem(word) in asked | story | seller
            require(known, f"the rate may hold only for what is '{word}'")


def _is_stray_sum(fact: Form) -> bool:
    """ "Her phone cost $90" does not say that the sum is any part of the bill."""
    who, charges = fact.form("who"), fact.forms("c")
    if not who or len(charges) != 1 or rate_unit(charges[0]) or fact.word("verb") in ("charge", "rent"):
        return False
    purposed = deep_words([fact], "fee") or deep_words([fact], "purpose") or charges[0].forms("first")
    joined = re.search(r"\bmembership (is|costs)", fact.word("said"))
    named = fact.word("verb") in ("", "cost") and any(
        listed(w).keys() & CHARGED_FOR for w in who.words("w")[-1:]
    )
    return not (purposed or joined or named)


def _shares_subject(fact: Form, following: Form, plan: list[Form]) -> bool:
    who = following.form("who")
    return len(plan) == 1 or who == fact.form("who") or bool(who.word("pronoun"))


def check_compared(question: Form, plans: list[list[Form]]) -> None:
    """Two plans agree in what they come to, and not in a fee, a running cost or anything else."""
    tariffs = [fact for plan in plans for fact in plan]
    said = question.word("said").lower()
    sellers = [who.words("w") for who in deep_forms(tariffs, "who")]
    heads = {stem(word) for words in sellers for word in words[-1:]}
    names = {stem(word) for words in sellers for word in words}
    bought = any(
        fact.word("verb") == "cost" and not any(is_a(w, "OFFER") for w in deep_words(fact.forms("who"), "w"))
        for fact in tariffs
    )
    words = re.findall(r"[a-z0-9-]+", said[said.rfind("how m") if "how m" in said else 0 :])
    for before, word, after in zip(words, words[1:], [*words[2:], ""], strict=False):
        if (is_a(word, "COST") or word == "fee") and after not in ("the", "equally", "exactly", "you"):
            whole = WHOLE.fullmatch(before) or stem(before) in heads or is_a(before, "OFFER")
            place(question, whole or is_a(before, "WHOLE_COST") or len(before) == 1 or before == "what")
            partial = word in ("fee", "salary") or (bought and word.startswith("price"))
            place(question, before == "total" or not partial)
    if not AMOUNT.search(re.sub(r"(amount|total) (of )?\w* ?sales", "", said)):
        for word in question.words("w"):
            proper = stem(word) in names and word.title() in question.word("said")
            place(question, proper or stem(word) in heads or is_a(word, "OFFER") or len(word) == 1)


def check_jobs(facts: list[Form]) -> None:
    """The bill and the question are about the job, and the customer, that the story tells of."""
    for fact in tagged(facts, "opening"):
        many = any(is_a(word, "HIRED") and is_plural(word) for word in deep_words([fact], "w"))
        place(fact, not (many and re.search("rented|hired|chartered|leased|booked", fact.word("said"))))
    for fact in tagged(facts, "bill", *QUESTIONS):
        others = " ".join(one.word("said") for one in facts if one.word("said") != fact.word("said"))
        story = stems(others)
        for owner in fact.words("owner"):
            place(fact, stem(owner) in story or is_a(owner, "CUSTOMER") or is_a(owner, "PERIOD"))
        if fact.tag != "bill":
            for job in deep_words([fact], "job"):
                place(fact, is_a(job, "ANY_JOB") or job[:4] in others.lower())
            hired = {stem(word) for word in re.findall("[a-z]+", others) if is_a(word, "HIRED")}
            place(fact, not hired or set(map(stem, deep_words([fact], "hired"))) <= hired)
            fetched = re.search(r"\b(in|at) the (store|shop)", fact.word("said"))
            place(fact, not (fetched and re.search("deliver|shipping|postage", others)))
