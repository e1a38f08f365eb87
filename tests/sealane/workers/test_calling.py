"""Ordinary code with no adapter: `call`, `returns`, `decline_on`, methods, and results that are not JSON yet."""

import json

import pytest

from support.calls import labelled, not_correct, notes


@pytest.mark.parametrize(("call", "given"), [("args", [7, 2]), ("kwargs", {"b": 2, "a": 7})])
def test_call_spreads_the_input_and_the_failure_without_it_names_it(project, call, given):
    code = "def decide(a, b, scale=1):\n    return (a - b) * scale\n"
    labelled(project, code, [(given, 10)], "config = { scale = 2 }")
    assert f'call = "{call}" in [decider]' in project.sealane("run").out
    labelled(project, code, [(given, 10), ("72", 10)], f'config = {{ scale = 2 }}\ncall = "{call}"')
    project.sealane("run")
    assert project.outcomes() == {"c0": "correct", "c1": "error"}


def test_the_keys_hold_for_an_oracle_with_fields(project):
    keys = 'call = "args"\nreturns = "value"\ndecline_on = ["ArithmeticError"]'
    project.lane(
        "def decide(a, b):\n    return {'answer': a // b}\n",
        "def derive(a, b, unit):\n    return {'answer': divmod(a, b)[0] * unit}\n",
        [{"id": "a", "input": [7, 2], "unit": 1}, {"id": "b", "input": [1, 0], "unit": 1}],
        decider_table=f'python = "app:decide"\n{keys}',
        oracle_table=f'python = "oracles.demo:derive"\nfields = ["unit"]\n{keys}',
    ).ok("run")
    rows = project.rows()
    assert rows["a"]["answer"] == {"answer": 3} and rows["b"]["reason"] == "ArithmeticError"


def test_only_named_exceptions_decline(project):
    code = "import json\ndef decide(x):\n    return json.loads(x) if x else {}[x]\n"
    labelled(project, code, [("1", 1), ("{", 1), ("", 1)])
    assert 'decline_on = ["JSONDecodeError"]' in project.sealane("run").out
    for name in ("ValueError", "json.JSONDecodeError"):
        labelled(project, code, [("1", 1), ("{", 1), ("", 1)], f'decline_on = ["{name}"]').sealane("run")
        assert project.outcomes() == {"c0": "correct", "c1": "declined", "c2": "error"}
        assert project.rows()["c1"]["reason"] == name.rpartition(".")[2]
    outcome = labelled(project, code, [("1", 1)], 'decline_on = ["json.Missing"]').sealane("run")
    assert outcome.code == 2 and "json.Missing" in outcome.text


@pytest.mark.parametrize(("given", "keys"), [([1], 'call = "args"'), (1, 'call = "args"'), ([1, 2], "")])
def test_a_call_that_never_reached_the_function_is_no_decline(project, given, keys):
    labelled(
        project, "def decide(a, b):\n    return 1\n", [(given, 1)], f'decline_on = ["Exception"]\n{keys}'
    )
    project.sealane("run")
    assert project.outcomes() == {"c0": "error"}


def test_under_returns_value_no_key_and_no_none_is_special(project):
    values = [None, {"decline": "x"}, {"answer": 1, "status": 7}]
    labelled(project, "def decide(x):\n    return x\n", [(v, v) for v in values], 'returns = "value"')
    project.ok("pin", "demo", "--reason", "first")
    project.ok("verify")
    assert [row["answer"] for row in project.rows().values()] == values


@pytest.mark.parametrize("target", ["Shop.price", "Shop.fixed", "Shop.made", "shop.price", "Shop.logged"])
def test_methods_are_targets(project, target):
    code = """
    import functools
    class Shop:
        def __init__(self): self.factor = 2
        def price(self, x): return x * self.factor
        @staticmethod
        def fixed(x): return x * 2
        @classmethod
        def made(cls, x): return cls().price(x)
        @functools.cache
        def logged(self, x): return self.price(x)
    shop = Shop()
    """
    project.lane(code, decider_table=f'python = "app:{target}"').ok("run")


def test_a_class_that_needs_arguments_says_to_name_an_instance(project):
    code = "class Shop:\n    def __init__(self, rate): pass\n    def price(self, x): pass\n"
    outcome = project.lane(code, decider_table='python = "app:Shop.price"').sealane("run")
    assert outcome.code == 2 and '"app:instance.price"' in outcome.text


VALUES = {
    "Order(Decimal('0.10000000000000000000001'), {Colour.RED})": {
        "total": "0.10000000000000000000001",
        "tags": ["red"],
    },
    "Point(1, Fraction(1, 3))": [1, "1/3"],
    "Point(1, 2)": [1, 2],
    "{'pear', 10, 9, 'apple', (1,)}": [9, 10, "apple", "pear", [1]],
    "{date(2026, 1, 2): time(3, 4, 5, 6)}": {"2026-01-02": "03:04:05.000006"},
    "[datetime(2026, 1, 2, tzinfo=timezone.utc), -timedelta(1, 0, 5)]": [
        "2026-01-02T00:00:00+00:00",
        "-PT86400.000005S",
    ],
    "[UUID(int=1), Path('a/b')]": ["00000000-0000-0000-0000-000000000001", "a/b"],
    "[np.int64(2**62 + 1), np.bool_(True), np.array([[0.5]], 'float32')]": [2**62 + 1, True, [[0.5]]],
    "np.array(['2026-01-02T00:00:00.000000001'], 'datetime64[ns]')": ["2026-01-02T00:00:00.000000001"],
    "Model(price='1.10', sizes={3, 1})": {"price": "1.10", "sizes": [1, 3]},
}
LEFT_OVER = {
    "{'items': [Order(1, object())]}": "result.items[0].tags is of type object",
    "[Decimal('NaN')]": "result[0] is the float nan",
    "{Fraction(1): 1, '1': 2}": 'two keys of result both become "1"',
    "[{True: 1, 'true': 2}]": 'two keys of result[0] both become "true"',
}


def test_everyday_types_become_json_and_the_rest_are_named(project):
    pytest.importorskip("pydantic")
    code = """
    import collections, dataclasses, enum, numpy as np, pydantic
    from datetime import *
    from decimal import Decimal
    from fractions import Fraction
    from pathlib import Path
    from uuid import UUID
    Order = dataclasses.make_dataclass("Order", ["total", "tags"])
    Point = collections.namedtuple("Point", "x y")
    Colour = enum.Enum("Colour", {"RED": "red"})
    class Model(pydantic.BaseModel):
        price: Decimal
        sizes: set[int]
    def decide(x):
        return eval(x)
    """
    labelled(project, code, [*VALUES.items(), *LEFT_OVER.items()]).sealane("run")
    rows = list(project.rows().values())
    assert {row["input"]: row["answer"] for row in rows if row["outcome"] == "correct"} == VALUES
    assert all(words in json.dumps(notes(project)).replace('\\"', '"') for words in LEFT_OVER.values())


@pytest.mark.parametrize(
    ("table", "key"),
    [
        ('command = ["cat"]\ncall = "args"', "call"),
        ('python = "app:decide"\ndecline_exit = [1]', "decline_exit"),
        ('exec = ["cat"]\nbatch = 2', "batch"),
        ('exec = ["cat"]\nconfig = { a = 1 }', "config"),
        ('exec = ["cat"]\ninterpreter = "python3"', "interpreter"),
        ('python = "app:decide"\nbatch = 2\ncall = "args"', "call"),
        ('python = "app:decide"\ndecline_on = ["bad input"]', "decline_on"),
    ],
)
def test_a_key_that_does_not_fit_its_kind_is_an_error(project, table, key):
    outcome = project.lane(decider_table=table).sealane("run")
    assert outcome.code == 2 and f"`{key}`" in outcome.text and "lane.toml:" in outcome.text


def test_a_confidence_that_no_float_holds_costs_its_case(project):
    code = "def decide(x):\n    return {'answer': 1, 'confidence': 10**x}\n"
    labelled(project, code, [(0, 1), (30, 1), (400, 1)]).sealane("run")
    assert project.outcomes() == {"c0": "correct", "c1": "correct", "c2": "error"}
    assert project.sealane("report", "--format", "md", "--out", "pages").code in (0, 1)


@pytest.mark.parametrize(("call", "given"), [("args", [1, 2]), ("kwargs", {"a": 1, "b": 2})])
def test_call_is_named_though_a_default_lets_the_input_pass_for_one_argument(project, call, given):
    project.lane("def decide(a, b=0):\n    return a + b\n", None, [{"id": "c", "input": given, "gold": 3}])
    assert f'call = "{call}"' in project.sealane("run").out


def test_returns_is_named_when_a_labelled_gold_has_the_key_answer(project):
    document = {"answer": 42, "title": "Emma"}
    project.lane("def decide(x):\n    return x\n", None, [{"id": "c", "input": document, "gold": document}])
    assert 'returns = "value"' in project.sealane("run", "--json").lane["warnings"][0]


def test_a_group_of_exceptions_is_read_by_what_it_holds(project):
    decider = """
    def decide(x):
        raise ExceptionGroup("tasks", [ValueError(), ExceptionGroup("inner", [KeyError("k") if x else ValueError()])])
    """
    labelled(project, decider, [(0, 1), (1, 1)], 'decline_on = ["ValueError"]').sealane("run")
    assert not_correct(project) == {"c0": "declined", "c1": "error"}
    assert "KeyError: 'k'" in notes(project)["c1"] and "ExceptionGroup" not in notes(project)["c1"]
