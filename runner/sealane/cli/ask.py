"""`sealane ask` and `sealane replay`."""

import json
import shlex
import sys
from pathlib import Path
from typing import Any

import click

from sealane import canonical
from sealane.boundary.gateway import Gateway
from sealane.boundary.limits import Unreadable, parse_call
from sealane.boundary.replay import Replayer
from sealane.boundary.reply import reply_text
from sealane.boundary.settings import Settings, parse_settings, unused_settings
from sealane.cli import options
from sealane.cli.terminal import say, say_json, say_verdict
from sealane.data.cases import MAX_SPLIT_BYTES, json_lines
from sealane.data.lane import load_lane
from sealane.data.workspace import Workspace
from sealane.errors import BAD_INPUT, FAILED, PASSED, InputError, listing
from sealane.files import clean_text, read_bytes, shown
from sealane.text import brief, plural

_COLOURS = {"verified": "green", "answered": "green", "ask": "cyan", "refused": "yellow"}

settings_option = click.option(
    "--set",
    "assignments",
    multiple=True,
    metavar="KEY=VALUE",
    help="Config for the decider, as a TOML value: true is a boolean, and '\"true\"' is text.",
)
strict_option = click.option(
    "--strict", is_flag=True, help="Apply the envelope, and allow audited inputs only."
)
_file_type = click.Path(path_type=Path, allow_dash=True)


def warn(message: str) -> None:
    say(message, err=True)


@click.command()
@click.argument("name", metavar="LANE")
@click.argument("text", metavar="[INPUT]", required=False)
@click.option(
    "--file", type=_file_type, metavar="JSONL", help='One {"input": ...} a line; - is standard input.'
)
@click.option("--json-input", is_flag=True, help="Read INPUT as JSON, not as text.")
@settings_option
@click.option("--envelope", is_flag=True, help="Refuse what is outside the pin's envelope, as `mcp` does.")
@strict_option
@options.as_json
def ask(
    name: str,
    text: str | None,
    file: Path | None,
    json_input: bool,
    assignments: tuple[str, ...],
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
        warn(warning)
    code = PASSED
    flags = [*(f"--set={one}" for one in assignments), *["--envelope"] * envelope, *["--strict"] * strict]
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
                warn(f"{where or name}: {outcome.note}")
            elif as_json and reply["status"] == "invalid":
                warn(f"{where or name}: {'; '.join(reply['problems'][:20])}")
            code = max(code, _exit_code(call, reply))
    return code


def _exit_code(call: Any, reply: dict[str, Any]) -> int:
    """A call that the boundary turns away has its verdict. A line that is no call at all is bad input."""
    if reply["status"] == "error":
        return FAILED
    is_call = (
        "input" in call if isinstance(call, dict) else call in (Unreadable.too_large, Unreadable.too_deep)
    )
    return PASSED if is_call else BAD_INPUT


def _typed_call(gateway: Gateway, text: str, json_input: bool) -> Any:
    schema = gateway.screen.schema
    if not json_input and (schema is None or schema.takes_text):
        return {"input": text}
    value = parse_call(text.encode(errors="surrogateescape"))
    if value is Unreadable.not_json:
        why = "--json-input is set" if json_input else f"lane {gateway.lane.name} takes no text"
        raise InputError(f"{why}, and {brief(text, 80)} is not valid JSON. Mind the shell's quotes.")
    return value if isinstance(value, Unreadable) else {"input": value}


def _read(file: Path) -> tuple[str, bytes]:
    if str(file) == "-":
        return "<stdin>", clean_text(sys.stdin.buffer.read(), "<stdin>")
    return shown(file), clean_text(read_bytes(file, MAX_SPLIT_BYTES), shown(file))


def _calls_in(file: Path) -> dict[str, Any]:
    """By file and line."""
    where, text = _read(file)
    # Joining files that Windows saved leaves a byte order mark in the middle.
    lines = (line.removeprefix(b"\xef\xbb\xbf") for line in text.split(b"\n"))
    calls = {f"{where}:{number}": parse_call(line) for number, line in enumerate(lines, 1) if line.strip()}
    if Unreadable.not_json in calls.values():
        faults = [f"{where}:{line}: {row}" for line, row in json_lines(text) if isinstance(row, ValueError)]
        warn(listing(faults) + '\nWrite one {"input": ...} a line.')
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
@settings_option
@options.as_json
def replay(file: Path, assignments: tuple[str, ...], as_json: bool) -> int:
    """Check saved replies: each must match its trace_hash, and its call must give it again.

    FILE holds one reply, or one a line, from `ask --json` or an MCP tool. A reply names its own gates. Give any other
    setting that it was served with by --set.

    \b
    Example:
      sealane ask starter XIV --json > reply.json; sealane replay reply.json
    """
    saved = _saved_replies(file)
    with Replayer(Workspace.find(), parse_settings(assignments)) as replayer:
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
