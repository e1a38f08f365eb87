"""Answers to "each" come in the order of first mention, so that order must be beyond doubt."""

from collections.abc import Callable, Sequence

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.tokens import Token, require

UNCLEAR_ORDER = "it is unclear which kind is mentioned first"


def require_clear_order(sentences: Sequence[Span], owner_of: Callable[[Token], object]) -> None:
    """The end of a longer name may cover every kind: "freight trains", before "the blue freight train"."""
    names = [
        (sentence, words)
        for sentence in sentences
        for hit in sentence.find_all("(@label|@role|@adjective)+|@q")
        if (words := [token for token in hit.tokens if owner_of(token)])
    ]
    endings = {token.stem for _, words in names for token in words[1:]}
    mentioned, certain = [], []
    for sentence, (word, *_) in names:
        beside = [owner_of(words[0]) for its, words in names if its is sentence and "q" not in words[0]]
        is_listed = len(beside) == len(set(beside)) > 1
        mentioned.append(owner_of(word))
        if word.stem not in endings or is_listed:
            certain.append(owner_of(word))
    require(list(dict.fromkeys(mentioned)) == list(dict.fromkeys(certain + mentioned)), UNCLEAR_ORDER)
