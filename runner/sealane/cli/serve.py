"""`sealane ask`, `replay` and `mcp`."""

import contextlib
import json
import shlex
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from sealane.base import canonical
from sealane.base.errors import BAD_INPUT, FAILED, PASSED, InputError
from sealane.base.files import clean_text, display_path, expand_home, read_bytes, read_stream
from sealane.base.jsonl import json_lines, text_lines
from sealane.base.text import brief, listing, plural
from sealane.cli import options
from sealane.cli.options import Names
from sealane.cli.output import say, say_json, say_verdict
from sealane.model.cases import MAX_SPLIT_BYTES
from sealane.model.lane import Lane, load_lane
from sealane.model.registry import read_pins
from sealane.model.workspace import Workspace
from sealane.serve.envelope import envelope_trouble
from sealane.serve.gateway import Gateway
from sealane.serve.replay import Replayer
from sealane.serve.request import CallFault, parse_call
from sealane.serve.response import reply_text
from sealane.serve.settings import Settings, parse_settings, unused_settings

_COLOURS = {"verified": "green", "answered": "green", "ask": "cyan", "refused": "yellow"}

_settings = click.option(
    "--set",
    "assignments",
    multiple=True,
    metavar="KEY=VALUE",
    help="Config for the decider, as a TOML value: true is a boolean, and '\"true\"' is text.",
)
_strict = click.option("--strict", is_flag=True, help="Apply the envelope, and allow audited inputs only.")
_file_type = click.Path(path_type=Path, allow_dash=True)


def _log(message: str) -> None:
    say(message, err=True)


@click.command()
@click.argument("name", metavar="LANE")
@click.argument("text", metavar="[INPUT]", required=False)
@click.option(
    "--file", type=_file_type, metavar="JSONL", help='One {"input": ...} a line; - is standard input.'
)
@click.option("--json-input", is_flag=True, help="Read INPUT as JSON, not as text.")
@_settings
@click.option("--envelope", is_flag=True, help="Refuse what is outside the pin's envelope, as `mcp` does.")
@_strict
@options.as_json
def ask(
    name: str,
    text: str | None,
    file: Path | None,
    json_input: bool,
    assignments: Names,
    envelope: bool,
    strict: bool,
    as_json: bool,
) -> int:
    """Put an input to a lane's decider. It runs no guard and needs no pin.

    Exits 0 when every input got a verdict, a refusal included, and 1 when the decider failed on one.

    \b
    Examples:
      sealane ask starter XIV
      sealane ask refunds --json-input '{"order": 17}'
      sealane ask refunds --file calls.jsonl --set verified_serving_enabled=true --json
    """
    if (text is None) == (file is None):
        raise InputError("give one INPUT, or --file JSONL. Put -- before an input that starts with a dash.")
    given, lane = parse_settings(assignments), load_lane(Workspace.find(), name)
    settings = Settings.of(lane, given)
    for warning in unused_settings(given, [settings]):
        _log(warning)
    code = PASSED
    flags = [
        *(f"--set={one}" for one in assignments),
        *(flag for flag, given in (("--envelope", envelope), ("--strict", strict)) if given),
    ]
    with Gateway(lane, settings, "strict" if strict else "on" if envelope else "off") as gateway:
        calls = _calls_in(file) if file else {"": _typed_call(gateway, text or "", json_input)}
        outcomes = gateway.call_all(list(calls.values()))
        for (where, call), outcome in zip(calls.items(), outcomes, strict=True):
            reply = outcome.reply
            if as_json:
                click.echo(reply_text(reply).encode())
            else:
                _show(reply, where, flags)
            if outcome.note:
                _log(f"{where or name}: {outcome.note}")
            elif as_json and reply["status"] == "invalid":
                _log(f"{where or name}: {'; '.join(reply['problems'][:20])}")
            code = max(code, _exit_code(call, reply))
    return code


def _exit_code(call: Any, reply: dict[str, Any]) -> int:
    """A call that the boundary turns away has its verdict. A line that is no call at all is bad input."""
    if reply["status"] == "error":
        return FAILED
    is_call = "input" in call if isinstance(call, dict) else call in (CallFault.too_large, CallFault.too_deep)
    return PASSED if is_call else BAD_INPUT


def _typed_call(gateway: Gateway, text: str, json_input: bool) -> Any:
    schema = gateway.screen.schema
    is_spread = gateway.lane.spec.decider.call in ("args", "kwargs")
    if not (json_input or is_spread) and (schema is None or schema.takes_text):
        return {"input": text}
    value = parse_call(text.encode(errors="surrogateescape"))
    if value is CallFault.not_json:
        why = "--json-input is set" if json_input else f"lane {gateway.lane.name} takes no text"
        raise InputError(f"{why}, and {brief(text, 80)} is not valid JSON. Mind the shell's quotes.")
    return value if isinstance(value, CallFault) else {"input": value}


def _read(file: Path) -> tuple[str, bytes]:
    if str(file) == "-":
        data = read_stream(sys.stdin.buffer, MAX_SPLIT_BYTES, "<stdin>") if sys.stdin else b""
        return "<stdin>", clean_text(data, "<stdin>")
    return display_path(file), clean_text(read_bytes(file, MAX_SPLIT_BYTES), display_path(file))


def _calls_in(file: Path) -> dict[str, Any]:
    """By file and line."""
    where, text = _read(file)
    calls = {f"{where}:{number}": parse_call(line) for number, line in text_lines(text)}
    if CallFault.not_json in calls.values():
        faults = [f"{where}:{line}: {row}" for line, row in json_lines(text) if isinstance(row, ValueError)]
        _log(listing(faults) + '\nWrite one {"input": ...} a line.')
    if not calls:
        raise InputError(f'{where} is empty. Write one {{"input": ...}} a line.')
    return calls


def _show(reply: dict[str, Any], where: str, flags: list[str]) -> None:
    status, request = reply["status"], reply["request"]
    if where:
        call = request["call"]
        say(f"{where}  {brief(call['input'], 100) if call and 'input' in call else ''}".rstrip(), dim=True)
    has_answer = status in ("answered", "verified") or reply["answer"] is not None
    detail = json.dumps(reply["answer"], ensure_ascii=False) if has_answer else reply["reason"]
    say(f"{status}: {detail}" if detail else status, fg=_COLOURS.get(status, "red"), bold=True)
    for text in (reply["served"], listing(reply.get("problems", []), most=100)):
        if text:
            say(text, indent=2)
    if "ignored" in reply:
        say(f"Ignored: {', '.join(reply['ignored'])}", indent=2)
    if status == "ask" and "handle" in reply:
        follow_up = json.dumps({"handle": reply["handle"], "reply": "YOUR REPLY"})
        command = shlex.join(["sealane", "ask", request["lane"], *flags, "--json-input", follow_up])
        say(f"To reply: {command}", indent=2, dim=True)


@click.command()
@click.argument("file", type=_file_type)
@_settings
@options.as_json
def replay(file: Path, assignments: Names, as_json: bool) -> int:
    """Check saved replies: each must match its trace_hash, and its call must give it again.

    FILE holds one reply, or one a line, from `ask --json` or an MCP tool. A reply names its own gates. Give any other
    setting that it was served with by --set.

    \b
    Example:
      sealane ask starter XIV --json > reply.json; sealane replay reply.json
    """
    saved = _saved_replies(file)
    with contextlib.closing(Replayer(Workspace.find(), parse_settings(assignments))) as replayer:
        problems = {where: replayer.problem(reply, where) for where, reply in saved.items()}
    failed = sum(map(bool, problems.values()))
    if as_json:
        replies = [{"at": where, "replayed": not text, "problem": text} for where, text in problems.items()]
        say_json({"passed": not failed, "replies": replies})
        return FAILED if failed else PASSED
    replayed = f"{len(saved) - failed:,} of {plural(len(saved), 'saved line')} replayed exactly"
    say_verdict("failed" if failed else "passed", replayed)
    for where, problem in problems.items():
        say(f"{where}: {problem or _summary(saved[where])}", indent=2)
    return FAILED if failed else PASSED


def _summary(reply: dict[str, Any]) -> str:
    request = reply["request"]
    gates = "".join(f", {key}={brief(value)}" for key, value in request["gates"].items())
    return f"{reply['status']} by {request['lane']} (envelope {request['envelope']}{gates}) {reply['trace_hash'][:12]}"


def _saved_replies(file: Path) -> dict[str, dict[str, Any]]:
    where, text = _read(file)
    try:
        rows = [(1, canonical.loads(text))]  # One reply may be spread over lines.
    except ValueError:
        rows = list(json_lines(text))
    for line, row in rows or [(1, None)]:
        if not isinstance(row, dict):
            cause = row if isinstance(row, ValueError) else "there is no reply here"
            raise InputError(f"{where}:{line}: {cause}. Save what `sealane ask --json` or a tool returned.")
    return {f"{where}:{line}": row for line, row in rows}


@click.command()
@options.lanes
@_settings
@_strict
@click.option(
    "--workspace",
    "folder",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The workspace, for a client that starts its servers in another folder.",
)
def mcp(names: Names, assignments: Names, strict: bool, folder: Path | None) -> int:
    """Serve each pinned lane as an MCP tool over stdio, inside its envelope.

    \b
    Examples:
      sealane mcp refunds --strict
      sealane mcp --workspace ~/shop --set verified_serving_enabled=true
    """
    if not find_spec("mcp"):
        raise InputError("the MCP server needs the SDK. Install sealane with its `mcp` extra.")
    given = parse_settings(assignments)
    lanes = _pinned_lanes(Workspace.find(folder and expand_home(folder)), names)
    shares = [Settings.of(lane, given) for lane in lanes]
    for warning in unused_settings(given, shares):
        _log(warning)
    with contextlib.ExitStack() as stack:
        gateways = [
            stack.enter_context(Gateway(lane, share, "strict" if strict else "on"))
            for lane, share in zip(lanes, shares, strict=True)
        ]
        for lane in lanes:
            if trouble := envelope_trouble(lane):
                _log(f"{lane.name} refuses every call. {trouble}")
        from sealane.serve.mcp import serve

        _log(f"Serving over stdio: {', '.join(lane.name for lane in lanes)}")
        serve(gateways, _log)
    return PASSED


def _pinned_lanes(workspace: Workspace, names: Names) -> list[Lane]:
    chosen, pins = workspace.select(names), read_pins(workspace)
    unpinned = [name for name in chosen if name not in pins]
    if unpinned and (names or unpinned == chosen):
        raise InputError(
            f"lane {unpinned[0]} has no pin, and only pinned lanes are served. "
            f"Run `sealane pin {unpinned[0]} --reason TEXT`."
        )
    if unpinned:
        _log(f"Not pinned, so not served: {', '.join(unpinned)}")
    return [load_lane(workspace, name) for name in chosen if name in pins]
