"""The `exec` kind: one process a case."""

import json

import pytest

from sealane.workers.confinement import landlock_version
from support.calls import labelled, not_correct, notes


def program(project, words, pairs, keys=""):
    return labelled(project, "", pairs, keys, kind=f"exec = {json.dumps(words)}")


def test_an_input_stays_one_argument_and_meets_no_shell(project):
    inputs = ["a b", "$(echo x); *", "{input}", "", "é\n"]
    program(project, ["printf", "<%s>\n", "{input}"], [(text, f"<{text}>") for text in inputs]).ok("run")
    program(project, ["echo", "{input.a}-{input.b.0}"], [({"a": "x", "b": [2]}, "x-2")]).ok("run")


def test_standard_input_is_exact_and_one_line_end_is_dropped(project):
    long = "x" * 300_000
    pairs = [("a\n\n", "a\n"), ("b\r\n", "b"), ("", ""), ({"k": [1]}, '{"k": [1]}'), (long, long)]
    program(project, ["cat"], pairs).ok("run")


def test_each_fault_costs_its_own_case(project):
    scripts = [
        "echo 1",
        "exit 1",
        "echo 1; echo why >&2; exit 2",
        "sleep 600",
        "kill -9 $$",
        "yes",
        "printf '\\377'",
        "\0",
    ]
    program(
        project,
        ["sh", "-c", "{input}"],
        [(s, "1") for s in [*scripts, "echo  1"]],
        "decline_exit = [1]\ntimeout = 3",
    )
    project.sealane("run")
    assert not_correct(project) == {"c1": "declined"} | {f"c{n}": "error" for n in range(2, 8)}
    assert "why" in notes(project)["c2"] and "decline_exit = [1, 2]" in notes(project)["c2"]


def test_a_crash_is_not_offered_as_a_second_way_to_decline(project):
    program(project, ["sh", "-c", "{input}"], [("exit 1", "1")], "decline_exit = [2]").sealane("run")
    assert "code 1" in notes(project)["c0"] and "decline_exit" not in notes(project)["c0"]


def test_an_oracle_may_be_a_program(project):
    cases = [{"id": "a", "input": "3"}, {"id": "b", "input": "x"}]
    project.lane(
        "def decide(x):\n    return str(2 * int(x)) if x.isdigit() else None\n",
        cases=cases,
        oracle_table='exec = ["expr", "{input}", "*", "2"]\ndecline_exit = [2]',
    ).ok("run")


def test_a_missing_program_is_bad_input(project):
    outcome = program(project, ["./missing"], [(1, 1)]).sealane("run")
    assert outcome.code == 2 and "./missing" in outcome.text


def test_an_ordinary_program_given_as_a_command_is_pointed_to_exec(project):
    labelled(project, "", [("1", "1")], "timeout = 1", kind='command = ["sort", "-n"]')
    assert "`exec` in place of `command`" in project.sealane("run").text


@pytest.mark.skipif(not landlock_version(), reason="this kernel has no Landlock")
def test_it_cannot_read_the_gold(project):
    program(project, ["cat", "{input}"], [("lanes/demo/splits/dev.jsonl", "x")]).sealane("run")
    assert "Permission denied" in notes(project)["c0"]
