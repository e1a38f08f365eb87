"""Checks that the sums in a story are all of one deal: not cost beside takings, nor rent beside price."""

from collections.abc import Sequence

from serving.word_problems.aligner.counting.cast import Cast
from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.lexicon import SETS
from serving.word_problems.aligner.stories.narrative import stems
from serving.word_problems.aligner.stories.story import Story
from serving.word_problems.aligner.tokens import require

_PURPOSE = (
    "(@price|@buy) _{0,2} (@money|@more|@less){1,2} each? to <purpose: @verb>"
    "|<purpose: ~rent|~lease|~ship|~mail> for @q"
)
_TRADER = "(shop|store|dealer|merchant|retailer|vendor|grocer|florist|bookstore|owner|manager)"
_RESTOCKING = f"{_TRADER} @aux* @buy|from @det? (wholesaler|supplier|distributor|manufacturer|factory)"
_PAYING = "~spend|!(@be) _ ~pay|~buy|~purchase"
_EARNING = "(@gain|@be ~pay) (a total of)? @money"
_OUTLAY = "~cost to @det @place|('s|its) costs|payroll|~expense|~overhead"
_STILL_THERE = (
    f"(are|is) (here|(in|at) @det {_TRADER})|@person (work|worked|passed|@be (~hire|~enroll|~enrol|~employ))"
    "|@person (@be (in|on)|~attend|~belong to) @det (school|college|university|club|team|class|band|staff) !(@label)"
)
_PERIOD = "for (a|an|the|one)? (@in_time|@time|summer|winter|season|weekend)"


def require_one_purpose(story: Story, facts: Sequence[Span]) -> None:
    """What things cost to ship, or in fees, is not their price."""
    purposes = {hit["purpose"][0].stem if (hit := fact.find(_PURPOSE)) else "buy" for fact in facts}
    in_fees = {bool(span.find("in (~fee|~charge)")) for span in (*facts, *story.asks)}
    require(len(purposes) == 1 == len(in_fees), "the costs are for different purposes")
    is_cost_asked = any(ask.find("~cost") for ask in story.asks)
    require(not is_cost_asked or story.told.find("@price|@buy|@sell|@sum"), "nothing is said of a cost")


def _says(story: Story, span: Span, word: str) -> bool:
    """Spellings shorten "rental cost" and "selling price", so these are sought in the text itself."""
    return word in story.ledger.quote(span).lower().split()


def require_one_deal(story: Story) -> None:
    """Renting is neither buying nor owning, and a fee that nothing introduced may be for anything."""
    told = story.told
    is_rented = told.find("~rent|~lease|~hire|~charter|~rental") or _says(story, told, "rental")
    is_traded = told.find("~buy|~purchase|~sell|~own")
    for ask in story.asks:
        asks_rent = ask.find("~rent|~rental") or _says(story, ask, "rental")
        asks_sale = ask.find("~sell") or _says(story, ask, "selling")
        asks_purchase = asks_sale or ask.find("~buy|~purchase|~own|worth|value")
        require(not (asks_rent and is_traded and not is_rented), "the text mixes renting and buying")
        require(
            not (asks_purchase and told.find("~rent") and not is_traded), "the text mixes renting and buying"
        )
        is_resold = _says(story, ask, "selling") and told.find("~buy|~purchase") and not told.tagged("sell")
        require(not is_resold, "the text mixes buying and selling")
        require(not ask.find("~keep") or told.find("~keep"), "what is kept is not known")
    for hit in story.hits("^ if? the <fee: fee|fare|charge> @be @money $"):
        if sum(token.stem == hit["fee"][0].stem for token in story.whole) == 1:
            raise story.ledger.refusal(hit.tokens, "it is unclear what was paid in")


def require_one_side(story: Story, purchases: Sequence[Span]) -> None:
    """The sentences of two purchases must both pay or both earn, at one level of trade and for one period."""
    is_paid = any(sentence.find(_PAYING) and not sentence.find(_EARNING) for sentence in purchases)
    is_earned = any(sentence.find(_EARNING) and not sentence.find("~charge") for sentence in purchases)
    is_earned = is_earned or any(sentence.find("(he|she|i) ~charge") for sentence in purchases)
    is_paid = is_paid or any(ask.find("(do|does|did) (he|she|i) (~spend|~pay)") for ask in story.asks)
    require(not (is_paid and is_earned), "the text mixes paying and earning")
    if any(sentence.find(f"{_TRADER} @aux* @buy") for sentence in purchases):
        is_retail = story.whole.find("(customer|shopper) @aux* @buy|@wh _* (~charge|~sell|~retail)")
        require(not is_retail, "the text mixes buying and selling")
    if story.told.find("~rent|~hire|~lease"):
        periods = {hit.tokens[-1].stem if (hit := s.find(_PERIOD)) else "" for s in purchases}
        require(len(periods) == 1, "the periods of rental may differ")


def require_service_asked(story: Story, bundles: Sequence[Span]) -> None:
    """What it costs to wash a car is not what a car costs."""
    verbs = (verb for things in bundles for verb in story.before(things[0]).tagged("verb")[-1:])
    services = {verb.stem for verb in verbs} & SETS["service"]
    for ask in story.asks if services else ():
        is_named = ask.find("~charge|~fee|~earn|~pay|~rate") or any(
            services & {t.stem for t in ask} for ask in story.asks
        )
        if not is_named and ask.tagged("price"):
            raise story.ledger.refusal(ask, "only the price of a service is known, and not that in")


def require_no_resale(story: Story, facts: Sequence[Span], rates: Sequence[Span]) -> None:
    """A shop does not buy at the prices for which it sells, and no longer has what it has sold."""
    are_sold = any(rate.find("@sell|~retail") for rate in rates)
    is_outlay = any(fact.find(f"{_RESTOCKING}|{_OUTLAY}") for fact in facts)
    require(not (are_sold and is_outlay), "the text mixes buying and selling")
    if any(fact.tagged("sell") for fact in facts):
        require(not any(ask.find(_STILL_THERE) for ask in story.asks), "the question is not about the sale")
    if any(rate.find("regular @price") for rate in rates):
        require(not story.told.find("(a|the) sale|bargain|special"), "the prices may have been lowered")


def _stems_before(story: Story, span: Span) -> set[str]:
    return stems(token for token in story.whole if token.start < span[0].start)


def require_plain_takings(cast: Cast, total: Span, count: Span | None) -> None:
    """The total must be what the things come to: not a saving, nor the sales of something else."""
    story = cast.story
    if not cast.are_given and cast.shared != {"bill"}:
        stray = total.find(
            "~save (a total of)? @money|(he|she|i) brought @money $|in the bank|cash (sales|receipts)"
        )
        if stray:
            raise story.ledger.refusal(stray.tokens, "this may not be the total:")
    elif sale := total.find("@be @buy for|@sell for"):
        raise story.ledger.refusal(sale.tokens, "this may not be the total:")
    for hit in total.find_all("<what: @label+> (sales|receipts|revenue|proceeds)"):
        known = stems(token for token in story.whole if token not in hit["what"])
        if not stems(cast.foreign(hit["what"])) <= known | {"gate", "boxoffice"}:
            raise story.ledger.refusal(hit.tokens, "this may not be the total:")
    elsewhere = total.find("(~wheel|~leg) on @det <where: @label+>")
    if elsewhere and not stems(elsewhere["where"]) & (
        _stems_before(story, total) | SETS["homestead"] | {"ground", "floor", "lot"}
    ):
        raise story.ledger.refusal(elsewhere.tokens, "this may not be the total:")
    for ask in story.asks:
        seller = ask.find("(did|do) the? <who: @person> ~sell|many <who: @person> sold @label")
        if seller and cast.mentioned(seller["who"]):
            raise story.ledger.refusal(ask, "those who buy do not sell in")
    if count and total.find("~team _? ~score") and count.find("^ (he|she|i|@capital) @verb"):
        raise story.ledger.refusal(total, "the text speaks of another owner:")


def require_one_direction(cast: Cast, total: Span, count: Span | None, rates: Sequence[Span]) -> None:
    """Rates that are earned give no sum that is spent, and the reverse."""
    is_service = count is not None and any(
        t.stem in SETS["service"] - {"mail", "ship"} for t in count.tagged("verb")
    )
    are_earned = any(rate.find("~earn @money") or (is_service and rate.find("~charge")) for rate in rates)
    # Where the kinds are the earners, as in "tilers earn $90", their employer does pay the total.
    are_employed = bool(rates and cast.mentioned(rates[0][:2]))
    is_spent = total.find("^ (he|she|i|they)? (spent|paid) @money") and not are_employed
    is_outlay = rates and rates[0].find("^ @det @place paid @money") and not are_employed
    is_mixed = is_outlay and total.find("~earn @money")
    require(not (are_earned and is_spent) and not is_mixed, "the text mixes paying and earning")
    require(not total.find("~need @bare ~point"), "what is needed is not what was scored")
    if total.tagged("money"):
        spans = (*([count] if count else []), *cast.story.asks)
        require(len({bool(span.find("~live")) for span in spans}) == 1, "not every resident need pay")
    sorted_by = (
        stems(hit["it"][0] for hit in count.find_all("@bare <it: @label> ~ticket")) if count else set()
    )
    priced_for = stems(
        hit["it"][0] for rate in rates for hit in rate.find_all("@person <it: @place> ~ticket")
    )
    require(not (sorted_by and priced_for - sorted_by), "other tickets are counted than are priced")
