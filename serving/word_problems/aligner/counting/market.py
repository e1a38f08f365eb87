"""Checks that purchases hold nothing but their listed things, and that one set of prices serves them all."""

from collections.abc import Sequence

from serving.word_problems.aligner.counting import setting
from serving.word_problems.aligner.counting.cast import Cast
from serving.word_problems.aligner.counting.deeds import deeds_in, deeds_of
from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.lexicon import SCENERY, SETS
from serving.word_problems.aligner.names import names_in, opener_of, stems
from serving.word_problems.aligner.stories.story import Story
from serving.word_problems.aligner.tokens import NOTHING, Token, require

_SELLER = (
    "<who: @label* (store|shop|market|company|bakery|restaurant|cafe) @capital?|@capital 's> (@sell|~charge)"
)
_EXTRA_BEFORE = "(@verb|for) @det? @label+ (,|and|plus|with) $"
_EXTRA_AFTER = (
    "^ ((,|and|plus|with)+ (@det|some)? !(@sum) @label+ ($|@prep|,|and)|(in|on) (a|an) @label+ for @money)"
)
_VENUE = "(at|in|from) @det? <place: @label* !(@occasion|@sum) @label> !(@label|'s)"
_OTHER_PRICES = (
    "(at|with|for|paying) (the|a)? !(the|a|same|these|those|regular|@whole) _ (prices|rates)"
    "|(years|months) (later|earlier)"
    "|@money _+ at (a|an) auction|^ (!(grand) _)* @money _+ grand total"
    "|^ as (a|an) @person|(before|after|until) (the|a) sale|(during|in) (the|a) sale _* (later|after|afterward)"
)
_JOINTLY = "they|their|we|our|together|combined|both"
_VENDING = (
    "^ (@prep @det? @label+ ,)? <who: (@det|@label|@role|@harmless|'s)+> (sells|charges|offers|sold|charged)"
)
_BOTH_BUYERS = "^ @capital and @capital each &(@verb @possessive? @plural)"
_ALTERING = "@price|@parting|(@partition|each|every) _{0,3} (@verb|@aux)"


def _may_stand_by_total(story: Story, name: Span, first: Token, paid: Token) -> bool:
    head, opener = name[-1], opener_of(story.clause_of(paid), name)
    if "sum" in head:
        return setting.is_the_sum(story, head)
    is_new = paid not in story.sentence_of(first) and not stems(name) <= stems(story.sentence_of(first))
    if is_new and head.among("person", "capital") and "agent" not in head:
        return False
    is_content = opener.word == "of" and "money" not in paid
    is_buyer = head.start < first.start and (opener is NOTHING or opener.word in ("at", "in", "on", "during"))
    return setting.is_setting(name) or is_content or is_buyer or head.stem in SETS["wares"]


def _names_a_purchase(noun: Token) -> bool:
    return noun.among("entry", "occasion", "person") or noun.stem in SETS["wares"] | SETS["reckoning"]


def _require_own_totals(story: Story, bundles: Sequence[Span], sums: Sequence[Token]) -> None:
    """A total in a sentence of its own must not take in the purchase before, as "together they paid" does."""
    for things, paid in zip(bundles[1:], sums[1:], strict=True):
        own, sentence = story.sentence_of(things[0]), story.sentence_of(paid)
        is_joint = sentence.find(_JOINTLY) and not (
            own.find("they") or story.sentence_of(sums[0]).find(_JOINTLY)
        )
        times = {token.stem for token in sentence.tagged("date", "in_time")} - {token.stem for token in own}
        if own is not sentence and (is_joint or times or sentence.find("by then|had @verb|so far")):
            raise story.ledger.refusal(sentence, "more than one purchase may be summed in")


def require_nothing_else_bought(cast: Cast, things: Span, paid: Token) -> None:
    story, ledger = cast.story, cast.story.ledger
    before = story.before(things[0])
    extra = None if before.find("^ (@prep|after|before|when) _+ , $") else before.find(_EXTRA_BEFORE)
    if extra := extra or story.after(things[-1]).find(_EXTRA_AFTER):
        raise ledger.refusal(extra.tokens, "a further kind of thing is bought:")
    holder = before.find("^ @det <noun: @label+> (for|with) $") if "money" in paid else None
    if holder and not _names_a_purchase(holder["noun"][-1]):
        raise ledger.refusal(holder.tokens, "a total speaks of something else:")
    clause = story.clause_of(paid)
    if running := clause.find("(a|an|the) (@label|@verb|@date|@in_time|@role) total"):
        raise ledger.refusal(running.tokens, "more than one purchase may be summed in")
    for name in filter(ledger.unclaimed, names_in(clause)):
        if cast.mentioned(name):
            fits = cast.is_listing(clause)
        else:
            fits = not cast.foreign(name[-1:]) or _may_stand_by_total(story, name, things[0], paid)
        if not fits:
            raise ledger.refusal(name, "a total speaks of something else:")


def _require_one_deed(story: Story, bundles: Sequence[Span], sentences: Sequence[Span]) -> None:
    verbs = (story.clause_of(things[0]).before(things[0]).tagged("verb")[-1:] for things in bundles)
    done = deeds_of(Span(last) for last in verbs if last and last[0].stem != "pay") - {"gain", "need", "take"}
    to_customers = story.told.find("@sell _* to _{1,2} customer _* customer @buy")
    if to_customers or ("rent" in done and not story.told.find("~buy|~purchase")):
        done -= {"buy"}
    require(len(done) < 2, f"the text mixes {' and '.join(sorted(done))}")
    for sentence in sentences:
        is_gained = sentence.find("~buy|~purchase") and sentence.find("@gain (a total of)? @money")
        require(not is_gained, "the text mixes paying and earning")
    told = deeds_of(sentences)
    implied = {"have", "carry", "weigh", "gain" if "sell" in told else "buy"}
    resold = "buy" in told and "sell" not in told and any(ask.tagged("sell") for ask in story.asks)
    require(deeds_of(story.asks) <= told | implied and not resold, "the question is about another event")
    if done and done <= {"eat", "drink"}:
        story.claim("~eat|~drink", story.told)


def _kind_words(cast: Cast) -> set[str]:
    return {word for kind in cast.all for word in kind.words}


def _require_one_shop(cast: Cast, sentences: Sequence[Span]) -> None:
    story = cast.story
    setting.require_one_place(
        cast, [*sentences, *story.asks], "(at|from|in) @det <place: @label* !(@occasion) @place>"
    )
    sellers = {hit["who"][-1].stem for sentence in sentences if (hit := sentence.find(_SELLER))}
    require(len(sellers) < 2, "prices may differ between sellers")
    vendors = [hit["who"] for sentence in sentences if (hit := sentence.find(_VENDING))]
    if (
        len(vendors) > 1
        and vendors[0].tagged("place")
        and not vendors[0].find("@pronoun|~class|~club|~team|~grade|~troop")
    ):
        is_same = vendors[1].find("^ (@pronoun|the !(@role))") or stems(vendors[1]) == stems(vendors[0])
        require(is_same and not vendors[1].find("^ (a|an) !(@capital)"), "prices may differ between sellers")
    if story.told.find("@year|(last|next) year"):
        times = [sentence for sentence in sentences if sentence.find("@date|@in_time|now|today|later")]
        require(
            times in ([], sentences[:1]) and not story.told.find("@q _* last year"), "prices may have changed"
        )
    venues = [stems(hit["place"][-1] for hit in sentence.find_all(_VENUE)) for sentence in sentences]
    named = [places for venue in venues if (places := venue - cast.covers - _kind_words(cast))]
    require(not named or set.intersection(*named), "prices may differ between places")
    if change := story.told.find(_OTHER_PRICES):
        raise story.ledger.refusal(change.tokens, "prices may have changed:")
    sale = story.told.find("sale")
    require(not sale or sale.tokens[0].start < sentences[0][-1].end, "prices may differ during a sale")
    require(
        not any(t.unit and t.unit.name == "year" and t.value > 1 for t in story.told),
        "prices may have changed",
    )


def _require_nothing_else_happens(cast: Cast, stated: set[Token]) -> None:
    story = cast.story
    start = min(token.start for token in stated)
    for clause in filter(stated.isdisjoint, story.clauses):
        sentence = story.sentence_of(clause[0])
        is_early = clause[0].start < start
        # An opening phrase or clause only brings the next buyer on.
        leads = stated.isdisjoint(sentence.before(clause[0])) and not stated.isdisjoint(sentence)
        leads = leads and not cast.mentioned(clause) and not deeds_in(clause) & {"buy", "sell"}
        alters = clause.without(_BOTH_BUYERS).find(_ALTERING) and not cast.is_listing(clause)
        is_only_a_place = not clause.tagged("verb", "aux") and all(map(setting.is_setting, names_in(clause)))
        if alters or not (is_early or leads or is_only_a_place):
            raise story.ledger.refusal(clause, "something else happens:")
        if is_early:
            story.ledger.claim(t for t in clause if "loose" in SCENERY.get(t.word, ()) and "q" not in t)


def require_one_market(
    cast: Cast, bundles: Sequence[Span], sums: Sequence[Token], pivots: Sequence[Token]
) -> None:
    story = cast.story
    anchors = sorted([*sums, *(things[0] for things in bundles)], key=lambda token: token.start)
    sentences = list(dict.fromkeys(map(story.sentence_of, anchors)))
    _require_one_deed(story, bundles, sentences)
    _require_one_shop(cast, sentences)
    _require_own_totals(story, bundles, sums)
    _require_nothing_else_happens(
        cast, {*story.spent, *pivots, *(token for things in bundles for token in things)}
    )
