import json
from pathlib import Path

import pytest

from serving.curriculum.rows import Row, read_ratified_rows
from serving.curriculum.subjects import Curricula
from serving.data_files import DataError

SAMPLE = Path(__file__).parents[2] / "formats" / "v1" / "curriculum.jsonl"
SAMPLE_ROWS = [
    Row("w-1", "warm front", "brings", "drizzle", negated=False),
    Row("2", "high pressure", "brings", "drizzle", negated=True),
]
GOOD = {"chain_id": "1", "subject": "a", "connective": "causes", "object": "b", "review_status": "reviewed"}


def second_row(**changes):
    return json.dumps({**GOOD, "chain_id": "2", **changes})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\n \n"])
def test_the_stored_format_opens_however_it_was_saved(tmp_path, encoding, line_end):
    path = tmp_path / "weather.jsonl"
    path.write_bytes(SAMPLE.read_text().replace("\n", line_end).encode(encoding))
    assert read_ratified_rows(path) == SAMPLE_ROWS


@pytest.mark.parametrize("status", ["draft", "Reviewed", "reviewed ", "unreviewed", ""])
def test_only_reviewed_is_ratified(tmp_path, status):
    path = tmp_path / "s.jsonl"
    path.write_text(second_row(review_status=status))
    assert read_ratified_rows(path) == []


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"chain_id": "2",', "not valid JSON"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        ('["a", "causes", "b"]', "must be a JSON object"),
        ('{"chain_id": "2", "subject": "a"}', "no connective, object, review_status"),
        (second_row(negated="true"), "true or false, without quotes"),
        (second_row(negated=1, review_status="draft"), "true or false"),
        (second_row(negated=None), "true or false"),
        (second_row(chain_id=1), "also on line 1"),
        (second_row(chain_id=True), "chain_id is true"),
        (second_row(subject=" _ "), "at least one word"),
        (second_row(object=7), "object is 7"),
        (second_row(review_status=True), "review_status is true"),
        (second_row(weight=float("nan")), "NaN"),
        (second_row(negated=True)[:-1] + ', "negated": false}', "'negated' appears twice"),
    ],
)
def test_a_malformed_row_names_its_file_line_and_cause(tmp_path, line, cause):
    (tmp_path / "s.jsonl").write_text(f"{json.dumps(GOOD)}\n\n{line}\n")
    with pytest.raises(DataError, match=rf"s\.jsonl:3: .*{cause}"):
        Curricula(tmp_path)


def test_editors_files_are_not_subjects_and_a_missing_folder_is_an_error(tmp_path):
    for name in ("._s.jsonl", "s.jsonl.bak"):
        (tmp_path / name).write_text("junk")
    assert Curricula(tmp_path).subjects == []
    with pytest.raises(DataError, match="cannot read the curricula"):
        Curricula(tmp_path / "absent")
