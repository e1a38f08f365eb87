"""The count in a count-and-value story: what it is a number of, and whether that takes in every kind."""

from collections.abc import Sequence

from serving.word_problems.aligner.counting.cast import Cast, name_after
from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.lexicon import SETS, covering_nouns
from serving.word_problems.aligner.names import names_in, stems
from serving.word_problems.aligner.tokens import Token, require

_PEOPLE_COUNTED = "attendance|(family|group|party|crowd|audience|class) of @bare"
_SORTED_LATER = "^ _{1,6} (all|either|~consist|some|only) _{0,3} <first: @label>"


def _counted_name(cast: Cast, count: Token) -> Span:
    story, clause = cast.story, cast.story.clause_of(count)
    if not count.unit and (name := name_after(story, count)):
        return name
    named = clause.before(count).find("number of <name: @label+>")
    if count.unit:
        named = named or story.after(count).find("^ of <name: @label+>")
    if named:
        return names_in(named["name"])[0]
    of_people = "person" in cast.covers and clause.find(_PEOPLE_COUNTED)
    if not (count.unit or of_people or story.after(count).find("^ (of them|@whole $)")):
        raise story.ledger.refusal([count])
    return Span()


def _has_no_nouns(cast: Cast) -> bool:
    """Whether the kinds are only "some" and "the rest", or "large ones" and "small ones"."""
    asked = [token for ask in cast.story.asks for token in ask if covering_nouns(token.stem)]
    mentions = [token for token in (*cast.story.told, *asked) if cast.kind_of(token)]
    return cast.shared <= {"ones", "one", "model", "brand", "style"} and not any(
        "plural" in token for token in mentions
    )


def _covers_priced_kinds(cast: Cast, count: Token, head: Token, rates: Sequence[Token]) -> bool:
    story = cast.story
    leads = all(count.start < token.start for token in story.told if cast.kind_of(token))
    are_sizes = all(token.among("sorting", "role", "q") for token in story.told if cast.kind_of(token))
    if cast.may_cover(head) or ((leads or are_sizes) and _has_no_nouns(cast)):
        return True
    if "person" in head and any("money" in rate for rate in rates):
        are_entries = "person" in cast.covers or stems(story.told.tagged("entry")) & cast.shared
        return bool(are_entries) and head.stem not in SETS["some_people"]
    said = story.after(count).find(_SORTED_LATER)
    return bool(said and cast.kind_of(said["first"][0])) or bool(count.unit and head.stem in SETS["stuff"])


def accept_counted_noun(cast: Cast, count: Token, rates: Sequence[Token]) -> None:
    """Takes the noun of the count for a word for all the kinds, or refuses the text if it cannot be one."""
    story = cast.story
    name = _counted_name(cast, count)
    if not name or cast.mentioned(name):
        return
    head = name[-1]
    substance = story.after(head).find("^ of <what: @label+>")
    what = names_in(substance["what"])[0] if substance else Span()
    is_repacked = cast.mentioned(what) and head.stem not in cast.shared and "place" in head
    fits = head.stem in cast.covers or (not cast.are_given and _covers_priced_kinds(cast, count, head, rates))
    if is_repacked or not fits:
        raise story.ledger.refusal([count, head], "the kinds are not counted by this")
    cast.covers |= {head.stem, "person"} if "person" in head else {head.stem}
    if head.stem in cast.shared and not cast.mentioned(what):
        cast.covers |= stems(what)  # in "60 boxes of candy", whatever the boxes hold


def require_packs_asked(cast: Cast, rates: Sequence[Token]) -> None:
    """Where pens are priced by the box, "how many pens" cannot be answered."""
    chunks = (cast.story.chunk_of(rate) for rate in rates)
    for pack in stems(word for chunk in chunks for word in chunk) & SETS["pack"]:
        require(
            all(pack in stems(ask) or ask.find("each") for ask in cast.story.asks),
            f"the price is for a {pack}",
        )
