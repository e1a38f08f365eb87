"""Simple interest: a sum shared between rates, and what it earns."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.forms import Form, fixed, total
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.lexicon import UNITS
from serving.word_problems.aligner.scanner import measured
from serving.word_problems.aligner.stories import audit, coherence, scope
from serving.word_problems.aligner.stories.comparisons import Comparison, comparisons_in
from serving.word_problems.aligner.stories.kinds import Kind, Kinds
from serving.word_problems.aligner.stories.pairs import counted_twice
from serving.word_problems.aligner.stories.questions import FIND, Measure, read_questions
from serving.word_problems.aligner.stories.rates import kinds_by_rate
from serving.word_problems.aligner.stories.rewording import reworded
from serving.word_problems.aligner.stories.story import Story, stems
from serving.word_problems.aligner.tokens import Token, require
from serving.word_problems.setup import Family

CUE = "^ &(_*? @percent) _*? (interest|@invest|~investment|lent|lends|~account|~loan)"
_EARNINGS = "(interest|income|return|returns|earnings|~dividend|~earn|~yield)"
_YEARLY = "annual|annually|yearly|(per|a|each|every) (year|annum)"
_A_YEAR = "(after|at the end of|in|for|during|over)? (the|that|a) first? year|at year 's end"
_HARMLESS = (
    f"{_EARNINGS}|{_YEARLY}|{_A_YEAR}|last year|simple|returned|money|@measureword|both|respectively"
    "|after &(@time)|at the end of &(@time)|between|split|per annum|but|<it: an extra> @money|won"
)
_VERBS = ("invest", "gain", "buy", "use", "offer")
_ANY_HOLDING = frozenset({"account", "investment", "loan", "fund"})
_HOLDINGS = (
    "banks|places|parts|portions|plans|ways|sums|amounts|rates|ventures|businesses|companies|cds|lenders"
)
_OVERALL = (
    f"(average|@whole) ({_YEARLY})? (return|yield|rate) (of|@be) @percent $"
    "|(return|yield|interest|income) on @det @whole (investment|amount) @be @percent"
    "|((interest|income|return) earned? (@be|of)|~earn|~yield) @percent (of|on) @det @whole (investment|amount)"
)
_YEARLY_EARNINGS = f"the ({_YEARLY})? {_EARNINGS}"
_EQUATED = f"^ if? {_YEARLY_EARNINGS} _+ (@be (equal to|the same as)|equals) (that|{_YEARLY_EARNINGS})"
_LEAST_BARE_SUM = 100
_IMPLIED = (
    "(<offset: @money> <way: more|less> (than <scale: @multiple|@bare times>? (that|this) (amount|much)?)?"
    "|<times: @multiple|@bare times> (as much|(that|this) (amount|much))) (@prep|@det|@be|@capital_sum|@verb"
    "|another)+ @percent"
)


def is_earnings(story: Story, money: Token) -> bool:
    before = story.clause_of(money).before(money).without(f"@percent (simple|{_YEARLY})* interest")
    if story.after(money).find(f"^ (in|of|as)? (simple|@whole|{_YEARLY})* (interest|income)"):
        return True
    cues = list(before.find_all(f"<earned: {_EARNINGS}>|@invest !(@be)"))
    return any(cue["earned"] for cue in (cues[:1] if before.find("@be @whole? $") else cues[-1:]))


class _Interest:
    def __init__(self, story: Story) -> None:
        self.story, self.ledger = story, story.ledger
        self.overall = self._overall_rate()
        percents = story.ledger.unclaimed(story.whole.tagged("percent"))
        rates = {token.value: token for token in reversed(percents)}
        require(
            all(rate.per in (None, UNITS["year"]) for rate in story.whole.tagged("percent")),
            "a rate is not yearly",
        )
        self.kinds: Kinds = kinds_by_rate(
            story, sorted(rates.values(), key=lambda rate: rate.start), _ANY_HOLDING | counted_twice(story)
        )
        self.years = Fraction(1)
        self.principal: Form | None = None
        self.losses = self.kinds.mentioned(hit.tokens[-1] for hit in story.told.find_all("lost @percent"))
        if self.losses:
            require(story.told.find("total income"), "a loss may or may not be set against the income")
            story.claim("lost &(@percent)")
        self._name_holdings()

    def _overall_rate(self) -> Token | None:
        """The rate that the whole sum earns, as in "a return of 6% on the total investment"."""
        for clause in self.story.clauses:
            hit = clause.find(_OVERALL)
            if hit and clause.find(_EARNINGS) and len(clause.tagged("q")) == 1:
                rate = hit.tokens.tagged("percent")[0]
                self.story.spend(rate)
                self.story.claim("average", hit.tokens)
                return rate
        return None

    def _name_holdings(self) -> None:
        """Lets a question name a kind by where it is put, as in "in a bank at 5%"."""
        chunks = [self.story.chunk_of(kind.rate) for kind in self.kinds.all if kind.rate]
        for kind, chunk in zip(self.kinds.all, chunks, strict=True):
            places = list(chunk.find_all("(in|into) @det? @label+"))
            if len(places) == 1 and len(chunk.tagged("percent")) == 1:
                elsewhere = stems(token for token in self.story.told if token not in chunk)
                kind.words |= stems(places[0].tokens) - elsewhere - _ANY_HOLDING

    def _earned(self, kind: Kind) -> Form:
        sign = -1 if kind in self.losses else 1
        return kind.form * (sign * kind.rate.value / 100 * self.years if kind.rate else 0)

    def _state_holding(self) -> None:
        """A sum that is already placed, when the question asks what to place at the other rate."""
        first, *others = self.kinds.all
        asked = [token for ask in self.story.asks for token in ask]
        hit = self.story.told.find(
            "(@invest|@have) <sum: @money> invested? (in @det? @label+ that? @verb?)? (at|paying)? @percent"
        )
        if hit and hit.tokens[-1] is first.rate and len(others) == 1 and others[0].rate in asked:
            require(not self.story.whole.tagged("partition"), "the sum may be shared out")
            require(
                self.story.whole.find("@whole|together|both"), "the interest may be that of one sum alone"
            )
            require(self.kinds.mentioned(asked) == others, "what is given is asked for")
            self.ledger.state(first.form, self.story.spend(hit["sum"][0]), hit.tokens)

    def _read_term(self) -> None:
        terms = self.story.whole.tagged("time")
        lengths = {term.value * term.unit.size / UNITS["year"].size for term in terms if term.unit}
        require(
            len(lengths) < 2 and all(t.unit in (UNITS["year"], UNITS["month"]) for t in terms),
            "the term is unclear",
        )
        self.years = lengths.pop() if lengths else self.years
        self.ledger.claim(terms)
        if self.years != 1:
            yearly = self.story.whole.without(f"@percent (simple|interest)* ({_YEARLY})").find(
                f"{_YEARLY}|{_A_YEAR}"
            )
            require(
                not yearly and not any(t.per for t in self.story.whole.tagged("money")), "the term is unclear"
            )
            require(self.story.whole.find("simple"), "interest over several years may be compound")

    def _state_sum(self, money: Token, *, least: bool) -> None:
        chunk, sentence = self.story.chunk_of(money), self.story.sentence_of(money)
        clause = self.story.clause_of(money)
        held = sentence.find("@invest|@capital_sum|@have|@partition|split|won")
        earned = is_earnings(self.story, money) or (
            least and not chunk.find("@invest|@have") and bool(chunk.tagged("gain"))
        )
        listed = (
            chunk.tagged("partition")
            or (len(self.kinds.mentioned(clause)) == len(self.kinds.all) and not clause.tagged("percent"))
            or chunk.after(money).find("^ (@be|@invest|split)* between")
            or sentence.find(f"@percent (simple|interest|{_YEARLY})* and at? @percent")
        )
        if (
            not (earned or held or not least)
            or (self.kinds.mentioned(chunk) and not listed)
            or (money.per and not earned)
        ):
            raise self.ledger.refusal(chunk, "it is unclear what the sum is in")
        if money.per not in (None, UNITS["year"]) or (
            chunk.find("^ @partition (of @det)? @label? @verb") and earned
        ):
            raise self.ledger.refusal([money])
        is_whole = self.story.before(money).find("@invest|@whole|@capital_sum") and not chunk.before(
            money
        ).tagged("partition")
        is_whole = is_whole or (
            chunk.find("^ @money @be @invest $") and self.story.after(money).find("^ _ _ ,")
        )
        earmarked = self.story.after(money).find("^ (that @pronoun @use)? to invest")
        if not (
            earned
            or (earmarked and not self.story.whole.tagged("partition"))
            or is_whole
            or self.story.whole.find("rest|remainder|remaining|balance|other|totaling|split")
        ):
            raise self.ledger.refusal(chunk, "not all of the sum may be invested in")
        if earned:
            scope.require_no_strangers(self.kinds, chunk, ["end", "payment", "dividend"])
        else:
            self.principal = fixed(money.value)
        parts = [self._earned(kind) if earned else kind.form for kind in self.kinds.all]
        self.ledger.state(total(parts), self.story.spend(money), self.story.clause_of(money))

    def _state_comparison(self, comparison: Comparison) -> None:
        clause = comparison.clause
        require(
            not comparison.offset or "money" in comparison.offset, "something other than money is compared"
        )
        plain = clause.without(f"@percent (simple|{_YEARLY})* interest|(~earn|~yield|~pay) @percent")
        left, right = comparison.kinds(self.kinds)
        if plain.find(f"{_EARNINGS}|@gain|~pay"):
            self.ledger.state(*comparison.sides(self._earned(left), self._earned(right)), clause)
        else:
            require(not plain.find("rate"), "the rates are compared")
            self.ledger.state(*comparison.sides(left.form, right.form), clause)

    def _state_implied_comparison(self) -> None:
        """In "some at 4% and $800 more at 5%", the second sum is measured against the first."""
        hit = self.story.told.find(_IMPLIED)
        if hit is None or self.story.chunk_of(hit.tokens[0]).find(
            f"@percent _* (than|as)|{_EARNINGS} _* @money"
        ):
            return
        first, second = self.kinds.all[0], self.kinds.all[-1]
        both_known = (
            len(self.kinds.mentioned(t for t in self.story.told if t.start < hit.tokens[0].start)) == 2
        )
        if both_known and self.kinds.kind_of(hit.tokens[-1]) is first:
            first, second = second, first
        require(
            len(self.kinds.all) == 2 and (both_known or hit.tokens[-1] is second.rate),
            "it is unclear what is compared",
        )
        scale = next((token.value for token in (*hit["scale"], *hit["times"])), Fraction(1))
        shift = hit["offset"][0].value * (1 if hit["way"].tagged("more") else -1) if hit["offset"] else 0
        self.ledger.claim(hit.tokens)
        self.ledger.state(second.form, first.form * scale + fixed(shift), hit.tokens)

    def _state_equal_earnings(self) -> None:
        for clause in self.story.clauses:
            same = clause.find(
                f"(~earn|~yield) the same (amount of)? interest|{_EARNINGS} _* @be (the same|equal) $"
            ) or (
                len(self.kinds.mentioned(clause)) == 2
                and not clause.tagged("money")
                and clause.find(_EQUATED)
            )
            if same and len(self.kinds.all) == 2 and len(self.kinds.mentioned(clause)) != 1:
                self.story.claim("same as|same|equal|equals|each", clause)
                self.ledger.state(self._earned(self.kinds.all[0]), self._earned(self.kinds.all[1]), clause)

    def read(self) -> None:
        currencies = {token.unit.name for token in self.story.whole.tagged("money") if token.unit}
        require(len(currencies) == 1, "the sums are not in one currency")
        currency = currencies.pop()
        self.kinds.declare(currency, "amount")
        self._read_term()
        self.story.claim(_A_YEAR)
        require(
            not (self.story.whole.find("last year") and self.story.whole.find("this year")),
            "two years are meant",
        )
        self._state_implied_comparison()
        if not self.ledger.equations:
            for comparison in comparisons_in(self.story):
                self._state_comparison(comparison)
        self._state_equal_earnings()
        self._state_holding()
        sums = self.ledger.unclaimed(self.story.told.tagged("money"))
        for money in sums:
            self._state_sum(money, least=money.value == min(other.value for other in sums))
        if self.overall:
            require(self.years == 1, "the term is unclear")
            invested = self.principal or total(kind.form for kind in self.kinds.all)
            earned = total(map(self._earned, self.kinds.all))
            self.ledger.state(
                earned, invested * (self.overall.value / 100), self.story.clause_of(self.overall)
            )
        self.story.claim(f"<it: @n{len(self.kinds.all)}> @adjective* ({_HOLDINGS})")
        require(len(self.ledger.equations) <= len(self.kinds.all), "more sums are given than the rates need")
        self.kinds.claim_mentions()
        for ask in self.story.asks:
            if ask.without(
                f"@percent (simple|{_YEARLY})* interest|interest rate|(~earn|~yield) @percent"
            ).find(f"{_EARNINGS}|@gain|~pay !(@percent)"):
                raise self.ledger.refusal(ask, "what was earned is asked for in")
        opening = f"how much|how many ~{currency}|{FIND} (amount|amounts|sum|size|principal)|what amount"
        read_questions(self.kinds, Measure(opening, f"money|@measureword|~{currency}", currency))
        coherence.require_one_owner(self.kinds)
        lent, borrowed = (self.story.whole.find(f"~{verb}") for verb in ("invest", "borrow"))
        require(not (lent and borrowed), "the text mixes investing and borrowing")
        # Where the sums are said to be had, what is had is the principal.
        is_had = self.story.told.find(
            "(has|have) (a total of)? (@money|money|@n2 @label+) (in|invested|that)"
        )
        balance = "after|end|will" if is_had else "@have !(to|@verb|@pronoun)|after|end"
        require(not any(ask.find(balance) for ask in self.story.asks), "a balance is asked for")
        for clause in self.story.clauses:
            if (
                clause.tagged("buy")
                and not clause.tagged("q")
                and clause[0].start > self.story.told.tagged("q")[0].start
            ):
                raise self.ledger.refusal(clause, "something else happens:")
        audit.audit(self.story, _HARMLESS, _VERBS, self.kinds, "same|equal")


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    currency = next((token.unit for token in whole.tagged("money")), UNITS["dollar"])

    def as_money(hit: Hit) -> list[Token]:
        """Beside rates of interest, a large number that counts nothing is a sum of money."""
        number = hit.tokens[0]
        return [measured(replace(number, unit=currency)) if number.value >= _LEAST_BARE_SUM else number]

    def unless_repeated(hit: Hit) -> list[Token]:
        """In "how much of the $900", the sum that was first given is only named again."""
        first, again = next(iter(whole.tagged("money")), None), hit.tokens[-1]
        repeats = (
            first and first.start < again.start and (first.value, first.unit) == (again.value, again.unit)
        )
        return list(hit["part"] if repeats else hit.tokens)

    plain = [
        sentence.rewrite("@bare !(@label|times|@unit)", as_money).rewrite(
            "<part: much|@partition> of @det @money", unless_repeated
        )
        for sentence in sentences
    ]
    _Interest(Story(reworded(plain, "interest"), ledger)).read()
    return "simple_interest"
