"""Model-written stories that are answered, and edits of them that must be declined."""

import random
from pathlib import Path

import pytest

from serving.word_problems import audit
from serving.word_problems.grammar.reader import read
from serving.word_problems.setup import Setup, Unread
from serving.word_problems.solver import solve

HERE = Path(__file__).parent
ANSWERED = [line.split("\t") for line in (HERE / "answered.tsv").read_text("utf-8").splitlines()]
DECLINED = (HERE / "declined.txt").read_text("utf-8").splitlines()
NONSENSE = ("vorp", "Vorp", "vorps", "vorp-like", "vorped", "vorply")


@pytest.mark.parametrize(("answer", "text"), ANSWERED)
def test_a_story_is_answered_with_a_reading_that_quotes_it(answer, text):
    setup = read(text)
    assert isinstance(setup, Setup), setup
    assert solve(setup).answer == answer.split()
    assert list(audit.faults(text, setup)) == []


@pytest.mark.parametrize("text", DECLINED)
def test_a_story_is_declined_at_its_own_words(text):
    refusal = read(text)
    assert isinstance(refusal, Unread)
    assert audit.find(refusal.words, text)


def test_a_nonsense_word_is_declined_or_stands_in_the_reading():
    rng = random.Random(20)
    answered = 0
    for _ in range(1500):
        words = rng.choice(ANSWERED)[1].split()
        at, word = rng.randrange(len(words)), rng.choice(NONSENSE)
        inserted = [*words[:at], word, *words[at:]]
        substituted = [*words[:at], word, *words[at + 1 :]]
        everywhere = [word if other == words[at] else other for other in words]
        text = " ".join(rng.choice((inserted, substituted, everywhere)))
        if isinstance(setup := read(text), Setup):
            answered += 1
            assert any("vorp" in phrase.lower() for phrase in audit.phrases(setup)), text
    assert answered, "no edit was read, so no reading was checked"
