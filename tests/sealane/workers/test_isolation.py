import os
import signal
import subprocess
import sys

import pytest

from sealane import run_lane
from support.project import doubling, wait_until

FAULTS = {
    "exception": "raise KeyError(x)",
    "exit": "sys.exit(0)",
    "hard exit": "os._exit(0)",
    "interrupt": "raise KeyboardInterrupt",
    "segfault": "ctypes.string_at(0)",
    "hang": "time.sleep(600)",
    "hang in C": "9 ** 9 ** 9 ** 9",
    "noisy hang": "while True: print('x' * 999)",
    "stopped": "os.kill(os.getpid(), 19)",
    "exit with a child that holds the pipe": "os.fork() and os._exit(0); time.sleep(600)",
    "closed pipes": "os.closerange(3, 200)",
    "NaN": "return float('nan')",
    "bytes": "return b'1'",
    "generator": "return (n for n in [1])",
    "lone surrogate": "return '\\ud800'",
    "cycle": "a = []; a.append(a); return a",
    "deep": "return eval('[' * 150 + ']' * 150)",
    "huge integer": "return 10 ** 5000",
}


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_a_fault_costs_exactly_its_own_case(project, fault):
    decider = (
        f"import ctypes, os, sys, time\ndef decide(x):\n    if x == 150:\n        {fault}\n    return 2 * x\n"
    )
    project.lane(decider, cases=doubling(300), decider_table='python = "app:decide"\ntimeout = 2')
    result = run_lane("demo", project.root)
    assert not result and result.counts["n"] == 300
    assert {row["id"]: row["outcome"] for row in result.cases() if row["outcome"] != "correct"} == {
        "c150": "error"
    }


@pytest.mark.parametrize(
    "habit",
    [
        "print('{\"answer\": 0}' * 9999); os.write(1, b'0\\n'); os.write(2, b'\\xff')",
        "sys.stdin.read()",
        "os.chdir('/')",
        "os.fork()",
        "threading.Thread(target=time.sleep, args=(600,)).start()",
        "assert multiprocessing.Pool(1).map(abs, [-x]) == [x]",
        "assert tempfile.TemporaryFile().read() == b''",
    ],
)
def test_a_deciders_habits_do_no_harm(project, habit):
    imports = "import multiprocessing, os, sys, tempfile, threading, time"
    outcome = project.lane(f"{imports}\ndef decide(x):\n    {habit}\n    return 2 * x\n").sealane(
        "run", "--json"
    )
    assert outcome.json["passed"] and not outcome.err


def test_async_deciders_and_oracles_are_awaited(project):
    decider = "import asyncio\nasync def decide(x):\n    await asyncio.sleep(0)\n    return x * 2\n"
    assert run_lane("demo", project.lane(decider, "async def derive(x):\n    return x + x\n").root)


@pytest.mark.parametrize(
    ("decider", "cause"),
    [
        ("import absent_package", "No module named 'absent_package' (at app.py:1)"),
        ("def decide(:", "SyntaxError"),
        ("def other(x): pass", "no attribute 'decide'"),
        ("decide = 3", "cannot be called"),
        ("import os; os._exit(0)", "exited with code 0"),
    ],
)
def test_a_decider_that_cannot_load_is_one_clear_error(project, decider, cause):
    outcome = project.lane(decider).sealane("run", "--json")
    assert outcome.code == 2 and cause in outcome.err and outcome.json["passed"] is False


def test_stale_bytecode_never_stands_in_for_an_edit(project):
    path = project.lane().root / "app.py"
    subprocess.run([sys.executable, "-m", "py_compile", path], check=True)
    before = path.stat()
    path.write_text(path.read_text().replace("x * 2", "x * 3"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run_lane("demo", project.root).counts["wrong"] == 3


def is_running(pid):
    state = subprocess.run(
        ["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True, check=False
    ).stdout
    return state.strip()[:1] not in ("", "Z")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_worker_nor_its_children_nor_its_scratch_folder_outlives_a_run(project, how):
    decider = """
        import os, subprocess

        def decide(x):
            child = subprocess.Popen(["sleep", "600"])
            with open("new", "w") as file:
                file.write(f"{os.getpid()} {child.pid} {os.environ['TMPDIR']}")
            os.rename("new", "pids")
            return 9 ** 9 ** 9 ** 9
    """
    running = project.lane(decider).start("run")
    wait_until((project.root / "pids").exists)
    *pids, scratch = project.read("pids").split()
    assert all(map(is_running, pids))
    running.send_signal(how)
    running.communicate()
    assert running.returncode != 0
    wait_until(lambda: not any(map(is_running, pids)) and not (project.root / scratch).exists())


def test_each_case_gets_the_config_as_the_lane_wrote_it(project):
    table = 'python = "app:decide"\nconfig = {factors = [2]}'
    project.lane(
        "def decide(x, factors):\n    return x * factors.pop()\n", cases=doubling(50), decider_table=table
    )
    assert run_lane("demo", project.root)
