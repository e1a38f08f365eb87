"""Checks that what is counted, what is valued and what is asked about are the same things in the same event."""

from collections.abc import Sequence
from dataclasses import dataclass

from serving.word_problems.aligner.counting.cast import Cast
from serving.word_problems.aligner.counting.deeds import deeds_in, deeds_of
from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.lexicon import SETS
from serving.word_problems.aligner.tokens import require

_OTHER_EVENT = "the facts and the question speak of different events"
_KEEPING = "~save|~collect|~receive|(store|shop) @sell &(@label)|~empty|~open|~cash|~deposit|~ask"
_VISITORS_PAY = "&(@plural) @person ((at|in) the @label+)? (paid|bought tickets)"
_BY_VISITORS = "^ how many (@person+ (and (how many)? @person+)? @buy|@label* ~ticket @be @buy !(by))"


@dataclass(frozen=True)
class Telling:
    """The clauses of a count-and-value story, by what they state."""

    counts: Sequence[Span]
    values: Sequence[Span]
    rates: Sequence[Span]
    listings: Sequence[Span]


def _handling(span: Span, *, is_handed_over: bool) -> set[str]:
    paying = {"buy", "use", "give", "hand", *(["gain"] if is_handed_over else [])}
    deeds = {"pay" if deed in paying else deed for deed in deeds_in(span.without(_KEEPING))}
    return deeds or ({"have"} if span.find("there @be|@be there") else set())


def require_one_herd(cast: Cast, telling: Telling) -> None:
    """Coins or animals that are had, earned or sold are different coins or animals."""
    story = cast.story
    is_handed_over = bool(story.told.find("~give|~hand"))
    facts = [_handling(fact, is_handed_over=is_handed_over) for fact in (*telling.counts, *telling.values)]
    asked = {deed for ask in story.asks for deed in _handling(ask, is_handed_over=is_handed_over)}
    listed = deeds_of(telling.listings)
    told = set().union(*facts) | (listed & {"need"}) or asked & listed
    is_received = asked == {"gain"} and story.told.find("~cash|~ask|~receive")
    # What is found is there, unless something else was said to be there before.
    if facts[0] != {"have"}:
        told, asked = ({"have" if deed == "find" else deed for deed in deeds} for deeds in (told, asked))
    require(len(told | asked) < 2 and (asked <= told | {"have"} or is_received), _OTHER_EVENT)
    if told == {"pay"}:
        story.claim("~give|~hand")


def _implied(cast: Cast, *, is_money: bool, is_measured: bool) -> set[str]:
    names = ["priced" if is_money else "loaded"]
    names += ["visited"] if "person" in cast.covers else []
    names += ["measured"] if is_measured else []
    names += ["staffed"] if cast.are_people else []
    return set().union(*(SETS[name] for name in names), *(kind.words for kind in cast.all))


def require_one_event(
    cast: Cast, telling: Telling, *, is_money: bool, is_measured: bool, is_exhausted: bool
) -> None:
    story = cast.story
    asked = deeds_of(ask for ask in story.asks if not (ask.find(_BY_VISITORS) and story.told.find("~ticket")))
    counted, valued, rated = deeds_of(telling.counts), deeds_of(telling.values), deeds_of(telling.rates)
    if any(clause.find("@person ~use @det _{0,2} @place") for clause in telling.counts):
        counted = {"attend" if deed == "use" else deed for deed in counted}
    traded = (asked | counted | valued) & {"have", "buy", "sell"}
    are_present = cast.are_people and (
        "attend" in counted or any(rate.tagged("rate") for rate in telling.rates)
    )
    if not is_money or is_exhausted or are_present:
        traded -= {"have"}
    has_seats = any(clause.find("(@have|~hold|~contain) @bare ~seat") for clause in telling.counts)
    are_residents = any(clause.find("(town|city|village|school) @have @bare") for clause in telling.counts)
    are_people_sold = any(clause.find("@sell @bare @person !(@label|'s|and)") for clause in telling.counts)
    require(not are_people_sold, "people are not sold")
    require(not (are_residents and "attend" in asked), "not everyone need attend")
    require(is_exhausted or not (has_seats and cast.are_people), "not every seat need be taken")
    if "sell" in counted and "have" not in counted | asked:
        traded -= {"have"}  # whoever has sold things has their price
    spans = (*telling.counts, *telling.values, *story.asks)
    if "person" in cast.covers and all(span.find(_VISITORS_PAY) for span in spans if "buy" in deeds_in(span)):
        traded -= {"buy"}  # what visitors buy is what was sold
    require(len(traded) < 2, "the text mixes having, buying and selling")
    is_earned = any(clause.find("(~earn|~make|~raise|~collect) _{0,3} @money") for clause in telling.values)
    require(not (is_earned and "buy" in counted and "person" not in cast.covers), _OTHER_EVENT)

    paying = [bool(rate.find("~cost|~charge|~fine|!(@be) _ ~pay")) for rate in telling.rates]
    earning = [bool(rate.find("@gain|@be ~pay|~give|~add|~win")) for rate in telling.rates]
    is_mixed = any(paying) and (any(earning) or not (is_money or all(paying)))
    require(not is_mixed, "one rate may be a gain and another a loss")

    implied = _implied(cast, is_money=is_money, is_measured=is_measured)
    background = deeds_of([*telling.listings, story.sentences[0]])
    require(asked <= implied | counted | valued | rated | background, _OTHER_EVENT)
    sentences = {story.sentence_of(clause[0]) for clause in (*telling.counts, *telling.values)}
    is_unsold = is_money and (counted & SETS["supplying"] or ("sell" in asked and "sell" not in counted))
    is_one_breath = len(sentences) == 1 and not is_unsold
    is_escorted = "attend" in asked and counted <= SETS["escorting"]
    is_free = (
        is_one_breath
        or is_exhausted
        or is_escorted
        or not asked
        or (asked == {"have"} and "use" not in counted)
    )
    require(is_free or counted <= implied | asked | rated, _OTHER_EVENT)
    require(valued <= implied | asked | counted | rated | {"carry", "weigh"}, _OTHER_EVENT)
    story.ledger.claim(token for token in story.whole.tagged("parting") if token.stem in asked & counted)


def require_one_deed(
    cast: Cast, facts: Sequence[Span], compared: Sequence[Span], *, are_owners: bool
) -> None:
    """What two people earn is not what they spend, so every fact and question must speak of one deed."""
    story = cast.story
    paying = {"buy"} if story.whole.tagged("price") else set()
    if story.told.tagged("time") and not story.whole.find("@money|~buy|~purchase"):
        paying = {"buy"}  # time is spent on whatever is done
    told, asked = deeds_of(facts) - paying, deeds_of(story.asks) - paying
    deeds = told | asked
    is_seen = any(fact.find("~see|~notice|~spot|~observe") for fact in facts)
    require(not (is_seen and "have" in deeds), "what is seen need not be what is had")
    are_things = not any(token.among("capital", "person") for token in story.told if cast.kind_of(token))
    are_one_deed = (
        "person" in cast.covers and not are_owners and deeds <= {"have", "attend", "employ", "work", "carry"},
        are_things
        and deeds_of([*compared, *story.asks]) <= {"have", "carry"}
        and deeds.isdisjoint({"buy", "sell", "gain", "use", "need", "weigh"}),
        deeds <= {"have", "attend"} and story.told.find("attendance"),
        deeds <= {"have", "attend"} and story.told.find("had @bare (visitors|guests|customers|spectators)"),
        deeds <= {"carry", "attend"} and story.told.find("@person (rode|ride) (in|on)"),
        deeds <= {"have", "operate"} and are_owners,
        deeds <= {"budget", "allocate", "allot", "buy"}
        and story.told.find("(~budget|~allocate|~allot) @money"),
        deeds <= {"have", "gain"} and story.whole.find("~salary|~income|~score|~vote"),
        deeds <= {"share", "gain", "divide", "win"} and story.told.find("(~share|~divide) @money"),
    )
    if any(are_one_deed):
        return
    is_told = asked <= told | {"have"} or (asked == {"weigh"} and story.told.tagged("of_weight"))
    require(len(deeds) < 2 and is_told, f"the text mixes {' and '.join(sorted(deeds))}")
    if all(deeds_in(span) for span in (*facts, *story.asks)):
        story.ledger.claim(token for token in story.whole.tagged("parting") if token.stem in deeds)
