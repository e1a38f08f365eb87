"""Checks that no price, total or kind in a counting problem has strayed in from another story."""

import re

from serving.word_problems.grammar.forms import Form, deep_words, place, require, tagged
from serving.word_problems.grammar.lexicon import is_a, listed
from serving.word_problems.grammar.things import ENTRY, keys
from serving.word_problems.grammar.topics.catalogue import Catalogue, dimension

BELONGING = ("work", "works", "worked", "live", "lives", "lived", "belong", "enrolled")
SERIES = ("season", "tournament", "playoffs", "championship", "finals", "campaign")  # longer than a day
HALVES = (keys(["men", "women"]), keys(["boys", "girls"]))


def check_strays(opening: list[Form], facts: list[Form], kinds: Catalogue) -> None:
    for index, fact in enumerate(facts):
        earlier = [other for other in opening + facts[:index] if other.word("said") != fact.word("said")]
        if fact.tag == "rate":
            _check_price(fact, earlier, facts)
        elif earlier and (fact.tag == "value" or (fact.tag == "count" and kinds.counted_dimension(fact))):
            _check_takings(fact, earlier, kinds)
        elif fact.tag == "count" and "money" in kinds.priced and not kinds.counted_dimension(fact):
            _check_part(fact, [other for other in facts if other.word("said") != fact.word("said")], kinds)
        elif fact.tag == "ask":
            _check_question(fact, earlier)
        singling = fact.words("filled") + deep_words(fact.forms("when"), "w")
        place(fact, not keys(singling) & kinds.telling_words())
    _check_halves(facts, kinds)
    goods = [kind for kind in kinds.all if kind.is_person and not is_a(kind.spelled[-1], "PERSON")]
    if any(kind.head in ENTRY for kind in goods):
        sidelines = {any(is_a(word, "SIDELINE") for word in kind.spelled) for kind in goods}
        alike = all(kind.head in ENTRY | {"seat", "pass"} for kind in goods) and len(sidelines) == 1
        require(alike, "one price may be of something else")


def heads_of(fact: Form, *roles: str) -> list[str]:
    return [word for role in roles for form in fact.forms(role) for word in form.words("w")[-1:]]


def words_told(facts: list[Form]) -> set[str]:
    return {word for fact in facts for word in re.findall(r"[\w-]+", fact.word("said").lower())}


def _suppliers(facts: list[Form]) -> set[str]:
    purchases = (fact for fact in facts if is_a(fact.word("verb"), "BUY"))
    return {
        word
        for fact in purchases
        for word in re.findall(r"\w+", fact.word("said").lower().partition(" from ")[2])
    }


def _check_part(count: Form, others: list[Form], kinds: Catalogue) -> None:
    """ "20 adults in the cast" need not be all the adults who paid."""
    meant = kinds.meant(count)
    if len(meant) == 1 and meant[0].is_person:
        place(count, set(heads_of(count, "at")) <= words_told(others) and count.word("verb") != "have")
        place(count, words_told([count]).isdisjoint(BELONGING))


def _check_question(question: Form, earlier: list[Form]) -> None:
    """What was sold says nothing of a seller's stock or staff, nor what was bought of a supplier's."""
    if not is_a(question.word("verb"), "SELL"):
        place(question, not set(heads_of(question, "who")) & _suppliers(earlier))
    sales = [fact for fact in tagged(earlier, "count") if is_a(fact.word("verb"), "SELL")]
    if sales and question.word("verb") == "attend":
        place(question, not set(heads_of(question, "at")) & {"school", "college", "university", "church"})
    if sales and question.word("verb") in ("", "be") and not tagged(earlier, "full"):
        sellers = {noun for fact in sales for noun in heads_of(fact, "who")}
        place(question, "now" not in question.words("tenses") or sellers.isdisjoint(heads_of(question, "at")))
        place(
            question,
            words_told([question]).isdisjoint(BELONGING),
        )


def _check_price(price: Form, earlier: list[Form], facts: list[Form]) -> None:
    """A price is for one thing, and holds where and when the things were counted."""
    place(price, not price.word("sum"))
    people = any(is_a(word, "PERSON") for word in heads_of(price, "item"))
    place(price, not (people and price.word("held") and dimension(price.form("q")) == "money"))
    sites = heads_of(price, "at")
    place(price, not any(map(is_lot, sites)))
    stated = tagged(facts, "count", "value", "compare")
    traded = any(is_a(fact.word("verb"), "SELL") or is_a(fact.word("verb"), "BUY") for fact in stated)
    place(price, not (price.word("toll") and traded))
    for when in price.forms("when"):
        past = "last" in when.words("w") or when.word("year")
        place(price, not past or price is facts[0] or any(when in fact.forms("when") for fact in stated))
    sellers = [fact for fact in earlier if is_a(fact.word("verb"), "SELL") and heads_of(fact, "who")]
    for site in (site for site in sites if sellers and site not in words_told(earlier)):
        rivals = any(is_a(word, "EVENT") for word in deep_words(earlier, "w"))
        place(price, is_a(site, "GENERAL_SETTING") or (is_a(site, "EVENT") and not rivals))
    buyers = [fact for fact in stated if is_a(fact.word("verb"), "BUY") and fact.word("verb") != "rent"]
    if buyers and any(is_a(word, "SELL") for word in words_told([price])):
        shops = any(
            is_a(noun, "BUSINESS") or noun in ("shop", "store") for noun in heads_of(buyers[0], "who")
        )
        who = price.form("who")
        same = who.word("pronoun") not in ("", "they") and buyers[0] in earlier
        same = same or (bool(who) and who.words("w") == buyers[0].form("who").words("w"))
        require(not shops and not same, "it gives what the things sell for, not what they cost")


def is_lot(noun: str) -> bool:
    """Whether a price "in a" such thing is for several, or holds only when they are bought together."""
    return (is_a(noun, "PACK") and noun != "bar") or noun in (
        "combo",
        "deal",
        "special",
        "assortment",
        "combination",
        "kit",
    )


def _check_takings(total: Form, earlier: list[Form], kinds: Catalogue) -> None:
    """What "the raffle" brought in is not the money for concert tickets."""
    told, said = words_told(earlier), total.word("said").lower()
    sold = any(is_a(fact.word("verb"), "SELL") for fact in tagged(earlier, "count"))
    place(total, not (sold and "cost to " in said))
    container = re.search(r"\bthe (\w+) (?:is|was) worth", said)
    place(total, not container or not (is_a(container[1], "PACK") and is_a(container[1], "PLACE")))
    dated = any(fact.forms("when") for fact in tagged(earlier, "count"))
    for form in total.forms("who") + total.forms("at"):
        *describing, noun = form.words("w") or [""]
        if not is_a(noun, "EVENT") or is_a(noun, "GENERAL_SETTING") or {noun, *describing} <= told:
            continue
        rivals = {word for word in deep_words(earlier, "w") if is_a(word, "EVENT")} - {noun}
        rivals = {word for word in rivals if not is_a(word, "GENERAL_SETTING")}
        admits = any(kind.is_person or kind.head == "ticket" for kind in kinds.all)
        apart = (
            is_a(noun, "SIDELINE")
            or noun == "auction"
            or (noun == "sale" and describing not in ([], ["ticket"]))
        )
        place(total, noun in told or noun == "sale" or not rivals)
        place(total, not dated or noun not in SERIES)
        place(total, not (admits and apart) or noun in told - {"sale"})


def _facet(word: str) -> str:
    return listed(word).get("FACET", "")


def _check_halves(facts: list[Form], kinds: Catalogue) -> None:
    """Unless the text lists or prices its kinds, they must be of a sort that shares out a total."""
    if (
        kinds.priced
        or tagged(facts, "part", "value")
        or any(fact.forms("item")[1:] for fact in facts if fact.tag != "ask")
    ):
        return
    facets = {frozenset(map(_facet, kind.spelled[:-1] or kind.spelled)) - {""} for kind in kinds.all}
    require(len(facets) == 1, "the kinds may overlap, or leave some things out")
    heads = {kind.head for kind in kinds.all}
    totalled = any(len(kinds.meant(fact)) > 1 for fact in tagged(facts, "count"))
    require(not totalled or all(len(pair & heads) != 1 for pair in HALVES), "the kinds may not be everyone")
