import csv
import io

import pyarrow.parquet
import pytest
from markdown_it import MarkdownIt

from sealane.render import markdown
from support.pages import HOSTILE, Html, hostile_lane, junit, pin, rendered, run
from support.project import Project, doubling

MIXED = """
def decide(x):
    if x == 3:
        raise KeyError("lost")
    return {0: 0, 1: "2", 2: None}[x]
"""


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    return hostile_lane(Project(tmp_path_factory.mktemp("hostile")))


def csv_rows(project):
    return list(csv.DictReader(io.StringIO(rendered(project, "csv")["demo.csv"].decode("utf-8-sig"))))


def test_junit_has_one_test_for_each_case(project):
    run(project.lane(MIXED))
    suites = junit(project)
    results = {test.get("name"): [child.tag for child in test] for test in suites.iter("testcase")}
    assert results == {"c0": [], "c1": ["failure"], "c2": ["failure"], "c3": ["error"]}
    assert [suites.get(name) for name in ("tests", "failures", "errors", "skipped")] == ["4", "2", "1", "0"]
    assert "KeyError" in suites.find(".//error").get("message")


def test_a_decline_within_the_floor_is_skipped_in_junit(project):
    pin(project.lane("def decide(x):\n    return x * 2 or None\n", contract="min_coverage = 0.75"))
    suites = junit(project)
    assert [suites.get(name) for name in ("tests", "failures", "errors", "skipped")] == ["4", "0", "0", "1"]


def test_junit_holds_hostile_text_as_text(hostile):
    names = [test.get("name") for test in junit(hostile).iter("testcase")]
    assert len(names) == len(HOSTILE) and HOSTILE[0] in names
    assert r"\x00\x07\x1b[31m\r\ufffe\u202e]]>" in names


def test_markdown_holds_hostile_text_as_text(hostile):
    source = rendered(hostile, "md")["demo.md"].decode()
    html = Html(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(source))
    layout = {"h2", "h3", "p", "ul", "li", "strong", "table", "thead", "tbody", "tr", "th", "td"}
    assert {tag for tag, _ in html.tags} <= layout
    assert HOSTILE[0] in html.text and HOSTILE[-1] in html.text
    assert "a | b \\| c ↵ ↵ # heading `code` **bold** [link](x.html)" in html.text
    assert "\x1b" not in source and "@name" not in source and "www.example" not in source


def test_markdown_stays_short_and_says_what_it_left_out(project):
    run(project.lane("def decide(x):\n    return 'no' * 5000\n", cases=doubling(500)))
    source = rendered(project, "md")["demo.md"].decode()
    assert f"And {500 - markdown.MOST_ROWS} more" in source
    assert len(source) < 10_000


def test_no_csv_cell_is_a_formula(hostile):
    rows = csv_rows(hostile)
    assert len(rows) == len(HOSTILE)
    assert not [cell for row in rows for cell in row.values() if cell.lstrip().startswith(tuple("=+-@"))]
    assert "'=1+1" in {row["input"] for row in rows}


def test_csv_keeps_numbers_and_tells_types_apart(project):
    run(project.lane("def decide(x):\n    return str(x * 2)\n", cases=[{"id": "a", "input": -2, "gold": -4}]))
    (row,) = csv_rows(project)
    assert (row["gold"], row["gold_type"], row["answer"], row["answer_type"]) == (
        "-4",
        "number",
        "-4",
        "string",
    )
    assert (row["outcome"], row["lane_verdict"]) == ("wrong", "failed")


def test_parquet_holds_text_unchanged_with_the_verdict(hostile):
    table = pyarrow.parquet.read_table(io.BytesIO(rendered(hostile, "parquet")["demo.parquet"]))
    assert sorted(table["input"].to_pylist()) == sorted(HOSTILE)
    assert table.schema.metadata[b"sealane.verdict"] == b"failed"


def test_parquet_has_the_same_columns_with_mixed_answers_and_with_no_rows(project):
    project.lane(MIXED)
    empty = pyarrow.parquet.read_table(io.BytesIO(rendered(project, "parquet")["demo.parquet"]))
    run(project)
    mixed = pyarrow.parquet.read_table(io.BytesIO(rendered(project, "parquet")["demo.parquet"]))
    assert empty.num_rows == 0 and empty.schema == mixed.schema
    assert mixed["answer_type"].to_pylist() == ["number", "string", None, None]


def test_a_data_frame_keeps_each_value_as_json_gave_it(project):
    cases = [{"id": "a", "input": 2**60 + 1}, {"id": "b", "input": 0}]
    frame = run(project.lane("def decide(x):\n    return x * 2 or None\n", cases=cases)).to_dataframe()
    assert frame["answer"].tolist() == [2**61 + 2, None]
    assert frame.groupby("outcome").size().to_dict() == {"correct": 1, "declined": 1}


def test_an_unsound_run_gives_an_empty_data_frame(project):
    frame = run(project.lane(cases=[{"id": "a", "input": 1, "gold": 3}])).to_dataframe()
    assert frame.empty and {"id", "outcome", "answer"} <= set(frame.columns)
