"""Measures of volume that are units only in a mixture: elsewhere, cups and barrels are things to count."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.lexicon import Unit
from serving.word_problems.aligner.scanner import measured
from serving.word_problems.aligner.tokens import Token

_MEASURE = (
    "~cup|~tablespoon|~teaspoon|~barrel|~bushel|~tonne|~deciliter|~centiliter|~kiloliter"
    "|(cubic|fluid|troy|metric) @unit"
)


def _as_unit(hit: Hit) -> list[Token]:
    words = hit["measure"]
    unit = Unit(" ".join(token.stem for token in words), "volume", Fraction(1))
    if hit["number"]:
        return [measured(replace(hit["number"][0], end=words[-1].end, unit=unit))]
    tags = frozenset({"unit", "in_volume"})
    return [*hit["lead"], Token(words[-1].word, words[0].start, words[-1].end, tags, unit.name, unit=unit)]


def with_measures(sentences: Sequence[Span]) -> list[Span]:
    pattern = f"(<number: @bare>|<lead: many|number of>) <measure: {_MEASURE}>"
    return [sentence.rewrite(pattern, _as_unit) for sentence in sentences]
