import subprocess
import sys

import pytest

import sealane


def test_a_lane_runs_and_verifies_from_python(project):
    project.lane()
    result = sealane.run_lane("demo", workspace=project.root)
    assert result and result.counts == {"n": 4, "correct": 4, "wrong": 0, "declined": 0, "error": 0}
    assert [row["answer"] for row in result.cases()] == [0, 2, 4, 6]
    assert "no pin" in repr(sealane.verify_lane("demo", workspace=str(project.root)))
    project.sealane("pin", "--reason", "first")
    assert sealane.verify_lane("demo", workspace=project.root).sha256 == result.sha256


def test_a_failed_lane_is_false(project):
    result = sealane.run_lane("demo", project.lane("def decide(x):\n    return -1\n").root)
    assert not result and (result.status, result.reasons) == ("failed", ["4 wrong answers"])


def test_bad_input_raises(project):
    with pytest.raises(sealane.SealaneError, match="Did you mean 'demo'"):
        sealane.run_lane("dmeo", project.lane().root)


def test_importing_the_contract_loads_nothing_else_of_ours():
    code = "import sys, sealane.verified; print(sorted(m for m in sys.modules if m.startswith('sealane')))"
    assert (
        subprocess.check_output([sys.executable, "-c", code], text=True)
        == "['sealane', 'sealane.verified']\n"
    )
