"""Two workers at unknown hourly rates, and the one bill that their hours came to."""

from serving.word_problems.grammar.arithmetic import Arithmetic
from serving.word_problems.grammar.context import check_one_tense
from serving.word_problems.grammar.draft import Draft, Sum, total
from serving.word_problems.grammar.forms import Form, deep_words, only, place, require, tagged
from serving.word_problems.grammar.lexicon import stem
from serving.word_problems.grammar.quantities import common_unit, number
from serving.word_problems.setup import Setup


def interpret(facts: list[Form]) -> Setup:
    stints = tagged(facts, "stint")
    workers = [tuple(stint.form("who").words("w")) for stint in stints]
    require(len(set(workers)) == len(workers) == 2, "it does not give the hours of two workers")
    require(len(set(map(stem, deep_words(facts, "role")))) < 2, "it speaks of different workers")
    require(not tagged(facts[1:], "scene"), "a sentence without numbers may tell of a later event")
    require(common_unit(deep_words(facts, "unit") + deep_words(facts, "in")) == "dollar", "it gives no pay")
    require("cent" not in deep_words(facts, "unit") + deep_words(facts, "in"), "it mixes units")
    bill = only(tagged(facts, "bill"), "it does not give one bill")
    check_one_tense([*stints, bill])
    draft = Draft()
    role = deep_words([stint.form("who") for stint in stints], "role")[:1]
    labels = {worker: " ".join(("hourly rate of", *worker, *role)) for worker in workers}
    rates = {worker: draft.unknown(label, "dollar per hour", "amount") for worker, label in labels.items()}

    def worker_in(form: Form) -> tuple[str, ...]:
        worker = tuple(form.words("w"))
        require(worker in rates, f"cannot tell who '{' '.join(worker)}' is")
        return worker

    def rate(form: Form) -> Sum:
        return total(rates.values()) if form.tag == "rates" else rates[worker_in(form)]

    arithmetic = Arithmetic(draft, rate, "dollar")
    pay = total(rates[worker] * number(stint) for worker, stint in zip(workers, stints, strict=True))
    draft.equate(pay, arithmetic.value(bill.form("r")), bill.word("said"))
    for fact in tagged(facts, "eq"):
        # "Ann earned $5 more than Bob" compares their pay, not their rates.
        place(fact, not fact.word("wages") or deep_words([fact], "hourly"))
        arithmetic.state(fact)
    for fact in tagged(facts, "ask"):
        everyone = sorted(workers) if set(workers) == {("first",), ("second",)} else workers
        for worker in [worker_in(fact.form("x"))] if fact.form("x") else everyone:
            draft.ask(rates[worker], labels[worker], "dollar per hour")
    return draft.finish("two_purchases")
