"""Score the word-problem readers on public data. See docs/reference/word-problem-figures.md for the method.

Exits 1 on a wrong answer, an answer that no label can check, or an exception, and 2 on bad input.
"""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from scripts.word_problem_scoring.attempts import READERS, SERVED, reader_alone, serving_path
from scripts.word_problem_scoring.labels import load_labels
from scripts.word_problem_scoring.problems import load_problems
from scripts.word_problem_scoring.results import score
from sealane.base.errors import FAILED, PASSED, SealaneError
from sealane.base.files import display_path
from sealane.base.text import printable

LABELS = Path(__file__).parent / "word_problem_scoring" / "asked.tsv"
_NEED_BOTH_READERS = ("disagreed", "stopped")


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="JSON Lines with id, text and answers")
    parser.add_argument("--reader", choices=READERS, help="score this reader alone, not the serving path")
    parser.add_argument(
        "--rows",
        choices=("read", "unread", "all"),
        default="all",
        help="rows 3, 6, 9, ... of each file are the unread ones (default: all)",
    )
    parser.add_argument(
        "--show",
        choices=("wrong", "unchecked", "declined", "right", *_NEED_BOTH_READERS),
        action="append",
        default=[],
        help="list these rows with their text; may be repeated",
    )
    parser.add_argument("--labels", type=Path, default=LABELS, help="what each row asks for")
    options = parser.parse_args(arguments)
    if options.reader and set(options.show) & set(_NEED_BOTH_READERS):
        parser.error("--show disagreed and --show stopped compare both readers, so leave out --reader")
    return options


def run(options: argparse.Namespace) -> bool:
    labels = load_labels(options.labels)
    files = [(path, load_problems(path, labels)) for path in options.files]
    if options.reader:
        systems = {options.reader: reader_alone(options.reader)}
    else:
        systems = {SERVED: serving_path()} | {name: reader_alone(name) for name in READERS}
    passed = True
    for path, problems in files:
        chosen = [p for p in problems if options.rows in ("all", "unread" if p.unread else "read")]
        scores = score(chosen, systems)
        for line in (*scores.listing(options.show), display_path(path), *scores.summary(), ""):
            print(printable(line))
        passed &= scores.passed
    return passed


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        return PASSED if run(parse(arguments)) else FAILED
    except SealaneError as error:
        print(printable(f"error: {error}"), file=sys.stderr)
        return error.exit_code


if __name__ == "__main__":
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # problems hold characters that ASCII locales lack
    sys.exit(main())
