"""Reading a git repository. Outside one there is no history. Inside one, an unreadable history is an error."""

import os
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from sealane.base.errors import SealaneError
from sealane.base.keys import KEY_VARIABLES

# A hook sets the first three for its own repository, which need not be the one that is asked about.
_UNSET = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS")
_REMOTE_SECONDS = 60


class GitError(SealaneError):
    """A git command failed. The message is git's own reason."""


def _command(folder: Path, *arguments: str) -> tuple[list[str], dict[str, str]]:
    environment = {name: value for name, value in os.environ.items() if name not in (*KEY_VARIABLES, *_UNSET)}
    environment |= {"GIT_NO_REPLACE_OBJECTS": "1", "GIT_TERMINAL_PROMPT": "0"}
    # A removed submodule's git folder still names its working tree, and git stops when that is gone.
    is_store = (folder / "HEAD").is_file() and (folder / "objects").is_dir()
    place = ["--git-dir=.", "--work-tree=."] if is_store else []
    return ["git", "-C", str(folder), *place, *arguments], environment


def git_output(folder: Path, *arguments: str, stdin: str = "", timeout: float | None = None) -> str:
    """What the command printed. Raises GitError when it failed."""
    command, environment = _command(folder, *arguments)
    try:
        done = subprocess.run(
            command,
            env=environment,
            input=os.fsencode(stdin),
            capture_output=True,
            timeout=timeout,
            check=False,
        )
    except OSError as error:
        raise GitError(f"git cannot be started: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise GitError(f"`git {arguments[0]}` gave no answer in {timeout} seconds") from None
    if done.returncode:
        why = os.fsdecode(done.stderr).strip().partition("\n")[0].rstrip(".") or f"exit {done.returncode}"
        raise GitError(f"`git {arguments[0]}` failed: {why}")
    return os.fsdecode(done.stdout)


def git(folder: Path, *arguments: str) -> str | None:
    """What the command printed, or None when it failed. For questions that git answers by failing."""
    try:
        return git_output(folder, *arguments)
    except GitError:
        return None


def is_in_repository(folder: Path) -> bool:
    return any((above / ".git").exists() for above in (folder, *folder.parents))


def common_folder(folder: Path) -> Path:
    """The git folder that all of a repository's worktrees share."""
    return (folder / git_output(folder, "rev-parse", "--git-common-dir").rstrip("\n")).resolve()


def head_commit(folder: Path) -> str | None:
    """None outside a repository, and on a branch that has no commit yet."""
    if not is_in_repository(folder):
        return None
    if head := git(folder, "rev-parse", "--quiet", "--verify", "HEAD"):
        return head.strip()
    git_output(folder, "symbolic-ref", "HEAD")  # It succeeds for a new branch, and fails for a damaged one.
    return None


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
    name, log = f":(literal){path.name}", ("log", "--all", "--reflog", "-1", "--format=%h")
    try:
        if is_in_repository(path.parent):
            if git_output(path.parent, "ls-files", "--", name):
                return "is tracked by git"
            if git_output(path.parent, *log, "--", name):
                return "is in git history"
        if is_in_repository(workspace):
            blob = git_output(workspace, "hash-object", "--", str(path)).strip()
            if git_output(workspace, *log, f"--find-object={blob}"):
                return "is in git history"
    except GitError as error:
        return f"may be in git history ({error})"
    return "is not ignored, so git would track it" if would_track(path) else None


def committed_files(
    folder: Path, revisions: Iterable[str], endings: Iterable[str]
) -> list[tuple[str, bytes]]:
    """Each content that a file with one of these endings has had, anywhere in the repository.

    It covers every side of a merge. Each content comes once, with its latest path from the repository's top.
    """
    commits = git_output(folder, "rev-list", *revisions, "--")
    patterns = [f":(top)*{ending}" for ending in endings]
    every_change = (
        "--stdin",
        "-r",
        "-m",
        "--root",
        "-z",
        "--no-commit-id",
        "--no-renames",
        "--diff-filter=d",
    )
    fields = git_output(folder, "diff-tree", *every_change, "--", *patterns, stdin=commits).split("\0")
    paths: dict[str, str] = {}
    for change, path in zip(fields[::2], fields[1::2], strict=False):
        paths.setdefault(change.split(" ")[3], path)
    return [(paths[name], content) for name, _, content in objects(folder, paths)]


def objects(folder: Path, names: Iterable[str]) -> Iterator[tuple[str, str, bytes]]:
    """The name, kind and content of each object, one at a time. Raises GitError for one that is missing."""
    names = list(names)
    if not names:
        return
    command, environment = _command(folder, "cat-file", "--batch")
    with subprocess.Popen(
        command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as reader:
        assert reader.stdin and reader.stdout
        for name in names:
            reader.stdin.write(os.fsencode(name) + b"\n")
            reader.stdin.flush()
            header = reader.stdout.readline().split()
            size = int(header[-1]) if header and header[-1].isdigit() else None
            if size is None or len(content := reader.stdout.read(size + 1)) <= size:
                raise GitError(f"git cannot read its object {name}")
            yield name, header[1].decode(), content[:-1]


def upstream(folder: Path) -> tuple[str, str] | None:
    """The remote and its ref that this branch follows. A checkout that follows none has origin's default branch."""
    branch = (git(folder, "symbolic-ref", "--quiet", "HEAD") or "").strip()
    fields = "--format=%(upstream:remotename) %(upstream:remoteref)"
    remote, _, ref = (git_output(folder, "for-each-ref", fields, branch) if branch else "").partition(" ")
    if remote and ref.strip():
        return remote, ref.strip()
    return ("origin", "HEAD") if "origin" in git_output(folder, "remote").split() else None


def fetch_commit(folder: Path, remote: str, ref: str) -> str | None:
    """The commit that a remote's ref names now, or None if it has no such ref. No ref here is moved."""
    lines = git_output(folder, "ls-remote", "--", remote, ref, timeout=_REMOTE_SECONDS).splitlines()
    commit = next((line.partition("\t")[0] for line in lines if line.endswith(f"\t{ref}")), None)
    if commit and git(folder, "cat-file", "-e", commit) is None:
        quietly = ("--refmap=", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")
        git_output(folder, "fetch", *quietly, "--", remote, ref, timeout=_REMOTE_SECONDS)
    return commit
