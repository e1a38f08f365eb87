"""The Linux system calls that confine a worker, which the standard library does not have.

The `landlock` package cannot restrict the network, and takes an earlier call's errno for its own.
"""

import ctypes
import functools
import os
import struct
from collections.abc import Iterable
from enum import IntFlag
from pathlib import Path
from typing import Any

# The same numbers on every architecture that Python supports.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
_BIND_AND_CONNECT_TCP = 0b11
_SET_NO_NEW_PRIVILEGES = 38
NETWORK_VERSION = 4  # the first version of Landlock that can deny TCP


class Access(IntFlag):
    """Landlock's rights over files."""

    WRITE_FILE = 1 << 1
    READ_FILE = 1 << 2
    MAKE_AND_REMOVE = 0b1_1111_1111 << 4
    REFER = 1 << 13  # since version 2
    TRUNCATE = 1 << 14  # since version 3


_FILE_RIGHTS = int(Access.READ_FILE | Access.WRITE_FILE | Access.TRUNCATE)


@functools.cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: Any) -> int:
    """Call the C library."""
    widened = (ctypes.c_long(value) if isinstance(value, int) else value for value in arguments)
    return _checked(getattr(_libc(), function)(*widened))


def _checked(result: int) -> int:
    """Only its result says that a call failed: errno may be left from an earlier one."""
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def ask_landlock_version() -> int:
    return call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)


class Ruleset:
    """A Landlock ruleset. It denies the `handled` rights wherever `allow` has not given them."""

    def __init__(self, handled: Access, *, network: bool) -> None:
        self._handled = int(handled)
        # An older kernel takes the longer structure as long as the rest of it is zero.
        attributes = struct.pack("=QQ", handled, 0 if network else _BIND_AND_CONNECT_TCP)
        self._descriptor = call("syscall", _CREATE_RULESET, attributes, len(attributes), 0)

    def allow(self, paths: Iterable[Path | str], rights: Access) -> None:
        """A path that is gone or out of reach is passed over."""
        on_folder = int(rights) & self._handled
        on_file = on_folder & _FILE_RIGHTS
        lead = tuple(map(ctypes.c_long, (_ADD_RULE, self._descriptor, _PATH_BENEATH)))
        for path in paths:
            try:
                descriptor = os.open(path, os.O_PATH)
            except (FileNotFoundError, PermissionError):
                continue
            try:
                if given := on_folder if on_folder != on_file and os.path.isdir(descriptor) else on_file:  # noqa: PTH112
                    _checked(_libc().syscall(*lead, struct.pack("=Qi", given, descriptor), None))
            finally:
                os.close(descriptor)

    def apply(self) -> None:
        """Bind this thread and all that it starts."""
        call("prctl", _SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
        call("syscall", _RESTRICT_SELF, self._descriptor, 0)

    def close(self) -> None:
        os.close(self._descriptor)


def drop_capabilities(capabilities: tuple[int, ...]) -> None:
    """For this thread. After `Ruleset.apply`, they are not regained when it starts a program."""
    header = (ctypes.c_uint32 * 2)(0x20080522, 0)  # version 3, this thread
    sets = (ctypes.c_uint32 * 6)()  # effective, permitted and inheritable, for the low and the high 32 bits
    call("capget", header, sets)
    for capability in capabilities:
        for kind in range(3):
            sets[capability // 32 * 3 + kind] &= ~(1 << capability % 32)
    call("capset", header, sets)
