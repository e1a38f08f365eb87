"""Spans of tokens, and the hits of cue patterns in them. `notation.py` describes the patterns."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache

from serving.word_problems.aligner.matcher import Match, Matcher
from serving.word_problems.aligner.notation import parse
from serving.word_problems.aligner.tokens import ANY, END, Keys, Token

_MOST_PATTERNS = 8192  # a few patterns hold words of the text


@lru_cache(maxsize=_MOST_PATTERNS)
def _matcher(pattern: str) -> Matcher:
    return Matcher(parse(pattern))


class Span(tuple[Token, ...]):
    """A run of tokens in which cues can be found."""

    @cached_property
    def _each(self) -> list[Keys]:
        return [*(token.keys for token in self), frozenset({END})]

    @cached_property
    def _all(self) -> Keys:
        return frozenset({ANY}).union(*self._each)

    def find(self, pattern: str, start: int = 0) -> "Hit | None":
        matcher = _matcher(pattern)
        match = None if matcher.openers.isdisjoint(self._all) else matcher.search(self._each, start)
        return Hit(self, match) if match else None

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
