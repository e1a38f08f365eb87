import pytest

from support.project import doubling
from support.splits import lane_files, rows, split

SLY_DECIDER = "def decide(x):\n    return 999\n"


def test_the_oracle_proposes_the_gold_and_the_decider_has_no_say(project):
    project.lane(SLY_DECIDER)
    assert project.sealane("split", "add", "--input", "21", "--tag", "big", "--field", "unit=cm").code == 0
    assert rows(project)[-1].items() >= {"input": 21, "gold": 42, "tags": ["big"], "unit": "cm"}.items()


def test_prompts_accept_the_proposal_or_take_a_gold(project):
    assert "derives gold 20" in split(project.lane(), "add", stdin="10\n\n").text
    assert split(project, "add", stdin="11\n22\n").code == 0
    assert [row["gold"] for row in rows(project)[-2:]] == [20, 22]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--input", "5", "--gold", "11"], "you gave gold 11, and it derives gold 10"),
        (["--input", "5", "--decline"], "you gave decline"),
        (["--input", "5", "--gold", "10", "--decline"], "not both"),
        (["--input", "1"], 'dev.jsonl:2: case "c1" already has this input'),
        (["--input", "5", "--id", "c1"], "already has this id"),
        (["--input", "null", "--parse", "input"], "the oracle failed"),
        (["--input", "5", "--field", "quarantine=why"], "--field takes"),
        ([], "no terminal to ask on. Pass --input"),
    ],
)
def test_a_case_that_cannot_be_added_changes_nothing(project, flags, message):
    before = lane_files(project.lane())
    said = split(project, "add", *flags)
    assert said.code == 2 and message in said.text and lane_files(project) == before


def test_a_lane_with_labels_needs_the_gold_from_a_person(project):
    assert "Pass --gold" in split(project.lane(oracle=None), "add", "--input", "5").text
    assert split(project, "add", "--split", "new", "--input", "5", "--decline", "odd").code == 0
    assert rows(project, "new")[0]["decline"] == "odd" and "[splits.new]" in project.read(
        "lanes/demo/lane.toml"
    )


def test_cases_added_at_once_are_all_kept(project):
    project.lane()
    running = [project.start("split", "add", "--input", number) for number in (10, 11, 12)]
    assert all("Added" in process.communicate()[0] for process in running)
    assert {row["input"] for row in rows(project)} >= {10, 11, 12}


def test_a_disputed_case_is_quarantined_counted_and_lifted(project):
    project.lane()
    text = '{"id":"a",  "input":1,"gold":2}\n\n{"id": "b", "input": 2, "gold": 5.10}\n'
    project.write("lanes/demo/splits/dev.jsonl", text)
    assert split(project, "quarantine", "b", "--reason", "a typo?").code == 0
    run = project.sealane("run", "--json")
    assert (run.code, run.lane["counts"]["quarantined"], run.lane["counts"]["n"]) == (0, 1, 1)
    assert split(project, "quarantine", "b", "--lift").code == 0
    assert project.read("lanes/demo/splits/dev.jsonl") == text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bad", "c1", "--reason", "hard"], "the oracle confirms its gold 2"),
        (["word", "--reason", "hard"], "the oracle confirms"),
        (["open", "--reason", "hard"], "no gold of its own"),
        (["crash", "--reason", "hard"], "a failure is no dispute"),
        (["bad", "--reason", " "], "must say why"),
        (["bda", "--reason", "x"], "no open case"),
        (["c1", "--lift"], "is not quarantined"),
    ],
)
def test_quarantine_is_no_way_around_a_wrong_answer(project, arguments, message):
    cases = [
        {"id": "bad", "input": 5, "gold": 0},
        {"id": "open", "input": 6},
        {"id": "crash", "input": None, "gold": 0},
        {"id": "word", "input": 9, "gold": "pass"},
    ]
    oracle = "def derive(x):\n    return None if x == 9 else x + x\n"
    project.lane(SLY_DECIDER, oracle, doubling() + cases, contract='decline_words = ["pass"]')
    before = lane_files(project)
    said = split(project, "quarantine", *arguments)
    assert said.code == 2 and message in said.text and lane_files(project) == before


@pytest.mark.parametrize("typed", ["10\ny\n", "10\nYes\n", "10\n"])
def test_yes_or_the_end_of_piped_input_accepts_the_proposal(project, typed):
    assert split(project.lane(), "add", stdin=typed).code == 0
    assert rows(project)[-1]["gold"] == 20


def test_yes_is_a_gold_in_a_lane_that_answers_yes_or_no(project):
    project.lane(oracle="def derive(x):\n    return 'no'\n")
    assert 'you gave gold "yes"' in split(project, "add", stdin="10\nyes\n").text


def test_adding_an_input_of_another_split_warns(project):
    said = split(project.lane(), "add", "--split", "more", "--input", "1")
    assert said.code == 0 and "Split dev already has 1 input" in said.text
