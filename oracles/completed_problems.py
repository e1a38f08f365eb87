"""The constraint oracle, for a lane whose input may also be the reply to a question about a problem."""

from typing import Any

from oracles import constraints


def derive(message: Any, setup: Any) -> Any:
    """A follow-up's gold setup states the problem together with the fact that the reply supplies."""
    match message:
        case {"handle": {"problem": str(problem)}, "reply": reply}:
            return constraints.derive(f"{problem} {reply}", setup)
        case _:
            return constraints.derive(message, setup)
