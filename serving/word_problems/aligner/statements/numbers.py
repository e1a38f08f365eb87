"""Problems about bare numbers: one number, several, or consecutive ones."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.forms import Form, fixed
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.rewriting import joined, reworded
from serving.word_problems.aligner.statements.measures import common_unit
from serving.word_problems.aligner.statements.roles import Roles
from serving.word_problems.aligner.tokens import Token, expect, merged, require
from serving.word_problems.setup import Family

CUE = "(number|numbers) !(of !(@bare|@det))|~integer|^ (divide|separate|split) @plain into"
_ADJECTIVES = (
    "positive|negative|consecutive|even|odd|whole|certain|unknown|missing|natural|real|mystery|secret"
)
_INTRODUCTION = (
    "^ (there @be|(i|@label) @be? (think|thinks|thinking|thought) of) !(@k|@given) (@x|@group) &($|such|,|and|whose)"
    "|^ @pronoun says that|^ !(@k|@given) (@x|@group) &(such)"
)


def _check_adjectives(whole: Span, unknowns: Sequence[Form], ledger: Ledger) -> None:
    """Sign and parity are no linear constraints, so a solution that breaks them leaves no reading."""
    solution = ledger.solution()
    words = {token.word for token in whole}
    for value in (unknown.replace(solution).constant for unknown in unknowns) if solution else ():
        holds = {
            "positive": value > 0,
            "natural": value > 0,
            "negative": value < 0,
            "whole": value >= 0,
            "even": value % 2 != 1,
            "odd": value % 2 != 0,
        }
        for word in sorted(words & holds.keys()):
            require(holds[word], f"the solution is not {word}")


def _with_it_resolved(sentence: Span, number: Form) -> Span:
    """ "It" is the number until something has been done to the number. After that it is the result."""

    def resolve(hit: Hit) -> list[Token]:
        earlier = Span(hit.span[: max(hit.start - 1, 0)])
        changed = earlier.find("@be|~add|subtract|~multiply|~divide|plus|minus|times|@multiple|than")
        following = Span(hit.span[hit.end : hit.end + 1])
        is_subject = following.find("@be|equals") and not Span(hit.span[: hit.start]).find("^ (if|when)? $")
        return list(hit.tokens) if changed or is_subject else [merged(hit.tokens, {"x"}, number)]

    return sentence.rewrite("it", resolve)


def _scaled(hit: Hit) -> list[Token]:
    """ "I double it" is a step that further steps may follow."""
    return [merged(hit.tokens, {"x", "done"}, hit["what"][0].form * hit["by"][0].form.constant)]


def _asked_for(hit: Hit) -> list[Token]:
    """ "What number is ..." both asks for the number and starts to describe it."""
    what, number = hit.tokens
    the = replace(what, word="the")
    return [replace(what, word="find"), the, number, replace(what, word=";"), the, number]


def _with_question_first(sentence: Span) -> Span:
    """ "What three integers have a sum of 9" is "find three integers have a sum of 9"."""
    sentence = sentence.rewrite("^ what number &(@be|,|when)", _asked_for)
    return sentence.rewrite(
        "^ what &(@plain _{1,3} (have|add))", lambda hit: [replace(hit.tokens[0], word="find")]
    )


def _with_results_joined(sentences: Sequence[Span]) -> list[Span]:
    """ "The result is 35" finishes the sentence before it."""
    joined: list[Span] = []
    for sentence in sentences:
        finishes = joined and sentence.find("^ the (result|answer)")
        joined.append(Span([*joined.pop(), *sentence]) if finishes else sentence)
    return joined


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    sentences = reworded(sentences, "numbers")
    whole = joined(sentences)
    expect(not whole.find("@money|@bare !(integers) @plural"), "things are counted")
    common_unit(whole, "bare", ledger)
    roles = Roles(ledger, sentences, "number|numbers|~integer", _ADJECTIVES)
    statements = []
    for sentence in _with_results_joined(sentences):
        if thinker := sentence.find("^ <name: @label> @be? (think|thinks|thinking|thought) of"):
            ledger.assume("background", thinker["name"])
        marked = (
            roles.mark(_with_question_first(sentence))
            .without(_INTRODUCTION)
            .without("the (value|values) of &(@x|@group)")
        )
        if roles.size == 1:
            marked = _with_it_resolved(marked, roles.members[0])
        statements += roles.statements(marked.rewrite("(you|i|we) <by: @scale> <what: @x>", _scaled))
        ledger.claim(sentence)
    consecutive = bool(whole.find("consecutive"))
    integral = whole.find("~integer|consecutive|even|odd|whole|natural")
    noun = "integer" if whole.find("~integer") else "number"
    unknowns = roles.settle(statements, noun, "", "integer" if integral else "real", ascending=consecutive)
    if consecutive:
        require(
            whole.find("@bare (positive|negative|even|odd)* consecutive"), "the text does not say how many"
        )
        require(not whole.find("&(@role) (one|other|another)"), "'one' and 'the other' have no order")
        require(
            not whole.find("even|odd") or whole.find("(even|odd) ,? consecutive|consecutive _? (even|odd)"),
            "only some of the numbers are said to be even or odd",
        )
        step = 2 if whole.find("even|odd") else 1
        for lower, upper in pairwise(unknowns):
            ledger.state(
                upper, lower + fixed(step), [token for token in whole if token.word == "consecutive"][:1]
            )
    _check_adjectives(whole, unknowns, ledger)
    if consecutive:
        return "consecutive_integers"
    return (
        "sum_and_difference" if roles.size == 2 and not whole.find("times|@multiple") else "number_relations"
    )
