"""Measure sealane's time and memory, beside a bare Python loop and pydantic-evals, against its targets.

CPU is user plus system time of the whole process tree. Memory is the peak of the tree's summed resident sets.
Run it from an environment that has sealane and pydantic-evals, on Linux, with the machine otherwise idle.
"""

import argparse
import contextlib
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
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

def echo(text):
    return text[::-1]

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
    own = {"lanes/sums/lane.toml": LANE.format(function=function), "lanes/sums/splits/dev.jsonl": ""}
    root = folder / f"{function}-{cases}"
    for name, text in (FILES | own).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    # A child's peak memory starts at this process's, so the rows are never held.
    with (root / "lanes/sums/splits/dev.jsonl").open("w") as split:
        split.writelines(json.dumps(row) + "\n" for row in rows)
    return root


def make_wide_job(folder: Path, cases: int) -> Path:
    """Inputs and answers of 2 KB each."""
    root = make_job(folder, 0, "echo")
    (root / "oracles/sums.py").write_text("def derive(text):\n    return text[::-1]\n")
    with (root / "lanes/sums/splits/dev.jsonl").open("w") as split:
        for n in range(cases):
            text = f"{n:07} " * 256
            split.write(json.dumps({"id": f"c{n}", "input": text, "gold": text[::-1]}) + "\n")
    return root


def make_many_lanes(folder: Path, lanes: int) -> Path:
    root = make_job(folder / f"{lanes}-lanes", 10)
    for n in range(1, lanes):
        shutil.copytree(root / "lanes/sums", root / f"lanes/sums{n}")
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
    return summarise(label, [measure_once(command, folder) for _ in range(repeats)])


def measure_in_turn(jobs: dict[str, tuple[Sequence[str], Path]], repeats: int) -> list[Cost]:
    """Taking turns lets a change in the machine's speed fall on each job alike."""
    rounds = [[measure_once(*job) for job in jobs.values()] for _ in range(repeats)]
    return list(map(summarise, jobs, zip(*rounds, strict=True)))


def summarise(label: str, runs: Sequence[Cost]) -> Cost:
    cost = Cost(
        *(statistics.median(getattr(run, field) for run in runs) for field in ("wall", "cpu", "megabytes"))
    )
    print(f"{label:<44}{cost.wall:>8.3f} s wall{cost.cpu:>9.3f} s CPU{cost.megabytes:>7.0f} MB", flush=True)
    return cost


Limit = tuple[str, float, str, float]  # a label, the figure, and the target with its sense
RUN = [*SEALANE, "run"]


def rivals(folder: Path, n: int, repeats: int) -> Iterator[Limit]:
    if subprocess.run(
        [sys.executable, "-c", "import pydantic_evals"], capture_output=True, check=False
    ).returncode:
        sys.exit("The comparison needs pydantic-evals: pip install pydantic-evals")
    one, job = make_job(folder, 1), make_job(folder, n)
    usage = measure("sealane --help", [*SEALANE, "--help"], one, 3 * repeats)
    ours_one = measure("sealane, 1 case", RUN, one, 3 * repeats)
    theirs_one = measure("pydantic-evals, 1 case", EVALS, one, 3 * repeats)
    ours = measure(f"sealane, {n:,} cases", RUN, job, repeats)
    theirs = measure(f"pydantic-evals, {n:,} cases", EVALS, job, 1)
    yield "pydantic-evals' CPU over ours", theirs.cpu / ours.cpu, ">=", 20
    yield "pydantic-evals' one case over --help", theirs_one.wall / usage.wall, ">=", 8
    yield "pydantic-evals' one case over ours", theirs_one.wall / ours_one.wall, ">=", 2


def small(folder: Path, n: int, repeats: int) -> Iterator[Limit]:
    job = make_job(folder, n)
    bare, ours = measure_in_turn(
        {f"bare loop, {n:,} cases": (BARE, job), f"sealane, {n:,} cases": (RUN, job)}, 3 * repeats
    )
    large = measure(f"sealane, {10 * n:,} cases", RUN, make_job(folder, 10 * n), 1)
    yield "CPU over the bare loop's", ours.cpu / bare.cpu, "<=", 1.8
    yield "CPU of ten times the cases", large.cpu / ours.cpu, "<=", 12
    yield "MB for ten times the cases", large.megabytes, "<=", 500


def wide(folder: Path, n: int, _: int) -> Iterator[Limit]:
    job = make_wide_job(folder, n)
    for words in (["run"], ["pin", "--reason", "benchmark"], ["verify"], ["diff", "sums"], ["report"]):
        if words[0] == "diff":  # Every row then differs from its pin.
            app = job / "app.py"
            app.write_text(app.read_text().replace("text[::-1]", "{'answer': text[::-1], 'served': 'new'}"))
            measure_once(RUN, job)
        cost = measure(f"sealane {words[0]}, {n:,} cases of 4 KB", [*SEALANE, *words], job, 1)
        yield f"MB for {words[0]}", cost.megabytes, "<=", 500


def lanes(folder: Path, _: int, repeats: int) -> Iterator[Limit]:
    one, some, many = (make_many_lanes(folder, count) for count in (1, 20, 200))
    alone, beside = measure_in_turn(
        {"one lane alone": ([*RUN, "sums"], one), "one lane beside 199": ([*RUN, "sums"], many)}, 3 * repeats
    )
    twenty, all_of_them = measure("20 lanes", RUN, some, repeats), measure("200 lanes", RUN, many, 1)
    yield "CPU beside 199 lanes over alone", beside.cpu / alone.cpu, "<=", 1.3
    yield "CPU of 200 lanes over 20", all_of_them.cpu / twenty.cpu, "<=", 12
    yield "cores that 200 lanes keep busy", all_of_them.cpu / all_of_them.wall, ">=", 1.5


def cores(folder: Path, *_: int) -> Iterator[Limit]:
    slow = make_job(folder, 2000, "burn")
    serial = measure("sealane, 2,000 cases of 5 ms, --jobs 1", [*RUN, "--jobs", "1"], slow, 1)
    parallel = measure("sealane, 2,000 cases of 5 ms", RUN, slow, 1)
    yield "speed-up over --jobs 1", serial.wall / parallel.wall, ">=", 1.7


def reference(folder: Path, _: int, repeats: int) -> Iterator[Limit]:
    subprocess.run([*SEALANE, "init", "--reference", "."], cwd=folder, check=True, capture_output=True)
    verify = measure("sealane verify, reference lanes", [*SEALANE, "verify"], folder, repeats)
    yield "seconds to verify", verify.wall, "<=", 20


def scan(*_: object) -> Iterator[Limit]:
    from benchmark_scan import scan_seconds  # type: ignore[import-not-found]

    yield "scan of 3,000 leaks over 300", scan_seconds(3000) / scan_seconds(300), "<=", 12


def waiting(*_: object) -> Iterator[Limit]:
    from benchmark_async import measure as is_quick  # type: ignore[import-not-found]

    yield "async calls within 1.5 times the ideal", is_quick(), ">=", 1


JOBS: dict[str, Callable[[Path, int, int], Iterator[Limit]]] = {
    job.__name__: job for job in (rivals, small, wide, lanes, cores, reference, scan, waiting)
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--job", action="append", choices=JOBS, help="run only this one; may be repeated")
    parser.add_argument("--cases", type=int, default=100_000, help="the large job has ten times as many")
    parser.add_argument("--repeats", type=int, default=3, help="the median is reported; long jobs run once")
    arguments = parser.parse_args()
    limits: list[Limit] = []
    for name in arguments.job or JOBS:
        with tempfile.TemporaryDirectory() as scratch:
            limits += JOBS[name](Path(scratch), arguments.cases, arguments.repeats)
    print()
    met = [value <= target if sense == "<=" else value >= target for _, value, sense, target in limits]
    for (label, value, sense, target), good in zip(limits, met, strict=True):
        print(f"{label:<44}{value:>8.2f}  target {sense} {target:<6}{'met' if good else 'MISSED'}")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
