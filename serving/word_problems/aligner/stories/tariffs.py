"""Two bills under one tariff whose parts are unknown: a fee and a rate, or two rates."""

from collections.abc import Sequence

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.forms import Form, total
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.stories import audit
from serving.word_problems.aligner.stories.story import Story
from serving.word_problems.aligner.tokens import Token, expect, require
from serving.word_problems.setup import Family

_CHARGE = "(fee|charge|rate|cost|amount|price)"
CUE = f"{_CHARGE} _{{0,5}} (plus|and) (a|an) _{{0,4}} {_CHARGE}"
_FLAT = "flat|fixed|base|basic|initial|service|setup|callout|membership|starting|connection"
_BY_UNIT = {"hour": "hourly", "day": "daily", "week": "weekly", "month": "monthly", "mile": "mileage"}
_HARMLESS = f"@price|rate|amount|plus|{_FLAT}|additional|another @person|the same @place|@date|but"
_VERBS = ("buy", "offer", "move", "use", "gain", "act")
_FEE = ""


def _unit_of(story: Story, use: Token) -> str:
    return use.unit.name if use.unit else "".join(token.stem for token in story.noun_after(use)[:1])


def _parts_named(span: Span, units: Sequence[str], story: Story) -> list[str]:
    """The parts of the tariff that a stretch names, in its order. The fee is the part with no unit."""
    found = []
    for unit in units:
        pattern = f"(per|each|every|an|a) ~{unit}|{_BY_UNIT.get(unit, '^ $')}"
        found += [(hit.start, unit) for hit in span.find_all(pattern)]
        story.claim(pattern, span)
    # In "a fixed charge per mile", "fixed" does not make it a fee.
    flat = (
        span.find_all(f"({_FLAT}) !(({_FLAT}|@label)* {_CHARGE} (per|for each))") if len(units) == 1 else ()
    )
    return list(dict.fromkeys(part for _, part in sorted([*found, *((hit.start, _FEE) for hit in flat)])))


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    story = Story(sentences, ledger)
    tariff = next((sentence for sentence in sentences if sentence.find(CUE)), Span())
    bills, quantities = story.told.tagged("money"), story.told.tagged("q")
    expect(
        len(bills) == 2 and len(quantities) in (4, 6) and not tariff.tagged("q"), "there are not two bills"
    )
    halves = [quantities[: len(quantities) // 2], quantities[len(quantities) // 2 :]]
    uses = [{_unit_of(story, q): q for q in half if "money" not in q} for half in halves]
    units = list(uses[0])
    paired = (
        all(bill in half for bill, half in zip(bills, halves, strict=True))
        and uses[0].keys() == uses[1].keys()
    )
    require(
        paired and all(units) and len(units) == len(halves[0]) - 1, "the bills and the uses do not pair up"
    )
    require(bills[0].unit == bills[1].unit and not any(q.per for q in quantities), "the units do not agree")
    parts = _parts_named(tariff, units, story)
    require(len(parts) == 2, "the tariff does not have the parts that the bills have")
    currency = bills[0].unit.name if bills[0].unit else ""
    labels = {part: f"rate per {part}" if part else "fee" for part in parts}
    forms: dict[str, Form] = {
        part: ledger.unknown(label, currency, "amount") for part, label in labels.items()
    }
    for bill, used, half in zip(bills, uses, halves, strict=True):
        if not story.sentence_of(bill).find("@price|~pay|bill") or half[0] not in story.sentence_of(half[-1]):
            raise ledger.refusal(story.sentence_of(bill), "it is unclear what was paid in")
        cost = total(forms[part] * (story.spend(used[part]).constant if part else 1) for part in parts)
        ledger.state(cost, story.spend(bill), half)
    for ask in story.asks:
        wanted = _parts_named(ask, units, story)
        if not wanted or not ask.find("^ (what|find|determine|calculate|how much)") or ask.tagged("whole"):
            raise ledger.refusal(ask, "the tariff does not answer")
        story.claim("@wh|much", ask)
        for part in wanted:
            ledger.ask(forms[part], labels[part], currency)
    audit.audit(story, _HARMLESS, _VERBS, cues=CUE)
    return "fee_and_rate"
