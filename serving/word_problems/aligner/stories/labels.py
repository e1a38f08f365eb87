"""Tells an unknown noun or name, which is safe as a label, from any other unknown word, which is not."""

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.tokens import NOTHING, Token


def _looks_like_verb_or_adverb(word: str) -> bool:
    return (word.endswith("ly") and len(word) > 5) or (
        word.endswith(("ed", "ing")) and not word.endswith("eed")
    )


def _takes_object(following: Token) -> bool:
    return following.among("det", "q", "pronoun", "wh") and following.word != "that"


def is_in_place(sentence: Span, at: int) -> bool:
    """Whether the label at this position stands where only a noun, a name or their adjectives can."""
    padded = [NOTHING, NOTHING, *sentence, NOTHING]
    at += 2
    start = at
    while padded[start - 1].among("label", "adjective"):
        start -= 1
    previous, token, following = padded[at - 1 : at + 2]
    before_opener, opener = padded[start - 2 : start]
    ends_phrase = "label" not in following
    if "noun" in token:
        return True
    if "capital" in token and (
        following.word == "'s" or (previous is NOTHING and following.among("aux", "verb"))
    ):
        return True
    subject_follows = following.word in ("he", "she", "they", "we", "i") and opener.word in (
        "of",
        "each",
        "many",
    )
    time_follows = following.word == "this" and Span(padded[at + 2 : at + 3]).tagged("date", "in_time")
    if subject_follows or (time_follows and opener.word in ("than", "as")):
        return start == at and not _looks_like_verb_or_adverb(token.word)
    if _takes_object(following):
        # Only the end of an opening phrase, as in "at the gala 200 tickets were sold", may run into a subject.
        named = "capital" in token and opener.word in ("at", "in", "for", "if", "'s")
        return opener.word == "per" or named or ("det" in opener and (start == at or "prep" in before_opener))
    if "capital" in token and previous is not NOTHING and "capital" not in following:
        return not (
            ends_phrase
            and "plural" not in token
            and (opener.among("be") or opener.unit)
            and not opener.among("percent", "time", "in_time")
        )
    if _looks_like_verb_or_adverb(token.word):
        return (
            not ends_phrase
            and not opener.among("aux", "pronoun")
            and "plural" not in previous
            and (start == at or "q" in opener or "place" in following)
        )
    if opener.among("pronoun") or opener.word in ("who", "which"):
        return False
    is_passive = "verb" in opener and "be" in before_opener and not opener.word.endswith("ing")
    after_measure = opener.unit and "percent" not in opener and not before_opener.among("det", "prep", "bare")
    needs_plural = opener.among("be") or is_passive or after_measure or "plural" in previous
    return not ends_phrase or "plural" in token or not (needs_plural or (opener.word == "to" and start == at))
