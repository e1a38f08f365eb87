import json

import pytest

from support.project import doubling
from support.splits import SHOUTING_ORACLE, WORDS, split

LONG = "how many days are there between the first of march and the last of june in a leap year"
GUARD = "def no_z(split, cases):\n    yield from (f\"case {c['id']}: is z\" for c in cases if c['input'] == 'z')\n"


def case(identifier, text, gold=None):
    return {"id": identifier, "input": text, "gold": gold or text.upper()}


def test_one_check_lists_every_kind_of_problem_with_its_line(project):
    more = '[splits.test]\n[splits.lost]\n[[guards]]\npython = "guards:no_z"'
    project.lane(WORDS["decider"], SHOUTING_ORACLE, more=more).write("lanes/demo/guards.py", GUARD)
    good = [
        case("1", "a"),
        case("1", "b"),
        case("3", "a", "X"),
        case("4", LONG),
        case("5", "z"),
        case("6", "z"),
    ]
    project.write("lanes/demo/splits/dev.jsonl", "\n".join(["{oops", *map(json.dumps, good), '{"id": "9"}']))
    project.split([case("t1", "b"), case("t2", LONG + " please")], "test")
    said = project.sealane("split", "check", "--lane", "demo")
    lines = said.out.replace("lanes/demo/splits/", "").splitlines()
    assert said.code == 2
    for start, rest in [
        ("bad input: dev.jsonl:1:", "JSON"),
        ("bad input: dev.jsonl:8:", '"input"'),
        ("bad input: cannot read lost.jsonl", ""),
        ("failed guard: dev.jsonl:3:", "duplicate id"),
        ("failed guard: dev.jsonl:4:", "the oracle derives"),
        ("failed guard: dev.jsonl:6:", "is z [guards:no_z]"),
        ("two golds: dev.jsonl:4:", "dev.jsonl:2"),
        ("repeat: dev.jsonl:7:", "dev.jsonl:6"),
        ("overlap: test.jsonl:1:", "dev.jsonl:3"),
        ("near duplicate: test.jsonl:2:", "dev.jsonl:5"),
    ]:
        assert any(line.startswith(start) and rest in line for line in lines), (start, said)


@pytest.mark.parametrize(
    ("cases", "flags", "code"),
    [
        ([case("1", "a")], ["--strict"], 0),
        ([case("1", LONG), case("2", LONG + "?")], [], 0),
        ([case("1", LONG), case("2", LONG + "?")], ["--strict"], 1),
        ([case("1", "a"), case("2", "a", "B")], [], 1),
        ([case("1", "a"), case("1", "b")], [], 3),
    ],
)
def test_exit_codes(project, cases, flags, code):
    said = split(project.lane(oracle=None, cases=cases), "check", "--json", *flags)
    assert (said.code, json.loads(said.out)["passed"]) == (code, code == 0)


def test_golds_are_compared_as_the_lane_compares_them(project):
    project.lane(oracle=None, cases=[case("1", "a", "1.0"), case("2", "a", 1)], contract='compare = "number"')
    assert split(project, "check").text.startswith("repeat:")


def test_another_config_is_no_overlap_and_one_split_is_checked_against_the_rest(project):
    project.lane(oracle=None, more="[splits.again]\n[splits.off]\nconfig = { on = false }")
    for name in ("again", "off"):
        project.split(doubling(1), name)
    assert split(project, "check", "--split", "off").code == 0
    assert split(project, "check", "--split", "again").text.startswith(
        "overlap: lanes/demo/splits/again.jsonl:1"
    )


def test_an_oracle_that_cannot_load_hides_no_other_problem(project):
    said = split(project.lane(oracle="import missing_module", cases=doubling() + doubling(1)), "check")
    assert said.code == 2 and "missing_module" in said.text and "duplicate id" in said.text


def test_stats_count_only_different_answerable_inputs_toward_the_bound(project):
    cases = [
        {"id": "again", "input": 1, "gold": 2, "tags": ["t"]},
        {"id": "open", "input": 5, "tags": ["t"]},
        {"id": "no", "input": 9, "decline": "nine"},
        {"id": "aside", "input": 6, "gold": 0, "quarantine": "typo"},
    ]
    project.lane(oracle="def derive(x):\n    return None if x == 9 else x + x\n", cases=doubling() + cases)
    [lane] = json.loads(split(project, "stats", "--json").out)["lanes"]
    assert lane["splits"] == {"dev": {"answerable": 6, "decline": 1, "unlabelled": 0, "quarantined": 1}}
    assert (lane["gold"]["2"], lane["tags"], lane["declines"]) == (2, {"t": 2}, {"nine": 1})
    assert (lane["at_best"]["committed"], lane["at_best"]["needed"], lane["at_best"]["more"]) == (5, 299, 294)


def test_stats_show_what_the_latest_run_committed(project):
    project.lane("def decide(x):\n    return x * 2 or None\n").sealane("run")
    text = split(project, "stats", "demo", "--target", "5%").text
    assert "needs 59 committed cases" in text and "latest run: 3 committed" in text and "56 more" in text


def test_a_lane_that_cannot_be_read_hides_no_other_lane(project):
    project.lane(name="broken", more="nonsense = 1").lane(cases=[*doubling(), *doubling()[:1]])
    said = split(project, "check", "--json")
    kinds = {lane["lane"]: lane["findings"][0]["kind"] for lane in json.loads(said.out)["lanes"]}
    assert said.code == 2 and kinds == {"broken": "bad input", "demo": "failed guard"}
    assert "nonsense" in split(project, "check").out and split(project, "stats").code == 2


def test_a_check_says_that_it_left_sealed_splits_out(project):
    project.lane(more=f'[splits.hidden]\nsealed = "{"0" * 64}"')
    assert "`sealane holdout scan demo`" in split(project, "check").out
