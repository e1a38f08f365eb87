"""Checks that the charges, the bill and the question are for the same goods and the same deed."""

import re

from serving.word_problems.grammar.forms import Form, deep_forms, deep_words, place, tagged
from serving.word_problems.grammar.lexicon import is_a, is_plural, listed, stem, units
from serving.word_problems.grammar.quantities import scale_of
from serving.word_problems.grammar.topics.mentions import QUESTIONS, rate_unit, stems, unit_key

VERB_CLASSES = ("USE", "SUPPLIES", "TASK")
BALANCE_WORDS = ("have", "take", "weigh", "amount", "amounts", "totals")
SOLD = re.compile(r"\b(?:sells?|sold|selling) (?:[a-z-]+ ){0,2}?([a-z-]+) (?:for|at)\b")
SHOWN = stems("movie film video show episode dvd rental download channel song")


def _verb(word: str) -> str:
    return next((listed(word)[name] for name in VERB_CLASSES if is_a(word, name)), word)


def _told(facts: list[Form], apart_from: Form) -> str:
    return " ".join(one.word("said") for one in facts if one.word("said") != apart_from.word("said")).lower()


def _is_any(word: str, *classes: str) -> bool:
    return any(is_a(word, name) for name in classes)


def check_purposes(facts: list[Form], opening: list[Form]) -> None:
    tariffs = tagged(facts, "tariff")
    _check_aims(facts, opening)
    _check_employers(tariffs)
    for bill in tagged(facts, "bill"):
        _check_whole_bill(bill, tariffs, _told(opening + facts, bill))
    for question in tagged(facts, "usage"):
        _check_use(question, tariffs, _told(opening + facts, question))
    for question in tagged(facts, "even") if deep_words(tariffs, "saving") else []:
        _check_balances(question, tariffs)
    for question in tagged(facts, "breakeven"):
        _check_venture(question, facts, opening)


def _flat_aims(tariffs: list[Form]) -> set[str]:
    """What the fees that are paid once are for, where that is not the whole job."""
    flat = [charge for charge in deep_forms(tariffs, "c") if not rate_unit(charge)]
    words = deep_words(flat, "aim") + deep_words(flat, "w")
    sellers = set(deep_words(deep_forms(tariffs, "who"), "w"))
    return {stem(word) for word in set(words) - sellers if not _is_any(word, "ANY_JOB", "HIRED")}


def _check_aims(facts: list[Form], opening: list[Form]) -> None:
    """A fee for guests, or a rate for roaming, is not one that every use pays."""
    tariffs = tagged(facts, "tariff")
    charges = deep_forms(tariffs, "c")
    rates = set(map(rate_unit, charges)) - {""}
    timed = [charge for charge in charges if rate_unit(charge) in ("hour", "minute")]
    others = [fact for fact in opening + facts if fact.tag != "tariff"]
    named = [word for key in ("w", "aim", "did", "done", "job", "task") for word in deep_words(others, key)]
    roots = {word[:4] for word in named + deep_words(deep_forms(tariffs, "who"), "w")}
    for fact in tariffs:
        for charge in fact.forms("c"):
            for aim in charge.words("aim"):
                if not rate_unit(charge):
                    place(fact, not is_a(aim, "PERSON") or stem(aim) == "member" or aim[:4] in roots)
                    by_use = _is_any(aim, "JOB", "EVENT") and not is_a(aim, "PRICED_PART")
                    place(fact, not (by_use and rates <= {"week", "month", "year"}))
                elif charge in timed:
                    shared = len(timed) > 1 and all(aim in one.words("aim") for one in timed)
                    place(fact, shared or aim[:4] in roots or _is_any(aim, "ANY_USE", "ANY_JOB", "HIRED"))


def _check_employers(tariffs: list[Form]) -> None:
    """Beside a plan under which someone is paid, only an employer or a job can be what pays."""
    if {"earn", "make", "receive", "get"}.isdisjoint(deep_words(tariffs, "verb")):
        return
    for fact in tariffs:
        for head in fact.form("who").words("w")[-1:] if fact.word("verb") == "pay" else []:
            label = head in ("first", "second") or len(head) == 1 or head.title() in fact.word("said")
            place(fact, label or _is_any(head, "OFFER", "JOB", "PLACE", "BUSINESS", "FIRM"))


def _check_whole_bill(bill: Form, tariffs: list[Form], story: str) -> None:
    """ "Her shipping" and "her roses" are each only one part of a bill."""
    names = deep_words(bill.forms("about"), "w") + bill.words("w")[-1:]
    # After "$9 for a pizza and $1 for each topping", "his pizza" has its toppings on it.
    based = any(re.search(rf"\bfor an? (\w+ ){{0,2}}{re.escape(name)}\b", story) for name in names)
    extras = set() if based and not bill.forms("about") else _flat_aims(tariffs)
    sellers = set(deep_words(deep_forms(tariffs, "who"), "w"))
    terms = stems(" ".join(fact.word("said") for fact in tariffs))
    pers = set(map(rate_unit, deep_forms(tariffs, "c")))
    if not pers <= {"", *units()}:  # where goods are charged for, a delivery is not the whole job
        names += [job for job in bill.words("job") if is_a(job, "PRICED_PART")]
    for name in [] if " and " in bill.word("said") and len(bill.words("w")) > 1 else names:
        part = is_a(name, "PRICED_PART") and stem(name) in terms and not is_a(name, "ANY_JOB")
        place(bill, name in sellers or not (part or stem(name) in extras))
        place(bill, unit_key(name) not in pers or bill.form("who") or bill.word("billed"))
    if any(scale_of(per).startswith("length") for per in pers):
        for job in bill.words("job"):
            place(bill, _is_any(job, "ANY_JOB", "HAUL") or job[:4] in story)


def _check_use(question: Form, tariffs: list[Form], story: str) -> None:
    """What is counted or timed is the deed that the rate is for."""
    deeds = set(map(_verb, question.words("did") + question.words("done")))
    rates = [charge for charge in deep_forms(tariffs, "c") if rate_unit(charge)]
    paid_for = set(map(_verb, deep_words(rates, "did") + deep_words(rates, "done")))
    pers = set(map(rate_unit, rates))
    elsewhere = _flat_aims(tariffs) - set(map(stem, deep_words(rates, "aim"))) - paid_for
    if pers & {"hour", "minute"}:
        place(question, elsewhere.isdisjoint(map(stem, [*deeds, *question.words("aim")])))
        place(question, "park" not in deeds or re.search(r"park|garage|\blot\b|meter|valet", story))
    if pers <= {*units(), "sale"}:
        return
    place(question, deeds.isdisjoint(("watch", "stream")) or pers & SHOWN or re.search("watch|stream", story))
    if {"earn", "make", "receive", "get", "pay"} & set(deep_words(tariffs, "verb")):
        earns = re.search("earn|salary|commission|wage|bonus", story + question.word("said"))
        for deed in deeds - paid_for if earns else ():
            general = deed in ("sell", "make", "work", "complete", "do", "have", "get")
            place(question, not paid_for and (general or deed[:4] in story))


def _check_balances(question: Form, tariffs: list[Form]) -> None:
    """Two savers agree in what they have, and not in what they have spent or earned."""
    said = question.word("said").lower()
    asked = re.split(r"\b(?:how|when|what)\b", said, maxsplit=1)[-1]
    names = set(map(stem, deep_words(deep_forms(tariffs, "who"), "w")))
    for word in re.findall("[a-z]+", asked):
        acts = _is_any(word, *VERB_CLASSES, "DONE", "COST") or word.startswith(("earn", "pay"))
        place(question, not acts or _verb(word) in BALANCE_WORDS or stem(word) in names)


def _check_venture(question: Form, facts: list[Form], opening: list[Form]) -> None:
    """The seller bears the costs, and breaks even by selling what is made."""
    stated = " ".join(fact.word("said") for fact in opening + facts if fact.tag not in QUESTIONS).lower()
    sells = re.search(r"\b(sell|sold|retail|wholesale)", stated)
    story = _told(opening + facts, question)
    for deed in map(_verb, question.words("deed")):
        told = deed[:4] in story or deed in map(_verb, re.findall("[a-z]+", story))
        place(question, told or is_a(deed, "VENDS") or (not sells and is_a(deed, "SUPPLIES")))
    actors = set(map(stem, deep_words(deep_forms(opening + facts, "who"), "w")))
    made = [word for word in deep_words(opening, "w") if is_plural(word)]
    for fact in facts:
        for bearer in deep_words([fact], "bearer"):
            firm = _is_any(bearer, "PLACE", "BUSINESS", "FIRM", "BODY", "PRODUCER")
            opens = fact.word("said") == (opening + facts)[0].word("said")
            place(fact, not is_a(bearer, "BUYER") and (firm or opens or stem(bearer) in actors))
        if fact.tag == "takings" and made and "make" in deep_words(opening, "verb"):
            known = stems(f"{_told(opening + facts, fact)} them it one each product item")
            known |= set(map(stem, deep_words([fact], "per")))
            place(fact, all(stem(noun) in known for noun in SOLD.findall(fact.word("said").lower())))
