"""A workspace with a sealed split, and the `sealane` command run in this process, which is quicker."""

import json
import subprocess
from types import SimpleNamespace

import pytest

from sealane.cli.main import _exit_code
from sealane.data.lane import load_lane
from sealane.data.workspace import Workspace
from sealane.holdout.attest import sealed_states
from sealane.holdout.keys import parse_keys
from sealane.holdout.store import Store
from support import DECIDER, Outcome, Project

SEALED = [{"id": f"s{n}", "input": n, "gold": 2 * n} for n in range(100, 105)]
WRONG_WHEN_SEALED = "def decide(x):\n    return x * 2 + (x == 101)\n"


class Vault(Project):
    def __init__(self, folder, monkeypatch, capfd):
        super().__init__(folder / "project")
        self.outside, self.monkeypatch, self._capfd = folder, monkeypatch, capfd
        self._edits = 0
        for name in ("KEY", "KEY_FILE", "KEY_PASSPHRASE", "SIGNERS"):
            monkeypatch.delenv(f"SEALANE_{name}", raising=False)
        monkeypatch.chdir(self.root)
        self.lane()

    def do(self, *arguments):
        self._capfd.readouterr()
        code = _exit_code(list(map(str, arguments)))
        out, err = self._capfd.readouterr()
        return Outcome(SimpleNamespace(returncode=code, stdout=out, stderr=err))

    def ok(self, *arguments):
        outcome = self.do(*arguments)
        assert outcome.code == 0, outcome
        return outcome

    def keygen(self, name="first"):
        """The new key is put to use."""
        self.ok("holdout", "keygen", "--out", self.outside / name)
        return self.use(name)

    def use(self, name):
        self.monkeypatch.setenv("SEALANE_KEY_FILE", str(self.outside / name))
        return parse_keys((self.outside / name).read_bytes(), name)[0]

    def source(self, cases=SEALED):
        path = self.outside / "cases.jsonl"
        path.write_text("".join(json.dumps(case) + "\n" for case in cases))
        return path

    def seal(self, *flags, cases=SEALED, lane="demo", split="held"):
        return self.do("holdout", "seal", self.source(cases), "--lane", lane, "--split", split, *flags)

    def sealed(self, *flags, **where):
        self.key = self.keygen()
        outcome = self.seal(*flags, **where)
        assert outcome.code == 0, outcome
        return self

    def look(self, *flags):
        """Run the sealed split alone."""
        return self.do("run", "--sealed", "--split", "held", *flags)

    def refactor(self):
        self._edits += 1
        self.write("app.py", f"{DECIDER}# {self._edits}\n")

    def replace(self, name, old, new):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new).encode())

    def loaded(self, lane="demo"):
        return load_lane(Workspace(self.root), lane)

    def store(self, split="held", lane="demo"):
        return Store(self.loaded(lane), split)

    def state(self, lane="demo", **options):
        return sealed_states(self.loaded(lane), **options)[0]

    def holdout_files(self):
        return {path: path.read_bytes() for path in (self.root / "holdout").rglob("*") if path.is_file()}

    def restore(self, files):
        for path in self.holdout_files():
            path.unlink()
        for path, data in files.items():
            path.write_bytes(data)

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


@pytest.fixture
def vault(tmp_path, monkeypatch, capfd):
    return Vault(tmp_path, monkeypatch, capfd)
