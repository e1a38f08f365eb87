"""The runner's side of the conversation with one worker."""

import json
import os
import time
from typing import Any

import msgspec

from sealane.base import canonical
from sealane.base.errors import InputError
from sealane.base.text import brief
from sealane.model.replies import Failure
from sealane.workers.hints import hint
from sealane.workers.launch import Launch, Loaded
from sealane.workers.process import Process

# Loading may mean a large model, so it has a limit of its own.
LOAD_SECONDS = 120
MAX_REPLY_BYTES = 64 * 2**20

_decoder = msgspec.json.Decoder()


class Worker:
    """One worker. `pending` holds the positions of the items that it was sent and has not answered."""

    def __init__(self, launch: Launch, loaded: Loaded) -> None:
        self.launch = launch
        self.process = Process(launch)
        self.pending = range(0)
        self.ready = launch.is_command
        self.fault: Failure | None = None
        self.last_heard = self.born = time.monotonic()
        self.unsent = memoryview(b"")
        self._loaded = loaded
        self._partial = bytearray()
        self._has_replied = False
        self._hints: dict[tuple[str, str], str] = {}
        if not launch.is_command:
            path = [str(folder) for folder in launch.path or (launch.folder,)]
            # A folder's name need not be Unicode, which only the standard encoder can carry.
            self._send(msgspec.Raw(json.dumps({"target": launch.target, "mode": launch.mode, "path": path})))

    def assign(self, positions: range, items: list[Any], keywords: dict[str, Any]) -> None:
        self.pending = positions
        self.last_heard = time.monotonic()
        if not self.launch.is_command:
            self._send([keywords, items])
        elif self.launch.mode == "arguments":
            (given,), fields = items[0]
            self._send({**fields, "input": given})
        else:
            self._send({"input": items[0], "config": keywords} if keywords else {"input": items[0]})

    def _send(self, message: Any) -> None:
        self.unsent = memoryview(bytes(self.unsent) + msgspec.json.encode(message) + b"\n")
        self.flush()

    def flush(self) -> None:
        try:
            self.unsent = self.unsent[os.write(self.process.requests, self.unsent) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self.unsent = memoryview(b"")  # Its exit shows on the other pipe.

    @property
    def deadline(self) -> float:
        limit = self.launch.timeout if self.ready else max(LOAD_SECONDS, self.launch.timeout)
        return self.last_heard + limit

    def receive(self) -> list[Any]:
        """The results that have arrived. Sets `fault` when the worker can no longer be used."""
        try:
            data = os.read(self.process.replies, 2**20)
        except BlockingIOError:
            self._check_silence()
            return []
        if not data:
            cause = self.process.explain_exit()
            clue = "denied" if "Permission denied" in cause else ""  # Another program has only its words.
            self.fault = Failure(self._failure(cause, clue, "").message, "crash")
            return []
        self._partial += data
        if b"\n" not in data:
            if len(self._partial) > MAX_REPLY_BYTES:
                self.fault = Failure(f"the reply is longer than {MAX_REPLY_BYTES // 2**20} MiB")
            elif time.monotonic() > self.deadline:
                self._check_silence()
            return []
        lines, _, self._partial = self._partial.rpartition(b"\n")
        results = (
            self._command_results(bytes(lines)) if self.launch.is_command else self._results(bytes(lines))
        )
        if self.launch.is_command and not self.pending and (results or self.fault):
            # A command's replies carry no ids, so a line left over means that they may have slipped by one.
            raise InputError(
                f"{self.launch} wrote more lines than it was sent inputs, so its replies cannot be matched "
                "to cases. Write one line for each input, and send logs to standard error."
            )
        if len(results) > len(self.pending):
            self.fault = Failure("it wrote more than one reply line for one input")
            return []
        if results:
            self.last_heard, self._has_replied = time.monotonic(), True
        elif not self.fault and time.monotonic() > self.deadline:
            self._check_silence()
        return results

    def _check_silence(self) -> None:
        now = time.monotonic()
        if now > self.deadline:
            why = f"timed out after {self.deadline - self.last_heard:g} seconds"
            if self.launch.is_command and not self._has_replied:
                why += ". Start-up counts toward the first case's time, and each reply line must be flushed"
            self.fault = Failure(why, "timeout")
        elif self.process.has_exited():
            # Its children may hold the pipe open. Ending them lets the next read see the end of it.
            self.process.kill()

    def _results(self, lines: bytes) -> list[Any]:
        if not lines.startswith(b"!") and b"\n!" not in lines:
            try:
                return _decoder.decode_lines(lines)
            except ValueError:
                pass  # Line by line, the fault falls on the right item.
        results: list[Any] = []
        for line in lines.split(b"\n"):
            try:
                if line.startswith(b"!"):
                    results.extend(self._message(*json.loads(line[1:])))
                else:
                    results.append(_decoder.decode(line))
            except (ValueError, TypeError):
                self.fault = Failure("the reply is not JSON that can be read back")
                break
        return results

    def _message(self, kind: str, content: Any) -> list[Failure]:
        if kind == "loaded":
            if not content[0].startswith(self.process.scratch):  # Libraries generate modules there.
                self._loaded.setdefault(content[0], content[1])
        elif kind == "ready":
            self.ready, self.last_heard = True, time.monotonic()
        elif kind == "unloadable" and not self.ready:
            self.fault = self._failure(*content)
        else:
            return [self.explained(self._failure(*content))]
        return []

    def _failure(self, message: str, clue: str, subject: str) -> Failure:
        if (clue, subject) not in self._hints:
            self._hints[clue, subject] = hint(self.launch, clue, subject)
        return Failure(f"{message}\n{self._hints[clue, subject]}".removesuffix("\n"))

    def _command_results(self, lines: bytes) -> list[Any]:
        results = []
        for line in filter(bytes.strip, lines.split(b"\n")):
            try:
                results.append(canonical.loads(line))
            except ValueError:
                text = brief(line.decode(errors="replace"))
                self.fault = Failure(f"it wrote {text}, which is not JSON. Send logs to standard error")
                return []
        return results

    def explained(self, failure: Failure) -> Failure:
        """The failure as the user may see it."""
        return Failure("withheld, since the case is sealed") if self.launch.sandbox.secret else failure

    def finish(self) -> None:
        # If a command's replies have slipped, its last one may take as long as any case.
        self.process.hang_up(self.launch.timeout if self.launch.is_command else 0.5)
        if self.launch.is_command:
            self.receive()  # Nothing is due, so any line now is one too many.
