"""A rectangle's length, width and perimeter."""

from serving.word_problems.grammar.arithmetic import Arithmetic
from serving.word_problems.grammar.draft import Draft
from serving.word_problems.grammar.forms import Form, deep_words, require, tagged
from serving.word_problems.grammar.quantities import common_unit, conversion, scale_of
from serving.word_problems.setup import Setup


def interpret(facts: list[Form]) -> Setup:
    shapes = set(deep_words(facts, "shape"))
    require(
        deep_words(facts, "rectangular") or "rectangle" in shapes,
        "it does not say that the shape is a rectangle",
    )
    require(len(shapes - {"rectangle"}) < 2, "it speaks of two shapes")
    require(len(shapes) < 2 or deep_words(facts, "rectangular"), "it speaks of two shapes")
    statements = [fact for fact in facts if fact.tag != "ask"]
    require(shapes - {"rectangle"} <= set(deep_words(statements, "shape")), "it asks about another shape")
    unit = common_unit(deep_words(statements, "unit"))
    require(not unit or scale_of(unit).startswith("length"), f"{unit} is not a length")
    draft = Draft()
    sides = {name: draft.unknown(name, unit, "amount") for name in ("length", "width")}
    sides["perimeter"] = (sides["length"] + sides["width"]) * 2
    arithmetic = Arithmetic(draft, lambda form: sides[form.word("side")], unit)
    for fact in tagged(facts, "eq"):
        arithmetic.state(fact)
    mentioned = [name for name in dict.fromkeys(deep_words(statements, "side")) if name != "perimeter"]
    dimensions = list(dict.fromkeys([*mentioned, "length", "width"]))
    for fact in tagged(facts, "ask"):
        asked_unit = fact.word("in") or unit
        for name in fact.words("side") or dimensions:
            draft.ask(sides[name] * conversion(draft, unit, asked_unit), name, asked_unit)
    return draft.finish("perimeter")
