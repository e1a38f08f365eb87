"""The base, the equal sides and the perimeter of one isosceles triangle."""

from collections.abc import Callable, Sequence

from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.forms import Form
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.statements.facts import statements_in
from serving.word_problems.aligner.statements.folding import copula, operand
from serving.word_problems.aligner.statements.measures import common_unit, without_unit_requests
from serving.word_problems.aligner.tokens import Token, merged, require
from serving.word_problems.setup import Family

CUE = "isosceles triangle"
_TRIANGLE = "(an|the|this) isosceles? triangle"
_OF_IT = f"(of {_TRIANGLE})?"
# "The equal sides are 5 cm longer" may speak of their sum, so only wordings for one side are read.
_LEG = "(each of (the|its) @n2? ((equal|congruent) sides|legs)|(each|one|a|an) ((equal|congruent) side|leg))"


def _as(form: Form) -> Callable[[Hit], list[Token]]:
    return lambda hit: [merged(hit.tokens, {"x"}, form), *([copula(hit.tokens)] if hit["has"] else [])]


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    require(len(list(whole.find_all("an isosceles"))) == 1, "it is unclear how many triangles there are")
    unit = common_unit(whole, "length", ledger)
    leg, base = (ledger.unknown(label, unit, "amount") for label in ("equal side", "base"))
    mentions = {
        f"(the length of)? {_LEG} {_OF_IT}": leg,
        f"(the length of)? (the|its) (base|third side) {_OF_IT}": base,
        f"(the|its) perimeter {_OF_IT}|<has: {_TRIANGLE} has a perimeter of>": leg * 2 + base,
    }
    for sentence in without_unit_requests(sentences):
        marked = sentence.without(f"^ in {_TRIANGLE} ,?")
        for pattern, form in mentions.items():
            marked = marked.rewrite(pattern, _as(form))
        for statement in statements_in(Span(map(operand, marked)), (leg, base), ledger):
            if not statement.targets:
                ledger.state(statement.left, statement.right, statement.tokens)
            for target in statement.targets:
                ledger.ask(target.form, ledger.quote([target]), unit)
    for slack in (base, leg * 2 - base):
        ledger.require_positive(slack, "the sides make no triangle")
    return "perimeter"
