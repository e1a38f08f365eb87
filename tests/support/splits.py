"""Running `sealane split`, and reading what it wrote."""

import json

WORDS = {
    "decider": "def decide(x):\n    return x.upper()\n",
    "cases": [{"id": "a", "input": "a", "gold": "A"}],
}
SHOUTING_ORACLE = "def derive(x):\n    return ''.join(map(str.capitalize, x))\n"


def split(project, *arguments, stdin=""):
    return project.sealane("split", *arguments, stdin=stdin)


def rows(project, name="dev"):
    return [json.loads(line) for line in project.read(f"lanes/demo/splits/{name}.jsonl").splitlines()]


def lane_files(project):
    return {path: path.read_bytes() for path in (project.root / "lanes").rglob("*") if path.is_file()}
