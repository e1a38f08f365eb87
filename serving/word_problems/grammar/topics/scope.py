"""Checks that a counting problem's totals and its question are about the same things, and about all of them."""

from serving.word_problems.grammar.context import (
    GENDERS,
    check_context,
    check_one_person,
    gender,
    opening_words,
    setting_words,
)
from serving.word_problems.grammar.forms import Form, deep_forms, deep_words, place, require, tagged
from serving.word_problems.grammar.lexicon import groups, is_a, is_plural, listed, stem
from serving.word_problems.grammar.things import ANYTHING, ENTRY, Kind, keys
from serving.word_problems.grammar.topics.catalogue import Catalogue, items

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
    subjects = fact.forms("who")
    if len(subjects) == 2 and subjects[1].word("pronoun") in GENDERS:  # "when Tim opened it, he found"
        place(fact, gender(subjects[0].words("w")) in ("", GENDERS[subjects[1].word("pronoun")]))
        fact = Form(feature for feature in fact if feature != ("who", subjects[1]))
    who = fact.form("who")
    if who.words("w") and kinds.are_all(who):
        fact = Form(feature for feature in fact if feature[0] != "who")
    named = Form(feature for feature in fact if feature[0] != "who") if _is_body(who) else fact
    place(
        fact, not (setting_words(named) | keys(deep_words(fact.forms("span"), "w"))) & kinds.telling_words()
    )
    places = [kind.words for kind in kinds.all if is_a(kind.head, "PLACE") and not kind.is_person]
    require(keys(who.words("w")) not in places, "the owner is not one of the kinds")
    place(fact, all(1800 < int(year) < 2100 for year in deep_words([fact], "year")))
    return fact


def _is_body(who: Form) -> bool:
    """The student council is not the students."""
    return any(is_a(word, "BODY") or word == "staff" for word in who.words("w")[-1:])


def _check_opening(opening: list[Form], facts: list[Form], kinds: Catalogue) -> None:
    """It may not name a kind, which would fix their order, nor a further thing that a total could count."""
    counted = {
        stem(word) for fact in tagged(facts, "count") for item in items(fact) for word in item.words("w")[-1:]
    }
    props = [
        Form(part for part in fact if part[0] != "who" or not _is_body(fact.form("who"))) for fact in opening
    ]
    require(
        not keys(opening_words(props)) & kinds.telling_words(),
        "the opening may name one of the kinds",
    )
    for fact in opening:
        actors = [Kind([word], "") for word in fact.form("who").words("w")[-1:]]
        require(
            not any(
                actor.falls_under("animal") and not actor.is_person and not is_a(actor.head, "KEEPER")
                for actor in actors
            ),
            "the opening may name a further kind",
        )
        for prop in fact.forms("object") + fact.forms("aside"):
            spelled = prop.words("w")
            site = is_a(spelled[-1], "PLACE") or is_a(spelled[-1], "EVENT")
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
        nouns = keys(deep_words(items(fact), "w"))
        place(fact, nouns != {"seat"} or not people)
        place(fact, nouns != {"head"} or fact.word("verb") == "be" or is_a(fact.word("verb"), "HAVE"))
    for fact in tagged(facts, "kinds"):
        place(fact, fact.word("joined") != "or" or fact.word("whole") or fact.word("verb") != "have")
    told = set().union(*(setting_words(fact) for fact in facts if fact.tag != "ask"))
    came = any(is_a(fact.word("verb"), "COME") for fact in facts if fact.tag != "ask")
    for fact in tagged(facts, "ask") if people and not came else []:
        place(fact, not (setting_words(fact) - told) & {"audience", "crowd"})


def _check_division(facts: list[Form], kinds: Catalogue) -> None:
    """Where only a comparison names the kinds, they must be known to make up the total between them."""
    lists = any(fact.forms("item")[1:] for fact in facts if fact.tag != "ask")
    if kinds.priced or lists or tagged(facts, "part", "value"):
        return
    facets = {frozenset(listed(word).get("FACET", "") for word in kind.spelled[:-1]) for kind in kinds.all}
    heads = {kind.head for kind in kinds.all}
    require(len(facets) == 1 and (len(heads) == 1 or facets == {frozenset()}), "the kinds may overlap")
    for fact in (fact for fact in tagged(facts, "count") if len(kinds.meant(fact)) > 1):
        vast = any(is_a(word, "VAST") for word in setting_words(fact))
        if len(heads) > 1 and (vast or any(kind.is_person for kind in kinds.all)):
            nouns = keys(deep_words(items(fact), "w"))
            sorts = ["anyone", "staff"] if nouns & STAFF else ["anyone"] if vast else groups("divisions")
            divisions = [keys(one.split("+")) for sort in sorts for one in groups("divisions")[sort]]
            require(heads in divisions, "the kinds may not be all that there are", fact)


def _check_prices(opening: list[Form], facts: list[Form], kinds: Catalogue) -> None:
    """A price is for one thing, and holds where, when and for whom the things were counted."""
    stated = tagged(facts, "count", "value", "compare", "eq", "even")
    for rate in tagged(facts, "rate"):
        earlier = opening + facts[: facts.index(rate)]
        told = set(deep_words(earlier, "w"))
        place(
            rate,
            not rate.word("sum")
            and not any(is_a(word, "PACK") for word in deep_words(rate.forms("at"), "w")),
        )
        if any(fact in stated for fact in earlier):
            place(rate, told.issuperset(deep_words(rate.forms("at") + rate.forms("when"), "w")))
        # A seller's prices hold for any customer. Anyone else's rates are their own.
        if rate.form("who") and not is_a(rate.word("verb"), "BUY"):
            offered = is_a(rate.word("verb"), "SELL") or rate.word("verb") == "charge"
            own = [fact for fact in facts if not (offered and _is_a_customers(fact))]
            check_one_person(
                [Form((("who", fact.form("who")),)) for fact in own if fact.tag != "ask" or not offered]
            )
            same = [fact for fact in stated if fact not in own and fact.form("who").words("w")]
            place(rate, all(fact.form("who") != rate.form("who") for fact in same))
    if any(kind.is_person and kind.head in ENTRY for kind in kinds.all):
        goods = [kind for kind in kinds.all if kind.is_person and not is_a(kind.spelled[-1], "PERSON")]
        alike = len({len(kind.spelled) for kind in goods}) == 1 and all(kind.head in ENTRY for kind in goods)
        require(alike, "one price may be of something else")


def _is_a_customers(fact: Form) -> bool:
    return any(is_a(fact.word("verb"), name) for name in ("BUY", "PAY", "COME", "ACQUIRE"))


def _check_room(facts: list[Form], kinds: Catalogue) -> None:
    for fact in tagged(facts, "count") if "money" in kinds.priced else []:
        nouns = keys(deep_words(items(fact)[:1], "w"))
        room = nouns == {"seat"} or (nouns == {"room"} and fact.word("verb") in ("have", "be"))
        capacity = {"holds", "seats", "accommodates", "capacity", "hold", "seat", "accommodate"}
        said = set(fact.word("said").lower().split())
        room = room or (nouns == {"person"} and is_a(fact.word("verb"), "HAVE") and bool(said & capacity))
        room = room and not is_a(fact.word("verb"), "SELL") and not is_a(fact.word("verb"), "BUY")
        require(not room or tagged(facts, "full"), "it does not say that every seat is taken")


def _check_settings(opening: list[Form], facts: list[Form]) -> None:
    stated = tagged(facts, "count", "value", "compare", "even", "eq")
    questions = tagged(facts, "ask")
    _check_circumstances(facts, stated)
    scenes = tagged(facts, "scene", "kinds")
    if any(is_a(fact.word("verb"), "SELL") for fact in stated):  # then the prices must be this seller's
        scenes += [fact for fact in tagged(facts, "rate") if is_a(fact.word("verb"), "SELL")]
    start = min(map(facts.index, stated), default=len(facts))
    stated += [fact for fact in scenes if facts.index(fact) > start]
    scenes = [fact for fact in scenes if fact not in stated]
    check_context(
        sorted(stated, key=facts.index),
        questions,
        scenes,
        opening + tagged(facts, "rate", "part"),
    )


def _check_circumstances(facts: list[Form], stated: list[Form]) -> None:
    """A phrase such as "for charity" can frame the whole problem. Said only later, it picks out a part."""
    start = min(map(facts.index, stated), default=0)
    framing = set(deep_forms(facts[: start + 1], "span"))
    for fact in stated + tagged(facts, "ask"):
        place(fact, set(fact.forms("span")) <= framing)
