"""The state of each file as a run uses it, by which a resumed run knows that its earlier results still hold."""

import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

from sealane.base import canonical
from sealane.base.errors import InputError
from sealane.source.closure import SOURCE_SUFFIXES
from sealane.source.digests import file_digest
from sealane.source.footprint import Observer
from sealane.source.repository import is_litter, is_within
from sealane.source.uses import Reports, Uses

States: TypeAlias = dict[str, str | None]  # None for a file that the run itself writes, which does not count
_CHANGING = ("/dev", "/proc", "/run", "/sys")
_MAX_HASHED_BYTES = 2**20


class FileStates:
    """Follows one run."""

    def __init__(self, observer: Observer) -> None:
        self._observer, self._repository = observer, observer.repository
        self._started = time.time_ns()
        self._known: States = {}

    def news(self, loaded: Reports) -> States:
        """What has become known since the last call. `loaded` need hold only the new reports."""
        uses, repository = Uses.of(loaded), self._repository
        opened = self._observer.monitor.news()
        used = {str(Path(repository.root, name)) for name in uses.code} | uses.read | uses.listed
        used |= {path for path, was_read in opened.items() if was_read and not repository.is_sealanes(path)}
        written = uses.written | {path for path, was_read in opened.items() if not was_read}
        news: States = {
            path: self._first_state(path)
            for path in set(map(os.path.normpath, used)) - self._known.keys()
            if not is_within(path, (*_CHANGING, *repository.granted))
        }
        # Code is never the run's to write, so a change to it is an edit.
        news |= {os.path.normpath(path): None for path in written if Path(path).suffix not in SOURCE_SUFFIXES}
        self._known |= news
        # A name that is not Unicode cannot be logged.
        return {path: state for path, state in news.items() if path.encode(errors="replace").decode() == path}

    def _first_state(self, path: str) -> str:
        try:
            is_edited = Path(path).is_file() and Path(path).stat().st_ctime_ns > self._started
        except OSError:
            is_edited = False
        return "edited, perhaps after it was read" if is_edited else _state(path)


def changed_files(logged: Iterable[States]) -> list[Path]:
    """The files that are no longer as a run logged them."""
    states = {path: state for some in logged for path, state in some.items()}
    return sorted(Path(path) for path, state in states.items() if state is not None and state != _state(path))


def _state(name: str) -> str:
    path = Path(name)
    try:
        if path.is_dir():
            return canonical.digest(
                sorted(ascii(inner.name) for inner in path.iterdir() if not is_litter(inner.name))
            )
        status = path.stat()
        if not path.is_file():
            return "special"
        # To read each model and package would slow every run, and a journal never leaves this machine.
        is_costly = status.st_size > _MAX_HASHED_BYTES or "-packages/" in name
        return f"{status.st_size} {status.st_mtime_ns}" if is_costly else file_digest(path)
    except (OSError, InputError):
        return "absent"
