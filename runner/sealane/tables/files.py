"""The files that a user's paths, folders and globs name."""

import glob
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sealane.base.errors import InputError
from sealane.base.files import display_path
from sealane.base.text import abridged, plural
from sealane.tables.read import format_by_name
from sealane.tables.table import FORMATS

_NOT_DATA = (".", "~$", "__MACOSX")  # hidden files, and what Excel and macOS leave beside real ones


class TableFiles(NamedTuple):
    """Each file with the tag that tells its rows from the others'. A file that was named alone has none."""

    tags: dict[Path, str | None]
    notes: list[str]


def find_tables(given: Sequence[Path], *, any_name: bool = False) -> TableFiles:
    """A folder gives the files under it that are named as tables, or with `any_name` all of them."""
    found: dict[str, Path] = {}
    left_out = []
    for path in (match for pattern in given for match in _matches(pattern)):
        for file in _under(path) if path.is_dir() else [path]:
            if file == path or any_name or format_by_name(file):
                found.setdefault(os.path.realpath(file), file)
            else:
                left_out.append(display_path(file))
    files = list(found.values())
    if not files:
        raise InputError(
            f"no file in {abridged(list(map(display_path, given)), 5)} is named as a table ({', '.join(FORMATS)}). "
            "With --format, every file is read."
        )
    if files == list(given[:1]) and len(given) == 1:
        return TableFiles({files[0]: None}, [])
    notes = [f"Read {plural(len(files), 'file')}, and tagged each case with the name of its own."]
    if left_out:
        notes.append(f"Left out what is not named as a table: {abridged(left_out, 5)}.")
    return TableFiles(dict(zip(files, _tags(files), strict=True)), notes)


def _matches(pattern: Path) -> list[Path]:
    if os.path.lexists(pattern) or not set("*?[") & set(str(pattern)):
        return [pattern]
    matches = sorted(glob.glob(str(pattern), recursive=True))  # noqa: PTH207  Path.glob takes no absolute pattern.
    if not matches:
        raise InputError(f"no file matches {pattern}.")
    return list(map(Path, matches))


def _under(top: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"cannot read {error.filename}: {error.strerror}")

    seen = set()
    for folder, folders, names in os.walk(top, onerror=refuse, followlinks=True):
        seen.add(os.path.realpath(folder))
        inner = (name for name in sorted(folders) if not name.startswith(_NOT_DATA))
        folders[:] = [name for name in inner if os.path.realpath(Path(folder, name)) not in seen]
        yield from (Path(folder, name) for name in sorted(names) if not name.startswith(_NOT_DATA))


def _tags(files: list[Path]) -> list[str]:
    """A file's name without its endings. Where two would share one, their folders go before it."""
    bare = [Path(os.path.abspath(file)) for file in files]  # noqa: PTH100  A link keeps its own name.
    bare = [(path.with_suffix("") if path.suffix.lower() == ".gz" else path).with_suffix("") for path in bare]
    top, uses = os.path.commonpath([path.parent for path in bare]), Counter(path.name for path in bare)
    return [path.name if uses[path.name] == 1 else path.relative_to(top).as_posix() for path in bare]
