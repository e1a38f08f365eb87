"""No look is lost: to a restore, a move, a rename, a damaged repository or a second CI job."""

import os
import re
import shutil
import subprocess
import textwrap

import pytest

from support.holdout import SEALED, WRONG_WHEN_SEALED
from support.project import CHECKOUT, DECIDER, Project


@pytest.fixture
def failed(vault):
    """A committed holdout, and a failed look that is not committed."""
    vault.lane(WRONG_WHEN_SEALED).sealed().ok("pin", "--reason", "first")
    vault.commit()
    assert vault.look().code == 1
    return vault


def discard(vault):
    vault.git("restore", "holdout")
    vault.git("clean", "-fdq", "holdout")


def move_into(vault, name):
    (vault.root / name).mkdir()
    vault.git("mv", "app.py", "oracles", "lanes", "holdout", "reports", name)
    return Project(vault.root / name)


@pytest.mark.parametrize("also", [(), ("clean", "-xfdq")])
def test_a_failed_look_survives_a_restore(failed, also):
    written = failed.store().ledger_path.read_bytes()
    discard(failed)
    if also:
        failed.git(*also)
    outcome = failed.sealane("verify")
    assert outcome.code == 1 and "rolled back" in outcome.out
    failed.ok("holdout", "mend")
    assert failed.store().ledger_path.read_bytes() == written and failed.state().state == "failed"


def test_a_failed_look_survives_a_restore_and_a_move(failed):
    discard(failed)
    assert "rolled back" in move_into(failed, "gate").sealane("verify").out


def test_a_rollback_that_comes_with_a_move_shows_in_a_fresh_clone(failed):
    failed.commit()
    failed.git("revert", "--no-commit", "HEAD")
    move_into(failed, "gate")
    failed.commit()
    failed.git("clone", "-q", ".", "../clone")
    outcome = Project(failed.outside / "clone/gate").sealane("verify")
    assert outcome.code == 1 and "rolled back" in outcome.out


def test_a_look_on_another_branch_does_not_fail_verify(failed):
    failed.git("switch", "-qc", "side")
    failed.commit()
    failed.git("switch", "-q", "main")
    assert failed.ok("verify", "--json").lane["sealed"][0]["state"] == "missing"
    failed.git("branch", "-D", "side")
    assert failed.sealane("verify").code == 1


def test_a_later_failure_of_attested_code_counts_on_every_branch(vault):
    vault.lane("import os\ndef decide(x):\n    return x * 2 + (x == int(os.environ.get('SLIP', -1)))\n")
    vault.sealed().ok("pin", "--reason", "first")
    vault.look()
    vault.commit()
    vault.git("switch", "-qc", "side")
    assert vault.sealane("run", "--sealed", env={"SLIP": "101"}).code == 1
    vault.commit()
    vault.git("switch", "-q", "main")
    assert vault.sealane("verify", "--release").code == 1


def rename_and_seal_again(vault):
    shutil.rmtree(vault.root / "holdout/demo")
    shutil.rmtree(vault.root / "lanes/demo")
    vault.lane(WRONG_WHEN_SEALED, name="renamed")
    assert "1 look taken then" in vault.seal(lane="renamed", split="other", cases=SEALED[::-1]).err


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_look_survives_a_renamed_lane(failed, is_committed):
    if is_committed:
        failed.commit()
        shutil.rmtree(failed.root / ".git/sealane")
    shutil.rmtree(failed.root / ".sealane")
    rename_and_seal_again(failed)
    assert failed.state("renamed").looks_taken == 1
    assert failed.state("renamed").state == "failed"
    failed.write("app.py", DECIDER)
    failed.ok("run", "renamed", "--sealed")
    assert (failed.state("renamed").state, failed.state("renamed").looks_taken) == ("attested", 2)


@pytest.mark.parametrize(
    "damage", ["HEAD~1", "HEAD~1:./holdout/demo", "HEAD~1:./holdout/demo/held.seal.json", "ref", "no git"]
)
def test_a_history_that_cannot_be_read_is_not_an_empty_one(vault, damage):
    vault.sealed().ok("pin", "--reason", "first")
    vault.commit()
    vault.look()
    vault.commit()
    if damage == "ref":
        vault.write(".git/refs/heads/main", "damaged\n")
    elif damage == "no git":
        vault.monkeypatch.setenv("PATH", str(vault.outside))
    else:
        name = vault.git("rev-parse", damage).stdout.decode().strip()
        (vault.root / ".git/objects" / name[:2] / name[2:]).unlink()
    outcome = vault.sealane("verify", "--release")
    assert outcome.code == 1 and "git history cannot be read" in outcome.out
    assert "git history cannot be read" in vault.look().err


def test_a_repository_with_no_commit_has_an_empty_history(vault):
    vault.git("init", "-q")
    assert vault.sealed().look().code == 0 and vault.state().state == "attested"


@pytest.fixture
def clones(vault):
    """Two clones of one remote, as two CI jobs have."""
    vault.sealed().commit()
    vault.git("clone", "-q", "--bare", ".", "../remote")
    for name in ("first_job", "second_job"):
        vault.git("clone", "-q", "../remote", f"../{name}")
    return Project(vault.outside / "first_job"), Project(vault.outside / "second_job")


def keep_the_ledger(job):
    """Run that step of the documented CI job."""
    page = (CHECKOUT / "docs/holdout-ci.md").read_text()
    script = re.search(r"name: Keep the ledger.*?run: \|\n(.*?)\n      - ", page, re.DOTALL)[1]
    identity = {"GIT_CONFIG_GLOBAL": os.devnull}
    subprocess.run(
        ["bash", "-ec", textwrap.dedent(script)], cwd=job.root, env=os.environ | identity, check=True
    )


@pytest.mark.parametrize("checkout", [(), ("--detach",), ("-b", "own", "--no-track")])
def test_a_checkout_behind_its_upstreams_ledger_takes_no_look(clones, checkout):
    first, second = clones
    first.ok("run", "--sealed")
    keep_the_ledger(first)
    second.git("checkout", "-q", *checkout)
    refs = second.git("for-each-ref").stdout
    outcome = second.sealane("run", "--sealed")
    assert outcome.code == 1 and "behind origin/" in outcome.err
    assert not second.git("status", "--porcelain", "holdout").stdout
    assert second.git("for-each-ref").stdout == refs
    second.git("pull", "-q", "origin", "main")
    second.ok("run", "--sealed")


def test_a_remote_that_is_gone_gives_a_warning(clones, vault):
    shutil.rmtree(vault.outside / "remote")
    assert "could not be asked" in clones[0].ok("run", "--sealed").text


def test_a_holdout_whose_lane_was_renamed_blocks_a_release(failed):
    failed.lane(name="other").seal(lane="other", cases=[{"id": "n", "input": 900}])
    shutil.rmtree(failed.root / "lanes/demo")
    (failed.root / "lanes/registry.toml").unlink()
    failed.ok("pin", "--reason", "renamed")
    failed.ok("run", "--sealed")
    outcome = failed.sealane("verify", "--release")
    assert outcome.code == 1 and "holdout/demo" in outcome.out


def test_the_documented_job_keeps_its_look_when_main_has_moved(clones):
    job, person = clones
    job.ok("run", "--sealed")
    person.write("notes.md", "Merged meanwhile.\n")
    person.commit()
    person.git("push", "-q")
    keep_the_ledger(job)
    person.git("pull", "-q")
    assert person.ok("holdout", "status", "--json").json["splits"][0]["looks"]["taken"] == 1
