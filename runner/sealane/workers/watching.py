"""The part of a worker that reports what the user's code loads. Like `program`, it uses the standard library alone."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from types import CodeType, FrameType

STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
WORKER = os.path.dirname(__file__) + os.sep

Tell = Callable[[str, object], None]  # sends the runner a message of some kind


def start(tell: Tell, settings: dict[str, object]) -> None:
    """Called once, before any of the user's code. `settings` is the runner's first message."""
    ignore_cached_bytecode()
    watch_loading(tell, os.getcwd())


def is_installed(path: str) -> bool:
    return "/site-packages/" in path or "/dist-packages/" in path


def is_users(path: str) -> bool:
    """Whether a file of code is neither Python's own nor this program."""
    is_standard = path.startswith("<") or (path.startswith(STANDARD_LIBRARY) and not is_installed(path))
    return not is_standard and path not in (__file__, WORKER + "program.py")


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
