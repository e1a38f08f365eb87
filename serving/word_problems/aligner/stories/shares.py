"""Sum and difference of named things: the comparisons name the things, and a total covers them all."""

from collections.abc import Sequence
from dataclasses import replace

from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.forms import total
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.stories import audit, coherence, scope
from serving.word_problems.aligner.stories.comparisons import comparisons_in, kinds_by_comparison
from serving.word_problems.aligner.stories.kinds import Kind, Kinds
from serving.word_problems.aligner.stories.questions import (
    FIND,
    Measure,
    counting,
    measuring,
    pricing,
    read_questions,
)
from serving.word_problems.aligner.stories.story import WORD, Story, stems
from serving.word_problems.aligner.tokens import Misfit, Token, require
from serving.word_problems.setup import Family

CUE = "difference|than|as|times|exceeds|ratio|@multiple|together|@whole"
_VERBS = ("sell", "buy", "gain", "attend", "act", "move", "use")
_DIMENSIONS = ("money", "length", "weight", "speed", "age")
_OUTCOMES = {"won": "win", "win": "win", "wins": "win", "lost": "loss", "lose": "loss", "losses": "loss"}
_NO_TIES = "(^ there @be|^ @pronoun @have|and @have|with) no ties $|^ @pronoun did not tie any games? $"
_HALVES = ({"man", "woman"}, {"boy", "girl"}, {"male", "female"})
_TOGETHER = "@whole|together|they|sum|there|between them|for both $|their _ ~add to"
_PAY = "~salary|~income|earnings"
_TALLIES = {
    "population": ("person", "resident", "inhabitant"),
    "score": ("point",),
    "grade": ("point",),
    "enrollment": ("student", "pupil"),
    "membership": ("member",),
}
# Verbs that change how much there is, unless they are the one thing that every sentence speaks of.
_DEEDS = (
    "won|win|wins",
    "ate|eat|eats",
    "drank|drink|drinks",
    "missed|miss",
    "sent|send|sends",
    "grew|grow|grows",
)
_KNOWN = (
    f"^ <subject: (the (@price|@of_length|@of_weight|number|@label) of)? @det? {WORD}+> <verb: @have|@be|@verb> @q"
    f" <noun: {WORD}*> @degree? $"
)


def _measure(story: Story, quantities: Sequence[Token], kinds: Kinds) -> tuple[Measure, str]:
    """What is measured, and the words that go with it."""
    unit, period = quantities[0].unit, quantities[0].per
    periods = {other.per for other in quantities}
    if story.whole.find(_PAY) and {per.name for per in periods if per} == {"year"}:
        # A salary is for a year unless the text says otherwise.
        periods -= {None}
        (period,) = periods
    require(len(periods) == 1 and all(other.unit == unit for other in quantities), "the units do not agree")
    if period:
        require(period.dimension == "time" and "speed" not in quantities[0], "rates do not add up")
        story.claim(f"(per|a|an|each) ~{period.name}")
    dimension = unit.dimension if unit else "count"
    others = [f"of_{name}" for name in _DIMENSIONS if name != dimension]
    if stray := [token for token in story.whole.tagged(*others) if not kinds.kind_of(token)]:
        raise story.ledger.refusal(stray[:1], "something else is measured:")
    if unit is None:
        measure = counting(min(kinds.shared, default="item"))
        for noun in sorted(kinds.covers & _TALLIES.keys()):
            measure = replace(measure, opening=f"{measure.opening}|{FIND} &({WORD}* ~{noun})")
        return measure, "@of_count|sum"
    words = f"@of_{dimension}|~{unit.name}|amount|sum"
    if story.whole.tagged("price"):
        numbers = {
            (token.stem, "plural" in token) for token in story.whole.tagged("label") if kinds.kind_of(token)
        }
        require(len(numbers) == len(dict(numbers)), "the price of one is mixed with the price of several")
        return pricing(story), words
    opening = (
        f"{measuring(unit.name).opening}|how &(@degree) @of_{dimension}|{FIND} (@label 's)? @of_{dimension}"
    )
    if dimension == "money" and story.told.find(f"{_PAY}|~earn"):
        opening += f"|{FIND} (@label+ 's)? (annual|yearly)? ({_PAY})"
        words += f"|(annual|yearly)? ({_PAY})" if period is None or period.name == "year" else ""
    return Measure(opening, words, unit.name), words


def _verbs(clause: Span) -> set[str]:
    acts = (token for token in clause if token.among(*_VERBS) or token.stem in ("see", "notice", "carry"))
    if clause.find("@sell for @money|(sell|sells) for"):
        return {"cost"}
    verbs = {token.stem for token in acts} | (coherence.verb_groups(clause) & {"have"})
    if clause.find(_PAY) or (clause.tagged("money") and "make" in verbs):
        return verbs - {"have", "make"} | {"earn"}
    return verbs - {"pay", "buy"} | {"cost"} if clause.tagged("price") else verbs


def _require_one_verb(clauses: Sequence[Span]) -> None:
    """What two people earn is not what they spend, so every fact and question must use the same verb."""
    verbs = set().union(*map(_verbs, clauses))
    verbs -= {"employ", "work"} if verbs <= {"employ", "work", "have"} else set()
    verbs -= {"attend"} if verbs <= {"attend", "have"} and clauses[0].find("@place @have") else set()
    verbs -= {"pay", "buy", "purchase", "spend"} if "cost" in verbs else set()
    require(len(verbs) < 2, f"the text mixes {' and '.join(sorted(verbs))}")


def _kinds_by_list(story: Story) -> Kinds:
    """The two owners in "Ada and Ben have 60 marbles together", when no comparison names them."""
    pair = f"^ @det? <a: {WORD}+> and @det? <b: {WORD}+> together? (@have|@verb) (a total of)? <sum: @q>"
    hit = next(filter(None, (sentence.find(pair) for sentence in story.sentences)), None)
    if hit is None or not story.sentence_of(hit["sum"][0]).find("@whole|together|between"):
        raise Misfit("nothing is compared or totalled")
    shared = stems(story.noun_after(hit["sum"][0])) | (stems(hit["a"]) & stems(hit["b"]))
    return Kinds(
        story, [Kind(story.ledger.quote(hit[name]), stems(hit[name]) - shared) for name in "ab"], shared
    )


def _state_total(kinds: Kinds, quantity: Token) -> Span:
    story = kinds.story
    clause, noun = story.clause_of(quantity), story.noun_after(quantity)
    story.spend(quantity)
    if quantity.unit and (substance := story.after(quantity).find("^ of @det? <what: @label+>")):
        story.ledger.claim(substance["what"])
    scope.require_about_all(kinds, quantity)
    people = all(token.among("person", "capital") for token in story.told if kinds.kind_of(token))
    subject = clause.before(quantity).find(f"^ @det? <who: {WORD}+> (@verb|@aux)")
    owners = not kinds.shared.isdisjoint(stems(noun)) or quantity.unit
    if (
        subject
        and owners
        and not kinds.mentioned(clause)
        and kinds.foreign(subject["who"])
        and (people or "money" in quantity or not subject["who"].tagged("place", "person", "capital"))
    ):
        raise story.ledger.refusal(subject["who"], "the total belongs to someone else:")
    held = owners and any("capital" in token for token in story.told if kinds.kind_of(token))
    rest = Span(token for token in clause if token not in noun and token not in kinds.aliases)
    in_both = any(
        hit["noun"][0].stem in kinds.shared for hit in clause.find_all("(the @n2|both) <noun: @label>")
    )
    if (
        held
        and not (in_both or kinds.mentioned(clause))
        and rest.find("he|she|i|you|it|@place|^ there @be @q")
    ):
        raise story.ledger.refusal(clause, "the total may belong to someone else in")
    counted = noun and not kinds.foreign(noun) and not clause.find("he|she|i|you")
    if not (kinds.mentioned(clause) or counted or story.sentence_of(quantity).find(_TOGETHER)):
        raise story.ledger.refusal(clause, "it is unclear what is totalled in")
    _require_everyone(kinds, clause)
    story.ledger.state(total(kind.form for kind in kinds.all), story.spend(quantity), clause)
    return clause


def _require_everyone(kinds: Kinds, total_clause: Span) -> None:
    """Unless the text lists them, women and boys are not all of a group, and its seats are not people."""
    story = kinds.story
    words = [kind.words for kind in kinds.all]
    is_listed = any(
        len(kinds.mentioned(clause)) == len(words) and not clause.tagged("q") for clause in story.clauses
    )
    if kinds.mentioned(total_clause) or is_listed or not any(own & set().union(*_HALVES) for own in words):
        return
    if not any(all(len(own) == 1 and own <= pair for own in words) for pair in _HALVES):
        raise story.ledger.refusal(total_clause, "the kinds may be only some of")
    require(not total_clause.find("@have @bare (seats|tickets)"), "seats and tickets are not people")
    places = stems(token for token in story.whole.tagged("place") if token.start < total_clause[-1].end)
    for token in story.whole.tagged("place"):
        if token.stem == "audience" and places & {"band", "choir", "team"}:
            raise story.ledger.refusal([token], "the text speaks of another group:")


def _with_outcomes(sentence: Span) -> Span:
    """Makes "won" and "lost" the names of two kinds of game."""

    def outcome(hit: Hit) -> list[Token]:
        word = hit.tokens[0]
        name = replace(word, tags=frozenset({"label", "noun", "outcome"}), stem=_OUTCOMES[word.word])
        verb = Token("played", word.start, word.start, frozenset({"verb", "act"}), "play")
        return [name] if word.word in ("wins", "losses") else [verb, name]

    return sentence.rewrite("|".join(_OUTCOMES), outcome).without("@have $")


def _with_subjects_repeated(sentences: Sequence[Span]) -> list[Span]:
    """After "Ed has 45 stamps", both "he has 9 fewer" and "this is 9 fewer" speak of Ed."""
    result: list[Span] = []
    for sentence in sentences:
        aside = sentence.find(", &(which @be @q)")
        parts = [Span(sentence[: aside.start]), Span(sentence[aside.end :])] if aside else [sentence]
        for part in parts if parts[0].find(_KNOWN) else [sentence]:
            known = result[-1].find(_KNOWN) if result else None
            link = part.find(
                "^ (<amount: (this|that|which) @be>|he|she|it) &((@have|@be|@verb)? @q _* (than|as|times))"
            )
            if not known or not link:
                result.append(part)
                continue
            said = [*known["subject"], *(known["verb"] if link["amount"] else ())]
            echo = [replace(token, start=part[0].start, end=part[0].end) for token in said]
            result.append(Span([*echo, *part[link.end :]]))
    return result


def _with_days_as_kinds(sentences: Sequence[Span], whole: Span) -> Sequence[Span]:
    """Two days are the kinds when they are compared, and a total is given for the two of them."""
    if not (
        whole.find("on @date (than|as) on @date") and whole.find("@q @label* @aux? @verb? on @date and @date")
    ):
        return sentences
    return [
        sentence.rewrite("@date", lambda hit: [replace(hit.tokens[0], tags=frozenset({"label", "noun"}))])
        for sentence in sentences
    ]


def _with_deed_as_verb(sentences: Sequence[Span]) -> Sequence[Span]:
    telling = [sentence for sentence in sentences if sentence.tagged("q", "wh")]
    deed = next((deed for deed in _DEEDS if all(sentence.find(deed) for sentence in telling)), None)
    if deed is None:
        return sentences
    verb, name = frozenset({"verb", "act"}), deed.split("|")[1]
    return [
        s.rewrite(deed, lambda hit: [replace(hit.tokens[0], tags=verb, stem=name)]) if s in telling else s
        for s in sentences
    ]


def _name_by_size(kinds: Kinds) -> None:
    """Lets a question call "one" and "the other" the larger and the smaller."""
    story, solution = kinds.story, kinds.story.ledger.solution()
    if not solution or [kind.words for kind in kinds.all] != [{"first"}, {"second"}]:
        return
    low, high = sorted(kinds.all, key=lambda kind: kind.form.replace(solution).constant)
    for token in (token for ask in story.asks for token in ask.tagged("high", "low")):
        if not kinds.kind_of(token):
            (high if "high" in token else low).words.add(token.stem)
            story.ledger.claim([token])


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    is_league = whole.find("games|matches") and whole.find("won|win") and whole.find("lost|lose")
    sentences = _with_days_as_kinds(_with_subjects_repeated(sentences), whole)
    if not is_league:
        sentences = _with_deed_as_verb(sentences)
    else:
        sentences = [rest for sentence in sentences if (rest := sentence.without(_NO_TIES))]
    story = Story([_with_outcomes(sentence) for sentence in sentences] if is_league else sentences, ledger)
    comparisons = comparisons_in(story)
    story.claim("between the @n2 of them")
    coherence.require_one_occasion(story)
    kinds = kinds_by_comparison(story, comparisons) if comparisons else _kinds_by_list(story)
    kinds.covers |= {"salary"} if whole.find("~earn|~make") else set()
    for tally, counted in _TALLIES.items():
        kinds.covers |= (
            {tally, *counted} if whole.find(f"~{tally}") and kinds.shared & {tally, *counted} else set()
        )
    kinds.name_individuals()
    kinds.claim_mentions()
    totals = ledger.unclaimed(story.told.tagged("q"))
    known = {quantity: kind for quantity in totals if (kind := scope.sole_kind(kinds, quantity))}
    if len(totals) - len(known) > 1 or len(known) > 1:
        raise ledger.refusal(totals[-1:])
    quantities = [*totals, *(comparison.offset for comparison in comparisons if comparison.offset)]
    require(quantities, "no total is given")
    measure, words = _measure(story, quantities, kinds)
    kinds.declare(
        "dollar" if measure.scale > 1 else measure.unit, "amount" if quantities[0].unit else "count"
    )
    facts = [_state_total(kinds, quantity) for quantity in totals if quantity not in known]
    for comparison in comparisons:
        scope.require_no_strangers(kinds, comparison.clause)
        left, right = comparison.kinds(kinds)
        ledger.state(*comparison.sides(left.form, right.form), comparison.clause)
        facts.append(comparison.clause)
    for quantity, kind in known.items():
        clause = story.clause_of(quantity)
        alike = [_verbs(fact) for fact in facts] == [_verbs(clause)] * len(facts)
        require(facts and alike and len(facts) < len(kinds.all), "an amount may be given for another time")
        ledger.state(kind.form, story.spend(quantity), clause)
        facts.append(clause)
    scope.require_no_third_kind(kinds)
    if any("capital" in token and kinds.kind_of(token) for token in story.asks[0]):
        placed = any(ask.tagged("place") for ask in story.asks)
        require(not placed or story.told.tagged("place"), "the question is about one place only")
    _name_by_size(kinds)
    read_questions(kinds, measure)
    story.claim("<it: ~share|split> @money")
    _require_one_verb([*facts, *story.asks])
    coherence.require_one_owner(kinds)
    coherence.require_one_place(story, [*facts, *story.asks])
    coherence.require_one_event(story, facts)
    audit.audit(
        story,
        f"{words}|between them|for <it: both> !(@label)|@whole? <it: own|owns> @q|<it: own> $"
        "|only &(@label and)|all &(@label)",
        _VERBS,
        kinds,
    )
    return "sum_and_difference"
