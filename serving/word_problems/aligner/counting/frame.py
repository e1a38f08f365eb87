"""The entry to stories of counting: the shape of the quantities says which of three kinds a story is."""

from collections.abc import Sequence

from serving.word_problems.aligner.counting import purchases, retelling, shares, tally
from serving.word_problems.aligner.counting.comparisons import comparisons_in
from serving.word_problems.aligner.counting.story import Story
from serving.word_problems.aligner.counting.wording import plainly
from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.rewriting import joined, reworded
from serving.word_problems.aligner.tokens import expect
from serving.word_problems.setup import Family

CUE = "@q _* @wh|@wh _* @q"


def _has_purchases(whole: Span) -> bool:
    """Whether things are listed with their counts, as "20 heads and 56 legs" only seem to be."""
    if not whole.tagged("money") and whole.find("each @label+ (@have|@verb) @bare|@bare (~leg|~wheel|~head)"):
        return False
    bundles = whole.without("(at|in|during) (a|an) @label+ ,").find_all(purchases.BUNDLE)
    counted = (hit.tokens for hit in bundles if any(token.value > 1 for token in hit.tokens.tagged("q")))
    return any(not bundle.find("~point") for bundle in counted)


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    expect(not whole.find("@percent|@speed|(a|an) @money @label? fee"), "nothing is counted")
    plain = plainly(retelling.with_seats_sold(retelling.with_outcomes(sentences, whole), ledger))
    bought = reworded(plain, "purchasing")
    if _has_purchases(joined(bought)):
        story = Story(bought, ledger)
        purchases.read(story, comparisons_in(story))
        return "two_purchases"
    story = Story(retelling.with_subjects_repeated(plain), ledger)
    comparisons = comparisons_in(story)
    if measure := tally.value_measure(story):
        tally.read(story, comparisons, measure)
        return "count_and_value"
    shares.read(story, comparisons)
    return "sum_and_difference"
