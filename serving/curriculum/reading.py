"""Reading a question: where its terms and relation lie, and which subject it is about.

Terms and relations may have several words and may contain each other, so every cut of the question is tried
against the vocabulary. What is taught *about* the terms never chooses between cuts.
"""

import enum
from collections.abc import Iterator
from typing import NamedTuple

from serving.curriculum.subjects import Curricula, Subject
from serving.curriculum.words import words_of

MAX_WORDS = 200
_ARTICLES = frozenset({"a", "an", "the"})
_NEGATIONS = frozenset({"not", "never"})


class Decline(enum.StrEnum):
    OUT_OF_BAND = "question_shape_out_of_band"
    UNTAUGHT_VOCABULARY = "untaught_vocabulary"
    OUT_OF_CURRICULUM = "out_of_curriculum"
    AMBIGUOUS_READING = "ambiguous_reading"
    CONTRADICTORY_CURRICULUM = "contradictory_curriculum"


class Reading(NamedTuple):
    subject: Subject
    left: str
    relation: str
    right: str
    articles_dropped: int


class _Term(NamedTuple):
    text: str
    articles_dropped: int


def read_question(question: object, curricula: Curricula) -> Reading | Decline:
    body = question_body(question)
    if body is None:
        return Decline.OUT_OF_BAND
    placements = list(_placements(body, curricula))
    if not placements:
        return Decline.UNTAUGHT_VOCABULARY
    readings = [placement for placement in placements if placement.relation in placement.subject.family_of]
    if not readings:
        return _why_unreadable(placements)
    fewest = min(reading.articles_dropped for reading in readings)
    best, *rivals = (reading for reading in readings if reading.articles_dropped == fewest)
    claimants = [subject for subject in curricula.teaching[best.left] if best.right in subject.vocabulary]
    return Decline.AMBIGUOUS_READING if rivals or len(claimants) > 1 else best


def question_body(question: object) -> list[str] | None:
    """The words after "does", if the question has the served shape."""
    if not isinstance(question, str):
        return None
    words = words_of(question.rstrip().removesuffix("?"))
    return words[1:] if 3 <= len(words) - 1 <= MAX_WORDS and words[0] == "does" else None


def _placements(body: list[str], curricula: Curricula) -> Iterator[Reading]:
    rights = {start: _terms_named(body[start:], curricula) for start in range(2, len(body))}
    for end in range(1, len(body) - 1):
        for subject, left in _terms_named(body[:end], curricula).items():
            for start in range(end + 1, len(body)):
                if right := rights[start].get(subject):
                    dropped = left.articles_dropped + right.articles_dropped
                    yield Reading(subject, left.text, " ".join(body[end:start]), right.text, dropped)


def _terms_named(words: list[str], curricula: Curricula) -> dict[Subject, _Term]:
    named = {}
    # The exact spelling comes last, so that it wins in a subject that teaches both.
    for dropped in (1, 0) if words[0] in _ARTICLES else (0,):
        text = " ".join(words[dropped:])
        for subject in curricula.teaching.get(text, ()):
            named[subject] = _Term(text, dropped)
    return named


def _why_unreadable(placements: list[Reading]) -> Decline:
    """The question starts and ends with taught terms, but what lies between is no covered relation."""
    middles = [(placement.subject, placement.relation.split()) for placement in placements]
    shortest = min(len(words) for _, words in middles)
    middles = [(subject, words) for subject, words in middles if len(words) == shortest]
    if any(_NEGATIONS.intersection(words) for _, words in middles):
        return Decline.OUT_OF_BAND
    # In "force cause angular momentum" the relation is covered, and the term "angular momentum" is not.
    subjects = {subject for subject, words in middles if not _contains_relation(words, subject)}
    if not subjects:
        return Decline.UNTAUGHT_VOCABULARY
    return Decline.AMBIGUOUS_READING if len(subjects) > 1 else Decline.OUT_OF_CURRICULUM


def _contains_relation(words: list[str], subject: Subject) -> bool:
    return any(
        " ".join(words[start:end]) in subject.family_of
        for start in range(len(words))
        for end in range(start + 1, len(words) + 1)
    )
