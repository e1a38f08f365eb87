"""Two known sums at unknown rates, of which one is given in terms of the other."""

from fractions import Fraction

from serving.word_problems.grammar.arithmetic import factor
from serving.word_problems.grammar.context import check_context
from serving.word_problems.grammar.draft import Draft, known, total
from serving.word_problems.grammar.forms import Form, deep_forms, require
from serving.word_problems.grammar.quantities import measured, money_unit, number, written
from serving.word_problems.setup import Setup


def find_rates(facts: list[Form]) -> Setup:
    plain = [fact.tag for fact in facts] == ["stake", "relative", "earned", "rates"]
    require(plain and facts[2].form("q"), "it does not give two sums and their interest")
    first, second, earned, question = facts
    check_context(facts[:3], [question])
    draft = Draft()
    require(
        all(measured(draft, span, "year") == 1 for span in deep_forms(facts, "span")),
        "it speaks of different lengths of time",
    )
    money = money_unit(deep_forms(facts, "q"))
    labels = [f"rate on {written(fact.form('q'))}" for fact in (first, second)]
    rates = [draft.unknown(label, "percent", "amount") for label in labels]
    gap = number(second.form("gap")) if second.form("gap") else Fraction(0)
    step = known(-gap if second.word("way") else gap)
    draft.equate(rates[1], rates[0] * factor(second.form("k")) + step, second.word("said"))
    sums = [measured(draft, fact.form("q"), money) for fact in (first, second)]
    interest = total(rate * (invested / 100) for rate, invested in zip(rates, sums, strict=True))
    draft.equate(interest, known(measured(draft, earned.form("q"), money)), earned.word("said"))
    for rate, label in zip(rates, labels, strict=True):
        draft.ask(rate, label, "percent")
    return draft.finish("simple_interest")
