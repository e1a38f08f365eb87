"""Reading one expression, in LaTeX or plain notation. It is read whole or not at all."""

import re
from fractions import Fraction

from sealane.verifiers.algebra import Unreadable, Value, atom, number

_MAX_TOKENS = 300
_MAX_DEPTH = 30
_FUNCTIONS = ("arcsin", "arccos", "arctan", "sin", "cos", "tan", "cot", "sec", "csc", "log", "ln", "exp")
_GREEK = ("pi", "alpha", "beta", "gamma", "delta", "theta", "lambda", "mu", "sigma", "phi", "omega")
_NAMES = "|".join((*_FUNCTIONS, *_GREEK, "sqrt", "frac"))
_TOKEN = re.compile(
    rf"\\?(?:{_NAMES})(?![a-z])|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{{1,3}}(?!\d))?|\\[a-zA-Z]+|\S"
)
_WORD = re.compile(
    rf"(?<![\\a-zA-Z])(?!(?:{_NAMES})\b)(?:[a-zA-Z]{{4}}|^[a-zA-Z]{{2,}}$|(?:or|and|to|not|no|on|is)\b)"
)
_MIXED = re.compile(r"(?<![\d.^_/])(\d+)(?: ?\\frac\{(\d+)\}\{(\d+)\}| (\d+)/(\d+)(?![\d.]))(?! ?\^)")
_SHORT_FRACTION = re.compile(r"\\frac ?(\d) ?(\d|(?=[{\\a-z]))")
_REPEATING = re.compile(r"(?<![\d.^_])(\d*)\.(\d*)\\(?:overline|bar)\{(\d+)\}")
_CLOSERS = {"(": ")", "{": "}", "[": "]"}


def read_expression(text: str) -> Value:
    """Raises Unreadable. The text must have been through `tidy`."""
    if len(text) > 10 * _MAX_TOKENS or _WORD.search(text):
        raise Unreadable("words")  # Read as products of letters, anagrams would be equal.
    text = _SHORT_FRACTION.sub(r"\\frac{\1}\2 ", text)
    text = _REPEATING.sub(_as_fraction, text)
    text = _MIXED.sub(lambda found: "({}+{}/{})".format(*filter(None, found.groups())), text)
    tokens = [token.removeprefix("\\") if len(token) > 2 else token for token in _TOKEN.findall(text)]
    if len(tokens) > _MAX_TOKENS:
        raise Unreadable("too long")
    reader = _Reader(tokens)
    value = reader.sum()
    if reader.next:
        raise Unreadable(f"{reader.next} is left over")
    return value


def _as_fraction(repeating: re.Match[str]) -> str:
    whole, fixed, period = repeating.groups()
    return f"({whole or 0}.{fixed}+{period}/{'9' * len(period)}{'0' * len(fixed)})"


def _is_number(token: str) -> bool:
    return token.lstrip(".")[:1].isdecimal()


def _is_symbol(token: str) -> bool:
    return token in _GREEK or (len(token) == 1 and token.isalpha())


class _Reader:
    def __init__(self, tokens: list[str]) -> None:
        self._tokens = tokens[::-1]
        self._depth = 0

    @property
    def next(self) -> str:
        return self._tokens[-1] if self._tokens else ""

    def _take(self, *wanted: str) -> str:
        return self._tokens.pop() if self.next in wanted else ""

    def sum(self) -> Value:
        value = self._product()
        while sign := self._take("+", "-"):
            value = value + self._product() if sign == "+" else value - self._product()
        return value

    def _product(self) -> Value:
        value = self._signed()
        while True:
            if operator := self._take("*", "/"):
                value = value * self._signed() if operator == "*" else value / self._signed()
            elif self.next in ("(", "sqrt", "frac", *_FUNCTIONS) or _is_symbol(self.next):
                value *= self._signed()  # Never before a number: "6 7" is a list, not 42.
            else:
                return value

    def _signed(self) -> Value:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise Unreadable("nested too deeply")
        sign = self._take("+", "-")
        value = self._primary()
        if self._take("!"):
            value = value.factorial()
        if self._take("^"):
            value **= self._signed()
        self._depth -= 1
        return -value if sign == "-" else value

    def _primary(self) -> Value:
        if not self._tokens:
            raise Unreadable("it ends early")
        token = self._tokens.pop()
        if token in _CLOSERS:
            return self._until(_CLOSERS[token])
        if _is_number(token):
            return number(Fraction(token))
        if token == "frac":
            return self._primary() / self._primary()
        if token == "sqrt":
            degree = self._until("]") if self._take("[") else number(2)
            return self._primary() ** (number(1) / degree)
        if token == "binom":
            total, chosen = self._primary(), self._primary()
            return total.factorial() / (chosen.factorial() * (total - chosen).factorial())
        if token == "infty":
            return atom(token)
        if token not in _FUNCTIONS and not _is_symbol(token):
            raise Unreadable(f"{token} is unknown")
        subscript = self._primary().key if self._take("_") else None
        if token in _FUNCTIONS:
            argument = self._primary() if self.next in _CLOSERS else self._bare_argument()
            return atom((token, subscript, argument.key))
        return atom(-1, Fraction(1, 2)) if token == "i" and not subscript else atom((token, subscript))

    def _bare_argument(self) -> Value:
        """In "sin 2x", the x is inside."""
        value = self._signed()
        while _is_symbol(self.next):
            value *= self._signed()
        return value

    def _until(self, closer: str) -> Value:
        value = self.sum()
        if not self._take(closer):
            raise Unreadable(f"{closer} is missing")
        return value
