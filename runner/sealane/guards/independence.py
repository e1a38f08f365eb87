"""The guard that two pieces of code which check each other share nothing."""

from collections.abc import Iterator
from itertools import combinations

from sealane.data.runs import GuardResult
from sealane.source.copies import copied_files, copied_functions
from sealane.source.lane_code import LaneCode
from sealane.source.modules import Module
from sealane.source.reach import Reach
from sealane.source.types_only import first_behaviour
from sealane.text import plural

NAME = "independence"
READERS = "reader independence"


def check_independence(code: LaneCode) -> GuardResult:
    """Run it before any case, and again once each `Reach` holds what its worker really loaded."""
    decider, oracle, spec = code.decider, code.oracle, code.lane.spec
    problems = list(_forbidden_imports(decider, "decider")) if decider else []
    if decider and oracle:
        sides = {"decider": decider, "oracle": oracle}
        problems += _overlap(sides, spec.oracle.shared, "[oracle]")
        return GuardResult.of(NAME, problems, *_evidence(sides, spec.oracle.shared))
    if problems:
        return GuardResult.of(NAME, problems)
    if oracle:
        why = f"Could not check: the decider is {spec.decider.kind}, so its code cannot be seen."
    else:
        why = f"There is no oracle. The gold is labelled by: {spec.oracle.labels}"
    return GuardResult(NAME, "not applicable", evidence=[why])


def check_readers(readers: list[Reach], shared: list[str]) -> GuardResult:
    sides = {f"reader {number}": reach for number, reach in enumerate(readers, 1)}
    problems = [problem for role, reach in sides.items() for problem in _forbidden_imports(reach, role)]
    for pair in combinations(sides.items(), 2):
        problems += _overlap(dict(pair), shared, "[readers]")
    return GuardResult.of(READERS, problems, *_evidence(sides, shared))


def _forbidden_imports(reach: Reach, role: str) -> Iterator[str]:
    for folder in ("lanes", "oracles"):
        for module in reach.via:
            if module.path.is_relative_to((reach.root / folder).resolve()) and not module.is_empty_init:
                yield f"the {role} must import nothing from {folder}/: {reach.describe_chain(module)}"
                break


def _overlap(sides: dict[str, Reach], shared: list[str], table: str) -> Iterator[str]:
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
            else "Write it twice, apart."
        )
        yield (
            f"both use {name}. {fix}\n"
            f"  {first_role}: {first.describe_chain(module)}\n"
            f"  {second_role}: {second.describe_chain(other)}"
        )
    for here, there in copied_files(first.own_modules, second.own_modules):
        yield f"the {first_role}'s {here} and the {second_role}'s {there} are the same file. Write one afresh."
    for here, there in copied_functions(first.own_modules, second.own_modules):
        yield f"the {first_role}'s {here} and the {second_role}'s {there} are copies. Write one afresh."


def _is_empty(module: Module) -> bool:
    # Parsing every `__init__` of a large installed package would be slow, and an empty one is short.
    return module.path.name == "__init__.py" and len(module.source) < 5000 and module.is_empty_init


def _unit(module: Module, first: Reach, second: Reach) -> object:
    """The user's code is compared file by file, and an installed package as a whole."""
    return module.path if first.is_own(module) or second.is_own(module) else module.package


def _comes_with(reach: Reach, module: Module, shared: list[str]) -> bool:
    """Whether it is a listed package, or was loaded by one."""
    listed = {name.partition(".")[0] for name in shared}
    return any(step.package in listed and not reach.is_own(step) for step in reach.chain(module))


def _listed(reach: Reach, name: str) -> list[Module]:
    """The module of that name, without the packages above it."""
    return reach.finder.resolve(name)[
        len(reach.finder.resolve(name.rpartition(".")[0])) if "." in name else 0 :
    ]


def _misdeclared(shared: list[str], first: Reach, second: Reach) -> Iterator[str]:
    for name in shared:
        if not first.finder.exists(name):
            yield f"`shared` lists {name}, and there is no such module. Use the name that is imported."
        for module in _listed(first, name):
            if (first.is_own(module) or second.is_own(module)) and (line := first_behaviour(module)):
                yield (
                    f"`shared` lists {name}, which does more than declare types (line {line}). "
                    "Only third-party packages and modules of types alone may be shared."
                )


def _evidence(sides: dict[str, Reach], shared: list[str]) -> Iterator[str]:
    for role, reach in sides.items():
        own = sorted(module.name for module in reach.own_modules if not _is_empty(module))
        packages = sorted({module.package for module in reach.via if module.package} - {reach.home})
        installed = f"; installed packages: {', '.join(packages)}" if packages else ""
        yield f"The {role} reaches {plural(len(own), 'module')}: {', '.join(own) or 'none'}{installed}."
        if reach.command:
            yield (
                f"Could not check what the {role} really loads, since it is a command. Checked only the code "
                "that its command line names and, for Python files, their imports and functions."
            )
    if shared:
        yield f"Allowed to both: {', '.join(shared)}."
