"""Digests of the files and packages that a lane uses."""

import hashlib
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import filterfalse
from pathlib import Path

from sealane.base.errors import InputError
from sealane.base.files import clean_text, read_bytes
from sealane.model.judging import probes_path
from sealane.model.lane import Lane
from sealane.source.closure import SOURCE_SUFFIXES, ImportClosure
from sealane.source.packages import is_console_script, normal_name
from sealane.workers.sandbox import matches

# Larger files are models and the like. They are hashed as they are, without being held in memory.
_MAX_TEXT_BYTES = 256 * 2**20
_REQUIREMENT = re.compile(r"[\w.-]+")
LITTER = frozenset(["__pycache__", ".DS_Store", ".sealane", ".git", ".venv"])


def data_digests(lane: Lane) -> dict[str, str]:
    """A digest of each file that the lane's `data` names, by its path in the workspace."""
    root = lane.workspace.root
    return dict(sorted((path.relative_to(root).as_posix(), file_digest(path)) for path in data_files(lane)))


def data_files(lane: Lane, *, follow_links: bool = True) -> set[Path]:
    """The files that the lane's `data` names, and a judge's probes."""
    root, files = lane.workspace.root, set[Path]()
    lanes = lane.workspace.lane_names() if lane.spec.contract.data else []
    for pattern in lane.spec.contract.data or ():
        found = matches(lane.workspace, pattern)
        if follow_links:
            found += _behind_links(root, pattern)
        found += [inner for path in found if path.is_dir() for inner in _under(path, follow_links)]
        found = [path for path in found if path.is_file() and not is_output(path.relative_to(root), lanes)]
        if not found and follow_links:
            raise lane.error(
                f"data pattern {pattern!r} matches no file. Patterns are relative to the workspace.",
                "contract",
                "data",
            )
        files.update(found)
    return files | {
        root / os.path.relpath(path, root) for path in [probes_path(lane)] if path and path.is_file()
    }


def _under(top: Path, follow_links: bool) -> Iterator[Path]:
    if not follow_links:
        return top.rglob("*")
    return (Path(entry) for _, entries in walk(str(top)) for entry in entries)


def _behind_links(root: Path, pattern: str) -> list[Path]:
    """What a pattern with `**` matches in linked folders, where `Path.glob` does not look."""
    before, found, after = pattern.partition("**")
    if not found or pattern.startswith("/"):
        return []
    try:
        tops = [top for top in (root.glob(before) if before.strip("./") else [root / before]) if top.is_dir()]
        links = [Path(folder) for top in tops for folder, _ in walk(str(top)) if Path(folder).is_symlink()]
        return [path for link in links for path in link.glob(found + after)]
    except ValueError:
        return []


def walk(
    top: str, enters: Callable[[os.DirEntry[str]], bool] = lambda entry: entry.name not in LITTER
) -> Iterator[tuple[str, list[os.DirEntry[str]]]]:
    """Each folder with its entries. It follows links, but for one that leads back to where it came from."""
    waiting: list[tuple[str, tuple[str, ...]]] = [(top, (os.path.realpath(top),))]
    while waiting:
        folder, came_by = waiting.pop()
        try:
            with os.scandir(folder) as found:
                entries = list(found)
        except OSError:
            continue
        yield folder, entries
        for entry in entries:
            if not (os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()) or not enters(entry):  # noqa: PTH112
                continue
            real = os.path.realpath(entry) if entry.is_symlink() else f"{came_by[-1]}/{entry.name}"
            if not entry.is_symlink() or not any(Path(step).is_relative_to(real) for step in came_by):
                waiting.append((entry.path, (*came_by, real)))


def is_output(path: Path, lanes: list[str]) -> bool:
    """What tools write, sealane included. A pin that covered its own files could never hold."""
    folder, name = (*path.parts, "")[:2]
    is_ours = folder in ("reports", "holdout") and name.partition(".")[0] in (*lanes, "html")
    return is_ours or path == Path("lanes/registry.toml") or not LITTER.isdisjoint(path.parts)


def file_digest(path: Path) -> str:
    """Text is hashed without its byte order mark and with LF line ends, so that every checkout agrees."""
    if path.is_file() and path.stat().st_size > _MAX_TEXT_BYTES:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    data = read_bytes(path)
    try:
        text = clean_text(data, "")
    except InputError:
        # Text in an older encoding has line ends too.
        text = data.replace(b"\r\n", b"\n")
    return hashlib.sha256(data if b"\0" in text else text).hexdigest()


def source_files(
    closure: ImportClosure, is_unwanted: Callable[[Path], bool] | None = None
) -> dict[str, Path]:
    """Each file of the user's code that may run, by a name that is the same on every machine.

    Call it before `add_loaded`. Where imports cannot be read from the source, it errs toward too many files,
    less those of them that are unwanted. Given that test, it also leaves out a console script, which each installer
    words differently. Its package says what it calls.
    """
    files = {module.path: module.name for module in closure.own_modules}
    guessed: Iterable[Path] = ()
    if closure.command and not closure.command.is_python:
        guessed = _files_under(closure.root, SOURCE_SUFFIXES)
    elif any(module.may_import_dynamically for module in closure.own_modules):
        guessed = _files_under(closure.root, {".py"})
    wider = list(closure.command.files) if closure.command else []
    wider += filterfalse(is_unwanted, guessed) if is_unwanted else guessed
    files |= {path.resolve(): path.name for path in wider}
    return {
        path.relative_to(closure.root).as_posix() if _is_inside(path, closure.root) else name: path
        for path, name in sorted(files.items())
        if not (is_unwanted and is_console_script(path))
    }


def installed_packages(closure: ImportClosure) -> set[str]:
    """The top-level names of the installed packages that the user's code imports."""
    return {module.package for module in closure.via if module.package}


def package_versions(packages: set[str]) -> dict[str, str]:
    """The version of each distribution that provides one of these top-level names."""
    if not packages:
        return {}
    from importlib import metadata

    providers = metadata.packages_distributions()
    names = {name for package in packages - {"sealane"} for name in providers.get(package, ())}
    return {name.lower(): metadata.version(name) for name in sorted(names)}


def with_requirements(direct: dict[str, str]) -> dict[str, str]:
    """The versions of these distributions and of all that they require.

    A requirement with a marker is left out, as in receipts of format 1. A sealed run's scope covers it.
    """
    from importlib import metadata

    versions: dict[str, str] = {}
    waiting = list(direct)
    while waiting:
        name = normal_name(waiting.pop())
        if name in versions or name == "sealane":
            continue
        try:
            distribution = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            continue
        versions[name] = distribution.version
        needs = (_REQUIREMENT.match(text) for text in distribution.requires or () if ";" not in text)
        waiting += [found[0] for found in needs if found]
    return versions


def _is_inside(path: Path, root: Path) -> bool:
    return path.is_relative_to(root) and "site-packages" not in path.parts


def _files_under(top: Path, suffixes: Collection[str]) -> Iterator[Path]:
    for folder, folders, names in os.walk(top):
        if "pyvenv.cfg" in names:
            folders.clear()
            continue
        folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
        yield from (
            path for name in names if (path := Path(folder, name)).suffix in suffixes and path.is_file()
        )
