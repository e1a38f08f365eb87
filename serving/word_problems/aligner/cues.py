"""Spans of tokens, and the hits of cue patterns in them. `notation.py` describes the patterns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from serving.word_problems.aligner.matcher import Match, Matcher
from serving.word_problems.aligner.notation import parse
from serving.word_problems.aligner.sieve import needs_of
from serving.word_problems.aligner.tokens import ANY, END, Keys, Token

_MOST_PATTERNS = 8192  # a few patterns hold words of the text
_AFTER_LAST = frozenset({END})
_ALWAYS = frozenset({ANY})
_NO_HITS: Iterator["Hit"] = iter(())


class _Cue:
    def __init__(self, pattern: str) -> None:
        self._node = parse(pattern)
        self.rarest, *self.needs = needs_of(self._node)

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self._node)


class _Cues(dict[str, _Cue]):
    """Each pattern's cue. This is consulted so often that a cached function would be too slow."""

    def __missing__(self, pattern: str) -> _Cue:
        if len(self) >= _MOST_PATTERNS:
            self.clear()
        cue = self[pattern] = _Cue(pattern)
        return cue


_CUES = _Cues()


class Span(tuple[Token, ...]):
    """A run of tokens in which cues can be found."""

    _each: Sequence[Keys] = ()
    _all: Keys | None = None

    def _gather_keys(self) -> Keys:
        self._each = each = [token.keys or token.find_keys() for token in self]
        self._all = keys = _ALWAYS.union(*each)
        each.append(_AFTER_LAST)
        return keys

    def keys(self) -> Keys:
        return self._all or self._gather_keys()

    def _search(self, cue: _Cue, start: int = 0) -> "Hit | None":
        """Callers test the cue's rarest need themselves, since most searches end there."""
        keys = self._all or _ALWAYS
        for need in cue.needs:
            if need.isdisjoint(keys):
                return None
        match = cue.matcher.search(self._each, start)
        return Hit(self, match) if match else None

    def find(self, pattern: str) -> "Hit | None":
        cue = _CUES[pattern]
        return None if cue.rarest.isdisjoint(self._all or self._gather_keys()) else self._search(cue)

    def find_all(self, pattern: str) -> Iterator["Hit"]:
        cue = _CUES[pattern]
        return _NO_HITS if cue.rarest.isdisjoint(self._all or self._gather_keys()) else self._hits(cue)

    def _hits(self, cue: _Cue) -> Iterator["Hit"]:
        position = 0
        while hit := self._search(cue, position):
            yield hit
            position = max(hit.end, hit.start + 1)

    def tagged(self, *tags: str) -> list[Token]:
        if len(tags) == 1:
            tag = tags[0]
            return [token for token in self if tag in token.tags]
        return [token for token in self if not token.tags.isdisjoint(tags)]

    def before(self, token: Token) -> "Span":
        return Span(self[: self.index(token)])

    def after(self, token: Token) -> "Span":
        return Span(self[self.index(token) + 1 :])

    def rewrite(self, pattern: str, build: Callable[["Hit"], Iterable[Token]]) -> "Span":
        """This span with each hit of the pattern replaced by what is built from it."""
        cue = _CUES[pattern]
        if cue.rarest.isdisjoint(self._all or self._gather_keys()):
            return self
        tokens: list[Token] = []
        position = start = 0
        while hit := self._search(cue, start):
            tokens += [*self[position : hit.start], *build(hit)]
            position, start = hit.end, max(hit.end, hit.start + 1)
        return Span([*tokens, *self[position:]]) if position else self

    def without(self, pattern: str) -> "Span":
        return self.rewrite(pattern, _nothing)


class CueIndex:
    """Picks, from a long list of patterns, the few that a span may hold."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._numbers: dict[str, list[int]] = {}
        for number, pattern in enumerate(patterns):
            for key in _CUES[pattern].rarest:
                self._numbers.setdefault(key, []).append(number)
        self._keys = frozenset(self._numbers)

    def candidates(self, span: Span) -> list[int]:
        return sorted({number for key in span.keys() & self._keys for number in self._numbers[key]})


def _nothing(_: "Hit") -> Sequence[Token]:
    return ()


_EMPTY = Span()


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
        return _EMPTY
