import json

import pytest

from sealane.base import jsonl as module
from sealane.model.cases import parse_cases

GOOD = '{"id": "a", "input": 1}'


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "b", "input": 1', "not one valid JSON"),
        (GOOD + GOOD, "not one valid JSON"),
        ('{"id": "b", "input": 1, "gold": 1, "gold": 2}', "'gold' appears twice"),
        ('{"id": "b", "input": NaN}', "not one valid JSON"),
        ('{"id": "b", "input": ' + "[" * 5000 + "]" * 5000 + "}", "nested more than"),
        ("[1]", "a case is an object"),
        ('{"input": 1}', '"id" must be'),
        ('{"id": "b"}', 'has no "input"'),
        ('{"id": "b", "input": 1, "gold": 1, "decline": true}', "not both"),
        ('{"id": "b", "input": 1, "decline": 1}', "a reason, or true"),
        ('{"id": "b", "input": 1, "tags": "x"}', "list of strings"),
        ('{"id": "b", "input": 1, "expect": "x"}', "must be an object"),
        ('{"id": "b", "input": 1, "quarantine": true}', "give the reason"),
    ],
    ids=lambda value: value[:50],
)
def test_a_bad_row_is_named_by_file_and_line(line, cause):
    cases, problems = parse_cases(f"{GOOD}\n{line}\n{GOOD}\n".encode(), "dev.jsonl")
    assert len(cases) == 2 and len(problems) == 1
    assert problems[0].startswith("dev.jsonl:2: ") and cause in problems[0]


def test_lines_keep_their_numbers_across_chunks_and_blank_lines(monkeypatch):
    monkeypatch.setattr(module, "_CHUNK_BYTES", 40)
    lines = [
        "" if n % 7 == 0 else json.dumps({"id": n, "input": "\u2028"}, ensure_ascii=False)
        for n in range(1, 60)
    ]
    cases, problems = parse_cases("\r\n".join(lines).encode("utf-16"), "f")
    assert not problems and [case.line for case in cases] == [n for n in range(1, 60) if n % 7]
    assert all(case.id == str(case.line) for case in cases)


def test_a_line_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(module, "MAX_LINE_BYTES", 10)
    assert "longer than the limit" in parse_cases(GOOD.encode(), "f")[1][0]


def test_a_case_keeps_every_key():
    row = {"id": "a", "input": None, "gold": None, "tags": ["t"], "expect": {"status": "ask"}, "setup": [1]}
    assert parse_cases(json.dumps(row).encode(), "f")[0][0].as_dict() == row
