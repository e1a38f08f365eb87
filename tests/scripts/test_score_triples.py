import pytest

from scripts import score_triples


def test_a_new_subject_is_scored_through_the_runner(tmp_path, capsys):
    true, false = tmp_path / "true.tsv", tmp_path / "false.tsv"
    true.write_text("tug_boat\tpushes\tbarge\r\nbarge\tcarries_away\tgravel\r\n\r\ncrane\tlifts\tgravel\r\n")
    false.write_text("barge\tpushes\ttug_boat\n")
    assert score_triples.main([str(true), "--negated", str(false)]) == 0
    assert "n=11 correct=11 wrong=0 declined=0 error=0" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("text", "message"), [("a\tb\tc\na b c\n", "t.tsv:2: expected"), ("\n", "no triples")]
)
def test_bad_input_is_named(tmp_path, capsys, text, message):
    (tmp_path / "t.tsv").write_text(text)
    assert score_triples.main([str(tmp_path / "t.tsv")]) == 2
    assert message in capsys.readouterr().err
