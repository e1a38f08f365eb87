"""The strength or the price of a mix, when the amount and the level of each ingredient are known."""

from serving.word_problems.aligner.forms import fixed
from serving.word_problems.aligner.stories import audit
from serving.word_problems.aligner.stories.story import Story, stems
from serving.word_problems.aligner.tokens import require

_MIX = "(the|this) (resulting|final|new)? (mixture|solution|blend|alloy|mix)"
_LEVEL = (
    "<strength: (percent|percentage)? (concentration|strength|percent|percentage) (of <solute: @label>)?>"
    "|(price|cost|value) per <per: @unit>"
)
CUE = f"(what (is|was|will be)|find|determine|calculate) the ({_LEVEL}) (of|in) {_MIX} $"
_PART = (
    "<amount: @weight|@volume> of (a|an)? (<level: @percent> <name: @label*>"
    "|@label+ (that|which)? (@be|~contain|@price|@sell)+ (for|at)? <later: @percent|@money> <solute: @label*>)"
)


def read(story: Story) -> None:
    ledger, ask = story.ledger, story.asks[0].find(f"^ {CUE}")
    parts = list(story.told.find_all(_PART))
    if ask is None or len(story.asks) != 1 or len(parts) < 2:
        raise ledger.refusal(story.asks[0], "the ingredients do not answer")
    amounts = [part["amount"][0] for part in parts]
    levels = [(part["level"] or part["later"])[0] for part in parts]
    sentence = story.sentence_of(amounts[0])
    require(sentence.tagged("blend") and amounts[-1] in sentence, "the ingredients may not be mixed")
    for amount in amounts[1:]:
        link = "(and|,|with|(@be @blend|@blend) (with|to)|~add _+ to) $"
        require(story.before(amount).find(link), "an ingredient may be the mix")
    per = amounts[0].unit if ask["per"] else None
    require(
        len({(token.unit, token.per) for token in amounts}) == len({token.unit for token in levels}) == 1
        and all(level.per == per and ("percent" in level) == (per is None) for level in levels)
        and all(token.unit == per for token in ask["per"]),
        "the units do not agree",
    )
    names = [token for hit in (*parts, ask) for token in (*hit["name"], *hit["solute"])]
    solutes = stems(token for token in names if "mixture" not in token)
    require(len(solutes) < 2 and "water" not in solutes, "the percentages are of different substances")
    ledger.claim([*ask.tokens, *(token for part in parts for token in part.tokens)])
    for token in ledger.unclaimed(story.whole.tagged("label")):
        if not token.among("person", "capital") or token.start > amounts[0].start:
            raise ledger.refusal([token], "a further ingredient may appear:")
    unit = levels[0].unit.name if levels[0].unit else ""
    label = "price of the mix" if per else "strength of the mix"
    mix = ledger.unknown(label, unit, "amount")
    content = sum(amount.value * level.value for amount, level in zip(amounts, levels, strict=True))
    ledger.state(fixed(content), mix * sum(amount.value for amount in amounts), sentence)
    ledger.ask(mix, label, unit)
    audit.audit(story, "^ $", ("blend",))
