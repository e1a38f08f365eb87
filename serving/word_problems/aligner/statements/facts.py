"""Reads a folded sentence as equations and questions, and refuses whatever else is in it."""

from dataclasses import dataclass, field
from functools import partial

from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.forms import Form
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.statements.folding import A, B, fold
from serving.word_problems.aligner.tokens import Token, merged, require

_IS = (
    "((will|would|shall)? @be (equal to|equals|the same as when?|equivalent to)?|will? (equals|equal to?)|~amount to"
    "|results in|gives (the same as)?|yields|becomes|~measure"
    "|,? (you|i|we) (get|obtain|are left with)|to (get|give|obtain)|,? giving)"
)
_FORMS = {
    "exceeds": f"{A} (exceeds|@be @more than) {B} by <c: @x>",
    "trails": f"{A} @be @less than {B} by <c: @x>",
    "differs": f"{A} and {B} differ by <c: @x>",
    "ratio": (
        "(the ratio (of|between) <of: @x (to|and) @x|@group> (will? @be)|<in: @x and @x|@group> that? (will? @be)? "
        "in (the|a) ratio of?|their ratio is) <m: @k> (to|:) <n: @k> respectively?"
    ),
    "adds": f"{A} and {B} ((add|adds) to|~total|together (~equal|~total|@be)|@have a (sum|total) of) <c: @x>",
    "is": f"{A} ,? @when? {_IS} (@when|only|exactly|just)* {B}",
}
_TARGETS = "(@x|@group) ((,|and|, and) (@x|@group))*"
_ASKING = "(find|determine|calculate|compute|give|what (@be|(will|would) be?)|how @degree (@be|will))"
_QUESTION = f"{_ASKING} <targets: {_TARGETS}> be? @when? respectively?|<last: @x> is what? $"
_BINDING = (
    "(times|@scale) of? @x (plus|minus|(increased|decreased|diminished|reduced) by)|(plus|minus) @x times"
)
_CONNECTIVES = (
    ",|;|:|and|if|when|then|while|but|however|such that|so that|given that?|suppose that?|where|also"
    "|therefore"
)


@dataclass
class Statement:
    """An equation, or a question if it has targets, with the tokens that it was read from."""

    tokens: Span
    left: Form = field(default_factory=Form)
    right: Form = field(default_factory=Form)
    targets: list[Token] = field(default_factory=list)


def _sides(shape: str, hit: Hit, members: tuple[Form, ...]) -> tuple[Form, Form]:
    if shape == "ratio":
        pair = [token.form for token in (*hit["of"], *hit["in"]) if "x" in token] or list(members)
        require(len(pair) == 2, "a ratio of two numbers is given for more than two things")
        return pair[0] * hit["n"][0].value, pair[1] * hit["m"][0].value
    a, b = hit["a"][0].form, hit["b"][0].form
    if shape == "is":
        return a, b
    c = hit["c"][0].form
    return {"exceeds": (a, b + c), "trails": (a, b - c), "differs": (a - b, c), "adds": (a + b, c)}[shape]


def statements_in(sentence: Span, members: tuple[Form, ...], ledger: Ledger) -> list[Statement]:
    found: list[Statement] = []

    def record(statement: Statement) -> list[Token]:
        found.append(statement)
        return [merged(statement.tokens, {"read"})]

    def equation(shape: str, hit: Hit) -> list[Token]:
        return record(Statement(hit.tokens, *_sides(shape, hit, members)))

    def question(hit: Hit) -> list[Token]:
        targets = Span([*hit["targets"], *hit["last"]]).tagged("x", "group")
        return record(Statement(hit.tokens, targets=targets))

    if sentence.find(_BINDING):
        ledger.assume("algebraic_order")
    rest = fold(sentence).rewrite(f"(@when ,?)? ({_QUESTION})", question)
    for shape, pattern in _FORMS.items():
        if rest.tagged("x", "group"):
            rest = rest.rewrite(f"(@when ,?)? {pattern} @when?", partial(equation, shape))
    if rest := rest.without(f"@read|{_CONNECTIVES}"):
        raise ledger.refusal(rest)
    ledger.claim(sentence)
    return sorted(found, key=lambda statement: statement.tokens[0].start)
