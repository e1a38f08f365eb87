"""The gateway reaches the serving code only through a worker, and opens no split."""

import ast
import shutil
import subprocess
import sys

import pytest

from support.project import CHECKOUT, environment
from support.serving import gated_lane, pin

SOURCE = CHECKOUT / "runner/sealane"
LIBRARIES = {"click", "jsonschema", "mcp", "msgspec", "referencing", "sealane"}
WAYS_ROUND = (
    *("importlib", "runpy", "pkgutil", "subprocess", "multiprocessing", "ctypes", "pickle", "builtins"),
    *("sealane.workers.entries", "sealane.workers.program", "sealane.engine", "sealane.holdout"),
)
ALLOWED = ("importlib.util.find_spec", "sealane.engine.context.LaneContext")
FORBIDDEN_NAMES = {
    *("__import__", "eval", "exec", "modules", "system", "popen"),
    *("read_cases", "parse_cases", "load_splits", "split_path", "pinned_report", "ask_oracle", "derive_gold"),
}


def bypasses(source):
    files = [*source.glob("serve/*.py"), source / "cli/serve.py"]
    assert len(files) > 8
    for path in files:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if any(map(is_bypass, imported(node))) or FORBIDDEN_NAMES & names(node):
                yield f"{path.name}:{node.lineno}"


def imported(node):
    if isinstance(node, ast.ImportFrom):
        return [f"{'.' * node.level}{node.module}.{alias.name}" for alias in node.names]
    return [alias.name for alias in node.names] if isinstance(node, ast.Import) else []


def is_bypass(module):
    is_known = module.partition(".")[0] in LIBRARIES | sys.stdlib_module_names
    return not is_known or (module.startswith(WAYS_ROUND) and module not in ALLOWED)


def names(node):
    return {getattr(node, field, None) for field in ("id", "attr", "name")}


def test_the_source_has_no_way_to_the_serving_code_or_a_split():
    assert list(bypasses(SOURCE)) == []


@pytest.mark.parametrize(
    "plant",
    [
        "from serving.verify import decide",
        "def late():\n    import oracles.claims",
        "from importlib import import_module",
        "__import__('serving')",
        "from sealane.workers import entries",
        "from sealane.model.cases import read_cases as rows",
    ],
)
def test_the_scan_finds_a_planted_bypass(tmp_path, plant):
    for folder in ("serve", "cli"):
        shutil.copytree(SOURCE / folder, tmp_path / folder)
    (tmp_path / "serve/planted.py").write_text(plant)
    assert [place.partition(":")[0] for place in bypasses(tmp_path)] == ["planted.py"]


WATCHED = """
import sys
from sealane.cli.main import main
sys.addaudithook(lambda event, about: event == "open" and print("opened", about[0], file=sys.stderr))
try:
    main(["ask", "demo", "2", "--json-input", "--strict", "--set", "offset=0"])
finally:
    print("imported app" if "app" in sys.modules else "", file=sys.stderr)
"""


def test_at_run_time_it_opens_no_split_or_report_and_imports_no_decider(project):
    pin(gated_lane(project))
    command = [sys.executable, "-c", WATCHED]
    ran = subprocess.run(
        command, cwd=project.root, env=environment(), capture_output=True, text=True, check=True
    )
    assert "answered: 4" in ran.stdout and "demo.envelope.json" in ran.stderr
    opened_here = [line for line in ran.stderr.splitlines() if str(project.root) in line]
    assert not [line for line in opened_here if line.endswith(".jsonl")] and "imported app" not in ran.stderr
