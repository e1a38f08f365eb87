"""Checks that a counting problem's totals and its question are about the same things, and about all of them."""

from serving.word_problems.grammar.checks import place, require
from serving.word_problems.grammar.context import check_context, check_one_person, setting_words
from serving.word_problems.grammar.forms import Form, deep_forms, deep_words, tagged
from serving.word_problems.grammar.lexicon import groups, is_a, is_plural, stem
from serving.word_problems.grammar.things import ANYTHING, ENTRY, Kind, keys
from serving.word_problems.grammar.topics.catalogue import Catalogue, dimension, items

STAFF = keys(["employees", "workers", "staff"])


def check_scope(opening: list[Form], facts: list[Form], kinds: Catalogue) -> None:
    _check_opening(opening, facts, kinds)
    _check_whole(facts, kinds)
    _check_division(facts, kinds)
    _check_room(facts, kinds)
    _check_prices(opening, facts, kinds)
    _check_settings(opening, facts)


def placed(fact: Form, kinds: Catalogue) -> Form:
    """In "the animals have 58 legs" the subject is no owner. No setting may single out a kind."""
    who = fact.form("who")
    if who.nouns and kinds.are_all(Form((("w", who.head),))):
        place(fact, kinds.are_all(who))
        fact = Form(feature for feature in fact if feature[0] != "who")
    named = Form(feature for feature in fact if feature[0] != "who") if _is_body(who) else fact
    singling = keys(deep_words(fact.forms("span") + fact.forms("when")) + fact.words("filled"))
    place(fact, not (setting_words(named) | singling) & kinds.telling_words())
    places = [kind.words for kind in kinds.all if is_a(kind.head, "PLACE") and not kind.is_person]
    require(keys(who.nouns) not in places, "the owner is not one of the kinds")
    place(fact, all(1800 < int(year) < 2100 for year in fact.deep("year")))
    return fact


def _is_body(who: Form) -> bool:
    """The student council is not the students."""
    return any(is_a(word, "BODY") or word == "staff" for word in who.nouns[-1:])


def _check_opening(opening: list[Form], facts: list[Form], kinds: Catalogue) -> None:
    """It may not name a kind, which would fix their order, nor a further thing that a total could count."""
    counted = {
        stem(word) for fact in tagged(facts, "count") for item in items(fact) for word in item.nouns[-1:]
    }
    props = [
        Form(part for part in fact if part[0] != "who" or not _is_body(fact.form("who"))) for fact in opening
    ]
    require(not keys(deep_words(props)) & kinds.telling_words(), "the opening may name one of the kinds")
    for fact in opening:
        actor = Kind(fact.actor[-1:], "")
        place(fact, not fact.actor or not actor.falls_under("animal"))
        for prop in fact.forms("object") + fact.forms("aside"):
            spelled = prop.nouns
            site = is_a(spelled[-1], "PLACE", "EVENT")
            countable = (not site or prop in fact.forms("object")) and any(
                Kind(spelled, "").falls_under(noun) for noun in (counted - ANYTHING) | {"animal", "coin"}
            )
            stock = prop in fact.forms("object") and (is_plural(spelled[-1]) or not prop.word("det"))
            stock = stock and spelled != ["money"] and not is_a(spelled[-1], "EVENT")
            require(
                not (countable or stock)
                or kinds.are_all(prop)
                or all(keys(spelled) <= kind.words for kind in kinds.all),
                "this may be a further kind",
                prop,
            )


def _check_whole(facts: list[Form], kinds: Catalogue) -> None:
    """The kinds must be all that the totals take in."""
    heads = {kind.head for kind in kinds.all}
    if heads <= keys(["men", "women", "boys", "girls"]) and len(heads) == 2:
        require(heads in (keys(["men", "women"]), keys(["boys", "girls"])), "the kinds may not be everyone")
    people = all(kind.is_person for kind in kinds.all) and not kinds.priced
    for fact in tagged(facts, "count"):
        nouns = keys(deep_words(items(fact)))
        place(fact, nouns != {"seat"} or not people)
        place(fact, nouns != {"head"} or fact.word("verb") == "be" or fact.does("HAVE"))
    contents = {tuple(item.nouns) for item in deep_forms(facts, "item") if item.word("pack")}
    require(len(contents) < 2 or any(kind.pack for kind in kinds.all), "it counts packs of different things")
    require(
        not (tagged(facts, "rate") and deep_words(facts, "staff")), "this may not be what the prices are for"
    )
    for fact in tagged(facts, "kinds"):
        place(fact, fact.word("joined") != "or" or fact.word("whole") or fact.word("verb") != "have")


def _exclude_each_other(kinds: Catalogue) -> bool:
    telling = [kind.words & kinds.telling_words() for kind in kinds.all]
    lists = [keys(one.split("+")) for words in groups("alternatives").values() for one in words]
    return all(len(words) == 1 for words in telling) and any(set().union(*telling) <= one for one in lists)


def _check_division(facts: list[Form], kinds: Catalogue) -> None:
    """Where only a comparison names the kinds, they must be known to make up the total between them."""
    named = any(fact.forms("item")[1:] for fact in facts if fact.tag != "ask")
    if kinds.priced or named or tagged(facts, "part", "value"):
        return
    heads = {kind.head for kind in kinds.all}
    people = len(heads) > 1 and all(len(kind.words) == 1 and kind.is_person for kind in kinds.all)
    added = [
        fact for fact in tagged(facts, "count", "ask") if len(kinds.meant(fact)) > 1 and not fact.word("gap")
    ]
    require(
        _exclude_each_other(kinds) or not added or (people and tagged(added, "count")),
        "one thing may be of two of these kinds",
    )
    for fact in tagged(added, "count"):
        vast = any(is_a(word, "VAST") for word in deep_words(fact.forms("who") + fact.forms("at")))
        if len(heads) > 1 and (vast or any(kind.is_person for kind in kinds.all)):
            nouns = keys(deep_words(items(fact)))
            sorts = ["anyone", "staff"] if nouns & STAFF else ["anyone"] if vast else groups("divisions")
            divisions = [keys(one.split("+")) for sort in sorts for one in groups("divisions")[sort]]
            require(heads in divisions, "the kinds may not be all that there are", fact)


def _check_prices(opening: list[Form], facts: list[Form], kinds: Catalogue) -> None:
    """A price is for one thing, and holds where, when and for whom the things were counted."""
    stated = tagged(facts, "count", "value", "compare", "eq")
    for rate in tagged(facts, "rate"):
        earlier = opening + facts[: facts.index(rate)]
        told = set(deep_words(earlier))
        place(
            rate,
            not rate.word("sum") and not any(is_a(word, "PACK") for word in deep_words(rate.forms("at"))),
        )
        if any(fact in stated for fact in earlier):
            place(rate, told.issuperset(deep_words(rate.forms("at") + rate.forms("when"))))
        place(rate, not rate.word("held") or dimension(rate.form("q")) != "money")
        _check_parties(rate, stated, tagged(facts, "ask"))
    sellers = {fact.form("who").head for fact in stated if fact.does("SELL")}
    for question in tagged(facts, "ask"):  # what was sold says nothing of the seller's stock or staff
        place(
            question,
            "now" not in question.words("tenses") or sellers.isdisjoint(deep_words(question.forms("at"))),
        )
    if any(kind.is_person and kind.head in ENTRY for kind in kinds.all):
        goods = [kind for kind in kinds.all if kind.is_person and not is_a(kind.spelled[-1], "PERSON")]
        alike = len({len(kind.spelled) for kind in goods}) == 1 and all(kind.head in ENTRY for kind in goods)
        require(alike, "one price may be of something else")


def _check_parties(rate: Form, stated: list[Form], questions: list[Form]) -> None:
    """A seller's prices hold for any customer who is no shop. Anyone else's rates are their own."""
    buyers = [fact.form("who") for fact in stated if fact.does("BUY")]
    resold = any(is_a(word, "BUSINESS", "FIRM") for word in deep_words(buyers))
    place(rate, not (resold and (rate.does("SELL", "BILLS") or rate.word("sold"))))
    for question in questions:
        asker = question.actor
        place(question, not (buyers and question.does("BUY")) or set(asker) <= set(deep_words(buyers)))
    if rate.form("who") and not rate.does("BUY"):
        _check_owner(rate, stated, questions, buyers)


def _check_owner(rate: Form, stated: list[Form], questions: list[Form], buyers: list[Form]) -> None:
    owner, offered = rate.form("who"), rate.does("SELL", "BILLS")
    for supplier in (part for part in deep_forms(stated, "span") if part.word("w") == "from"):
        place(rate, set(supplier.nouns[1:]) <= set(owner.nouns))
    buyers = buyers if any(buyer.nouns for buyer in buyers) or is_a(owner.head, "PLACE") else []
    paying = [fact for fact in stated if offered and fact.does("BUY", "PAY", "COME", "ACQUIRE")]
    payers = [fact.form("who") for fact in paying if buyers or not fact.form("who").word("pronoun")]
    customers = [
        fact
        for fact in stated
        if fact.form("who") in payers or (buyers and offered and fact.form("who").word("pronoun"))
    ]
    place(rate, all(fact.form("who") != owner for fact in customers))
    own = [fact for fact in (rate, *stated, *([] if offered else questions)) if fact not in customers]
    place(rate, not (offered and any(fact.does("BUY") for fact in own)))
    check_one_person(sorted(own, key=lambda fact: -len(fact.actor)))
    for fact in tagged(own, "value"):  # whoever earns the rates does not spend the total
        place(fact, not fact.does("TAKE" if rate.does("PAY") else "PAY"))


def _check_room(facts: list[Form], kinds: Catalogue) -> None:
    for fact in tagged(facts, "count") if "money" in kinds.priced else []:
        nouns = keys(deep_words(items(fact)[:1], "w"))
        room = nouns == {"seat"} or (nouns == {"room"} and fact.word("verb") in ("have", "be"))
        capacity = {"holds", "seats", "accommodates", "capacity", "hold", "seat", "accommodate"}
        said = set(fact.said.lower().split())
        room = room or (nouns == {"person"} and fact.does("HAVE") and bool(said & capacity))
        room = room and not fact.does("SELL", "BUY")
        require(not room or tagged(facts, "full"), "it does not say that every seat is taken")


def _check_settings(opening: list[Form], facts: list[Form]) -> None:
    stated = tagged(facts, "count", "value", "compare", "eq")
    questions = tagged(facts, "ask")
    # A phrase such as "for charity" can frame the whole problem. Said only later, it picks out a part.
    start = min(map(facts.index, stated), default=len(facts))
    for fact in stated + questions:
        place(fact, set(fact.forms("span")) <= set(deep_forms(facts[: start + 1], "span")))
    scenes = tagged(facts, "scene", "kinds")
    if any(fact.does("SELL") for fact in stated):  # then the prices must be this seller's
        scenes += [fact for fact in tagged(facts, "rate") if fact.does("SELL")]
    stated += [fact for fact in scenes if facts.index(fact) > start]
    scenes = [fact for fact in scenes if fact not in stated]
    check_context(sorted(stated, key=facts.index), questions, scenes, opening + tagged(facts, "rate", "part"))
