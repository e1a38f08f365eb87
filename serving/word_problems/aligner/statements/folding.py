"""Folds cue words of arithmetic over the operands beside them, tightest cue first.

An operand (`@x`) is a quantity or a mention of a thing, and `@group` is several things at once. A cue that
finds no operands stays in the sentence, where the ledger refuses it.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.forms import Form, fixed, total
from serving.word_problems.aligner.tokens import Token, merged, require

_MOST_FOLDS = 40
A = "<a: @x>"
B = "<b: @x> !(times|of)"
_LAST = f"{B} !((@more|@less) than)"
_LIKE = "(as? @degree as|as older as|as|that of)"
_SUM = "(the|a)? (sum|total)"
_PLUS = "(and? plus|increased by|added (to|with))"
_MINUS = "(minus|less !(than)|(decreased|diminished|reduced) by)"
# "Increased by half" may add one half or half as much again, and a difference may or may not take in a "plus".
_UNCLEAR = (
    "(increased|decreased|reduced|diminished) by @share !(of|@x)|@share (@more|@less)"
    "|difference (of|between) @x and @x (plus|minus)"
)
_RESULT = "(the|this) (result|sum|difference|product|quotient)"
_THEN = "(,|and|then)*"
# Plus and minus share one rule, so that they apply from left to right.
_ADDITIVE = f"{A} ,? ({_PLUS}|<minus: {_MINUS}>) {_LAST} !(multiplied|divided)"


def _product(a: Form, b: Form) -> Form:
    require(not (a.terms and b.terms), "two unknowns are multiplied")
    require(a.terms or b.terms, "two plain numbers are multiplied, and the scope of that is unclear")
    return a * b.constant if a.terms else b * a.constant


def _quotient(a: Form, b: Form) -> Form:
    require(b.constant and not b.terms, "something is divided by an unknown or by zero")
    return a * (1 / b.constant)


def _minus_reversed(a: Form, b: Form) -> Form:
    return b - a


_Operation = Callable[[Form, Form], Form]
_ADD, _SUBTRACT = Form.__add__, Form.__sub__

# Each rule is its pattern, its operation and the tag of its result. A result is
# "open" when its last operand could also belong to a cue that follows, and "done" when a clause performed it.
_RULES: list[tuple[str, _Operation, str]] = [
    (f"<a: @k> times {_LIKE}? !(@k) {B}", _product, "tight"),
    (f"<a: @scale> (of|{_LIKE})? !(@k) {B}", _product, "tight"),
    (f"the? product of {A} and {_LAST}", _product, "tight"),
    (f"the? quotient of {A} and {_LAST}", _quotient, "tight"),
    (f"{A} @more than {B}", _ADD, "compared"),
    (f"{A} @less than {B}", _minus_reversed, "compared"),
    (f"{_SUM} of <a: @x (, @x)*> ,? and {_LAST}", _ADD, "open"),
    (f"the opposite of {B}", _SUBTRACT, "tight"),
    (f"the? difference (of|between) {A} and {_LAST}", _SUBTRACT, "open"),
    (f"!(@open|@k) {A} when? (times|multiplied by) {B}", _product, "tight"),
    (f"!(@open) {A} when? divided by {B}", _quotient, "tight"),
    (_ADDITIVE, _ADD, "open"),
    (f"{_SUM} of <a: @open> &(@be|equals)", _ADD, "open"),
    (f"{A} subtracted from {B}", _minus_reversed, "open"),
    (f"{A} is (added to|increased by) {B}", _ADD, "done"),
    (f"{A} is (subtracted|taken away?) from {B}", _minus_reversed, "done"),
    (f"{A} is (decreased|diminished|reduced) by {B}", _SUBTRACT, "done"),
    (f"{A} is multiplied by {B}", _product, "done"),
    (f"{A} is divided by {B}", _quotient, "done"),
    (f"{A} is doubled", lambda a, _: a * 2, "done"),
    (f"{A} is tripled", lambda a, _: a * 3, "done"),
    (f"{A} is halved", lambda a, _: _quotient(a, fixed(2)), "done"),
    ("the result of <a: @done>", _ADD, "done"),
    (f"adding {A} to {B}", _ADD, "done"),
    (f"subtracting {A} from {B}", _minus_reversed, "done"),
    (f"multiplying {A} by {B}", _product, "done"),
    (f"(you|i|we)? add {A} to {B}", _ADD, "done"),
    (f"(you|i|we)? subtract {A} from {B}", _minus_reversed, "done"),
    (f"(you|i|we)? multiply {A} by {B}", _product, "done"),
    (f"(you|i|we)? divide {A} by {B}", _quotient, "done"),
    (f"<a: @done> {_THEN} (add|added to) {B} !(to)", _ADD, "done"),
    (f"<a: @done> {_THEN} <b: @k> is added to {_RESULT}", _ADD, "done"),
    (f"<a: @done> {_THEN} <b: @k> is subtracted from {_RESULT}", _SUBTRACT, "done"),
    (f"<a: @done> {_THEN} {_RESULT} is increased by {B}", _ADD, "done"),
    (f"<a: @done> {_THEN} {_RESULT} is decreased by {B}", _SUBTRACT, "done"),
    (f"<a: @done> {_THEN} {_RESULT} is multiplied by {B}", _product, "done"),
    (f"<a: @done> {_THEN} {_RESULT} is divided by {B}", _quotient, "done"),
    (f"<a: @done> {_THEN} increased by {B}", _ADD, "done"),
    (f"<a: @done> {_THEN} decreased by {B}", _SUBTRACT, "done"),
    (f"<a: @done> {_THEN} subtract {B} !(from)", _SUBTRACT, "done"),
    (f"<a: @done> {_THEN} (multiply|multiplied) (it|the result)? by {B}", _product, "done"),
    (f"<a: @done> {_THEN} (divide|divided) (it|the result)? by {B}", _quotient, "done"),
    (f"<a: @done> {_THEN} (the (result|answer|sum|difference|product|total)|it) &(@be|equals)", _ADD, "done"),
]


def operand(token: Token) -> Token:
    """A quantity as an operand. Only a number without a unit can multiply."""
    if "q" not in token:
        return token
    if "percent" in token:
        return replace(token, tags=frozenset({"scale"}), forms=(fixed(token.value / 100),))
    tags = {"scale"} if "multiple" in token else {"x", "k"} if "bare" in token else {"x", "given"}
    tags |= {"scale"} if "fraction" in token else set()
    return replace(token, tags=token.tags | tags, forms=(fixed(token.value),))


def copula(after: Sequence[Token]) -> Token:
    """An "is" for a fact that the text states with another verb."""
    return Token("is", after[-1].end, after[-1].end, frozenset({"be"}))


def _apply(hit: Hit, operation: _Operation, tag: str) -> Span:
    first = total(token.form for token in hit["a"] if token.forms)
    value = (_SUBTRACT if hit["minus"] else operation)(first, hit["b"][0].form if hit["b"] else Form())
    tags = {"x", tag, *(["open"] if hit["b"].tagged("open") else [])}
    require(tag != "tight" or not hit["b"].tagged("compared"), "it is unclear how much is multiplied")
    tags |= {"open"} if tag == "compared" else set()
    return Span([*hit.span[: hit.start], merged(hit.tokens, tags, value), *hit.span[hit.end :]])


def fold(sentence: Span) -> Span:
    for _ in range(_MOST_FOLDS):
        require(not sentence.find(_UNCLEAR), "a phrase of arithmetic can be read in two ways")
        for pattern, operation, tag in _RULES:
            if hit := sentence.find(pattern):
                sentence = _apply(hit, operation, tag)
                break
        else:
            break
    return sentence


def fold_groups(sentence: Span, members: tuple[Form, ...], gap: Form | None) -> Span:
    """Folds "their sum" and its like. The gap is the larger member less the smaller, where that is known."""

    def summed(hit: Hit) -> list[Token]:
        return [merged(hit.tokens, {"x", "sum"}, total(members))]

    def differed(hit: Hit) -> list[Token]:
        return [merged(hit.tokens, {"x"}, gap)] if gap else list(hit.tokens)

    def stated(build: Callable[[Hit], list[Token]]) -> Callable[[Hit], list[Token]]:
        return lambda hit: [*build(hit), copula(hit.tokens)]

    if len(members) < 2:
        return sentence
    sentence = sentence.rewrite("(when|if) @group @be added ,? (the|their) (sum|total|result) &(@be)", summed)
    sentence = sentence.rewrite(
        "the (average|mean) of @group|their average",
        lambda hit: [merged(hit.tokens, {"x"}, _quotient(total(members), fixed(len(members))))],
    )
    performed = sentence.find("added|subtracted|add|subtract|multiplied|increased|decreased")
    implicit = "(their|whose)" if performed else "(their|whose|the)"
    alone = "!(of|between)"
    sentence = sentence.rewrite("@group with (a|the) (sum|total) of", stated(summed))
    sentence = sentence.rewrite(f"{_SUM} of @group|{implicit} (sum|total) {alone}", summed)
    sentence = sentence.rewrite(
        f"the? difference (of|between|in) @group|{implicit} difference {alone}", differed
    )
    having = "(@group (that|which)?|and) (@have|with)?"
    adding = "((add|adds) to|sum to|sums to|~total to?|together (@be|~equal|~make|~total))"
    sentence = sentence.rewrite(
        f"{having} a (sum|total) of|(@group (that|which)?|and) {adding}", stated(summed)
    )
    if gap:
        sentence = sentence.rewrite(
            "@group are <by: @x> apart", lambda hit: [*stated(differed)(hit), *hit["by"]]
        )
    differing = f"{having} a difference of|(@group (that|which)?|and) (differ|differs) by"
    return sentence.rewrite(differing, stated(differed)) if gap else sentence
