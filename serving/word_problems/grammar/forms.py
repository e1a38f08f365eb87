"""Logical forms: what a parse keeps of a sentence."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TypeAlias

from serving.word_problems.grammar.lexicon import is_a

Feature: TypeAlias = "tuple[str, str | Form]"

# A clause hands these down to the facts inside it, unless they have their own.
INHERITED = frozenset(
    ("who", "verb", "at", "when", "span", "sum", "said", "about", "tense", "tenses", "in", "deal", "count")
)
# What can stand between the words of one noun phrase.
_LINK = re.compile(r"(?:\s|[-'’]s?|\b(?:of|for|at|in|on|an?|the|bought|sold|purchased)\b|(?<=\w)\.)*", re.I)


class Word(str):
    """A token's meaning, which also knows where the text spells it."""

    __slots__ = ("end", "start", "text")
    text: str
    start: int
    end: int

    @classmethod
    def at(cls, meaning: str, text: str, start: int, end: int) -> "Word":
        word = cls(meaning)
        word.text, word.start, word.end = text, start, end
        return word


def quotes(words: Iterable[str]) -> list[str]:
    """The stretches of the text that spell these words. Words that a rule supplied have none."""
    spelt = sorted((word for word in words if isinstance(word, Word)), key=lambda word: word.start)
    spans: list[tuple[int, int]] = []
    for word in spelt:
        joins = spans and _LINK.fullmatch(word.text[spans[-1][1] : word.start])
        spans.append((spans.pop()[0] if joins else word.start, word.end))
    return [spelt[0].text[start:end] for start, end in spans]


class Refusal(Exception):
    """Why a reading stops, and the quotation or the form that stops it."""

    def __init__(self, detail: str, at: "str | Form" = "") -> None:
        super().__init__(detail)
        self.at = at

    @property
    def words(self) -> str:
        if isinstance(self.at, Form):
            return self.at.word("said") or "".join(quotes(self.at.name())[:1])
        return "".join(quotes([self.at])) or self.at


class Misfit(Refusal):
    """The words parse, but this reading of them makes no sense or is not safe."""


class Untrusted(Refusal):
    """No reading of the text can be trusted, whatever the others say."""


class Form(tuple[Feature, ...]):
    """Named features in the order of the text. A feature holds a word or another form."""

    # Checks look into a form many times, so its features are indexed on first use.
    _own: "Index | None" = None
    _deep: "Index | None" = None
    _inside: "list[Form] | None" = None

    def word(self, key: str) -> str:
        found = (self._own or self._index())[0].get(key)
        return found[0] if found else ""

    def words(self, key: str) -> list[str]:
        return [*(self._own or self._index())[0].get(key, ())]

    def form(self, key: str) -> "Form":
        found = (self._own or self._index())[1].get(key)
        if found and found[1:]:
            raise Misfit("it says too many things at once", self)
        return found[0] if found else NOTHING

    def forms(self, key: str) -> list["Form"]:
        return [*(self._own or self._index())[1].get(key, ())]

    @property
    def tag(self) -> str:
        return (self._own or self._index())[0].get("is", ("",))[0]

    @property
    def said(self) -> str:
        """The sentence that states a fact."""
        return self.word("said")

    @property
    def nouns(self) -> list[str]:
        return self.words("w")

    @property
    def head(self) -> str:
        return self.nouns[-1] if self.nouns else ""

    @property
    def actor(self) -> list[str]:
        return self.form("who").nouns

    def does(self, *classes: str) -> bool:
        """Whether a fact's main verb is in any of these classes."""
        return any(is_a(verb, *classes) for verb in self.words("verb")[-1:])

    def deep(self, key: str) -> list[str]:
        return [*(self._deep or self.deep_index())[0].get(key, ())]

    def name(self) -> list[str]:
        """The words of the noun phrase that this form stands for."""
        return self.words("pack") + self.words("w")

    def figure(self) -> list[str]:
        """The words of the quantity that this form stands for."""
        return self.words("n") + self.words("unit") + self.words("noun")

    def walk(self) -> list["Form"]:
        """This form and all that are inside it, in the order of the text."""
        if self._inside is None:
            self._inside = [part for _, value in self if isinstance(value, Form) for part in value.walk()]
        return [self, *self._inside]

    def deep_index(self) -> "Index":
        """The features of this form and of all that are inside it."""
        if self._deep is None:
            parts = self.walk()
            self._deep = _indexed(chain.from_iterable(parts)) if parts[1:] else self._own or self._index()
        return self._deep

    def _index(self) -> "Index":
        self._own = _indexed(self)
        return self._own


Index: TypeAlias = tuple[dict[str, list[str]], dict[str, list[Form]]]
NOTHING = Form()


def _indexed(features: Iterable[Feature]) -> Index:
    words: dict[str, list[str]] = {}
    forms: dict[str, list[Form]] = {}
    for key, value in features:
        if not isinstance(value, str):
            forms.setdefault(key, []).append(value)
        else:
            words.setdefault(key, []).append(value)
    return words, forms


def deep_parts(forms: Iterable[Form], tag: str) -> list[Form]:
    holders = [form for form in forms if tag in (form._deep or form.deep_index())[0].get("is", ())]
    return [part for form in holders for part in form.walk() if part.tag == tag]


def deep_words(forms: Iterable[Form], key: str = "w") -> list[str]:
    return [word for form in forms for word in (form._deep or form.deep_index())[0].get(key, ())]


def deep_forms(forms: Iterable[Form], key: str) -> list[Form]:
    return [part for form in forms for part in (form._deep or form.deep_index())[1].get(key, ())]


def tagged(facts: Iterable[Form], *tags: str) -> list[Form]:
    return [fact for fact in facts if fact.tag in tags]


def flatten(form: Form, context: tuple[Feature, ...]) -> Iterator[Form]:
    """Each tagged fact under the key `f`, with the context of the clauses around it."""
    own = tuple([feature for feature in form if feature[0] != "f"])
    overridden = {name for name, _ in own} - {"at", "when", "span"}
    whole = own + tuple([feature for feature in context if feature[0] not in overridden])
    if "is" in overridden:
        yield Form(whole)
    if len(own) == len(form):
        return
    handed_down = tuple([feature for feature in whole if feature[0] in INHERITED])
    for name, inner in form:
        if name == "f" and isinstance(inner, Form):
            yield from flatten(inner, handed_down)
