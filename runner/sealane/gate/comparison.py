"""Several candidates side by side: their figures, a paired test of each two, and the cases where they differ."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import msgspec
from msgspec import UNSET

from sealane.base.errors import InputError, UnsoundError
from sealane.base.stats import Agreement, paired_p_value
from sealane.base.text import nearest, plural
from sealane.engine.run import run_and_store
from sealane.gate.masking import Mask
from sealane.gate.staleness import changed_since
from sealane.model.judging import judge_of
from sealane.model.lane import Lane, load_lane
from sealane.model.latency import Latency
from sealane.model.problems import Bound
from sealane.model.report import Counts, Outcome, Report, Row
from sealane.model.runs import Run, RunOptions, Sidecar, load_latest, why_stopped
from sealane.model.saved_run import read_saved
from sealane.model.workspace import Workspace

# A digest of a case's input and gold, and which repeat of it this is. Ids and splits may differ between lanes.
Question: TypeAlias = tuple[str, int]


@dataclass(frozen=True)
class Candidate:
    """One lane's run, or one file's. A bare report has no sidecar, and so no latency or tokens."""

    name: str
    report: Report
    sidecar: Sidecar | None
    settings: list[str] = field(default_factory=list)
    mask: Mask | None = None  # for a file of a lane of this workspace, whose cases may have been sealed since

    def rows(self) -> Iterator[Row]:
        return self.mask.rows(self.report) if self.mask else self.report.rows()

    @cached_property
    def counts(self) -> Counts:
        counts = Counts()
        counts.add(self.rows())
        return counts

    @property
    def judge(self) -> Agreement | None:
        return judge_of(self.report.header, self.sidecar.judge if self.sidecar else None)

    @property
    def bound(self) -> float | None:
        right = self.sidecar.quarantined_right if self.sidecar else {}
        disputed = sum(
            row.outcome == "quarantined"
            and row.answer is not UNSET
            and row.id not in right.get(row.split, ())
            for row in (self.rows() if self.counts.quarantined else ())
        )
        return Bound.of(self.counts, disputed, self.judge).value

    @property
    def latency(self) -> Latency | None:
        return self.sidecar.latency if self.sidecar else None

    @property
    def tokens(self) -> dict[str, int]:
        return self.sidecar.tokens if self.sidecar else {}

    @property
    def models(self) -> list[str]:
        return self.sidecar.models if self.sidecar else []

    def questions(self) -> Iterator[tuple[Question, Row]]:
        """A quarantined case is in dispute, so it favours nobody."""
        seen = Counter[str]()
        for row in self.rows():
            if not row.quarantine:
                digest = row.question
                seen[digest] += 1
                yield (digest, seen[digest]), row

    @cached_property
    def outcomes(self) -> dict[Question, Outcome]:
        return {question: row.outcome for question, row in self.questions()}

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "lane": self.report.header.lane,
            "settings": self.settings,
            "sha256": self.report.sha256,
            "counts": self.counts.as_json(),
            "coverage": self.counts.coverage,
            "upper_bound": self.bound,
            "judge": self.judge and self.judge.as_json(),
            "latency": msgspec.to_builtins(self.latency),
            "tokens": self.tokens,
            "models": self.models,
        }


class PairResult(msgspec.Struct, frozen=True):
    """McNemar's exact test on the cases that two candidates share."""

    a: str
    b: str
    shared: int
    only_a_correct: int
    only_b_correct: int
    p_value: float


@dataclass(frozen=True)
class Comparison:
    candidates: list[Candidate]

    @cached_property
    def pairs(self) -> list[PairResult]:
        return list(itertools.starmap(_pair, itertools.combinations(self.candidates, 2)))

    @cached_property
    def differences(self) -> list[list[Row | None]]:
        """For each case whose outcomes differ, every candidate's row. Those with a wrong answer come first."""
        everyone = [candidate.outcomes for candidate in self.candidates]
        found: dict[Question, list[Row | None]] = {
            question: [None] * len(everyone)
            for question in itertools.chain(*everyone)
            if len({outcomes[question] for outcomes in everyone if question in outcomes}) > 1
        }
        for column, candidate in enumerate(self.candidates):
            for question, row in candidate.questions():
                if question in found:
                    found[question][column] = row
        return sorted(
            found.values(), key=lambda rows: not any(row and row.outcome == "wrong" for row in rows)
        )

    @cached_property
    def warnings(self) -> list[str]:
        """Why the figures may not be like for like."""
        warnings = []
        for (a, b), pair in zip(itertools.combinations(self.candidates, 2), self.pairs, strict=True):
            if apart := len(a.outcomes) + len(b.outcomes) - 2 * pair.shared:
                warnings.append(
                    f"{plural(apart, 'case')} of {a.name} or {b.name} had no match in the other, by "
                    "input and gold. The paired test leaves them out."
                )
            if _scoring(a) != _scoring(b):
                warnings.append(f"{a.name} and {b.name} were scored by different comparators or checks.")
        return warnings

    def as_json(self) -> dict[str, Any]:
        def difference(rows: list[Row | None]) -> dict[str, Any]:
            first = msgspec.to_builtins(next(filter(None, rows)))
            replies = {
                candidate.name: _only(msgspec.to_builtins(row), "split", "id", "outcome", "answer", "reason")
                for candidate, row in zip(self.candidates, rows, strict=True)
                if row
            }
            return _only(first, "split", "id", "input", "gold", "decline") | {"replies": replies}

        return {
            "candidates": [candidate.as_json() for candidate in self.candidates],
            "pairs": msgspec.to_builtins(self.pairs),
            "differences": list(map(difference, self.differences)),
            "warnings": self.warnings,
        }


def compare_candidates(names: Sequence[str], options: RunOptions) -> Comparison:
    """Each name is a lane or a file. A lane is run only if its latest run is missing, partial or out of date."""
    if len(set(names)) < max(len(names), 2):
        raise InputError("compare takes two or more different lanes or files.")
    try:
        workspace: Workspace | None = Workspace.find()
    except InputError:
        workspace = None  # Files need none.
    lanes = workspace.lane_names() if workspace else []
    for name in names:
        if name not in lanes and not Path(name).is_file():
            raise InputError(f"{name!r} is neither a lane nor a file. {nearest(name, lanes)}")
    comparison = Comparison([_candidate(workspace, lanes, name, options) for name in names])
    for pair in comparison.pairs:
        if not pair.shared:
            raise InputError(
                f"{pair.a} and {pair.b} share no case with the same input and gold, so they cannot be compared."
            )
    return comparison


def _candidate(workspace: Workspace | None, lanes: list[str], name: str, options: RunOptions) -> Candidate:
    if workspace and name in lanes:
        run = _current_run(load_lane(workspace, name), options)
        if run.report is None:
            raise UnsoundError(f"lane {name}: {'; '.join(run.reasons)}. `sealane run {name}` says why.")
        return Candidate(name, run.report, run.sidecar)
    header, report = read_saved(Path(name))
    mask = None
    if workspace and report.header.lane in lanes:
        mask = Mask(load_lane(workspace, report.header.lane))
    return Candidate(name, report, header.run if header else None, header.settings if header else [], mask)


def _current_run(lane: Lane, options: RunOptions) -> Run:
    run = None if why_stopped(lane.workspace, lane.name) else load_latest(lane.workspace, lane.name)
    is_whole = run and run.report and "not selected" not in run.sidecar.not_run.values()
    if run and is_whole and not changed_since(lane, run, run.report):
        return run
    return run_and_store(lane, options).run


def _pair(a: Candidate, b: Candidate) -> PairResult:
    both = Counter(
        (outcome == "correct", b.outcomes[question] == "correct")
        for question, outcome in a.outcomes.items()
        if question in b.outcomes
    )
    only_a, only_b = both[True, False], both[False, True]
    return PairResult(a.name, b.name, both.total(), only_a, only_b, paired_p_value(only_a, only_b))


def _scoring(candidate: Candidate) -> dict[str, Any]:
    return _only(candidate.report.header.policy.get("contract", {}), "compare", "check")


def _only(document: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: document[key] for key in keys if key in document}
