"""Sum and difference of named things: the comparisons name the things, and a total covers them all."""

from collections.abc import Sequence

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.forms import total
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.lexicon import covering_nouns
from serving.word_problems.aligner.stories import audit
from serving.word_problems.aligner.stories.comparisons import Comparison, comparisons_in
from serving.word_problems.aligner.stories.kinds import Kind, Kinds
from serving.word_problems.aligner.stories.purchases import price_measure
from serving.word_problems.aligner.stories.questions import FIND, Measure, counting, measuring, read_questions
from serving.word_problems.aligner.stories.story import WORD, Story, phrases, stems
from serving.word_problems.aligner.tokens import Token, require
from serving.word_problems.setup import Family

CUE = "than|as|times|exceeds|ratio|@multiple"
_VERBS = ("sell", "buy", "gain", "attend", "act", "move", "use")
_DIMENSIONS = ("money", "length", "weight", "speed", "age")
_TOGETHER = "@whole|together|they|sum|there|between them"


def _sides(comparison: Comparison) -> tuple[Span, Span, set[str]]:
    """The two names that a comparison sets against each other, and the words that apply to both."""
    left, right = comparison.clause.before(comparison.pivot), comparison.clause.after(comparison.pivot)
    shared = stems(left) & stems(right)
    lefts, rights = ([name for name in phrases(side) if stems(name) - shared] for side in (left, right))
    require(lefts and rights, "a comparison does not name two things")
    middle = left.find(f"(@more|@less|many|much) <name: {WORD}+>") or left.find(
        f"@bare <name: {WORD}+> (@more|@less)"
    )
    if middle and stems(middle["name"]) - shared:
        name = middle["name"]
        owned = rights[0][0] is not right[0] and not right.find("^ (there @be|@q times? the number of)")
        named = "capital" in rights[0][0] and "capital" not in name[0] or "plural" not in rights[0][-1]
        subjects = [phrase for phrase in lefts if phrase[0] not in name]
        if subjects and (owned or named and len(stems(name)) <= len(stems(rights[0]))):
            return subjects[0], rights[0], shared | stems(name)
        # In "more red than blue marbles", the head of the second name belongs to both.
        if len(name) < len(rights[0]) and "plural" not in name[-1]:
            shared.add(rights[0][-1].stem)
        return name, rights[0], shared
    things = [name for name in lefts if not left.before(name[0]).find("(in|on|at) @det? $")] or lefts
    return things[0], rights[0], shared


def _kinds(story: Story, comparisons: Sequence[Comparison]) -> Kinds:
    sides = [_sides(comparison) for comparison in comparisons]
    shared = set().union(*(words for _, _, words in sides))
    kinds: list[Kind] = []
    for name in (name for left, right, _ in sides for name in (left, right)):
        words = stems(name) - shared
        if not any(kind.words == words for kind in kinds):
            require(not any(kind.words & words for kind in kinds), "the names of the things overlap")
            kinds.append(Kind(story.ledger.quote(name), words))
    return Kinds(story, kinds, shared)


def _measure(story: Story, quantities: Sequence[Token], kinds: Kinds) -> tuple[Measure, str]:
    """What is measured, and the words that go with it."""
    units = {quantity.unit for quantity in quantities}
    require(len(units) == 1 and not any(quantity.per for quantity in quantities), "the units do not agree")
    unit = units.pop()
    dimension = unit.dimension if unit else "count"
    others = [f"of_{name}" for name in _DIMENSIONS if name != dimension]
    if stray := story.whole.tagged(*others):
        raise story.ledger.refusal(stray[:1], "something else is measured:")
    if unit is None:
        return counting(min(kinds.shared, default="item")), "@of_count|sum"
    words = f"@of_{dimension}|~{unit.name}|amount|sum"
    if story.whole.tagged("price"):
        measure, scale = price_measure(story)
        require(scale == 1, "the answer is asked in another unit")
        return measure, words
    opening = (
        f"{measuring(unit.name).opening}|how &(@degree) @of_{dimension}|{FIND} (@label 's)? @of_{dimension}"
    )
    return Measure(opening, words, unit.name), words


def _require_one_verb(story: Story, clauses: Sequence[Span]) -> None:
    """What two people earn is not what they spend, so every fact and question must use the same verb."""
    verbs = {token.stem for clause in clauses for token in clause.tagged(*_VERBS)}
    if any("have" in audit.verb_groups(clause) for clause in clauses):
        verbs.add("have")
    if any(clause.tagged("price") for clause in clauses):
        verbs = verbs - {"pay", "buy"} | {"cost"}
    require(len(verbs) < 2, f"the text mixes {' and '.join(sorted(verbs))}")


def _state_total(kinds: Kinds, quantity: Token) -> Span:
    story = kinds.story
    clause, noun = story.clause_of(quantity), story.noun_after(quantity)
    story.spend(quantity)
    audit.require_about_all(kinds, clause)
    people = all("person" in covering_nouns(word) for kind in kinds.all for word in kind.words)
    subject = clause.before(quantity).find(f"^ @det? <who: {WORD}+> (@verb|@aux)")
    owners = not kinds.shared.isdisjoint(stems(noun)) or quantity.unit
    if subject and owners and kinds.foreign(subject["who"]) and (people or "place" not in subject["who"][-1]):
        raise story.ledger.refusal(subject["who"], "the total belongs to someone else:")
    counted = noun and not kinds.foreign(noun) and not clause.find("he|she|i|you")
    if not (kinds.mentioned(clause) or counted or story.sentence_of(quantity).find(_TOGETHER)):
        raise story.ledger.refusal(clause, "it is unclear what is totalled in")
    story.ledger.state(total(kind.form for kind in kinds.all), story.spend(quantity), clause)
    return clause


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    story = Story(sentences, ledger)
    comparisons = comparisons_in(story)
    require(comparisons, "nothing is compared")
    audit.require_one_occasion(story)
    kinds = _kinds(story, comparisons)
    kinds.claim_mentions()
    for hit in story.told.find_all(f"<count: @n{len(kinds.all)}> <noun: @label+>"):
        if hit["noun"][-1].stem in kinds.shared and len(story.ledger.unclaimed(story.told.tagged("q"))) > 1:
            ledger.claim(hit["count"] if story.before(hit["count"][0]).find("^ $") else ())
    totals = ledger.unclaimed(story.told.tagged("q"))
    if len(totals) > 1:
        raise ledger.refusal(totals[-1:])
    quantities = [*totals, *(comparison.offset for comparison in comparisons if comparison.offset)]
    require(quantities, "no total is given")
    measure, words = _measure(story, quantities, kinds)
    kinds.declare(measure.unit, "amount" if quantities[0].unit else "count")
    facts = [_state_total(kinds, quantity) for quantity in totals]
    for comparison in comparisons:
        audit.require_no_strangers(kinds, comparison.clause)
        left, right = comparison.kinds(kinds)
        ledger.state(*comparison.sides(left.form, right.form), comparison.clause)
        facts.append(comparison.clause)
    audit.require_no_third_kind(kinds)
    read_questions(kinds, measure)
    _require_one_verb(story, [*facts, *story.asks])
    audit.require_one_owner(story, kinds.covers.union(*(kind.words for kind in kinds.all)))
    audit.require_one_place(story, [*facts, *story.asks])
    audit.require_one_event(story, facts)
    audit.audit(story, f"{words}|between them", _VERBS)
    return "sum_and_difference"
