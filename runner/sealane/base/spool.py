"""Bytes that may be too many for memory."""

import io
import os
import tempfile
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from sealane.base.errors import InputError
from sealane.base.files import display_path, read_bytes

MOST_IN_MEMORY = 4 * 2**20
_BLOCK_BYTES = 2**16  # A larger block is slower, since it does not stay in the processor's cache.


class Spool:
    """Bytes that are added at the end and read by position. Past a few MiB they move to a file that has no name.

    Those that are `secret` never leave memory, and nor do those that it is made with.
    """

    def __init__(self, data: bytes = b"", *, secret: bool = False) -> None:
        self.secret, self.size = secret or bool(data), len(data)
        self._file: IO[bytes] = (
            io.BytesIO(data) if self.secret else tempfile.SpooledTemporaryFile(MOST_IN_MEMORY)  # noqa: SIM115
        )
        weakref.finalize(self, self._file.close)

    def __reduce__(self) -> tuple[Any, ...]:
        return Spool, (self.read(0, self.size),)

    @classmethod
    def of_file(cls, path: Path) -> "Spool":
        """For reading alone. A large file is held open, so that replacing it changes nothing here."""
        try:
            if path.stat().st_size <= MOST_IN_MEMORY:
                return cls(read_bytes(path))
            spool = cls()
            spool._file = path.open("rb")
        except OSError as error:
            raise InputError(f"cannot read {display_path(path)}: {error.strerror}") from None
        weakref.finalize(spool, spool._file.close)
        spool.size = os.fstat(spool._file.fileno()).st_size
        return spool

    def append(self, data: bytes) -> range:
        """Where the bytes now lie."""
        try:
            self._file.seek(self.size)
            self._file.write(data)
            self._file.flush()
        except OSError as error:
            raise InputError(
                f"cannot write to {tempfile.gettempdir()}: {error.strerror}. Set TMPDIR to a folder with room."
            ) from None
        self.size += len(data)
        return range(self.size - len(data), self.size)

    def read(self, start: int, stop: int) -> bytes:
        self._file.seek(start)
        return self._file.read(stop - start)

    def blocks(self) -> Iterator[bytes]:
        """All the bytes, a few whole lines at a time. Several such walks may be under way at once."""
        start = 0
        while block := self.read(start, start + _BLOCK_BYTES) + self._file.readline():
            start += len(block)
            yield block
