"""Checks that purchases hold nothing but their listed things, and that one set of prices serves them all."""

from collections.abc import Sequence

from serving.word_problems.aligner.counting import setting
from serving.word_problems.aligner.counting.cast import Cast
from serving.word_problems.aligner.counting.events import deeds_in, deeds_of
from serving.word_problems.aligner.counting.story import Story
from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.names import Names, is_proper, names_in, opener_of, stems
from serving.word_problems.aligner.tokens import Token, require

_EXTRA_BEFORE = "(@verb|for) @det? @label+ (,|and|plus|with) $"
_EXTRA_AFTER = (
    "^ ((,|and|plus|with)+ (@det|some)? !(@sum) @label+ ($|@prep|,|and)|(in|on) (a|an) @label+ for @money)"
)
_JOINTLY = "they|their|we|our|together|combined|both"
_ALTERING = "@price|@parting|(@partition|each|every) _{0,3} (@verb|@aux)"


def _require_own_totals(story: Story, bundles: Sequence[Span], sums: Sequence[Token]) -> None:
    """A total in a sentence of its own must not take in the purchase before, as "together they paid" does."""
    for things, paid in zip(bundles[1:], sums[1:], strict=True):
        own, sentence = story.sentence_of(things[0]), story.sentence_of(paid)
        is_wider = sentence.find(f"{_JOINTLY}|@date|@in_time|then|had @verb") and not own.find("they|we")
        if own is not sentence and is_wider:
            raise story.ledger.refusal(sentence, "this may sum more than one purchase")


def require_nothing_else_bought(cast: Cast, things: Span, paid: Token) -> None:
    story, ledger = cast.story, cast.story.ledger
    before = story.before(things[0])
    extra = None if before.find("^ (@prep|after|before|when) _+ , $") else before.find(_EXTRA_BEFORE)
    if extra := extra or story.after(things[-1]).find(_EXTRA_AFTER):
        raise ledger.refusal(extra.tokens, "a further kind of thing is bought")
    clause = story.clause_of(paid)
    if running := clause.find("(a|an|the) (@label|@verb|@date|@in_time|@role) total"):
        raise ledger.refusal(running.tokens, "more than one purchase may be summed")
    for name in filter(ledger.unclaimed, names_in(clause.without("on the @role day"))):
        if cast.mentioned(name):
            fits = cast.is_listing(clause)
        else:
            is_new = paid not in story.sentence_of(things[0]) and not stems(name) <= stems(
                story.sentence_of(things[0])
            )
            is_buyer = setting.is_setting(name) and not (is_new and name[-1].among("person", "capital"))
            fits = not cast.foreign(name[-1:]) or "sum" in name[-1] or is_buyer
        if not fits:
            raise ledger.refusal(name, "a total speaks of something else")


def _require_one_deed(story: Story, sentences: Sequence[Span]) -> None:
    """Every purchase is paid for, or every one is sold, and the question is about the same deal."""
    told, asked = deeds_of(sentences) - {"attend"}, deeds_of(story.asks)
    is_paid = told <= {"buy", "need", "bring", "gain"} and not story.told.find(
        "@gain (a total of)? @money|^ the fee"
    )
    is_carried = not story.told.tagged("money") and told <= {
        "have",
        "carry",
        "weigh",
        "fill",
        "use",
        "need",
        "rent",
    }
    require(
        is_paid or is_carried or told <= {"sell", "gain"} or told <= {"rent", "buy"},
        "the deals are not alike",
    )
    implied = {"have", "carry", "weigh", "gain" if "sell" in told else "buy"}
    require(
        asked <= told | implied and (is_carried or "rent" not in told - asked),
        "the question is about another deal",
    )


def _require_one_shop(cast: Cast, names: Names) -> None:
    """Prices may differ between shops and between years, so a text names at most one of each."""
    story, shops = cast.story, set()
    for name, sentence in names.background:
        is_seller = sentence.after(name[-1]).find("^ ('s @label*)? (@sell|~charge)") and is_proper(name)
        is_shop = (
            name[-1].among("place")
            and not sentence.after(name[-1]).find("^ @buy")
            and not name[-1].among("agent", "occasion")
        )
        is_seller = is_seller and not story.told.find("^ @capital and @capital @be each? @sell")
        if (
            is_shop
            or is_seller
            or (opener_of(sentence, name).word in ("at", "from") and "occasion" not in name[-1])
        ):
            shops.add((name[-1].stem, name[0].start if sentence.before(name[0]).find("(a|an) $") else None))
            require("role" not in name[0], "prices may differ between shops")
    is_one = len({stem for stem, _ in shops}) < 2 and len({at for _, at in shops} - {None}) < 2
    require(is_one, "prices may differ between shops")
    later = story.told.after(story.told.tagged("money", "q")[0])
    if change := later.find("@year|~year|~month|sale|auction|fee|!(same|the|these) _ (prices|rates) !(of)"):
        raise story.ledger.refusal(change.tokens, "prices may have changed")
    require(not (story.told.find("@year|last year") and later.find("@date|now")), "prices may have changed")


def _require_nothing_else_happens(cast: Cast, stated: set[Token]) -> None:
    story = cast.story
    start = min(token.start for token in stated)
    for clause in filter(stated.isdisjoint, story.clauses):
        sentence = story.sentence_of(clause[0])
        is_early = clause[0].start < start
        # An opening phrase or clause only brings the next buyer on.
        leads = stated.isdisjoint(sentence.before(clause[0])) and not stated.isdisjoint(sentence)
        leads = leads and not cast.mentioned(clause) and not deeds_in(clause) & {"buy", "sell"}
        alters = clause.find(_ALTERING) and not cast.is_listing(clause)
        is_only_a_place = not clause.tagged("verb", "aux") and all(map(setting.is_setting, names_in(clause)))
        if alters or not (is_early or leads or is_only_a_place):
            raise story.ledger.refusal(clause, "something else happens")


def require_one_market(
    cast: Cast, bundles: Sequence[Span], sums: Sequence[Token], pivots: Sequence[Token]
) -> None:
    story = cast.story
    anchors = sorted([*sums, *(things[0] for things in bundles)], key=lambda token: token.start)
    sentences = list(dict.fromkeys(map(story.sentence_of, anchors)))
    _require_one_deed(story, sentences)
    _require_one_shop(cast, cast.place_names())
    _require_own_totals(story, bundles, sums)
    setting.claim_opening(story, [story.clause_of(anchors[0])])
    _require_nothing_else_happens(
        cast, {*story.spent, *pivots, *(token for things in bundles for token in things)}
    )
