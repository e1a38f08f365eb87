"""How much is in each account, from the sum invested and the simple interest."""

from dataclasses import dataclass
from fractions import Fraction

from serving.word_problems.grammar.arithmetic import Arithmetic
from serving.word_problems.grammar.context import check_context, split_opening
from serving.word_problems.grammar.draft import Draft, Sum, known, total
from serving.word_problems.grammar.forms import Form, deep_forms, deep_words, only, place, require, tagged
from serving.word_problems.grammar.lexicon import is_a, stem
from serving.word_problems.grammar.quantities import measured, money_unit, number, written
from serving.word_problems.setup import Setup


@dataclass(eq=False)
class _Account:
    rate: Form
    name: tuple[str, ...]


def interpret(facts: list[Form]) -> Setup:
    return _Interest(split_opening(facts)[1]).setup()


def _name(mention: Form) -> tuple[str, ...]:
    return tuple(stem(word) for word in mention.words("w") + mention.words("noun"))


class _Interest:
    def __init__(self, facts: list[Form]) -> None:
        self.facts = facts
        self.draft = Draft()
        self.accounts: list[_Account] = []
        stated = [fact for fact in facts if fact.tag != "ask"]
        for fact in stated if deep_forms(stated, "rate") else facts:
            for mention in self._mentions(fact):
                self._declare(mention)
        require(len(self.accounts) in (2, 3), "it does not give the rates of two or three accounts")
        require(
            set(deep_words(facts, "count")) <= {str(len(self.accounts))}, "it counts the accounts in two ways"
        )
        self.unit = money_unit(deep_forms(facts, "q") + deep_forms(facts, "gap"))
        self.amounts = {
            account: self.draft.unknown(self._label(account), self.unit, "amount")
            for account in self.accounts
        }
        spans = [measured(self.draft, span, "year") for span in deep_forms(facts, "span")]
        self.years = only(spans or [Fraction(1)], "it speaks of different lengths of time")
        require(self.years == 1 or not deep_words(facts, "yearly"), "it speaks of different lengths of time")

    @staticmethod
    def _label(account: _Account) -> str:
        return f"amount at {written(account.rate)}"

    @staticmethod
    def _mentions(fact: Form) -> list[Form]:
        """In "the first account pays 5%" the name and the rate are one mention."""
        if fact.tag == "account":
            return [Form(feature for part in fact.forms("a") for feature in part)]
        return fact.forms("a") + fact.forms("b")

    def _declare(self, mention: Form) -> None:
        rate = mention.form("rate")
        if rate and not any(account.rate == rate for account in self.accounts):
            require(mention.word("pick") in ("", str(len(self.accounts))), "cannot tell the accounts apart")
            self.accounts.append(_Account(rate, _name(mention)))

    def _account(self, mention: Form) -> _Account:
        if rate := mention.form("rate"):
            return only((one for one in self.accounts if one.rate == rate), f"nothing is at {written(rate)}")
        if mention.word("pick"):
            return self.accounts[int(mention.word("pick"))]
        named = (account for account in self.accounts if set(_name(mention)) <= set(account.name))
        return only(named, f"cannot tell which account '{' '.join(_name(mention))}' is")

    def _earned(self, account: _Account) -> Sum:
        return self.amounts[account] * (number(account.rate) / 100 * self.years)

    def setup(self) -> Setup:
        owned = [
            fact
            for fact in self.facts
            if not any(is_a(w, "ACCOUNT") for w in fact.form("who").words("w")[-1:])
        ]
        require(len(owned) == len(self.facts), "cannot tell an account from its owner")
        check_context([fact for fact in self.facts if fact.tag != "ask"], tagged(self.facts, "ask"))
        owing = {verb == "borrow" for verb in deep_words(self.facts, "deal")}
        owing |= {verb == "pay" for verb in deep_words(self.facts, "gain")}
        require(len(owing) < 2, "it mixes what is invested with what is owed")
        whole = tagged(self.facts, "principal") or not tagged(self.facts, "holds")
        require(whole or not deep_words(self.facts, "rest"), "cannot tell what 'the rest' is the rest of")
        for tag in ("principal", "earned"):
            require(len(tagged(self.facts, tag)) < 2, "it gives two totals of one sort")
        previous: list[_Account] = []
        for fact in self.facts:
            mentioned = [self._account(mention) for mention in self._mentions(fact)]
            self._state(fact, mentioned, previous)
            previous = mentioned
        return self.draft.finish("simple_interest")

    def _state(self, fact: Form, accounts: list[_Account], previous: list[_Account]) -> None:
        said = fact.word("said")
        stated = known(measured(self.draft, fact.form("q"), self.unit)) if fact.form("q") else Sum()
        arithmetic = Arithmetic(self.draft, lambda _: Sum(), self.unit)
        if fact.tag == "principal":
            all_of_it = fact is self.facts[0] and deep_words(self.facts, "rest")
            require(
                all_of_it or not fact.word("windfall"), f"cannot tell whether all of this is invested: {said}"
            )
            self.draft.equate(total(self.amounts.values()), stated, said)
        elif fact.tag == "earned":
            place(fact, fact is not self.facts[0] or not fact.form("who"))
            self.draft.equate(total(map(self._earned, self.accounts)), stated, said)
        elif fact.tag == "holds":
            self.draft.equate(self.amounts[accounts[0]], stated, said)
        elif fact.tag in ("more", "outearns"):
            pair = accounts + previous if len(accounts) == 1 else accounts or self.accounts
            require(len(set(pair)) == len(pair) == 2, f"cannot tell what is compared in: {said}")
            first, second = (self.amounts[one] if fact.tag == "more" else self._earned(one) for one in pair)
            self.draft.equate(first, arithmetic.compared(fact, second), said)
        elif fact.word("more"):
            gap = self.amounts[accounts[0]] - self.amounts[accounts[1]]
            self.draft.ask_excess(gap, said, self.unit)
        elif fact.tag == "ask":
            for account in accounts or self.accounts:
                if fact.word("earned"):
                    self.draft.ask(self._earned(account), f"interest at {written(account.rate)}", self.unit)
                else:
                    self.draft.ask(self.amounts[account], self._label(account), self.unit)
