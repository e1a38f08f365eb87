"""Rewords a text into the few wordings that its frame knows, by the rules in `data/rewordings_*.txt`."""

from collections.abc import Sequence
from functools import cache, partial

from serving.word_problems.aligner.cues import CueIndex, Hit, Span
from serving.word_problems.aligner.lexicon import data_lines
from serving.word_problems.aligner.tagging import sentences_of
from serving.word_problems.aligner.tokens import Token, replace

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
def _index(frame: str) -> CueIndex:
    return CueIndex(pattern for pattern, _ in _rules_by_frame()[frame])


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


def _reworded(sentence: Span, frame: str, first_rule: int = 0) -> Span:
    rules = _rules_by_frame()[frame]
    for number in _index(frame).candidates(sentence):
        if number >= first_rule:
            pattern, words = rules[number]
            if (changed := sentence.rewrite(pattern, partial(_build, words))) is not sentence:
                return _reworded(changed, frame, number + 1)
    return sentence


def reworded(sentences: Sequence[Span], frame: str) -> list[Span]:
    """Applies each of the frame's rules once, in their order."""
    return [changed for sentence in sentences if (changed := _reworded(sentence, frame))]


def joined(sentences: Sequence[Span]) -> Span:
    return Span([token for sentence in sentences for token in sentence])
