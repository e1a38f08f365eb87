"""Score GSM8K's published model solutions as `recorded` lanes, and compare with the data set's own verdicts.

Each model becomes a lane in a temporary workspace, and each reads the given file as it is. Exits 1 unless
sealane finds correct exactly the answers that the file's `is_correct` does.

    python scripts/gsm8k_recorded_counts.py SOLUTIONS.jsonl
"""

import json
import tempfile
from pathlib import Path

import click

import sealane
from sealane.base.files import read_text
from sealane.base.jsonl import json_lines

LANE = """format = 1

[decider]
recorded = {{ path = {path}, input = "question", answer = "{model}.solution" }}
extract = 'A: *(.*)'
no_match = "decline"

[oracle]
labels = "the authors of GSM8K"

[contract]
compare = "number"

[splits.test]
"""


def write_lane(folder: Path, solutions: Path, model: str, cases: list[dict[str, str]]) -> None:
    (folder / "splits").mkdir(parents=True)
    path = json.dumps(str(solutions.resolve()), ensure_ascii=False)
    (folder / "lane.toml").write_text(LANE.format(path=path, model=model), encoding="utf-8")
    (folder / "contract.md").write_text("The number after the last `A:` equals the ground truth's.\n")
    (folder / "splits/test.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases))


@click.command(help=__doc__)
@click.argument("solutions", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(solutions: Path) -> None:
    try:
        rows = {str(line): row for line, row in json_lines(read_text(solutions).encode())}
        cases = [
            {"id": line, "input": row["question"], "gold": row["ground_truth"].rpartition("A:")[2].strip()}
            for line, row in rows.items()
        ]
        models = [name for name, value in next(iter(rows.values())).items() if isinstance(value, dict)]
        published = {
            model: {line for line, row in rows.items() if row[model]["is_correct"]} for model in models
        }
    except (sealane.SealaneError, KeyError, TypeError, AttributeError, StopIteration) as error:
        raise click.UsageError(f"{solutions} does not hold GSM8K model solutions: {error!r}") from None
    disagreements = 0
    for model, theirs in published.items():
        with tempfile.TemporaryDirectory() as workspace:
            write_lane(Path(workspace, "lanes", model), solutions, model, cases)
            result = sealane.run_lane(model, workspace)
            ours = {case["id"] for case in result.cases() if case["outcome"] == "correct"}
        counts = ", ".join(f"{count} {name}" for name, count in result.counts.items() if name != "n")
        click.echo(f"{model}: {counts} of {len(cases)}; published {len(theirs)}; {len(ours ^ theirs)} differ")
        disagreements += len(ours ^ theirs)
    raise SystemExit(1 if disagreements or not published else 0)


if __name__ == "__main__":
    main()
