"""One lot set against another: "$300 more than twice that amount", "three times as much", "the same"."""

from dataclasses import dataclass
from fractions import Fraction

from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.forms import Form, fixed
from serving.word_problems.aligner.stories.lots import Lot, Lots
from serving.word_problems.aligner.tokens import Token

_GAP = "(!(@money !(@label)|@weight|@volume|@bare|than|as|@more|@less) _|@rate)"
_SCALE = "<scale: @multiple|@fraction (times|of)?|@bare times>"
_OFFSET = "<offset: !(@rate @label) (@money|@weight|@volume)> (of @label+|@label)? <way: @more|@less>"
_SHAPES = (
    f"{_OFFSET} {_GAP}* than {_SCALE} as (much|many|large) {_GAP}* <pivot: as>",
    f"{_OFFSET} {_GAP}* <pivot: than> {_SCALE}?",
    f"{_SCALE} as (much|many|large|great) {_GAP}* <pivot: as>",
    f"<pivot: exceeds|exceeded|exceed> {_SCALE}? {_GAP}+ by <offset: @money|@weight|@volume>",
    _OFFSET,
    f"{_SCALE} as (much|many)",
    "<pivot: @multiple|@bare times> &(@det|what)|@be <pivot: @fraction> &(of? (the|that))",
    f"(the same|equal) {_GAP}* <pivot: as|to>|as much {_GAP}* <pivot: as>|<pivot: equals|equaled|equal> &(@det)",
    "the same|equal|equally",
)
_CUE = "than|times|exceeds|exceeded|exceed|same|equal|equals|equaled|equally|as much|@multiple|@more|@less"
_WORDS = f"{_CUE}|as|much|many|large|great|@fraction"
_ECHO = (
    "^ (@multiple|@fraction|@bare|times|of)* (as much|(that|this) (amount|sum|much|quantity)?)"
    " (money|@verb|@be)* @prep"
)


@dataclass(frozen=True)
class Relation:
    """`left = scale * right + shift`."""

    clause: Span
    left: Lot
    right: Lot
    scale: Fraction
    shift: Fraction
    offset: Token | None

    def sides(self, left: Form, right: Form) -> tuple[Form, Form]:
        return left, right * self.scale + fixed(self.shift)


def _sides(lots: Lots, clause: Span, hit: Hit, *, is_even: bool) -> tuple[Lot, Lot] | None:
    if not hit["pivot"]:
        named = lots.mentioned(clause)
        if is_even:
            return (lots.all[0], lots.other_than(lots.all[0])) if len(named) != 1 else None
        return (named[0], lots.other_than(named[0])) if len(named) == 1 else None
    pivot = hit["pivot"][-1]
    tail = clause.after(pivot)
    before, after = lots.mentioned(clause.before(pivot)), lots.mentioned(tail)
    if any(not lots.lot_of(token) and "generic" not in token for token in tail.tagged("person", "capital")):
        return None
    if before and after and tail.find(_ECHO) and not clause.before(pivot).find("@be|~earn|~yield|~equal"):
        return None
    if len(before) == 1 and len(after) == 1:
        return (before[0], after[0]) if before != after else None
    if (
        len(before) == 1
        and not after
        and tail.find("^ (@q|times|of)* (that|this|as much) (amount|sum|much)? $")
    ):
        return before[0], lots.other_than(before[0])
    if not before and len(after) == 2 and not clause.before(pivot).tagged("be"):
        return after[1], after[0]
    if not before and len(after) == 1 and tail.find(_ECHO) and not clause.before(pivot).tagged("be"):
        other = lots.other_than(after[0])
        return (after[0], other) if other.mentions[0].start < pivot.start else None
    return None


def _relation(lots: Lots, clause: Span) -> Relation | None:
    passage = lots.passage
    hit = next(filter(None, map(clause.find, _SHAPES)), None)
    if hit is None or not passage.ledger.unclaimed(hit.tokens[-1:]):
        return None
    scales = [token for token in (*hit["scale"], *hit["pivot"]) if "q" in token]
    offset = hit["offset"][0] if hit["offset"] else None
    sides = _sides(lots, clause, hit, is_even=not scales and not offset)
    if sides is None:
        raise passage.ledger.refusal(clause, "it is unclear what is compared")
    passage.claim(_WORDS, hit.tokens)
    passage.claim("as much", clause)
    shift = passage.spend(offset) * (-1 if hit["way"].tagged("less") else 1) if offset else Fraction(0)
    return Relation(clause, *sides, passage.spend(scales[0]) if scales else Fraction(1), shift, offset)


def relations_in(lots: Lots) -> list[Relation]:
    passage = lots.passage
    if not passage.whole.find(_CUE):
        return []
    clauses = [clause for clause in passage.clauses if clause.find(_CUE)]
    stated = (clause for clause in clauses if not clause.find("@wh (much|many) @unit? (more|less|fewer)"))
    return [relation for clause in stated if (relation := _relation(lots, clause))]
