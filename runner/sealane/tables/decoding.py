"""Working out a text file's encoding."""

import codecs
import re

from sealane.base.errors import InputError
from sealane.base.files import clean_text
from sealane.tables.table import Table

_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_UTF8_LETTER = re.compile(
    rb"[\xc2-\xc5][\xa0-\xbf]|[\xc3-\xc5][\x80-\x90]|\xe2[\x80-\x89][\x80-\xbf]|(?:[\xe3-\xed][\x80-\xbf]{2}){2}"
)
_DENSE_RUN = re.compile(rb"[\xa1-\xff]{4,}|(?:[\x81-\x90][\x40-\xff]){3,}")
# Western text has such runs too, but within one language's letters. Another script mixes them all.
_LETTERS = ("äöüß", "àâçéèêëîïôùûüœ", "áéíóúüñ¿¡", "áàâãçéêíóôõú", "àèéìòù", "åäöæø")
_ALPHABETS = [
    set(f"{alphabet}«»„“”…\xa0".encode("cp1252"))
    for alphabet in ("€£¥¢§°±×÷¼½¾²³µ©®", *(letters + letters.upper() for letters in _LETTERS))
]
_SETTLE = "Save it as UTF-8, or name its encoding with"


def utf8_text(data: bytes, encoding: str | None, table: Table) -> bytes:
    """UTF-8 with LF line ends and no byte order mark."""
    if encoding is None and not data.startswith(_MARKS):
        encoding = _unmarked_encoding(data, table)
    if encoding is not None:
        try:
            data = data.decode(encoding).encode()
        except LookupError:
            raise InputError(
                f"{table.option('encoding')} {encoding} is no text encoding. Try utf-8 or cp1252."
            ) from None
        except UnicodeError as error:
            line = _line(data, getattr(error, "start", 0))
            raise InputError(
                f"{table.where}:{line}: this is not {encoding} text. {_SETTLE} {table.option('encoding')}."
            ) from None
    text = clean_text(data, table.where).rstrip(b"\x1a")
    if (nul := text.find(b"\0")) >= 0:
        raise InputError(
            f"{table.where}:{_line(text, nul)}: this is not text: it has a NUL byte. "
            f"{_SETTLE} {table.option('encoding')}."
        )
    return text


def _unmarked_encoding(data: bytes, table: Table) -> str | None:
    start = data[:200]
    for encoding, high_bytes in (("utf-16-le", start[1::2]), ("utf-16-be", start[::2])):
        if high_bytes.count(0) > len(start) / 4:
            return encoding
    try:
        data.decode()
    except UnicodeDecodeError as error:
        place = f"{table.where}:{_line(data, error.start)}"
        # Any bytes read as Windows-1252, so look for signs that they are something else.
        if _UTF8_LETTER.search(data) or _has_other_script(data):
            raise InputError(
                f"{place}: this is not UTF-8, and the file does not look like Windows-1252 throughout. "
                f"{_SETTLE} {table.option('encoding')}, such as cp1252, cp1251 or shift_jis."
            ) from None
        table.notes.append(
            f"It is not UTF-8, so it was read as Windows-1252. {table.option('encoding')} names another."
        )
        return "cp1252"
    return None


def _has_other_script(data: bytes) -> bool:
    runs = ({byte for byte in found[0] if byte > 0x7F} for found in _DENSE_RUN.finditer(data))
    return any(not any(run <= alphabet for alphabet in _ALPHABETS) for run in runs)


def _line(data: bytes, offset: int) -> int:
    return data.count(b"\n", 0, offset) + 1
