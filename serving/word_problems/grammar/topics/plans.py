"""A fixed fee plus a rate: the use behind a bill, the charges behind bills, equal plans, and breaking even."""

import re
from fractions import Fraction
from itertools import pairwise

from serving.word_problems.grammar.checks import only, place, require
from serving.word_problems.grammar.context import check_one_person, split_opening
from serving.word_problems.grammar.draft import Draft, Sum, known, total
from serving.word_problems.grammar.forms import Form, deep_forms, deep_words, quotes, tagged
from serving.word_problems.grammar.lexicon import groups, is_a, listed, plural, singular, stem, units
from serving.word_problems.grammar.quantities import conversion, measured, money_unit, number, scale_of
from serving.word_problems.grammar.things import keys

QUESTIONS = ("usage", "even", "breakeven")
PERIODS = ("day", "week", "month", "year")
SCALES = {"far": "length", "long": "time"}
MIXED = "it does not describe one plan and its bill, or two plans"


def interpret(facts: list[Form]) -> Draft:
    require(len(tagged(facts, *QUESTIONS)) == (not tagged(facts, "fee")), "it does not ask one question")
    opening, facts = split_opening(facts)
    periodic = {_per(charge) for charge in deep_forms(facts, "c")} & set(PERIODS)
    lasting = (
        deep_words(opening, "lasting") or deep_forms(opening, "when") or "weekend" in deep_words(opening)
    )
    require(not (periodic and lasting), "cannot tell how long the hire lasts")
    hired = deep_words(facts, "hired") + [word for word in deep_words(opening) if is_a(word, "HIRED")]
    require(len(set(map(stem, hired))) < 2, "it speaks of hiring different things")
    require(set(deep_words(facts, "count")) <= {"2"}, "it speaks of more than two plans")
    require(len(set(deep_words(facts, "time"))) < 2, "it speaks of different times")
    require(len(set(deep_words(facts, "job"))) < 2, "it speaks of different jobs")
    sellers = [fact.actor for fact in tagged(facts, "tariff")]
    for seller in deep_forms(facts, "seller"):
        require(sellers[:1] == [seller.nouns], "this may be another seller", seller)
    issuer = next(filter(None, sellers + [fact.actor for fact in facts if fact.word("issued")]), [])
    for who, fact in ((fact.form("who"), fact) for fact in tagged(facts, "bill", "hired")):
        sells = issuer[-1:] == [who.head] and set(who.nouns) <= set(issuer)
        buys = fact.deep("named") or is_a(who.head, "BUYER")
        require(sells or buys or fact.word("earner") or not who.nouns, "this may be another seller", who)
    for earlier, fact in pairwise(facts):
        place(fact, fact.tag != "scene" or earlier.tag in ("scene", "hired"))
    draft = Draft()
    draft.assume("whole_bill")
    money = money_unit(
        form
        for form in deep_forms(facts, "c") + deep_forms(facts, "q")
        if form.word("unit") not in ("", "percent")
    )
    if tagged(facts, "fee"):
        _find_charges(draft, facts, money)
    else:
        _Usage(draft, opening, facts, money).state()
    return draft.finish("fee_and_rate")


def _key(unit: str) -> str:
    return str(unit) if unit in units() else stem(unit)


def _per(charge: Form) -> str:
    """What a charge is a rate for. It is empty for a fee that is paid once."""
    named = [listed(word).get("PERIODIC") or listed(word).get("UNIT") for word in charge.nouns]
    return only(
        [_key(per) for per in (*charge.words("per"), *named) if per] or [""], "a charge has two rates"
    )


def _find_charges(draft: Draft, facts: list[Form], money: str) -> None:
    """A fee or a rate that is unknown, from bills that say how much was used."""
    tariffs, bills = tagged(facts, "tariff"), tagged(facts, "bill")
    stated = deep_forms(tariffs, "c")
    plain = all(charge.word("unit") != "percent" for charge in stated) and not deep_words(facts, "saving")
    require(plain and not tagged(facts, "outlay", "takings", "hired") and len(_plans(facts)) < 2, MIXED)
    charges = {_per(charge): known(measured(draft, charge, money)) for charge in stated}
    unpriced = deep_forms(tariffs, "u") or deep_forms(tagged(facts, "fee"), "u")
    labels = {_per(fee): f"charge per {_per(fee)}" if _per(fee) else "fixed fee" for fee in unpriced}
    for fee in unpriced:
        per = _per(fee)
        charges[per] = draft.unknown(labels[per], f"{money} per {per}" if per else money, "amount", fee.nouns)
    require(len(charges) == len(stated) + len(unpriced) == 2, "cannot tell the charges apart")
    for bill in bills:
        uses = deep_forms([bill], "use")
        used = {_key(use.word("unit")): number(use) for use in uses}
        place(bill, len(uses) == len(used) and set(used) == set(charges) - {""} and not bill.word("budget"))
        cost = total(charge * used.get(name, 1) for name, charge in charges.items())
        givens = deep_words(tariffs, "said") if stated else []
        draft.equate(cost, known(measured(draft, bill.form("q"), money)), bill.said, *givens)
    for fact in tagged(facts, "fee"):
        per = _per(fact.form("u"))
        kinds = {word for fee in (*stated, *unpriced) for word in fee.nouns}
        place(
            fact,
            per in labels and all(word in kinds for word in fact.form("u").nouns if is_a(word, "FEE_KIND")),
        )
        draft.ask(charges[per], labels[per], f"{money} per {per}" if per else money, fact.said)


def _plans(facts: list[Form]) -> list[list[Form]]:
    """The statements of charges, by whose they are."""
    plans: dict[tuple[str, ...], list[Form]] = {}
    name: tuple[str, ...] = ()
    for fact in tagged(facts, "tariff"):
        who = fact.form("who")
        name = (str(len(plans)),) if fact.word("choice") else (*who.words("rank"), *who.nouns) or name
        plans.setdefault(name, []).append(fact)
    for plan in plans.values():
        for earlier, fact in pairwise(plan):
            place(
                fact,
                facts.index(fact) == facts.index(earlier) + 1
                and not fact.form("who").word("pronoun").endswith("he"),
            )
        for fact in plan:  # "has a fee of $5" is a charge, and "has $5" or "Her phone cost $90" is not
            charges = fact.forms("c") + fact.forms("u")
            named = any(charge.nouns for charge in charges)
            place(
                fact,
                named
                or (fact.word("verb") != "have" and any(map(_per, charges)))
                or fact.word("verb") == "charge",
            )
    # A charge in a sentence of its own may belong to either plan, unless each plan has such a sentence.
    require(len({len(plan) for plan in plans.values()}) < 2, "cannot tell which plan a charge belongs to")
    return list(plans.values())


def _is_wage(fact: Form) -> bool:
    who = fact.form("who")
    person = who.word("pronoun") not in ("", "it") or any(
        is_a(word, "PERSON", "GENDER") for word in who.nouns
    )
    verb = fact.word("verb")
    paid = verb in ("earn", "make", "receive", "get") or (verb == "pay" and not person)
    return bool(paid or fact.word("earner") or fact.deep("salary"))


class _Usage:
    """How much is used, at charges that are known."""

    def __init__(self, draft: Draft, opening: list[Form], facts: list[Form], money: str) -> None:
        require(not deep_forms(facts, "u"), "it does not give the charges")
        self.draft, self.opening, self.facts, self.money = draft, opening, facts, money
        self.question = question = only(tagged(facts, *QUESTIONS), "it does not ask one question")
        pers = list(dict.fromkeys(map(_per, deep_forms(facts, "c"))))
        asked = question.words("in")
        if scale := SCALES.get(asked[0]):
            asked = asked[1:] or [
                only((per for per in pers if scale_of(per).startswith(scale)), "no rate fits", question)
            ]
        wanted = _key(asked[0])
        alike = [per for per in pers if per == wanted] or [
            per for per in pers if scale_of(per) == scale_of(wanted)
        ]
        self.per = only(alike, "no one rate is for this", asked[0] if quotes(asked[:1]) else question)
        self.periods = [per for per in pers if per not in ("", "each", self.per)]
        require(
            len(self.periods) < 2 and set(self.periods) <= set(PERIODS), "it has rates for different things"
        )
        if self.per in units():
            self.used = draft.unknown(f"number of {plural(self.per)}", self.per, "amount", asked[:1])
            draft.ask(
                self.used * conversion(draft, self.per, wanted),
                f"number of {plural(wanted)}",
                wanted,
                question.said,
            )
        else:
            label, unit = (
                ("amount of sales", money) if self.per == "sale" else (str(asked[0]), singular(asked[0]))
            )
            self.used = draft.unknown(label, unit, "amount" if self.per == "sale" else "count", asked[:1])
            draft.ask(self.used, label, unit, question.said)

    def _length(self) -> Fraction:
        """How many periods a periodic fee is paid for."""
        uses, charges = deep_forms(self.facts, "use"), deep_forms(self.facts, "c")
        if not self.periods:  # one day's hire costs the fee once, however the fee is meant
            uses = [use for use in uses if (use.word("unit"), use.word("n")) != ("day", "1")]
        require(all(use.word("unit") in self.periods for use in uses), "it gives a use that no rate is for")
        if uses or not self.periods:
            return only([number(use) for use in uses] or [Fraction(1)], "it gives two lengths of time")
        # Beside "a monthly salary of $900", "a base salary of $700" is monthly too.
        most = max(map(number, charges))
        alike = [charge for charge in charges if charge.word("salary") and most / 2 < number(charge) < most]
        once = any(not _per(charge) and number(charge) and charge not in alike for charge in charges)
        period = self.periods[0]
        billed = period in deep_words(self.facts, "period") or (
            period == "month" and deep_words(self.facts, "billed")
        )
        implied = self.per not in PERIODS and not once and (billed or self.question.tag != "usage")
        require(implied, f"it does not say for how many {period}s")
        self.draft.assume("one_period")
        return Fraction(1)

    def _cost(self, facts: list[Form]) -> Sum:
        charges = deep_forms(facts, "c")
        pers = [self.per if _per(charge) == "each" else _per(charge) for charge in charges]
        require(len(set(pers)) == len(pers), "a plan has two charges of one sort")
        cost = Sum()
        for charge, per in zip(charges, pers, strict=True):
            price = (
                number(charge) / 100
                if charge.word("unit") == "percent"
                else measured(self.draft, charge, self.money)
            )
            price *= -1 if per == self.per and deep_words(facts, "falling") else 1
            cost += self.used * price if per == self.per else known(price * (self._length() if per else 1))
        return cost

    def _check_question(self) -> None:
        """The question is about the time and the deed that are charged for."""
        question, others = self.question, [fact for fact in self.facts if fact is not self.question]
        self._length()
        require(set(deep_words(self.facts, "metered")) <= {self.per}, "the bill may be for something else")
        place(question, is_a(self.per, "PERSON") or not question.word("heads"))
        place(question, "saved" not in question.said or not deep_words(others, "falling"))
        periods = set(deep_words(self.facts, "period"))
        require(len(periods | set(self.periods)) < 2, "it speaks of different times")
        place(question, not question.word("period") or self.periods or deep_words(others, "period"))
        use = (
            scale_of(self.per).partition("_")[0]
            if self.per in units()
            else "wage"
            if any(map(_is_wage, others)) or question.tag == "breakeven"
            else "count"
        )
        for deed in deep_words(self.facts, "did") + deep_words(self.facts, "job"):
            require(
                deed in groups("uses").get(self.per if self.per == "minute" else use, ()),
                "this may not be what is charged for",
                deed,
            )
        require(
            len({*deep_words(self.facts, "did")} - {"use", "travel", "go"}) < 2,
            "it speaks of different deeds",
        )

    def state(self) -> None:
        self._check_question()
        plans, bills, said = _plans(self.facts), tagged(self.facts, "bill"), self.question.said
        outlays, takings = tagged(self.facts, "outlay"), tagged(self.facts, "takings")
        givens = [fact.said for fact in self.facts if fact.deep("n")]
        stated = [
            fact
            for fact in tagged(self.facts, "tariff", "bill")
            if not fact.word("choice") and (fact.tag == "tariff" or fact.form("who"))
        ]
        require(len(set(map(_is_wage, stated))) < 2, "cannot tell who pays whom")
        if self.question.tag == "breakeven":
            require(
                outlays and takings and not plans and not bills, "it does not give the costs and the price"
            )
            check_one_person(self.facts)
            require(
                len({_per(charge) == self.per for charge in deep_forms(outlays, "c")}) == 2,
                "it lacks one of the costs",
            )
            self.draft.equate(self._cost(takings), self._cost(outlays), said, *givens)
        elif self.question.tag == "even":
            require(len(plans) == 2 and not bills + outlays + takings, MIXED)
            self._check_compared(plans)
            self.draft.equate(self._cost(plans[0]), self._cost(plans[1]), said, *givens)
        else:
            require(
                len(plans) == len(bills) == 1
                and not outlays + takings
                and not deep_words(self.facts, "saving"),
                MIXED,
            )
            self._check_payer(plans[0], bills[0])
            paid = known(measured(self.draft, bills[0].form("q"), self.money))
            self.draft.equate(self._cost(plans[0]), paid, bills[0].said, *givens)

    def _check_compared(self, plans: list[list[Form]]) -> None:
        """Savers agree in what they have saved, and plans in what they come to."""
        saving = {bool(deep_words(plan, "saving")) for plan in plans}
        words = self.question.said.lower().split()
        place(
            self.question,
            len(saving) == 1
            and (
                "have" in words and not self.question.word("did") if True in saving else "saved" not in words
            ),
        )
        place(self.question, False in saving or {"pay", "earn", "cost"}.isdisjoint(words))
        story = " ".join(fact.said for fact in self.opening + self.facts if fact is not self.question)
        told = keys([*re.findall(r"[\w-]+", story.lower()), "plan", "company", "option", "choice"])
        place(self.question, keys(self.question.deep("w")) <= told)

    def _check_payer(self, plan: list[Form], bill: Form) -> None:
        """One customer pays, and the question is about them or about whoever did the work."""
        seller = plan[0].actor
        if _is_wage(plan[0]) and plan[0].word("verb") != "pay":
            check_one_person(self.facts)
            return
        place(bill, bill.word("owned") or not seller or bill.actor[-1:] != seller[-1:])
        asked = self.question.form("who")
        worker = self.question.word("did") == "work"
        place(self.question, not worker or set(asked.nouns) <= set(seller))
        check_one_person([*tagged(self.facts, "hired", "bill"), *([] if worker else [self.question])])
        place(self.question, bill.word("budget") != "yes" or self.question.word("budget"))
        party = {bill.form("who").word("pronoun"), asked.word("pronoun")} & {"they", "we"}
        party = party or {word for word in bill.actor if is_a(word, "BODY") or word != singular(word)}
        terms = " ".join(deep_words(plan, "said")).lower()
        require(
            not (party and any(word in terms for word in ("admission", "entr", "get in"))),
            "cannot tell how many pay to get in",
        )
