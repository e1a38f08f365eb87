"""Time and memory of `sealane split import` and `split check`, to show that both grow linearly.

Usage: python scripts/benchmark_import.py [--rows 100000 1000000] [--formats csv jsonl parquet xlsx]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

FORMATS = ("csv", "jsonl", "parquet", "xlsx")
PLANTED_EVERY = 100
LANE = """format = 1
[decider]
python = "app:decide"
[oracle]
python = "oracle:derive"
[contract]
compare = "number"
"""


def make_rows(count: int) -> pd.DataFrame:
    """Questions of 20 words. Each hundredth is the one before it with one word changed."""
    rng = random.Random(1)
    vocabulary = [
        "".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=rng.randint(3, 8))) for _ in range(20000)
    ]
    questions, words = [], [""]
    for number in range(1, count + 1):
        if number % PLANTED_EVERY:
            words = ["How", "many", "letters", "are", "in", *rng.choices(vocabulary, k=15)]
        else:
            words[rng.randrange(5, 20)] = "replacement"
        questions.append(" ".join(words))
    return pd.DataFrame({"question": questions, "answer": [len(question) for question in questions]})


def save(rows: pd.DataFrame, path: Path) -> None:
    if path.suffix == ".csv":
        rows.to_csv(path, index=False)
    elif path.suffix == ".jsonl":
        rows.to_json(path, orient="records", lines=True)
    elif path.suffix == ".parquet":
        rows.to_parquet(path)
    else:
        rows.to_excel(path, index=False)


def make_workspace(root: Path) -> None:
    (root / "lanes/letters").mkdir(parents=True)
    (root / "lanes/letters/lane.toml").write_text(LANE)
    (root / "lanes/letters/contract.md").write_text("Counts characters.\n")
    (root / "app.py").write_text("def decide(text):\n    return sum(1 for _ in text)\n")
    (root / "oracle.py").write_text("def derive(text):\n    return len(text)\n")


def measure(root: Path, *arguments: str) -> tuple[str, str]:
    """The command's output, and its seconds, processor seconds and peak memory."""
    # Linux starts a child's peak at its parent's size, so a small process stands between.
    between = (
        "import resource, subprocess, sys; code = subprocess.call(sys.argv[1:]); "
        "used = resource.getrusage(resource.RUSAGE_CHILDREN); "
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss); sys.exit(code)"
    )
    command = [sys.executable, "-c", between, sys.executable, "-P", "-m", "sealane", "split", *arguments]
    started = time.monotonic()
    finished = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    if finished.returncode:
        sys.exit(finished.stdout + finished.stderr)
    output, _, usage = finished.stdout.rstrip().rpartition("\n")
    processor, peak = map(float, usage.split())
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    return output, f"{time.monotonic() - started:7.1f} s {processor:7.1f} s CPU {megabytes:7,.0f} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--formats", choices=FORMATS, nargs="+", default=FORMATS)
    options = parser.parse_args()
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}")
    for count in options.rows:
        rows = make_rows(count)
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder)
            make_workspace(root)
            for kind in options.formats:
                save(rows, root / f"cases.{kind}")
                _, cost = measure(root, "import", f"cases.{kind}", "--split", "dev", "--replace")
                print(f"{count:>9,} import {kind:<8}{cost}", flush=True)
            output, cost = measure(root, "check", "--json")
            found = len(json.loads(output)["lanes"][0]["findings"])
            planted = f"{found:,} near duplicates found, {count // PLANTED_EVERY:,} planted"
            print(f"{count:>9,} check  {'':<8}{cost}  {planted}", flush=True)


if __name__ == "__main__":
    main()
