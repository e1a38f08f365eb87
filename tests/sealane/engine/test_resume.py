import signal
from collections import Counter

import pytest

from sealane.engine.run import run_inputs
from sealane.model.lane import load_lane
from sealane.model.workspace import Workspace
from sealane.source.snapshot import Snapshot
from support.project import doubling, wait_until

STALLS_ONCE = """
    import os, time

    def decide(x):
        with open("calls.log", "a") as log:
            log.write(f"{x}\\n")
        while x == 5 and not os.path.exists("go"):
            time.sleep(0.01)
        return 1 / 0 if x == 1 else 2 * x
"""


def calls(project):
    return project.read("calls.log").split() if (project.root / "calls.log").exists() else []


def interrupt(project, how, first=""):
    running = project.lane(f"    {first}{STALLS_ONCE}", cases=doubling(9)).start("run", "--jobs", 1)
    journal = project.root / ".sealane/journals/demo.jsonl"
    wait_until(lambda: "5" in calls(project) and b"8]," in journal.read_bytes().partition(b"decider")[2])
    running.send_signal(how)
    output = running.communicate()[0]
    project.write("go", "")
    return running.returncode, output


def test_a_killed_run_resumes_to_the_same_bytes_and_repeats_only_the_case_in_flight(project):
    interrupt(project, signal.SIGKILL)
    with (project.root / ".sealane/journals/demo.jsonl").open("ab") as journal:
        journal.write(b'["dev: decider",5,[1')
    resumed = project.sealane("run", "--resume", "--json").lane
    assert Counter(calls(project)) == Counter("0123456785")
    assert (
        resumed["counts"]["error"] == 1
        and resumed["sha256"] == project.sealane("run", "--json").lane["sha256"]
    )


def test_an_interrupted_run_prints_the_command_that_resumes_it(project):
    code, output = interrupt(project, signal.SIGINT)
    assert code == 130 and "sealane run --resume --jobs 1" in output and "Traceback" not in output


@pytest.mark.parametrize(
    ("name", "addition", "part"),
    [
        ("app.py", "# edited\n", "code"),
        ("oracles/demo.py", "# edited\n", "code"),
        ("lanes/demo/lane.toml", "config = {}\nmin_coverage = 0.5\n", "config"),
        ("lanes/demo/splits/dev.jsonl", '{"id": "z", "input": 1}\n', "split dev"),
    ],
)
def test_resume_refuses_after_a_change(project, name, addition, part):
    interrupt(project, signal.SIGKILL)
    project.write(name, project.read(name) + addition)
    outcome = project.sealane("run", "--resume")
    assert outcome.code == 2 and f"the {part} changed" in outcome.err


@pytest.mark.parametrize(
    "use",
    [
        "import os, site; site.addsitedir(os.path.abspath('../lib')); import rules",
        "open('conf/rules.py').read()",
        "import subprocess; subprocess.run(['cat', 'conf/rules.py'])",
    ],
)
def test_resume_refuses_after_a_change_to_anything_that_the_run_used(project, use):
    names = ("../lib/rules.py", "conf/rules.py")
    for name in names:
        project.write(name, "N = 2\n")
    interrupt(project, signal.SIGKILL, use)
    for name in names:
        project.write(name, "N = 3\n")
    outcome = project.sealane("run", "--resume")
    assert outcome.code == 2 and "rules.py changed" in outcome.err


def test_a_command_in_another_language_is_fingerprinted_by_all_the_source_in_the_workspace(project):
    project.write("bin/serve.sh", ". lib/rules.sh\n")
    lane = load_lane(Workspace(project.lane(decider_table='command = ["sh", "bin/serve.sh"]').root), "demo")
    project.write("lib/rules.sh", "N=2\n")
    before = run_inputs(Snapshot(lane), [])
    project.write("lib/rules.sh", "N=3\n")
    assert run_inputs(Snapshot(lane), [])["code"] != before["code"]


def test_a_second_run_of_a_lane_at_once_is_told_so(project):
    first = project.lane(STALLS_ONCE, cases=doubling(9)[2:]).start("run")
    wait_until(lambda: "5" in calls(project))
    second = project.sealane("run")
    project.write("go", "")
    first.communicate()
    assert (first.returncode, second.code) == (0, 2) and "another run" in second.err


def test_one_wrong_answer_among_repeats_is_wrong(project):
    project.lane(
        "seen = []\ndef decide(x):\n    seen.append(x)\n    return -1 if seen.count(2) == 2 == x else 2 * x\n"
    )
    assert project.sealane("run").code == 0
    outcome = project.sealane("run", "--repeat", 3, "--jobs", 1, "--json")
    assert (outcome.code, outcome.lane["counts"]["wrong"], outcome.lane["varied"]) == (1, 1, {"dev": ["c2"]})
