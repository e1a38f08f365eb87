"""The text in a file of any kind, for the scan. Archives are opened, and so is whatever they hold."""

import bz2
import gzip
import html
import io
import json
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import IO, Any

from sealane.base.errors import InputError
from sealane.base.files import clean_text

MAX_BYTES = 256 * 2**20
_MAX_NESTING = 4
_PARQUET_BATCH = 256
_STREAMS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
}
_OPAQUE = {b"\x28\xb5\x2f\xfd": "Zstandard", b"7z\xbc\xaf": "7z", b"Rar!\x1a": "RAR", b"%PDF-": "PDF"}
_DAMAGED = (
    *(OSError, EOFError, RuntimeError, ValueError, OverflowError),
    *(zipfile.BadZipFile, tarfile.TarError, lzma.LZMAError, zlib.error),
)
_RUN_OF_TEXT = re.compile("[^\0-\x08\x0e-\x1f\x7f\ufffd]{8,}")


class Contents:
    """Once `texts` has run to its end, `gap` says why some of the file went unread. It never quotes the file."""

    def __init__(self, data: bytes) -> None:
        self._data, self._room = data, MAX_BYTES
        self.gap: str | None = None

    def texts(self) -> Iterator[str]:
        return self._texts(self._data, 0)

    def _texts(self, data: bytes, depth: int) -> Iterator[str]:
        if kind := next((kind for mark, kind in _OPAQUE.items() if data.startswith(mark)), None):
            self.gap = f"{kind} cannot be read"
        elif members := self._members(data):
            try:
                if depth < _MAX_NESTING:
                    for member in members:
                        yield from self._texts(member, depth + 1)
                    return
                self.gap = f"its archives nest more than {_MAX_NESTING} deep"
            except _DAMAGED:
                self.gap = "it is damaged, or has a password"
        yield _decode(data)

    def _members(self, data: bytes) -> Iterator[bytes] | None:
        if data.startswith(b"PK\x03\x04"):
            return self._zipped(data)
        if data[257:262] == b"ustar":
            return self._tarred(data)
        if data.startswith(b"PAR1") and data.endswith(b"PAR1"):
            return self._parquet_rows(data)
        opener = next((opener for mark, opener in _STREAMS.items() if data.startswith(mark)), None)
        return map(self._read, [opener(io.BytesIO(data))]) if opener else None

    def _zipped(self, data: bytes) -> Iterator[bytes]:
        """Spreadsheets and documents are zip files of XML."""
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in archive.infolist():
                content = self._read(archive.open(member))
                if member.filename.endswith(".xml"):
                    content = html.unescape(re.sub("<[^<>]*>", " ", _decode(content))).encode()
                yield content

    def _tarred(self, data: bytes) -> Iterator[bytes]:
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
            for member in archive:
                if member.isfile() and (file := archive.extractfile(member)):
                    yield self._read(file)

    def _parquet_rows(self, data: bytes) -> Iterator[bytes]:
        """One row a line. Unlike an import, this takes any type of column."""
        import pyarrow as pa
        import pyarrow.parquet as pq

        lines = io.BytesIO()
        try:
            for batch in pq.ParquetFile(pa.BufferReader(data)).iter_batches(_PARQUET_BATCH):
                for row in batch.to_pylist():
                    lines.write(json.dumps(row, ensure_ascii=False, default=str).encode() + b"\n")
                if lines.tell() > self._room:
                    break
        except pa.ArrowException:
            raise ValueError from None
        lines.seek(0)
        yield self._read(lines)

    def _read(self, file: IO[bytes]) -> bytes:
        """One allowance covers every member, so that a small archive cannot unpack without end."""
        with file:
            content = file.read(self._room)
            if file.read(1):
                self.gap = f"it unpacks to more than {MAX_BYTES // 2**20} MiB"
        self._room -= len(content)
        return content


def _decode(data: bytes) -> str:
    try:
        return clean_text(data, "").decode()
    except InputError:
        if b"\0" not in data:
            return data.decode("cp1252", errors="replace")
        # Databases and pickles hold text as it is, among their other bytes.
        return "\n".join(_RUN_OF_TEXT.findall(data.decode(errors="replace")))
