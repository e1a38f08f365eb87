"""Simple interest on one sum: of the principal, the rate, the term and the interest, one is unknown."""

from collections.abc import Sequence
from fractions import Fraction
from math import prod

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.forms import fixed
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.lexicon import UNITS
from serving.word_problems.aligner.stories.earnings import YEARLY, require_one_side, sense_of, without_rates
from serving.word_problems.aligner.stories.passage import FIND, Passage, prepared
from serving.word_problems.aligner.stories.screening import (
    SEASON,
    screen,
)
from serving.word_problems.aligner.tokens import Token, expect, require
from serving.word_problems.setup import Family

CUE = "interest"
_ASKING = {
    "rate": f"({FIND} @det|what) (annual|yearly)? simple? (interest rate|rate (of simple? interest)?)",
    "term": "how many years|how long",
    "interest": f"(how much|{FIND} the (amount of)?) total? simple? interest !(rate)",
    "principal": f"(how much money?|{FIND} the amount|what (amount|sum))"
    f" &((@aux|@pronoun|@capital|that|to|@use)* (~invest|~deposit|~borrow))|({FIND} the|what) principal",
}
_LABELS = {"rate": "interest rate", "term": "number of years", "principal": "amount invested"}
_UNITS = {"rate": "percent", "term": "year"}
_HARMLESS = f"({YEARLY}) &(simple|interest|rate)|@percent _{{0,2}} <it: {YEARLY}>|(after|over) &(@time)"


def _role(passage: Passage, quantity: Token) -> tuple[str, Fraction]:
    if "percent" in quantity and quantity.per in (None, UNITS["year"]):
        return "rate", quantity.value
    if quantity.unit and quantity.unit.name in ("year", "month") and not quantity.per:
        return "term", quantity.value * quantity.unit.size / UNITS["year"].size
    if "money" in quantity and not quantity.per:
        invested = passage.before(quantity).find("(interest|@earning) (earned)? on (a|an)? (@holding of)? $")
        if invested or passage.after(quantity).find("^ to? (~earn|~yield)"):
            return "principal", quantity.value
        least = min(token.value for token in passage.whole.tagged("money"))
        sense = sense_of(passage, quantity, is_least=quantity.value == least)
        if sense == "placed":
            return "principal", quantity.value
        if sense == "earned" and passage.clause_of(quantity).find("interest|~earn|~yield"):
            return "interest", quantity.value
    raise passage.ledger.refusal([quantity])


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    expect(
        len(whole.tagged("percent")) < 2 and len(whole.tagged("q")) == 3, "there is not one sum at one rate"
    )
    passage = Passage(prepared(sentences, "interest"), ledger)
    given = dict(_role(passage, quantity) for quantity in passage.quantities)
    missing = [name for name in _ASKING if name not in given]
    opening = passage.asks[0].find(f"^ ({_ASKING[missing[0]]})")
    if len(missing) != 1 or len(passage.asks) != 1 or opening is None:
        raise ledger.refusal(passage.asks[0], "the sums do not answer")
    if given.get("term") != 1:
        require(whole.find("simple"), "the interest may be compound")
        yearly = without_rates(passage.whole).find(f"({YEARLY}) simple? interest !(rate)")
        require(not yearly, "the interest of one year or of all may be meant")
    passage.forbid(SEASON, "the term is unclear")
    currency = passage.currency()
    unit = _UNITS.get(missing[0], currency)
    unknown = ledger.unknown(_LABELS.get(missing[0], missing[0]), unit, "amount")
    factor = prod((value for name, value in given.items() if name != "interest"), start=Fraction(1, 100))
    sides = (unknown * factor, fixed(given["interest"])) if "interest" in given else (unknown, fixed(factor))
    ledger.state(*sides, passage.sentence_of(passage.quantities[-1]), passage.quantities)
    ledger.assume("simple_interest")
    ledger.ask(unknown, passage.asks[0])
    ledger.claim([*opening.tokens, *passage.quantities])
    require_one_side(passage)
    passage.claim(_HARMLESS)
    screen(passage, ("invest", "gain", "buy"), "", (), set())
    return "simple_interest"
