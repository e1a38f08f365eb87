"""A two-digit number, its digits, and the number that they make when reversed."""

from collections.abc import Sequence

from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.forms import Form
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.statements.facts import statements_in
from serving.word_problems.aligner.statements.folding import copula, operand
from serving.word_problems.aligner.statements.measures import common_unit
from serving.word_problems.aligner.tokens import Token, merged, require
from serving.word_problems.setup import Family

CUE = "digit|digits"
_NUMBER = (
    "(a|the|this) certain? (@n2 digit)? (original|counting|natural|whole|positive)? (number|numeral|integer)"
)
_DIGITS = f"(the|its|it 's) @n2? digits ((of|in) {_NUMBER})?"
_SWAPPED = "(reversed|interchanged|switched)"
_REVERSAL = f"({_DIGITS} are {_SWAPPED}|you reverse ({_DIGITS}|the number)) ,?"
_REVERSED = (
    f"the number ((formed|obtained) by (reversing|interchanging) {_DIGITS}|with {_DIGITS} {_SWAPPED})"
    "|the reversed number"
)


def _marked(sentence: Span, tens: Form, units: Form) -> Span:
    number, reverse = tens * 10 + units, units * 10 + tens

    def changed(hit: Hit) -> list[Token]:
        """Reversing "increases the number by 27"."""
        way = "more" if hit["up"] else "less"
        words = [
            Token(word, hit.tokens[-1].end, hit.tokens[-1].end, frozenset({word})) for word in (way, "than")
        ]
        ends = [merged(hit.tokens, {"x"}, form) for form in (reverse, number)]
        return [ends[0], copula(hit.tokens), *hit["by"], *words, ends[1]]

    def becomes(hit: Hit) -> list[Token]:
        return [copula(hit.tokens[:1]), merged(hit.tokens, {"x"}, reverse)]

    change = "(the (number|value) is|you) (<up: increased|increase>|decreased|decrease) (its value)? by <by: @bare>"
    sentence = sentence.rewrite(f"{_REVERSAL} {change}", changed).rewrite(f", {_REVERSAL} $", becomes)
    sentence = sentence.rewrite("has a value of", lambda hit: [copula(hit.tokens)])
    sentence = sentence.rewrite(
        f"^ {_DIGITS} add to", lambda hit: [merged(hit.tokens, {"x"}, tens + units), copula(hit.tokens)]
    )
    mentions = {
        f"{_REVERSAL} the ((new|resulting) number|result|number &(_+ original))|{_REVERSED}": reverse,
        f"the sum of {_DIGITS}": tens + units,
        f"(the|its) (tens|@n10 's) 's? (digit|digits) (of {_NUMBER})?": tens,
        f"(the|its) (units|unit|ones) 's? digit (of {_NUMBER})?": units,
        _NUMBER: number,
    }
    for pattern, form in mentions.items():
        for hit in reversed(list(sentence.find_all(pattern))):
            sentence = Span([*sentence[: hit.start], merged(hit.tokens, {"x"}, form), *sentence[hit.end :]])
    return Span(map(operand, sentence))


def read(sentences: Sequence[Span], whole: Span, ledger: Ledger) -> Family:
    require(whole.find("@n2 digit"), "the text does not say that the number has two digits")
    require(len(list(whole.find_all("a certain? (@n2 digit)? number"))) < 2, "two numbers are introduced")
    common_unit(whole, "bare", ledger)
    tens, units = (ledger.unknown(f"{place} digit", "", "count") for place in ("tens", "units"))
    for sentence in sentences:
        for statement in statements_in(_marked(sentence, tens, units), (), ledger):
            if not statement.targets:
                ledger.state(statement.left, statement.right, statement.tokens)
            for target in statement.targets:
                ledger.ask(target.form, ledger.quote([target]), "")
    if solution := ledger.solution():
        first, second = (digit.replace(solution).constant for digit in (tens, units))
        require(0 < first < 10 and second < 10, "the solution is no two-digit number")
    return "number_relations"
