"""Comparing a lane's source with the base's: the code that judges, and a decider that spells out its cases."""

import ast
import contextlib
import copy
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from sealane.base import canonical
from sealane.base.text import abridged, plural, quoted_list
from sealane.compare.table import comparator_of
from sealane.model.judging import probes_path
from sealane.model.lane import Lane
from sealane.model.report import Row
from sealane.model.review import Weakening
from sealane.source.closure import ImportClosure
from sealane.source.digests import file_digest
from sealane.source.modules import Module, without_docstring
from sealane.source.snapshot import LaneCode

# Shorter text and smaller numbers turn up in honest code.
_TELLING_LENGTH, _TELLING_NUMBER, _TELLING_COUNT = 8, 100, 3


def source_weakenings(base: LaneCode, today: LaneCode) -> Iterator[Weakening]:
    """Each part of the base's gate whose code differs now. The decider's own files are free to change."""
    root, spec = today.lane.workspace.root, base.lane.spec
    serving = {name for closure in base.closures("decider", "readers") for name in _own_files(closure)}
    roles = [("comparator", comparator_of(base.lane).user_function), ("check", spec.contract.check)]
    roles += [("guard", guard.python) for guard in spec.guards if guard in today.lane.spec.guards]
    by_module = {closure.target: closure for closure in base.functions}
    parts = [(role, target, by_module.get(target.partition(":")[0])) for role, target in roles if target]
    for role, target, closure in [*parts, ("oracle", spec.oracle.python or "", base.oracle)]:
        changed = {}
        for name, module in _own_files(closure).items() if closure else ():
            is_entry = closure is not None and module is closure.entry
            function = target.partition(":")[2].partition(".")[0] if is_entry else ""
            if (is_entry or name not in serving) and (state := _change(module, root / name, function)):
                changed[name] = state
        if changed:
            message = (
                f"the source of the {role} {target}".rstrip() + f" changed: {abridged(sorted(changed), 5)}"
            )
            yield Weakening(f"{role}_changed", message, state=canonical.digest(changed))
        elif closure and (moved := _found_elsewhere(closure, today, role)):
            yield Weakening(f"{role}_changed", f"the {role} {target} now also loads {abridged(moved, 5)}")


def probe_weakenings(before: Lane, lane: Lane) -> Iterator[Weakening]:
    old, new = (
        file_digest(path) if path and path.is_file() else "" for path in map(probes_path, (before, lane))
    )
    if old and old != new:
        yield Weakening("comparator_changed", "the probes that measure the judge changed", state=new)


def _own_files(closure: ImportClosure) -> dict[str, Module]:
    named = [Module(path.name, path.resolve()) for path in (closure.command.files if closure.command else ())]
    return {
        module.path.relative_to(closure.root).as_posix(): module
        for module in (*named, *closure.own_modules)
        if module.path.is_relative_to(closure.root) and not module.package
    }


def _found_elsewhere(before: ImportClosure, today: LaneCode, role: str) -> list[str]:
    """New files that take the place of a module, or run before it, though no old file was edited."""
    closures = today.closures("oracle" if role == "oracle" else "functions")
    known, names = _own_files(before), {module.name for module in before.via}
    imported = {name.partition(".")[0] for module in before.own_modules for name in module.imported_names()}
    return sorted(
        name
        for closure in closures
        if closure.target == before.target
        for name, module in _own_files(closure).items()
        if name not in known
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
        else:
            yield step


def _bound(step: ast.stmt) -> set[str]:
    """The names that a statement defines, if that is all that it does. Any other statement always counts."""
    if isinstance(step, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        registers = any(
            isinstance(getattr(found, "func", found), ast.Attribute) for found in step.decorator_list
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


def spelled_out(base: LaneCode, today: LaneCode, rows: Iterable[Row]) -> Iterator[str]:
    """Warnings about decider files that now hold cases' inputs, which the base's decider did not."""
    old = {
        text
        for closure in base.closures("decider")
        for module in closure.own_modules
        for text in _literals(module)
    }
    fresh = {
        name: literals
        for closure in today.closures("decider")
        for name, module in _own_files(closure).items()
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
