"""Checks that the facts and the question are about one owner, one place and one time."""

from dataclasses import dataclass

from serving.word_problems.grammar.forms import Form, require
from serving.word_problems.grammar.lexicon import is_a, listed, stem

GENDERS = {"he": "male", "his": "male", "him": "male", "she": "female", "her": "female"}


@dataclass(frozen=True)
class Referent:
    role: str  # person, place or event
    words: tuple[str, ...]

    def recalls(self, earlier: "Referent") -> bool:
        """Whether this can be a shorter way to say the earlier phrase."""
        same_head = self.words[-1] == earlier.words[-1] or earlier.words[0] == self.words[0] == self.words[-1]
        relative = is_a(earlier.words[-1], "KIN") and self.words[-1] != earlier.words[-1]
        return same_head and not relative and set(self.words) <= set(earlier.words)


def gender(words: list[str] | tuple[str, ...]) -> str:
    for word in reversed(words):
        if found := listed(word).get("GENDER"):
            return found
    return (
        {"mr": "male", "mrs": "female", "ms": "female", "miss": "female"}.get(words[0], "") if words else ""
    )


def _referents(fact: Form, role: str) -> list[Referent]:
    found = []
    for key, default in (("who", "person"), ("at", "place")):
        for form in fact.forms(key):
            words = form.words("w")
            if words and not (is_a(words[-1], "GENERAL_SETTING") and len(words) == 1):
                kind = (
                    "event" if is_a(words[-1], "EVENT") else "place" if is_a(words[-1], "PLACE") else default
                )
                found.append(Referent(kind, tuple(listed(word).get("SAME", word) for word in words)))
    return [referent for referent in found if referent.role == role]


def check_context(
    facts: list[Form], scenes: list[Form], background: list[Form], questions: list[Form]
) -> None:
    """Scenes set the stage for the facts. Background, such as a price list, may have owners of its own."""
    for role in ("person", "place", "event"):
        staged = [referent for scene in scenes for referent in _referents(scene, role)]
        around = [referent for fact in background for referent in _referents(fact, role)]
        # An unlisted noun is a person as a subject ("a tin holds") and a place in "in the tin".
        others = [one for fact in scenes + facts[:1] for one in _referents(fact, "person") if role == "place"]
        anchors: list[Referent] = []
        for fact in facts + questions:
            found = _referents(fact, role)
            expected = anchors or (staged + around if staged or fact in questions else [])
            free = not expected and (fact not in questions or role == "event")
            for referent in found:
                known = free or any(referent.recalls(earlier) for earlier in expected + others)
                require(known, f"'{' '.join(referent.words)}' may be another {role} in: {fact.word('said')}")
            anchors = anchors or found + [e for e in staged if any(referent.recalls(e) for referent in found)]
    _check_pronouns(facts + questions)
    check_times(facts, scenes + background, questions)


def _check_pronouns(facts: list[Form]) -> None:
    pronouns = {fact.form("who").word("pronoun") for fact in facts} - {"", "they", "it"}
    people = [referent for fact in facts for referent in _referents(fact, "person")]
    require(len(pronouns) < 2, "it speaks of different people")
    for pronoun in pronouns:
        fits = all(pronoun in GENDERS and gender(one.words) in ("", GENDERS[pronoun]) for one in people)
        require(fits, f"'{pronoun}' may be another person")


def check_times(facts: list[Form], background: list[Form], questions: list[Form]) -> None:
    def times(some: list[Form]) -> set[tuple[str, ...]]:
        return {tuple(when.words("w")) for fact in some for when in fact.forms("when")} - {()}

    named = times(facts + background + questions)
    require(len(named) < 2 and named <= times(background + facts[:1]), "it speaks of different times")


def setting_words(fact: Form) -> set[str]:
    return {stem(word) for form in fact.forms("at") + fact.forms("who") for word in form.words("w")}


def split_opening(facts: list[Form]) -> tuple[list[Form], list[Form]]:
    """Sets apart the sentences without numbers that only set the stage. Later on, one could be an event."""
    rest = [fact for fact in facts if fact.tag != "opening"]
    count = len(facts) - len(rest)
    require(rest and facts[count:] == rest, "a sentence without numbers may tell of a later event")
    return facts[:count], rest


def opening_words(opening: list[Form]) -> list[str]:
    return [word for fact in opening for part in fact.walk() for word in part.words("w")]
