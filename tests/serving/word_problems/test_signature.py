from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from serving.word_problems.linear import scale
from serving.word_problems.notation import from_json
from serving.word_problems.setup import Asked, Constraint, Linear, Setup, Unknown
from serving.word_problems.signature import TooComplexError, signature
from serving.word_problems.solver import Solution, solve


def sign(stated, domain="real"):
    """`stated` is "names | constraints | asked"."""
    names, constraints, asked = stated.split("|")
    unknowns = {name: {"domain": domain} for name in names.split()}
    return signature(
        from_json({"unknowns": unknowns, "constraints": constraints.split(";"), "asked": asked.split(";")})
    )


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("a b | a+b=20; 2*a+4*b=58 | a", "q p | 29=2*p+q; p+q=20 | q"),
        ("a b | a=2*b+6; a+b=48 | a; b", "b | 2*b+6+b=48 | 2*b+6; b"),
        ("a b | a=2*b; a+b=12 | a; b", "a b | a/2=b; a+b=12 | a; b"),
        ("a b | 5*a=3*b; a+b=96 | b", "a b | 3*b=5*a; a+b=96 | b"),
        ("a b c | b=a+1; c=b+1; a+b+c=72 | c", "n | n+n+1+n+2=72 | n+2"),
        ("a b c | b=a+1; c=b+1; a+b+c=72 | c", "a b c | c=a+2; b=a+1; a+b+c=72 | c"),
        ("a b | a=28; 2*a+2*b=90 | b", "b | 56+2*b=90 | b"),
        ("a b | a=5; b=a+7 | b", "b | b=5+7 | b"),
        ("a b | a=2*b; a=b+6 | a", "b | 2*b=b+6 | 2*b"),
        ("a b | 3*a+2*b=7; a+b=3 | 100*a", "a b | 3*a+2*b=700; a+b=300 | a"),
    ],
)
def test_the_same_reading(one, other):
    assert sign(one) == sign(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("a b | a+b=20; 2*a+4*b=58 | a; b", "a b | a=11; b=9 | a; b"),
        ("a b | a+b=20; 2*a+4*b=58 | a", "a b | a+b=20; a-b=2 | a"),
        ("a b | a+b=20; 2*a+4*b=58 | a", "a b | a+b=20; 2*a+4*b=58 | b"),
        ("a b | a+b=20; 2*a+4*b=58 | a; b", "a b | a+b=20; 2*a+4*b=58 | b; a"),
        ("a b | a=2*b; a+b=12 | a; b", "a b | a=b+4; a+b=12 | a; b"),
        ("a b | a=2*b; a+b=12 | a; b", "a b | a=8; b=4 | a; b"),
        ("a b | a+b=20 | a", "a b c | a+b=20 | a"),
    ],
)
def test_another_reading_even_where_the_answer_is_the_same(one, other):
    assert sign(one) != sign(other)


def test_domains_count():
    assert sign("a | 2*a=6 | a", "count") != sign("a | 2*a=6 | a", "real")


@pytest.mark.parametrize("size", [8, 40])
def test_the_search_is_bounded(size):
    names = [f"n{index}" for index in range(size)]
    with pytest.raises(TooComplexError):
        sign(f"{' '.join(names)} | {'+'.join(names)}=1 | {'+'.join(names)}")


NAMES = ("a", "b", "c")
nonzero = st.sampled_from([Fraction(n) for n in (-2, -1, 1, 2, 3)])
# Short sides make many definitions, chained, circular and conflicting ones among them.
linears = st.builds(
    Linear,
    st.dictionaries(st.sampled_from(NAMES), nonzero, max_size=2),
    st.sampled_from([Fraction(n) for n in (0, 0, 0, 1, 6)]),
)
setups = st.builds(
    Setup,
    st.just(tuple(Unknown(name, name, "", "real") for name in NAMES)),
    st.lists(st.builds(Constraint, linears, linears), min_size=1, max_size=4).map(tuple),
    st.lists(st.builds(Asked, linears, st.just(""), st.just("")), min_size=1, max_size=2).map(tuple),
    st.just("number_relations"),
)
seeded = settings(derandomize=True, max_examples=250, deadline=None, database=None)


@seeded
@given(setups, st.permutations(NAMES), st.randoms(use_true_random=False))
def test_names_and_order_never_matter(setup, names, rng):
    def renamed(linear):
        terms = {names[NAMES.index(name)]: value for name, value in reversed(linear.terms.items())}
        return Linear(terms, linear.constant)

    constraints = [Constraint(renamed(c.left), renamed(c.right)) for c in setup.constraints]
    rng.shuffle(constraints)
    asked = tuple(replace(asked, value=renamed(asked.value)) for asked in setup.asked)
    assert signature(replace(setup, constraints=tuple(constraints), asked=asked)) == signature(setup)


@seeded
@given(setups, nonzero)
def test_scale_and_sides_never_matter(setup, factor):
    turned = tuple(Constraint(scale(c.right, factor), scale(c.left, factor)) for c in setup.constraints)
    assert signature(replace(setup, constraints=turned)) == signature(setup)


@seeded
@given(setups, linears, linears)
def test_equal_signatures_have_equal_answers(setup, left, right):
    edited = replace(setup, constraints=(Constraint(left, right), *setup.constraints[1:]))
    if signature(edited) == signature(setup):
        one, other = solve(setup), solve(edited)
        assert one.answer == other.answer if isinstance(one, Solution) else one.reason == other.reason
