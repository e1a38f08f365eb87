"""All the code that one function's module can reach, and how it gets to each part.

Import-graph libraries miss single-file modules, folders without `__init__.py`, and what a parent `__init__`
imports. Each of those would be a false pass here.
"""

from collections import deque
from pathlib import Path

from sealane.source.commands import read_command
from sealane.source.modules import Finder, Module


class Reach:
    """`via` maps each module to the one that imports it. Installed packages are not searched, only loaded."""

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
        for path, importer in loaded.items():
            file = self.root / path
            if not file.is_file() or (module := self.finder.at(file)) in self.via:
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
        suffix = " (loaded at run time)"
        return " -> ".join(step.name + suffix * (step in self.at_run_time) for step in self.chain(module))
