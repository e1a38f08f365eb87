"""`interpreter` and `path`: a lane's code in a Python that has no sealane."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

OWN = 'interpreter = ".venv/bin/python"\npath = ["src"]'
NO_SEALANE = "import importlib.util, twice\nassert not importlib.util.find_spec('sealane')\n"


def other_pythons():
    found = [
        *Path.home().glob(".pyenv/versions/3.9.*/bin/python"),
        *Path.home().glob(".pyenv/versions/3.13.*/bin/python"),
    ]
    return [sys.executable, *map(str, found)]


def environment(project, python=sys.executable):
    """A virtual environment with one module of its own, beside a src/ layout."""
    subprocess.run([python, "-m", "venv", "--without-pip", project.root / ".venv"], check=True)
    (packages,) = project.root.glob(".venv/lib/*/site-packages")
    (packages / "twice.py").write_text("FACTOR = 2\n")
    project.write("src/shop/__init__.py", "")
    project.write(
        "src/shop/rules.py", NO_SEALANE + "def decide(x, loud=False):\n    return str(x * twice.FACTOR)\n"
    )


@pytest.mark.parametrize("python", other_pythons())
def test_every_part_of_a_lane_runs_in_the_projects_python(project, python):
    environment(project, python)
    project.write(
        "src/sums.py", "import sys\nassert '.venv' in sys.prefix\ndef derive(x):\n    return str(x + x)\n"
    )
    for name in ("left", "right"):
        project.write(
            f"src/{name}.py", f"import sys\nassert '.venv' in sys.prefix\ndef read(x):\n    return {name!r}\n"
        )
    project.write(
        "lanes/demo/own.py",
        NO_SEALANE + "import shop.rules\n"
        "def guard(split, cases):\n    return []\n"
        "def check(case, reply):\n    return None\n"
        "def generate(rng):\n    while True:\n        yield {'input': rng.randrange(100, 999)}\n",
    )
    project.lane(
        cases=[{"id": "a", "input": 3}],
        decider_table=f'python = "shop.rules:decide"\n{OWN}',
        oracle_table=f'python = "sums:derive"\n{OWN}',
        contract='compare = "math"\ncheck = "own:check"',
        more='[[guards]]\npython = "own:guard"\n[generator]\npython = "own:generate"\n'
        '[readers]\npython = ["left:read", "right:read"]',
    )
    project.ok("split", "generate", "--lane", "demo", "--split", "more", "-n", "3")
    assert project.ok("run", "--json").lane["counts"]["correct"] == 4
    project.ok("pin", "demo", "--reason", "first")
    assert json.loads(project.ok("ask", "demo", "3", "--set", "loud=true", "--json").out)


def test_a_failed_import_names_the_lines_to_add(project):
    environment(project)
    project.lane(decider_table='python = "shop.rules:decide"')
    outcome = project.sealane("run")
    assert outcome.code == 2
    assert all(line in outcome.text for line in ("[decider]", *OWN.splitlines()))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('interpreter = "env/bin/python"', "no such program"),
        ('interpreter = "lanes"', '"lanes/bin/python"'),
        ('interpreter = "python0"', "not on PATH"),
        ('path = ["source"]', "not a folder"),
    ],
)
def test_a_missing_interpreter_or_folder_is_named(project, line, words):
    outcome = project.lane(decider_table=f'python = "app:decide"\n{line}').sealane("run")
    assert outcome.code == 2
    assert "lane.toml:5" in outcome.text and words in outcome.text


def test_a_python_that_is_too_old_says_so(project):
    old = next(Path.home().glob(".pyenv/versions/3.[678].*/bin/python"), shutil.which("python2"))
    if not old:
        pytest.skip("no Python before 3.9 is installed")
    outcome = project.lane(decider_table=f'python = "app:decide"\ninterpreter = "{old}"').sealane("run")
    assert outcome.code == 2 and "3.9 or later" in outcome.text


def test_new_writes_the_keys_for_the_layout_that_it_sees(project):
    environment(project)
    project.lane().ok("new", "shop", "--decider", "shop.rules:decide", "--oracle", "oracles.demo:derive")
    assert project.read("lanes/shop/lane.toml").count(OWN) == 2


@pytest.mark.parametrize("python", other_pythons())
def test_overlapping_calls_share_a_lock_that_was_made_at_import(project, python):
    code = """
    import asyncio, decimal
    LOCK = asyncio.Lock()
    async def decide(x):
        async with LOCK:
            await asyncio.sleep(0.001)
        return decimal.Decimal(2 * x)
    """
    table = f'python = "app:decide"\ninterpreter = "{python}"\nconcurrency = 3'
    project.lane(code, decider_table=table, contract='compare = "number"').ok("run")
