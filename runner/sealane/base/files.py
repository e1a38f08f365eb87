"""Reading text as people save it, and writing files so that a failure loses nothing."""

import codecs
import contextlib
import fcntl
import io
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from sealane.base.errors import InputError

# UTF-32 comes first because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_bytes(path: Path, limit: int | None = None) -> bytes:
    try:
        if limit is None:
            return path.read_bytes()
        if not path.is_file():  # A pipe has no size to check first.
            with path.open("rb") as stream:
                return read_stream(stream, limit, display_path(path))
        if path.stat().st_size > limit:
            raise _too_large(display_path(path), limit)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {display_path(path)}: {error.strerror}") from None


def read_stream(stream: IO[bytes], limit: int, where: str) -> bytes:
    """All of a stream, such as standard input. It is refused as soon as it passes the limit."""
    with io.BytesIO() as data:
        try:
            while chunk := stream.read(2**20):
                if data.tell() + len(chunk) > limit:
                    raise _too_large(where, limit)
                data.write(chunk)
        except MemoryError:
            raise InputError(
                f"{where} is larger than memory can hold, and its limit is {limit // 2**20:,} MiB. Divide it."
            ) from None
        return data.getvalue()


def _too_large(where: str, limit: int) -> InputError:
    return InputError(f"{where} is larger than the limit of {limit // 2**20:,} MiB. Divide it.")


def check_not_pointer(data: bytes, where: str) -> None:
    if data.startswith(b"version https://git-lfs.github.com/spec/"):
        raise InputError(f"{where} is a Git LFS pointer, and not the file itself. Run `git lfs pull`.")


def clean_text(data: bytes, where: str) -> bytes:
    """UTF-8 with no byte order mark and with LF line ends, from UTF-8 or marked UTF-16 and UTF-32."""
    check_not_pointer(data, where)
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8")
    try:
        if encoding != "utf-8":
            data = data.decode(encoding).encode()
        elif not data.isascii():
            data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{where}:{line}: this is not {encoding.upper()} text. Save it as UTF-8.") from None
    return lf_ends(data.removeprefix(codecs.BOM_UTF8))


def lf_ends(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def read_text(path: Path, limit: int | None = None) -> str:
    return clean_text(read_bytes(path, limit), display_path(path)).decode()


def expand_home(path: str | Path) -> Path:
    """As in a shell, the `~name` of a user who does not exist stays as it is. pathlib would raise."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def display_path(path: Path) -> str:
    """The path as the user would type it from the current folder."""
    with contextlib.suppress(ValueError, OSError):
        return str(path.relative_to(Path.cwd()))
    return str(path)


def write_atomic(
    path: Path, data: bytes | Iterable[bytes], *, mode: int = 0o666, replace: bool = True
) -> None:
    """Readers see the old file or the whole new one. With `replace=False`, an existing file is an error."""
    write_together({path: data}, mode=mode, replace=replace)


def write_together(
    contents: dict[Path, bytes | Iterable[bytes]], *, mode: int = 0o666, replace: bool = True
) -> None:
    """Write every file in full before any is put in place, so that a full disk changes none of them.

    They are put in place in the order given. Each waits in a folder that git ignores, since a kill leaves it there.
    """
    staged: dict[Path, Path] = {}
    path = Path()
    try:
        for path, data in contents.items():
            staged[path] = path.with_name(f".sealane-{os.urandom(6).hex()}") / "staged"
            staged[path].parent.mkdir(parents=True)
            staged[path].with_name(".gitignore").write_bytes(b"*\n")
            with os.fdopen(os.open(staged[path], os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
                file.writelines([data] if isinstance(data, bytes) else data)
                file.flush()
                os.fsync(file.fileno())
        for path, temporary in staged.items():
            if replace:
                temporary.replace(path)
            else:
                path.hardlink_to(temporary)
    except OSError as error:
        raise InputError(
            f"cannot write {display_path(path)}: {error.strerror}. It was left as it was."
        ) from None
    finally:
        for temporary in staged.values():
            with contextlib.suppress(OSError):
                temporary.unlink()  # It goes before the file that hides it does.
            shutil.rmtree(temporary.parent, ignore_errors=True)


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait for sole use of a folder, around a read-modify-write. The lock ends with its process."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise InputError(f"cannot open {display_path(folder)}: {error.strerror}") from None
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
