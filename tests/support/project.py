"""Building small workspaces and driving the real `sealane` command in them."""

import contextlib
import io
import json
import os
import subprocess
import sys
import tempfile
import textwrap
import threading
import time
from pathlib import Path
from unittest import mock

from sealane.cli.main import run_command

CHECKOUT = Path(__file__).resolve().parents[2]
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
    def __init__(self, code, out, err):
        self.code, self.out, self.err = code, out, err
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


def sealane(*arguments, folder=".", env=None, stdin=""):
    """Run a command line in this process. Its descriptors are captured, so what a child prints is seen too."""
    with (
        contextlib.chdir(folder),
        mock.patch.dict(os.environ, env or {}),
        _piped(stdin),
        _captured(1, "sys.stdout") as out,
        _captured(2, "sys.stderr") as err,
    ):
        code = run_command(list(map(str, arguments)))
    return Outcome(code, out.getvalue(), err.getvalue())


@contextlib.contextmanager
def _piped(text):
    (reading, writing), before = os.pipe(), os.dup(0)

    def feed():
        with contextlib.suppress(BrokenPipeError), os.fdopen(writing, "wb") as pipe:
            pipe.write(text.encode())

    threading.Thread(target=feed, daemon=True).start()
    os.dup2(reading, 0)
    os.close(reading)
    try:
        with open(0, encoding="utf-8", closefd=False) as file, mock.patch("sys.stdin", file):
            yield
    finally:
        os.dup2(before, 0)
        os.close(before)


@contextlib.contextmanager
def _captured(descriptor, stream):
    text, before = io.StringIO(), os.dup(descriptor)
    with tempfile.TemporaryFile("w+", encoding="utf-8") as file:
        os.dup2(file.fileno(), descriptor)
        try:
            with (
                open(descriptor, "w", 1, "utf-8", "backslashreplace", closefd=False) as ours,
                mock.patch(stream, ours),
            ):
                yield text
        finally:
            os.dup2(before, descriptor)
            os.close(before)
        file.seek(0)
        text.write(file.read())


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
        return sealane(*arguments, folder=self.root, env=env, stdin=stdin)

    def ok(self, *arguments, **options):
        outcome = self.sealane(*arguments, **options)
        assert outcome.code == 0, outcome
        return outcome

    def start(self, *arguments, env=None):
        """The command in a process of its own, left running, for a test that signals it or runs two at once."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(
            [*COMMAND, *map(str, arguments)], cwd=self.root, env=environment(env), **options
        )

    def replace(self, name, old, new):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new).encode())

    def git(self, *arguments):
        settings = [
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.invalid",
            "-c",
            "commit.gpgsign=false",
        ]
        return subprocess.run(["git", *settings, *arguments], cwd=self.root, check=True, capture_output=True)

    def commit(self, message="Change"):
        if not (self.root / ".git").exists():
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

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
