"""What to change in lane.toml, for the failures of a worker that have a usual cure."""

import sys
from pathlib import Path

from sealane.workers.confinement import landlock_version
from sealane.workers.interpreters import toml_line, usual_keys
from sealane.workers.launch import Launch


def hint(launch: Launch, clue: str, subject: str) -> str:
    """A line to add to a failure's message. `clue` says what went wrong, and `subject` what that concerns."""
    if clue == "import":
        return _import_hint(launch, subject)
    if clue == "denied" and landlock_version():
        offline = "" if launch.sandbox.network else "`network = false` in [decider] denies it TCP. "
        return (
            f"{offline}Workers are confined: they cannot read gold, nor the file that a split was imported from "
            "unless `data` lists it, nor read back a file created directly in the workspace root or above it. "
            "Keep such files in TMPDIR, or in a folder that exists before the run."
        )
    if not launch.takes_keys:
        return ""
    table = f"[{launch.side}]"
    if clue == "arguments" and subject and not launch.calling.batch:
        return f'To spread the input into arguments, set call = "{subject}" in {table}.'
    if clue == "unparsed":
        return "That is text. Import it with `--parse input`, or pass it to `ask` with --json-input."
    if clue == "raised":
        line = toml_line("decline_on", [*launch.calling.decline_on, subject])
        return f"If that is how it refuses an input, set {line} in {table}."
    # Most runtimes exit with 1 on an uncaught exception. A program that has a code for refusing has crashed.
    if clue == "exit" and not (subject == "1" and launch.calling.decline_exit):
        line = toml_line("decline_exit", [*launch.calling.decline_exit, int(subject)])
        return f"If that is how it refuses an input, and never how it crashes, set {line} in {table}."
    if clue == "first reply" and launch.speaks_lines:
        return "If it is an ordinary program, which takes one input and ends, write `exec` in place of `command`."
    if clue == "first call" and not launch.is_command:
        return (
            "This was its first call. If it loads a model then, load it at import, which has a longer limit."
        )
    return ""


def _import_hint(launch: Launch, module: str) -> str:
    python = launch.interpreter or sys.executable
    if launch.side is None or launch.is_command:
        return f"Modules are found from the current folder, PYTHONPATH and what is installed for {python}."
    lines = []
    if not launch.interpreter and (interpreter := usual_keys(launch.folder).get("interpreter")):
        lines.append(toml_line("interpreter", interpreter))
    if folder := _folder_with(launch, module):
        lines.append(toml_line("path", [folder]))
    if lines:
        return f"Add to [{launch.side}] in lane.toml:\n  " + "\n  ".join(lines)
    found = (
        f"Modules are found from the workspace root, `path`, PYTHONPATH and what is installed for {python}."
    )
    if launch.interpreter:
        return f'{found} Install it there, or add its folder to [{launch.side}], as in path = ["src"].'
    return (
        f"{found} To use your project's own environment and folders, add to [{launch.side}] in lane.toml:\n"
        '  interpreter = ".venv/bin/python"\n  path = ["src"]'
    )


def _folder_with(launch: Launch, module: str) -> str | None:
    """A folder near the top of the workspace that holds the module, and is not searched yet."""
    top = module.partition(".")[0]
    if not top.isidentifier():
        return None
    for pattern in (f"src/{top}", f"*/{top}.py", f"*/{top}/__init__.py", f"*/src/{top}", f"*/*/src/{top}"):
        for found in sorted(launch.folder.glob(pattern)):
            folder: Path = (found.parent if found.name == "__init__.py" else found).parent
            if folder not in launch.path and not (folder / "__init__.py").exists():
                return folder.relative_to(launch.folder).as_posix()
    return None
