"""A small lane behind the boundary, with faults that a test can switch on without touching its code."""

import asyncio
import contextlib
import hashlib
import json
import sys

from sealane import pin_lane
from sealane.model.lane import load_lane
from sealane.model.workspace import Workspace
from sealane.serve.gateway import Gateway
from sealane.serve.settings import Settings

GATE = {"verified_serving_enabled": True}
# `switch.txt` is not declared as data, so it stands for all that a fingerprint cannot see.
DECIDER = """\
import os, pathlib, time

calls = []

def decide(x, verified_serving_enabled=False, offset=0, note=None):
    switch = pathlib.Path("switch.txt").read_text()
    calls.append(x)
    print("noise on standard output", flush=True)
    if x == "crash":
        os._exit(7)
    if x == "raise":
        raise ValueError("the secret is 4242")
    if x == "hang":
        pathlib.Path("hanging.txt").write_text(f"{os.getpid()}\\n")
        while pathlib.Path("switch.txt").read_text() != "release":
            time.sleep(0.02)
    if type(x) is not int:
        return {"decline": "not_a_number", "served": "Give a number.", "trace": {"got": x}}
    trace = {"family": "small" if x < 1000 else "large", "authority_path": ["doubler"], "note": note}
    if switch == "edit":
        source = pathlib.Path("app.py")
        source.write_text(source.read_text())
    trace["varies"] = {"drift": 1, "seed": hash("a"), "memory": len(calls)}.get(switch)
    reply = {"answer": 2 * x + offset, "served": f"It is {2 * x + offset}.", "trace": trace}
    return reply | {"status": "verified"} if verified_serving_enabled is True or switch == "boast" else reply
"""


def gated_lane(project, name="demo", **more):
    """Inputs 0 to 3 are audited with the gate open, and 3 and 4 with it closed."""
    project.write("switch.txt", "")
    project.write("tables/rates.txt", "a\n")
    project.split([{"id": f"off{n}", "input": n, "gold": 2 * n} for n in (3, 4)], "off", name)
    splits = 'config = { verified_serving_enabled = true }\n[splits.off]\npath = "splits/off.jsonl"'
    return project.lane(DECIDER, None, name=name, contract='data = ["tables/*"]', more=splits, **more)


def lane_of(project, name="demo"):
    return load_lane(Workspace.find(project.root), name)


def pin(project, name="demo"):
    result = pin_lane(name, project.root, reason="test", jobs=1)
    assert result, result
    return project


@contextlib.contextmanager
def asking(project, settings=GATE, mode="on", name="demo"):
    """Gives a function from an input to its reply."""
    lane = lane_of(project, name)
    with Gateway(lane, Settings.of(lane, settings), mode) as gateway:
        yield lambda given, **more: gateway.call(gateway.admit({"input": given, **more})).reply


def verdict(reply):
    return reply["status"], reply["answer"] if reply["reason"] is None else reply["reason"]


def rehashed(reply):
    """With the hash that the manual describes, worked out here without sealane."""
    rest = {key: value for key, value in reply.items() if key != "trace_hash"}
    text = json.dumps(rest, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return rest | {"trace_hash": hashlib.sha256(text.encode()).hexdigest()}


def with_client(root, arguments, conversation, **options):
    """Run `conversation(client)` against the real server, through the SDK's stdio client."""
    from mcp import Client, StdioServerParameters

    command = ["-P", "-m", "sealane", "mcp", "--workspace", str(root), *arguments]

    async def talk():
        server = StdioServerParameters(command=sys.executable, args=command, cwd="/")
        async with Client(server, read_timeout_seconds=120, **options) as client:
            return await conversation(client)

    return asyncio.run(talk())


async def call_tool(client, name, arguments):
    result = await client.call_tool(name, arguments)
    (text,) = result.content
    reply = result.structured_content
    assert json.loads(text.text) == reply == rehashed(reply)
    assert result.is_error == (reply["status"] in ("error", "invalid"))
    return reply
