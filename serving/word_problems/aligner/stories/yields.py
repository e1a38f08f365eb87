"""Two known sums at two unknown rates of interest, of which one is stated in terms of the other."""

from collections.abc import Sequence
from fractions import Fraction

from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.forms import fixed, total
from serving.word_problems.aligner.stories import earnings
from serving.word_problems.aligner.stories.passage import FIND, Passage
from serving.word_problems.aligner.stories.screening import require_one_actor, screen
from serving.word_problems.aligner.tokens import Token, require

CUE = "@percent (@more|@less)|(@multiple|times) (that|the|this) @role? interest? rate"
_COMPARISON = (
    "<gap: @percent> <way: more|higher|greater|less|lower> interest? (than <rest: _+>)?"
    "|<scale: @multiple|@bare times> (that|this|the first) interest? rate"
)
_HOLDING = "(account|investment|loan|fund|amount|sum|one)"
_QUESTION = (
    f"^ {FIND} (the|both) @n2? (annual|yearly)? interest?"
    f" (rates (of interest)?|rate (of interest)? (on|for|of|in) each {_HOLDING}) $|^ {FIND} each interest? rate $"
)


def _sums_named(span: Span, sums: Sequence[Token]) -> set[Token]:
    by_size = sorted(sums, key=lambda token: token.value)
    words = {"first": sums[0], "larger": by_size[1], "smaller": by_size[0]}
    named = {words[token.word] for token in span if token.word in words}
    named |= {sums[1] for token in span if token.word == "second"}
    return named | {held for token in span.tagged("money") for held in sums if held.value == token.value}


def _compared(passage: Passage, hit: Hit, sums: Sequence[Token]) -> Token:
    """The sum whose rate is stated in terms of the other's."""
    before = passage.clause_of(hit.tokens[0]).before(hit.tokens[0])
    left, right = _sums_named(before, sums), _sums_named(hit["rest"], sums)
    is_about_rates = before.find("rate|@earning|at $")
    is_plain = not hit["rest"] or right or hit["rest"].find("(the other|that) @label? $")
    require(
        len(left) == 1 and not left & right and is_about_rates and is_plain, "it is unclear what is compared"
    )
    passage.ledger.claim(
        [hit.tokens[0], *hit.tokens.tagged("money", "more", "less", "role"), *before.tagged("role", "money")]
    )
    passage.claim("than|times", passage.clause_of(hit.tokens[0]))
    return left.pop()


def read(passage: Passage) -> None:
    ledger, hit = (
        passage.ledger,
        next(filter(None, (clause.find(_COMPARISON) for clause in passage.clauses)), None),
    )
    if hit is None or len(passage.asks) != 1 or not passage.asks[0].find(_QUESTION):
        raise ledger.refusal(passage.asks[0], "the rates do not answer")
    distinct = list({token.value: token for token in reversed(passage.open("money"))}.values())
    require(len(distinct) == 3, "the text does not give two sums and their interest")
    earned = min(distinct, key=lambda token: token.value)
    sums = sorted((token for token in distinct if token is not earned), key=lambda token: token.start)
    require(earnings.sense_of(passage, earned, is_least=True) == "earned", "it is unclear what is earned")
    require(not _sums_named(passage.clause_of(earned), sums), "the interest may be that of one sum alone")
    for held in sums:
        is_placed = earnings.sense_of(passage, held, is_least=False) == "placed"
        require(
            is_placed and not passage.clause_of(held).find("@whole|@partition|@n2"), "a sum may be the whole"
        )
    require(earned.per is None or earned.per.name == "year", "the interest is not yearly")
    passage.currency()
    years = earnings.term_of(passage)
    rates = {held: ledger.unknown(f"rate on {ledger.quote([held])}", "percent", "amount") for held in sums}
    left = _compared(passage, hit, sums)
    gap = hit["gap"][0].value * (1 if hit["way"].tagged("more") else -1) if hit["gap"] else Fraction(0)
    other = rates[sums[sums[0] is left]] * (hit["scale"][0].value if hit["scale"] else 1)
    ledger.state(rates[left], other + fixed(gap), hit.tokens)
    interest = total(rates[held] * (held.value * years / 100) for held in sums)
    ledger.state(interest, fixed(earned.value), passage.clause_of(earned))
    for held in sums:
        ledger.ask(rates[held], f"rate on {ledger.quote([held])}", "percent")
    ledger.claim([*distinct, *passage.asks[0]])
    passage.claim("@money (in|at|into) @det? <it: @role|one>|(the|these) <it: @n2>|<it: @n2> @holding")
    require_one_actor(passage, "@placing|@earning")
    earnings.require_one_side(passage)
    screen(passage, ("invest", "gain"))
