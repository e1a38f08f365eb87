"""What every story has, however it is cut up: sentences, questions and a ledger."""

from collections.abc import Sequence

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.rewriting import joined
from serving.word_problems.aligner.tokens import Token, require


class Narrative:
    def __init__(self, sentences: Sequence[Span], ledger: Ledger) -> None:
        self.ledger = ledger
        self.sentences = sentences
        self.whole = joined(sentences)
        require(
            all(token.value >= 0 for token in self.whole.tagged("q")), "a story has no negative quantities"
        )
        self._sentences = {token: sentence for sentence in reversed(sentences) for token in sentence}
        self.asks: list[Span] = []

    def sentence_of(self, token: Token) -> Span:
        return self._sentences[token]

    def before(self, token: Token) -> Span:
        return self._sentences[token].before(token)

    def after(self, token: Token) -> Span:
        return self._sentences[token].after(token)

    def claim(self, pattern: str, span: Span | None = None) -> None:
        for hit in (self.whole if span is None else span).find_all(pattern):
            self.ledger.claim(hit["it"] or hit.tokens)
