"""Count and value: kinds with a known value each, and totals of how many there are and what they come to."""

from collections.abc import Sequence
from itertools import pairwise

from serving.word_problems.aligner.counting import counts, events, setting, times, valuing
from serving.word_problems.aligner.counting.cast import Cast, Kind, name_after
from serving.word_problems.aligner.counting.comparisons import Comparison
from serving.word_problems.aligner.counting.events import deeds_in
from serving.word_problems.aligner.counting.questions import counting, measuring, read_questions
from serving.word_problems.aligner.counting.story import Story
from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.forms import total
from serving.word_problems.aligner.lexicon import FACTS
from serving.word_problems.aligner.names import names_in, stems
from serving.word_problems.aligner.tokens import Token, require

_HARMLESS = (
    "@price|@takings|number|numbers|attendance|amount|sum|either|~add to|~equal|~leg|feet|any combination"
    "|<it: all> (of? (@det|which|them)|@label|@q|in|on|from|either|other|@be)|only &(@prep? @label+ (and|,|or))"
    "|daily &(@price)|annual &(@place)|among &(the? @label+ and)|both &(@label+ and)|on <it: postage>|own $"
    "|^ <it: after> (selling|filling|buying|serving|making|washing) @bare"
    "|(~work|@money _?) <it: as> (a|an) @label|(@possessive|in) change|@money <it: but>|<it: but> _{1,4} @money"
)
_KINDS_COUNTED = "<it: @n2|@n3> @adjective* @label? @kindword"
_PER_THING = "^ @label? (each|apiece|per @label|(a|an) @label !(of)|for (each|every|a|an|one) @label)"
_SUMMED = "@whole|@takings|@gain|@have|@buy|@price|@sum|@stative|@parting|for|in|~add|~come|sum|there"
_RATE_ASKED = "(@price|@stative|@have|at|for|@be|~pay|with|the) <rate: @q> <noun: @label?>"
_PEOPLE = frozenset({"seat", "place", "passenger"})


def measure_of(story: Story, quantity: Token) -> str:
    """What a quantity is a number of. A bare one takes the noun of the one before, as in "and cows have 4"."""
    if quantity.unit:
        return "leg" if quantity.unit.name == "foot" and not quantity.per else quantity.unit.name
    if name := name_after(story, quantity):
        are_people = "person" in name[-1] or (name[-1].stem in _PEOPLE and story.told.find("@bare @person"))
        return "person" if are_people else name[-1].stem
    chunk = story.chunk_of(quantity)
    if named := chunk.before(quantity).find("number of <name: @label+>"):
        return names_in(named["name"])[0][-1].stem
    if chunk.find("(~seat|~sleep|~accommodate) @bare each? $") and story.told.find("@bare @person"):
        return "person"
    earlier = story.before(quantity).tagged("bare")
    return measure_of(story, earlier[-1]) if earlier and chunk.find("(@have|@verb|worth) @q each? $") else ""


def value_measure(story: Story) -> str:
    """What the kinds are valued in, if the story values them at all."""
    measures = [measure_of(story, quantity) for quantity in story.ledger.unclaimed(story.told.tagged("q"))]
    valued = {token.stem: token.word for token in story.whole.tagged("valued")}
    measures += valued.values()
    common = [FACTS[stem][0] for stem in stems(story.whole) if stem in FACTS]
    if story.hits("@money (@more|@less)") and common.count("dollar") < 2:
        return ""
    likely = [m for m in measures if m and (measures.count(m) > 2 or common.count(m) > 1)]
    likely.sort(key=lambda measure: measure != "dollar")
    if not likely and story.whole.find("@money _+ @money") and story.told.find("!(@n2|@n1) @bare @label"):
        return "dollar" if measures.count("dollar") > 1 else ""
    return likely[0] if likely else "dollar" if common.count("dollar") > 1 else ""


class _Tally:
    def __init__(self, story: Story, comparisons: Sequence[Comparison], measure: str) -> None:
        self.story, self.ledger = story, story.ledger
        self.comparisons, self.measure = comparisons, measure
        story.claim(f"{_KINDS_COUNTED}|(at|in|on|during) <it: one> @label* @place")
        for sentence in story.sentences:
            story.claim("^ (on|during) <it: one> @label &(,|@pronoun)", sentence)
        story.claim("@label <it: one> !(@label|@unit|@date)")
        times.require_one_occasion(story)
        self.rates, self.value = self._rates_and_total()
        pers = {rate.per for rate in self.rates} - {None}
        require(len(pers) < 2, "the rates are in different units")
        self.per = pers.pop() if pers else None
        others = (story.after(rate) for rate in self.rates if self.per and not rate.per)
        require(not any(after.find("^ (a|an|per) _") for after in others), "the rates' units differ")
        self.facts: list[Span] = []
        self.count: Span | None = None
        self.cast, self.worth = self._kinds()
        require(not (self.value and self.value.per), "the total is a rate")

    def _open(self) -> list[Token]:
        return self.ledger.unclaimed(self.story.told.tagged("q"))

    def _is_per_thing(self, value: Token) -> bool:
        return bool(
            self.story.after(value).find(_PER_THING) or self.story.chunk_of(value).find("^ (each|every)")
        )

    def _rates_and_total(self) -> tuple[list[Token], Token | None]:
        values = [quantity for quantity in self._open() if measure_of(self.story, quantity) == self.measure]
        largest = max(values, key=lambda value: value.value, default=None)
        if largest is None or len(values) == 2:
            return values, None
        clause = self.story.clause_of(largest)

        is_summed = "money" not in largest or clause.find(_SUMMED)
        if not is_summed or self._is_per_thing(largest):
            return values, None
        return [value for value in values if value is not largest], largest

    def _kinds(self) -> tuple[Cast, valuing.Worth]:
        story = self.story
        if not self.rates:
            values = [token for token in story.whole.tagged("valued") if token.word == self.measure]
            return (
                valuing.kinds_named_by_value(story, values)
                if values
                else valuing.known_kinds(story, self.measure)
            )
        require(1 < len(self.rates) == len({rate.value for rate in self.rates}), "the rates are unclear")
        nouns = [name_after(story, rate) if "bare" in rate else Span() for rate in self.rates]
        require(
            all(len(noun) < 2 or stems(noun) == stems(nouns[0]) for noun in nouns),
            "the rates count different things",
        )
        cast, worth = valuing.priced_kinds(story, self.rates, nouns, self.measure)
        for rate, noun in zip(self.rates, nouns, strict=True):
            chunk = story.chunk_of(rate)
            self.ledger.claim([rate, *noun, *chunk.tagged("partition")])
            story.claim("each|every|apiece|per|<it: one> @label|rate|average|averages|only &(@money)", chunk)
        between = story.after(self.rates[0])
        story.claim("or", between.before(self.rates[-1]) if self.rates[-1] in between else Span())
        groups = [deeds_in(story.chunk_of(rate)) & {"buy", "sell"} for rate in self.rates]
        groups += [{"sell"} for rate in self.rates if story.chunk_of(rate).tagged("sell")]
        require(len(set().union(*groups)) < 2, "one is bought and one sold")
        return cast, worth

    def _require_about_all(self, quantity: Token) -> Span:
        clause = self.story.clause_of(quantity)
        rated = {token for rate in self.rates for token in self.story.chunk_of(rate)}
        own = Span(token for token in clause if token not in rated or token in self.story.chunk_of(quantity))
        is_narrowed = own.find("to &(@plural) @person|@bare @label+ and @plural") and not self.cast.mentioned(
            own
        )
        if is_narrowed or (self.cast.mentioned(own) and not self.cast.is_listing(own)):
            raise self.ledger.refusal(clause, "a total is given for only some of the kinds")
        self.facts.append(own)
        return own

    def _state_one_kind(self, count: Token) -> bool:
        kind, clause = setting.sole_kind(self.cast, count), self.story.clause_of(count)
        if kind is None or self.value is None or count.unit != self.per or self.comparisons:
            return False
        verbs = {token.stem for token in clause.tagged("verb")}
        if not verbs <= {token.stem for token in self.story.clause_of(self.value).tagged("verb")}:
            return False
        self.ledger.state(kind.form, self.story.spend(count), clause)
        self.facts.append(clause)
        return True

    def _state_count(self, count: Token) -> None:
        is_share = count.among("multiple", "fraction") and not count.unit
        if count.unit != self.per or is_share or (count.per and count.per.name != "week"):
            raise self.ledger.refusal([count])
        counts.accept_counted_noun(self.cast, count, self.rates)
        self.count = self._require_about_all(count)
        is_attempted = self.measure == "point" and self.count.find("(~take|~try|~attempt|~shoot) @bare")
        require(not is_attempted, "not every attempt need score")
        self.ledger.state(total(kind.form for kind in self.cast.all), self.story.spend(count), self.count)

    def _state_value(self, value: Token) -> None:
        clause = self._require_about_all(value)
        require(
            not clause.find(
                "@buy with @money|~keep @money|^ if? the (fee|fare|charge) @be|@price (was|is) @money $"
            )
            or clause.find("@whole|value|worth"),
            "the sum may not be the whole total",
        )
        if "bare" in value:
            name = name_after(self.story, value)
            require(len(name) < 2, "the total counts something else")
            self.ledger.claim(name)
        worth = total(kind.form * self.worth[kind] for kind in self.cast.all)
        values = self.rates or self.story.told.tagged("valued")
        self.ledger.state(worth, self.story.spend(value), clause, values)
        self._assume(clause)

    def _assume(self, total: Span) -> None:
        self.ledger.assume("only_these_kinds")
        if self.measure == "person":
            self.ledger.assume("full")
        if self.measure != "dollar" or not self.rates:
            return
        if self.cast.are_people and not self.per:
            self.ledger.assume("one_each")
        if not all(rate.per or self._is_per_thing(rate) for rate in self.rates):
            self.ledger.assume("price_of_each")
        if total.tagged("gain", "takings") and not total.tagged("sell"):
            self.ledger.assume("same_seller")

    def _pairs(self, comparison: Comparison) -> list[tuple[Kind, Kind]]:
        """ "The same number of each" makes every kind equal to the next."""
        clause, cast = comparison.clause, self.cast
        is_each = comparison.pivot.word == "each" and not cast.mentioned(clause)
        if is_each:
            self.ledger.claim([comparison.pivot])
        return list(pairwise(cast.all)) if is_each else [comparison.kinds(cast)]

    def _state_comparison(self, comparison: Comparison) -> None:
        clause, offset = comparison.clause, comparison.offset
        other_measure = clause.find("@of_money|~earn|@of_age|@of_weight|@of_speed") or (
            not self.per and clause.find("much|@of_length|~spend|~pay")
        )
        if (
            other_measure
            or (offset and offset.unit != self.per)
            or self.measure in stems(clause) - self.cast.covers
        ):
            raise self.ledger.refusal(clause, "something other than the number of things is compared")
        for left, right in self._pairs(comparison):
            self.ledger.state(*comparison.sides(left.form, right.form), clause)
        self.facts.append(clause)

    def _require_one_event(self) -> None:
        cast = self.cast
        values = [fact for fact in self.facts if self.value in fact and fact != self.count]
        if cast.are_given or cast.shared == {"bill"}:
            sort = "known"
        elif cast.are_people and self.per:
            sort = "staffed"
        elif self.per or self.measure != "dollar":
            sort = "measured" if self.per else "loaded"
        else:
            sort = "visited" if "person" in cast.covers else "priced"
        rates = [self.story.chunk_of(rate) for rate in self.rates]
        events.require_one_event(
            cast, [fact for fact in self.facts if fact not in values], values, rates, sort
        )

    def _mark_rates_in_questions(self) -> None:
        """In "how many cost $5", the rate names its kind."""
        by_worth = {} if self.cast.are_given else {worth: kind for kind, worth in self.worth.items()}
        for hit in (hit for ask in self.story.asks for hit in ask.find_all(_RATE_ASKED)):
            rate = hit["rate"][0]
            if rate.value in by_worth and measure_of(self.story, rate) == self.measure:
                self.cast.mention(rate, by_worth[rate.value])
                self.ledger.claim([*hit["noun"], *hit.tokens.tagged("price")])

    def _count(self) -> Token | None:
        """The one number that is left, once those that only count the kinds ("two jobs") are set aside."""
        story, size = self.story, len(self.cast.all)
        for hit in story.hits(_KINDS_COUNTED):
            require(hit["it"][0].value == size, "the text has a kind of thing that it does not name")
        for hit in story.hits(f"(the|these|are|@have|~work|^) <echo: @n{size} @label? @plural>"):
            is_general = hit["echo"][-1].stem in self.cast.shared | {"item", "job"}
            if is_general and (self.comparisons or len(self._open()) > 2):
                self.ledger.claim(hit["echo"])
        numbers = [number for number in self._open() if number is not self.value]
        if len(numbers) > 1:
            raise self.ledger.refusal(numbers[-1:])
        return numbers[0] if numbers else None

    def read(self) -> None:
        story, cast = self.story, self.cast
        count = self._count()
        unit = self.per.name if self.per else ""
        if self.per:
            cast.declare(
                unit,
                "amount",
                lambda kind: f"{unit}s {'' if kind.label.startswith('at ') else 'for '}{kind.label}",
            )
        else:
            cast.declare("", "count", cast.counted)
        if count and not self._state_one_kind(count):
            self._state_count(count)
        if self.value:
            self._state_value(self.value)
        for comparison in self.comparisons:
            self._state_comparison(comparison)
        require(self.facts, "no total is given")
        measures = (token for token in story.told if token.stem in (self.measure, "head", "score"))
        self.ledger.claim(token for token in measures if not cast.kind_of(token))
        self._mark_rates_in_questions()
        cast.accept_sorts()
        cast.claim_mentions()
        stated = [*self.facts, *(story.chunk_of(rate) for rate in self.rates)]
        setting.claim_opening(story, stated)
        setting.require_only_scenery(cast, stated)
        read_questions(cast, measuring(unit) if self.per else counting())
        if not self.per:
            cast.require_no_share_asked()
        counts.require_packs_asked(cast, self.rates)
        setting.require_one_setting(cast, self.facts)
        times.require_one_mood(story, self.facts, are_capacities=self.measure != "dollar")
        self._require_one_event()
        if self.value and "weight" in self.value:
            story.claim("weight|weights")
        cast.place_names(is_whole=cast.are_given and self.measure != "dollar").require_one_actor()
        setting.require_known_words(story, _HARMLESS + (f"|~{unit}" if self.per else ""))


def read(story: Story, comparisons: Sequence[Comparison], measure: str) -> None:
    _Tally(story, comparisons, measure).read()
