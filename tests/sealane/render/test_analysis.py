"""The figures and shapes that a page works out from a report."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from scipy.stats import binomtest

from sealane.base import canonical
from sealane.model.diff import FieldChange, diff_reports
from sealane.model.report import Counts, Header, Report, RiskPoint, Row
from sealane.render import case_table, case_text, changes, plots, slices, text_diff
from support.pages import run, status_of_lane
from support.project import doubling


def row(outcome="correct", **fields):
    return Row("dev", "a", "question", outcome, **{"gold": "yes", "status": "answered"} | fields)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("ab ,\né", max_size=40), st.text("ab ,\né", max_size=40))
def test_a_word_diff_holds_both_texts(before, after):
    pieces = text_diff.word_diff(before, after)
    assert "".join(text for kind, text in pieces if kind != "ins") == before
    assert "".join(text for kind, text in pieces if kind != "del") == after


def test_a_word_diff_finds_one_word_in_a_long_text():
    pieces = text_diff.word_diff("so " * 9000 + "30 days", "so " * 9000 + "34 days")
    assert pieces[1:] == [("del", "30"), ("ins", "34"), ("same", " days")]
    assert len(pieces[0][1]) < 400


def test_long_values_are_cut_where_they_differ():
    before, after = case_text.differing_parts(FieldChange("answer", "x" * 5000 + "a", "x" * 5000 + "b"))
    assert before.endswith('a"') and after.endswith('b"') and len(before) < 400


@pytest.mark.parametrize(("gained", "lost"), [(0, 1), (6, 0), (3, 3), (2, 9), (4800, 5200), (0, 5000)])
def test_the_paired_test_agrees_with_scipy(gained, lost):
    assert changes.PairedTest(gained, lost).p_value == pytest.approx(binomtest(gained, gained + lost).pvalue)


def test_the_paired_test_leaves_out_cases_that_are_not_the_same_question():
    pairs = [
        (row(), row("wrong")),
        (row("declined"), row()),
        (row("declined"), row()),
        (row("declined"), row(gold="no")),
        (row("declined"), row("wrong")),
        (None, row()),
    ]
    header = canonical.dump_lines([Header(1, "demo", {}, [], {}, {})])
    before, after = (
        Report(header + canonical.dump_lines([replace(one, id=str(n)) for n, one in enumerate(side) if one]))
        for side in zip(*pairs, strict=True)
    )
    test = changes.Changes(diff_reports(before, after)).paired_test
    assert (test.gained, test.lost) == (2, 1)


def test_slices_put_the_worst_first():
    rows = [row(answer="yes", tags=["a", "a"])] * 3 + [row("wrong", answer="no", tags=["b"])]
    rows += [row("declined", status="refused", reason="unsure"), row("error", status=None)]
    assert [(name, counts.n) for name, counts in slices.Slices(rows, {}).tags] == [("b", 1), ("a", 3)]
    assert [name for name, _ in slices.Slices(rows, {}).reasons] == ["unsure"]


def test_the_confusion_matrix_follows_the_comparator_and_shows_a_failed_check():
    rows = [
        row(answer="YES"),
        row("wrong", answer="yes"),
        row("wrong", answer="no"),
        row("error", status=None),
    ]
    matrix = slices.Slices(rows, {"answers": ["yes", "no"], "compare": "text"}).confusion
    assert matrix.columns == ["yes", "no", "(error)"]
    assert matrix.rows[0][1] == [
        slices.Cell(2, "wrong", 1),
        slices.Cell(1, "wrong", 1),
        slices.Cell(1, "error", 1),
    ]
    assert slices.Slices(rows, {}).confusion is None


def test_a_large_vocabulary_keeps_the_answers_that_were_confused():
    rows = [row(gold=n, answer=n) for n in range(100)] + [row("wrong", gold=98, answer=99)]
    matrix = slices.Slices(rows, {"answers": list(range(100))}).confusion
    assert matrix.columns[-3:] == ["98", "99", "(other)"]
    assert sum(cell.count for _, cells in matrix.rows for cell in cells) == 101


def test_one_wrong_answer_in_a_million_is_visible_in_the_bar():
    wrong, correct = plots.bar_segments(Counts(correct=10**6, wrong=1))
    assert wrong[0] == "wrong" and wrong[2] > 1
    assert wrong[2] + correct[2] == pytest.approx(100)


def test_the_risk_plot_marks_what_the_adopted_threshold_gives():
    curve = [RiskPoint(0.9, 5, 0, 10), RiskPoint(0.7, 8, 0, 10), RiskPoint(0.4, 8, 2, 10)]
    plot = plots.risk_plot(curve, 0.6)
    assert (plot.highlight.x, plot.highlight.y) == (plot.line[1].x, plot.line[1].y)
    assert "coverage 80.0%, 0 wrong of 8" in plot.description
    assert "no answer is given" in plots.risk_plot(curve, 0.95).description
    assert plots.risk_plot(curve, None).highlight is None


def test_thinning_a_long_curve_keeps_its_peak():
    curve = [RiskPoint(-n, n, int(n >= 2), 10_000) for n in range(1, 10_000)]
    plot = plots.risk_plot(curve, None)
    assert len(plot.line) <= 400 and any("1 wrong of 3" in mark.title[-12:] for mark in plot.line)


@pytest.mark.parametrize(("room", "kept"), [(1, 10), (2000, 30)])
def test_past_its_size_a_page_keeps_every_failure_and_says_what_it_left_out(project, monkeypatch, room, kept):
    decider = "def decide(x):\n    return {'answer': x * 2 + (x >= 20), 'trace': 'step' * 50}\n"
    run(project.lane(decider, cases=doubling(30)))
    monkeypatch.setattr(case_table, "MOST_BYTES", room)
    data = case_table.case_data(status_of_lane(project))
    cases = list(map(json.loads, data.cases))
    assert {case[2] for case in cases if case[0] == "wrong"} == {f"c{n}" for n in range(20, 30)}
    assert len(cases) == kept
    assert ("20 correct cases" in data.left_out) == (kept == 10)
    assert f"the trace of {data.traces.count(b'1')} listed cases" in data.left_out
