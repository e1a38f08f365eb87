import json

from click.testing import CliRunner

from scripts.gsm8k_panel_verdicts import MODELS, main


def verdicts_on(*solutions):
    row = {
        model: {"solution": text, "is_correct": True} for model, text in zip(MODELS, solutions, strict=True)
    }
    output = CliRunner().invoke(main, ["-"], input=json.dumps(row)).stdout
    return list(json.loads(output)["verdicts"].values())


def test_a_checker_accepts_only_the_same_final_number():
    assert verdicts_on("A: 7\nA: 1,200.0", "A: 120", "1200", "A: 1200") == [True, False, False]


def test_two_missing_answers_do_not_agree():
    assert verdicts_on("", "A: x", "A: 1/0", "cut short") == [False, False, False]


def test_another_file_is_refused():
    result = CliRunner().invoke(main, ["-"], input="{}")
    assert result.exit_code == 2
    assert "line 1" in result.stderr
