"""Checks that what is counted, what is valued and what is asked about are the same things in the same event."""

from collections.abc import Iterable, Sequence

from serving.word_problems.aligner.counting.cast import Cast
from serving.word_problems.aligner.counting.story import Story
from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.lexicon import SETS
from serving.word_problems.aligner.tokens import require

_OTHER_EVENT = "the facts and the question speak of different events"
_GROUPS = ("buy", "sell", "attend", "gain")
_OWN = {"lease": "rent", "hire": "employ", "choose": "buy", "produce": "make", "build": "make"}
_OWN |= {verb: verb for verb in ("save", "carry", "weigh", "find", "rent", "employ", "see", "live", "count")}
_POSSESSION = "@have !(@money? to|@verb|@be|(each|@det|@pronoun)? @label* @verb $)|~own|~keep"
_PURPOSE = "(@price|@buy) _{0,2} (@money|@more|@less){1,2} each? (to @verb|in @price)|~rent for @q"

# The deeds that may be told together, for each sort of story. One deed alone always may.
_EVENTS = {
    "priced": [{"sell", "gain", "serve"}],
    "visited": [
        {"sell", "gain", "attend", "swim", "skate", "ride"},
        {"gain", "attend", "swim", "use"},
        {"buy", "gain", "attend", "swim", "skate", "ride", "use", "take"},
    ],
    "staffed": [{"employ", "work", "buy", "have"}, {"work", "gain"}],
    "loaded": [
        {"have", "use", "need", "gain", "make", "fill", "take", "answer", "attend", "carry", "rent", "weigh"}
    ],
    "measured": [{"work", "gain"}, {"use", "consume", "drive", "gain"}, {"sell", "gain"}],
    "known": [{"have", "save"}, {"have", "see", "count"}, {"buy", "use"}],
}


def deeds_in(span: Span) -> set[str]:
    """Buying, selling, attending, gaining and having each count as one deed. What merely is so counts as none."""
    found = {"have"} if span.find(_POSSESSION) else set()
    span = span.without("(@sell|@gain|~rent) for &(@money|$)|to @verb &(@takings)|~add to|~come to|~make up")
    for verb in span.tagged("verb"):
        if verb.stem in _OWN:
            found.add(_OWN[verb.stem])
        elif verb.stem in ("make", "take", "bring") and not span.find("@money|@takings|how much|~point"):
            found.add(verb.stem)
        elif verb.stem in SETS["wishing"]:
            found |= set() if span.after(verb).find("^ to @verb") else {"need"}
        elif not verb.among("stative", "whole", "staging") and verb.stem not in SETS["light"]:
            found.add(next((group for group in _GROUPS if group in verb), verb.stem))
    return found


def deeds_of(spans: Iterable[Span]) -> set[str]:
    return {deed for span in spans for deed in deeds_in(span)}


def _is_service(story: Story, deeds: set[str], rates: Sequence[Span]) -> bool:
    """Whether the prices are for this deed: they are charged, by someone whose trade it is said to be."""
    if len(deeds) != 1 or not deeds <= SETS["service"] or not rates:
        return False
    trade = [word.stem for word in story.whole.before(rates[-1][-1])]
    is_named = any(word.startswith(min(deeds)) for word in trade) or (
        deeds == {"carry"} and "charge" in trade
    )
    return is_named or (deeds == {"make"} and not story.told.find("@gain (a total of)? @money"))


def require_one_event(
    cast: Cast, counts: Sequence[Span], values: Sequence[Span], rates: Sequence[Span], sort: str
) -> None:
    story = cast.story
    counted, valued, asked, rated = map(deeds_of, (counts, values, story.asks, rates))
    asked -= {"buy"} if story.whole.find("@wh _* ~ticket @be @buy !(by)") else set()  # as many as were sold
    valued |= {"sell"} if any(value.find("@sell for") for value in values) else set()
    if sort == "visited" and all(count.find("!(town|city|school) _ @have @bare @person") for count in counts):
        counted -= {"have"}  # the visitors that a show had
    is_paid = sort not in ("priced", "visited") or (valued if values else counted) <= SETS["paying"]
    is_paid = is_paid or (counted == {"plant"} and bool(story.told.find("at a total? cost of")))
    is_paid = is_paid or (counted | valued == {"rent"} and _is_service(story, {"rent"}, rates))
    require(is_paid and not {"buy", "gain"} <= rated, "the money may not be what these things cost")
    require(not any(count.find("!(@whole) @stative @time") for count in counts), _OTHER_EVENT)
    told = counted | valued | asked
    is_service = (
        _is_service(story, counted, rates) and asked <= counted and valued <= {"gain", "buy"} | counted
    )
    if sort == "known" and not all(map(deeds_in, (*counts, *values, *story.asks))):
        told |= {"have"} | deeds_of(story.sentences[:1]) & {"need"}  # what merely is there
    is_one = len(told) < 2
    require(is_one or is_service or any(told <= event for event in _EVENTS[sort]), _OTHER_EVENT)
    require(asked <= counted | valued | rated | deeds_of(story.sentences[:1]) | SETS["implied"], _OTHER_EVENT)
    is_spent = "buy" in valued and "gain" in rated and not cast.mentioned(rates[0][:2])
    require(not is_spent, "earning and paying are mixed")
    is_resold = any(rate.tagged("sell") for rate in rates) and any(
        fact.find("(@place|dealer|merchant|owner|manager) @aux* @buy|@buy _* from")
        for fact in (*counts, *values)
    )
    require(not is_resold, "buying and selling are mixed")
    if "sell" in counted | valued:
        _require_sale_asked(cast)


def _require_sale_asked(cast: Cast) -> None:
    for ask in cast.story.asks:
        buyers = ask.find("(did|do) the? <who: @person> ~sell|many <who: @person> sold")
        is_present = not deeds_in(ask) and ask.find("in @det @label* !(@occasion|audience) @place")
        require(not (is_present or (buyers and cast.mentioned(buyers["who"]))), _OTHER_EVENT)


def require_one_deed(cast: Cast, facts: Sequence[Span], *, are_owners: bool) -> None:
    """What two people earn is not what they spend, so every fact and question must speak of one deed."""
    story = cast.story
    paying = {"buy"} if story.told.tagged("price") else set()
    told, asked = deeds_of(facts) - paying, deeds_of(story.asks) - paying
    deeds = told | asked
    require(not story.whole.find(_PURPOSE), "the sums may be for different purposes")
    is_cost_asked = any(ask.find("~cost") for ask in story.asks)
    require(not is_cost_asked or story.told.find("@price|@buy|@sell"), "nothing is said of a cost")
    is_crowd = (
        "person" in cast.covers and not are_owners and deeds <= {"have", "attend", "employ", "work", "carry"}
    )
    is_held = deeds <= {"have", "gain"} and story.whole.find("~salary|~income|~score|~vote")
    is_shared = deeds <= {"share", "gain", "divide"} and story.told.find("(~share|~divide) @money")
    is_told = asked <= told | {"have"} or (asked == {"weigh"} and story.told.tagged("of_weight"))
    require(is_crowd or is_held or is_shared or (len(deeds) < 2 and is_told), _OTHER_EVENT)
