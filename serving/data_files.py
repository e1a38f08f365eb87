"""Reading the JSON data files that people edit by hand."""

import codecs
import functools
import itertools
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn, TypeVar

Loaded = TypeVar("Loaded")


class DataError(ValueError):
    """A data file cannot be trusted. The message names the place, the cause and the fix."""


def read_text(path: Path) -> str:
    """The text with LF line ends, from UTF-8 or from UTF-16 with a byte order mark."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise DataError(f"cannot read {shown(path)}: {error.strerror}") from None
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8"
    try:
        return _with_line_feeds(data.decode(encoding)).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = _with_line_feeds(data[: error.start].decode(encoding, "replace")).count("\n") + 1
        raise DataError(f"{shown(path)}:{line}: not {encoding.upper()} text. Save it as UTF-8.") from None


def parse_json(text: str, path: Path, line: int | None = None) -> Any:
    """Parse strictly. `line` is the text's line in the file, when it is not the whole file."""
    try:
        return _decoder.decode(text)
    except json.JSONDecodeError as error:
        line, cause = line or error.lineno, f"{error.msg.removesuffix(' at')} at column {error.colno}"
    except RecursionError:
        cause = "nested too deeply"
    except ValueError as error:
        cause = str(error)
    raise DataError(f"{shown(path)}{f':{line}' if line else ''}: not valid JSON: {cause}")


def load_once(load: Callable[[], Loaded]) -> Callable[[], Loaded]:
    """Remember a failure as well as a success, so that a bad file is not read again for every question."""

    @functools.cache
    def attempt() -> Loaded | DataError:
        try:
            return load()
        except DataError as error:
            return error

    def loaded() -> Loaded:
        result = attempt()
        if isinstance(result, DataError):
            raise DataError(*result.args)
        return result

    return loaded


def shown(path: Path) -> str:
    """The path from the workspace's root, if it is inside."""
    root = Path(__file__).parent.parent
    return str(path.relative_to(root) if path.is_relative_to(root) else path)


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        keys = sorted(key for key, _ in pairs)
        repeated = next(key for key, following in itertools.pairwise(keys) if key == following)
        raise ValueError(f"the key {repeated!r} appears twice")
    return fields


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")


_decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_constant=_refuse_constant)
