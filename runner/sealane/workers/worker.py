"""The runner's side of the conversation with one worker."""

import dataclasses
import json
import os
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

from sealane.base import canonical
from sealane.base.errors import InputError
from sealane.base.text import brief
from sealane.model.replies import Failure, FailureKind
from sealane.workers.hints import hint
from sealane.workers.launch import Launch, Loaded
from sealane.workers.process import Process

# Loading may mean a large model, so it has a limit of its own.
LOAD_SECONDS = 120
MAX_REPLY_BYTES = 64 * 2**20

_decoder, _encoder = msgspec.json.Decoder(), msgspec.json.Encoder()


class Again(NamedTuple):
    """In place of a result: the item failed beside others, so it must be sent by itself."""

    cause: str  # empty for a decline


class Placed(NamedTuple):
    """A result of a worker whose calls overlap, and which therefore replies in any order."""

    position: int
    seconds: float
    result: Any


class Worker:
    """One worker. Of the items that it was last `assigned`, `pending` holds the positions not yet answered."""

    def __init__(self, launch: Launch, loaded: Loaded) -> None:
        self.launch = launch
        self.process = Process(launch)
        self.assigned = range(0)
        self.pending: Sequence[int] = range(0)
        self.ready = launch.speaks_lines
        self.fault: Failure | None = None
        self.last_heard = self.born = time.monotonic()
        self.unsent = memoryview(b"")
        self._loaded = loaded
        self._partial = bytearray()
        self._has_replied = False
        self._hints: dict[tuple[str, str], str] = {}
        if not launch.speaks_lines:
            path = [str(folder) for folder in launch.path or (launch.folder,)]
            start = {"target": launch.target, "mode": launch.mode, "path": path, "timeout": launch.timeout}
            # A folder's name need not be Unicode, which only the standard encoder can carry.
            self._send(msgspec.Raw(json.dumps(start | {"calling": dataclasses.asdict(launch.calling)})))

    def assign(self, positions: range, items: list[Any], keywords: dict[str, Any]) -> None:
        self.assigned = self.pending = positions
        self.last_heard = time.monotonic()
        if not self.launch.speaks_lines:
            self._send([keywords, items])
        elif self.launch.mode == "arguments":
            (given,), fields = items[0]
            self._send({**fields, "input": given})
        else:
            self._send({"input": items[0], "config": keywords} if keywords else {"input": items[0]})

    def _send(self, message: Any) -> None:
        data = bytearray(self.unsent)
        _encoder.encode_into(message, data, -1)  # `encode` crashes the process when memory runs out.
        data += b"\n"
        self.unsent = memoryview(data)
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
            # Another program has only its words.
            clue = "denied" if "Permission denied" in cause else self._if_first("first reply")
            self.fault = self._failure(cause, clue, site=cause.partition(".")[0], kind="crash")
            return []
        self._partial += data
        if b"\n" not in data:
            if len(self._partial) > MAX_REPLY_BYTES:
                self.fault = Failure(f"the reply is longer than {MAX_REPLY_BYTES // 2**20} MiB")
            elif time.monotonic() > self.deadline:
                self._check_silence()
            return []
        # The buffer is cut where it lies, since a copy of a long reply may not fit in memory.
        lines, end = self._partial, self._partial.rindex(b"\n")
        self._partial = lines[end + 1 :]
        del lines[end:]
        results = self._command_results(lines) if self.launch.speaks_lines else self._results(lines)
        if self.launch.speaks_lines and not self.pending and (results or self.fault):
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
            if self.launch.speaks_lines and not self._has_replied:
                why += ". Start-up counts toward the first case's time, and each reply line must be flushed"
            clue = "first reply" if self.launch.speaks_lines else "first call"
            self.fault = self._failure(why, self._if_first(clue) if self.ready else "", kind="timeout")
        elif self.process.has_exited():
            # Its children may hold the pipe open. Ending them lets the next read see the end of it.
            self.process.kill()

    def _results(self, lines: bytearray) -> list[Any]:
        if not self.launch.calling.overlaps and not lines.startswith(b"!") and b"\n!" not in lines:
            try:
                return _decoder.decode_lines(lines)
            except ValueError:
                pass  # Line by line, the fault falls on the right item.
        results: list[Any] = []
        for line in lines.split(b"\n"):
            try:
                results += self._placed(line) if line.startswith(b"@") else self._line(line)
            except (ValueError, TypeError, IndexError):
                self.fault = Failure("the reply is not JSON that can be read back")
                break
        return results

    def _line(self, line: bytearray) -> list[Any]:
        return self._message(*json.loads(line[1:])) if line.startswith(b"!") else [_decoder.decode(line)]

    def _placed(self, line: bytearray) -> list[Placed]:
        offset, seconds, rest = line[1:].split(b" ", 2)
        return [Placed(self.assigned[int(offset)], float(seconds), result) for result in self._line(rest)]

    def _message(self, kind: str, content: Any) -> list[Failure | Again]:
        if kind == "loaded":
            if not content[0].startswith(self.process.scratch):  # Libraries generate modules there.
                self._loaded.setdefault(content[0], content[1])
        elif kind == "ready":
            self.ready, self.last_heard = True, time.monotonic()
        elif kind == "unloadable" and not self.ready:
            message, clue, subject, _ = content
            self.fault = self._failure(message, "" if clue == "raised" else clue, subject)
        elif kind == "again":
            return [Again(content and self.explained(Failure(content)).message)]
        else:
            return [self.explained(self._failure(*content))]
        return []

    def _if_first(self, clue: str) -> str:
        return "" if self._has_replied else clue

    def _failure(
        self, message: str, clue: str, subject: str = "", site: str = "", kind: FailureKind = "error"
    ) -> Failure:
        if (clue, subject) not in self._hints:
            self._hints[clue, subject] = hint(self.launch, clue, subject)
        return Failure(f"{message}\n{self._hints[clue, subject]}".removesuffix("\n"), kind, site)

    def _command_results(self, lines: bytearray) -> list[Any]:
        results = []
        for line in filter(bytes.strip, bytes(lines).split(b"\n")):
            try:
                value = canonical.loads(line)
            except ValueError:
                text = brief(line.decode(errors="replace"))
                why = f"it wrote {text}, which is not JSON. Send logs to standard error"
                self.fault = self._failure(why, self._if_first("first reply"))
                return []
            results.append({"answer": value} if self.launch.calling.returns == "value" else value)
        return results

    def explained(self, failure: Failure) -> Failure:
        """The failure as the user may see it."""
        return Failure("withheld, since the case is sealed") if self.launch.sandbox.secret else failure

    def finish(self) -> None:
        # If a command's replies have slipped, its last one may take as long as any case.
        self.process.hang_up(self.launch.timeout if self.launch.speaks_lines else 0.5)
        if self.launch.speaks_lines:
            self.receive()  # Nothing is due, so any line now is one too many.
