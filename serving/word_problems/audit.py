"""Checks that a reading quotes its text as the contract requires. The readers do not use this."""

import re
from collections.abc import Iterator, Sequence

from serving.word_problems.setup import Setup, Unread
from serving.word_problems.solver import Solution, solve

Span = tuple[int, int]
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])(?<!\bMr\.)(?<!\bMs\.)(?<!\bDr\.)(?<!\bMrs\.)\s+(?=[^\s.!?])")


def find(quotation: str, text: str) -> list[Span]:
    """Each place where the quotation stands in the text, aside from letter case and white space."""
    pieces = re.findall(r"\w+|\S", quotation)
    if not pieces:
        return []
    pattern = r"\s*".join(map(re.escape, pieces))
    # A figure and a word may touch, as in "70lb", so an edge is only a change from letters or from digits.
    before, after = _same_class(quotation.strip()[0]), _same_class(quotation.strip()[-1])
    return [found.span() for found in re.finditer(f"(?<!{before}){pattern}(?!{after})", text, re.IGNORECASE)]


def _same_class(character: str) -> str:
    return r"\d" if character.isdigit() else r"[^\W\d]" if character.isalpha() else r"[^\s\S]"


def sentence_spans(text: str) -> list[Span]:
    edges = [0, *(edge for gap in _SENTENCE_BREAK.finditer(text) for edge in gap.span()), len(text)]
    return list(zip(edges[::2], edges[1::2], strict=True))


def unquoted_sentences(text: str, quotations: Sequence[str]) -> list[str]:
    quoted = [span for quotation in quotations for span in find(quotation, text)]
    spans = sentence_spans(text)
    return [text[start:end] for start, end in spans if not any(a < end and start < b for a, b in quoted)]


def phrases(setup: Setup) -> list[str]:
    """The quotations in which a word that the reader does not know may stand."""
    named = [phrase for unknown in setup.unknowns for phrase in unknown.phrases]
    return named + [phrase for assumption in setup.assumptions for phrase in assumption.phrases]


def sources(setup: Setup) -> list[str]:
    """The quotations that state the facts and the questions."""
    stated = [source for fact in setup.constraints for source in (fact.source, *fact.givens)]
    return stated + [asked.source for asked in setup.asked]


def faults(text: str, setup: Setup) -> Iterator[Unread]:
    """Each reason why this reading of the text may not be served."""
    for quotation in (*sources(setup), *phrases(setup)):
        if not find(quotation, text):
            yield Unread(f"the reading quotes {quotation!r}, which the text does not say")
    yield from _unused_figures(text, setup)
    yield from _idle_unknowns(setup)


def _unused_figures(text: str, setup: Setup) -> Iterator[Unread]:
    trusted = [phrase for assumption in setup.assumptions for phrase in assumption.phrases]
    for sentence in unquoted_sentences(text, [*sources(setup), *trusted]):
        if re.search(r"\d", sentence):
            yield Unread("its number has no bearing on the answer", sentence)


def _idle_unknowns(setup: Setup) -> Iterator[Unread]:
    asked = {name for wanted in setup.asked for name, factor in wanted.value.terms.items() if factor}
    for unknown in setup.unknowns:
        facts = [
            c for c in setup.constraints if unknown.name in c.left.terms or unknown.name in c.right.terms
        ]
        if unknown.name not in asked and len(facts) == 1 and isinstance(solve(setup), Solution):
            yield Unread("it has no bearing on what is asked", facts[0].source)
