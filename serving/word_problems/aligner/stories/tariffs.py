"""Bills under one tariff whose parts are not all known: a fee and a rate, or two rates."""

from collections.abc import Sequence
from fractions import Fraction

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.forms import Form, fixed, total
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.stories.charges import direction_of
from serving.word_problems.aligner.stories.fees import VERBS
from serving.word_problems.aligner.stories.narrative import stems
from serving.word_problems.aligner.stories.passage import Passage, prepared
from serving.word_problems.aligner.stories.screening import require_familiar, screen
from serving.word_problems.aligner.stories.terms import marked_as_extra
from serving.word_problems.aligner.tokens import Token, expect, require
from serving.word_problems.setup import Family

_CHARGE = "(fee|charge|rate|cost|amount|price|salary|pay|wage)"
_FLAT = (
    "flat|fixed|base|basic|initial|service|setup|callout|membership|starting|connection|onetime|diagnostic"
)
CUE = f"@wh _* ({_FLAT}|fee|hourly|daily|per (@unit|@label)|rate) _*"
_TARIFF = f"{_CHARGE} _{{0,7}} (plus|and) (a|an) _{{0,4}} ({_CHARGE}|commission)"
_BY_UNIT = {
    "hour": "hourly",
    "day": "daily",
    "week": "weekly",
    "month": "monthly",
    "mile": "mileage",
    "night": "nightly",
}
_FEE = ""


def _unit_of(passage: Passage, use: Token) -> str:
    noun = passage.after(use).find("^ @label* @plural|^ @label|^ @date")
    return use.unit.name if use.unit else noun.tokens[-1].stem if noun else ""


def _parts_named(passage: Passage, span: Span, units: Sequence[str]) -> list[str]:
    """The parts of the tariff that a stretch names, in its order. The fee is the part with no unit."""
    found = []
    for unit in units:
        pattern = f"(per|each|every|an|a) ~{unit}|{_BY_UNIT.get(unit, '^ $')}"
        found += [(hit.start, unit) for hit in span.find_all(pattern)]
        passage.claim(pattern, span)
    if len(units) == 1:
        # In "a fixed charge per mile", "fixed" does not make it a fee.
        period = "|monthly" if units[0] not in ("day", "week", "month", "year") else ""
        flat = (
            f"({_FLAT}{period}|(the|a) @label? &(fee))"
            f" !(({_FLAT}|@label)* ({_BY_UNIT.get(units[0], '^ $')}|{_CHARGE} (per|for each) ~{units[0]}))"
        )
        found += [(hit.start, _FEE) for hit in span.find_all(flat)]
        passage.claim(flat, span)
    return list(dict.fromkeys(part for _, part in sorted(found)))


def _ask(passage: Passage, forms: dict[str, Form], units: Sequence[str]) -> None:
    for ask in passage.asks:
        wanted = _parts_named(passage, ask, units)
        opening = ask.find("^ (what|find|determine|calculate|how much)")
        pieces = 1 + sum(token.word == "and" for token in ask)
        if len(wanted) != pieces or not opening or ask.find("@whole|@q") or not set(wanted) <= forms.keys():
            raise passage.ledger.refusal(ask, "the tariff does not answer")
        passage.ledger.claim(opening.tokens)
        require_familiar(passage, ask, units)
        for part in wanted:
            passage.ledger.ask(forms[part], _label(part), passage.currency())


def _label(part: str) -> str:
    return f"rate per {part}" if part else "fee"


def _require_alike(passage: Passage, tariff: Span, later: Sequence[Token]) -> None:
    """The second bill is for the same kind of thing, from the same seller, and the tariff has no third part."""
    clause = passage.clause_of(later[0])
    earlier = stems(token for token in passage.whole if token not in clause)
    for token in clause.tagged("label"):
        if token.stem not in earlier and not token.among("person", "capital", "generic", "place"):
            raise passage.ledger.refusal([token], "the second bill is for something else:")
    require(len(list(tariff.find_all(f"(a|an) _{{0,3}}? {_CHARGE}"))) < 3, "the tariff has a third part")
    passage.forbid("another @label 's|~save|~earn", "the bills may not be under one tariff:")


def _read_two_bills(passage: Passage, bills: Sequence[Token], quantities: Sequence[Token]) -> None:
    ledger = passage.ledger
    halves = [quantities[: len(quantities) // 2], quantities[len(quantities) // 2 :]]
    uses = [{_unit_of(passage, q): q for q in half if "money" not in q} for half in halves]
    units = list(uses[0])
    paired = (
        all(bill in half for bill, half in zip(bills, halves, strict=True))
        and uses[0].keys() == uses[1].keys()
    )
    expect(
        paired and all(units) and len(units) == len(halves[0]) - 1, "the bills and the uses do not pair up"
    )
    require(not any(q.per for q in quantities), "the units do not agree")
    tariff = next((s for s in passage.sentences if s.find(_TARIFF) and not s.tagged("q")), None)
    parts = _parts_named(passage, tariff or Span(token for ask in passage.asks for token in ask), units)
    expect(len(parts) == 2, "the tariff does not have the parts that the bills have")
    require(
        tariff or passage.told.find("same|another @person") or len(units) == 2,
        "the bills may not be under one tariff",
    )
    forms = {part: ledger.unknown(_label(part), passage.currency(), "amount") for part in parts}
    for bill, used, half in zip(bills, uses, halves, strict=True):
        sentence = passage.sentence_of(bill)
        if not sentence.find("@outlay|@fee|@billed|@be @money") or half[0] not in passage.sentence_of(
            half[-1]
        ):
            raise ledger.refusal(sentence, "it is unclear what was paid in")
        cost = total(forms[part] * (passage.spend(used[part]) if part else 1) for part in parts)
        ledger.state(cost, fixed(passage.spend(bill)), half)
    _require_alike(passage, tariff or Span(), halves[1])
    _ask(passage, forms, units)
    passage.claim(
        "(another|one|a second) &(@person|@generic)|the same (@place|@generic|@label)|@date|additional"
    )


def _read_one_bill(passage: Passage, sums: Sequence[Token], use: Token) -> None:
    """The bill and the use are known, and so is either the fee or the rate."""
    ledger, unit = passage.ledger, _unit_of(passage, use)
    part, bill = sorted(sums, key=lambda token: token.value)
    clause = passage.clause_of(part)
    is_rate = bool(part.per and part.per.name == unit) or bool(
        passage.after(part).find(f"^ (per|a|an|for each) ~{unit}")
    )
    expect(
        unit
        and (
            is_rate
            or (not part.per and clause.find(f"~fee|@money @label charge|{_FLAT}|for (parts|materials)"))
        ),
        "no sum is a fee or a rate",
    )
    require(
        not bill.per and not use.per and passage.clause_of(bill).find("@whole|@billed|@outlay"),
        "it is unclear what the bill is",
    )
    require(
        passage.whole.find("plus|included|includes|including")
        and not passage.whole.find("(plus|and) @money (!(@q) _)* (plus|and) @money"),
        "the parts may not make up the bill",
    )
    require(
        not passage.clause_of(bill).find("^ (plus|and) @money")
        and not passage.after(bill).find("^ (for @det? @label+)? ,? plus"),
        "it is unclear what the bill is",
    )
    require({direction_of(passage, token) for token in sums} <= {"out", ""}, "earning and paying are mixed")
    by_unit = _BY_UNIT.get(unit, "^ $")
    require(
        is_rate or not clause.find(f"@money {by_unit}|{by_unit} _{{1,2}} @money"), "the fee may be a rate"
    )
    missing = _FEE if is_rate else unit
    forms = {missing: ledger.unknown(_label(missing), passage.currency(), "amount")}
    amount: Fraction = passage.spend(use)
    cost = (
        forms[missing] + fixed(part.value * amount)
        if is_rate
        else forms[missing] * amount + fixed(part.value)
    )
    ledger.state(cost, fixed(bill.value), passage.told)
    ledger.claim(sums)
    _parts_named(passage, passage.told, [unit])
    _ask(passage, forms, [unit])
    for clause in passage.clauses:
        if passage.asked.isdisjoint(clause) and clause[0].start > passage.quantities[0].start:
            passage.forbid("^ @joint+ @det? @label+ $", "something has no price:", clause)
    passage.claim("included|includes|including")


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    expect(len(whole.tagged("money")) == 2 and not whole.tagged("percent"), "there are not two bills")
    expect(whole.find(f"{_FLAT}|fee|hourly|daily|nightly|mileage"), "there is no tariff")
    passage = Passage(prepared(sentences, "fees"), ledger)
    quantities = [
        token for token in passage.quantities if token.word != "one" or passage.after(token).find("^ @unit")
    ]
    sums = [token for token in quantities if "money" in token]
    expect(len(quantities) in (3, 4, 6) and len(sums) == 2, "there are not two bills")
    if len(quantities) == 3:
        _read_one_bill(passage, sums, next(token for token in quantities if token not in sums))
    else:
        require(not marked_as_extra(whole), "a bill may come on top of the other")
        _read_two_bills(passage, sums, quantities)
    passage.claim("plus|(~cost|~charge) <it: @capital> @money")
    screen(passage, VERBS, f"{_TARIFF}|~charge (a|an) _{{0,3}} {_CHARGE}")
    return "fee_and_rate"
