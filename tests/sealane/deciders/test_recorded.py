"""The `recorded` decider."""

import json

import pytest

from sealane.base.errors import InputError
from sealane.model.replies import Failure
from support.remote import lane_of, results, run


def recorded(project, content, keys="", name="out.csv", **lane):
    if isinstance(content, list):
        name, content = "out.jsonl", "".join(json.dumps(row) + "\n" for row in content)
    project.write(f"lanes/demo/{name}", content)
    return lane_of(
        project, f'recorded = {{ path = "{name}", {keys} }}' if keys else f'recorded = "{name}"', **lane
    )


def one(lane, value="q", **setting):
    return results(lane, [value], ["a"], **setting)[0]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "json", "jsonl", "parquet"])
@pytest.mark.parametrize("join", ["id", "question"])
def test_every_format_joins_by_id_or_input(project, suffix, join):
    import pandas as pd

    lane = recorded(project, "", name=f"out.{suffix}")
    keys = [f"c{n}" if join == "id" else n for n in (3, 2, 1, 0, 7)]
    frame, path = pd.DataFrame({join: keys, "Prediction": [6, 4, 2, 0, 1]}), lane.folder / f"out.{suffix}"
    if suffix in ("json", "jsonl"):
        frame.to_json(path, orient="records", lines=suffix == "jsonl")
    elif suffix in ("csv", "tsv"):
        frame.to_csv(path, index=False, sep="," if suffix == "csv" else "\t")
    else:
        (frame.to_excel if suffix == "xlsx" else frame.to_parquet)(path, index=False)
    assert run(lane).counts.correct == 4


def test_a_missing_row_is_an_error_and_a_changed_output_moves_the_pin(project):
    recorded(project, "id,output\nc0,0\nc1,2\nc2,4\nc3,6\n")
    assert project.sealane("pin", "--reason", "first").code == 0
    project.write("lanes/demo/out.csv", "id,output\nc0,0\nc1,3\nc2,4\n")
    assert project.sealane("verify").code == 1
    assert project.outcomes() == {"c0": "correct", "c1": "wrong", "c2": "correct", "c3": "error"}


@pytest.mark.parametrize(
    ("header", "taken"),
    [
        ("answer,output", "2"),
        ("gold,answer", "2"),
        ("answer,response_time", "1"),
        ("correct_answer,answer", "2"),
        ("Model Answer,answer", "1"),
    ],
)
def test_the_output_column_is_guessed(project, header, taken):
    assert one(recorded(project, f"id,{header}\na,1,2\n")) == {"answer": taken}


@pytest.mark.parametrize(
    "header", ["gold,expected", "label,note", "answer,gpt_output", "answer,llmAnswer", "output,response"]
)
def test_a_doubtful_output_column_must_be_named(project, header):
    with pytest.raises(InputError, match="not certain which column"):
        one(recorded(project, f"id,{header}\na,1,2\n"))


def test_a_nested_output_beside_an_answer_must_be_named(project):
    rows = [{"id": "a", "answer": 1, "run": {"output": 2, "p": 0.5}}]
    with pytest.raises(InputError, match="not certain which column"):
        one(recorded(project, rows))
    assert one(recorded(project, rows, 'answer = "run.output", confidence = "run.p"')) == {
        "answer": 2,
        "confidence": 0.5,
    }


@pytest.mark.parametrize(
    ("content", "keys", "expected"),
    [
        ("id,output\na,007\na,007\n", "", {"answer": "007"}),
        ("id,output\na,1\na,2\n", "", "out.csv:3 give this case different outputs"),
        ([{"id": "a", "output": 1}, {"id": "a", "output": True}], "", "different outputs"),
        ("input,output\nq,1\nq,\n", "", "different outputs"),
        ("id,output\na,\n", "", "null or empty"),
        ("id,output\na,\n", 'null = "decline"', {"decline": True}),
        ([{"id": "a", "output": None}], "", "null or empty"),
        ([{"id": "a"}, {"id": "b", "output": 1}], 'null = "decline"', "missing"),
        ("id,output\nb,1\n", 'null = "decline", missing = "decline"', "no row with this id"),
        ([{"id": "a", "output": {"decline": "unsure"}}], "", {"decline": "unsure"}),
        ("id,output,decline\na,,unsure\n", "", {"decline": "unsure"}),
        ("id,output,decline\na,1,unsure\n", "", "both an answer and a decline"),
        ("id,gold,decline,output\na,,unsure,\n", "", "null or empty"),
        ("id,output,skip\na,1,TRUE\n", 'decline = "skip"', {"decline": True}),
        ("id,output,skip\na,1,false\n", 'decline = "skip"', {"answer": "1"}),
        ("id,output,confidence\na,1,93.5%\n", "", {"answer": "1", "confidence": 0.935}),
        ("id;output;confidence\na;1;0,25\n", "", {"answer": "1", "confidence": 0.25}),
        ("id,output,p\na,1,N/A\n", 'confidence = "p"', "out.csv:2: the reply has no number"),
        ("id,output,confidence\na,1,high\n", "", {"answer": "1"}),
        ("id,output,confidence\na,1,\n", "", {"answer": "1"}),
        ("id,input,output\na,an older question,1\n", "", "another input"),
        ("id,input,output\na,an older question,1\n", 'id = "id"', {"answer": "1"}),
        ("id,prompt,output\na,Please answer q,1\n", "", {"answer": "1"}),
        ("id,input,output\na,other,1\nb, q ,2\n", "", {"answer": "2"}),
        ("a,1\n", 'columns = ["id", "output"]', {"answer": "1"}),
    ],
)
def test_reading_a_row(project, content, keys, expected):
    result = one(recorded(project, content, keys))
    if isinstance(expected, str):
        assert isinstance(result, Failure)
        assert expected in result.message
    else:
        assert result == expected


def test_inputs_keep_their_types_where_the_file_has_types(project):
    lane = recorded(project, [{"input": 1, "output": "number"}, {"input": "1", "output": "text"}])
    assert results(lane, ["1", 1]) == [{"answer": "text"}, {"answer": "number"}]
    assert one(recorded(project, 'input,output\n"{""b"": 1, ""a"": 2}",x\n'), {"a": 2, "b": 1}) == {
        "answer": "x"
    }


def test_one_id_cannot_answer_for_two_inputs(project):
    lane = recorded(
        project, "id,output\na,2\n", cases=[{"id": "a", "input": 1, "gold": 2}], more="[splits.test]"
    )
    project.split([{"id": "a", "input": "one", "gold": 2}], "test")
    assert "two splits" in run(lane).sidecar.notes["test"]["a"]


def test_faults_of_the_whole_file(project):
    with pytest.raises(InputError, match="does not exist"):
        one(lane_of(project, 'recorded = "none.csv"'))
    with pytest.raises(InputError, match="no column of ids or inputs"):
        one(recorded(project, "key,output\na,1\n"))
    with pytest.raises(InputError, match=r"recorded\.records"):
        one(recorded(project, '{"x": [{"id": 1}], "y": [{"id": 2}]}', name="out.json"))
    with pytest.raises(InputError, match="joined by id"):
        results(recorded(project, "id,output\na,1\n"), ["q"])


def test_a_sealed_case_is_not_quoted(project):
    assert "private" not in one(recorded(project, "id,input,output\na,private,1\n"), secret=True).message
