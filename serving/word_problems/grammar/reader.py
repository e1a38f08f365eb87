"""The grammar reader: parse every sentence whole, compose each reading, and answer only if all agree."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise, product
from math import prod
from operator import itemgetter
from typing import TypeAlias

from serving.word_problems.grammar.accounting import account
from serving.word_problems.grammar.calculation import calculate
from serving.word_problems.grammar.chart import TOO_MANY, Chart
from serving.word_problems.grammar.draft import Draft
from serving.word_problems.grammar.forms import Form, Misfit, Refusal, Untrusted, flatten
from serving.word_problems.grammar.lexicon import groups, is_a, is_ordinary, listed
from serving.word_problems.grammar.notation import grammar
from serving.word_problems.grammar.tokens import Sentence, sentences
from serving.word_problems.grammar.topics import (
    ages,
    counts,
    deposits,
    interest,
    measures,
    mixtures,
    numbers,
    plans,
    rectangles,
    streams,
)
from serving.word_problems.setup import Linear, Setup, Unread

LINEAGE = "compositional-grammar/2"
LONGEST_TEXT = 1200
MOST_READINGS = 192

# Each topic has a rule file of its name, and a function from logical forms to a draft of the setup.
TOPICS: dict[str, Callable[[list[Form]], Draft]] = {
    "numbers": numbers.interpret,
    "ages": ages.interpret,
    "rectangles": rectangles.interpret,
    "streams": streams.interpret,
    "interest": interest.interpret,
    "deposits": deposits.interpret,
    "mixtures": mixtures.interpret,
    "plans": plans.interpret,
    "counts": counts.interpret,
    "measures": measures.interpret,
}
# A sentence's facts under one parse, and the tokens that it read as free nouns.
Meaning: TypeAlias = tuple[tuple[Form, ...], int]


def read(text: str) -> Setup | Unread:
    if not isinstance(text, str):
        return Unread("the input is not text")
    if len(text) > LONGEST_TEXT:
        return Unread(f"the text has more than {LONGEST_TEXT} characters")
    try:
        return _read(sentences(text))
    except Refusal as refusal:
        # A word that a rule supplied is no quotation.
        words = refusal.words
        return Unread(str(refusal), words if words and _is_quoted(words, text) else text.strip())


def _is_quoted(words: str, text: str) -> bool:
    before, found, after = text.partition(words)  # as a rule this spares compiling a pattern
    plain = found and not before[-1:].isalpha() and not after[:1].isalpha()
    return bool(plain or re.search(rf"(?i)(?<![a-z]){re.escape(words)}(?![a-z])", text))


def _read(text: list[Sentence]) -> Setup:
    if not text:
        raise Misfit("the text is empty")
    if len(text) == 1 and (calculation := calculate(text[0])):
        return calculation.setup()
    readings: list[tuple[Draft, list[int], list[Form]]] = []
    failures: list[tuple[tuple[int, int], Misfit]] = []  # each with how far it got
    symbols = set[str]().union(*[token.meanings for sentence in text for token in sentence.tokens])
    for topic, interpret in TOPICS.items():
        if topic in groups("cues") and symbols.isdisjoint(groups("cues")[topic]):
            continue
        for meanings in _parse(topic, text, failures):
            facts = [fact for some, _ in meanings for fact in some]
            try:
                readings.append((interpret(facts), [free for _, free in meanings], facts))
            except Misfit as misfit:
                failures.append(((len(text) + 1, bool(misfit.at)), misfit))
    if not readings:
        raise max(failures, key=itemgetter(0))[1]
    # Readings must agree before any is dropped for its words, or a stray parse could answer alone.
    if readings[1:] and any(a != b for a, b in pairwise(_meaning(draft.setup()) for draft, _, _ in readings)):
        raise Untrusted("it can be read in ways that disagree")
    doubts = []
    for draft, free, facts in sorted(readings, key=lambda reading: sum(map(int.bit_count, reading[1]))):
        try:
            return _with_capitals(account(draft, text, free, facts), text)
        except Misfit as misfit:
            doubts.append(misfit)
    raise doubts[0]


def _parse(
    topic: str, text: list[Sentence], failures: list[tuple[tuple[int, int], Misfit]]
) -> Iterator[tuple[Meaning, ...]]:
    """Each combination of the sentences' meanings."""
    parsed: list[tuple[list[tuple[Form, int]], Sentence]] = []
    # The last sentence, as a rule the question, is the quickest to rule a topic out.
    for sentence in (text[-1], *text[:-1]):
        chart = Chart(grammar(topic), sentence)
        if not (parses := chart.parses()):
            failures.append(((len(parsed), chart.reached), _stuck(sentence, chart.reached)))
            return
        parsed.append((parses, sentence))
    meanings = [_distinct(parses, sentence) for parses, sentence in parsed]
    if prod(map(len, meanings)) > MOST_READINGS:
        raise Untrusted(TOO_MANY)
    yield from product(*meanings[1:], meanings[0])


def _with_capitals(setup: Setup, text: list[Sentence]) -> Setup:
    """Labels are built from words in lower case. Names get their capitals back."""
    whole = text[0].words[0].text
    names = {
        token.text.lower(): token.text
        for sentence in text
        for index, token in enumerate(sentence.tokens)
        if token.text.istitle()
        and token.meanings.keys() & {"NAME", "TITLE"}
        and (index or not is_ordinary(token.text.lower()) or is_a(token.text.lower(), "GENDER"))
        and not is_a(token.text.lower(), "KIN")
        and not (token.text.lower() in whole and re.search(rf"\b{token.text.lower()}", whole))
    }

    def restored(label: str) -> str:
        return re.sub(r"[\w-]+", lambda word: names.get(word[0], word[0]), label)

    return replace(
        setup,
        unknowns=tuple(replace(unknown, label=restored(unknown.label)) for unknown in setup.unknowns),
        asked=tuple(replace(asked, label=restored(asked.label)) for asked in setup.asked),
    )


def _distinct(parses: list[tuple[Form, int]], sentence: Sentence) -> list[Meaning]:
    """The facts of each parse. Parses that only nest or order their features differently are one."""
    tenses = [("tenses", token.meanings["TENSE"]) for token in sentence.tokens if "TENSE" in token.meanings]
    context = (("said", sentence.text), *tenses)
    distinct: dict[object, Meaning] = {}
    for form, free in sorted(parses, key=lambda parse: parse[1].bit_count()):
        facts = tuple(flatten(form, context))
        key = tuple(tuple(sorted(fact, key=itemgetter(0))) for fact in facts) if parses[1:] else ()
        distinct.setdefault(key, (facts, free))
    return list(distinct.values())


def _stuck(sentence: Sentence, reached: int) -> Misfit:
    if reached == len(sentence.tokens):
        return Misfit("it is not a whole statement or question of a kind that is read", sentence.text)
    # An unlisted word is first tried as a noun, so it is the likelier cause than the word after it.
    strange = [
        word
        for word in sentence.words[1:reached][-1:]
        if word.isalpha() and not (listed(word) or is_ordinary(word))
    ]
    return Misfit("cannot tell what this word does in its sentence", [*strange, sentence.words[reached]][0])


def _meaning(setup: Setup) -> object:
    """A setup without its wording."""

    def row(value: Linear) -> tuple[object, ...]:
        return (*(value.terms.get(unknown.name, 0) for unknown in setup.unknowns), value.constant)

    return (
        [unknown.domain for unknown in setup.unknowns],
        {(row(constraint.left), row(constraint.right)) for constraint in setup.constraints},
        [row(asked.value) for asked in setup.asked],
    )
