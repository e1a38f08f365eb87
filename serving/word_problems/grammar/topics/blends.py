"""The phrases that name what goes into a mixture, and the mixture itself."""

from dataclasses import dataclass, field
from fractions import Fraction

from serving.word_problems.grammar.forms import Form, deep_words, tagged
from serving.word_problems.grammar.lexicon import is_a, stem
from serving.word_problems.grammar.quantities import number


@dataclass(eq=False)
class Stuff:
    level: Fraction  # the share of the substance, or the price of a unit
    label: str
    words: set[str] = field(default_factory=set)
    amounts: list[Fraction] = field(default_factory=list)


def is_measured(fact: Form) -> bool:
    return any(fact.forms(key) for key in ("q", "strength", "price"))


def is_bill(target: Form, rates: set[Fraction]) -> bool:
    """Whether a price is that of the whole mixture, as in "25 pounds worth $75"."""
    price = target.form("price")
    return (
        bool(price and rates)
        and not price.word("per")
        and price.word("unit") == "dollar"
        and number(price) > max(rates)
    )


def shares_unit(fact: Form, facts: list[Form]) -> bool:
    alike = [one for one in tagged(facts, "source") if one.word("said") == fact.word("said")]
    packed = fact.word("held") or any(is_a(word, "PACK") or is_a(word, "VAT") for word in fact.words("w"))
    return fact.tag == "source" and not packed and bool(deep_words(alike, "per"))


def is_stuff(fact: Form) -> bool:
    return any(is_a(word, "STUFF") for word in fact.words("w"))


def is_general(fact: Form) -> bool:
    return bool(fact.word("each") or fact.word("whole") or fact.word("pick") or fact.word("sole"))


def name_words(form: Form) -> set[str]:
    return {"salt" if word == "saline" else stem(word) for word in form.words("w")}


def content_words(form: Form) -> set[str]:
    return name_words(Form(("w", word) for word in form.words("w") if not is_a(word, "BLEND")))
