"""Puts a story of counting plainly: compounds, years and values that are only names become single words."""

from collections.abc import Sequence
from dataclasses import dataclass

from serving.word_problems.aligner.counting.speech import NOUN, as_noun, with_speech_settled
from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.rewriting import reworded
from serving.word_problems.aligner.tokens import Token

_COMPOUNDS = (
    "one (way|day|bedroom) &(@plural|@label @plural|ticket|fare)|round trip|long distance|short answer"
    "|@bare (th|st|nd|rd) &(@label)|(in|out of) (state|town) &(@label)"
    "|hot ~dog|ice cream|box office|soft ~drink|field ~goal|home ~run|!(@wh) @capital (high|middle) !(@label)"
)
_YEARS = (
    "<years: @plain (- @plain)?> &((!(game) @label){0,2} (season|year))|class of <years: @plain>"
    "|the <years: @plain> &(@capital* (games|olympics|election) ,)"
)
_NAMED_BY_VALUE = (
    "<value: @money|@weight|@volume|@length> &(@label)|<value: @money> &((and|or|,) @money @label)"
    "|<value: @bare> <noun: !(@plural) @label> &(@label|and|or)"
)
_MEASURES = {"legged": "leg", "wheeled": "wheel", "seater": "seat"}
_UNHYPHENATED = ("point", "seat", "passenger", "wheel")


def value_name(value: Token, measure: str) -> str:
    """The stem of a word such as "5-dollar" or "2-point"."""
    return f"{value.value.numerator}:{value.value.denominator}:{measure}"


def _compound(hit: Hit) -> list[Token]:
    first, last = hit.tokens[0], hit.tokens[-1]
    word = "".join(token.word if token.word != "#" else str(token.value) for token in hit.tokens)
    noun = as_noun(Token(word, first.start, last.end, first.tags & {"capital"}))
    return [noun]


def _without_years(hit: Hit) -> Sequence[Token]:
    are_years = all(
        1900 < year.value < 2100 and year.end - year.start == 4 for year in hit["years"].tagged("q")
    )
    return hit.tokens.without("of? @plain (- @plain)?") if are_years else hit.tokens


@dataclass(frozen=True)
class _Value:
    """A value that stands before a name, as in "2-point questions", whose `last` word is "point"."""

    number: Token
    last: Token
    measure: str
    head: Token


def _values_before_names(sentence: Span) -> list[_Value]:
    values = []
    for hit in sentence.find_all(_NAMED_BY_VALUE):
        number, last = hit["value"][0], hit.tokens[-1]
        name = Span(sentence[hit.end :]).find("^ ((and|or|,)+ @q @label?)* <name: @label+>")
        is_joined = last is number or "hyphenated" in last or last.stem in _UNHYPHENATED
        if name and is_joined and not number.per:
            measure = number.unit.name if number.unit else _MEASURES.get(last.word, last.stem)
            values.append(_Value(number, last, measure, name["name"][-1]))
    return values


def _with_values_as_names(sentences: Sequence[Span]) -> Sequence[Span]:
    """Makes a label of the value in "$5 bills", but not of that in "a $50 check"."""
    values = [value for sentence in sentences for value in _values_before_names(sentence)]
    labels: dict[Token, list[Token]] = {}
    for value in values:
        number, head = value.number, value.head
        has_peer = any(
            other.measure == value.measure and other.number.value != number.value for other in values
        )
        is_sum = head.among("sum", "place") and head.stem != "bill"
        if "plural" in head or (has_peer and not is_sum):
            stem = value_name(number, value.measure)
            labels[value.last] = []
            labels[number] = [
                Token(value.measure, number.start, value.last.end, NOUN | {"valued"}, stem, number.value)
            ]
    if not labels:
        return sentences
    return [Span(new for token in sentence for new in labels.get(token, [token])) for sentence in sentences]


def plainly(sentences: Sequence[Span]) -> Sequence[Span]:
    plain = reworded([sentence.rewrite(_YEARS, _without_years) for sentence in sentences], "counting")
    plain = [with_speech_settled(sentence.rewrite(_COMPOUNDS, _compound)) for sentence in plain]
    return _with_values_as_names(plain)
