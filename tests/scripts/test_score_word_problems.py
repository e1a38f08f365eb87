"""The scoring script, run on made-up rows with readers whose answers each test dictates."""

import json
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import pytest

from scripts import score_word_problems
from scripts.word_problem_scoring.labels import gold_span, load_labels
from serving.word_problems.setup import Asked, Constraint, Linear, Setup, Unknown, Unread

SAMPLE = Path(__file__).parents[1] / "formats" / "v1" / "word_problem_labels.tsv"


def reading(answer):
    """A setup that solves to the answer, such as "3 1/2". An exception is raised, and None declines."""
    if isinstance(answer, Exception):
        raise answer
    if answer is None:
        return Unread("a stray number")
    terms = {f"x{index}": Fraction(value) for index, value in enumerate(answer.split())}
    return Setup(
        tuple(Unknown(name, name, "", "real") for name in terms),
        tuple(Constraint(Linear({name: Fraction(1)}), Linear({}, value)) for name, value in terms.items()),
        tuple(Asked(Linear({name: Fraction(1)}), name, "") for name in terms),
        "number_relations",
    )


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Rows map an id to its gold. A system maps an id to its answer; one left out cannot be imported."""

    def install(module, **functions):
        monkeypatch.setitem(
            sys.modules, f"serving.{module}", SimpleNamespace(**functions) if functions else None
        )

    def install_reader(name, answers):
        def read(text):
            return reading(answers.get(text.removeprefix("story of ")))

        install(f"word_problems.{name}.reader", **({} if answers is None else {"read": read}))

    def run(rows, *options, labels="", grammar=None, aligner=None, replies=None):
        def decide(text, *, verified_serving_enabled):
            assert verified_serving_enabled is True
            return replies.get(text.removeprefix("story of "), {"decline": "not_understood"})

        install_reader("grammar", grammar)
        install_reader("aligner", aligner)
        install("verify", **({} if replies is None else {"decide": decide}))
        if isinstance(rows, dict):
            records = (
                {"id": id, "text": f"story of {id}", "answers": gold.split()} for id, gold in rows.items()
            )
            rows = "\n".join(map(json.dumps, records))
        (tmp_path / "rows.jsonl").write_text(rows)
        (tmp_path / "labels.tsv").write_text(f"format\t1\n{labels}")
        code = score_word_problems.main(
            [str(tmp_path / "rows.jsonl"), "--labels", str(tmp_path / "labels.tsv"), *options]
        )
        return code, "".join(capsys.readouterr())

    return run


def verified(answer):
    return {"answer": answer.split(), "status": "verified"}


def counts(output, title):
    """The first line of the table with this title, without its zeros."""
    lines = [line.split() for line in output.splitlines()]
    header = next(line for line in lines if line[:2] == ["rows", "right"])
    cells = next(line[1:] for line in lines if line[:1] == [title] and line[1].isdigit())
    return {
        name: int(cell) for name, cell in zip(header, cells, strict=True) if name != "share" and cell != "0"
    }


@pytest.mark.parametrize(
    ("gold", "label", "answer", "outcome"),
    [
        ("4 9", "a1 a0", "9 4", "right"),
        ("4 9", "a1 a0", "4 9", "wrong"),
        ("4 9", "a1 a0", "9", "wrong"),
        ("4 9", "a1", "4", "wrong"),
        ("4 9", "a1", "9 4", "wrong"),
        ("4 9", "any a0 a1", "9 4", "right"),
        ("4 9", "any a0 a1", "9 9", "wrong"),
        ("4 9", "10*a0+a1", "49", "right"),
        ("4 9", "-(a1-a0)/2", "-2.5", "right"),
        ("0.07", "100*a0", "7", "right"),
        ("0.07", "100*a0", "0.07", "wrong"),
        ("2", "a0 | 60*a0", "120", "right"),
        ("2", "5/3\tbad gold", "5/3", "right"),
        ("2", "5/3\tbad gold", "2", "wrong"),
        ("2", "none\tno question", "2", "wrong"),
        ("2", "none\tno question", None, "declined"),
        ("0.6667", "a0", "2/3", "right"),
        ("0.6666", "a0", "2/3", "right"),
        ("0.6665", "a0", "2/3", "wrong"),
        ("0.6667", "600*a0", "400", "right"),
        ("0.67", "a0", "2/3", "wrong"),
        ("0.5000", "a0", "0.50001", "wrong"),
        ("1,200", "a0", "1200", "right"),
        ("4 9", None, "9", "unchecked"),
        ("4 9", None, "9 5", "wrong"),
    ],
)
def test_the_asked_quantities_decide(run, gold, label, answer, outcome):
    labels = f"p\t{label}" if label else ""
    code, output = run({"p": gold}, "--reader", "grammar", labels=labels, grammar={"p": answer})
    assert counts(output, "grammar") == {"rows": 1, outcome: 1}
    assert code == (outcome in ("wrong", "unchecked"))


def test_sets_whose_gold_is_the_asked_quantity_need_no_label(run):
    rows = {"chal-0": "3", "gsm8k-made-up": "8"}
    _, output = run(rows, "--reader", "aligner", aligner={"chal-0": "3", "gsm8k-made-up": "8 8"})
    assert counts(output, "aligner") == {"rows": 2, "right": 1, "wrong": 1}


SIX_ROWS = {f"p{number}": "1" for number in range(1, 7)}
SIX_LABELS = "".join(f"{id}\ta0\n" for id in SIX_ROWS)
SYSTEMS = {
    "grammar": {"p1": "1", "p2": "2", "p3": "1", "p4": "2", "p5": "2"},
    "aligner": {"p1": "1", "p2": "1", "p3": "1", "p5": "2"},
    "replies": {"p1": verified("1"), "p3": verified("1")},
}


def test_the_serving_path_is_reported_with_what_stopped_wrong_answers(run):
    code, output = run(SIX_ROWS, labels=SIX_LABELS, **SYSTEMS)
    assert code == 0
    assert counts(output, "verified") == {"rows": 6, "right": 2, "declined": 4}
    assert counts(output, "read") == {"rows": 4, "right": 1, "declined": 3}
    assert counts(output, "unread") == {"rows": 2, "right": 1, "declined": 1}
    assert counts(output, "grammar") == {"rows": 6, "right": 2, "wrong": 3, "declined": 1}
    assert "both readers read 4, and disagreed on 1" in output
    assert "stopped: 3 (1 by disagreement, 1 by one reader's decline, 1 by another check)" in output
    assert "story of" not in output


@pytest.mark.parametrize(
    ("options", "listed"),
    [
        ("--show right", ["p1", "p3"]),
        ("--show right --rows read", ["p1"]),
        ("--show right --show declined --rows unread", ["p3", "p6"]),
        ("--show disagreed", ["p2"]),
        ("--show stopped", ["p2", "p4", "p5"]),
        ("--show wrong", []),
        ("--show wrong --reader aligner", ["p5"]),
    ],
)
def test_only_the_chosen_rows_are_listed(run, options, listed):
    _, output = run(SIX_ROWS, *options.split(), labels=SIX_LABELS, **SYSTEMS)
    assert [id for id in SIX_ROWS if f"story of {id}" in output] == listed


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (verified("2"), "wrong"),
        (verified(""), "wrong"),
        ({"answer": ["1"]}, "error"),
        ({"answer": "1", "status": "verified"}, "error"),
        (verified("one"), "error"),
    ],
)
def test_a_bad_reply_fails_the_run(run, reply, outcome):
    code, output = run({"p": "1"}, labels="p\ta0", grammar={}, aligner={}, replies={"p": reply})
    assert (code, counts(output, "verified")) == (1, {"rows": 1, outcome: 1})


def test_an_exception_is_shown_even_when_the_serving_path_declines(run):
    code, output = run({"p": "1"}, grammar={"p": KeyError("hen")}, aligner={}, replies={})
    assert code == 1
    assert "grammar error: KeyError" in output


def test_text_cannot_drive_the_terminal(run):
    _, output = run({"p\x1b[2J": "1"}, "--reader", "grammar", "--show", "declined", grammar={})
    assert "story of p\\x1b[2J" in output
    assert "a stray number" in output


def test_a_reader_that_does_not_load_is_named(run):
    code, output = run({"p": "1"}, "--reader", "aligner", grammar={})
    assert code == 1
    assert "cannot load serving.word_problems.aligner.reader:read" in output


@pytest.mark.parametrize(
    ("rows", "labels", "message"),
    [
        ("", "", "has no rows"),
        ("\n{oops", "", "rows.jsonl:2:"),
        ('{"id": "p", "text": "t"}', "", "answers"),
        ('{"id": "p", "text": "t", "answers": ["1"]}\n' * 2, "", "rows.jsonl:2: the id 'p' appears twice"),
        ({"p": "1,5"}, "", "'1,5' is not a decimal number"),
        ({"p": "1"}, "p a0", "labels.tsv:2: expected an id"),
        ({"p": "1"}, "p\ta0\np\ta0", "labels.tsv:3: 'p' already has a label"),
        ({"p": "1"}, "p\ta1", "labels.tsv:2: this label does not fit its row"),
        ({"p": "1"}, "p\tabs(a0)", "does not fit its row"),
        ({"p": "1"}, "p\ta0/0", "does not fit its row"),
        ({"p": "1"}, "p\ta0 |", "names no quantity"),
        ({"p": "1"}, "p\t7", "needs a note"),
        ({"p": "1"}, "p\tnone", "needs a note"),
    ],
)
def test_bad_input_is_named(run, rows, labels, message):
    code, output = run(rows, "--reader", "grammar", labels=labels, grammar={})
    assert code == 2
    assert message in output


def test_the_command_runs_from_any_folder_and_refuses_newer_labels(tmp_path):
    (tmp_path / "new.tsv").write_text("format\t2\n")
    command = [sys.executable, score_word_problems.__file__, "rows.jsonl", "--labels", "new.tsv"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2
    assert "needs a newer version" in done.stderr


def test_labels_of_format_1_still_open():
    assert {id: label.choices for id, label in load_labels(SAMPLE).items()} == {
        "farm": (("a1", "a0"),),
        "digits": (("10*a0+a1",),),
        "pair": (("a0", "a1"), ("a1", "a0"), ("a0+a1",)),
        "broken": (),
    }


def test_the_shipped_labels_cover_both_sets_and_evaluate():
    labels = load_labels(score_word_problems.LABELS)
    assert [sum(id.startswith(name) for id in labels) for name in ("alg514-", "draw1k-")] == [306, 800]
    gold = [gold_span("3"), gold_span("5")]
    assert all(label.expected(gold) or label.note for label in labels.values())
