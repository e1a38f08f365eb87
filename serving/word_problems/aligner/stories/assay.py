"""The strength or the price of one ingredient, when both amounts and the other two levels are known."""

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.forms import fixed
from serving.word_problems.aligner.stories.narrative import stems
from serving.word_problems.aligner.stories.passage import FIND, Passage
from serving.word_problems.aligner.stories.screening import screen
from serving.word_problems.aligner.tokens import require

CUE = (
    f"^ {FIND} the (percent? @solute* (concentration|strength|percent|percentage) (of @solute+)?"
    "|(price|cost|value) per <per: @unit>) (of|in|for) the <name: (@label|@role)+> $"
)
_MIXING = (
    "<known: @weight|@volume> of (a|an)? <own: @label* (that|which|@be|~contain|@price|@sell|for|at)*"
    " <level: @percent|@money> @label*> (@be? @mixing)? (with|and|to)"
    " <open: @weight|@volume> of (a|an|<name: another>)? <noun: (@label|@role)+> (of unknown (strength|concentration))?"
)
_RESULT = (
    "^ ,? (the (@outcome? (@blended|solution|alloy)) (@be|@price|@sell|~contain|for|at)+|(to|it) @making) (a|an)?"
    " <level: @percent|@money> @label* $"
)


def fits(passage: Passage) -> bool:
    return bool(passage.asks[0].find(CUE)) and len(passage.open("percent", "money")) == 2


def read(passage: Passage) -> None:
    ledger, ask, mixing = passage.ledger, passage.asks[0].find(CUE), passage.told.find(_MIXING)
    result = Span(passage.told[mixing.end :]).find(_RESULT) if mixing else None
    if not (ask and mixing and result and len(passage.asks) == 1):
        raise ledger.refusal(passage.asks[0], "the ingredients do not answer")
    known, added, level, outcome = (
        mixing["known"][0],
        mixing["open"][0],
        mixing["level"][0],
        result["level"][0],
    )
    require(
        passage.sentence_of(known).tagged("mixing") and added in passage.sentence_of(known),
        "nothing is mixed",
    )
    per = known.unit if ask["per"] else None
    require(
        (known.unit, known.per) == (added.unit, added.per) == (known.unit, None)
        and (level.unit, level.per) == (outcome.unit, outcome.per)
        and (level.per, "percent" in level) == (per, per is None)
        and all(token.unit == per for token in ask["per"]),
        "the units do not agree",
    )
    own = stems([*mixing["name"], *mixing["noun"]])
    named = stems(ask["name"])
    require(
        named <= own | {"second", "unknown"}
        and named - stems(mixing["own"])
        and not ask["name"].tagged("blended"),
        "it is unclear which ingredient is asked about",
    )
    require(stems(result.tokens.after(outcome)) <= stems(mixing.tokens), "the result is something else")
    for role in (*mixing["noun"].tagged("role"), *ask["name"].tagged("role")):
        way = ("high" in role) - ("low" in role)
        require(
            role.stem == "second" or way * (outcome.value - level.value) > 0,
            "the ingredient is not as described",
        )
    require(
        known in passage.sentences[0] and not passage.before(known).find("@label (and|,|with) $"),
        "a further ingredient may appear",
    )
    unit, label = level.unit.name if level.unit else "", ledger.quote(ask["name"])
    unknown = ledger.unknown(label, unit, "amount")
    content = fixed(known.value * level.value) + unknown * added.value
    ledger.state(content, fixed(outcome.value * (known.value + added.value)), passage.told)
    require(
        outcome.value * (known.value + added.value) - known.value * level.value <= 100 * added.value or per,
        "no strength is enough",
    )
    ledger.ask(unknown, label, unit)
    ledger.claim(
        [*ask.tokens, known, added, level, outcome, *mixing["name"], *mixing["noun"].tagged("role", "noun")]
    )
    screen(passage, ("blend", "sell"))
