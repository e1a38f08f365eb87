"""Rewords a story into the few wordings that its frame knows, by the rules in `data/rewordings.txt`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.lexicon import data_lines
from serving.word_problems.aligner.tagging import sentences_of
from serving.word_problems.aligner.tokens import Token


@cache
def _rules(frame: str) -> list[tuple[str, list[str]]]:
    rules = []
    applies = False
    for line in data_lines("rewordings"):
        if line.startswith("["):
            applies = frame in line.strip("[]").split()
        elif applies:
            pattern, _, words = line.partition(" =>")
            rules.append((pattern, words.split()))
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
    result = []
    for original in sentences:
        sentence = original
        for pattern, words in _rules(frame):
            sentence = sentence.rewrite(pattern, partial(_build, words))
        if sentence:
            result.append(sentence)
    return result


def joined(sentences: Sequence[Span]) -> Span:
    return Span(token for sentence in sentences for token in sentence)
