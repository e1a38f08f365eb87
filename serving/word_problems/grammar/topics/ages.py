"""Ages now, earlier and later."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations
from typing import TypeAlias

from serving.word_problems.grammar.accounting import is_proper
from serving.word_problems.grammar.arithmetic import Arithmetic, in_ratio
from serving.word_problems.grammar.checks import confirm, only, require
from serving.word_problems.grammar.context import GENDERS, gender
from serving.word_problems.grammar.draft import Draft, Sum, known, total
from serving.word_problems.grammar.forms import Form, deep_forms, deep_parts, deep_words, tagged
from serving.word_problems.grammar.lexicon import is_a, is_ordinary, singular, stem
from serving.word_problems.grammar.quantities import number
from serving.word_problems.grammar.topics.seniority import RANKS, check_age_group, generation, seniority

Phrase: TypeAlias = tuple[str, ...]
SPEAKERS = {"i": "me", "me": "me", "my": "me", "you": "you", "your": "you"}


@dataclass(eq=False)
class _Person:
    name: Phrase
    kin: Phrase
    owner: Phrase
    age: Sum
    label: str
    words: list[str]

    def learn(self, name: Phrase, kin: Phrase, owner: Phrase) -> None:
        self.name, self.kin, self.owner = self.name or name, self.kin or kin, self.owner or owner

    def answers_to(self, name: Phrase, kin: Phrase, thing: bool) -> bool:
        """A first name, "the" and a thing's head, or a relation that has no other name."""
        named = name and name in (self.name, self.name[-1:] if thing else self.name[:1])
        return bool(named or (kin and kin in (self.kin, self.kin[-1:]) and not (name and self.name)))


def interpret(facts: list[Form]) -> Draft:
    asks_age = any(fact.word("tense") for fact in tagged(facts, "ask"))
    require(deep_words(facts, "aged") or asks_age, "it does not speak of ages")
    if not deep_parts(facts, "gap"):
        return _Ages(facts).setup()
    # A difference of ages has the sign, if there is just one, that leaves nobody with a negative age.
    readings = [_Ages(facts, sign) for sign in (1, -1)]
    setups = [reading.unchecked_setup().setup() for reading in readings]
    if setups[0] == setups[1]:
        return _Ages(facts).setup()
    possible = [reading.sign for reading in readings if reading.is_possible()]
    draft = _Ages(facts, only(possible, "cannot tell who is older")).setup()
    draft.assume("order_of_size")
    return draft


class _Ages:
    def __init__(self, facts: list[Form], sign: int = 1) -> None:
        self.facts = facts
        self.sign = sign  # 1 if the person named first is taken to be the older
        self.draft = Draft()
        self.people: list[_Person] = []
        self.met: dict[str, int] = {}  # how many people had been named by the end of each sentence
        self.lived: list[Sum] = []  # every age that the text speaks of
        self.shifted = False
        self.possessives: dict[Phrase, str] = {}
        for fact in facts:
            for form in deep_forms([fact], "person"):
                if form.word("pronoun") not in GENDERS:
                    self._named(form, may_add=fact.tag not in ("ask", "apart"))
            self.met[fact.said] = len(self.people)
        for person in self.people:  # "her sister" is Noah's only if Noah is the one whom "her" can mean
            others = [other.name[:1] or other.kin for other in self.people if other is not person]
            owned = not person.owner or person.kin not in self.possessives or others == [person.owner[:1]]
            require(owned, "it speaks of different people's relatives")
        relatives = [person for person in self.people if person.kin and not person.owner]
        owners = len(self.people) - len(relatives)
        repeated = [form.word("kin") for form in deep_forms(facts, "person") if form.word("kin")]
        require(
            owners < 2 or len(repeated) == len(set(repeated)) or not relatives, "cannot tell whose relative"
        )

    def _named(self, form: Form, may_add: bool = False) -> _Person:
        spoken = SPEAKERS.get(form.word("pronoun"))
        words = form.nouns
        if len(words) == 1 and is_a(words[0], "KIN") and not form.word("kin"):
            return self._named(Form((("kin", words[0]),)), may_add)
        ranks = [word for word in words[:1] if form.word("kin") and not form.word("name")]
        name = (spoken,) if spoken else tuple(words[len(ranks) :])
        if form.word("unmarked") and len(name) == 1:  # "Tonys age"
            name = next((p.name for p in self.people if p.name in ((name[0][:-1],), name)), name)
        kin = (*ranks, stem(form.word("kin"))) if form.word("kin") else ()
        owner = tuple(form.form("owner").nouns + form.form("owner").words("kin"))
        if pronoun := form.form("owner").word("pronoun"):
            require(
                self.possessives.setdefault(kin, pronoun) == pronoun,
                "it speaks of different people's relatives",
            )
        spelt = form.words("kin") + words + form.form("owner").nouns
        described = words if form.word("thing") else ranks
        require(
            all(is_ordinary(word) or word in RANKS for word in described),
            "cannot tell what has the age",
            form,
        )
        found = [person for person in self.people if person.answers_to(name, kin, bool(form.word("thing")))]
        if found or not may_add:
            person = only(found, "cannot tell who this is", form)
            require(not owner or person.owner in ((), owner), "it speaks of different people's relatives")
            if not {*map(stem, spelt)} <= {*map(stem, person.words)} or name not in ((), person.name):
                self.draft.identify(person.words, spelt)
            person.learn(name, kin, owner)
            return person
        return self._add(form, name, kin, owner, spelt)

    def _add(self, form: Form, name: Phrase, kin: Phrase, owner: Phrase, spelt: list[str]) -> _Person:
        words, spoken = form.nouns, SPEAKERS.get(form.word("pronoun"))
        # A word in lower case is a name only if it is listed as one or is used as one again: not "than usual".
        marked = not words or form.word("kin") or form.word("unmarked") or not self.people
        again = marked or [word for word in deep_words(self.facts) if word.startswith(words[0])][1:]
        require(again or is_ordinary(words[0]) or is_proper(words[0]), "cannot tell who this is", form)
        label = " ".join(name or (*words, singular(form.word("kin"))))
        label = (
            "the speaker" if spoken == "me" else f"the {label}" if form.word("thing") or not name else label
        )
        own = (form.words("kin") if not name else []) + words if not spoken else []
        age = self.draft.unknown(f"age of {label}", "year", "amount", own)
        self.people.append(_Person(name, kin, owner, age, label, spelt))
        self.draft.recalled += form.words("kin")
        return self.people[-1]

    def _person(self, form: Form, fact: Form, own_time: bool = False) -> _Person:
        pronoun = form.word("pronoun")
        if pronoun not in GENDERS:
            return self._named(form)
        fitting = [
            person
            for person in self.people[: self.met[fact.said]]
            if gender(person.name + person.kin[-1:]) in ("", GENDERS[pronoun])
        ]
        # Nobody is compared with their own age at the same time.
        mentioned = [] if own_time else deep_forms([fact], "person")
        named = [self._named(other) for other in mentioned if other.word("pronoun") not in GENDERS]
        # "He" is not the one person whom "her" can mean.
        opposite = {GENDERS.get(other.word("pronoun")) for other in mentioned} - {None, GENDERS[pronoun]}
        if opposite and len(self.people) == 2 and len(fitting) == 2:
            fitting = [person for person in fitting if gender(person.name + person.kin[-1:])]
        return only((person for person in fitting if person not in named), "cannot tell who this is", pronoun)

    def _group(self, form: Form, fact: Form) -> list[_Person]:
        if form.forms("person"):
            return [self._person(person, fact) for person in form.forms("person")]
        everyone = len(self.people) == 2 or (self.met[fact.said] == len(self.people) and self._related())
        counted = form.word("count") in ("", str(len(self.people)))
        require(everyone and counted, "cannot tell who is meant", fact)
        return self.people

    def _related(self) -> bool:
        """Whether each person is spoken of with another, and so is surely one of "them"."""
        together = [deep_forms([fact], "person") for fact in self.facts]
        named = {
            self._named(form) for forms in together if forms[1:] for form in forms if not form.word("pronoun")
        }
        return len(named) == len(self.people)

    def _shift(self, form: Form) -> Sum | None:
        """The years from now that a phrase names, if it names a time."""
        if not form.forms("when"):
            return None
        when = only(form.forms("when"), "it names two times at once")
        require(not (when.word("chained") and self.shifted), "cannot tell from when the years are counted")
        tense = form.word("tense")
        require(
            tense in ("", when.word("way") or "now") or (tense == "now" and form.word("fronted")),
            "the tense does not fit the time",
        )
        return known(number(when) * (1 if when.word("way") == "ahead" else -1)) if when else Sum()

    def _arithmetic(self, fact: Form, shift: Sum, tense: str) -> Arithmetic:
        def atom(form: Form) -> Sum:
            own = self._shift(form)
            require(own is not None or form.word("tense") in ("", tense), "cannot tell which time is meant")
            if form.tag == "age":
                people = [self._person(form.form("person"), fact, own is not None)]
            else:
                people = self._group(form, fact)
            ages = [person.age + (shift if own is None else own) for person in people]
            self.lived += ages
            return self._gap(people) if form.tag == "gap" else total(ages)

        return Arithmetic(self.draft, atom)

    def _gap(self, people: list[_Person]) -> Sum:
        require(len(people) == 2, "a difference needs exactly two people")
        kin = [person.kin[-1] if person.kin else "" for person in people]
        rank = [
            (name in ("father", "mother", "grandfather", "grandmother"))
            - (name in ("son", "daughter", "grandson", "granddaughter"))
            for name in kin
        ]
        sign = self.sign if rank[0] == rank[1] else 1 if rank[0] > rank[1] else -1
        return (people[0].age - people[1].age) * sign

    def is_possible(self) -> bool:
        ages = self.draft.values([person.age for person in self.people])
        return min(ages, default=0) >= 0

    def setup(self) -> Draft:
        setup = self.unchecked_setup()
        present = self.draft.values([person.age for person in self.people])
        lived = self.draft.values(self.lived) if min(present, default=0) >= 0 else []
        confirm(min(lived, default=0) >= 0, "it speaks of a time before someone was born")
        if present and min(present) >= 0:
            self._check_seniority(dict(zip(self.people, present, strict=True)))
        return setup

    def _check_seniority(self, ages: dict[_Person, Fraction]) -> None:
        for person, age in ages.items():
            if len(person.name + person.kin) == 1:
                check_age_group(stem((person.name + person.kin)[0]), [age])
        for person, other in permutations(self.people, 2):
            if self._is_relative_of(person, other):
                lead = seniority(person.kin)
            elif generation(person.kin) and generation(other.kin) and person.owner == other.owner:
                lead = generation(person.kin) - generation(other.kin)
            else:
                continue
            fits = not lead or lead * (ages[person] - ages[other]) > 0
            confirm(fits, f"the ages do not fit the word '{' '.join(person.kin)}'")

    def _is_relative_of(self, person: _Person, other: _Person) -> bool:
        if person.owner:
            return person.owner in (other.name, other.name[:1], other.kin)
        unowned = [one for one in self.people if not one.owner and one.kin not in self.possessives]
        return person.kin in self.possessives and unowned == [other]

    def unchecked_setup(self) -> Draft:
        timed = ""
        for fact in tagged(self.facts, "eq", "ratio"):
            shift = self._shift(fact)
            self._check_time(fact, shift, timed)
            self._state(fact, shift or Sum())
            if shift and shift.constant:
                timed, self.shifted = fact.said, True
        for fact in tagged(self.facts, "ask", "until", "apart"):
            if fact.tag == "ask":
                self._ask(fact, timed)
            elif fact.tag == "apart":
                older, younger = self._group(fact, fact)[:: -1 if fact.word("way") else 1]
                label = f"gap in age between {older.label} and {younger.label}"
                self.draft.ask_excess(older.age - younger.age, label, "year", fact.said)
            else:
                self._ask_when(fact)
        require(self.draft.binds_all(), "it names a person and gives no fact about their age")
        return self.draft.finish("ages")

    def _check_time(self, fact: Form, shift: Sum | None, timed: str) -> None:
        unclear = fact.word("tense") not in ("", "now") or (timed == fact.said and fact.tag != "ask")
        require(shift is not None or not unclear, "cannot tell which time is meant", fact)

    def _state(self, fact: Form, shift: Sum) -> None:
        if fact.tag == "ratio":
            people = self._group(fact, fact)
            require(len(people) == 2, "a ratio needs exactly two people")
            first, second = (person.age + shift for person in people)
            self.draft.equate(*in_ratio(fact, first, second), fact.said)
            return
        require(
            fact.word("first") or {fact.form("l").tag, fact.form("r").tag} != {"age"} or fact.forms("by"),
            "it equates two people",
        )
        self._arithmetic(fact, shift, fact.word("tense")).state(fact)

    def _ask(self, fact: Form, timed: str) -> None:
        shift = self._shift(fact)
        self._check_time(fact, shift, timed)
        tenses = set(fact.words("tenses"))
        then = shift is None and self.shifted and tenses and "now" not in tenses
        require(not then or deep_forms([fact], "when"), "cannot tell which time is meant", fact)
        people = (
            self.people if len(self.people) == 1 and not fact.forms("person") else self._group(fact, fact)
        )
        if not fact.forms("person") and not fact.word("sum"):
            # "Tom's father is ..." mentions Tom first but speaks of the father first.
            require(
                not any(people[0].owner == other.name for other in people[1:] if other.name),
                "cannot tell in which order to give the ages",
            )
        ages = [person.age + (shift or Sum()) for person in people]
        self.lived += ages
        years = shift.constant if shift else 0
        span = f"{abs(years)} year{'s' * (abs(years) != 1)}"
        when = f" in {span}" if years > 0 else f" {span} ago" if years else ""
        if fact.word("sum"):
            self.draft.ask(total(ages), f"sum of the ages{when}", "year", fact.said)
            return
        for person, age in zip(people, ages, strict=True):
            self.draft.ask(age, f"age of {person.label}{when}", "year", fact.said)

    def _ask_when(self, fact: Form) -> None:
        ahead = fact.word("way") == "ahead"
        years = self.draft.unknown("years from now" if ahead else "years ago", "year", "amount")
        self._arithmetic(fact, years * (1 if ahead else -1), fact.word("tense") or fact.word("way")).state(
            fact
        )
        if fact.form("whose"):
            person = self._person(fact.form("whose"), fact, own_time=True)
            self.draft.ask(
                person.age + years * (1 if ahead else -1), f"age of {person.label} then", "year", fact.said
            )
        else:
            self.draft.ask(years, "years from now" if ahead else "years ago", "year", fact.said)
