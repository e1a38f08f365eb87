"""A story of rates, in a frame's own wording, cut into sentences, clauses and questions."""

from collections.abc import Sequence
from fractions import Fraction

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.narrative import Narrative
from serving.word_problems.aligner.rewriting import reworded
from serving.word_problems.aligner.stories.glossary import glossed
from serving.word_problems.aligner.tokens import Token, require

NAME = "(@label|@role|'s)"
FIND = "(what (@be|will be|would be)|find|determine|calculate|compute)"
_JOINTS = frozenset({"and", ",", ";", ":", "while", "whereas", "if", "or", "but", "plus", "when", "so"})
_CONDITIONS = frozenset({"if", "when", "so", "given", "assuming"})


def prepared(sentences: Sequence[Span], frame: str) -> list[Span]:
    return glossed(reworded(sentences, frame), frame)


class Passage(Narrative):
    def __init__(self, sentences: Sequence[Span], ledger: Ledger) -> None:
        super().__init__(sentences, ledger)
        self.quantities = self.whole.tagged("q")
        self.clauses: list[Span] = []
        self._clauses: dict[Token, Span] = {}
        for sentence in sentences:
            self._cut_clauses(sentence)
            self._cut_questions(sentence)
        require(self.asks, "the text asks no question that can be read")
        self.asked = {token for ask in self.asks for token in ask}
        self.told = Span(token for token in self.whole if token not in self.asked)

    def _cut_clauses(self, sentence: Span) -> None:
        """Each clause keeps the joints that open it."""
        start = 0
        for at in range(1, len(sentence) + 1):
            opens = at == len(sentence) or sentence[at].word in _JOINTS or "wh" in sentence[at]
            if opens and (at == len(sentence) or sentence[at - 1].word not in _JOINTS):
                self.clauses.append(Span(sentence[start:at]))
                self._clauses |= dict.fromkeys(self.clauses[-1], self.clauses[-1])
                start = at

    def _cut_questions(self, sentence: Span) -> None:
        if self.asks and sentence.find("^ (and|at|in) (!(@verb|@aux|@wh) _)+ $"):
            self.asks[-1] = Span([*self.asks[-1], *sentence])
            return
        start = None
        for at, token in enumerate(sentence):
            if "wh" in token and at and "wh" in sentence[at - 1]:
                self.ledger.claim([sentence[at - 1]])
                start = at
            elif "wh" in token or token.word in _CONDITIONS:
                if start is not None:
                    self._add_question(sentence[start:at])
                start = at if "wh" in token else None
        if start is not None:
            self._add_question(sentence[start:])

    def _add_question(self, tokens: Sequence[Token]) -> None:
        while tokens[-1].word in _JOINTS:
            tokens = tokens[:-1]
        self.asks.append(Span(tokens))

    def clause_of(self, token: Token) -> Span:
        return self._clauses[token]

    def spend(self, quantity: Token) -> Fraction:
        self.ledger.claim([quantity])
        return quantity.value

    def open(self, *tags: str) -> list[Token]:
        """The quantities of these dimensions that no rule has claimed yet."""
        return self.ledger.unclaimed(token for token in self.quantities if token.among(*tags))

    def forbid(self, pattern: str, why: str, span: Span | None = None) -> None:
        for stretch in self.sentences if span is None else [span]:
            if hit := stretch.find(pattern):
                raise self.ledger.refusal(hit.tokens, why)

    def currency(self) -> str:
        names = {token.unit.name for token in self.quantities if "money" in token and token.unit}
        require(len(names) == 1, "the sums are not in one currency")
        return names.pop()
