"""Named kinds of thing, and which of them a noun phrase means."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache

from serving.word_problems.grammar.checks import only, require
from serving.word_problems.grammar.draft import Draft
from serving.word_problems.grammar.forms import Form, quotes
from serving.word_problems.grammar.lexicon import groups, is_a, is_plural, members, numbers, singular, stem

ANYTHING = frozenset(map(stem, ("item", "thing", "object", "piece", "product", "unit")))
ENTRY = frozenset(("ticket", "admission", "fare"))


@cache
def _covered() -> dict[str, frozenset[str]]:
    def spelled(word: str) -> list[str]:
        return list(numbers(word)) if word in ("leg", "wheel", "dollar") else [word]

    return dict.fromkeys(map(stem, members("CROWD")), frozenset({"PERSON"})) | {
        stem(noun): frozenset(stem(member) for word in words for member in spelled(word))
        for noun, words in groups("covers").items()
    }


@cache
def _wares() -> frozenset[str]:
    return frozenset(map(stem, members("WARES")))


@dataclass(eq=False)
class Kind:
    spelled: list[str]
    label: str
    pack: str = ""  # "box" in "boxes of pens", which are not pens
    rates: dict[str, Fraction] = field(default_factory=dict)
    name: list[str] = field(default_factory=list)  # the words that the reading ties to it

    def __post_init__(self) -> None:
        self.words = keys(self.spelled)
        self.head = stem(self.spelled[-1]) if self.spelled else ""
        self.is_person = any(is_a(word, "PERSON") for word in self.spelled)

    @property
    def unit(self) -> str:
        return self.pack or singular(
            [*self.spelled[-1:], self.label.split()[-1] if self.label else "item"][0]
        )

    def goes_by(self, noun: str) -> bool:
        """ "Adults" can be called adult meals, but adult tickets cannot."""
        headed = (
            self.head in _covered().get(noun, ()) or is_a(self.spelled[-1], "PERSON") or not self.is_person
        )
        return headed and self.falls_under(noun)

    def falls_under(self, noun: str) -> bool:
        covered = _covered().get(noun, frozenset())
        if noun in ("animal", "livestock") and self.spelled and (self.is_person or is_a(self.head, "KEEPER")):
            return False
        if noun in self.words or noun == stem(self.pack) or self.head in covered:
            return True
        if self.words & covered & {"ticket", "seat"}:  # "tickets at the door"
            return True
        # A ticket stands for one person only if it is sold by age, seat or time, and not to a family or a car.
        if "PERSON" in covered and is_a(noun, "PERSON") and noun not in ("worker", "employee"):
            entry = [word for word in self.spelled if is_a(singular(word), "ADMISSION")]
            if entry and all(
                word in entry or len(word) == 1 or is_a(word, "PERSON", "ZONE", "SEATING")
                for word in self.spelled
            ):
                return True
        if noun in _wares():
            return not self.is_person and self.head not in _covered()["animal"] | ENTRY | {"seat"}
        if noun in ("worker", "employee") and self.head in ENTRY:
            return False
        return (
            "PERSON" in covered
            if self.is_person
            else noun in ANYTHING and self.head not in _covered()["animal"]
        )


def keys(spelled: list[str]) -> set[str]:
    return {
        stem(part) for word in spelled for part in (word.split("-") if word.endswith("-class") else [word])
    }


def phrase(form: Form) -> str:
    """A noun phrase as the text has it, where it is in one piece."""
    spelt = quotes(form.name())
    whole = len(spelt) == 1 and all(quotes([word]) for word in form.name())
    return " ".join((spelt[0].lower() if whole else " ".join(form.name())).split()).replace(" 's", "'s")


def _is_linked(words: list[str]) -> bool:
    """Whether a preposition orders the words, as in "tickets for adults"."""
    return any({"for", "at", "in"} & set(quote.lower().split()) for quote in quotes(words))


def _bare(word: str) -> str:
    """A word aside from its number, but not aside from its synonyms."""
    return stem(word) if is_a(word, "PLURAL") or not is_a(word, "SAME") else singular(word)


def _pack(form: Form) -> str:
    """A pair of jeans is just jeans."""
    return "" if form.word("pack") == "pair" and is_a(form.head, "PAIRED") else form.word("pack")


class Kinds:
    """The kinds named so far. Two phrases mean one kind only by a rule of the contract."""

    def __init__(self, draft: Draft, objects: bool = False) -> None:
        self.draft = draft
        self.all: list[Kind] = []
        self.general: set[str] = set()  # nouns that the text itself applies to every kind
        self._objects = objects  # whether each is one object or person, which a shorter phrase can recall

    def add(self, form: Form, label: str = "") -> Kind:
        self.all.append(Kind(form.nouns, label or phrase(form), _pack(form), name=form.name()))
        return self.all[-1]

    def matching(self, form: Form) -> list[Kind]:
        words = keys(form.nouns)
        return [kind for kind in self.all if words & kind.words and self._fits(form, words, kind)]

    def find(self, form: Form) -> Kind:
        kind = only(self.matching(form), "cannot tell which of the things this is", form)
        if [*map(_bare, form.nouns)] != [*map(_bare, kind.spelled)]:
            self.draft.identify(kind.name, form.name())
        return kind

    def declare(self, form: Form) -> Kind:
        return self.find(form) if self.matching(form) else self.add(form)

    def _fits(self, form: Form, words: set[str], kind: Kind) -> bool:
        spelled = form.nouns
        head = stem(spelled[-1])
        if _pack(form) != kind.pack:
            return False
        if words == kind.words:  # "milk chocolate" is not chocolate milk
            return head == kind.head or _is_linked(spelled) or _is_linked(kind.spelled)
        entry = ENTRY if kind.is_person else ENTRY | {"seat"}
        if kind.head in entry and head in entry and words - entry == kind.words - entry:
            return True  # "regular admission" is a regular ticket
        shared = {other.head for other in self.all if other is not kind}
        added, dropped = words - kind.words - self.general, kind.words - words - self.general
        if added:  # only a head, which the first mention left out
            lent = head in shared and not is_plural(kind.spelled[-1])
            noun = min(added)
            placed = noun == head or _is_linked(spelled)
            return not dropped and len(added) == 1 and placed and (lent or kind.goes_by(noun))
        if not dropped:
            return bool(words - self.general)
        return self._may_drop(form, dropped, kind, kind.head in shared)

    def _may_drop(self, form: Form, dropped: set[str], kind: Kind, shares_head: bool) -> bool:
        spelled = form.nouns
        if (
            self._objects
            and form.word("det") == "the"
            and len(spelled) == 1
            and stem(spelled[0]) == kind.head
        ):
            return not is_plural(spelled[0]) and not shares_head
        if self._objects and not form.word("det") and spelled == kind.spelled[:1]:  # a first name
            return all(quote.istitle() for quote in quotes(kind.spelled)) and not is_a(kind.head, "KIN")
        if len(dropped) > 1:
            return False
        # "Adults" can stand for adult tickets and "premium" for premium fuel, but not "apples" for apple pies.
        if is_a(spelled[-1], "PERSON", "SEATING", "ZONE") and is_a(min(dropped), "ADMISSION"):
            return True
        modifier = shares_head and not is_plural(spelled[-1]) and not form.word("det") and not form.word("n")
        short = len(spelled) == 1 and self._is_short_for(spelled[0], kind, shares_head)
        return dropped == {kind.head} and (modifier or short)

    def _is_short_for(self, word: str, kind: Kind, shares_head: bool) -> bool:
        """Whether a word can stand without its head, as "oaks" can for oak trees."""
        return stem(word) in _covered().get(kind.head, ()) or (
            shares_head and is_a(singular(word), "STANDS_ALONE")
        )

    def are_all(self, form: Form) -> bool:
        """Whether a phrase such as "the animals" or "concert tickets" takes in every kind."""
        spelled = form.nouns
        telling = self.telling_words()
        if form.word("pack") and {kind.head for kind in self.all} == {
            stem(form.word("pack"))
        }:  # sizes of box
            return not keys(spelled) & telling and len(spelled) == 1 and is_a(singular(spelled[0]), "GOODS")
        if keys(spelled[:-1]) & (telling | ANYTHING) or (
            is_a(spelled[-1], "PERSON") and stem(spelled[-1]) in telling
        ):
            return False
        nouns = [word for word in spelled[:-1] if not is_a(word, "BLAND")]
        nouns = [stem(word) for word in nouns + spelled[-1:]]
        packed = all(
            kind.pack == form.word("pack") or stem(kind.pack) in nouns or not kind.spelled
            for kind in self.all
        )
        loose = form.word("pack") == "piece" and not is_plural(spelled[-1])  # "pieces of fruit"
        unpacked = (loose or not form.word("pack")) and not any(kind.pack for kind in self.all)
        return (packed or unpacked or set(nouns) <= ANYTHING) and all(
            noun in self.general or all(kind.falls_under(noun) for kind in self.all) for noun in nouns
        )

    def check_distinct(self) -> None:
        """No kind may be a name for all of them, as "coins" is beside dimes and nickels."""
        for kind in self.all:
            collective = len(kind.words) == 1 and all(other.falls_under(kind.head) for other in self.all)
            alike = all(other.words == kind.words for other in self.all)
            priced_apart = kind.is_person and all(other.rates for other in self.all)  # students and seniors
            priced_apart = priced_apart or (kind.label.startswith("$") and kind.head in ("coin", "bill"))
            require(
                alike or priced_apart or not collective, "this may take in the other things", *kind.name[-1:]
            )
            narrower = (other for other in self.all if kind.words and kind.words < other.words)
            for other in narrower:
                require(
                    is_a(other.head, "KIN"), f"these may be among the {kind.label}", *quotes(other.name)[:1]
                )

    def telling_words(self) -> set[str]:
        """The words that tell one kind from another."""
        return {
            word for kind in self.all for word in kind.words if any(word not in k.words for k in self.all)
        }
