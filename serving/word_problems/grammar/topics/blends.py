"""The phrases that name what goes into a mixture, and the mixture itself."""

import re
from dataclasses import dataclass, field
from fractions import Fraction

from serving.word_problems.grammar.forms import Form, deep_forms, deep_words, place, require, tagged
from serving.word_problems.grammar.lexicon import is_a, is_plural, stem
from serving.word_problems.grammar.quantities import number

THAT_WATER = re.compile(r"\b(much|many \w+) of (the|this|that|its|his|her|their) water\b(?! (that|which))")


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


def names_the_whole(bill: Form, sources: list[Stuff]) -> bool:
    """ "$24 on 8 pounds of nuts" may be the nuts alone, or something else again."""
    words = name_words(bill)
    within = sum(words <= stuff.words for stuff in sources)
    general = any(is_a(word, "BLEND") or is_a(word, "ASSORTED") for word in bill.words("w"))
    return within == len(sources) or (general and all(words != stuff.words for stuff in sources))


def substance(facts: list[Form]) -> set[str]:
    """What the percentages are of. A later name for it may be shorter, but may add nothing."""
    # In "10% antifreeze solution" beside "antifreeze that is 10% glycol", the first word names the carrier.
    carriers = {word for fact in facts if fact.forms("of") for word in name_words(fact)}
    for fact in facts:
        if len(fact.words("w")) > 1 and is_a(fact.words("w")[-1], "CARRIER"):
            carriers.add(stem(fact.words("w")[-1]))
    stated = [content_words(form) for fact in facts for form in fact.forms("of")]
    named = stated + [content_words(fact) - carriers for fact in facts if fact.word("named")]
    fullest = max(named, key=len, default=set())
    first = next(filter(None, stated), set())
    require(
        all(words <= fullest for words in named) and all(words <= first for words in stated),
        "the percentages are of different things",
    )
    return fullest


def recalls_both(fact: Form, facts: list[Form]) -> bool:
    """After "two kinds of beans", "the beans" are both kinds."""
    words = fact.words("w")
    if fact.tag != "source" or is_measured(fact) or not words or not is_plural(words[-1]):
        return False
    said = fact.word("said").lower()
    definite = f"the {' '.join(words)}" in said and bool(re.search(r"\b(mix|combin|blend)", said))
    paired = any(name_words(fact) <= name_words(pair) for pair in tagged(facts, "pair"))
    rated = [one for one in tagged(facts, "source") if one.form("price") or one.form("strength")]
    namesakes = sum(name_words(fact) <= name_words(one) for one in rated)
    return definite and (paired or namesakes == len(rated) == 2)


def priced_by_unit(fact: Form) -> Form:
    """ "A pound of figs costs $4" gives a price by the pound."""
    if not fact.word("by"):
        return fact
    price = Form((*fact.form("price"), ("per", fact.word("by"))))
    return Form((key, price if key == "price" else value) for key, value in fact)


def check_wording(facts: list[Form]) -> None:
    """ "A cup of" is an amount, and after "salt water", "that water" is not pure."""
    counted = {q.word("unit") for q in deep_forms(facts, "q") if number(q) == 1}
    counted |= {*deep_words(facts, "per"), *deep_words(facts, "by")}
    measures = {*deep_words(facts, "unit"), *deep_words(facts, "in")}
    salted = any(fact.form("strength") and "water" in fact.words("w") for fact in facts)
    for fact in facts:
        said = fact.word("said").lower()
        for word in re.findall(r"\ban? (?:small |large |big )?([a-z]+) of\b", said):
            place(fact, word in counted or not (word in measures or is_a(word, "SPOONFUL")))
        place(fact, not (salted and THAT_WATER.search(said)))
