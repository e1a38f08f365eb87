"""Which of three strengths or prices is that of the mix.

A mix lies between its ingredients. The words must agree, or a problem that asks for the impossible would be answered.
"""

from collections.abc import Sequence
from itertools import pairwise

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.stories.lots import Lot
from serving.word_problems.aligner.stories.passage import Passage
from serving.word_problems.aligner.stories.strengths import role_of
from serving.word_problems.aligner.tokens import Token, require

_DESCRIBING = (
    "(@label|@det|@role|@adjective|@kindword|@weight|@volume|some|one|of|that|which|@be|~contain|@price|@sell"
    "|for|at|@have|'s|,)"
)
_PEERS = f"^ {_DESCRIBING}* (and|with|while|whereas|;|@aux* @mixing (with|to|into)) {_DESCRIBING}* $"
_GOAL = (
    "((so that?|if|for|until|^|@joint) (it|the (new|@outcome)? @blended)|the new @carrier"
    "|(@weight|@volume) of (a|an|the) @blended|for (@weight|@volume))"
    " (@be|@aux|to|@price|@sell|~contain|for|at|a|an|that|which|of)* $"
)
_NO_MIX = "@mixing the @blended (to|with|into)|^ (@verb|@label) the @blended ~cost|@making @money"
_POURED_INTO = "(~pour|~add|~stir|~put|~dump|~pump) (!(to) _)* into (!(@percent|@money|@making) _)* $"
_ASKED = f"(how (many @unit|much)|(amount|number of @unit)) (!(@aux|@verb) {_DESCRIBING})* $"
_PUT_IN = f"(&(@verb) (@mixing|~use)|mixes) (in|with|to)? (!(for|@blended) {_DESCRIBING})* $"
_IS_PUT_IN = "^ (@label|of)* @aux+ (to be)? (&(@verb) @mixing|used)"


def _between(passage: Passage, earlier: Token, later: Token) -> Span:
    return passage.whole.after(earlier).before(later)


def _are_peers(passage: Passage, first: Lot, second: Lot) -> bool:
    """Whether two levels are named side by side, as two ingredients are."""
    earlier, later = first.mentions[0], second.mentions[0]
    between = _between(passage, earlier, later)
    is_plain = between.find(_PEERS) and not between.find("(@det|@q) @blended|@outcome|@wanting")
    return later in passage.sentence_of(earlier) and bool(is_plain)


def _goes_in(passage: Passage, lot: Lot) -> bool:
    return any(
        "implied" in token
        or passage.before(token).find(f"{_ASKED}|{_PUT_IN}")
        or passage.after(token).find(_IS_PUT_IN)
        for token in lot.mentions
    )


def _is_goal(passage: Passage, levels: Sequence[Lot]) -> bool:
    """Whether the last level comes after a pair of ingredients, as their purpose."""
    is_goal = passage.before(levels[2].mentions[0]).find(_GOAL)
    return bool(is_goal) and _are_peers(passage, *levels[:2]) and not _goes_in(passage, levels[2])


def _is_only_one_wanted(passage: Passage, levels: Sequence[Lot], middle: Lot, wanted: Sequence[Lot]) -> bool:
    """Wanting may be said of an ingredient too, so every other level that is wanted must plainly be one."""
    paired = [lot for pair in pairwise(levels) if _are_peers(passage, *pair) for lot in pair]
    rivals = [lot for lot in wanted if lot not in paired and not _goes_in(passage, lot)]
    return rivals == [middle] and not passage.before(middle.mentions[0]).find(_POURED_INTO)


def target_among(passage: Passage, levels: Sequence[Lot]) -> Lot:
    low, middle, high = sorted(levels, key=lambda lot: lot.level)
    roles = {lot: {role_of(passage, token) for token in lot.mentions} for lot in levels}
    is_mix = (
        "made" in roles[middle]
        or _is_only_one_wanted(passage, levels, middle, [lot for lot in levels if "wanted" in roles[lot]])
        or (
            levels[0] is middle
            and passage.whole.find("@making (@q of the desired @label $|it (from|by|with))")
        )
        or (levels[2] is middle and _is_goal(passage, levels))
    )
    require(
        is_mix and "made" not in roles[low] | roles[high],
        "it is unclear which strength or price the mix has",
    )
    passage.forbid(_NO_MIX, "this may be no level of the mix")
    passage.ledger.claim(middle.mentions)
    return middle
