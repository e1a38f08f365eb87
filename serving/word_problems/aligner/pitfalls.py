"""Wordings that change or remove the answer in a family, although a frame can place each of their words."""

from collections.abc import Sequence

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.tokens import require
from serving.word_problems.setup import Family

_ASK = "@wh _*"
_ONLY_A_PART = "(some|part|portion) of (the (rest|remainder|remaining|others))"
_SUBSET = "only some of the things are meant in"
_OTHER_QUESTION = "something else is asked in"
_THINGS = [(_ONLY_A_PART, _SUBSET), ("(and|,) some of @det @label", _SUBSET)]

# For each family, patterns that are sought in each sentence, and what is wrong with each.
_PITFALLS: dict[Family, list[tuple[str, str]]] = {
    "count_and_value": [
        *_THINGS,
        ("@bare @label+ , and @label+ and @label+ $", "further things may be meant in"),
        ("@bare @label* coins ,? (and|plus) @label", "further things may be meant in"),
        ("(@buy|@sell) _* and ~save @money", "a saving is no total in"),
        ("can (~hold|~seat|~accommodate) @bare @label+ $", "a capacity is not a count in"),
    ],
    "two_purchases": [
        ("@q (different|separate) @label _* @q _* @money|and @q (different|separate)", "other things are in"),
        ("(another|different|second) (store|shop|market|supermarket|restaurant)", "prices may differ at"),
        ("~pay with @money", "change may be due from"),
        (f"{_ASK} (@date|later|next|last|~earn|~get)", _OTHER_QUESTION),
    ],
    "sum_and_difference": [
        *_THINGS,
        ("(should|would|can|must) @label* have !(@verb|@be|to)|than @label+ will", "this is not yet so:"),
        ("@wh _* @aux (they both|both) (@have|@verb)", "each or the total may be meant in"),
        (
            "^ !(_* (each|respectively|@whole|together)) _* how (many|much) @label* (do|did) @det? @label+ and",
            "each or the total may be meant in",
        ),
    ],
    "ages": [
        ("(his|her|my|your|'s) &(@plural) @person !(age)", "several people have one age in"),
        ("how old _* then $", "the time is unclear in"),
    ],
    "mixture": [
        (f"{_ONLY_A_PART}|~mix some of (them|it)|mixes some of", _SUBSET),
        (f"{_ASK} in (each|every|a|one) (@unit|@place)|{_ASK} ~provide", _OTHER_QUESTION),
        ("how (many @unit|much) of? @label (from|in) @det @percent", _OTHER_QUESTION),
        (
            "(^|!(@money) _) (a|an) @unit of|@money (a|an) @unit of @det? @percent",
            "an amount is not accounted for in",
        ),
        ("(~earn|~save) @money", "this is no price:"),
        ("(@volume|@weight) each of", "several batches are meant in"),
    ],
    "simple_interest": [
        (f"{_ONLY_A_PART}|the interest at @percent $", _SUBSET),
        ("compound", "the interest is not simple:"),
        (f"{_ASK} @invest (!(if|to) _)* (each|every|per) year|{_ASK} on the interest", _OTHER_QUESTION),
    ],
    "wind_and_current": [
        (
            "(there|upstream|downstream) and back !(upstream|downstream) _* @time",
            "one time covers both legs in",
        ),
        (
            "@time _* there and back|^ @pronoun @be back|(upstream|downstream) and back $",
            "one time may cover both legs in",
        ),
        ("@be different", "the speeds may differ between the legs in"),
        ("~walk|~jog|~drive|~hike", "the flow does not carry one who"),
        (f"{_ASK} (current|wind) in (still|calm)|{_ASK} in the (current|wind)", _OTHER_QUESTION),
    ],
    "fee_and_rate": [
        ("@money plus @label+ plus|bill with", "something has no price in"),
        (
            "bill for (parts|materials|supplies)|the (rides|trips|jobs|bills) !(_* (same|equal|equally))",
            "this is not the one bill:",
        ),
        ("~sell for @money (a|an|per) @place", "the price is not for one thing in"),
        ("^ !(_* @q) _* (~charge|~pay) for @label $", "something has no price in"),
        ("~charge (!(or) _)* and (~pay|~spend|~save) @money", "charging and paying are mixed in"),
        (
            "&(@rate) @money on @date|^ (!(budget) _)* &(@rate) @money for (a|an) @label",
            "the rate is qualified in",
        ),
    ],
    "perimeter": [
        (
            "prism|box|solid|block|shaped|kite|semicircle|ellipse|rhombus|track|pond",
            "this may be no rectangle:",
        )
    ],
}


def _require_distinct_names(whole: Span, ledger: Ledger) -> None:
    """A name has no plural, so "Noah" and "Noahs" may be two people."""
    common = {token.stem for token in whole if "capital" not in token or "noun" in token}
    spellings: dict[str, str] = {}
    # In "Tonys age", only the apostrophe is missing.
    for token in whole.without("@capital age").tagged("capital"):
        is_name = "label" in token and token.stem not in common and not ledger.quote([token])[:2].isupper()
        if is_name and spellings.setdefault(token.stem, token.word) != token.word:
            raise ledger.refusal([token], "two names are nearly alike:")


def require_no_pitfall(family: Family, sentences: Sequence[Span], whole: Span, ledger: Ledger) -> None:
    _require_distinct_names(whole, ledger)
    for pattern, why in _PITFALLS.get(family, ()):
        for sentence in sentences:
            if hit := sentence.find(pattern):
                raise ledger.refusal(hit.tokens, why)
    if whole.find(f"{_ASK} (~see|~notice)"):
        require(whole.find("(~see|~notice|~count) _* @wh"), "what is seen is not known")
    if whole.find("(invested|bill was) _* @wh @degree @label? @unit? will") and not whole.find("@use"):
        require(whole.find("will _* @wh|@wh _* will _* (if|to)"), "the question is about a later time")
    if whole.find("(~want|~hope|~plan) to @sell _* how many _{1,3} (were|did)"):
        require(whole.find("sold _* @wh"), "what was planned need not be what was sold")
    if family == "two_purchases":
        years = {token.stem for token in whole.tagged("date") if token.value}
        shops = {hit["shop"][0].stem for hit in whole.find_all("(at|from) <shop: @capital>")}
        require(len(years) < 2 and len(shops) < 2, "prices may differ between years or shops")
    if family == "simple_interest" and whole.find("~invest|~deposit") and not whole.find("~borrow|~loan"):
        require(
            not whole.find(
                "(he|she|i|you) (~pay|~spend !(on)|~use !((one|a|an|@n2) @label? @capital_sum))|~charge|inflation"
            ),
            "the text mixes earning and paying",
        )
