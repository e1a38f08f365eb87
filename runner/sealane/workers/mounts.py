"""Private mounts for a sealed worker: places that libraries must write to, which vanish with the worker.

Locks and process pools need /dev/shm, and model libraries write to their caches even to load a model. To grant
the real ones would let sealed text out.
"""

import contextlib
import functools
import os
import subprocess
from collections.abc import Collection, Iterator
from pathlib import Path

from sealane.base.files import expand_home
from sealane.workers.kernel import call

SHARED_MEMORY = Path("/dev/shm")
_NEW_MOUNTS, _NEW_USERS = 0x20000, 0x10000000
_BIND, _RECURSIVE, _PRIVATE = 1 << 12, 1 << 14, 1 << 18
_CACHE_FOLDERS = ("~/.cache", "~/.keras", "~/.nv", "~/.triton")
_CACHE_VARIABLES = (
    *("XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE", "TRANSFORMERS_CACHE", "SENTENCE_TRANSFORMERS_HOME"),
    *("TORCH_HOME", "KERAS_HOME", "TRITON_CACHE_DIR", "NUMBA_CACHE_DIR", "CUDA_CACHE_PATH"),
)


@functools.cache
def can_mount() -> bool:
    """Containers and some distributions forbid it."""
    try:
        subprocess.run(["/bin/sh", "-c", ":"], env={}, preexec_fn=_isolate, check=True)
    except (subprocess.SubprocessError, OSError):
        return False
    return True


def cache_folders() -> list[Path]:
    """The outermost of the folders where libraries keep models and compiled kernels."""
    named = [*_CACHE_FOLDERS, *filter(None, map(os.environ.get, _CACHE_VARIABLES))]
    found = {path.resolve() for path in map(expand_home, named) if path.is_absolute() and os.path.isdir(path)}  # noqa: PTH112
    return sorted(path for path in found if found.isdisjoint(path.parents))


def mount_private(scratch: Path, untouched: Collection[Path]) -> Iterator[Path]:
    """In a process that is about to become a worker, make the mounts and yield each.

    A cache stays readable, and what is written to it goes to memory. One that holds an `untouched` path is left.
    """
    _isolate(scratch)
    yield SHARED_MEMORY
    for number, cache in enumerate(cache_folders()):
        if any(path.is_relative_to(cache) for path in untouched):
            continue
        with contextlib.suppress(OSError):  # The trial of open cases shows whether it was needed.
            if any(map(os.path.ismount, cache.iterdir())):
                continue  # An overlay would hide what is mounted there.
            upper, work = (SHARED_MEMORY / f".cache-{number}" / name for name in ("upper", "work"))
            upper.mkdir(parents=True)
            work.mkdir()
            lower = f"/proc/self/fd/{os.open(cache, os.O_PATH)}"  # Its name may hold a comma or a colon.
            _mount("overlay", cache, "overlay", 0, f"lowerdir={lower},upperdir={upper},workdir={work}")
            yield cache


def _isolate(scratch: Path | None = None) -> None:
    user, group = os.geteuid(), os.getegid()
    try:
        call("unshare", _NEW_MOUNTS)
    except PermissionError:
        call("unshare", _NEW_MOUNTS | _NEW_USERS)
        maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
        for name, text in maps.items():
            Path("/proc/self", name).write_bytes(text.encode())
    _mount("none", Path("/"), "none", _RECURSIVE | _PRIVATE)
    kept = os.open(scratch or "/", os.O_PATH)
    _mount("tmpfs", SHARED_MEMORY, "tmpfs", 0)
    if scratch and not scratch.exists():
        scratch.mkdir(parents=True)
        _mount(f"/proc/self/fd/{kept}", scratch, "none", _BIND)


def _mount(source: str, target: Path, kind: str, flags: int, options: str = "") -> None:
    call("mount", source.encode(), bytes(target), kind.encode(), flags, options.encode())
