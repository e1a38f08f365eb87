"""Turning the bytes of a user's table into text."""

import codecs
import re

from sealane.base.errors import InputError
from sealane.base.text import brief
from sealane.tables.table import Table

# What spreadsheets and editors save. Offered every encoding, chardet takes `~{ab~}` for HZ and `£5` for a DOS page.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *(f"cp{page}" for page in (866, 874, 932, 949, *range(1250, 1259))),
    *("gb18030", "big5hkscs", "euc_jis_2004", "koi8-r", "mac-roman"),
    # Without the last two, more short Turkish and Polish files are taken for a neighbouring code page.
    *("iso8859-2", "iso8859-9", "iso8859-16"),
)
_NON_ASCII = re.compile(r"[^\x00-\x7f]")


def utf8_text(data: bytes, encoding: str | None, table: Table) -> bytes:
    """The text as UTF-8, with no byte order mark and with its line ends as they are."""
    import chardet

    option = table.option("encoding")
    settle = f"Save it as UTF-8, or name its encoding with {option}."
    encoding = (
        encoding
        or chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
        or "utf-8"
    )
    try:
        text = data.decode(encoding).removeprefix("\ufeff").rstrip("\x1a")
        result = text.encode()
    except LookupError:
        raise InputError(f"{option} {encoding} is no text encoding. Try utf-8 or cp1252.") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"{table.where}:{line}: this is not {encoding} text. {settle}") from None
    if (nul := text.find("\0")) >= 0:
        raise InputError(f"{table.where}:{_line(text, nul)}: this is not text: it has a NUL byte. {settle}")
    if (name := codecs.lookup(encoding).name) not in ("utf-8", "utf-8-sig") and not data.startswith(result):
        table.notes.append(f"It was read as {name}{_first_foreign_line(text)}. {option} names another.")
    return result


def _first_foreign_line(text: str) -> str:
    if not (found := _NON_ASCII.search(text)):
        return ""
    before, after = text[max(0, found.start() - 80) : found.end()], text[found.end() : found.end() + 120]
    shown = re.split("[\r\n]", before)[-1] + re.split("[\r\n]", after)[0]
    return f", so line {_line(text, found.start())} says {brief(shown, 240)}"


def _line(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
