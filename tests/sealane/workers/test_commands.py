"""Deciders and oracles that are programs."""

import json
import re
import sys

import pytest

from sealane import run_lane

PROGRAM = """
import json, sys, time
for line in sys.stdin:
    request = json.loads(line)
    x = request["input"]
    {step}
    print(json.dumps({{"answer": x * 2}}), flush=True)
"""


def command(*arguments):
    return f"command = {json.dumps([sys.executable, *arguments])}\ntimeout = 2"


def lane(project, step, **more):
    return project.lane(PROGRAM.format(step=step), decider_table=command("app.py"), **more)


def test_a_command_passes_and_the_run_says_what_could_not_be_checked(project):
    outcome = lane(project, "print('log', file=sys.stderr); assert request == {'input': x}").sealane("run")
    assert outcome.code == 0 and "Could not check what the decider really loads" in outcome.out


@pytest.mark.parametrize("fault", ["sys.exit(0)", "time.sleep(600)", "print('thinking')", "print('NaN')"])
def test_a_fault_costs_one_case(project, fault):
    run_lane("demo", lane(project, f"if x == 1: {fault}").root)
    assert project.outcomes() == {"c0": "correct", "c1": "error", "c2": "correct", "c3": "correct"}


def test_an_extra_reply_line_cannot_pass(project):
    outcome = lane(project, "if x == 3: print(6, flush=True); time.sleep(0.1)").sealane("run")
    assert outcome.code and re.search("wrote more (than one reply line|lines than it was sent)", outcome.text)


def test_no_shell_reads_the_arguments(project):
    project.lane(
        PROGRAM.format(step="assert sys.argv[1] == '$HOME; *'"), decider_table=command("app.py", "$HOME; *")
    )
    assert run_lane("demo", project.root)


def test_a_missing_program_is_bad_input(project):
    outcome = project.lane(decider_table='command = ["./absent"]').sealane("run")
    assert outcome.code == 2 and "cannot start the decider (./absent)" in outcome.err


def test_an_oracle_can_be_a_command_and_gets_its_fields(project):
    oracle = (
        "import json, sys\nfor r in map(json.loads, sys.stdin): print(r['input'] + r['again'], flush=True)"
    )
    cases = [{"id": "a", "input": 4, "again": 4, "gold": 8}]
    project.lane(oracle=oracle, cases=cases, oracle_table=command("oracles/demo.py") + '\nfields = ["again"]')
    assert run_lane("demo", project.root)


def test_one_script_cannot_be_both_decider_and_oracle(project):
    lane(project, "pass", oracle_table=command("app.py", "--oracle"))
    assert run_lane("demo", project.root).status == "unsound"


LOOP = """
import json, sys
{imports}
def work(x):
    return {body}

def main():
    for line in sys.stdin:
        request = json.loads(line)
        print(json.dumps(work(request["input"])))
        sys.stdout.flush()

main()
"""


def two_scripts(project, imports, *arguments):
    project.write("tools/decide.py", LOOP.format(imports=imports, body="x * 2"))
    project.write("tools/derive.py", LOOP.format(imports=imports, body="x + x"))
    tables = [command(f"tools/{name}.py", *arguments) for name in ("decide", "derive")]
    return project.lane(decider_table=tables[0], oracle_table=tables[1])


def test_honest_commands_may_share_a_data_file_and_the_usual_loop(project):
    project.write("lanes/demo/rates.csv", "2\n")
    assert run_lane("demo", two_scripts(project, "", "lanes/demo/rates.csv").root)


def test_a_module_beside_two_scripts_is_shared(project):
    project.write("tools/helper.py", "N = 2\n")
    assert "both use helper" in repr(run_lane("demo", two_scripts(project, "import helper").root))


@pytest.mark.parametrize(
    ("files", "decider"),
    [
        ({"pkg/__init__.py": "import oracles.demo", "pkg/serve.py": ""}, command("-m", "pkg.serve")),
        ({"bin/serve": "#!/usr/bin/env python3\nimport oracles.demo"}, 'command = ["./bin/serve"]'),
    ],
)
def test_a_python_commands_imports_are_read_however_it_starts(project, files, decider):
    for name, text in files.items():
        project.write(name, text)
    assert "nothing from oracles/" in repr(run_lane("demo", project.lane(decider_table=decider).root))


def test_a_plain_copy_in_another_language_is_caught(project):
    for name in ("a.sh", "oracles/b.sh"):
        project.write(name, "while read line; do echo 0; done\n")
    project.lane(decider_table='command = ["sh", "a.sh"]', oracle_table='command = ["sh", "oracles/b.sh"]')
    assert "are the same file" in repr(run_lane("demo", project.root))


def test_a_slow_commands_slipped_replies_cannot_hide_a_wrong_answer(project):
    program = """
        import sys, time
        for number, line in enumerate(sys.stdin):
            time.sleep(0.8)
            print(number, flush=True)
            if number == 0:
                time.sleep(0.1)
                print(0, flush=True)
    """
    cases = [{"id": name, "input": name, "gold": 0} for name in "ab"]
    outcome = project.lane(program, None, cases, decider_table=command("app.py")).sealane("run")
    assert outcome.code and re.search("wrote more (than one reply line|lines than it was sent)", outcome.text)
