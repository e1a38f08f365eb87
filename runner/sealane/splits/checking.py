"""Everything that is wrong with a lane's open splits, found in one pass. The decider is never scored."""

import functools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

from sealane.base import canonical
from sealane.base.errors import BAD_INPUT, FAILED, PASSED, UNSOUND, InputError
from sealane.base.files import display_path, read_bytes
from sealane.base.similar import near_duplicates
from sealane.base.text import brief, nearest, plural
from sealane.engine.context import LaneContext
from sealane.model.cases import MAX_SPLIT_BYTES, Case, Splits, case_place, input_key, parse_cases, read_cases
from sealane.model.lane import Lane
from sealane.model.runs import RunOptions
from sealane.splits.destination import conflicts, label
from sealane.splits.text_values import type_hints

SplitProblemKind: TypeAlias = Literal[
    "bad input", "failed guard", "two golds", "repeat", "overlap", "near duplicate", "hint"
]
# The first kind that was found sets the exit code. A run gives the same code for the first two.
EXIT_CODES: dict[SplitProblemKind, int] = {
    "bad input": BAD_INPUT,
    "failed guard": UNSOUND,
    "two golds": FAILED,
    "repeat": FAILED,
    "overlap": FAILED,
    "near duplicate": PASSED,
    "hint": PASSED,
}
Located = tuple[str, Case]


class SplitProblem(NamedTuple):
    kind: SplitProblemKind
    message: str


class Checked(NamedTuple):
    """The result of checking one lane."""

    cases: int
    findings: list[SplitProblem]


def exit_code(results: Iterable[Checked], *, strict: bool) -> int:
    kinds = {finding.kind for checked in results for finding in checked.findings}
    code = next((code for kind, code in EXIT_CODES.items() if kind in kinds), PASSED)
    return code or (FAILED if strict and kinds else PASSED)


def check_lane(lane: Lane, only: tuple[str, ...], options: RunOptions) -> Checked:
    """With `only`, other splits are read just to find what those share with them."""
    for name in only:
        if name not in lane.open_splits:
            raise InputError(
                f"lane {lane.name} has no open split {name!r}. {nearest(name, lane.open_splits)}"
            )
    chosen = set(only or lane.open_splits)
    splits: Splits = {}
    findings: list[SplitProblem] = []
    # The chosen splits come last, since a finding belongs to the later of two cases.
    for name in sorted(lane.open_splits, key=chosen.__contains__):
        path = lane.split_path(name)
        try:
            cases, problems = parse_cases(read_bytes(path, MAX_SPLIT_BYTES), display_path(path))
        except InputError as error:
            cases, problems = [], [str(error)]
        findings += [SplitProblem("bad input", problem) for problem in problems if name in chosen]
        if cases or not problems:
            splits[name] = cases
    guarded = {name: list(cases) for name, cases in splits.items() if name in chosen}
    with LaneContext(lane, options) as context:
        hints = [hint for name, cases in guarded.items() for hint in type_hints(context, name, cases)]
        try:
            findings.extend(_likenesses(context, splits, chosen))
        except InputError as error:
            findings.append(SplitProblem("bad input", str(error)))
        findings.extend(_guard_findings(context, guarded))
    findings += [SplitProblem("hint", hint) for hint in hints]
    order = list(EXIT_CODES)
    ranked = sorted(dict.fromkeys(findings), key=lambda finding: order.index(finding.kind))
    return Checked(sum(map(len, guarded.values())), ranked)


def _guard_findings(context: LaneContext, splits: Splits) -> Iterator[SplitProblem]:
    @functools.cache
    def lines_by_id(split: str) -> dict[str, int]:
        return {case.id: case.line for case in splits[split]}

    def locate(split: str, message: str) -> str:
        """A user's guard gives free text and knows no files, so its message gets the line of a case that it names."""
        words = (word.strip("'\":,.()") for word in re.findall(r"(?:^(?![Cc]ase )|\b[Cc]ase )(\S+)", message))
        line = next((f":{lines_by_id(split)[word]}" for word in words if word in lines_by_id(split)), "")
        return f"{display_path(context.lane.split_path(split))}{line}: {message}"

    try:
        for result in context.prepare(splits, keep_going=True, locate=locate):
            yield from (
                SplitProblem("failed guard", f"{problem} [{result.name}]") for problem in result.problems
            )
    except InputError as error:
        yield SplitProblem("bad input", f"{error}\nThe guards from there on were not run.")


def _likenesses(context: LaneContext, splits: Splits, chosen: set[str]) -> Iterator[SplitProblem]:
    """Splits with different configs put an input to different systems, so they are not compared."""
    groups: dict[bytes, Splits] = {}
    for name, cases in splits.items():
        groups.setdefault(canonical.dumps(context.lane.config(name)), {})[name] = cases
    for group in (group for group in groups.values() if chosen & set(group)):
        distinct, twins = _distinct_inputs(group)
        for match in near_duplicates([case.input for _, case in distinct]):
            if (later := distinct[match.position])[0] in chosen:
                earlier = context.place(*distinct[match.other])
                yield SplitProblem(
                    "near duplicate", f"{context.place(*later)} is {match.similarity:.0%} like {earlier}"
                )
        twins = [pair for pair in twins if pair[0][0] in chosen]
        pairs = [(later[1], earlier[1]) for later, earlier in twins]
        for twin, conflicting in zip(twins, conflicts(pairs, context.contract), strict=True):
            yield _twin_finding(context, *twin, conflicting)


def _distinct_inputs(splits: Splits) -> tuple[list[Located], list[tuple[Located, Located]]]:
    """The first case with each input, and each later one paired with the latest before it that has gold."""
    distinct, twins = [], []
    latest: dict[str | bytes, Located] = {}
    for name, cases in splits.items():
        for case in cases:
            located = (name, case)
            earlier = latest.setdefault(key := input_key(case.input), located)
            if earlier is located:
                distinct.append(located)
            else:
                twins.append((located, earlier))
                latest[key] = located if case.is_labelled and not case.quarantine else earlier
    return distinct, twins


def _twin_finding(context: LaneContext, later: Located, earlier: Located, conflicting: bool) -> SplitProblem:
    here, there, text = context.place(*later), context.place(*earlier), brief(later[1].input, 60)
    if conflicting:
        golds = f"has {label(later[1])}, and {there} has {label(earlier[1])}"
        return SplitProblem("two golds", f"{here} {golds}, for the same input {text}")
    kind: SplitProblemKind = "repeat" if later[0] == earlier[0] else "overlap"
    return SplitProblem(kind, f"{here} has the same input as {there}: {text}")


def overlap_warnings(lane: Lane, split: str, cases: Sequence[Case], fix: str = "") -> Iterator[str]:
    """Like `split check`, it compares only splits that have the same config."""
    others = [name for name in lane.open_splits if name != split and lane.config(name) == lane.config(split)]
    new = {input_key(case.input) for case in cases} if others else set()
    for name in others if new else ():
        try:
            shared = [case for case in read_cases(lane.split_path(name)) if input_key(case.input) in new]
        except InputError:
            continue  # A fault in another split is no reason to refuse these cases.
        if shared:
            yield (
                f"Split {name} already has {plural(len(shared), 'input')} of these cases, which "
                f"`sealane split check` fails as overlap. {case_place(lane.split_path(name), shared[0])} has "
                f"{brief(shared[0].input, 60)}, with {label(shared[0])}. {fix}"
            ).rstrip()
