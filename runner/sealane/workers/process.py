"""One worker process: started clean, and gone with all its children when the runner is."""

import contextlib
import fcntl
import functools
import os
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from sealane.base.errors import InputError
from sealane.base.keys import KEY_VARIABLES
from sealane.workers.confinement import start_confined
from sealane.workers.launch import Launch

_BOOT = str(Path(__file__).with_name("boot.py"))
# The watcher's input closes however the runner ends, SIGKILL included. A worker cannot watch for that itself,
# since it may be stuck in C code or be another language's program.
_WATCHER = 'read group; read end; [ -n "$group" ] && kill -s KILL -- "-$group"; rm -rf -- "$0"'
_KEPT_OUTPUT = 2000


class Process:
    """A child process. `requests` and `replies` are the ends of its private pipes, and `output` is what it prints."""

    def __init__(self, launch: Launch) -> None:
        self._printed = b""
        self._cleanup = contextlib.ExitStack()
        try:
            self._start(launch)
        except BaseException as error:
            self._cleanup.close()
            if isinstance(error, OSError):
                raise InputError(f"cannot start {launch}: {error.strerror}") from None
            raise

    def _start(self, launch: Launch) -> None:
        secret = launch.sandbox.secret
        in_memory = "/dev/shm" if launch.sandbox.is_read_only and os.access("/dev/shm", os.W_OK) else None
        scratch = Path(tempfile.mkdtemp(prefix="sealane-", dir=in_memory))
        self._cleanup.callback(shutil.rmtree, scratch, ignore_errors=True)
        self.scratch = f"{scratch}/"
        watcher = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHER, scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={"PATH": os.defpath},
            start_new_session=True,
            bufsize=0,
        )
        self._cleanup.enter_context(watcher)
        self._cleanup.callback(watcher.kill)

        with contextlib.ExitStack() as theirs:
            their_requests, self.requests = self._pipe(theirs, we_read=False)
            their_replies, self.replies = self._pipe(theirs, we_read=True)
            their_output, self.output = self._pipe(theirs, we_read=True)
            printed = subprocess.DEVNULL if secret else their_output
            private = () if launch.speaks_lines else (their_requests, their_replies)
            python = str(launch.interpreter or sys.executable)
            command = launch.target if launch.speaks_lines else [python, _BOOT, *map(str, private)]
            self._child = start_confined(
                functools.partial(
                    subprocess.Popen,
                    command,
                    stdin=their_requests if launch.speaks_lines else subprocess.DEVNULL,
                    stdout=their_replies if launch.speaks_lines else printed,
                    stderr=printed,
                    pass_fds=private,
                    cwd=launch.folder,
                    env=_environment(launch, scratch),
                    start_new_session=True,
                ),
                launch.sandbox,
                scratch,
            )
        self._cleanup.callback(self.kill)
        assert watcher.stdin
        watcher.stdin.write(b"%d\n" % self._child.pid)
        if secret and sys.platform == "linux":
            with contextlib.suppress(ProcessLookupError):
                resource.prlimit(self._child.pid, resource.RLIMIT_CORE, (0, 0))

    def _pipe(self, theirs: contextlib.ExitStack, *, we_read: bool) -> tuple[int, int]:
        reading, writing = os.pipe()
        their_end, our_end = (writing, reading) if we_read else (reading, writing)
        theirs.callback(os.close, their_end)
        self._cleanup.callback(os.close, our_end)
        os.set_blocking(our_end, False)
        if sys.platform == "linux":
            with contextlib.suppress(OSError):
                fcntl.fcntl(our_end, fcntl.F_SETPIPE_SZ, 2**18)
        return their_end, our_end

    def drain_output(self) -> bool:
        """Keep the end of what it printed, to explain a crash. False once there can be no more."""
        try:
            data = os.read(self.output, 2**20)
        except BlockingIOError:
            return True
        self._printed = (self._printed + data)[-_KEPT_OUTPUT:]
        return bool(data)

    def has_exited(self) -> bool:
        return self._child.poll() is not None

    def explain_exit(self) -> str:
        self._wait(1)
        code = self._child.returncode
        if code is None:
            cause = "the process closed its pipe"
        elif code < 0:
            cause = f"the process was killed by signal {-code} ({signal.strsignal(-code)})"
        else:
            cause = f"the process exited with code {code}"
        self.drain_output()
        printed = self._printed.decode(errors="replace").strip()
        return f"{cause}. It last printed: {printed[-400:]}" if printed else cause

    def hang_up(self, seconds: float) -> None:
        """End its input and give it time to flush its files and leave by itself."""
        with open(os.devnull, "wb") as nothing:  # noqa: PTH123
            os.dup2(nothing.fileno(), self.requests, inheritable=False)
        self._wait(seconds)

    def _wait(self, seconds: float) -> None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(seconds)

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._child.pid, signal.SIGKILL)
        self._child.wait()

    def close(self) -> None:
        self._cleanup.close()


def _environment(launch: Launch, scratch: Path) -> dict[str, str]:
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name not in KEY_VARIABLES and "AGE-SECRET-KEY-" not in value  # CI may hold the key under any name.
    }
    if search := inherited.get("PYTHONPATH"):  # The worker starts in another folder.
        inherited["PYTHONPATH"] = os.pathsep.join(
            str(Path(entry).absolute()) for entry in search.split(os.pathsep)
        )
    inherited.pop("PYTHONOPTIMIZE", None)  # It would switch off every guard that is written with `assert`.
    if launch.interpreter:  # It would lend that Python the standard library of ours.
        inherited.pop("PYTHONHOME", None)
    if launch.is_command:  # A Python script would trust this bytecode after a quick edit.
        inherited["PYTHONDONTWRITEBYTECODE"] = "1"
    # UTF-8 mode keeps a decider's reading of its own files the same in every locale.
    return inherited | {"PYTHONHASHSEED": str(launch.hash_seed), "PYTHONUTF8": "1", "TMPDIR": str(scratch)}
