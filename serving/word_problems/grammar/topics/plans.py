"""A fixed fee plus a rate: the use behind a bill, the use at which two plans agree, and breaking even."""

from fractions import Fraction
from itertools import pairwise

from serving.word_problems.grammar.context import split_opening
from serving.word_problems.grammar.draft import Draft, Sum, known, total
from serving.word_problems.grammar.forms import Form, deep_forms, deep_words, only, place, require, tagged
from serving.word_problems.grammar.lexicon import stem, units
from serving.word_problems.grammar.quantities import conversion, measured, money_unit, number, scale_of
from serving.word_problems.setup import Domain, Setup

QUESTIONS = ("usage", "even", "breakeven")
RECEIVES = ("pay", "earn", "make", "receive", "get")
PERIODS = ("day", "week", "month", "year")


def interpret(facts: list[Form]) -> Setup:
    _check_mentions(facts)
    opening, facts = split_opening(facts)
    periodic = set(deep_words(facts, "per")) & set(PERIODS)
    require(not (periodic and deep_words(opening, "lasting")), "cannot tell how long the hire lasts")
    draft = Draft()
    amounts = deep_forms(facts, "c") + deep_forms(facts, "q")
    money = money_unit(form for form in amounts if form.word("unit") not in ("", "percent"))
    require(set(deep_words(facts, "count")) <= {"2"}, "it speaks of more than two plans")
    if tagged(facts, "fee"):
        _find_charges(draft, facts, money)
    else:
        _Usage(draft, facts, money).state()
    return draft.finish("fee_and_rate")


def _check_mentions(facts: list[Form]) -> None:
    """A question brings in nobody and nothing new, and a bill brings in only a customer."""
    told = {word for fact in facts if fact.tag not in (*QUESTIONS, "bill") for word in _nouns(fact)}
    for fact in tagged(facts, "bill"):
        customer = set() if fact.word("earner") else set(map(stem, fact.form("who").words("w")))
        require(_nouns(fact) <= told | customer, f"this may be another bill: {fact.word('said')}")
        told |= customer
    for fact in tagged(facts, *QUESTIONS):
        require(_nouns(fact) <= told, f"it may ask about something else in: {fact.word('said')}")
    budgets = [fact.tag for fact in facts if fact.word("budget")]
    require(budgets != ["bill"], "a budget is not what was spent")


def _nouns(fact: Form) -> set[str]:
    return set(map(stem, deep_words([fact], "w") + deep_words([fact], "per")))


def _key(unit: str) -> str:
    return unit if unit in units() else stem(unit)


def _per(charge: Form) -> str:
    return only([_key(per) for per in charge.words("per")] or [""], "a charge has two rates")


def _find_charges(draft: Draft, facts: list[Form], money: str) -> None:
    """The charges are unknown, and each bill says how much was used."""
    require(
        not tagged(facts, "tariff", "outlay", "takings", "usage", "even", "breakeven", "hired"),
        "it mixes plans",
    )
    names = [_per(fee) for fee in only(tagged(facts, "unpriced"), "it does not describe one plan").forms("u")]
    require(len(set(names)) == 2, "cannot tell the charges apart")
    labels = {name: f"charge per {name}" if name else "fixed fee" for name in names}
    charges = {name: draft.unknown(label, money, "amount") for name, label in labels.items()}
    for bill in tagged(facts, "bill"):
        uses = deep_forms([bill], "use")
        used = {_key(use.word("unit")): number(use) for use in uses}
        place(bill, len(uses) == len(used) and set(used) == set(names) - {""})
        cost = total(charges[name] * used.get(name, 1) for name in names)
        draft.equate(cost, known(measured(draft, bill.form("q"), money)), bill.word("said"))
    for fact in tagged(facts, "fee"):
        name = _per(fact.form("u"))
        require(name in charges, f"it asks about something else in: {fact.word('said')}")
        draft.ask(charges[name], labels[name], money)


class _Usage:
    def __init__(self, draft: Draft, facts: list[Form], money: str) -> None:
        require(not tagged(facts, "unpriced"), "it does not give the charges")
        self.draft, self.facts, self.money = draft, facts, money
        self.question = only(tagged(facts, *QUESTIONS), "it does not ask one question")
        pers = list(dict.fromkeys(_per(charge) for charge in deep_forms(facts, "c")))
        asked = self.question.words("in")
        if asked[0] in ("far", "long"):
            scale = "length" if asked[0] == "far" else "time"
            asked = asked[1:] or [
                only((per for per in pers if scale_of(per).startswith(scale)), "no rate fits")
            ]
        wanted = _key(asked[0])
        alike = [per for per in pers if per == wanted] or [
            per for per in pers if scale_of(per) == scale_of(wanted)
        ]
        self.per = only(alike, f"no one rate is by the {asked[0]}")
        self.periods = [per for per in pers if per not in ("", "each", self.per)]
        require(
            len(self.periods) < 2 and set(self.periods) <= set(PERIODS), "it has rates for different things"
        )
        unit = (
            money if self.per == "sale" else self.per if self.per in units() else asked[0].removesuffix("s")
        )
        domain: Domain = "amount" if self.per in units() or self.per == "sale" else "count"
        label = f"{self.per}s" if self.per in units() else asked[0]
        self.used = draft.unknown(label, unit, domain)
        draft.ask(
            self.used * conversion(draft, self.per, wanted), label, wanted if wanted in units() else unit
        )

    def _length(self, charges: list[Form]) -> Fraction:
        """How many periods a periodic fee is paid for."""
        uses = deep_forms(self.facts, "use")
        if not self.periods:  # one day's hire costs the fee once, however the fee is meant
            uses = [use for use in uses if (use.word("unit"), use.word("n")) != ("day", "1")]
        require(all(use.word("unit") in self.periods for use in uses), "it gives a use that no rate is for")
        if uses or not self.periods:
            return only([number(use) for use in uses] or [Fraction(1)], "it gives two lengths of time")
        once = any(not _per(charge) and number(charge) for charge in charges)
        implied = self.question.tag == "even" or self.periods[0] in ("month", "week")
        require(implied and not once, f"it does not say for how many {self.periods[0]}s")
        return Fraction(1)

    def _cost(self, facts: list[Form]) -> Sum:
        charges = deep_forms(facts, "c")
        pers = [self.per if _per(charge) == "each" else _per(charge) for charge in charges]
        require(len(set(pers)) == len(pers), "a plan has two charges of one sort")
        length = self._length(deep_forms(self.facts, "c"))
        cost = Sum()
        for charge, per in zip(charges, pers, strict=True):
            share = charge.word("unit") == "percent"
            price = number(charge) / 100 if share else measured(self.draft, charge, self.money)
            if per == self.per:
                cost += self.used * (-price if deep_words(facts, "falling") else price)
            else:
                cost += known(price * (length if per else 1))
        return cost

    def _plans(self) -> list[list[Form]]:
        plans: dict[tuple[str, ...], list[Form]] = {}
        name: tuple[str, ...] = ()
        for fact in tagged(self.facts, "tariff"):
            name = tuple(fact.form("who").words("w")) or name
            plans.setdefault(name, []).append(fact)
        for plan in plans.values():
            require(len({fact.word("verb") in RECEIVES for fact in plan}) < 2, "cannot tell who pays whom")
            for earlier, fact in pairwise(plan):
                place(fact, self.facts.index(fact) == self.facts.index(earlier) + 1)
            for fact in plan:  # "has a fee of $5" is a charge, and "has $5" is not
                place(fact, fact.word("verb") != "have" or deep_words([fact], "fee"))
        return list(plans.values())

    def state(self) -> None:
        plans, bills = self._plans(), tagged(self.facts, "bill")
        outlays, takings = tagged(self.facts, "outlay"), tagged(self.facts, "takings")
        said = self.question.word("said")
        if self.question.tag == "breakeven":
            require(
                outlays and takings and not plans and not bills, "it does not give the costs and the price"
            )
            require({_per(charge) for charge in deep_forms(outlays, "c")} > {""}, "it lacks one of the costs")
            self.draft.equate(self._cost(takings), self._cost(outlays), said)
            return
        require(not outlays and not takings, "it mixes plans")
        if self.question.tag == "even":
            require(len(plans) == 2 and not bills, "it does not describe two plans")
            require(len({bool(deep_words(plan, "saving")) for plan in plans}) == 1, "it mixes plans")
            self.draft.equate(self._cost(plans[0]), self._cost(plans[1]), said)
            return
        require(len(plans) == 1 and len(bills) == 1, "it does not give one plan and one bill")
        require(bool(deep_words(plans[0], "saving")) == bool(self.question.word("saving")), "it mixes plans")
        paid = known(measured(self.draft, bills[0].form("q"), self.money))
        self.draft.equate(self._cost(plans[0]), paid, bills[0].word("said"))
