"""Time `sealane run` on an async decider that sleeps, under `concurrency`.

The time is the whole command's, start-up included. Exits 1 if it is more than 1.5 times the ideal.
"""

import argparse
import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ALLOWED = 1.5
DECIDER = "import asyncio\n\nasync def decide(number):\n    await asyncio.sleep({delay})\n    return number\n"
LANE = """format = 1
decider = {{ python = "app:decide", concurrency = {concurrency} }}
oracle.labels = "made up"
[splits.dev]
"""


def measure(cases: int = 1000, concurrency: int = 50, delay: float = 0.1, runs: int = 5) -> bool:
    """Print the median time, and say whether it is within the target."""
    files = {
        "app.py": DECIDER.format(delay=delay),
        "lanes/sleep/lane.toml": LANE.format(concurrency=concurrency),
        "lanes/sleep/contract.md": "Waits, and repeats its input.\n",
        "lanes/sleep/splits/dev.jsonl": "\n".join(
            json.dumps({"id": n, "input": n, "gold": n}) for n in range(cases)
        ),
    }
    times = []
    with tempfile.TemporaryDirectory() as root:
        for name, text in files.items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(text)
        for _ in range(runs):
            start = time.perf_counter()
            subprocess.run(
                [sys.executable, "-P", "-m", "sealane", "run"], cwd=root, check=True, capture_output=True
            )
            times.append(time.perf_counter() - start)
    whole, ideal = statistics.median(times), math.ceil(cases / concurrency) * delay
    print(f"async decider: {whole:.2f} s, {whole / ideal:.2f} times the ideal {ideal:g} s")
    return whole <= ALLOWED * ideal


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
    parser.add_argument("--cases", type=int)
    parser.add_argument("--concurrency", type=int)
    parser.add_argument("--delay", type=float, help="seconds a call")
    parser.add_argument("--runs", type=int, help="the median of this many is reported")
    sys.exit(0 if measure(**vars(parser.parse_args())) else 1)


if __name__ == "__main__":
    main()
