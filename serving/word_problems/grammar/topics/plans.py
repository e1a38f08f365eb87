"""A fixed fee plus a rate: the use behind a bill, the use at which two plans agree, and breaking even."""

import re
from fractions import Fraction
from itertools import pairwise

from serving.word_problems.grammar.context import GENDERS, gender, split_opening
from serving.word_problems.grammar.draft import Draft, Sum, known
from serving.word_problems.grammar.forms import (
    Form,
    confirm,
    deep_forms,
    deep_words,
    only,
    place,
    require,
    tagged,
)
from serving.word_problems.grammar.lexicon import is_a, is_plural, stem, units
from serving.word_problems.grammar.quantities import (
    common_unit,
    conversion,
    measured,
    money_unit,
    number,
    scale_of,
)
from serving.word_problems.grammar.topics.bills import find_charges
from serving.word_problems.grammar.topics.mentions import (
    QUESTIONS,
    check_mentions,
    check_strays,
    rate_unit,
    stems,
    unit_key,
)
from serving.word_problems.grammar.topics.parties import check_one_person
from serving.word_problems.grammar.topics.purposes import check_purposes
from serving.word_problems.grammar.topics.tariffs import check_charges, check_compared, check_jobs
from serving.word_problems.setup import Domain, Setup

RECEIVES = ("earn", "make", "receive", "get")
# What can be done for a time, whatever is charged for.
SPENDS_TIME = re.compile(
    "work|spen|take|took|last|bill|use|rent|keep|have|hire|stay|attend|get|buy|park|babysit"
)
COVERS_DISTANCE = re.compile("driv|drov|travel|rid|rod|go|use|take")
PERIODS = ("day", "week", "month", "year")
SCALES = {"far": "length", "long": "time", "heavy": "weight"}
BY_HEAD = "admission entrance entry ticket"
ANY_PRODUCT = ("each", "unit", "item")


def interpret(facts: list[Form]) -> Setup:
    require(len(tagged(facts, *QUESTIONS)) == (not tagged(facts, "fee")), "it does not ask one question")
    facts = [_with_one_seller(fact) for fact in facts]
    check_strays(facts)
    check_mentions(facts)
    check_jobs(facts)
    opening, facts = split_opening(facts)
    check_purposes(facts, opening)
    periodic = set(deep_words(facts, "per")) & set(PERIODS)
    lasting = deep_words(opening, "lasting") or any("weekend" in fact.word("said") for fact in opening)
    require(not (periodic and lasting), "cannot tell how long the hire lasts")
    draft = Draft()
    amounts = deep_forms(facts, "c") + deep_forms(facts, "q")
    amounts = [
        form for form in amounts + deep_forms(facts, "profit") if form.word("unit") not in ("", "percent")
    ]
    grows = all(fact.word("saving") for fact in tagged(facts, "tariff")) and tagged(facts, "even")
    money = common_unit(form.word("unit") for form in amounts) if grows else money_unit(amounts)
    require(set(deep_words(facts, "count")) <= {"2"}, "it speaks of more than two plans")
    if tagged(facts, "fee"):
        find_charges(draft, facts, money)
    else:
        _Usage(draft, facts, money).state()
    return draft.finish("fee_and_rate")


def _with_one_seller(fact: Form) -> Form:
    """In "At Rex Bikes, a rental is $9" the place and the subject together name the plan."""
    sellers = fact.forms("who")
    if len(sellers) < 2 or fact.tag != "tariff":
        return fact
    seller = Form(feature for who in sellers for feature in who)
    return Form((("who", seller), *(feature for feature in fact if feature[0] != "who")))


def _ways(fact: Form) -> set[str]:
    """Whether the money is a cost or a wage. A person who pays has a cost, and a job that pays has a wage."""
    who = fact.form("who")
    person = who.word("pronoun") not in ("", "it") or any(
        is_a(word, "PERSON") or is_a(word, "GENDER") for word in who.words("w")
    )
    wages = (*RECEIVES, *(() if person or re.search(r"\bfee\b", fact.word("said")) else ("pay",)))
    if fact.tag == "tariff":
        return {
            "wage" if verb in wages else "cost"
            for verb in fact.words("verb")
            if verb not in ("have", "offer")
        }
    return {"cost"} if fact.tag == "bill" and fact.word("payer") else set()


class _Usage:
    def __init__(self, draft: Draft, facts: list[Form], money: str) -> None:
        require(not deep_forms(facts, "u"), "it does not give the charges")
        self.draft, self.facts, self.money = draft, facts, money
        self.question = only(tagged(facts, *QUESTIONS), "it does not ask one question")
        self.generic: tuple[str, ...] = ("each",)
        self.allowances: list[Fraction] = []
        pers = list(dict.fromkeys(rate_unit(charge) for charge in deep_forms(facts, "c")))
        asked = self.question.words("in")
        if asked == ["point"]:  # "when" and "at what point" ask for whatever is charged for
            rated = [per for per in pers if per]
            asked = [only([per for per in rated if per not in PERIODS] or rated, "no rate fits")]
            place(self.question, asked[0] in units())
        elif scale := SCALES.get(asked[0]):
            asked = asked[1:] or [
                only((per for per in pers if scale_of(per).startswith(scale)), "no rate fits")
            ]
        if self.question.tag == "breakeven":  # there is one product, whatever it is called
            products = [per for per in pers if per not in ("", *PERIODS)]
            specific = [per for per in products if per not in ANY_PRODUCT]
            place(self.question, specific or unit_key(asked[0]) not in units())
            if asked[0] == "each" or stem(asked[0]) in ANY_PRODUCT:
                asked = specific[:1] or ["units"]
            pers = [per for per in pers if per not in ANY_PRODUCT] + [unit_key(asked[0])] * (not specific)
            self.generic = ANY_PRODUCT
            if set(specific) == {"person", "ticket"}:  # each person has one ticket
                pers.remove("person")
                self.generic += ("person",)
        wanted = unit_key(asked[0])
        if "person" in pers and asked[0] in ("guests", "attendees", "participants"):
            wanted = "person"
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
        counted = self.used
        if self.question.word("extra"):
            allowance = deep_forms(facts, "first") + deep_forms(facts, "after")
            counted -= known(only(map(number, allowance), "cannot tell what is additional"))
        draft.ask(counted * conversion(draft, self.per, wanted), label, wanted if wanted in units() else unit)

    def _length(self, charges: list[Form]) -> Fraction:
        """How many periods a periodic fee is paid for."""
        uses = deep_forms(self.facts, "use")
        if not self.periods:  # one day's hire costs the fee once, however the fee is meant
            uses = [use for use in uses if (use.word("unit"), use.word("n")) != ("day", "1")]
        require(all(use.word("unit") in self.periods for use in uses), "it gives a use that no rate is for")
        if uses or not self.periods:
            return only([number(use) for use in uses] or [Fraction(1)], "it gives two lengths of time")
        # Beside "a monthly salary of $900", "a base salary of $700" is monthly too.
        most = max(map(number, charges))
        alike = [charge for charge in charges if charge.word("salary") and most / 2 < number(charge) < most]
        once = any(not rate_unit(charge) and number(charge) and charge not in alike for charge in charges)
        period = self.periods[0]
        require(self.per not in PERIODS, "it has fees for different lengths of time")
        implied = (
            self.question.tag != "usage"
            or (
                period in deep_words(self.facts, "period")
                and (period != "day" or deep_words(self.facts, "earner"))
            )
            or (period == "month" and deep_words(self.facts, "billed"))
        )
        require(implied and not once, f"it does not say for how many {self.periods[0]}s")
        return Fraction(1)

    def _allowance(self, charges: list[Form]) -> Fraction:
        """How much use the fixed fee covers, as in "$5 for the first hour and $2 for each extra hour"."""
        covered = deep_forms(charges, "first") + deep_forms(charges, "after")
        beyond = deep_words(charges, "beyond") or deep_forms(charges, "after")
        require(bool(covered) == bool(beyond), "cannot tell what the fixed fee covers")
        require(
            all(unit_key(use.word("unit")) == self.per for use in covered), "the fee covers something else"
        )
        allowance = only([number(use) for use in covered] or [Fraction(0)], "the fee covers two amounts")
        self.allowances += [allowance] if covered else []
        return allowance

    def _cost(self, facts: list[Form]) -> Sum:
        charges = deep_forms(facts, "c")
        pers = [self.per if rate_unit(charge) in self.generic else rate_unit(charge) for charge in charges]
        require(len(set(pers)) == len(pers), "a plan has two charges of one sort")
        length = self._length(deep_forms(self.facts, "c"))
        cost = Sum()
        charged = self.used - known(self._allowance(charges))
        for charge, per in zip(charges, pers, strict=True):
            share = charge.word("unit") == "percent"
            price = number(charge) / 100 if share else measured(self.draft, charge, self.money)
            if per == self.per:
                cost += charged * (-price if deep_words(facts, "falling") else price)
            else:
                cost += known(price * (length if per else 1))
        return cost

    def _plans(self) -> list[list[Form]]:
        plans: dict[tuple[str, ...], list[Form]] = {}
        name: tuple[str, ...] = ()
        for fact in tagged(self.facts, "tariff"):
            seller = [word for who in fact.forms("who") for word in who.words("w")]
            name = (*(seller or name[:1] * bool(fact.word("for"))), *fact.words("for")) or name
            if fact.word("choice"):
                name = (str(len(plans)),)
            if self.question.tag == "usage" and list(plans) == [()]:  # the seller is named late
                plans[name] = plans.pop(())
            plans.setdefault(name, []).append(fact)
        for plan in plans.values():
            for earlier, fact in pairwise(plan):
                place(fact, self.facts.index(fact) == self.facts.index(earlier) + 1)
            for fact in plan:  # "has a fee of $5" is a charge, and "has $5" is not
                place(fact, fact.word("verb") != "have" or deep_words([fact], "fee"))
                same = fact.form("who").word("pronoun") in ("", "it") or fact.word("verb") == plan[0].word(
                    "verb"
                )
                place(fact, same or not plan[0].word("verb"))
        # A charge in a sentence of its own may belong to either plan, unless each plan has such a sentence.
        lengths = {len({fact.word("said") for fact in plan}) for plan in plans.values()}
        require(len(lengths) < 2, "cannot tell which plan a charge belongs to")
        ways = {way for fact in self.facts for way in _ways(fact)}
        require(len(ways) < 2, "cannot tell who pays whom")
        check_charges(list(plans.values()), self.facts)
        return list(plans.values())

    def state(self) -> None:
        self._check_question()
        self._equate()
        for used in self.draft.values([self.used]):
            confirm(all(used >= least for least in self.allowances), "the fixed fee covers all of the use")

    def _check_question(self) -> None:
        """The question is about the time and the deed that are charged for."""
        stated = [fact for fact in self.facts if fact.word("said") != self.question.word("said")]
        # "Her monthly salary is $900" gives the period outside the charge.
        named = {per for fact in tagged(self.facts, "tariff") for per in fact.words("per")} & set(PERIODS)
        periods = set(deep_words(self.facts, "period")) | (named - {self.per})
        for fact in tagged(self.facts, "tariff"):
            place(
                fact, not (fact.word("per") and self.per in PERIODS) or all(map(rate_unit, fact.forms("c")))
            )
        require(
            len(periods | set(self.periods)) < 2 and len(set(deep_words(self.facts, "time"))) < 2,
            "it speaks of different times",
        )
        others = [fact for fact in self.facts if fact is not self.question]
        if self.question.word("period"):
            timeless = self.question.tag == "even" and self.per not in PERIODS
            place(self.question, self.periods or named or deep_words(others, "period") or timeless)
        days = {time for time in self.question.words("time") if is_a(time, "DAY")}
        place(self.question, days <= set(deep_words(others, "time")))
        place(self.question, not self.question.word("rated") or scale_of(self.per).startswith("length"))
        text = " ".join(fact.word("said") for fact in stated).lower()
        totals = not (re.search(r"\bfee\b", text) and re.search(r"the fees\b", self.question.word("said")))
        place(self.question, totals or self.question.tag != "even")
        earns = any("wage" in _ways(fact) for fact in self.facts)
        for deed in self.question.words("did") if self.per not in units() and not earns else []:
            place(self.question, is_a(deed, "CONSUME") or deed[:4] in text)
        for deed in self.question.words("did") if scale_of(self.per).startswith("length") else []:
            place(self.question, COVERS_DISTANCE.match(deed))
        for deed in self.question.words("did") if scale_of(self.per).startswith("time") else []:
            calls = deed.startswith(("talk", "call")) and self.per == "minute"
            plays = deed == "play" and stems(text) & {"band", "dj", "musician", "court"}
            rides = deed.startswith(("rid", "rod")) and deep_words(self.facts, "hired")
            place(self.question, SPENDS_TIME.match(deed) or calls or rides or plays or deed[:4] in text)

    def _equate(self) -> None:
        plans, bills = self._plans(), tagged(self.facts, "bill")
        if self.question.tag == "breakeven":
            require(not bills, "it mixes plans")
            self._break_even(plans)
            return
        require(not tagged(self.facts, "outlay", "takings"), "it mixes plans")
        require(self.question.tag == "even" or not tagged(self.facts, "value"), "it asks for what it gives")
        if self.question.tag == "even":
            require(len(plans) == 2 and not bills, "it does not describe two plans")
            require(len({bool(deep_words(plan, "saving")) for plan in plans}) == 1, "it mixes plans")
            check_compared(self.question, plans)
            self.draft.equate(self._cost(plans[0]), self._cost(plans[1]), self.question.word("said"))
            self._ask_value(self._cost(plans[0]), "cost")
        else:
            require(len(plans) == 1 and len(bills) == 1, "it does not give one plan and one bill")
            self._pay(plans[0], bills[0])

    def _ask_value(self, value: Sum, label: str) -> None:
        """ "What is that cost?" follows the question of when two amounts agree."""
        for fact in tagged(self.facts, "value"):
            place(fact, fact is self.facts[-1] and bool(fact.word("revenue")) == (label == "revenue"))
            place(
                fact, not deep_words(self.facts, "saving") and set(fact.words("period")) <= set(self.periods)
            )
            self.draft.ask(value, label, self.money)

    def _break_even(self, plans: list[list[Form]]) -> None:
        outlays, takings = tagged(self.facts, "outlay"), tagged(self.facts, "takings")
        if len(plans) == 1 and not outlays and all(fact.word("verb") == "charge" for fact in plans[0]):
            sellers = [*(fact.form("who") for fact in takings + deep_forms(takings, "c")), self.question]
            supplier = plans[0][0].form("who").words("w")[-1:]
            require(all(who.words("w")[-1:] != supplier for who in sellers), "cannot tell who pays whom")
            outlays = plans.pop()
        require(outlays and takings and not plans, "it does not give the costs and the price")
        check_one_person([*outlays, *takings])
        fixed = {rate_unit(charge) in ("", *PERIODS) for charge in deep_forms(outlays, "c")}
        require(len(fixed) == 2, "it lacks one of the costs")
        income, cost, said = self._cost(takings), self._cost(outlays), self.question.word("said")
        self._ask_value(income, "revenue")
        if profit := self.question.form("profit"):
            self.draft.equate(income - cost, known(measured(self.draft, profit, self.money)), said)
        else:
            self.draft.equate(income, cost, said)

    def _pay(self, plan: list[Form], bill: Form) -> None:
        saving = bool(self.question.word("saving"))
        require(bool(deep_words(plan, "saving")) == saving >= bool(bill.word("goal")), "it mixes plans")
        sellers = [fact.form("who").words("w")[-1:] for fact in plan if fact.word("verb") == "charge"]
        payer = bill.form("who").words("w")[-1:]
        place(bill, not (bill.word("payer") and payer and payer in sellers))
        customers = set(map(stem, deep_words(plan, "for")))
        place(bill, not customers or all(stem(word) in customers for word in payer if is_a(word, "PERSON")))
        asked = self.question.form("who")
        savers = {word for fact in plan for word in fact.form("who").words("w")}
        place(self.question, not (saving and savers) or set(asked.words("w")) <= savers)
        sexes = {GENDERS.get(asked.word("pronoun"), ""), gender(bill.form("who").words("w"))} - {""}
        deed = self.question.word("did")  # "he" may be the one who is paid
        trades = {
            word[:4] for word in deep_words([fact.form("who") for fact in plan], "w") if word.endswith("er")
        }
        place(self.question, len(sexes) < 2 or deed.startswith("work") or deed[:4] in trades)
        party = {bill.form("who").word("pronoun"), asked.word("pronoun")} & {"they", "we"} or any(
            word == "couple" or is_plural(word) or is_a(word, "GENERAL_SETTING") or is_a(word, "PLACE")
            for word in payer
        )
        terms = " ".join(fact.word("said") for fact in plan)
        by_head = stems(terms) & stems(BY_HEAD) or "get in" in terms
        require(not (party and by_head), "cannot tell how many pay to get in")
        self.draft.equate(
            self._cost(plan), known(measured(self.draft, bill.form("q"), self.money)), bill.word("said")
        )
