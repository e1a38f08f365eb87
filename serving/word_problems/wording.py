"""The text of a decline, and how a user's own words are shown in any reply."""

import textwrap
from collections.abc import Sequence
from typing import Any

from serving.word_problems.reading import MAX_TEXT_LENGTH
from serving.word_problems.setup import Family, Unread

_MAX_QUOTATION = 240
_DECLINES = {
    "too_long": f"I only read problems of up to {MAX_TEXT_LENGTH:,} characters.",
    "not_understood": "I could not follow every part of this problem, so I will not answer it.",
    "readers_disagree": "This problem can be read in more than one way, so I will not answer it.",
    "inconsistent": "The facts in this problem cannot all be true.",
    "underdetermined": "This problem does not give enough facts to settle the answer.",
    "negative_quantity": "These facts would make a quantity less than zero.",
    "fractional_count": "These facts would make a fraction of something that must be whole.",
    "unproven": "I could not confirm an answer to this problem.",
    "invalid_handle": "This is not a reply to a question that I asked. Please send the problem again.",
}
KINDS: dict[Family, str] = {
    "arithmetic": "plain arithmetic",
    "count_and_value": "counts and values (such as coins or tickets)",
    "two_purchases": "two purchases",
    "sum_and_difference": "sums and differences",
    "number_relations": "number relations",
    "consecutive_integers": "consecutive integers",
    "ages": "ages",
    "mixture": "mixtures",
    "simple_interest": "simple interest",
    "wind_and_current": "wind and current",
    "fee_and_rate": "fees and rates",
    "perimeter": "perimeters",
}


def listed(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]


def quoted(words: str) -> str:
    return f'"{words.strip()}"'


def as_plain_text(line: str) -> str:
    """One printable line with no square brackets, so that quoted words cannot pass for a label or a heading."""
    line = " ".join(line.split()).replace("[", "(").replace("]", ")")
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in line)


def decline(reason: str, trace: dict[str, Any], stops: Sequence[Unread] = ()) -> dict[str, Any]:
    """The reply that declines. Each stop says where in the text, and why."""
    lines = [_DECLINES[reason]]
    for stop in {stop.words.lower(): stop for stop in stops}.values():
        words = stop.words if len(stop.words) <= _MAX_QUOTATION else f"{stop.words[:_MAX_QUOTATION]}..."
        place = f" at {quoted(words)}" if words.strip() else ""
        why = textwrap.shorten(stop.detail, _MAX_QUOTATION).rstrip(".")
        lines.append(f"I {'also ' if lines[1:] else ''}stopped{place}: {why}.")
    lines.append(f"I read these kinds of problem, in English: {', '.join(KINDS.values())}.")
    return {"decline": reason, "served": "\n".join(map(as_plain_text, lines)), "trace": trace}
