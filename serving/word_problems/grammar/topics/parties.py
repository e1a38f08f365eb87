"""Who is spoken of in a problem about rates."""

from serving.word_problems.grammar.context import GENDERS, gender
from serving.word_problems.grammar.forms import Form, deep_forms, deep_words, require
from serving.word_problems.grammar.lexicon import is_a


def _is_personal(who: Form, said: str) -> bool:
    """Whether a phrase picks out one person, as a name or "her aunt" does and "the manager" does not."""
    words = who.words("w")
    named = bool(words) and not who.word("det") and words[0].title() in said and len(words) == 1
    return named or any(is_a(word, "GENDER") for word in words)


def check_one_person(facts: list[Form]) -> None:
    """A shop, its owner and its staff may act as one, but two people who are told apart may not."""
    people = [
        who.words("w")
        for fact in facts
        for who in deep_forms([fact], "who")
        if _is_personal(who, fact.word("said"))
    ]
    require(all(set(words) <= set(people[0]) for words in people), "it speaks of different people")
    sexes = {GENDERS.get(word, "") for word in deep_words(facts, "pronoun")} | set(map(gender, people))
    require(len(sexes - {""}) < 2, "it speaks of different people")
