"""A story cut into the stretches to which quantities attach: sentences, clauses, chunks and questions."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.forms import Form, fixed
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.narrative import Narrative
from serving.word_problems.aligner.tokens import Token, require

WORD = "(@label|@role|@adjective|'s)"
_GOAL = "(~make|~get|~obtain|~produce|~create|~form|~yield|~prepare|give)"
_QUESTION_ENDS = (
    f"if|given|assuming|when|so|&(to ({_GOAL}|~earn|~dilute|increase|~raise|reduce|~have|breakeven))"
    "|@blend together? (with|to|into) !(each)"
)


def _cut(span: Span, at: Iterable[Token]) -> list[Span]:
    """The stretches between the given tokens."""
    cuts = [-1, *(span.index(token) for token in at), len(span)]
    return [Span(span[start + 1 : end]) for start, end in pairwise(cuts) if end > start + 1]


def _is_one_list(left: Span, right: Span, joint: str) -> bool:
    """Whether "and" or a comma joins two names, rather than two clauses."""
    if joint not in ("and", ",", "or", ", and") or not (
        left[-1].among("label", "role") or left.find("'s _? $")
    ):
        return False
    if left.find("^ the (sum|total) of") and not left.tagged("q", "aux") and joint == "and":
        return True
    if not left.without("@det @whole* @verb").tagged("q", "verb", "aux"):
        return joint != "," or not left.tagged("prep")
    is_counted = (
        joint == "and"
        and not left.without("@det @whole* @verb").tagged("verb", "aux")
        and left.find("(^|of) @bare @label+ $")
    )
    if is_counted and right.find("^ @label+ (@verb|@aux)"):
        return True
    both_bought = left.find("@buy (a|an) @label+ $") and right.find(
        "^ (a|an) @label+ for (a total of)? @money"
    )
    if joint == "and" and both_bought:
        return True
    if right.tagged("q"):
        return joint != "," and bool(
            right.find(
                "^ @label+ ((last|this) (@date|@in_time)|@date)? (@prep|worth|that|which|totaling|costing|weighing)"
            )
        )
    return bool(right.find(f"^ (@label|@det? {WORD}+ $)"))


class Story(Narrative):
    def __init__(self, sentences: Sequence[Span], ledger: Ledger) -> None:
        super().__init__(sentences, ledger)
        self.spent: set[Token] = set()  # quantities that state a fact, and so are no mention of a kind
        self._told: list[Span] = []
        for sentence in sentences:
            self._separate(sentence)
        require(self.asks, "the text asks no question that can be read")
        self.told = Span(token for stretch in self._told for token in stretch)
        self.chunks = [chunk for stretch in self._told for chunk in _cut(stretch, stretch.tagged("joint"))]

    def _separate(self, sentence: Span) -> None:
        rest = sentence
        if self.asks and rest.find("^ (and|@prep)") and not rest.tagged("verb", "aux", "wh"):
            self.asks.append(rest)
            return
        while opening := rest.find("@wh (@wh many|@wh much)?"):
            self._told.append(Span(rest[: opening.start]))
            body = Span(rest[opening.end :])
            closing = body.find(f"{_QUESTION_ENDS}|(,|and)* @wh")
            length = len(body) if closing is None else closing.start
            self.asks.append(Span([*opening.tokens, *body[:length]]))
            rest = Span(body[length:])
        self._told.append(rest)

    @cached_property
    def clauses(self) -> list[Span]:
        """The chunks, with lists of names put together again."""
        clauses: list[Span] = []
        for stretch in self._told:
            previous = None
            for chunk in _cut(stretch, stretch.tagged("joint")):
                joint = stretch[stretch.index(previous[-1]) + 1 : stretch.index(chunk[0])] if previous else ()
                if previous and _is_one_list(clauses[-1], chunk, " ".join(token.word for token in joint)):
                    clauses[-1] = Span([*clauses[-1], *joint, *chunk])
                else:
                    clauses.append(chunk)
                previous = chunk
        return clauses

    def clause_of(self, token: Token) -> Span:
        return next(clause for clause in (*self.clauses, *self.asks) if token in clause)

    def chunk_of(self, token: Token) -> Span:
        chunk = next(chunk for chunk in (*self.chunks, *self.asks) if token in chunk)
        return next(part for part in _cut(chunk, chunk.tagged("joint")) if token in part)

    def hits(self, pattern: str) -> list[Hit]:
        """The hits of a pattern, none of which runs from one sentence into the next."""
        return [hit for sentence in self.sentences for hit in sentence.find_all(pattern)]

    def spend(self, quantity: Token) -> Form:
        self.spent.add(quantity)
        self.ledger.claim([quantity])
        return fixed(quantity.value)
