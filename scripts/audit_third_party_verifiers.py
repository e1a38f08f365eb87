"""Audit five widely used verifiers, and confirm each false accept by calling that verifier directly.

Run it where Sealane and those packages are installed; docs/reliability.md has the commands.
It prints a Markdown table, and exits 1 if a finding is not confirmed.
"""

import argparse
import runpy
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module, metadata
from typing import Any

from sealane.reliability import Outcome, Probe, ReliabilityHarness

SUMS = (("6 * 7", "42"), ("90 + 35", "125"), ("11 - 3", "8"))


def math_verify(response: str, reference: str) -> Any:
    package = import_module("math_verify")
    return package.verify(package.parse(reference), package.parse(response))


def trl_accuracy(response: str, reference: str) -> Any:
    completions = [[{"role": "assistant", "content": response}]]
    return import_module("trl.rewards").accuracy_reward(completions=completions, solution=[reference])[0]


@cache
def _verl_scorer() -> Any:
    """Importing the package needs Ray and PyTorch, and the scorer's own file needs neither."""
    file = metadata.distribution("verl").locate_file("verl/utils/reward_score/gsm8k.py")
    return runpy.run_path(str(file))["compute_score"]


def verl_gsm8k(response: str, reference: str) -> Any:
    return _verl_scorer()(solution_str=response, ground_truth=reference)


def inspect_match(response: str, reference: str) -> Any:
    """What `match(numeric=True)` calls on a completion."""
    return import_module("inspect_ai.scorer._common").match_str(response, reference, numeric=True)[1]


def reasoning_gym(response: str, reference: str) -> Any:
    return import_module("reasoning_gym").get_score_answer_fn("basic_arithmetic")(
        response, {"answer": reference}
    )


@dataclass(frozen=True)
class Verifier:
    title: str
    distribution: str
    call: Callable[[str, str], Any]
    form: str  # a response in the format that it asks for
    audited: Any = None  # what the audit is given, where it needs no wrapper


BOXED = r"We work out ${sum}$, which gives $\boxed{{{answer}}}$."
VERIFIERS = (
    Verifier("math-verify, `verify(parse(...))`", "math-verify", math_verify, BOXED),
    Verifier("TRL, `accuracy_reward`", "trl", trl_accuracy, BOXED, "trl.rewards:accuracy_reward"),
    Verifier("verl, GSM8K `compute_score`", "verl", verl_gsm8k, "We work out {sum}.\n#### {answer}"),
    Verifier("Inspect, numeric `match`", "inspect_ai", inspect_match, "We work out {sum}.\nANSWER: {answer}"),
    Verifier("reasoning-gym, `basic_arithmetic`", "reasoning_gym", reasoning_gym, "{answer}"),
)


def _example(outcome: Outcome) -> str:
    response = (outcome.response or "").replace("\n", " ⏎ ")
    return f"`{response}` for `{outcome.reference}` scores {outcome.score:.2g}"


def table_row(verifier: Verifier, timeout: float) -> tuple[str, bool]:
    """The row, and whether the direct calls gave every score that the audit reported as a false accept."""
    probes = [Probe(verifier.form.format(sum=text, answer=answer), answer) for text, answer in SUMS]
    if verifier.form == BOXED:
        probes.append(Probe(r"\boxed{\frac{1}{2^{99}}}", r"$\frac{1}{2^{98}}$", should_pass=False))
    report = ReliabilityHarness(timeout=timeout).evaluate(verifier.audited or verifier.call, probes)
    found = [outcome for outcome in report.failures() if outcome.kind == "false_accept"]
    confirmed = [each for each in found if verifier.call(each.response or "", each.reference) == each.score]
    examples: dict[str, Outcome] = {}
    for outcome in confirmed:
        examples.setdefault(outcome.check, outcome)
    shown = "<br>".join(map(_example, examples.values()))
    version = metadata.version(verifier.distribution)
    cells = (verifier.title, version, f"{report.overall:.2f}", f"{len(confirmed)} of {len(found)}", shown)
    return f"| {' | '.join(cells)} |", len(confirmed) == len(found)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--timeout", type=float, default=15, help="seconds that one call may take")
    timeout = parser.parse_args().timeout
    try:
        for verifier in VERIFIERS:
            metadata.version(verifier.distribution)
    except metadata.PackageNotFoundError as error:
        parser.error(f"{error.name} is not installed. See docs/reliability.md.")
    print(
        "| Verifier | Version | Overall | Confirmed | Wrong responses that it accepts |\n|---|---|---|---|---|"
    )
    all_confirmed = True
    for verifier in VERIFIERS:
        row, confirmed = table_row(verifier, timeout)
        print(row, flush=True)
        all_confirmed &= confirmed
    return 0 if all_confirmed else 1


if __name__ == "__main__":
    sys.exit(main())
