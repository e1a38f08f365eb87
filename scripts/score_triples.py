"""Serve a file of triples as a subject in a scratch workspace, and score it with `sealane run`.

The split asks every taught edge and as many untaught ones. Its gold comes from the file, not from any code
under test. The exit code is that of `sealane run`, or 2 for bad input.
"""

import argparse
import csv
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from sealane.base.errors import InputError, SealaneError
from sealane.base.files import display_path, read_text
from sealane.base.text import printable

Triple = tuple[str, str, str]

LANE = "curriculum_serve"
NAME = "triples"
_SPLIT_TABLE = f"""
[splits.{NAME}]
path = "splits/{NAME}.jsonl"
config = {{ curriculum_serving_enabled = true }}
"""
# The lane's anti-recall guard asks three of any split.
_PROBES = (
    "Does moonlight cause moonbows?",
    "Does kiteboarding require wind?",
    "Does thawing precede sowing?",
)
_BASE_FORMS = (
    ("^has$", "have"),
    ("^is$", "be"),
    ("(?<=..)ies$", "y"),
    ("(ss|sh|ch|x)es$", r"\1"),
    ("(?<=[^s])s$", ""),
)


def read_triples(path: Path) -> list[Triple]:
    triples: list[Triple] = []
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        match [field.strip() for field in next(csv.reader([line.strip()], delimiter="\t"))]:
            case []:
                continue
            case [subject, relation, object_] if subject and relation and object_:
                triples.append((subject, relation, object_))
            case _:
                raise InputError(
                    f"{display_path(path)}:{number}: expected subject, relation and object, between tabs."
                )
    if not triples:
        raise InputError(f"{display_path(path)} has no triples.")
    return list(dict.fromkeys(triples))


def synthetic_triples(count: int) -> list[Triple]:
    """One chain through every term, which is the deepest that a curriculum of this size can be."""
    return [(f"stage {step}", "causes", f"stage {step + 1}") for step in range(count)]


def untaught_triples(taught: Sequence[Triple], rng: random.Random) -> list[Triple]:
    """Near misses: an edge reversed, or with one part from another. Fewer if the file leaves few untaught."""
    known = set(taught)
    found: dict[Triple, None] = {}
    for _ in range(50 * len(taught)):
        (left, relation, right), other = rng.choice(taught), rng.choice(taught)
        near = rng.choice([(right, relation, left), (left, other[1], right), (left, relation, other[2])])
        if near not in known:
            found[near] = None
        if len(found) == len(taught):
            break
    return list(found)


def question(triple: Triple, *, verbatim: bool) -> str:
    """As the file spells it, or as a person would ask: with spaces, and the verb in its base form."""
    if verbatim:
        return f"Does {' '.join(triple)}?"
    left, relation, right = (part.replace("_", " ") for part in triple)
    verb, space, rest = relation.partition(" ")
    base = next((re.sub(ending, form, verb) for ending, form in _BASE_FORMS if re.search(ending, verb)), verb)
    return f"Does {left} {base}{space}{rest} {right}?"


def rows(golds: dict[Triple, str]) -> Iterator[dict[str, Any]]:
    for number, ((subject, connective, object_), gold) in enumerate(golds.items()):
        if gold != "unknown":
            edge = {"subject": subject, "connective": connective, "object": object_}
            yield {
                "chain_id": f"t{number}",
                **edge,
                "review_status": "reviewed",
                "negated": gold == "refuted",
            }


def cases(golds: dict[Triple, str]) -> Iterator[dict[str, Any]]:
    for number, (triple, gold) in enumerate(golds.items()):
        pinned = {} if gold == "unknown" else {"chain_ids": [f"t{number}"]}
        yield {
            "id": f"t{number}",
            "input": question(triple, verbatim=number % 2 == 1),
            "gold": gold,
            **pinned,
        }
    for number, probe in enumerate(_PROBES):
        yield {
            "id": f"probe{number}",
            "input": probe,
            "decline": "untaught_vocabulary",
            "tags": ["anti_recall"],
        }


def score(golds: dict[Triple, str], workspace: Path) -> int:
    made = _sealane("init", "--reference", str(workspace), folder=Path.cwd())
    if made.returncode:
        raise InputError(f"cannot make the scratch workspace: {made.stderr.strip()}")
    lane = workspace / "lanes" / LANE
    _write_lines(workspace / "serving" / "curricula" / f"{NAME}.jsonl", rows(golds))
    _write_lines(lane / "splits" / f"{NAME}.jsonl", cases(golds))
    with (lane / "lane.toml").open("a", encoding="utf-8") as file:
        file.write(_SPLIT_TABLE)

    started = time.perf_counter()
    run = _sealane("run", LANE, "--split", NAME, "--json", folder=workspace)
    seconds = time.perf_counter() - started
    if run.returncode:
        print(run.stdout, run.stderr, sep="\n", file=sys.stderr)
    if run.returncode in (0, 1):
        counts = json.loads(run.stdout)["lanes"][0]["counts"]
        print(" ".join(f"{name}={counts[name]}" for name in ("n", "correct", "wrong", "declined", "error")))
        print(f"{seconds:.1f} s for the whole run: {counts['n'] / seconds:,.0f} questions a second")
    return run.returncode


def _sealane(*arguments: str, folder: Path) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-c", "from sealane.cli.main import main; main()", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)


def _write_lines(path: Path, values: Iterable[dict[str, Any]]) -> None:
    path.write_text("".join(json.dumps(value) + "\n" for value in values), encoding="utf-8")


def golds_for(true: list[Triple], false: list[Triple]) -> dict[Triple, str]:
    if both := set(true) & set(false):
        raise InputError(f"{' '.join(min(both))} is listed as both true and false. Remove one.")
    untaught = untaught_triples(true + false, random.Random(0))
    print(f"{len(true):,} taught, {len(false):,} negated, {len(untaught):,} untaught, {len(_PROBES)} probes")
    return (
        dict.fromkeys(true, "entailed") | dict.fromkeys(false, "refuted") | dict.fromkeys(untaught, "unknown")
    )


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("file", nargs="?", type=Path, help="subject, relation and object, between tabs")
    source.add_argument("--synthetic", type=int, metavar="ROWS", help="serve one chain of this many rows")
    parser.add_argument("--negated", type=Path, metavar="FILE", help="triples to teach as false")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="build the workspace here and leave it")
    options = parser.parse_args(arguments)
    if options.synthetic is not None and options.synthetic < 1:
        parser.error("--synthetic needs at least one row")
    try:
        if options.keep and options.keep.exists():
            raise InputError(f"{display_path(options.keep)} already exists. Give --keep a new folder.")
        true = read_triples(options.file) if options.file else synthetic_triples(options.synthetic)
        golds = golds_for(true, read_triples(options.negated) if options.negated else [])
        with tempfile.TemporaryDirectory() as scratch:
            return score(golds, options.keep or Path(scratch))
    except SealaneError as error:
        print(printable(f"error: {error}"), file=sys.stderr)
        return error.exit_code


if __name__ == "__main__":
    sys.exit(main())
