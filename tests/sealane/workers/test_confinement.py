"""What a decider can reach. Each probe is an input, and the decider answers whether it was allowed."""

import pytest

from sealane.engine.context import LaneContext
from sealane.engine.run import evaluate
from sealane.model.lane import load_lane
from sealane.model.workspace import Workspace
from sealane.workers.confinement import landlock_version
from sealane.workers.pool import Pool

PROBE = """
import os, subprocess, tempfile

def decide(probe):
    action, path = probe
    if action == "environment":
        return [name for name, value in os.environ.items() if name.startswith(path) or "AGE-SECRET" in value]
    if action == "cat":
        return subprocess.run(["cat", path], capture_output=True).returncode == 0
    try:
        if action == "scratch":
            with tempfile.NamedTemporaryFile(delete=False) as file:
                return file.name
        open(path, action).close()
    except PermissionError:
        return False
    return True
"""
HIDDEN = [
    "lanes/demo/splits/dev.jsonl",
    "reports/demo.jsonl",
    ".sealane/x",
    ".git/HEAD",
    "holdout/demo/x.age",
]
needs_landlock = pytest.mark.skipif(not landlock_version(), reason="needs Landlock")


@pytest.fixture
def ask(project, tmp_path, monkeypatch):
    (tmp_path / "key").write_text("secret")
    (tmp_path / "model.bin").write_text("weights")
    (tmp_path / "cache").mkdir()
    monkeypatch.setenv("SEALANE_KEY_FILE", str(tmp_path / "key"))
    for name in HIDDEN[1:]:
        project.write(name, "gold")

    def ask(*probes, secret=False, grants=""):
        project.lane(PROBE, decider_table=f'python = "app:decide"\n{grants}')
        with Pool(
            LaneContext(load_lane(Workspace(project.root), "demo"), sealed=secret).launcher.decider()
        ) as pool:
            return pool.map(probes)

    return ask


@needs_landlock
@pytest.mark.parametrize("secret", [False, True])
def test_gold_and_the_key_are_hidden_and_all_else_is_readable(ask, project, secret):
    (project.root / "link").symlink_to(project.root.parent / "key")
    hidden = [(action, path) for path in [*HIDDEN, "../key", "link"] for action in ("r", "cat")]
    assert ask(*hidden, secret=secret) == [False] * len(hidden)
    assert ask(("r", "../model.bin"), ("cat", "lanes/demo/lane.toml"), secret=secret) == [True, True]


def test_no_worker_inherits_the_key(ask, monkeypatch):
    monkeypatch.setenv("SEALANE_KEY", "text")
    monkeypatch.setenv("SEALANE_KEY_PASSPHRASE", "words")
    monkeypatch.setenv("ANOTHER_NAME", "AGE-SECRET-KEY-1ABC")
    assert ask(("environment", "SEALANE_KEY")) == [[]]


@needs_landlock
def test_a_sealed_run_writes_only_to_scratch_which_is_then_removed(ask, project):
    probes = [("w", "new"), ("a", "app.py"), ("w", "../cache/new"), ("w", "/dev/null"), ("scratch", "")]
    *allowed, scratch = ask(*probes, secret=True)
    assert allowed == [False, False, False, True] and not (project.root / scratch).parent.exists()
    assert ask(*probes[:3]) == [True] * 3


@needs_landlock
def test_a_grant_opens_what_it_names_and_never_the_key(ask):
    grants = 'read = ["../../reports/demo.jsonl", "../../../key", "../.."]\nwrite = ["../../../cache"]'
    probes = [
        ("r", "reports/demo.jsonl"),
        ("w", "../cache/new"),
        ("r", "../key"),
        ("r", HIDDEN[0]),
        ("w", "new"),
    ]
    assert ask(*probes, secret=True, grants=grants) == [True, True, False, False, False]


def test_a_kernel_without_landlock_is_said_and_recorded(project, monkeypatch):
    for module in ("workers.confinement", "engine.run"):
        monkeypatch.setattr(f"sealane.{module}.landlock_version", lambda: 0)
    sidecar = evaluate(LaneContext(load_lane(Workspace(project.lane().root), "demo"))).run.sidecar
    assert sidecar.confinement == "none" and any("no Landlock" in remark for remark in sidecar.remarks)


def test_the_home_of_a_user_who_does_not_exist_is_a_missing_path(project):
    project.lane(decider_table='python = "app:decide"\nread = ["~no-such-user/model"]')
    assert project.sealane("run", env={"SEALANE_KEY_FILE": "~no-such-user/key"}).code == 0
