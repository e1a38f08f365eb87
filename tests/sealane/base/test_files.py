import errno
import io
import subprocess
import sys
from pathlib import Path

import pytest

from sealane.base.errors import InputError
from sealane.base.files import clean_text, read_bytes, read_stream, write_atomic, write_together


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(encoding, ending):
    assert clean_text(f"é{ending}b{ending}".encode(encoding), "f") == "é\nb\n".encode()


def test_another_encoding_is_named_with_its_line():
    with pytest.raises(InputError, match=r"f:2: .*Save it as UTF-8"):
        clean_text("a\né".encode("cp1252"), "f")


def test_a_full_disk_changes_none_of_the_files(tmp_path):
    def runs_out():
        yield b"half"
        raise OSError(errno.ENOSPC, "No space left on device")

    first, second = tmp_path / "first", tmp_path / "second"
    write_together({first: b"1", second: b"2"})
    with pytest.raises(InputError, match="No space left"):
        write_together({first: b"new", second: runs_out()})
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"first": b"1", "second": b"2"}


def test_a_kill_leaves_nothing_that_git_would_add(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    script = (
        "import os, pathlib; from sealane.base.files import write_atomic; "
        "os.fsync = lambda _: os.kill(os.getpid(), 9); write_atomic(pathlib.Path('report'), b'half')"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -9
    assert [path.read_bytes() for path in tmp_path.glob(".sealane-*/staged")] == [b"half"]
    assert not subprocess.check_output(["git", "status", "--porcelain"], cwd=tmp_path)


def test_a_stream_obeys_the_limit():
    assert read_stream(io.BytesIO(b"abc"), 3, "<stdin>") == b"abc"
    with pytest.raises(InputError, match="larger than the limit"):
        read_bytes(Path("/dev/zero"), 2**20)


def test_a_file_can_be_kept_from_being_replaced(tmp_path):
    write_atomic(tmp_path / "mine", b"1", replace=False)
    with pytest.raises(InputError, match="exists"):
        write_atomic(tmp_path / "mine", b"2", replace=False)
    assert (tmp_path / "mine").read_bytes() == b"1"
