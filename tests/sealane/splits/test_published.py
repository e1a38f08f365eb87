"""Importing data sets in the shapes that people publish."""

import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sealane.base import patterns
from support.splits import WORDS, lane_files, rows, split

OPTIONS = "question,A,B,answer\nWhich is true?,Ice is cold,Ice is hot,A\nWhich is true?,Fire is hot,Fire is cold,{}\n"


@pytest.fixture
def lane(project):
    return project.lane(oracle=None, **WORDS)


def imported(project, files, *flags):
    for name, content in files.items():
        project.write(name, content if isinstance(content, bytes) else content.encode())
    return split(project, "import", *(flags if "--split" in flags else (*files, "--split", "new", *flags)))


def cases(project):
    return [(row["input"], row.get("gold", "declines")) for row in rows(project, "new")]


@pytest.mark.parametrize("second", ["A", "B"])
def test_rows_that_differ_in_their_options_are_not_repeats(lane, second):
    before, files = lane_files(lane), {"in.csv": OPTIONS.format(second)}
    said = imported(lane, files)
    assert said.code == 2 and lane_files(lane) == before
    assert "--input question --input A --input B" in said.text and "remove" not in said.text
    assert imported(lane, files, "--input", "question", "--input", "A", "--input", "B").code == 0
    assert [given["A"] for given, _ in cases(lane)] == ["Ice is cold", "Fire is hot"]


def test_options_that_the_input_leaves_out_are_pointed_out(lane):
    said = imported(lane, {"in.jsonl": '{"question": "Which?", "choices": ["x", "y"], "answer": 0}'})
    assert said.code == 0 and "--input question --input choices" in said.err


def test_a_description_makes_no_other_question_and_a_flag_says_that_no_column_does(lane):
    assert imported(lane, {"in.csv": "input,gold,Description\na,A,one\na,A,two\n"}).code == 0
    files = {"in.csv": "id,input,gold,day\n1,a,A,Monday\n2,a,A,Friday\n"}
    assert "--input input --input day" in imported(lane, files, "--replace").err
    assert imported(lane, files, "--replace", "--drop-duplicates").code == 0 and cases(lane) == [("a", "A")]
    assert imported(lane, {"in.csv": OPTIONS.format("B")}, "--replace", "--drop-duplicates").code == 2


def test_an_input_object_keeps_every_key_as_the_file_has_it(lane):
    pq.write_table(
        pa.table({"q": ["d"], "c": pa.array([None], pa.string()), "gold": ["x"]}), lane.root / "c.parquet"
    )
    lines = '{"q": "b", "c": null, "gold": "x"}\n{"q": "c", "c": [], "gold": "x"}\n'
    imported(
        lane, {"a.csv": "q,c,gold\na,,x\n", "b.jsonl": lines}, "c.parquet", "--input", "q", "--input", "c"
    )
    assert [given for given, _ in cases(lane)] == [
        {"q": q, "c": c} for q, c in zip("abcd", ["", None, [], None], strict=True)
    ]


def test_two_inputs_with_one_last_name_are_both_kept(lane):
    imported(
        lane,
        {"in.jsonl": '{"a": {"text": 1}, "b": {"text": 2}, "gold": 3}'},
        "--input",
        "a.text",
        "--input",
        "b.text",
    )
    assert cases(lane) == [({"a.text": 1, "b.text": 2}, 3)]


@pytest.mark.parametrize("empty", ["", [], None])
def test_the_rules_for_empty_values_hold_in_json(lane, empty):
    given = [{"input": "a", "gold": empty}, {"input": empty, "gold": "x"}, {"input": 0, "gold": False}]
    files = {"in.jsonl": "\n".join(map(json.dumps, given))}
    said = imported(lane, files)
    assert said.code == 2 and "--empty-gold" in said.text and "--empty-input" in said.text
    imported(lane, files, "--empty-gold", "decline", "--empty-input", "skip")
    assert cases(lane) == [("a", "declines"), (0, False)]
    imported(lane, files, "--empty-gold", "keep", "--empty-input", "keep", "--replace")
    assert cases(lane) == [("a", empty), (empty, "x"), (0, False)]


def test_a_folder_gives_each_table_with_its_name_as_a_tag(lane):
    files = {
        "set/law.csv": "question,answer,tags\nb,B,hard\n",
        "set/more/art.jsonl.gz": gzip.compress(
            b'{"prompt": "c", "label": "C"}\n{"prompt": "b", "label": "B"}'
        ),
        "set/README.md": "About",
        "set/.hidden.csv": "junk",
    }
    said = imported(lane, files, "set", "--split", "new")
    assert "README.md" in said.out and "set/more/art.jsonl.gz:2, which repeats set/law.csv:2" in said.out
    assert [(row["input"], row["tags"]) for row in rows(lane, "new")] == [
        ("b", ["hard", "law"]),
        ("c", ["art"]),
    ]


def test_a_glob_tells_files_of_one_name_apart_and_a_bad_row_names_its_file(lane):
    files = {"x/test.csv": "id,input,gold\n1,b,B\n", "y/test.csv": "id,input,gold\n1,c,C\n"}
    said = imported(lane, files, "*/test.csv", "--split", "new")
    assert (
        said.code == 2 and "y/test.csv:2: the id" in said.text and "first used at x/test.csv:2" in said.text
    )
    assert (
        "--drop id" in said.text
        and imported(lane, {}, "*/test.csv", "--split", "new", "--drop", "id").code == 0
    )
    assert [row["tags"] for row in rows(lane, "new")] == [["x/test"], ["y/test"]]
    assert "no file matches" in imported(lane, {}, "*.tsv", "--split", "other").text


def test_nested_records_take_their_paragraphs_context(lane):
    paragraphs = [
        {"context": f"About {name}.", "qas": [{"id": name, "question": "What?", "answers": [{"text": name}]}]}
        for name in ("Oder", "Po")
    ]
    flags = "--records data.*.paragraphs.*.qas --input question --input context --gold answers.0.text"
    imported(lane, {"in.json": json.dumps({"data": [{"paragraphs": paragraphs}]})}, *flags.split())
    assert cases(lane) == [
        ({"question": "What?", "context": f"About {name}."}, name) for name in ("Oder", "Po")
    ]


def test_parse_types_the_values_inside_yaml(lane):
    imported(lane, {"in.yaml": "- input: {n: 3, code: 007, ok: true}\n  gold: 4\n"}, "--parse", "input")
    assert cases(lane) == [({"n": 3, "code": "007", "ok": True}, "4")]


@pytest.mark.parametrize("header", ["__expected", "__EXPECTED1"])
def test_promptfoo_csv_gives_its_equalities_and_lists_the_rest(lane, header):
    text = f"text,{header},__description\nhi,icontains:bonjour,\nb,equals: B,plain\n"
    text += "c,Note: C,\nd,not-equals:x,\ne,is-json,\nf,,\n"
    said = imported(lane, {"in.csv": text})
    assert cases(lane) == [("b", "B"), ("c", "Note: C")]
    assert "Not imported: 4" in said.err and 'in.csv:2: it asserts "icontains"' in said.err


PROMPTFOO = """
prompts: ["To {{language}}: {{text}}"]
providers: [{id: echo}]
defaultTest:
  vars: {language: French}
  assert: [{type: latency, threshold: 500}]
tests:
  - {vars: {text: "no"}, assert: [{type: equals, value: non}]}
  - {vars: {text: one, language: Dutch, wanted: een}, assert: [{type: equals, value: "{{ wanted }}"}]}
  - {vars: {text: hi}, assert: [{type: icontains, value: bonjour}]}
  - {vars: {text: a}, assert: [{type: equals, value: "file://a.txt"}]}
  - {vars: {text: b}, assert: [{type: equals, value: B, transform: output.trim()}]}
  - {vars: {text: [c, d]}, assert: [{type: equals, value: C}]}
  - {vars: {text: e}, threshold: 0.5, assert: [{type: equals, value: E}]}
  - file://more.csv
scenarios: [{config: [{vars: {language: Dutch}}], tests: [{vars: {text: f}}]}]
"""


@pytest.mark.parametrize("flags", [(), ("--records", "tests")])
def test_promptfoo_yaml_gives_its_equalities_and_lists_the_rest(lane, flags):
    said = imported(lane, {"promptfooconfig.yaml": PROMPTFOO}, *flags)
    assert "file://more.csv" in said.err and "`scenarios`" in said.out
    assert cases(lane) == [
        ({"language": "French", "text": "no"}, "non"),
        ({"language": "Dutch", "text": "one"}, "een"),
    ]
    assert all(f"record {number}: " in said.err for number in range(3, 8)) and '"latency"' in said.err


def test_a_failure_between_the_two_files_leaves_no_undeclared_split(lane, monkeypatch):
    real = type(lane.root).replace

    def stop_at_the_second(staged, path):
        monkeypatch.setattr(type(lane.root), "replace", lambda *_: open("/"))  # noqa: PTH123, SIM115
        return real(staged, path)

    monkeypatch.setattr(type(lane.root), "replace", stop_at_the_second)
    assert imported(lane, {"in.csv": "input,gold\nb,B\n"}).code == 2
    monkeypatch.setattr(type(lane.root), "replace", real)
    assert "new.jsonl" in lane.sealane("run").text and lane.sealane("run").code == 2
    assert imported(lane, {"in.csv": "input,gold\nb,B\n"}).code == 0 and lane.sealane("run").code == 0


def test_a_gold_pattern_that_backtracks_names_its_row(lane, monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS", 0.05)
    said = imported(
        lane, {"in.csv": f"input,gold\nb,B=\nc,{'a' * 3000}!=\n"}, "--gold-regex", r"^(\w+\s?|\w)+=$"
    )
    assert said.code == 2 and "in.csv:3: in --gold-regex" in said.text and "in.csv:2" not in said.text


def test_lists_of_golds_name_any_of_and_are_read_from_cells_under_it(project):
    project.lane(oracle=None, **WORDS)
    assert "any_of" in imported(project, {"in.jsonl": '{"input": "b", "gold": ["B", "Bee"]}'}).err
    project.lane(oracle=None, contract='compare = { kind = "text", any_of = true }', decider=WORDS["decider"])
    said = imported(project, {"in.csv": 'input,gold\nb,"[""B""]"\n'}, "--replace")
    assert cases(project) == [("b", ["B"])] and not said.err


def test_sealing_several_files_refuses_repeats_unless_told(lane, tmp_path):
    key, files = tmp_path / "key", [tmp_path / "x.csv", tmp_path / "y.csv"]
    for path, text in zip(files, ("b,B\nc,C\n", "b,B\na,A\n"), strict=True):
        path.write_text(f"input,gold\n{text}")
    lane.sealane("holdout", "keygen", "--out", key)
    command, env = ("split", "import", *files, "--split", "h", "--seal"), {"SEALANE_KEY_FILE": str(key)}
    said = lane.sealane(*command, env=env)
    assert said.code == 2 and "y.csv:2" in said.text and "--drop-duplicates" in said.text
    assert "on 2 cases" in lane.sealane(*command, "--drop-duplicates", "--dry-run", env=env).out
    assert "Sealed 2 cases" in lane.sealane(*command, "--drop-duplicates", env=env).out


@pytest.mark.parametrize("gold", [[], [{"name": "f", "arguments": {}}]])
def test_a_list_of_tool_calls_is_a_gold_at_any_length(project, gold):
    table = 'openai = { base_url = "http://127.0.0.1:8000/v1", model = "m", tools = "{input}", answer = "tool_calls" }'
    project.lane(oracle=None, decider_table=table, **WORDS)
    said = imported(project, {"in.jsonl": json.dumps({"input": "a", "gold": gold})})
    assert (said.code, "one item" in said.text, cases(project)) == (0, False, [("a", gold)])
