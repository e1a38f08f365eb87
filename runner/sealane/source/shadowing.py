"""The check that a run tested the repository's own code, and not another copy of it."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from sealane.base.errors import InputError
from sealane.base.files import display_path
from sealane.source.closure import ImportClosure
from sealane.source.digests import file_digest
from sealane.source.modules import Finder
from sealane.source.repository import is_environment, top_of
from sealane.source.snapshot import LaneCode
from sealane.source.uses import Reports, Uses
from sealane.workers.interpreters import function_folders

# Where a repository keeps its packages, besides beside a file that makes a folder a project.
_LAYOUTS = ("src", "lib", "python", "*/src", "*/*/src")
_PROJECTS = [f"{folder}/{file}" for folder in ("*", "*/*") for file in ("pyproject.toml", "setup.py")]
_NOT_SOURCE = {"build", "dist", "node_modules", "test", "tests", "examples", "vendor", "third_party"}
_IMPORT = re.compile(r"(?:^|[;\n])\s*(?:from|import)\s+(\w+)")
_GENERATED = ("_version.py", "version.py", "__version__.py")


def refuse_other_copies(code: LaneCode, loaded: Reports) -> None:
    """Raise if a package that the repository holds was loaded from elsewhere, and differs there."""
    root = code.lane.workspace.root
    used = {root / name for name in Uses.of(loaded).code} | set(_imported_by_commands(code))
    searched = [Path(folder) for one in code.environments.in_use().values() for folder in one.folders]
    bases = {base for path in used if (base := _base_of(path, searched))}
    copies = {_package(base, path) for base in bases for path in used if path.is_relative_to(base)}
    if not copies:
        return
    imported_from = [folder for folder in function_folders(code.lane) if folder != code.lane.folder]
    for folder in (*source_folders(root, top_of(root)), *imported_from):
        for copy in sorted(copies):
            held = folder / copy.name
            is_module = held.is_file() or (held.is_dir() and any(held.rglob("*.py")))
            if copy.name == "sealane" or not is_module or any(path.is_relative_to(held) for path in used):
                continue
            if held.resolve() != copy.resolve() and (file := _difference(held, copy, used)):
                where = folder.relative_to(root) if folder.is_relative_to(root) else folder
                raise InputError(
                    f"the run loaded {copy}, but the repository holds {display_path(held)}, and they differ in "
                    f'{file}. To test the repository\'s, add path = ["{where}"] to [decider] or [oracle] in '
                    "lane.toml, or install it again."
                )


def _imported_by_commands(code: LaneCode) -> Iterator[Path]:
    """What a Python command imports, as far as its source shows, in the interpreter that it names."""
    for closure in code.closures("decider", "oracle"):
        if closure.command and (environment := code.environments.named(closure.target[0])):
            program, *words = tuple(closure.target)
            inline = [name for word in words if "-c" in words for name in _IMPORT.findall(word)]
            finder = Finder([closure.root] if closure.command.modules or inline else [], environment)
            own = ImportClosure(
                finder, closure.root, (("/" not in program and shutil.which(program)) or program, *words)
            )
            yield from (module.path for module in own.via)
            yield from (module.path for name in inline for module in finder.resolve(name))


def _base_of(path: Path, searched: list[Path]) -> Path | None:
    """The folder of an interpreter's own path from which it was imported."""
    return next(
        (parent for parent in path.parents if parent in searched or parent.name.endswith("-packages")), None
    )


def _package(base: Path, path: Path) -> Path:
    return base / path.relative_to(base).parts[0]


def source_folders(*tops: Path) -> Iterator[Path]:
    """The folders, under a workspace or a checkout, from which its packages may have been installed."""
    for top in dict.fromkeys(tops):
        found = [path for pattern in _LAYOUTS for path in top.glob(pattern)]
        found += [path.parent for pattern in _PROJECTS for path in top.glob(pattern)]
        for folder in (top, *sorted(found)):
            steps = [step for step in (folder, *folder.parents) if top in step.parents]
            is_foreign = any(
                s.name in _NOT_SOURCE or s.name.startswith(".") or is_environment(str(s)) for s in steps
            )
            if not is_foreign and not (folder / "__init__.py").exists():
                yield folder


def _difference(held: Path, copy: Path, used: set[Path]) -> str | None:
    """The first file that differs. A build may leave files out, and may write the version into one."""
    if held.is_file() or copy.is_file():
        return (
            held.name
            if held.is_file() and copy.is_file() and file_digest(held) != file_digest(copy)
            else None
        )
    is_shared_namespace = not (copy / "__init__.py").exists()
    if (
        not is_shared_namespace
        and not (held / "__init__.py").exists()
        and not any((copy / p.name).exists() for p in held.iterdir())
    ):
        return None  # a folder of scripts that happens to have the name
    for path in sorted(copy.rglob("*")):
        ours = held / path.relative_to(copy)
        if not path.is_file() or path.suffix in (".pyc", ".so") or path.name in _GENERATED:
            continue
        was_removed = path in used and not is_shared_namespace
        if file_digest(ours) != file_digest(path) if ours.is_file() else was_removed:
            return path.relative_to(copy.parent).as_posix()
    return None
