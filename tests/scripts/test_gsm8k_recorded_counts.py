import json

import pytest
from click.testing import CliRunner

from scripts.gsm8k_recorded_counts import main


@pytest.mark.parametrize(
    ("last_verdict", "code", "summary"), [(False, 0, "1; 0 differ"), (True, 1, "2; 1 differ")]
)
def test_it_compares_each_outcome_with_the_published_one(tmp_path, last_verdict, code, summary):
    solutions = [("A: 3\nNo, wait.\nA: 1200", True), ("It is hard to say", False), ("A: 12", last_verdict)]
    rows = [
        {
            "question": f"Question {n}",
            "ground_truth": "So:\nA: 1,200",
            "m": {"solution": text, "is_correct": right},
        }
        for n, (text, right) in enumerate(solutions)
    ]
    (tmp_path / "solutions.jsonl").write_text("\n".join(map(json.dumps, rows)))
    result = CliRunner().invoke(main, [str(tmp_path / "solutions.jsonl")])
    assert result.exit_code == code
    assert result.output == f"m: 1 correct, 1 wrong, 1 declined, 0 error of 3; published {summary}\n"
