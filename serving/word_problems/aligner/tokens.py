"""The token, and the refusal that any rule may raise."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache

from serving.word_problems.aligner.forms import Form
from serving.word_problems.aligner.lexicon import Unit
from serving.word_problems.aligner.sieve import mask_of

# The tags that patterns test most often have a fixed place at the head of a token's code, which spares a scan.
FLAGGED = (
    *(
        "label",
        "q",
        "plural",
        "bare",
        "plain",
        "money",
        "verb",
        "aux",
        "be",
        "have",
        "det",
        "prep",
        "adjective",
    ),
    *("role", "place", "person", "pronoun", "capital", "whole", "price", "wh", "x", "harmless", "noun"),
)


class Decline(Exception):
    """A rule met something that it cannot account for."""


class Misfit(Decline):
    """The text is not of a frame's kind at all, so that frame's complaint would only mislead."""


@lru_cache(maxsize=8192)
def _encoding(word: str, stem: str, tags: frozenset[str]) -> tuple[str, int]:
    flags = "".join(["+" if tag in tags else "-" for tag in FLAGGED])
    others = sorted(tags.difference(FLAGGED))
    return f"{flags}{word}/~{stem}/{'/'.join(others)}/ ", mask_of([word, f"~{stem}", *tags])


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
    encoded: tuple[str, int] | None = field(default=None, init=False, repr=False)

    def __contains__(self, tag: str) -> bool:
        return tag in self.tags

    def among(self, *tags: str) -> bool:
        return not self.tags.isdisjoint(tags)

    @property
    def form(self) -> Form:
        return self.forms[0]

    def encode(self) -> tuple[str, int]:
        """What cue patterns are matched against, and its mask for the sieve."""
        self.encoded = _encoding(self.word, self.stem, self.tags)
        return self.encoded


NOTHING = Token("", 0, 0)  # what stands before the first token and after the last


def merged(parts: Sequence[Token], tags: Iterable[str], *forms: Form) -> Token:
    return Token("#", parts[0].start, parts[-1].end, frozenset(tags), forms=forms)


def require(condition: object, detail: str) -> None:
    if not condition:
        raise Decline(detail)


def expect(condition: object, detail: str) -> None:
    if not condition:
        raise Misfit(detail)
