"""Reading a git repository. Outside one, or without git, every question gets no answer."""

import os
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from sealane.base.errors import SealaneError
from sealane.base.keys import KEY_VARIABLES


def _command(folder: Path, *arguments: str) -> tuple[list[str], dict[str, str]]:
    environment = {name: value for name, value in os.environ.items() if name not in KEY_VARIABLES}
    # A hook sets these for its own repository, which need not be the one that holds `folder`.
    for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"):
        environment.pop(name, None)
    return ["git", "-C", str(folder), *arguments], environment


def git(folder: Path, *arguments: str) -> str | None:
    """What the command printed, or None when it failed."""
    command, environment = _command(folder, *arguments)
    try:
        done = subprocess.run(
            command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
    except OSError:
        return None
    return None if done.returncode else os.fsdecode(done.stdout)


def is_in_repository(folder: Path) -> bool:
    return any((above / ".git").exists() for above in (folder, *folder.parents))


def history_gap(folder: Path) -> str | None:
    """Why a repository's history cannot be read in full."""
    if not is_in_repository(folder):
        return None
    shallow = git(folder, "rev-parse", "--is-shallow-repository")
    if shallow is None:
        return "git cannot read this repository"
    return "this clone is shallow" if shallow.strip() == "true" else None


def would_track(path: Path) -> bool:
    """Whether `git add` would take a file here. When git cannot say that it is ignored, it is not."""
    path = path.resolve()
    folder = next(above for above in path.parents if above.is_dir())
    return is_in_repository(folder) and git(folder, "check-ignore", "-q", "--", str(path)) is None


def exposure(path: Path, workspace: Path) -> str | None:
    """How git holds, or is about to hold, this file."""
    path = path.resolve()
    if not path.is_file():
        return None
    name = f":(literal){path.name}"
    if git(path.parent, "ls-files", "--", name):
        return "is tracked by git"
    blob = (git(workspace, "hash-object", "--", str(path)) or "").strip()
    if git(path.parent, "log", "--all", "-1", "--format=%h", "--", name) or (
        blob and first_commit(workspace, blob)
    ):
        return "is in git history"
    return "is not ignored, so git would track it" if would_track(path) else None


def first_commit(folder: Path, blob: str) -> str | None:
    commits = git(folder, "log", "--all", "--reflog", "--format=%h", f"--find-object={blob}")
    return commits.split()[-1] if commits else None


def committed_versions(root: Path, path: Path) -> Iterator[bytes]:
    """Each content that the file has had in the commits that lead to HEAD, on every side of a merge."""
    if not is_in_repository(root):
        return
    name = path.relative_to(root).as_posix()
    commits = git(root, "log", "--full-history", "--format=%H", "HEAD", "--", name) or ""
    for _, _, content in objects(root, (f"{commit}:./{name}" for commit in commits.split())):
        yield content


def objects(folder: Path, names: Iterable[str]) -> Iterator[tuple[str, str, bytes]]:
    """The name, kind and content of each object that exists, one at a time."""
    names = list(names)
    if not names:
        return
    command, environment = _command(folder, "cat-file", "--batch")
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        assert reader.stdin and reader.stdout
        for name in names:
            reader.stdin.write(os.fsencode(name) + b"\n")
            reader.stdin.flush()
            header = reader.stdout.readline().split()
            if not header:
                raise SealaneError(f"git stopped while reading {name}. Check the repository with `git fsck`.")
            if header[-1].isdigit():
                yield name, header[1].decode(), reader.stdout.read(int(header[2]) + 1)[:-1]
