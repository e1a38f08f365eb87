"""Installed distributions: which one a file belongs to, what it requires, and what identifies its code."""

import base64
import csv
import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from sealane.source.environment import SITE_NAMES
from sealane.source.uses import Reports, Uses

_INSTALLED = re.compile(rf"(.*?/(?:{'|'.join(SITE_NAMES)}))/(.+)", re.DOTALL)


def normal_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


@dataclass(frozen=True)
class Distribution:
    """One installed distribution, by its `.dist-info` or `.egg-info` folder."""

    info: Path

    @property
    def name(self) -> str:
        return normal_name(self.info.stem.partition("-")[0])

    @cached_property
    def _metadata(self) -> Any:
        from importlib import metadata

        return metadata.PathDistribution(self.info)

    @property
    def version(self) -> str:
        found = re.search(r"^Version: *(\S+)", self._text("METADATA") or self._text("PKG-INFO"), re.MULTILINE)
        return found[1] if found else self.info.stem.partition("-")[2]

    def _text(self, name: str) -> str:
        try:
            return (self.info / name).read_text(encoding="utf-8", errors="replace")
        except OSError:
            return ""

    @cached_property
    def record(self) -> str:
        return self._text("RECORD")

    @cached_property
    def files(self) -> dict[str, list[str]]:
        """The hash and size of each file as it was installed, by its path from the site."""
        return {row[0]: row[1:] for row in csv.reader(self.record.splitlines()) if len(row) == 3}

    def owned(self, by_top: dict[str, set[str]]) -> set[str]:
        """Those of these paths from the site that it installed. They are grouped by their first part."""
        if not self.record:
            tops = self._text("top_level.txt").split() or [self.name.replace("-", "_")]
            return {name for top, names in by_top.items() if top.partition(".")[0] in tops for name in names}
        return {
            name for top, names in by_top.items() if top in self.record for name in names & self.files.keys()
        }

    def requirements(self, markers: dict[str, str], extra: str) -> Iterator[tuple[str, str]]:
        """What it needs in an environment with these markers, as pairs of a name and an extra."""
        from packaging.requirements import Requirement

        for text in self._metadata.requires or ():
            try:
                needed = Requirement(text)
                applies = not needed.marker or needed.marker.evaluate(markers | {"extra": extra})
            except ValueError:
                continue  # If it is loaded, it counts for that.
            if applies:
                yield from ((normal_name(needed.name), one) for one in ("", *needed.extras))

    @cached_property
    def identity(self) -> list[Any]:
        """What is equal wherever the same code is installed.

        A compiled wheel from an index has other files on each platform, so it counts by its version and by the
        files that were edited since. Any other counts by its content.
        """
        if re.search(r'"editable":\s*true', self._text("direct_url.json")):
            return ["editable"]  # Its code lies elsewhere, and is covered there.
        by_content = (self.info / "direct_url.json").exists() or "-none-any" in self._text("WHEEL")
        hashes = {}
        for name, recorded, present in self._hashes():
            if by_content or present != recorded:
                hashes[name] = present
        return [self.version, hashes, self._text("entry_points.txt")]

    def _hashes(self) -> Iterator[tuple[str, str, str | None]]:
        """Each file's recorded and present hash. One that is no newer than the record is taken at its word."""
        installed = (self.info / "RECORD").stat().st_mtime_ns if self.record else 0
        site, own = str(self.info.parent), f"{self.info.name}/"
        for name, (recorded, size) in self.files.items():
            # Installers write these differently on each machine.
            if name.startswith(own) or name.endswith(".pyc") or "../bin/" in name:
                continue
            path = os.path.join(site, name)  # noqa: PTH118 (there may be 100,000, and a Path is slow to make)
            try:
                status = os.stat(path)  # noqa: PTH116
                if recorded and status.st_mtime_ns < installed and str(status.st_size) == size:
                    present: str | None = recorded
                else:
                    present = _hash(path, status.st_ino, status.st_size, status.st_ctime_ns)
            except OSError:
                present = None
            yield name, recorded, present


@cache
def _hash(path: str, *_stamp: int) -> str:
    """As a RECORD spells it. A file is read again only once it has been touched."""
    with Path(path).open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").digest()
    return "sha256=" + base64.urlsafe_b64encode(digest).decode().rstrip("=")


def distributions(sites: Iterable[str]) -> dict[str, Distribution]:
    """By name. As in an import, the first site wins."""
    found: dict[str, Distribution] = {}
    for site in sites:
        for info in sorted([*Path(site).glob("*.dist-info"), *Path(site).glob("*.egg-info")]):
            found.setdefault(Distribution(info).name, Distribution(info))
    return found


def is_console_script(path: Path) -> bool:
    """Whether an installer wrote it, for an entry point of a distribution in the same environment."""
    entry = re.compile(rf"^{re.escape(path.name)} *=", re.MULTILINE)
    pattern = "lib/*/site-packages/*.dist-info/entry_points.txt"
    listings = path.parent.parent.glob(pattern) if path.parent.name == "bin" else ()
    return any(entry.search(listing.read_text(errors="replace")) for listing in listings)


def owners(paths: Iterable[str]) -> dict[str, Distribution]:
    """The distribution that installed each of these files, for those that have one."""
    by_site: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for found in filter(None, map(_INSTALLED.fullmatch, paths)):
        by_site[found[1]][found[2].partition("/")[0]].add(found[2])
    return {
        f"{site}/{name}": distribution
        for site, names in by_site.items()
        for distribution in distributions([site]).values()
        for name in distribution.owned(names)
    }


def with_needs(names: Iterable[str], installed: dict[str, Distribution], markers: dict[str, str]) -> set[str]:
    """These names, and those of all that they require and that is installed."""
    seen: set[tuple[str, str]] = set()
    waiting = [(name, "") for name in names]
    while waiting:
        name, extra = wanted = waiting.pop()
        if wanted not in seen and name in installed:
            seen.add(wanted)
            waiting += installed[name].requirements(markers, extra)
    return {name for name, _ in seen}


def versions_of(paths: Iterable[str]) -> dict[str, str]:
    """The version of each distribution that has one of these files. Two environments may give a name two."""
    found = defaultdict(set)
    for distribution in set(owners(map(os.path.normpath, paths)).values()):
        found[distribution.name].add(distribution.version)
    return {name: " and ".join(sorted(found[name])) for name in sorted(found)}


def loaded_versions(loaded: Reports) -> dict[str, str]:
    """The versions of the packages that a run's Python workers loaded."""
    return {name: version for name, version in versions_of(Uses.of(loaded).code).items() if name != "sealane"}


def version_changes(before: dict[str, str], after: dict[str, str]) -> str:
    """A sentence that names the packages whose versions differ between two runs, or none."""
    changes = [
        f"{name} {before[name]} -> {after[name]}"
        for name in before
        if after.get(name, before[name]) != before[name]
    ]
    return f"Packages changed since the pin: {', '.join(changes)}." if changes else ""
