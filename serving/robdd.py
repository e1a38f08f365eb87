"""Propositional entailment, decided on reduced ordered binary decision diagrams."""

import enum
import functools
from collections.abc import Collection

from oxidd.bdd import BDDFunction, BDDManager

Literal = tuple[str, bool]
"""An atom and the truth value asserted of it."""

Clause = frozenset[Literal]
"""At least one of these literals holds."""

# Callers compile only the premises that bear on a query. Within this bound no diagram has more than 2**16
# nodes, so the library can neither fill its node table nor overflow its stack.
MAX_ATOMS = 16
_NODE_CAPACITY = 1 << 20
_CACHE_CAPACITY = 1 << 14


class Entailment(enum.Enum):
    ENTAILED = "entailed"
    REFUTED = "refuted"
    UNKNOWN = "unknown"
    INCONSISTENT = "inconsistent"


def fact(atom: str, holds: bool) -> Clause:
    return frozenset({(atom, holds)})


def atoms_of(clauses: Collection[Clause]) -> set[str]:
    return {atom for clause in clauses for atom, _ in clause}


def entailment(premises: Collection[Clause], goal: str) -> Entailment:
    """What the premises say of the goal. Inconsistent premises entail nothing."""
    atoms = sorted(atoms_of(premises) | {goal})
    if len(atoms) > MAX_ATOMS:
        raise ValueError(f"a query may have at most {MAX_ATOMS} atoms, and this one has {len(atoms)}")
    manager = _manager()
    variables = {atom: manager.var(number) for number, atom in enumerate(atoms)}
    theory = manager.true()
    for clause in premises:
        if manager.approx_num_inner_nodes() > _NODE_CAPACITY // 2:
            manager.gc()
        theory &= _disjunction(clause, variables)
    if not theory.satisfiable():
        return Entailment.INCONSISTENT
    if theory.imp(variables[goal]).valid():
        return Entailment.ENTAILED
    if theory.imp(~variables[goal]).valid():
        return Entailment.REFUTED
    return Entailment.UNKNOWN


def _disjunction(clause: Clause, variables: dict[str, BDDFunction]) -> BDDFunction:
    result = _manager().false()
    for atom, holds in clause:
        result |= variables[atom] if holds else ~variables[atom]
    return result


@functools.cache
def _manager() -> BDDManager:
    """One for the process, because each manager starts threads of its own."""
    manager = BDDManager(_NODE_CAPACITY, _CACHE_CAPACITY, 1)
    manager.add_vars(MAX_ATOMS)
    return manager
