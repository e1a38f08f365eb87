import json
import shutil

import pytest

from sealane.render import summary
from sealane.render.formats import ENDINGS
from support.pages import Html, junit, pin, rendered, run, status_of_lane

SECRET_CASES = [{"id": f"hidden{n}", "input": 7_654_321 + n, "gold": 2 * (7_654_321 + n)} for n in range(3)]


@pytest.fixture
def with_key(project, tmp_path):
    key = tmp_path / "sealane.key"
    assert project.lane().sealane("holdout", "keygen", "--out", key).code == 0
    return lambda *arguments: project.sealane(*arguments, env={"SEALANE_KEY_FILE": str(key)})


def seal(with_key, tmp_path):
    source = tmp_path / "cases.jsonl"
    source.write_text("".join(json.dumps(case) + "\n" for case in SECRET_CASES))
    sealing = with_key("holdout", "seal", source, "--lane", "demo", "--split", "test")
    assert sealing.code == 0, sealing
    return sealing


def assert_nothing_leaks(project):
    for kind in ENDINGS:
        for data in rendered(project, kind).values():
            assert b"hidden0" not in data and b"7654321" not in data


def assert_blocked_by(project, verdict):
    assert summary.verdict(status_of_lane(project)) == verdict
    assert all(verdict in Html(page).text for page in rendered(project, "html").values())
    assert all(verdict.upper().encode() in data for data in rendered(project, "md").values())
    assert junit(project).find(".//failure").get("type") == verdict.lower()


def test_a_receipt_shows_totals_and_budget_until_it_is_forged(project, with_key, tmp_path):
    seal(with_key, tmp_path)
    run(project)
    assert summary.holdout_state(status_of_lane(project)) == "not attested"
    assert "Holdout not attested" in Html(rendered(project, "html")["index.html"]).text

    assert with_key("run", "--sealed").code == 0
    assert (summary.verdict(status_of_lane(project)), summary.holdout_state(status_of_lane(project))) == (
        "Passed",
        "attested",
    )
    text = Html(rendered(project, "html")["demo.html"]).text
    assert "n = 3, correct = 3" in text and "9 of 10 looks left" in text
    assert_nothing_leaks(project)

    (receipt,) = (
        path for path in (project.root / "holdout").rglob("*.json") if '"result"' in path.read_text()
    )
    receipt.write_text(receipt.read_text().replace('"correct": 3', '"correct": 300'))
    assert_blocked_by(project, "Holdout invalid")
    assert "correct = 300" not in Html(rendered(project, "html")["demo.html"]).text


def test_a_failing_receipt_fails_a_lane_whose_open_splits_pass(project, with_key, tmp_path):
    project.write("app.py", "def decide(x):\n    return min(x * 2, 100)\n")
    seal(with_key, tmp_path)
    assert with_key("run", "--sealed").code == 1
    assert run(project).passed
    assert_blocked_by(project, "Holdout failed")
    assert_nothing_leaks(project)


def test_a_split_that_was_sealed_after_it_ran_is_not_shown(project):
    project.split(SECRET_CASES, "test")
    run(project.lane(more="[splits.test]"))
    project.lane(more=f'[splits.test]\nsealed = "{"0" * 64}"')
    assert not status_of_lane(project).passed
    assert_nothing_leaks(project)


def typo(project):
    project.replace("lanes/demo/lane.toml", "[oracle]", "[oracel]")


@pytest.mark.parametrize("then", [lambda project: None, typo, run], ids=["at once", "typo", "run"])
@pytest.mark.parametrize("was_in", ["dev", "old"])
def test_pinned_cases_that_were_sealed_under_another_name_are_not_shown(
    project, with_key, tmp_path, was_in, then
):
    project.lane(more="[splits.old]" if was_in == "old" else "").split(SECRET_CASES, was_in)
    pin(project)
    project.ok("report")
    project.lane()
    (project.root / "lanes/demo/splits/old.jsonl").unlink(missing_ok=True)
    assert "reports/demo.jsonl holds 3 inputs" in seal(with_key, tmp_path).err
    stored = [*(project.root / ".sealane").rglob("*.*"), *(project.root / "reports/html").iterdir()]
    assert not [path for path in stored if b"7654321" in path.read_bytes()]
    then(project)
    assert_nothing_leaks(project)
    for command in (
        ["verify"],
        ["verify", "--json"],
        ["diff", "demo", "--all"],
        ["pin", "--reason", "sealed"],
    ):
        printed = project.sealane(*command).text
        assert "hidden0" not in printed and "7654321" not in printed, command


@pytest.mark.parametrize("then", [lambda project: None, typo], ids=["at once", "typo"])
def test_a_guards_message_from_before_a_seal_made_elsewhere_is_not_shown(project, with_key, tmp_path, then):
    project.split([SECRET_CASES[0] | {"gold": 7_654_321}])
    assert run(project).status == "unsound"
    shutil.move(project.root / ".sealane/runs", tmp_path / "runs")
    project.lane()
    seal(with_key, tmp_path)
    shutil.move(tmp_path / "runs", project.root / ".sealane/runs")
    then(project)
    assert_nothing_leaks(project)


@pytest.mark.parametrize("flags", [(), ("--split", "dev"), ("--sealed",)])
def test_a_guards_message_from_after_the_seal_is_shown(project, with_key, tmp_path, flags):
    seal(with_key, tmp_path)
    project.split([{"id": "a", "input": 1, "gold": 3}])
    assert with_key("run", *flags).code == 3
    assert "the oracle derives 2" in Html(rendered(project, "html")["demo.html"]).text
