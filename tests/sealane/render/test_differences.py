"""Every view shows where two values differ, and which changes are rare."""

import json
import shutil
import unicodedata

import pytest

from sealane.cli.output import say_table
from sealane.render import case_text, markdown, text_diff
from support.pages import Html, junit, pin, rendered, run, status_of_lane
from support.project import doubling

FIELDS = {f"field_{n:02}": f"value number {n}" for n in range(40)}
ECHO = "def decide(x):\n    return {'answer': x}\n"


def views(project):
    yield Html(rendered(project, "html")["demo.html"]).text
    yield rendered(project, "md")["demo.md"].decode().replace("\\\\", "\\")
    yield "".join(junit(project).itertext()) + "".join(e.get("message", "") for e in junit(project).iter())


@pytest.mark.parametrize(
    ("gold", "answer", "words"),
    [
        (FIELDS, FIELDS | {"field_31": "changed"}, ["at field_31", '"field_31": "changed"']),
        ("so " * 3000 + "30 days", "so " * 3000 + "34 days", ["30 days", "34 days"]),
        ("New York", "New\xa0York\u200b", ["New\\xa0York\\u200b"]),
        ("café", unicodedata.normalize("NFD", "café"), ["look alike", "e\\u0301"]),
    ],
    ids=["field", "long", "invisible", "form"],
)
def test_a_wrong_case_shows_where_it_differs(project, gold, answer, words):
    printed = project.lane(ECHO, None, [{"id": "a", "input": answer, "gold": gold}]).sealane("run").out
    for text in (printed, *views(project)):
        assert all(word in text for word in words), text


def test_a_pin_alone_shows_the_place_too(project):
    project.lane(ECHO, None, [{"id": "a", "input": FIELDS | {"field_31": 0}, "gold": FIELDS}, *doubling(1)])
    project.ok("pin", "demo", "--baseline", "--reason", "known")
    shutil.rmtree(project.root / ".sealane")
    assert all("at field_31" in text for text in views(project))


@pytest.mark.parametrize("text", ["👩\u200d💻 ❤\ufe0f", "می\u200cخواهم", "你好\u3000世界"])
def test_the_joiners_of_emoji_and_scripts_stay(text):
    assert case_text.visible(text) == text


@pytest.mark.parametrize(("start", "end"), [("退款将在", "天内到账"), ("9f2c" * 8, "e1" * 8)])
def test_text_without_spaces_is_compared_by_character(start, end):
    pieces = text_diff.word_diff(f"{start}3{end}", f"{start}5{end}")
    assert pieces == [("same", start), ("del", "3"), ("ins", "5"), ("same", end)]


def test_a_rare_change_is_not_cut_among_repeats(project):
    decider = "def decide(x):\n    return {'answer': x * 2, 'served': %s}\n"
    pin(project.lane(decider % "f'Total {x} boxes'", cases=doubling(400)))
    project.write("app.py", decider % "f'Sum {x} crates' + ' of gin' * (x == 399)")
    printed = project.sealane("verify").out
    page, source, _ = views(project)
    assert all("of gin" in text for text in (printed, page, source))
    assert "400 new served text" in page and "The same change in 398 more cases" in page


def test_edited_added_and_removed_cases_are_counted_and_shown(project):
    cases = doubling(4)
    pin(project.lane(oracle=None, cases=cases))
    project.split(
        [cases[0], cases[1] | {"gold": 5}, cases[2] | {"gold": 7}, {"id": "n", "input": 44, "gold": 88}]
    )
    run(project)
    page, source, _ = views(project)
    for text in (page, source):
        assert "2 cases stopped being correct after an edit" in text
        assert "2 input or gold edited, 1 added, 1 removed" in text
        assert "gold 88 answer 88" in text.replace(",", "") and "gold 6 answer 6" in text.replace(",", "")


def test_markdown_fits_a_comment_for_any_number_of_lanes(project):
    cases = [{"id": f"<{n}>", "input": "<&" * 200, "gold": "<" * 200} for n in range(30)]
    run(project.lane(ECHO, None, cases))
    status = status_of_lane(project)
    for count in (1, 5, 2000):
        source = markdown.whole([status] * count)
        assert len(source) < 65_536 and "What broke" in source
    assert "more lanes" in source and "2,000 of 2,000 lanes did not pass" in source


def test_each_junit_case_has_a_time(project):
    run(project.lane())
    suite = junit(project).find("testsuite")
    assert sum(float(test.get("time")) for test in suite.iter("testcase")) == pytest.approx(
        float(suite.get("time")), abs=1e-4
    )


def test_wide_characters_keep_a_table_aligned(capsys):
    say_table(("lane", "n"), [("退款审核", "1"), ("e\u0301", "22")], range(1, 2))
    assert capsys.readouterr().out.split("\n")[:3] == ["lane       n", "退款审核   1", "e\u0301         22"]


def test_the_risk_figures_are_calibrates(project):
    decider = (
        "def decide(x):\n    return {'answer': 2 * x + (x == 0), 'confidence': 1 - 1.645e-7 / (x + 1e-3)}\n"
    )
    project.split([{"id": f"t{n}", "input": n} for n in range(90, 130)], "test")
    project.lane(decider, cases=doubling(100), more="[splits.test]")
    found = json.loads(project.ok("calibrate", "demo", "--write", "--json").out)
    text = Html(rendered(project, "html")["demo.html"]).text
    assert f"min_confidence = {found['threshold']!r}" in text and found["threshold"] > 0.999999
    assert found["reported_on"]["committed"] == 30 and "test judging 100% 30 0 ≤ 9.5" in text
    assert found["reported_on"]["upper_bound"] == pytest.approx(0.095, abs=1e-3)
