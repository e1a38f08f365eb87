"""Purchases: bundles with known counts and known totals, and an unknown price (or weight) for each thing."""

from collections.abc import Sequence
from fractions import Fraction

from serving.word_problems.aligner.counting import market, setting
from serving.word_problems.aligner.counting.cast import Cast, Kind, name_after
from serving.word_problems.aligner.counting.comparisons import Comparison
from serving.word_problems.aligner.counting.questions import FIND, Measure, pricing, read_questions
from serving.word_problems.aligner.counting.story import Story
from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.forms import Form, total
from serving.word_problems.aligner.lexicon import Unit, singular
from serving.word_problems.aligner.names import stems
from serving.word_problems.aligner.tokens import Token, require
from serving.word_problems.setup import Domain

_MEASURED = "!(@rate) (@weight|@volume|@length|@time)"
_WORDS = "@adjective* (@label 's?)+"
_ITEM = (
    f"(<count: @plain|a|an> <name: {_WORDS} (of the? {_WORDS})?>"
    f"|<count: {_MEASURED}> <name: (of|as|in|at|on)? @det? {_WORDS}>)"
)
_ANY_ITEM = f"((@plain|a|an) {_WORDS} (of the? {_WORDS})?|{_MEASURED} (of|as|in|at|on)? @det? {_WORDS})"
BUNDLE = f"{_ANY_ITEM} (, {_ANY_ITEM})* (,? (and|plus) {_ANY_ITEM})+"
_PAID = "(@price|@buy|@whole|@takings|@sum|for|~come|@gain|~bill|@be|~amount|~run) (!(@have|with|another) _){0,4} $"
_HELD = "(@verb|@have|with|@be|of|for) (a total of|exactly)? $"
_VENUE = "^ (at|in|on|during|for) (a|an|one) (@label* (@place|@date|@in_time)|@label+ &(,))"
# Purchases differ in their buyers and their times, so words of time and order are harmless.
_HARMLESS = (
    "@price|@takings|amount|plus|but|@date|@in_time|@money ,? <it: or> @bare"
    "|the <it: same> @adjective* (@label|@price|@kindword|@in_time|@date)|(after|before|when) !(@q)"
    "|later|earlier|following|previous|then|also|next|last|again|now|ago|neighbor|neighbour"
    "|first|second|third|another|other|(on|at|in|for|^) <it: @role>"
)
_NO_COUNTS = (
    "<it: one> @label* (@person|@place|@sum|@in_time|table)"
    "|^ <it: @time> (later|earlier|,|@det|@pronoun|@capital)"
)


def _items(span: Span) -> list[Hit]:
    return list(span.find_all(_ITEM))


def _tokens(bundle: Sequence[Hit]) -> Span:
    return Span(token for item in bundle for token in item.tokens)


class _Purchases:
    def __init__(self, story: Story, comparisons: Sequence[Comparison]) -> None:
        self.story, self.ledger, self.comparisons = story, story.ledger, comparisons
        told = set(story.told) - {token for comparison in comparisons for token in comparison.clause}
        stretches = [Span(token for token in sentence if token in told) for sentence in story.sentences]
        lists = [
            _items(hit.tokens)
            for stretch in stretches
            for hit in stretch.without(_VENUE).find_all(BUNDLE)
            if hit.tokens.tagged("q") or (stretch.tagged("money") and "person" not in hit.tokens[-1])
        ]
        require(lists, "no purchase has two things")
        self.packaging: dict[Kind, tuple[Unit | None, set[str]]] = {}
        self.cast = self._cast(max(lists, key=len))
        listed = {token for items in lists for item in items for token in item.tokens}
        alone = [item for stretch in stretches for item in _items(stretch) if item.tokens[0] not in listed]
        singles = [[item] for item in alone if self._is_bought_alone(item)]
        self.bundles = sorted([*lists, *singles], key=lambda items: items[0].tokens[0].start)
        self.sums = self._sums()
        nouns = [name for paid in self.sums if "bare" in paid and (name := name_after(story, paid))]
        self.noun = {"person" if "person" in noun[-1] else noun[-1].stem for noun in nouns}
        are_alike = len({frozenset(stems(noun)) for noun in nouns}) == ("bare" in self.sums[0])
        require(are_alike, "the totals count different things")
        self.cast.covers |= self.noun | stems(token for noun in nouns for token in noun)

    def _is_bought_alone(self, item: Hit) -> bool:
        is_priced = Span(item.span[item.end :]).find("^ (~cost|@be|@sell for|~weigh) @q")
        return bool(self.cast.mentioned(item["name"]) and (item["count"][0].value > 1 or is_priced))

    def _sums(self) -> list[Token]:
        """The quantities that are no counts of things, no times, and no count of the buyers."""
        story = self.story
        counts = {item["count"][0] for items in self.bundles for item in items}
        first = story.clause_of(self.bundles[0][0].tokens[0])[0]
        scene = Span(token for token in story.told if token.start < first.start)
        story.claim("<it: @n2> @adjective* @label? (@kindword|@plural)", scene)
        for sentence in story.sentences:
            story.claim(_NO_COUNTS, Span(token for token in sentence if token not in counts))
        days = (time for time in story.told.tagged("time") if time.value == 1 and time not in counts)
        self.ledger.claim(day for day in days if not story.before(day).find("for $"))
        sums = [
            quantity for quantity in self.ledger.unclaimed(story.told.tagged("q")) if quantity not in counts
        ]
        require(len(sums) == len(self.bundles), "the purchases and their totals do not pair up")
        require(
            {(paid.unit, paid.per) for paid in sums} == {(sums[0].unit, None)}, "the totals' units differ"
        )
        return sums

    def _cast(self, items: Sequence[Hit]) -> Cast:
        names = [stems(item["name"]) for item in items]
        require(all(not a <= b for a in names for b in names if a is not b), "the names overlap")
        shared = {word for word in set().union(*names) if sum(word in name for name in names) > 1}
        kinds = []
        for item, name in zip(items, names, strict=True):
            words = item["name"].without("^ @prep @det?")
            holder = words.find("<holder: @label> of")
            held = stems(holder["holder"]) if holder else set()
            kinds.append(Kind(name - shared, label=self._one(words, is_measured=bool(item["count"][0].unit))))
            self.packaging[kinds[-1]] = (item["count"][0].unit, held)
        if all("person" in item["name"][0] for item in items):
            shared |= {"ticket", "admission"}
        return Cast(
            self.story,
            kinds,
            shared.union(*(held for _, held in self.packaging.values()))
            - {w for k in kinds for w in k.words},
        )

    def _one(self, name: Span, *, is_measured: bool) -> str:
        """The name in the singular: "bottle of juice" for "bottles of juice"."""
        words = self.ledger.wording(name.without("@adjective")).split()
        head = words.index("of") - 1 if "of" in words else len(words) - 1
        if not is_measured and words[head].lower() != singular(words[head].lower()):
            words[head] = singular(words[head].lower())
        return " ".join(words)

    def _describe(self, kind: Kind) -> str:
        unit, paid = self.packaging[kind][0], self.sums[0]
        what = "price" if "money" in paid else paid.unit.dimension if paid.unit else f"{min(self.noun)} count"
        return f"{what} of one {f'{unit.name} of ' if unit else ''}{kind.label}"

    def _cost(self, bundle: Sequence[Hit]) -> Form:
        costs = []
        for item in bundle:
            count, named = item["count"][0], self.cast.mentioned(item["name"])
            if len(named) != 1 or self.cast.foreign(item["name"]):
                raise self.ledger.refusal(item.tokens, "a further kind of thing is bought")
            unit, holder = self.packaging[named[0]]
            packed = item["name"].find("<holder: @label> of")
            if count.unit != unit or not holder <= stems(item["name"]) or (packed and not holder):
                raise self.ledger.refusal(item.tokens, "the units do not agree")
            self.story.spend(count)
            self.ledger.claim(item["name"])
            costs.append(named[0].form * (count.value if "q" in count else Fraction(1)))
        require(len(total(costs).terms) == len(costs), "one purchase names a thing twice")
        return total(costs)

    def _state_purchases(self) -> None:
        marks = []
        costs = [self._cost(bundle) for bundle in self.bundles]
        for bundle, cost, paid in zip(self.bundles, costs, self.sums, strict=True):
            first, chunk = bundle[0].tokens[0], self.story.chunk_of(paid)
            together = paid in self.story.sentence_of(first)
            cued = chunk.before(paid).find(_PAID if "money" in paid else _HELD)
            follows = chunk.after(paid).find("^ (for|@be (@buy|@gain|~charge)|@buy|will buy)")
            if (
                not (together or paid.start > first.start)
                or not (cued or follows)
                or chunk.find("~save|@have @money|(~offer|~budget|~borrow|~owe|~bid|~allot|~allow) _? @money")
            ):
                raise self.ledger.refusal(chunk, "it is unclear what was paid")
            market.require_nothing_else_bought(self.cast, _tokens(bundle), paid)
            stated = [first, bundle[-1].tokens[-1], paid] if together else self.story.sentence_of(first)
            self.ledger.state(cost, self.story.spend(paid), stated, [paid])
            marks += sorted((first.start, paid.start))
        require(marks == sorted(marks), "the purchases and their totals do not pair up")

    def _state_comparisons(self) -> None:
        for comparison in self.comparisons:
            clause, offset = comparison.clause, comparison.offset
            measures = "@price|expensive" if "money" in self.sums[0] else "@stative|@have"
            has_unit = offset.unit == self.sums[0].unit if offset else clause.find(measures)
            alike = has_unit and (self.sums[0].unit or stems(clause) & self.noun)
            if (
                not alike
                or clause.find("number|@buy|@whole|@takings|@gain|the @label* @plural|@date|last|ago|used to")
                or self.cast.foreign(clause)
            ):
                raise self.ledger.refusal(clause, "something other than one thing's value is compared")
            self.story.claim("each|per|<it: one> @label", clause)
            left, right = comparison.kinds(self.cast)
            self._claim_packaging(clause)
            require(not offset or offset.per in (None, self.packaging[left][0]), "the units do not agree")
            self.ledger.state(*comparison.sides(left.form, right.form), clause)

    def _claim_packaging(self, span: Span) -> None:
        """A price that was given by the pound or by the box must be spoken of in the same way."""
        named = self.cast.mentioned(span)
        for kind in named or self.cast.all:
            unit, holder = self.packaging[kind]
            self.ledger.claim(token for token in span.tagged("unit") if token.unit == unit)
            self.ledger.claim(token for token in span.tagged("q") if token.unit == unit and token.value == 1)
            if named and not holder <= stems(span):
                raise self.ledger.refusal(span, f"the price is not for one {min(holder)}")
            if unit and not any(token.unit == unit or token.per == unit for token in span):
                require(not span.find("(a|an|@n1|per) @label"), f"the price is not for one {unit.name}")
        self.story.claim("<it: per|one> (@unit|@label)|each @unit", span)

    def _measure(self) -> tuple[Measure, Domain]:
        unit = self.sums[0].unit
        if "money" in self.sums[0]:
            measure = pricing(self.story)
            opening = f"{measure.opening}|{FIND} (unit|individual)? @price|what (does|do|did) &(_+ ~charge)"
            return Measure(opening, measure.words, measure.unit, measure.scale), "amount"
        if unit:
            own, named = f"@of_{unit.dimension}", f"~{unit.name}"
            opening = f"how (much|many {named}|&(@degree) {own})|{FIND} ({own}|~capacity|number of {named})"
            return Measure(opening, f"{own}|{named}|<it: one> @label", unit.name), "amount"
        (noun,) = self.noun
        counted = "@person" if noun == "person" else f"~{noun}"
        opening = f"(how many|{FIND} number of) {counted}|{FIND} ~capacity"
        return Measure(opening, "number|<it: one> @label", noun), "amount" if noun == "calorie" else "count"

    def _ask(self, measure: Measure) -> None:
        story, ask = self.story, self.story.asks[0]
        wanted = _items(hit.tokens) if (hit := ask.find(f"{BUNDLE}|{_ANY_ITEM}")) else []
        if len(story.asks) == 1 and any(item["count"][0].value > 1 for item in wanted):
            require(ask.find(f"^ ({measure.opening})"), "the question is not about a price")
            story.claim(f"^ ({measure.opening})|{measure.words}", ask)
            label = f"total for {self.ledger.quote(_tokens(wanted))}"
            self.ledger.ask(self._cost(wanted) * measure.scale, ask, label, measure.unit)
            require(not self.ledger.unclaimed(ask.tagged("label")), "the question speaks of something else")
            return
        for ask in story.asks:
            self._claim_packaging(ask)
            story.claim("@price <it: each> of|as &((a|an) @person)", ask)
            if ask.find("each ((~spend|~pay) $|purchase|order|bill)") and not self.cast.are_people:
                raise self.ledger.refusal(ask, "one price or a total may be meant")
            paired = len(self.cast.mentioned(ask)) > 1 and len(ask.tagged("price", "of_weight")) < 2
            summed = ask.find("(the|'s|@possessive) @label* @plural|~spend|~pay|~earn|~make|~collect")
            if (
                paired
                and ask.find("(a|an|one|@unit|@q) (of? @label)+ and !(of|for)")
                and not ask.find("each|respectively|together|@whole")
            ) or (summed and not ask.find("each|per|one|a|an")):
                raise self.ledger.refusal(ask, "one price or a total may be meant")
        self.cast.accept_sorts()
        self.cast.covers |= {"capacity", "wage"}
        read_questions(self.cast, measure, are_unit_values=True)

    def read(self) -> None:
        measure, domain = self._measure()
        unit = "dollar" if measure.scale > 1 else measure.unit
        for kind in self.cast.all:
            per = self.packaging[kind][0] if domain == "amount" else None
            kind.form = self.ledger.unknown(
                self._describe(kind), f"{unit} per {per.name}" if per else unit, domain
            )
        self._state_purchases()
        self._state_comparisons()
        self._ask(measure)
        pivots = [comparison.pivot for comparison in self.comparisons]
        self.story.claim(_HARMLESS, self.story.told)
        market.require_one_market(self.cast, [_tokens(bundle) for bundle in self.bundles], self.sums, pivots)
        if "money" in self.sums[0]:
            self.ledger.assume("price_together")
            self.ledger.assume("same_prices")
        setting.require_known_words(self.story, f"@price|amount|{measure.words}|as &((a|an) @person)")


def read(story: Story, comparisons: Sequence[Comparison]) -> None:
    _Purchases(story, comparisons).read()
