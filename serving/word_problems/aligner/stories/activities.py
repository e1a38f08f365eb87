"""Checks that the question in a story of fees is about the very activity that the rate is for."""

from collections.abc import Sequence

from serving.word_problems.aligner.stories.charges import Charge
from serving.word_problems.aligner.stories.passage import Passage
from serving.word_problems.aligner.tokens import require

_ANY_WORK = frozenset(
    {"labor", "labour", "work", "service", "use", "usage", "time", "call", "rental", "mileage"}
)
_AUXILIARY = frozenset(
    {"need", "want", "require", "take", "get", "earn", "reach", "cover", "cost", "pay", "equal"}
)
_OF_WORK = frozenset({"work", "spend", "charge", "bill", "last", "repair", "fix", "complete", "finish"})
_ELSE = "the question is about something else:"


def _require_verbs(passage: Passage, allowed: frozenset[str]) -> None:
    told = {token.stem for token in passage.told}
    for verb in passage.asks[0].tagged("verb"):
        if verb.stem not in told | allowed | _AUXILIARY and not verb.among("making", "stative", "income"):
            raise passage.ledger.refusal([verb], _ELSE)


def _purposes(passage: Passage, charges: Sequence[Charge]) -> list[str]:
    hits = (
        passage.after(charge.token).find("^ (for|of) <what: @label|@verb> ($|@joint)") for charge in charges
    )
    return [hit["what"][0].stem for hit in hits if hit]


def require_same_activity(passage: Passage, rates: Sequence[Charge], sums: Sequence[Charge]) -> None:
    ask = passage.asks[0]
    asked = {token.stem for token in ask}
    timed = [rate for rate in rates if rate.unit in ("hour", "minute")]
    purposes = _purposes(passage, timed)
    for purpose in purposes:
        is_shared = purposes.count(purpose) > 1
        require(is_shared or purpose in asked | _ANY_WORK, "a rate may be for something else")
    if timed:
        require(
            asked.isdisjoint(set(_purposes(passage, sums)) - _ANY_WORK), "the time may be that of the fee"
        )
        passage.forbid("&(@rate) @money for @possessive @person", "the rate is for someone else in")
    if "labor" in purposes:
        _require_verbs(passage, _OF_WORK)
    is_sale = passage.told.find("(each|every|per) @label+ that? @pronoun? @sell") or (
        passage.whole.find("breakeven|profit") and passage.told.find("@sell (for|at) @money")
    )
    if is_sale and not ask.tagged("sell"):
        _require_verbs(passage, frozenset())
    if not passage.told.find("~watch"):
        passage.forbid("games _* ~watch", _ELSE, ask)


def require_like_plans(
    passage: Passage, sums: Sequence[Charge], *, are_savings: bool, on_sales: bool
) -> None:
    if are_savings:
        question = passage.sentence_of(passage.asks[0][0])
        passage.forbid(
            "@wh _* (~spend|~earn|~pay|made|earnings|income)", "what is held is not compared in", question
        )
    if on_sales:
        passage.forbid("(@person|he|she) ~pay @money", "earning and paying are mixed in")
    for charge in sums:
        if hit := passage.after(charge.token).find(
            "^ for (&(@plural) <what: @person>|(a|an) <what: @label> !(@label))"
        ):
            what = hit["what"][0]
            recurs = sum(token.stem == what.stem for token in passage.whole) > 1
            require(recurs or ("generic" in what and "person" not in what), "a fee may not be owed")
