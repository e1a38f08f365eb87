"""The Python environments in which a lane's code runs: Sealane's own, and those of the project."""

import contextlib
import functools
import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any

from sealane.base.errors import InputError
from sealane.base.files import expand_home
from sealane.base.keys import KEY_VARIABLES
from sealane.model.lane import Lane
from sealane.workers.confinement import start_confined
from sealane.workers.interpreters import Side, interpreter_of, table_of
from sealane.workers.sandbox import Sandbox

OWN = "sealane"  # the name of Sealane's own environment
PYTHON_NAME = re.compile(r"(python|pypy)[\d.]*")
SITE_NAMES = ("site-packages", "dist-packages")
_SECONDS = 60
_PRELUDE = "import sys; sys.path[:] = filter(None, sys.path); import json, os\n"
_DESCRIBE = """
library = os.path.dirname(os.__file__)
folders = [entry for entry in sys.path if entry in (library, library + "/lib-dynload") and os.path.isdir(entry)]
listed = [name.partition(".")[0] for folder in folders for name in os.listdir(folder)]
numbers = [str(number) for number in sys.version_info[:3]]
answer = {
    "path": sys.path,
    "prefixes": [sys.prefix, sys.base_prefix],
    "standard_names": list(getattr(sys, "stdlib_module_names", [*listed, *sys.builtin_module_names])),
    "markers": {"python_version": ".".join(numbers[:2]), "python_full_version": ".".join(numbers)},
    "has_finders": any(not f.__module__.startswith(("_frozen", "_distutils", "_virtualenv")) for f in sys.meta_path),
}
"""
_FIND = """
import importlib.util
spec = None if sys.argv[1] in sys.modules else importlib.util.find_spec(sys.argv[1])
answer = spec and [spec.origin if spec.has_location else None, list(spec.submodule_search_locations or ())]
"""


@dataclass(frozen=True)
class Environment:
    """Where one Python finds its modules."""

    interpreter: Path | None  # None is the running one
    path: list[str]
    prefixes: list[str]
    standard_names: frozenset[str]
    markers: dict[str, str] = field(default_factory=dict)  # those in which it differs from the running one
    has_finders: bool = True  # Editable installs may bring finders of their own.

    @classmethod
    def own(cls) -> "Environment":
        # What stands before the standard library here was put there for the runner alone.
        start = next(
            (at for at, entry in enumerate(sys.path) if entry.endswith(".zip") and "python3" in entry), 0
        )
        return cls(
            None, [*_python_path(), *sys.path[start:]], [sys.prefix, sys.base_prefix], sys.stdlib_module_names
        )

    @classmethod
    def ask(cls, interpreter: Path) -> "Environment":
        facts = _ask(interpreter, _DESCRIBE)
        return cls(interpreter, **facts | {"standard_names": frozenset(facts["standard_names"])})

    @property
    def naming_path(self) -> list[str]:
        """The folders from which a file gets its module's name."""
        return self.path if self.interpreter else list(filter(None, sys.path))

    @functools.cached_property
    def folders(self) -> list[str]:
        """The real folders of its path, less the standard library."""
        real = dict.fromkeys(os.path.realpath(entry) for entry in self.path if entry and Path(entry).is_dir())
        return [
            entry for entry in real if not (Path(entry, "os.py").exists() or entry.endswith("/lib-dynload"))
        ]

    @property
    def sites(self) -> list[str]:
        return [folder for folder in self.folders if Path(folder).name in SITE_NAMES]

    def find_spec(self, name: str) -> ModuleSpec | None:
        """A top-level module that is in no folder of its path."""
        if not self.interpreter:
            return None if name in sys.modules else importlib.util.find_spec(name)
        if not (found := self.has_finders and _ask(self.interpreter, _FIND, name)):
            return None
        spec = ModuleSpec(name, None, origin=found[0])
        spec.has_location, spec.submodule_search_locations = bool(found[0]), found[1]
        return spec


def _python_path() -> list[str]:
    return [
        str(Path(entry).absolute()) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry
    ]


def _ask(interpreter: Path, script: str, *arguments: str) -> Any:
    """An environment runs code of its own as it starts, so this too is kept from the key."""
    variables = {
        name: value
        for name, value in os.environ.items()
        if name not in (*KEY_VARIABLES, "PYTHONHOME") and "AGE-SECRET-KEY-" not in value
    }
    variables["PYTHONPATH"] = os.pathsep.join(_python_path())
    command = [str(interpreter), "-c", f"{_PRELUDE}{script}\nprint(); print(json.dumps(answer))", *arguments]
    run = functools.partial(
        subprocess.run,
        command,
        env=variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=_SECONDS,
    )
    try:
        with tempfile.TemporaryDirectory(prefix="sealane-") as scratch:
            done = start_confined(run, Sandbox(), Path(scratch))
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"cannot start the interpreter {interpreter}: {error}") from None
    try:
        return json.loads(done.stdout.splitlines()[-1])
    except (ValueError, IndexError):
        said = done.stderr.strip()[-400:]
        raise InputError(f"{interpreter} did not run as Python 3.9 or later does. {said}".strip()) from None


class Environments:
    """A lane's environments, each by a name that means the same in every clone: a path, or a name on PATH."""

    def __init__(self, lane: Lane) -> None:
        self._lane, self._root = lane, lane.workspace.root
        self._known: dict[str, Environment | None] = {OWN: Environment.own()}

    def of(self, side: Side) -> Environment:
        """The one in which the table's Python functions run."""
        name = table_of(self._lane, side).interpreter or OWN
        if not (known := self._known.get(name)):
            interpreter = interpreter_of(self._lane, side)
            assert interpreter
            known = self._known[name] = Environment.ask(interpreter)
        return known

    def named(self, name: str) -> Environment | None:
        """That of a Python, or of a script that names one in its first line. None for any other program."""
        if name not in self._known:
            self._known[name] = None
            program = "\0" not in name and shutil.which(
                self._root / expand_home(name) if "/" in name else name
            )
            is_declared = name in (self._lane.spec.decider.interpreter, self._lane.spec.oracle.interpreter)
            if program and (python := Path(program) if is_declared else _python_behind(Path(program))):
                with contextlib.suppress(InputError):  # What cannot start cannot steer a run.
                    self._known[name] = Environment.ask(python)
        return self._known[name]

    def in_use(self, further: Iterable[str] = ()) -> dict[str, Environment]:
        """Those that the lane names, then Sealane's, then `further`. Each is there once, by its first name."""
        found: dict[str, Environment] = {}
        for name in (*self._declared(), OWN, *further):
            environment = self.named(name)
            if environment and all(environment.sites != other.sites for other in found.values()):
                found[name] = environment
        return found

    def _declared(self) -> Iterator[str]:
        for table in (self._lane.spec.decider, self._lane.spec.oracle):
            yield from filter(None, [table.interpreter])
            if isinstance(table.target, tuple):
                yield table.target[0]
                yield from (word for word in table.target[1:] if PYTHON_NAME.fullmatch(Path(word).name))


def _python_behind(program: Path) -> Path | None:
    if PYTHON_NAME.fullmatch(program.name):
        return program
    try:
        with program.open("rb") as file:
            first = os.fsdecode(file.readline(500))
    except OSError:
        return None
    words = first[2:].split() if first.startswith("#!") else []
    found = (shutil.which(word) for word in words if PYTHON_NAME.fullmatch(Path(word).name))
    return next(map(Path, filter(None, found)), None)
