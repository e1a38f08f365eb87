"""A comparison of candidates as tables of text, which the terminal, Markdown and HTML all show."""

from collections.abc import Iterator
from dataclasses import dataclass

from sealane.base.stats import ALPHA, percent
from sealane.base.text import more_lines, plural
from sealane.gate.comparison import Candidate, Comparison, PairResult
from sealane.model.judging import is_unchecked
from sealane.model.report import Row
from sealane.render import case_text, markdown

MOST_ON_A_PAGE = 2000
_MOST_CHARACTERS = 100
_OUTCOMES = ("n", "correct", "wrong", "declined", "error")


@dataclass(frozen=True)
class Table:
    title: str
    heading: list[str]
    rows: list[list[str]]
    numbers: range = range(0)  # the columns that are aligned to the right


def candidate_table(comparison: Comparison) -> Table:
    heading = ["candidate", *_OUTCOMES, "coverage", "wrong rate", "median", "p95", "tokens"]
    return Table(
        "Candidates", heading, list(map(_candidate_cells, comparison.candidates)), range(1, len(heading))
    )


def _candidate_cells(candidate: Candidate) -> list[str]:
    counts, latency, bound = candidate.counts, candidate.latency, candidate.bound
    return [
        candidate.name,
        *(f"{getattr(counts, name):,}" for name in _OUTCOMES),
        "-" if counts.coverage is None else percent(counts.coverage),
        "-" if bound is None else f"≤ {percent(bound)}",
        *(map(_duration, (latency.median, latency.p95)) if latency else "--"),
        f"{sum(candidate.tokens.values()):,}" if candidate.tokens else "-",
    ]


def _duration(seconds: float) -> str:
    return f"{seconds:,.2f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def pair_table(comparison: Comparison) -> Table:
    rows = [
        [
            pair.a,
            pair.b,
            *(f"{count:,}" for count in (pair.shared, pair.only_a_correct, pair.only_b_correct)),
            "< 0.0001" if pair.p_value < 0.0001 else f"{pair.p_value:.3g}",
            _reading(pair, len(comparison.pairs)),
        ]
        for pair in comparison.pairs
    ]
    heading = ["a", "b", "shared", "only a correct", "only b correct", "p", "reading"]
    return Table("Pairs", heading, rows, range(2, 6))


def _reading(pair: PairResult, pairs: int) -> str:
    if pair.p_value >= ALPHA / pairs:
        return "chance could explain it"
    return f"{pair.a if pair.only_a_correct > pair.only_b_correct else pair.b} is correct more often"


def difference_table(comparison: Comparison, most: int) -> Table:
    rows = []
    for replies in comparison.differences[:most]:
        case = next(filter(None, replies))
        gold, _ = case_text.gold_and_answer(case_text.worst(filter(None, replies), 1)[0], _MOST_CHARACTERS)
        asked = [f"{case.split}/{case.id}", case_text.text_or_json(case.input), gold]
        rows.append([*asked, *map(_reply, replies)])
    heading = ["case", "input", "gold", *(candidate.name for candidate in comparison.candidates)]
    return Table(f"Outcomes differ in {plural(len(comparison.differences), 'case')}", heading, rows)


def _reply(row: Row | None) -> str:
    return f"{row.outcome}: {case_text.gold_and_answer(row, _MOST_CHARACTERS)[1]}" if row else "not asked"


def notes(comparison: Comparison) -> Iterator[str]:
    for candidate in comparison.candidates:
        facts = [f"lane {candidate.report.header.lane} with {', '.join(candidate.settings)}"] * bool(
            candidate.settings
        )
        facts += [f"model {', '.join(candidate.models)}"] * bool(candidate.models)
        if candidate.judge:
            is_bare = is_unchecked(candidate.judge)
            facts.append(
                "its judge is unchecked" if is_bare else "its bound allows for what its judge may miss"
            )
        if facts:
            yield f"{candidate.name}: {'; '.join(facts)}."
    pairs = len(comparison.pairs)
    level = f"{ALPHA} / {pairs}, for {pairs} pairs" if pairs > 1 else ALPHA
    yield f"Wrong rates are 95% upper bounds. p is McNemar's exact two-sided test, read against {level}."
    yield from (f"Warning: {warning}" for warning in comparison.warnings)


def left_out(comparison: Comparison, most: int) -> list[str]:
    return list(more_lines(len(comparison.differences), most, "--json lists them all."))


def as_markdown(comparison: Comparison) -> str:
    def section(table: Table) -> list[str]:
        heading = list(map(markdown.text, table.heading))
        return [f"## {table.title}", "", *(markdown.table(heading, table.rows) if table.rows else ())]

    lines = [
        "# Sealane: comparison",
        "",
        *section(candidate_table(comparison)),
        *section(pair_table(comparison)),
    ]
    lines += [*(f"- {markdown.text(note, 1000)}" for note in notes(comparison)), ""]
    lines += section(difference_table(comparison, markdown.MOST_ROWS))
    return "\n".join([*lines, *left_out(comparison, markdown.MOST_ROWS), ""])


def as_page(comparison: Comparison) -> bytes:
    from sealane.render.pages import render_page

    return render_page(
        "comparison.html",
        names=[candidate.name for candidate in comparison.candidates],
        tables=[candidate_table(comparison), pair_table(comparison)],
        notes=list(notes(comparison)),
        differences=difference_table(comparison, MOST_ON_A_PAGE),
        left_out=left_out(comparison, MOST_ON_A_PAGE),
    )
