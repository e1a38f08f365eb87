"""Spans of tokens, and the hits of cue patterns in them. `notation.py` describes the patterns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

from serving.word_problems.aligner.matcher import AT_END, Match, Matcher
from serving.word_problems.aligner.notation import parse
from serving.word_problems.aligner.tokens import Keys, Token

_MOST_PATTERNS = 8192  # a few patterns hold words of the text


@lru_cache(maxsize=_MOST_PATTERNS)
def _matcher(pattern: str) -> Matcher:
    return Matcher(parse(pattern))


class Span(tuple[Token, ...]):
    """A run of tokens in which cues can be found."""

    _each: Sequence[Keys] = ()  # filled by the first search, since `cached_property` takes a slow lock
    _all: Keys

    def find(self, pattern: str, start: int = 0) -> "Hit | None":
        if not self._each:
            each = [token.keys or token.keep_keys() for token in self] + [AT_END]
            self._all, self._each = AT_END.union(*each), each
        matcher = _matcher(pattern)
        for keys in matcher.needs:
            if keys.isdisjoint(self._all):
                return None
        return Hit(self, match) if (match := matcher.search(self._each, start)) else None

    def find_all(self, pattern: str) -> Iterator["Hit"]:
        position = 0
        while hit := self.find(pattern, position):
            yield hit
            position = max(hit.end, hit.start + 1)

    def tagged(self, *tags: str) -> list[Token]:
        return [token for token in self if not token.tags.isdisjoint(tags)]

    def before(self, token: Token) -> "Span":
        return Span(self[: self.index(token)])

    def after(self, token: Token) -> "Span":
        return Span(self[self.index(token) + 1 :])

    def rewrite(self, pattern: str, build: Callable[["Hit"], Iterable[Token]]) -> "Span":
        """This span with each hit of the pattern replaced by what is built from it."""
        tokens: list[Token] = []
        position = 0
        for hit in self.find_all(pattern):
            tokens += [*self[position : hit.start], *build(hit)]
            position = hit.end
        return Span([*tokens, *self[position:]]) if position else self

    def without(self, pattern: str) -> "Span":
        return self.rewrite(pattern, lambda _: ())


class Hit:
    __slots__ = ("_marks", "end", "span", "start")

    def __init__(self, span: Span, match: Match) -> None:
        self.span = span
        self.start, self.end, self._marks = match

    @property
    def tokens(self) -> Span:
        return Span(self.span[self.start : self.end])

    def __getitem__(self, name: str) -> Span:
        """The tokens captured under this name: none, if the pattern has no such capture or skipped it."""
        marks, end = self._marks, -1
        while marks:
            mark, at, marks = marks
            if mark == name:
                end = at
            elif end >= 0 and mark[1:] == name:
                return Span(self.span[at:end])
        return Span()
