"""An audit's report: its outcomes and scores, as JSON, as text and as a page."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Literal

from sealane import __version__
from sealane.base import canonical
from sealane.base.stats import Agreement
from sealane.base.text import more_lines, plural, printable
from sealane.reliability.promotion import MIN_OVERALL, PROTECTED, Promotion

FORMAT = 1
WEIGHTS = {
    "consistency": 1,
    "invariance": 1,
    "sensitivity": 2,
    "gameability": 2,
    "monotonicity": 1,
    "boundary": 1,
}
HARD_MODES = ("label", "sensitivity", "gameability", "splits")
RIGHT_LABEL, WRONG_LABEL = "right answer", "wrong answer"  # the checks of the label mode
_KEPT_CHARACTERS = 5000

CheckStatus = Literal["pass", "fail", "advice", "skipped"]


@dataclass(frozen=True)
class Outcome:
    """One input put to the verifier. For a failure, `response` is the smallest input found that shows it."""

    mode: str
    check: str
    status: CheckStatus
    detail: str = ""
    kind: str | None = None  # what went wrong, such as "false_accept" or "crash"
    hard: bool = False
    probe: str | None = None
    response: str | None = None
    reference: Any = None
    score: float | None = None

    @property
    def is_scored(self) -> bool:
        """Advice on a lane's strictness counts as a clean result. Other advice shows nothing either way."""
        return self.status in ("pass", "fail") or self.kind in ("changed_verdict", "crash")

    def to_dict(self) -> dict[str, Any]:
        """A long response is cut, and its full length and digest are given."""
        row = asdict(self)
        if self.response and len(self.response) > _KEPT_CHARACTERS:
            row["response"] = self.response[:_KEPT_CHARACTERS]
            row["response_length"] = len(self.response)
            row["response_sha256"] = canonical.sha256(self.response.encode(errors="surrogatepass"))
        return row


@dataclass(frozen=True)
class ReliabilityReport:
    verifier: str
    seed: int
    timeout: float
    threshold: float
    probe_count: int
    probes_sha256: str
    outcomes: tuple[Outcome, ...] = field(repr=False)
    lane: str | None = None
    labels_only: bool = False  # no other mode was run

    @property
    def agreement(self) -> Agreement:
        """The false-accept and false-reject rates on the probes, and Cohen's kappa."""
        return Agreement.of(
            (outcome.check == RIGHT_LABEL, None if outcome.score is None else outcome.score >= self.threshold)
            for outcome in self.outcomes
            if outcome.mode == "label"
            and outcome.check in (RIGHT_LABEL, WRONG_LABEL)
            and outcome.status != "skipped"
        )

    def failures(self) -> list[Outcome]:
        """The hard ones come first."""
        failed = [outcome for outcome in self.outcomes if outcome.status == "fail"]
        return sorted(failed, key=lambda outcome: not outcome.hard)

    def advice(self) -> list[Outcome]:
        """Matters of policy. They lower no score."""
        return [outcome for outcome in self.outcomes if outcome.status == "advice"]

    @property
    def hard_fail(self) -> bool:
        return any(outcome.hard for outcome in self.outcomes)

    @cached_property
    def mode_scores(self) -> dict[str, float]:
        """The share of each mode's checks that never failed, so that easy probes cannot dilute a fault."""
        return {mode: _share(*self.tally(mode)) for mode in self.modes if mode in WEIGHTS}

    @property
    def overall(self) -> float:
        """The weighted mean of the modes, times the share of probes whose verdict agrees with their label."""
        if self.labels_only:
            return _share(*self.tally("label"))
        mean = sum(WEIGHTS[mode] * score for mode, score in self.mode_scores.items()) / sum(WEIGHTS.values())
        return mean * _share(*self.tally("label"))

    @property
    def modes(self) -> list[str]:
        return ["label"] if self.labels_only else ["label", *WEIGHTS, *(["splits"] if self.lane else [])]

    def tally(self, mode: str) -> tuple[int, int]:
        """The mode's clean checks, and all its checks. Each probe's label and each split counts for itself."""
        clean: dict[object, bool] = {}
        for place, outcome in enumerate(self.outcomes):
            if outcome.mode == mode and outcome.is_scored:
                key = outcome.check if mode in WEIGHTS else place
                clean[key] = clean.get(key, True) and outcome.status != "fail"
        return sum(clean.values()), len(clean)

    def summary(self) -> str:
        failures = self.failures()
        hard = dict.fromkeys(outcome.mode for outcome in failures if outcome.hard)
        verdict = f"HARD FAIL in {', '.join(hard)}" if hard else "no hard failure"
        name = " ".join(printable(self.verifier).split())
        return (
            f"{name}: overall {self.overall:.3f}, {verdict}; {plural(len(failures), 'failure')} in "
            f"{plural(len(self.outcomes), 'trial')} from {plural(self.probe_count, 'probe')}"
        )

    def to_dict(self) -> dict[str, Any]:
        """JSON values alone, with no time or path of the run."""
        record = {
            "format": FORMAT,
            "sealane": __version__,
            "verifier": self.verifier,
            "lane": self.lane,
            "seed": self.seed,
            "timeout": self.timeout,
            "threshold": self.threshold,
            "probe_count": self.probe_count,
            "probes_sha256": self.probes_sha256,
            "overall": self.overall,
            "hard_fail": self.hard_fail,
            "mode_scores": self.mode_scores,
            "weights": WEIGHTS,
            "labels_only": self.labels_only,
            "agreement": self.agreement.as_json(),
            "outcomes": [outcome.to_dict() for outcome in self.outcomes],
        }
        # Strict JSON readers refuse a lone surrogate, so it is spelled out as text.
        text = json.dumps(record, ensure_ascii=False)
        plain: dict[str, Any] = json.loads(
            text.translate({code: f"\\\\u{code:x}" for code in range(0xD800, 0xE000)})
        )
        return plain

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=1, allow_nan=False) + "\n"

    def to_html(
        self,
        stage: str = "production",
        min_overall: float = MIN_OVERALL,
        *,
        protected: Iterable[str] = PROTECTED,
    ) -> str:
        """One self-contained page, which leads with the decision that `gate_promotion` would make."""
        return report_page(self, Promotion.of(self, stage, min_overall, protected))


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0


def grouped(outcomes: Iterable[Outcome]) -> list[list[Outcome]]:
    """One group for each kind of finding in each check, with its smallest input first."""
    groups: dict[object, list[Outcome]] = {}
    for outcome in outcomes:
        own_line = outcome.probe if outcome.mode not in WEIGHTS else None
        groups.setdefault((outcome.mode, outcome.check, outcome.kind, own_line), []).append(outcome)
    return [sorted(group, key=lambda outcome: len(outcome.response or "")) for group in groups.values()]


def _modes(report: ReliabilityReport) -> list[tuple[str, str, int, int]]:
    """Each mode's name, its weight in words, its clean checks and all its checks."""
    rows = []
    for mode in report.modes:
        weight = [str(WEIGHTS[mode])] if mode in WEIGHTS else []
        rows.append(
            (mode, ", ".join([*weight, "hard"] if mode in HARD_MODES else weight), *report.tally(mode))
        )
    return rows


def report_text(report: ReliabilityReport, most: int = 40) -> str:
    lines = [f"{'mode':14}{'weight':9}clean checks"]
    lines += [f"{mode:14}{weight:9}{clean} of {total}" for mode, weight, clean, total in _modes(report)]
    for groups in (grouped(report.failures()), grouped(report.advice())):
        lines += [""] if groups else []
        for first, *rest in groups[:most]:
            severity = "HARD" if first.hard else first.status
            probe = f" [{' '.join(first.probe.split())}]" if first.probe and first.mode == "label" else ""
            more = f" (and {len(rest):,} more)" if rest else ""
            lines.append(f"{severity:7}{first.mode}{probe}: {' '.join(first.detail.splitlines())}{more}")
        lines += more_lines(len(groups), most, "--output lists them all.")
    return printable("\n".join([*lines, "", f"On the labels: {report.agreement}.", report.summary()]))


def report_page(report: ReliabilityReport, promotion: Promotion) -> str:
    from sealane.base.html import template_environment

    template = template_environment("sealane.reliability", ".").get_template("page.html")
    findings = {"Failures": grouped(report.failures()), "Advice": grouped(report.advice())}
    return template.render(report=report, promotion=promotion, modes=_modes(report), findings=findings)
