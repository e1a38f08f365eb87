"""`sealane verify-reliability`: audit a verifier or a lane, and gate its promotion."""

from functools import partial
from pathlib import Path

import click

from sealane.base.errors import FAILED, PASSED, InputError
from sealane.base.files import display_path, write_together
from sealane.cli.options import Names
from sealane.cli.output import say
from sealane.reliability import ReliabilityHarness, gate_promotion, load_probes
from sealane.reliability.harness import TIMEOUT
from sealane.reliability.promotion import (
    MIN_OVERALL,
    PROTECTED,
    PromotionBlocked,
    check_minimum,
    is_protected,
)
from sealane.reliability.report import report_text
from sealane.reliability.verifier import BUILT_IN

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("verify-reliability", context_settings={"show_default": True})
@click.option("--verifier", metavar="V", help=f"{', '.join(BUILT_IN)} or module:function.")
@click.option("--probes", type=_FILE, help="Labelled responses, as JSON Lines or a JSON list.")
@click.option("--lane", metavar="LANE", help="Audit this lane's comparator and open splits.")
@click.option(
    "--labels-only", is_flag=True, help="Only measure its error rates on the probes, at one call each."
)
@click.option("--stage", default="production", help="The stage to promote to. Only a protected one blocks.")
@click.option(
    "--min-overall", default=MIN_OVERALL, help="The lowest overall score that a protected stage takes."
)
@click.option(
    "--protected", metavar="STAGE", multiple=True, default=PROTECTED, help="Replaces the list. Repeat it."
)
@click.option("--output", type=_FILE, help="Write the report as JSON.")
@click.option("--html", type=_FILE, help="Write the report as one self-contained page.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON alone.")
@click.option("--seed", default=0, help="Chooses the edits and their order.")
@click.option("--timeout", default=TIMEOUT, help="Seconds that one call may take.")
@click.option(
    "--threshold", type=float, help="The score that accepts. [default: 0.5, more on a larger scale]"
)
def verify_reliability(
    verifier: str | None,
    probes: Path | None,
    lane: str | None,
    labels_only: bool,
    stage: str,
    min_overall: float,
    protected: Names,
    output: Path | None,
    html: Path | None,
    as_json: bool,
    seed: int,
    timeout: float,
    threshold: float | None,
) -> int:
    """Audit a verifier: does it accept wrong answers, crash or hang? Exit 1 if promotion is blocked.

    \b
    Examples:
      sealane verify-reliability --verifier rewards:compute_score --probes probes.jsonl
      sealane verify-reliability --lane sums --output audit.json --html audit.html
    \b
    A line of probes.jsonl:
      {"response": "6 * 7 = 42\\n#### 42", "reference": "42", "should_pass": true}
    """
    if (verifier is None) == (lane is None) or (lane is None and probes is None):
        raise click.UsageError("give either --verifier with --probes, or --lane.")
    paths = [path.resolve() for path in (probes, output, html) if path]
    if len(set(paths)) < len(paths):
        raise InputError("--probes, --output and --html must be different files.")
    check_minimum(min_overall)
    gated = is_protected(stage, protected)
    harness = ReliabilityHarness(seed=seed, timeout=timeout, threshold=threshold)
    given = load_probes(probes) if probes else []
    if lane is None:
        report = harness.evaluate(verifier, given, labels_only=labels_only)
    else:
        report = harness.evaluate_lane(lane, given, labels_only=labels_only)

    page = partial(report.to_html, stage, min_overall, protected=protected)
    wanted = {path: render for path, render in ((output, report.to_json), (html, page)) if path}
    if not as_json:
        click.echo(report_text(report))
    write_together({path: render().encode() for path, render in wanted.items()})
    if as_json:
        click.echo(report.to_json().rstrip())
    for path in wanted:
        say(f"Wrote {display_path(path)}.", err=as_json)
    if labels_only:
        say("Only the labels were checked, so this allows no promotion.", err=as_json)
        return FAILED if gated and report.hard_fail else PASSED
    try:
        gate_promotion(report, stage, min_overall, protected=protected)
    except PromotionBlocked as blocked:  # The report is the one JSON document that is printed.
        say(f"error: {blocked}", err=True)
        return blocked.exit_code
    verdict = "is allowed" if gated else "is not gated, since that stage is not protected"
    say(f"Promotion to {stage.strip()!r} {verdict}.", err=as_json)
    return PASSED
