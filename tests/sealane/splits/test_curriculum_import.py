import json

import pytest

from support.splits import split


@pytest.fixture
def teach(project):
    project.lane(contract='data = ["subjects/*.jsonl"]')

    def teach(content, *flags):
        project.write("t.txt", content)
        return split(project, "curriculum", "t.txt", "--lane", "demo", "--subject", "s", *flags)

    return teach


def taught(project, *keys):
    return [tuple(map(json.loads(line).get, keys)) for line in project.read("subjects/s.jsonl").splitlines()]


@pytest.mark.parametrize(
    ("content", "flags"),
    [
        ("007\tcauses\tb\nhead\tcauses\tc\n", []),
        ("Object,Subject,Predicate\nb, 007,causes\nc,head,causes\n", []),
        ("x,y,z\n007,causes,b\nhead,causes,c\n", ["--head", "x", "--relation", "y", "--tail", "z"]),
        ("s,p,o\n007,causes,b\nhead,causes,c\n", []),
        ('[["007", "causes", "b"], ["head", "causes", "c"]]', []),
        (
            '{"head": "007", "relation": "causes", "tail": "b"}\n{"head": "head", "relation": "causes", "tail": "c"}',
            [],
        ),
    ],
)
def test_no_triple_is_lost_as_a_header_and_no_header_is_taught(project, teach, content, flags):
    assert teach(content, *flags).code == 0
    assert taught(project, "subject", "connective", "object") == [
        ("007", "causes", "b"),
        ("head", "causes", "c"),
    ]


def test_ratifying_leaves_a_rows_own_status_alone(project, teach):
    said = teach("id,subject,verb,object,status,negated\n1,a,v,b,rejected,\n2,a,v,c,,yes\n", "--ratify")
    assert '1 "rejected"' in said.text
    assert taught(project, "chain_id", "review_status", "negated") == [
        ("1", "rejected", None),
        ("2", "reviewed", True),
    ]


def test_appending_skips_repeats_and_reports_contradictions(project, teach):
    teach("a,v,b\n")
    assert "Skipped 1 repeated" in teach("A,v,b\na,v,c\n", "--append").text
    assert "both taught and negated" in teach("a,v,b\n", "--append", "--negated").text
    assert "Edit its status there" in teach("a,v,b\n", "--append", "--ratify").text
    assert len(set(taught(project, "chain_id"))) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,v,b\nc,_,d\n", "t.txt:2: the connective"),
        ("a,v,b\nc,v\nd,v,e\n", "t.txt:2: the row has 2 cells"),
        ("id,head,verb,tail\n1,a,v,b\n1,a,v,c\n", 't.txt:3: the id "1"'),
        ("head,verb,tail,negated\na,v,b,perhaps\n", "t.txt:2: negated"),
    ],
)
def test_a_bad_row_imports_nothing(project, teach, content, message):
    said = teach(content)
    assert said.code == 2 and message in said.text and not (project.root / "subjects/s.jsonl").exists()
