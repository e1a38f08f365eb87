"""Checks that no fact or question has a rider of its own: another time, another party or a further thing."""

from collections.abc import Sequence

from serving.word_problems.aligner.counting.cast import Cast, names_in
from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.lexicon import GENDERS, covering_nouns
from serving.word_problems.aligner.stories.narrative import stems
from serving.word_problems.aligner.stories.story import Story
from serving.word_problems.aligner.tokens import require

_DATED = "(last|next) (@date|@in_time)|(on|in|during) @date"
_LONG_AGO = "last (year|month|season|summer|winter|spring)|in @year|yesterday"
_EITHER = frozenset({"he", "she"})
_PRESENT = "costs|is|are|has|sells|weighs|earns|makes|charges|exceeds"
_SIDE_REMARK = (
    "also|too|^ (@pronoun !(_* @capital) @verb (a|an)|@possessive @person @verb (a|an))"
    "|(many|several|various|different) @kindword !(of)|@be emptied|(~donate|~add|~give) _{0,2} (money|cash|handful)"
    "|(a|an) (@role|@label|different) (brand|model|size|kind)"
)


def require_plain_scene(cast: Cast, clause: Span) -> None:
    """A clause that comes before the figures may bring in no further thing, and change nothing."""
    story = cast.story
    remark = clause.find(_SIDE_REMARK)
    opens = clause[0] is story.whole[0]
    if remark and (opens or not remark.tokens.find("^ (@pronoun|@possessive)")):
        raise story.ledger.refusal(clause, "something else is said:")
    for name in names_in(clause):
        rivals = covering_nouns(name[-1].stem) & stems(story.told) & cast.covers
        if rivals and "person" not in name[-1] and "plural" in name[-1] and cast.foreign(name[-1:]):
            raise story.ledger.refusal(name, "a further kind of thing appears:")


def require_one_date(story: Story, facts: Sequence[Span], rates: Sequence[Span] = ()) -> None:
    """A date covers what is told after it, and not what was told before."""
    first = story.sentence_of(min(facts, key=lambda fact: fact[0].start)[0])
    opening = {token.stem for token in story.whole if token.start <= first[-1].start}
    for fact in facts:
        if (date := fact.find(_DATED)) and date.tokens[-1].stem not in opening:
            raise story.ledger.refusal(date.tokens, "only one fact is dated:")
    if first.find("on @date") and not first.tagged("occasion"):
        occasions = (hit for fact in facts for hit in fact.find_all("in the <event: @occasion>"))
        require(all(hit["event"][0].stem in opening for hit in occasions), "the facts are of different times")
    are_dated = {bool(rate.find(f"@q _* ({_LONG_AGO})")) for rate in rates[:-1]}
    require(True not in are_dated, "only one rate is dated")
    if first.find(_LONG_AGO):
        later = (fact for fact in facts if fact[0].start > first[-1].start)
        require(not any(fact.find(_PRESENT) for fact in later), "the facts are of different times")


def require_same_party(cast: Cast) -> None:
    """The question must be about whoever the facts are about."""
    story = cast.story
    for ask in story.asks:
        hit = ask.find("(do|does|did|will) <det: @det>? <who: @label+> (@verb|@have)")
        if not hit or not cast.foreign(hit["who"][-1:]):
            continue
        stem = hit["who"][-1].stem
        is_told = stem in stems(story.told)
        is_oblique = is_told and stem not in stems(story.told.without("from @det? @label+"))
        if is_oblique or (not is_told and hit["det"].tagged("possessive")):
            raise story.ledger.refusal(hit["who"], "the question is about someone else:")
    people = (token for token in story.whole.tagged("label") if token.among("capital", "person"))
    genders = [GENDERS.get(person.stem, _EITHER) for person in people if "plural" not in person]
    for pronoun in _EITHER if genders else ():
        is_known = any(pronoun in gender for gender in genders)
        require(is_known or not story.whole.find(pronoun), f"it is unclear who is meant by '{pronoun}'")
