"""Purchases: bundles with known counts and known totals, and an unknown price (or weight) for each thing."""

from collections.abc import Sequence
from fractions import Fraction

from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.forms import Form, total
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.lexicon import Unit
from serving.word_problems.aligner.stories import audit, coherence, scope
from serving.word_problems.aligner.stories.comparisons import comparisons_in
from serving.word_problems.aligner.stories.kinds import Kind, Kinds
from serving.word_problems.aligner.stories.questions import FIND, Measure, pricing, read_questions
from serving.word_problems.aligner.stories.story import Story, stems
from serving.word_problems.aligner.tokens import Token, expect, require
from serving.word_problems.setup import Domain, Family

_COUNT = "(@plain|@weight|@volume|@length|a|an)"
_NAME = "of? @adjective* (@label 's?)+ (of @label+)?"
_ITEM = f"{_COUNT} {_NAME}"
_BUNDLE = f"{_ITEM} ((,|and|, and|plus) {_ITEM})+"
CUE = _BUNDLE
_ANOTHER_VISIT = (
    "(returned|returns|(went|goes|came) back) (<when: later|the (next|following) @in_time>)? and &(@buy)"
)
_FURTHER = "(more|additional)"
_HOLDS = "(~contain|~provide|~carry|~hold|~seat|~weigh|@have)"
_PAID = f"@price|@buy|@whole|@takings|for|~come|~collect|~earn|~make|~bill|~take|&(@verb) {_HOLDS}"
_HARMLESS = (
    "@price|@takings|amount|plus|@date|(the|that) (next|following|same) (@in_time|@date)|(last|this|next) (week|month)"
    "|the same (@price|@place|@kindword)|(another|a second|the first|the second|one) (order|purchase"
    "|@person|@place|@in_time|@date)"
    "|later|but|@kindword|the same @label+ @place|(a|one) @in_time later|^ last @date|@money ,? <it: or> @bare"
    "|@pronoun <it: also> (@buy|@sell)|@possessive <it: neighbor|neighbour> @buy|the next (customer|day)"
    "|@time later|the <it: same> prices|another <it: time>|the (first|second|other) &(@place|@person)"
)
_VERBS = ("buy", "sell", "gain", "offer", "attend")


class _Purchases:
    def __init__(self, story: Story) -> None:
        self.story, self.ledger = story, story.ledger
        self.comparisons = comparisons_in(story)
        compared = {token for comparison in self.comparisons for token in comparison.clause}
        self.tagged = self._tagged_price()
        compared |= set(self.tagged["tag"]) if self.tagged else set()
        self.sums = [token for token in self._totals() if token not in compared]
        expect(self.sums, "no purchase has a total")
        require(len({token.unit for token in self.sums}) == 1, "the totals are in different units")
        self.noun = stems(word for paid in self.sums if "bare" in paid for word in story.noun_after(paid))
        require(len(self.noun) == ("bare" in self.sums[0]), "the totals count different things")
        story.claim("<it: @n2> (orders|purchases|customers|families|groups)")
        compared |= self.ledger.claimed
        told = [Span(t for t in s if t in story.told and t not in compared) for s in story.sentences]
        self.bundles = [bundle for sentence in told for bundle in self._bundles(sentence)]
        self.packaging: dict[Kind, tuple[Unit | None, set[str]]] = {}
        self.kinds = self._kinds(max(self.bundles, key=len, default=[]))

    def _tagged_price(self) -> Hit | None:
        """The price of the last thing in "3 mugs and a pen that cost $2", if the next sentence has the total."""
        hit = self.story.told.find(
            f"and (a|an|one) <name: {_NAME}> <tag: (that|which) ~cost <price: @money>>"
        )
        if hit is None or self.story.after(hit["price"][0]):
            return None
        sums = self.story.told.tagged("money")
        return hit if len(sums) == 2 and sums[0] in hit["price"] and not sums[0].per else None

    def _totals(self) -> list[Token]:
        held = self.story.told.find_all(f"{_ITEM} together? can? {_HOLDS} (a total of)? <sum: @weight|@bare>")
        weighed = self.story.told.find_all(f"weight of {_BUNDLE} @be <sum: @weight>")
        return self.story.told.tagged("money") or [hit["sum"][0] for hit in (*held, *weighed)]

    def _bundles(self, span: Span) -> list[list[Hit]]:
        """Each list of things with their counts. One thing alone needs a number, or a price of its own."""
        span = span.without("(at|in) (a|an) @label* @place")
        hits = span.find_all(f"{_BUNDLE}|!(a|an|one) {_ITEM}|(a|an|one) {_NAME} &(~cost @money)")
        return [
            list(hit.tokens.find_all(f"<count: {_COUNT}> <name: {_NAME}>"))
            for hit in hits
            if hit.tokens[0] not in self.sums and (hit.tokens.tagged("q") or "person" not in hit.tokens[-1])
        ]

    def _kinds(self, items: Sequence[Hit]) -> Kinds:
        expect(len(items) > 1, "no purchase has two things")
        names = [stems(item["name"]) for item in items]
        shared = {word for word in set().union(*names) if sum(word in name for name in names) > 1}
        kinds = []
        for item, name in zip(items, names, strict=True):
            words = Span(item["name"][item["name"][0].word == "of" :])
            kinds.append(Kind(self.ledger.quote(words), name - shared))
            holder = words.find("<holder: @label> of")
            self.packaging[kinds[-1]] = (item["count"][0].unit, stems(holder["holder"]) if holder else set())
        if all("person" in item["name"][0] for item in items):
            shared |= {"ticket", "admission"}
        return Kinds(self.story, kinds, shared | self.noun)

    def _drops_a_quality(self, kind: Kind, name: Span) -> bool:
        """Whether "large pens" have become plain "pens". "Adult tickets" may well become "adults"."""
        return any(
            hit["quality"][0].stem in kind.words - stems(name) and hit["head"][0].stem in stems(name)
            for hit in self.story.told.find_all("<quality: @label> &(<head: @label>)")
        )

    def _cost(self, bundle: Sequence[Hit]) -> Form:
        costs = []
        for item in bundle:
            count, named = item["count"][0], self.kinds.mentioned(item["name"])
            if len(named) != 1 or self.kinds.foreign(item["name"]):
                raise self.ledger.refusal(item.tokens, "a further kind of thing is bought:")
            if len(named[0].words) > 1 and self._drops_a_quality(named[0], item["name"]):
                raise self.ledger.refusal(item.tokens, "another kind of thing may be meant by")
            unit, holder = self.packaging[named[0]]
            packed = item["name"].find("@label of")
            if (
                count.unit != unit
                or count.per
                or not holder <= stems(item["name"])
                or (packed and not holder)
            ):
                raise self.ledger.refusal(item.tokens, "the units do not agree at")
            self.story.spend(count)
            costs.append(named[0].form * (count.value if "q" in count else Fraction(1)))
        require(len(total(costs).terms) == len(costs), "one purchase names a thing twice")
        return total(costs)

    def _state_purchases(self) -> None:
        require(len(self.sums) == len(self.bundles), "the purchases and their totals do not pair up")
        marks = []
        for bundle, paid in zip(self.bundles, self.sums, strict=True):
            first, clause = bundle[0].tokens[0], self.story.clause_of(paid)
            together = paid in self.story.sentence_of(first)
            is_total = clause.find(_PAID) or (together and clause.tagged("be"))
            if paid.per or not (together or paid.start > first.start) or not is_total:
                raise self.ledger.refusal(clause, "it is unclear what was paid in")
            if clause[0].start > bundle[-1].tokens[-1].start:
                self._require_same_buyer(first, clause)
            neighbours = [
                self.story.before(first).find("@verb @det? @label+ (,|and|plus) $"),
                self.story.after(bundle[-1].tokens[-1]).find(
                    "^ (,|and|plus|with)+ @det? @label+ ($|@prep|,)"
                ),
            ]
            if extra := next(filter(None, neighbours), None):
                raise self.ledger.refusal(extra.tokens, "a further kind of thing is bought:")
            rest = Span(token for token in clause if token.start >= first.start)
            self.story.claim("to (one|another|a second|the first|the second) (customer|client|buyer)", rest)
            scope.require_no_strangers(self.kinds, rest, ["bill", "order", "purchase"])
            self.ledger.state(
                self._cost(bundle), self.story.spend(paid), [first, bundle[-1].tokens[-1], paid]
            )
            marks += sorted((first.start, paid.start))
        require(marks == sorted(marks), "the purchases and their totals do not pair up")

    def _require_same_buyer(self, first: Token, payment: Span) -> None:
        payers = stems(payment.tagged("person", "capital")) - self.kinds.covers
        if self.kinds.mentioned(payment) or not payers <= stems(self.story.sentence_of(first)):
            raise self.ledger.refusal(payment, "it is unclear what was paid in")

    def _state_comparisons(self) -> None:
        for comparison in self.comparisons:
            clause, offset = comparison.clause, comparison.offset
            measures = "@price|expensive" if "money" in self.sums[0] else _HOLDS
            alike = offset.unit == self.sums[0].unit if offset else clause.find(measures)
            if (
                not alike
                or clause.find("number|@buy|@whole|@takings|@gain")
                or not (offset or self.sums[0].unit)
            ):
                raise self.ledger.refusal(clause, "something other than one thing's value is compared in")
            require(not clause.find("the @label* @plural"), "the values compared may be totals")
            scope.require_no_strangers(self.kinds, clause)
            self.story.claim("each|per|<it: one> @label", clause)
            left, right = comparison.kinds(self.kinds)
            self._claim_packaging(clause)
            require(not offset or offset.per in (None, self.packaging[left][0]), "the units do not agree")
            self.ledger.state(*comparison.sides(left.form, right.form), clause)

    def _claim_packaging(self, span: Span) -> None:
        """A price that was given by the pound or by the box must be spoken of in the same way."""
        named = self.kinds.mentioned(span)
        for kind in named or self.kinds.all:
            unit, holder = self.packaging[kind]
            self.ledger.claim(token for token in span.tagged("unit") if token.unit == unit)
            self.ledger.claim(token for token in span.tagged("q") if token.unit == unit and token.value == 1)
            if named and not holder <= stems(span):
                raise self.ledger.refusal(span, f"the price is not for one {min(holder)} in")
        self.story.claim("<it: per|one> (@unit|@label)|each @unit", span)

    def _measure(self) -> tuple[Measure, Domain]:
        unit = self.sums[0].unit
        if "money" in self.sums[0]:
            return pricing(self.story), "amount"
        if unit:
            opening = f"how (much|heavy|many ~{unit.name})|{FIND} @of_weight"
            return Measure(opening, f"@of_weight|~{unit.name}", unit.name), "amount"
        (noun,) = self.noun
        opening = f"(how many|{FIND} number of) ~{noun}"
        return Measure(opening, "number", noun), "amount" if noun == "calorie" else "count"

    def _ask(self, measure: Measure) -> None:
        ask = self.story.asks[0]
        wanted = self._bundles(ask)
        if len(wanted) == len(self.story.asks) == 1 and any(item["count"][0].value > 1 for item in wanted[0]):
            require(ask.find(f"^ ({measure.opening})"), "the question is not about a price")
            self.story.claim(f"^ ({measure.opening})|{measure.words}", ask)
            self.ledger.ask(self._cost(wanted[0]) * measure.scale, self.ledger.quote(ask), measure.unit)
            scope.require_no_strangers(self.kinds, ask)
            return
        for ask in self.story.asks:
            self._claim_packaging(ask)
            self.story.claim("@price <it: each> of", ask)
            paired = len(self.kinds.mentioned(ask)) > 1 and len(ask.tagged("price")) < 2
            summed = ask.find("(the|'s|@possessive) @label* @plural|~spend|~pay|~earn|~make|~collect")
            if (paired and ask.find("(a|an|one) @label+ and !(of|for)") and not ask.find("each")) or (
                summed and not ask.find("each|per|one|a|an")
            ):
                raise self.ledger.refusal(ask, "one price or a total may be meant in")
        read_questions(self.kinds, measure)

    def read(self) -> None:
        measure, domain = self._measure()
        self.kinds.declare("dollar" if measure.scale > 1 else measure.unit, domain)
        self._state_purchases()
        if self.tagged:
            kind, price = self.kinds.mentioned(self.tagged["name"])[0], self.tagged["price"][0]
            require(price.unit == self.sums[0].unit, "the units do not agree")
            self.ledger.state(kind.form, self.story.spend(price), [*self.tagged["name"], price])
        self._state_comparisons()
        self._ask(measure)
        coherence.require_one_place(self.story, self.story.sentences)
        groups = set().union(
            *(coherence.verb_groups(self.story.sentence_of(b[0].tokens[0])) for b in self.bundles)
        )
        to_customers = self.story.told.find("@sell _* to _{1,2} customer _* customer @buy")
        require(to_customers or not {"buy", "sell"} <= groups, "the text mixes buying and selling")
        for clause in self.story.clauses:
            is_fact = clause.find(f"@q|{_ITEM}") or any(clause is other.clause for other in self.comparisons)
            if not is_fact and clause[0].start > self.sums[0].start and clause.find("!(@price) @verb|@aux"):
                raise self.ledger.refusal(clause, "something else happens:")
        for sentence in self.story.sentences:
            self.ledger.claim(token for token in sentence[:1] if "time" in token and token.value == 1)
        for hit in self.story.told.find_all("(at|from) the <it: same> <name: @label+>"):
            self.ledger.claim(hit["it"] if stems(hit["name"]) <= stems(self.story.sentences[0]) else ())
        audit.audit(self.story, f"{_HARMLESS}|{measure.words}", _VERBS, self.kinds)


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    expect(
        any(token.value > 1 for token in whole.tagged("bare", "weight", "volume", "length")),
        "nothing is counted",
    )
    # In "later she buys 2 more bats and 5 more balls for $65", nothing is compared.
    again = f"<kept: @buy @bare> {_FURTHER} <first: @label+ and @bare> {_FURTHER}? &(@label+ for @money)"
    sentences = [s.rewrite(again, lambda hit: [*hit["kept"], *hit["first"]]) for s in sentences]
    sentences = [s.rewrite(_ANOTHER_VISIT, lambda hit: hit["when"]) for s in sentences]
    _Purchases(Story(sentences, ledger)).read()
    return "two_purchases"
