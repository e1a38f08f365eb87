"""A generator's random numbers as a list of choices, which can be recorded, edited and played back.

Each choice is a whole number below some bound, and a smaller one usually gives a simpler case.
It runs in the user's interpreter.
"""

from __future__ import annotations

import random

_FLOATS = 2**53


class OutOfChoices(BaseException):
    """Not an Exception, so that a generator's own handlers let it through."""


class Choices(random.Random):
    """Gives what `random.Random(seed)` gives, until `script` is set. `made` lists each choice with its bound."""

    def __init__(self, seed: int = 0) -> None:
        super().__init__(seed)
        self.made: list[tuple[int, int | None]] = []
        self.script: list[int] | None = None

    def random(self) -> float:
        return self._choose(_FLOATS, int(super().random() * _FLOATS)) / _FLOATS

    def getrandbits(self, bits: int, /) -> int:
        return self._choose(2**bits, super().getrandbits(bits))

    def _randbelow(self, bound: int) -> int:
        """The hook behind `randrange`, `choice` and `shuffle`. It uses up bits exactly as the standard one does."""
        value = bound
        while value >= bound > 0:
            value = super().getrandbits(bound.bit_length())
        return self._choose(bound, value) if bound else 0

    def _choose(self, bound: int, value: int) -> int:
        if self.script is not None:
            if len(self.made) >= len(self.script):
                self.made.append((bound, None))
                raise OutOfChoices
            value = self.script[len(self.made)]
            value = value if 0 <= value < bound else 0
        self.made.append((bound, value))
        return value
