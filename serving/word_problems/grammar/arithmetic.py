"""The meaning of the expressions and equations in rules/arithmetic.rules."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from serving.word_problems.grammar.checks import require
from serving.word_problems.grammar.draft import Draft, Sum, known, total
from serving.word_problems.grammar.forms import Form
from serving.word_problems.grammar.quantities import measured, number


def factor(form: Form) -> Fraction:
    """A multiplier such as "twice", "2/3 of" or "25% of". An absent one is 1."""
    if not form:
        return Fraction(1)
    return number(form) / 100 if form.word("unit") == "percent" else number(form)


def in_ratio(fact: Form, left: Sum, right: Sum) -> tuple[Sum, Sum]:
    return left * number(fact, "second"), right * number(fact, "first")


@dataclass(frozen=True)
class Arithmetic:
    draft: Draft
    atom: Callable[[Form], Sum]  # the meaning of the topic's own phrases, such as "Tom's age"
    unit: str = ""

    def value(self, form: Form) -> Sum:
        match form.tag:
            case "const":
                return known(measured(self.draft, form, self.unit) * (-1 if form.word("sign") else 1))
            case "sum":
                return self._sum(form)
            case "times":
                return self.value(form.form("x")) * factor(form.form("k"))
            case "raised":
                return self.value(form.form("x")) * (
                    1 + factor(form.form("k")) * (-1 if form.word("way") else 1)
                )
            case "product":
                return self.value(form.form("x")) * self.value(form.form("y"))
            case "quotient":
                divisor = self.value(form.form("y"))
                require(divisor.constant and not divisor.terms, "it divides by an unknown or by zero")
                return self.value(form.form("x")) * (1 / divisor.constant)
        return self.atom(form)

    def _sum(self, form: Form) -> Sum:
        """Applies the steps in the order in which they are written."""
        result = Sum()
        operands = [operand for _, operand in form if isinstance(operand, Form)]
        if operands[0].tag == "times" and form.word("infix"):
            self.draft.assume("algebraic_order")
        for step, operand in form:
            if isinstance(operand, Form) and step in ("add", "take", "scale", "divide"):
                value = self.value(operand)
                if step in ("add", "take"):
                    require(
                        not operand.word("portion") or form.word("spelled"), "'by half' may be by half of it"
                    )
                    result = result + value if step == "add" else result - value
                elif step == "scale":
                    result = result * value
                else:
                    require(value.constant and not value.terms, "it divides by an unknown or by zero")
                    result = result * (1 / value.constant)
        return result

    def sides(self, fact: Form) -> tuple[Sum, Sum]:
        left, right = self.value(fact.form("l")), self.value(fact.form("r"))
        if fact.word("first"):
            return in_ratio(fact, left, right)
        return left, total([right, *map(self.value, fact.forms("by"))])

    def state(self, fact: Form) -> None:
        self.draft.equate(*self.sides(fact), fact.said, *fact.words("given"))

    def compared(self, fact: Form, base: Sum) -> Sum:
        """What "3 more than twice as many ... as" makes of the thing compared with."""
        gap = self.value(fact.form("gap")) if fact.form("gap") else Sum()
        return base * factor(fact.form("k")) + gap * (-1 if fact.word("way") == "less" else 1)
