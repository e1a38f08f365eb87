"""The check that every reading goes through: each word and each figure of the text is accounted for.

A parse says which tokens it read as free nouns, that is, by their shape and not by a list. Each run of them is a
name, which the topic has tied to an unknown, or background. Anything else stops the reading.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from serving.word_problems.grammar.checks import require
from serving.word_problems.grammar.draft import Draft
from serving.word_problems.grammar.forms import Form, Word, deep_forms, deep_words
from serving.word_problems.grammar.lexicon import cardinals, is_a, is_ordinary, stem
from serving.word_problems.grammar.tokens import Sentence
from serving.word_problems.setup import Assumption, Setup

# The features that say who acts, where and on what occasion. A topic keeps names under any other.
SETTINGS = ("who", "at", "aside", "object", "span", "when")
# Those who pay may be new to the story, since they only meet a price.
ARTICLES = ("a", "an", "the")
CUSTOMERS = ("two_purchases", "fee_and_rate", "count_and_value")


@dataclass(frozen=True)
class Phrase:
    """A run of nouns."""

    words: list[Word]
    free: list[Word]
    role: str  # "name", "actor", "setting", or "" where the parse kept nothing of it
    before: str  # the token before it, or "NUM" for a figure
    late: bool  # whether it comes after the sentence with the first figure

    @property
    def stems(self) -> list[str]:
        return [stem(word) for word in self.words]

    @property
    def quoted(self) -> str:
        return self.words[0].text[self.words[0].start : self.words[-1].end]


def account(draft: Draft, text: list[Sentence], free: list[int], facts: list[Form]) -> Setup:
    """The draft's setup, with its background. `free` has the free nouns of each sentence, as bits."""
    draft.check_bearing()
    phrases = list(_phrases(text, free, facts))
    names = [
        {stem(word) for word in words if word[0].isalpha() and not is_a(word, "CURRENCY")}
        for words in draft.names
    ]
    quoted = set(map(stem, draft.recalled)).union(*names)
    telling = {word for name in names for word in name if any(other and word not in other for other in names)}
    background: dict[tuple[str, ...], str] = {}
    for index, phrase in enumerate(phrases):
        _check_after_figure(phrase, phrases)
        strange = [word for word in phrase.free if stem(word) not in quoted and not is_ordinary(word)]
        if phrase.role == "name" and not (strange and all(map(is_proper, phrase.words))):
            require(not strange, "cannot tell what this word changes", *strange[:1])
        elif phrase.free:
            _check_background(phrase, telling, draft.divided)
            repeats = any(_repeats(phrase, earlier) for earlier in phrases[:index])
            require(
                repeats or _may_be_new(phrase, phrases[:index], draft),
                "it is new to the story",
                phrase.quoted,
            )
            if not (repeats and all(map(is_ordinary, phrase.free))):
                background.setdefault(tuple(phrase.stems), phrase.quoted)
    setup = _with_figures(draft.setup(), text, facts)
    trusted = (Assumption("background", tuple(background.values())),) if background else ()
    return replace(setup, assumptions=trusted + setup.assumptions)


def _phrases(text: list[Sentence], free: list[int], facts: list[Form]) -> Iterator[Phrase]:
    roles = {word.start: "name" for word in _kept(facts)}
    nouns = {word.start for word in deep_words(facts) if isinstance(word, Word)}
    for key in reversed(SETTINGS):
        roles |= {
            word.start: "actor" if key == "who" else "setting" for word in _kept(deep_forms(facts, key))
        }
    late = False
    for sentence, bits in zip(text, free, strict=True):
        marks = [
            roles.get(word.start, "") if bits >> at & 1 or (word.start in nouns and word != "'s") else None
            for at, word in enumerate(sentence.words)
        ]
        for role, run in groupby(range(len(marks)), marks.__getitem__):
            places = list(run)
            if role is not None:
                previous = sentence.tokens[places[0] - 1] if places[0] else None
                before = (
                    "" if previous is None else "NUM" if "NUM" in previous.meanings else previous.text.lower()
                )
                unlisted = [sentence.words[at] for at in places if bits >> at & 1]
                yield Phrase([sentence.words[at] for at in places], unlisted, role, before, late)
        late = late or any(
            "NUM" in token.meanings and token.text not in ("one", "two") for token in sentence.tokens
        )


def _kept(forms: list[Form]) -> list[Word]:
    return [word for form in forms for part in form.walk() for _, word in part if isinstance(word, Word)]


def _check_after_figure(phrase: Phrase, phrases: list[Phrase]) -> None:
    """A strange word after a figure may be part of the number, unless its name also stands with no figure."""
    first = phrase.words[0]
    if phrase.before == "NUM" and first in phrase.free and not is_ordinary(first):
        alone = any(other.stems == phrase.stems and other.before != "NUM" for other in phrases)
        require(alone, "it may change the number before it", first)


def is_proper(word: str) -> bool:
    return is_a(word, "GENDER", "GIVEN") or (
        isinstance(word, Word) and word.text[word.start].isupper() and not word.text.isupper()
    )


def _only_describes(word: str) -> bool:
    return is_a(word, "SUBJECT", "DESCRIBING", "PLACE", "EVENT") or word[0].isdigit()


def _check_background(phrase: Phrase, telling: set[str], divided: bool) -> None:
    """Only a proper name, or whoever acts, may have words that no list has. What the kinds divide may not."""
    head = phrase.words[-1]
    # After a noun, an unlisted word could be an adverb or a verb. Alone, or before a known noun, it cannot.
    acts = phrase.role == "actor" and (len(phrase.words) == 1 or is_ordinary(head)) and not divided
    named = not divided or phrase.before not in ARTICLES
    for word in phrase.free:
        known = is_ordinary(word) and (not divided or word is head or _only_describes(word))
        proper = named and is_proper(word) and not (divided and is_a(word, "PERSON"))
        require(known or acts or proper, "cannot tell what this word changes", word)
        parts = word.removeprefix("non").split("-")
        require(
            telling.isdisjoint(map(stem, [word, *parts])),
            "it may single out one of the things",
            phrase.quoted,
        )
        counts = any(part in cardinals() or is_a(part, "GRAMMAR") for part in parts[: -1 or None])
        require(is_ordinary(word) or not counts, "it may change an amount", word)


def _repeats(phrase: Phrase, earlier: Phrase) -> bool:
    """Whether a phrase is an earlier one, its head with less before it, or part of a person's name."""
    stems, told = phrase.stems, earlier.stems
    return (stems[-1] == told[-1] and set(stems) <= set(told)) or (
        stems == told[: len(stems)] and is_proper(earlier.words[0])
    )


def _may_be_new(phrase: Phrase, earlier: list[Phrase], draft: Draft) -> bool:
    """After the first fact, a new phrase needs a role that the topic has checked."""
    if not phrase.late:
        return True
    plain = is_ordinary(phrase.words[-1]) and all(
        _only_describes(word) or is_proper(word) for word in phrase.words[:-1]
    )
    first = all(other.role != phrase.role for other in earlier) or (
        phrase.role == "actor" and draft.family in CUSTOMERS
    )
    named = first and phrase.before not in ARTICLES and is_proper(phrase.words[-1])
    return bool(phrase.role) and (named or (plain and (first or len(phrase.words) == 1)))


def _with_figures(setup: Setup, text: list[Sentence], facts: list[Form]) -> Setup:
    """A sentence that no constraint quotes may only count the unknowns, or repeat a figure."""
    said = {source for fact in setup.constraints for source in (fact.source, *fact.givens)}
    said |= {asked.source for asked in setup.asked}
    used = {str(word) for sentence in text if sentence.text in said for word in sentence.words}
    used |= {"1", *deep_words(facts, "count")}
    givens = list(setup.constraints[0].givens)
    for sentence in (sentence for sentence in text if sentence.text not in said):
        for token, word in zip(sentence.tokens, sentence.words, strict=True):
            if not token.meanings.keys().isdisjoint(("NUM", "NEGATIVE")):
                require(word in used, "its number has no bearing on the answer", sentence.text)
            if any(map(str.isdigit, token.text)):
                givens.append(sentence.text)
    first = replace(setup.constraints[0], givens=tuple(dict.fromkeys(givens)))
    return replace(setup, constraints=(first, *setup.constraints[1:]))
