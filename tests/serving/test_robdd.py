import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from serving import robdd
from serving.robdd import MAX_ATOMS, Entailment, entailment, fact

ATOMS = "pqrs"
clauses = st.frozensets(st.tuples(st.sampled_from(ATOMS), st.booleans()), max_size=3)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(clauses, max_size=6))
def test_agrees_with_a_truth_table(premises):
    worlds = [dict(zip(ATOMS, values, strict=True)) for values in itertools.product([True, False], repeat=4)]
    possible = {
        world["p"]
        for world in worlds
        if all(any(world[atom] == holds for atom, holds in clause) for clause in premises)
    }
    expected = {
        Entailment.ENTAILED: {True},
        Entailment.REFUTED: {False},
        Entailment.UNKNOWN: {True, False},
        Entailment.INCONSISTENT: set(),
    }
    assert expected[entailment(premises, "p")] == possible


def chain(length):
    links = [frozenset({(f"x{step}", False), (f"x{step + 1}", True)}) for step in range(length - 1)]
    return [fact("x0", True), *links]


def test_the_longest_chain_is_decided_and_a_longer_one_refused():
    assert entailment(chain(MAX_ATOMS), f"x{MAX_ATOMS - 1}") is Entailment.ENTAILED
    with pytest.raises(ValueError, match="at most 16 atoms"):
        entailment(chain(MAX_ATOMS + 1), "x1")


def test_collecting_garbage_in_the_middle_of_a_query_changes_nothing(monkeypatch):
    manager = robdd._manager()
    before = manager.gc_count()
    monkeypatch.setattr(robdd, "_NODE_CAPACITY", -2)
    assert entailment(chain(8), "x7") is Entailment.ENTAILED
    assert manager.gc_count() > before
