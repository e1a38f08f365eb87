import os

import openpyxl
import pytest

from support.splits import SHOUTING_ORACLE, WORDS, lane_files, rows, split


@pytest.fixture
def labelled(project):
    return project.lane(oracle=None, **WORDS)


def imported(project, content, *flags, name="in.csv"):
    project.write(name, content.encode())
    return split(project, "import", name, "--lane", "demo", "--split", "new", *flags)


def without_ids(project):
    return [{key: value for key, value in row.items() if key != "id"} for row in rows(project, "new")]


def test_an_ordinary_file_needs_no_other_flag_and_then_runs(project):
    project.lane(oracle=SHOUTING_ORACLE, more="# mine", **WORDS).write(
        "in.csv", " Question ,ANSWER\nb,B\nc,\n"
    )
    said = project.sealane("split", "import", "in.csv", "--lane", "demo", "--split", "new")
    assert said.code == 0 and 'input from "Question", gold from "ANSWER"' in said.out
    assert "Left 1 row with no gold" in said.out and "# mine" in project.read("lanes/demo/lane.toml")
    assert project.sealane("run", "--json").lane["counts"]["correct"] == 3


def test_text_is_never_retyped_and_a_workbook_gives_the_same_split(labelled):
    values = ["007", "1e5", "NA", "null", "TRUE", "12345678901234567890", " padded ", "42"]
    imported(labelled, "input,gold\n" + "".join(f"{value},{value}\n" for value in values))
    assert without_ids(labelled) == [{"input": value, "gold": value} for value in values]
    book = openpyxl.Workbook()
    for row in [["Input", "Gold"], *([{"42": 42.0, "TRUE": True}.get(value, value)] * 2 for value in values)]:
        book.active.append(row)
    book.save(labelled.root / "in.xlsx")
    split(labelled, "import", "in.xlsx", "--split", "sheet")
    assert rows(labelled, "sheet") == rows(labelled, "new")


@pytest.mark.parametrize("form", ["{}", "[{}]"])
def test_json_numbers_keep_their_spelling(labelled, form):
    row = '{"id": 1.10, "input": [1e5, 1.10], "gold": 12345678901234567890123, "x": 0.1234567890123456789012}'
    imported(labelled, form.format(row), name="in.json")
    assert labelled.read("lanes/demo/splits/new.jsonl") == row.replace("1.10", '"1.10"', 1) + "\n"


def test_derived_ids_survive_reordering_appending_and_a_corrected_gold(labelled):
    imported(labelled, "input,gold\nx,1\ny,2\n", "--no-check")
    first = {row["input"]: row["id"] for row in rows(labelled, "new")}
    assert first["x"] == "ba2df4903a2c14e8"  # Users' pins depend on it.
    imported(labelled, "input,gold\ny,3\nx,1\n", "--replace", "--no-check")
    said = imported(labelled, "input,gold\nz,4\nx,1\nz,4\n", "--append", "--no-check")
    assert "1 row that the split already has" in said.text and "line 4, which repeats line 2" in said.text
    assert [row["id"] for row in rows(labelled, "new")][:-1] == [first["y"], first["x"]]


def test_other_columns_are_kept_and_the_oracle_gets_its_fields(project):
    oracle = "def derive(x, maxLength=9):\n    return x[:maxLength].capitalize() or None\n"
    project.lane(
        oracle=oracle, oracle_table='python = "oracles.demo:derive"\nfields = ["maxLength"]', **WORDS
    )
    text = (
        "n,ID,text,label,Tags,Decline,MAXLENGTH,My note\n1,x,bcd,B,\"t, u\",no,1,hi\n2,y,e,,['v'],TRUE,0,\n"
    )
    said = imported(project, text, "--id", "n", "--parse", "maxlength")
    assert "disputes none" in said.text
    assert rows(project, "new") == [
        {
            "id": "1",
            "input": "bcd",
            "gold": "B",
            "source_id": "x",
            "tags": ["t", "u"],
            "maxLength": 1,
            "my_note": "hi",
        },
        {"id": "2", "input": "e", "source_id": "y", "tags": ["v"], "decline": True, "maxLength": 0},
    ]


def test_nested_fields_several_inputs_and_a_regular_expression(labelled):
    row = '{"q": {"stem": "s"}, "unit": "cm", "work": ["A: 1 or so\\nA: 12 "]}'
    flags = ("--input", "q.stem", "--input", "unit", "--gold", "work[0]", "--gold-regex", "A: (.+)")
    imported(labelled, row, *flags, name="in.jsonl")
    [case] = rows(labelled, "new")
    assert (case["input"], case["gold"]) == ({"stem": "s", "unit": "cm"}, "12")


@pytest.mark.parametrize(
    ("content", "flags", "message", "settled", "expected"),
    [
        (
            "input;gold\nq;1.234,5\n",
            [],
            'in.csv:2: "1.234,5" may have',
            ["--decimal-comma"],
            {"gold": "1234.5"},
        ),
        ('input,gold\nq,"3,5"\n', [], "--no-decimal-comma", ["--no-decimal-comma"], {"gold": "3,5"}),
        ("input,gold\nq,\n", [], "--empty-gold", ["--empty-gold", "decline"], {"decline": True}),
        (
            "input,gold\nr, \nq,1\n",
            [],
            "in.csv:2: the gold is empty",
            ["--empty-gold", "skip"],
            {"input": "q"},
        ),
        ("input,gold\n,1\n", [], "--empty-input", ["--empty-input", "keep"], {"input": ""}),
        (
            "input,answer,label\nq,1,2\n",
            [],
            '"answer" and "label"',
            ["--gold", "label"],
            {"gold": "2", "answer": "1"},
        ),
        ("q,1\nr,2\n", [], "--columns", ["--columns", "input,gold"], {"input": "q"}),
        ("input,result\nq,1\n", [], "--gold COLUMN", ["--gold", "result"], {"gold": "1"}),
        ("input,gold\nq,007\n", ["--parse", "gold"], "--parse gold needs", [], {"gold": "007"}),
        (
            "input,gold\nq,x\n",
            ["--gold-regex", "[0-9]"],
            "finds nothing",
            ["--gold-regex", "."],
            {"gold": "x"},
        ),
    ],
)
def test_what_is_ambiguous_names_the_flag_that_settles_it(
    labelled, content, flags, message, settled, expected
):
    before = lane_files(labelled)
    said = imported(labelled, content, *flags)
    assert said.code == 2 and message in said.text and lane_files(labelled) == before
    assert imported(labelled, content, "--no-check", *settled).code == 0
    assert rows(labelled, "new")[0].items() >= expected.items()


def test_every_bad_row_is_listed_and_none_is_imported(labelled):
    before = lane_files(labelled)
    said = imported(labelled, "id,input,gold,decline\n1,a,x,\n1,b,x,\n2,a,y,\n3,c,x,true\n4,d,x,\n")
    assert said.code == 2 and lane_files(labelled) == before
    for problem in (
        '3: the id "1" is a duplicate',
        '4: the input "a" has gold "y" here',
        '5: a case has "gold" or',
    ):
        assert f"in.csv:{problem}" in said.text


def test_gold_that_the_decider_would_see_is_refused(labelled):
    said = imported(labelled, '{"input": {"q": 1, "a": 2}}', "--gold", "input.a", name="in.jsonl")
    assert said.code == 2 and "the decider would see it" in said.text


def test_an_existing_split_is_never_overwritten_unless_told(labelled):
    labelled.write("lanes/demo/splits/new.jsonl", '\ufeff{"id": "k", "input": "k", "gold": "K"}'.encode())
    assert "--append" in imported(labelled, "input,gold\nb,B\n").text
    assert "splits/new.jsonl:1" in imported(labelled, "input,gold\nk,other\n", "--append").text
    assert imported(labelled, "input,gold\nb,B\n", "--append").code == 0
    assert [row["input"] for row in rows(labelled, "new")] == ["k", "b"]


def test_a_dry_run_and_a_failed_write_change_nothing(labelled, monkeypatch):
    before, synced = lane_files(labelled), []
    assert '"input": "b"' in imported(labelled, "input,gold\nb,B\n", "--dry-run").text

    def fail_on_the_second_file(descriptor):
        if synced:
            raise OSError(28, "No space left on device")
        synced.append(descriptor)

    monkeypatch.setattr(os, "fsync", fail_on_the_second_file)
    assert "No space left" in imported(labelled, "input,gold\nb,B\n").text
    assert lane_files(labelled) == before


@pytest.mark.parametrize("oracle", ["def derive(x):\n    return len(x)\n", None])
def test_text_against_a_number_names_both_ways_to_settle_it(project, oracle):
    project.lane("def decide(x):\n    return sum(1 for _ in x)\n", oracle)
    assert "--parse gold" in imported(project, "input,gold\nabc,3\n", "--seal", "--dry-run").text
    said = imported(project, "input,gold\nabc,3\n")
    assert 'compare = "number"' in said.text and "--parse gold" in said.text
    assert "warning" not in imported(project, "input,gold\nabc,3\n", "--parse", "gold", "--replace").text


def test_a_gold_wrapped_in_a_list_is_pointed_out(labelled):
    said = imported(labelled, '{"text": "a", "answers": ["A"]}', "--gold", "answers", name="in.jsonl")
    assert "--gold answers.0" in said.text


def test_inputs_that_should_be_numbers_are_pointed_out(project):
    assert "--parse input" in imported(project.lane(), "input,gold\n21,42\n").text


def test_a_disputed_gold_is_reported_and_fails_the_run(project):
    said = imported(project.lane(oracle=SHOUTING_ORACLE, **WORDS), "input,gold\nb,B\nc,X\n")
    assert said.code == 0 and "in.csv:3: " in said.text and 'the oracle derives "C"' in said.text
    assert project.sealane("run").code == 3


def test_users_text_cannot_drive_the_terminal(labelled):
    labelled.write("in.csv", "input,gold,\x1b[2Jx\n\x1b]0;t\x07\x9b,\u202e,1\n")
    said = labelled.sealane("split", "import", "in.csv", "--split", "new", "--dry-run")
    assert said.code == 0 and "[2j" in said.text and not set("\x1b\x07\x9b\u202e") & set(said.text)


def test_sealing_leaves_no_plaintext(labelled, tmp_path):
    source, key = tmp_path / "secret.csv", tmp_path / "key"
    source.write_text("input,gold\nzanzibar,ZANZIBAR\n")
    assert labelled.sealane("holdout", "keygen", "--out", key).code == 0
    said = labelled.sealane(
        "split", "import", source, "--split", "h", "--seal", env={"SEALANE_KEY_FILE": str(key)}
    )
    assert said.code == 0 and (labelled.root / "holdout/demo/h.age").exists()
    files = [path for path in labelled.root.rglob("*") if path.is_file()]
    assert not any(b"zanzibar" in path.read_bytes().lower() for path in files)
    assert "is sealed" in split(labelled, "import", source, "--split", "h", "--replace").text


def test_answers_under_an_unusual_name_are_not_passed_over_in_silence(project):
    project.lane(oracle=SHOUTING_ORACLE, **WORDS)
    said = imported(project, "question,Result\nb,wrong\n", "--dry-run")
    assert (
        "warning: No column was taken as the gold" in said.text
        and '"Result", import with --gold' in said.text
    )
    assert "warning" not in imported(project, "question\nb\n").text


@pytest.mark.parametrize("old", [{}, {"gold": "X", "quarantine": "unsure"}])
def test_appending_never_skips_a_gold_that_the_split_lacks(project, old):
    project.lane(oracle=SHOUTING_ORACLE, **WORDS).split([{"id": "mine", "input": "b", **old}], "new")
    said = imported(project, "input,gold\nb,B\n", "--append")
    assert said.code == 2 and 'has gold "B" here' in said.text


def test_appending_again_skips_a_row_that_was_quarantined_since(labelled):
    labelled.split([{"id": "mine", "input": "b", "gold": "X", "quarantine": "unsure"}], "new")
    assert "already has" in imported(labelled, "input,gold\nb,X\n", "--append").text


def test_what_a_check_would_fail_is_told_on_import(labelled):
    said = imported(labelled, "id,input,gold\n1,a,A\n2,b,B\n3,b,B\n")
    assert "Kept 1 row with the input of an earlier case" in said.text
    assert "Split dev already has 1 input" in said.text


def test_a_dry_run_of_sealing_foresees_a_disputed_gold_and_a_taken_name(project):
    project.lane(oracle=SHOUTING_ORACLE, **WORDS)
    said = imported(project, "input,gold\nb,X\n", "--seal", "--dry-run")
    assert "in.csv:2" in said.text and "Nothing can be sealed" in said.text
    taken = split(project, "import", "in.csv", "--split", "dev", "--seal", "--dry-run")
    assert taken.code == 2 and "already has an open split dev" in taken.text


def test_a_worked_solution_as_gold_names_the_flag(project):
    project.lane(contract='compare = "number"')
    assert "--gold-regex" in imported(project, "input,gold\n2,Twice 2 is 4. A: 4\n").text
