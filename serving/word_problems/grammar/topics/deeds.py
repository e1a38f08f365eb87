"""Checks that a counting problem's verbs fit together: what was sold says nothing of what is owned."""

import re

from serving.word_problems.grammar.checks import require
from serving.word_problems.grammar.context import check_one_tense
from serving.word_problems.grammar.forms import Form, tagged
from serving.word_problems.grammar.lexicon import is_a, listed, members
from serving.word_problems.grammar.quantities import is_money

INHERENT = ("", "worth", "cost")  # true of the things whatever is done with them
EXCHANGE = frozenset(("sell", "buy", "rent", "come"))  # one sale, seen from each side

RIDDEN = frozenset(("take", "use", "need", "fill", "buy", "rent", "have"))  # what a group does with its buses
TRIES = frozenset(("miss", "attempt", "take", "throw", "put"))  # shots that need not score
MAKING = frozenset(("make", "build", "produce", "manufacture", "assemble", "construct"))


def check_deeds(facts: list[Form], totals: list[tuple[str, Form]], priced: set[str], currency: bool) -> None:
    """`totals` has each total of value with its dimension, and `priced` the dimensions with stated rates.

    `currency` says that the things are coins or bills, so that money in hand is their total.
    """
    trade = any(map(is_money, priced))
    if currency and "use" in map(_verb, facts):  # bills that are used to pay are not for sale
        trade = False
    values = [fact for _, fact in totals]
    counts = [fact for fact in tagged(facts, "count", "compare", "even", "eq") if fact not in values]
    questions = tagged(facts, "ask")
    if not trade:
        check_one_tense(counts + values)
    deeds = _deeds(counts, trade)
    costs = any(_deed(fact, trade) == "buy" for fact in tagged(facts, "rate"))
    require(not (costs and "sell" in deeds), "it gives what the things cost, not what they sell for")
    require(not trade or _is_priced_deed(deeds, facts), "the prices may not be for what is done here")
    _check_moods(counts + values, questions, priced)
    exchange = _exchange(counts, questions) if trade and (deeds or not currency) else frozenset()
    require(len(deeds) < 2 or deeds <= exchange, "it counts things at different events")
    for name, fact in totals:
        if not is_money(name):
            bears = _parts_bear(fact, name, deeds, name in priced)
        elif currency or not trade:
            bears = _face_value_bears(fact, deeds, _deed(fact, trade), facts)
        else:
            bears = _price_bears(fact, deeds, not any(one.forms("who") for one in counts + values))
        require(bears, "this may not be the total of the things counted", fact)
    _check_later(facts, counts, values, trade, exchange, priced)


def _check_later(
    facts: list[Form],
    counts: list[Form],
    values: list[Form],
    trade: bool,
    exchange: frozenset[str],
    priced: set[str],
) -> None:
    """The question, and any later list of the kinds, tell of the same deed as the counts."""
    deeds, questions, lists = _deeds(counts, trade), tagged(facts, "ask"), tagged(facts, "kinds", "scene")
    totalled = {fact.said for fact in values}
    beside = {_deed(fact, trade) for fact in lists if not fact.word("whole") and fact.said in totalled}
    require(trade or not beside - {""} or deeds <= beside, "it counts things at different events")
    start = min(map(facts.index, counts + values), default=len(facts))
    gains = {_deed(fact, trade) for fact in lists if fact.does("GAIN") and deeds == {"have"}}
    told = gains | _implied(deeds or {_deed(fact, trade) for fact in lists + values}, values, priced)
    for fact in questions + [fact for fact in lists if facts.index(fact) > start]:
        deed = _deed(fact, trade)
        fits = deed in told or (deed in exchange and deeds <= exchange) or _is_state(fact, deed, told, trade)
        require(fits, "it speaks of another event", fact)


def _deeds(counts: list[Form], trade: bool) -> set[str]:
    """What is done with the things where they are counted."""
    deeds = {_deed(fact, trade) for fact in counts} - {""}
    gained = {_deed(fact, trade) for fact in counts if fact.does("GAIN") or fact.does("COME")}
    held = [fact for fact in counts if _deed(fact, trade) == "have"]
    if len(gained) == 1 and all(_verb(fact) == "be" and fact.tag != "count" for fact in held):
        deeds -= {"have"}  # after "she picked 9 flowers", "there were 3 more roses" is about those
    seen = any(_verb(fact) in ("see", "spot") for fact in counts)
    owned = any(_verb(fact) in ("have", "own") and _is_personal(fact.form("who")) for fact in counts)
    require(not (seen and owned), "what is seen may not be what is owned")
    return deeds


def _is_priced_deed(deeds: set[str], facts: list[Form]) -> bool:
    """What costs so much is bought or sold, unless the prices name the deed or are someone's pay for it."""
    rates = tagged(facts, "rate")
    if any((rate.form("who") and not rate.does("SELL", "BUY")) or rate.deep("earner") for rate in rates):
        return True
    said = re.findall("[a-z]+", " ".join(rate.said for rate in rates).lower())
    named = {listed(word).get("DO") or listed(word).get("BUY") for word in said}
    billed = {"make", "use"} if any(fact.does("PAY") for fact in tagged(facts, "value")) else set()
    billed |= (
        {"plant", "install"} if any(" cost of " in fact.said for fact in tagged(facts, "value")) else set()
    )
    return deeds <= {
        "buy",
        "sell",
        "have",
        "come",
        *named,
        *billed,
        "work" if "earn" in named or "paid" in said else "",
    }


def _exchange(counts: list[Form], questions: list[Form]) -> frozenset[str]:
    """The verbs that tell of one sale. Someone who both buys and sells takes part in two."""
    if {"sell", "buy"} <= {_deed(fact, True) for fact in counts + questions if fact.form("who")}:
        return frozenset()
    buyers = [word for fact in counts if _deed(fact, True) == "buy" for word in fact.actor[-1:]]
    return EXCHANGE - {"sell"} if any(is_a(word, "PLACE") for word in buyers) else EXCHANGE


def _implied(deeds: set[str], values: list[Form], priced: set[str]) -> set[str]:
    """The deeds, with others that say the same of these things."""
    told = set(deeds)
    if deeds and deeds <= MAKING:
        told |= MAKING
    if "person" in priced and deeds <= RIDDEN and deeds != {"have"}:
        told |= {"use", "need"}
    if "score" in deeds | set(map(_verb, values)):
        told |= set(members("SCORE"))
    if "money" in priced and deeds <= {"earn", "make", "work"}:
        told.add("work")
    return told | {"play"} if "point" in priced else told


def _is_state(fact: Form, deed: str, told: set[str], trade: bool) -> bool:
    """Whether a verb only says that the things are there."""
    verb = _verb(fact)
    if verb == "keep" or (verb == "own" and "rent" in told):
        return verb == "keep" and told == {"have"}
    present = deed == "come" and told == {"have"} and (trade or verb in ("attend", "visit"))
    return present or deed == "" or verb == "be" or (deed == "have" and "sell" not in told)


def _face_value_bears(fact: Form, deeds: set[str], deed: str, facts: list[Form]) -> bool:
    """Whether a sum of money is what the coins or bills counted come to."""
    if fact.word("sold"):  # coins need not sell for their face value
        return False
    verb, held = _verb(fact), deeds <= {"have"}
    gained = is_a(verb, "GAIN") and _is_made_up(fact, facts)
    return (
        verb in ("", "worth") or (verb != "cost" and deeds <= {deed}) or (held and (verb == "be" or gained))
    )


def _is_personal(who: Form) -> bool:
    return who.word("pronoun") in ("he", "she", "i") or any(is_a(word, "GENDER") for word in who.nouns)


def _is_made_up(total: Form, facts: list[Form]) -> bool:
    """Whether the first sentence gives a sum together with the kinds that it is in."""
    said = total.said
    listed = total.forms("item") or any(fact.said == said for fact in tagged(facts, "kinds"))
    return bool(listed) and said == facts[0].said


def _check_moods(stated: list[Form], questions: list[Form], priced: set[str]) -> None:
    """What is, what is wanted and what will be are different quantities."""
    future = [any("ahead" in fact.words("tenses") for fact in some) for some in (stated, questions)]
    require(future != [False, True], "it asks about a later time")
    wishes = {fact.said for fact in stated if fact.word("deal") == "wish"}
    require(not wishes or wishes == {fact.said for fact in stated}, "it mixes wishes with facts")
    advice = any(fact.word("deal") == "advice" for fact in questions)
    require(not advice or wishes or priced, "it asks what should be, and says what is")


def _verb(fact: Form) -> str:
    return "".join(fact.words("verb")[-1:])


def _deed(fact: Form, trade: bool) -> str:
    verb = _verb(fact)
    if verb in INHERENT or verb == "be":
        return "have" if verb == "be" and not trade else ""
    if trade and (is_a(verb, "PAY") or verb == "employ"):
        return "buy"
    if trade and is_a(verb, "ACQUIRE") and not is_a(verb, "HIRE") and verb not in ("eat", "consume"):
        return "buy"
    if verb in ("get", "given"):
        return "buy" if trade else "receive"
    if not trade and verb in ("pay", "give"):
        return "use"
    if verb == "rent":  # either side can be said to rent
        return verb
    if trade and verb == "serve":
        return "sell"
    return next((name.lower() for name in ("SELL", "BUY", "HAVE", "COME") if is_a(verb, name)), verb)


def _price_bears(fact: Form, deeds: set[str], unowned: bool) -> bool:
    """Whether a sum of money is what the things counted were bought or sold for.

    Where nobody is named as buyer or seller, it is `unowned`: one sale, told from either side.
    """
    verb, deed = _verb(fact), _deed(fact, trade=False).replace("rent", "buy")
    if fact.word("cash") or verb == "given" or (verb == "cost" and "sell" in deeds and fact.forms("at")):
        return False
    # Money in hand is no total, but "$9 in stamps" or "$9 in sales" is.
    if deed == "have" and not is_a(verb, "TAKE"):
        return bool(fact.forms("item") or fact.word("takings"))
    if verb in INHERENT or (deed in deeds and verb != "get"):
        return True
    if verb == "get":
        return "buy" not in deeds
    if is_a(verb, "PAY") or deed == "buy":
        return not deeds & {"sell", "have"} or (unowned and "have" not in deeds and bool(fact.forms("item")))
    takes = is_a(verb, "TAKE") or deed == "sell"
    return takes and not deeds & {"eat", "consume"} and ("buy" not in deeds or unowned)


def _parts_bear(fact: Form, dimension: str, deeds: set[str], rated: bool) -> bool:
    """Whether a total of legs, points or pounds is of the things counted."""
    verb, deed = _verb(fact), _deed(fact, trade=False)
    if dimension == "point" and (deeds & TRIES or (verb == "need" and deeds - {"need"})):
        return False
    theirs = deed == "have" and verb != "be" and not fact.actor
    return (
        verb in INHERENT
        or deeds <= {deed}
        or theirs
        or (is_a(verb, "SCORE") and all(is_a(one, "SCORE") for one in deeds))
        or (rated and dimension == "person" and deed == "have" and deeds <= RIDDEN)
        or (rated and verb in ("score", "use", "earn", "need", "carry"))
    )
