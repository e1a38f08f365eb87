"""Checks on tables that map a problem to its answer, or to "none", and then to its edits as "old > new"."""

from serving.word_problems import audit
from serving.word_problems.aligner.reader import read
from serving.word_problems.setup import Unread
from serving.word_problems.solver import Unsolved, solve


def edited(problems):
    texts = []
    for text, (_, *edits) in problems.items():
        for old, new in (edit.split(" > ") for edit in edits):
            assert old in text, old
            texts.append(text.replace(old, new, 1))
    return texts


def answer_to(text):
    setup = read(text)
    if isinstance(setup, Unread):
        return ["none"]
    assert not list(audit.faults(text, setup))
    return list(solve(setup).answer)


def gets_no_answer(text):
    setup = read(text)
    return isinstance(setup, Unread) or isinstance(solve(setup), Unsolved)
