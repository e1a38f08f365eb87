"""Seeing which files are opened, by any program in any language, through Linux's inotify."""

import errno
import os
import select
import struct
import sys
import threading
from collections import defaultdict
from collections.abc import Iterable

from sealane.source.repository import source_of
from sealane.workers.kernel import call

_ACCESS, _MODIFY, _OPEN, _OVERFLOW, _IS_FOLDER = 0x1, 0x2, 0x20, 0x4000, 0x40000000
_EVENT = struct.Struct("iIII")  # watch, mask, cookie, and the length of the name that follows


class Monitor:
    """Watches some folders, not those inside them, and some files, until it is closed.

    It cannot tell who opened a file, so it errs toward too many. `is_complete` is False if it may have missed one.
    """

    def __init__(self, paths: Iterable[str]) -> None:
        self.is_complete = False
        self._descriptor = -1
        self._names: dict[int, list[str]] = defaultdict(list)
        self._masks: dict[tuple[int, bytes], int] = defaultdict(int)
        self._news: set[tuple[int, bytes]] = set()
        self._lock = threading.Lock()
        if sys.platform != "linux":
            return
        try:
            self._descriptor = call("inotify_init1", os.O_NONBLOCK | os.O_CLOEXEC)
        except OSError:
            return
        self.is_complete = True
        for path in paths:
            try:
                watch = call(
                    "inotify_add_watch", self._descriptor, os.fsencode(path), _ACCESS | _MODIFY | _OPEN
                )
                self._names[watch].append(path)
            except OSError as error:
                self.is_complete &= error.errno in (errno.ENOENT, errno.EACCES)
        self._stop = os.pipe()
        # The kernel's queue is short, so it is emptied as the run goes.
        self._reader = threading.Thread(target=self._read_until_closed, daemon=True)
        self._reader.start()

    def news(self) -> dict[str, bool]:
        """Each file that was opened or written since the last call, and whether it may have been read."""
        with self._lock:
            self._read()
            news, self._news = self._news, set()
            return {
                source_of(f"{path}/{os.fsdecode(name)}" if name else path): bool(
                    mask & _ACCESS or not mask & _MODIFY
                )
                for watch, name in news
                for mask in [self._masks[watch, name]]
                for path in self._names[watch]
            }

    def close(self) -> None:
        if self._descriptor >= 0:
            os.write(self._stop[1], b".")
            self._reader.join()
            for descriptor in (self._descriptor, *self._stop):
                os.close(descriptor)
            self._descriptor = -1

    def _read_until_closed(self) -> None:
        events, stop = select.poll(), select.poll()
        for poll, descriptor in ((events, self._descriptor), (events, self._stop[0]), (stop, self._stop[0])):
            poll.register(descriptor, select.POLLIN)
        while events.poll() and not stop.poll(5):  # The pause lets the kernel merge repeated events.
            with self._lock:
                self._read()

    def _read(self) -> None:
        while self._descriptor >= 0:
            try:
                data, at = os.read(self._descriptor, 2**20), 0
            except BlockingIOError:
                return
            while at < len(data):
                watch, mask, _, length = _EVENT.unpack_from(data, at)
                at += _EVENT.size + length
                key = (watch, data[at - length : at].rstrip(b"\0"))
                if mask & _OVERFLOW:
                    self.is_complete = False
                elif not mask & _IS_FOLDER and mask & ~self._masks[key] & (_ACCESS | _MODIFY | _OPEN):
                    self._masks[key] |= mask
                    self._news.add(key)
            if len(data) < 2**19:
                return
