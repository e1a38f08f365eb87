"""Every way of asking about a lane must tell the same story, whatever state the lane is in."""

import csv
import io
import subprocess
import sys
from typing import NamedTuple
from xml.etree import ElementTree

import pyarrow.parquet
import pytest

import sealane
from support.holdout import WRONG_WHEN_SEALED
from support.pages import Html, rendered
from support.project import DECIDER, doubling, environment


class Expected(NamedTuple):
    """The exit code of each command, and the verdict of the reports."""

    run: int
    verify: int
    release: int
    diff: int
    report: str


def pinned(vault):
    vault.ok("pin", "--reason", "first")


def passed(vault):
    pinned(vault)


def failed(vault):
    pinned(vault)
    vault.write("app.py", "def decide(x):\n    return 1\n")


def unsound(vault):
    pinned(vault)
    vault.write("app.py", "from oracles.demo import derive as decide\n")


def cannot_load(vault):
    pinned(vault)
    vault.write("app.py", "import nothing_of_this_name\n")


def unreadable(vault):
    pinned(vault)
    vault.replace("lanes/demo/lane.toml", "[oracle]", "[oracle]\ntypo = 1")


def unpinned(vault):
    pass


def drifted(vault):
    pinned(vault)
    vault.split(doubling(5))


def pin_edited(vault):
    pinned(vault)
    vault.replace("reports/demo.jsonl", '"c0"', '"c9"')


def holdout_missing(vault):
    pinned(vault.sealed())


def holdout_attested(vault):
    holdout_missing(vault)
    vault.ok("run", "--sealed")


def holdout_stale(vault):
    holdout_attested(vault)
    vault.refactor()


def holdout_failed(vault):
    vault.write("app.py", WRONG_WHEN_SEALED)
    holdout_missing(vault)
    assert vault.look().code == 1


def holdout_invalid(vault):
    holdout_attested(vault)
    vault.write("holdout/demo/held.ledger.jsonl", "")


def holdout_dropped(vault):
    holdout_attested(vault)
    pinned(vault.lane())


STATES = {
    passed: Expected(0, 0, 1, 0, "passed"),
    failed: Expected(1, 1, 1, 1, "failed"),
    unsound: Expected(3, 3, 3, 3, "unsound"),
    cannot_load: Expected(2, 2, 2, 2, "broken"),
    unreadable: Expected(2, 2, 2, 2, "broken"),
    unpinned: Expected(0, 1, 1, 2, "passed"),
    drifted: Expected(0, 1, 1, 1, "drifted"),
    pin_edited: Expected(0, 1, 1, 1, "pin broken"),
    holdout_missing: Expected(0, 0, 1, 0, "passed"),
    holdout_attested: Expected(0, 0, 0, 0, "passed"),
    holdout_stale: Expected(0, 0, 1, 0, "passed"),
    holdout_failed: Expected(0, 1, 1, 0, "holdout failed"),
    holdout_invalid: Expected(0, 1, 1, 0, "holdout invalid"),
    holdout_dropped: Expected(0, 0, 1, 0, "passed"),
}
CODES = {"passed": 0, "failed": 1, "unsound": 3}


def api_code(function, project, **options):
    try:
        result = function("demo", project.root, **options)
    except sealane.SealaneError:
        return 2
    assert bool(result) == (result.status == "passed") == (not result.reasons)
    return CODES[result.status]


def command_code(project, *arguments):
    text, document = project.sealane(*arguments), project.sealane(*arguments, "--json")
    assert document.code == text.code
    assert document.json["passed"] == (text.code == 0) == text.out.startswith("PASSED")
    return text.code


def report_verdict(project):
    """What every format says, once they are seen to say the same."""
    suite = ElementTree.fromstring(rendered(project, "junit")["demo.xml"])
    verdict = suite.find(".//property[@name='verdict']").get("value")
    assert (suite.get("failures") == suite.get("errors") == "0") == (verdict == "passed")
    for name, page in rendered(project, "html").items():
        assert verdict.capitalize() in Html(page).text
        assert ("did not pass" in Html(page).text.partition("Skip to")[0]) == (
            name == "index.html" and verdict != "passed"
        )
    assert f"## demo: {verdict.upper()}" in rendered(project, "md")["demo.md"].decode()
    rows = csv.DictReader(io.StringIO(rendered(project, "csv")["demo.csv"].decode("utf-8-sig")))
    assert {row["lane_verdict"] for row in rows} <= {verdict}
    table = pyarrow.parquet.read_table(io.BytesIO(rendered(project, "parquet")["demo.parquet"]))
    assert table.schema.metadata[b"sealane.verdict"] == verdict.encode()
    return verdict


@pytest.mark.parametrize("state", STATES, ids=lambda state: state.__name__)
def test_every_view_agrees(vault, state):
    state(vault)
    expected = STATES[state]
    assert command_code(vault, "run") == api_code(sealane.run_lane, vault) == expected.run
    diff = vault.sealane("diff", "demo", "--exit-code")
    assert (diff.code, "matches the pin" in diff.text) == (expected.diff, expected.diff == 0)
    assert report_verdict(vault) == expected.report
    assert command_code(vault, "verify") == api_code(sealane.verify_lane, vault) == expected.verify
    release = api_code(sealane.verify_lane, vault, release=True)
    assert command_code(vault, "verify", "--release") == release == expected.release
    command = [
        sys.executable,
        "-m",
        "pytest",
        "--sealane",
        "-p",
        "no:cacheprovider",
        "-p",
        "sealane.pytest_plugin",
    ]
    env = environment({"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    tested = subprocess.run(command, cwd=vault.root, env=env, capture_output=True, check=False)
    assert tested.returncode == bool(expected.run if state is unpinned else expected.verify), tested.stdout


@pytest.mark.parametrize("edited", ["app.py", "oracles/demo.py", "second.py", "lanes/demo/splits/dev.jsonl"])
def test_a_stored_run_is_stale_once_anything_that_it_rests_on_changes(project, edited):
    project.write("first.py", DECIDER)
    project.write("second.py", "def read(x):\n    return [x]\n")
    project.lane(more='[readers]\npython = ["first:decide", "second:read"]').ok("pin", "--reason", "first")
    assert report_verdict(project) == "passed"
    project.write(edited, project.read(edited) + "\n")
    assert report_verdict(project) == "stale"
    diff = project.sealane("diff", "demo", "--exit-code")
    assert diff.code == 1 and "Stale" in diff.out and "matches the pin" not in diff.out


def test_no_view_shows_a_split_that_was_sealed_after_it_was_pinned(vault):
    cases = [{"id": "s", "input": 424242, "gold": 848484}]
    vault.lane(more="[splits.held]").split(cases, "held")
    pinned(vault)
    (vault.root / "lanes/demo/splits/held.jsonl").unlink()
    vault.sealed(cases=cases).ok("run")
    shown = [vault.sealane(*command).text for command in (["diff", "demo"], ["verify"], ["verify", "--json"])]
    shown += [
        data.decode() for kind in ("html", "md", "junit", "csv") for data in rendered(vault, kind).values()
    ]
    assert "drifted" in shown[1] and not any("424242" in text or "848484" in text for text in shown)


@pytest.mark.parametrize("command", [["run"], ["verify"], ["pin", "--reason", "again"]])
def test_one_unreadable_lane_does_not_stop_the_others(project, command):
    project.lane().lane(name="other").ok("pin", "--reason", "first")
    project.replace("lanes/demo/lane.toml", "[oracle]", "[oracle]\ntypo = 1")
    outcome = project.sealane(*command)
    rows = {line.split()[0]: line.split()[1] for line in outcome.out.splitlines()[3:5]}
    assert (outcome.code, rows) == (2, {"demo": "error", "other": "passed"})


def test_the_api_pins_takes_a_look_and_checks_a_release(vault):
    vault.sealed()
    assert sealane.pin_lane("demo", reason="first")
    assert not sealane.verify_lane("demo", release=True)
    (look,) = sealane.run_lane("demo", sealed=True).sealed
    assert (look["status"], look["charged"], look["counts"]["n"]) == ("passed", True, 5)
    assert sealane.verify_lane("demo", release=True, signers=vault.key.signer)
    vault.write("app.py", "def decide(x):\n    return 1\n")
    assert not sealane.pin_lane("demo", reason="second")
    assert "second" not in vault.read("lanes/registry.toml")
