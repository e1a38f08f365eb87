import gzip
import json

import pytest

from sealane.base.errors import InputError
from sealane.model.cases import read_cases
from sealane.tables import delimited, json_rows, read
from sealane.tables.read import read_table
from sealane.tables.table import Layout, Table

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n"


@pytest.fixture
def load(tmp_path):
    def load(name, content, **layout):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(tmp_path / name, Layout(**layout))

    return load


def test_yaml_retypes_no_value(load):
    values = ["no", "007", "1.10", "0x1F", "1e5", "2024-01-02", "12:30", "true", "42"]
    found = load("a.yaml", "".join(f"- on: {value}\n" for value in values))
    assert found.rows == [{"on": value} for value in values]
    assert load("a.yml", "- {a: ~, b: 'null', c: [1, ''], d: }").rows == [
        {"a": None, "b": "null", "c": ["1", ""], "d": None}
    ]


def test_yaml_aliases_merges_and_several_documents(load):
    assert load("a.yaml", "- &x {a: 1, b: 2}\n- {b: 3, <<: *x}\n").rows[1] == {"a": "1", "b": "3"}
    assert load("a.yaml", "---\na: 1\n---\n- a: 2\n---\n").rows == [{"a": "1"}, {"a": "2"}]


def alias_chain(item, levels):
    return "- &a0 [x]\n" + "".join(f"- &a{n + 1} [{item.format(n=n)}]\n" for n in range(levels))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.yaml", "- a: 1\n  a: 2\n", 'a.yaml:2: the key "a" appears twice'),
        ("a.yaml", "- a: 1\n- a: b: c\n", "a.yaml:2: this is not valid YAML"),
        ("a.yaml", "- a: !!python/name:os.system x\n", "the tag"),
        ("a.yaml", "- &a [*a]\n", "names no finished value"),
        ("a.yaml", "[" * 150 + "]" * 150, "nested more than 100"),
        ("a.yaml", alias_chain("*a{n}", 200), "nested more than 100"),
        ("a.yaml", alias_chain("*a{n}, *a{n}", 40), "aliases expand past the limit"),
        ("a.yaml", "# nothing\n", "has no rows"),
        ("a.jsonl", '{"a": 1, "hint": NaN}\n', "a.jsonl:1: .*NaN and Infinity"),
        ("a.json", '[{"a": 1},\n{"a": -Infinity}]', "a.json:2: .*NaN and Infinity"),
        ("a.jsonl", '{"a": 1}\n# later\n', "a.jsonl:2: .*no comments"),
        ("a.jsonl", '{"a": 1} // why\n{"a": 2}\n', "a.jsonl:1: .*no comments"),
        ("a.json", '[\n/* why */ {"a": 1}]', "a.json:2: .*no comments"),
        ("a.jsonl", "{'a': 1}\n", "double quotes"),
        ("a.jsonl", '{"a": True}\n', "as Python does"),
        ("a.csv", "input,gold\na,1\n# later\n", "a.csv:3: .*comment"),
        ("a.json", '```json\n[{"a": 1}]\n```\n', "code fence"),
        ("a.csv", "```csv\ninput\na\n```\n", "code fence"),
        ("a.parquet", POINTER, "Git LFS pointer"),
        ("a.csv.gz", gzip.compress(b"input\na\n", mtime=0)[:-5], "not a whole gzip file"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_error_names_its_cause(load, name, content, message):
    with pytest.raises(InputError, match=message):
        load(name, content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps([{"id": "a", "input": 1}]), "one JSON array"),
        (json.dumps([{"id": "a", "input": 1}], indent=2), r"^[^\n]*one JSON array[^\n]*$"),
        ('```\n{"id": "a", "input": 1}\n```\n', "code fence"),
        (POINTER, "Git LFS pointer"),
    ],
)
def test_an_error_in_a_split_names_its_cause(tmp_path, content, message):
    (tmp_path / "dev.jsonl").write_text(content)
    with pytest.raises(InputError, match=message):
        read_cases(tmp_path / "dev.jsonl")


def test_gzip_is_unpacked_up_to_the_limit(load, monkeypatch):
    packed = gzip.compress(b"- input: " + b"a" * 500)
    assert load("a.YAML.gz", packed).rows == [{"input": "a" * 500}]
    monkeypatch.setattr(read, "MAX_BYTES", 400)
    with pytest.raises(InputError, match="expands to more than the limit"):
        load("a.yaml.gz", packed)


@pytest.mark.parametrize(
    ("module", "name", "header", "row"),
    [(delimited, "a.csv", "input\n", "a\n\n"), (json_rows, "a.jsonl", "", '{"a": 1}\n\n')],
)
def test_too_many_rows_are_refused_before_any_is_kept(load, monkeypatch, module, name, header, row):
    monkeypatch.setattr(module, "MAX_ROWS", 3)
    assert len(load(name, header + row * 3).rows) == 3
    monkeypatch.delattr(Table, "add")
    with pytest.raises(InputError, match="limit of 3 rows"):
        load(name, header + row * 4)


GROUPS = {
    "version": 2,
    "data": [
        {
            "id": "g",
            "unit": "m",
            "parts": [{"unit": "cm", "qas": [{"q": 1}, {"q": 2, "unit": None}]}, {"qas": [{"q": 3}]}],
        },
        {"parts": [{"unit": "km"}]},
    ],
}


@pytest.mark.parametrize("path", ["data.*.parts.*.qas", "$.data[*].parts[*].qas[*]"])
def test_a_row_takes_what_it_lacks_from_the_nearest_object(load, path):
    found = load("a.json", json.dumps(GROUPS), records=path)
    assert found.rows == [{"q": 1, "unit": "cm"}, {"q": 2, "unit": None}, {"q": 3, "unit": "m"}]
    assert "Passed over 1 place" in found.notes[0]


def test_a_groups_id_and_what_all_rows_share_are_taken_only_by_name(load):
    found = load("a.json", json.dumps(GROUPS), records="data.*.parts.*.qas", named=("id", "version"))
    assert found.rows[0] == {"q": 1, "unit": "cm", "id": "g", "version": 2}


def test_a_star_runs_over_objects_and_a_path_over_each_line(load):
    assert load("a.json", '{"7": {"q": 1}, "8": {"q": 2}}', records="*").rows == [{"q": 1}, {"q": 2}]
    lines = '{"c": "x", "qas": [{"q": 1}]}\n{"c": "y", "qas": [{"q": 2}]}\n'
    assert load("a.jsonl", lines, records="qas").rows == [{"q": 1, "c": "x"}, {"q": 2, "c": "y"}]
    with pytest.raises(InputError, match="start the path with"):
        load("a.json", '[{"qas": [{"q": 1}]}]', records="qas")
