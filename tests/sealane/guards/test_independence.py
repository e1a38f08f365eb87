import pytest

from sealane import run_lane
from support.project import DECIDER, ORACLE

HELPER = "def twice(x):\n    return x * 2\n"
USES_HELPER = "import helper\n" + ORACLE
SUMMING = """
def {name}({x}){returns}:
    {doc}
    {total} = 0
    for {step} in range(2):
        {total} += {x}
    return {total}
"""


def shared(*names):
    return f'python = "oracles.demo:derive"\nshared = {list(names)}'


def refusal(project):
    result = run_lane("demo", project.root)
    assert result.status == "unsound" and result.counts["n"] == 0 and result.sha256 is None
    return "\n".join(result.reasons)


def test_a_module_shared_through_others_is_caught_with_both_chains(project):
    project.write("helper.py", HELPER)
    project.write("pkg/inner.py", "from . import deeper\n")
    project.write("pkg/deeper.py", "def unused():\n    from helper import twice\n")
    outcome = project.lane("import pkg.inner\n" + DECIDER, USES_HELPER).sealane("run")
    assert outcome.code == 3 and "No case was scored" in outcome.out
    assert (
        "app -> pkg.inner -> pkg.deeper -> helper" in outcome.out and "oracles.demo -> helper" in outcome.out
    )


def test_a_parent_packages_imports_count(project):
    project.write("helper.py", HELPER)
    project.lane("import helper\n" + DECIDER).write("oracles/__init__.py", "import helper\n")
    assert "oracles.demo -> oracles -> helper" in refusal(project)


@pytest.mark.parametrize(
    "load",
    [
        "importlib.import_module('hel' + 'per'); sys.modules.pop('helper')",
        "runpy.run_path('helper.py')",
        "exec(open('helper.py').read(), {})",
        "s = importlib.util.spec_from_file_location('z', 'helper.py'); s.loader.exec_module(type(sys)('z'))",
        "__import__('helper'); os._exit(0)",
        "__import__('alias')",
    ],
)
def test_what_a_worker_really_loaded_counts(project, load):
    (project.root / "alias.py").symlink_to(project.write("helper.py", HELPER))
    imports = "import importlib.util, os, runpy, sys"
    project.lane(
        f"{imports}\ndef decide(x):\n    if x == 3:\n        {load}\n    return 2 * x\n", USES_HELPER
    )
    assert "helper (loaded at run time)" in refusal(project)


@pytest.mark.parametrize("oracle", [ORACLE, None])
@pytest.mark.parametrize("folder", ["lanes", "oracles"])
def test_the_decider_imports_nothing_from_lanes_or_oracles(project, folder, oracle):
    project.write(f"{folder}/tool.py", HELPER)
    project.lane(f"from {folder} import tool\n{DECIDER}", oracle)
    assert f"nothing from {folder}/: app -> {folder}.tool" in refusal(project)


def test_the_oracle_cannot_be_the_decider(project):
    assert "both use app" in refusal(project.lane(oracle="from app import decide as derive\n"))
    assert "the same code" in refusal(project.lane(oracle_table='python = "app:decide"'))


def test_a_renamed_copy_is_caught(project):
    first = SUMMING.format(name="decide", x="x", total="total", step="step", doc="", returns="")
    second = SUMMING.format(name="derive", x="n", total="sum", step="_", doc='"""Mine."""', returns=" -> int")
    assert "app.decide (line 2) and the oracle's oracles.demo.derive (line 2) are copies" in refusal(
        project.lane(first, second)
    )
    assert run_lane("demo", project.lane(first, second.replace("+= n", "-= -n")).root)


def test_the_standard_library_empty_packages_and_short_functions_are_exempt(project):
    project.write("both/__init__.py", '"""Only a docstring."""\n')
    project.write("both/one.py", HELPER)
    project.write("both/two.py", HELPER)
    assert run_lane(
        "demo",
        project.lane("import decimal, both.one\n" + DECIDER, "import decimal, both.two\n" + ORACLE).root,
    )


def test_a_third_party_package_must_be_listed_and_brings_its_own_dependencies(project):
    decider, oracle = "import jinja2\n" + DECIDER, "import jinja2\n" + ORACLE
    assert "both use jinja2" in refusal(project.lane(decider, oracle))
    assert run_lane("demo", project.lane(decider, oracle, oracle_table=shared("jinja2")).root)
    assert "both use markupsafe" in refusal(project.lane("import markupsafe\n" + DECIDER, oracle))


TYPES = """
import enum
from dataclasses import dataclass, field
from typing import Literal, Protocol, TypeVar

T = TypeVar("T")
Size = Literal["s", "m"] | None

class Kind(enum.Enum):
    ONE = 1
    TWO = enum.auto()

@dataclass(frozen=True)
class Point:
    x: int = -1
    tags: list[str] = field(default_factory=list)

class Reader(Protocol):
    def read(self) -> Point: ...
"""


@pytest.mark.parametrize(
    "more",
    [
        "",
        HELPER,
        "RATE = 2",
        "f = lambda x: x",
        "class A:\n    def f(self):\n        return 1",
        "class A:\n    T = {1: 2}",
        "class A:\n    T: dict = dict(a=2)",
        "class A:\n    FACTOR = 2",
    ],
)
def test_only_a_module_of_types_can_be_shared(project, more):
    project.write("helper.py", TYPES + more)
    project.lane("import helper\n" + DECIDER, USES_HELPER, oracle_table=shared("helper"))
    assert "does more than declare types" in refusal(project) if more else run_lane("demo", project.root)


def test_a_module_of_types_cannot_smuggle_code(project):
    project.write("logic.py", HELPER)
    project.write("helper.py", "from logic import twice\n")
    project.lane("import helper\n" + DECIDER, USES_HELPER, oracle_table=shared("helper"))
    assert "both use logic" in refusal(project)


def test_two_readers_are_held_to_the_same_guard(project):
    for name in ("left", "right"):
        project.write(
            f"{name}.py", SUMMING.format(name="read", x=name, total="t", step="s", doc="", returns="")
        )
    project.lane(more='[readers]\npython = ["left:read", "right:read"]')
    assert "left.read (line 2) and the reader 2's right.read (line 2) are copies" in refusal(project)
    project.write("right.py", "def read(x):\n    return __import__('le' + 'ft').read(x)\n")
    assert "both use left" in refusal(project)
    project.write("right.py", "def read(x):\n    return object()\n")
    assert run_lane("demo", project.root)


def test_a_copy_is_caught_through_keywords_nonlocals_and_assertion_messages(project):
    code = """
        def {name}({x}, {n}=2):
            {t} = 0
            def {add}():
                nonlocal {t}
                {t} += {x}
            assert {n} >= 0, "{name}"
            {add}()
            return {n} and {t} + {name}({x}, {n}={n} - 1)
    """
    first = code.format(name="decide", x="x", n="n", t="t", add="add")
    assert "are copies" in refusal(
        project.lane(first, code.format(name="derive", x="a", n="b", t="c", add="d"))
    )


def test_source_that_is_only_read_is_data(project):
    project.write("sample.py", HELPER)
    reads = "open('sample.py').read()\nimport dataclasses\n@dataclasses.dataclass\nclass A:\n    x: int\n"
    assert run_lane("demo", project.lane(reads + DECIDER, reads + ORACLE).root)


@pytest.mark.parametrize("name", [".", ".app", "app.", "app..x", "a/b"])
def test_a_shared_name_that_is_no_module_name_is_explained(project, name):
    outcome = project.lane(oracle_table=shared(name)).sealane("run")
    assert outcome.code == 3 and "there is no such module" in outcome.out
