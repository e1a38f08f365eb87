"""`split generate --hunt` shrinks what it finds."""

import json
import random
import re

import pytest

from sealane.workers.choices import Choices
from support.splits import split

VERSIONS = """
def version(rng):
    text = ".".join(str(rng.randrange(10**6)) for _ in range(3))
    if rng.random() < 0.4:
        text += "-" + "".join(rng.choices("abcdefgh", k=rng.randint(1, 9)))
    return text + (f"+build.{rng.randrange(10**5)}" if rng.random() < 0.15 else "")

def generate(rng):
    while True:
        yield {"input": version(rng)}
"""
ORACLE = "def derive(text):\n    return '-' in text.partition('+')[0]\n"


def hunt(project, decider, generator, *flags, oracle="def derive(x):\n    return x\n", keys=""):
    more = '[generator]\npython = "guards:generate"'
    project.lane(decider, oracle, [], decider_table=f'python = "app:decide"\n{keys}', more=more)
    project.write("lanes/demo/guards.py", generator)
    said = split(project, "generate", "--hunt", *flags)
    assert said.code == 0, said
    return [json.loads(line)["input"] for line in said.out.splitlines()], said


def test_many_long_finds_become_one_short_case_with_the_same_bytes_each_time(project):
    decider = "def decide(v):\n    return not v.replace('.', '').isdigit()\n"
    every, _ = hunt(project, decider, VERSIONS, "-n", 200, "--no-shrink", oracle=ORACLE)
    inputs, said = hunt(project, decider, VERSIONS, "-n", 200, oracle=ORACLE)
    assert len(every) > 10 and min(map(len, every)) > 20
    assert inputs == ["0.0.0+build.0"] and f"stands for {len(every)} cases" in said.text
    assert hunt(project, decider, VERSIONS, "-n", 200, oracle=ORACLE)[1].out == said.out


def test_each_distinct_failure_is_kept(project):
    decider = """
    import os, time
    def decide(x):
        if "a" in x and len(x) > 5: raise KeyError(x)
        if "bb" in x: os._exit(3)
        if x.endswith("cd"): time.sleep(600)
        return x.replace("ee", "e")
    """
    generator = """
    def generate(rng):
        while True: yield {"input": "".join(rng.choice("_abcde") for _ in range(rng.randint(1, 8)))}
    """
    inputs, _ = hunt(project, decider, generator, "-n", 150, keys="timeout = 0.3")
    assert sorted(re.sub("_", "", text) for text in inputs) == ["a", "bb", "cd", "ee"]


@pytest.mark.parametrize("kind", ["def", "async def"])
def test_causes_stay_apart_though_their_inputs_differ_only_in_digits(project, kind):
    decider = f"""
    import os
    {kind} decide(x):
        if x > 900000: return 0
        if 400000 < x < 450000: return -x
        if x % 7 == 3:
            x += 1
        if x % 50 == 8: os._exit(3)
        if x % 50 == 9: os._exit(4)
        return x
    """
    generator = "def generate(rng):\n    while True: yield {'input': rng.randrange(10**6)}\n"
    assert hunt(project, decider, generator, "-n", 400)[0] == [3, 8, 9, 400001, 900001]


def test_an_optional_part_is_dropped_so_that_one_cause_gives_one_case(project):
    decider = "def decide(v):\n    return v.split('.')[0] > '5'\n"
    oracle = "def derive(v):\n    return int(v.partition('.')[0]) > 5\n"
    assert hunt(project, decider, VERSIONS, "-n", 8, oracle=oracle)[0] == ["10.0.0"]


@pytest.mark.parametrize(
    "body",
    [
        "while True: yield {'input': rng.randrange(10**6)}",
        "yield {'input': 1}\n    while True: yield {'input': rng.randrange(10**6), 'id': 'same'}",
        "for n in range(999): yield {'input': rng.randrange(10**6) if n > 20 else n}",
        "while True:\n        if n := rng.getrandbits(20): yield {'input': n}",
    ],
)
def test_a_generator_may_keep_state_or_reject_its_draws(project, body):
    inputs, _ = hunt(
        project, "def decide(x):\n    return min(x, 5000)\n", f"def generate(rng):\n    {body}\n", "-n", 30
    )
    assert inputs == [5001]


def test_an_input_that_the_oracle_cannot_label_is_never_kept(project):
    generator = "def generate(rng):\n    while True: yield {'input': rng.randrange(10**9)}\n"
    oracle = "def derive(x):\n    assert x > 40\n    return x\n"
    assert hunt(project, "def decide(x):\n    return -1\n", generator, "-n", 5, oracle=oracle)[0] == [41]


def test_recording_leaves_the_random_numbers_as_they_are():
    def draws(rng):
        return [
            rng.random(),
            rng.randrange(1),
            rng.randint(3, 10**30),
            rng.sample(range(99), 5),
            rng.gauss(0, 1),
            rng.randbytes(3),
        ]

    recorded, replayed = Choices(7), Choices(8)
    assert draws(recorded) == draws(random.Random(7))
    replayed.script = [value for _, value in recorded.made]
    assert draws(replayed) == draws(random.Random(7))
