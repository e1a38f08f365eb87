"""`run --set --out`, and `sealane compare`."""

import pytest

from sealane.model.latency import Latencies
from support.project import CHECKOUT, doubling
from support.remote import all_files

DECIDER = "def decide(x, limit=99, word=None):\n    return 2 * x if x < limit else word\n"


@pytest.fixture
def lane(project):
    return project.lane(DECIDER, cases=doubling(10))


def test_a_variant_leaves_the_lane_its_pin_and_its_latest_run_alone(lane):
    lane.ok("pin", "--reason", "first")
    before = all_files(lane)
    tried = lane.sealane("run", "--set", "limit=4", "--set", "decider.config.word=none of these", "--json")
    assert (tried.code, tried.lane["counts"]["wrong"]) == (1, 6)
    assert all_files(lane) == before


def test_a_setting_wins_over_a_splits_own_and_reaches_any_table(project):
    project.lane(DECIDER, more="config = { limit = 99 }")
    assert project.sealane("run", "--set", "limit=2", "--json").lane["counts"]["declined"] == 2
    project.ok("run", "--set", "limit=2", "--set", "min_coverage=0.5")
    project.ok("run", "--set", "contract.compare.kind=number", "--set", "contract.compare.tolerance=0.1")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--set", "limit"], "KEY=VALUE"),
        (["--set", "decider.timout=3"], "Did you mean 'timeout'"),
        (["--set", "decider.python.x=3"], "not a table"),
        (["--set", "limit=True"], "no TOML value"),
        (["--set", "limit=1", "--sealed"], "as it is written"),
        (["--out", "app.py"], "not a saved run"),
        (["--out", "lanes/demo/splits/dev.jsonl"], "not a saved run"),
    ],
)
def test_a_bad_variant_is_refused_before_it_runs(lane, arguments, cause):
    before = all_files(lane)
    refused = lane.sealane("run", *arguments)
    assert (refused.code, cause in refused.err) == (2, True), refused
    assert all_files(lane) == before


def test_a_lane_a_saved_run_and_a_pin_side_by_side(lane):
    lane.ok("pin", "--reason", "first")
    lane.sealane("run", "--set", "limit=3", "--out", "small.run")
    found = lane.ok("compare", "demo", "small.run", "reports/demo.jsonl", "--json").json
    demo, small, pinned = found["candidates"]
    assert (small["name"], small["counts"]["declined"], small["settings"]) == ("small.run", 7, ["limit=3"])
    assert (demo["latency"]["calls"], pinned["latency"]) == (10, None)
    assert [(pair["only_a_correct"], pair["only_b_correct"]) for pair in found["pairs"]] == [
        (7, 0),
        (0, 0),
        (0, 7),
    ]
    assert found["pairs"][0]["p_value"] == pytest.approx(2 * 0.5**7)
    assert [case["id"] for case in found["differences"]] == [f"c{n}" for n in range(3, 10)]


def test_a_lane_is_run_when_its_result_is_missing_or_stale_and_cases_pair_by_content(lane):
    cases = [case | {"id": f"other{9 - n}"} for n, case in enumerate(doubling(12))]
    lane.lane(
        DECIDER, cases=cases, name="other", decider_table='python = "app:decide"\nconfig = { limit = 8 }'
    )
    found = lane.ok("compare", "demo", "other", "--json").json
    assert (found["pairs"][0]["shared"], found["pairs"][0]["only_a_correct"]) == (10, 2)
    assert "2 cases" in found["warnings"][0]
    lane.replace("app.py", "limit=99", "limit=5")
    assert lane.ok("compare", "demo", "other", "--json").json["pairs"][0]["only_b_correct"] == 3


def test_every_form_keeps_users_text_as_text(lane):
    lane.sealane("run", "--set", "limit=9", "--set", "word=<b>|\x1b[2J", "--out", "odd.run")
    terminal = lane.ok("compare", "demo", "odd.run").out
    assert ("Outcomes differ in 1 case" in terminal, "\x1b" in terminal) == (True, False)
    assert "&lt;b&gt;\\|" in lane.ok("compare", "demo", "odd.run", "--format", "md").out
    lane.ok("compare", "demo", "odd.run", "--out", "out/both.html")
    assert "wrong: &#34;&lt;b&gt;" in lane.read("out/both.html")
    assert lane.sealane("compare", "demo", "odd.run", "--format", "md", "--out", "app.py").code == 2


def test_what_cannot_be_compared_is_named(lane):
    lane.ok("run", "--out", "a.run")
    saved = lane.read("a.run")
    lane.write("edited.run", saved.replace('"outcome":"correct"', '"outcome":"wrong"', 1))
    lane.write("newer.run", saved.replace('"format":1', '"format":2', 1))
    lane.lane(DECIDER, cases=doubling(30)[20:], name="apart")
    causes = {
        "edited.run": "was edited",
        "newer.run": "Upgrade sealane",
        "lanes/demo/splits/dev.jsonl": "not a run or a report",
        "dmo": "Did you mean 'demo'",
        "a.run": "two or more",
        "apart": "share no case",
    }
    for name, cause in causes.items():
        refused = lane.sealane("compare", "a.run", name)
        assert (refused.code, cause in refused.err) == (2, True), refused


def test_percentiles_are_by_nearest_rank():
    latencies = Latencies()
    assert latencies.summary() is None
    for seconds in range(100, 0, -1):
        latencies.add(seconds)
    assert (latencies.summary().median, latencies.summary().p95) == (50, 95)


def test_a_saved_run_shows_no_case_that_was_sealed_since(lane):
    lane.ok("run", "--out", "a.run")
    lane.sealane("run", "--set", "limit=3", "--out", "b.run")
    lane.split(doubling(5))
    lane.write(
        "lanes/demo/lane.toml", lane.read("lanes/demo/lane.toml") + f'[splits.kept]\nsealed = "{"0" * 64}"\n'
    )
    found = lane.ok("compare", "a.run", "b.run", "--json").json
    assert [case["id"] for case in found["differences"]] == ["c3", "c4"]


def test_the_first_format_of_a_saved_run_still_opens(lane):
    found = lane.ok("compare", "demo", CHECKOUT / "tests/formats/v2/saved_run.jsonl", "--json").json
    assert (found["pairs"][0]["shared"], found["candidates"][1]["settings"]) == (2, ["timeout=5"])
