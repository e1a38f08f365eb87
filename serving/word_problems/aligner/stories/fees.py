"""A fixed sum plus a rate times an unknown use: one bill, two plans that cost the same, or breaking even."""

from collections.abc import Sequence
from fractions import Fraction

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.forms import Form, fixed, total
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.lexicon import data_lines
from serving.word_problems.aligner.stories import audit, billing, levels
from serving.word_problems.aligner.stories.questions import require_familiar
from serving.word_problems.aligner.stories.rewording import reworded
from serving.word_problems.aligner.stories.story import Story, stems
from serving.word_problems.aligner.tokens import Misfit, Token, expect, require
from serving.word_problems.setup import Family

CUE = f"@money _*? @money|{levels.CUE}|@percent _*? commission|commission _*? @percent"
_USE = (
    "how many <noun: @unit|@label+>|(what|the) number of <noun2: @unit|@label+>|<far: how far>|<long: how long>"
    "|<sales: (what|the) amount of (his|her)? sales|how much &(@aux _{1,2} (have to|need to)? sell)>"
)
_EQUAL = "(the same|equal) (amount (of money)?|@price|@whole)?"
_FEE = (
    "included|includes|plus|fee|fees|flat|fixed|base|initial|monthly|membership|rental|salary|overhead"
    "|setup|service|deposit"
    "|~charge|~cost|~rent|@have|~invest|~earn|~pay|~spend"
)
_BILL = "@whole|bill|fare|paid|spent|charged|came to|earned|~cost|budget|~earn|~save|@have|~make|to spend"
_HARMLESS = (
    "@price|plus|additional|an extra|flat|initial|monthly|no (initial|monthly|membership|flat|base)? fee|but|amount"
    "|@kindword|for &(how|what)|after &(how)|(per|each|every|a) (month|day|week)|@date"
    "|when @pronoun returned|to join|this (included|includes) &(@money)|one time|rate|also &(@be|~charge)"
    "|(texts|messages) _{0,2} <it: sent|send>|joining &(fee)"
)
_VERBS = ("buy", "offer", "move", "use", "gain", "act", "attend")
_BREAK_EVEN_VERBS = ("buy", "sell", "invest", "offer", "gain", "act", "use")
_SERVICES = frozenset(word for line in data_lines("services") for word in line.split())


class _Fees:
    def __init__(self, story: Story) -> None:
        self.story, self.ledger = story, story.ledger
        expect(len(story.asks) == 1, "more than one question is asked")
        self.ask = story.asks[0]
        self.money = story.whole.tagged("money")
        require(len({token.unit for token in self.money}) == 1, "the sums are not in one currency")
        self.noun, self.use = self._unknown_use()
        self.covered = self._covered_by_fee()
        self.rates = {token: token.value for token in self.money if self._is_rate(token)}
        if self.noun == "sales":
            self.rates = {token: token.value / 100 for token in story.whole.tagged("percent")}
            story.claim("commission|sales|~sell|on all")
        expect(self.rates, "no rate is per use")
        expect(not any(token.value > 2 for token in story.whole.tagged("bare")), "things are counted")
        uses = (token for token in story.whole.tagged("q") if token.unit and token.unit.name == self.noun)
        expect(not self.ledger.unclaimed(uses), "the use is given")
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
        further = self.story.told.find_all(f"(each|every|per) (additional|extra) @in_{dimension}")
        pers |= {unit for found in further if (unit := found.tokens[-1].unit)}
        require(words or len(pers) == 1, "the unit of the answer is unclear")
        name = words[0].stem if words else next(per.name for per in pers)
        self.story.claim(f"in ~{name}", self.ask)
        return name, self.ledger.unknown(f"{name}s", name, "amount")

    def _covered_by_fee(self) -> Fraction:
        """The use that the fee pays for, in "$4 for the first hour and $2 for each additional hour"."""
        further = f"(and|plus|,)+ !(@rate) @money (for? each|per) (additional|extra) ~{self.noun}"
        hit = self.story.told.find(f"@money for <first: the first (~{self.noun}|@q)> {further}")
        if hit is None:
            return Fraction(0)
        last = hit["first"][-1]
        require("q" not in last or (last.unit and last.unit.name == self.noun), "the units do not agree")
        require(len(self.money) == 3 and not self.story.whole.find(f"breakeven|{_EQUAL}"), "this is no bill")
        self.ledger.claim(hit["first"])
        return last.value if "q" in last else Fraction(1)

    def _periods_billed(self, fee: Token, bill: Token) -> Fraction | None:
        """How often a fee by the day is owed, in "rented a van for 3 days"."""
        times = self.story.told.tagged("time")
        hit = self.story.told.find("(rented|rents|hired|hires) @det @label+ for @time")
        if not hit or len(times) != 1 or times[0].unit != fee.per or times[0].per or bill.per:
            return None
        require(not self.story.whole.find("@in_time|@date"), "the bill may be for a part of the time")
        require(times[0].value.denominator == 1, "a part of a period may be billed in full")
        return self.story.spend(times[0]).constant

    def _is_rate(self, money: Token) -> bool:
        if money.per:
            return money.per.name == self.noun
        noun = f"{'(additional|extra)' if self.covered else '@label?'} ~{self.noun}"
        after = self.story.after(money).find(
            f"^ (per|a|an|(for|on|to @verb)? (each|every)) {noun}|^ (each|apiece) !(@label|@unit)"
        )
        sentence = self.story.before(money).find(
            f"(each|every|per) {noun} (!(@money|fee|plus|or|while|whereas|fixed|overhead) _|@money to @verb and)* $"
        )
        hit = after or sentence
        if hit:
            self.story.claim(f"per|each|every|apiece|extra|~{self.noun}", hit.tokens)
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
        pers = {money.per.dimension for money in self.money if money.per}
        if pers == {"length"} and len(self.sums) == 2 and not self.story.whole.find("@time|@in_time|monthly"):
            # Two plans with daily fees are compared over one day.
            self.story.claim(f"<it: daily> (rate|fee|charge) &(_* {_EQUAL})")
        if self.story.whole.find("monthly") and self.noun in ("month", "week", "year"):
            raise self.ledger.refusal(self.story.whole.tagged("hazard"), "a fee recurs in")

    def _cost(self, rate: Token) -> Form:
        return (self.use - fixed(self.covered)) * self.rates[rate]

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
        is_budget = clause.find("@have @money $") and self.ask.find(
            "can (@pronoun|@capital) (@buy|@move|@use)"
        )
        earns = self.story.sentence_of(bill).find("~save|~earn|~make|income|salary|@have !(@buy|_* spend)")
        require(
            saving == bool(earns and not is_budget) or not tariff.find("~spend|~pay|~charge|~cost"),
            "earning and paying are mixed",
        )
        known = stems(token for token in self.story.told if token.start < clause[0].start or token in tariff)
        things = clause.after(bill).find("(for|on) @det? <thing: @label+>") or clause.find(
            "^ @det @whole? <thing: @label+> (@be|~cost)"
        )
        if things and not stems(things["thing"]) <= known | _SERVICES:
            raise self.ledger.refusal(clause, "the bill is for something else in")
        biller = clause.find("<who: @label> charged")
        if biller and bill.start > rate.start and not stems(biller["who"]) <= known:
            raise self.ledger.refusal(clause, "the bill is someone else's in")
        payers = stems(clause.tagged("capital", "person"))
        asked = stems(self.ask.without("@be a @person").tagged("capital", "person")) - {self.noun}
        if self.ask.find("~work|~spend"):
            asked -= billing.subjects(tariff, "~charge")
        require(not payers or asked <= payers, "the question is about someone else")
        fees = fixed(fee.value * (self._periods_billed(fee, bill) or 1))
        self.ledger.state(fees + self._cost(rate), fixed(bill.value), self.story.told)
        if self.covered:
            self.ledger.require_positive(self._cost(rate), "the bill is no more than the fee")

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
        self.story.claim("@sell &(@label+ for @money)|to join|(plan|option|company) <it: @capital>")
        self.ledger.state(costs[0], costs[1], self.story.told)

    def _read_break_even(self) -> None:
        # Beside a selling price, what a supplier charges is a cost.
        sellers, chargers = (billing.subjects(self.story.told, verb) for verb in ("~sell", "~charge"))
        sets_up = any(self.story.chunk_of(fee).find("~charge") for fee in self.sums)
        supplied = bool(sets_up and sellers and chargers and not sellers & chargers)
        income = "~sell|~bring|selling|revenue|~earn|~receive" + ("" if supplied else "|~charge")

        def is_income(token: Token) -> bool:
            return bool(self.story.chunk_of(token).find(income))

        incomes = [rate for rate in self.rates if is_income(rate)]
        outlays = [rate for rate in self.rates if not is_income(rate)]
        require(
            len(incomes) == 1 and len(outlays) < 2 and len(self.sums) == 1,
            "the costs and the price are unclear",
        )
        for outlay in (*outlays, *self.sums):
            if is_income(outlay) or not self.story.sentence_of(outlay).find(
                "~cost|@buy|~invest|overhead|expenses" + ("|~charge" if supplied else "")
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
        for deed in self.story.told.find_all(f"(each|every|per) ~{self.noun} that? @pronoun? @sell"):
            self.ledger.claim([deed.tokens[-1], *self.ask.tagged("sell")])
        billing.require_one_deal(self.story, self.noun)
        self.ledger.claim([*self.money, *self.rates])
        require_familiar(self.story, self.ask, {self.noun, *_SERVICES, *self._sole_customer()})
        self.ledger.ask(self.use, self.ledger.quote(self.ask), self.ledger.unknowns[0].unit)
        audit.audit(self.story, _HARMLESS, _BREAK_EVEN_VERBS if breaks_even else _VERBS)


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    if whole.find(levels.CUE):
        levels.read(sentences, ledger)
    else:
        _Fees(Story(reworded(sentences, "fees"), ledger)).read()
    return "fee_and_rate"
