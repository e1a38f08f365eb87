"""Water leaves a solution, and all that was dissolved in it stays."""

from serving.word_problems.aligner.forms import fixed
from serving.word_problems.aligner.stories.passage import FIND, Passage
from serving.word_problems.aligner.stories.screening import screen
from serving.word_problems.aligner.stories.strengths import role_of
from serving.word_problems.aligner.tokens import require

_QUESTION = (
    f"^ (how (much|many @unit of)|{FIND} the (amount|number of @unit) of) @implied"
    " (@aux|that|to|@wanting|@pronoun)* @evaporating (off|away|out)?"
)


def read(passage: Passage) -> None:
    ledger, hit = passage.ledger, passage.asks[0].find(_QUESTION)
    levels, amounts = passage.open("percent"), passage.open("weight", "volume")
    stated = [token for token in levels if "implied" not in token]
    if hit is None or len(passage.asks) != 1 or (len(levels), len(stated), len(amounts)) != (3, 2, 1):
        raise ledger.refusal(passage.asks[0], "it is unclear what evaporates in")
    amount, (weak, strong) = amounts[0], sorted(stated, key=lambda token: token.value)
    require(not hit.tokens.tagged("implied")[0].value, "only water evaporates")
    require(
        0 < weak.value < strong.value <= 100
        and role_of(passage, strong) in ("made", "wanted")
        and role_of(passage, weak) not in ("made", "wanted"),
        "evaporation can only make a solution stronger",
    )
    stretch = passage.after(amount).find("^ of (!(to|@joint) _)*")
    is_weak = stretch and strong not in stretch.tokens and role_of(passage, amount) not in ("made", "wanted")
    require(is_weak, "it is unclear what is measured")
    units = {token.unit for token in passage.whole.tagged("weight", "volume", "unit")}
    require(len(units) == 1 and not passage.whole.tagged("rate"), "the units do not agree")
    passage.forbid("&(@verb) @mixing|and @label", "something is also added in")
    unit = amount.unit.name if amount.unit else ""
    water = ledger.unknown("water evaporated", unit, "amount")
    left = fixed(amount.value) - water
    ledger.state(fixed(amount.value * weak.value / 100), left * (strong.value / 100), passage.whole)
    ledger.ask(water, "water evaporated", unit)
    ledger.claim([*hit.tokens, *levels, amount])
    passage.claim("<it: ~leave> &(a|an)")
    screen(passage, ("gain",))
