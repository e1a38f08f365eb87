"""The strength or the price of a mix, when the amount and the level of each ingredient are known."""

from serving.word_problems.aligner.forms import fixed
from serving.word_problems.aligner.stories.passage import FIND, Passage
from serving.word_problems.aligner.stories.screening import screen
from serving.word_problems.aligner.stories.strengths import role_of
from serving.word_problems.aligner.tokens import require

_MIX = "(the|this|her|his) (@outcome+ @label+|@label* @blended|solution|alloy)"
_STRENGTH = (
    "(percent|percentage)? @solute* (concentration|strength|percent|percentage|content) (of @solute+)?"
)
_PRICE = "(price|cost|value) (per|of (a|each)) <per: @unit>"
CUE = (
    f"^ ({FIND} the (({_STRENGTH}|{_PRICE}) (of|in|for) {_MIX}|@outcome+ {_STRENGTH})"
    f"|what (percent|percentage) (of {_MIX} (is|will be) @solute+|of? @solute+ (is|will be) in? {_MIX})"
    f"|{FIND} the (price|cost|value) of {_MIX} per <per: @unit>"
    f"|(what|how much) (should|does|will) {_MIX} (cost|sell for) per <per: @unit>"
    f"|(what|how much) price? (should|must) (@pronoun|@capital|the @person) charge"
    f" (per <per: @unit> for {_MIX}|for {_MIX} per <per: @unit>|for (a|each) <per: @unit> of {_MIX})) $"
)
_PART = (
    "<amount: @weight|@volume> of (a|an|the|another)? @label* (that|which|@be|~contain|@price|@sell|for|at|with)*"
    " <level: @percent|@money> @label*"
)


def read(passage: Passage) -> None:
    ledger, ask = passage.ledger, passage.asks[0].find(CUE)
    parts = list(passage.whole.find_all(_PART))
    if ask is None or len(passage.asks) != 1 or len(parts) < 2:
        raise ledger.refusal(passage.asks[0], "the ingredients do not answer")
    amounts, levels = ([part[name][0] for part in parts] for name in ("amount", "level"))
    sentence = passage.sentence_of(amounts[0])
    require(sentence.find("&(@verb) @mixing") and amounts[-1] in sentence, "the ingredients may not be mixed")
    for amount in amounts[1:]:
        is_joined = passage.before(amount).find("(and|,|with|@mixing (to|into)|@mixing _+ (to|into)) $")
        require(is_joined and role_of(passage, amount) != "made", "an ingredient may be the mix")
    per = amounts[0].unit if ask["per"] else None
    require(
        len({(token.unit, token.per) for token in amounts}) == len({token.unit for token in levels}) == 1
        and all(level.per == per and ("percent" in level) == (per is None) for level in levels)
        and all(token.unit == per for token in ask["per"]),
        "the units do not agree",
    )
    ledger.claim(
        [
            *ask.tokens,
            *(token for part in parts for token in part.tokens if token.among("q", "noun", "solute")),
        ]
    )
    placed = {token for part in (*parts, ask) for token in part.tokens}
    for token in passage.whole.tagged("label"):
        is_cast = token.among("person", "capital", "place") and token.start < amounts[0].start
        if token not in placed and not is_cast and not token.among("vessel", "blended"):
            raise ledger.refusal([token], "a further ingredient may appear:")
    unit = levels[0].unit.name if levels[0].unit else ""
    label = "price of the mix" if per else "strength of the mix"
    mix = ledger.unknown(label, unit, "amount")
    content = sum(amount.value * level.value for amount, level in zip(amounts, levels, strict=True))
    ledger.state(fixed(content), mix * sum(amount.value for amount in amounts), sentence)
    ledger.ask(mix, label, unit)
    screen(passage, ("blend",))
