"""Generated problems, edited, against the oracle. A decline is allowed, so each test also counts answers."""

import random
import re
from dataclasses import replace
from itertools import islice
from typing import get_args

import pytest

from lanes.constraint_oracle import generate as constraint_generate
from lanes.constraint_oracle.drafts import NAMES
from lanes.constraint_oracle.setups import reader_fault
from lanes.verified_serving import generate
from lanes.verified_serving.guards import GATE_ON
from lanes.verified_serving.replies import reply_is_proved
from oracles.constraints import derive
from serving.verify import decide
from serving.word_problems.audit import find
from serving.word_problems.setup import Family

OTHER_NAMES = ("Zuri", "Yann", "Xena", "Wim", "Vida", "Ulf", "Tova", "Sven", "Runa", "Quill", "Pilar")
each_builder = pytest.mark.parametrize("build", generate.BUILDERS, ids=lambda build: build.__name__)


def checked_answer(case):
    reply = decide(case["input"], **GATE_ON)
    if "answer" in reply:
        assert reply["answer"] == derive(case["input"], case["setup"]), case["input"]
        assert reply_is_proved(case, reply) is None, case["input"]
    return reply.get("answer")


def drafts(build, count):
    return [build(random.Random(seed)) for seed in range(count)]


def test_other_numbers_give_the_oracles_answer():
    varied = set()
    for build in generate.BUILDERS:
        answers = [checked_answer(draft.as_case(random.Random(0))) for draft in drafts(build, 6)]
        if len({tuple(answer) for answer in answers if answer}) > 1:
            varied.add(build)
    assert len(varied) >= 10


def test_other_names_leave_the_answer_alone():
    renaming = dict(zip(NAMES, OTHER_NAMES, strict=True))
    answered = 0
    for case in islice(generate.cases(random.Random(1)), 60):
        text, changes = re.subn("|".join(NAMES), lambda name: renaming[name[0]], case["input"])
        if changes and (answer := checked_answer(case)):
            assert checked_answer(case | {"input": text}) == answer, text
            answered += 1
    assert answered >= 10


def test_sentence_order_leaves_the_answer_alone():
    answered = 0
    for draft in (draft for build in generate.BUILDERS for draft in drafts(build, 3) if len(draft.facts) > 1):
        case = draft.as_case(random.Random(0))
        texts = [" ".join([draft.opening, *draft.facts[::step], draft.question]).strip() for step in (1, -1)]
        forward, backward = (checked_answer(case | {"input": text}) for text in texts)
        answered += forward is not None and forward == backward
    assert answered >= 10


@each_builder
@pytest.mark.parametrize(
    "sentence",
    [
        "The farm covers 20 acres.",
        "It was a sunny day.",
        "Zuri is 31 years old.",
        "A ladder costs $12.",
        "There are 7 days in a week.",
        "A train travels 90 miles in 2 hours.",
    ],
)
def test_an_idle_sentence_never_changes_a_verified_answer(build, sentence):
    draft = build(random.Random(sentence))
    case = replace(draft, facts=(*draft.facts, sentence)).as_case(random.Random(sentence))
    assert decide(case["input"], **GATE_ON).get("answer") in (None, derive(case["input"], case["setup"]))


@pytest.mark.parametrize(
    ("sentence", "asked"),
    [
        ("Then 2 {0} ran away.", "{0} - 2"),
        ("Later the farmer bought 5 more {0}.", "{0} + 5"),
        ("Then half of the {0} were sold.", "{0}/2"),
        ("Then all of the {0} left.", "0*{0}"),
        ("The next day the number of {0} tripled.", "3*{0}"),
    ],
)
def test_an_inserted_event_is_never_skipped(sentence, asked):
    for draft in drafts(constraint_generate.heads_and_legs, 4):
        question = f"{sentence.format(draft.asked)} {draft.question}"
        case = replace(draft, question=question, asked=asked.format(draft.asked)).as_case(random.Random(0))
        assert decide(case["input"], **GATE_ON).get("answer") in (None, derive(case["input"], case["setup"]))


@each_builder
def test_an_inserted_denial_removes_the_answer(build):
    draft = build(random.Random(0))
    case = replace(draft, question=f"That is not true. {draft.question}").as_case(random.Random(0))
    assert "answer" not in decide(case["input"], **GATE_ON)


@each_builder
def test_a_mangled_problem_never_makes_a_reader_raise(build):
    rng = random.Random(0)
    words = build(rng).as_case(rng)["input"].split()
    texts = [re.sub(r"[\d.,]*\d", "", " ".join(words))]
    for _ in range(6):
        at = rng.randrange(len(words))
        texts.append(" ".join([*words[:at], *rng.sample(words, rng.randrange(3)), *words[at + 1 :]]))
    assert [text for text in texts if reader_fault(decide(text))] == []


def nonsense(rng):
    word = "".join(rng.choice("bdgkvz") + rng.choice("aiou") for _ in range(3)) + "p"
    return rng.choice((word, word, word.title(), f"{word}s", f"{word}ed", f"{word}ly", f"{word}-zib"))


def with_nonsense(text, rng):
    """The text with a nonsense word before each word, in its place, and in the place of all its like."""
    for found in re.finditer(r"[^\s.,?]+(?:[.,]\d+)*", text):
        word = nonsense(rng)
        yield word, f"{text[: found.start()]}{word} {text[found.start() :]}"
        yield word, f"{text[: found.start()]}{word}{text[found.end() :]}"
        yield word, re.sub(rf"(?<!\w){re.escape(found[0])}(?!\w)", word, text)
        if text[found.end() : found.end() + 1] in (".", ",", "?"):
            yield word, f"{text[: found.end()]} {word}{text[found.end() :]}"


def test_a_nonsense_word_is_declined_or_stands_in_the_served_reading():
    rng, answered = random.Random(20), 0
    for build in generate.BUILDERS:
        original = build(rng).as_case(rng)["input"]
        assert "answer" in decide(original), original
        for word, text in dict.fromkeys(with_nonsense(original, rng)):
            reply = decide(text, **GATE_ON)
            assert reader_fault(reply) is None, text
            if "answer" not in reply:
                continue
            answered += 1
            assert word in reply["served"], text
            # To be inside a quoted sentence is too little: each reader must have given the word a role.
            for words in (reply["trace"]["words"], reply["trace"]["independent_words"]):
                groups = [*words["unknowns"].values(), *(a["phrases"] for a in words["assumptions"])]
                assert any(find(word, phrase) for group in groups for phrase in group), text
    assert answered >= 5


def test_the_generators_are_seeded_and_cover_their_families():
    for module, families in ((constraint_generate, get_args(Family)[:3]), (generate, get_args(Family))):
        first, again = (list(islice(module.cases(random.Random(5)), 150)) for _ in range(2))
        assert first == again
        assert {case["tags"][0] for case in first} == set(families)
        assert not any("gold" in case for case in first)
