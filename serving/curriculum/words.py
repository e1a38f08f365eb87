"""The spelling of terms, and the agreement of verbs."""

import functools
import re
import unicodedata

_EQUIVALENTS = str.maketrans({"_": " ", "\u2010": "-", "\u2011": "-", "\u2019": "'"})
_TAKES_ES = re.compile(r"(ss|sh|ch|x|zz|tz|o|ias|[^aeiou]us)$")
_TAKES_IES = re.compile(r"[^aeiou]y$")
_IRREGULAR = {"have": "has", "be": "is", "quiz": "quizzes", "gas": "gases"}
_ADVERBS = frozenset({"also", "always", "never", "often", "sometimes"})


def words_of(text: str) -> list[str]:
    return unicodedata.normalize("NFC", text).casefold().translate(_EQUIVALENTS).split()


def phrase_of(text: str) -> str:
    return " ".join(words_of(text))


@functools.lru_cache(maxsize=4096)
def agreeing_phrases(phrase: str) -> frozenset[str]:
    """The phrase, and every phrase that differs from it only in the agreement of its verb.

    With no lexicon the base of "causes" or "focuses" cannot be told from its spelling, so phrases are
    matched through all their possible forms and never reduced to one.
    """
    words = phrase.split()
    phrases = {phrase}
    for place, word in enumerate(words):
        for form in _third_person_forms(word) | _base_forms(word):
            phrases.add(" ".join([*words[:place], form, *words[place + 1 :]]))
        # "supply" and "rely" end like adverbs, so such a word is tried as the verb and also passed over.
        if not (word.endswith("ly") or word in _ADVERBS):
            break
    return frozenset(phrases)


def _third_person_forms(base: str) -> set[str]:
    forms = set()
    if not base.endswith("s"):
        forms.add(base + "s")
    if _TAKES_ES.search(base):
        forms.add(base + "es")
    if _TAKES_IES.search(base):
        forms.add(base[:-1] + "ies")
    if base in _IRREGULAR:
        forms.add(_IRREGULAR[base])
    return forms


def _base_forms(word: str) -> set[str]:
    candidates = {word[:-1], word[:-2], word[:-3] + "y", *_IRREGULAR}
    return {base for base in candidates if base and word in _third_person_forms(base)}
