"""Checks that a tariff, its bill and the question speak of one payer, one period and one thing."""

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.stories.story import Story
from serving.word_problems.aligner.tokens import require

_PERIOD = "(last|this|next|per|a|each|every) <unit: @in_time>|<date: @date>"


def subjects(span: Span, verbs: str) -> set[str]:
    return {hit["who"][0].stem for hit in span.find_all(f"<who: @label> @aux? ({verbs}) !(@wh)")}


def _periods(span: Span) -> set[str]:
    return {(hit["unit"] or hit["date"])[0].stem for hit in span.find_all(_PERIOD)}


def require_one_deal(story: Story, noun: str) -> None:
    """`noun` is what the rate is charged for."""
    told, ask, ledger = story.told, story.asks[0], story.ledger
    chargers = subjects(told, "~charge")
    require(not chargers & subjects(told, "~pay|~spend|~save"), "the one who charges also pays")
    is_bill = len(told.tagged("money")) == 3
    if chargers and not is_bill and not story.whole.find("breakeven"):
        require(not subjects(told, "~earn|~pay"), "one plan charges and the other pays")
    periods = _periods(told) | {token.per.name for token in told.tagged("money") if token.per}
    periods |= {token.unit.name for token in told.tagged("time") if token.unit}
    periods |= {"month"} if told.find("monthly") else set()
    if _periods(ask) - periods:
        raise ledger.refusal(ask, "the question is about another time in")
    require(not told.find("monthly") or not periods & {"year", "week"}, "the fee is for another period")
    if not ask.find(f"~{noun}") or ask.find("@in_time"):
        # Time that is paid for is spent working, unless the text says what else is done.
        done = {token.stem for token in told.tagged("verb")} | {"work"}
        for token in (token for token in ask if "act" in token or token.stem in ("play", "save")):
            if token.stem not in done and told.tagged("person"):
                raise ledger.refusal([token], "the question is about something else:")
    if story.whole.find("breakeven"):
        for hit in told.find_all("each <thing: @label+> (~cost|~sell)"):
            if hit["thing"][-1].stem not in (noun, "unit", "item"):
                raise ledger.refusal(hit.tokens, "the price is for something else in")
