"""Relation families. They come from the connective alone, because that is all a question can carry."""

import tomllib
from pathlib import Path

from serving.curriculum.words import agreeing_phrases

_TABLE: dict[str, list[str]] = tomllib.loads(Path(__file__).with_name("families.toml").read_text("utf-8"))
_FAMILY_OF = {
    phrase: family
    for family, connectives in _TABLE.items()
    for connective in connectives
    for phrase in agreeing_phrases(connective)
}


def relations_covered_by(connective: str) -> dict[str, str]:
    """Each way to ask about a relation of the connective's family, with the name of that family."""
    if connective not in _FAMILY_OF:
        return dict.fromkeys(agreeing_phrases(connective), connective)
    return {phrase: family for phrase, family in _FAMILY_OF.items() if family == _FAMILY_OF[connective]}
