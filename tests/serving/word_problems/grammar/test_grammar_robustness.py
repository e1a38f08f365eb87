"""Any input gets a setup or a refusal, the same one every time."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from serving.word_problems.grammar import chart
from serving.word_problems.grammar.lexicon import DATA
from serving.word_problems.grammar.notation import PHRASE, SPECIAL, grammar
from serving.word_problems.grammar.reader import TOPICS, read
from serving.word_problems.grammar.tokens import sentences
from serving.word_problems.setup import Setup, Unread
from serving.word_problems.solver import solve

PARTS = [
    "A ranch has ducks and mules.",
    "There are {heads} heads.",
    "There are {legs} legs.",
    "Find the number of mules.",
]
PROBLEM = " ".join(PARTS).format(heads=14, legs=40)


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("3,000", "3000"), (".35", "7/20"), ("2 1/2", "5/2"), ("2½", "5/2"), ("-4", "-4"), ("seventy-one", "71"),
        ("two hundred and six", "206"), ("three thousand five hundred", "3500"), ("1.5 million", "1500000"),
        ("three-fourths", "3/4"), ("one and a half", "3/2"),
    ],
)  # fmt: skip
def test_a_number_is_one_token(written, value):
    [token] = sentences(written)[0].tokens
    assert token.meanings.get("NUM", token.meanings.get("NEGATIVE")) == value


@pytest.mark.parametrize(
    "text", [None, 7, "", "?", "1/0", "9" * 900, "٣ hens", "\0", "x " * 601, "two hundred hundred"]
)
def test_bad_input_is_refused(text):
    assert isinstance(read(text), Unread)


def test_a_parse_that_runs_out_of_steps_is_refused(monkeypatch):
    monkeypatch.setattr(chart, "MOST_STEPS", 20)
    assert read(PROBLEM).detail == "the text can be parsed in too many ways"


def test_nesting_that_would_blow_up_is_refused():
    assert isinstance(read("The sum of " * 9 + "a number" + " and 2 plus 3" * 9 + " is 5. Find it."), Unread)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text(max_size=60) | st.lists(st.sampled_from(PROBLEM.split()), max_size=30).map(" ".join))
def test_no_text_raises(text):
    assert isinstance(read(text), Setup | Unread)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.integers(1, 900), st.integers(1, 900), st.permutations(PARTS))
def test_numbers_decide_the_answer_and_sentence_order_does_not(ducks, mules, parts):
    text = " ".join(parts).format(heads=ducks + mules, legs=2 * ducks + 4 * mules)
    assert solve(read(text)).answer == [str(mules)]


def test_the_hash_seed_changes_nothing():
    script = (
        "import sys; from serving.word_problems.grammar.reader import read; print([*map(read, sys.argv[1:])])"
    )
    command = [sys.executable, "-c", script, PROBLEM, PROBLEM.replace("heads", "birds")]
    root = Path(__file__).parents[4]
    outputs = {
        subprocess.check_output(command, cwd=root, env={**os.environ, "PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(outputs) == 1


@pytest.mark.parametrize("topic", TOPICS)
def test_rules_name_only_phrases_and_classes_that_exist(topic):
    listed = {
        name
        for path in DATA.glob("*.words")
        for name in re.findall(r"^\[(\w+)\]", path.read_text("utf-8"), re.M)
    }
    classes = (
        listed
        | set(SPECIAL)
        | {"NUM", "WHOLE", "PART", "NEGATIVE", "LABEL", "LABELS", "ONLY_LABEL", "MOD", "NAME", "LETTER"}
        | {"ATTRIBUTIVE"}
    )
    rules = grammar(topic)
    assert {name for name in rules.symbols if PHRASE.fullmatch(name)} <= set(rules.rules)
    assert {name for name in rules.symbols if name.isupper()} <= classes
    # A phrase inside a choice of words would be read as a word, and never match.
    assert not re.findall(r"/[A-Z][a-z]\w*|\b[A-Z][a-z]\w*/", " ".join(map(" ".join, rules.rules.values())))


@pytest.mark.parametrize("word", ["Nowhere", "Anything", "Noone", "No-one", "Some-one", "Whoever", "Myself"])
def test_a_pronoun_is_never_a_name(word):
    sale = (
        "{} sold 100 tickets for $620. Adult tickets cost $8 and child tickets cost $5. "
        "How many adult tickets were sold?"
    )
    assert isinstance(read(sale.format("Norwood")), Setup)
    assert isinstance(read(sale.format(word)), Unread)
