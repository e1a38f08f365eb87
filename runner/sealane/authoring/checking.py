"""Everything that is wrong with a lane's open splits, found in one pass. The decider is never scored."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from sealane import canonical
from sealane.authoring.drafts import conflicts, input_key, label
from sealane.authoring.text_values import type_hints
from sealane.data.cases import MAX_SPLIT_BYTES, Case, parse_cases
from sealane.data.lane import Lane
from sealane.data.replies import Contract
from sealane.data.similar import near_duplicates
from sealane.engine.asking import Asker
from sealane.engine.guarding import Splits, run_guards
from sealane.engine.journal import Journal
from sealane.engine.options import Options
from sealane.errors import BAD_INPUT, FAILED, PASSED, UNSOUND, InputError
from sealane.files import read_bytes, shown
from sealane.guards.well_formed import place
from sealane.source.lane_code import LaneCode
from sealane.text import brief, nearest
from sealane.workers.lane_functions import LaneFunctions
from sealane.workers.roles import Roles

Kind: TypeAlias = Literal[
    "bad input", "failed guard", "two golds", "repeat", "overlap", "near duplicate", "hint"
]
# The first kind that was found sets the exit code. A run gives the same code for the first two.
EXIT_CODES: dict[Kind, int] = {
    "bad input": BAD_INPUT,
    "failed guard": UNSOUND,
    "two golds": FAILED,
    "repeat": FAILED,
    "overlap": FAILED,
    "near duplicate": PASSED,
    "hint": PASSED,
}
Located = tuple[str, Case]


class Finding(NamedTuple):
    kind: Kind
    message: str


class Checked(NamedTuple):
    cases: int
    findings: list[Finding]


def check_lane(lane: Lane, only: tuple[str, ...], options: Options) -> Checked:
    """With `only`, other splits are read just to find what those share with them."""
    for name in only:
        if name not in lane.open_splits:
            raise InputError(
                f"lane {lane.name} has no open split {name!r}. {nearest(name, lane.open_splits)}"
            )
    chosen = set(only or lane.open_splits)
    splits: Splits = {}
    findings: list[Finding] = []
    # The chosen splits come last, since a finding belongs to the later of two cases.
    for name in sorted(lane.open_splits, key=chosen.__contains__):
        path = lane.split_path(name)
        try:
            cases, problems = parse_cases(read_bytes(path, MAX_SPLIT_BYTES), shown(path))
        except InputError as error:
            cases, problems = [], [str(error)]
        findings += [Finding("bad input", problem) for problem in problems if name in chosen]
        if cases or not problems:
            splits[name] = cases
    guarded = {name: list(cases) for name, cases in splits.items() if name in chosen}
    hints = [hint for name, cases in guarded.items() for hint in type_hints(lane, name, cases)]
    with LaneFunctions(Roles(lane), options.jobs) as functions:
        try:
            findings.extend(_likenesses(lane, splits, chosen, functions))
        except InputError as error:
            findings.append(Finding("bad input", str(error)))
        findings.extend(_guard_findings(lane, guarded, options, functions))
    findings += [Finding("hint", hint) for hint in hints]
    order = list(EXIT_CODES)
    ranked = sorted(dict.fromkeys(findings), key=lambda finding: order.index(finding.kind))
    return Checked(sum(map(len, guarded.values())), ranked)


def _guard_findings(
    lane: Lane, splits: Splits, options: Options, functions: LaneFunctions
) -> Iterator[Finding]:
    try:
        for result in run_guards(LaneCode(lane), splits, Asker(lane, options, Journal()), functions):
            by_id = {
                name: {case.id: case for case in cases} for name, cases in splits.items() if result.problems
            }
            for problem in result.problems:
                yield Finding("failed guard", f"{_with_place(lane, by_id, problem)} [{result.name}]")
    except InputError as error:
        yield Finding("bad input", f"{error}\nThe guards from there on were not run.")


def _with_place(lane: Lane, by_id: dict[str, dict[str, Case]], problem: str) -> str:
    """A lane's own guard knows no files. Its message gets the line of the first case that it names."""
    found = re.match(r"split ([\w-]+): (.*)", problem, re.DOTALL)
    if not found or found[1] not in by_id:
        return problem
    split, message = found.groups()
    words = (word.strip("'\":,.()") for word in re.findall(r"(?:^(?![Cc]ase )|\b[Cc]ase )(\S+)", message))
    line = next((f":{by_id[split][word].line}" for word in words if word in by_id[split]), "")
    return f"{shown(lane.split_path(split))}{line}: {message}"


def _likenesses(lane: Lane, splits: Splits, chosen: set[str], functions: LaneFunctions) -> Iterator[Finding]:
    """Splits with different configs put an input to different systems, so they are not compared."""
    groups: dict[bytes, Splits] = {}
    for name, cases in splits.items():
        groups.setdefault(canonical.dumps(lane.config(name)), {})[name] = cases
    for group in (group for group in groups.values() if chosen & set(group)):
        distinct, twins = _distinct_inputs(group)
        for match in near_duplicates([case.input for _, case in distinct]):
            if (later := distinct[match.position])[0] in chosen:
                earlier = place(lane, *distinct[match.other])
                yield Finding(
                    "near duplicate", f"{place(lane, *later)} is {match.similarity:.0%} like {earlier}"
                )
        twins = [pair for pair in twins if pair[0][0] in chosen]
        pairs = [(later[1], earlier[1]) for later, earlier in twins]
        for twin, conflicting in zip(twins, conflicts(pairs, Contract(lane.spec), functions), strict=True):
            yield _twin_finding(lane, *twin, conflicting)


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


def _twin_finding(lane: Lane, later: Located, earlier: Located, conflicting: bool) -> Finding:
    here, there, text = place(lane, *later), place(lane, *earlier), brief(later[1].input, 60)
    if conflicting:
        golds = f"has {label(later[1])}, and {there} has {label(earlier[1])}"
        return Finding("two golds", f"{here} {golds}, for the same input {text}")
    kind: Kind = "repeat" if later[0] == earlier[0] else "overlap"
    return Finding(kind, f"{here} has the same input as {there}: {text}")
