"""The gold-free producer: both readers see the text and nothing else."""

from serving.word_problems.aligner import reader as aligner
from serving.word_problems.grammar import reader as grammar
from serving.word_problems.proof import Attempt, prove
from serving.word_problems.reading import Reading, is_too_long, read_within_limits


def produce(text: object, source: object = None) -> Attempt:
    """`source` is what the user said, where that is more than `text`."""
    if is_too_long(text):
        return Attempt(None, "too_long", {})
    return prove(
        text if source is None else source,
        Reading(grammar.LINEAGE, read_within_limits(grammar.read, text)),
        Reading(aligner.LINEAGE, read_within_limits(aligner.read, text)),
        gold_free=True,
    )
