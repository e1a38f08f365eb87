"""Comparisons of two kinds: "3 more than", "twice as many as", "exceeds by", "as many as", ratios."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.forms import Form, fixed
from serving.word_problems.aligner.stories.kinds import Kind, Kinds
from serving.word_problems.aligner.stories.narrative import stems
from serving.word_problems.aligner.stories.story import WORD, Story, phrases
from serving.word_problems.aligner.tokens import Token, expect, require

_GAP = "(!(@q|than|as|@more|@less) _)"
_OFFSET = "<offset: !(@multiple|@percent) @q> (@label|per @label|each)* <way: @more|@less>"
_SCALE = "<scale: @multiple|@fraction times?|@bare times>"
_SHAPES = (
    f"{_OFFSET} {_GAP}* than {_SCALE} as @degree ({_GAP}|@percent)* <pivot: as>",
    f"{_OFFSET} ({_GAP}|@percent)* <pivot: than> {_SCALE}?",
    f"{_SCALE} as @degree ({_GAP}|@percent|@money)* <pivot: as>",
    f"<pivot: exceeds> {_SCALE}? {_GAP}+ by <offset: @q>",
    f"(@be|@verb) <pivot: {_SCALE}> (@det|of|as much)",
    f"(the same|an? equal) (number|numbers|amount|amounts) {_GAP}* <pivot: as|and>",
    "(the same|an? equal) number of <pivot: each> @kindword? $",
    f"as (many|much) {_GAP}* <pivot: as>",
    f"<minus: difference> (of|between|in) {_GAP}+ <pivot: and> {_GAP}+ @be <offset: @q>",
    f"ratio (of|between) {_GAP}+ <pivot: to|and> {_GAP}+ @be <m: @bare> (to|:) <n: @bare>",
)
_CUES = "difference|between|as|than|times|exceeds|same|equal|ratio|@more|@less|@degree|@multiple|@fraction"


@dataclass(frozen=True)
class Comparison:
    """`divisor * left = scale * right + offset`, where left stands before the pivot and right after it."""

    clause: Span
    pivot: Token
    offset: Token | None
    shift: Fraction
    scale: Fraction
    divisor: Fraction
    is_difference: bool

    def sides(self, left: Form, right: Form) -> tuple[Form, Form]:
        if self.is_difference:
            return left - right, fixed(self.shift)
        return left * self.divisor, right * self.scale + fixed(self.shift)

    def kinds(self, kinds: Kinds) -> tuple[Kind, Kind]:
        left = kinds.mentioned(self.clause.before(self.pivot))
        right = kinds.mentioned(self.clause.after(self.pivot))
        if len(left) != 1 or len(right) != 1 or left == right:
            raise kinds.story.ledger.refusal(self.clause, "it is unclear what is compared in")
        return left[0], right[0]


def _comparison(story: Story, clause: Span) -> Comparison | None:
    hit = next(filter(None, map(clause.find, _SHAPES)), None)
    if hit is None:
        return None
    if clause.find("@bare !(more|fewer|less) (@more|@less) @label"):
        raise story.ledger.refusal(hit.tokens, "the things are described, not counted, in")
    numbers = [token for name in ("offset", "scale", "m", "n") for token in hit[name][:1]]
    for number in numbers:
        story.spend(number)
    story.claim(_CUES, hit.tokens)
    story.claim("@bare <it: respectively>", clause)
    offset = hit["offset"][0] if hit["offset"] else None
    sign = -1 if hit["way"].tagged("less") else 1
    scale = next((token.value for token in (*hit["scale"], *hit["m"])), Fraction(1))
    divisor = hit["n"][0].value if hit["n"] else Fraction(1)
    shift = offset.value * sign if offset else Fraction(0)
    return Comparison(clause, hit["pivot"][0], offset, shift, scale, divisor, bool(hit["minus"]))


def comparisons_in(story: Story) -> list[Comparison]:
    if not story.told.find("difference|than|as|times|exceeds|ratio|same|equal|@multiple|@fraction"):
        return []
    return [comparison for clause in story.clauses if (comparison := _comparison(story, clause))]


def _sides(comparison: Comparison) -> tuple[Span, Span, set[str]]:
    """The two names that a comparison sets against each other, and the words that apply to both."""
    left, right = comparison.clause.before(comparison.pivot), comparison.clause.after(comparison.pivot)
    shared = stems(left) & stems(right)
    if left.tagged("role") and right.tagged("role"):
        shared |= stems(comparison.clause.tagged("label"))
    lefts, rights = ([name for name in phrases(side) if stems(name) - shared] for side in (left, right))
    expect(lefts and rights, "a comparison does not name two things")
    if rights[0][-1].word == "ones":
        shared |= {rights[0][-1].stem, *(name[-1].stem for name in lefts if len(name) > 1)}
    if (theirs := right.find(f"^ (@pronoun (@aux|@verb)?)? <prep: for|on|in|at> @det? <name: {WORD}+>")) and (
        ours := left.find(f"{theirs['prep'][0].word} @det? <name: {WORD}+> $")
    ):
        # In "she paid more for the coat than for the boots", all that comes earlier applies to both.
        return ours["name"], theirs["name"], shared | stems(left[: ours.start])
    middle = left.find(f"(@more|@less|many|much) <name: {WORD}+>") or left.find(
        f"@bare <name: {WORD}+> (@more|@less)"
    )
    if middle and stems(middle["name"]) - shared:
        name = middle["name"]
        owned = rights[0][0] is not right[0] and not right.find("^ (there @be|@q times? the number of)")
        named = ("capital" in rights[0][0] and "capital" not in name[0]) or "plural" not in rights[0][-1]
        subjects = [phrase for phrase in lefts if phrase[0] not in name]
        if subjects and (owned or (named and len(stems(name)) <= len(stems(rights[0])))):
            return subjects[0], rights[0], shared | stems(name)
        # In "more red than blue marbles", the head of the second name belongs to both.
        if len(name) < len(rights[0]) and "plural" not in name[-1]:
            shared.add(rights[0][-1].stem)
        return name, rights[0], shared
    things = [name for name in lefts if not left.before(name[0]).find("(in|on|at) @det? $")] or lefts
    return things[0], rights[0], shared


def kinds_by_comparison(story: Story, comparisons: Sequence[Comparison]) -> Kinds:
    sides = [_sides(comparison) for comparison in comparisons]
    shared = set().union(*(words for _, _, words in sides))
    kinds: list[Kind] = []
    for name in (name for left, right, _ in sides for name in (left, right)):
        # "Ben's father" is the father and not Ben, but "Ben's salary" is Ben's where both have a salary.
        owned = name.find("'s <thing: _+>")
        words = (stems(owned["thing"]) - shared if owned else set()) or stems(name) - shared
        if not any(kind.words == words for kind in kinds):
            require(not any(kind.words & words for kind in kinds), "the names of the things overlap")
            kinds.append(Kind(story.ledger.quote(name), words))
    return Kinds(story, kinds, shared)
