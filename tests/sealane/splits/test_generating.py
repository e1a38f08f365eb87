import json
import shutil

import pytest

from support.project import CHECKOUT
from support.splits import lane_files, rows, split

ENDLESS = "while True: yield {'input': rng.randrange(60)}"


def with_generator(project, body=ENDLESS, more="", **lane):
    project.lane(more=f'{more}\n[generator]\npython = "guards:generate"', **lane)
    project.write("lanes/demo/guards.py", f"def generate(rng):\n    {body}\n")
    return project


def test_the_same_seed_gives_the_same_bytes_with_no_duplicates(project):
    with_generator(project)
    for name, seed in (("a", 5), ("b", 5), ("c", 6)):
        assert split(project, "generate", "--split", name, "-n", 30, "--seed", seed).code == 0
    first, again, other = (project.read(f"lanes/demo/splits/{name}.jsonl") for name in "abc")
    assert first == again != other
    assert len({row["input"] for row in rows(project, "a") if row["gold"] == 2 * row["input"]}) == 30


@pytest.mark.parametrize("flags", [["--split", "dev", "--append"], ["--split", "new", "--fresh"]])
def test_known_inputs_are_dropped_and_a_dry_generator_ends(project, flags):
    said = split(with_generator(project), "generate", "-n", 100, *flags)
    assert said.code == 0 and "56 cases of 100" in said.text and "duplicates in a row" in said.text
    assert {row["input"] for row in rows(project, flags[1])[-56:]} == set(range(4, 60))


def test_a_generator_may_reuse_one_dict(project):
    with_generator(project, "case = {}\n    for case['input'] in (7, 8): yield case")
    printed = split(project, "generate").out.splitlines()
    assert [json.loads(line)["gold"] for line in printed] == [14, 16]


@pytest.mark.parametrize(
    ("body", "code", "message"),
    [
        ("while True: yield {'input': 1}", 2, "yielded only duplicates"),
        ("return []", 2, "yielded nothing"),
        ("yield 5", 2, 'a dict with an "input"'),
        ("yield {'input': 9}; raise KeyError('oops')", 2, "guards.py:2"),
        ("yield {'input': b'1'}", 2, "case.input is of type bytes"),
        ("yield {'input': 9, 'gold': 19}", 3, "gold is 19, but the oracle derives 18"),
        ("yield {'input': None}", 3, "the oracle failed"),
    ],
)
def test_a_faulty_generator_writes_nothing(project, body, code, message):
    before = lane_files(with_generator(project, body))
    said = split(project, "generate", "--split", "dev", "--append")
    assert said.code == code and message in said.text and lane_files(project) == before


def test_a_hunt_keeps_wrong_answers_and_errors_under_the_splits_config(project):
    decider = "def decide(x, bug=None):\n    return {bug: 0, 8: None}.get(x, x * 2) if x != 9 or not bug else 1 / 0\n"
    with_generator(project, decider=decider, more="config = { bug = 7 }")
    assert "Nothing was written" in split(project, "generate", "--hunt", "--split", "found").text
    said = split(project, "generate", "--hunt", "--split", "found", "--like", "dev")
    assert "got 1 wrong (57 correct, 1 declined, 1 error)" in said.text and "ZeroDivisionError" in said.text
    assert [(row["input"], row["gold"]) for row in rows(project, "found")] == [(7, 14), (9, 18)]
    counts = project.sealane("run", "--split", "found", "--json").lane["counts"]
    assert (counts["wrong"], counts["error"]) == (1, 1)


@pytest.fixture
def reference(project):
    for folder in ("lanes", "oracles", "serving"):
        shutil.copytree(
            CHECKOUT / folder, project.root / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    return project


@pytest.mark.parametrize("lane", sorted(path.parent.name for path in CHECKOUT.glob("lanes/*/lane.toml")))
def test_each_reference_lane_generates_cases_that_its_decider_does_not_get_wrong(reference, lane):
    said = split(reference, "generate", "--lane", lane, "--hunt", "-n", 12)
    assert (said.code, said.out) == (0, "") and "Generated 12 cases" in said.text and "0 errors" in said.text


def test_imported_triples_are_served_only_once_ratified(reference):
    reference.write("t.tsv", "spring_tide\tfloods\tsalt marsh\n")
    reference.write("no.csv", "Not so\nHead;Relation;Tail;Source\nsalt marsh;floods;spring tide;a survey\n")

    def ask(question):
        return reference.sealane("ask", "curriculum_serve", question, "--json").json["answer"]

    said = split(reference, "curriculum", "t.tsv", "--subject", "coast")
    assert "0 ratified, 1 not" in said.text and "--ratify" in said.text
    assert ask("Does spring tide flood salt marsh?") is None
    assert "--replace" in split(reference, "curriculum", "t.tsv", "--subject", "coast", "--ratify").text
    for arguments in (["t.tsv", "--replace"], ["no.csv", "--append", "--negated"]):
        assert (
            "1 ratified" in split(reference, "curriculum", "--subject", "coast", "--ratify", *arguments).text
        )
    assert ask("Does spring tide flood salt marsh?") == "entailed"
    assert ask("Does salt marsh flood spring tide?") == "refuted"


def test_overlap_with_another_split_is_told_at_once(project):
    said = split(with_generator(project), "generate", "--split", "new", "-n", 60)
    assert "Split dev already has 4 inputs" in said.text and "--fresh" in said.text
    assert "already has" not in split(project, "generate", "--split", "new", "--replace", "--fresh").text
