"""The sides and the perimeter of a rectangle, a square or an equilateral triangle."""

from serving.word_problems.grammar.arithmetic import Arithmetic
from serving.word_problems.grammar.draft import Draft, Sum
from serving.word_problems.grammar.forms import Form, confirm, deep_words, require, resolve_this, tagged
from serving.word_problems.grammar.lexicon import is_a, numbers
from serving.word_problems.grammar.quantities import common_unit, conversion, scale_of
from serving.word_problems.setup import Setup


def interpret(facts: list[Form]) -> Setup:
    facts = resolve_this(facts)
    statements, questions = [fact for fact in facts if fact.tag != "ask"], tagged(facts, "ask")
    written = [unit for unit in deep_words(statements, "unit") if unit != "percent"]
    require(len(set(deep_words(facts, "housing"))) < 2, "it speaks of two shapes")
    # Mixed units, or none, are read in the one unit that the question wants.
    unit = common_unit(deep_words(questions, "in") or written if len(set(written)) != 1 else written)
    require(not unit or scale_of(unit).startswith("length"), f"{unit} is not a length")
    draft = Draft()
    sides = _sides(draft, facts, statements, unit)

    def side(name: str) -> Sum:
        require(name in sides, f"cannot tell what the {name} of this shape is")
        return sides[name]

    for fact in tagged(facts, "eq"):
        Arithmetic(draft, lambda form: side(form.word("side")), unit).state(fact)
    confirm(0 not in draft.values(list(sides.values())), "a side comes out as nothing")
    if "leg" in sides:
        slack = draft.values([side("leg") * 2 - side("base"), side("leg")])
        confirm(not slack or slack[0] > 0 or slack[1] < 0, "no triangle has these sides")
    if deep_words(facts, "ranked"):
        spread = draft.values([side("length") - side("width")])
        confirm(min(spread, default=1) > 0, "the side called longer comes out no longer")
    mentioned = [name for name in deep_words(statements, "side") if name != "perimeter"]
    for fact in questions:
        wanted = fact.word("in") or unit
        for name in fact.words("side") or dict.fromkeys([*mentioned, "length", "width"]):
            draft.ask(side(name) * conversion(draft, unit, wanted), name, wanted)
    return draft.finish("perimeter")


def _sides(draft: Draft, facts: list[Form], statements: list[Form], unit: str) -> dict[str, Sum]:
    shapes = set(deep_words(facts, "shape") + deep_words(facts, "thing"))
    things = shapes - {"rectangle"}
    stated = set(deep_words(statements, "shape") + deep_words(statements, "thing"))
    new = set(deep_words(facts, "w")) - set(deep_words(statements, "w"))
    require(not any(is_a(word, "QUALITY") for word in new), "it speaks of two shapes")
    require(len(things) < 2 and things <= stated, "it speaks of two shapes")
    require(
        not deep_words(facts, "vague") or shapes in ({"triangle"}, {"isosceles"}), "it speaks of two shapes"
    )
    if shapes == {"isosceles"} and not deep_words(facts, "rectangular"):
        leg, base = (draft.unknown(name, unit, "amount") for name in ("equal side", "base"))
        return {"leg": leg, "base": base, "perimeter": leg * 2 + base}
    if len(shapes) == 1 and deep_words(facts, "shape") and (shape := min(shapes)) in numbers("side"):
        side = draft.unknown("side", unit, "amount")
        return {"side": side, "perimeter": side * draft.cite(f"sides per {shape}", numbers("side")[shape])}
    require(_is_rectangle(facts, shapes), "it does not speak of one rectangle")
    length, width = (draft.unknown(name, unit, "amount") for name in ("length", "width"))
    return {"length": length, "width": width, "perimeter": (length + width) * 2}


def _is_rectangle(facts: list[Form], shapes: set[str]) -> bool:
    """Whether the one thing is called rectangular, or always is, as a court is."""
    words = [*shapes, *deep_words(facts, "w")]
    if any(is_a(word, "UNRECTANGULAR") for word in words):
        return False
    parts = [part for fact in facts for part in fact.walk()]
    called = {thing for part in parts if part.word("rectangular") for thing in part.words("thing")}
    if things := shapes - {"rectangle"}:
        always = words if things == {"field"} else things  # a soccer field
        plain = deep_words(facts, "rectangular") and all(is_a(thing, "SHAPE") for thing in things)
        return bool(called or plain or any(is_a(word, "RECTANGULAR") for word in always))
    return bool(shapes)
