"""Follows docs/tutorial.md as a reader would: saves its files, types its commands, and compares the output."""

import re
import shlex
import subprocess

from support.project import CHECKOUT, COMMAND, environment

BLOCK = re.compile(
    r"(?:(?P<verb>as|to)\s`(?P<name>[^`]+)`:\n\n)?```(?P<kind>\w+)\n(?P<body>.*?)```", re.DOTALL
)
STEP = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
AUTHOR = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "test"), ("EMAIL", "test@example.invalid"))
}


def pattern(shown):
    return "".join("(?:.*\n)*" if line == "..." else re.escape(line + "\n") for line in shown.splitlines())


def test_the_tutorial_does_what_it_says(tmp_path):
    folder, finished = tmp_path, None
    for block in BLOCK.finditer((CHECKOUT / "docs/tutorial.md").read_text(encoding="utf-8")):
        if block["kind"] != "console":
            with (folder / block["name"]).open(
                "a" if block["verb"] == "to" else "w", encoding="utf-8"
            ) as file:
                file.write(block["body"])
            continue
        steps = STEP.findall(block["body"])
        for (command, shown), following in zip(steps, [*steps[1:], ("", "")], strict=True):
            program, *arguments = shlex.split(command)
            if program == "cd":
                folder /= arguments[0]
            elif program == "sealane":
                output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
                finished = subprocess.run(
                    [*COMMAND, *arguments], cwd=folder, env=environment(), input="", check=False, **output
                )
                # A busy machine adds lines of progress.
                text = re.sub(r"(?m)^postage/.* [\d,]+/[\d,]+\n", "", finished.stdout)
                assert finished.returncode == (int(following[1]) if following[0] == "echo $?" else 0), text
                assert re.fullmatch(pattern(shown), text), f"{command}\n{text}"
            elif command != "echo $?":
                subprocess.run([program, *arguments], cwd=folder, env=environment() | AUTHOR, check=True)
    assert finished.args[-2:] == ["--base", "main"]
