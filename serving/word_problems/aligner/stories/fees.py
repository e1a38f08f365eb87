"""A fixed sum plus a rate times an unknown use: one bill, two plans that cost the same, or breaking even."""

from collections.abc import Sequence

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.forms import Form, fixed, total
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.stories import audit, billing
from serving.word_problems.aligner.stories.questions import require_familiar
from serving.word_problems.aligner.stories.story import Story, stems
from serving.word_problems.aligner.tokens import Misfit, Token, expect, require
from serving.word_problems.setup import Family

CUE = "@money _*? @money"
_USE = (
    "how many <noun: @unit|@label+>|(what|the) number of <noun2: @unit|@label+>|<far: how far>|<long: how long>"
    "|<sales: (what|the) amount of (his|her)? sales|how much &(@aux _{1,2} sell)>"
)
_EQUAL = "(the same|equal) (amount (of money)?|@price|@whole)?"
_FEE = (
    "included|includes|plus|fee|fees|flat|fixed|base|initial|monthly|membership|rental|salary|overhead"
    "|setup|service|deposit"
    "|~charge|~cost|~rent|@have|~invest|~earn|~pay|~spend"
)
_BILL = "@whole|bill|fare|paid|spent|was charged|came to|earned|~cost|budget|~earn|~save|@have|~make|to spend"
_HARMLESS = (
    "@price|plus|additional|an extra|flat|initial|monthly|no (initial|monthly|membership|flat|base)? fee|but|amount"
    "|@kindword|for &(how|what)|after &(how)|(per|each|every|a) (month|day|week)|@date"
    "|when @pronoun returned|to join|this (included|includes) &(@money)|one time|rate|also &(@be|~charge)"
    "|(texts|messages) _{0,2} <it: sent|send>|joining &(fee)"
)
_VERBS = ("buy", "offer", "move", "use", "gain", "act", "attend")
_BREAK_EVEN_VERBS = ("buy", "sell", "invest", "offer", "gain", "act", "use")
_SERVICES = frozenset(
    {
        "bill",
        "ride",
        "trip",
        "job",
        "repair",
        "rental",
        "plan",
        "company",
        "option",
        "choice",
        "call",
        "order",
        "member",
    }
)


class _Fees:
    def __init__(self, story: Story) -> None:
        self.story, self.ledger = story, story.ledger
        expect(len(story.asks) == 1, "more than one question is asked")
        self.ask = story.asks[0]
        self.money = story.whole.tagged("money")
        require(len({token.unit for token in self.money}) == 1, "the sums are not in one currency")
        self.noun, self.use = self._unknown_use()
        self.rates = {token: token.value for token in self.money if self._is_rate(token)}
        if self.noun == "sales":
            self.rates = {token: token.value / 100 for token in story.whole.tagged("percent")}
            story.claim("commission|sales|~sell|on all")
        expect(self.rates, "no rate is per use")
        expect(not any(token.value > 2 for token in story.whole.tagged("bare")), "things are counted")
        uses = (token for token in story.whole.tagged("q") if token.unit and token.unit.name == self.noun)
        expect(not any(uses), "the use is given")
        self.sums = [token for token in self.money if token not in self.rates]
        periods = {token.per for token in self.sums if token.per}
        require(
            len(periods) < 2 and all(p.dimension == "time" for p in periods),
            "the sums are for different things",
        )
        self._claim_single_period(periods.pop().name if periods else "")

    def _unknown_use(self) -> tuple[str, Form]:
        hit = self.story.sentence_of(self.ask[0]).find(_USE)
        if hit is None:
            raise Misfit("the question is about no amount of use")
        self.story.claim("@wh|many|much|number|far|long|amount|@unit", hit.tokens)
        self.ledger.claim(self.ask[:1])
        words = hit["noun"] or hit["noun2"]
        if hit["sales"]:
            return "sales", self.ledger.unknown("sales", "dollar", "amount")
        if words and "unit" not in words[0]:
            return words[-1].stem, self.ledger.unknown(self.ledger.quote(words), words[-1].stem, "count")
        dimension = "length" if hit["far"] else "time"
        pers = {token.per for token in self.money if token.per and token.per.dimension == dimension}
        require(words or len(pers) == 1, "the unit of the answer is unclear")
        name = words[0].stem if words else next(per.name for per in pers)
        self.story.claim(f"in ~{name}", self.ask)
        return name, self.ledger.unknown(f"{name}s", name, "amount")

    def _is_rate(self, money: Token) -> bool:
        if money.per:
            return money.per.name == self.noun
        noun = f"@label? ~{self.noun}"
        after = self.story.after(money).find(
            f"^ (per|a|an|(for|on|to @verb)? (each|every)) {noun}|^ (each|apiece) !(@label|@unit)"
        )
        sentence = self.story.before(money).find(
            f"(each|every|per) {noun} (!(@money|fee|plus) _|@money to @verb and)* $"
        )
        hit = after or sentence
        if hit:
            self.story.claim(f"per|each|every|apiece|~{self.noun}", hit.tokens)
        return bool(hit)

    def _claim_single_period(self, period: str) -> None:
        """A fee by the day or the month is fixed only if the bill is for one day or one month."""
        for time in self.story.whole.tagged("time"):
            if (
                time.value == 1
                and time.unit
                and time.unit.name != self.noun
                and period in ("", time.unit.name)
            ):
                self.ledger.claim([time])
        for hit in self.story.whole.find_all("(last|this|that|the|a|per|each|every) <unit: @in_time>"):
            name = hit["unit"][0].stem
            if name != self.noun and period not in ("", name):
                raise self.ledger.refusal(hit.tokens, "the fee is for another period than")
            self.ledger.claim(hit.tokens if name != self.noun else ())
        if self.story.whole.find("monthly") and self.noun in ("month", "week", "year"):
            raise self.ledger.refusal(self.story.whole.tagged("hazard"), "a fee recurs in")

    def _cost(self, rate: Token) -> Form:
        return self.use * self.rates[rate]

    def _require_fee(self, fee: Token) -> None:
        if not self.story.sentence_of(fee).find(_FEE) or self.story.chunk_of(fee).find("@whole|bill"):
            raise self.ledger.refusal(self.story.chunk_of(fee), "it is unclear what the sum is in")

    def _require_one_fee(self, fee: Token, rate: Token, bill: Token) -> None:
        """The fee must be owed once, and go the same way as the rate."""
        story = self.story
        if fee.per and bill.per != fee.per:
            others = (token for token in story.whole if token.unit == fee.per)
            require(
                any(others) or story.sentence_of(bill).find("monthly"), "the bill may cover several periods"
            )
        require(not bill.per or bill.per == fee.per, "the bill is for a period, and the fee is not")
        require(not story.after(fee).find("^ (per|a|an|each) @label"), "the fee may be owed more than once")
        opposed = story.chunk_of(fee).find("~pay|~spend") and story.chunk_of(rate).find("~charge|~earn|~save")
        require(not opposed or story.chunk_of(rate).find("@be charged"), "earning and paying are mixed")
        require(
            not story.chunk_of(fee).find("@have @money") or story.clause_of(bill).find("@have"),
            "the goal is unclear",
        )
        travels = self.ask.tagged("move") and not story.told.tagged("move") and rate.per
        require(
            not travels or (rate.per and rate.per.dimension == "length"),
            "the question is about something else",
        )

    def _read_bill(self) -> None:
        require(
            len(self.rates) == 1 and len(self.sums) == 2, "the sums are not one fee, one rate and one bill"
        )
        rate = next(iter(self.rates))
        fee, bill = sorted(self.sums, key=lambda token: token.value)
        self._require_fee(fee)
        self._require_one_fee(fee, rate, bill)
        tariff, clause = self.story.sentence_of(rate), self.story.clause_of(bill)
        with_rate = [token for token in self.sums if token in tariff]
        if (
            with_rate == [bill]
            or not clause.find(f"{_BILL}|@wh _+ (for|with|on) @money")
            or (fee not in tariff and not self.story.chunk_of(fee).find("~fee"))
        ):
            raise self.ledger.refusal(clause, "it is unclear what the bill is in")
        saving = bool(tariff.find("~save|~earn|salary|commission"))
        require(saving or not self.story.chunk_of(fee).find("@have @money"), "money in hand is no fee")
        require(
            saving
            == bool(
                self.story.sentence_of(bill).find("~save|~earn|~make|income|salary|@have !(@buy|_* spend)")
            )
            or not tariff.find("~spend|~pay|~charge|~cost"),
            "earning and paying are mixed",
        )
        known = stems(token for token in self.story.told if token.start < clause[0].start or token in tariff)
        things = clause.after(bill).find("(for|on) @det? <thing: @label+>") or clause.find(
            "^ @det @whole? <thing: @label+> (@be|~cost)"
        )
        if things and not stems(things["thing"]) <= known | _SERVICES:
            raise self.ledger.refusal(clause, "the bill is for something else in")
        payers = stems(clause.tagged("capital", "person"))
        asked = stems(self.ask.without("@be a @person").tagged("capital", "person"))
        require(not payers or asked <= payers, "the question is about someone else")
        self.ledger.state(fixed(fee.value) + self._cost(rate), fixed(bill.value), self.story.told)

    def _plans(self) -> list[list[Token]]:
        """The sums of each plan: those of one sentence, or those on each side of "while" or "or"."""
        plans: list[list[Token]] = []
        for sentence in self.story.sentences:
            parts: list[list[Token]] = [[]]
            breaks = [
                hit.tokens[0]
                for hit in sentence.find_all("while|whereas|or|;|and &((@det|@role|@label)+ (@verb|@have))")
            ]
            for token in sentence:
                if token in breaks:
                    parts.append([])
                elif token in self.rates or token in self.sums:
                    parts[-1].append(token)
            plans += [part for part in parts if part]
        return plans

    def _read_plans(self) -> None:
        plans = self._plans()
        require(len(plans) == 2 and self.rates, "the sums do not fall into two plans")
        costs = []
        for plan in plans:
            rates, fees = [t for t in plan if t in self.rates], [t for t in plan if t in self.sums]
            require(len(rates) < 2 and len(fees) < 2, "a plan has more than one fee or rate")
            recurs = any(
                f.per and r.per and r.per.dimension == "time" and r.per.size > 1 for f in fees for r in rates
            )
            require(not recurs, "a fee recurs while the time runs")
            sentence = self.story.sentence_of(plan[0])
            falls = sentence.find("@have @money") and any(
                self.story.chunk_of(r).find("~spend|~pay") for r in rates
            )
            require(
                falls or not sentence.find("@have @money") or sentence.find("~save|~earn"),
                "the sum may rise or fall",
            )
            costs.append(
                total(
                    [*(fixed(t.value) for t in fees), *(self._cost(t) * (-1 if falls else 1) for t in rates)]
                )
            )
        require(
            not self.story.sentence_of(self.ask[0]).find("the (fees|rates|sizes)"), "costs are not compared"
        )
        self.story.claim(f"{_EQUAL}|@role|@n2|@n1 of @n2|both|or|each of (you|them)|<it: one> @label|between")
        self.ledger.state(costs[0], costs[1], self.story.told)

    def _read_break_even(self) -> None:
        def is_income(token: Token) -> bool:
            return bool(
                self.story.chunk_of(token).find("~sell|~charge|~bring|selling|revenue|~earn|~receive")
            )

        incomes = [rate for rate in self.rates if is_income(rate)]
        outlays = [rate for rate in self.rates if not is_income(rate)]
        require(
            len(incomes) == 1 and len(outlays) < 2 and len(self.sums) == 1,
            "the costs and the price are unclear",
        )
        for outlay in (*outlays, *self.sums):
            if is_income(outlay) or not self.story.sentence_of(outlay).find(
                "~cost|@buy|~invest|overhead|expenses"
            ):
                raise self.ledger.refusal(self.story.chunk_of(outlay), "it is unclear what the sum is in")
        self.story.claim("breakeven|before|expenses|fixed|selling|revenue|variable")
        costs = total([fixed(self.sums[0].value), *map(self._cost, outlays)])
        self.ledger.state(costs, self._cost(incomes[0]), self.story.told)

    def _sole_customer(self) -> set[str]:
        """The question may be the first to name the customer, if the text names no one else."""
        return (
            set()
            if self.story.told.find("_ @capital|^ @capital (@buy|@have)")
            else stems(self.ask.tagged("capital"))
        )

    def read(self) -> None:
        breaks_even = self.story.whole.find("breakeven")
        if breaks_even:
            self._read_break_even()
        elif self.story.sentence_of(self.ask[0]).find(_EQUAL):
            self._read_plans()
        else:
            self._read_bill()
        billing.require_one_deal(self.story, self.noun)
        self.ledger.claim([*self.money, *self.rates])
        require_familiar(self.story, self.ask, {self.noun, *_SERVICES, *self._sole_customer()})
        self.ledger.ask(self.use, self.ledger.quote(self.ask), self.ledger.unknowns[0].unit)
        audit.audit(self.story, _HARMLESS, _BREAK_EVEN_VERBS if breaks_even else _VERBS)


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    _Fees(Story(sentences, ledger)).read()
    return "fee_and_rate"
