"""The phrases that name what goes into a mixture, and the mixture itself."""

from dataclasses import dataclass, field
from fractions import Fraction

from serving.word_problems.grammar.checks import require
from serving.word_problems.grammar.forms import Form, quotes
from serving.word_problems.grammar.lexicon import is_a, is_ordinary, members, stem
from serving.word_problems.grammar.quantities import written


@dataclass(eq=False)
class Stuff:
    level: Fraction  # the share of the substance, or the price of a unit
    mention: Form  # the first that gives its level
    amounts: list[Form] = field(default_factory=list)  # the facts that say how much of it there is

    @property
    def words(self) -> set[str]:
        return name_words(self.mention)

    @property
    def label(self) -> str:
        mention = self.mention
        name = " ".join(quotes(mention.nouns)).lower() or "mixture"
        if mention.form("price"):
            return f"amount of {name} at {written(mention.form('price'))}"
        figure = written(mention.form("strength")) if mention.form("strength") else mention.word("mark")
        return " ".join(f"amount of {figure} {name}".split())

    @property
    def name(self) -> list[str]:
        mark = self.mention.form("price") or self.mention.form("strength")
        return [
            *mark.figure(),
            *self.mention.words("mark"),
            *self.mention.nouns,
            *self.mention.form("of").nouns,
        ]


def name_words(form: Form) -> set[str]:
    return {"salt" if word == "saline" else stem(word) for word in form.nouns}


def content_words(form: Form) -> set[str]:
    """A name less its general nouns, such as "solution"."""
    return name_words(Form(("w", word) for word in form.nouns if not is_a(word, "BLEND")))


def substance(facts: list[Form]) -> set[str]:
    """What the percentages are of: one phrase wherever it is named, and a listed one unless it always is."""
    rated = [part for fact in facts for part in fact.walk() if part.forms("strength") or part.forms("of")]
    names = []
    for part in rated:
        words = part.nouns
        held = {stem(words[-1])} if words[1:] and is_a(words[-1], "CARRIER") else set()
        named = [content_words(part) - held] if part.word("named") else []
        stated = [name for name in (*map(content_words, part.forms("of")), *named) if name]
        names.append(stated[0] if stated else set())
        alike = all(name == next(filter(None, names)) for name in stated)
        require(
            alike, "the percentages may be of different things", *quotes(part.form("of").nouns or words)[:1]
        )
    found = next(filter(None, names), set())
    require(all(names) or is_substance(found), "cannot tell what the percentages are of")
    for part in (part for fact in facts for part in fact.walk() if part.tag and part.nouns):
        words = [word for word in part.nouns if len(word) > 1]
        for word in words:
            require(is_ordinary(word) or stem(word) in found, "cannot tell what this word changes", word)
        known = not words or stem(words[-1]) in found or is_mixture(words[-1])
        require(known, "this is not known to be a mixture", *quotes(words)[:1])
    return found


def is_mixture(noun: str) -> bool:
    return is_a(noun, "BLEND", "CARRIER", "STUFF", "SUBSTANCE")


def is_substance(words: set[str]) -> bool:
    return words <= set(map(stem, members("SUBSTANCE")))
