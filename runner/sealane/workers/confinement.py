"""Keeping a worker away from gold and keys, with Landlock where the kernel has it."""

import contextlib
import functools
import os
import stat
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from sealane.base.errors import InputError, SealaneError
from sealane.base.keys import key_files
from sealane.workers.kernel import NETWORK_VERSION, Access, Ruleset, ask_landlock_version, drop_capabilities
from sealane.workers.mounts import SHARED_MEMORY, can_mount, mount_private
from sealane.workers.sandbox import Sandbox

T = TypeVar("T")

# CAP_DAC_READ_SEARCH, CAP_SYS_RAWIO, CAP_SYS_PTRACE, CAP_SYS_ADMIN and CAP_PERFMON. With them, a worker that runs
# as root could read the key from the runner's entry in /proc.
_PRYING_CAPABILITIES = (2, 17, 19, 21, 38)
# Drivers are opened for writing. What a process leaves with them goes when it ends.
_ACCELERATORS = ("nvidia*", "nvidia-caps/*", "dri/render*", "kfd", "accel*", "accel/*", "dxg", "neuron*")


@functools.cache
def landlock_version() -> int:
    """0 where there is no Landlock."""
    if sys.platform != "linux":
        return 0
    try:
        return ask_landlock_version()
    except OSError:
        return 0


def start_confined(start: Callable[..., T], sandbox: Sandbox, scratch: Path) -> T:
    """Call `start`, which takes the keywords of `Popen`, so that its process is confined from birth.

    This works for a program in any language, and spares the runner.
    """
    if not sandbox.network and landlock_version() < NETWORK_VERSION:
        raise InputError(
            "the lane sets `network = false`, and this system cannot deny TCP. That needs Landlock on Linux 6.7 "
            "or later."
        )
    if not landlock_version():
        return start()
    hidden, readable = sandbox.listings.of(sandbox, functools.partial(_hidden_and_readable, sandbox))
    with contextlib.ExitStack() as cleanup:
        with _explained():
            ruleset = cleanup.enter_context(contextlib.closing(_ruleset(sandbox, readable, scratch)))
        if not sandbox.is_read_only:
            return _start_in_thread(start, ruleset)
        grants = [path.resolve() for path in (*sandbox.read, *sandbox.write)]
        may_mount = can_mount()

        def confine_child() -> None:
            needed = [Path.cwd(), *grants]
            if may_mount and not any(path.is_relative_to(SHARED_MEMORY) for path in needed):
                mounted = mount_private(scratch, [*map(Path, hidden), *map(Path.resolve, sandbox.write)])
                ruleset.allow(mounted, Access.READ_FILE | _writing())
            # CUDA names its threads.
            ruleset.allow(["/proc/self/task"], Access.WRITE_FILE | Access.TRUNCATE)
            _apply(ruleset)

        try:
            return start(preexec_fn=confine_child)
        except subprocess.SubprocessError:
            raise SealaneError("Landlock is present but could not confine a sealed worker.") from None


def _start_in_thread(start: Callable[..., T], ruleset: Ruleset) -> T:
    """Landlock binds one thread and its children. This is quicker than to run our code in a fork."""
    outcome: list[T | BaseException] = []

    def confine_and_start() -> None:
        try:
            with _explained():
                _apply(ruleset)
            outcome.append(start())
        except BaseException as error:
            outcome.append(error)

    thread = threading.Thread(target=confine_and_start)
    thread.start()
    thread.join()
    if isinstance(outcome[0], BaseException):
        raise outcome[0]
    return outcome[0]


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SealaneError(f"Landlock is present but could not confine a worker: {error}") from None


def _apply(ruleset: Ruleset) -> None:
    ruleset.apply()
    drop_capabilities(_PRYING_CAPABILITIES)


def _writing() -> Access:
    later = (Access.REFER, Access.TRUNCATE)[: landlock_version() - 1]
    return Access(Access.WRITE_FILE + Access.MAKE_AND_REMOVE + sum(later))


def _ruleset(sandbox: Sandbox, readable: list[str], scratch: Path) -> Ruleset:
    reading, writing = Access.READ_FILE, _writing()
    # Any ruleset forbids moves between folders unless it handles and grants them.
    moving = writing & Access.REFER
    ruleset = Ruleset(reading | (writing if sandbox.is_read_only else moving), network=sandbox.network)
    ruleset.allow(readable, reading)
    ruleset.allow([scratch], reading | writing)
    if sandbox.is_read_only:
        ruleset.allow([os.devnull, *accelerators(), *sandbox.write], writing)
    else:
        ruleset.allow(["/"], moving)
    return ruleset


def accelerators(devices: Path = Path("/dev")) -> list[Path]:
    """Devices alone. A folder would also let a worker make files in it."""
    return [path for pattern in _ACCELERATORS for path in devices.glob(pattern) if path.is_char_device()]


def _hidden_and_readable(sandbox: Sandbox) -> tuple[set[str], list[str]]:
    """A grant opens a hidden path only by naming it or something inside it, and never opens the key."""

    @functools.cache  # Most of the paths share their parents.
    def real(path: str) -> str:
        parent, _, name = path.rpartition("/")
        if not parent or name in ("", ".", "..") or stat.S_ISLNK(os.lstat(path).st_mode):
            return os.path.realpath(path, strict=True)
        return f"{real(parent).rstrip('/')}/{name}"

    hidden = set()
    for path in sandbox.hidden:
        with contextlib.suppress(OSError):
            hidden.add(real(path))
    for grant in map(os.path.realpath, (*sandbox.read, *sandbox.write)):
        for path in [path for path in hidden if f"{grant}/".startswith(f"{path}/")]:
            hidden.remove(path)
            hidden.update(_all_but(path, {grant}))
    hidden.update(map(str, key_files()))
    return hidden, list(_all_but("/", hidden))


def _all_but(folder: str, excluded: set[str]) -> Iterator[str]:
    """Landlock can only allow, so a path is left out by allowing everything beside it and beside its parents."""
    parents = {"/"} if excluded else set()
    for path in excluded:
        while (path := path.rpartition("/")[0]) and path not in parents:
            parents.add(path)
    waiting = [folder]
    while waiting:
        if (path := waiting.pop()) in excluded:
            continue
        if path not in parents:
            yield path
            continue
        with contextlib.suppress(OSError), os.scandir(path) as entries:
            # A rule on a link would apply to its target, which may be hidden.
            waiting += [entry.path for entry in entries if not entry.is_symlink()]
