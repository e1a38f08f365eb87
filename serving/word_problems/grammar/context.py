"""Checks that the facts and the question are about one owner, one place and one time."""

from collections.abc import Sequence
from dataclasses import dataclass

from serving.word_problems.grammar.forms import Form, deep_words, place, require
from serving.word_problems.grammar.lexicon import is_a, is_plural, listed, stem

GENDERS = {"he": "male", "his": "male", "him": "male", "she": "female", "her": "female"}
BESIDE = frozenset(("outside", "behind", "near", "under"))
WHOLE_OCCASIONS = ("day", "night", "evening", "season", "year")


@dataclass(frozen=True)
class Referent:
    role: str  # person, place or event
    words: tuple[str, ...]
    acts: bool  # whether it is the subject
    owns: bool  # whether it only says whose the subject is
    sells: bool

    def recalls(self, earlier: "Referent") -> bool:
        """Whether this can be a shorter way to say the earlier phrase."""
        same_head = self.words[-1] == earlier.words[-1]
        first_name = self.words == earlier.words[:1] and not is_a(earlier.words[-1], "KIN")
        beside = not BESIDE.isdisjoint(set(earlier.words) - set(self.words))
        return (
            (same_head or first_name)
            and not (beside and not self.acts)
            and set(self.words) <= set(earlier.words)
        )


def gender(words: Sequence[str]) -> str:
    return next((listed(word)["GENDER"] for word in reversed(words) if is_a(word, "GENDER")), "")


def _referents(facts: list[Form]) -> list[Referent]:
    found = []
    for fact in facts:
        for key, default in (("who", "person"), ("at", "place")):
            for form in fact.forms(key):
                words = tuple(listed(word).get("SAME", word) for word in form.words("w"))
                if words and not (is_a(words[-1], "GENERAL_SETTING") and len(words) == 1):
                    role = (
                        "event"
                        if is_a(words[-1], "EVENT")
                        else "place"
                        if is_a(words[-1], "PLACE")
                        else default
                    )
                    sells = key == "who" and is_a(fact.word("verb"), "SELL")
                    found.append(Referent(role, words, key == "who", bool(form.word("owns")), sells))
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
                free = free or _is_the_outing(referent, seen + around, background)
            else:
                sites = [one for one in around if not one.acts and not referent.acts]
                free = _may_be_new(referent, fact, seen + sites, fact.word("said") == facts[0].word("said"))
            free = free or _is_the_firm(referent, seen + around) or _keeps_the_till(referent, fact, seen)
            require(
                free or _is_known(referent, seen, around) or _is_the_stage(referent, seen, background),
                f"'{' '.join(referent.words)}' may be another {referent.role} in: {fact.word('said')}",
            )
        seen += found + _referents([part for part in fact.walk() if part.tag == "number"])
    _check_pronouns(facts + questions, list(scenes))
    _check_times(facts, [*scenes, *background], questions)


def _is_the_actor(referent: Referent, earlier: list[Referent]) -> bool:
    """ "The team" can be the Kings, and "the theater" the seller whom no sentence has named."""
    others = [one for one in earlier if one.role != "event"]
    if len(referent.words) > 1 or not referent.acts or not is_a(referent.words[0], "BODY"):
        return False
    return all(referent.words == ("team",) and one.acts and is_plural(one.words[-1]) for one in others)


def _is_the_outing(referent: Referent, earlier: list[Referent], background: Sequence[Form]) -> bool:
    """Where no event is named, "the trip" is the visit that was paid for, as is the tour that has prices."""
    if referent.role != "event" or len(referent.words) > 1 or any(one.role == "event" for one in earlier):
        return False
    priced = {word for fact in background for about in fact.forms("about") for word in about.words("w")}
    visitors = any(is_a(word, "PERSON") for fact in background for word in deep_words([fact], "w"))
    return referent.words[0] in priced or (visitors and referent.words[0] in ("trip", "outing"))


def _is_the_firm(referent: Referent, earlier: list[Referent]) -> bool:
    """ "The store" is the one bakery that the text has named."""
    places = {one.words[-1] for one in earlier if one.role == "place"}
    firms = all(is_a(site, "BUSINESS") for site in places)
    return len(referent.words) == 1 and is_a(referent.words[0], "FIRM") and len(places) == 1 and firms


def _keeps_the_till(referent: Referent, fact: Form, seen: list[Referent]) -> bool:
    """ "The box office took in $90" is about the sale that the text has told of."""
    takes = fact.tag == "value" and fact.word("verb") in ("collect", "take")
    keepers = [one for one in (referent, *seen) if one.acts and is_a(one.words[-1], "KEEPER")]
    teller = is_a(referent.words[-1], "TELLER") and referent.words[:-1] in ((), ("box",), ("cash",))
    definite = f"the {' '.join(referent.words)}" in fact.word("said").lower()
    return takes and teller and definite and keepers == [referent]


def _is_the_stage(referent: Referent, seen: list[Referent], background: Sequence[Form]) -> bool:
    """After "the club went to a zoo", "the zoo" is where it all happens."""
    stages = _referents([Form((("at", aside),)) for fact in background for aside in fact.forms("aside")])
    rivals = [
        one for one in seen if one.role == referent.role and not (one.acts and is_a(one.words[-1], "BODY"))
    ]
    named = is_a(referent.words[-1], "PLACE") or is_a(referent.words[-1], "EVENT")
    return named and not rivals and not referent.acts and any(map(referent.recalls, stages))


def _is_known(referent: Referent, seen: list[Referent], around: list[Referent]) -> bool:
    rivals = any(one.role == referent.role for one in seen)
    earlier = seen if rivals else seen + around
    if referent.acts and referent.role == "person":  # "the son of a teacher" is not the teacher
        earlier = [one for one in earlier if one.acts or not one.owns]
    return any(map(referent.recalls, earlier))


def _may_be_new(referent: Referent, fact: Form, seen: list[Referent], first: bool) -> bool:
    if any(one.role == referent.role for one in seen):
        return False
    if not referent.acts:
        sideline = fact.tag == "value" and is_a(referent.words[-1], "SIDELINE")
        return first or (referent.role == "event" and not sideline)
    keeps = is_a(referent.words[-1], "KEEPER")
    rival = is_a(referent.words[-1], "RIVAL") and any(one.sells for one in seen)
    looks_on = is_a(fact.word("verb"), "OBSERVE") or (keeps and not rival)
    return looks_on or referent.role == "event" or not any(one.acts and one.role != "event" for one in seen)


def _check_pronouns(facts: list[Form], scenes: list[Form]) -> None:
    pronouns = {fact.form("who").word("pronoun") for fact in facts} - {"", "they", "it"}
    people = [one for one in _referents(facts + scenes) if one.role == "person"]
    require(len(pronouns) < 2, "it speaks of different people")
    for pronoun in pronouns:
        fits = all(pronoun in GENDERS and gender(one.words) in ("", GENDERS[pronoun]) for one in people)
        require(fits, f"'{pronoun}' may be another person")


def _check_times(facts: list[Form], background: list[Form], questions: list[Form]) -> None:
    def times(some: list[Form]) -> set[tuple[str, ...]]:
        return {(*when.words("w"), *when.words("year")) for fact in some for when in fact.forms("when")} - {
            ()
        }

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
    last = when.word("period") or "".join(when.words("w")[-1:])
    if is_a(last, "DAY") or last in ("today", "yesterday"):
        return "day"
    return "month" if is_a(last, "MONTH") else {"tonight": "night"}.get(last, last)


def check_one_tense(facts: list[Form]) -> None:
    """What someone has and what they had are different quantities."""
    require(
        len({tense for fact in facts for tense in fact.words("tenses")}) < 2, "it speaks of different times"
    )


def setting_words(fact: Form) -> set[str]:
    return {stem(word) for form in fact.forms("at") + fact.forms("who") for word in form.words("w")}


def split_opening(facts: list[Form]) -> tuple[list[Form], list[Form]]:
    """Sets apart the sentences without numbers that only set the stage. Later on, one could be an event."""
    rest = [fact for fact in facts if fact.tag != "opening"]
    count = len(facts) - len(rest)
    require(rest and facts[count:] == rest, "a sentence without numbers may tell of a later event")
    for fact in facts[:count]:
        buys = any(is_a(verb, "BUY") and verb != "rent" for verb in fact.words("verb"))
        buys = buys or bool({"pick", "choose", "chose", "select", "prefer"} & set(fact.words("verb")))
        changes = {"empty", "fill", "refill", "restock", "move"} & set(fact.words("verb"))
        place(fact, not changes or fact.forms("object") or fact.forms("aside"))
        gets = buys or any(is_a(verb, "HAVE") for verb in fact.words("verb"))
        for noun in (prop.words("w")[-1] for prop in fact.forms("object") if gets):
            stage = is_plural(noun) or (
                not buys and any(is_a(noun, name) for name in ("PLACE", "EVENT", "OFFER"))
            )
            require(stage, f"the {noun} may be part of a total")
    return facts[:count], rest


def opening_words(opening: list[Form]) -> list[str]:
    return [word for fact in opening for part in fact.walk() for word in part.words("w")]
