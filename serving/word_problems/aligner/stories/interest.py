"""Simple interest: a sum shared between rates, and what it earns."""

from collections.abc import Sequence

from serving.word_problems.aligner.accounting import is_unlisted
from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.forms import Form, fixed, total
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.lexicon import UNITS
from serving.word_problems.aligner.names import stems
from serving.word_problems.aligner.stories import earnings
from serving.word_problems.aligner.stories.earnings import RATE_WORDS, YEARLY, sense_of, without_rates
from serving.word_problems.aligner.stories.lots import Lot, Lots, lots_of
from serving.word_problems.aligner.stories.passage import FIND, NAME, Passage, prepared
from serving.word_problems.aligner.stories.relations import Relation, relations_in
from serving.word_problems.aligner.stories.screening import screen
from serving.word_problems.aligner.stories.sums import LEAST_BARE_SUM, with_sums
from serving.word_problems.aligner.tokens import Token, expect, require
from serving.word_problems.setup import Family

CUE = "@percent _* @percent"
_LINK = f"expected to|that|which|@be|@earning|~charge|~cost|@have|at|with|a|an|of|only|will|rate|{RATE_WORDS}"
_TRAIL = f"({RATE_WORDS}|rate)* ((in|on|from|into|with|for) @det?)? <name: {NAME}+>"
_OVERALL = (
    "(return|yield|interest|income) @be <rate: @percent> (of|on) (@det @whole|all of? @det)|"
    f"(average|@whole|effective) ({YEARLY})? (return|yield|rate|interest rate) ((on|of|from) (!(@q) _){{1,4}})?"
    " (of|@be|to be|to|will be)+ <rate: @percent>"
    " ((of|on) all|!((on|in|from|at) @det? !(@det|@whole|investment|money)))"
    "|(return|yield|interest|income) on @det @whole (investment|amount) @be <rate: @percent>"
    "|@earning (@be|of|earned|a|an|equal to)* <rate: @percent> (interest|return)? (of|on) (@det @whole|all of? @det)"
    "|@earning <rate: @percent> (overall|inall|altogether|on average)"
    "|(income|return) (from both)? will? @be <rate: @percent> of @det @whole"
    "|~average <rate: @percent>|the same as if @pronoun had? @placing"
    " (all of? (it|the money)|it all|the @whole @label) at <rate: @percent>"
)
_HELD = f"^ (@be|@placing|at|in|into|@det|@role|@label|that|which|@earning|~charge|rate|of|{RATE_WORDS})*"
_OWN_EARNINGS = (
    f"^ @joint* @det? ({RATE_WORDS})* @earning+ (on|from|at|of) (!(@money|@earning) _)+ @be @money"
    "|^ @joint* @det (@percent|@label|@role|amount|money|part)+ (@placing? at @percent)? @aux* &(@verb)"
    " @earning @money"
    "|@earning @money (in? interest)? (on|from|at) (@det|@percent|@label|@role)+ $"
)
_OPENING = (
    f"^ (how (much|many @in_money)|({FIND}|what) @det? @whole? @n2?"
    " (amount|amounts|sum|sums|size|value|principal|balance|@holding)"
    "|(find|determine) &(each)|how (large|big)|<split: how (should|must|can|was|did) _{0,4} (split|~divide)>)"
)
_AT_A_RATE = f"@det? @label+ (that|which|@earning|at|a|an)+ @percent ({RATE_WORDS}|@earning)*"
_IN_BOTH = f"^ (@aux|@placing)* (in|into)? {_AT_A_RATE} ,? (and|or) (in|into)? {_AT_A_RATE} $"
_ASIDES = (
    "same|equal|(@placing|@buy) (it|all of it|the money|@det @generic|@partition|@label+ $|in|between|into)"
)
_VERBS = ("invest", "gain", "buy", "offer")


class _Interest:
    def __init__(self, passage: Passage) -> None:
        self.passage, self.ledger = passage, passage.ledger
        self.overall = self._overall_rate()
        rates = passage.open("percent")
        require(all(rate.per in (None, UNITS["year"]) for rate in rates), "a rate is not yearly")
        lots = lots_of(rates)
        expect(len(lots) > 1, "the text does not give two rates")
        self.lots = Lots(passage, lots, _LINK, _TRAIL)
        self.years = earnings.term_of(passage)
        self.rates = [lot.mentions[0] for lot in lots]
        self.principal: Form | None = None
        self.held: list[Lot] = []

    def _overall_rate(self) -> Token | None:
        """The rate that the whole sum earns, as in "a return of 6% on the total investment"."""
        if len(self.passage.open("percent")) < 3 or not (hit := self.passage.whole.find(_OVERALL)):
            return None
        self.passage.claim("~average|all|effective|equal|same|as|@percent", hit.tokens)
        return hit["rate"][0]

    def _earned(self, lot: Lot) -> Form:
        return lot.form * (lot.level / 100 * self.years)

    def _lot_with(self, money: Token, sense: str) -> Lot | None:
        """The one lot that a sum is said of, if it is not said of them all."""
        passage, clause = self.passage, self.passage.clause_of(money)
        named = self.lots.mentioned(clause)
        after = passage.after(money)
        is_shared = (
            clause.before(money).find("@partition of @det? $|rest of @det? $")
            or clause.after(money).find("@partition|between|among|@n2|@role|one")
            or clause.find("split|~divide|@n2|both|@whole|~finance")
            or (
                after.find(_IN_BOTH)
                and clause.find("@placing|~buy")
                and len(passage.whole.tagged("money")) == 2
            )
            or after.find("^ (in|for) @det? @label+ and (in|for)? @det? @label+ ($|,)")
            or after.find(f"@percent ({RATE_WORDS}|@label)* ,? and (at|in)? (@percent|@det? @label+ $)")
        )
        if len(named) != 1 or (money in passage.asked and sense == "earned"):
            return None
        if sense == "earned":
            if clause.before(money).find(f"(for|a) @whole ({RATE_WORDS}|@earning)* of? $"):
                return None
            if after.find(f"^ (!(@joint) _)* at @percent ({RATE_WORDS})* and at? @percent ({RATE_WORDS})* $"):
                return None
            if not clause.find(_OWN_EARNINGS):
                raise self.ledger.refusal(clause, "the interest may be that of one sum or of all in")
            return named[0]
        if is_shared and not clause.before(money).find("@percent"):
            if self._places_rest(clause):
                raise self.ledger.refusal(clause, "it is unclear what the sum is in")
            return None
        return named[0]

    def _places_rest(self, clause: Span) -> bool:
        """Whether the next clause puts the rest elsewhere, although this one names no first part."""
        following = self.passage.after(clause[-1])
        return bool(
            following.find("^ (,|and)+ @verb? the (rest|remainder)")
            and not clause.find("@partition|@role|one")
        )

    def _state_sum(self, money: Token, *, is_least: bool) -> None:
        passage, clause = self.passage, self.passage.clause_of(money)
        sense = sense_of(passage, money, is_least=is_least)
        lot = self._lot_with(money, sense)
        if sense == "earned" and not is_least and not lot:
            sense = ""
        if not sense or money.per not in (None, UNITS["year"]) or (money.per and sense != "earned"):
            raise self.ledger.refusal(clause, "it is unclear what the sum is in")
        if sense == "earned":
            self._require_about_the_lots(clause)
            earnings.require_whole_interest(passage, money, is_of_all=not lot)
            left = self._earned(lot) if lot else total(map(self._earned, self.lots.all))
        elif lot:
            require(
                passage.after(money).find(f"{_HELD} @percent") or clause.before(money).find("@percent|@role"),
                "it is unclear where the sum is",
            )
            require(not passage.after(money).find(_IN_BOTH), "the sum may be in one lot or in both")
            self.held.append(lot)
            left = lot.form
        else:
            is_all = sense == "placed" or passage.whole.find(
                "rest|remainder|remaining|balance|split|~divide|@placing (it|all|the money|this|that)"
                "|@placing part _+ and part"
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
            "^ @joint* (@partition|@role|one) (of @det)? @label? @verb", "only a part earns in", clause
        )
        for hit in clause.find_all(
            "(from|on|in|for|as|at) @det? <source: @label+> !('s|@label)|<source: @label> (income|interest)"
            "|^ and @possessive <source: @label>"
        ):
            if not stems(hit["source"]) & elsewhere and not hit["source"].tagged("generic"):
                raise self.ledger.refusal(hit.tokens, "a fact speaks of something else:")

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

    def _opening(self, ask: Span) -> Hit:
        """The words that ask for a sum invested, and not for its interest or for a later balance."""
        passage, ledger = self.passage, self.ledger
        opening = ask.find(_OPENING)
        plain = without_rates(ask)
        plain = Span(ask[: opening.end]) if opening and opening["split"] else plain
        if opening is None or plain.find("@earning !(@holding)|after|end|worth|now|@be from"):
            raise ledger.refusal(ask, "the sums invested do not answer")
        require(not ask.find("balance") or passage.told.find("balance (of|on)"), "a balance is asked for")
        require(not self.held or not ask.find("^ how much of"), "the sum that is placed may be shared out")
        passage.forbid(
            "(does|do|will) _* @have !(to|@placing|at @percent)",
            "a balance is asked for in",
            ask,
        )
        ledger.claim(token for token in opening.tokens if "q" not in token)
        return opening

    def _ask(self, ask: Span) -> None:
        passage, ledger = self.passage, self.ledger
        goal = ask.find("to &(@earning|@have|~make|~get|~bring)|for &(@det (@whole|average))")
        ask = Span(ask[: goal.start]) if goal else ask
        opening = self._opening(ask)
        objects = [
            t
            for hit in ask.find_all(
                f"(@prep|and|,) (@det|{NAME}|@percent)+|@percent|@aux the {NAME}+ (~lend|~loan|$)"
            )
            for t in hit.tokens
        ]
        named = self.lots.mentioned(objects)
        each = ask.find(
            "(each|both) (of @det? @n2?)? @label?"
            " (@generic|@kindword|rate|rates|amount|one|@percent|$|@be|@verb)|(amounts|sums|@n2 @generic)"
        )
        if ask.find("^ how much (more|additional|extra)") and not ask.find("than"):
            require(self.held and not set(named) & set(self.held), "it is unclear what more is asked for")
            passage.claim("more|additional|extra", ask)
        if opening["split"]:
            self.ledger.claim(ask.tagged("wh"))
            named, each = [], opening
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
            raise ledger.refusal(ask, "it is unclear which sum is asked about in")
        require(named or not ask.find("each") or each, "each of something else is meant")
        for lot in named or self.lots.in_answer_order():
            require(lot not in self.held, "what is given is asked for")
            ledger.ask(lot.form, ask)

    def _require_placed(self) -> None:
        """A sum that is placed already earns together with the new one only if the text says so."""
        passage = self.passage
        if self.held and not self.principal:
            require(not passage.whole.without("some more").tagged("partition"), "the sum may be shared out")
            is_added = passage.whole.find(
                "@whole|together|both|@n2|all|average|~have (a|an) (annual|yearly) interest? income"
            )
            require(
                is_added or not any(set(lot.mentions) <= passage.asked for lot in self.lots.all),
                "the interest may be that of one sum alone",
            )
        passage.forbid(
            "part (!(@wh) _)* and some|~spend @partition (!(@percent) _)* $", "a part may be left in"
        )
        first = passage.quantities[0].start
        for clause in (clause for clause in passage.clauses if passage.asked.isdisjoint(clause)):
            goes_on = passage.after(clause[-1]).find("^ , (which|that|@earning|at)")
            if self.lots.mentioned(clause) or goes_on:
                passage.forbid("@placing the (interest|income|earnings)", "something else happens:", clause)
            elif clause.find(
                "(some|part|portion|rest|remainder|balance) !(money|@label|of (her|his|their) money in @n2)"
            ) and not clause.find("same|equal|@whole balance|balance of @money"):
                raise self.ledger.refusal(clause, "a part has no rate in")
            elif clause[0].start > first and not clause.find("same|equal|@money"):
                passage.forbid("^ and @earning (from|on)", "something else earns in", clause)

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
        if self.overall:
            require(self.years == 1, "the term is unclear")
            invested = self.principal or total(lot.form for lot in self.lots.all)
            earned, clause = total(map(self._earned, self.lots.all)), passage.clause_of(self.overall)
            self.ledger.state(earned, invested * (self.overall.value / 100), clause, self.rates)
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
            if word.stem in unasked and "capital" not in word:
                raise self.ledger.refusal([word], "this is not known to earn interest")
        screen(passage, _VERBS, _ASIDES, things, shared)


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    expect(not whole.tagged("weight", "volume"), "nothing is invested")
    expect(any(token.value >= LEAST_BARE_SUM or "money" in token for token in whole), "no sum is given")
    passage = Passage(prepared(with_sums(sentences, whole), "interest"), ledger)
    is_invested = passage.whole.find("interest|@placing|@holding") and not passage.whole.find(
        "commission|sales"
    )
    expect(is_invested, "nothing is invested")
    _Interest(passage).read()
    return "simple_interest"
