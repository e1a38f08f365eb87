import pytest

from sealane.cli import split_cases
from support.splits import SHOUTING_ORACLE, WORDS, rows, split

LOG = "prompt,answer,at\nb,LOGGED,1\nc,LOGGED,2\nb,LOGGED,3\na,LOGGED,4\nd,LOGGED,5\ne,LOGGED,6\n"
QUEUE = "lanes/demo/queue/live.jsonl"


def queued(project, oracle=None):
    project.lane(oracle=oracle, **WORDS).write("log.csv", LOG)
    said = split(project, "import", "log.csv", "--split", "live", "--queue")
    assert said.code == 0 and "Queued 4 inputs" in said.out
    return project


def test_a_queue_is_outside_the_splits_and_holds_no_logged_answer(project):
    assert "LOGGED" not in queued(project).read(QUEUE)
    assert project.sealane("run", "--json").lane["counts"]["n"] == 1
    assert "Queued 0 inputs" in split(project, "import", "log.csv", "--split", "live", "--queue").out


def test_labelling_stops_and_resumes(project):
    first = split(queued(project), "label", stdin="B\n:skip\n")
    assert first.code == 0 and "still has 3 inputs" in first.out and "LOGGED" not in first.text
    assert split(project, "label", stdin="::C\n:drop\n:decline rude\n").code == 0
    found = [(row["input"], row.get("gold"), row.get("decline")) for row in rows(project, "live")]
    assert found == [("b", "B", None), ("c", ":C", None), ("e", None, "rude")]
    assert not (project.root / QUEUE).exists()


def test_a_label_that_was_written_before_a_kill_is_not_asked_for_again(project):
    before = queued(project).read(QUEUE)
    split(project, "label", stdin="B\n")
    project.write(QUEUE, before)
    assert "1 of 3" in split(project, "label", stdin=":quit\n").out


def test_the_oracle_proposes_and_a_disputed_gold_stops_piped_labels(project):
    said = split(queued(project, SHOUTING_ORACLE), "label", stdin="\nwrong\nD\n")
    assert said.code == 2 and "disputes" in said.text
    assert [row["gold"] for row in rows(project, "live")] == ["B"]


@pytest.mark.parametrize(
    ("header", "message"), [('{"format": 2}', "Upgrade sealane"), ("junk", "not a file that")]
)
def test_a_newer_or_damaged_queue_is_refused(project, header, message):
    queued(project).write(QUEUE, header + "\n")
    assert message in split(project, "label").text


def test_labels_that_windows_saved_keep_no_byte_order_mark(project):
    split(queued(project), "label", stdin="\ufeffB\r\nC\r\n")
    assert [row["gold"] for row in rows(project, "live")] == ["B", "C"]


@pytest.mark.parametrize("command", ["add", "label"])
def test_a_piped_line_has_a_limit(project, monkeypatch, command):
    monkeypatch.setattr(split_cases, "MAX_LINE_BYTES", 10)
    said = split(queued(project), command, "--split", "live", stdin="x" * 11 + "\nX\n")
    assert said.code == 2 and "longer than the limit" in said.err
    assert not (project.root / "lanes/demo/splits/live.jsonl").exists()
