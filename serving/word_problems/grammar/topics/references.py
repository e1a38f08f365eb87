"""Rewrites the facts of a measures problem so that each names its own things."""

from collections.abc import Callable, Iterator

from serving.word_problems.grammar.checks import only, place
from serving.word_problems.grammar.context import GENDERS, gender
from serving.word_problems.grammar.forms import Form, deep_parts, deep_words
from serving.word_problems.grammar.lexicon import is_a, is_plural, stem


def spelled_out(facts: list[Form]) -> list[Form]:
    done: list[Form] = []
    spoken = {_stems(item) for item in deep_parts(facts, "item")}
    for fact in (_with_heads(fact, spoken) for fact in facts):
        done.append(_with_antecedents(fact, done))
        done += _price_tags(fact)
    return done


def _replaced(form: Form, tag: str, by: Callable[[Form], Form]) -> Form:
    if form.tag == tag:
        return by(form)
    return Form((key, _replaced(part, tag, by) if isinstance(part, Form) else part) for key, part in form)


def _stems(item: Form) -> tuple[str, ...]:
    return tuple(map(stem, item.nouns))


def _with_heads(fact: Form, spoken: set[tuple[str, ...]]) -> Form:
    """In "3 large and 2 small pizzas" the large ones are pizzas too."""

    def completed(listed: Form) -> Form:
        parts = listed.forms("add")
        last = parts[-1].nouns if parts else []
        if len(last) < 2 or any(part.tag != "item" for part in parts):
            return listed
        counted = all(part.word("n") for part in parts)
        if not counted and not (is_plural(last[-1]) and not parts[-1].word("det")):
            return listed

        def whole(item: Form) -> Form:
            words = item.nouns
            lacks = (
                len(words) == 1 and not is_plural(words[0]) and not item.word("pack") and not item.word("per")
            )
            named = (*_stems(item), stem(last[-1])) in spoken
            known = lacks and (named or (counted and is_a(words[0], "QUALITY")))
            return Form((*item, ("w", last[-1]))) if known else item

        return Form((key, whole(value) if isinstance(value, Form) else value) for key, value in listed)

    parts = fact.form("l").forms("add") if fact.form("l").tag == "sum" else []
    return _replaced(fact, "sum", completed) if parts and parts[-1].nouns[1:] else fact


def _with_antecedents(fact: Form, earlier: list[Form]) -> Form:
    """ "She" is the one person so far who can be meant and whom the fact does not name."""
    if "pronoun" not in fact.deep("is") and not deep_words(earlier, "pack"):
        return fact
    named = {tuple(item.nouns) for item in deep_parts([fact], "item")}

    def antecedent(form: Form) -> Form:
        pronoun = form.word("pronoun")
        fitting = {
            tuple(item.nouns): item
            for item in deep_parts(earlier, "item")
            if gender(item.nouns) in ("", GENDERS.get(pronoun))
        }
        item = fitting[only(fitting.keys() - named, "cannot tell who this is", pronoun)]
        noun = item.head
        person = not item.word("det") or is_a(noun, "KIN", "PERSON", "ROLE")
        place(fact, not item.word("n") and (person or pronoun == "it"))
        return item

    pairs = {
        tuple(item.nouns): item
        for item in deep_parts(earlier, "item")
        if item.word("pack") and item.word("det") == "a"
    }

    def paired(item: Form) -> Form:
        """After "a pair of shoes", "the shoes" are that pair."""
        recalls = item.word("det") == "the" and not item.word("pack")
        return pairs.get(tuple(item.nouns), item) if recalls else item

    return _replaced(_replaced(fact, "item", paired) if pairs else fact, "pronoun", antecedent)


def _price_tags(fact: Form) -> Iterator[Form]:
    """The facts inside "a $9 belt" and "3 pens at $2 each"."""
    for item in (item for item in deep_parts([fact], "item") if item.form("tag")):
        one = Form(
            (("is", "item"), ("det", "a"), *(part for part in item if part[0] in ("w", "pack", "per")))
        )
        yield Form(
            (("is", "eq"), ("l", one), ("r", item.form("tag")), ("aspect", "price"), ("said", fact.said))
        )
