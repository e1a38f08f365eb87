"""Two unnamed things of one kind, and one measure of each: the ages of two sisters, the prices of two coats."""

from collections.abc import Sequence

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.rewriting import joined, reworded
from serving.word_problems.aligner.statements.measures import common_unit, without_unit_requests
from serving.word_problems.aligner.statements.roles import Roles
from serving.word_problems.aligner.tokens import Misfit, expect, require
from serving.word_problems.setup import Family

# Each measure has its dimension, and the only words that may compare it or ask for it.
_MEASURES = {
    "age": ("time", "old|older|younger|elder"),
    "length": ("length", "long|longer|shorter"),
    "height": ("length", "tall|taller|shorter|high|higher|lower"),
    "weight": ("weight", "heavy|heavier|lighter"),
    "price": ("money", "much|dearer|cheaper"),
}
_MEASURE = "|".join(f"~{measure}" for measure in _MEASURES)
_PLURALS = "|".join(f"{measure}s" for measure in _MEASURES)
_OF_AN_AGE = ("baby", "infant", "toddler", "teen", "teenager", "adult", "senior")
CUE = f"({_MEASURE}) of the? @n2 @plural|^ @n2 @plural have (ages|a (combined|total) ({_MEASURE}))"


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    measures = {hit.tokens[0].stem for hit in whole.find_all(_MEASURE)}
    nouns = {token.stem for token in whole.tagged("label")} - {"second"}
    expect(len(measures) == 1 == len(nouns), "the things are not two of a kind")
    (measure,), (noun,) = measures, nouns
    require(measure != "age" or noun not in _OF_AN_AGE, f"'{noun}' limits the ages")
    dimension, words = _MEASURES[measure]
    for sentence in sentences if measure != "age" else ():
        is_vague = sentence.find("@wh _* (@plural|they|them)") and not sentence.find(
            f"@wh _* (each|{_PLURALS})"
        )
        require(not is_vague, "each or the total may be meant")
    sentences = reworded(without_unit_requests(sentences), "pairs")
    whole = joined(sentences)
    unit = common_unit(whole, dimension, ledger)
    expect(unit and not whole.tagged("cents"), "the unit is unclear")
    require(measure != "age" or unit == "year", "ages are read in years only")
    require(not whole.find("was|were|will|would|had"), "the time is unclear")
    if whole.without(f"{words}|more|less").tagged("more", "less", "degree", "high", "low"):
        raise Misfit("something else is compared")
    roles = Roles(ledger, sentences, f"~{noun}", "different")
    require(roles.size == 2, "it is unclear how many things there are")
    statements = []
    for sentence in sentences:
        statements += roles.statements(roles.mark(sentence))
        ledger.claim(sentence)
    roles.settle(statements, noun, unit, "amount")
    return "ages" if measure == "age" else "sum_and_difference"
