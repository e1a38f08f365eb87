"""Named kinds of thing, and which of them a noun phrase means."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache

from serving.word_problems.grammar.forms import Form, Misfit, require
from serving.word_problems.grammar.lexicon import (
    groups,
    is_a,
    is_plural,
    listed,
    members,
    numbers,
    singular,
    stem,
)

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

    def __post_init__(self) -> None:
        self.words = keys(self.spelled)
        self.head = stem(self.spelled[-1]) if self.spelled else ""
        self.is_person = any(is_a(word, "PERSON") for word in self.spelled)

    @property
    def unit(self) -> str:
        return self.pack or singular(self.spelled[-1] if self.spelled else "item")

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
        if (
            "PERSON" in covered
            and is_a(noun, "PERSON")
            and noun not in ("worker", "employee", "staff")
            and any(is_a(word, "ADMISSION") for word in self.words)
        ):
            return True
        if noun in _wares():
            return not self.is_person and self.head not in _covered()["animal"] | _covered()["ticket"] | {
                "ticket"
            }
        if noun in ("worker", "employee") and self.head in ENTRY:
            return False
        return (
            "PERSON" in covered
            if self.is_person
            else noun in ANYTHING and self.head not in _covered()["animal"]
        )


def keys(spelled: list[str]) -> set[str]:
    if "-" not in "".join(spelled):
        return set(map(stem, spelled))
    return {
        stem(part) for word in spelled for part in (word.split("-") if word.endswith("-class") else [word])
    }


def phrase(form: Form) -> str:
    words = " ".join(form.words("w")).replace(" 's", "'s")
    return f"{form.word('pack')} of {words}" if form.word("pack") else words


def _pack(form: Form) -> str:
    """A pair of jeans is just jeans."""
    return "" if form.word("pack") == "pair" and is_a(form.words("w")[-1], "PAIRED") else form.word("pack")


class Kinds:
    def __init__(self, people: bool = False) -> None:
        self._people = people  # then a first name can stand for a full one
        self.all: list[Kind] = []
        self.general: set[str] = set()  # nouns that the text itself applies to every kind

    def add(self, form: Form, label: str = "") -> Kind:
        self.all.append(Kind(form.words("w"), label or phrase(form), _pack(form)))
        return self.all[-1]

    def matching(self, form: Form) -> list[Kind]:
        spelled = form.words("w")
        words = keys(spelled)
        near = [kind for kind in self.all if not words.isdisjoint(kind.words)]
        return [kind for kind in near if self._fits(form, spelled, words, kind)]

    def find(self, form: Form) -> Kind:
        found = self.matching(form)
        if len(found) != 1:
            raise Misfit(f"cannot tell what '{phrase(form)}' refers to")
        return found[0]

    def declare(self, form: Form) -> Kind:
        return self.find(form) if self.matching(form) else self.add(form)

    def _fits(self, form: Form, spelled: list[str], words: set[str], kind: Kind) -> bool:
        if _pack(form) != kind.pack:
            return False
        if spelled == kind.spelled:
            return True
        if "'s" in kind.words and kind.head not in words:
            return False
        shared = {other.head for other in self.all if other is not kind}
        general = self.general | (shared & {stem(spelled[-1])} if not is_plural(kind.spelled[-1]) else set())
        extra = words - kind.words
        entry = ENTRY if kind.is_person else ENTRY | {"seat"}
        if kind.head in entry and stem(spelled[-1]) in entry and words - entry == kind.words - entry:
            return True  # "regular admission" is a regular ticket
        if not all(word in general or kind.goes_by(word) for word in extra):
            return False
        if kind.head in words:
            return True
        if kind.words & {"with", "without"} - words:  # "children" are more than the children with a pass
            return False
        if len(spelled) == 1 and self._is_short_for(spelled[0], form, kind, kind.head in shared):
            return True
        # "Adults" can stand for adult tickets and "premium" for premium fuel, but not "apples" for apple pies.
        if self._people and not form.word("det"):
            return (
                spelled == kind.spelled[:1] and "'s" not in kind.spelled and not is_a(kind.spelled[-1], "KIN")
            )
        return any(is_a(word, "PERSON") for word in spelled) or (
            not is_plural(spelled[-1]) and kind.head in shared and not form.word("det") and not form.word("n")
        )

    def _is_short_for(self, word: str, form: Form, kind: Kind, shares_head: bool) -> bool:
        """ "Oaks" are oak trees, and "the hotel" can be the hotel stay."""
        if form.word("det") == "the" and (is_a(kind.head, "LIGHT") or is_a(word, "KIN")):
            return True
        sorts = _covered().get(kind.head, frozenset()) - _covered()["fruit"]
        return stem(word) in sorts or (shares_head and is_a(singular(word), "STANDS_ALONE"))

    def are_all(self, form: Form) -> bool:
        """Whether a phrase such as "the animals" or "concert tickets" takes in every kind."""
        spelled = form.words("w")
        telling = self.telling_words()
        if keys(spelled[:-1]) & (telling | ANYTHING) or (
            is_a(spelled[-1], "PERSON") and stem(spelled[-1]) in telling
        ):
            return False
        nouns = [word for word in spelled[:-1] if not self._is_bland(word)]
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

    def _is_bland(self, word: str) -> bool:
        """Whether a word before a noun leaves out none of the kinds, as "concert" before "tickets"."""
        aside = is_a(word, "SIDELINE") and any(kind.is_person for kind in self.all)
        return bool(listed(word).keys() & {"PLACE", "EVENT", "BLAND"}) and not aside

    def check_distinct(self) -> None:
        """No kind may be a name for all of them, as "coins" is beside dimes and nickels."""
        for kind in self.all:
            collective = len(kind.words) == 1 and all(other.falls_under(kind.head) for other in self.all)
            alike = all(other.words == kind.words for other in self.all)
            priced_apart = kind.is_person and all(other.rates for other in self.all)  # students and seniors
            priced_apart = priced_apart or (kind.label.startswith("$") and kind.head in ("coin", "bill"))
            require(alike or priced_apart or not collective, f"'{kind.label}' may take in the other things")

    def telling_words(self) -> set[str]:
        """The words that tell one kind from another."""
        return {
            word for kind in self.all for word in kind.words if any(word not in k.words for k in self.all)
        }
