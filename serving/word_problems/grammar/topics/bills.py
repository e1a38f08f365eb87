"""A fee or a rate that is unknown, from bills that say how much was used."""

from serving.word_problems.grammar.draft import Draft, Sum, known, total
from serving.word_problems.grammar.forms import Form, deep_forms, deep_words, place, require, tagged
from serving.word_problems.grammar.quantities import measured, number
from serving.word_problems.grammar.topics.mentions import QUESTIONS, rate_unit, unit_key


def _label(name: str) -> str:
    return f"charge per {name}" if name else "fixed fee"


def _charges(draft: Draft, facts: list[Form], money: str) -> dict[str, Sum]:
    """Each charge, by what it is a rate for. The question may be the first to name one."""
    tariffs = tagged(facts, "tariff")
    require(len({fact.form("who") for fact in tariffs if fact.form("who").words("w")}) < 2, "it mixes plans")
    stated = deep_forms(tariffs, "c")
    plain = not any(
        deep_words(stated, key) or deep_forms(stated, key) for key in ("first", "after", "beyond")
    )
    require(plain and all(charge.word("unit") != "percent" for charge in stated), "it mixes plans")
    for fact in tariffs:
        place(fact, not fact.word("saving") and (fact.word("verb") != "have" or deep_words([fact], "fee")))
    charges = {rate_unit(charge): known(measured(draft, charge, money)) for charge in stated}
    unpriced = deep_forms(tariffs, "u") or deep_forms(tagged(facts, "fee"), "u")
    for name in map(rate_unit, unpriced):
        charges[name] = draft.unknown(_label(name), money, "amount")
    require(len(charges) == len(stated) + len(unpriced) == 2, "cannot tell the charges apart")
    return charges


def find_charges(draft: Draft, facts: list[Form], money: str) -> None:
    require(not tagged(facts, "outlay", "takings", "hired", "value", *QUESTIONS), "it mixes plans")
    charges = _charges(draft, facts, money)
    bills = tagged(facts, "bill")
    elsewhere = deep_forms([fact for fact in facts if fact.tag != "bill"], "use")
    require(len(bills) == 1 or not elsewhere, "cannot tell which bill a use belongs to")
    for bill in bills:
        uses = deep_forms([bill], "use") + elsewhere
        used = {unit_key(use.word("unit")): number(use) for use in uses}
        place(bill, len(uses) == len(used) and set(used) == set(charges) - {""} and not bill.word("budget"))
        cost = total(charge * used.get(name, 1) for name, charge in charges.items())
        draft.equate(cost, known(measured(draft, bill.form("q"), money)), bill.word("said"))
    for fact in tagged(facts, "fee"):
        name = rate_unit(fact.form("u"))
        require(name in charges, f"it asks about something else in: {fact.word('said')}")
        draft.ask(charges[name], _label(name), money)
