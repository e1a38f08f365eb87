"""The text of an answer: each value with its name and unit, then the reading that it rests on."""

from collections.abc import Iterator, Mapping, Sequence
from string import ascii_lowercase

from serving.word_problems import audit
from serving.word_problems.convergence import measure
from serving.word_problems.notation import linear_text, number_text
from serving.word_problems.setup import AssumptionKind, Linear, Setup, Unknown
from serving.word_problems.wording import as_plain_text, listed, quoted

_LETTERS = "xyz" + ascii_lowercase[:-3]
_PLURALS = {"foot": "feet", "inch": "inches", "percent": "percent"}
ASSUMPTIONS: dict[AssumptionKind, str] = {
    "background": "these words only set the scene",
    "same_thing": "these words name one thing",
    "only_these_kinds": "the kinds named are all that the total counts, and nothing is of two kinds",
    "one_each": "each person pays for one ticket, fare or meal",
    "full": "each vehicle, table or container is full",
    "same_prices": "prices stay the same from one purchase to the next",
    "price_of_each": 'a price with no "each" is for one item or unit',
    "price_together": "a price for several things is for all of them together",
    "same_seller": "the money taken in is from the sale described",
    "whole_bill": "the fee and the rate are the whole bill",
    "one_period": "an amount with no period covers one period of its rate",
    "simple_interest": "interest is simple",
    "pure_substance": "what is added is pure, or is water with none of the substance",
    "amounts_add": "nothing is gained or lost in mixing or cutting",
    "steady_speeds": "the craft's own speed, and the wind's or the current's, stay the same",
    "same_route": "the way back is as long as the way out",
    "algebraic_order": 'words such as "twice a number plus 3" bind as in algebra',
    "order_of_size": "where the text does not say which is larger, it is the one that fits",
}


def explained(text: str, setups: Sequence[Setup], values: Mapping[str, str], answer: Sequence[str]) -> str:
    """The first setup is the one shown, and `values` are its unknowns'. What any setup trusts is listed."""
    setup = setups[0]
    letters = dict(zip((unknown.name for unknown in setup.unknowns), _LETTERS, strict=False))

    def written(linear: Linear) -> str:
        return linear_text(Linear({letters[n]: c for n, c in linear.terms.items()}, linear.constant))

    named = [f"{_amount(value, a.unit)} ({a.label})" for a, value in zip(setup.asked, answer, strict=True)]
    sections = {
        "Quantities": [f"{letters[u.name]} = {_quantity(u, values[u.name])}" for u in setup.unknowns],
        "Relations": [
            f"{written(c.left)} = {written(c.right)}{_cited(c.source, *c.givens)}" for c in setup.constraints
        ],
        "Asked": [f"{written(asked.value)}{_cited(asked.source)}" for asked in setup.asked],
        "Taken on trust": list(dict.fromkeys(_trusted(text, setups))),
    }
    lines = [f"The {'answers are' if len(answer) > 1 else 'answer is'} {listed(named)}."]
    for heading, entries in sections.items():
        if entries:
            lines += [f"{heading}:", *(f"- {entry}" for entry in entries)]
    return "\n".join(map(as_plain_text, lines))


def _amount(value: str, unit: str) -> str:
    """A count takes no unit here, since its label holds the thing counted."""
    top, per, bottom = unit.partition(" per ")
    if not measure(top):
        return value
    return f"{value} {top if value == '1' else _PLURALS.get(top, f'{top}s')}{per}{bottom}"


def _quantity(unknown: Unknown, value: str) -> str:
    unsaid = [phrase for phrase in unknown.phrases if phrase not in unknown.label]
    return f"{_amount(value, unknown.unit)}: {unknown.label}{_cited(*unsaid)}"


def _cited(*quotations: str) -> str:
    shown = [quoted(quotation) for quotation in dict.fromkeys(quotations) if quotation]
    return f", from {listed(shown)}" if shown else ""


def _trusted(text: str, setups: Sequence[Setup]) -> Iterator[str]:
    # The readers name one fact in different words, and equal signatures leave the second no other to add.
    yield from (f"{fact.name}: {number_text(fact.value)}" for fact in setups[0].facts)
    assumptions = [assumption for setup in setups for assumption in setup.assumptions]
    for kind, meaning in ASSUMPTIONS.items():
        groups = [assumption.phrases for assumption in assumptions if assumption.kind == kind]
        if kind != "same_thing" and groups:  # only there does it matter which phrases go together
            groups = [tuple(phrase for group in groups for phrase in group)]
        for group in groups:
            yield f"{meaning}: {listed([*map(quoted, _distinct(group, text))])}" if group else meaning
    for sentence in audit.unquoted_sentences(text, audit.sources(setups[0])):
        yield f"this sentence adds no relation: {quoted(sentence)}"


def _distinct(phrases: Sequence[str], text: str) -> list[str]:
    """The phrases in the text's order and spelling, once each."""
    spans = {span for phrase in phrases for span in audit.find(phrase, text)[:1]}
    return [text[start:end] for start, end in sorted(spans)]
