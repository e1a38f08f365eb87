"""Two levels that each start somewhere and rise or fall steadily, until they are the same."""

from collections.abc import Sequence

from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.forms import fixed
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.stories.narrative import stems
from serving.word_problems.aligner.tokens import require

_RISES = "grows|growing|rises|rising|fills|filling|filled|gains|gaining|deposits|adds|climbs|climbing"
_FALLS = (
    "burns|burning|drains|draining|drained|leaks|leaking|loses|losing|withdraws|melts|descends|descending"
)
_STEADILY = "(at (a (constant|steady)? rate of)?)? &(@rate)"
CUE = f"({_RISES}|{_FALLS}) {_STEADILY} _+ (same|equal)"
_LEVEL = (
    "^ (@det|@role|@n1)? <who: (@label|@role){1,2}> (is|has|holds|contains|weighs) <start: !(@rate) @q>"
    " (tall|high|long|deep|of <stuff: @label>|in @possessive @label{1,2})? and (is being?)?"
    f" (<rises: {_RISES}>|{_FALLS}) {_STEADILY} <rate: @q> $"
)
_QUESTION = (
    "^ (when|(after|in) how many <unit: @in_time>) will (they|the @n2? <who: @label>) (be|have|hold|contain|weigh)"
    " the same (height|length|depth|weight|amount (of <stuff: @label|money>)?)? $"
)


def fits(sentences: Sequence[Span]) -> bool:
    return len(sentences) == 3 and all(sentence.find(_LEVEL) for sentence in sentences[:2])


def _all_read(sentences: Sequence[Span], ledger: Ledger) -> list[Hit]:
    require(len(sentences) == 3, "the text does not give two levels and one question")
    hits = []
    for sentence, pattern in zip(sentences, (_LEVEL, _LEVEL, _QUESTION), strict=True):
        if (hit := sentence.find(pattern)) is None:
            raise ledger.refusal(sentence)
        hits.append(hit)
    return hits


def read(sentences: Sequence[Span], ledger: Ledger) -> None:
    *levels, ask = _all_read(sentences, ledger)
    rates = [level["rate"][0] for level in levels]
    clocks = {rate.per for rate in rates} | {token.unit for token in ask["unit"]}
    units = {token.unit for level in levels for token in (*level["start"], *level["rate"])}
    clock = rates[0].per
    if clock is None or clock.dimension != "time" or len(clocks) != 1 or len(units) != 1:
        raise ledger.refusal(rates, "the units do not agree in")
    require(
        all(token.value > 0 for level in levels for token in level.tokens.tagged("q")), "a level is unclear"
    )
    require(
        all(stems(ask["who"]) <= stems(level["who"]) for level in levels), "something else is asked about"
    )
    require(len({token.stem for hit in (*levels, ask) for token in hit["stuff"]}) < 2, "the contents differ")
    measures = {"length": "height|length|depth", "weight": "weight|amount|weigh"}
    measure = next((words for name, words in measures.items() if name in levels[0]["start"][0]), "amount")
    require(ask.tokens.find(measure), "something else is measured")
    first, second = (level.tokens.before(level["start"][0]) for level in levels)
    require(stems(second) - stems(first), "one thing has two levels")
    time = ledger.unknown("time", clock.name, "amount")
    left, right = (
        fixed(level["start"][0].value) + time * (rate.value if level["rises"] else -rate.value)
        for level, rate in zip(levels, rates, strict=True)
    )
    ledger.state(left, right, [*levels[0].tokens, *levels[1].tokens])
    ledger.require_positive(left, "nothing is left by the time that the levels would meet")
    ledger.ask(time, "time", clock.name)
