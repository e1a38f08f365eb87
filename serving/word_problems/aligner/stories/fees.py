"""A fixed sum plus a rate times an unknown use: one bill, two plans that cost the same, or breaking even."""

from collections.abc import Sequence
from itertools import pairwise

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.forms import Form, fixed, total
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.stories import activities, allowances, billing, commissions, levels, terms
from serving.word_problems.aligner.stories.charges import (
    PERIOD_WORDS,
    Charge,
    charges_in,
    direction_of,
    use_in,
)
from serving.word_problems.aligner.stories.narrative import stems
from serving.word_problems.aligner.stories.passage import FIND, Passage, prepared
from serving.word_problems.aligner.stories.screening import require_familiar, screen
from serving.word_problems.aligner.tokens import expect, require
from serving.word_problems.setup import Family

CUE = f"@money _*? @money|{levels.CUE}|@percent _*? @money|@money _*? @percent"
_EQUAL = "the same|equal|equals|equally|identical|equivalent|~match|as much as"
_ASKS_USE = (
    "how (many|much|far|long)|number of|sales|breakeven|mileage|distance"
    "|what (length|quantity|usage|_? (production|output))"
)
_NO_FEE = "no (@fee|@label|additional|extra|other|monthly|annual|daily|weekly)* (@fee|@income)"
_COST_THEN = (
    f"^ ({FIND} (the|that|this) (@whole|common|equal)? (cost|price|charge|amount|pay|fare|bill)"
    "|how much (will|would) (it|they|each) cost|what (will|would) (the|that) cost be)"
    " (then|at that (point|time)|(for|of|with) (each|either|both) @generic)? $"
)
_REVENUE_THEN = f"^ {FIND} the @whole? revenue (then|at (that|this|the breakeven) (point|level)) $"
_PERIODS = ("hour", "day", "week", "month", "year")
_SELLING = (
    "~sell|~bring|revenue|~earn|~receive|priced|~retail|~wholesale|~ticket @aux* (@be|~cost)|admission"
    "|^ @joint* @det price"
)
_ASIDES = f"^ (if|so|when) _* (breakeven|{_EQUAL})|^ another @label ~charge no fee $"
VERBS = ("buy", "offer", "move", "gain", "act", "attend")


class _Fees:
    def __init__(self, passage: Passage, original: Span) -> None:
        self.passage, self.ledger, self.original = passage, passage.ledger, original
        self.currency = passage.currency()
        threshold = allowances.threshold_of_commission(passage)
        self.charges = charges_in(passage)
        self.use = use_in(passage, self.charges)
        self.ask = passage.asks[0]
        self.is_even = bool(passage.whole.find("breakeven|profit"))
        self.rates = [
            charge for charge in self.charges if charge.is_per(self.use) or self._is_unit_price(charge)
        ]
        self.sums = [charge for charge in self.charges if charge not in self.rates]
        expect(self.rates and self.sums, "there is not both a fee and a rate")
        require(
            all(c.unit in _PERIODS or (not c.unit and c.per is None) for c in self.sums),
            "the sums are for different things",
        )
        require(
            (self.use.unit == "sales") == any("percent" in c.token for c in self.charges),
            "a percentage is not of sales",
        )
        self.covered = threshold or allowances.covered_by_fee(passage, self.charges, self.rates, self.use)
        require(not self.covered or not passage.whole.find(f"breakeven|profit|{_EQUAL}"), "this is no bill")
        self.periods = billing.periods_billed(passage, self.sums, self.use)
        expect(not any(token.value > 2 for token in passage.open("bare")), "things are counted")
        label = self.use.unit if self.use.unit == "sales" else f"number of {self.use.unit}s"
        self.unit = self.currency if self.use.unit == "sales" else self.use.unit
        self.unknown = self.ledger.unknown(label, self.unit, self.use.domain)

    def _is_unit_price(self, charge: Charge) -> bool:
        """Where a venture is to break even, what a thing sells for is the price of one."""
        before = self.passage.before(charge.token)
        is_price = before.find(
            "(~sell|priced|~retail|~wholesale) (it|them|@det? @label+)? (for|at) $|~ticket @aux* (@be|~cost) $"
        )
        is_cost = self.passage.after(charge.token).find(f"^ to @making (a|an|one) ~{self.use.unit}")
        one = f"(a|an|one) @label* ~{self.use.unit}"
        is_of_one = before.find(f"@making {one} for $|^ {one} (~cost|~bring in?|~earn) $")
        is_each = is_price or is_cost or is_of_one
        return self.is_even and charge.per is None and not charge.unit and bool(is_each)

    def _cost(self, charge: Charge) -> Form:
        if charge in self.rates:
            return (self.unknown - fixed(self.covered)) * charge.value
        return fixed(charge.value * self.periods.get(charge.unit, 1))

    def _read_bill(self) -> None:
        passage = self.passage
        require(
            len(self.rates) == 1 and len(self.sums) in (2, 3), "the sums are not a fee, a rate and a bill"
        )
        rate, bill = self.rates[0], max(self.sums, key=lambda charge: self._cost(charge).constant)
        fees = [charge for charge in self.sums if charge is not bill]
        billing.require_one_bill(passage, fees, rate, bill, self.periods)
        terms.require_whole_bill(passage, fees, rate, bill)
        require(
            self.use.unit != "sales" or passage.whole.find("sales|commission"), "a percentage is not of sales"
        )
        self.ledger.state(total(map(self._cost, (*fees, rate))), fixed(bill.value), passage.whole)
        if self.covered:
            self.ledger.require_positive(self._cost(rate), "the bill is no more than the fee")

    def _parting(self, earlier: Charge, later: Charge) -> int:
        """How strongly the words between two sums say that another plan begins."""
        passage = self.passage
        sentence = passage.sentence_of(later.token)
        if earlier.token not in sentence:
            if (
                earlier in self.sums
                and passage.sentence_of(earlier.token).find("membership")
                and sentence.find("^ (members|with @det @label)")
            ):
                return 0
            return (
                0
                if sentence.find("^ (it|there|in addition|they also|this|@pronoun also)")
                and not sentence.find("also (offer|offers|has|have) (a|an) (plan|second)")
                else 3
            )
        between = sentence.after(earlier.token).before(later.token)
        if between.find("while|whereas|or|;|compared|versus"):
            return 2
        return int(
            bool(
                between.find(
                    "(and|but|,) ((@det|one)? @role|(@det|@label|@role)+ (@verb|@have|is)|(at|with|for) @capital)"
                )
            )
        )

    def _plans(self) -> tuple[list[Charge], list[Charge]]:
        strengths = [self._parting(*pair) for pair in pairwise(self.charges)]
        require(
            max(strengths) and strengths.count(max(strengths)) == 1, "the sums do not fall into two plans"
        )
        cut = strengths.index(max(strengths)) + 1
        plans = self.charges[:cut], self.charges[cut:]
        for plan in plans:
            rates = [charge for charge in plan if charge in self.rates]
            require(len(rates) < 2 and len(plan) - len(rates) < 2, "a plan has more than one fee or rate")
        return plans

    def _plan_cost(self, plan: list[Charge]) -> Form:
        ways = {charge.token: direction_of(self.passage, charge.token) for charge in plan}
        if "held" not in ways.values():
            return total(map(self._cost, plan))
        rates = [charge for charge in plan if charge in self.rates]
        require(all(ways[rate.token] in ("in", "out") for rate in rates), "the sum may rise or fall")
        return total(self._cost(c) * (-1 if ways[c.token] == "out" else 1) for c in plan)

    def _read_plans(self) -> None:
        passage, plans = self.passage, self._plans()
        ways = [{direction_of(passage, charge.token) for charge in plan} - {""} for plan in plans]
        if not all("held" in way for way in ways):
            is_pay = self.use.unit == "sales" and not passage.told.find("~charge|~cost|~fee")
            require(len(ways[0] | ways[1]) < 2 or is_pay, "earning and paying are mixed")
        passage.forbid(
            "the (fees|sizes|minutes|miles|hours)|same (fee|number|time|rate)",
            "costs are not compared in",
            passage.sentence_of(self.ask[0]),
        )
        owners = [
            passage.before(plan[0].token).find("^ @det? <who: (@label|@role)+> @verb") for plan in plans
        ]
        if owners[0] and owners[1] and plans[1][0].token not in passage.sentence_of(plans[0][0].token):
            names = [[token.word for token in owner["who"]] for owner in owners if owner]
            require(names[0] != names[1] or passage.told.find("@role|@n2|or"), "both tariffs are of one plan")
        terms.require_totals_compared(passage, self.original, plans)
        activities.require_like_plans(
            passage, self.sums, are_savings="held" in ways[0] | ways[1], on_sales=self.use.unit == "sales"
        )
        costs = [self._plan_cost(plan) for plan in plans]
        self.ledger.state(costs[0], costs[1], passage.whole)
        passage.claim(
            f"{_EQUAL}|{_NO_FEE}|@role|@n2|@n1 of @n2|or|each of (you|them)|<it: one> (@label|@verb)"
            "|between|either way?|breakeven"
            "|<it: each> (@generic|@place|$)|unlimited (mileage|@unit|@label)|@sell &(@label+ for @money)"
            "|compared|versus"
        )
        self.ledger.ask(self.unknown, self.ledger.quote(self.ask), self.unit)
        for ask in passage.asks[1:]:
            periods = [word for word, unit in PERIOD_WORDS.items() if any(c.unit == unit for c in self.sums)]
            require(
                Span(token for token in ask if token.word not in periods).find(_COST_THEN)
                and "held" not in ways[0] | ways[1],
                "a second question is about something else",
            )
            self.ledger.claim(ask)
            self.ledger.ask(costs[0], "the cost", self.currency)

    def _read_break_even(self) -> None:
        passage = self.passage
        goal = passage.whole.find("profit (of|@be|to be)+ <sum: @money>|<sum: @money> (in|of)? profit")
        require(bool(goal) != bool(passage.whole.find("breakeven")), "it is unclear what profit is sought")
        require(goal or not passage.whole.find("profit"), "it is unclear what profit is sought")
        profit = [charge for charge in self.sums if goal and charge.token is goal["sum"][0]]
        require(not goal or profit, "the profit is not that of the whole venture")
        sums = [charge for charge in self.sums if charge not in profit]
        incomes = [
            rate for rate in self.rates if passage.clause_of(rate.token).before(rate.token).find(_SELLING)
        ]
        charged = [rate for rate in self.rates if passage.clause_of(rate.token).find("~charge")]
        incomes = incomes or charged
        outlays = [*sums, *(rate for rate in self.rates if rate not in incomes)]
        require(len(incomes) == 1 and len(self.rates) < 3 and sums, "the costs and the price are unclear")
        billing.require_outlays(passage, outlays, incomes[0])
        billing.require_own_price(passage, incomes[0], self.use)
        terms.require_priced_as_counted(passage, incomes[0], self.use)
        terms.require_fixed_costs(passage, sums)
        passage.claim("breakeven|before|profit")
        costs = total(map(self._cost, outlays))
        if profit:
            self.ledger.state(self._cost(incomes[0]) - costs, self._cost(profit[0]), passage.whole)
        else:
            self.ledger.state(costs, self._cost(incomes[0]), passage.whole)
        self.ledger.ask(self.unknown, self.ledger.quote(self.ask), self.unit)
        for ask in passage.asks[1:]:
            require(ask.find(_REVENUE_THEN), "a second question is about something else")
            self.ledger.claim(ask)
            self.ledger.ask(self._cost(incomes[0]), "the revenue", self.currency)

    def read(self) -> None:
        passage = self.passage
        compares = passage.sentence_of(self.ask[0]).find(_EQUAL)
        sells = self.is_even and bool(not compares or passage.whole.find("breakeven"))
        if compares and not sells:
            self._read_plans()
        elif sells:
            self._read_break_even()
        else:
            require(len(passage.asks) == 1, "more than one question is asked")
            self._read_bill()
            self.ledger.ask(self.unknown, self.ledger.quote(self.ask), self.unit)
        billing.require_one_deal(passage, self.use)
        terms.require_one_period(passage, self.original, self.sums)
        terms.require_plain_terms(passage, self.rates)
        activities.require_same_activity(passage, self.rates, self.sums)
        self.ledger.claim(charge.token for charge in self.charges)
        passage.claim(
            "(for|after|at|in) &(how|what)|<it: after> @wh|plus|<it: an (extra|additional)> @money"
            "|one time|<it: one> (@generic|delivery)"
        )
        if self.use.unit == "sales":
            passage.claim("commission|sales|~sell|(on|of) <it: all>")
        if not passage.sentences[0].tagged("money"):
            passage.claim("@n2 &(@label* @plural)", passage.sentences[0])
        if sells or passage.told.find("(each|every|per) @label+ that? @pronoun? @sell"):
            self.ledger.claim(passage.whole.tagged("sell"))
        familiar = self.use.nouns | ({"pay"} if compares else set())
        if self.ask.find("(can|could) @capital (@buy|afford) _* @money"):
            familiar |= stems(self.ask.tagged("capital"))
        require_familiar(passage, self.ask, familiar)
        screen(passage, (*VERBS, "invest") if sells else VERBS, _ASIDES)


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    if whole.find(levels.CUE) and (levels.fits(sentences) or not whole.tagged("money")):
        levels.read(sentences, ledger)
        return "fee_and_rate"
    if whole.find(commissions.CUE):
        commissions.read(sentences, ledger)
        return "fee_and_rate"
    expect(
        2 < len(whole.tagged("money", "percent")) < 6 or whole.find("breakeven|same|equal"),
        "there are too few sums",
    )
    expect(whole.find(_ASKS_USE), "the question is about no amount of use")
    expect(sum(token.value > 2 for token in whole.tagged("bare")) < 2, "things are counted")
    require(not whole.find("(per|each|every) order _* orders"), "the fee may be owed for several orders")
    _Fees(Passage(prepared(sentences, "fees"), ledger), whole).read()
    return "fee_and_rate"
