"""A Python decider with `record = true`."""

import shutil

import pytest

from sealane.deciders.base import Traits, traits_of
from sealane.model.lane import load_lane
from sealane.model.workspace import Workspace

TABLE = 'python = "app:decide"\nrecord = true'
HELPED = "import helper\ndef decide(x):\n    return helper.times(x)\n"
LATE = "import importlib\ndef decide(x):\n    return getattr(importlib.import_module('{}'[::-1]), '{}')(x)\n"


def calls(project, *command):
    return project.sealane(*command, "--json").lane["usage"].get("calls", 0)


def test_a_function_that_never_repeats_itself_pins_and_replays(project):
    varying = "import os\nasync def decide(x):\n    return {'answer': 2 * x, 'served': os.urandom(8).hex()}\n"
    project.lane(varying, decider_table=TABLE)
    assert (calls(project, "run"), calls(project, "run")) == (4, 0)
    project.ok("pin", "--reason", "first")
    shutil.rmtree(project.root / ".sealane")
    assert "Replayed 4 recorded replies" in project.ok("verify").out
    assert project.sealane("verify", "--live", "--json").lane["pin"] == "drifted"


def test_declines_are_recorded_and_errors_are_not(project):
    project.lane("def decide(x):\n    return None if x else 1 / 0\n", decider_table=TABLE)
    assert (calls(project, "run"), calls(project, "run")) == (4, 1)


@pytest.mark.parametrize("decider", [HELPED, LATE.format("repleh", "times")])
def test_changed_code_never_replays_an_old_recording(project, decider):
    project.lane(decider, decider_table=TABLE).write("helper.py", "def times(x):\n    return 2 * x\n")
    project.ok("pin", "--reason", "first")
    project.ok("verify")
    project.write("helper.py", "def times(x):\n    return 3 * x\n")
    assert project.sealane("verify", "--json").lane["counts"]["error"] == 4
    assert project.sealane("run", "--json").lane["counts"]["wrong"] == 3


def test_changed_data_never_replays_an_old_recording(project):
    decider = "def decide(x):\n    return x * int(open('factor.txt').read())\n"
    project.lane(decider, decider_table=TABLE, contract='data = ["factor.txt"]').write("factor.txt", "2")
    project.ok("run")
    project.write("factor.txt", "3")
    assert project.sealane("run", "--json").lane["counts"]["wrong"] == 3


def test_a_changed_prompt_that_data_does_not_list_never_replays_either(project):
    decider = "def decide(x):\n    return x * int(open('factor.txt').read())\n"
    project.lane(decider, decider_table=TABLE).write("factor.txt", "2")
    project.ok("pin", "--reason", "first")
    project.write("factor.txt", "3")
    assert project.sealane("verify", "--json").lane["counts"]["error"] == 4
    (project.root / "factor.txt").unlink()
    assert "recorded with factor.txt, which is not here" in project.ok("verify").out


@pytest.mark.parametrize(
    "factor",
    [
        "1 + len(glob.glob('docs/*.txt'))",
        "2 + os.path.exists('docs/b.txt')",
        "int(subprocess.check_output(['sh', 'docs/tool.sh']))",
    ],
)
def test_a_listed_folder_a_missing_file_and_a_started_program_count_too(project, factor):
    project.lane(
        f"import glob, os, subprocess\ndef decide(x):\n    return x * ({factor})\n", decider_table=TABLE
    )
    project.write("docs/a.txt", "")
    project.write("docs/tool.sh", "echo 2")
    project.ok("pin", "--reason", "first")
    project.write("notes.txt", "unrelated")
    assert (calls(project, "run"), project.sealane("verify").code) == (0, 0)
    project.write("docs/b.txt", "")
    project.write("docs/tool.sh", "echo 3")
    assert project.sealane("verify", "--json").lane["counts"]["error"] == 4
    assert project.sealane("run", "--json").lane["counts"]["wrong"] == 3


def test_a_deleted_file_is_excused_only_where_git_ignores_it(project):
    decider = """
    import os
    def decide(x):
        return x * int(open('factor.txt').read() + open('index/' + os.listdir('index')[0]).read())
    """
    project.lane(decider, decider_table=TABLE).write("factor.txt", "2")
    project.write("index/a.bin", "")
    project.write(".gitignore", "index/\n")
    project.git("init")
    project.ok("pin", "--reason", "first")
    assert project.read("reports/demo.recording.jsonl").count("factor.txt") == 1
    shutil.rmtree(project.root / "index")
    assert "index/a.bin, which is not here" in project.ok("verify").out
    (project.root / "factor.txt").unlink()
    assert project.sealane("verify", "--json").lane["counts"]["error"] == 4


def test_code_that_git_ignores_counts_only_if_it_was_loaded(project):
    project.lane(LATE.format("repleh", "times"), decider_table=TABLE)
    project.write("helper.py", "def times(x):\n    return 2 * x\n")
    project.write("build/copy.py", "")
    project.write(".gitignore", "build/\nhelper.py\n")
    project.git("init")
    project.ok("pin", "--reason", "first")
    shutil.rmtree(project.root / "build")
    project.ok("verify")
    project.write("helper.py", "def times(x):\n    return 3 * x\n")
    assert project.sealane("verify").code == 1


def test_a_reused_reply_does_not_hide_an_import_of_the_oracle(project):
    project.lane(LATE.format("omed.selcaro", "derive"), decider_table=TABLE)
    assert [project.sealane("run").code for _ in range(2)] == [3, 3]


def test_it_gets_no_free_look_and_no_verified_label(project):
    project.lane(decider_table=TABLE)
    lane = load_lane(Workspace(project.root), "demo")
    assert traits_of(lane) == Traits(remote=True, recorded=True, confined=False)


def test_only_python_takes_the_key(project):
    project.lane(decider_table='command = ["cat"]\nrecord = true')
    refused = project.sealane("run")
    assert (refused.code, "`record`" in refused.err) == (2, True)


CACHE = ".sealane/replies/demo.jsonl"


def test_the_cache_names_each_file_once_and_still_notices_a_change(project):
    project.lane("def decide(x):\n    return int(open(f'docs/{x}.txt').read())\n", decider_table=TABLE)
    for number in range(4):
        project.write(f"docs/{number}.txt", str(2 * number))
    assert (calls(project, "run"), calls(project, "run")) == (4, 0)
    assert [project.read(CACHE).count(f"docs/{number}.txt") for number in range(4)] == [1] * 4
    project.write(CACHE, project.read(CACHE) + "torn\n" * 2000)
    assert (calls(project, "run"), calls(project, "run"), "torn" in project.read(CACHE)) == (0, 0, False)
    project.write("docs/1.txt", "3")
    assert project.sealane("run", "--json").lane["counts"]["wrong"] == 1


def test_a_cached_reply_whose_files_are_lost_is_asked_again(project):
    decider = "def decide(x):\n    return x * int(open('factor.txt').read())\n"
    project.lane(decider, decider_table=TABLE).write("factor.txt", "2")
    project.ok("run")
    lines = project.read(CACHE).splitlines(keepends=True)
    project.write(CACHE, "".join(line for line in lines if "factor.txt" not in line))
    assert calls(project, "run") == 4
