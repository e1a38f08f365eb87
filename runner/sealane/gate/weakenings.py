"""Finding the ways in which a lane's settings and cases prove less than they did."""

import contextlib
import dataclasses
from collections import defaultdict
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import msgspec
from msgspec import UNSET

from sealane.base import canonical
from sealane.base.errors import InputError, SealaneError
from sealane.base.stats import percent
from sealane.base.text import abridged, brief, plural
from sealane.deciders.recording import Entry, parse_recording
from sealane.engine.context import LaneContext
from sealane.engine.scoresheet import Scoresheet
from sealane.gate.masking import Mask
from sealane.model.cases import Case
from sealane.model.lane import Lane
from sealane.model.registry import Pin, pinned_attachment, pinned_report
from sealane.model.report import UNPINNED_FIELDS, Header, Report, Row
from sealane.model.review import Weakening
from sealane.model.runs import RunOptions
from sealane.source.digests import data_files

Key: TypeAlias = tuple[str, str]  # a split and an id
Settings: TypeAlias = dict[str, Any]  # shaped as lane.toml is


def _any_change(before: Any, after: Any) -> bool:
    return True


def _is_added(before: Any, after: Any) -> bool:
    return before is None


def _is_narrower(before: Any, after: Any) -> bool:
    return all(item in (before or ()) for item in after or ())


def _is_tighter_vocabulary(before: Any, after: Any) -> bool:
    return before is None or (after is not None and _is_narrower(before, after))


_LIMITS = ("concurrency", "requests_per_second", "retries", "api_key_env")  # of an endpoint
# The changes that are known to be harmless or stricter, by key. Any other change of any key is a weakening.
_HARMLESS: dict[str, Callable[[Any, Any], bool]] = {
    **dict.fromkeys(
        ("summary", "generator.*", "decider.timeout", "oracle.timeout", "splits.*.path"), _any_change
    ),
    **dict.fromkeys(("decider.concurrency", "decider.batch"), _any_change),
    **{f"decider.{kind}.{key}": _any_change for kind in ("http", "openai") for key in _LIMITS},
    # These are judged by their effect, in `setting_weakenings`.
    **dict.fromkeys(
        ("guards", "contract.data", "contract.min_coverage", "splits.*.min_coverage"), _any_change
    ),
    **dict.fromkeys(("contract.check", "decider.input_schema"), _is_added),
    "readers.python": lambda before, after: _is_narrower(after, before),
    "readers.count": lambda before, after: (after or 0) >= (before or 0),
    **dict.fromkeys(("decider.read", "decider.write", "oracle.shared", "readers.shared"), _is_narrower),
    **dict.fromkeys(("contract.answers", "contract.reasons"), _is_tighter_vocabulary),
    "contract.min_confidence": lambda before, after: after is not None and (before is None or after > before),
    "contract.pin": lambda before, after: set(UNPINNED_FIELDS[after]) <= set(UNPINNED_FIELDS[before]),
    "decider.network": lambda before, after: after is False,
    "splits.*.looks": lambda before, after: after is not None and after <= (before or 10),
    "splits.*.release": lambda before, after: after == "verdict" or before != "verdict",
}
_DEFAULTS = {"contract.compare": "exact", "contract.pin": "all", "contract.decline_words": []} | {
    f"{role}.{key}": value
    for role in ("decider", "oracle")
    for key, value in (("call", "value"), ("returns", "reply"), ("no_match", "error"))
}
# The kind of weakening that a change of a key is, and the words for it. The first that matches counts.
_KINDS = (
    ("contract.compare*", "comparator_changed", "the comparator changed"),
    ("contract.check", "check_changed", "the check changed"),
    ("contract.pin", "less_pinned", "less is pinned"),
    ("oracle.*", "oracle_changed", "the oracle changed"),
    *((f"decider.{key}", "grant_widened", "a grant widened") for key in ("read", "write", "network")),
    *(
        (f"decider.{key}*", "decider_repointed", "the decider was repointed")
        for key in ("python", "command", "exec", "http", "openai", "recorded", "interpreter", "path")
    ),
    ("splits.*.sealed", "holdout_removed", "a holdout was retired or replaced"),
    ("*", "setting_changed", "a setting changed"),
)
_WHOLE_TABLES = ("config", "input_schema", "headers", "body")


def lane_settings(lane: Lane) -> Settings:
    settings: Settings = msgspec.to_builtins(lane.spec)
    return settings | {"guards": [guard.python for guard in lane.spec.guards]}


def pinned_settings(header: Header) -> Settings:
    """The settings that a pin holds, which leave out where the code lives."""
    splits = {
        name: table | ({"sealed": header.sealed[name]} if name in header.sealed else {})
        for name, table in header.policy.get("splits", {}).items()
    }
    return header.policy | {"splits": splits, "guards": header.guards}


def setting_weakenings(before: Settings, after: Settings, lane: Lane) -> Iterator[Weakening]:
    """`lane` is today's, in whose files a pattern of `data` is tried."""
    old_splits, new_splits = before.get("splits", {}), after.get("splits", {})
    for split, table in old_splits.items():
        if split not in new_splits:
            kind = "holdout" if "sealed" in table else "split"
            yield Weakening(f"{kind}_removed", f"{kind} {split} removed")
        elif (floor := _floor(after, split)) < (earlier := _floor(before, split)):
            why = f"the coverage floor of split {split} lowered from {percent(earlier)} to {percent(floor)}"
            yield Weakening("floor_lowered", why, state=repr(floor))
    yield from (
        Weakening("guard_removed", f"guard {name} removed")
        for name in before["guards"]
        if name not in after["guards"]
    )
    old_data, new_data = (set(side.get("contract", {}).get("data", ())) for side in (before, after))
    dropped = sorted(_data(old_data, lane) - _data(new_data, lane))
    names = [path.relative_to(lane.workspace.root).as_posix() for path in dropped]
    if new_data < old_data:  # Files that are gone may have moved, and no new pattern follows them.
        names += sorted(pattern for pattern in old_data - new_data if not _data({pattern}, lane))
    if names:
        yield Weakening(
            "data_narrowed", f"`data` no longer covers {abridged(names, 5)}", state=canonical.digest(names)
        )
    shared = [split for split in old_splits if split in new_splits]
    old, new = (
        _DEFAULTS | dict(_flat(side | {"splits": {split: side["splits"][split] for split in shared}}, ""))
        for side in (before, after)
    )
    # An oracle in place of labels checks the same gold, and so only adds.
    gains_oracle = "oracle.labels" in old and "oracle.labels" not in new
    for key in sorted(old.keys() | new.keys()):
        then, now = old.get(key), new.get(key)
        rule = next((rule for pattern, rule in _HARMLESS.items() if fnmatchcase(key, pattern)), None)
        is_harmless = (rule and rule(then, now)) or (gains_oracle and key.startswith("oracle."))
        if not (canonical.exact(then, now) or is_harmless):
            kind, words = next(found[1:] for found in _KINDS if fnmatchcase(key, found[0]))
            yield Weakening(kind, f"{words}: {_difference(key, then, now)}", state=canonical.digest(now))


def _difference(key: str, then: Any, now: Any) -> str:
    """Of two tables it names the keys that differ, since they may be long and begin alike."""
    if isinstance(then, dict) and isinstance(now, dict):
        inner = (name for name in then | now if not canonical.exact(then.get(name), now.get(name)))
        return "; ".join(_difference(f"{key}.{name}", then.get(name), now.get(name)) for name in inner)
    was, became = ("not set" if value is None else brief(value, 80) for value in (then, now))
    return f"{key} was {was}, and is {became}"


def _floor(settings: Settings, split: str) -> float:
    default = settings.get("contract", {}).get("min_coverage", 1.0)
    return float(settings["splits"][split].get("min_coverage", default))


def _data(patterns: set[str], lane: Lane) -> set[Path]:
    files: set[Path] = set()
    for pattern in patterns:
        contract = msgspec.structs.replace(lane.spec.contract, data=[pattern])
        with contextlib.suppress(InputError):  # The files that it matched may be gone.
            files |= data_files(
                dataclasses.replace(lane, spec=msgspec.structs.replace(lane.spec, contract=contract))
            )
    return files


def _flat(table: Settings, prefix: str) -> Iterator[tuple[str, Any]]:
    """Tables whose keys are the user's own stay whole, so that no such key is taken for one of ours."""
    for key, value in table.items():
        if prefix + key == "contract.compare":
            yield prefix + key, _comparator(value)
        elif isinstance(value, dict) and (key not in _WHOLE_TABLES or prefix == "splits."):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _comparator(table: Any) -> Any:
    """What of a comparator's table bears on its verdicts. With no options, that is its name."""
    if not isinstance(table, dict):
        return table
    if table.get("kind") == "judge" and "openai" in table:
        return table | {
            "openai": {key: value for key, value in table["openai"].items() if key not in _LIMITS}
        }
    return table["kind"] if set(table) == {"kind"} else table


class _Facts(NamedTuple):
    """What a review needs of a row. Values are digests, so that two large reports fit in memory."""

    input: str
    gold: str
    decline: str | bool | None
    expect: dict[str, Any] | None
    quarantine: str | None
    outcome: str

    @classmethod
    def of(cls, row: Row) -> "_Facts":
        gold = "" if row.gold is UNSET else canonical.digest(row.gold)
        return cls(canonical.digest(row.input), gold, row.decline, row.expect, row.quarantine, row.outcome)


_CASE_CHANGES = {
    "case_removed": "{cases} removed",
    "input_changed": "the input changed in {cases}",
    "gold_changed": "the gold changed in {cases}",
    "expect_changed": "`expect` changed in {cases}",
    "quarantine_added": "{cases} quarantined",
    "now_declined": "{cases} went from correct to declined",
    "recording_replaced": "the recorded output replaced for {cases}",
    "baseline_grown": "the baseline grew by {cases}",
    "fails_as_it_was": "{cases} now accepted that the earlier rules reject",
}
_AS_IT_WAS = {
    "input_changed": "with the earlier input ",
    "gold_changed": "by the earlier gold ",
    "expect_changed": "by the earlier `expect` ",
}


def case_weakenings(
    lane: Lane,
    before: Report,
    after: Report,
    pinned: Report | None,
    retried: Callable[[set[Key]], dict[Key, str]],
) -> Iterator[Weakening]:
    """`before` are the cases as they were, and `pinned` the outcomes that they had then.

    `retried` is given the cases that changed. It returns how today's code does on earlier cases, as they were.
    """
    old, new = ({(row.split, row.id): _Facts.of(row) for row in side.rows()} for side in (before, after))
    was = {(row.split, row.id): row.outcome for row in pinned.rows()} if pinned else {}
    successors, found = _successors(old, new), defaultdict[str, list[Key]](list)
    for key, then in old.items():
        now = new[successors[key]] if key in successors else None
        if kind := _case_change(then, now):
            found[kind].append(key)
        elif now and was.get(key) == "correct" and now.outcome == "declined":
            found["now_declined"].append(key)
    listed, failed = {key for keys in found.values() for key in keys}, ("wrong", "error")
    known = {successors[key] for key in successors if was.get(key) in failed and key not in listed}
    found["baseline_grown"] = [key for key, now in new.items() if now.outcome in failed and key not in known]
    # No code vouches for a recorded output, so to edit one may be to paste the gold in.
    outputs = {}
    if lane.outputs_name and pinned:
        earlier, outputs = (_outputs(side, pinned, after) for side in (pinned, after))
        found["recording_replaced"] = [
            key
            for key, successor in successors.items()
            if key not in listed and earlier.get(key) not in (None, outputs[successor])
        ]
    outcomes = retried(listed)
    found["fails_as_it_was"] = [
        key
        for key, successor in successors.items()
        if outcomes.get(key) in failed and new[successor].outcome not in failed and key not in listed
        # To decline where it was known to fail is a mend.
        if not (was.get(key) in failed and (new[successor].outcome == "declined" or new[successor].decline))
    ]
    for kind, words in _CASE_CHANGES.items():
        if keys := found[kind]:
            message = words.format(cases=plural(len(keys), "case"))
            if kind not in ("now_declined", "baseline_grown", "recording_replaced"):
                message += _how_they_fare([outcomes.get(key) for key in keys], _AS_IT_WAS.get(kind, ""))
            # A case is listed once, so its state has all that could be listed of it, in any split that it went to.
            inputs = {old[key].input for key in keys if key in old and key not in successors}
            today = {successors.get(key, key) for key in keys} & new.keys()
            today |= {key for key, now in new.items() if now.input in inputs}
            state = canonical.digest([[new[key], outputs.get(key)] for key in sorted(today)])
            yield Weakening(kind, message, ["/".join(key) for key in keys], state)


def _outputs(report: Report, *compared: Report) -> dict[Key, str]:
    """A digest of each case's reply, or of its outcome where one of these reports pins no more."""
    has_answers = all(one.header.pin_mode != "outcomes" for one in compared)
    return {
        (row.split, row.id): canonical.digest(
            [row.status, row.reason, [] if row.answer is UNSET else [row.answer]]
            if has_answers
            else row.outcome
        )
        for row in report.rows()
    }


def _successors(old: dict[Key, _Facts], new: dict[Key, _Facts]) -> dict[Key, Key]:
    """Each earlier case's key today. One that only took another id is the same case."""
    successors = {key: key for key, then in old.items() if key in new and new[key].input == then.input}
    unclaimed = defaultdict[tuple[str, str], list[Key]](list)
    for key, now in new.items():
        if key not in successors:
            unclaimed[key[0], now.input].append(key)
    for key, then in old.items():
        if key not in successors and (namesakes := unclaimed[key[0], then.input]):
            successors[key] = namesakes.pop()
    taken = set(successors.values())
    return {key: key for key in old if key in new and key not in taken} | successors


def _case_change(then: _Facts, now: _Facts | None) -> str | None:
    if now is None:
        return "case_removed"
    if now.input != then.input:
        return "input_changed"
    names_its_reason = then.decline is True and now.decline
    if now.gold != then.gold or (now.decline != then.decline and not names_its_reason):
        return "gold_changed"
    if not _asks_as_much(then.expect or {}, now.expect or {}):
        return "expect_changed"
    return "quarantine_added" if now.quarantine and not then.quarantine else None


def _asks_as_much(then: Any, now: Any) -> bool:
    if isinstance(then, dict) and isinstance(now, dict):
        return all(key in now and _asks_as_much(value, now[key]) for key, value in then.items())
    return canonical.exact(then, now)


def _how_they_fare(outcomes: list[str | None], condition: str) -> str:
    def share(count: int) -> str:
        if count < len(outcomes):
            return f"{count:,} of them"
        return "it" if count == 1 else f"all {count:,}"

    templates = {
        "wrong": "gets {} wrong",
        "error": "gives no answer that can be scored for {}",
        "declined": "declines {}",
    }
    parts = [
        words.format(share(count))
        for outcome, words in templates.items()
        if (count := outcomes.count(outcome))
    ]
    if not parts and all(outcome == "correct" for outcome in outcomes):
        parts = [f"gets {share(len(outcomes))} right"]
    return f", and {condition}today's code {' and '.join(parts)}" if parts else ""


def recording_weakenings(before: bytes | None, after: bytes | None, lane: Lane) -> Iterator[Weakening]:
    """A reply that was recorded anew proves only what whoever recorded it says that it proves."""

    def said(entry: Entry) -> Any:
        return msgspec.to_builtins(msgspec.structs.replace(entry, files={}, sources={}, packages=[]))

    def is_replaced(then: Entry, now: Entry) -> bool:
        """A function that used an edited file, such as its prompt, is another decider, as with edited source."""
        pairs = ((then.files, now.files), (then.sources, now.sources))
        return not canonical.exact(said(then), said(now)) and all(
            earlier.get(name, state) == state for earlier, used in pairs for name, state in used.items()
        )

    old, new = (parse_recording(data, lane) for data in (before, after))
    if replaced := sorted(key for key in old.keys() & new.keys() if is_replaced(old[key], new[key])):
        state = canonical.digest([said(new[key]) for key in replaced])
        yield Weakening(
            "recording_replaced", f"{len(replaced):,} of the recorded replies replaced", state=state
        )


def replaying(options: RunOptions, before: bytes | None, after: bytes | None) -> RunOptions:
    """Options under which earlier cases are answered from either recording, and today's where both have one."""
    both = before + after.partition(b"\n")[2] if before and after else after or before
    return RunOptions(jobs=options.jobs, progress=options.progress, replies="replay", recording=both)


def weakenings_since_pin(
    lane: Lane, pin: Pin, report: Report, recording: bytes | None, options: RunOptions
) -> list[Weakening]:
    """Against the pin that `report` replaces. A pin holds no source, so only `verify --base` compares that."""
    try:
        pinned = pinned_report(lane.workspace, lane.name, pin)
        recorded = pinned_attachment(lane.workspace, lane.name, pin, "recording")
    except SealaneError:
        return []  # The new pin mends a damaged one.

    def retried(keys: set[Key]) -> dict[Key, str]:
        splits = defaultdict[str, list[Case]](list)
        for row in pinned.rows() if keys else ():
            if (row.split, row.id) in keys and row.split not in lane.sealed_splits:
                splits[row.split].append(Case(row.id, row.input, row.gold, row.decline, row.tags, row.expect))
        with (
            contextlib.suppress(InputError),
            LaneContext(lane, replaying(options, recorded, recording)) as context,
        ):
            sheet = Scoresheet(context, report.header)
            for split, cases in splits.items():
                sheet.add(split, cases, [context.decide(split, cases)])
            return {(row.split, row.id): row.outcome for row in sheet.report().rows()}
        return {}

    found = list(setting_weakenings(pinned_settings(pinned.header), pinned_settings(report.header), lane))
    if pinned.sha256 != report.sha256:
        found += case_weakenings(lane, pinned, report, pinned, retried)
    return without_sealed_ids([*found, *recording_weakenings(recorded, recording, lane)], lane, pinned)


def without_sealed_ids(weakenings: list[Weakening], lane: Lane, earlier: Report) -> list[Weakening]:
    """A case that was removed since the earlier report may have been sealed, under any split's name."""
    sealed, mask, withheld = tuple(f"{split}/" for split in lane.sealed_splits), Mask(lane), set()
    if weakenings and mask.covers(earlier):
        withheld = {f"{row.split}/{row.id}" for row in earlier.rows()}
        withheld -= {f"{row.split}/{row.id}" for row in mask.rows(earlier)}
    return [
        msgspec.structs.replace(
            found,
            cases=[case for case in found.cases if not case.startswith(sealed) and case not in withheld],
        )
        for found in weakenings
    ]
