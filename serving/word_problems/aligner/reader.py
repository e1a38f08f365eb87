"""The aligner's entry: tries each frame whose cue the text holds, and accepts only a balanced ledger."""

from collections.abc import Callable, Sequence

from serving.word_problems.aligner.counting import frame as counting
from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.pitfalls import require_no_pitfall
from serving.word_problems.aligner.rewriting import joined
from serving.word_problems.aligner.statements import ages, digits, isosceles, numbers, pairs, parts, rectangle
from serving.word_problems.aligner.stories import (
    current,
    deposit,
    fees,
    interest,
    mixture,
    motion,
    tariffs,
)
from serving.word_problems.aligner.tagging import sentences_of
from serving.word_problems.aligner.tokens import Decline, Misfit, require
from serving.word_problems.setup import Family, Setup, Unread

LINEAGE = "quantity-aligner/1"
_LONGEST_TEXT = 1200

_Frame = Callable[[Sequence[Span], Span, Ledger], Family]
# The frames with the most telling cues come first, so the first complaint is the most useful one.
_FRAMES: tuple[tuple[str, _Frame], ...] = (
    (ages.CUE, ages.read),
    (pairs.CUE, pairs.read),
    (rectangle.CUE, rectangle.read),
    (isosceles.CUE, isosceles.read),
    (parts.CUE, parts.read),
    (digits.CUE, digits.read),
    (numbers.CUE, numbers.read),
    (current.CUE, current.read),
    (deposit.CUE, deposit.read),
    (interest.CUE, interest.read),
    (mixture.CUE, mixture.read),
    (motion.CUE, motion.read),
    (tariffs.CUE, tariffs.read),
    (fees.CUE, fees.read),
    (counting.CUE, counting.read),
)


def read(text: str) -> Setup | Unread:
    try:
        require(isinstance(text, str), "the input is not text")
        require(len(text) <= _LONGEST_TEXT, f"the text has more than {_LONGEST_TEXT} characters")
        sentences = sentences_of(text)
    except Decline as refusal:
        return Unread(str(refusal))
    whole = joined(sentences)
    complaints = []
    for cue, frame in _FRAMES:
        if whole.find(cue):
            ledger = Ledger(text)
            try:
                family = frame(sentences, whole, ledger)
                require_no_pitfall(family, sentences, whole, ledger)
                return ledger.setup(family)
            except Misfit:
                continue
            except Decline as refusal:
                complaints.append(str(refusal))
    return Unread(complaints[0] if complaints else "the quantities fit no known kind of problem")
