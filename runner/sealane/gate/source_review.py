"""Comparing a lane's source with the base's: the code that judges, and a decider that spells out its cases."""

import ast
import contextlib
import copy
import dataclasses
import filecmp
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sealane.base import canonical
from sealane.base.errors import SealaneError
from sealane.base.text import abridged, plural, quoted_list
from sealane.compare.table import comparator_of
from sealane.model.judging import probes_path
from sealane.model.lane import Lane, load_lane
from sealane.model.report import Row
from sealane.model.review import Weakening
from sealane.model.sources import FILE_NAME
from sealane.model.workspace import Workspace
from sealane.source.closure import ImportClosure
from sealane.source.digests import file_digest
from sealane.source.modules import Module, without_docstring
from sealane.source.repository import Repository
from sealane.source.shadowing import source_folders
from sealane.source.snapshot import LaneCode
from sealane.workers.sandbox import Sandboxes

# Shorter text and smaller numbers turn up in honest code.
_TELLING_LENGTH, _TELLING_NUMBER, _TELLING_COUNT = 8, 100, 3
# Any other decorator with a dot in it, such as `rules.register`, may change what its neighbours do.
_PLAIN_DECORATORS = ("functools", "dataclasses", "contextlib")


@dataclass(frozen=True)
class Checkouts:
    """The base's checkout and today's. A file has one name in both: its path from today's workspace."""

    then: Path
    now: Path
    root: Path  # today's workspace

    def name(self, path: Path) -> str | None:
        """None for a file that is in neither."""
        top = next((top for top in (self.then, self.now) if path.is_relative_to(top)), None)
        return os.path.relpath(self.now / path.relative_to(top), self.root) if top else None

    def own_files(self, *closures: ImportClosure) -> dict[str, Module]:
        named = [path for one in closures if one.command for path in one.command.files]
        modules = [Module(path.name, path.resolve()) for path in named]
        modules += [module for one in closures for module in one.own_modules]
        return {name: module for module in modules if not module.package and (name := self.name(module.path))}

    def importing_its_own(self, before: Lane) -> Lane:
        """The base's lane, made to import the base's packages. The environment that it borrows has today's."""
        code = LaneCode(before)
        editable = [
            self.then / folder.relative_to(self.now)
            for environment in code.environments.in_use().values()
            for folder in map(Path, environment.folders)
            if folder.is_relative_to(self.now) and str(folder) not in environment.sites
        ]
        unused = dict.fromkeys([*source_folders(before.workspace.root, self.then), *editable])
        unused.pop(before.workspace.root, None)
        # Each package that is found may import another.
        while found := [folder for folder in unused if _holds_an_import(folder, code)]:
            unused = dict.fromkeys(folder for folder in unused if folder not in found)
            spec, more = code.lane.spec, list(map(str, found))
            decider, oracle = (
                replace(side, path=[*side.path, *more]) for side in (spec.decider, spec.oracle)
            )
            code = LaneCode(dataclasses.replace(before, spec=replace(spec, decider=decider, oracle=oracle)))
        return code.lane


def _holds_an_import(folder: Path, code: LaneCode) -> bool:
    for closure in code.closures("decider", "readers", "oracle", "functions"):
        names = [name for module in closure.own_modules for name in module.imported_names()]
        names += closure.command.modules if closure.command else [str(closure.target).partition(":")[0]]
        tops = {name.partition(".")[0] for name in names} - closure.finder.environment.standard_names
        if any((folder / top).is_dir() or (folder / f"{top}.py").is_file() for top in tops):
            return True
    return False


def source_weakenings(base: LaneCode, today: LaneCode, checkouts: Checkouts) -> Iterator[Weakening]:
    """Each part of the base's gate whose code differs now. The decider's own files are free to change."""
    root, spec = checkouts.root, base.lane.spec
    serving = checkouts.own_files(*base.closures("decider", "readers"))
    homes = {module.name: name for name, module in serving.items() if module.name != module.path.name}
    serving_now = checkouts.own_files(*today.closures("decider", "readers"))
    free = {name for name, module in serving_now.items() if module.name in homes}
    for name, module in serving_now.items():
        old = homes.get(module.name, name)
        if (
            (root / old).is_file()
            and name not in serving
            and file_digest(root / old) != file_digest(module.path)
        ):
            yield Weakening(
                "decider_repointed", f"the decider now loads {name} in place of {old}, which differs"
            )
    roles = [("comparator", comparator_of(base.lane).user_function), ("check", spec.contract.check)]
    roles += [("guard", guard.python) for guard in spec.guards if guard in today.lane.spec.guards]
    by_module = {closure.target: closure for closure in base.functions}
    parts = [(role, target, by_module.get(target.partition(":")[0])) for role, target in roles if target]
    for role, target, closure in [*parts, ("oracle", spec.oracle.python or "", base.oracle)]:
        changed = {}
        for name, module in checkouts.own_files(closure).items() if closure else ():
            is_entry = closure is not None and module is closure.entry
            function = target.partition(":")[2].partition(".")[0] if is_entry else ""
            if (is_entry or name not in serving) and (state := _change(module, root / name, function)):
                changed[name] = state
        if changed:
            message = (
                f"the source of the {role} {target}".rstrip() + f" changed: {abridged(sorted(changed), 5)}"
            )
            yield Weakening(f"{role}_changed", message, state=canonical.digest(changed))
        elif closure and (moved := _found_elsewhere(closure, today, role, checkouts, free)):
            message = f"the {role} {target} now also loads {abridged(moved, 5)}"
            state = canonical.digest([file_digest(root / name) for name in moved])
            yield Weakening(f"{role}_changed", message, state=state)


def changed_since(paths: Iterable[Path], base: LaneCode, checkouts: Checkouts) -> dict[Path, str]:
    """A digest of what each of these files of the base is now, for those that differ and that no import shows."""
    imported = checkouts.own_files(*base.closures("decider", "readers", "oracle", "functions"))
    return {
        path: state
        for path in paths
        if (name := checkouts.name(path)) and name not in imported
        if (state := _change(Module(path.stem, path), checkouts.root / name, ""))
    }


def systems_under_test(workspace: Workspace, checkouts: Checkouts) -> set[str]:
    """The source files of every lane's decider and readers."""
    names: set[str] = set()
    for name in workspace.lane_names():
        with contextlib.suppress(SealaneError):
            names.update(
                checkouts.own_files(*LaneCode(load_lane(workspace, name)).closures("decider", "readers"))
            )
    return names


def exposed_sources(before: Lane, lane: Lane, checkouts: Checkouts) -> Iterator[Weakening]:
    """The files that splits were imported from, where the decider can now read them, in place or by another name."""
    hidden = Sandboxes(before, secret=False).hidden_sources
    if not hidden or lane.spec.decider.kind not in ("python", "command", "exec"):
        return
    repository, earlier = Repository(lane), Repository(before)
    names, sizes = set(map(checkouts.name, hidden)), {path.stat().st_size for path in hidden}

    def is_exposed(path: Path) -> bool:
        is_copy = path.stat().st_size in sizes and any(filecmp.cmp(path, one, False) for one in hidden)
        if not (is_copy or checkouts.name(path) in names) or repository.is_gold(str(path.resolve())):
            return False
        then = checkouts.then / path.relative_to(checkouts.now)
        return (
            not then.is_file() or earlier.is_gold(str(then.resolve())) or not filecmp.cmp(path, then, False)
        )

    if found := sorted(repository.name(path) for path in repository.tree.files if is_exposed(Path(path))):
        why = (
            f"the decider can now read {abridged(found, 5)}, from which gold was imported. "
            f"To hide it, name it in the lane's {FILE_NAME}, and in neither `data` nor `read`"
        )
        yield Weakening("grant_widened", why, state=canonical.digest(found))


def probe_weakenings(before: Lane, lane: Lane) -> Iterator[Weakening]:
    old, new = (
        file_digest(path) if path and path.is_file() else "" for path in map(probes_path, (before, lane))
    )
    if old and old != new:
        yield Weakening("comparator_changed", "the probes that measure the judge changed", state=new)


def _found_elsewhere(
    before: ImportClosure, today: LaneCode, role: str, checkouts: Checkouts, free: set[str]
) -> list[str]:
    """New files that take the place of a module, or run before it. Those in `free` are the decider's, moved."""
    closures = today.closures("oracle" if role == "oracle" else "functions")
    known, names = checkouts.own_files(before), {module.name for module in before.via}
    imported = {name.partition(".")[0] for module in before.own_modules for name in module.imported_names()}
    return sorted(
        name
        for closure in closures
        if closure.target == before.target
        for name, module in checkouts.own_files(closure).items()
        if name not in known
        and (name not in free or module is closure.entry)
        and not module.is_empty_init
        and (module.name in names | imported or any(old.startswith(f"{module.name}.") for old in names))
    )


def _change(before: Module, path: Path, function: str) -> str | None:
    """A digest of the file's code as it is now, or None when it does what it did."""
    if not path.is_file():
        return "removed"
    after = Module(before.name, path)
    if before.tree is None or after.tree is None:
        return None if file_digest(before.path) == (digest := file_digest(path)) else digest
    roots = {function} if function else {name for step in _steps(before.tree) for name in _bound(step)}
    old, new = _code_behind(before.tree, roots), _code_behind(after.tree, roots)
    return None if old == new else canonical.digest(new)


def _code_behind(tree: ast.Module, roots: set[str]) -> list[str]:
    """The statements that bear on these names, less comments and docstrings. A new function beside them does not."""
    steps, needed, kept = list(_steps(tree)), set(roots), set[int]()
    while more := [
        at
        for at, step in enumerate(steps)
        if at not in kept and (not (bound := _bound(step)) or bound & needed)
    ]:
        kept.update(more)
        needed.update(node.id for at in more for node in ast.walk(steps[at]) if isinstance(node, ast.Name))
    return [ast.dump(_without_docstrings(steps[at])) for at in sorted(kept)]


def _steps(tree: ast.Module) -> Iterator[ast.stmt]:
    """The top-level statements, with an import of several names as one for each."""
    for step in without_docstring(tree.body):
        if isinstance(step, ast.Import | ast.ImportFrom):
            for alias in step.names:
                single = copy.copy(step)
                single.names = [alias]
                yield single
        elif not (isinstance(step, ast.If) and ast.unparse(step.test) == "TYPE_CHECKING" and not step.orelse):
            yield step


def _bound(step: ast.stmt) -> set[str]:
    """The names that a statement defines, if that is all that it does. Any other statement always counts."""
    if isinstance(step, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        decorators = (getattr(found, "func", found) for found in step.decorator_list)
        registers = any(
            isinstance(found, ast.Attribute) and ast.unparse(found.value) not in _PLAIN_DECORATORS
            for found in decorators
        )
        return set() if registers else {step.name}
    if isinstance(step, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).partition(".")[0] for alias in step.names} - {"*"}
    targets = (
        step.targets
        if isinstance(step, ast.Assign)
        else [step.target]
        if isinstance(step, ast.AnnAssign)
        else []
    )
    names = {target.id for target in targets if isinstance(target, ast.Name)}
    return names if len(names) == len(targets) and "_" not in names else set()


def _without_docstrings(step: ast.stmt) -> ast.stmt:
    step = copy.deepcopy(step)
    for node in ast.walk(step):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            node.body = without_docstring(node.body)
    return step


def spelled_out(base: LaneCode, today: LaneCode, rows: Iterable[Row], checkouts: Checkouts) -> Iterator[str]:
    """Warnings about decider files that now hold cases' inputs, which the base's decider did not."""
    old = {
        text
        for closure in base.closures("decider")
        for module in closure.own_modules
        for text in _literals(module)
    }
    fresh = {
        name: literals
        for name, module in checkouts.own_files(*today.closures("decider")).items()
        if (literals := _literals(module) - old)
    }
    found: dict[str, list[Row]] = {}
    for row in rows if fresh else ():
        spellings = set(_spellings(row.input))
        for name in (name for name, literals in fresh.items() if spellings & literals):
            found.setdefault(name, []).append(row)
    for name, matched in found.items():
        if len(matched) >= _TELLING_COUNT or any(_is_telling(row.input) for row in matched):
            cases = quoted_list([f"{row.split}/{row.id}" for row in matched], 5)
            yield f"{name} now spells out the input of {plural(len(matched), 'case')}: {cases}"


def _literals(module: Module) -> set[str]:
    """The values written out in a file. In another language, those are whatever stands between quotes."""
    if module.tree is None:
        text = module.path.read_text(errors="replace")
        return {
            _spelling(part)
            for quote in "\"'`"
            for line in text.splitlines()
            for part in line.split(quote)[1::2]
        }
    literals = set()
    for node in ast.walk(module.tree):
        if isinstance(node, ast.Constant | ast.Tuple | ast.List | ast.Dict | ast.UnaryOp):
            with contextlib.suppress(ValueError, TypeError, RecursionError):
                literals.add(_spelling(ast.literal_eval(node)))
    return literals


def _spelling(value: Any) -> str:
    return " ".join(value.casefold().split()) if isinstance(value, str) else canonical.dumps(value).decode()


def _spellings(given: Any) -> Iterator[str]:
    yield _spelling(given)
    if isinstance(given, dict):
        yield _spelling(list(given.values()))
        yield from (
            _spelling(part) for part in given.values() if isinstance(part, str) and len(part.split()) > 3
        )


def _is_telling(given: Any) -> bool:
    if isinstance(given, int | float):
        return abs(given) > _TELLING_NUMBER and bool(given % 100)
    return len(_spelling(given)) >= _TELLING_LENGTH
