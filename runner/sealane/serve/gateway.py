"""The gateway to one lane: it validates a call, runs the decider, and checks the reply against the pin."""

import contextlib
import dataclasses
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

from msgspec import UNSET

from sealane import verified
from sealane.base import canonical
from sealane.base.canonical import exact
from sealane.base.errors import SealaneError
from sealane.deciders.base import Questions, kind_of, traits_of
from sealane.engine.context import LaneContext
from sealane.model.lane import Lane
from sealane.model.replies import NO_MATCH, Failure, Reply
from sealane.model.runs import RunOptions
from sealane.serve.envelope import Refusal, VerifiedEnvelope, family_of, trace_digests
from sealane.serve.request import Screen
from sealane.serve.response import EnvelopeMode, PendingResponse, Response
from sealane.serve.settings import GATE, Settings
from sealane.source.repository import drop_stale_bytecode
from sealane.source.shadowing import refuse_other_copies

# `pin` runs under seeds 1 and 2, so a second derivation takes one that no pin has seen.
_FIRST_SEED, _SECOND_SEED = 1, 3


class DeciderPool:
    """The lane opened twice, under two hash seeds, so that a reply can be derived a second time."""

    def __init__(self, lane: Lane, jobs: int | None = 1) -> None:
        self._lane, self._jobs = lane, jobs
        self._contexts: dict[int, LaneContext] = {}
        self._loaded_by_closed: set[tuple[str, str | None]] = set()
        self._checked = -1  # how much the first context had loaded when its copies were last checked
        drop_stale_bytecode(lane)

    def derive_all(self, inputs: Sequence[Any], config: dict[str, Any]) -> Iterator[Reply | Failure]:
        """In order, each as soon as those before it are in."""
        early: dict[int, Any] = {}
        position, context = 0, self._context(_FIRST_SEED)
        for start, results in context.decider.stream(Questions(inputs, config)):
            self._check_copies(context)
            early.update(enumerate(results, start))
            while position in early:
                yield context.contract.read_decider(early.pop(position), inputs[position])
                position += 1

    def derive(self, given: Any, config: dict[str, Any]) -> Reply | Failure:
        (reply,) = self.derive_all([given], config)
        return reply

    def derive_again(self, given: Any, config: dict[str, Any], *, new_process: bool) -> Reply | Failure:
        """In another worker, under another hash seed. A new process has no memory of earlier calls either."""
        if new_process:
            self._close(_SECOND_SEED)
        context = self._context(_SECOND_SEED)
        ((_, (result,)),) = context.decider.stream(Questions([given], config, attempt=1))
        return context.contract.read_decider(result, given)

    @property
    def loaded(self) -> set[tuple[str, str | None]]:
        """Each file of code that any of its workers has loaded."""
        return self._loaded_by_closed.union(*(context.loaded for context in self._contexts.values()))

    def _check_copies(self, context: LaneContext) -> None:
        if self._checked != len(context.decider.loaded):
            refuse_other_copies(context.code, context.loaded)
            self._checked = len(context.decider.loaded)

    def _context(self, seed: int) -> LaneContext:
        if seed not in self._contexts:
            self._contexts[seed] = LaneContext(
                self._lane, RunOptions(jobs=self._jobs, hash_seed=seed, replies="live")
            )
        return self._contexts[seed]

    def _close(self, seed: int) -> None:
        if (context := self._contexts.pop(seed, None)) is not None:
            self._loaded_by_closed.update(context.loaded)
            context.close()

    def close(self) -> None:
        try:
            self._close(_SECOND_SEED)
        finally:
            self._close(_FIRST_SEED)


_PROOF_FIELDS = {field.name for field in dataclasses.fields(verified.VerificationProof)}


@dataclass(frozen=True)
class Inspection:
    """One call under the envelope. Each step adds itself to `consulted` as it is taken."""

    lane: Lane
    settings: Settings
    strict: bool
    envelope: VerifiedEnvelope
    pool: DeciderPool
    given: Any
    consulted: list[str]

    def derive(self) -> Reply | Failure:
        """The decider's own reply, or raises Refusal."""
        audits = self.envelope.contents.audits_of(self.given)
        if self.strict and not audits:
            raise Refusal("unaudited_input")
        self.consulted.append("decider")
        reply = self.pool.derive(self.given, self.settings.config)
        if isinstance(reply, Failure):
            return reply
        if reply.status != "refused":
            self._check_claim(reply)
            self._check_family(reply)
            self._check_audits(reply, audits)
            self._check_second_derivation(reply)
        self._check_code()
        # Text in which `extract` found no answer may still hold one, and nothing has checked it.
        return (
            Reply(reason=NO_MATCH) if reply.reason == NO_MATCH and self.lane.spec.decider.extract else reply
        )

    def _check_claim(self, reply: Reply) -> None:
        if reply.status != "verified":
            return
        if not self.settings.gate_is_open:
            raise Refusal("gate_closed", f"the decider said `verified`, and {GATE} is not true")
        if not traits_of(self.lane).confined:
            raise Refusal("unproven", "the decider said `verified`, and its code is elsewhere")
        if self.envelope.contents.pin != "all":
            raise Refusal("unproven", "the decider said `verified`, and the pin leaves its traces out")
        proof = reply.trace.get("proof") if isinstance(reply.trace, dict) else None
        if isinstance(proof, dict) and set(proof) | {"gold_free"} == _PROOF_FIELDS:
            result = verified.evaluate_verification(verified.VerificationProof(**proof))
            if result.failed_obligations:
                raise Refusal("unproven", f"trace.proof fails {', '.join(result.failed_obligations)}")

    def _check_family(self, reply: Reply) -> None:
        family, audited = family_of(reply.trace), self.envelope.contents
        if reply.answer is not UNSET and audited.pin == "all" and family not in audited.families:
            raise Refusal(
                "unaudited_family", f"add a case whose trace.family is {family or None!r}, and pin again"
            )

    def _check_audits(self, reply: Reply, audits: list[tuple[dict[str, Any], str]]) -> None:
        if not audits:
            return
        self.consulted.append("audited_trace")
        current = canonical.dumps(self.settings.config)
        under_this_config = [audit for audit in audits if canonical.dumps(audit[0]) == current]
        pin = self.envelope.contents.pin
        # A pin of outcomes gives every reply one digest, so a match says nothing of another config.
        comparable = under_this_config or ([] if pin == "outcomes" else audits)
        if self._digest(reply, pin) in {digest for _, digest in comparable}:
            return
        if under_this_config or not any(self._agrees_with(reply, *audit) for audit in audits):
            raise Refusal("differs_from_audit")

    def _agrees_with(self, reply: Reply, config: dict[str, Any], digest: str) -> bool:
        """For an input that was audited under another config, which must still give the audited trace.

        The gate is there to change a reply. No other setting may change a verified one, nor an answer in strict mode.
        """
        if self._digest(self.pool.derive(self.given, config), self.envelope.contents.pin) != digest:
            return False
        if reply.status != "verified" and not self.strict:
            return True
        regated = {key: value for key, value in config.items() if key != GATE}
        regated |= {key: value for key, value in self.settings.config.items() if key == GATE}
        expected = self.pool.derive(self.given, regated)
        if isinstance(expected, Failure) or reply.status == "verified":
            return self._digest(expected) == self._digest(reply)
        return reply.answer is UNSET or (
            expected.answer is not UNSET and exact(expected.answer, reply.answer)
        )

    def _check_second_derivation(self, reply: Reply) -> None:
        self.consulted.append("second_derivation")
        # A command's replies are matched to inputs by order alone, which one stray line would shift in both workers.
        new_process = reply.status == "verified" or kind_of(self.lane).replies_by_order
        second = self.pool.derive_again(self.given, self.settings.config, new_process=new_process)
        if self._digest(second) != self._digest(reply):
            raise Refusal("not_reproduced", second.message if isinstance(second, Failure) else None)

    def _check_code(self) -> None:
        """Workers load code and data at any time, so the files must have stayed as they were until now."""
        if self.envelope.snapshot.was_touched():
            raise Refusal("code_changed", "the serving code or data was touched during the call")
        if uncovered := self.envelope.snapshot.uncovered(self.pool.loaded):
            raise Refusal(
                "code_changed",
                f"the decider loaded {uncovered[0]}, which the fingerprint does not cover. "
                "If it belongs, list it under [contract] data",
            )

    def _digest(self, reply: Reply | Failure, pin: str = "all") -> str | None:
        return None if isinstance(reply, Failure) else trace_digests(self.lane, [reply], pin)[0]


CALLS_AT_ONCE = 4


class Gateway:
    """Validates a call, runs the decider, and checks the reply against the pin. Threads may share one."""

    def __init__(self, lane: Lane, settings: Settings, mode: EnvelopeMode) -> None:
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
        self._envelope: VerifiedEnvelope | None = None
        self._idle: list[tuple[VerifiedEnvelope | None, DeciderPool]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """A worker that is still busy ends with this process."""
        while self._idle:
            _discard(self._idle.pop()[1])

    def admit(self, call: Any) -> PendingResponse:
        """Screen a call. It runs nothing."""
        return PendingResponse(self._context, self.screen.check(call))

    def call(self, pending: PendingResponse) -> Response:
        if pending.screening.reason:
            return pending.invalid()
        consulted: list[str] = []
        try:
            with self._turns:
                return _response(pending, self._derive(pending.screening.call["input"], consulted), consulted)
        except Refusal as refusal:
            return pending.refused(refusal.reason, refusal.explanation(self.lane), consulted, refusal.note)
        except SealaneError as error:
            return pending.failed(consulted, str(error))

    def call_all(self, calls: Sequence[Any]) -> Iterator[Response]:
        """In order. Without the envelope the inputs travel in batches, and a decider that cannot load raises."""
        admitted = list(map(self.admit, calls))
        if self._mode != "off":
            yield from map(self.call, admitted)
            return
        inputs = [pending.screening.call["input"] for pending in admitted if not pending.screening.reason]
        with contextlib.closing(DeciderPool(self.lane, jobs=None)) as pool:
            replies = pool.derive_all(inputs, self._settings.config)
            for pending in admitted:
                yield (
                    pending.invalid()
                    if pending.screening.reason
                    else _response(pending, next(replies), ["decider"])
                )
            next(replies, None)  # A stream that has run to its end closes its workers gently.

    def _derive(self, given: Any, consulted: list[str]) -> Reply | Failure:
        if self._mode == "off":
            consulted.append("decider")
            with self._pool(None) as pool:
                return pool.derive(given, self._settings.config)
        envelope = self._current_envelope(consulted)
        with self._pool(envelope) as pool:
            strict = self._mode == "strict"
            return Inspection(self.lane, self._settings, strict, envelope, pool, given, consulted).derive()

    def _current_envelope(self, consulted: list[str]) -> VerifiedEnvelope:
        consulted.append("envelope")
        with self._lock:
            if not (self._envelope and self._envelope.is_current):
                self._envelope = None
                try:
                    self._envelope = VerifiedEnvelope(self.lane)
                except Refusal as refusal:
                    if refusal.reason == "no_envelope":
                        consulted.pop()
                    raise
            return self._envelope

    @contextlib.contextmanager
    def _pool(self, envelope: VerifiedEnvelope | None) -> Iterator[DeciderPool]:
        """An idle set of workers. They are restarted when the pin or the code changes."""
        pool = None
        while pool is None:
            try:
                started_in, pool = self._idle.pop()
            except IndexError:
                started_in, pool = envelope, DeciderPool(self.lane)
            if started_in is not envelope:
                _discard(pool)
                pool = None
        try:
            yield pool
        except Refusal as refusal:
            # Workers that disagree, or that hold other code, would spoil the calls that follow.
            if refusal.reason in ("code_changed", "not_reproduced", "differs_from_audit"):
                _discard(pool)
            else:
                self._idle.append((envelope, pool))
            raise
        except BaseException:
            _discard(pool)
            raise
        self._idle.append((envelope, pool))


def _response(pending: PendingResponse, reply: Reply | Failure, consulted: list[str]) -> Response:
    if isinstance(reply, Failure):
        return pending.failed(consulted, reply.message)
    return pending.decided(reply, consulted)


def _discard(pool: DeciderPool) -> None:
    with contextlib.suppress(SealaneError):
        pool.close()
