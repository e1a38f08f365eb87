"""Time `holdout scan` on histories in which every commit leaks a sealed case, and print how its cost grows.

CPU is user plus system time of the command and of the git processes that it starts.
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

SEALANE = [sys.executable, "-P", "-m", "sealane"]
SIZES, MOST_GROWTH = (300, 3000), 12
LANE = """format = 1
[decider]
python = "app:decide"
[oracle]
labels = "the length of the input"
[splits.dev]
"""
FILES = {
    "app.py": "def decide(text):\n    return len(text)\n",
    "lanes/demo/lane.toml": LANE,
    "lanes/demo/contract.md": "The length of a text.\n",
    "lanes/demo/splits/dev.jsonl": '{"id": "a", "input": "open", "gold": 4}\n',
}


def history(texts: list[str]) -> str:
    """A stream for `git fast-import`, with one commit for each text, which adds it as a file."""
    return "".join(
        f"commit refs/heads/main\ncommitter bench <bench@example.invalid> {1_700_000_000 + number} +0000\n"
        f"data 4\nNote\nM 644 inline notes/{number}.txt\ndata {len(text)}\n{text}\n"
        for number, text in enumerate(texts)
    )


def scan_seconds(commits: int) -> float:
    """The CPU seconds of one scan, which must find the leak in each commit."""
    chooser = random.Random(0)
    texts = [" ".join(f"word{chooser.randrange(5000)}" for _ in range(12)) for _ in range(commits)]
    cases = "".join(json.dumps({"id": n, "input": t, "gold": len(t)}) + "\n" for n, t in enumerate(texts))
    with tempfile.TemporaryDirectory() as folder:
        root, key = Path(folder, "workspace"), Path(folder, "key")
        environment = os.environ | {"SEALANE_KEY_FILE": str(key)}

        def call(*command: str, stdin: str = "", check: bool = True) -> str:
            return subprocess.run(
                command, cwd=root, env=environment, input=stdin, capture_output=True, text=True, check=check
            ).stdout

        for name, text in FILES.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        call(*SEALANE, "holdout", "keygen", "--out", str(key))
        call(*SEALANE, "holdout", "seal", "-", "--lane", "demo", "--split", "held", stdin=cases)
        call("git", "init", "--quiet", "--initial-branch=main")
        call("git", "fast-import", "--quiet", stdin=history(texts))
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        findings = json.loads(call(*SEALANE, "holdout", "scan", "--json", check=False))["findings"]
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if len({finding["commit"] for finding in findings}) != commits:
        raise SystemExit(f"The scan of {commits:,} commits did not name each of them.")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    seconds = [scan_seconds(commits) for commits in SIZES]
    for commits, taken in zip(SIZES, seconds, strict=True):
        print(f"holdout scan, a leak in each of {commits:,} commits: {taken:.2f} CPU seconds")
    print(f"{seconds[1] / seconds[0]:.1f} times the cost, against a target of at most {MOST_GROWTH}")


if __name__ == "__main__":
    main()
