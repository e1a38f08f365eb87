"""A producer whose second read is the case's gold setup, and never its gold answer.

Its proofs meet the off-serving obligation. They are not gold-free, so they can never be served.
"""

from serving.word_problems.grammar.reader import LINEAGE, read
from serving.word_problems.notation import from_json
from serving.word_problems.proof import Attempt, prove
from serving.word_problems.reading import Reading, read_within_limits

GOLD_LINEAGE = "gold-setup"


def produce_off_serving(text: object, gold_setup: object) -> Attempt:
    primary = Reading(LINEAGE, read_within_limits(read, text))
    return prove(text, primary, Reading(GOLD_LINEAGE, from_json(gold_setup)), gold_free=False)
