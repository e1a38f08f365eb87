"""Time `sealane report` on a large lane, and time its page in Chromium.

Each time in the browser runs until the next frame is painted. CPU is that of all of Chromium's processes, which
other load on the machine distorts less than it does the clock. It needs playwright and a Chromium on the PATH.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import CDPSession, Page, sync_playwright

DECIDER = """
def decide(text, wrong_every, trace_bytes):
    left, right = (int(word) for word in text.split() if word.isdigit())
    total = left + right + (left % wrong_every == 0)
    trace = {"terms": [left, right], "notes": "x" * trace_bytes}
    return {"answer": total, "served": f"That makes {total} crates.", "trace": trace, "confidence": right / 997}
"""
LANE = """format = 1
[decider]
python = "app:decide"
config = {{ wrong_every = {wrong_every}, trace_bytes = {trace_bytes} }}
[oracle]
labels = "the benchmark"
[splits.dev]
"""


def build_workspace(root: Path, cases: int, wrong_every: int, trace_bytes: int) -> None:
    lane = root / "lanes" / "sums"
    (lane / "splits").mkdir(parents=True)
    (root / "app.py").write_text(DECIDER)
    (lane / "contract.md").write_text("Adds two numbers.\n")
    (lane / "lane.toml").write_text(LANE.format(wrong_every=wrong_every, trace_bytes=trace_bytes))
    with (lane / "splits" / "dev.jsonl").open("w") as file:
        for n in range(cases):
            text = f"A ship holds {n} crates and loads {n % 997} more. How many does it hold now?"
            case = {"id": f"c{n}", "input": text, "gold": n + n % 997, "tags": [f"group-{n % 20}"]}
            print(json.dumps(case), file=file)


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def sealane(root: Path, *arguments: str) -> None:
    done = subprocess.run([sys.executable, "-P", "-m", "sealane", *arguments], cwd=root, capture_output=True)
    if done.returncode > 1 or not done.stdout:
        sys.exit(done.stderr.decode())


def cpu_by_process(system: CDPSession) -> dict[int, float]:
    processes = system.send("SystemInfo.getProcessInfo")["processInfo"]
    return {process["id"]: process["cpuTime"] for process in processes}


def page_times(system: CDPSession, page: Page, path: Path) -> dict[str, tuple[float, float]]:
    """Each step's seconds on the clock and of CPU."""

    def timed(action: Callable[[], object], expected: str) -> tuple[float, float]:
        before, clock = cpu_by_process(system), seconds(lambda: painted(action, expected))
        return clock, sum(cpu - before.get(process, 0) for process, cpu in cpu_by_process(system).items())

    def painted(action: Callable[[], object], expected: str) -> None:
        action()
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        if expected not in (shown := page.inner_text("#shown")):
            sys.exit(f"The page shows {shown!r}, without {expected!r}.")

    steps: dict[str, tuple[Callable[[], object], str]] = {
        "open": (lambda: page.goto(path.as_uri()), "1–100 of"),
        "search": (lambda: page.fill("#search", "crates 99"), "matching"),
        "filter": (lambda: page.select_option("#filter-outcome", '"wrong"'), "match"),
        "sort": (lambda: page.click("th.column-input button"), "match"),
    }
    return {name: timed(*step) for name, step in steps.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=100_000)
    parser.add_argument("--wrong-every", type=int, default=1000, help="one case in this many is wrong")
    parser.add_argument("--trace-bytes", type=int, default=0, help="padding in each trace")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--chromium", default=shutil.which("chromium"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        root = Path(folder)
        build_workspace(root, options.cases, options.wrong_every, options.trace_bytes)
        sealane(root, "run")
        rendering = seconds(lambda: sealane(root, "report"))
        path = root / "reports" / "html" / "sums.html"
        print(
            f"{options.cases:,} cases: rendered in {rendering:.1f} s, {path.stat().st_size / 2**20:.1f} MiB"
        )
        browser = playwright.chromium.launch(executable_path=options.chromium)
        system, repeats = browser.new_browser_cdp_session(), []
        for _ in range(options.repeats):
            with browser.new_page() as page:
                page.wait_for_timeout(3000)  # A new window is busy for a while, whatever it shows.
                repeats.append(page_times(system, page, path))
        for name in repeats[0]:
            clock, cpu = map(statistics.median, zip(*(times[name] for times in repeats), strict=True))
            print(f"{name}: {clock:.2f} s, CPU {cpu:.2f} s")
        print(f"load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
