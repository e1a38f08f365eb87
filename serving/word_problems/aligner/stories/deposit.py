"""Simple interest on one sum: of the principal, the rate, the term and the interest, one is unknown."""

from collections.abc import Sequence
from fractions import Fraction
from math import prod

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.forms import fixed
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.lexicon import UNITS
from serving.word_problems.aligner.stories import audit
from serving.word_problems.aligner.stories.interest import is_earnings
from serving.word_problems.aligner.stories.questions import FIND, require_familiar
from serving.word_problems.aligner.stories.rewording import reworded
from serving.word_problems.aligner.stories.story import Story
from serving.word_problems.aligner.tokens import Token, expect, require
from serving.word_problems.setup import Family

CUE = "interest"
_ASKING = {
    "rate": f"({FIND}|what) annual? simple? (interest rate|rate (of simple? interest)?)",
    "term": "how many years|how long",
    "interest": f"(how much|{FIND}) simple? interest",
    "principal": f"how much money? &(@aux _{{1,2}} (~invest|~deposit|~borrow))|({FIND}|what) principal",
}
_UNITS = {"rate": "percent", "term": "year"}
_HARMLESS = (
    "interest|simple|annual &(simple|interest|rate)|@percent _{0,2} <it: per year>|rate|(after|over) &(@time)"
)
_VERBS = ("invest", "gain", "buy")


def _role(story: Story, quantity: Token) -> tuple[str, Fraction]:
    if "percent" in quantity and quantity.per in (None, UNITS["year"]):
        return "rate", quantity.value
    if quantity.unit and quantity.unit.name in ("year", "month") and not quantity.per:
        return "term", quantity.value * quantity.unit.size / UNITS["year"].size
    if "money" in quantity and not quantity.per:
        invested = story.before(quantity).find("interest (earned)? on $")
        if invested or story.after(quantity).find("^ to? (~earn|~yield)"):
            return "principal", quantity.value
        if is_earnings(story, quantity):
            return "interest", quantity.value
        if story.clause_of(quantity).find("@invest|@capital_sum"):
            return "principal", quantity.value
    raise story.ledger.refusal([quantity])


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    expect(
        len(whole.tagged("percent")) < 2 and len(whole.tagged("q")) == 3, "there is not one sum at one rate"
    )
    story = Story(reworded(sentences, "deposit"), ledger)
    given = dict(_role(story, quantity) for quantity in whole.tagged("q"))
    missing = [name for name in _ASKING if name not in given]
    opening = story.asks[0].find(f"^ ({_ASKING[missing[0]]})")
    if len(missing) != 1 or len(story.asks) != 1 or opening is None:
        raise ledger.refusal(story.asks[0], "the sums do not answer")
    currencies = {token.unit.name for token in whole.tagged("money") if token.unit}
    require(len(currencies) == 1, "the sums are not in one currency")
    require(given.get("term") == 1 or whole.find("simple"), "the interest may be compound")
    yearly = whole.without("@percent annual").find("annual simple? interest !(rate)")
    require(given.get("term") == 1 or not yearly, "the interest of one year or of all may be meant")
    unit = _UNITS.get(missing[0]) or currencies.pop()
    unknown = ledger.unknown(missing[0], unit, "amount")
    factor = prod((value for name, value in given.items() if name != "interest"), start=Fraction(1, 100))
    sides = (unknown * factor, fixed(given["interest"])) if "interest" in given else (unknown, fixed(factor))
    ledger.state(*sides, story.whole)
    ledger.ask(unknown, missing[0], unit)
    ledger.claim([*opening.tokens, *whole.tagged("q")])
    require_familiar(story, story.asks[0], {"principal"})
    audit.audit(story, _HARMLESS, _VERBS)
    return "simple_interest"
