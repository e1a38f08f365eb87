"""The use that a fee already pays for, so that the rate applies only beyond it."""

from collections.abc import Sequence
from fractions import Fraction

from serving.word_problems.aligner.stories.charges import Charge, Use
from serving.word_problems.aligner.stories.passage import Passage
from serving.word_problems.aligner.tokens import require

_BEYOND = "(over|above|beyond|after|past|exceeding|in excess of)"
_INCLUDING = "(for|,? (which|that|and)? (includes|including|covers))"
_UNCLEAR = "it is unclear what the fee covers"


def threshold_of_commission(passage: Passage) -> Fraction:
    """The sales that earn nothing, in "5% of sales over $1,000"."""
    hit = passage.whole.find(f"@percent commission? of sales <limit: {_BEYOND} @money>")
    if hit is None:
        return Fraction(0)
    require(len(passage.whole.tagged("percent")) == 1, _UNCLEAR)
    require(not passage.after(hit.tokens[-1]), _UNCLEAR)
    passage.ledger.claim(hit["limit"])
    return hit["limit"][-1].value


def covered_by_fee(
    passage: Passage, charges: Sequence[Charge], rates: Sequence[Charge], use: Use
) -> Fraction:
    """As in "$4 for the first hour and $2 for each additional hour". Nothing, if only the further use is asked."""
    unit = f"(@label? ~{use.unit})"
    hit = passage.whole.find(
        f"@money <first: {_INCLUDING} (the first ({unit}|<count: @q> {unit}?)|(up to)? <count: !(@money) @q> {unit}?)>"
        " (and|plus|,)+ @money"
    )
    if hit is None:
        require(not any(rate.is_further for rate in rates) and not use.is_further, _UNCLEAR)
        return Fraction(0)
    count = hit["count"][0] if hit["count"] else None
    covered = count.value if count else Fraction(1)
    is_alike = not count or (count.unit.name == use.unit if count.unit else hit["first"][-1].stem == use.unit)
    limit = passage.after(rates[0].token).find(
        f"^ ((for)? (each|every|per) {unit})? <limit: {_BEYOND} (@q|that)> $"
    )
    bound = limit["limit"][-1] if limit else None
    is_same_limit = bound and (
        "q" not in bound or (bound.value == covered and count and bound.unit in (None, count.unit))
    )
    require(is_alike and (is_same_limit if limit else rates[0].is_further), _UNCLEAR)
    require(len(charges) == 3 and not passage.whole.find("breakeven|same|equal"), "this is no bill")
    passage.ledger.claim([*hit["first"], *(limit["limit"] if limit else ())])
    beyond = passage.asks[0].find(f"^ how many {unit} <it: {_BEYOND} the (limit|allowance)>")
    passage.ledger.claim(beyond["it"] if beyond else ())
    return Fraction(0) if beyond or use.is_further else covered
