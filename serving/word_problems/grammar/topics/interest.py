"""How much is in each account, from the sum invested and the simple interest."""

import re
from dataclasses import dataclass, field
from fractions import Fraction

from serving.word_problems.grammar.arithmetic import Arithmetic
from serving.word_problems.grammar.checks import only, place, require
from serving.word_problems.grammar.context import check_context, split_opening
from serving.word_problems.grammar.draft import Draft, Sum, known, total
from serving.word_problems.grammar.forms import Form, deep_forms, deep_words, tagged
from serving.word_problems.grammar.lexicon import is_a, members, stem
from serving.word_problems.grammar.quantities import measured, money_unit, number, written

ANY_ACCOUNT = frozenset(map(stem, ("account", "investment")))
KINDS = frozenset(map(stem, members("ACCOUNT")))
REPAID = r"\b(they|both) (paid|pay|returned|gave)"
AMOUNT_FROM = r"(?i)\b(how (much|many)|amounts?)( (?!(if|to|so|when|and)\b)\w+)* from\b"
GAINS = r"\b(earn|income|yield|dividend|profit)"
UNCLEAR = "cannot tell the accounts apart"


@dataclass(eq=False)
class _Account:
    rate: Form = field(default_factory=Form)
    loses: bool = False
    name: set[str] = field(default_factory=set)
    words: list[str] = field(default_factory=list)  # those of the mention that gives its rate

    @property
    def share(self) -> Fraction:
        return number(self.rate) / (-100 if self.loses else 100)


def interpret(facts: list[Form]) -> Draft:
    facts = split_opening(facts)[1]
    for fact in [] if tagged(facts, "principal") else tagged(facts, "earned"):
        if fact.form("again"):  # "earns $900 on her $12,000 savings"
            facts = [Form((("is", "principal"), ("q", fact.form("again")), ("said", fact.said))), *facts]
    return _Interest(facts).setup()


def _name(mention: Form) -> set[str]:
    return {stem(word) for word in mention.nouns + mention.words("noun")}


def _is_kind(name: set[str]) -> bool:
    return len(name) == 1 and name <= KINDS


def _mentions(fact: Form) -> list[Form]:
    """In "the first account pays 5%" the name and the rate are one mention."""
    if fact.tag == "account":
        loss = [("loss", word) for word in fact.words("loss")]
        return [Form((*loss, *(feature for part in fact.forms("a") for feature in part)))]
    return fact.forms("a") + fact.forms("b")


class _Accounts:
    """The accounts in the order of their first mention, and those that each fact speaks of."""

    def __init__(self, facts: list[Form]) -> None:
        self.all: list[_Account] = []
        self.of: list[list[_Account]] = []
        self._last: _Account | None = None
        self._other: _Account | None = None  # the one that was last called "the other"
        stated = [fact for fact in facts if fact.tag != "ask"]
        rates = set(deep_forms(stated, "rate"))
        count = 0  # how many accounts there are once "the rest" is placed
        for fact in facts:
            # A question names a new rate only where the facts leave room for one.
            room = not rates
            if fact.tag == "ask" and self.of and facts[len(self.of) - 1].tag != "ask":
                self._last = None
            for one in _mentions(fact) if fact.tag == "account" else []:  # "The bank charges 8%" adds a name
                rated = [account for account in self.all if account.rate in one.forms("rate")]
                place(fact, all(_name(one) - ANY_ACCOUNT <= account.name for account in rated))
                place(fact, not (rated and one.word("pick") == "other"))
            self.of.append([self._meet(one, fact.tag != "ask" or room) for one in _mentions(fact)])
            if fact.word("rest") and self.of[-1]:
                count = len(self.all)
        require(count in (0, len(self.all)), "it invests more after investing the rest")
        distinct = {account.rate for account in self.all if account.rate}
        require(
            len(distinct) == len(self.all) in (2, 3), "it does not give the rates of two or three accounts"
        )

    def _meet(self, mention: Form, may_be_new: bool) -> _Account:
        rate = only(mention.forms("rate") or [Form()], UNCLEAR)
        account = self._recalled(mention, rate)
        if account is None:
            require(may_be_new, "it asks about an account that it does not describe")
            account = _Account()
            self.all.append(account)
        if pick := only(mention.words("pick") or [""], UNCLEAR):
            require(not pick.isdigit() or int(pick) == self.all.index(account), UNCLEAR)
        if rate:
            require(
                not account.rate or (account.rate == rate and account.loses >= bool(mention.word("loss"))),
                UNCLEAR,
            )
            account.words = account.words or [*mention.nouns, *mention.words("noun"), *rate.figure()]
            account.rate, account.loses = rate, account.loses or bool(mention.word("loss"))
        name = _name(mention) - ANY_ACCOUNT
        rivals = [other for other in self.all if other is not account and name and name <= other.name]
        require(
            not account.name or name == account.name or (name < account.name and not rivals) or not name,
            UNCLEAR,
        )
        require(may_be_new or name <= account.name, UNCLEAR)
        if pick == "other" and not name and self._last and _is_kind(self._last.name):
            name = self._last.name  # "one bond ... and the other"
        account.name |= name
        self._last = account
        self._other = account if pick == "other" else self._other
        return account

    def _recalled(self, mention: Form, rate: Form) -> _Account | None:
        pick, name = mention.word("pick"), _name(mention) - ANY_ACCOUNT
        if same := [account for account in self.all if rate and account.rate == rate]:
            return same[0]
        if pick.isdigit():
            return self.all[int(pick)] if int(pick) < len(self.all) else None
        if pick == "one":
            require(all(rate and one.rate for one in self.all), UNCLEAR)
            return None
        if pick == "other" and self._other and not self._last:
            return self._other
        if pick == "other":
            require(self._last, UNCLEAR)
            others = [one for one in self.all if one is not self._last and not (rate and one.rate)]
            return only(others, UNCLEAR) if others else None
        named = [one for one in self.all if name and name == one.name and not (rate and one.rate)]
        require(rate or name, UNCLEAR)
        return only(named, UNCLEAR) if named else None


class _Interest:
    def __init__(self, facts: list[Form]) -> None:
        self.facts = facts
        self.draft = Draft()
        found = _Accounts(facts)
        self.accounts, self.mentioned = found.all, found.of
        require(
            set(deep_words(facts, "count")) <= {str(len(self.accounts))}, "it counts the accounts in two ways"
        )
        self.unit = money_unit(form for key in ("q", "gap", "again") for form in deep_forms(facts, key))
        self.amounts = {
            account: self.draft.unknown(self._label(account), self.unit, "amount", account.words)
            for account in self.accounts
        }
        self.invested = total(self.amounts.values())
        spans = [measured(self.draft, span, "year") for span in deep_forms(facts, "span")]
        self.years = only(spans or [Fraction(1)], "it speaks of different lengths of time")
        one_year = deep_words(facts, "yearly")
        require(self.years == 1 or not one_year, "it speaks of different lengths of time")

    def _label(self, account: _Account) -> str:
        verb = "borrowed" if "borrow" in deep_words(self.facts, "deal") else "invested"
        return f"amount {verb} at {written(account.rate)}"

    def _earned(self, account: _Account) -> Sum:
        return self.amounts[account] * (account.share * self.years)

    def _principal(self) -> Sum:
        stated = [measured(self.draft, fact.form("q"), self.unit) for fact in tagged(self.facts, "principal")]
        return known(stated[0]) if stated else self.invested

    def _check_owner(self) -> None:
        facts = self.facts
        # "A pension fund has ..." may open the story.
        for fact in (fact for fact in facts if fact.said != facts[0].said or fact.tag == "earned"):
            for word in fact.actor[-1:]:
                named = any(stem(word) in account.name for account in self.accounts)
                require(
                    not named and (is_a(word, "FIRM") or not is_a(word, "ACCOUNT")),
                    "cannot tell an account from its owner",
                    word,
                )
        named_in = {fact.said for fact in tagged(facts, "ask") if fact.actor}
        # A pronoun in a question that has just named the investor can mean nobody else.
        questions = [
            fact
            for fact in tagged(facts, "ask")
            if not (fact.said in named_in and fact.form("who").word("pronoun"))
        ]
        check_context([fact for fact in facts if fact.tag != "ask"], questions)

    def _check_direction(self) -> None:
        """All of the money is invested, or all of it is owed."""
        deals = deep_words(self.facts, "deal")
        owing = {verb == "borrow" for verb in deals if verb != "put"} or {False for _ in deals}
        for fact in self.facts:
            was_paid = re.search(r"\b(is|are|was|were) paid", fact.said)
            owing |= {verb == "pay" and not was_paid for verb in fact.words("gain")}
        invests = {"invest", "deposit", "put", "place"} & set(deals) and owing == {False}
        require(not (invests and deep_words(self.facts, "cost")), "a charge on an investment is no gain")
        require(len(owing) < 2, "it mixes what is invested with what is owed")
        story = " ".join(deep_words(self.facts, "said")).lower()
        require(True not in owing or not re.search(GAINS, story), "what is borrowed earns nothing")
        for fact in (
            [] if True in owing else tagged(self.facts, "ask")
        ):  # what is from an account is its interest
            place(fact, fact.word("earned") or not re.search(AMOUNT_FROM, fact.said))

    def _check_totals(self) -> None:
        facts = self.facts
        for tag in ("principal", "earned"):
            require(len(tagged(facts, tag)) < 2, "it gives two totals of one sort")
        require(
            self.years == 1 or deep_forms(tagged(facts, "earned"), "span"),
            "the time may hold for only one account",
        )
        require(
            deep_words(facts, "having") or not deep_words(facts, "owns"),
            "what someone has may include the interest",
        )
        for again in deep_forms(facts, "again"):
            require(known(measured(self.draft, again, self.unit)) == self._principal(), "it gives two sums")
        for fact in facts:  # "the funds" is not everything beside a fund and a bond
            for noun in set() if fact.word("count") else set(map(stem, fact.words("whole"))):
                having = {noun in account.name for account in self.accounts}
                place(fact, len(having) == 1 or noun in map(stem, deep_words(facts, "kind")))

    def setup(self) -> Draft:
        self._check_owner()
        self._check_direction()
        self._check_totals()
        self.draft.assume("simple_interest")
        if tagged(self.facts, "earned") and not (
            deep_forms(self.facts, "span") or deep_words(self.facts, "yearly")
        ):
            self.draft.assume("one_period")
        previous: list[_Account] = []
        for fact, mentioned in zip(self.facts, self.mentioned, strict=True):
            if fact.tag == "ask":
                self._ask(fact, mentioned)
            elif fact.tag in ("more", "outearns"):
                self._compare(fact, mentioned, previous)
            elif fact.tag == "principal":
                self._state_principal(fact)
            elif fact.tag == "earned":
                self._state_interest(fact)
            previous = mentioned
        return self.draft.finish("simple_interest")

    def _rates_said(self) -> list[str]:
        return [fact.said for fact in self.facts if fact.tag != "ask" and deep_forms([fact], "rate")]

    def _state_principal(self, fact: Form) -> None:
        said, rest = fact.said, deep_words(self.facts, "rest")
        place(fact, rest or not re.search(r"\bpart\b.* and some\b", said))
        all_of_it = rest and all(one.tag == "scene" for one in self.facts[: self.facts.index(fact)])
        require(all_of_it or not fact.word("windfall"), "cannot tell whether all of this is invested", fact)
        self.draft.equate(self.invested, self._principal(), said)

    def _state_interest(self, fact: Form) -> None:
        """What someone "earned" is interest only once there is an investment to earn it."""
        said, named = fact.said, fact.word("interest")
        place(fact, fact is not self.facts[0] or not fact.form("who") or named or fact.word("whole"))
        place(fact, any(self.mentioned[: self.facts.index(fact)]) or not fact.word("late"))
        place(
            fact,
            named or not ({"lend", "loan"} & set(deep_words(self.facts, "deal")) and re.search(REPAID, said)),
        )
        stated = known(measured(self.draft, fact.form("q"), self.unit))
        self.draft.equate(total(map(self._earned, self.accounts)), stated, said, *self._rates_said())

    def _compare(self, fact: Form, accounts: list[_Account], previous: list[_Account]) -> None:
        if len(accounts) == 1:  # "and $500 more at 7%" looks back, or to the only other account
            others = [account for account in self.accounts if account is not accounts[0]]
            accounts = accounts + (others if len(others) == 1 else previous)
        pair = accounts or self.accounts
        require(len(set(pair)) == len(pair) == 2, "cannot tell what is compared", fact)
        first, second = (self.amounts[one] if fact.tag == "more" else self._earned(one) for one in pair)
        compared = Arithmetic(self.draft, lambda _: Sum(), self.unit).compared(fact, second)
        self.draft.equate(first, compared, fact.said, *(self._rates_said() if fact.tag != "more" else []))

    def _ask(self, fact: Form, accounts: list[_Account]) -> None:
        said = fact.said
        if fact.word("echo"):  # "At 5%?" repeats a question
            place(fact, fact is not tagged(self.facts, "ask")[0])
        if fact.word("whole") == "sum":
            self.draft.ask(self.invested, "total invested", self.unit, said)
        else:
            for account in accounts or self.accounts:
                if fact.word("earned"):
                    self.draft.ask(
                        self._earned(account), f"interest at {written(account.rate)}", self.unit, said
                    )
                else:
                    self.draft.ask(self.amounts[account], self._label(account), self.unit, said)
