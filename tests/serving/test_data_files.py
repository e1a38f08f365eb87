import pytest

from serving.data_files import DataError, load_once, read_text


def test_a_failure_is_raised_each_time_but_read_once(tmp_path):
    attempts = []

    def load():
        attempts.append(1)
        return read_text(tmp_path / "absent.json")

    loaded = load_once(load)
    for _ in range(2):
        with pytest.raises(DataError, match=r"cannot read .*absent\.json"):
            loaded()
    assert len(attempts) == 1


def test_another_encoding_is_refused_with_its_line(tmp_path):
    path = tmp_path / "data.json"
    path.write_bytes("{}\r\n{}\rcafé".encode("cp1252"))
    with pytest.raises(DataError, match=r"data\.json:3: not UTF-8 text"):
        read_text(path)
