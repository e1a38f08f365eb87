"""Tells which numbers in a story of interest are sums of money."""

from collections.abc import Sequence
from dataclasses import replace

from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.lexicon import UNITS
from serving.word_problems.aligner.scanner import measured
from serving.word_problems.aligner.tokens import Token

LEAST_BARE_SUM = 100


def with_sums(sentences: Sequence[Span], whole: Span) -> list[Span]:
    currency = next((token.unit for token in whole.tagged("money")), UNITS["dollar"])

    def as_money(hit: Hit) -> list[Token]:
        """Beside rates of interest, a large number that counts nothing is a sum of money."""
        number = hit.tokens[0]
        return [measured(replace(number, unit=currency)) if number.value >= LEAST_BARE_SUM else number]

    def unless_repeated(hit: Hit) -> list[Token]:
        """In "how much of the $900", the sum that was first given is only named again."""
        first, again = next(iter(whole.tagged("money")), None), hit.tokens[-1]
        repeats = (
            first and first.start < again.start and (first.value, first.unit) == (again.value, again.unit)
        )
        return list(hit["part"] if repeats else hit.tokens)

    return [
        sentence.rewrite("@bare !(@label|times|@unit)", as_money).rewrite(
            "<part: much|@partition> of @det @money", unless_repeated
        )
        for sentence in sentences
    ]
