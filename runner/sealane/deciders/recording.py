"""Recording replies that cost money or do not repeat: those of endpoints, of judges, and of `record = true`.

Each reply comes from a pin's recording, from a cache under `.sealane/`, or from a call.
"""

import hashlib
import itertools
import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import msgspec
from msgspec import UNSET

from sealane.base import canonical
from sealane.base.documents import StrictStruct, check_format
from sealane.base.files import display_path, read_bytes, write_atomic
from sealane.base.jsonl import AppendLog, logged_rows, stored_header, stored_rows
from sealane.base.text import quoted_list
from sealane.model.lane import Lane
from sealane.model.registry import BrokenPin, pinned_attachment, read_pins
from sealane.model.replies import Failure
from sealane.model.runs import RunOptions

FORMAT = 2  # Format 1 has only `key` and `reply`, and is still written where those are enough.
CACHE_FORMAT = 1
_FILES = "files"  # the key of the line that holds the `files` of the decider's entries above it


class Entry(StrictStruct, frozen=True, kw_only=True):
    """What one call gave. It has a `reply` or a `body`."""

    key: str = ""
    reply: Any = UNSET  # as a decider returns it
    body: Any = UNSET  # an endpoint's whole document, in which the lane's paths find the reply
    model: str | None = None
    tokens: dict[str, int] = {}
    logprobs: list[tuple[str, float]] = []  # the tokens that follow the thinking
    sources: dict[str, str] = {}  # digests of the user's files that were imported only at run time
    files: dict[str, str] = {}  # the states of the others that were used, and that `data` does not list
    packages: list[str] = []  # the installed ones that were imported only at run time
    seconds: float | None = None  # A recording is hashed, so only the cache keeps this.


class _Cached(Entry, frozen=True, kw_only=True, forbid_unknown_fields=False):
    format: int
    pin: str = ""  # the start of the digest of the recording that was pinned when this reply came
    # A run's files are said once, on lines of their own that add `files` and take away `dropped`.
    run: str = ""
    dropped: list[str] = []


@dataclass(frozen=True)
class Party:
    """Whose replies a recorder keeps. A pin's one recording holds those of both."""

    name: str
    nouns: tuple[str, str]
    prefix: str  # of its keys
    causes: str  # of a reply's absence from the recording

    def owns(self, key: str) -> bool:
        return key[:-64] == self.prefix


DECIDER = Party(
    "decider", ("reply", "replies"), "", "its input, the config, or the decider's table, code or files"
)
JUDGE = Party("judge", ("verdict", "verdicts"), "judge:", "the case, its answer, or the judge's table")

# Given the positions that need a call, it yields each outcome with its index among those positions.
Fetch: TypeAlias = Callable[[list[int]], Iterator[tuple[int, Entry | Failure]]]


def make_keys(setup: Any, inputs: Iterable[Any], party: Party = DECIDER) -> list[str]:
    """`setup` is all else that shapes a reply. No secret may go into it."""
    digest = hashlib.sha256(canonical.dumps(setup)).digest()
    return [party.prefix + canonical.sha256(digest + canonical.dumps(value)) for value in inputs]


def recording_bytes(lane: Lane, entries: Iterable[Entry]) -> bytes | None:
    """None when there is no entry."""
    rows, files = [], dict[str, str]()
    for entry in sorted(entries, key=lambda entry: entry.key):
        files |= entry.files  # Said once, since each reply of a search may have read a whole corpus.
        row = msgspec.to_builtins(msgspec.structs.replace(entry, files={}, seconds=None))
        rows.append({name: value for name, value in row.items() if name in Entry.__struct_fields__})
    rows += [{"key": _FILES, "files": files}] if files else []
    version = 1 if all(row.keys() == {"key", "reply"} for row in rows) else FORMAT
    header = {"format": version, "lane": lane.name, "decider": lane.spec.decider.kind}
    return canonical.dump_lines([header, *rows]) if rows else None


def parse_recording(data: bytes | None, lane: Lane) -> dict[str, Entry]:
    if not data:
        return {}
    where = f"the recording of lane {lane.name}"
    check_format(stored_header(data, where), where, FORMAT)
    entries: dict[str, Entry] = {}
    for entry in stored_rows(data, Entry, where):
        if entry.key != _FILES:
            entries[entry.key] = entry
            continue
        for key in filter(DECIDER.owns, entries):
            entries[key] = msgspec.structs.replace(entries[key], files=entries[key].files or entry.files)
    return entries


class ReplyCache:
    """The replies of earlier runs. Each is appended as it comes, so that one which was paid for survives a kill."""

    def __init__(self, lane: Lane, party: Party = DECIDER) -> None:
        self._lane, self._party = lane, party
        self._path = lane.workspace.state / party.nouns[1] / f"{lane.name}.jsonl"
        self._pin = read_pins(lane.workspace).get(lane.name)
        self._pin_mark = (self._pin.recording or "")[:12] if self._pin else ""
        self._file: AppendLog | None = None
        self._run = secrets.token_hex(8)
        self._logged_files: dict[str, str] = {}

    def load(self) -> dict[str, Entry]:
        """The newest entry for each key. A pin that came later, such as a colleague's, wins over the cache."""
        newest = dict(self.pinned)
        for key, entry in self._entries().items():
            pinned = newest.get(key)
            # Of two that say the same, the cached one knows how long the call took.
            if not pinned or entry.pin == self._pin_mark or _is_same(entry, pinned):
                newest[key] = entry
        return newest

    @cached_property
    def pinned(self) -> dict[str, Entry]:
        lane = self._lane
        try:
            data = pinned_attachment(lane.workspace, lane.name, self._pin, "recording") if self._pin else None
        except BrokenPin:  # `verify` reports it. Here it is only not trusted, so that a new pin can mend it.
            return {}
        return {key: entry for key, entry in parse_recording(data, lane).items() if self._party.owns(key)}

    def add(self, entry: Entry) -> None:
        if self._file is None:
            self._lane.workspace.make_state()
            self._file = AppendLog(self._path)
        logged, files = self._logged_files, entry.files
        if files is not logged and files != logged:
            added = {name: state for name, state in files.items() if logged.get(name) != state}
            self._file.append(_files_line(self._run, added, sorted(logged.keys() - files.keys())))
        self._logged_files = files
        fields = msgspec.structs.asdict(msgspec.structs.replace(entry, files={}))
        run = self._run if files else ""
        self._file.append(_Cached(**fields, format=CACHE_FORMAT, pin=self._pin_mark, run=run))

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _entries(self) -> dict[str, _Cached]:
        data = read_bytes(self._path) if self._path.exists() else b""
        entries, files_of = {}, dict[str, dict[str, str]]()
        for entry in logged_rows(data, _Cached):
            if entry.format > CACHE_FORMAT:
                check_format({"format": entry.format}, display_path(self._path), CACHE_FORMAT)
            if entry.key == _FILES:
                files_of.setdefault(entry.run, {}).update(entry.files)
                for name in entry.dropped:
                    files_of[entry.run].pop(name, None)
            elif (entry.reply is not UNSET or entry.body is not UNSET) and (
                not entry.run or entry.run in files_of
            ):
                entries[entry.key] = entry
        if data.count(b"\n") > 2 * len(entries) + 1000:
            runs = sorted({entry.run for entry in entries.values()} - {""})
            lines = [*(_files_line(run, files_of[run], []) for run in runs), *entries.values()]
            write_atomic(self._path, msgspec.json.Encoder().encode_lines(lines))
        return {
            key: msgspec.structs.replace(entry, files=files_of[entry.run]) if entry.run else entry
            for key, entry in entries.items()
        }


def _files_line(run: str, added: dict[str, str], dropped: list[str]) -> _Cached:
    return _Cached(key=_FILES, files=added, dropped=dropped, run=run, format=CACHE_FORMAT)


def _is_same(cached: Entry, pinned: Entry) -> bool:
    def said(entry: Entry) -> bytes:
        parts = [entry.reply, entry.body, entry.model, entry.logprobs, entry.sources, entry.packages]
        return canonical.dumps([part is not UNSET and [part] for part in parts])

    return said(cached) == said(pinned) and cached.files.items() <= pinned.files.items()


class Recorder:
    """One party's entries in one run. `options.replies` says which may come from earlier runs."""

    def __init__(self, lane: Lane, options: RunOptions, party: Party) -> None:
        self._lane, self._options, self._party = lane, options, party
        self._is_replay = options.replies == "replay"
        self._reused = 0
        self._kept: dict[str, Entry] = {}
        self.used: dict[str, Entry] = {}  # this run's, by key

    def entries(
        self,
        keys: Sequence[str],
        fetch: Fetch,
        *,
        is_usable: Callable[[Entry], bool],
        is_current: Callable[[Entry], bool] = lambda _: True,
        former_keys: Sequence[str] = (),
    ) -> Iterator[tuple[int, list[Entry | Failure]]]:
        """Yield runs of outcomes, in any order, each with the position of its first key.

        An entry that is not usable stays out of the pin and is asked again, but is cached in case the lane is at
        fault. One that is not current counts as absent. `former_keys` are those that an earlier format used.
        """
        known = [
            self._find((key, *former_keys[at : at + 1]), is_usable, is_current) for at, key in enumerate(keys)
        ]
        # Cases with one input share one call. A recording could not give them two different replies.
        unknown: dict[str, list[int]] = {}
        for is_known, group in itertools.groupby(enumerate(known), lambda pair: pair[1] is not None):
            pairs = list(group)
            if is_known:
                yield pairs[0][0], [outcome for _, outcome in pairs if outcome is not None]
                continue
            for at, _ in pairs:
                unknown.setdefault(keys[at], []).append(at)
        asked = list(unknown)
        for index, fetched in fetch([unknown[key][0] for key in asked]) if asked else ():
            outcome = fetched
            if isinstance(outcome, Entry):
                outcome = self.used[asked[index]] = msgspec.structs.replace(outcome, key=asked[index])
                self._cache.add(outcome)
                if is_usable(outcome):
                    self._kept[outcome.key] = outcome
            yield from ((at, [outcome]) for at in unknown[asked[index]])

    def _find(
        self, keys: tuple[str, ...], is_usable: Callable[[Entry], bool], is_current: Callable[[Entry], bool]
    ) -> Entry | Failure | None:
        """The outcome that needs no call, or None."""
        if keys[0] in self.used:
            return self.used[keys[0]]
        entry = next(filter(None, map(self._earlier.get, keys)), None)
        if entry is None or self._options.replies == "live" or not is_current(entry):
            return self._miss if self._is_replay else None
        if is_usable(entry):
            self._kept[entry.key] = entry
        elif not self._is_replay:
            return None
        self._reused += 1
        self.used[keys[0]] = entry
        return entry

    @cached_property
    def _miss(self) -> Failure:
        return Failure(
            f"the pinned recording has no {self._party.nouns[0]} for this case: {self._party.causes} has "
            f"changed. Record it with `sealane pin {self._lane.name} --reason TEXT`."
        )

    @cached_property
    def _earlier(self) -> dict[str, Entry]:
        return parse_recording(self._options.recording, self._lane) if self._is_replay else self._cache.load()

    @cached_property
    def _cache(self) -> ReplyCache:
        return ReplyCache(self._lane, self._party)

    def close(self) -> None:
        if "_cache" in vars(self):
            self._cache.close()

    def recording(self, other: bytes | None = None) -> bytes | None:
        """What a pin stores, with the entries of the other party's recording."""
        if not self._kept:
            return other
        return recording_bytes(self._lane, (parse_recording(other, self._lane) | self._kept).values())

    def models(self) -> list[str]:
        return _models(self.used.values())

    def remarks(self) -> Iterator[str]:
        who = self._party.name
        if models := self.models():
            yield f"The {who}'s replies name the model {quoted_list(models)}."
        reused = f"{self._reused:,} recorded {self._party.nouns[self._reused != 1]}"
        if self._reused and self._is_replay:
            yield f"Replayed {reused}, so the {who} was not asked. --live asks it again."
        elif self._reused:
            yield f"Reused {reused} from an earlier run or pin. --live asks again."

    def warnings(self) -> Iterator[str]:
        """A provider may move a name such as "latest" to another model, while lane.toml stays the same."""
        who, models = self._party.name, self.models()
        if len(models) > 1:
            yield f"The {who}'s replies name several models: {quoted_list(models)}. --live asks for all afresh."
        if not models or self._is_replay:
            return
        pinned = _models(self._cache.pinned.values())
        before = pinned or _models(filter(None, map(self._earlier.get, self.used)))
        if before and before != models:
            yield (
                f"The {who}'s model changed since {'the pin' if pinned else 'an earlier run'}, from "
                f"{quoted_list(before)} to {quoted_list(models)}."
            )


def _models(entries: Iterable[Entry]) -> list[str]:
    return sorted({entry.model for entry in entries if entry.model})
