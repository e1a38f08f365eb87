"""The GitHub Action's own steps, run against local branches as a runner would run them."""

import re
import shlex
import subprocess
import sys
import sysconfig

import pytest
import yaml

from support.project import CHECKOUT, doubling, environment

ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_text())
INSTALL, VERIFY = (step for step in ACTION["runs"]["steps"] if "run" in step)


def run_step(step, folder, temporary, values, **variables):
    def filled(text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: values[found[1]], text)

    env = {name: filled(value) for name, value in step["env"].items()} | variables
    env |= {"RUNNER_TEMP": str(temporary), "GITHUB_ACTION_PATH": str(CHECKOUT)}
    # The dependencies are borrowed from this environment, so that the test downloads nothing.
    env |= {"PYTHONPATH": sysconfig.get_path("purelib")}
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
    return subprocess.run(
        command, cwd=folder, env=environment(env), capture_output=True, text=True, check=False
    )


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    temporary = tmp_path_factory.mktemp("runner")
    offline = {
        "PIP_NO_DEPS": "1",
        "PIP_NO_INDEX": "1",
        "PIP_NO_BUILD_ISOLATION": "0",
        "PIP_IGNORE_INSTALLED": "1",
    }
    done = run_step(
        INSTALL, temporary, temporary, {"steps.python.outputs.python-path": sys.executable}, **offline
    )
    assert done.returncode == 0, done.stderr
    return temporary


@pytest.fixture
def action(vault, installed, tmp_path):
    vault.sealed().ok("pin", "--reason", "first")
    vault.ok("run", "--sealed")
    vault.commit()
    vault.git("checkout", "-q", "-b", "work")

    def run(**inputs):
        given = {name: spec["default"] for name, spec in ACTION["inputs"].items()} | {"base": "main"} | inputs
        summary = tmp_path / "summary.md"
        summary.write_text("")
        values = {f"inputs.{name}": value for name, value in given.items()}
        done = run_step(VERIFY, vault.root, installed, values, GITHUB_STEP_SUMMARY=str(summary))
        return done.returncode, summary.read_text()

    return run


def test_a_weakened_branch_fails_until_its_list_is_approved(vault, action):
    assert action()[0] == 0
    vault.split(doubling(3))
    vault.ok("pin", "--reason", "fewer")
    code, summary = action()
    assert code == 1 and "1 case removed" in summary and (vault.root / "reports/html/index.html").exists()
    assert action(approve=re.search(r"--approve (\w+)", summary)[1])[0] == 0
    assert action(base="")[0] == 0


def test_signers_come_from_outside_and_inputs_stay_text(vault, action):
    assert action(release="true", signers=vault.key.signer)[0] == 0
    assert action(signers="ed25519:" + "0" * 64)[0] == 1
    code, summary = action(base="$(touch injected)")
    assert code == 2 and "exit code 2" in summary and not (vault.root / "injected").exists()


def test_the_pre_commit_hook_verifies(project):
    (hook,) = yaml.safe_load((CHECKOUT / ".pre-commit-hooks.yaml").read_text())
    program, *arguments = shlex.split(hook["entry"])
    assert (program, hook["pass_filenames"]) == ("sealane", False)
    project.lane().ok("pin", "--reason", "first")
    project.ok(*arguments)
    project.split(doubling(3))
    assert project.sealane(*arguments).code == 1
