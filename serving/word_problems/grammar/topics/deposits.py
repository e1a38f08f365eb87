"""One sum at simple interest: interest = sum x rate x years, with one of the four unknown."""

from fractions import Fraction

from serving.word_problems.grammar.checks import only, require
from serving.word_problems.grammar.context import check_context
from serving.word_problems.grammar.draft import Draft, Sum, known
from serving.word_problems.grammar.forms import Form, deep_forms, deep_words, tagged
from serving.word_problems.grammar.quantities import conversion, measured, money_unit

LABELS = {"principal": "sum invested", "rate": "interest rate", "span": "time", "earned": "interest"}


def interpret(facts: list[Form]) -> Draft:
    question = only(tagged(facts, "ask"), "it does not ask one question")
    check_context(facts, [])
    borrows = "borrow" in deep_words(facts, "deal")
    require(set(deep_words(facts, "way")) <= {"pay" if borrows else "earn"}, "cannot tell who pays whom")
    wanted = question.word("wanted")
    money = money_unit(deep_forms(facts, "principal") + deep_forms(facts, "earned"))
    units = {"principal": money, "rate": "percent", "span": "year", "earned": money}
    draft = Draft()
    values: dict[str, Sum] = {}
    for name, unit in units.items():
        stated = deep_forms(facts, name)
        require(len(stated) == (name != wanted), f"cannot tell the {LABELS[name]}")
        values[name] = (
            known(measured(draft, stated[0], unit)) if stated else draft.unknown(LABELS[name], unit, "amount")
        )
    interest = values["principal"] * values["rate"] * values["span"] * Fraction(1, 100)
    draft.equate(interest, values["earned"], *deep_words(facts, "said"))
    draft.assume("simple_interest")
    unit = question.word("in") or units[wanted]
    draft.ask(values[wanted] * conversion(draft, units[wanted], unit), LABELS[wanted], unit, question.said)
    return draft.finish("simple_interest")
