"""`pytest --sealane`, run as its own process in a small workspace."""

import shutil
import subprocess
import sys

import pytest

from support.project import Outcome, environment

PLUGIN = ["-p", "sealane.pytest_plugin"]


def run_pytest(project, *arguments, plugins=PLUGIN):
    command = [sys.executable, "-P", "-m", "pytest", "-v", *plugins, *arguments]
    env = environment({"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    done = subprocess.run(command, cwd=project.root, env=env, capture_output=True, text=True, check=False)
    return Outcome(done.returncode, done.stdout, done.stderr)


@pytest.fixture
def workspace(project):
    project.lane(name="good").lane(oracle=None, cases=[{"id": "odd", "input": 21, "gold": 43}], name="bad")
    project.write("tests/test_own.py", "def test_own():\n    pass\n")
    return project


@pytest.mark.parametrize("settings", ["", "testpaths = tests"])
def test_each_lane_is_one_test_with_its_failing_cases(workspace, settings):
    workspace.write("pytest.ini", f"[pytest]\n{settings}\n")
    outcome = run_pytest(workspace, "--sealane", "--strict-markers")
    assert outcome.code == 1
    for expected in (
        "collected 3 items",
        "1 failed, 2 passed",
        "lanes/good/lane.toml::good PASSED",
        "dev/odd",
        "answer: 42",
    ):
        assert expected in outcome.out


@pytest.mark.parametrize(
    "selection", [["lanes/good"], ["lanes/good/lane.toml::good"], ["tests", "-k", "good"]]
)
def test_lanes_are_selected_as_tests_are(workspace, selection):
    outcome = run_pytest(workspace, "--sealane", *selection)
    assert (outcome.code, " 1 passed" in outcome.out) == (0, True), outcome


def test_it_works_under_xdist(workspace):
    outcome = run_pytest(workspace, "--sealane", "-n", "1", "tests", plugins=[*PLUGIN, "-p", "xdist.plugin"])
    assert "1 failed, 2 passed" in outcome.out


def test_drift_a_broken_lane_and_a_pin_without_a_lane_each_fail(workspace):
    workspace.lane(name="gone").sealane("pin", "good", "gone", "--reason", "first")
    shutil.rmtree(workspace.root / "lanes/gone")
    (workspace.root / "lanes/bad/lane.toml").unlink()
    workspace.write("app.py", "def decide(x):\n    return {'answer': x * 2, 'served': 'new words'}\n")
    outcome = run_pytest(workspace, "--sealane", "-m", "sealane")
    for expected in ("3 failed, 1 deselected", "drifted", "new words", "a pin but no lane", "cannot read"):
        assert expected in outcome.out


def test_no_workspace_is_a_usage_error(project):
    outcome = run_pytest(project, "--sealane")
    assert (outcome.code, "no lanes/ folder" in outcome.err) == (4, True)


def test_without_the_flag_it_collects_and_imports_nothing(workspace):
    workspace.write(
        "tests/test_own.py",
        """
        import sys

        def test_own():
            loaded = {name for name in sys.modules if name.startswith(("sealane", "msgspec"))}
            assert loaded == {"sealane", "sealane.pytest_plugin"}
        """,
    )
    outcome = run_pytest(workspace)
    assert (outcome.code, "collected 1 item\n" in outcome.out) == (0, True), outcome
