"""Logical forms: what a parse keeps of a sentence."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias, TypeVar

T = TypeVar("T")
Feature: TypeAlias = "tuple[str, str | Form]"

# A clause hands these down to the facts inside it, unless they have their own.
INHERITED = (
    "who",
    "verb",
    "at",
    "when",
    "span",
    "sum",
    "said",
    "about",
    "tense",
    "tenses",
    "in",
    "deal",
    "count",
    "cycle",
)


class Misfit(Exception):
    """The words parse, but this reading of them makes no sense or is not safe."""


class Untrusted(Exception):
    """No reading of the text can be trusted, whatever the others say."""


def confirm(condition: object, detail: str) -> None:
    """Checks a solution against the text. A failure must not hand the answer to a rival parse."""
    if not condition:
        raise Untrusted(detail)


def require(condition: object, detail: str) -> None:
    if not condition:
        raise Misfit(detail)


def only(values: Iterable[T], detail: str) -> T:
    """The single distinct value."""
    distinct = list(dict.fromkeys(values))
    require(len(distinct) == 1, detail)
    return distinct[0]


class Form(tuple[Feature, ...]):
    """Named features in the order of the text. A feature holds a word or another form."""

    __slots__ = ()

    @property
    def tag(self) -> str:
        return self.word("is")

    def word(self, key: str) -> str:
        for name, value in self:
            if name == key and isinstance(value, str):
                return value
        return ""

    def words(self, key: str) -> list[str]:
        return [value for name, value in self if name == key and isinstance(value, str)]

    def form(self, key: str) -> "Form":
        found = self.forms(key)
        require(len(found) < 2, f"cannot place every part of: {self.word('said') or key}")
        return found[0] if found else Form()

    def forms(self, key: str) -> list["Form"]:
        return [value for name, value in self if name == key and isinstance(value, Form)]

    def walk(self) -> list["Form"]:
        """This form and all that are inside it, in the order of the text."""
        parts = [self]
        for _, value in self:
            if isinstance(value, Form):
                parts += value.walk()
        return parts


def place(fact: Form, condition: object) -> None:
    """Refuses a fact that parses but has no sure place in the problem."""
    require(condition, f"cannot tell what this adds to the problem: {fact.word('said')}")


def deep_parts(forms: Iterable[Form], tag: str) -> list[Form]:
    return [part for form in forms for part in form.walk() if part.tag == tag]


def deep_words(forms: Iterable[Form], key: str) -> list[str]:
    return [word for form in forms for part in form.walk() for word in part.words(key)]


def deep_forms(forms: Iterable[Form], key: str) -> list[Form]:
    return [found for form in forms for part in form.walk() for found in part.forms(key)]


def tagged(facts: Iterable[Form], *tags: str) -> list[Form]:
    return [fact for fact in facts if fact.tag in tags]


def resolve_this(facts: list[Form]) -> list[Form]:
    """In "The length is 24. This is twice the width", the second fact is about the length."""
    resolved: list[Form] = []
    for fact in facts:
        if fact.form("l").tag == "this":
            require(resolved and resolved[-1].form("r").tag == "const", "cannot tell what 'this' refers to")
            fact = Form((name, resolved[-1].form("l") if name == "l" else value) for name, value in fact)
        resolved.append(fact)
    return resolved


def join_sequels(facts: list[Form], sequels: dict[str, tuple[str, str]]) -> list[Form]:
    """Makes one equation of "Ann bought 3 pens. She paid $6.".

    `sequels` gives, for each tag that ends a fact, the tag that starts it and the side that the end supplies.
    """
    joined: list[Form] = []
    for fact in facts:
        if fact.tag in sequels:
            partner, side = sequels[fact.tag]
            place(fact, joined and joined[-1].tag == partner)
            start = joined.pop()
            said = ". ".join(dict.fromkeys((start.word("said"), fact.word("said"))))
            fact = Form((("is", "eq"), ("said", said), (side, fact.form(side)), *start))
        joined.append(fact)
    for fact in joined:
        place(fact, all(fact.tag != partner for partner, _ in sequels.values()))
    return joined


def flatten(form: Form, context: tuple[Feature, ...]) -> Iterator[Form]:
    """Each tagged fact under the key `f`, with the context of the clauses around it."""
    own = tuple(feature for feature in form if feature[0] != "f")
    overridden = {name for name, _ in own} - {"at", "when", "span"}
    whole = own + tuple(feature for feature in context if feature[0] not in overridden)
    if form.tag:
        yield Form(whole)
    handed_down = tuple(feature for feature in whole if feature[0] in INHERITED)
    for inner in form.forms("f"):
        yield from flatten(inner, handed_down)
