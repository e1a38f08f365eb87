"""Turn GSM8K's published model solutions into verdicts for `sealane panel measure`.

One model's answers are the items, labelled by the data set's own `is_correct`. Each other model is a
checker that accepts an answer when its own final answer is the same.

    python scripts/gsm8k_panel_verdicts.py SOLUTIONS.jsonl > verdicts.jsonl
    sealane panel measure verdicts.jsonl
"""

import json
from fractions import Fraction
from typing import TextIO

import click

MODELS = ("6b_finetuning", "6b_verification", "175b_finetuning", "175b_verification")


def final_answer(solution: str) -> Fraction | None:
    """The number after the last `A:`, if there is one."""
    _, marker, answer = solution.rpartition("A:")
    try:
        return Fraction(answer.replace(",", "").strip()) if marker else None
    except (ValueError, ZeroDivisionError):
        return None


@click.command(help=__doc__)
@click.argument("solutions", type=click.File(encoding="utf-8-sig"))
@click.option("--checked", type=click.Choice(MODELS), default=MODELS[-1], help="Whose answers are checked.")
def main(solutions: TextIO, checked: str) -> None:
    for number, line in enumerate(solutions, 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
            answers = {model: final_answer(row[model]["solution"]) for model in MODELS}
            label = row[checked]["is_correct"]
        except (ValueError, KeyError, TypeError) as error:
            raise click.UsageError(
                f"line {number} is not a row of GSM8K model solutions: {error!r}"
            ) from None
        claimed = answers.pop(checked)
        verdicts = {model: claimed is not None and answer == claimed for model, answer in answers.items()}
        click.echo(json.dumps({"id": number, "label": label, "verdicts": verdicts}))


if __name__ == "__main__":
    main()
