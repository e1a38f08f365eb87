"""No format looks greener than the truth."""

import os
import shutil

import pytest

from sealane.render import summary
from support.pages import Html, junit, pin, rendered, run, status_of_lane
from support.project import doubling

DECLINES_ONE = "def decide(x):\n    return None if x == 1 else x * 2\n"
SECOND_SPLIT = '[splits.extra]\npath = "splits/extra.jsonl"'


def edit(project, name, old, new):
    assert old in project.read(name)
    project.write(name, project.read(name).replace(old, new))


def forget_runs(project):
    shutil.rmtree(project.root / ".sealane")


def wrong_answer(project):
    run(project.lane("def decide(x):\n    return x * x\n"))


def missed_floor(project):
    run(project.lane(DECLINES_ONE, contract="min_coverage = 0.9"))


def one_split_misses_its_floor(project):
    project.split([{"id": "e1", "input": -1, "gold": -2}], "extra")
    decider = "def decide(x):\n    return None if x < 0 else x * 2\n"
    run(project.lane(decider, contract="min_coverage = 0.5", more=SECOND_SPLIT))


def declines_everything(project):
    run(project.lane("def decide(x):\n    return None\n", contract="min_coverage = 0.0"))


def unsound_after_a_pin(project):
    pin(project.lane())
    run(project.lane(cases=[{"id": "a", "input": 1, "gold": 3}]))


def never_run(project):
    project.lane()


def edited_pin(project):
    pin(project.lane())
    edit(project, "reports/demo.jsonl", '"gold":6', '"gold":7')


def missing_pinned_report(project):
    pin(project.lane())
    forget_runs(project)
    (project.root / "reports/demo.jsonl").unlink()


def broken_registry(project):
    pin(project.lane())
    project.write("lanes/registry.toml", "<<<<<<< HEAD\n")


def drifted(project):
    pin(project.lane())
    run(project.lane("def decide(x):\n    return {'answer': x * 2, 'served': 'ok'}\n"))


def broken_lane_file(project):
    pin(project.lane())
    edit(project, "lanes/demo/lane.toml", "[oracle]", "[oracel]")


def pin_without_a_lane(project):
    pin(project.lane())
    shutil.rmtree(project.root / "lanes/demo")


def edited_run(project):
    pin(project.lane())
    edit(project, ".sealane/runs/demo/report.jsonl", '"gold":6', '"gold":7')


def partial(project):
    project.split([{"id": "e1", "input": 9, "gold": 18}], "extra")
    pin(project.lane(more=SECOND_SPLIT))
    run(project, splits=["dev"])


def another_decider_since_the_run(project):
    run(project.lane())
    edit(project, "lanes/demo/lane.toml", "app:decide", "app:other")


def code_changed_since_the_run(project):
    run(project.lane())
    project.write("app.py", DECLINES_ONE)


def data_changed_since_the_run(project):
    project.write("rates.txt", "1")
    run(project.lane(contract='data = ["rates.txt"]'))
    project.write("rates.txt", "2")


def case_added_since_the_run(project):
    run(project.lane())
    project.split(doubling(5))


def gold_changed_since_the_pin(project):
    pin(project.lane())
    forget_runs(project)
    edit(project, "lanes/demo/splits/dev.jsonl", '"gold": 6', '"gold": 7')


def floor_changed_since_the_pin(project):
    pin(project.lane())
    forget_runs(project)
    project.lane(contract="min_coverage = 0.5")


def split_broken_since_the_pin(project):
    pin(project.lane())
    forget_runs(project)
    project.write("lanes/demo/splits/dev.jsonl", "{")


@pytest.mark.parametrize(
    ("arrange", "verdict", "words"),
    [
        (wrong_answer, "Failed", "2 wrong answers"),
        (missed_floor, "Failed", "below its floor of 90.0%"),
        (one_split_misses_its_floor, "Failed", "extra: coverage is 0%"),
        (declines_everything, "Failed", "declines everything"),
        (unsound_after_a_pin, "Unsound", "corpus soundness failed"),
        (never_run, "Not run", "neither a run nor a pin"),
        (edited_pin, "Pin broken", "was edited"),
        (missing_pinned_report, "Pin broken", "pinned and missing"),
        (broken_registry, "Broken", "not valid TOML"),
        (drifted, "Drifted", "differs from its pin in 4 cases"),
        (broken_lane_file, "Broken", "unknown key"),
        (pin_without_a_lane, "Broken", "a pin but no lane"),
        (edited_run, "Broken", "not what the latest run wrote"),
        (partial, "Partial", "left out split extra"),
        (another_decider_since_the_run, "Stale", "lane.toml"),
        (code_changed_since_the_run, "Stale", "since this run: code"),
        (data_changed_since_the_run, "Stale", "rates.txt"),
        (case_added_since_the_run, "Stale", "since this run: split dev"),
        (gold_changed_since_the_pin, "Stale", "since this pin: split dev"),
        (floor_changed_since_the_pin, "Stale", "since this pin: lane.toml"),
        (split_broken_since_the_pin, "Broken", "dev.jsonl:1"),
    ],
)
def test_a_lane_that_did_not_pass_says_so_in_every_format(project, arrange, verdict, words):
    arrange(project)
    assert summary.verdict(status_of_lane(project)) == verdict
    for name, page in rendered(project, "html").items():
        html = Html(page)
        assert verdict in html.text and words in html.text, name
        assert "Passed" not in html.text
        assert not any("verdict good" in attributes.get("class", "") for _, attributes in html.tags)
        assert str(project.root) not in html.text
    markdown = {name: data.decode() for name, data in rendered(project, "md").items()}
    assert "did not pass" in markdown["index.md"] and verdict.upper() in markdown["index.md"]
    assert verdict.upper() in markdown["demo.md"] and words in markdown["demo.md"]
    suites = junit(project)
    assert int(suites.get("failures")) == len(suites.findall(".//failure")) > 0
    assert words in suites.findtext(".//system-out")
    assert b",passed" not in rendered(project, "csv")["demo.csv"]


def test_a_reproduced_pin_passes_whatever_the_times_of_its_files(project):
    pin(project.lane())
    for name in ("lanes/demo/lane.toml", "lanes/demo/splits/dev.jsonl", "app.py"):
        os.utime(project.root / name, (2**32, 2**32))
    found = status_of_lane(project)
    assert (summary.verdict(found), found.pin_state, found.passed) == ("Passed", "reproduced", True)
    assert "From the latest run" in Html(rendered(project, "html")["demo.html"]).text


def test_a_page_from_the_pin_alone_says_that_it_has_no_guard_evidence(project):
    cases = [{"id": "derived", "input": 1}, {"id": "word", "input": -1, "gold": "pass"}, *doubling(1)]
    decider = "def decide(x):\n    return None if x < 0 else x * 2\n"
    oracle = "def derive(x):\n    return x + x if x >= 0 else 'pass'\n"
    pin(project.lane(decider, oracle, cases, contract='decline_words = ["pass"]'))
    forget_runs(project)
    assert summary.verdict(status_of_lane(project)) == "Passed when pinned"
    for page in rendered(project, "html").values():
        assert "no guard evidence" in Html(page).text and "From the pin" in Html(page).text
    assert b"no guard evidence" in rendered(project, "md")["demo.md"]
    assert (junit(project).get("tests"), junit(project).get("failures")) == ("3", "0")


def test_quarantined_cases_are_counted_beside_the_verdict_and_listed(project):
    run(project.lane(cases=[*doubling(), {"id": "q", "input": 7, "gold": 15, "quarantine": "ticket 12"}]))
    pages = {name: Html(page).text for name, page in rendered(project, "html").items()}
    assert all("1 quarantined" in text for text in pages.values())
    assert "dev/q" in pages["demo.html"] and "ticket 12" in pages["demo.html"]
    assert all(b"1 quarantined" in data for data in rendered(project, "md").values())
    assert "ticket 12" in junit(project).find(".//testcase[@name='q']/skipped").get("message")


def test_a_guard_that_does_not_apply_is_never_shown_as_passed(project):
    run(project.lane(oracle=None))
    text = Html(rendered(project, "html")["demo.html"]).text
    assert "not applicable corpus soundness" in text and "not applicable independence" in text
    assert b"corpus soundness: **not applicable**" in rendered(project, "md")["demo.md"]
    assert junit(project).find(".//property[@name='guard independence']").get("value") == "not applicable"


def test_an_unsound_page_explains_its_guard_and_borrows_nothing_from_the_pin(project):
    unsound_after_a_pin(project)
    text = Html(rendered(project, "html")["demo.html"]).text
    assert "gold is 3, but the oracle derives 2" in text and "none scored" in text
    assert "the oracle derives 2" in junit(project).findtext(".//failure")
    assert junit(project).get("tests") == "1"


def test_an_edited_pin_is_not_called_no_pin(project):
    edited_pin(project)
    shutil.rmtree(project.root / ".sealane", ignore_errors=True)
    assert summary.source(status_of_lane(project)) == "no readable result"
