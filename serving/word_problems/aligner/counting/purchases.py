"""Purchases: bundles with known counts and known totals, and an unknown price (or weight) for each thing."""

from collections.abc import Sequence
from fractions import Fraction

from serving.word_problems.aligner.counting import setting
from serving.word_problems.aligner.counting.cast import Cast, name_after, names_in
from serving.word_problems.aligner.counting.deeds import deeds_in, deeds_of
from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.forms import Form, total
from serving.word_problems.aligner.lexicon import SCENERY, Unit
from serving.word_problems.aligner.stories.comparisons import Comparison
from serving.word_problems.aligner.stories.kinds import Kind
from serving.word_problems.aligner.stories.questions import FIND, Measure, pricing, read_questions
from serving.word_problems.aligner.stories.story import Story, stems
from serving.word_problems.aligner.tokens import NOTHING, Token, require
from serving.word_problems.setup import Domain

_MEASURED = "!(@rate) (@weight|@volume|@length|@time)"
_WORDS = "@adjective* (@label 's?)+"
_ITEM = (
    f"(<count: @plain|a|an> <name: {_WORDS} (of the? {_WORDS})?>"
    f"|<count: {_MEASURED}> <name: (of|as|in|at|on)? @det? {_WORDS}>)"
)
_ANY_ITEM = f"((@plain|a|an) {_WORDS} (of the? {_WORDS})?|{_MEASURED} (of|as|in|at|on)? @det? {_WORDS})"
BUNDLE = f"{_ANY_ITEM} ((,|and|, and|plus) {_ANY_ITEM})+"
_PAID = (
    "(@price|@buy|@whole|@takings|@sum|for|~come|@gain|~bill|@be|~amount|~run) (!(@have|~save|with) _){0,4} $"
)
_HARMLESS = (
    "@price|@takings|amount|plus|@date|(the|that) (next|following|same|previous) (@in_time|@date)|@in_time"
    "|the <it: same> @label* (@price|@place|@kindword)|later|earlier|following|previous|but|@money ,? <it: or> @bare"
    "|the <it: same> @adjective* @label"
)
_LOOSE = "after|before|when|then|also|next|last|first|second|third|another|other|again|now|up|ago|neighbor|neighbour"


def _items(span: Span) -> list[Hit]:
    return list(span.find_all(_ITEM))


class _Purchases:
    def __init__(self, story: Story, comparisons: Sequence[Comparison]) -> None:
        self.story, self.ledger, self.comparisons = story, story.ledger, comparisons
        compared = {token for comparison in comparisons for token in comparison.clause}
        told = set(story.told) - compared
        self.stretches = [Span(token for token in sentence if token in told) for sentence in story.sentences]
        lists = [
            _items(hit.tokens)
            for stretch in self.stretches
            for hit in self._without_venues(stretch).find_all(BUNDLE)
            if hit.tokens.tagged("q") or (stretch.tagged("money") and "person" not in hit.tokens[-1])
        ]
        require(lists, "no purchase has two things")
        self.packaging: dict[Kind, tuple[Unit | None, set[str]]] = {}
        self.cast = self._cast(max(lists, key=len))
        listed = {token for items in lists for item in items for token in item.tokens}
        singles = [
            [item]
            for stretch in self.stretches
            for item in _items(stretch)
            if item.tokens[0] not in listed
            and self.cast.mentioned(item["name"])
            and (
                item["count"][0].value > 1
                or stretch.after(item.tokens[-1]).find("^ (~cost|@be|@sell for|~weigh) @q")
            )
        ]
        self.bundles = sorted([*lists, *singles], key=lambda items: items[0].tokens[0].start)
        counts = {item["count"][0] for items in self.bundles for item in items}
        story.claim(
            "<it: @n2> @adjective* (@kindword|@person|@place|@sum|@plural)|<it: one> @label* (@person|@place|@sum|@in_time|table|load)|^ <it: @time> (later|earlier|,|@det|@pronoun|@capital)",
            Span(t for t in story.told if t not in counts),
        )
        self.ledger.claim(
            t
            for t in story.told.tagged("time")
            if t.value == 1 and t not in counts and not story.before(t).find("for $")
        )
        self.sums = [q for q in self.ledger.unclaimed(story.told.tagged("q")) if q not in counts]
        require(len(self.sums) == len(self.bundles), "the purchases and their totals do not pair up")
        nouns = [name_after(story, paid) for paid in self.sums if "bare" in paid]
        self.noun = {"person" if "person" in noun[-1] else noun[-1].stem for noun in nouns if noun}
        require(
            len({(paid.unit, paid.per) for paid in self.sums}) == 1 and not self.sums[0].per,
            "the totals are in different units",
        )
        require(
            len(self.noun) == bool(nouns) and len({frozenset(stems(n)) for n in nouns if n}) < 2,
            "the totals count different things",
        )
        self.cast.covers |= self.noun | stems(token for noun in nouns for token in noun)

    @staticmethod
    def _without_venues(span: Span) -> Span:
        return span.without(
            "^ (at|in|on|during|for) (a|an|one) (@label* (@place|@date|@in_time)|@label+ &(,))"
        )

    def _cast(self, items: Sequence[Hit]) -> Cast:
        names = [stems(item["name"]) for item in items]
        require(all(not a <= b for a in names for b in names if a is not b), "the names overlap")
        shared = {word for word in set().union(*names) if sum(word in name for name in names) > 1}
        kinds = []
        for item, name in zip(items, names, strict=True):
            words = item["name"].without("^ @prep @det?")
            holder = words.find("<holder: @label> of")
            held = stems(holder["holder"]) if holder else set()
            kinds.append(Kind(self.ledger.quote(words), name - shared))
            self.packaging[kinds[-1]] = (item["count"][0].unit, held)
        for kind, item in zip(kinds, items, strict=True):
            if item["name"][-1].stem in ("ticket", "admission") and len(kind.words) > 1:
                shared.add(item["name"][-1].stem)
                kind.words -= shared
        if all("person" in item["name"][0] for item in items):
            shared |= {"ticket", "admission"}
        return Cast(
            self.story,
            kinds,
            shared.union(*(held for _, held in self.packaging.values()))
            - {w for k in kinds for w in k.words},
        )

    def _drops_a_quality(self, kind: Kind, name: Span) -> bool:
        """Whether "large pens" have become plain "pens". "Adult tickets" may well become "adults"."""
        return any(
            hit["quality"][0].stem in kind.words - stems(name) and hit["head"][0].stem in stems(name)
            for hit in self.story.told.find_all("<quality: @label> &(<head: @label>)")
        )

    def _cost(self, bundle: Sequence[Hit]) -> Form:
        costs = []
        for item in bundle:
            count, named = item["count"][0], self.cast.mentioned(item["name"])
            if len(named) != 1 or self.cast.foreign(item["name"]):
                raise self.ledger.refusal(item.tokens, "a further kind of thing is bought:")
            if len(named[0].words) > 1 and self._drops_a_quality(named[0], item["name"]):
                raise self.ledger.refusal(item.tokens, "another kind of thing may be meant by")
            unit, holder = self.packaging[named[0]]
            packed = item["name"].find("<holder: @label> of")
            if count.unit != unit or not holder <= stems(item["name"]) or (packed and not holder):
                raise self.ledger.refusal(item.tokens, "the units do not agree at")
            self.story.spend(count)
            self.ledger.claim(item["name"])
            costs.append(named[0].form * (count.value if "q" in count else Fraction(1)))
        require(len(total(costs).terms) == len(costs), "one purchase names a thing twice")
        return total(costs)

    def _require_nothing_else_bought(self, bundle: Sequence[Hit], paid: Token) -> None:
        story, first, last = self.story, bundle[0].tokens[0], bundle[-1].tokens[-1]
        neighbours = [
            story.before(first).find("(@verb|for) @det? @label+ (,|and|plus|with) $")
            if not story.before(first).find("^ (@prep|after|before|when) _+ , $")
            else None,
            story.after(last).find("^ (,|and|plus|with)+ (@det|some)? !(@sum) @label+ ($|@prep|,|and)"),
        ]
        if extra := next(filter(None, neighbours), None):
            raise self.ledger.refusal(extra.tokens, "a further kind of thing is bought:")
        clause = story.clause_of(paid)
        for name in names_in(clause):
            if not self.ledger.unclaimed(name) or not (
                self.cast.foreign(name[-1:]) or self.cast.mentioned(name)
            ):
                continue
            opener = setting.opener_of(clause, name)
            is_apart = paid not in story.sentence_of(first)
            is_stranger = (
                is_apart
                and name[-1].among("person", "capital")
                and not name[-1].among("sum", "agent")
                and not stems(name) <= stems(story.sentence_of(first))
            )
            is_content = opener.word == "of" and "money" not in paid
            is_buyer = name[0].start < first.start and (
                opener is NOTHING or "prep" in opener and opener.word not in ("for", "with")
            )
            fits = (
                setting.is_setting(name)
                or "sum" in name[-1]
                or is_content
                or is_buyer
                or name[-1].stem in ("part", "supply", "material", "food", "lunch", "load", "meal")
            )
            if is_stranger or not fits or (self.cast.mentioned(name) and not self.cast.is_listing(clause)):
                raise self.ledger.refusal(name, "a total speaks of something else:")

    def _state_purchases(self) -> None:
        marks = []
        costs = [self._cost(bundle) for bundle in self.bundles]
        for bundle, cost, paid in zip(self.bundles, costs, self.sums, strict=True):
            first, chunk = bundle[0].tokens[0], self.story.chunk_of(paid)
            together = paid in self.story.sentence_of(first)
            cued = chunk.before(paid).find(
                _PAID if "money" in paid else "(@verb|@have|with|@be|of|for) (a total of|exactly)? $"
            )
            follows = chunk.after(paid).find("^ (for|@be (@buy|@gain|~charge)|@buy|will buy)")
            if (
                not (together or paid.start > first.start)
                or not (cued or follows)
                or chunk.find("~save|@have @money")
            ):
                raise self.ledger.refusal(chunk, "it is unclear what was paid in")
            self._require_nothing_else_bought(bundle, paid)
            self.ledger.state(cost, self.story.spend(paid), [first, bundle[-1].tokens[-1], paid])
            marks += sorted((first.start, paid.start))
        require(marks == sorted(marks), "the purchases and their totals do not pair up")

    def _state_comparisons(self) -> None:
        for comparison in self.comparisons:
            clause, offset = comparison.clause, comparison.offset
            measures = "@price|expensive" if "money" in self.sums[0] else "@stative|@have"
            alike = offset.unit == self.sums[0].unit if offset else clause.find(measures)
            alike = alike and (self.sums[0].unit or stems(clause) & self.noun)
            if (
                not alike
                or clause.find("number|@buy|@whole|@takings|@gain|the @label* @plural")
                or self.cast.foreign(clause)
            ):
                raise self.ledger.refusal(clause, "something other than one thing's value is compared in")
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
                raise self.ledger.refusal(span, f"the price is not for one {min(holder)} in")
        self.story.claim("<it: per|one> (@unit|@label)|each @unit", span)

    def _measure(self) -> tuple[Measure, Domain]:
        unit = self.sums[0].unit
        if "money" in self.sums[0]:
            measure = pricing(self.story)
            units = {packed.name for packed, _ in self.packaging.values() if packed}
            period = "|hourly" if units == {"hour"} else "|daily" if units == {"day"} else ""
            sale = "|sale" if self.story.told.find("sale") else ""
            opening = f"{measure.opening}|{FIND} (unit|individual|rental{sale}{period})* (@price|rate|rates|~wage)|what (does|do|did) &(_+ (~charge|~pay|@sell for))"
            return Measure(opening, measure.words, measure.unit, measure.scale), "amount"
        if unit:
            opening = f"how (much|many ~{unit.name}|&(@degree) @of_{unit.dimension})|{FIND} (@of_{unit.dimension}|~capacity|number of ~{unit.name})"
            return Measure(
                opening, f"@of_{unit.dimension}|~{unit.name}|<it: one> @label", unit.name
            ), "amount"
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
            self.ledger.ask(self._cost(wanted) * measure.scale, self.ledger.quote(ask), measure.unit)
            require(not self.ledger.unclaimed(ask.tagged("label")), "the question speaks of something else")
            return
        for ask in story.asks:
            self._claim_packaging(ask)
            story.claim("@price <it: each> of|as &((a|an) @person)", ask)
            paired = len(self.cast.mentioned(ask)) > 1 and len(ask.tagged("price", "of_weight")) < 2
            summed = ask.find("(the|'s|@possessive) @label* @plural|~spend|~pay|~earn|~make|~collect")
            if (
                paired
                and ask.find("(a|an|one|@unit|@q) (of? @label)+ and !(of|for)")
                and not ask.find("each|respectively|together|@whole")
            ) or (summed and not ask.find("each|per|one|a|an")):
                raise self.ledger.refusal(ask, "one price or a total may be meant in")
        self.cast.accept_sorts()
        self.cast.covers |= {"capacity", "wage"}
        read_questions(self.cast, measure)

    def _require_one_market(self) -> None:
        """Every purchase is the same deed, at one place, and nothing else happens once they have begun."""
        story = self.story
        sentences = list(
            dict.fromkeys(story.sentence_of(t) for t in (*self.sums, *(b[0].tokens[0] for b in self.bundles)))
        )
        done = set()
        for bundle in self.bundles:
            verbs = story.clause_of(bundle[0].tokens[0]).before(bundle[0].tokens[0]).tagged("verb")
            done |= deeds_in(Span([verb for verb in verbs[-1:] if verb.stem != "pay"])) - {
                "gain",
                "need",
                "take",
            }
        done -= (
            {"buy"}
            if story.told.find("@sell _* to _{1,2} customer _* customer @buy")
            or "rent" in done
            and not story.told.find("~buy|~purchase")
            else set()
        )
        require(len(done) < 2, f"the text mixes {' and '.join(sorted(done))}")
        asked = deeds_of(story.asks)
        told = deeds_of(sentences)
        require(
            asked <= told | {"have", "carry", "gain" if "sell" in told else "buy"}
            and not ("buy" in told and story.asks[0].tagged("sell") and "sell" not in told),
            "the question is about another event",
        )
        places = [
            {
                hit["place"][-1].stem
                for hit in s.find_all("(at|from|in) @det <place: @label* !(@occasion) @place> !(@label)")
                if self.cast.foreign(hit["place"][-1:])
            }
            for s in (*sentences, *story.asks)
        ]
        require(
            not any(places) or set.intersection(*filter(None, places)), "prices may differ between places"
        )
        sellers = {
            hit["who"][-1].stem
            for s in sentences
            if (
                hit := s.find(
                    "<who: @label* (store|shop|market|company|bakery|restaurant|cafe) @capital?|@capital 's> (@sell|~charge)"
                )
            )
        }
        require(len(sellers) < 2, "prices may differ between sellers")
        stated = (
            {token for bundle in self.bundles for item in bundle for token in item.tokens}
            | set(self.sums)
            | story.spent
        )
        stated |= {comparison.pivot for comparison in self.comparisons}
        start = min(token.start for token in stated)
        for clause in story.clauses:
            if stated.isdisjoint(clause):
                sentence = story.sentence_of(clause[0])
                leads = any(
                    token in stated for token in sentence.after(clause[-1])
                ) and not self.cast.mentioned(clause)
                alters = clause.find(
                    "@price|@parting|(@partition|each|every) _{0,3} (@verb|@aux)"
                ) and not self.cast.is_listing(clause)
                if alters or (
                    clause[0].start > start and clause.tagged("verb", "aux", "label") and not leads
                ):
                    raise self.ledger.refusal(clause, "something else happens:")
                if clause[0].start < start:
                    self.ledger.claim(
                        t for t in clause if "loose" in SCENERY.get(t.word, ()) and "q" not in t
                    )
        story.claim("~eat|~drink" if done and done <= {"eat", "drink"} else "~own", story.told)

    def read(self) -> None:
        measure, domain = self._measure()
        self.cast.declare("dollar" if measure.scale > 1 else measure.unit, domain)
        self._state_purchases()
        self._state_comparisons()
        self._ask(measure)
        self._require_one_market()
        for ask in self.story.asks:
            for name in names_in(ask):
                if self.cast.mentioned(name) and self.ledger.unclaimed(self.cast.foreign(name)):
                    raise self.ledger.refusal(name, "the question is about something else:")
        self.story.claim(f"{_HARMLESS}|{_LOOSE}|(on|at|in|for|^) <it: @role>", self.story.told)
        setting.require_known_words(self.story, f"@price|amount|{measure.words}|as &((a|an) @person)")


def read(story: Story, comparisons: Sequence[Comparison]) -> None:
    _Purchases(story, comparisons).read()
