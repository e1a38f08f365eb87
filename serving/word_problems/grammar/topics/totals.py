"""Checks that a counting problem's total is of the very things, time and money that its other facts are about."""

from serving.word_problems.grammar.forms import Form, deep_words, place, require, tagged
from serving.word_problems.grammar.lexicon import groups, is_a, stem
from serving.word_problems.grammar.things import ENTRY, keys
from serving.word_problems.grammar.topics.catalogue import Catalogue, dimension
from serving.word_problems.grammar.topics.strays import BELONGING, heads_of, words_told

STAFF = keys(["employees", "workers", "staff"])
DWELLING = frozenset(("live", "lives", "lived"))
LABOUR = frozenset(("work", "wash", "mow", "clean", "repair", "serve", "perform", "walk", "paint"))


def check_totals(facts: list[Form], kinds: Catalogue) -> None:
    _check_shares(facts, kinds)
    _check_dates(facts)
    _check_newcomers(facts, kinds)
    if "money" in kinds.priced:
        _check_payer(facts)
        _check_attendance(facts, kinds)
        _check_tickets(facts, kinds)
    else:  # coins need not sell for their face value
        for fact in tagged(facts, "value"):
            sold = any(is_a(word, "SELL") or word == "brought" for word in words_told([fact]))
            place(fact, not sold or dimension(fact.form("q")) != "money")


def _check_shares(facts: list[Form], kinds: Catalogue) -> None:
    """Where only a comparison names the kinds, they must be able to make up everyone who is counted."""
    lists = any(fact.forms("item")[1:] for fact in facts if fact.tag != "ask")
    heads = {kind.head for kind in kinds.all}
    if kinds.priced or lists or tagged(facts, "part", "value") or len(heads) == 1:
        return
    for fact in tagged(facts, "count"):
        if kinds.counted_dimension(fact) or len(kinds.meant(fact)) == 1:
            continue
        nouns = keys(heads_of(fact, "item"))
        vast = any(is_a(site, "VAST") for site in heads_of(fact, "who", "at"))
        if not vast and not all(is_a(kind.spelled[-1], "PERSON") for kind in kinds.all if kind.spelled):
            continue
        sorts = ["anyone"]
        if nouns & STAFF:
            sorts.append("staff")
        elif not vast or nouns & keys(["students", "pupils", "children"]):
            sorts += ["staff", "gathering"]
        divisions = [keys(one.split("+")) for sort in sorts for one in groups("divisions")[sort]]
        require(heads in divisions, "the kinds may not be all that there are")


def _check_dates(facts: list[Form]) -> None:
    """Last year's total says nothing of how things compare now."""
    dates = [when for fact in tagged(facts, "count", "value") for when in fact.forms("when")]
    if {"last", "yesterday"}.isdisjoint(deep_words(dates, "w")):
        return
    asked = deep_words(tagged(facts, "ask"), "tenses")
    for fact in tagged(facts, "compare", "eq", "even"):
        present = "now" in asked and "back" not in fact.words("tenses")
        require(fact.forms("when") or not present, "it speaks of different times")


def _check_newcomers(facts: list[Form], kinds: Catalogue) -> None:
    """The new students are not all the students in the school."""
    if any("new" in kind.words for kind in kinds.all):
        return
    for fact in tagged(facts, "count", "value"):
        if "new" not in words_told([fact]) or not _says_new(fact):
            continue
        for other in tagged(facts, "count", "value", "compare", "eq", "even", "kinds", "ask"):
            compared = other.tag == "compare" and facts.index(other) < facts.index(fact)
            if "new" not in (deep_words([other], "w") if compared else words_told([other])):
                held = fact.word("verb") == "be" or is_a(fact.word("verb"), "HAVE")
                wider = facts.index(other) < facts.index(fact) or heads_of(other, "at", "who")
                place(fact, not (wider and (held or fact.tag == "value")))


def _says_new(fact: Form) -> bool:
    subject = fact.form("who").words("w")
    return "new" in deep_words(fact.forms("item"), "w") or (
        subject[:1] == ["new"] and f"new {subject[-1]}" in fact.word("said") and subject[-1].endswith("s")
    )


def _check_payer(facts: list[Form]) -> None:
    """Whoever earns the rates does not spend the total, and whoever pays them does not earn it."""
    counts = tagged(facts, "count")
    for total in tagged(facts, "value"):
        who, spends = total.form("who"), is_a(total.word("verb"), "PAY")
        if not who or not (spends or is_a(total.word("verb"), "TAKE")):
            continue
        place(total, not spends or not any(c.word("verb") in LABOUR and c.form("who") == who for c in counts))
        actors = {noun for fact in facts if fact.tag != "rate" for noun in heads_of(fact, "who")}
        bought = any(is_a(fact.word("verb"), "BUY") for fact in counts)
        for rate in tagged(facts, "rate"):
            setter = set(heads_of(rate, "who"))
            if not setter or not actors <= setter:
                continue
            said = words_told([rate])
            pays = any(is_a(word, "PAY") for word in said) and said.isdisjoint(("is", "was", "gets", "are"))
            earns = any(word.startswith(("earn", "charg")) for word in said)
            employs = rate.word("earner") or rate.form("q").word("per")
            place(total, not (earns and not bought) if spends else not pays or (employs and not actors))


def _check_attendance(facts: list[Form], kinds: Catalogue) -> None:
    """Those who live or work somewhere need not be those who paid to get in."""
    if all(kind.is_person for kind in kinds.all):
        admits = not ENTRY.isdisjoint(map(stem, words_told(tagged(facts, "rate"))))
        came = any(is_a(fact.word("verb"), "COME") for fact in facts)
        for fact in tagged(facts, "count", "ask") if admits or came else []:
            place(fact, words_told([fact]).isdisjoint(BELONGING if admits else DWELLING))


def _check_tickets(facts: list[Form], kinds: Catalogue) -> None:
    """Raffle tickets are not the concert tickets that have prices."""
    rates = tagged(facts, "rate")
    names = [kind.spelled for kind in kinds.all if kind.is_person]
    names += [about.words("w") for rate in rates for about in rate.forms("about")]
    if not any(_purposes(name) for name in names):
        return
    priced = words_told(rates) | {word for name in names for word in name}
    for fact in tagged(facts, "count"):
        for item in fact.forms("item"):
            place(fact, _purposes(item.words("w")) <= priced)


def _purposes(name: list[str]) -> set[str]:
    """What the tickets that a phrase names are for."""
    if not name or stem(name[-1]) not in ENTRY | {"pass"}:
        return set()
    return {word for word in name[:-1] if not any(is_a(word, c) for c in ("PERSON", "BLAND", "QUALITY"))}
