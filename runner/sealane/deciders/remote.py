"""A decider behind an endpoint. Each reply comes from a recording, the cache or a request."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from sealane.data.replies import Contract, Failure
from sealane.deciders.base import Decider, Questions, Setting
from sealane.deciders.endpoint import Endpoint
from sealane.deciders.recordings import ReplyCache, parse_recording, recording_bytes, reply_keys

if TYPE_CHECKING:
    from sealane.deciders.caller import Caller


class RemoteDecider(Decider):
    def __init__(self, endpoint: Endpoint, setting: Setting) -> None:
        super().__init__()
        self._endpoint, self._lane, self._setting = endpoint, endpoint.lane, setting
        self._contract = Contract(self._lane.spec)
        self._usage = Counter[str]()
        self._replies: dict[str, Any] = {}  # this run's, by key
        self._reused = 0
        self.callback(self._sum_up)

    def stream(self, questions: Questions) -> Iterator[tuple[int, list[Any]]]:
        if self._setting.secret or questions.attempt or questions.ids is None:
            return ((at, [result]) for at, result in self._ask(questions.inputs, questions.config))
        return self._stream_recorded(questions)

    def _stream_recorded(self, questions: Questions) -> Iterator[tuple[int, list[Any]]]:
        keys = reply_keys(self._lane, questions.config, questions.inputs)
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
        if self._setting.recording == "replay":
            if reply is None:
                return self._miss
        elif reply is None or not self._is_usable(reply):
            return None
        self._reused += 1
        self._replies[key] = reply
        return reply

    def _is_usable(self, reply: Any) -> bool:
        """A reply that the contract makes an error is asked again. It is kept in case `extract` is at fault."""
        return not isinstance(self._contract.read_decider(reply), Failure)

    @cached_property
    def _miss(self) -> Failure:
        return Failure(
            "the pinned recording has no reply for this case: its input, the config or the decider's table has "
            f"changed. Record it with `sealane pin {self._lane.name} --reason TEXT`."
        )

    @cached_property
    def _earlier(self) -> dict[str, Any]:
        if self._setting.recording == "reuse":
            return self._cache.load()
        if self._setting.recording == "replay" and self._setting.recorded:
            return parse_recording(self._setting.recorded, f"the recording of lane {self._lane.name}")
        return {}

    @cached_property
    def _cache(self) -> ReplyCache:
        return self.enter_context(ReplyCache(self._lane))

    @cached_property
    def _caller(self) -> "Caller":
        from sealane.deciders.caller import Caller

        return self.enter_context(Caller(self._endpoint, self._setting, self._usage))

    def _ask(self, inputs: Sequence[Any], config: dict[str, Any]) -> Iterator[tuple[int, Any]]:
        if inputs:
            yield from self._caller.ask(inputs, config)

    def recording(self) -> bytes | None:
        usable = {key: reply for key, reply in self._replies.items() if self._is_usable(reply)}
        return recording_bytes(self._lane, usable) if usable else None

    def _sum_up(self) -> None:
        self.usage = dict(self._usage)
        replies = f"{self._reused:,} recorded {'reply' if self._reused == 1 else 'replies'}"
        if self._reused and self._setting.recording == "replay":
            self.remarks.append(f"Replayed {replies}, so the endpoint was not asked. --live asks it again.")
        elif self._reused:
            self.remarks.append(f"Reused {replies} from an earlier run or pin. --live asks again.")
