import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sealane.base.errors import InputError
from sealane.tables import delimited, grid, read, table
from sealane.tables.read import read_table
from sealane.tables.table import GOLD_NAMES, Column, Layout, named_column, pick_column

CLEAN = 'id,question,answer\n007,"Café, or tea?",NA\n12345678901234567890,"Two\nlines ""here""",1e5\n'
ROWS = [
    {"id": "007", "question": "Café, or tea?", "answer": "NA"},
    {"id": "12345678901234567890", "question": 'Two\nlines "here"', "answer": "1e5"},
]


@pytest.fixture
def load(tmp_path):
    def load(content, name="cases.csv", **layout):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(tmp_path / name, Layout(**layout))

    return load


def separated(delimiter):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(csv.reader(io.StringIO(CLEAN)))
    return out.getvalue()


SAVED = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": separated("\t").encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-le"),
    "windows-1252": CLEAN.encode("cp1252"),
    "crlf": separated(","),
    "cr": separated(",").replace("\r\n", "\r"),
    "semicolons": separated(";"),
    "bars": separated("|"),
    "excel's hint": "sep=;\r\n" + separated(";"),
    "title": "Cases, from May\n\n" + CLEAN,
    "title that is a column's name": "Question,,\n" + CLEAN,
    "title as wide as the table": "Exported,by,hand\n" + separated(";"),
    "empty rows": "\n,,\n" + CLEAN.replace("NA\n", "NA\n\n , ,\n") + ",,\n\n",
    "trailing cells": CLEAN.replace("answer\n", "answer,,\n").replace("NA\n", "NA,,\n"),
    "a delimiter after each row": CLEAN.replace("NA\n", "NA,\n").replace("1e5\n", "1e5,\n"),
    "header again": CLEAN.replace("NA\n", "NA\n\ufeffid,question,answer\n"),
    "spaces after commas": CLEAN.replace(",question,", ", question, ")
    .replace(',"', ', "')
    .replace('",', '", '),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(load, form):
    assert load(SAVED[form]).rows == ROWS


def test_a_row_keeps_the_line_that_it_starts_on(load):
    assert load("Title\n\n" + CLEAN + "\nx,y,z\n").lines == [4, 5, 8]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(
        st.tuples(*[st.text('ab,;|\t"\n é0', min_size=1).filter(str.strip)] * 2), min_size=1, max_size=5
    ),
    st.sampled_from(",;\t"),
)
def test_any_cells_survive(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.mktemp("cells") / "cases.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("input", "gold"), *rows])
    assert [(row["input"], row["gold"]) for row in read_table(path).rows] == rows


def test_a_value_that_is_a_columns_name_does_not_become_the_header(load):
    assert load("q,kind\nhello,greeting\nnote,text\n").columns == ["q", "kind"]


@pytest.mark.parametrize("end", ["\r\n", "\r", "\n"])
def test_a_line_end_inside_quotes_is_kept(load, end):
    found = load(f'input,gold\r\n"one{end}two",x\r\ny,z\r\n')
    assert (found.rows[0]["input"], found.lines) == (f"one{end}two", [2, 4])


def test_one_column_may_hold_commas(load):
    assert load("question\nOne, two\nThree\n").rows == [{"question": "One, two"}, {"question": "Three"}]


def test_quotes_in_plain_tsv_are_kept(load):
    rows = load('input\tgold\n"Hi" she said\t1\n5" nail\t2\n', "a.tsv").rows
    assert [row["input"] for row in rows] == ['"Hi" she said', '5" nail']


def test_a_quoted_tsv_cell_that_may_have_swallowed_rows_is_pointed_out(load):
    text = 'input\tgold\n"open\t1\nshut"\t2\n'
    assert "--no-quotes" in load(text, "a.tsv").notes[0]
    assert len(load(text, "a.tsv", quotes=False).rows) == 2


def test_flags_settle_the_layout(load):
    assert load("a:b\nc:d\n", delimiter=":", columns=("x", "y")).rows[0] == {"x": "a", "y": "b"}
    assert load("a,a\n1,2\n", header_row=1, columns=("x", "y")).rows == [{"x": "1", "y": "2"}]
    assert load("input,gold\nq,a\n1,2\n", header_row=2).rows == [{"q": "1", "a": "2"}]
    assert load("input\nПривет\n".encode("cp1251"), encoding="cp1251").rows == [{"input": "Привет"}]
    assert load("input,gold,Note\n1,2,3\n", drop=("note",)).rows == [{"input": "1", "gold": "2"}]


def test_a_row_may_leave_off_only_columns_that_do_not_matter(load):
    assert load("input,gold,note\na,1\n").rows == [{"input": "a", "gold": "1"}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("input,gold\na,1\nb,3,5\n", r"cases.csv:3: the row has 3 cells.*decimal comma"),
        ("input,gold,note\na,1,\nb,3,5,\n", r"cases.csv:3: the row has 4 cells"),
        ("input,gold\na,1\nb\nc,2\n", r'cases.csv:3: .*stops before "gold"'),
        ("input,Gold, gold\na,1,2\n", r"cases.csv:1: columns 2 and 3 .*--columns"),
        ('input,gold\na,1\n"b,2\nc,3\n', r"cases.csv:3: a quote is not closed.*--no-quotes"),
        ('input,gold\n"a"b,1\n', r"cases.csv:2: text follows a closing quote"),
        ("input,gold\nabcdefghi\0,1\n", r"cases.csv:2: .*NUL"),
        ("input,gold\n", "no rows below its header"),
        ("", "has no rows"),
        (b"\xd0\xcf\x11\xe0rest", "old xls"),
        (b"\x1f\x8brest", "gzip"),
    ],
)
def test_what_cannot_be_read_faithfully_is_refused(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


@pytest.mark.parametrize(
    ("module", "limit"),
    [
        (read, "MAX_BYTES"),
        (delimited, "MAX_LINE_BYTES"),
        (table, "MAX_ROWS"),
        (grid, "MAX_COLUMNS"),
        (grid, "MAX_CELLS"),
    ],
)
def test_each_limit_is_enforced(load, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(InputError, match="the limit of"):
        load(CLEAN)


RECORDS = [{"input": "a", "gold": 1}, {"input": "b", "gold": 2}]
JSON_FORMS = {
    "list": json.dumps(RECORDS, indent=2),
    "lines": "\r\n\r\n".join(map(json.dumps, RECORDS)),
    "wrapped": json.dumps({"version": 1, "examples": RECORDS}, indent=1),
    "columns": '{"input": ["a", "b"], "gold": [1, 2]}',
    "split": '{"columns": ["input", "gold"], "data": [["a", 1], ["b", 2]]}',
    "pandas": '{"input": {"0": "a", "1": "b"}, "gold": {"0": 1, "1": 2}}',
}


@pytest.mark.parametrize("form", JSON_FORMS)
@pytest.mark.parametrize("name", ["a.json", "a.txt"])
def test_json_in_its_usual_shapes(load, form, name):
    assert load(JSON_FORMS[form].encode("utf-16"), name).rows == RECORDS


def test_one_json_line_is_one_row_whatever_it_holds(load):
    assert load('{"input": [{"role": "user"}], "gold": 1}', "a.jsonl").rows[0]["gold"] == 1


def test_nested_records_and_rows_that_are_lists(load):
    found = load('{"a": {"b": [["x", 1]]}}', "a.json", records="a.b", columns=("input", "gold"))
    assert found.rows == [{"input": "x", "gold": 1}]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"input": 1}\n{"input": NaN}\n7\n', r"(?s)a.jsonl:2: .*a.jsonl:3: a row is an object"),
        ("a.jsonl", '{"input": 1, "input": 2}\n', "appears twice"),
        ("a.json", '[{"input": 1},\n{"input": }]', r"a.json:2: this is not valid JSON"),
        ("a.json", "[" * 100_000, "nested more than 100"),
        ("a.json", '{"train": [{"a": 1}], "test": [{"a": 1}]}', "--records"),
    ],
    ids=range(5),
)
def test_bad_json_is_refused(load, name, content, message):
    with pytest.raises(InputError, match=message):
        load(content, name)


def test_columns_are_picked_by_name_and_path(load):
    found = load(
        '{" Answer ": 1, "a.b": 2, "a": {"b": 3, "c": ["x", "y"]}, "cell": "{\\"k\\": 4}"}', "a.jsonl"
    )
    assert pick_column(found, None, GOLD_NAMES, "--gold") == Column(" Answer ")
    paths = {"a.b": 2, "a.c[1]": "y", "A.c.-2": "x", "cell.k": 4, "a.c[*]": ["x", "y"]}
    assert {path: named_column(found, path, "--gold").get(found.rows[0]) for path in paths} == paths
    with pytest.raises(InputError, match="no row has the field"):
        named_column(found, "a.c.2", "--gold")
    with pytest.raises(InputError, match="Did you mean 'cell'"):
        named_column(found, "cel", "--gold")


def test_rows_are_counted_before_any_is_kept_where_quotes_are_text(load, monkeypatch):
    monkeypatch.setattr(delimited, "MAX_ROWS", 1)
    with pytest.raises(InputError, match="the limit of 1 rows"):
        load('input\tgold\n"a" or b\t1\nc\t2\n')
