"""Comparisons of two kinds: "3 more than", "twice as many as", "exceeds by", "as many as", ratios."""

from dataclasses import dataclass
from fractions import Fraction

from serving.word_problems.aligner.counting.cast import Cast, Kind
from serving.word_problems.aligner.counting.story import Story
from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.forms import Form, fixed
from serving.word_problems.aligner.tokens import Token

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

    def kinds(self, kinds: Cast) -> tuple[Kind, Kind]:
        left = kinds.mentioned(self.clause.before(self.pivot))
        right = kinds.mentioned(self.clause.after(self.pivot))
        if len(left) != 1 or len(right) != 1 or left == right:
            raise kinds.story.ledger.refusal(self.clause, "it is unclear what is compared")
        return left[0], right[0]


def _comparison(story: Story, clause: Span) -> Comparison | None:
    hit = next(filter(None, map(clause.find, _SHAPES)), None)
    if hit is None:
        return None
    if clause.find("@bare !(more|fewer|less) (@more|@less) @label"):
        raise story.ledger.refusal(hit.tokens, "the things are described here, and not counted")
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
