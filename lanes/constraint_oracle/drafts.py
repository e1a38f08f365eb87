"""A generated problem, kept in parts so that its sentences can be reordered or added to."""

import random
from dataclasses import dataclass
from typing import Any

NAMES = ("Anya", "Boris", "Carmen", "Dmitri", "Esme", "Felix", "Gwen", "Hassan", "Ingrid", "Jamal", "Keiko")


@dataclass(frozen=True)
class Draft:
    family: str
    opening: str  # introduces what the facts refer to; may be empty
    facts: tuple[str, ...]  # sentences that mean the same in any order
    question: str
    unknowns: dict[str, dict[str, str]]
    constraints: tuple[str, ...]
    asked: str

    def as_case(self, rng: random.Random) -> dict[str, Any]:
        facts = rng.sample(self.facts, len(self.facts))
        return {
            "input": " ".join([self.opening, *facts, self.question]).strip(),
            "setup": {
                "unknowns": self.unknowns,
                "constraints": list(self.constraints),
                "asked": [self.asked],
            },
            "tags": [self.family, "generated"],
        }


def unknowns(domain: str, unit: str, *names: str) -> dict[str, dict[str, str]]:
    return {name: {"unit": unit, "domain": domain} for name in names}


def dollars(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}".removesuffix(".00")
