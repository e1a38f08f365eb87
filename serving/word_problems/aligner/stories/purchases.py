"""Purchases: bundles with known counts and known totals, and a price for each thing that is unknown."""

from collections.abc import Sequence
from fractions import Fraction

from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.forms import Form, total
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.stories import audit
from serving.word_problems.aligner.stories.comparisons import comparisons_in
from serving.word_problems.aligner.stories.kinds import Kind, Kinds
from serving.word_problems.aligner.stories.questions import FIND, Measure, read_questions
from serving.word_problems.aligner.stories.story import Story, stems
from serving.word_problems.aligner.tokens import Token, require
from serving.word_problems.setup import Family

_COUNT = "(@plain|@weight|@volume|@length|a|an)"
_NAME = "of? @adjective* (@label 's?)+ (of @label+)?"
_ITEM = f"{_COUNT} {_NAME}"
_BUNDLE = f"{_ITEM} ((,|and|, and|plus) {_ITEM})+"
CUE = _BUNDLE
_PAID = "@price|@buy|@whole|@takings|for|~come|~collect|~earn|~make|~bill|~take"
_HARMLESS = (
    "@price|@takings|amount|plus|@date|(the|on the|that) (next|following|same) (@in_time|@date)|(last|this|next) @in_time"
    "|(at|from) the same (@price|@place)|(another|a second|the first|the second|one) (@person|@place|@in_time|@date)"
    "|^ later|but|later"
)
_VERBS = ("buy", "sell", "gain", "offer", "attend")


def price_measure(story: Story) -> tuple[Measure, int]:
    """Questions about the price of one thing, and the scale from dollars to the unit asked."""
    asks = Span(token for ask in story.asks for token in ask)
    currency = next((token.unit.name for token in story.whole.tagged("money") if token.unit), "dollar")
    in_cents = [bool(ask.find("~cent")) for ask in story.asks]
    require(len(set(in_cents)) == 1, "the questions mix dollars and cents")
    require(
        not asks.find("~spend|~pay|~earn|~make|~collect") or asks.find("each|per|one"), "a total is asked for"
    )
    unit = "cent" if in_cents[0] else currency
    opening = f"how much|how many ~{unit}|{FIND} unit? @price|what (does|do|did) &(_+ ~cost)"
    return Measure(opening, f"@price|~{unit}|<it: one|@n1> &(@label|@adjective)", unit), 100 if in_cents[
        0
    ] else 1


class _Purchases:
    def __init__(self, story: Story) -> None:
        self.story, self.ledger = story, story.ledger
        self.comparisons = comparisons_in(story)
        compared = {token for comparison in self.comparisons for token in comparison.clause}
        self.sums = [token for token in story.told.tagged("money") if token not in compared]
        told = [Span(t for t in s if t in story.told and t not in compared) for s in story.sentences]
        self.bundles = [
            list(hit.tokens.find_all(f"<count: {_COUNT}> <name: {_NAME}>"))
            for sentence in told
            for hit in sentence.find_all(f"{_BUNDLE}|!(a|an|one) {_ITEM}|(a|an|one) {_NAME} &(~cost @money)")
            if not hit.tokens[-1].among("place", "person")
            or len(hit.tokens.tagged("q")) > (hit.tokens[0].word == "one")
        ]
        self.units: dict[Kind, tuple[object, set[str]]] = {}
        self.kinds = self._kinds(max(self.bundles, key=len, default=[]))

    def _kinds(self, items: Sequence[Hit]) -> Kinds:
        require(len(items) > 1, "no purchase has two things")
        names = [stems(item["name"]) for item in items]
        shared = {word for word in set().union(*names) if sum(word in name for name in names) > 1}
        kinds = []
        for item, name in zip(items, names, strict=True):
            words = Span(item["name"][item["name"][0].word == "of" :])
            kinds.append(Kind(self.ledger.quote(words), name - shared))
            holder = words.find("<holder: @label> of")
            self.units[kinds[-1]] = (item["count"][0].unit, stems(holder["holder"]) if holder else set())
        return Kinds(self.story, kinds, shared)

    def _cost(self, bundle: Sequence[Hit]) -> Form:
        costs = []
        for item in bundle:
            count, named = item["count"][0], self.kinds.mentioned(item["name"])
            if len(named) != 1 or self.kinds.foreign(item["name"]):
                raise self.ledger.refusal(item.tokens, "a further kind of thing is bought:")
            unit, holder = self.units[named[0]]
            if count.unit != unit or count.per or not holder <= stems(item["name"]):
                raise self.ledger.refusal(item.tokens, "the units do not agree at")
            self.story.spend(count)
            costs.append(named[0].form * (count.value if "q" in count else Fraction(1)))
        require(len(total(costs).terms) == len(costs), "one purchase names a thing twice")
        return total(costs)

    def _state_purchases(self) -> None:
        require(len(self.sums) == len(self.bundles), "the purchases and the sums paid do not pair up")
        marks = []
        for bundle, paid in zip(self.bundles, self.sums, strict=True):
            first, clause = bundle[0].tokens[0], self.story.clause_of(paid)
            together = paid in self.story.sentence_of(first)
            if (
                paid.per
                or not (together or paid.start > first.start)
                or not clause.find(_PAID + "|@be" * together)
            ):
                raise self.ledger.refusal(clause, "it is unclear what was paid in")
            if not together or first.start < clause[0].start > bundle[-1].tokens[0].start:
                self._require_same_buyer(first, clause)
            audit.require_no_strangers(
                self.kinds, Span(t for t in clause if t.start >= first.start), ["bill", "order"]
            )
            self.ledger.state(
                self._cost(bundle), self.story.spend(paid), [first, bundle[-1].tokens[-1], paid]
            )
            marks += sorted((first.start, paid.start))
        require(marks == sorted(marks), "the purchases and the sums paid do not pair up")

    def _require_same_buyer(self, first: Token, payment: Span) -> None:
        payers = stems(payment.tagged("person", "capital")) - self.kinds.covers
        if self.kinds.mentioned(payment) or not payers <= stems(self.story.sentence_of(first)):
            raise self.ledger.refusal(payment, "it is unclear what was paid in")

    def _state_comparisons(self) -> None:
        for comparison in self.comparisons:
            clause, offset = comparison.clause, comparison.offset
            priced = "money" in offset if offset else clause.find("@price|expensive")
            if not priced or clause.find("@of_count|@buy|@whole|@takings|@gain|@of_weight"):
                raise self.ledger.refusal(clause, "something other than a price is compared in")
            require(not clause.find("the @label* @plural"), "the prices compared may be totals")
            audit.require_no_strangers(self.kinds, clause)
            self.story.claim("each|per|<it: one> @label", clause)
            left, right = comparison.kinds(self.kinds)
            self._claim_unit_words(clause)
            require(not offset or offset.per in (None, self.units[left][0]), "the units do not agree")
            self.ledger.state(*comparison.sides(left.form, right.form), clause)

    def _claim_unit_words(self, span: Span) -> None:
        for kind in self.kinds.mentioned(span) or self.kinds.all:
            unit, holder = self.units[kind]
            self.ledger.claim(token for token in span.tagged("unit") if token.unit == unit)
            if self.kinds.mentioned(span) and not holder <= stems(span) and "pair" not in holder:
                raise self.ledger.refusal(span, f"the price is not for one {min(holder)} in")
        self.story.claim("<it: per|each|one> (@unit|@label)", span.without("each (@label|@unit) of each"))

    def read(self) -> None:
        measure, scale = price_measure(self.story)
        self.kinds.declare(measure.unit if scale == 1 else "dollar", "amount")
        self._state_purchases()
        self._state_comparisons()
        for ask in self.story.asks:
            self._claim_unit_words(ask)
            several = len(self.kinds.mentioned(ask)) > 1 and len(ask.tagged("price")) < 2
            if (
                several
                and ask.find("(a|an|one) @label+ and")
                or ask.find("the @label* @plural !(per)")
                and not ask.find("each|per")
            ):
                raise self.ledger.refusal(ask, "one price or a total may be meant in")
        read_questions(self.kinds, measure, scale)
        self.story.claim("@kindword")
        audit.require_one_place(self.story, self.story.sentences)
        groups = set().union(*map(audit.verb_groups, self.story.sentences[1:]))
        require(not {"buy", "sell"} <= groups, "the text mixes buying and selling")
        for clause in self.story.clauses:
            if (
                self.kinds.mentioned(clause)
                and not clause.tagged("q")
                and clause[0].start > self.sums[0].start
            ):
                require(
                    any(clause is c.clause for c in self.comparisons) or clause.find(_ITEM),
                    "something else happens",
                )
        audit.audit(self.story, _HARMLESS, _VERBS)


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    require(
        len({token.unit for token in whole.tagged("money")}) == 1, "no purchase has a price in one currency"
    )
    _Purchases(Story(sentences, ledger)).read()
    return "two_purchases"
