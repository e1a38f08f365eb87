"""Water leaves a solution, and all that was dissolved in it stays."""

from collections.abc import Sequence

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.forms import fixed
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.stories.story import stems
from serving.word_problems.aligner.tokens import require

CUE = "evaporated|boiled off"
_SOLUTION = "(a|an)? (solution (that|which) is)? @percent <{}: @label{{0,3}}>"
_QUESTION = (
    f"^ how (much|many <unit: @unit> of) water (must|should|(needs|has) to) be ({CUE}) from"
    f" <amount: @weight|@volume> of {_SOLUTION.format('before')}"
    f" to (get|make|obtain|produce|leave|yield) {_SOLUTION.format('after')} $"
)


def read(sentences: Sequence[Span], ledger: Ledger) -> None:
    hit = sentences[0].find(_QUESTION)
    if hit is None or len(sentences) != 1:
        raise ledger.refusal(sentences[0], "it is unclear what evaporates in")
    amount, (weak, strong) = hit["amount"][0], hit.tokens.tagged("percent")
    solutes = stems(token for token in (*hit["before"], *hit["after"]) if "mixture" not in token)
    require(len(solutes) < 2 and "water" not in solutes, "the percentages are of different substances")
    require(0 < weak.value < strong.value <= 100, "evaporation can only make a solution stronger")
    same_unit = all(token.unit == amount.unit for token in hit["unit"])
    require(same_unit and not hit.tokens.tagged("rate"), "the units do not agree")
    unit = amount.unit.name if amount.unit else ""
    water = ledger.unknown("water evaporated", unit, "amount")
    left = fixed(amount.value) - water
    ledger.state(fixed(amount.value * weak.value / 100), left * (strong.value / 100), hit.tokens)
    ledger.ask(water, "water evaporated", unit)
