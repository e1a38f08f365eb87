"""A producer whose second read is the case's gold setup, and never its gold answer.

Its proofs meet the off-serving obligation. They are not gold-free, so they can never be served.
"""

from serving.word_problems.grammar.reader import LINEAGE, read
from serving.word_problems.notation import from_json, to_json
from serving.word_problems.proof import Attempt, prove
from serving.word_problems.reading import Reading, read_within_limits
from serving.word_problems.setup import Setup

GOLD_LINEAGE = "gold-setup"


def produce_off_serving(text: object, gold_setup: object) -> Attempt:
    result = read_within_limits(read, text)
    # A gold setup holds no words, so the reader's is compared without its own.
    primary = Reading(
        LINEAGE, from_json(to_json(result), result.family) if isinstance(result, Setup) else result
    )
    return prove(text, primary, Reading(GOLD_LINEAGE, from_json(gold_setup)), gold_free=False)
