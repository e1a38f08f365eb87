"""Finds the two names that a comparison sets against each other."""

from dataclasses import dataclass

from serving.word_problems.aligner.counting.cast import NAME
from serving.word_problems.aligner.counting.comparisons import Comparison
from serving.word_problems.aligner.counting.story import Story
from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.lexicon import SETS
from serving.word_problems.aligner.names import names_in, opener_of, stems
from serving.word_problems.aligner.tokens import Misfit, require

_COUNTED = f"(@more|@less|many|much|number of|amount of) (@unit of)? <name: {NAME}>"
_COUNTED_FIRST = f"@q of? <name: {NAME}> (@more|@less)"


@dataclass
class Contrast:
    """`are_owners` says that the names have what is counted, as Ada has shells, and are not themselves counted."""

    ours: Span
    theirs: Span
    shared: set[str]
    are_owners: bool


def _is_possessor(side: Span, name: Span) -> bool:
    return bool(side.after(name[-1]).find("^ 's"))


def _of_subjects(
    left: Span, subjects: list[Span], lefts: list[Span], theirs: Span, shared: set[str]
) -> Contrast:
    """ "Ben's father" is the father and not Ben, but "Ben's salary" is Ben's."""
    ours = (subjects or lefts)[0]
    if _is_possessor(left, ours) and len(subjects) > 1:
        if subjects[1][-1].stem in SETS["attribute"] and theirs[-1].stem != subjects[1][-1].stem:
            return Contrast(ours, theirs, shared | stems(subjects[1]), True)
        return Contrast(subjects[1], theirs, shared, True)
    return Contrast(ours, theirs, shared, True)


def _parallel_names(left: Span, right: Span) -> Contrast:
    """The first name after the pivot is one side. The other is the name that stands as it does."""
    shared = stems(left) & stems(right) | {"ones"}
    lefts, rights = ([name for name in names_in(side) if stems(name) - shared] for side in (left, right))
    require(lefts and rights, "a comparison does not name two things")
    theirs, opener = rights[0], opener_of(right, rights[0])
    if ratio := left.find(f"ratio of @det? (number of)? <name: {NAME}>"):
        return Contrast(ratio["name"], theirs, shared, "capital" in ratio["name"][0])
    counted = left.find(_COUNTED) or left.find(_COUNTED_FIRST)
    middle = names_in(counted["name"])[0] if counted else Span()
    if "prep" in opener and (alike := [name for name in lefts if opener_of(left, name).word == opener.word]):
        if opener.word == "of":
            return Contrast(alike[-1], theirs, shared, not right.find("(number|amount|@unit) of|^ of"))
        return Contrast(alike[-1], theirs, shared | stems(middle[-1:]), True)
    return _of_owners(left, right, lefts, rights, shared) or _of_counted(
        left, right, lefts, rights, middle, shared
    )


def _of_owners(
    left: Span, right: Span, lefts: list[Span], rights: list[Span], shared: set[str]
) -> Contrast | None:
    """In "Ada's score is twice Ben's", the owners are compared."""
    owners = [name for name in lefts if _is_possessor(left, name)]
    if not (owners and len(rights) == 1 and _is_possessor(right, rights[0])):
        return None
    return Contrast(owners[0], rights[0], shared | stems(t for name in lefts[1:2] for t in name), True)


def _of_counted(
    left: Span, right: Span, lefts: list[Span], rights: list[Span], middle: Span, shared: set[str]
) -> Contrast:
    """`middle` is what there is more or less of. It is one side, unless the other side is someone who has it."""
    theirs = rights[0]
    subjects = [name for name in lefts if name[0] not in middle and "prep" not in opener_of(left, name)]
    if stems(middle) - shared:
        is_definite = right.before(theirs[0]).tagged("det") or theirs.tagged("capital")
        is_agent = is_definite or right.after(theirs[-1]).find("^ (do|does|did|@have)")
        are_peers = left.find("^ @label* @plural") and "person" in theirs[-1] and "person" not in middle[-1]
        if not subjects or not (is_agent or are_peers):
            return Contrast(next(name for name in lefts if middle[0] in name), theirs, shared, False)
    theirs = rights[1] if len(rights) > 1 and _is_possessor(right, theirs) else theirs
    return _of_subjects(left, subjects, lefts, theirs, shared | stems(middle[-1:]))


def contrast_in(comparison: Comparison) -> Contrast:
    left, right = comparison.clause.before(comparison.pivot), comparison.clause.after(comparison.pivot)
    if left.tagged("outcome") and right.tagged("outcome"):
        return Contrast(Span(left.tagged("outcome")), Span(right.tagged("outcome")), {"game", "match"}, False)
    if left.tagged("role") and right.tagged("role"):
        labels = stems(comparison.clause.tagged("label")) - {"first", "second"}
        return Contrast(Span(left.tagged("role")[:1]), Span(right.tagged("role")[:1]), labels, True)
    contrast = _parallel_names(left, right)
    ours, theirs = contrast.ours, contrast.theirs
    short, long = sorted((ours, theirs), key=len)
    if len(ours) > 1 and (theirs[-1].word == "ones" or not theirs.tagged("label")):
        contrast.shared.add(ours[-1].stem)
    elif (
        not contrast.are_owners
        and len(short) < len(long)
        and "plural" in long[-1]
        and "plural" not in short[-1]
    ):
        # In "more red than blue marbles", the head of the longer name belongs to both.
        contrast.shared.add(long[-1].stem)
    return contrast


def listed_owners(story: Story) -> Contrast:
    """The two owners in "Ada and Ben have 60 marbles together", when no comparison names them."""
    hit = story.told.find(
        f"^ <a: @capital> and <b: @capital> (@have|@verb) @q <owned: {NAME}>? (@whole|together)"
    )
    if hit is None:
        raise Misfit("nothing is compared or totalled")
    return Contrast(hit["a"], hit["b"], stems(hit["owned"]), True)
