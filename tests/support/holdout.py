"""A workspace with a sealed split."""

import json

from sealane.holdout.keys import parse_keys
from sealane.holdout.status import sealed_states
from sealane.holdout.store import Store
from sealane.model.lane import load_lane
from sealane.model.workspace import Workspace
from support.project import DECIDER, Project

SEALED = [{"id": f"s{n}", "input": n, "gold": 2 * n} for n in range(100, 105)]
WRONG_WHEN_SEALED = "def decide(x):\n    return x * 2 + (x == 101)\n"


class Vault(Project):
    def __init__(self, folder, monkeypatch):
        super().__init__(folder / "project")
        self.outside, self.monkeypatch = folder, monkeypatch
        self._edits = 0
        monkeypatch.chdir(self.root)
        self.lane()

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
        return self.sealane("holdout", "seal", self.source(cases), "--lane", lane, "--split", split, *flags)

    def sealed(self, *flags, **where):
        self.key = self.keygen()
        outcome = self.seal(*flags, **where)
        assert outcome.code == 0, outcome
        return self

    def look(self, *flags):
        """Run the sealed split alone."""
        return self.sealane("run", "--sealed", "--split", "held", *flags)

    def refactor(self):
        self._edits += 1
        self.write("app.py", f"{DECIDER}# {self._edits}\n")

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
