"""The one unit in which a problem of statements measures everything."""

from collections.abc import Sequence

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.tokens import require

_CONFINED = frozenset({"of_age", "of_length", "of_weight", "of_speed", "of_money"})


def common_unit(whole: Span, dimension: str, ledger: Ledger) -> str:
    """Refuses a quantity, a unit or a word of comparison that belongs to another dimension or unit."""
    measured = [token for token in whole if token.unit and token.unit.dimension != "percent"]
    own = "of_age" if dimension == "time" else f"of_{dimension}"
    for token in measured:
        if token.per or token.unit != measured[0].unit or not token.among(dimension, f"in_{dimension}"):
            raise ledger.refusal([token], "the units do not agree")
    for token in whole.tagged("more", "less", "degree", "role"):
        if token.tags & _CONFINED - {own}:
            raise ledger.refusal([token])
    return next((token.unit.name for token in measured if token.unit), "")


def without_unit_requests(sentences: Sequence[Span]) -> list[Span]:
    """Drops "in feet", which `common_unit` has shown to be the unit in use."""
    require(sentences, "the text is empty")
    return [sentence.without(",? in @unit ,?") for sentence in sentences]
