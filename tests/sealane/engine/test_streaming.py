"""A run that goes through disk, a batch at a time, gives the bytes of one that does not."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sealane.base import canonical, spool
from sealane.model import batches
from sealane.model.diff import diff_reports
from sealane.model.report import Header, Report, Row
from sealane.workers.confinement import landlock_version

SPLIT = "lanes/demo/splits/dev.jsonl"


def shrink_limits(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_BYTES", 200)
    monkeypatch.setattr(batches, "BATCH_CASES", 3)
    monkeypatch.setattr(spool, "MOST_IN_MEMORY", 100)
    monkeypatch.setattr(spool, "_BLOCK_BYTES", 90)


@pytest.fixture
def lane(project):
    project.write("app.py", "def decide(value):\n    return value\n")
    project.write("oracles/same.py", "def derive(given):\n    return [given][0]\n")
    project.write("lanes/demo/contract.md", "It gives its input back.\n")
    project.write(
        "lanes/demo/lane.toml",
        'format = 1\ndecider.python = "app:decide"\noracle.python = "oracles.same:derive"\nsplits.dev = {}\n',
    )
    values = [10**30, 1.0, 1e-7, "é\u2028", {"b": 1, "a": [None]}, False, "", *range(13)]
    rows = [{"id": f"c{n * 7 % 20}", "input": value, "tags": ["t"]} for n, value in enumerate(values)]
    project.write(SPLIT, "".join(json.dumps(row) + "\n\n" for row in rows))
    return project


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_spooled_run_reproduces_the_pin(lane, monkeypatch, encoding):
    assert lane.sealane("pin", "--reason", "first").code == 0
    for name, kind in ((SPLIT, encoding), ("reports/demo.jsonl", "utf-8")):
        path = lane.root / name
        path.write_bytes(path.read_bytes().decode().replace("\n", "\r\n").encode(kind))
    shrink_limits(monkeypatch)
    assert lane.sealane("verify").code == 0
    assert lane.sealane("diff", "demo", "--exit-code").code == 0
    assert "(unchanged)" in lane.sealane("pin", "--reason", "again").text


@pytest.mark.parametrize(
    ("row", "code", "message"),
    [
        ('{"id": "c0", "input": 99}', 3, 'dev.jsonl:41: case "c0" has a duplicate id, first used on line 1'),
        ('{"id": "z", "input": 1, "gold": 2}', 3, 'dev.jsonl:41: case "z": gold is 2'),
        ('{"id": "z"', 2, "dev.jsonl:41: the line is not one valid JSON value"),
    ],
)
def test_a_fault_in_a_later_block_is_found_on_its_line(lane, monkeypatch, row, code, message):
    shrink_limits(monkeypatch)
    lane.write(SPLIT, (lane.root / SPLIT).read_text() + row + "\n")
    outcome = lane.sealane("run")
    assert (outcome.code, message in outcome.text) == (code, True), outcome.text


def test_secret_bytes_never_reach_the_disk(monkeypatch):
    shrink_limits(monkeypatch)
    monkeypatch.setattr(spool.tempfile, "TemporaryFile", lambda **_: pytest.fail("a file was made"))
    secret = spool.Spool(secret=True)
    secret.append(b"x" * 1000)
    assert b"".join(secret.blocks()) == b"x" * 1000
    with pytest.raises(pytest.fail.Exception):
        spool.Spool().append(b"x" * 1000)


ANSWERS = st.dictionaries(
    st.tuples(st.sampled_from("ab"), st.text("xyé", max_size=2)), st.sampled_from([1, 1.0, 2])
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(ANSWERS, ANSWERS)
def test_a_diff_of_streams_finds_every_changed_case(old, new):
    def report(answers):
        header = canonical.dump_lines([Header(1, "demo", {}, [], {}, {})])
        rows = [Row(*key, 0, "correct", answer=answer) for key, answer in sorted(answers.items())]
        return Report(header + canonical.dump_lines(rows))

    found = {
        (change.split, change.id): repr([row and row.answer for row in (change.before, change.after)])
        for change in diff_reports(report(old), report(new)).cases
    }
    pairs = {key: [old.get(key), new.get(key)] for key in old.keys() | new.keys()}
    assert found == {key: repr(pair) for key, pair in pairs.items() if repr(pair[0]) != repr(pair[1])}


def test_lanes_side_by_side_keep_their_order_and_their_own_verdicts(lane):
    for name in "abcde":
        for part in ("lane.toml", "contract.md", "splits/dev.jsonl"):
            lane.write(f"lanes/{name}/{part}", (lane.root / "lanes/demo" / part).read_text())
    lane.write("other.py", "def decide(value):\n    return 7\n")
    lane.write("lanes/c/lane.toml", (lane.root / "lanes/c/lane.toml").read_text().replace("app:", "other:"))
    together, in_turn = (json.loads(lane.sealane("run", "--json", "--jobs", jobs).out) for jobs in "31")
    facts = [
        [(one["lane"], one["status"], one["sha256"]) for one in run["lanes"]] for run in (together, in_turn)
    ]
    assert facts[0] == facts[1]
    assert [name for name, status, _ in facts[0] if status != "passed"] == ["c"]


@pytest.mark.skipif(not landlock_version(), reason="needs Landlock")
def test_lanes_side_by_side_are_kept_from_all_gold_but_what_each_is_granted(project):
    peek = "def decide(x):\n    open('lanes/a/splits/dev.jsonl').close()\n    return 2 * x\n"
    for name in "abcde":
        grant = 'read = ["../a/splits/dev.jsonl"]' * (name == "b")
        project.lane(peek, name=name, decider_table=f'python = "app:decide"\n{grant}')
    lanes = project.sealane("run", "--json", "--jobs", "2").json["lanes"]
    assert [one["lane"] for one in lanes if not one["counts"]["error"]] == ["b"]


def test_the_short_way_for_plainly_right_answers_gives_the_same_rows(lane, monkeypatch):
    lane.write(SPLIT, '{"id": "a", "input": 1, "tags": ["t"]}\n{"id": "b", "input": "x"}\n')
    assert lane.sealane("pin", "--reason", "first").code == 0
    monkeypatch.setattr("sealane.engine.scoresheet._is_plainly_right", lambda *_: False)
    assert lane.sealane("verify").code == 0


def test_an_import_that_readers_share_only_in_a_later_batch_is_caught(lane, monkeypatch):
    monkeypatch.setattr("sealane.engine.context.BATCH_CASES", 2)
    lane.write(SPLIT, "".join(f'{{"id": "c{n}", "input": {n}}}\n' for n in range(5)))
    lane.write("common.py", "FACTOR = 2\n")
    for name in ("first", "second"):
        lane.write(
            f"{name}.py", f"def read({name}):\n    return {name} == 4 and __import__('com' + 'mon').FACTOR\n"
        )
    readers = 'readers.python = ["first:read", "second:read"]\n'
    lane.write("lanes/demo/lane.toml", lane.read("lanes/demo/lane.toml") + readers)
    outcome = lane.sealane("run", "--jobs", "2")
    assert (outcome.code, "common" in outcome.text) == (3, True), outcome.text
