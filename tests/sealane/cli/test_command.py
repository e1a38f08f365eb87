import subprocess
import sys
from unittest import mock

import pytest

from sealane.cli.main import _MODULES, cli
from support.project import COMMAND, doubling, sealane


def test_a_run_gives_the_verdict_the_failing_cases_and_the_bound(project):
    assert "up to 8.9%" in project.lane(cases=doubling(32)).sealane("run").out
    project.write("app.py", "def decide(x):\n    return 'a\\x1b[2J\\x9b' if x == 7 else 2 * x\n")
    outcome = project.sealane("run")
    assert outcome.code == 1 and outcome.out.startswith("FAILED")
    assert 'wrong  dev/c7\n    input:  7\n    gold:   14\n    answer: "a\\u001b[2J\\x9b"' in outcome.out


def test_the_worst_lane_sets_the_exit_code_and_every_lane_is_reported(project):
    project.lane(name="a", cases=[]).lane(name="b")
    outcome = project.sealane("run", "--json")
    assert outcome.code == 3 and [lane["status"] for lane in outcome.json["lanes"]] == ["unsound", "passed"]


def test_the_workspace_is_found_from_a_folder_inside_it(project):
    inside = project.lane().root / "lanes/demo/splits"
    assert subprocess.run([*COMMAND, "run"], cwd=inside, capture_output=True, check=False).returncode == 0


@pytest.mark.parametrize("command", ["run", "verify"])
def test_nothing_to_run_is_never_a_pass(project, command):
    assert "sealane init" in project.sealane(command).err
    (project.root / "lanes").mkdir()
    assert project.sealane(command).code == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rnu"], "Did you mean 'run'"),
        (["run", "dmeo"], "Did you mean 'demo'"),
        (["run", "--split", "deb"], "Did you mean 'dev'"),
        (["run", "--jobs", "0"], "--jobs"),
        (["pin"], "--reason"),
        (["pin", "--reason", " "], "--reason"),
        (["diff", "demo"], "has no pin"),
    ],
)
def test_bad_usage_exits_2_with_the_fix(project, arguments, message):
    outcome = project.lane().sealane(*arguments)
    assert outcome.code == 2 and message in outcome.err


def test_a_split_file_that_the_lane_does_not_declare_is_pointed_out(project):
    project.lane().split(doubling(), "forgotten")
    assert "forgotten.jsonl was not run" in project.sealane("run").out


@pytest.mark.parametrize("name", _MODULES)
def test_every_command_loads_and_has_an_example(name):
    command = cli.get_command(None, name)
    for leaf in getattr(command, "commands", {name: command}).values():
        assert f"sealane {name}" in f"{leaf.help} {leaf.epilog}", leaf.name


def test_a_run_imports_no_heavy_library(project):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "run"]
    log = subprocess.run(command, cwd=project.lane().root, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "msgspec" in imported and not imported & {
        "pandas",
        "pyarrow",
        "jinja2",
        "httpx",
        "cryptography",
        "mcp",
    }


@pytest.mark.parametrize("command", [["run"], ["pin", "--reason", "first"]])
def test_a_lane_that_cannot_run_does_not_hide_the_others(project, command):
    project.lane(name="a", decider_table='python = "absent:decide"').lane(
        "def decide(x):\n    return 0\n", name="b"
    )
    outcome = project.sealane(*command)
    assert (
        outcome.code == 2
        and "No module named 'absent'" in outcome.err
        and "b: 3 wrong answers" in outcome.out
    )


def test_a_run_that_stopped_is_not_reported_as_the_pass_before_it(project):
    project.lane("import os\nassert 'BROKEN' not in os.environ\ndef decide(x):\n    return 2 * x\n")
    project.sealane("pin", "--reason", "first")
    assert project.sealane("verify", env={"BROKEN": "1"}).code == 2
    assert "did not pass" in project.sealane("report", "--format", "md", "--out", "-").out
    project.sealane("verify")
    assert "did not pass" not in project.sealane("report", "--format", "md", "--out", "-").out


def test_a_run_that_ran_out_of_memory_is_not_reported_as_the_pass_before_it(project, monkeypatch):
    project.lane().ok("pin", "--reason", "first")
    monkeypatch.setattr("sealane.engine.scoresheet.Scoresheet.add", mock.Mock(side_effect=MemoryError))
    outcome = project.sealane("run")
    assert outcome.code == 1 and "out of memory" in outcome.err
    page = project.sealane("report", "--format", "md", "--out", "-").out
    assert "did not pass" in page and "ran out of memory" in page


@pytest.mark.parametrize(
    "command",
    [
        "run absent", "verify absent", "calibrate absent", "split check absent", "split stats absent",
        "holdout status absent", "holdout scan absent", "ask absent 1", "replay absent", "panel check absent",
        "panel measure absent", "verify-reliability --lane absent", "list --absent",
    ],
)  # fmt: skip
def test_with_json_an_error_is_json_too(project, command):
    outcome = project.lane().sealane(*command.split(), "--json")
    assert (outcome.code, outcome.json["passed"]) == (2, False)
    assert "absent" in outcome.json["error"]


def test_dash_c_runs_in_another_folder(project):
    project.lane()
    assert sealane("-C", project.root.name, "run", "--json", folder=project.root.parent).json["passed"]
    outcome = project.sealane("-C", "absent", "run")
    assert outcome.code == 2 and "absent: No such file" in outcome.err


def test_ask_takes_reserved_words_inside_an_input_and_not_beside_it(project):
    project.lane("def decide(order):\n    return order['status']\n")
    reply = project.ok("ask", "demo", "--json-input", '{"order": 17, "status": "shipped"}', "--json").json
    assert (reply["status"], reply["answer"]) == ("answered", "shipped")
    reply = project.ok(
        "ask", "demo", "--file", "-", "--json", stdin='{"input": {}, "status": "verified"}'
    ).json
    assert (reply["status"], reply["reason"]) == ("invalid", "protected_key")
