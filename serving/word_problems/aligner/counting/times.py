"""Checks that the facts and the questions speak of one time."""

from collections.abc import Sequence

from serving.word_problems.aligner.counting.story import Story
from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.tokens import Token, require

_OCCASION = (
    "(last|this|that same?|the|(on|in|during|for) a|one) (@adjective|given|@label){0,2} (@date 's?)? (@in_time|@date)"
    "|@date+|<one: @time> !(@wh)"
)
_TENSES = {
    "past": "had !(@verb|@be|to)|there (was|were) !(_* @sell)|(was|were) there|did _{1,3} have",
    "present": "^ (!(did|will|would) _)* (has|have) !(@verb|@be|to)|there (is|are) !(_* @sell)|(is|are) there",
    "future": "will (have|be there)|there will",
}
_LONG_AGO = "last (year|month|season)|in @year|yesterday"
_WISHED = "(~want|~hope|~expect|~plan|~try|~intend|~aim|~wish) to"


def _is_actual(span: Span) -> bool:
    is_past = any(verb.word.endswith("ed") for verb in span.tagged("verb")) and not span.find("be")
    return is_past or bool(span.find("was|were|did|there @be|@be there|!(be) _ (sold|bought|took)"))


def _is_a_duration(story: Story, time: Token) -> bool:
    """Whether "one day" may say for how long, and not when."""
    before = story.chunk_of(time).before(time)
    return bool(before.find("!(on|in) _") and (story.whole.tagged("rate") or not before.find("(on|in) $")))


def require_one_occasion(story: Story) -> None:
    """Claims words such as "on Monday", as long as they all speak of one time."""
    story.claim("^ (in|at|during) (the|a) <it: last|recent> @place")
    story.claim("^ <it: after> (a|the) @label* @place ,")
    story.claim("(by|at) the end of the (@in_time|@date|@place)")
    occasions: dict[str, Token] = {}
    echoes: list[Token] = []
    for hit in story.whole.find_all(_OCCASION):
        last = hit.tokens[-1]
        if hit["one"] and (last.value != 1 or last.per or _is_a_duration(story, last)):
            continue
        if story.ledger.unclaimed(hit.tokens) != list(hit.tokens) or not (last.stem or last.unit):
            continue
        story.ledger.claim(hit.tokens)
        if hit.tokens[0].word not in ("that", "the"):
            name = last.unit.name if last.unit else last.stem
            occasions.setdefault(name + " before" * (hit.tokens[0].word == "last"), last)
        else:
            echoes.append(last)
    if len(occasions) > 1 or any(token not in story.told for token in occasions.values()):
        raise story.ledger.refusal(list(occasions.values())[-1:], "the text speaks of another time")
    _require_one_period(story, [*occasions.values(), *echoes])


def _require_one_period(story: Story, times: list[Token]) -> None:
    """ "That day" may echo "on Monday", but "that week" does not."""
    named = (token for token in times if not story.after(token).find("^ of @date"))
    names = [
        token.unit.name if token.unit else token.stem
        for token in sorted(named, key=lambda token: token.start)
    ]
    is_one = all(name == names[0] or (name == "day" and names[0].endswith("day")) for name in names)
    require(
        is_one and (names[:1] in ([], ["day"]) or times[0] in story.told), "the text speaks of another time"
    )


def require_one_time(story: Story, facts: Sequence[Span]) -> None:
    """A date covers what is told after it, so only the first fact may bring one in."""
    first = story.sentence_of(facts[0][0])
    opening = {token.stem for token in story.whole if token.start <= first[-1].start}
    require(len(facts) < 2 or not first.find("^ by @date"), "the facts may be of different times")
    for fact in facts:
        date = fact.find("(last|next) (@date|@in_time)|(on|in|during|by) @date")
        if date and date.tokens[-1].stem not in opening:
            raise story.ledger.refusal(date.tokens, "only one fact is dated")
        is_stale = (
            fact[0] not in first and first.find(_LONG_AGO) and fact.find("costs|is|are|has|sells|earns")
        )
        require(not is_stale and not fact.find("should|would"), "the facts are not all so at one time")
    foretold = any(ask.find("will") for ask in story.asks) and not story.told.find("will|@use")
    require(not foretold, "the question is about a later time")
    tenses = {tense for span in (*facts, *story.asks) for tense in _TENSES if span.find(_TENSES[tense])}
    require(len(tenses) < 2, "the text speaks of what is there at different times")


def require_one_mood(story: Story, facts: Sequence[Span], *, are_capacities: bool) -> None:
    """What is wished for or possible need not be what happened. What a van can hold is a fact about the van."""
    pattern = _WISHED if are_capacities else f"{_WISHED}|can"
    wishes = [fact for fact in facts if fact.find(pattern)]
    actual = [span for span in (*facts, *story.asks) if span not in wishes and _is_actual(span)]
    require(not (wishes and actual), "what is wished for or possible is mixed with what is so")
