"""The grammar reader: parse every sentence whole, compose each reading, and answer only if all agree."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from math import prod
from operator import itemgetter

from serving.word_problems.grammar.chart import TOO_MANY, Chart
from serving.word_problems.grammar.forms import Form, Misfit, Untrusted, flatten
from serving.word_problems.grammar.lexicon import groups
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
    wages,
)
from serving.word_problems.setup import Linear, Setup, Unread

LINEAGE = "compositional-grammar/1"
LONGEST_TEXT = 1200
MOST_READINGS = 192

# Each topic has a rule file of its name, and a function from logical forms to a setup.
TOPICS: dict[str, Callable[[list[Form]], Setup]] = {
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
    "wages": wages.interpret,
}
# A quick test of one sentence's facts, which keeps the combinations of readings few.
SIEVES: dict[str, Callable[[tuple[Form, ...]], bool]] = {"measures": measures.may_hold}


def read(text: str) -> Setup | Unread:
    if not isinstance(text, str):
        return Unread("the input is not text")
    if len(text) > LONGEST_TEXT:
        return Unread(f"the text has more than {LONGEST_TEXT} characters")
    try:
        return _read(sentences(text))
    except (Misfit, Untrusted) as refusal:
        return Unread(str(refusal))


def _read(text: list[Sentence]) -> Setup | Unread:
    if not text:
        return Unread("the text is empty")
    setups = []
    failures = []  # each with how far it got, so that the most telling one is reported
    symbols = {symbol for sentence in text for token in sentence.tokens for symbol in token.meanings}
    for topic, interpret in TOPICS.items():
        if topic in groups("cues") and symbols.isdisjoint(groups("cues")[topic]):
            continue
        parsed: list[list[Form]] = []
        # The last sentence, as a rule the question, is the quickest to rule a topic out.
        for sentence in (text[-1], *text[:-1]):
            chart = Chart(grammar(topic), sentence)
            if not (parses := chart.parses()):
                failures.append(((len(parsed), chart.reached), _stuck(sentence, chart.reached)))
                break
            parsed.append(parses)
        if len(parsed) < len(text):
            continue
        meanings = list(map(_distinct, [*parsed[1:], parsed[0]], text))
        if topic in SIEVES:
            meanings = [list(filter(SIEVES[topic], some)) or some[:1] for some in meanings]
        if prod(map(len, meanings)) > MOST_READINGS:
            raise Untrusted(TOO_MANY)
        for reading in product(*meanings):
            try:
                setups.append(interpret([fact for facts in reading for fact in facts]))
            except Misfit as misfit:
                failures.append(((len(text), 0), str(misfit)))
    if not setups:
        return Unread(max(failures, key=lambda failure: failure[0])[1])
    if any(setup != setups[0] and _meaning(setup) != _meaning(setups[0]) for setup in setups[1:]):
        return Unread("the text can be read in ways that disagree")
    return _with_capitals(setups[0], text)


def _with_capitals(setup: Setup, text: list[Sentence]) -> Setup:
    """Labels are built from words in lower case. Names get their capitals back."""
    names = {
        token.text.lower(): token.text
        for sentence in text
        for index, token in enumerate(sentence.tokens)
        if "NAME" in token.meanings
        and token.text.istitle()
        and (index or token.meanings.keys() & {"GENDER", "KIN"} == {"GENDER"})
    }

    if not names:
        return setup

    def restored(label: str) -> str:
        return " ".join(names.get(word, word) for word in label.split())

    return replace(
        setup,
        unknowns=tuple(replace(unknown, label=restored(unknown.label)) for unknown in setup.unknowns),
        asked=tuple(replace(asked, label=restored(asked.label)) for asked in setup.asked),
    )


def _distinct(parses: list[Form], sentence: Sentence) -> list[tuple[Form, ...]]:
    """The facts of each parse. Parses that only nest or order their features differently are one."""
    tenses = [("tenses", token.meanings["TENSE"]) for token in sentence.tokens if "TENSE" in token.meanings]
    context = (("said", sentence.text), *tenses)
    readings = [tuple(flatten(form, context)) for form in parses]
    if len(readings) == 1:
        return readings
    return list(
        {
            tuple(tuple(sorted(fact, key=itemgetter(0))) for fact in facts): facts for facts in readings
        }.values()
    )


def _stuck(sentence: Sentence, reached: int) -> str:
    if reached == len(sentence.tokens):
        return f"cannot make a whole sentence of: {sentence.text}"
    return f"cannot account for '{sentence.tokens[reached].text}' in: {sentence.text}"


def _meaning(setup: Setup) -> object:
    """A setup without its wording."""

    def row(value: Linear) -> tuple[object, ...]:
        return (*(value.terms.get(unknown.name, 0) for unknown in setup.unknowns), value.constant)

    return (
        [unknown.domain for unknown in setup.unknowns],
        {(row(constraint.left), row(constraint.right)) for constraint in setup.constraints},
        [row(asked.value) for asked in setup.asked],
    )
