"""Settles, for a story of counting, which words name things and which are verbs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.lexicon import DEEDS, GENDERS, SCENERY, VERBS, singular
from serving.word_problems.aligner.tokens import NOTHING, Token

NOUN = frozenset({"label", "noun"})
_USES = frozenset({"loose", "adverb"})
_MEANINGFUL = ("price", "takings", "whole", "of_count", "of_weight", "measureword", "kindword")
_PLAIN = frozenset({"q", "det", "prep", "aux", "joint", "pronoun"})
_SUBJECT_ASKED = (
    "(do|does|did|will|should|must|can|would) (@det|each|one|@role)* (@label|'s|each|@role|one)+ $"
)


def as_noun(token: Token, *tags: str) -> Token:
    stem = singular(token.word)
    known = NOUN | ({*SCENERY.get(stem, ()), *(token.tags & {"capital", "place", "person"}), *tags} - _USES)
    if token.word.endswith("ing") and (entry := DEEDS.get(token.word) or VERBS.get(token.word)):
        return replace(token, tags=known, stem=entry[0], unit=None)
    return replace(token, tags=known | ({"plural"} if stem != token.word else set()), stem=stem, unit=None)


@dataclass(slots=True)
class _Place:
    """A word, the settled words before it, and the unsettled word after it."""

    before: Sequence[Token]
    previous: Token
    token: Token
    following: Token

    def follows(self, pattern: str) -> bool:
        return bool(Span(self.before).find(pattern))


def _is_finite_verb(place: _Place, lemma: str, tags: frozenset[str]) -> bool:
    """Whether a base form or an -s form, which may as well be a noun, is a verb here."""
    previous, following, is_base = place.previous, place.following, place.token.word == lemma
    if "capital" in place.token and previous is not NOTHING:
        return False
    if previous.among("pronoun", "partition") or previous.word in ("who", "which", "that"):
        return not following.among("aux", "price")
    if previous.word == "to":
        return is_base and not following.among("aux", "price") and following is not NOTHING
    if "aux" in previous:
        return not previous.among("be", "have") and not following.among("verb", "label")
    if following.among("q", "det", "pronoun") and following.word != "that":
        return previous.among("label", "role") or previous.word in ("and", "each", "also")
    start = max((at + 1 for at, token in enumerate(place.before) if "joint" in token), default=0)
    clause = Span(place.before[start:])
    if clause.find(_SUBJECT_ASKED):
        return is_base and not following.among("verb", "aux", "price") and following.word not in ("and", "'s")
    has_subject = "label" in previous and not clause.find("@verb|@aux|@prep @det? @label+ $")
    is_priced = following.word == "for" and "stative" not in tags
    goes_on = following is not NOTHING and not following.among("verb", "aux", "joint")
    return has_subject and is_base == ("plural" in previous) and goes_on and not is_priced


def _as_deed(place: _Place) -> Token | None:
    """A word of `deeds.txt` as the verb or the noun that it is here."""
    previous, token, following = place.previous, place.token, place.following
    word, (lemma, tags) = token.word, DEEDS[token.word]
    if word.endswith("ing") and word != lemma:
        is_object = previous.word in ("for", "of", "on") and not following.among("det", "q")
        is_verb = not (previous.among("det", "bare") or is_object or following.among("aux", "price", "place"))
        is_noun = "label" in token or ("bare" in previous and "label" in following)
    elif word != lemma and not word.endswith("s"):
        opens = previous.among("det", "bare", "prep", "more", "less", "degree") or previous.word in (
            "",
            "each",
        )
        is_verb = not (opens and "label" in following) or previous.word == "that"
        is_noun = "label" in token
    else:
        is_verb = _is_finite_verb(place, lemma, tags)
        is_counted = previous.word in ("per", "many") or "bare" in previous
        is_noun = "label" in token or is_counted or ("verb" in token and word == lemma)
    if is_verb:
        return replace(token, stem=lemma, tags=tags)
    return as_noun(token) if is_noun and not token.among(*_MEANINGFUL) else None


def _sorts_things(place: _Place, classes: frozenset[str]) -> bool:
    """Whether a word that is otherwise a cue or a time only tells a kind, as in "full fare" or "night shift"."""
    previous, token, following = place.previous, place.token, place.following
    if "modifier" in classes and not token.among("adjective", "whole") and previous.word not in ("how", "as"):
        stands_alone = token.word in ("large", "long", "big") and "joint" in previous and "prep" in following
        is_named = token.word == "overtime" or (token.word == "original" and "det" in previous)
        return stands_alone or is_named or "label" in following or following.word in ("fare", "price", "one")
    return token.word in ("first", "second", "third") and following.word == "class"


def _special(place: _Place) -> Token | None:
    previous, token, following = place.previous, place.token, place.following
    if token.among("more", "less") and "role" in token and (following.word == "than" or "q" in previous):
        return replace(token, tags=token.tags - {"role"})
    if "capital" in token and "plural" in token and "noun" not in token:
        # "Ines" and "Carlos" are no plurals.
        is_one = token.stem in GENDERS or "buy" in following or following.word in ("has", "is", "was")
        return replace(token, tags=token.tags - {"plural"}) if is_one else None
    is_staged = "staging" in token
    is_asking = token.word == "find" and not previous.among("pronoun", "label")
    return token if is_staged or is_asking or "outcome" in token or token.word == "cast" else None


def _settled(place: _Place) -> Token:
    token = place.token
    if special := _special(place):
        return special
    if token.word in DEEDS and not token.among("price", "whole") and (deed := _as_deed(place)):
        return deed
    classes = SCENERY.get(token.word) or SCENERY.get(singular(token.word), frozenset())
    if _sorts_things(place, classes):
        return as_noun(token, "sorting")
    if "adverb" in classes and not ("label" in token and "det" in place.previous):
        return replace(token, tags=frozenset({"harmless"}))
    return replace(token, tags=token.tags | (classes - _USES)) if classes and "label" in token else token


def with_speech_settled(sentence: Span) -> Span:
    settled: list[Token] = []
    for token, following in zip(sentence, [*sentence[1:], NOTHING], strict=True):
        is_plain = not token.tags.isdisjoint(_PLAIN)
        previous = settled[-1] if settled else NOTHING
        settled.append(token if is_plain else _settled(_Place(settled, previous, token, following)))
    return Span(settled)
