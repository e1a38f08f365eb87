"""The one thing that a problem measures, such as price in dollars or marbles owned."""

from collections.abc import Callable

from serving.word_problems.grammar.arithmetic import Arithmetic
from serving.word_problems.grammar.draft import Draft, Sum, known
from serving.word_problems.grammar.forms import (
    Form,
    deep_forms,
    deep_parts,
    deep_words,
    only,
    place,
    require,
    tagged,
)
from serving.word_problems.grammar.lexicon import is_a, numbers, singular, stem
from serving.word_problems.grammar.quantities import common_unit, conversion, is_money, scale_of
from serving.word_problems.setup import Domain

# Properties of things, with the scale that each is measured on. Any other aspect is a verb.
PROPERTIES = {
    "price": "money",
    "weight": "weight",
    "length": "length",
    "height": "length",
    "age": "time_calendar",
}
USUAL_UNITS = {"price": "dollar", "age": "year"}


class Gauge:
    def __init__(self, facts: list[Form]) -> None:
        statements = [fact for fact in facts if fact.tag != "ask"]
        self.aspect = _aspect(facts)
        self.is_property = self.aspect in PROPERTIES
        bare = [""] if any(not part.word("unit") for part in deep_parts(statements, "const")) else []
        written = [unit for unit in deep_words(statements, "unit") if unit != "percent"]
        angles = tagged(facts, "angles") or "angle" in map(stem, deep_words(facts, "member"))
        self.unit = common_unit(written + bare) or ("degree" if angles else USUAL_UNITS.get(self.aspect, ""))
        self.noun = self._noun(facts, statements)
        require(
            scale_of(self.unit).startswith(PROPERTIES.get(self.aspect, "")),
            f"cannot measure {self.aspect} so",
        )
        require(is_money(self.unit) or not deep_words(facts, "money"), "it asks for money, and gives none")
        require(self.noun or self.unit or self.aspect == "score", "it does not say what is measured")
        self.domain: Domain = "amount" if self.unit or is_a(self.noun, "MEASURED") else "count"

    def _noun(self, facts: list[Form], statements: list[Form]) -> str:
        named = [stuff.words("w") for stuff in deep_forms(facts, "stuff")]
        if not named:
            return ""
        only((tuple(map(stem, words)) for words in named), "it counts different things")
        require(deep_forms(statements, "stuff"), "it asks about something else")
        counted = [
            part for part in deep_parts(facts, "const") if part.forms("stuff") and not part.word("unit")
        ]
        countable = self.aspect and not self.is_property and not is_money(self.unit)
        require(countable and not (self.unit and counted), "it mixes counts and measures")
        for fact in tagged(facts, "eq"):
            place(fact, deep_words([fact], "aspect") or deep_forms([fact], "stuff"))
        return " ".join(named[0])

    def label(self, thing: str) -> str:
        what = self.noun or (self.aspect if self.is_property else "amount")
        return f"{what} of {thing}" if self.is_property else f"{what} for {thing}"

    def ask(self, draft: Draft, fact: Form, value: Sum, label: str) -> None:
        unit = fact.word("in") or self.unit
        require(fact.word("in") or not fact.forms("stuff") or not self.unit, "it counts what is measured")
        ask = draft.ask_excess if fact.form("y") else draft.ask
        ask(value * conversion(draft, self.unit, unit), label, unit or singular(self.noun))

    def state(self, draft: Draft, fact: Form, atom: Callable[[Form], Sum]) -> None:
        left, right = fact.form("l"), fact.form("r")
        if fact.tag == "angles":
            place(fact, self.unit == "degree" and left.word("count") in ("", "2"))
            name = fact.word("fact")
            degrees = draft.cite(f"degrees in {name} angles", numbers("degree")[name])
            draft.equate(atom(left), known(degrees), fact.word("said"))
            return
        # "Tom has a dog" and "Tom has 3 dogs" equate nothing with a dog.
        place(fact, right.tag not in ("item", "") or right.word("aspect") or fact.forms("by"))
        place(fact, self.is_property or not any(item.word("n") for item in deep_parts([right], "item")))
        if left.tag == "sum" or left.word("pick") == "all" or left.word("n"):
            # Said of several things, "each" or a comparison may hold of every one of them.
            place(fact, not deep_words([right], "each") and (right.tag == "const" or self.is_property))
        Arithmetic(draft, atom, self.unit).state(fact)


def _aspect(facts: list[Form]) -> str:
    aspects = set(deep_words(facts, "aspect"))
    if "extent" in aspects:  # "shorter" is said of lengths and of heights
        aspects = aspects - {"extent"} | (set() if "height" in aspects else {"length"})
    if "share" in aspects:
        aspects -= {"get", "receive"}
    require(len(aspects) < 2, f"it measures different things: {' and '.join(sorted(aspects))}")
    return min(aspects, default="")
