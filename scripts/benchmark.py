"""Time one job through sealane, a bare Python loop and pydantic-evals, and print the ratios.

CPU is user plus system time of the whole process tree. Memory is the peak of the tree's summed resident sets.
Run it from an environment that has sealane and pydantic-evals, on Linux, with the machine otherwise idle.
"""

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

SEALANE = [sys.executable, "-P", "-m", "sealane"]
BARE = [sys.executable, "bare.py"]
EVALS = [sys.executable, "evals.py"]

FILES = {
    "app.py": """
import time

def decide(text):
    left, right = text.split(" + ")
    return int(left) + int(right)

def burn(text):
    end = time.process_time() + 0.005
    while time.process_time() < end:
        pass
    return decide(text)
""",
    "oracles/sums.py": "def derive(text):\n    return sum(map(int, text.split('+')))\n",
    "lanes/sums/contract.md": "The sum of two integers.\n",
    "bare.py": """
import json
from app import decide

with open("lanes/sums/splits/dev.jsonl") as cases, open("results.jsonl", "w") as results:
    for line in cases:
        case = json.loads(line)
        answer = decide(case["input"])
        results.write(json.dumps({**case, "answer": answer, "correct": answer == case["gold"]}) + "\\n")
""",
    "evals.py": """
import json
from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import EqualsExpected
from app import decide

async def task(text):
    return decide(text)

rows = map(json.loads, open("lanes/sums/splits/dev.jsonl"))
cases = [Case(name=row["id"], inputs=row["input"], expected_output=row["gold"]) for row in rows]
dataset = Dataset(name="sums", cases=cases, evaluators=[EqualsExpected()])
report = dataset.evaluate_sync(task, max_concurrency=1, progress=False)
assert len(report.cases) == len(cases) and all(case.assertions["EqualsExpected"].value for case in report.cases)
""",
}
LANE = """format = 1
decider.python = "app:{function}"
oracle.python = "oracles.sums:derive"
splits.dev.path = "splits/dev.jsonl"
"""


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float


def make_job(folder: Path, cases: int, function: str = "decide") -> Path:
    rows = ({"id": f"c{n}", "input": f"{n} + {n % 97}", "gold": n + n % 97} for n in range(cases))
    split = "".join(json.dumps(row) + "\n" for row in rows)
    own = {"lanes/sums/lane.toml": LANE.format(function=function), "lanes/sums/splits/dev.jsonl": split}
    root = folder / f"{function}-{cases}"
    for name, text in (FILES | own).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def tree_megabytes(pid: int) -> float:
    with contextlib.suppress(OSError):
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")).split()
        return pages * os.sysconf("SC_PAGE_SIZE") / 1e6 + sum(
            tree_megabytes(int(child)) for child in children
        )
    return 0


def measure_once(command: Sequence[str], folder: Path) -> Cost:
    # Users' installs have cached bytecode, so every contestant gets it.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    started = time.perf_counter()
    process = subprocess.Popen(
        command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )

    def peak() -> float:
        most = 0.0
        while process.returncode is None:
            most = max(most, tree_megabytes(process.pid))
            time.sleep(0.05)
        return most

    with ThreadPoolExecutor(1) as sampler, process:
        memory = sampler.submit(peak)
        output = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{output.decode()[-2000:]}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, max(memory.result(), usage.ru_maxrss / 1e3))


def measure(label: str, command: Sequence[str], folder: Path, repeats: int) -> Cost:
    runs = [measure_once(command, folder) for _ in range(repeats)]
    cost = Cost(
        *(statistics.median(getattr(run, field) for run in runs) for field in ("wall", "cpu", "megabytes"))
    )
    print(f"{label:<44}{cost.wall:>8.3f} s wall{cost.cpu:>9.3f} s CPU{cost.megabytes:>7.0f} MB", flush=True)
    return cost


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=100_000, help="the large job has ten times as many")
    parser.add_argument("--repeats", type=int, default=3, help="the median is reported; long jobs run once")
    arguments = parser.parse_args()
    n, repeats = arguments.cases, arguments.repeats
    if subprocess.run(
        [sys.executable, "-c", "import pydantic_evals"], capture_output=True, check=False
    ).returncode:
        sys.exit("The comparison needs pydantic-evals: pip install pydantic-evals")
    run = [*SEALANE, "run"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        one, job, slow = make_job(folder, 1), make_job(folder, n), make_job(folder, 2000, "burn")
        usage = measure("sealane --help", [*SEALANE, "--help"], one, 3 * repeats)
        ours_one = measure("sealane, 1 case", run, one, 3 * repeats)
        theirs_one = measure("pydantic-evals, 1 case", EVALS, one, 3 * repeats)
        bare = measure(f"bare loop, {n:,} cases", BARE, job, repeats)
        ours = measure(f"sealane, {n:,} cases", run, job, repeats)
        theirs = measure(f"pydantic-evals, {n:,} cases", EVALS, job, 1)
        large = measure(f"sealane, {10 * n:,} cases", run, make_job(folder, 10 * n), 1)
        serial = measure("sealane, 2,000 cases of 5 ms, --jobs 1", [*run, "--jobs", "1"], slow, 1)
        parallel = measure("sealane, 2,000 cases of 5 ms", run, slow, 1)
        subprocess.run(
            [*SEALANE, "init", "--reference", "reference"], cwd=folder, check=True, capture_output=True
        )
        verify = measure(
            "sealane verify, reference lanes", [*SEALANE, "verify"], folder / "reference", repeats
        )
    limits = [
        ("CPU over the bare loop's", ours.cpu / bare.cpu, "<=", 3),
        ("pydantic-evals' CPU over ours", theirs.cpu / ours.cpu, ">=", 12),
        ("CPU of ten times the cases", large.cpu / ours.cpu, "<=", 12),
        ("MB for ten times the cases", large.megabytes, "<=", 1000),
        ("pydantic-evals' one case over --help", theirs_one.wall / usage.wall, ">=", 8),
        ("pydantic-evals' one case over ours", theirs_one.wall / ours_one.wall, ">=", 2),
        ("speed-up over --jobs 1", serial.wall / parallel.wall, ">=", 1.7),
        ("seconds to verify", verify.wall, "<=", 20),
    ]
    print()
    met = [value <= target if sense == "<=" else value >= target for _, value, sense, target in limits]
    for (label, value, sense, target), good in zip(limits, met, strict=True):
        print(f"{label:<44}{value:>8.2f}  target {sense} {target:<6}{'met' if good else 'MISSED'}")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
