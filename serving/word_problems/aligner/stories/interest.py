"""Simple interest: a sum shared between rates, and what it earns."""

from collections.abc import Sequence
from dataclasses import replace

from serving.word_problems.aligner.accounting import is_unlisted
from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.forms import Form, fixed, total
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.lexicon import UNITS
from serving.word_problems.aligner.names import stems
from serving.word_problems.aligner.scanner import measured
from serving.word_problems.aligner.stories import earnings
from serving.word_problems.aligner.stories.earnings import RATE_WORDS, sense_of, without_rates
from serving.word_problems.aligner.stories.lots import Lot, Lots, lots_of
from serving.word_problems.aligner.stories.passage import FIND, NAME, Passage, prepared
from serving.word_problems.aligner.stories.relations import Relation, relations_in
from serving.word_problems.aligner.stories.screening import screen
from serving.word_problems.aligner.tokens import Token, expect, require
from serving.word_problems.setup import Family

CUE = "@percent _* @percent"
_LINK = f"expected to|that|which|@be|@earning|~charge|~cost|@have|at|with|a|an|of|only|will|rate|{RATE_WORDS}"
_TRAIL = f"({RATE_WORDS}|rate)* ((in|on|from|into|with|for) @det?)? <name: {NAME}+>"
_OPENING = (
    f"^ (how (much|many @in_money)|({FIND}|what) @det? @whole? @n2?"
    " (amount|amounts|sum|sums|size|value|principal|balance|@holding)"
    "|(find|determine) &(each)|how (large|big))"
)
_IN_BOTH = f"@percent ({RATE_WORDS}|@label)* ,? and (at|in)? @percent"
_ASIDES = (
    "same|equal|(@placing|@buy) (it|all of it|the money|@det @generic|@partition|@label+ $|in|between|into)"
)
_LEAST_BARE_SUM = 100
_VERBS = ("invest", "gain", "buy", "offer")


class _Interest:
    def __init__(self, passage: Passage) -> None:
        self.passage, self.ledger = passage, passage.ledger
        rates = passage.open("percent")
        require(all(rate.per in (None, UNITS["year"]) for rate in rates), "a rate is not yearly")
        lots = lots_of(rates)
        expect(len(lots) > 1, "the text does not give two rates")
        self.lots = Lots(passage, lots, _LINK, _TRAIL)
        self.years = earnings.term_of(passage)
        self.rates = [lot.mentions[0] for lot in lots]
        self.principal: Form | None = None

    def _earned(self, lot: Lot) -> Form:
        return lot.form * (lot.level / 100 * self.years)

    def _require_of_all(self, money: Token, sense: str) -> None:
        """A sum that stands beside one rate must plainly be said of all the lots."""
        clause, after = self.passage.clause_of(money), self.passage.after(money)
        before = clause.before(money)
        if len(self.lots.mentioned(clause)) != 1 or (money in self.passage.asked and sense == "earned"):
            return
        if sense == "earned":
            is_of_all = before.find(f"(for|a) @whole ({RATE_WORDS}|@earning)* of? $")
        else:
            is_shared = (
                before.find("@partition of @det? $")
                or clause.after(money).find("@partition|between|among|@n2|@role|one")
                or clause.find("split|~divide|@n2|both|@whole")
                or after.find(
                    f"^ @placing? (in|for) @det? @label+ and (in|for)? @det? @label+ ($|,)|{_IN_BOTH}"
                )
            )
            has_rest = self.passage.after(clause[-1]).find("^ (,|and)+ @verb? the (rest|remainder)")
            is_unpaired = has_rest and not clause.find("@partition|@role|one")
            is_of_all = None if is_unpaired or before.find("@percent") else is_shared
        if not is_of_all:
            raise self.ledger.refusal(clause, "this may be said of one sum or of all")

    def _state_sum(self, money: Token, *, is_least: bool) -> None:
        passage, clause = self.passage, self.passage.clause_of(money)
        sense = sense_of(passage, money, is_least=is_least)
        self._require_of_all(money, sense)
        if sense == "earned" and not is_least:
            sense = ""
        if not sense or money.per not in (None, UNITS["year"]) or (money.per and sense != "earned"):
            raise self.ledger.refusal(clause, "it is unclear what the sum is")
        if sense == "earned":
            self._require_about_the_lots(clause)
            earnings.require_whole_interest(passage, money)
            left = total(map(self._earned, self.lots.all))
        else:
            is_all = sense == "placed" or passage.whole.find(
                "rest|remainder|remaining|balance|split|~divide|@placing (it|all|the money|this|that)"
                "|@placing part _+ and part|@n2 @label* @holding (with|totaling)"
            )
            is_in_two = passage.whole.after(money).find(
                "(@placing|~buy) (in|into)? @n2"
            ) and not passage.whole.tagged("partition")
            require((is_all or is_in_two) and not self.principal, "not all of the sum may be invested")
            self.principal, left = fixed(money.value), total(lot.form for lot in self.lots.all)
        self.ledger.state(left, fixed(passage.spend(money)), clause, self.rates if sense == "earned" else ())

    def _require_about_the_lots(self, clause: Span) -> None:
        elsewhere = stems(token for token in self.passage.whole if token not in clause)
        self.passage.forbid(
            "^ @joint* (@partition|@role|one) (of @det)? @label? @verb", "only a part earns", clause
        )
        for hit in clause.find_all(
            "(from|on|in|for|as|at) @det? <source: @label+> !('s|@label)|<source: @label> (income|interest)"
            "|^ and @possessive <source: @label>"
        ):
            if any(
                word.stem not in elsewhere and not word.among("vague", "earning") for word in hit["source"]
            ):
                raise self.ledger.refusal(hit.tokens, "a fact speaks of something else")

    def _state_relation(self, relation: Relation) -> None:
        require(not relation.offset or "money" in relation.offset, "something other than money is compared")
        plain = without_rates(relation.clause)
        require(not plain.find("(rate|rates) (@be|of|on)|same rate"), "the rates are compared")
        if plain.tagged("earning"):
            is_placed = plain.find(
                "^ (!(@earning) _)* (@pronoun|@capital|@person) @aux* @placing (@q|as much)"
            )
            require(not is_placed, "the sums or their earnings may be compared")
            require(
                not plain.find("(than|as|to|@multiple|times) the (amount|principal|sum) (@placing|at)"),
                "earnings are set against a sum",
            )
            forms = self._earned(relation.left), self._earned(relation.right)
        else:
            require(not (relation.offset and relation.offset.per), "it is unclear what is compared")
            forms = relation.left.form, relation.right.form
        if relation.scale == 1 and not relation.offset:
            self.passage.claim("each", relation.clause)
        self.ledger.state(
            *relation.sides(*forms), relation.clause, self.rates if plain.tagged("earning") else ()
        )

    def _claim_opening(self, ask: Span) -> None:
        """Claims the words that ask for a sum invested, and not for its interest or for a later balance."""
        passage, ledger = self.passage, self.ledger
        opening = ask.find(_OPENING)
        plain = without_rates(ask)
        if opening is None or plain.find("@earning !(@holding)|after|end|worth|now|@be from"):
            raise ledger.refusal(ask, "the sums invested do not answer")
        require(not ask.find("balance") or passage.told.find("balance (of|on)"), "a balance is asked for")
        passage.forbid(
            "(does|do|will) _* @have !(to|@placing|at @percent)",
            "a balance is asked for",
            ask,
        )
        ledger.claim(token for token in opening.tokens if "q" not in token)

    def _ask(self, ask: Span) -> None:
        passage, ledger = self.passage, self.ledger
        goal = ask.find("to &(@earning|@have|~make|~get|~bring)|for &(@det (@whole|average))")
        ask = Span(ask[: goal.start]) if goal else ask
        self._claim_opening(ask)
        objects = [
            t
            for hit in ask.find_all(
                f"(@prep|and|,) (@det|{NAME}|@percent)+|@percent|@aux the {NAME}+ (~lend|~loan|$)"
            )
            for t in hit.tokens
        ]
        named = self.lots.mentioned(objects)
        if new := [
            t for t in ask.tagged("holding") if "vague" not in t and t.stem not in stems(passage.told)
        ]:
            raise ledger.refusal(new[:1], "the question speaks of something new")
        each = ask.find(
            "(each|both) (of @det? @n2?)? @label?"
            " (@generic|@kindword|rate|rates|amount|one|@percent|$|@be|@verb)|(amounts|sums|@n2 @generic)"
        )
        passage.claim("respectively|each|both|and <it: the amount>", ask)
        if ask.find("@whole|together") and not named and not each:
            ledger.ask(self.principal or total(lot.form for lot in self.lots.all), ask, "total invested")
            return
        is_list = (
            len(named) < 2
            or ask.find("and|,|@percent at @percent")
            or ask[-1] not in passage.sentence_of(ask[0])
        )
        if (
            ask.find("@whole|together")
            or not (named or each)
            or not is_list
            or (len(named) == 1 and ask.find("each|both"))
        ):
            raise ledger.refusal(ask, "it is unclear which sum is asked about")
        require(named or not ask.find("each") or each, "each of something else is meant")
        for lot in named or self.lots.in_answer_order():
            ledger.ask(lot.form, ask)

    def _require_placed(self) -> None:
        """A sum that is placed already earns together with the new one only if the text says so."""
        passage = self.passage
        passage.forbid("part (!(@wh) _)* and some|~spend @partition (!(@percent) _)* $", "a part may be left")
        first = passage.quantities[0].start
        for clause in (clause for clause in passage.clauses if passage.asked.isdisjoint(clause)):
            goes_on = passage.after(clause[-1]).find("^ , (which|that|@earning|at)")
            if self.lots.mentioned(clause) or goes_on:
                passage.forbid("@placing the (interest|income|earnings)", "something else happens", clause)
            elif clause.find(
                "(some|part|portion|rest|remainder|balance) !(money|@label|of (her|his|their) money in @n2)"
            ) and not clause.find("same|equal|@whole balance|balance of @money"):
                raise self.ledger.refusal(clause, "a part has no rate")
            elif clause[0].start > first and not clause.find("same|equal|@money"):
                passage.forbid("^ and @earning (from|on)", "something else earns", clause)

    def read(self) -> None:
        passage, currency = self.passage, self.passage.currency()
        told = [lot for lot in self.lots.all if not passage.asked.issuperset(lot.mentions)]
        require(len(told) in (0, 1, len(self.lots.all)), "the question brings in a rate of its own")
        for lot in self.lots.all:
            lot.form = self.lots.declare(lot, currency, is_invested=True)
        for relation in relations_in(self.lots):
            self._state_relation(relation)
        sums = passage.open("money")
        for money in sums:
            self._state_sum(money, is_least=money.value == min(other.value for other in sums))
        require(
            len(self.ledger.zeros) <= len(self.ledger.unknowns), "more sums are given than the rates need"
        )
        self._require_placed()
        passage.forbid("@percent (@more|@less) !(@label)", "a rate may be relative")
        passage.claim(f"in ~{currency}|@money ({RATE_WORDS}|in)* <it: from> @money")
        self.lots.claim_mentions()
        for ask in passage.asks:
            self._ask(ask)
        passage.claim("@partition|the <it: other>|<it: another|other> @generic|<it: an extra> @money")
        earnings.require_one_side(passage)
        things, shared = self.lots.things(set())
        unasked = shared.union(*(thing.words for thing in things)) - stems(passage.asked)
        for word in filter(is_unlisted, passage.told):
            if (word.stem in unasked and "capital" not in word) or passage.before(word).find("@percent $"):
                raise self.ledger.refusal([word], "this is not known to earn interest")
        screen(passage, _VERBS, _ASIDES, things, shared)


def _with_sums(sentences: Sequence[Span], whole: Span) -> list[Span]:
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

    return [
        sentence.rewrite("@bare !(@label|times|@unit)", as_money).rewrite(
            "<part: much|@partition> of @det @money", unless_repeated
        )
        for sentence in sentences
    ]


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    expect(not whole.tagged("weight", "volume"), "nothing is invested")
    expect(any(token.value >= _LEAST_BARE_SUM or "money" in token for token in whole), "no sum is given")
    passage = Passage(prepared(_with_sums(sentences, whole), "interest"), ledger)
    is_invested = passage.whole.find("interest|@placing|@holding") and not passage.whole.find(
        "commission|sales"
    )
    expect(is_invested, "nothing is invested")
    _Interest(passage).read()
    return "simple_interest"
