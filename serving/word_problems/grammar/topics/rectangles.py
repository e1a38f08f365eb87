"""The sides and the perimeter of a rectangle, a square or an equilateral triangle."""

from serving.word_problems.grammar.arithmetic import Arithmetic
from serving.word_problems.grammar.draft import Draft, Sum
from serving.word_problems.grammar.forms import Form, deep_words, require, resolve_this, tagged
from serving.word_problems.grammar.lexicon import numbers
from serving.word_problems.grammar.quantities import common_unit, conversion, scale_of
from serving.word_problems.setup import Setup


def interpret(facts: list[Form]) -> Setup:
    facts = resolve_this(facts)
    statements, questions = [fact for fact in facts if fact.tag != "ask"], tagged(facts, "ask")
    written = deep_words(statements, "unit")
    # Mixed units are read only where the question says which one it wants.
    unit = common_unit(deep_words(questions, "in") or written if len(set(written)) > 1 else written)
    require(not unit or scale_of(unit).startswith("length"), f"{unit} is not a length")
    draft = Draft()
    sides = _sides(draft, facts, statements, unit)

    def side(name: str) -> Sum:
        require(name in sides, f"cannot tell what the {name} of this shape is")
        return sides[name]

    for fact in tagged(facts, "eq"):
        Arithmetic(draft, lambda form: side(form.word("side")), unit).state(fact)
    mentioned = [name for name in deep_words(statements, "side") if name != "perimeter"]
    for fact in questions:
        wanted = fact.word("in") or unit
        for name in fact.words("side") or dict.fromkeys([*mentioned, "length", "width"]):
            draft.ask(side(name) * conversion(draft, unit, wanted), name, wanted)
    return draft.finish("perimeter")


def _sides(draft: Draft, facts: list[Form], statements: list[Form], unit: str) -> dict[str, Sum]:
    shapes = set(deep_words(facts, "shape"))
    things = shapes - {"rectangle"}
    require(len(things) < 2 and things <= set(deep_words(statements, "shape")), "it speaks of two shapes")
    if len(shapes) == 1 and (shape := min(shapes)) in numbers("side"):
        side = draft.unknown("side", unit, "amount")
        return {"side": side, "perimeter": side * draft.cite(f"sides per {shape}", numbers("side")[shape])}
    require(deep_words(facts, "rectangular") or shapes == {"rectangle"}, "it does not speak of one rectangle")
    length, width = (draft.unknown(name, unit, "amount") for name in ("length", "width"))
    return {"length": length, "width": width, "perimeter": (length + width) * 2}
