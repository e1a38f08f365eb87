"""The client of an endpoint: concurrent requests at a limited rate, with bounded retries and an early stop."""

import asyncio
import contextlib
import itertools
import logging
import queue
import random
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from typing import Any

import httpx
import msgspec

from sealane import __version__
from sealane.base.errors import InputError
from sealane.base.text import plural
from sealane.deciders.recording import Entry
from sealane.deciders.remote.endpoint import Endpoint
from sealane.deciders.remote.faults import Fault, fault_in_body, fault_of_error, fault_of_status
from sealane.deciders.remote.transport import Transport
from sealane.deciders.templates import Unfillable
from sealane.model.replies import Failure

FIRST_BACKOFF = 0.5
LONGEST_BACKOFF = 30
LONGEST_RETRY_AFTER = 120
MOST_QUEUED_TRIES = 20
CONNECT_SECONDS = 10
# Requests that start together stay together, and then each waits for the handling of all the others.
STAGGER_SECONDS = 0.002
# This many failed cases in a row mean a dead endpoint. One that has answered before gets more patience.
STREAK_AT_START, STREAK_LATER = 10, 50
# They log URLs, headers and bodies, where secrets and sealed cases are.
_TALKATIVE_LOGGERS = ("httpx", "httpcore.http11", "httpcore.proxy", "openai._base_client")


class Client:
    """Makes one endpoint's requests. Its event loop has its own thread, so that the caller may have a loop too."""

    def __init__(self, endpoint: Endpoint, jobs: int | None, usage: Counter[str], *, secret: bool) -> None:
        self._endpoint, self._secret, self._usage = endpoint, secret, usage
        limits = endpoint.limits
        self._pace = Pace(limits.concurrency, jobs, limits.requests_per_second)
        self._timeout = endpoint.timeout
        transport = Transport(endpoint.address, min(CONNECT_SECONDS, 0.9 * self._timeout))
        self._client = httpx.AsyncClient(
            transport=transport,
            trust_env=False,
            timeout=None,
            headers={"User-Agent": f"sealane/{__version__}"},
        )
        endpoint.connect(self._client)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        for logger in map(logging.getLogger, _TALKATIVE_LOGGERS):
            logger.addFilter(self._is_from_elsewhere)

    def _is_from_elsewhere(self, record: logging.LogRecord) -> bool:
        return threading.current_thread() is not self._thread

    def ask(self, inputs: Sequence[Any], config: dict[str, Any]) -> Iterator[tuple[int, Entry | Failure]]:
        """Each input's position and result, as they come.

        A request starts only once an earlier result has been taken, so a kill loses only those in flight.
        """
        finished: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()
        flying: dict[Future[Any], int] = {}
        waiting = iter(range(len(inputs)))
        # Faults are held back until the endpoint answers again. If it is dead, a resumed run asks them anew.
        streak: list[tuple[int, Failure]] = []
        # Before any answer, a 403 may be about the credential or about one input. Other inputs tell which.
        forbidden: list[Fault] = []
        try:
            for left in reversed(range(len(inputs))):
                window = 1 if forbidden and not self._pace.answered else self._pace.window
                for position in itertools.islice(waiting, max(window - len(flying), 0)):
                    delay = STAGGER_SECONDS * position if left == len(inputs) - 1 else 0
                    call = self._call({"input": inputs[position], "config": config}, delay)
                    future = asyncio.run_coroutine_threadsafe(call, self._loop)
                    flying[future] = position
                    future.add_done_callback(finished.put)
                future = finished.get()
                position, result = flying.pop(future), future.result()
                if isinstance(result, Fault):
                    forbidden += [result] if result.status == 403 else []
                    if len(forbidden) > 1 and not (flying or self._pace.answered):
                        raise self._refused(forbidden[0])
                    streak.append((position, Failure(result.describe(secret=self._secret))))
                    is_long = len(streak) >= (STREAK_LATER if self._pace.answered else STREAK_AT_START)
                    if is_long and left > len(flying):
                        raise self._stopped(f"failed {len(streak)} cases in a row, the last with", result)
                else:
                    yield position, result
                    yield from streak
                    streak.clear()
            yield from streak
        finally:
            for future in flying:
                future.cancel()

    async def _call(self, values: dict[str, Any], delay: float) -> Any:
        """An entry, a Failure of this case alone, or the Fault that outlasted the retries."""
        await asyncio.sleep(delay)
        pace, retries = self._pace, self._endpoint.limits.retries
        answered_at_start, retried, queued = pace.answered, 0, 0
        answered, throttled = pace.answered, pace.throttled
        while True:
            await pace.wait_for_turn()
            try:
                outcome = await self._try(values)
            except (Unfillable, httpx.InvalidURL, UnicodeError) as error:
                return self._failure(f"the request could not be made: {error}")
            self._usage["requests"] += 1
            if not isinstance(outcome, Fault):
                pace.note_answer()
                return outcome
            if outcome.is_flagged:
                return Failure(outcome.summary)
            self._stop_if_hopeless(outcome)
            # While the server answers some cases and turns others away too, this one is only in a queue.
            is_queued = outcome.status == 429 and pace.answered > answered and pace.throttled > throttled
            if outcome.status == 429:
                pace.note_throttling()
            answered, throttled = pace.answered, pace.throttled
            pace.pause(outcome.retry_after or 0)
            if is_queued and retries and queued < MOST_QUEUED_TRIES:
                queued += 1
            elif outcome.may_pass and retried < retries:
                retried += 1
            elif outcome.is_unreachable and pace.answered == answered_at_start:
                raise self._stopped(
                    "cannot be reached:", outcome, "Start the server, or correct the address."
                )
            else:
                return outcome
            if outcome.retry_after is None:
                await asyncio.sleep(
                    min(FIRST_BACKOFF * 2 ** (retried - 1), LONGEST_BACKOFF) * random.uniform(0.5, 1)
                )

    async def _try(self, values: dict[str, Any]) -> Entry | Failure | Fault:
        credentials, started = self._endpoint.credentials, time.monotonic()
        try:
            async with asyncio.timeout(self._timeout):
                response = await self._endpoint.send(values)
        except TimeoutError:
            return Fault(f"timed out: no whole reply came in {self._timeout:g} s", may_pass=True)
        except (httpx.HTTPError, OSError) as error:
            return fault_of_error(error, credentials)
        if not response.is_success:
            return fault_of_status(response, credentials)
        return self._outcome(response, round(time.monotonic() - started, 4))

    def _outcome(self, response: httpx.Response, seconds: float) -> Entry | Failure | Fault:
        endpoint = self._endpoint
        document = endpoint.document(response)
        if isinstance(document, Failure):
            return self._failure(document.message)
        self._usage.update(endpoint.tokens(document))
        if (fault := fault_in_body(document, response)) and not endpoint.expects(document, fault.status):
            return fault
        entry = endpoint.entry(document)
        if isinstance(entry, Failure):
            return self._failure(entry.message)
        # Reading may open JSON inside a string, and a replay has no credential to look for there.
        if (
            endpoint.credentials.variables
            and endpoint.credentials.redact(read := endpoint.read(entry)) != read
        ):
            return self._failure("the reply holds a credential in a form that cannot be redacted")
        return msgspec.structs.replace(entry, seconds=seconds)

    def _stop_if_hopeless(self, fault: Fault) -> None:
        status = fault.status or 0
        if status in (401, 407):
            raise self._refused(fault)
        if fault.is_unpaid:
            raise self._stopped("has no credit or quota left:", fault, "Check the account, then run again.")
        # A service may redirect one input. At the start it means the lane.
        if 300 <= status < 400 and not self._pace.answered:
            raise self._stopped("redirects, and that is not followed:", fault, "Write the final address.")
        if status in self._endpoint.fatal_statuses:
            raise self._stopped("answered", fault, "Check the address, the model and the account.")
        if (fault.retry_after or 0) > LONGEST_RETRY_AFTER:
            wait = plural(round(fault.retry_after or 0), "second")
            raise self._stopped(
                f"asks for a wait of {wait}:", fault, "Go on later with `sealane run --resume`."
            )

    def _refused(self, fault: Fault) -> InputError:
        return self._stopped("refused the credential:", fault, self._endpoint.credential_advice())

    def _stopped(self, what: str, fault: Fault, advice: str = "") -> InputError:
        endpoint, why = self._endpoint, fault.describe(secret=self._secret).rstrip(".")
        return InputError(
            f"lane {endpoint.lane.name} stopped. {endpoint.address} {what} {why}. {advice}".strip()
        )

    def _failure(self, message: str) -> Failure:
        return self._endpoint.failure(message, secret=self._secret)

    def close(self) -> None:
        with contextlib.suppress(TimeoutError):
            asyncio.run_coroutine_threadsafe(self._hang_up(), self._loop).result(CONNECT_SECONDS)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        for logger in map(logging.getLogger, _TALKATIVE_LOGGERS):
            logger.removeFilter(self._is_from_elsewhere)

    async def _hang_up(self) -> None:
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)
        await self._client.aclose()
        await self._loop.shutdown_asyncgens()


DEFAULT_CONCURRENCY = 8


class Pace:
    """How fast an endpoint is asked: the lane's limits, and slower while the server pushes back."""

    def __init__(self, concurrency: int | None, jobs: int | None, per_second: float | None) -> None:
        self._most = min(filter(None, (concurrency, jobs)), default=DEFAULT_CONCURRENCY)
        self._window = float(self._most)
        self._interval = 1 / per_second if per_second else 0
        self._not_before = 0.0
        self.answered = 0
        self.throttled = 0

    @property
    def window(self) -> int:
        """How many cases may be in flight now."""
        return int(self._window)

    async def wait_for_turn(self) -> None:
        while (wait := self._not_before - time.monotonic()) > 0:
            await asyncio.sleep(wait)
        self._not_before = time.monotonic() + self._interval

    def note_answer(self) -> None:
        self.answered += 1
        self._window = min(self._window + 0.25, self._most)

    def note_throttling(self) -> None:
        """Fewer new cases start, so that those which were turned away get through first."""
        self.throttled += 1
        self._window = max(self._window - 1, 1)

    def pause(self, seconds: float) -> None:
        """A server's limit is on the whole client, so every request waits."""
        self._not_before = max(self._not_before, time.monotonic() + seconds)
