"""Running `sealane split` in this process, which spares each call the start of an interpreter."""

import contextlib
import json
from typing import NamedTuple

from click.testing import CliRunner

from sealane.cli.split import split as group
from sealane.errors import SealaneError

WORDS = {
    "decider": "def decide(x):\n    return x.upper()\n",
    "cases": [{"id": "a", "input": "a", "gold": "A"}],
}
SHOUTING_ORACLE = "def derive(x):\n    return ''.join(map(str.capitalize, x))\n"


class Said(NamedTuple):
    code: int
    text: str
    out: str


def split(project, *arguments, stdin=None):
    with contextlib.chdir(project.root):
        result = CliRunner().invoke(group, list(map(str, arguments)), input=stdin, standalone_mode=False)
    if result.exception is None:
        return Said(result.return_value or 0, result.output, result.stdout)
    if not isinstance(result.exception, SealaneError):
        raise result.exception
    return Said(result.exception.exit_code, f"{result.output}{result.exception}", result.stdout)


def rows(project, name="dev"):
    return [json.loads(line) for line in project.read(f"lanes/demo/splits/{name}.jsonl").splitlines()]


def lane_files(project):
    return {path: path.read_bytes() for path in (project.root / "lanes").rglob("*") if path.is_file()}
