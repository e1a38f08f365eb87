import asyncio
import json
import os
import shutil
import signal
import subprocess

import pytest

from sealane.serve.mcp import for_sdk, read_lines, unwrap
from sealane.serve.request import CallFault
from support.project import COMMAND, Project, environment, wait_until
from support.serving import DECIDER, call_tool, gated_lane, pin, verdict, with_client

OPEN_GATE = ["--set", "verified_serving_enabled=true"]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("pinned"))
    project.write(
        "plain.py", "import time\ndef decide(x):\n    return time.sleep(600) if x == 'hang' else 2 * x\n"
    )
    project.lane(oracle=None, name="plain", decider_table='python = "plain:decide"\ntimeout = 2')
    project.lane(oracle=None, name="unpinned")
    return pin(pin(gated_lane(project, decider_table='python = "app:decide"\ntimeout = 600')), "plain")


@pytest.fixture
def pinned(original, project):
    shutil.copytree(original.root, project.root, dirs_exist_ok=True)
    return project


def hanging_worker(project):
    path = project.root / "hanging.txt"
    wait_until(lambda: path.exists() and path.read_text().endswith("\n"))
    return int(path.read_text())


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True, check=False)
    return state.stdout.strip()[:1] not in ("", "Z")


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_each_pinned_lane_is_a_tool_that_replies_as_ask_does(pinned, mode):
    calls = [
        {"input": 2, "proposer": {"proposed_state": "refused", "trace_hash": "0"}},
        {"input": 5000},
        {"input": {"n": [10**30, 1e16, 1.0, "é\u2028"]}},
        {"input": 2, "status": "verified", "config": {"offset": 1}},
        {"input": "x" * 5_000_000},
        {"input": json.loads("[" * 150 + "]" * 150)},
    ]

    async def conversation(client):
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["demo", "plain"]
        assert tools[0].input_schema["additionalProperties"] is False
        assert verdict(await call_tool(client, "plain", {"input": 21})) == ("answered", 42)
        assert verdict(await call_tool(client, "plain", None)) == ("invalid", "malformed_call")
        with pytest.raises(Exception, match="no tool"):
            await client.call_tool("unpinned", {"input": 1})
        replies = [await call_tool(client, "demo", call) for call in calls]
        return replies, [(await client.call_tool("demo", call)).content[0].text for call in calls]

    replies, texts = with_client(pinned.root, OPEN_GATE, conversation, mode=mode)
    reasons = [None, "unaudited_family", "not_a_number", "protected_key", "too_large", "too_deep"]
    assert [reply["reason"] for reply in replies] == reasons and replies[0]["status"] == "verified"
    assert list(map(json.loads, texts)) == replies
    lines = "\n".join(map(json.dumps, calls))
    asked = pinned.sealane("ask", "demo", "--file", "-", "--envelope", "--json", *OPEN_GATE, stdin=lines)
    assert asked.out.splitlines() == texts


def test_a_crash_or_a_hang_fails_one_call_and_an_edit_is_refused(pinned):
    async def conversation(client):
        async def ask(given, lane="demo"):
            return verdict(await call_tool(client, lane, {"input": given}))

        hanging = asyncio.create_task(ask("hang"))
        await asyncio.to_thread(hanging_worker, pinned)
        failures = await asyncio.gather(ask("crash"), ask("raise"), ask("hang", "plain"))
        assert failures == [("error", "decider_failed")] * 3
        assert await asyncio.gather(*map(ask, range(12))) == [("answered", 2 * n) for n in range(12)]
        assert await ask(1, "plain") == ("answered", 2) and not hanging.done()
        pinned.write("switch.txt", "release")
        assert await hanging == ("refused", "not_a_number")
        pinned.write("app.py", DECIDER + "# edited\n")
        assert (await ask(1), await ask(1, "plain")) == (("refused", "code_changed"), ("answered", 2))

    with_client(pinned.root, [], conversation)


def request(identifier, arguments):
    call = f'"method":"tools/call","params":{{"name":"demo","arguments":{arguments}}}'
    return f'{{"jsonrpc":"2.0",{call},"id":{identifier}}}\n'.encode()


@pytest.mark.parametrize("ending", [None, signal.SIGTERM, signal.SIGKILL], ids=["eof", "term", "kill"])
def test_raw_input_gets_protocol_alone_and_no_worker_outlives_the_server(pinned, ending):
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [*COMMAND, "mcp", "--strict"], cwd=pinned.root, env=environment(), **pipes
    ) as server:

        def exchange(line):
            server.stdin.write(line)
            server.stdin.flush()
            return json.loads(server.stdout.readline())

        exchange(
            json.dumps({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}).encode() + b"\n"
        )
        for arguments, reason in [
            ('{"input":' + "[" * 10**6 + "]" * 10**6 + "}", "too_deep"),
            ('{"input":2,"input":3}', "not_json"),
            ('{"input":50}', "unaudited_input"),
            ('{"input":2}', None),
        ]:
            assert exchange(request(1, arguments))["result"]["structuredContent"]["reason"] == reason
        broken = exchange(request(2, '{"input":NaN}'))
        assert broken["id"] == 2 and "error" in broken
        pinned.write("app.py", DECIDER.replace('x == "hang"', 'x == 2 and switch == "hang"'))
        pin(pinned).write("switch.txt", "hang")
        server.stdin.write(request(3, '{"input":2}'))
        server.stdin.flush()
        worker = hanging_worker(pinned)
        server.send_signal(ending) if ending else server.stdin.close()
        try:
            server.wait(60)
        finally:
            server.kill()
        assert all(json.loads(line)["jsonrpc"] == "2.0" for line in server.stdout)
    wait_until(lambda: not is_running(worker))


@pytest.mark.parametrize(
    ("arguments", "message"), [(["unpinned"], "sealane pin unpinned"), (["--set", "ofset=1"], "Did you mean")]
)
def test_it_does_not_start_on_bad_usage(pinned, arguments, message):
    outcome = pinned.sealane("mcp", *arguments)
    assert outcome.code == 2 and message in outcome.err and not outcome.out


def test_it_says_at_the_start_that_an_envelope_is_stale(pinned):
    pinned.write("app.py", DECIDER + "# edited\n")
    outcome = pinned.sealane("mcp")
    assert (
        (outcome.code, outcome.out) == (0, "")
        and "sealane pin demo" in outcome.err
        and "app.py" in outcome.err
    )


@pytest.mark.parametrize("opening", ["[", '{"a]\\"":', "[ "])
def test_deep_arguments_never_reach_the_sdk(opening):
    deep = opening * 5000 + "1" + ("}" if "{" in opening else "]") * 5000
    message = json.loads(for_sdk(request(7, f'{{"input":[{deep},{deep}]}}')))
    assert message["id"] == 7 and unwrap(message["params"]["arguments"]) is CallFault.too_deep


def test_a_line_beyond_the_limit_is_not_held_and_is_rejected_by_its_id(tmp_path):
    (tmp_path / "lines").write_bytes(request(7, json.dumps({"input": "x" * 3 * 2**20})) + request(8, "{}"))
    descriptor = os.open(tmp_path / "lines", os.O_RDONLY)
    long, short = read_lines(descriptor, limit=2**20)
    os.close(descriptor)
    assert len(long) < 10_000 and json.loads(for_sdk(long)) == {"jsonrpc": "2.0", "id": 7, "method": None}
    assert short == request(8, "{}")


def test_a_lane_with_other_letters_gets_an_ascii_tool_name(project):
    for name in ("café", "cafè", "返品"):
        pin(project.lane(name=name), name)

    async def conversation(client):
        names = [tool.name for tool in (await client.list_tools()).tools]
        assert len(set(names)) == 3 and all(map(str.isascii, names)) and names[0].startswith("cafe-")
        return [(await call_tool(client, name, {"input": 1}))["request"]["lane"] for name in names]

    assert with_client(project.root, [], conversation) == ["cafè", "café", "返品"]
