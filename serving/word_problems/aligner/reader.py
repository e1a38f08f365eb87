"""The aligner's entry: tries each frame whose cue the text holds, and accepts only a balanced ledger."""

from collections.abc import Callable, Sequence

from serving.word_problems.aligner import accounting, arithmetic
from serving.word_problems.aligner.counting import frame as counting
from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.rewriting import joined
from serving.word_problems.aligner.statements import ages, numbers, parts, rectangle
from serving.word_problems.aligner.stories import current, deposit, fees, interest, mixture
from serving.word_problems.aligner.tagging import sentences_of
from serving.word_problems.aligner.tokens import Decline, Misfit
from serving.word_problems.setup import Family, Setup, Unread

LINEAGE = "quantity-aligner/2"

_LONGEST_TEXT = 1200
_Frame = Callable[[Sequence[Span], Span, Ledger], Family]

# The frames with the most telling cues come first, so the first complaint is the most useful one.
_FRAMES: tuple[tuple[str, _Frame], ...] = (
    (ages.CUE, ages.read),
    (rectangle.CUE, rectangle.read),
    (parts.CUE, parts.read),
    (numbers.CUE, numbers.read),
    (current.CUE, current.read),
    (deposit.CUE, deposit.read),
    (interest.CUE, interest.read),
    (mixture.CUE, mixture.read),
    (fees.CUE, fees.read),
    (counting.CUE, counting.read),
)


def _aligned(text: str) -> Setup:
    sentences = sentences_of(text)
    whole = joined(sentences)
    complaints = []
    for cue, frame in _FRAMES:
        if whole.find(cue):
            ledger = Ledger(text, sentences)
            try:
                family = frame(sentences, whole, ledger)
                ledger.require_complete()
                accounting.balance(sentences, whole, ledger)
                return ledger.setup(family)
            except Misfit:
                continue
            except Decline as refusal:
                complaints.append(refusal)
    raise _complaint(complaints, Ledger(text, sentences), whole)


def _complaint(complaints: Sequence[Decline], ledger: Ledger, whole: Span) -> Decline:
    """A complaint about the text as a whole points at its first unknown word, or else at its question."""
    first = complaints[0] if complaints else Decline("this fits no kind of problem that is read")
    if first.words or not whole:
        return first
    unknown = [word for word in whole if accounting.is_unknown(word) and "capital" not in word]
    if unknown and not complaints:
        return ledger.refusal(unknown[:1], accounting.UNKNOWN_WORD)
    return ledger.refusal(ledger.sentence((whole.tagged("wh") or whole)[-1]), first.detail)


def read(text: str) -> Setup | Unread:
    if not isinstance(text, str):
        return Unread("the input is not text")
    if len(text) > _LONGEST_TEXT:
        return Unread(f"the text has more than {_LONGEST_TEXT} characters")
    try:
        return arithmetic.read(text) or _aligned(text)
    except Decline as refusal:
        return Unread(refusal.detail, refusal.words or " ".join(text.split()))
