"""A report for people: as text for a terminal, and as one self-contained page."""

from collections.abc import Iterable
from importlib.resources import files

from sealane.reliability.report import HARD_MODES, WEIGHTS, Outcome, ReliabilityReport
from sealane.text import printable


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
        rows.append((mode, ", ".join(weight + ["hard"] * (mode in HARD_MODES)), *report.tally(mode)))
    return rows


def text(report: ReliabilityReport, most: int = 40) -> str:
    lines = [f"{'mode':14}{'weight':9}clean checks"]
    lines += [f"{mode:14}{weight:9}{clean} of {total}" for mode, weight, clean, total in _modes(report)]
    for groups in (grouped(report.failures()), grouped(report.advice())):
        lines += [""] * bool(groups)
        for first, *rest in groups[:most]:
            severity = "HARD" if first.hard else first.status
            probe = f" [{' '.join(first.probe.split())}]" if first.probe and first.mode == "label" else ""
            more = f" (and {len(rest):,} more)" if rest else ""
            lines.append(f"{severity:7}{first.mode}{probe}: {' '.join(first.detail.splitlines())}{more}")
        if len(groups) > most:
            lines.append(f"... and {len(groups) - most:,} more, which --output lists")
    return printable("\n".join([*lines, "", report.summary()]))


def page(report: ReliabilityReport) -> str:
    import jinja2

    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: printable(value) if isinstance(value, str) else value,
    )
    template = environment.from_string(files(__package__).joinpath("page.html").read_text("utf-8"))
    findings = {"Failures": grouped(report.failures()), "Advice": grouped(report.advice())}
    return template.render(report=report, modes=_modes(report), findings=findings)
