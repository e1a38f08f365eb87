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
from serving.word_problems.aligner.stories.questions import FIND, Measure, read_questions
from serving.word_problems.aligner.stories.rates import kinds_by_rate
from serving.word_problems.aligner.stories.story import Story
from serving.word_problems.aligner.tokens import Token, require
from serving.word_problems.setup import Family

CUE = "^ &(_*? @percent) _*? (interest|@invest|~investment)"
_EARNINGS = "(interest|income|return|returns|earnings|~dividend|~earn|~yield)"
_YEARLY = "annual|annually|yearly|(per|a|each|every) (year|annum)"
_A_YEAR = "(after|at the end of|in|for|during|over)? (the|that|a) first? year|at year 's end"
_HARMLESS = (
    f"{_EARNINGS}|{_YEARLY}|{_A_YEAR}|last year|simple|returned|money|@measureword|both|respectively"
    "|after &(@time)|at the end of &(@time)|between|split|per annum|but|<it: an extra> @money|won"
)
_VERBS = ("invest", "gain", "buy", "use", "offer")
_ANY_HOLDING = frozenset({"account", "investment", "loan", "fund"})
_LEAST_BARE_SUM = 100
_IMPLIED = (
    "(<offset: @money> <way: more|less> (than <scale: @multiple|@bare times>? (that|this) (amount|much)?)?"
    "|<times: @multiple|@bare times> (as much|(that|this) (amount|much))) (@prep|@det|@capital_sum|@verb"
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
        rates = {token.value: token for token in reversed(story.whole.tagged("percent"))}
        require(
            all(rate.per in (None, UNITS["year"]) for rate in story.whole.tagged("percent")),
            "a rate is not yearly",
        )
        self.kinds: Kinds = kinds_by_rate(
            story, sorted(rates.values(), key=lambda rate: rate.start), _ANY_HOLDING
        )
        self.years = Fraction(1)

    def _earned(self, kind: Kind) -> Form:
        return kind.form * (kind.rate.value / 100 * self.years if kind.rate else 0)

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
        held = sentence.find("@invest|@capital_sum|@have|@partition|split|won")
        earned = is_earnings(self.story, money) or (
            least and not chunk.find("@invest|@have") and bool(chunk.tagged("gain"))
        )
        listed = chunk.tagged("partition") or sentence.find(
            f"@percent (simple|interest|{_YEARLY})* and at? @percent"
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
        if not (
            earned
            or is_whole
            or self.story.whole.find("rest|remainder|remaining|balance|other|totaling|split")
        ):
            raise self.ledger.refusal(chunk, "not all of the sum may be invested in")
        if earned:
            scope.require_no_strangers(self.kinds, chunk, ["end", "payment", "dividend"])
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
        require(len(self.kinds.all) == 2 and hit.tokens[-1] is second.rate, "it is unclear what is compared")
        scale = next((token.value for token in (*hit["scale"], *hit["times"])), Fraction(1))
        shift = hit["offset"][0].value * (1 if hit["way"].tagged("more") else -1) if hit["offset"] else 0
        self.ledger.claim(hit.tokens)
        self.ledger.state(second.form, first.form * scale + fixed(shift), hit.tokens)

    def _state_equal_earnings(self) -> None:
        for clause in self.story.clauses:
            same = clause.find(
                f"(~earn|~yield) the same (amount of)? interest|{_EARNINGS} _* @be (the same|equal) $"
            )
            if same and len(self.kinds.all) == 2 and len(self.kinds.mentioned(clause)) != 1:
                self.story.claim("same|equal|each", clause)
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
        sums = self.ledger.unclaimed(self.story.told.tagged("money"))
        for money in sums:
            self._state_sum(money, least=money.value == min(other.value for other in sums))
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
        require(
            not any(ask.find("@have !(to|@verb|@pronoun)|after|end") for ask in self.story.asks),
            "a balance is asked for",
        )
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

    _Interest(Story([s.rewrite("@bare !(@label|times|@unit)", as_money) for s in sentences], ledger)).read()
    return "simple_interest"
