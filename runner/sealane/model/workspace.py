"""Where things are in a workspace."""

import os
import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from sealane.base.errors import InputError
from sealane.base.files import write_atomic
from sealane.base.text import nearest

T = TypeVar("T")
_NAME = re.compile(r"\w[\w-]{0,99}")


def check_name(name: str, kind: str) -> str:
    """Lanes and splits become file names, so their names are kept plain."""
    if not _NAME.fullmatch(name):
        raise InputError(f"{name!r} cannot name a {kind}. Use up to 100 letters, digits, '_' and '-'.")
    return name


class Listings:
    """What was found by looking through folders. Unless it `keeps` them, every caller looks afresh."""

    def __init__(self, *, keeps: bool = False) -> None:
        self._found: dict[Hashable, Any] | None = {} if keeps else None

    def of(self, key: Hashable, look: Callable[[], T]) -> T:
        if self._found is None:
            return look()
        found: T = self._found[key] if key in self._found else self._found.setdefault(key, look())
        return found


@dataclass(frozen=True)
class Workspace:
    root: Path
    listings: Listings = field(default=Listings(), compare=False, repr=False)

    @classmethod
    def find(cls, start: str | os.PathLike[str] | None = None) -> "Workspace":
        """The nearest folder, from `start` up, that holds `lanes/`."""
        folder = Path(start or ".").resolve()
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder.")
        for candidate in (folder, *folder.parents):
            if (candidate / "lanes").is_dir():
                return cls(candidate)
        raise InputError(
            f"there is no lanes/ folder in {folder} or above it. Make a workspace with `sealane init`."
        )

    @property
    def lanes(self) -> Path:
        return self.root / "lanes"

    @property
    def registry(self) -> Path:
        return self.lanes / "registry.toml"

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    @property
    def holdout(self) -> Path:
        return self.root / "holdout"

    @property
    def state(self) -> Path:
        return self.root / ".sealane"

    def pinned_report(self, lane: str) -> Path:
        return self.reports / f"{lane}.jsonl"

    def make_state(self, *parts: str) -> Path:
        """A folder under `.sealane/`, which ignores itself so that it is never committed."""
        if not (self.state / ".gitignore").exists():
            write_atomic(self.state / ".gitignore", b"*\n")
        return self.state.joinpath(*parts)

    def has_lane(self, name: str) -> bool:
        """A folder that has a lane's other parts counts too, so that a lost lane.toml is an error and no skip."""
        is_plain = bool(name) and not name.startswith(".") and os.sep not in name
        parts = (f"{self.root}/lanes/{name}/{part}" for part in ("lane.toml", "contract.md", "splits"))
        return is_plain and any(map(os.path.lexists, parts))

    def lane_names(self) -> list[str]:
        def look() -> list[str]:
            return sorted(filter(self.has_lane, os.listdir(self.lanes))) if self.lanes.is_dir() else []  # noqa: PTH208

        return list(self.listings.of("lanes", look))

    def select(self, names: Sequence[str] = ()) -> list[str]:
        """The named lanes, or all of them. Never none, since an empty run must not pass."""
        for name in names:
            if not self.has_lane(name):
                raise InputError(
                    f"there is no lane {name!r} in {self.lanes}. {nearest(name, self.lane_names())}"
                )
        if not (chosen := list(dict.fromkeys(names)) or self.lane_names()):
            raise InputError(f"there is no lane in {self.lanes}. Add one with `sealane new NAME`.")
        return chosen
