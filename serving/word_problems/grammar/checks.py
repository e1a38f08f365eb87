"""The ways to stop a reading."""

from collections.abc import Iterable
from typing import TypeVar

from serving.word_problems.grammar.forms import Form, Misfit, Untrusted

T = TypeVar("T")


def confirm(condition: object, detail: str) -> None:
    """Checks a solution against the text. A failure must not hand the answer to a rival parse."""
    if not condition:
        raise Untrusted(detail)


def require(condition: object, detail: str, at: str | Form = "") -> None:
    if not condition:
        raise Misfit(detail, at)


def only(values: Iterable[T], detail: str, at: str | Form = "") -> T:
    """The single distinct value."""
    distinct = list(dict.fromkeys(values))
    require(len(distinct) == 1, detail, at)
    return distinct[0]


def place(fact: Form, condition: object) -> None:
    """Refuses a fact that parses but has no sure place in the problem."""
    if not condition:
        raise Misfit("it may be about something other than the rest of the problem", fact)
