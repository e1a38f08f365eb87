"""The guard that two pieces of code which check each other share nothing."""

from collections.abc import Iterator
from itertools import combinations

from sealane.base.text import plural
from sealane.guards.outputs import gold_as_outputs
from sealane.model.runs import GuardResult
from sealane.source.closure import ImportClosure
from sealane.source.copies import copied_files, copied_functions, first_behaviour
from sealane.source.modules import Module
from sealane.source.snapshot import LaneCode

NAME = "independence"
READERS = "reader independence"
_REWRITE = "Write one of them again, without the other in view."


def check_independence(code: LaneCode) -> GuardResult:
    """Whether the decider and the oracle share code. Run it before any case, and again once workers have loaded."""
    decider, oracle, spec = code.decider, code.oracle, code.lane.spec
    problems = list(_forbidden_imports(decider, "decider")) if decider else list(gold_as_outputs(code.lane))
    if decider and oracle:
        sides = {"decider": decider, "oracle": oracle}
        problems += _overlap(sides, spec.oracle.shared, "[oracle]")
        return _result(NAME, problems, sides, spec.oracle.shared)
    if problems:
        return GuardResult.of(NAME, problems)
    if oracle:
        why = f"Could not check: the decider is {spec.decider.kind}, so its code cannot be seen."
    else:
        why = f"There is no oracle. The gold is labelled by: {spec.oracle.labels}"
    return GuardResult(NAME, "not applicable", evidence=[why])


def check_readers(readers: list[ImportClosure], shared: list[str]) -> GuardResult:
    sides = {f"reader {number}": closure for number, closure in enumerate(readers, 1)}
    problems = [problem for role, closure in sides.items() for problem in _forbidden_imports(closure, role)]
    for pair in combinations(sides.items(), 2):
        problems += _overlap(dict(pair), shared, "[readers]")
    return _result(READERS, problems, sides, shared)


def _forbidden_imports(closure: ImportClosure, role: str) -> Iterator[str]:
    for folder in ("lanes", "oracles"):
        for module in closure.via:
            if module.path.is_relative_to((closure.root / folder).resolve()) and not module.is_empty_init:
                yield f"the {role} must import nothing from {folder}/: {closure.describe_chain(module)}"
                break


def _overlap(sides: dict[str, ImportClosure], shared: list[str], table: str) -> Iterator[str]:
    (first_role, first), (second_role, second) = sides.items()
    if first.target == second.target:
        yield f"the {first_role} and the {second_role} are the same code"
        return
    yield from _misdeclared(shared, first, second)
    allowed = {module.path for name in shared for module in _listed(first, name)}
    theirs = {
        _unit(module, first, second): module for module in reversed(second.via) if not _is_empty(module)
    }
    for module in first.via:
        other = None if _is_empty(module) else theirs.pop(_unit(module, first, second), None)
        if other is None or module.path in allowed:
            continue
        third_party = not (first.is_own(module) or second.is_own(module))
        if third_party and (_comes_with(first, module, shared) or _comes_with(second, other, shared)):
            continue
        name = module.package if third_party else module.name
        fix = (
            f"If that is intended, add it to `shared` under {table}."
            if third_party
            else f"Give the {second_role} its own implementation."
        )
        yield (
            f"both use {name}. {fix}\n"
            f"  {first_role}: {first.describe_chain(module)}\n"
            f"  {second_role}: {second.describe_chain(other)}"
        )
    for here, there in copied_files(first.own_modules, second.own_modules):
        yield f"the {first_role}'s {here} and the {second_role}'s {there} are the same file. {_REWRITE}"
    for here, there in copied_functions(first.own_modules, second.own_modules):
        yield f"the {first_role}'s {here} and the {second_role}'s {there} are copies. {_REWRITE}"


def _is_empty(module: Module) -> bool:
    # Parsing every `__init__` of a large installed package would be slow, and an empty one is short.
    return module.path.name == "__init__.py" and len(module.source) < 5000 and module.is_empty_init


def _unit(module: Module, first: ImportClosure, second: ImportClosure) -> object:
    """The user's code is compared file by file, and an installed package as a whole."""
    return module.path if first.is_own(module) or second.is_own(module) else module.package


def _comes_with(closure: ImportClosure, module: Module, shared: list[str]) -> bool:
    """Whether it is a listed package, or was loaded by one."""
    listed = {name.partition(".")[0] for name in shared}
    return any(step.package in listed and not closure.is_own(step) for step in closure.chain(module))


def _listed(closure: ImportClosure, name: str) -> list[Module]:
    """The module of that name, without the packages above it."""
    return closure.finder.resolve(name)[
        len(closure.finder.resolve(name.rpartition(".")[0])) if "." in name else 0 :
    ]


def _misdeclared(shared: list[str], first: ImportClosure, second: ImportClosure) -> Iterator[str]:
    for name in shared:
        if not first.finder.exists(name):
            yield f"`shared` lists {name}, and there is no such module. Use the name that is imported."
        for module in _listed(first, name):
            if (first.is_own(module) or second.is_own(module)) and (line := first_behaviour(module)):
                yield (
                    f"`shared` lists {name}, which does more than declare types (line {line}). "
                    "Only third-party packages and modules of types alone may be shared."
                )


def _result(
    name: str, problems: list[str], sides: dict[str, ImportClosure], shared: list[str]
) -> GuardResult:
    evidence, gaps = [], []
    for role, closure in sides.items():
        own = sorted(module.name for module in closure.own_modules if not _is_empty(module))
        packages = sorted({module.package for module in closure.via if module.package} - {closure.home})
        installed = f"; installed packages: {', '.join(packages)}" if packages else ""
        evidence.append(
            f"The {role} reaches {plural(len(own), 'module')}: {', '.join(own) or 'none'}{installed}."
        )
        if closure.command:
            gaps.append(
                f"Could not check what the {role} really loads, since it is a command. Checked only the code "
                "that its command line names and, for Python files, their imports and functions."
            )
    if shared:
        evidence.append(f"Allowed to both: {', '.join(shared)}.")
    return GuardResult(name, "failed" if problems else "passed", problems, evidence + gaps, gaps)
