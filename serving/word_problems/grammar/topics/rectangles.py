"""The sides and the perimeter of a rectangle, a square or an equilateral triangle."""

from serving.word_problems.grammar.arithmetic import Arithmetic
from serving.word_problems.grammar.checks import confirm, require
from serving.word_problems.grammar.context import check_one_person, resolve_this
from serving.word_problems.grammar.draft import Draft, Sum
from serving.word_problems.grammar.forms import Form, deep_words, quotes, tagged
from serving.word_problems.grammar.lexicon import is_a, numbers
from serving.word_problems.grammar.quantities import common_unit, conversion, scale_of


def interpret(facts: list[Form]) -> Draft:
    facts = resolve_this(facts)
    statements, questions = [fact for fact in facts if fact.tag != "ask"], tagged(facts, "ask")
    written = [unit for unit in deep_words(statements, "unit") if unit != "percent"]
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
            draft.ask(side(name) * conversion(draft, unit, wanted), name, wanted, fact.said)
    return draft.finish("perimeter")


def _sides(draft: Draft, facts: list[Form], statements: list[Form], unit: str) -> dict[str, Sum]:
    shapes = set(deep_words(facts, "shape") + deep_words(facts, "thing"))
    things = shapes - {"rectangle"}
    stated = set(deep_words(statements, "shape") + deep_words(statements, "thing"))
    looks = [part.nouns for fact in facts for part in fact.walk() if part.words("thing")]
    require(all(look in ([], looks[0]) for look in looks), "it speaks of two shapes")
    called = "rectangular" in " ".join(deep_words(facts, "said")).lower()
    for word in (word for look in looks for word in look):
        plain = is_a(word, "RECTANGULAR") or (
            called and is_a(word, "SUBJECT", "DESCRIBING", "SHAPE", "MATERIAL")
        )
        require(plain, "it may change the shape", word)
    check_one_person(facts)

    def unknown(label: str, side: str) -> Sum:
        named = [word for word in deep_words(facts, "side") if word == side and quotes([word])]
        return draft.unknown(label, unit, "amount", named[:1])

    require(len(things) < 2 and things <= stated, "it speaks of two shapes")
    require(
        not deep_words(facts, "vague") or shapes in ({"triangle"}, {"isosceles"}), "it speaks of two shapes"
    )
    if shapes == {"isosceles"} and not deep_words(facts, "rectangular"):
        leg, base = unknown("equal side", "leg"), unknown("base", "base")
        return {"leg": leg, "base": base, "perimeter": leg * 2 + base}
    if len(shapes) == 1 and deep_words(facts, "shape") and (shape := min(shapes)) in numbers("side"):
        side = unknown("side", "side")
        return {"side": side, "perimeter": side * draft.cite(f"sides per {shape}", numbers("side")[shape])}
    require(_is_rectangle(facts, shapes), "it does not speak of one rectangle")
    length, width = unknown("length", "length"), unknown("width", "width")
    return {"length": length, "width": width, "perimeter": (length + width) * 2}


def _is_rectangle(facts: list[Form], shapes: set[str]) -> bool:
    """Whether the one thing is called rectangular, or always is, as a court is."""
    things = shapes - {"rectangle"}
    always = deep_words(facts) if things == {"field"} else things  # a soccer field
    called = deep_words(facts, "rectangular") and all(is_a(thing, "SHAPE") for thing in things)
    return bool(called or any(is_a(word, "RECTANGULAR") for word in always) or shapes == {"rectangle"})
