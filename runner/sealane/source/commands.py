"""What a command line reveals of the code behind it."""

import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from sealane.source.modules import is_python

_LANGUAGES = (
    "py js mjs cjs jsx ts mts tsx rb pl pm php lua r R jl sh bash awk jq tcl go rs java kt scala clj cs swift "
    "c h cc cpp hpp hs ml ex exs erl sql jar wasm"
)
SOURCE_SUFFIXES = frozenset(f".{suffix}" for suffix in _LANGUAGES.split())
_INTERPRETER = re.compile(r"(python|pypy)[\d.]*")


@dataclass(frozen=True)
class CommandLine:
    files: list[Path]  # each file in the workspace that it names, and each script elsewhere
    code: list[Path]  # those of them that are not data
    modules: list[str]  # what it runs with `-m`

    @property
    def is_python(self) -> bool:
        return bool(self.code or self.modules) and all(map(is_python, self.code))


def read_command(root: Path, command: tuple[str, ...]) -> CommandLine:
    files, code, modules = [], [], []
    runs_python = False
    for before, word in pairwise(("", *command)):
        path = root / word
        if _INTERPRETER.fullmatch(path.name):
            runs_python = True
        elif before == "-m" and runs_python:
            modules.append(f"{word}.__main__")
        elif (before or "/" in word) and _is_file(path):
            inside = path.resolve().is_relative_to(root)
            is_code = path.suffix in SOURCE_SUFFIXES or is_python(path) or (inside and _is_program(path))
            files += [path] * (inside or is_code)
            code += [path] * is_code
    return CommandLine(files, code, modules)


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # An argument may be too long to be a name.
        return False


def _is_program(path: Path) -> bool:
    return not path.suffix and bool(path.stat().st_mode & 0o111)
