"""Choosing a confidence threshold on one split, and judging it on others that had no say in it."""

import dataclasses
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec import UNSET

from sealane.base.errors import InputError, UnsoundError
from sealane.base.files import locked, write_atomic
from sealane.base.stats import ALPHA, Agreement, percent, upper_bound
from sealane.base.text import brief, listing, plural
from sealane.compare.builtin import text_key
from sealane.deciders.base import kind_of
from sealane.engine.context import LaneContext
from sealane.engine.run import evaluate, run_and_store
from sealane.model.judging import allowing_for, has_judge, judge_of, probes_path
from sealane.model.lane import Lane, edited_lane_file, load_lane
from sealane.model.probes import load_judge_probes
from sealane.model.problems import Bound, Kind, Problem, score_problems
from sealane.model.replies import LOW_CONFIDENCE
from sealane.model.report import Counts, RiskPoint, Row, risk_curve
from sealane.model.risk import MOST_CASES, answers_needed, cases_to_certify, certify
from sealane.model.runs import Run, RunOptions, save_latest

# The names that people give to the split that they tune on, the likeliest first.
_TUNING_NAMES = ("calibration", "calibrate", "calib", "cal", "tune", "dev", "validation", "val", "train")
_HELD_OUT_NAMES = ("test", "eval", "holdout", "heldout", "check")
_LEAST_RISK = 1e-9


@dataclass(frozen=True)
class Calibration:
    """A threshold and how it fared, or why none could be chosen."""

    lane: str
    chosen_on: str
    reported_on: list[str]
    curve: list[RiskPoint]  # of the split that it was chosen on
    reasons: list[str]  # it passes only when there is none
    culprits: list[Row]  # the cases behind the reasons, or the wrong answers that `max_risk` allows
    run: Run  # with no threshold
    max_risk: float | None = None
    cases_needed: int | None = None  # to certify `max_risk`, when these did not
    threshold: float | None = None
    whole: dict[str, Counts] = dataclasses.field(default_factory=dict)  # each split, at the threshold
    unseen: dict[str, Counts] = dataclasses.field(default_factory=dict)  # each reported split, less overlap
    overlap: int = 0

    @property
    def held_out(self) -> Counts:
        return Counts.total(self.unseen.values())

    @property
    def judge(self) -> Agreement | None:
        assert self.run.report
        return judge_of(self.run.report.header, self.run.sidecar.judge)

    @property
    def bound(self) -> Bound:
        return Bound.of(self.held_out, judge=self.judge)

    @property
    def test(self) -> tuple[float, float]:
        """The rate and the alpha at which caught wrong answers are tested. A judge that misses some lowers both."""
        assert self.max_risk
        caught, alpha = allowing_for(self.judge)
        return max(self.max_risk * caught, _LEAST_RISK), alpha

    @property
    def remaining_wrong(self) -> int:
        return sum(counts.wrong for counts in self.whole.values())

    @property
    def odds(self) -> float:
        """The chance that the surest wrong answer of all lies in the tuning split, so that wrong = 0 holds."""
        return self.whole[self.chosen_on].n / (self.whole[self.chosen_on].n + self.held_out.n)

    def as_json(self) -> dict[str, Any]:
        def figures(counts: Counts) -> dict[str, Any]:
            return {"counts": counts.as_json(), "committed": counts.committed, "coverage": counts.coverage}

        found, held_out = self.threshold is not None, self.held_out
        bound = self.bound.value or 1.0
        reported = {"splits": self.reported_on, "overlap": self.overlap, "upper_bound": bound}
        certificate = {
            "max_risk": self.max_risk,
            "certified": not self.reasons,
            "cases_needed": self.cases_needed,
            "remaining_wrong": self.remaining_wrong,
        }
        return {
            "passed": not (self.reasons or self.remaining_wrong),
            "lane": self.lane,
            "threshold": self.threshold,
            "reasons": self.reasons,
            "chosen_on": {"split": self.chosen_on} | (figures(self.whole[self.chosen_on]) if found else {}),
            "reported_on": reported | figures(held_out) if found and self.unseen else None,
            "curve": [
                {"threshold": point.threshold, "coverage": point.coverage, "wrong": point.wrong}
                for point in self.curve
            ],
        } | (certificate if self.max_risk else {"odds": self.odds if found else None})


def calibrate(
    lane: Lane,
    choose_on: str | None,
    report_on: Sequence[str],
    options: RunOptions,
    max_risk: float | None = None,
) -> Calibration:
    """Choose for wrong = 0, or with `max_risk` for a wrong rate of at most that, with 95% confidence."""
    if max_risk is not None and not _LEAST_RISK <= max_risk < 1:
        raise InputError("--max-risk is a share between 0 and 1, such as 0.02 for 2%.")
    if max_risk and has_judge(lane) and not _has_wrong_probes(lane):
        raise InputError(
            f"the judge of lane {lane.name} is unchecked, so no wrong rate can be certified from its verdicts. "
            "Give it `probes` that include wrong answers."
        )
    tuning, others = _splits(lane, choose_on, report_on, fewest=1 if max_risk else 2)
    run = _run_without_threshold(lane, dataclasses.replace(options, splits=(tuning, *others)))
    assert run.report
    rows = list(run.report.rows())
    tuning_rows, fresh = _part(rows, tuning)
    if not (fresh or max_risk):
        raise InputError(
            f"every input of {' and '.join(others)} is also in {tuning}, so nothing is left to judge a "
            "threshold on. Give the lane a split of other cases."
        )
    curve = risk_curve(_with_disputes_as_wrong(tuning_rows, run) if max_risk else tuning_rows)
    outcome = Calibration(lane.name, tuning, others, curve, [], [], run, max_risk)
    if obstacle := _obstacle(lane, rows, tuning_rows, curve):
        return dataclasses.replace(outcome, reasons=[obstacle[0]], culprits=obstacle[1])

    point = (
        certify(curve, *outcome.test) if max_risk else next((p for p in reversed(curve) if not p.wrong), None)
    )
    if point is None:
        return _uncertified(outcome, len(tuning_rows)) if max_risk else _surest_is_wrong(outcome, tuning_rows)
    threshold = _with_margin(point, curve) if max_risk else point.threshold
    wrong = [row for row in rows if _at(threshold, row).outcome == "wrong"]
    outcome = dataclasses.replace(
        outcome,
        threshold=threshold,
        whole=_counts(threshold, rows),
        unseen=_counts(threshold, fresh),
        overlap=len(rows) - len(tuning_rows) - len(fresh),
    )
    if max_risk:
        return dataclasses.replace(outcome, reasons=_contradiction(outcome, max_risk), culprits=wrong)
    if wrong:
        splits = " and ".join(sorted({row.split for row in wrong}))
        reason = f"the threshold {threshold} lets {plural(len(wrong), 'wrong answer')} through on {splits}"
        return dataclasses.replace(outcome, reasons=[reason], culprits=wrong)
    if not outcome.held_out.committed:
        reason = f"at the threshold {threshold} no new case of {' or '.join(others)} is answered, which proves nothing"
        return dataclasses.replace(outcome, reasons=[reason])
    return outcome


def _has_wrong_probes(lane: Lane) -> bool:
    path = probes_path(lane)
    return path is not None and not all(probe.should_pass for probe in load_judge_probes(path))


def _with_margin(point: RiskPoint, curve: list[RiskPoint]) -> float:
    """A hair below the point's confidence, whose last digits may differ on another CPU. The same cases pass it."""
    least = point.threshold
    if least == float(f"{least:.6g}"):  # It was rounded already.
        return least
    below = next((other.threshold for other in curve if other.threshold < least), -math.inf)
    lowered = least - min((least - below) / 2, 1e-5 * abs(least))
    return lowered if lowered > below else least


def _with_disputes_as_wrong(rows: list[Row], run: Run) -> Iterator[Row]:
    """A certificate, like a bound, counts a quarantined answer that differs from its gold."""
    for row in rows:
        is_disputed = row.outcome == "quarantined" and row.id not in run.sidecar.quarantined_right.get(
            row.split, ()
        )
        yield msgspec.structs.replace(row, outcome="wrong") if is_disputed else row


def _surest_is_wrong(outcome: Calibration, tuning_rows: list[Row]) -> Calibration:
    top = outcome.curve[0].threshold
    why = f"a wrong answer has the highest confidence, {brief(top)}"
    reason = f"no threshold gives wrong = 0 on {outcome.chosen_on}: {why}"
    surest = [row for row in tuning_rows if row.outcome == "wrong" and row.confidence == top]
    return dataclasses.replace(outcome, reasons=[reason], culprits=surest)


def _uncertified(outcome: Calibration, cases: int) -> Calibration:
    assert outcome.max_risk
    risk, alpha = outcome.test
    needed = cases_to_certify(outcome.curve, cases, risk, alpha)
    enough = (
        f"About {needed:,} cases like them would" if needed else f"Nor would {MOST_CASES:,} cases like them"
    )
    reason = (
        f"the {plural(cases, 'case')} of {outcome.chosen_on} cannot certify a wrong rate of at most "
        f"{percent(outcome.max_risk)}. {enough}. With no wrong answer, it takes "
        f"{plural(answers_needed(risk, alpha=alpha), 'answer')} at or above the threshold"
    )
    if outcome.judge:
        reason += (
            f", since the judge may catch only {percent(allowing_for(outcome.judge)[0])} of wrong answers"
        )
    return dataclasses.replace(outcome, reasons=[reason], cases_needed=needed)


def _contradiction(outcome: Calibration, max_risk: float) -> list[str]:
    """A certificate holds for cases like the tuning split's. The other splits may show that they are not."""
    counts = outcome.held_out
    if 1 - upper_bound(counts.covered, counts.committed, ALPHA) <= max_risk:
        return []
    return [
        f"the threshold {outcome.threshold} is certified on {outcome.chosen_on}, but {counts.wrong:,} of "
        f"{plural(counts.committed, 'answer')} on {' and '.join(outcome.reported_on)} are wrong, which is more than "
        f"chance allows at {percent(max_risk)}. The splits may hold different kinds of case"
    ]


def _splits(
    lane: Lane, choose_on: str | None, report_on: Sequence[str], fewest: int
) -> tuple[str, list[str]]:
    if sealed := [name for name in (choose_on, *report_on) if name in lane.sealed_splits]:
        raise InputError(f"split {sealed[0]} is sealed, and calibrate shows single cases. Use open splits.")
    if choose_on in report_on:
        raise InputError(
            f"a threshold chosen on {choose_on} cannot be judged on {choose_on}. Name another split."
        )
    names = [name for name in lane.spec.splits if name in lane.open_splits]
    free = [name for name in names if name not in report_on]
    if len(names) < fewest or not (free or choose_on):
        raise InputError(
            f"calibrate needs two open splits, one to choose the threshold on and one to judge it on. Lane "
            f"{lane.name} has: {', '.join(names) or 'none'}. Add one with "
            f"`sealane split import FILE --lane {lane.name} --split NAME`."
        )
    tuning = choose_on or _usual_tuning(free)
    return tuning, sorted(set(report_on or names) - {tuning})


def _usual_tuning(names: Sequence[str]) -> str:
    usual = [name for name in _TUNING_NAMES if name in names]
    return (usual or sorted(names, key=lambda name: name in _HELD_OUT_NAMES))[0]


def _part(rows: Sequence[Row], tuning: str) -> tuple[list[Row], list[Row]]:
    """The tuning split's rows, and the others less its inputs, which would flatter a threshold in any spelling."""
    tuning_rows = [row for row in rows if row.split == tuning]
    seen = {text_key(row.input) for row in tuning_rows}
    return tuning_rows, [row for row in rows if row.split != tuning and text_key(row.input) not in seen]


@dataclass(frozen=True)
class SplitCurve:
    """One split's risk curve. A split that judges a threshold leaves out the inputs of the one that chose it."""

    split: str
    is_tuning: bool
    points: list[RiskPoint]

    def at(self, threshold: float) -> RiskPoint | None:
        """The figures under a threshold. None when it lets no answer through."""
        return next((point for point in reversed(self.points) if point.threshold >= threshold), None)


def curves_by_split(rows: Sequence[Row], declared: Sequence[str] = ()) -> list[SplitCurve]:
    """The curves behind `calibrate`'s figures, the tuning split's first. `declared` is lane.toml's order of splits."""
    present = dict.fromkeys(row.split for row in rows)
    if all(row.confidence is None for row in rows):
        return []
    tuning = _usual_tuning([name for name in (*declared, *present) if name in present])
    tuning_rows, fresh = _part(rows, tuning)
    curves = [SplitCurve(tuning, True, risk_curve(tuning_rows))]
    curves += [
        SplitCurve(name, False, risk_curve(row for row in fresh if row.split == name)) for name in present
    ]
    return [curve for curve in curves if curve.points]


def _run_without_threshold(lane: Lane, options: RunOptions) -> Run:
    """A run in which every answer meets the comparator, the lane's check and its case's `expect`."""
    if lane.spec.contract.min_confidence is not None:  # An empty [contract] would make the stored run stale.
        contract = msgspec.structs.replace(lane.spec.contract, min_confidence=None)
        lane = dataclasses.replace(lane, spec=msgspec.structs.replace(lane.spec, contract=contract))
    run = evaluate(LaneContext(lane, options)).run
    if run.report is None:
        problems = [problem for guard in run.sidecar.guards for problem in guard.problems]
        raise UnsoundError(
            f"lane {lane.name}: {'; '.join(run.reasons)}, so no case was scored.\n{listing(problems)}"
        )
    return run


def _obstacle(
    lane: Lane, rows: list[Row], tuning_rows: list[Row], curve: list[RiskPoint]
) -> tuple[str, list[Row]] | None:
    """Why no threshold can be chosen, with the cases that show it."""
    answers = [row for row in rows if row.answer is not UNSET]
    if answers and all(row.confidence is None for row in answers):
        how = kind_of(lane).confidence_hint
        raise InputError(
            f"calibrate needs a `confidence` with each answer, and lane {lane.name} gives none. {how}"
        )
    if errors := [row for row in rows if row.outcome == "error"]:
        return f"{plural(len(errors), 'error')}, and an error may hide a wrong answer", errors
    if bare := [row for row in answers if row.confidence is None]:
        return (
            f"{plural(len(bare), 'answer')} came with no confidence, and a threshold makes that an error",
            bare,
        )
    split = tuning_rows[0].split
    if not curve:
        return f"no case of {split} was answered", []
    return None


def _at(threshold: float, row: Row) -> Row:
    """The row as it would score under the threshold."""
    if row.answer is UNSET or (row.confidence is not None and row.confidence >= threshold):
        return row
    is_right = row.decline in (True, LOW_CONFIDENCE)
    outcome = "quarantined" if row.quarantine else "correct" if is_right else "declined"
    return msgspec.structs.replace(row, outcome=outcome)


def _counts(threshold: float, rows: list[Row]) -> dict[str, Counts]:
    counts: dict[str, Counts] = {}
    for row in rows:
        counts.setdefault(row.split, Counts()).add([_at(threshold, row)])
    return counts


def settings_to_adopt(lane: Lane, calibration: Calibration) -> dict[str, float]:
    """The threshold, and a coverage floor if the lane needs one. A floor that the lane sets is never lowered."""
    assert calibration.threshold is not None
    settings = {"min_confidence": calibration.threshold}
    floors = [
        min(100 * counts.covered // counts.answerable, 99) if counts.answerable else 99
        for split, counts in calibration.whole.items()
        if counts.declined and lane.spec.splits[split].min_coverage is None
    ]
    if floors and lane.spec.contract.min_coverage is None:
        settings["min_coverage"] = min(floors) / 100
    return settings


def problems_with(calibration: Calibration, settings: dict[str, float]) -> list[Problem]:
    """What a run would still find once these settings are adopted, besides the wrong answers that remain."""
    assert calibration.run.report
    header = calibration.run.report.header
    policy = header.policy | {"contract": header.policy.get("contract", {}) | settings}
    problems = score_problems(msgspec.structs.replace(header, policy=policy), calibration.whole)
    return [problem for problem in problems if problem.kind is not Kind.WRONG_ANSWERS]


def adopt(lane: Lane, settings: dict[str, float]) -> None:
    with locked(lane.folder):
        write_atomic(lane.file, edited_lane_file(lane, ("contract",), settings))


def store_run(lane: Lane, calibration: Calibration, options: RunOptions) -> None:
    """Make the latest run that of the lane as it now stands, so that `report` shows it."""
    lane = load_lane(lane.workspace, lane.name)
    if lane.spec.contract.min_confidence is None:
        save_latest(lane.workspace, calibration.run)
    else:  # A threshold changes what `check` and `expect` see, so the rows cannot be derived from that run's.
        splits = (calibration.chosen_on, *calibration.reported_on)
        run_and_store(lane, dataclasses.replace(options, splits=splits, replies="reuse"))
