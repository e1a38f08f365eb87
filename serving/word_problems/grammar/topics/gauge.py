"""The one thing that a problem measures, such as price in dollars or marbles owned."""

from collections.abc import Callable

from serving.word_problems.grammar.arithmetic import Arithmetic
from serving.word_problems.grammar.checks import only, place, require
from serving.word_problems.grammar.draft import Draft, Sum, known
from serving.word_problems.grammar.forms import Form, deep_forms, deep_parts, deep_words, quotes, tagged
from serving.word_problems.grammar.lexicon import is_a, listed, numbers, singular, stem
from serving.word_problems.grammar.quantities import common_unit, conversion, is_money, number, scale_of
from serving.word_problems.grammar.things import phrase
from serving.word_problems.setup import Domain

# Properties of things, with the scale that each is measured on. Any other aspect is a verb.
PROPERTIES = {
    "price": "money",
    "weight": "weight",
    "length": "length",
    "height": "length",
    "age": "time_calendar",
    "depth": "length",
    "width": "length",
}
PAY = ("salary", "income", "wage", "earnings")
USUAL_UNITS = {"price": "dollar", "age": "year", **dict.fromkeys(PAY, "dollar")}
# The verbs that say the same as an attribute or as another verb.
SAID_BY = {
    **{name: {"earn", "make", "receive", "get"} for name in (*PAY, "score")},
    "share": {"receive", "get", "inherit"},
    **{name: {"have"} for name in ("population", "enrollment", "capacity", "provide")},
    "earn": {"make"},
    "receive": {"get"},
}
# What an attribute counts, where the text may leave that unsaid.
COUNTS = {
    "score": ("point", "mark", "run", "goal"),
    "population": ("person", "resident", "inhabitant"),
    "enrollment": ("student", "pupil"),
}


class Gauge:
    def __init__(self, facts: list[Form]) -> None:
        statements = [fact for fact in facts if fact.tag != "ask"]
        self.aspect = _aspect(facts)
        self.is_property = self.aspect in PROPERTIES
        bare = [""] if any(not part.word("unit") for part in deep_parts(statements, "const")) else []
        written = [unit for unit in deep_words(statements, "unit") if unit != "percent"]
        angles = deep_words(facts, "fact") or "angle" in map(stem, deep_words(facts, "member"))
        self.unit = common_unit(written + bare) or ("degree" if angles else USUAL_UNITS.get(self.aspect, ""))
        self.stuff = next((stuff.name() for stuff in deep_forms(facts, "stuff")), [])
        self.noun = self._noun(facts, statements)
        require(
            scale_of(self.unit).startswith(PROPERTIES.get(self.aspect, "")),
            f"cannot measure {self.aspect} so",
        )
        require(is_money(self.unit) or not deep_words(facts, "money"), "it asks for money, and gives none")
        require(self.noun or self.unit or self.aspect in COUNTS, "it does not say what is measured")
        require(
            not deep_words(facts, "contest") or stem(self.noun) in ("vote", *COUNTS["score"]),
            "cannot tell what was won by",
        )
        require(len(set(deep_words(facts, "paper"))) < 2, "it speaks of different tests")
        travelled = scale_of(self.unit).startswith("length") and is_a(self.aspect, "TRAVEL")
        require(travelled or not deep_words(facts, "far"), "it gives no distance")
        require(self.aspect not in PAY or is_money(self.unit), "pay is money")
        require(self.aspect != "population" or not self.unit, "a population has no unit")
        self.domain: Domain = "amount" if self.unit or is_a(self.noun, "MEASURED") else "count"

    def _noun(self, facts: list[Form], statements: list[Form]) -> str:
        named = [stuff.name() for stuff in deep_forms(facts, "stuff")]
        if not named:
            return ""
        first = list(map(stem, named[0]))
        for words in named:
            require(list(map(stem, words)) == first, "it counts different things", *quotes(words)[:1])
        implied = first[-1] in COUNTS.get(self.aspect, ())
        require(
            implied or self.aspect not in COUNTS or not deep_words(facts, "attribute"),
            "it counts different things",
        )
        require(implied or deep_forms(statements, "stuff"), "it asks about something else")
        counted = [
            part for part in deep_parts(facts, "const") if part.forms("stuff") and not part.word("unit")
        ]
        deed = self.aspect or deep_words(facts, "contest")
        countable = deed and not self.is_property and not is_money(self.unit)
        require(countable and not (self.unit and counted), "it mixes counts and measures")
        for fact in tagged(facts, "eq"):
            place(fact, implied or fact.deep("aspect") or deep_forms([fact], "stuff"))
        return phrase(deep_forms(facts, "stuff")[0])

    def check_period(self, facts: list[Form]) -> None:
        """A total "per week" can go with a plain difference, but a difference "per hour" needs such totals."""
        if periods := deep_words(facts, "per"):
            period = only(periods, "it mixes units")
            totals = [fact for fact in tagged(facts, "eq") if fact.form("r").tag == "const"]
            yearly = period == "year" and self.aspect in PAY
            stated = totals and all(fact.deep("per") for fact in totals)
            require(
                scale_of(period).startswith("time") and (stated or yearly),
                "it gives a rate and no quantity for it",
            )
            for fact in tagged(facts, "ask") if not self.is_property and self.aspect not in PAY else []:
                place(fact, fact.deep("per") or "back" not in fact.words("tenses"))

    def label(self, thing: str) -> str:
        """What is measured of a thing: "Jane's dolls", "price of the bench"."""
        if self.unit == "degree":
            return thing
        if self.is_property or (
            self.aspect and not is_a(self.aspect, "DO") and is_a(self.aspect, "ATTRIBUTE")
        ):
            return f"{self.aspect} of {thing}"
        return f"{thing}'s {self.noun or ('money' if is_money(self.unit) else 'amount')}"

    def ask(self, draft: Draft, fact: Form, value: Sum, label: str, per: str = "") -> None:
        unit = fact.word("in") or self.unit
        place(
            fact, not fact.word("modal") or fact.word("holds") or self.aspect in ("share", "price", "length")
        )
        counts = fact.forms("stuff") and not fact.word("in") and not fact.word("mass")
        require(not (counts and self.unit), "it counts what is measured")
        ask = draft.ask_excess if fact.form("y") else draft.ask
        scale = conversion(draft, self.unit, unit)
        ask(value * scale, label, f"{unit} per {per}" if per else unit or singular(self.noun), fact.said)

    def pair_angles(self, draft: Draft, fact: Form, both: Sum) -> None:
        name = only(fact.deep("fact"), "it pairs the angles in two ways")
        place(fact, self.unit == "degree" and len(both.terms) == 2)
        degrees = draft.cite(f"degrees in {name} angles", numbers("degree")[name])
        draft.equate(both, known(degrees), fact.said)

    def _check_comparison(self, fact: Form) -> None:
        """A bigger table is not a dearer one, and "1/2 more" may be half as much again."""
        if not fact.deep("aspect"):
            nouns = [word for item in deep_parts([fact], "item") for word in item.nouns[-1:]]
            sums = all(is_a(noun, "ATTRIBUTE", "ACCOUNT") for noun in nouns)
            people = any(is_a(noun, "GENDER") for noun in nouns)
            bodily = (is_money(self.unit) and not sums) or people or self.aspect in ("age", "weight")
            place(fact, not (fact.deep("sized") and bodily))
            place(fact, not fact.deep("lofty") or self.aspect != "length")
        if fact.form("r").tag == "sum":
            gaps = [part for part in deep_parts([fact.form("r")], "const") if not part.word("unit")]
            place(fact, all(number(gap) >= 1 for gap in gaps))

    def state(self, draft: Draft, fact: Form, atom: Callable[[Form], Sum]) -> None:
        left, right = fact.form("l"), fact.form("r")
        if fact.tag == "angles":
            place(fact, left.word("count") in ("", "2"))
            self.pair_angles(draft, fact, atom(left))
            return
        self._check_comparison(fact)
        # "Tom has a dog" and "Tom has 3 dogs" equate nothing with a dog.
        place(
            fact,
            right.tag not in ("item", "") or right.word("aspect") or right.word("like") or fact.forms("by"),
        )
        place(
            fact, self.is_property or all(item.word("n") in ("", "1") for item in deep_parts([right], "item"))
        )
        if left.tag == "sum" or left.word("pick") == "all" or left.word("n") not in ("", "1"):
            # Said of several things, "each" or a comparison may hold of every one of them.
            pooled = fact.word("sum") or fact.word("joined") or self.aspect == "price"
            place(fact, pooled or not fact.word("copula") or left.deep("n"))
            periodic = not self.is_property and right.deep("per")
            place(fact, periodic or not deep_words([right, left], "each") or _is_totalled(left, right))
            place(fact, right.tag == "const" or self.is_property)
        Arithmetic(draft, atom, self.unit).state(fact)


def _is_totalled(left: Form, right: Form) -> bool:
    """ "The prices of A and B are $5" may hold of each, but the sum of their prices is a total."""
    return bool(left.word("joined")) and not right.deep("each")


def _aspect(facts: list[Form]) -> str:
    aspects = set(deep_words(facts, "aspect"))
    aspects |= {"score" for noun in deep_words(facts, "member") if listed(noun).get("ATTRIBUTE") == "score"}
    if "extent" in aspects:  # "shorter" is said of lengths and of heights
        aspects = aspects - {"extent"} | (set() if "height" in aspects else {"length"})
    aspects -= {verb for aspect in aspects for verb in SAID_BY.get(aspect, ())}
    require(len(aspects) < 2, f"it measures different things: {' and '.join(sorted(aspects))}")
    return min(aspects, default="")
