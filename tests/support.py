"""Building small workspaces and driving the real `sealane` command in them."""

import json
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
COMMAND = [sys.executable, "-P", "-m", "sealane"]
DECIDER = "def decide(x):\n    return x * 2\n"
ORACLE = "def derive(x):\n    return x + x\n"


def doubling(count=4):
    return [{"id": f"c{n}", "input": n, "gold": 2 * n} for n in range(count)]


def environment(extra=None):
    return {name: value for name, value in os.environ.items() if not name.startswith("SEALANE_")} | (
        extra or {}
    )


class Outcome:
    def __init__(self, finished):
        self.code, self.out, self.err = finished.returncode, finished.stdout, finished.stderr
        self.text = self.out + self.err
        assert "Traceback (most recent call last)" not in self.err, self.err

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def lane(self):
        return self.json["lanes"][0]

    def __repr__(self):
        return f"exit {self.code}\n{self.text}"


class Project:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return path

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def split(self, cases, split="dev", lane="demo"):
        return self.write(
            f"lanes/{lane}/splits/{split}.jsonl", "".join(json.dumps(case) + "\n" for case in cases)
        )

    def lane(
        self,
        decider=DECIDER,
        oracle=ORACLE,
        cases=None,
        *,
        name="demo",
        decider_table='python = "app:decide"',
        oracle_table='python = "oracles.demo:derive"',
        contract="",
        more="",
    ):
        """By default, a passing lane that doubles numbers. `oracle=None` makes it a lane with labels."""
        self.write("app.py", decider)
        if oracle is None:
            oracle_table = 'labels = "model-labelled"'
        else:
            self.write("oracles/demo.py", oracle)
        self.split(doubling() if cases is None else cases, lane=name)
        self.write(f"lanes/{name}/contract.md", "Doubles a number.\n")
        tables = f"[decider]\n{decider_table}\n\n[oracle]\n{oracle_table}\n\n[contract]\n{contract}\n"
        self.write(
            f"lanes/{name}/lane.toml",
            f'format = 1\n\n{tables}\n[splits.dev]\npath = "splits/dev.jsonl"\n{more}\n',
        )
        return self

    def sealane(self, *arguments, env=None, stdin=""):
        command = [*COMMAND, *map(str, arguments)]
        options = {"capture_output": True, "encoding": "utf-8", "timeout": 300, "input": stdin}
        return Outcome(subprocess.run(command, cwd=self.root, env=environment(env), check=False, **options))

    def start(self, *arguments, env=None):
        """The command, left running."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(
            [*COMMAND, *map(str, arguments)], cwd=self.root, env=environment(env), **options
        )

    def rows(self, lane="demo"):
        """The latest run's rows, by id."""
        lines = self.read(f".sealane/runs/{lane}/report.jsonl").split("\n")[1:-1]
        return {row["id"]: row for row in map(json.loads, lines)}

    def outcomes(self, lane="demo"):
        return {identifier: row["outcome"] for identifier, row in self.rows(lane).items()}


def wait_until(condition):
    """The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
