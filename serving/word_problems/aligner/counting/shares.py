"""Sum and difference of named things: the comparisons name the things, and a total covers them all."""

from collections.abc import Sequence

from serving.word_problems.aligner.counting import setting, times
from serving.word_problems.aligner.counting.cast import NAME, Cast, name_after, names_in
from serving.word_problems.aligner.counting.deeds import deeds_in, deeds_of
from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.forms import total
from serving.word_problems.aligner.stories.comparisons import Comparison
from serving.word_problems.aligner.stories.kinds import Kind
from serving.word_problems.aligner.stories.questions import (
    FIND,
    Measure,
    counting,
    measuring,
    pricing,
    read_questions,
)
from serving.word_problems.aligner.stories.story import Story, stems
from serving.word_problems.aligner.tokens import Misfit, Token, require

_DIMENSIONS = ("money", "length", "weight", "speed", "age")
_HALVES = ({"man", "woman"}, {"boy", "girl"}, {"male", "female"})
_TOGETHER = "@whole|together|they|their|sum|both"
_HARMLESS = (
    "both|either|only &(@label+ (and|or))|all &(@label|the|of the)|@possessive <it: only> @person|~add to|~equal"
    "|<it: ~share|split> @q|<it: own|owns> (@q|$)|, <it: counting|including> @label+ and @label+ $"
)
# The two names that are compared, the words that apply to both, and whether the names own what is counted.
_Contrast = tuple[Span, Span, set[str], bool]
_COUNTED_BY = {
    "population": {"person", "resident", "inhabitant"},
    "attendance": {"person"},
    "score": {"point"},
    "grade": {"point"},
    "enrollment": {"student", "pupil"},
    "membership": {"member"},
    "vote": {"ballot"},
}
_ATTRIBUTES = frozenset(
    {
        "population",
        "score",
        "grade",
        "enrollment",
        "membership",
        "salary",
        "area",
        "balance",
        "capacity",
        "share",
        "bill",
        "rent",
        "time",
        "output",
        "wage",
    }
)


def _contrast(comparison: Comparison) -> _Contrast:
    ours, theirs, shared, are_owners = _names_compared(comparison)
    if len(ours) > 1 and (theirs[-1].word == "ones" or not theirs.tagged("label")):
        shared.add(ours[-1].stem)
    elif not are_owners and len(ours) != len(theirs):
        # In "more red than blue marbles", the head of the longer name belongs to both.
        short, long = sorted((ours, theirs), key=len)
        shared |= {long[-1].stem} if "plural" in long[-1] and "plural" not in short[-1] else set()
    return ours, theirs, shared, are_owners


def _listed(story: Story) -> _Contrast:
    """The two owners in "Ada and Ben have 60 marbles together", when no comparison names them."""
    pair = f"^ @det? <a: {NAME}> and @det? <b: {NAME}> together? (@have|@verb) (a total of)? <sum: @q>"
    hit = next(filter(None, (sentence.find(pair) for sentence in story.sentences)), None)
    if hit is None or not story.sentence_of(hit["sum"][0]).find("@whole|together"):
        raise Misfit("nothing is compared or totalled")
    return (
        hit["a"],
        hit["b"],
        stems(name_after(story, hit["sum"][0])) | (stems(hit["a"]) & stems(hit["b"])),
        True,
    )


def _names_compared(comparison: Comparison) -> _Contrast:
    left, right = comparison.clause.before(comparison.pivot), comparison.clause.after(comparison.pivot)
    shared = stems(left) & stems(right) | {"ones"}
    if left.tagged("outcome") and right.tagged("outcome"):
        return Span(left.tagged("outcome")), Span(right.tagged("outcome")), {"game", "match"}, False
    if left.tagged("role") and right.tagged("role"):
        owned = stems(comparison.clause.tagged("label"))
        return (
            Span(left.tagged("role")[:1]),
            Span(right.tagged("role")[:1]),
            owned - {"first", "second"},
            True,
        )
    lefts, rights = ([name for name in names_in(side) if stems(name) - shared] for side in (left, right))
    require(lefts and rights, "a comparison does not name two things")
    theirs = rights[0]
    opener = setting.opener_of(right, theirs)
    counted = left.find(
        f"(@more|@less|many|much|number of|amount of) (@unit of)? <name: {NAME}>"
    ) or left.find(f"@q of? <name: {NAME}> (@more|@less)")
    middle = names_in(counted["name"])[0] if counted else Span()
    if ratio := left.find(f"ratio of @det? (number of)? <name: {NAME}>"):
        ours = ratio["name"]
        return ours, theirs, shared, "capital" in ours[0]
    alike = [name for name in lefts if setting.opener_of(left, name).word == opener.word]
    if "prep" in opener and opener.word != "of" and alike:
        return alike[-1], theirs, shared | stems(middle), True
    if opener.word == "of" and alike:
        return alike[-1], theirs, shared, not right.find("(number|amount|@unit) of|^ of")
    if right.after(theirs[-1]).find("^ 's") and (
        owners := [n for n in lefts if left.after(n[-1]).find("^ 's")]
    ):
        if len(rights) == 1:
            return owners[0], theirs, shared | stems(t for n in lefts[1:2] for t in n), True
    is_bare = not right.before(theirs[0]).tagged("det") and not theirs[0].among("capital")
    is_bare = is_bare and not right.after(theirs[-1]).find("^ (do|does|did|@have)")
    subjects = [
        name for name in lefts if name[0] not in middle and "prep" not in setting.opener_of(left, name)
    ]
    peers = (
        subjects
        and "plural" in subjects[0][-1]
        and subjects[0][0] is left[0]
        and "person" in theirs[-1]
        and middle
        and "person" not in middle[-1]
    )
    if middle and stems(middle) - shared and (is_bare or not subjects) and not peers:
        ours = next(name for name in lefts if middle[0] in name)
        return ours, theirs, shared, False
    if len(rights) > 1 and right.after(theirs[-1]).find("^ 's"):
        theirs = rights[1]
    ours = (subjects or lefts)[0]
    if left.after(ours[-1]).find("^ 's") and len(subjects) > 1:
        is_attribute = subjects[1][-1].stem in _ATTRIBUTES
        shared |= stems(subjects[1]) if is_attribute else set()
        ours = ours if is_attribute else subjects[1]
    elif ours[-1].stem in _ATTRIBUTES and len(lefts) > 1:
        shared |= stems(ours)
        ours = lefts[1]
    return ours, theirs, shared | stems(middle), True


class _Shares:
    def __init__(self, story: Story, comparisons: Sequence[Comparison]) -> None:
        self.story, self.ledger, self.comparisons = story, story.ledger, comparisons
        contrasts = [_contrast(comparison) for comparison in comparisons] or [_listed(story)]
        shared = set().union(*(words for _, _, words, _ in contrasts))
        self.are_owners = all(owns for *_, owns in contrasts)
        kinds: list[Kind] = []
        for name in (name for ours, theirs, _, _ in contrasts for name in (ours, theirs)):
            if not any(kind.words == stems(name) - shared for kind in kinds):
                kinds.append(Kind(self.ledger.quote(name), stems(name) - shared))
        self.cast = Cast(story, kinds, shared)
        self.group: list[Token] = []
        for attribute, counted in _COUNTED_BY.items():
            if story.whole.find(f"~{attribute}") and (
                shared & {attribute, *counted} or attribute == "attendance"
            ):
                self.cast.covers |= {attribute, *counted}
        self._accept_group()

    def _accept_group(self) -> None:
        """In "two trucks delivered 31 tons", the trucks are the things that are compared."""
        story, cast = self.story, self.cast
        size = f"@n{len(cast.all)}"
        others = len(self.ledger.unclaimed(story.told.tagged("q"))) > 1
        for hit in (
            story.hits(f"(<count: {size}>|both) @adjective* <name: {NAME}>")
            if others or story.told.find("both")
            else ()
        ):
            name = names_in(hit["name"])[0]
            is_early = (
                all(name[0].start < c.clause[0].start for c in self.comparisons)
                or story.before(hit.tokens[0]).find("(the|these) $")
                or not hit["count"]
            )
            if (
                "plural" in name[-1]
                and not cast.mentioned(name)
                and is_early
                and (self.are_owners or name[-1].stem in cast.shared)
            ):
                self.group += name
                cast.covers |= stems(name)
                self.ledger.claim([*hit["count"], *name])
        story.claim(f"(the|these) <it: {size}> !(@label)|<it: {size}> @adjective* @kindword")
        if self.are_owners:
            cast.name_individuals()

    def _measure(self, quantities: Sequence[Token]) -> tuple[Measure, str]:
        story, cast = self.story, self.cast
        unit = quantities[0].unit
        periods = {quantity.per for quantity in quantities}
        is_yearly = story.whole.find("~salary|~income") and {per.name for per in periods if per} <= {"year"}
        require(is_yearly or len(periods) == 1, "the periods do not agree")
        for period in filter(None, periods):
            require(period.dimension == "time", "rates do not add up")
            story.claim(f"(per|a|an|each) ~{period.name}")
        if is_yearly:
            story.claim("annual|yearly")
            cast.covers |= {"annual", "yearly"}
        require(
            all(q.unit == unit for q in quantities) and "percent" not in quantities[0],
            "the units do not agree",
        )
        dimension = unit.dimension if unit else "count"
        allowed = {dimension, "length" if dimension == "time" or "page" in cast.covers else dimension}
        others = [f"of_{name}" for name in _DIMENSIONS if name not in allowed]
        if stray := [token for token in story.whole.tagged(*others) if not cast.kind_of(token)]:
            raise self.ledger.refusal(stray[:1], "something else is measured:")
        attributes = "|".join(f"~{word}" for word in sorted(_ATTRIBUTES & cast.covers)) or "~share"
        of_attribute = f"{FIND} &((@label|@role|'s|each)* ({attributes}|~income))"
        if unit is None:
            measure = counting(min(cast.shared - {"ones"}, default="item"))
            return Measure(f"{measure.opening}|{of_attribute}", measure.words, measure.unit), "@of_count|sum"
        words = f"@of_{dimension}|~{unit.name}|amount|sum" + ("|@takings" if dimension == "money" else "")
        if story.whole.tagged("price"):
            numbers = {(t.stem, "plural" in t) for t in story.whole.tagged("label") if cast.kind_of(t)}
            require(len(numbers) == len(dict(numbers)), "the price of one is mixed with the price of several")
            return pricing(story), words
        opening = f"{measuring(unit.name).opening}|how &(@degree) @of_{dimension}|{FIND} (@label 's)? @of_{dimension}|what (does|did) &(_+ @of_{dimension} $)|{of_attribute}"
        return Measure(opening, words, unit.name), words

    def _require_everything(self, clause: Span, noun: Span) -> None:
        """The noun of a total must count the kinds and nothing else."""
        cast, story = self.cast, self.story
        is_listed = any(cast.is_listing(other) for other in story.clauses)
        words = [kind.words for kind in cast.all]
        if not is_listed and any(own & half for own in words for half in _HALVES):
            require(
                any(all(len(own) == 1 and own <= pair for own in words) for pair in _HALVES),
                "the kinds may be only some of the people",
            )
            require(not clause.find("@have @bare (seats|tickets)"), "seats and tickets are not people")
        if noun and not cast.mentioned(noun):
            head = noun[-1]
            if not (
                cast.may_cover(head)
                and not (self.are_owners and cast.shared - {"ones"} and head.stem not in cast.covers)
            ):
                is_tally = self.are_owners and stems(
                    t for c in self.comparisons for t in c.clause.tagged("plural") if not cast.kind_of(t)
                ) <= {head.stem}
                require(
                    is_tally
                    or (is_listed and not self.are_owners and cast.is_listing(story.sentence_of(head))),
                    f"the kinds are not counted by '{head.word}'",
                )
            cast.covers |= {head.stem, "person"} if "person" in head else {head.stem}

    def _state_total(self, quantity: Token) -> Span:
        story, cast = self.story, self.cast
        clause = story.clause_of(quantity)
        noun = Span() if quantity.unit else name_after(story, quantity)
        if substance := story.after(noun[-1] if noun else quantity).find("^ of @det? <what: @label+>"):
            what = names_in(substance["what"])[0]
            if not cast.mentioned(what) and (self.are_owners or cast.may_cover(what[-1])):
                cast.covers |= stems(what)
        if cast.mentioned(clause) and not cast.is_listing(clause):
            raise self.ledger.refusal(clause, "a total is given for only some of the kinds in")
        self._require_everything(clause, noun)
        sentence = story.sentence_of(quantity)
        named = cast.mentioned(clause) or stems(self.group) & stems(sentence) or clause.find("both|the @n2")
        if self.are_owners and not named:
            subject = clause.find(
                f"^ (@whole|together|,)* (<who: he|she|i|you|it>|@det? <who: {NAME}> ('s|@verb|@aux))"
            )
            compared = Span(token for comparison in self.comparisons for token in comparison.clause)
            by_side = compared.find("(than|as) _{0,3} (for|on|in|at)") or (
                clause.tagged("money") and compared.tagged("price")
            )
            is_foreign = (
                subject
                and not by_side
                and not stems(subject["who"]) <= cast.covers
                or subject
                and not by_side
                and not stems(subject["who"])
            )
            holds_places = (
                noun
                and all("place" in t and "capital" not in t for t in compared if cast.kind_of(t))
                and clause.find("^ @det @label* @place (@have|~hold|~seat)")
                and not cast.mentioned(clause)
            )
            if not holds_places and (
                is_foreign
                or not (
                    sentence.find(_TOGETHER)
                    or stems(clause.tagged("plural")) & cast.covers - stems(noun)
                    or (noun and noun[-1].stem in ("vote", "ballot"))
                )
            ):
                raise self.ledger.refusal(clause, "it is unclear what is totalled in")
        elif not (named or noun or sentence.find(_TOGETHER) or cast.covers & stems(clause)):
            raise self.ledger.refusal(clause, "it is unclear what is totalled in")
        self.ledger.state(total(kind.form for kind in cast.all), story.spend(quantity), clause)
        return clause

    def _require_one_deed(self, facts: Sequence[Span]) -> None:
        """What two people earn is not what they spend, so every fact and question must speak of one deed."""
        story = self.story
        told, asked = deeds_of(facts), deeds_of(story.asks)
        deeds = told | asked
        if story.whole.tagged("price"):
            deeds -= {"buy"}
            asked -= {"buy"}
        if (
            "person" in self.cast.covers
            and not self.are_owners
            and deeds <= {"have", "attend", "employ", "work", "carry"}
        ):
            return
        compared = deeds_of([*(comparison.clause for comparison in self.comparisons), *story.asks])
        are_things = not any(
            token.among("capital", "person") for token in story.told if self.cast.kind_of(token)
        )
        if (
            are_things
            and compared <= {"have", "carry"}
            and not deeds & {"buy", "sell", "gain", "use", "need"}
        ):
            return
        if deeds <= {"have", "gain"} and story.whole.find("~salary|~income|~score|~vote"):
            return
        if deeds <= {"share", "gain", "divide", "win"} and story.told.find("(~share|~divide) @money"):
            return
        require(len(deeds) < 2 and asked <= told | {"have"}, f"the text mixes {' and '.join(sorted(deeds))}")
        if all(deeds_in(span) for span in (*facts, *story.asks)):
            self.ledger.claim(token for token in story.whole.tagged("parting") if token.stem in deeds)

    def _state_comparison(self, comparison: Comparison, summed: Span) -> Span:
        cast, clause = self.cast, comparison.clause
        left, right = comparison.kinds(cast)
        self.ledger.state(*comparison.sides(left.form, right.form), clause)
        for name in (name for name in names_in(clause) if not cast.mentioned(name)):
            is_told = not summed or name[-1].stem in stems([*summed, *self.group])
            if cast.foreign(name[-1:]):
                fits = (summed and is_told) or (
                    (setting.is_setting(name) or "capital" in name[-1] and bool(clause.tagged("outcome")))
                    and not (self.are_owners and name[0].start > comparison.pivot.start)
                )
            else:
                fits = (
                    is_told
                    or "plural" not in name[-1]
                    or not self.are_owners
                    or not summed.find("@bare @label")
                    or bool(stems(summed) & _COUNTED_BY.keys() or "ballot" in stems(summed))
                )
            if not fits:
                raise self.ledger.refusal(name, "a comparison speaks of something else:")
        return clause

    def _name_by_size(self) -> None:
        """Lets a question call "one" and "the other" the larger and the smaller."""
        solution = self.ledger.solution()
        if not solution or [kind.words for kind in self.cast.all] != [{"first"}, {"second"}]:
            return
        low, high = sorted(self.cast.all, key=lambda kind: kind.form.replace(solution).constant)
        for token in (token for ask in self.story.asks for token in ask.tagged("high", "low")):
            self.cast.mention(token, high if "high" in token else low)

    def read(self) -> None:
        story, cast = self.story, self.cast
        story.claim("(@role|@label) <it: one> !(@label|@unit)")
        story.claim(
            "(rain|snow) <it: @time> $|(during|in|over|on) <it: the @n2 @in_time>"
            if story.told.tagged("day")
            else "(rain|snow) <it: @time> $"
        )
        times.require_one_occasion(story)
        amounts = self.ledger.unclaimed(story.told.tagged("q"))
        known = {quantity: kind for quantity in amounts if (kind := setting.sole_kind(cast, quantity))}
        totals = [quantity for quantity in amounts if quantity not in known]
        if len(totals) > 1 or len(known) > 1 or Span(amounts).tagged("multiple", "share"):
            raise self.ledger.refusal(amounts[-1:])
        quantities = [*amounts, *(comparison.offset for comparison in self.comparisons if comparison.offset)]
        require(quantities, "no total is given")
        cast.covers |= {"salary"} if story.whole.find("~earn|~make") else set()
        cast.covers |= {"page"} if story.told.find("@bare pages") else set()
        measure, words = self._measure(quantities)
        cast.declare(
            "dollar" if measure.scale > 1 else measure.unit, "amount" if quantities[0].unit else "count"
        )
        facts = [self._state_total(quantity) for quantity in totals]
        summed = Span(token for fact in facts for token in fact)
        facts += [self._state_comparison(comparison, summed) for comparison in self.comparisons]
        for quantity, kind in known.items():
            clause = story.clause_of(quantity)
            alike = all(deeds_in(fact) == deeds_in(clause) for fact in facts)
            require(facts and alike and len(facts) < len(cast.all), "an amount may be given for another time")
            require(not cast.foreign(name_after(story, quantity)), "an amount of something else is given")
            self.ledger.state(kind.form, story.spend(quantity), clause)
            facts.append(clause)
        if self.are_owners:
            placed = any(cast.foreign(ask.tagged("place")) for ask in story.asks)
            require(not placed or story.told.tagged("place"), "the question is about one place only")
        self._name_by_size()
        cast.accept_sorts()
        cast.claim_mentions()
        setting.claim_opening(story, facts)
        setting.require_no_third_kind(cast)
        setting.require_only_scenery(cast, facts)
        read_questions(cast, measure)
        setting.require_one_setting(cast, facts)
        self._require_one_deed(facts)
        setting.require_known_words(story, f"{words}|{_HARMLESS}")


def read(story: Story, comparisons: Sequence[Comparison]) -> None:
    _Shares(story, comparisons).read()
