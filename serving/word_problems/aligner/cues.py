"""Cue patterns: regular expressions whose letters are tokens.

`word` matches a word, `~stem` any form of it, `@tag` a class and `_` any token. `<name: ...>` captures,
`&(...)` and `!(...)` look ahead, and `( | ) ? * + {m,n} ^ $` are as usual.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

from serving.word_problems.aligner.sieve import needs_of
from serving.word_problems.aligner.tokens import FLAGGED, Token

_PIECE = re.compile(r"<\w+:|[!&]\(|\{\d*,\d*\}|[()|?*+>^$]|[^\s()|?*+<>{}^$]+")
_CHOICE = re.compile(r"(?<![!&])\(([\w@~',:;]+(?:\|[\w@~',:;]+)+)\)")
_MOST_PATTERNS = 8192  # a few patterns hold words of the text
_FLAGS = f".{{{len(FLAGGED)}}}"
_OPERATORS = {
    "ATOMIC": "(?>",
    "(": "(?:",
    "!(": "(?!",
    "&(": "(?=",
    ">": ")",
    "^": r"(?<=\A )",
    "_": "(?:[^ ]++ )",
}


def _sort(piece: str) -> str:
    """How an atom is matched: as a "word", as a "flag", or by a "scan" of the token's code."""
    if piece in _OPERATORS or piece[0] in ")|?*+${<":
        return ""
    return "word" if piece[0] not in "@~" else "flag" if piece[1:] in FLAGGED and piece[0] == "@" else "scan"


def _translate(piece: str, rivals: Sequence[str]) -> str:
    """The regular expression for a piece. An atom's rivals are the atoms of its sort that may stand for it."""
    sort = _sort(piece)
    if not sort:
        return f"(?P<{piece[1:-1]}>" if piece[0] == "<" else _OPERATORS.get(piece, piece)
    if sort == "flag":
        return rf"(?:.{{{FLAGGED.index(piece[1:])}}}\+[^ ]*+ )"
    keys = "|".join(re.escape(atom.removeprefix("@")) for atom in (piece, *rivals))
    keys = f"(?:{keys})" if rivals else keys
    return f"(?:{_FLAGS}{keys}/[^ ]*+ )" if sort == "word" else f"(?:{_FLAGS}(?>[^ ]*?/{keys}/)[^ ]*+ )"


def _translated(pieces: Sequence[str]) -> Iterator[str]:
    """Choices of one atom each are joined into one test, which is quicker both to compile and to run."""
    padded = ["|", *pieces, "|", "|", "|"]
    at = 1
    while at <= len(pieces):
        piece, opener, rivals = padded[at], padded[at - 1], []
        if _sort(piece) in ("word", "scan") and (
            opener in ("|", "ATOMIC") or opener[-1] == "(" or opener[0] == "<"
        ):
            while padded[at + 1] == "|" and _sort(padded[at + 2]) == _sort(piece) and padded[at + 3] in "|)>":
                at += 2
                rivals.append(padded[at])
        yield _translate(piece, rivals)
        at += 1


def _pieces(pattern: str) -> list[str]:
    # A token that fits two of a group's choices must not be tried twice, or repeats take exponential time.
    return _PIECE.findall(_CHOICE.sub(r" ATOMIC \1)", pattern))


class _Needs(dict[str, tuple[int, ...]]):
    """Each pattern's needs. This is consulted so often that a cached function would be too slow."""

    def __missing__(self, pattern: str) -> tuple[int, ...]:
        if len(self) >= _MOST_PATTERNS:
            self.clear()
        needs = self[pattern] = needs_of(_pieces(pattern))
        return needs


_NEEDS = _Needs()


@lru_cache(maxsize=_MOST_PATTERNS)
def _compile(pattern: str) -> re.Pattern[str]:
    pieces: list[str] = []
    for piece in _pieces(pattern):
        name = piece
        while name[0] == "<" and name in pieces:  # several choices may capture under one name
            name = f"{name[:-1]}_:"
        pieces.append(name)
    return re.compile(" (?:" + "".join(_translated(pieces)) + ")", re.DOTALL)


class Span(tuple[Token, ...]):
    """A run of tokens in which cues can be found."""

    _codes = ""
    _mask = 0

    def _may_hold(self, pattern: str) -> bool:
        if not self._codes:
            codes, mask = " ", 0
            for token in self:
                code, bits = token.encoded or token.encode()
                codes += code
                mask |= bits
            self._codes, self._mask = codes, mask
        mask = self._mask
        for need in _NEEDS[pattern]:
            if not mask & need:
                break
        else:
            return True
        return False

    def find(self, pattern: str) -> "Hit | None":
        match = _compile(pattern).search(self._codes) if self._may_hold(pattern) else None
        return Hit(self, match) if match else None

    def find_all(self, pattern: str) -> Iterator["Hit"]:
        return self._hits(pattern) if self._may_hold(pattern) else iter(())

    def _hits(self, pattern: str) -> Iterator["Hit"]:
        position = 0
        while match := _compile(pattern).search(self._codes, position):
            yield Hit(self, match)
            position = max(match.end() - 1, match.start() + 1)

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
        if not self._may_hold(pattern):
            return self
        tokens: list[Token] = []
        position = 0
        for hit in self._hits(pattern):
            tokens += [*self[position : hit.start], *build(hit)]
            position = hit.end
        return Span([*tokens, *self[position:]]) if position else self

    def without(self, pattern: str) -> "Span":
        return self.rewrite(pattern, lambda _: ())


class Hit:
    def __init__(self, span: Span, match: re.Match[str]) -> None:
        self._match = match
        self.span = span
        self.start = self._index(match.start() + 1)
        self.end = self._index(match.end())

    @property
    def tokens(self) -> Span:
        return Span(self.span[self.start : self.end])

    def _index(self, offset: int) -> int:
        return self._match.string.count(" ", 0, offset) - 1

    def __getitem__(self, name: str) -> Span:
        """The tokens captured under this name: none, if the pattern has no such capture or skipped it."""
        if name not in self._match.re.groupindex:
            return Span()
        if self._match.start(name) < 0:
            return self[f"{name}_"]
        start, end = self._match.span(name)
        return Span(self.span[self._index(start) : self._index(end)])
