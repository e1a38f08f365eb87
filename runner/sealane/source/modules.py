"""Finding and parsing Python modules without importing them."""

import ast
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

from sealane.source.environment import Environment

SEALANE = Path(__file__).resolve().parents[1]
_DYNAMIC = (b"importlib", b"__import__", b"runpy", b"pkgutil", b"exec(", b"sys.path")


@dataclass(frozen=True)
class Module:
    name: str
    path: Path

    @cached_property
    def package(self) -> str | None:
        """The top-level name of the installed package that it belongs to, or None for the user's own code."""
        if self.path.is_relative_to(SEALANE):
            return "sealane"
        for index, part in enumerate(self.path.parts[:-1]):
            if part in ("site-packages", "dist-packages"):
                return self.path.parts[index + 1].partition(".")[0]
        return None

    @cached_property
    def source(self) -> bytes:
        try:
            return self.path.read_bytes() if is_python(self.path) else b""
        except OSError:
            return b""

    @cached_property
    def tree(self) -> ast.Module | None:
        """None for compiled code, and for a syntax error, which the worker reports when it loads the module."""
        return _parse(self.source) if is_python(self.path) else None

    @property
    def is_empty_init(self) -> bool:
        return (
            self.path.name == "__init__.py"
            and self.tree is not None
            and not without_docstring(self.tree.body)
        )

    @property
    def may_import_dynamically(self) -> bool:
        return any(sign in self.source for sign in _DYNAMIC)

    def imported_names(self) -> Iterator[str]:
        """Every name that it may import, inside functions too. `from a import b` gives both a and a.b."""
        package = self.name.split(".") if self.path.name == "__init__.py" else self.name.split(".")[:-1]
        for node in statements(self.tree.body if self.tree else []):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                parents = package[: len(package) - node.level + 1] if node.level else []
                base = ".".join([*parents, *filter(None, [node.module])])
                yield from (f"{base}.{alias.name}" for alias in node.names if base)


@lru_cache(maxsize=512)  # A decider and the guards that import it are searched apart.
def _parse(source: bytes) -> ast.Module | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def is_python(path: Path) -> bool:
    """By its name, or for a script with no suffix by its first line."""
    if path.suffix:
        return path.suffix == ".py"
    try:
        with path.open("rb") as file:
            first = file.readline(200)
    except OSError:
        return False
    return first.startswith(b"#!") and b"python" in first


def statements(body: Sequence[ast.AST]) -> Iterator[ast.AST]:
    """Each statement at any depth. This skips expressions, so it is many times quicker than `ast.walk`."""
    waiting = list(reversed(body))
    while waiting:
        node = waiting.pop()
        yield node
        for field in ("finalbody", "orelse", "cases", "handlers", "body"):
            waiting += reversed(getattr(node, field, ()))


def without_docstring(body: list[ast.stmt]) -> list[ast.stmt]:
    return [
        node for node in body if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
    ]


class Finder:
    """Resolves names as a worker does: its folders first, then what is installed."""

    def __init__(self, folders: Sequence[Path], environment: Environment | None = None) -> None:
        self.environment = environment or Environment.own()
        self._folders = [folder.resolve() for folder in folders]
        self._specs: dict[str, tuple[str | None, list[str]] | None] = {}
        self._modules: dict[Path, Module] = {}
        self._named: dict[str, Module] = {}
        PathFinder.invalidate_caches()

    def with_first(self, folders: Sequence[Path]) -> "Finder":
        return Finder([*folders, *self._folders], self.environment)

    def resolve(self, name: str) -> list[Module]:
        """The module and the packages above it, since importing it runs them all. Not the standard library."""
        parts, found = name.split("."), []
        for depth in range(1, len(parts) + 1):
            prefix = ".".join(parts[:depth])
            located = self._locate(prefix)
            if located is None:
                break
            if located[0]:
                if prefix not in self._named:
                    self._named[prefix] = self.at(Path(located[0]), prefix)
                found.append(self._named[prefix])
        return found

    def exists(self, name: str) -> bool:
        return self._locate(name) is not None or name.partition(".")[0] in self.environment.standard_names

    def at(self, path: Path, name: str | None = None) -> Module:
        path = path.resolve()
        if path not in self._modules:
            self._modules[path] = Module(name or self._name_of(path), path)
        return self._modules[path]

    def _name_of(self, path: Path) -> str:
        bases = [*self._folders, *map(Path, self.environment.naming_path)]
        base = max(
            (base for base in bases if path.is_relative_to(base)), key=lambda b: len(b.parts), default=None
        )
        if base is None:
            return str(path)
        relative = path.relative_to(base)
        if path.suffix not in (".py", ".so"):
            return str(relative)
        return ".".join([*relative.parent.parts, relative.name.partition(".")[0]]).removesuffix(".__init__")

    def _locate(self, name: str) -> tuple[str | None, list[str]] | None:
        """The module's file, and the folders of its submodules."""
        if not all(name.split(".")):
            return None
        if name not in self._specs:
            parent, _, last = name.rpartition(".")
            above = self._locate(parent) if parent else None
            spec = (
                PathFinder.find_spec(last, above[1]) if above else None if parent else self._top_level(name)
            )
            self._specs[name] = (
                (spec.origin if spec.has_location else None, _folders_of(spec)) if spec else None
            )
        return self._specs[name]

    def _top_level(self, name: str) -> ModuleSpec | None:
        folders = list(map(str, self._folders))
        if name in self.environment.standard_names:
            own = PathFinder.find_spec(name, folders)
            return own if own and own.has_location else None
        return PathFinder.find_spec(name, [*folders, *self.environment.path]) or self.environment.find_spec(
            name
        )


def _folders_of(spec: ModuleSpec) -> list[str]:
    # A namespace package's list recomputes itself from sys.path when read, so take what it was made with.
    locations = spec.submodule_search_locations
    return list(getattr(locations, "_path", locations) or ())
