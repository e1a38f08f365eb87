"""Checks that the facts and the questions speak of one time, one owner, one place and one event."""

from collections.abc import Iterable, Sequence

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.stories.kinds import Kinds
from serving.word_problems.aligner.stories.story import WORD, Story, stems
from serving.word_problems.aligner.tokens import Token, require

_OCCASION = (
    "(last|this|that same?|the|(on|in|during|for) a|one) (@adjective|given|@label){0,2} (@date 's?)? (@in_time|@date)"
    "|@date+|<one: @time> !(@wh)"
)
_SUBJECT = "(^|@aux|@joint|@prep) @det? @adjective* <who: @label+> ('s|!(@be) (@verb|@aux)|@be (@sell|@buy))"
_CONFLICTS = ({"buy", "sell"}, {"have", "sell"}, {"have", "buy"})
_TENSES = {
    "past": "had !(@verb|@be|to)|there (was|were) !(_* @sell)|(was|were) there|did _{1,3} have",
    "present": "^ (!(did|will|would) _)* (has|have) !(@verb|@be|to)|there (is|are) !(_* @sell)|(is|are) there",
    "future": "will (have|be there)|there will",
}
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday", "yesterday", "today")
_REPORTING = ("report", "announce", "observe", "recall", "remember", "discover", "realize", "know")
_SPEAKERS = {"he": "he", "his": "he", "she": "she", "her": "she", "i": "i", "you": "you"}


def _is_an_occasion(story: Story, time: Token) -> bool:
    """Whether "one day" says when, rather than for how long."""
    before = story.chunk_of(time).before(time)
    nothing_is_timed = story.whole.tagged("time", "rate", "percent", "in_time") == [time]
    return not before.find("!(on|in) _") or bool(nothing_is_timed and before.find("(on|in) $"))


def require_one_occasion(story: Story) -> None:
    """Claims words such as "on Monday", as long as they all speak of one time."""
    story.claim("^ (in|at|during) (the|a) <it: last|recent> @place")
    story.claim("^ <it: after> (a|the) @label* @place ,")
    story.claim("(by|at) the end of the (@in_time|@date|@place)")
    occasions: dict[str, Token] = {}
    echoes: list[Token] = []
    for hit in story.whole.find_all(_OCCASION):
        last = hit.tokens[-1]
        if hit["one"] and (last.value != 1 or last.per or not _is_an_occasion(story, last)):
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
        raise story.ledger.refusal(list(occasions.values())[-1:], "the text speaks of another time:")
    _require_one_period(story, [*occasions.values(), *echoes])


def _require_one_period(story: Story, times: list[Token]) -> None:
    """ "That day" may echo "on Monday", but not "in the morning", and "that week" echoes neither."""
    named = (token for token in times if not story.after(token).find("^ of @date"))
    times = sorted(named, key=lambda token: token.start)
    names = [token.unit.name if token.unit else token.stem for token in times]
    for token, name in zip(times, names, strict=True):
        is_day = name == "day" and names[0] in _DAYS
        narrows = token is times[0] and token not in story.told and name != "day"
        if narrows or not (name == names[0] or is_day):
            raise story.ledger.refusal([token], "the text speaks of another time:")


def require_one_owner(kinds: Kinds) -> None:
    """At most one person and one place may own, buy or sell. The things themselves do not count."""
    story = kinds.story
    owners: dict[str, set[str]] = {}
    for hit in (hit for sentence in story.sentences for hit in sentence.find_all(_SUBJECT)):
        who = hit["who"]
        is_object = "prep" in hit.tokens[0] and not hit.tokens.find("'s")
        can_own = (who.tagged("place", "person", "capital") and "plural" not in who[-1]) or hit.tokens.find(
            "@have"
        )
        has_a_place = hit.tokens.find("'s") and story.after(hit.tokens[-1]).find("^ @label* @place")
        sentence = story.sentence_of(who[0])
        only_offers = (
            hit.tokens.tagged("sell", "offer")
            and story.spent.isdisjoint(sentence)
            and story.told.find("@buy _* @money")
        )
        if can_own and not (is_object or has_a_place or only_offers) and len(kinds.foreign(who)) == len(who):
            known = owners.setdefault("place" if "place" in who[-1] else "person", stems(who))
            if not known & stems(who):
                raise story.ledger.refusal(who, "the text speaks of another owner:")
    pronouns = story.whole.without("@offer you|you @gain @q @label? (for (each|every)|per)").find_all(
        "|".join(_SPEAKERS)
    )
    speakers = {_SPEAKERS[hit.tokens[0].word] for hit in pronouns}
    apart = len(speakers) > 1 or (speakers & {"i", "you"} and "person" in owners)
    require(not apart, "the text speaks of more than one person")
    story.claim("from @possessive @kin")
    for token in story.ledger.unclaimed(kinds.foreign(story.whole.tagged("kin"))):
        if token.stem not in owners.get("person", ()):
            raise story.ledger.refusal([token], "the text speaks of another person:")


def require_one_place(story: Story, clauses: Iterable[Span]) -> None:
    places = [
        {hit["place"][-1].stem for hit in c.find_all(f"(in|on|at) @det <place: {WORD}* @place>")}
        for c in clauses
    ]
    named = [place for place in places if place]
    require(not named or set.intersection(*named), "the facts are about different places")


def verb_groups(clause: Span) -> set[str]:
    groups = {group for group in ("buy", "sell") if clause.tagged(group)}
    clause = clause.without("@have &((each|@det)? @label* @verb $)")
    return groups | ({"have"} if clause.find("@have !(@money? to|@verb|@be)|~own|~keep") else set())


def require_one_event(story: Story, facts: Sequence[Span]) -> None:
    """What is had, what is bought and what is sold are different things, and nothing may happen after the facts."""
    # Tickets that are sold are bought, by the people who are asked about.
    by_visitors = "^ how many (@person+ @buy|@label* ~ticket @be @buy !(by))"
    asks = [ask for ask in story.asks if not (ask.find(by_visitors) and story.told.find("~ticket"))]
    groups = set().union(*map(verb_groups, (*facts, *asks)))
    require(
        not any(conflict <= groups for conflict in _CONFLICTS), "the text mixes having, buying and selling"
    )
    foretold = any(ask.find("will") for ask in story.asks) and not story.told.find("will|@use")
    require(not foretold, "the question is about a later time")
    tenses = {tense for span in (*facts, *story.asks) for tense in _TENSES if span.find(_TENSES[tense])}
    require(len(tenses) < 2, "the text speaks of what is there at different times")
    subjects = [hit["who"] for fact in facts if (hit := fact.find("^ @det? <who: @label+> (@sell|@gain)"))]
    sellers = [stems(who) for who in subjects if not who.tagged("plural")]
    require(not sellers or set.intersection(*sellers), "what one sells is not what another takes in")
    start = min((fact[0].start for fact in facts), default=0)
    for clause in story.clauses:
        happens = [token for token in clause.tagged("verb") if not token.among("stative", "use", "attend")]
        if happens and clause[0].start > start and not clause.tagged("q") and clause not in facts:
            raise story.ledger.refusal(clause, "something else happens:")


def doings(span: Span) -> set[str]:
    """What is done in a stretch, as opposed to what merely is. Buying, selling and attending each count as one."""
    verbs = (token for token in span.tagged("verb") if not token.among("stative", "whole"))
    verbs = (token for token in verbs if token.stem not in _REPORTING)
    return {next((group for group in ("buy", "sell", "attend") if group in t), t.stem) for t in verbs}
