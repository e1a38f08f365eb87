"""What each part of a lane is kept from. `confinement` enforces it."""

import contextlib
import dataclasses
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from sealane.base.errors import InputError
from sealane.base.files import expand_home
from sealane.model.answer_files import answer_files
from sealane.model.lane import Lane
from sealane.model.sources import import_sources
from sealane.model.workspace import Listings, Workspace


@dataclass(frozen=True)
class Sandbox:
    """What a worker may reach."""

    hidden: tuple[str, ...] = ()  # They may be thousands, which as `Path` would slow every worker's start.
    read: tuple[Path, ...] = ()
    write: tuple[Path, ...] = ()
    secret: bool = False  # its cases are sealed, so its output is dropped
    trial: bool = False  # its cases are open, but it is confined as if they were sealed
    network: bool = True
    listings: Listings = field(default=Listings(), compare=False, repr=False)  # its workspace's

    @property
    def is_read_only(self) -> bool:
        """Whether nothing that it writes outlives it, but for `write`."""
        return self.secret or self.trial


@dataclass(frozen=True)
class Sandboxes:
    """Makes the sandbox of each part of a lane. `LaneContext` makes it, and so decides `secret`."""

    lane: Lane
    secret: bool
    trial: bool = False

    def serving(self) -> Sandbox:
        """For the decider and the readers."""
        table = self.lane.spec.decider
        sandbox = dataclasses.replace(
            self.oracle(), read=self.grants(table.read), write=self.grants(table.write), network=table.network
        )
        for path in sandbox.write:
            if not path.exists():
                raise self.lane.error(
                    f"`write` grants {path}, which does not exist. Create it.", "decider", "write"
                )
        return sandbox

    def oracle(self) -> Sandbox:
        return dataclasses.replace(self.function(), hidden=self.gold)

    def function(self) -> Sandbox:
        """For the lane's own functions, which see gold."""
        return Sandbox(secret=self.secret, trial=self.trial, listings=self.lane.workspace.listings)

    def grants(self, paths: list[str]) -> tuple[Path, ...]:
        return tuple(self.lane.folder / expand_home(path) for path in paths)

    @cached_property
    def gold(self) -> tuple[str, ...]:
        """Every place that holds answers."""
        workspace = self.lane.workspace
        places = workspace.listings.of("gold", lambda: tuple(map(str, _places_with_gold(workspace))))
        return (*places, *map(str, self.hidden_sources))

    @cached_property
    def hidden_sources(self) -> set[Path]:
        """The files that splits were imported from, less those that the lane lists in `data` or `read`."""
        lane = self.lane
        if not (
            sources := set(lane.workspace.listings.of("sources", partial(import_sources, lane.workspace)))
        ):
            return sources
        matched = (
            path for pattern in lane.spec.contract.data or () for path in matches(lane.workspace, pattern)
        )
        listed = set(map(Path.resolve, matched))
        sources -= set(map(Path.resolve, self.grants(lane.spec.decider.read)))
        return {path for path in sources if listed.isdisjoint((path, *path.parents))}


def matches(workspace: Workspace, pattern: str) -> list[Path]:
    """What a pattern of `data` names. One that is not valid names nothing."""
    try:
        return list(workspace.root.glob(pattern))
    except (ValueError, NotImplementedError, IndexError, AttributeError, OSError):
        return []


def _places_with_gold(workspace: Workspace) -> Iterator[Path | str]:
    with contextlib.suppress(InputError):
        workspace.make_state()  # Only what exists when a worker starts can be hidden from it.
    ours = (workspace.state, *_ours(workspace.reports), *_ours(workspace.holdout))
    places = [*map(str, ours), *answer_files(workspace)]
    yield from places
    for top in (workspace.root, *workspace.root.parents):
        if not (top / ".git").exists():
            continue
        yield top / ".git"
        common = _common_folder(top)
        # Worktrees may lie inside their bare repository.
        is_around = workspace.root.is_relative_to(common)
        yield from (common / name for name in (("lfs", "modules") if is_around else (".",)))
        yield from _object_stores(common / "objects")
        for other in _worktrees(common) - {top}:
            yield from (
                f"{other}{path.removeprefix(str(top))}" for path in places if path.startswith(f"{top}/")
            )


def _ours(folder: Path) -> list[Path]:
    """The whole folder, unless it is also a Python package of the user's."""
    # `rglob` would raise on a folder that another run removes meanwhile.
    if not any(name.endswith(".py") for _, _, names in os.walk(folder) for name in names):
        return [folder]
    return [*folder.glob("*.jsonl"), *folder.glob("*.envelope.json"), folder / "html"]


def _common_folder(top: Path) -> Path:
    """In a worktree or a submodule, `.git` is a file that names a folder, which may name the shared one."""
    own = next(iter(_named_in(top / ".git", top)), top / ".git")
    return next(iter(_named_in(own / "commondir", own)), own.resolve())


def _object_stores(first: Path) -> list[Path]:
    """A clone made with --shared or --reference keeps its objects in other repositories."""
    stores = [first.resolve()]
    for store in stores:
        stores += [other for other in _named_in(store / "info/alternates", store) if other not in stores]
    return stores


def _worktrees(common: Path) -> set[Path]:
    """Each has a checkout of the same gold."""
    links = [link for file in common.glob("worktrees/*/gitdir") for link in _named_in(file, file.parent)]
    return {link.parent for link in (common, *links) if link.name == ".git"}


def _named_in(file: Path, base: Path) -> list[Path]:
    """The paths that one of git's small files holds, one a line."""
    try:
        lines = os.fsdecode(file.read_bytes()).splitlines()
    except OSError:
        return []
    return [(base / line.removeprefix("gitdir:").strip()).resolve() for line in lines if line.strip()]
