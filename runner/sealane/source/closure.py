"""All the code that one function's module can reach, and how it gets to each part.

Import-graph libraries miss single-file modules, folders without `__init__.py`, and what a parent `__init__`
imports. Each of those would be a false pass here.
"""

from collections import deque
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from sealane.source.environment import PYTHON_NAME
from sealane.source.modules import Finder, Module, is_python
from sealane.source.uses import Uses


class ImportClosure:
    """The modules that a target imports, directly or not. `via` maps each to the one that imports it.

    Installed packages are not searched. Their modules come in only as a worker loads them.
    """

    def __init__(self, finder: Finder, root: Path, target: str | tuple[str, ...]) -> None:
        self.finder, self.root, self.target = finder, root, target
        self.via: dict[Module, Module | None] = {}
        self.at_run_time: set[Module] = set()
        self.command = None if isinstance(target, str) else read_command(root, target)
        if self.command is None:
            entries = finder.resolve(str(target).partition(":")[0])
        else:
            # Python looks for a script's imports beside the script.
            self.finder = finder.with_first([path.resolve().parent for path in self.command.code])
            entries = [self.finder.at(path) for path in self.command.code]
            entries += [module for name in self.command.modules for module in self.finder.resolve(name)]
        self.entry = entries[-1] if entries else None
        # The user's own application may be installed like any other package.
        self.home = self.entry.package if self.entry else None
        self._search([(module, None if module is self.entry else self.entry) for module in reversed(entries)])

    def _search(self, first: list[tuple[Module, Module | None]]) -> None:
        waiting = deque(first)
        while waiting:
            module, importer = waiting.popleft()
            if module in self.via:
                continue
            self.via[module] = importer
            if self.is_own(module):
                for name in module.imported_names():
                    found = self.finder.resolve(
                        name if self._worth_entering(name) else name.partition(".")[0]
                    )
                    waiting.extend((inner, module) for inner in found)

    def _worth_entering(self, name: str) -> bool:
        return all(map(self.is_own, self.finder.resolve(name.partition(".")[0])))

    def add_loaded(self, loaded: dict[str, str | None]) -> None:
        """Add what a worker really loaded."""
        code = Uses.of(loaded.items()).code
        for path, importer in loaded.items():
            file = self.root / path
            if path not in code or not _is_file(file) or (module := self.finder.at(file)) in self.via:
                continue
            self.at_run_time.add(module)
            by = self.finder.at(self.root / importer) if importer else None
            self._search([(module, by if by in self.via else self.entry)])

    def is_own(self, module: Module) -> bool:
        return module.package is None or module.package == self.home

    @property
    def own_modules(self) -> list[Module]:
        return [module for module in self.via if self.is_own(module)]

    def chain(self, module: Module) -> list[Module]:
        """From the entry to `module`."""
        steps = [module]
        while (importer := self.via.get(steps[-1])) is not None:
            steps.append(importer)
        return steps[::-1]

    def describe_chain(self, module: Module) -> str:
        return " -> ".join(
            f"{step.name} (loaded at run time)" if step in self.at_run_time else step.name
            for step in self.chain(module)
        )


_LANGUAGES = (
    "py js mjs cjs jsx ts mts tsx rb pl pm php lua r R jl sh bash awk jq tcl go rs java kt scala clj cs swift "
    "c h cc cpp hpp hs ml ex exs erl sql jar wasm"
)
SOURCE_SUFFIXES = frozenset(f".{suffix}" for suffix in _LANGUAGES.split())


@dataclass(frozen=True)
class CommandLine:
    files: list[Path]  # each file in the workspace that it names, and each script elsewhere
    code: list[Path]  # those of them that are not data
    modules: list[str]  # what it runs with `-m`

    @property
    def is_python(self) -> bool:
        return bool(self.code or self.modules) and all(map(is_python, self.code))


def read_command(root: Path, command: tuple[str, ...]) -> CommandLine:
    files, code, modules = [], [], []
    runs_python = False
    for before, word in pairwise(("", *command)):
        path = root / word
        if PYTHON_NAME.fullmatch(path.name):
            runs_python = True
        elif before == "-m" and runs_python:
            modules.append(f"{word}.__main__")
        elif (before or "/" in word) and _is_file(path):
            inside = path.resolve().is_relative_to(root)
            is_code = path.suffix in SOURCE_SUFFIXES or is_python(path) or (inside and _is_program(path))
            if inside or is_code:
                files.append(path)
            if is_code:
                code.append(path)
    return CommandLine(files, code, modules)


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # An argument may be too long to be a name.
        return False


def _is_program(path: Path) -> bool:
    return not path.suffix and bool(path.stat().st_mode & 0o111)
