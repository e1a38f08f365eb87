"""Checks that the things which a story compares are the very things that make up its total, in one respect."""

from collections.abc import Sequence

from serving.word_problems.aligner.counting.cast import Cast
from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.lexicon import ALTERNATIVES, GENDERS, SETS, covering_nouns
from serving.word_problems.aligner.names import is_proper, names_in, stems
from serving.word_problems.aligner.tokens import Token, require

_AXES = (
    "wide|wider|narrower|~width",
    "far|farther|further|~distance",
    "tall|taller|tallest|~height|high|higher",
)
_BY_SIZE = "as (big|large|small)|(bigger|larger|smaller) than|the size of"
_AMOUNT_NAMED = "@price|@takings|@sum|@capital_sum|amount|number|attendance|part|portion|one|other"


def _belongs(name: Span, group: Token) -> bool:
    """Whether a side of a comparison can be one of "two sisters" or "two towns"."""
    head = name[-1]
    if group.stem in stems(name) or "role" in name[0] or group.stem in covering_nouns(head.stem) - {"person"}:
        return True
    genders = {*GENDERS.get(head.stem, ()), *GENDERS.get(group.stem, ())}
    is_person = is_proper(name) or ("person" in head and "person" in group and "kin" not in head)
    return (is_person and len(genders) < 2) or group.stem in SETS["anything"]


def require_peers(cast: Cast, names: Sequence[Span], group: Sequence[Token]) -> None:
    """`names` are the sides of the comparisons, and `group` is the name in a phrase such as "two sisters"."""
    for noun in (name[-1] for name in names if "plural" not in name[-1] and "person" in name[-1]):
        require(
            not cast.story.told.find(f"and @det? &(@plural) ~{noun.stem}"),
            f"there is more than one {noun.word}",
        )
    if any(map(cast.is_listing, cast.story.clauses)):
        return
    for name in names:
        is_stranger = group and not _belongs(name, group[-1]) and group[-1].stem not in cast.shared
        if is_stranger:
            raise cast.story.ledger.refusal(name, "the total may not take this in")


def require_alternatives(cast: Cast) -> None:
    """Kinds are added up only if the text lists them, or a list says that nothing can be of two of them."""
    words = set().union(*(kind.words for kind in cast.all))
    are_apart = len(words) == len(cast.all) and any(words <= alternatives for alternatives in ALTERNATIVES)
    require(
        are_apart or any(map(cast.is_listing, cast.story.clauses)), "something may be of two of the kinds"
    )


def require_one_respect(cast: Cast, compared: Span, *, dimension: str) -> None:
    """What is bigger need not be dearer, and what is farther need not be taller."""
    whole = cast.story.whole
    if dimension == "length":
        require(sum(bool(whole.find(axis)) for axis in _AXES) < 2, "two lengths are measured")
        is_wide = whole.find(_AXES[0])
        require(not (is_wide and whole.find("long|longer|shorter|~length")), "two lengths are measured")
    are_people = any(token.among("capital", "person") for token in compared if cast.kind_of(token))
    if dimension in ("money", "weight") or (are_people and dimension == "count"):
        is_named = compared.find(_AMOUNT_NAMED) or stems(compared) & SETS["attribute"]
        require(is_named or not compared.find(_BY_SIZE), "sizes are compared")


def require_no_third_party(cast: Cast, total: Span) -> None:
    """Nobody else may share in a total, whether "with" the owners or as one of "them"."""
    story = cast.story
    is_theirs = total.find("they|their|them") and not cast.mentioned(total)
    scope = Span(token for token in story.told if token.start <= total[-1].start) if is_theirs else total
    for name in names_in(scope.without("(at|in|for|from|of|to) @det? (@label|'s)+")):
        if (
            (name[-1].stem in GENDERS or "person" in name[-1])
            and cast.foreign(name[-1:])
            and not cast.mentioned(name)
        ):
            require(name[0] in total[:2] and not is_theirs, "the total may take in someone else")
