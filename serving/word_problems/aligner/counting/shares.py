"""Sum and difference of named things: the comparisons name the things, and a total covers them all."""

from collections.abc import Sequence

from serving.word_problems.aligner.counting import events, peers, setting, times
from serving.word_problems.aligner.counting.cast import NAME, Cast, Kind, name_after
from serving.word_problems.aligner.counting.comparisons import Comparison
from serving.word_problems.aligner.counting.contrasts import contrast_in, listed_owners
from serving.word_problems.aligner.counting.events import deeds_in
from serving.word_problems.aligner.counting.questions import (
    FIND,
    Measure,
    counting,
    measuring,
    pricing,
    read_questions,
)
from serving.word_problems.aligner.counting.story import Story
from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.forms import total
from serving.word_problems.aligner.lexicon import SETS, Unit
from serving.word_problems.aligner.names import is_proper, names_in, stems
from serving.word_problems.aligner.tokens import Token, require

_DIMENSIONS = ("money", "length", "weight", "speed", "age")
_HALVES = ({"man", "woman"}, {"boy", "girl"}, {"male", "female"})
_CROWDS = ("person", "member", "passenger", "guest", "voter", "player")
_TOGETHER = "@whole|together|they|their|sum|both"
_HARMLESS = (
    "(@buy|for|of|in|on|at) <it: both>|either|only &(@label+ (and|or))|all &(@label|the|of the)|~add to|~equal"
    "|@possessive <it: only> @person|<it: ~share|split> @q|<it: own|owns> (@q|$)|they <it: own>"
)
_MEASURED = {"length": "length", "weight": "weight", "time": "time", "area": "area"}
_SUBJECT = f"^ (@whole|together|,)* (<who: he|she|i|you|it>|@det? <who: {NAME}> ('s|@verb|@aux))"


class _Shares:
    def __init__(self, story: Story, comparisons: Sequence[Comparison]) -> None:
        self.story, self.ledger, self.comparisons = story, story.ledger, comparisons
        self.compared = Span(token for comparison in comparisons for token in comparison.clause)
        contrasts = [contrast_in(comparison) for comparison in comparisons] or [listed_owners(story)]
        shared = set().union(*(contrast.shared for contrast in contrasts))
        self.are_owners = all(contrast.are_owners for contrast in contrasts)
        names = [name for contrast in contrasts for name in (contrast.ours, contrast.theirs)]
        kinds: list[Kind] = []
        for name in names:
            if not any(kind.words == stems(name) - shared for kind in kinds):
                kinds.append(Kind(stems(name) - shared, label=self.ledger.wording(name)))
        self.cast = Cast(story, kinds, shared)
        self.group: list[Token] = []
        self._accept_group()
        peers.require_peers(self.cast, names, self.group)

    def _accept_group(self) -> None:
        """In "two trucks delivered 31 tons", the trucks are the things that are compared."""
        story, cast = self.story, self.cast
        size = f"@n{len(cast.all)}"
        has_other_total = len(self.ledger.unclaimed(story.told.tagged("q"))) > 1
        for hit in story.hits(f"(<both: both>|<the: the|these>? <count: {size}>) @adjective* <name: {NAME}>"):
            name = names_in(hit["name"])[0]
            is_early = all(name[0].start < token.start for token in self.compared[:1])
            is_group = hit["both"] or (has_other_total and (is_early or hit["the"]))
            fits = "plural" in name[-1] and (self.are_owners or name[-1].stem in cast.shared)
            if is_group and fits and not cast.mentioned(name):
                self.group += name
                cast.covers |= stems(name)
                self.ledger.claim([*hit["count"], *name])
        story.claim(f"(the|these) <it: {size}> !(@label)|<it: {size}> @adjective* @kindword")
        if self.are_owners:
            cast.name_individuals()

    def _measure(self, quantities: Sequence[Token]) -> tuple[Measure, str]:
        """What is measured, and the words that go with it."""
        story, cast, unit = self.story, self.cast, quantities[0].unit
        require(
            all(quantity.unit == unit and not quantity.per for quantity in quantities),
            "the units do not agree",
        )
        dimension = unit.dimension if unit else "count"
        allowed = {dimension, "length" if dimension == "time" else dimension}
        others = [f"of_{name}" for name in _DIMENSIONS if name not in allowed]
        if stray := [token for token in story.whole.tagged(*others) if not cast.kind_of(token)]:
            raise self.ledger.refusal(stray[:1], "something else is measured")
        peers.require_one_respect(cast, self.compared, dimension=dimension)
        if unit is None:
            return counting(), "number|numbers|attendance|sum"
        words = f"@of_{dimension}|~{unit.name}|amount|sum" + ("|@takings" if dimension == "money" else "")
        if story.whole.tagged("price"):
            numbers = {(t.stem, "plural" in t) for t in story.whole.tagged("label") if cast.kind_of(t)}
            require(len(numbers) == len(dict(numbers)), "the price of one is mixed with the price of several")
            return pricing(story), words
        own = f"@of_{dimension}"
        opening = f"{measuring(unit.name).opening}|how &(@degree) {own}|{FIND} (@label 's)? ({own}|&(~salary|~share))"
        return Measure(opening, words, unit.name), words

    def _require_everything(self, clause: Span, noun: Span) -> None:
        """The noun of a total must count the kinds and nothing else."""
        cast, story = self.cast, self.story
        is_listed = any(map(cast.is_listing, story.clauses))
        words = {word for kind in cast.all for word in kind.words}
        if not is_listed and any(words & half for half in _HALVES):
            require(words in _HALVES, "the kinds may be only some of the people")
            require(not clause.find("@have @bare (seats|tickets)"), "seats and tickets are not people")

        if not noun or cast.mentioned(noun):
            return
        head = noun[-1]
        if self.are_owners:
            owned = stems(token for token in self.compared.tagged("plural") if not cast.kind_of(token))
            fits = head.stem in cast.covers or owned <= {head.stem}
        else:
            # Any people are men or women, but students and teachers are not all workers.
            is_partial = (
                "person" in head and not is_listed and words not in _HALVES and head.stem not in _CROWDS
            )
            is_anyone = words == {"man", "woman"} and head.stem in ("student", "teacher", "adult")
            is_covered = (cast.may_cover(head) or is_anyone) and not is_partial
            fits = is_covered or cast.is_listing(story.sentence_of(head))
        if not fits:
            raise self.ledger.refusal(noun, "the kinds are not counted by this")
        cast.covers |= {head.stem, "person"} if "person" in head else {head.stem}

    def _is_owners_total(self, clause: Span, noun: Span) -> bool:
        """Whether a total that names none of the owners is still theirs."""
        cast, compared = self.cast, self.compared
        subject = clause.find(_SUBJECT)
        # One buyer may pay for both things, and one worker may work on both days.
        has_one_agent = compared.find("(than|as) _{0,3} (for|on|in|at)") or compared.tagged("price")
        if (
            subject
            and not has_one_agent
            and not (stems(subject["who"]) and stems(subject["who"]) <= cast.shared)
        ):
            return False
        is_plural = stems(clause.tagged("plural")) & (cast.covers - stems(noun))
        is_poll = "vote" in stems(noun) and (
            compared.find("winner _* loser") or compared.find("@capital _* than _* @capital")
        )
        return bool(self.story.sentence_of(clause[0]).find(_TOGETHER) or is_plural or is_poll)

    def _state_total(self, quantity: Token) -> Span:
        story, cast = self.story, self.cast
        clause, sentence = story.clause_of(quantity), story.sentence_of(quantity)
        noun = Span() if quantity.unit else name_after(story, quantity)
        if substance := story.after(noun[-1] if noun else quantity).find("^ of @det? <what: @label+>"):
            what = names_in(substance["what"])[0]
            if not cast.mentioned(what) and (self.are_owners or cast.may_cover(what[-1])):
                cast.covers |= stems(what)
        if cast.mentioned(clause) and not cast.is_listing(clause):
            raise self.ledger.refusal(clause, "a total is given for only some of the kinds")
        if stems(noun) & {"pair"} or story.after(quantity).find("^ @adjective* @kindword"):
            raise self.ledger.refusal(clause, "single things are not counted")
        self._require_everything(clause, noun)
        if self.are_owners:
            peers.require_no_third_party(cast, clause)

        if cast.mentioned(clause) or stems(self.group) & stems(sentence) or clause.find("both|the @n2"):
            is_clear = not clause.find("both @label* (@verb|@aux)") or bool(clause.find("@whole|together"))
        elif self.are_owners:
            is_clear = self._is_owners_total(clause, noun)
        else:
            is_clear = bool(noun or sentence.find(_TOGETHER) or cast.covers & stems(clause))
        if not is_clear:
            raise self.ledger.refusal(clause, "it is unclear what is totalled")
        self.ledger.state(total(kind.form for kind in cast.all), story.spend(quantity), clause)
        return clause

    def _fits_comparison(self, comparison: Comparison, name: Span, summed: Span) -> bool:
        """Whether a name that is neither side of a comparison is only what the total also speaks of."""
        head = name[-1]
        if head.stem in stems([*summed, *self.group]):
            return True
        if not self.cast.foreign([head]):
            counts_other = self.are_owners and "plural" in head and summed.find("@bare @label")
            return not counts_other
        if not self.are_owners:
            return setting.is_setting(name) or "capital" in head
        is_earlier = head.stem in stems(t for t in self.story.told if t.start < comparison.clause[0].start)
        opens = head in self.story.sentences[0] and head.start < (comparison.offset or comparison.pivot).start
        return setting.is_setting(name) and (opens or is_earlier or "occasion" in head)

    def _state_comparison(self, comparison: Comparison, summed: Span) -> Span:
        left, right = comparison.kinds(self.cast)
        self.ledger.state(*comparison.sides(left.form, right.form), comparison.clause)
        if rank := ("winner" in left.words or "loser" in right.words) - (
            "loser" in left.words or "winner" in right.words
        ):
            self.ledger.require_positive(
                (left.form - right.form) * rank, "the winner does not come out ahead"
            )
        for name in names_in(comparison.clause):
            if not self.cast.mentioned(name) and not self._fits_comparison(comparison, name, summed):
                raise self.ledger.refusal(name, "a comparison speaks of something else")
        return comparison.clause

    def _declare(self, unit: Unit | None) -> None:
        cast = self.cast
        owned = [word for word in self.story.told.tagged("plural") if word.stem in cast.shared]
        names = [name for name in cast.names if owned and owned[-1] in name]

        def describe(kind: Kind) -> str:
            is_own = any(is_proper(name) for name in cast.names if cast.mentioned(name) == [kind])
            name = (
                f"{min(kind.words)} {self.group[-1].stem}"
                if self.group and kind.words <= SETS["orders"]
                else kind.label
            )
            if unit is None:
                things = self.ledger.wording(names[0]) if names else "count"
                return f"{kind.label}'s {things}" if is_own else f"{things} of the {name}"
            what = "price" if self.story.whole.tagged("price") else _MEASURED.get(unit.dimension, "amount")
            return f"{kind.label}'s {what}" if is_own else f"{what} of the {name}"

        if unit:
            cast.declare(unit.name, "amount", describe)
        elif self.are_owners:
            noun = owned[-1].stem if owned else "item"
            cast.declare(noun, "amount" if noun == "calorie" else "count", describe)
        else:
            cast.declare("", "count", cast.counted)

    def _state_known(self, quantity: Token, kind: Kind, facts: Sequence[Span]) -> Span:
        clause, noun = self.story.clause_of(quantity), name_after(self.story, quantity)
        alike = all(deeds_in(fact) == deeds_in(clause) for fact in facts)
        require(facts and alike and len(facts) < len(self.cast.all), "an amount may be for another time")
        is_compared = stems(noun[-1:]) <= stems(self.compared) | self.cast.shared
        require(is_compared and not self.cast.foreign(noun), "an amount of something else is given")
        self.ledger.state(kind.form, self.story.spend(quantity), clause)
        return clause

    def read(self) -> None:
        story, cast = self.story, self.cast
        story.claim("(@role|@label) <it: one> !(@label|@unit)")
        times.require_one_occasion(story)
        amounts = self.ledger.unclaimed(story.told.tagged("q"))
        known = {quantity: kind for quantity in amounts if (kind := setting.sole_kind(cast, quantity))}
        totals = [quantity for quantity in amounts if quantity not in known]
        if len(totals) > 1 or len(known) > 1 or Span(amounts).tagged("multiple", "share"):
            raise self.ledger.refusal(amounts[-1:])
        quantities = [*amounts, *(comparison.offset for comparison in self.comparisons if comparison.offset)]
        require(quantities, "no total is given")
        cast.covers |= {"share"} if story.told.find("(~share|~divide|split) _{0,3} @money") else set()
        measure, words = self._measure(quantities)
        self._declare(quantities[0].unit)
        facts = [self._state_total(quantity) for quantity in totals]
        summed = Span(token for fact in facts for token in fact)
        facts += [self._state_comparison(comparison, summed) for comparison in self.comparisons]
        for quantity, kind in known.items():
            facts.append(self._state_known(quantity, kind, facts))
        if self.are_owners:
            placed = any(cast.foreign(ask.tagged("place")) for ask in story.asks)
            require(not placed or story.told.tagged("place"), "the question is about one place only")
        else:
            cast.require_no_share_asked()
            if totals or any(ask.find("@whole|together") for ask in story.asks):
                peers.require_alternatives(cast)
        cast.accept_sorts()
        cast.claim_mentions()
        setting.claim_opening(story, facts)
        setting.require_only_scenery(cast, facts)
        read_questions(cast, measure)
        setting.require_one_setting(cast, facts)
        times.require_one_mood(story, facts, are_capacities=False)
        events.require_one_deed(cast, facts, are_owners=self.are_owners)
        if totals and not self.are_owners:
            self.ledger.assume("only_these_kinds")
        if totals and story.whole.tagged("price"):
            self.ledger.assume("price_together")
        cast.place_names(is_exact=self.are_owners, is_whole=not self.are_owners).require_one_actor()
        setting.require_known_words(story, f"{words}|{_HARMLESS}")


def read(story: Story, comparisons: Sequence[Comparison]) -> None:
    _Shares(story, comparisons).read()
