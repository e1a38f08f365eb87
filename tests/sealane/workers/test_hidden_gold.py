"""Copies of the gold that lie outside the splits: in git, and in the file that they were imported from."""

import ctypes
import errno
import platform

import pytest

from sealane.workers import kernel
from sealane.workers.confinement import landlock_version
from support.project import Project

needs_landlock = pytest.mark.skipif(not landlock_version(), reason="needs Landlock")
TABLE = '{"id": "a", "input": 11, "label": 22, "output": 22}\n'


def wrong_if_it_can_run(*command):
    return (
        "import subprocess\n"
        f"def decide(x):\n    return 2 * x if subprocess.run({list(map(str, command))}).returncode else -1\n"
    )


@needs_landlock
@pytest.mark.parametrize("layout", ["bare", "inside bare", "shared", "worktree"])
def test_gits_real_object_store_and_other_checkouts_are_hidden(project, tmp_path, layout):
    project.lane().commit()
    store = tmp_path / "store"
    checkout = None if layout == "inside bare" else Project(tmp_path / "checkout")
    if layout == "shared":
        project.git("clone", "-q", "--shared", ".", checkout.root)
    elif layout == "worktree":
        project.git("worktree", "add", "-q", checkout.root)
    else:
        project.git("clone", "-q", "--bare", ".", store)
        checkout = checkout or Project(store / "checkout")
        project.git("-C", store, "worktree", "add", "-q", checkout.root, "main")
    objects = (store if "bare" in layout else project.root / ".git") / "objects"
    gold = (
        project.root / "lanes/demo/splits/dev.jsonl" if layout == "worktree" else next(objects.glob("??/*"))
    )
    checkout.write("app.py", wrong_if_it_can_run("cat", gold))
    checkout.ok("run")


def imported(project, **wiring):
    project.lane(wrong_if_it_can_run("cat", "cases.jsonl"), **wiring).write("cases.jsonl", TABLE)
    project.ok("split", "import", "cases.jsonl", "--lane", "demo", "--split", "more", "--gold", "label")
    return project


@needs_landlock
@pytest.mark.parametrize(
    ("wiring", "code"),
    [
        ({}, 0),
        ({"contract": 'data = ["*.jsonl"]'}, 1),
        ({"decider_table": 'python = "app:decide"\nread = ["../../cases.jsonl"]'}, 1),
    ],
)
def test_the_source_of_a_split_is_hidden_unless_the_lane_lists_it(project, wiring, code):
    assert imported(project, **wiring).sealane("run").code == code


@pytest.mark.parametrize(
    ("recorded", "code"),
    [
        ('path = "../../cases.jsonl", answer = "output"', 0),
        ('path = "../../cases.jsonl", answer = "label"', 3),
        ('path = "copy.jsonl", answer = "label"', 3),
        ('path = "splits/more.jsonl", answer = "gold"', 3),
    ],
)
def test_recorded_outputs_that_are_the_gold_are_unsound(project, recorded, code):
    imported(project).write("lanes/demo/copy.jsonl", TABLE)
    project.replace("lanes/demo/lane.toml", 'python = "app:decide"', f"recorded = {{ {recorded} }}")
    assert project.sealane("run", "--split", "more").code == code


@needs_landlock
def test_a_stale_errno_does_not_turn_landlock_off():
    ctypes.set_errno(errno.ENOENT)
    assert landlock_version.__wrapped__() == landlock_version()


def test_a_kernel_with_an_odd_release_and_no_landlock_does_not_crash(monkeypatch):
    monkeypatch.setattr(platform, "release", lambda: "6.18.39+rpt-rpi-v8")
    monkeypatch.setattr(kernel, "_CREATE_RULESET", 9999)  # No kernel has this call.
    assert landlock_version.__wrapped__() == 0


@needs_landlock
def test_the_split_of_a_lane_with_a_mistake_is_hidden_too(project):
    project.lane(wrong_if_it_can_run("cat", "cases/other.jsonl")).write("cases/other.jsonl", TABLE)
    project.write("lanes/other/lane.toml", 'fromat = 1\nsplits.dev.path = "./../../cases//other.jsonl"\n')
    project.ok("run", "demo")
