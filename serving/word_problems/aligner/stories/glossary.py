"""The words that a frame of rates knows beyond the common lexicon, from `data/glossary_*.txt`.

A listed word is harmless in that frame, unless its heading says "cue": then a rule must claim it.
"""

from collections.abc import Sequence
from dataclasses import replace

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.lexicon import glossary, singular
from serving.word_problems.aligner.tokens import NOTHING, Token

_BEFORE_NOUNS = ("per", "each", "every", "many", "'s", "of")


def _is_noun(previous: Token, token: Token, following: Token, listed: frozenset[str]) -> bool:
    """Which of the two a word is that may be a noun or a verb."""
    if "verb" not in listed and "verb" not in token:
        return True
    if token.word.endswith("ed") or previous.among("aux", "pronoun") or previous.word in ("to", "that"):
        return "det" in previous and previous.word != "that" and "label" in following
    if "n2" in previous and "noun" not in listed and following.among("prep", "q"):
        return False
    is_agent = previous.among("person", "place", "capital") and not previous.among("det", "plural", "wh")
    if is_agent and "verb" in listed and token.word.endswith("s") and following.among("label", "role"):
        return False
    if previous.among("det", "adjective", "percent") or previous.word in _BEFORE_NOUNS:
        return "noun" in listed or "label" in token
    return ("noun" in listed or "noun" in token) and (
        following.word == "that"
        or not (following.among("q", "det", "pronoun", "partition") or following.word == "no")
    )


def _glossed(previous: Token, token: Token, following: Token, entry: tuple[str, frozenset[str]]) -> Token:
    lemma, listed = entry
    tags, stem = token.tags | listed, token.stem
    if "scenery" in listed and "known" not in listed and ("label" not in token or "noun" in token):
        return replace(token, tags=token.tags | {"scenery"})
    if listed & {"noun", "verb"}:
        if _is_noun(previous, token, following, listed):
            stem = stem if "label" in token else singular(token.word)
            tags = tags - {"verb", "date"} | {"label", "noun"} | ({"plural"} if stem != token.word else set())
        else:
            tags, stem = tags - {"label", "noun", "plural"} | {"verb"}, lemma or stem
    elif "epithet" in listed:
        tags |= {"label", "noun"}
    else:
        tags -= {"label", "plural"}
    return replace(token, tags=tags, stem=stem)


def glossed(sentences: Sequence[Span], frame: str) -> list[Span]:
    result = []
    for sentence in sentences:
        tokens = [NOTHING, *sentence, NOTHING]
        for at, token in enumerate(sentence, 1):
            is_name = at > 1 and "capital" in token and "label" in token
            if (entry := glossary(frame).get(token.word)) and not (is_name and "noun" not in entry[1]):
                tokens[at] = _glossed(tokens[at - 1], token, tokens[at + 1], entry)
        result.append(Span(tokens[1:-1]))
    return result
