"""Rewords a text into the few wordings that its frame knows, by the rules in `data/rewordings_*.txt`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.lexicon import data_lines
from serving.word_problems.aligner.tagging import sentences_of
from serving.word_problems.aligner.tokens import Token

_LISTS = ("rewordings_rates", "rewordings_counting", "rewordings_statements")


@cache
def _rules_by_frame() -> dict[str, list[tuple[str, list[str]]]]:
    rules: dict[str, list[tuple[str, list[str]]]] = {}
    frames: list[str] = []
    for line in (line for name in _LISTS for line in data_lines(name)):
        if line.startswith("["):
            frames = line.strip("[]").split()
            continue
        pattern, _, words = line.partition(" =>")
        for frame in frames:
            rules.setdefault(frame, []).append((pattern, words.split()))
    return rules


@cache
def _tagged(word: str) -> Token:
    return sentences_of(word)[0][0]


def _build(words: Sequence[str], hit: Hit) -> list[Token]:
    tokens: list[Token] = []
    for word in words:
        if word.startswith("{"):
            tokens += hit[word.strip("{}")]
        else:
            place = tokens[-1] if tokens else hit.tokens[0]
            tokens.append(replace(_tagged(word), start=place.start, end=place.end))
    return tokens


def reworded(sentences: Sequence[Span], frame: str) -> list[Span]:
    """Applies each of the frame's rules once, in their order."""
    result = []
    for sentence in sentences:
        for pattern, words in _rules_by_frame()[frame]:
            if sentence.find(pattern):
                sentence = sentence.rewrite(pattern, partial(_build, words))
        result.append(sentence)
    return [sentence for sentence in result if sentence]


def joined(sentences: Sequence[Span]) -> Span:
    return Span([token for sentence in sentences for token in sentence])
