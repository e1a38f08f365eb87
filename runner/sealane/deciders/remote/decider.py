"""A decider behind an endpoint. Each reply comes from a pin's recording, a cache under `.sealane/`, or a request."""

import contextlib
import hashlib
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import msgspec

from sealane.base import canonical
from sealane.base.documents import StrictStruct, check_format
from sealane.base.files import display_path, read_bytes, write_atomic
from sealane.base.jsonl import AppendLog, logged_rows, stored_header, stored_rows
from sealane.compare.contract import Contract
from sealane.deciders.base import Decider, Questions, Traits
from sealane.deciders.remote.endpoint import Endpoint
from sealane.model.lane import Lane
from sealane.model.registry import BrokenPin, pinned_attachment, read_pins
from sealane.model.replies import Failure
from sealane.model.runs import RunOptions
from sealane.workers.launch import Launcher

FORMAT = 1
# These change how a reply is fetched, and never what it says.
_NOT_IN_KEY = ("concurrency", "requests_per_second", "retries", "api_key_env")


class _Recorded(StrictStruct, frozen=True):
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
    check_format(stored_header(data, where), where, FORMAT)
    return {entry.key: entry.reply for entry in stored_rows(data, _Recorded, where)}


class ReplyCache:
    """The replies of earlier runs. Each is appended as it comes, so that one which was paid for survives a kill."""

    def __init__(self, lane: Lane) -> None:
        self._lane = lane
        self._path = lane.workspace.state / "replies" / f"{lane.name}.jsonl"
        self._pin = read_pins(lane.workspace).get(lane.name)
        self._pin_mark = (self._pin.recording or "")[:12] if self._pin else ""
        self._file: AppendLog | None = None

    def load(self) -> dict[str, Any]:
        """The newest reply for each key. A pin that came later, such as a colleague's, wins over the cache."""
        entries = self._entries()
        since_pin = {key: entry.reply for key, entry in entries.items() if entry.pin == self._pin_mark}
        return {key: entry.reply for key, entry in entries.items()} | self._pinned() | since_pin

    def add(self, key: str, reply: Any) -> None:
        if self._file is None:
            self._lane.workspace.make_state()
            self._file = AppendLog(self._path)
        self._file.append(_Cached(FORMAT, key, reply, self._pin_mark))

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _pinned(self) -> dict[str, Any]:
        try:
            data = self._pin and pinned_attachment(
                self._lane.workspace, self._lane.name, self._pin, "recording"
            )
        except BrokenPin:  # `verify` reports it. Here it is only not trusted, so that a new pin can mend it.
            return {}
        return parse_recording(data, f"the recording of lane {self._lane.name}") if data else {}

    def _entries(self) -> dict[str, _Cached]:
        data = read_bytes(self._path) if self._path.exists() else b""
        entries = {}
        for entry in logged_rows(data, _Cached):
            if entry.format > FORMAT:
                check_format({"format": entry.format}, display_path(self._path), FORMAT)
            if isinstance(entry.reply, dict):
                entries[entry.key] = entry
        if data.count(b"\n") > 2 * len(entries) + 1000:
            write_atomic(self._path, msgspec.json.Encoder().encode_lines(list(entries.values())))
        return entries


if TYPE_CHECKING:
    from sealane.deciders.remote.client import Client


class RemoteDecider(Decider):
    """The base of the kinds that are asked over the network. A subclass gives its endpoint."""

    traits = Traits(remote=True, recorded=True, confined=False)

    def __init__(self, launcher: Launcher, options: RunOptions, contract: Contract) -> None:
        super().__init__(launcher, options, contract)
        self._endpoint = self.endpoint()
        self._usage = Counter[str]()
        self._replies: dict[str, Any] = {}  # this run's, by key
        self._reused = 0
        self.cleanup.callback(self._sum_up)

    def endpoint(self) -> Endpoint:
        raise NotImplementedError

    def stream(self, questions: Questions) -> Iterator[tuple[int, list[Any]]]:
        if self.secret or questions.attempt or questions.ids is None:
            return ((at, [result]) for at, result in self._ask(questions.inputs, questions.config))
        return self._stream_recorded(questions)

    def _stream_recorded(self, questions: Questions) -> Iterator[tuple[int, list[Any]]]:
        keys = reply_keys(self.lane, questions.config, questions.inputs)
        known = list(map(self._known, keys))
        # Cases with one input share one request. A recording could not give them two different replies.
        unknown: dict[str, list[int]] = {}
        for is_known, group in itertools.groupby(range(len(keys)), lambda at: known[at] is not None):
            positions = list(group)
            if is_known:
                yield positions[0], [known[at] for at in positions]
                continue
            for at in positions:
                unknown.setdefault(keys[at], []).append(at)
        asked = list(unknown)
        for index, result in self._ask(
            [questions.inputs[unknown[key][0]] for key in asked], questions.config
        ):
            key = asked[index]
            if not isinstance(result, Failure):
                self._replies[key] = result
                self._cache.add(key, result)
            yield from ((at, [result]) for at in unknown[key])

    def _known(self, key: str) -> Any:
        """The result that needs no request, or None."""
        if key in self._replies:
            return self._replies[key]
        reply = self._earlier.get(key)
        if self.options.replies == "replay":
            if reply is None:
                return self._miss
        elif reply is None or not self._is_usable(reply):
            return None
        self._reused += 1
        self._replies[key] = reply
        return reply

    def _is_usable(self, reply: Any) -> bool:
        """A reply that the contract makes an error is asked again. It is kept in case `extract` is at fault."""
        return not isinstance(self.contract.read_decider(reply), Failure)

    @cached_property
    def _miss(self) -> Failure:
        return Failure(
            "the pinned recording has no reply for this case: its input, the config or the decider's table has "
            f"changed. Record it with `sealane pin {self.lane.name} --reason TEXT`."
        )

    @cached_property
    def _earlier(self) -> dict[str, Any]:
        if self.options.replies == "reuse":
            return self._cache.load()
        if self.options.replies == "replay" and self.options.recording:
            return parse_recording(self.options.recording, f"the recording of lane {self.lane.name}")
        return {}

    @cached_property
    def _cache(self) -> ReplyCache:
        return self.cleanup.enter_context(contextlib.closing(ReplyCache(self.lane)))

    @cached_property
    def _client(self) -> "Client":
        from sealane.deciders.remote.client import Client

        return self.cleanup.enter_context(
            contextlib.closing(Client(self._endpoint, self.options.jobs, self._usage, secret=self.secret))
        )

    def _ask(self, inputs: Sequence[Any], config: dict[str, Any]) -> Iterator[tuple[int, Any]]:
        if inputs:
            yield from self._client.ask(inputs, config)

    def recording(self) -> bytes | None:
        usable = {key: reply for key, reply in self._replies.items() if self._is_usable(reply)}
        return recording_bytes(self.lane, usable) if usable else None

    def _sum_up(self) -> None:
        self.usage = dict(self._usage)
        replies = f"{self._reused:,} recorded {'reply' if self._reused == 1 else 'replies'}"
        if self._reused and self.options.replies == "replay":
            self.remarks.append(f"Replayed {replies}, so the endpoint was not asked. --live asks it again.")
        elif self._reused:
            self.remarks.append(f"Reused {replies} from an earlier run or pin. --live asks again.")
