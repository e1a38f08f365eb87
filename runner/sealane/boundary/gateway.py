"""One lane behind the boundary: screen the call, ask the decider in a worker, apply the envelope, reply."""

import contextlib
import threading
from collections.abc import Iterator, Sequence
from typing import Any, Self

from sealane import canonical
from sealane.boundary.bench import Bench
from sealane.boundary.reply import Draft, Mode, Outcome
from sealane.boundary.screening import Screen
from sealane.boundary.settings import Settings
from sealane.boundary.standing import Refusal, Standing
from sealane.boundary.withholding import Inspection
from sealane.data.lane import Lane
from sealane.data.replies import Failure, Reply
from sealane.errors import SealaneError

CALLS_AT_ONCE = 4


class Gateway:
    """`call` may be used from several threads."""

    def __init__(self, lane: Lane, settings: Settings, mode: Mode) -> None:
        self.lane, self.screen = lane, Screen(lane)
        self._settings, self._mode = settings, mode
        # Only booleans are shown, since another setting may be a secret.
        self._context = {
            "lane": lane.name,
            "envelope": mode,
            "gates": settings.gates,
            "config_digest": canonical.digest(settings.config),
        }
        self._turns = threading.Semaphore(CALLS_AT_ONCE)
        self._lock = threading.Lock()
        self._standing: Standing | None = None
        self._idle: list[tuple[Standing | None, Bench]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """A worker that is still busy ends with this process."""
        while self._idle:
            _discard(self._idle.pop()[1])

    def admit(self, call: Any) -> Draft:
        """Screen a call. It runs nothing."""
        return Draft(self._context, self.screen.check(call))

    def call(self, draft: Draft) -> Outcome:
        if draft.screening.reason:
            return draft.invalid()
        consulted: list[str] = []
        try:
            with self._turns:
                return _outcome(draft, self._derive(draft.screening.call["input"], consulted), consulted)
        except Refusal as refusal:
            return draft.refused(refusal.reason, refusal.explanation(self.lane), consulted, refusal.note)
        except SealaneError as error:
            return draft.failed(consulted, str(error))

    def call_all(self, calls: Sequence[Any]) -> Iterator[Outcome]:
        """In order. Without the envelope the inputs travel in batches, and a decider that cannot load raises."""
        drafts = list(map(self.admit, calls))
        if self._mode != "off":
            yield from map(self.call, drafts)
            return
        inputs = [draft.screening.call["input"] for draft in drafts if not draft.screening.reason]
        with contextlib.closing(Bench(self.lane, jobs=None)) as bench:
            replies = bench.derive_all(inputs, self._settings.config)
            for draft in drafts:
                yield (
                    draft.invalid() if draft.screening.reason else _outcome(draft, next(replies), ["decider"])
                )
            next(replies, None)  # A stream that has run to its end closes its workers gently.

    def _derive(self, given: Any, consulted: list[str]) -> Reply | Failure:
        if self._mode == "off":
            consulted.append("decider")
            with self._bench(None) as bench:
                return bench.derive(given, self._settings.config)
        standing = self._current_standing(consulted)
        with self._bench(standing) as bench:
            strict = self._mode == "strict"
            return Inspection(self.lane, self._settings, strict, standing, bench, given, consulted).derive()

    def _current_standing(self, consulted: list[str]) -> Standing:
        consulted.append("envelope")
        with self._lock:
            if not (self._standing and self._standing.is_current):
                self._standing = None
                try:
                    self._standing = Standing(self.lane)
                except Refusal as refusal:
                    if refusal.reason == "no_envelope":
                        consulted.pop()
                    raise
            return self._standing

    @contextlib.contextmanager
    def _bench(self, standing: Standing | None) -> Iterator[Bench]:
        """Workers are reused only under the standing that they started in, so they hold the code that it checked."""
        bench = None
        while bench is None:
            try:
                started_in, bench = self._idle.pop()
            except IndexError:
                started_in, bench = standing, Bench(self.lane)
            if started_in is not standing:
                _discard(bench)
                bench = None
        try:
            yield bench
        except Refusal as refusal:
            # Workers that disagree, or that hold other code, would spoil the calls that follow.
            if refusal.reason in ("code_changed", "not_reproduced", "differs_from_audit"):
                _discard(bench)
            else:
                self._idle.append((standing, bench))
            raise
        except BaseException:
            _discard(bench)
            raise
        self._idle.append((standing, bench))


def _outcome(draft: Draft, reply: Reply | Failure, consulted: list[str]) -> Outcome:
    if isinstance(reply, Failure):
        return draft.failed(consulted, reply.message)
    return draft.decided(reply, consulted)


def _discard(bench: Bench) -> None:
    with contextlib.suppress(SealaneError):
        bench.close()
