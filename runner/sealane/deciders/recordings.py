"""Remote replies, kept under keys: in the recording that a pin stores, and in a cache under `.sealane/`."""

import contextlib
import hashlib
import os
from collections.abc import Iterable
from typing import Any

import msgspec

from sealane import canonical
from sealane.data.documents import Closed, check_format
from sealane.data.lane import Lane
from sealane.data.registry import BrokenPin, pinned_attachment, read_pins
from sealane.errors import InputError
from sealane.files import read_bytes, shown, write_atomic

FORMAT = 1
# These change how a reply is fetched, and never what it says.
_NOT_IN_KEY = ("concurrency", "requests_per_second", "retries", "api_key_env")


class _Recorded(Closed, frozen=True):
    key: str
    reply: Any


class _Cached(msgspec.Struct):
    format: int
    key: str = ""
    reply: Any = None
    pin: str = ""  # the start of the digest of the recording that was pinned when this reply came


def reply_keys(lane: Lane, config: dict[str, Any], inputs: Iterable[Any]) -> list[str]:
    """A key covers the decider's table as it is written, the config and the input. No secret goes into it.

    Defaults are left out of the table, so that a later sealane can add a setting and keep every key.
    """
    kind = lane.spec.decider.kind
    table = msgspec.to_builtins(getattr(lane.spec.decider, kind))
    start = canonical.dumps([kind, {key: table[key] for key in table if key not in _NOT_IN_KEY}, config])
    digest = hashlib.sha256(start).digest()
    return [canonical.sha256(digest + canonical.dumps(value)) for value in inputs]


def recording_bytes(lane: Lane, replies: dict[str, Any]) -> bytes:
    header = {"format": FORMAT, "lane": lane.name, "decider": lane.spec.decider.kind}
    return canonical.dump_lines([header, *({"key": key, "reply": replies[key]} for key in sorted(replies))])


def parse_recording(data: bytes, where: str) -> dict[str, Any]:
    first, _, rest = data.partition(b"\n")
    try:
        check_format(canonical.loads(first), where, FORMAT)
        return {entry.key: entry.reply for entry in msgspec.json.Decoder(_Recorded).decode_lines(rest)}
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where} is damaged: {error}. Restore it from version control.") from None


class ReplyCache(contextlib.ExitStack):
    """Every reply is appended as it comes, so that one which was paid for survives a kill."""

    def __init__(self, lane: Lane) -> None:
        super().__init__()
        self._lane = lane
        self._path = lane.workspace.state / "replies" / f"{lane.name}.jsonl"
        self._pin = read_pins(lane.workspace).get(lane.name)
        self._pin_mark = (self._pin.recording or "")[:12] if self._pin else ""
        self._descriptor: int | None = None

    def load(self) -> dict[str, Any]:
        """The newest reply for each key. A pin that came later, such as a colleague's, wins over the cache."""
        entries = self._entries()
        since_pin = {key: entry.reply for key, entry in entries.items() if entry.pin == self._pin_mark}
        return {key: entry.reply for key, entry in entries.items()} | self._pinned() | since_pin

    def add(self, key: str, reply: Any) -> None:
        line = msgspec.json.encode(_Cached(FORMAT, key, reply, self._pin_mark)) + b"\n"
        try:
            if self._descriptor is None:
                self._lane.workspace.make_state("replies").mkdir(exist_ok=True)
                self._descriptor = os.open(self._path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666)
                self.callback(os.close, self._descriptor)
                line = b"\n" + line  # A kill may have torn the last line.
            while line:
                line = line[os.write(self._descriptor, line) :]
        except OSError as error:
            raise InputError(f"cannot write {shown(self._path)}: {error.strerror}.") from None

    def _pinned(self) -> dict[str, Any]:
        try:
            data = self._pin and pinned_attachment(
                self._lane.workspace, self._lane.name, self._pin, "recording"
            )
        except BrokenPin:  # `verify` reports it. Here it is only not trusted, so that a new pin can mend it.
            return {}
        return parse_recording(data, f"the recording of lane {self._lane.name}") if data else {}

    def _entries(self) -> dict[str, _Cached]:
        lines = read_bytes(self._path).split(b"\n") if self._path.exists() else []
        decode = msgspec.json.Decoder(_Cached).decode
        entries = {}
        for line in lines:
            with contextlib.suppress(ValueError, RecursionError):  # A damaged line is only asked again.
                entry = decode(line)
                if entry.format > FORMAT:
                    check_format({"format": entry.format}, shown(self._path), FORMAT)
                if isinstance(entry.reply, dict):
                    entries[entry.key] = entry
        if len(lines) > 2 * len(entries) + 1000:
            write_atomic(self._path, msgspec.json.Encoder().encode_lines(list(entries.values())))
        return entries
