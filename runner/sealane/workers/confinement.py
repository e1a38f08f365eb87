"""Keeping a worker away from gold and keys, with Landlock where the kernel has it."""

import contextlib
import functools
import os
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from sealane.base.errors import SealaneError
from sealane.base.keys import key_files
from sealane.workers.sandbox import Sandbox

T = TypeVar("T")

# CAP_DAC_READ_SEARCH, CAP_SYS_RAWIO, CAP_SYS_PTRACE, CAP_SYS_ADMIN and CAP_PERFMON. With them, a worker that runs
# as root could read the key from the runner's entry in /proc.
_PRYING_CAPABILITIES = (2, 17, 19, 21, 38)


@functools.cache
def landlock_version() -> int:
    """0 where there is no Landlock."""
    if sys.platform != "linux":
        return 0
    try:
        from landlock import landlock_abi_version

        return int(landlock_abi_version())
    except (ImportError, OSError):
        return 0


def start_confined(start: Callable[[], T], sandbox: Sandbox, scratch: Path) -> T:
    """Call `start` in a thread that is confined, so that the process which it starts is confined from birth.

    Landlock binds one thread and its children. This works for a program in any language, and spares the runner.
    """
    if not landlock_version():
        return start()
    outcome: list[T | BaseException] = []

    def confine_and_start() -> None:
        try:
            try:
                _confine_this_thread(sandbox, scratch)
            except OSError as error:
                raise SealaneError(f"Landlock is present but could not confine a worker: {error}") from None
            outcome.append(start())
        except BaseException as error:
            outcome.append(error)

    thread = threading.Thread(target=confine_and_start)
    thread.start()
    thread.join()
    if isinstance(outcome[0], BaseException):
        raise outcome[0]
    return outcome[0]


def _confine_this_thread(sandbox: Sandbox, scratch: Path) -> None:
    from landlock import FSAccess, Ruleset

    reading = FSAccess.READ_FILE
    # Any ruleset forbids moves between folders unless it handles and grants them.
    moving = FSAccess.all() & FSAccess.REFER
    writing = FSAccess.all() & ~(reading | FSAccess.READ_DIR | FSAccess.EXECUTE | FSAccess.IOCTL_DEV)
    handled = reading | (writing if sandbox.secret else moving)
    ruleset = Ruleset(handled)

    def allow(path: Path, rights: int) -> None:
        rights &= handled if path.is_dir() else handled & FSAccess.all_file()
        if rights:
            with contextlib.suppress(FileNotFoundError, PermissionError):
                ruleset.allow(path, rules=rights)

    try:
        for path in _all_but(Path("/"), _hidden(sandbox)):
            allow(path, reading)
        if not sandbox.secret:
            allow(Path("/"), moving)
        allow(scratch, reading | writing)
        for path in (Path(os.devnull), *sandbox.write):
            allow(path, writing)
        ruleset.apply()
    finally:
        os.close(ruleset._fd)
    _drop_capabilities()


def _hidden(sandbox: Sandbox) -> set[Path]:
    """A grant opens a hidden path only by naming it or something inside it, and never opens the key."""
    hidden = {path.resolve() for path in sandbox.hidden if path.exists()}
    for grant in (path.resolve() for path in (*sandbox.read, *sandbox.write)):
        for path in [path for path in hidden if grant.is_relative_to(path)]:
            hidden.remove(path)
            hidden.update(_all_but(path, {grant}))
    return hidden | set(key_files())


def _all_but(folder: Path, excluded: set[Path]) -> Iterator[Path]:
    """Landlock can only allow, so a path is left out by allowing everything beside it and beside its parents."""
    names = set(map(str, excluded))
    parents = {str(parent) for path in excluded for parent in path.parents}

    def walk(path: str) -> Iterator[Path]:
        if path in names:
            return
        if path not in parents:
            yield Path(path)
            return
        with contextlib.suppress(OSError), os.scandir(path) as entries:
            # A rule on a link would apply to its target, which may be hidden.
            for entry in [entry for entry in entries if not entry.is_symlink()]:
                yield from walk(entry.path)

    return walk(str(folder))


def _drop_capabilities() -> None:
    """Landlock sets no_new_privs, so what this thread drops is not regained when its child starts a program."""
    import ctypes

    libc = ctypes.CDLL(None, use_errno=True)
    header = (ctypes.c_uint32 * 2)(0x20080522, 0)  # version 3, this thread
    sets = (ctypes.c_uint32 * 6)()  # effective, permitted and inheritable, for the low and the high 32 bits
    if libc.capget(header, sets) == 0:
        for capability in _PRYING_CAPABILITIES:
            for kind in range(3):
                sets[capability // 32 * 3 + kind] &= ~(1 << capability % 32)
        if libc.capset(header, sets) == 0:
            return
    raise OSError(ctypes.get_errno(), "cannot drop capabilities")
