"""Checks that the facts and the question are about one owner, one place and one time."""

from collections.abc import Sequence
from dataclasses import dataclass

from serving.word_problems.grammar.checks import place, require
from serving.word_problems.grammar.forms import Form, deep_forms, deep_words
from serving.word_problems.grammar.lexicon import is_a, is_plural, listed, stem

GENDERS = {"he": "male", "his": "male", "him": "male", "she": "female", "her": "female"}
WHOLE_OCCASIONS = ("day", "night", "evening", "season", "year")


@dataclass(frozen=True)
class Referent:
    role: str  # person, place or event
    words: tuple[str, ...]
    acts: bool  # whether it is the subject

    def recalls(self, earlier: "Referent") -> bool:
        """Whether this can be a shorter way to say the earlier phrase."""
        same_head = self.words[-1] == earlier.words[-1]
        first_name = self.words == earlier.words[:1] and not is_a(earlier.words[-1], "KIN")
        return (same_head or first_name) and set(self.words) <= set(earlier.words)


def gender(words: Sequence[str]) -> str:
    return next((listed(word)["GENDER"] for word in reversed(words) if is_a(word, "GENDER")), "")


def _referents(facts: list[Form]) -> list[Referent]:
    found = []
    for fact in facts:
        for key, default in (("who", "person"), ("at", "place")):
            for form in fact.forms(key):
                words = tuple(listed(word).get("SAME", word) for word in form.nouns)
                if words and not (is_a(words[-1], "GENERAL_SETTING") and len(words) == 1):
                    role = next(
                        (name.lower() for name in ("EVENT", "PLACE") if is_a(words[-1], name)), default
                    )
                    found.append(Referent(role, words, key == "who"))
    return found


def check_context(
    facts: list[Form], questions: list[Form], scenes: Sequence[Form] = (), background: Sequence[Form] = ()
) -> None:
    """Scenes set the stage for the facts. Background, such as a price list, may have owners of its own."""
    staged, around = _referents(list(scenes)), _referents(list(background))
    seen = list(staged)
    for fact in facts + questions:
        found = _referents([fact])
        for referent in found:
            if fact in questions:
                free = (referent.role == "event" and not seen) or _is_the_actor(referent, seen + around)
            else:
                sites = [one for one in around if not one.acts and (not referent.acts or one.role == "place")]
                free = _may_be_new(referent, fact, seen + sites, fact.said == facts[0].said)
            require(
                free or _is_known(referent, seen, around) or _is_the_stage(referent, seen, background),
                f"it may speak of another {referent.role}",
                fact,
            )
        seen += found + _referents([part for part in fact.walk() if part.tag == "number"])
    _check_pronouns(facts + questions, list(scenes))
    _check_times(facts, [*scenes, *background], questions)


def _is_the_actor(referent: Referent, earlier: list[Referent]) -> bool:
    """ "The team" can be the Kings, and "the theater" the seller whom no sentence has named."""
    others = [one for one in earlier if one.role != "event"]
    if is_a(referent.words[0], "FIRM") and len({one.words[-1] for one in others}) == 1:
        return is_a(others[0].words[-1], "BUSINESS")
    if len(referent.words) > 1 or not referent.acts or not is_a(referent.words[0], "BODY"):
        return False
    return all(referent.words == ("team",) and one.acts and is_plural(one.words[-1]) for one in others)


def _is_the_stage(referent: Referent, seen: list[Referent], background: Sequence[Form]) -> bool:
    """After "the club went to a zoo", "the zoo" is where it all happens."""
    stages = _referents([Form((("at", aside),)) for fact in background for aside in fact.forms("aside")])
    rivals = [
        one for one in seen if one.role == referent.role and not (one.acts and is_a(one.words[-1], "BODY"))
    ]
    named = is_a(referent.words[-1], "PLACE", "EVENT")
    return named and not rivals and not referent.acts and any(map(referent.recalls, stages))


def _is_known(referent: Referent, seen: list[Referent], around: list[Referent]) -> bool:
    rivals = any(one.role == referent.role for one in seen)
    earlier = seen if rivals else seen + around
    return any(map(referent.recalls, earlier))


def _may_be_new(referent: Referent, fact: Form, seen: list[Referent], first: bool) -> bool:
    if any(one.role == referent.role for one in seen):
        return False
    if not referent.acts:
        return first or (is_a(referent.words[-1], "ADMITS") and referent.role == "event")
    unowned = not any(one.acts and one.role != "event" for one in seen)
    return unowned or fact.does("OBSERVE") or is_a(referent.words[-1], "ADMITS")


def _check_pronouns(facts: list[Form], scenes: list[Form]) -> None:
    pronouns = {fact.form("who").word("pronoun") for fact in facts} - {"", "they", "it"}
    people = [one for one in _referents(facts + scenes) if one.role == "person"]
    require(len(pronouns) < 2, "it speaks of different people")
    for pronoun in pronouns:
        fits = all(pronoun in GENDERS and gender(one.words) in ("", GENDERS[pronoun]) for one in people)
        require(fits, "this may be someone else", pronoun)


def _check_times(facts: list[Form], background: list[Form], questions: list[Form]) -> None:
    def times(some: list[Form]) -> set[tuple[str, ...]]:
        whens = (when for fact in some for when in fact.forms("when"))
        return {(*when.nouns, *when.words("year")) for when in whens} - {()}

    named = times(facts + background + questions)
    require(len(named) < 2 and named <= times(background + facts[:1]), "it speaks of different times")
    whens = [when for fact in background + facts + questions for when in fact.forms("when")]
    spans = {span(when) for when in whens if not when.word("recalled")} - {""}
    spans |= {span(when) for fact in facts[:1] for when in fact.forms("when")} - {""}
    for when in whens:  # "that week" is not the Monday that the facts are about
        fits = span(when) in (spans or WHOLE_OCCASIONS)
        require(fits or not when.word("recalled"), "it speaks of different times")


def span(when: Form) -> str:
    """How long a time is: a morning, a day, a week."""
    last = when.word("period") or "".join(when.nouns[-1:])
    if is_a(last, "DAY") or last in ("today", "yesterday"):
        return "day"
    return "month" if is_a(last, "MONTH") else {"tonight": "night"}.get(last, last)


def check_one_tense(facts: list[Form]) -> None:
    """What someone has and what they had are different quantities."""
    tenses = {tense for fact in facts for tense in fact.words("tenses")}
    tenses |= {"back" for word in deep_words(deep_forms(facts, "when")) if word in ("last", "yesterday")}
    require(len(tenses) < 2, "it speaks of different times")


def setting_words(fact: Form) -> set[str]:
    return {stem(word) for form in fact.forms("at") + fact.forms("who") for word in form.nouns}


def split_opening(facts: list[Form]) -> tuple[list[Form], list[Form]]:
    """Sets apart the sentences without numbers that only set the stage. Later on, one could be an event."""
    rest = [fact for fact in facts if fact.tag != "opening"]
    count = len(facts) - len(rest)
    require(rest and facts[count:] == rest, "a sentence without numbers may tell of a later event")
    for fact in facts[:count]:
        told = fact.forms("object") or fact.forms("aside") or not fact.word("verb")
        require(told, "it may tell of a change", fact)
        buys = fact.does("BUY", "ACQUIRE", "CHOOSE") and not fact.does("HIRE")
        for noun in (prop.head for prop in fact.forms("object") if buys or fact.does("HAVE")):
            stage = is_plural(noun) or (not buys and is_a(noun, "PLACE", "EVENT", "OFFER"))
            require(stage, "this may be part of a total", noun)
    return facts[:count], rest


def check_one_person(facts: list[Form]) -> None:
    """Whoever is named as acting is the first to be named, or a pronoun for them."""
    people = [who.nouns for who in deep_forms(facts, "who") if who.nouns]
    for words in people:
        require(set(words) <= set(people[0]), "this may be someone else", words[-1])
    sexes = {GENDERS.get(word, "") for word in deep_words(facts, "pronoun")} | set(map(gender, people))
    require(len(sexes - {""}) < 2, "it speaks of different people")


def resolve_this(facts: list[Form]) -> list[Form]:
    """In "The length is 24. This is twice the width", the second fact is about the length."""
    resolved: list[Form] = []
    for fact in facts:
        if fact.form("l").tag == "this":
            require(resolved and resolved[-1].form("r").tag == "const", "cannot tell what 'this' refers to")
            fact = Form((name, resolved[-1].form("l") if name == "l" else value) for name, value in fact)
        resolved.append(fact)
    return resolved


def join_sequels(facts: list[Form], sequels: dict[str, tuple[str, str]]) -> list[Form]:
    """Makes one equation of "Ann bought 3 pens. She paid $6.".

    `sequels` gives, for each tag that ends a fact, the tag that starts it and the side that the end supplies.
    """
    joined: list[Form] = []
    for fact in facts:
        if fact.tag in sequels:
            partner, side = sequels[fact.tag]
            place(fact, joined and joined[-1].tag == partner)
            start = joined.pop()
            fact = Form((("is", "eq"), ("given", fact.word("said")), (side, fact.form(side)), *start))
        joined.append(fact)
    for fact in joined:
        place(fact, all(fact.tag != partner for partner, _ in sequels.values()))
    return joined
