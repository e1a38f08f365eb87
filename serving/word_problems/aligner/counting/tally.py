"""Count and value: kinds with a known value each, and totals of how many there are and what they come to."""

from collections.abc import Sequence

from serving.word_problems.aligner.counting import setting, times, valuing
from serving.word_problems.aligner.counting.cast import Cast, name_after, names_in
from serving.word_problems.aligner.counting.deeds import deeds_in, deeds_of
from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.forms import total
from serving.word_problems.aligner.lexicon import FACTS
from serving.word_problems.aligner.stories.comparisons import Comparison
from serving.word_problems.aligner.stories.questions import counting, measuring, read_questions
from serving.word_problems.aligner.stories.story import Story, stems
from serving.word_problems.aligner.tokens import Token, require

_HARMLESS = (
    "@price|@takings|@of_count|amount|sum|<it: all> (of? (@det|which|them)|@label|@q|in|from|either|@be)"
    "|only &(@prep? @label+ (and|,|or))|either|~add to|daily &(@price)|any combination|annual &(@place)"
    "|among &(the? @label+ and)|on <it: postage>|~work <it: as> (a|an)|@money _? <it: as> (a|an) @person"
    "|(@possessive|in) change|~equal|~leg|feet|both &(@label+ and)|@money <it: but>|<it: but> _{1,4} @money"
)
_KINDS_COUNTED = "<it: @n2|@n3> @adjective* @kindword"
_PER_THING = "^ @label? (each|apiece|per @label|(a|an) @label !(of)|for (each|every|a|an|one) @label)"
_SUMMED = "@whole|@takings|@gain|@have|@buy|@price|@sum|for|in|~add|~amount|~come|~contain|~equal|sum|there|@stative|@parting"
_PEOPLE = frozenset({"seat", "place", "passenger"})
_PERIODS = {"hour": "hourly", "day": "daily", "week": "weekly", "month": "monthly", "year": "yearly"}
_TRADE = frozenset({"buy", "sell", "attend", "gain"})
_OTHER_EVENT = "the facts and the question speak of different events"


def measure_of(story: Story, quantity: Token) -> str:
    """What a quantity is a number of. A bare one takes the noun of the one before, as in "and cows have 4"."""
    if quantity.unit:
        return "leg" if quantity.unit.name == "foot" and not quantity.per else quantity.unit.name
    if name := name_after(story, quantity):
        return (
            "person"
            if "person" in name[-1] or name[-1].stem in _PEOPLE and story.told.find("@bare @person")
            else name[-1].stem
        )
    chunk = story.chunk_of(quantity)
    if named := chunk.before(quantity).find("number of <name: @label+>"):
        return names_in(named["name"])[0][-1].stem
    if chunk.find("~score (@be|of)? (a total of)? @bare"):
        return "point"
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
    def __init__(
        self, story: Story, comparisons: Sequence[Comparison], measure: str, *, is_exhausted: bool
    ) -> None:
        self.is_exhausted = is_exhausted
        self.story, self.ledger = story, story.ledger
        self.comparisons, self.measure = comparisons, measure
        story.claim(f"{_KINDS_COUNTED}|(at|in|on|during) <it: one> @label* @place")
        story.claim("@label <it: one> !(@label|@unit|@date)|@tariff")
        story.claim("(per|a|each) night")
        times.require_one_occasion(story)
        self.rates, self.value = self._rates_and_total()
        pers = {rate.per for rate in self.rates} - {None}
        require(len(pers) < 2, "the rates are in different units")
        self.per = pers.pop() if pers else None
        self.facts: list[Span] = []
        self.count: Span | None = None
        self.is_priced = bool(self.rates or story.whole.tagged("valued"))
        self.cast, self.worth = self._kinds()
        self._settle_period()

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
        is_periodic = largest.per or self.story.after(largest).find("^ each @in_time")
        is_summed = "money" not in largest or clause.find(
            "@whole|payroll|@takings" if is_periodic else _SUMMED
        )
        if not is_summed or (self._is_per_thing(largest) and not is_periodic):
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
        groups = [deeds_in(story.chunk_of(rate)) & {"buy", "sell"} for rate in self.rates]
        require(len(set().union(*groups)) < 2, "one is bought and one sold")
        return cast, worth

    def _settle_period(self) -> None:
        """Wages by the day, for so many people, add up to that day's payroll."""
        period = self.value.per if self.value else None
        is_timed = self.story.whole.tagged("time") or any(
            ask.find("how (long|many @label* @in_time)") for ask in self.story.asks
        )
        if self.per and self.per.dimension == "time" and not is_timed:
            own = _PERIODS.get(self.per.name, "payroll")
            named = self.story.told.find(f"payroll|each ~{self.per.name}|{own}")
            self.story.claim(f"{own}|each ~{self.per.name}")
            require(period == self.per or (named and not period), "the period of the total is unclear")
            self.per = None
        else:
            require(not period, "the total is a rate")

    def _require_about_all(self, quantity: Token) -> Span:
        clause = self.story.clause_of(quantity)
        rated = {token for rate in self.rates for token in self.story.chunk_of(rate)}
        own = Span(token for token in clause if token not in rated or token in self.story.chunk_of(quantity))
        if resumed := own.find("^ _+ , &(@bare @label+ @whole $)"):
            own = Span(own[resumed.end :])
        if self.cast.mentioned(own) and not self.cast.is_listing(own):
            raise self.ledger.refusal(clause, "a total is given for only some of the kinds in")
        self.facts.append(own)
        return own

    def _counted_noun(self, count: Token) -> Span:
        story, clause = self.story, self.story.clause_of(count)
        if not count.unit and (name := name_after(story, count)):
            return name
        if (
            named := clause.before(count).find("number of <name: @label+>")
            or story.after(count).find("^ of <name: @label+>")
            and count.unit
            and story.after(count).find("^ of <name: @label+>")
        ):
            return names_in(named["name"])[0]
        of_people = "person" in self.cast.covers and clause.find(
            "attendance|(family|group|party|crowd|audience|class) of @bare"
        )
        if not (count.unit or of_people or story.after(count).find("^ (of them|@whole $)")):
            raise self.ledger.refusal([count])
        return Span()

    def _accept_cover(self, count: Token, name: Span) -> None:
        """Takes the noun of the count for a word for all the kinds, if it can be one."""
        cast, head = self.cast, name[-1]
        if cast.mentioned(name):
            return
        first = min((token.start for token in self.story.told if cast.kind_of(token)), default=0)
        is_unnamed = all(len(kind.words) == 1 for kind in cast.all) and not cast.shared - {"ones", "one"}
        is_headless = not any(
            "plural" in token for token in self.story.told if cast.kind_of(token)
        ) and not cast.shared - {"ones", "one"}
        admits = self.measure == "dollar" and (
            "person" in cast.covers
            or any(t.stem in cast.shared for t in self.story.told.tagged("entry"))
            or bool(self.story.told.find("admission|~fare|~charge|~pay|~seat"))
        )
        said = self.story.after(count).find("^ _{1,6} (all|either|~consist|some|only) _{0,3} <first: @label>")
        fits = (
            head.stem in cast.covers
            or self.is_priced
            and (
                cast.may_cover(head)
                or (
                    admits
                    and "person" in head
                    and head.stem not in ("adult", "child", "man", "woman", "boy", "girl", "senior")
                )
                or (count.start < first and (is_headless or is_unnamed))
                or (said and cast.kind_of(said["first"][0]))
                or (
                    head.stem in stems(t for rate in self.rates for t in self.story.after(rate)[:2])
                    and head.stem in cast.shared
                )
                or (count.unit and head.stem in ("work", "labor", "time", "gas", "gasoline", "fuel"))
            )
        )
        if not fits:
            raise self.ledger.refusal([count, head], "the kinds are not counted by")
        cast.covers |= {head.stem, "person"} if "person" in head else {head.stem}
        if substance := self.story.after(head).find("^ of <what: @label+>"):
            what = names_in(substance["what"])[0]
            if not cast.mentioned(what) and (cast.may_cover(what[-1]) or is_unnamed):
                cast.covers.add(what[-1].stem)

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
        if (
            count.unit != self.per
            or count.among("multiple", "fraction")
            and not count.unit
            or (count.per and count.per.name != "week")
        ):
            raise self.ledger.refusal([count])
        if (name := self._counted_noun(count)) and "verb" not in name[0]:
            self._accept_cover(count, name)
        self.count = self._require_about_all(count)
        self.ledger.state(total(kind.form for kind in self.cast.all), self.story.spend(count), self.count)

    def _state_value(self, value: Token) -> None:
        clause = self._require_about_all(value)
        if "bare" in value:
            name = name_after(self.story, value)
            require(len(name) < 2, "the total counts something else")
            self.ledger.claim(name)
        worth = total(kind.form * self.worth[kind] for kind in self.cast.all)
        self.ledger.state(worth, self.story.spend(value), clause)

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
            raise self.ledger.refusal(clause, "something other than the number of things is compared in")
        left, right = comparison.kinds(self.cast)
        self.ledger.state(*comparison.sides(left.form, right.form), clause)
        self.facts.append(clause)

    def _require_one_herd(self, listings: Sequence[Span]) -> None:
        """Coins or animals that are had, earned or sold are different coins or animals."""

        def held(span: Span) -> set[str]:
            deeds = deeds_in(
                span.without(
                    "~save|~collect|~receive|(store|shop) @sell &(@label)|~empty|~open|~cash|~deposit|~ask"
                )
            )
            deeds = {"pay" if deed in ("buy", "use", "give", "hand") else deed for deed in deeds}
            return deeds or ({"have"} if span.find("there @be|@be there") else set())

        told = set().union(*map(held, self.facts)) | deeds_of(listings) & {"need"}
        asked = set().union(*map(held, self.story.asks))
        if self.story.told.find("~give|~hand") and not self.story.asks[0].find("@have"):
            asked, told = ({"pay" if deed == "gain" else deed for deed in deeds} for deeds in (asked, told))
        if not told:
            told = asked & deeds_of(listings)
        is_seen = (
            len(told - {"have"}) == 1
            and all(held(fact) <= told - {"have"} for fact in self.facts)
            and asked == told - {"have"}
        )
        require(
            is_seen
            or len(told | asked) < 2
            and (
                asked <= told | {"have"}
                or asked == {"gain"}
                and bool(self.story.told.find("~cash|~ask|~receive"))
            ),
            _OTHER_EVENT,
        )
        self.story.claim("~give|~hand" if told == {"pay"} else "~own")

    def _require_one_event(self, listings: Sequence[Span]) -> None:
        """What is counted, what is valued and what is asked about must be the same things in the same event."""
        story = self.story
        if not self.is_priced or self.cast.shared == {"bill"}:
            self._require_one_herd(listings)
            return
        by_visitors = "^ how many (@person+ (and (how many)? @person+)? @buy|@label* ~ticket @be @buy !(by))"
        asks = [ask for ask in story.asks if not (ask.find(by_visitors) and story.told.find("~ticket"))]
        asked = deeds_of(asks)
        counts = [fact for fact in self.facts if self.value not in fact or fact == self.count]
        counted, valued = deeds_of(counts), deeds_of(fact for fact in self.facts if fact not in counts)
        rated = deeds_of(story.chunk_of(rate) for rate in self.rates)
        traded = (asked | counted | valued) & {"have", "buy", "sell"}
        is_payroll = self.cast.are_people and any(rate.per for rate in self.rates)
        if (
            self.measure != "dollar"
            or self.is_exhausted
            or is_payroll
            or ("attend" in counted and self.cast.are_people)
        ):
            traded -= {"have"}
        require(len(traded) < 2, "the text mixes having, buying and selling")
        implied = {
            "have",
            *(
                _TRADE
                if self.measure == "dollar"
                else {
                    "use",
                    "need",
                    "gain",
                    "make",
                    "fill",
                    "take",
                    "answer",
                    "attend",
                    "buy",
                    "play",
                    "carry",
                    "rent",
                    "employ",
                }
            ),
        }
        implied |= (
            {"use", "swim", "skate", "ride", "fly", "travel", "see"}
            if "person" in self.cast.covers
            else set()
        )
        implied |= {"serve"} if self.measure == "dollar" else set()
        implied |= {"use", "consume", "work", "buy", "drive"} if self.per else set()
        implied |= {"employ", "work"} if self.cast.are_people else set()
        implied |= {word for kind in self.cast.all for word in kind.words}
        require(
            asked <= implied | counted | valued | rated | deeds_of(listings) | deeds_of(story.sentences[:1]),
            _OTHER_EVENT,
        )
        together = len({story.sentence_of(fact[0]) for fact in self.facts}) == 1
        require(
            counted <= implied | asked | rated
            or together
            or self.is_exhausted
            or asked <= {"have"}
            or ("attend" in asked and counted <= {"take", "carry", "bring", "lead", "draw", "serve"}),
            _OTHER_EVENT,
        )
        require(
            valued <= implied | asked | counted | rated | {"carry"} and "save" not in valued - counted,
            _OTHER_EVENT,
        )
        self.ledger.claim(t for t in story.whole.tagged("parting") if t.stem in asked & counted)

    def _mark_rates_in_questions(self) -> None:
        """In "how many cost $5", the rate names its kind."""
        for ask in self.story.asks:
            for hit in ask.find_all(
                "(@price|@stative|@have|at|for|@be|~pay|with|the) <rate: @q> <noun: @label?>"
            ):
                rate = hit["rate"][0]
                for kind in self.cast.all:
                    if (
                        self.worth[kind] == rate.value
                        and self.is_priced
                        and ("money" in rate) == (self.measure == "dollar")
                    ):
                        self.cast.mention(rate, kind)
                        self.ledger.claim([*hit["noun"], *hit.tokens.tagged("price")])

    def read(self) -> None:
        story, cast = self.story, self.cast
        for hit in story.whole.find_all(_KINDS_COUNTED):
            require(hit["it"][0].value == len(cast.all), "the text has a kind of thing that it does not name")
        for hit in story.hits(
            f"(the|these|are|@have|~work|^) <count: @n{len(cast.all)}> <name: @label{{1,2}}>"
        ):
            is_general = hit["name"][-1].stem in cast.shared | {"item", "job"} and "plural" in hit["name"][-1]
            is_echo = is_general and (self.comparisons or len(self._open()) > 2)
            self.ledger.claim([*hit["count"], *hit["name"]] if is_echo else ())
        counts = [count for count in self._open() if count is not self.value]
        if len(counts) > 1:
            raise self.ledger.refusal(counts[-1:])
        named = name_after(story, counts[0]) if counts else Span()
        noun = (
            self.per.name
            if self.per
            else named[-1].stem
            if named and not cast.mentioned(named) and named[-1].stem != "head"
            else "item"
        )
        cast.declare(noun, "amount" if self.per else "count")
        if counts and not self._state_one_kind(counts[0]):
            self._state_count(counts[0])
        if self.value:
            self._state_value(self.value)
        for comparison in self.comparisons:
            self._state_comparison(comparison)
        require(self.facts, "no total is given")
        self.ledger.claim(
            t
            for t in story.told
            if t.stem == self.measure or (t.stem in ("head", "score") and not cast.kind_of(t))
        )
        self._mark_rates_in_questions()
        self.ledger.claim(token for token in story.whole.tagged("verb") if cast.kind_of(token))
        cast.accept_sorts()
        cast.claim_mentions()
        stated = [*self.facts, *(story.chunk_of(rate) for rate in self.rates)]
        setting.claim_opening(story, stated)
        setting.require_no_third_kind(cast)
        listings = setting.require_only_scenery(cast, stated)
        read_questions(cast, measuring(self.per.name) if self.per else counting(noun))
        setting.require_one_setting(cast, self.facts)
        self._require_one_event(listings)
        setting.require_known_words(story, _HARMLESS + (f"|~{self.per.name}" if self.per else ""))


def read(story: Story, comparisons: Sequence[Comparison], measure: str, *, is_exhausted: bool) -> None:
    """`is_exhausted` says that all that was there was sold or used."""
    _Tally(story, comparisons, measure, is_exhausted=is_exhausted).read()
