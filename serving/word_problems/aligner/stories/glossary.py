"""The words that a frame of rates knows beyond the common lexicon, from `data/glossary_*.txt`.

A listed word is harmless in that frame, unless its heading says "cue": then a rule must claim it.
"""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.lexicon import data_lines, singular
from serving.word_problems.aligner.tokens import NOTHING, Token, replace

_Entry = tuple[str, frozenset[str]]  # a stem and its tags
_ENDINGS = (
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ied", "y"),
    ("ed", ""),
    ("ed", "e"),
    ("ing", ""),
    ("ing", "e"),
)
_BEFORE_NOUNS = ("per", "each", "every", "many", "'s", "of")


def _verb_forms(lemma: str) -> Iterator[str]:
    yield lemma
    if lemma.endswith("y") and lemma[-2] not in "aeiou":
        yield from (f"{lemma[:-1]}ies", f"{lemma[:-1]}ied", f"{lemma}ing")
    else:
        yield lemma + ("es" if lemma.endswith(("s", "x", "ch", "sh", "o")) else "s")
        yield from (lemma.removesuffix("e") + ending for ending in ("ed", "ing"))


def _noun_forms(noun: str) -> Iterator[str]:
    yield noun
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        yield f"{noun[:-1]}ies"
    else:
        yield noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


@cache
def _listings(frame: str) -> dict[str, list[_Entry]]:
    """Each listed word and irregular form, with its lemma and tags under each heading that lists it."""
    listings: dict[str, list[_Entry]] = {}
    tags: frozenset[str] = frozenset()
    for line in (*data_lines("glossary_common"), *data_lines(f"glossary_{frame}")):
        if line.startswith("["):
            tags = frozenset(line.strip("[]").split())
            tags |= set() if tags & {"cue", "scenery"} else {"known"}
            continue
        for entry in line.split():
            forms = entry.split("/")
            for form in forms:
                listings.setdefault(form, []).append((forms[0], tags))
    return listings


def _inflects(lemma: str, tags: frozenset[str], word: str) -> bool:
    return word in (_verb_forms(lemma) if "verb" in tags else _noun_forms(lemma) if "noun" in tags else ())


@lru_cache(maxsize=4096)
def _entry(frame: str, word: str) -> _Entry | None:
    """Regular endings are taken off the words of a text, which is cheaper than putting them on every listed word."""
    listings = _listings(frame)
    found = list(listings.get(word, ()))
    for ending, original in _ENDINGS:
        if word.endswith(ending):
            base = word.removesuffix(ending) + original
            found += [(lemma, tags) for lemma, tags in listings.get(base, ()) if _inflects(lemma, tags, word)]
    if not found:
        return None
    verb = next((lemma for lemma, tags in found if "verb" in tags), "")
    return verb, frozenset().union(*(tags for _, tags in found))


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


def _glossed(previous: Token, token: Token, following: Token, entry: _Entry) -> Token:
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
            if (entry := _entry(frame, token.word)) and not (is_name and "noun" not in entry[1]):
                tokens[at] = _glossed(tokens[at - 1], token, tokens[at + 1], entry)
        result.append(Span(tokens[1:-1]))
    return result
