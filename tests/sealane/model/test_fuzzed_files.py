"""Whatever a stored file holds, reading it gives a value or a clear error."""

import contextlib
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sealane.base.errors import InputError
from sealane.engine.context import LaneContext
from sealane.engine.run import make_header
from sealane.model.cases import read_cases
from sealane.model.diff import diff_reports
from sealane.model.lane import load_lane
from sealane.model.problems import score_problems
from sealane.model.registry import read_pins
from sealane.model.report import Report
from sealane.model.workspace import Workspace
from support.project import CHECKOUT

SAMPLE = CHECKOUT / "tests/formats/v1/workspace"
PIECES = [
    b"",
    b'"',
    b"\n",
    b"\0",
    b"\xff",
    b"[",
    b"{",
    b"}",
    b"=",
    b"null",
    b"nan",
    b"-1",
    b"1e999",
    b"9" * 5000,
]
PIECES += [b"[]", b"{}", b"true", b'""', b"\\ud800", b"[" * 3000, b".", b"/", b"*"]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from(PIECES)), min_size=1, max_size=3
)


def read_lane(root):
    lane = load_lane(Workspace(root), "sample")
    return LaneContext(lane).contract, make_header(lane)


def read_report(root):
    report = Report.read(root / "reports/sample.jsonl")
    original = Report.read(SAMPLE / "reports/sample.jsonl")
    return score_problems(report.header, report.by_split), diff_reports(original, report)


READERS = {
    "lanes/sample/lane.toml": read_lane,
    "lanes/sample/splits/dev.jsonl": lambda root: read_cases(root / "lanes/sample/splits/dev.jsonl"),
    "lanes/registry.toml": lambda root: read_pins(Workspace(root)),
    "reports/sample.jsonl": read_report,
}


@pytest.mark.parametrize("name", READERS)
@settings(derandomize=True, max_examples=300, deadline=None)
@given(EDITS)
def test_a_damaged_file_is_read_or_refused(name, edits):
    assert READERS[name](SAMPLE)
    data = (SAMPLE / name).read_bytes()
    for where, length, piece in edits:
        at = int(where * len(data))
        data = data[:at] + piece + data[at + length :]
    with tempfile.TemporaryDirectory() as folder:
        for path, content in {"lanes/sample/contract.md": b"", "prices.csv": b"", name: data}.items():
            Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, path).write_bytes(content)
        with contextlib.suppress(InputError):
            READERS[name](Path(folder))
