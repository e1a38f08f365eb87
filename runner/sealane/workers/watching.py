"""The part of a worker that reports what the user's code uses. Like `program`, it uses the standard library alone."""

from __future__ import annotations

import _posixsubprocess
import os
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import SourceFileLoader
from types import CodeType, FrameType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
WORKER = os.path.dirname(__file__) + os.sep

Tell = Callable[[str, object], None]  # sends the runner a message of some kind


def start(tell: Tell, settings: dict[str, object]) -> None:
    """Called once, before any of the user's code. `settings` is the runner's first message."""
    ignore_cached_bytecode()
    watch_loading(tell, os.getcwd())
    FileWatcher(tell).install()


def is_installed(path: str) -> bool:
    return "/site-packages/" in path or "/dist-packages/" in path


def is_users(path: str) -> bool:
    """Whether a file of code is neither Python's own nor this program."""
    is_standard = path.startswith("<") or (path.startswith(STANDARD_LIBRARY) and not is_installed(path))
    return not is_standard and not path.startswith(WORKER)


def watch_loading(tell: Tell, root: str) -> None:
    """Report each file of code as it is loaded, with the file that asked for it.

    An audit hook sees what `sys.modules` does not: `runpy`, loaders called by hand, and `exec` of a file's text.
    """
    seen: set[str] = set()
    read_as_text: list[str] = []

    def report(path: object, frame: FrameType | None) -> None:
        if isinstance(path, str) and path not in seen and is_users(path):
            seen.add(path)
            while frame and not is_users(frame.f_code.co_filename):
                frame = frame.f_back
            tell("loaded", [path, frame.f_code.co_filename if frame else None])

    def hook(event: str, arguments: tuple[object, ...]) -> None:
        if event == "exec":
            caller = sys._getframe(1)
            report(getattr(arguments[0], "co_filename", None), caller)
            # Source that was only read is data, until the user's own code executes some text.
            while read_as_text and is_users(name := caller.f_code.co_filename) and not is_installed(name):
                report(read_as_text.pop(), caller)
        elif event == "import":
            report(arguments[1], sys._getframe(1))
        elif event == "open" and arguments[1] == "r" and str(arguments[0]).endswith(".py"):
            read_as_text.append(os.path.join(root, str(arguments[0])))

    sys.addaudithook(hook)


class FileWatcher:
    """Reports each path that is read, written, listed or looked for, and that a process was started.

    They travel beside the loaded files, under keys such as "read:/path". `sealane.source.uses` reads them.
    """

    _STARTS = ("subprocess.Popen", "os.exec", "os.posix_spawn", "os.spawn", "os.system")
    _ASK_THE_SYSTEM = (
        "platform",
        "ctypes.util",
        "uuid",
    )  # They run programs such as uname, and none of the user's.

    def __init__(self, tell: Tell) -> None:
        self._tell = tell
        self._seen: set[str] = set()
        self._scratch = os.path.join(os.environ.get("TMPDIR", os.devnull), "")

    def install(self) -> None:
        for name in ("sitecustomize", "usercustomize"):  # They ran before any hook.
            self._note("read", getattr(sys.modules.get(name), "__file__", None))
        handlers: dict[str, Callable[..., None]] = {
            "open": self._opened,
            "sqlite3.connect": lambda path: self._note("read", path),
            "ctypes.dlopen": lambda path: self._note("read", path if "/" in str(path) else None),
            "os.listdir": self._listed,
            "os.scandir": self._listed,
            **dict.fromkeys(self._STARTS, self._started),
        }

        def hook(event: str, arguments: tuple[object, ...]) -> None:
            if event in handlers:
                handlers[event](*arguments)

        sys.addaudithook(hook)
        sys.meta_path.append(self)
        # These raise no audit event.
        for name in ("stat", "lstat", "access"):
            _Spy(os, name, self._probed)
        _Spy(_posixsubprocess, "fork_exec", self._started)

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> None:
        """As the last finder, it learns of each import that fails, and so of files that would change the run."""
        if name in getattr(sys, "stdlib_module_names", ()) or name == "org":
            return  # The standard library tries the modules of other platforms.
        # Packages try many others, such as IPython, that differ between environments and steer no answer.
        asker: FrameType | None = sys._getframe()
        while asker and not is_users(asker.f_code.co_filename):
            asker = asker.f_back
        is_by_package = not asker or is_installed(asker.f_code.co_filename)
        for folder in sys.path if path is None else path:
            if isinstance(folder, str) and not (is_by_package and is_installed(folder + "/")):
                stem = os.path.join(folder, name.rpartition(".")[2])
                self._note("probe", stem + ".py")
                self._note("probe", stem + "/__init__.py")

    def _opened(self, path: object, mode: object, flags: int) -> None:
        if flags & os.O_ACCMODE != os.O_RDONLY:
            self._note("write", path)
        if flags & os.O_ACCMODE != os.O_WRONLY and not flags & (os.O_TRUNC | os.O_EXCL):
            self._note("read", path)

    def _listed(self, path: object) -> None:
        # The search for modules and their metadata lists every folder of sys.path, and most of it is idle.
        caller = sys._getframe(2).f_globals.get("__name__") or ""
        if not caller.startswith(
            ("importlib._", "_frozen", "importlib.metadata", "importlib_metadata", "pkg_res")
        ):
            self._note("list", "." if path is None else path)

    def _probed(self, path: object = None, *_: object, dir_fd: object = None, **__: object) -> None:
        if dir_fd is None:
            self._note("probe", path)

    def _started(self, *_: object, **__: object) -> None:
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_globals.get("__name__") not in self._ASK_THE_SYSTEM:
            frame = frame.f_back
        if not frame:
            self._send("process:")

    def _note(self, kind: str, given: Any) -> None:
        try:
            path = os.fsdecode(given)
            if not path.startswith("/"):
                path = os.path.join(os.getcwd(), path)
        except (TypeError, OSError):  # A descriptor has no name, and was reported when it was opened.
            return
        if is_users(path) and not path.startswith(self._scratch) and "/__pycache__" not in path:
            self._send(f"{kind}:{path}")

    def _send(self, key: str) -> None:
        if key not in self._seen:
            self._seen.add(key)
            self._tell("loaded", [key, None])


class _Spy:
    """Takes the place of a built-in function, and shows each call to `note`. Like it, it never binds as a method."""

    def __init__(self, module: object, name: str, note: Callable[..., None]) -> None:
        self._function, self._note = getattr(module, name), note
        self.__name__ = self.__qualname__ = name
        setattr(module, name, self)
        for able in (
            os.supports_fd,
            os.supports_dir_fd,
            os.supports_follow_symlinks,
            os.supports_effective_ids,
        ):
            if self._function in able:
                able.add(self)

    def __call__(self, *arguments: object, **keywords: object) -> object:
        self._note(*arguments, **keywords)
        return self._function(*arguments, **keywords)


def ignore_cached_bytecode() -> None:
    """Python trusts bytecode whose source has the same size and second, so a quick edit could go untested."""
    cached = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        if (
            loader.path.startswith(STANDARD_LIBRARY)
            or is_installed(loader.path)
            or name.startswith("sealane.")
        ):
            return cached(loader, name)
        return compile(loader.get_data(loader.path), loader.path, "exec", dont_inherit=True)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
