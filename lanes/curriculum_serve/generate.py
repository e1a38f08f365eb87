"""Questions over every served subject: taught edges, near misses, and questions to be declined."""

import random
from collections.abc import Iterator
from typing import Any

from serving.curriculum.decide import decide_curriculum_question
from serving.curriculum.reading import Decline
from serving.curriculum.rows import Row
from serving.curriculum.subjects import served_curricula
from serving.curriculum.words import agreeing_phrases

# The anti-recall guard needs three probes in any split, and truth in the world cannot be generated.
_TRUE_IN_THE_WORLD = (
    "Does the moon cause tides?",
    "Does lightning precede thunder?",
    "Does sailing require wind?",
    "Does erosion reveal fossils?",
    "Does a keystone support an arch?",
)


def cases(rng: random.Random) -> Iterator[dict[str, Any]]:
    for question in _TRUE_IN_THE_WORLD:
        if decide_curriculum_question(question).result is Decline.UNTAUGHT_VOCABULARY:
            yield {"input": question, "tags": ["anti_recall"]}
    subjects = [subject for subject in served_curricula().subjects if subject.rows]
    shared = sorted(term for term, teachers in served_curricula().teaching.items() if len(teachers) > 1)
    while subjects:
        rows = rng.choice(subjects).rows
        stranger = rng.choice(rng.choice(subjects).rows)
        questions = _questions(rng, rng.choice(rows), rng.choice(rows), stranger)
        if shared:
            questions.append(
                ("shared_terms", f"Does {rng.choice(shared)} {stranger.connective} {rng.choice(shared)}?")
            )
        kind, question = rng.choice(questions)
        yield {"input": question.upper() if rng.random() < 0.1 else question, "tags": [kind]}


def _questions(rng: random.Random, row: Row, sibling: Row, stranger: Row) -> list[tuple[str, str]]:
    left, right = row.subject, row.object
    verb, other_verb = (rng.choice(sorted(agreeing_phrases(each.connective))) for each in (row, sibling))
    return [
        ("taught", f"Does {left} {verb} {right}?"),
        ("taught", f"Does the {left} {verb} the {right}?"),
        ("reversed", f"Does {right} {verb} {left}?"),
        ("other_relation", f"Does {left} {other_verb} {right}?"),
        ("other_term", f"Does {left} {verb} {sibling.object}?"),
        ("other_subject", f"Does {left} {verb} {stranger.object}?"),
        ("longer_term", f"Does {left} {verb} imaginary {right}?"),
        ("foreign_relation", f"Does {left} resemble {right}?"),
        ("negative_question", f"Does {left} not {verb} {right}?"),
        ("other_shape", f"Why does {left} {verb} {right}?"),
    ]
