"""Time `sealane run` against a server on 127.0.0.1 that takes a fixed time over each request.

Start-up is the time of a run of one case, less that case's delay. Exits 1 if a kind needs more than 1.5 times
the ideal, plus start-up. Run it with the machine otherwise idle.
"""

import argparse
import asyncio
import contextlib
import json
import math
import os
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

ALLOWED = 1.5
TABLES = {"http": 'url = "{url}/ask"', "openai": 'base_url = "{url}/v1", model = "echo"'}


async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, delay: float) -> None:
    """Echo each input. It is this bare so that it takes little of the CPU that is being measured."""
    with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError), contextlib.closing(writer):
        while length := re.search(rb"(?i)content-length: *(\d+)", await reader.readuntil(b"\r\n\r\n")):
            request = json.loads(await reader.readexactly(int(length[1])))
            await asyncio.sleep(delay)
            if "messages" in request:
                reply = {"choices": [{"message": request["messages"][-1], "finish_reason": "stop"}]}
            else:
                reply = {"answer": request["input"]}
            body = json.dumps(reply).encode()
            writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body))


async def timed_run(decider: str, cases: int) -> float:
    with tempfile.TemporaryDirectory() as root:
        lane = Path(root, "lanes/echo")
        (lane / "splits").mkdir(parents=True)
        (lane / "contract.md").write_text("Repeats its input.\n")
        (lane / "lane.toml").write_text(f'format = 1\n{decider}\noracle.labels = "made up"\n[splits.dev]\n')
        rows = ({"id": n, "input": f"case {n}", "gold": f"case {n}"} for n in range(cases))
        (lane / "splits/dev.jsonl").write_text("\n".join(map(json.dumps, rows)))
        env = {name: value for name, value in os.environ.items() if not name.startswith("OPENAI_")}
        start = time.perf_counter()
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-m", "sealane", "run", cwd=root, env=env, stdout=asyncio.subprocess.PIPE
        )
        printed, _ = await process.communicate()
        if process.returncode:
            raise SystemExit(f"the run failed:\n{printed.decode()}")
        return time.perf_counter() - start


async def measure(cases: int, concurrency: int, delay: float, runs: int) -> bool:
    ideal, is_within = math.ceil(cases / concurrency) * delay, True
    async with await asyncio.start_server(lambda r, w: serve(r, w, delay), "127.0.0.1", 0) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        for kind, table in TABLES.items():
            decider = f"decider.{kind} = {{ {table.format(url=url)}, concurrency = {concurrency} }}"
            start_up = statistics.median([await timed_run(decider, 1) for _ in range(runs)]) - delay
            whole = statistics.median([await timed_run(decider, cases) for _ in range(runs)])
            ratio = (whole - start_up) / ideal
            print(
                f"{kind}: {whole:.2f} s, of which start-up {start_up:.2f} s; {ratio:.2f} times the ideal {ideal:g} s"
            )
            is_within &= ratio <= ALLOWED
    return is_within


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--concurrency", type=int, default=50)
    parser.add_argument("--delay", type=float, default=0.1, help="seconds a request")
    parser.add_argument("--runs", type=int, default=5, help="the median of this many is reported")
    sys.exit(0 if asyncio.run(measure(**vars(parser.parse_args()))) else 1)


if __name__ == "__main__":
    main()
