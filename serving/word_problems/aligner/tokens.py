"""The token, and the refusal that any rule may raise."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache

from serving.word_problems.aligner.forms import Form
from serving.word_problems.aligner.lexicon import Unit

Keys = frozenset[str]  # what a cue pattern can ask of a token: its word, its "~stem" and each "@tag"
ANY, END = "any token", "no token"  # a key that every token has, and the key of the place after the last


class Decline(Exception):
    """A rule met something that it cannot account for. `words` quotes it."""

    def __init__(self, detail: str, words: str = "") -> None:
        super().__init__(detail)
        self.detail, self.words = detail, words


class Misfit(Decline):
    """The text is not of a frame's kind at all, so that frame's complaint would only mislead."""


@lru_cache(maxsize=8192)
def _keys(word: str, stem: str, tags: frozenset[str]) -> Keys:
    return frozenset([ANY, word, f"~{stem}", *[f"@{tag}" for tag in tags]])


@dataclass(eq=False, slots=True)
class Token:
    """A word, a whole quantity such as "$4 per pound", or a phrase that has been folded into forms."""

    word: str
    start: int
    end: int
    tags: frozenset[str] = frozenset()
    stem: str = ""
    value: Fraction = Fraction(0)
    unit: Unit | None = None
    per: Unit | None = None
    forms: tuple[Form, ...] = ()
    keys: Keys | None = field(default=None, init=False, repr=False)  # once set, the token must not change

    def keep_keys(self) -> Keys:
        self.keys = _keys(self.word, self.stem, self.tags)
        return self.keys

    def __contains__(self, tag: str) -> bool:
        return tag in self.tags

    def among(self, *tags: str) -> bool:
        return not self.tags.isdisjoint(tags)

    @property
    def form(self) -> Form:
        return self.forms[0]


NOTHING = Token("", 0, 0)  # what stands before the first token and after the last


def merged(parts: Sequence[Token], tags: Iterable[str], *forms: Form) -> Token:
    return Token("#", parts[0].start, parts[-1].end, frozenset(tags), forms=forms)


def require(condition: object, detail: str) -> None:
    if not condition:
        raise Decline(detail)


def expect(condition: object, detail: str) -> None:
    if not condition:
        raise Misfit(detail)
