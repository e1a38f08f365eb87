"""The guards and the checks of a run look at the project's own interpreter, and at the code that really ran."""

import json
import os
import py_compile
import sys

import pytest

from sealane.source.packages import version_changes
from support.environments import Environment
from support.project import DECIDER, ORACLE

OWN = 'interpreter = ".venv/bin/python"'
USES_SHOP = "from shop import TWO\ndef decide(x):\n    return x * TWO\n"
LOOP = "import json, sys\nfor line in sys.stdin:\n    print(decide(json.loads(line)['input']), flush=True)\n"


def test_a_package_of_the_projects_environment_on_both_sides_is_not_independent(project):
    Environment(project.root / ".venv").install("rates", "1", {"rates.py": "x = 1"})
    later = "def unused():\n    import rates\n"
    tables = {
        "decider_table": f'python = "app:decide"\n{OWN}',
        "oracle_table": f'python = "oracles.demo:derive"\n{OWN}',
    }
    outcome = project.lane(DECIDER + later, ORACLE + later, **tables).sealane("run")
    assert outcome.code == 3 and "both use rates" in outcome.out


def test_a_module_of_path_on_both_sides_is_not_independent(project):
    project.write("src/rates.py", "x = 1\n")
    later = "def unused():\n    import rates\n"
    tables = {
        "decider_table": 'python = "app:decide"\npath = ["src"]',
        "oracle_table": 'python = "oracles.demo:derive"\npath = ["src"]',
    }
    assert project.lane(DECIDER + later, ORACLE + later, **tables).sealane("run").code == 3


@pytest.mark.parametrize("is_command", [False, True])
def test_an_installed_copy_that_differs_from_the_repositorys_stops_the_run(project, is_command):
    Environment(project.root / ".venv").install("shop", "1", {"shop/__init__.py": "TWO = 2\n"})
    table = 'command = [".venv/bin/python", "app.py"]' if is_command else f'python = "app:decide"\n{OWN}'
    project.lane(USES_SHOP + LOOP * is_command, decider_table=table).write(
        "src/shop/__init__.py", "TWO = 2\n"
    )
    project.ok("run")
    project.write("src/shop/__init__.py", "TWO = 3\n")
    outcome = project.sealane("run")
    assert outcome.code == 2 and "site-packages/shop" in outcome.text and "src/shop" in outcome.text


@pytest.mark.parametrize("words", [["shop"], [".venv/bin/python", "-c", "import os; from shop import TWO"]])
def test_nor_does_a_program_run_such_a_copy(project, monkeypatch, words):
    environment = Environment(project.root / ".venv").install("shop", "1", {"shop/__init__.py": "TWO = 2\n"})
    environment.console_script("shop", "import shop")
    monkeypatch.setenv("PATH", f"{project.root}/.venv/bin:{os.environ['PATH']}")
    project.lane(decider_table=f"exec = {json.dumps(words)}").write("src/shop/__init__.py", "TWO = 3\n")
    assert "holds src/shop" in project.sealane("run").err


def test_one_of_sealanes_own_dependencies_does_not_stand_in_for_the_repositorys(project):
    project.lane("import dateutil\n" + DECIDER).write("src/dateutil/__init__.py", "raise ValueError\n")
    assert "src/dateutil" in project.sealane("run").err
    asked = project.sealane("ask", "demo", "1")
    assert asked.code and "src/dateutil" in asked.text


@pytest.mark.parametrize("is_command", [False, True])
def test_stale_bytecode_does_not_stand_in_for_an_edit_in_another_process(project, is_command):
    helper = project.write("shop.py", "TWO = 2\n")
    py_compile.compile(helper, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    before = helper.stat()
    helper.write_text("TWO = 3\n")
    os.utime(helper, ns=(before.st_atime_ns, before.st_mtime_ns))
    if is_command:
        project.lane(USES_SHOP + LOOP, decider_table=f"command = {json.dumps([sys.executable, 'app.py'])}")
    else:
        child = [sys.executable, "-c", "import shop; print(shop.TWO)"]
        project.lane(
            f"import subprocess\ndef decide(x):\n    return x * int(subprocess.check_output({child}))\n"
        )
    assert project.sealane("run", "--json").lane["counts"]["wrong"] == 3


def test_a_drift_names_the_packages_that_changed(project):
    environment = Environment(project.root / ".venv").install("shop", "1.0", {"shop.py": "TWO = 2"})
    project.lane(USES_SHOP, decider_table=f'python = "app:decide"\n{OWN}').ok("pin", "--reason", "first")
    environment.install("shop", "1.1", {"shop.py": "TWO = 2 "})
    project.ok("verify")
    environment.install("shop", "2.0", {"shop.py": "TWO = 3"})
    assert "shop 1.0 -> 2.0" in project.sealane("verify").out
    assert "shop 1.0 -> 2.0" in project.sealane("verify", "--json").lane["warnings"][-1]
    assert version_changes({"shop": "1"}, {"shop": "1"}) == ""
