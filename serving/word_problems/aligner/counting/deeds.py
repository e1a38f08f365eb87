"""What is done in a stretch of a story, so that facts about different events are never joined."""

from collections.abc import Iterable

from serving.word_problems.aligner.cues import Span

_GROUPS = ("buy", "sell", "attend", "gain")
_LIGHT = frozenset(
    {"decide", "like", "manage", "happen", "charge", "offer", "allow", "start", "begin", "open", "try"}
)
_WISHES = frozenset({"want", "wish", "plan", "intend", "hope", "need", "expect", "aim", "require"})
_OWN = frozenset({"save", "carry", "weigh", "find", "rent", "lease", "employ", "hire"})
_SAME = {
    "lease": "rent",
    "hire": "employ",
    "choose": "buy",
    "select": "buy",
    "manufacture": "make",
    "produce": "make",
    "build": "make",
    "assemble": "make",
}
_POSSESSION = "@have !(@money? to|@verb|@be|(each|@det|@pronoun)? @label* @verb $)|~own|~keep"


def deeds_in(span: Span) -> set[str]:
    """Buying, selling, attending, gaining and having each count as one deed. What merely is so counts as none."""
    found = {"have"} if span.find(_POSSESSION) else set()
    span = span.without("(@sell|@gain|~rent) for &(@money|$)|to @verb &(@takings)|~add to|~come to|~make up")
    for verb in span.tagged("verb"):
        if verb.stem == "give" and "offer" in verb:
            continue  # to give a test, or a total
        if verb.stem in _OWN or verb.stem in _SAME:
            found.add(_SAME.get(verb.stem, verb.stem))
        elif verb.stem in ("make", "take", "bring") and not span.find("@money|@takings|how much|~point"):
            found.add(verb.stem)
        elif verb.stem == "allow" and span.find("~point|~run|~goal|~hit|~yard"):
            found.add("concede")
        elif verb.stem in _WISHES:
            found |= set() if span.after(verb).find("^ to @verb") else {"need"}
        elif not verb.among("stative", "whole") and verb.stem not in _LIGHT:
            found.add(next((group for group in _GROUPS if group in verb), verb.stem))
    return found


def deeds_of(spans: Iterable[Span]) -> set[str]:
    return {deed for span in spans for deed in deeds_in(span)}
