"""Count and value: kinds with a known value each, and totals of how many there are and what they come to."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.forms import total
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.lexicon import FACTS, Unit, covering_nouns
from serving.word_problems.aligner.stories import audit, coherence, scope
from serving.word_problems.aligner.stories.comparisons import Comparison, comparisons_in
from serving.word_problems.aligner.stories.kinds import ANY_THINGS, Kind, Kinds
from serving.word_problems.aligner.stories.questions import counting, measuring, read_questions
from serving.word_problems.aligner.stories.rates import kinds_by_rate, require_alike
from serving.word_problems.aligner.stories.story import WORD, Story, stems
from serving.word_problems.aligner.tokens import Token, expect, require
from serving.word_problems.setup import Family

CUE = "@q"
_HARMLESS = (
    "@price|@takings|@of_count|amount|sum|<it: all> (of? (@det|which)|@label|@q)"
    "|only &(@label+ (and|,)|@money @label* (and|or))|either"
    "|~add to|average|averages|daily &(@price)|any combination|annual &(@place)|when &(@pronoun|@bare)"
    "|among &(the? @label+ and)|on <it: postage>|~work <it: as> (a|an)|and <it: as> (a|an) @person|for <it: any> @place"
    "|between them|(@possessive|in) change|~equal|~leg|feet"
)
_VERBS = ("sell", "buy", "gain", "offer", "attend", "use", "act", "move")
_BOOKKEEPING = (
    "admission",
    "paid",
    "bill",
    "combination",
    "consumption",
    "gas",
    "gasoline",
    "fuel",
    "work",
    "order",
)
_COUNTING = {
    "fill",
    "offer",
    "distribute",
    "serve",
    "give",
    "play",
    "work",
    "make",
    "score",
    "drive",
    "answer",
    "add",
}
_CAPACITY = "@have @bare (seats|rooms)"
_FULL_HOUSE = "(if|when) (all (of? the)?|every) (~seat|~room|~ticket) @be (sold|filled|occupied|rented)"
_KINDS_COUNTED = "<it: @n2|@n3> @adjective* @kindword"
_OTHER_EVENT = "the facts and the question speak of different events"
_PER_THING = "^ @label? (each|apiece|per @label|(a|an) @label !(of)|for (each|every|a|an|one) @label)"
_SUMMED = "@whole|@takings|~collect|~raise|~spend|altogether"
_MAYBE_SUMMED = (
    f"{_SUMMED}|@gain|@have|@buy|@price|for|~add|~amount|~come|~contain|~equal|sum|there|~count|~hold"
)


class _Tally:
    def __init__(self, story: Story) -> None:
        self.story, self.ledger = story, story.ledger
        expect(
            len(story.whole.tagged("q")) > 1 or story.whole.find("legs|feet|wheels|@money"),
            "nothing is valued",
        )
        self.comparisons = comparisons_in(story)
        coherence.require_one_occasion(story)
        story.claim("(on|during) <it: one> @place")
        story.claim(_KINDS_COUNTED)
        self.measure = self._value_measure()
        self.per: Unit | None = None
        self.facts: list[Span] = []
        self.worth: dict[Kind, Fraction] = {}

    def _measure_of(self, quantity: Token) -> str:
        """What a quantity is a number of. A bare one takes the noun of the one before, as in "and cows have 4"."""
        if quantity.unit:
            return "leg" if quantity.unit.name == "foot" and not quantity.per else quantity.unit.name
        if noun := self.story.noun_after(quantity):
            return noun[0].stem
        chunk = self.story.chunk_of(quantity)
        if named := chunk.before(quantity).find("number of <noun: @label>"):
            return named["noun"][0].stem
        earlier = self.story.before(quantity).tagged("bare")
        return self._measure_of(earlier[-1]) if earlier and chunk.find("@have @q each? $") else ""

    def _open(self) -> list[Token]:
        return self.ledger.unclaimed(self.story.whole.tagged("q"))

    def _value_measure(self) -> str:
        measures = [self._measure_of(quantity) for quantity in self._open()]
        money = [q.unit.name for q in self._open() if q.unit and "money" in q]
        common = [FACTS[token.stem][0] for token in self.story.whole if token.stem in FACTS]
        likely = [*money, *(m for m in measures if m in common or (m and measures.count(m) > 2))]
        likely += [measure for measure in common if measure == "dollar"]
        expect(likely, "nothing gives the kinds of thing a value")
        return likely[0]

    def _is_per_thing(self, value: Token) -> bool:
        after, chunk = self.story.after(value), self.story.chunk_of(value)
        skip = "@label" if "bare" in value else ""
        attributive = after.find(f"^ {skip} ((and|or) @q {skip})? (@label|@kindword)") and not chunk.find(
            "@q @label* @place"
        )
        return bool(value.per or attributive or after.find(_PER_THING) or chunk.find("^ (each|every)"))

    def _rates_and_total(self) -> tuple[list[Token], Token | None]:
        values = [quantity for quantity in self._open() if self._measure_of(quantity) == self.measure]
        loose = [value for value in values if not self._is_per_thing(value) and value in self.story.told]
        summed = max(loose, key=lambda value: value.value, default=None)
        if summed and (summed.value < max(v.value for v in values) or not self._is_summed(summed)):
            summed = None
        rates: dict[Fraction, Token] = {}
        for value in values:
            if value is not summed:
                if value in loose and self.story.chunk_of(value).find(_SUMMED):
                    raise self.ledger.refusal(self.story.chunk_of(value), "a second total is given in")
                rates.setdefault(value.value, value)
        return list(rates.values()), summed

    def _is_summed(self, value: Token) -> bool:
        return "money" not in value or bool(self.story.clause_of(value).find(_MAYBE_SUMMED))

    def _known_kinds(self) -> Kinds:
        """Kinds whose value is common knowledge: coins, animals and vehicles."""
        found: dict[str, Kind] = {}
        for token in self.story.whole.tagged("label"):
            if FACTS.get(token.stem, ("",))[0] == self.measure and token.stem not in found:
                found[token.stem] = Kind(self.ledger.quote([token]), {token.stem})
                fact = self.ledger.cite(f"{self.measure}s per {token.stem}", FACTS[token.stem][1])
                self.worth[found[token.stem]] = fact
        kinds = Kinds(self.story, list(found.values()), ())
        kinds.covers -= ANY_THINGS
        require(
            self.measure != "leg" or not self.story.told.find("@person @be in"), "a person's legs may count"
        )
        if self.measure == "dollar":
            require(not self.story.told.find("~cost|~price"), "what coins cost need not be their face value")
        else:
            self._require_one_herd(kinds)
        for hit in self.story.whole.find_all("(a|an|the|his|her|'s|one) <noun: !(@plural) @label> !(@label)"):
            if kinds.kind_of(hit["noun"][0]) and hit["noun"][0].stem not in ("sheep", "deer", "cattle"):
                raise self.ledger.refusal(hit.tokens, "a single one is mentioned:")
        return kinds

    def _require_one_herd(self, kinds: Kinds) -> None:
        """Whatever else is there may have legs or wheels too, and what is sold or wanted is not there."""
        for hit in self.story.told.find_all("(@have|there @be) (a|an|some)? <thing: @label+>"):
            if kinds.foreign(hit["thing"][-1:]) and not hit["thing"].tagged("place", "plural"):
                raise self.ledger.refusal(hit["thing"], "a further kind of thing appears:")
        # What a shop "sells" is its stock.
        told = self.story.told.without("(store|shop) @sell @label")
        for hit in told.find_all("<verb: @sell|@use|@buy &(@q)> (@q|@label)"):
            if not any(coherence.doings(hit["verb"]) <= coherence.doings(ask) for ask in self.story.asks):
                raise self.ledger.refusal(hit.tokens, f"{_OTHER_EVENT}:")
        require(not self.story.told.find("it @be @length"), "a length is no count of feet")

    def _priced_kinds(self, rates: list[Token]) -> Kinds:
        pers = {rate.per for rate in rates} - {None}
        require(len(pers) < 2, "the rates are in different units")
        self.per = pers.pop() if pers else None
        if self.per and self.per.dimension == "time" and self.story.told.find("@bare @person"):
            # Wages by the day, for so many people, add up to that day's payroll.
            paid = self.story.told.find("payroll|@whole _{0,6} &(@rate) @money")
            expect(paid and not self.story.whole.tagged("time"), "the period of the wages is unclear")
            self.per = None
        kinds = kinds_by_rate(self.story, rates, [self.measure])
        kinds.covers.discard(self.measure)
        chunks = [self.story.chunk_of(rate) for rate in rates]
        require(
            not {"buy", "sell"} <= set().union(*map(coherence.verb_groups, chunks)),
            "one is bought and one sold",
        )
        require_alike(kinds)
        for kind in kinds.all:
            self.worth[kind] = kind.rate.value if kind.rate else Fraction(0)
        for rate, chunk in zip(rates, chunks, strict=True):
            self.story.claim(
                "each|every|apiece|per|or", self.story.sentence_of(rate) if chunk.find("either") else chunk
            )
            self.story.claim("<it: one> @label", chunk)
        for token in self.story.told.tagged("q"):
            if kinds.kind_of(token) and token not in rates:
                scope.require_no_strangers(kinds, self.story.chunk_of(token), [self.measure])
                if not self._is_per_thing(token):
                    raise self.ledger.refusal([token])
        return kinds

    def _context(self, kinds: Kinds) -> set[str]:
        """The words that stood beside the rates, and so are no news in a total."""
        beside = (token for kind in kinds.all if kind.rate for token in self.story.chunk_of(kind.rate))
        return {self.measure, *_BOOKKEEPING, *stems(beside)}

    def _state_one_kind(self, kinds: Kinds, count: Token, value: Token | None) -> bool:
        kind, clause = scope.sole_kind(kinds, count), self.story.clause_of(count)
        if kind is None or value is None or count.unit != self.per or self.comparisons:
            return False
        verbs = {token.stem for token in clause.tagged("verb")}
        if not verbs <= {token.stem for token in self.story.clause_of(value).tagged("verb")}:
            return False
        self.ledger.state(kind.form, self.story.spend(count), clause)
        self.facts.append(clause)
        return True

    def _state_count(self, kinds: Kinds, count: Token) -> None:
        clause, noun = self.story.clause_of(count), self.story.noun_after(count)
        named = clause.before(count).find(f"(number of|attendance) <noun: {WORD}*>")
        of_all = kinds.mentioned(self.story.after(count)[:1]) or self.story.after(count).find("^ of them")
        if not of_all and "person" in kinds.covers:
            of_all = clause.before(count).find("(family|group|party) of $")
        noun = noun or (named["noun"] if named else noun)
        if (
            count.unit != self.per
            or count.per
            or count.among("multiple")
            or not (noun or named or count.unit or of_all)
        ):
            raise self.ledger.refusal([count])
        things = [token for token in noun if "place" not in token or token is noun[0]]
        unnamed = not any(kind.words for kind in kinds.all) and kinds.shared <= {self.measure}
        if unnamed and self.story.told.tagged("partition"):
            kinds.covers |= stems(things)
        if substance := self.story.after(count).find(f"^ {WORD}* of (a|an)? <what: @label+>"):
            # In "250 sets of dishes", the dishes only say what the sets are of.
            is_generic = stems(things) & kinds.shared or not any(kind.words for kind in kinds.all)
            is_generic = is_generic or stems(substance["what"]) <= kinds.covers
            self.ledger.claim(substance["what"] if is_generic else ())
        if strangers := kinds.foreign(things[-1:]):
            raise self.ledger.refusal([count, *strangers], "the kinds are not counted by")
        scope.require_about_all(kinds, count, self._context(kinds))
        self.ledger.state(total(kind.form for kind in kinds.all), self.story.spend(count), clause)
        self.facts.append(clause)

    def _state_value(self, kinds: Kinds, value: Token) -> None:
        clause = self.story.clause_of(value)
        self.story.spend(value)
        scope.require_about_all(kinds, value, self._context(kinds))
        if "bare" in value and len(self.story.noun_after(value)) > 1:
            raise self.ledger.refusal(self.story.noun_after(value))
        worth = total(kind.form * self.worth[kind] for kind in kinds.all)
        self.ledger.state(worth, self.story.spend(value), clause)
        self.facts.append(clause)

    def _state_comparison(self, kinds: Kinds, comparison: Comparison) -> None:
        clause, offset = comparison.clause, comparison.offset
        other_measure = clause.find("@of_money|~spend|~pay|~earn|@of_age|@of_weight|@of_speed")
        wrong_degree = self.per is None and clause.find("much|@of_length")
        if other_measure or wrong_degree or (offset and offset.unit != self.per):
            raise self.ledger.refusal(clause, "something other than the number of things is compared in")
        scope.require_no_strangers(kinds, clause)
        left, right = comparison.kinds(kinds)
        self.ledger.state(*comparison.sides(left.form, right.form), clause)
        self.facts.append(clause)

    def _require_one_doing(self, kinds: Kinds, value: Token | None) -> None:
        """What is counted, what is valued and what is asked about must be the same things in the same event."""
        story = self.story
        asked = set().union(*map(coherence.doings, story.asks))
        # A price implies a sale, and people who pay imply attendance.
        implied = {"attend"} if "person" in kinds.covers else set()
        implied |= {"buy", "sell"} if kinds.all[0].rate and self.measure != "leg" else set()
        rates = (story.chunk_of(kind.rate) for kind in kinds.all if kind.rate)
        implied |= set.intersection(*map(coherence.doings, rates)) if kinds.all[0].rate else set()
        implied |= {"serve"} if "sell" in implied else set()
        implied |= {"use", "consume"} if self.per else set()
        implied |= {"use", "need", "take"} if self.measure in covering_nouns("adult") else set()
        told = coherence.doings(story.told) | implied | ({"make"} if self.measure == "point" else set())
        require(
            asked <= told or ("attend" in implied and not story.asks[0].tagged("act", "use", "gain")),
            _OTHER_EVENT,
        )
        valued = story.clause_of(value) if value else Span()
        for fact in self.facts:
            done = coherence.doings(fact)
            if fact is valued and kinds.all[0].rate:
                done -= {token.stem for token in fact.tagged("gain", "move") if token.stem != "save"}
            done -= {"use"} if fact.find("@person ~use @det _{0,2} @place") else set()
            alongside = value in story.sentence_of(fact[0]) and len(self.facts) > 1
            same_sentence = alongside and all(other[0] in story.sentence_of(fact[0]) for other in self.facts)
            opens = fact[0] in story.sentences[0] and not asked
            if not (done <= asked | implied | _COUNTING or same_sentence or opens):
                raise self.ledger.refusal(fact, f"{_OTHER_EVENT}:")
        elsewhere = stems(token for token in story.whole if token not in valued)
        for hit in valued.find_all(f"(in|from) @det? {WORD}* <place: !(sale) @place|bills>"):
            apart = not any(
                fact[0] in story.sentence_of(valued[0]) for fact in self.facts if fact is not valued
            )
            if hit["place"][0].stem not in elsewhere and apart and valued[0] not in story.sentences[0]:
                raise self.ledger.refusal(hit.tokens, "the total is for something else:")

    def read(self) -> None:
        rates, value = self._rates_and_total()
        if value:
            self.story.spent.add(value)
        kinds = self._priced_kinds(rates) if rates else self._known_kinds()
        kinds.claim_mentions()
        for hit in self.story.whole.find_all(_KINDS_COUNTED):
            require(
                hit["it"][0].value == len(kinds.all), "the text has a kind of thing that it does not name"
            )
        counts = [count for count in self._open() if count is not value]
        if len(counts) > 1:
            raise self.ledger.refusal(counts[-1:])
        noun = self._measure_of(counts[0]) if counts else ""
        noun = self.per.name if self.per else noun if noun in kinds.covers - {"head"} else "item"
        kinds.declare(noun, "amount" if self.per else "count")
        if counts and not self._state_one_kind(kinds, counts[0], value):
            self._state_count(kinds, counts[0])
        if value:
            self._state_value(kinds, value)
        for comparison in self.comparisons:
            self._state_comparison(kinds, comparison)
        scope.require_no_third_kind(kinds, self.measure)
        read_questions(kinds, measuring(self.per.name) if self.per else counting(noun))
        coherence.require_one_owner(kinds)
        coherence.require_one_place(self.story, [*self.facts, *self.story.asks])
        coherence.require_one_event(self.story, self.facts)
        self._require_one_doing(kinds, value)
        audit.audit(self.story, _HARMLESS + (f"|~{self.per.name}" if self.per else ""), _VERBS, kinds)


def _with_noun_for_one(sentence: Span) -> Span:
    """In "a small jug costs $4 and a large one $7", the large one is a jug."""
    hit = sentence.find(
        "(a|an|each|the) @label <noun: @label> _+ (a|an|each|the) @label <one: one> !(@label|@unit)"
    )
    if hit is None:
        return sentence
    one = hit["one"][0]
    return Span(
        [*sentence.before(one), replace(hit["noun"][0], start=one.start, end=one.end), *sentence.after(one)]
    )


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    if whole.find(_CAPACITY) and not whole.find("would|@sell @bare|@bare @label+ @be @sell"):
        sentences = [sentence.without(_FULL_HOUSE) for sentence in sentences]
    _Tally(Story([_with_noun_for_one(sentence) for sentence in sentences], ledger)).read()
    return "count_and_value"
