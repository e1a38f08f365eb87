"""How much is in each account, from the sum invested and the simple interest."""

import re
from dataclasses import dataclass, field
from fractions import Fraction

from serving.word_problems.grammar.arithmetic import Arithmetic, factor
from serving.word_problems.grammar.context import check_context, split_opening
from serving.word_problems.grammar.draft import Draft, Sum, known, total
from serving.word_problems.grammar.forms import Form, deep_forms, deep_words, only, place, require, tagged
from serving.word_problems.grammar.lexicon import is_a, members, stem
from serving.word_problems.grammar.quantities import measured, money_unit, number, written
from serving.word_problems.grammar.topics.yields import find_rates
from serving.word_problems.setup import Setup

ANY_ACCOUNT = frozenset(map(stem, ("account", "investment")))
KINDS = frozenset(map(stem, members("ACCOUNT")))
BETWEEN_RATES = "(%|percent).*(years|months?|weeks|days).*(%|percent)"
REPAID = r"\b(they|both) (paid|pay|returned|gave)"
THAT_GOAL = "(that|this) (amount|much|income)$"
AMOUNT_FROM = r"(?i)\b(how (much|many)|amounts?)( (?!(if|to|so|when|and)\b)\w+)* from\b"
GAINS = r"\b(earn|income|yield|dividend|profit)"
UNCLEAR = "cannot tell the accounts apart"


@dataclass(eq=False)
class _Account:
    rate: Form = field(default_factory=Form)
    loses: bool = False
    name: set[str] = field(default_factory=set)

    @property
    def share(self) -> Fraction:
        return number(self.rate) / (-100 if self.loses else 100)


def interpret(facts: list[Form]) -> Setup:
    facts = split_opening(facts)[1]
    for fact in tagged(facts, "principal"):  # "How should $900 be divided?" asks for every part
        facts = [*facts, Form((("is", "ask"), ("said", fact.word("said"))))] if fact.word("asks") else facts
    for fact in [] if tagged(facts, "principal") else tagged(facts, "earned"):
        if fact.form("again"):  # "earns $900 on her $12,000 savings"
            facts = [
                Form((("is", "principal"), ("q", fact.form("again")), ("said", fact.word("said")))),
                *facts,
            ]
    return find_rates(facts) if tagged(facts, "stake", "relative", "rates") else _Interest(facts).setup()


def _name(mention: Form) -> set[str]:
    return {stem(word) for word in mention.words("w") + mention.words("noun")}


def _is_kind(name: set[str]) -> bool:
    return len(name) == 1 and name <= KINDS


def _is_the_client(fact: Form, first: Form) -> bool:
    """An adviser's client owns the money that the adviser invests."""
    return fact.form("who").words("w") == ["client"] and "client" in first.word("said")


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
            room = not rates or (len(rates) == 1 and bool(tagged(facts, "holds")))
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
            loses = bool(mention.word("loss"))
            require(not account.rate or (account.rate == rate and loses <= account.loses), UNCLEAR)
            account.rate, account.loses = rate, loses or account.loses
        name = _name(mention) - ANY_ACCOUNT
        rivals = [other for other in self.all if other is not account and name and name <= other.name]
        require(not (rivals and account.name) or name <= account.name, UNCLEAR)
        require(may_be_new or name <= account.name or not account.name, UNCLEAR)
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
        if size := mention.word("size"):
            require(size != "middle" and len(self.all) == 2 and all(one.rate for one in self.all), UNCLEAR)
            return sorted(self.all, key=lambda account: account.share)[size == "larger"]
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
        named = [one for one in self.all if name and name <= one.name and not (rate and one.rate)]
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
            account: self.draft.unknown(self._label(account), self.unit, "amount")
            for account in self.accounts
        }
        self.invested = total(self.amounts.values())
        spans = [measured(self.draft, span, "year") for span in deep_forms(facts, "span")]
        self.years = only(spans or [Fraction(1)], "it speaks of different lengths of time")
        one_year = deep_words(facts, "yearly") or deep_forms(facts, "overall")
        require(self.years == 1 or not one_year, "it speaks of different lengths of time")

    @staticmethod
    def _label(account: _Account) -> str:
        return f"amount at {written(account.rate)}"

    def _earned(self, account: _Account) -> Sum:
        return self.amounts[account] * (account.share * self.years)

    def _principal(self) -> Sum:
        stated = [measured(self.draft, fact.form("q"), self.unit) for fact in tagged(self.facts, "principal")]
        return known(stated[0]) if stated else self.invested

    def _check(self) -> None:
        facts = self.facts
        # "A pension fund has ..." may open the story.
        holders = [
            fact for fact in facts if fact.word("said") != facts[0].word("said") or fact.tag == "earned"
        ]
        owners = [word for fact in holders for word in fact.form("who").words("w")[-1:]]
        lenders = {"bank", "company", "union", "business", "institution"}
        require(
            not any(is_a(word, "ACCOUNT") for word in set(owners) - lenders)
            and not any(stem(word) in account.name for word in owners for account in self.accounts),
            "cannot tell an account from its owner",
        )
        acting = [fact for fact in facts if not _is_the_client(fact, facts[0])]
        named = {fact.word("said") for fact in tagged(facts, "ask") if fact.form("who").words("w")}
        # A pronoun in a question that has just named the investor can mean nobody else.
        acting = [
            fact
            for fact in acting
            if not (fact.word("said") in named and fact.tag == "ask" and fact.form("who").word("pronoun"))
        ]
        check_context([fact for fact in acting if fact.tag != "ask"], tagged(acting, "ask"))
        if deep_words(facts, "halved"):
            halves = [factor(fact.form("k")) for fact in tagged(facts, "fraction")]
            require(
                halves == [Fraction(1, 2)] and "other half" in " ".join(deep_words(facts, "said")), UNCLEAR
            )
        owing = {verb == "borrow" for verb in deep_words(facts, "deal") if verb != "put"}
        owing = owing or {False for _ in deep_words(facts, "deal")}
        for fact in facts:
            was_paid = re.search(r"\b(is|are|was|were) paid", fact.word("said"))
            owing |= {verb == "pay" and not was_paid for verb in fact.words("gain")}
        invests = {"invest", "deposit", "put", "place"} & set(deep_words(facts, "deal")) and owing == {False}
        require(not (invests and deep_words(facts, "cost")), "a charge on an investment is no gain")
        require(len(owing) < 2, "it mixes what is invested with what is owed")
        story = " ".join(fact.word("said") for fact in facts).lower()
        require(True not in owing or not re.search(GAINS, story), "what is borrowed earns nothing")
        for fact in [] if True in owing else tagged(facts, "ask"):  # what is from an account is its interest
            place(fact, fact.word("earned") or not re.search(AMOUNT_FROM, fact.word("said")))
        whole = tagged(facts, "principal") or not tagged(facts, "holds")
        require(whole or not deep_words(facts, "rest"), "cannot tell what 'the rest' is the rest of")
        for tag in ("principal", "earned"):
            require(len(tagged(facts, tag)) < 2, "it gives two totals of one sort")
        overall = deep_forms(tagged(facts, "principal", "earned", "grown"), "span")
        if not deep_forms(tagged(facts, "earned", "grown"), "span"):
            overall = [] if any(re.search(BETWEEN_RATES, fact.word("said")) for fact in facts) else overall
        require(self.years == 1 or overall, "the time may hold for only one account")
        for fact in tagged(facts, "ask") if tagged(facts, "grown") else []:
            place(fact, re.search("invest|deposit|put|place", fact.word("said").split(",")[-1]))
        grown = deep_words(facts, "owns") and not deep_words(facts, "having")
        require(not grown, "what someone has may include the interest")
        for again in deep_forms(facts, "again"):
            require(known(measured(self.draft, again, self.unit)) == self._principal(), "it gives two sums")
        for fact in facts:  # "from the stocks and the bonds" must name every account
            meant = [
                only((one for one in self.accounts if _name(each) <= one.name | ANY_ACCOUNT), UNCLEAR)
                for each in fact.forms("each")
            ]
            place(fact, not meant or set(meant) == set(self.accounts))
        for fact in facts:  # "the funds" is not everything beside a fund and a bond
            for noun in set() if fact.word("count") else set(map(stem, fact.words("whole"))):
                having = {noun in account.name for account in self.accounts}
                place(fact, len(having) == 1 or noun in map(stem, deep_words(facts, "kind")))

    def setup(self) -> Setup:
        self._check()
        previous: list[_Account] = []
        for fact, mentioned in zip(self.facts, self.mentioned, strict=True):
            if fact.tag == "ask":
                self._ask(fact, mentioned)
            elif fact.tag in ("more", "outearns"):
                self._compare(fact, mentioned, previous)
            else:
                self._state(fact, mentioned)
            previous = mentioned
        return self.draft.finish("simple_interest")

    def _state(self, fact: Form, accounts: list[_Account]) -> None:
        said = fact.word("said")
        stated = known(measured(self.draft, fact.form("q"), self.unit)) if fact.form("q") else Sum()
        if fact.tag == "principal":
            earlier = self.facts[: self.facts.index(fact)]
            place(fact, not tagged(earlier, "holds"))
            place(fact, deep_words(self.facts, "rest") or not re.search(r"\bpart\b.* and some\b", said))
            all_of_it = all(one.tag == "scene" for one in earlier) and deep_words(self.facts, "rest")
            require(
                all_of_it or not fact.word("windfall"), f"cannot tell whether all of this is invested: {said}"
            )
            self.draft.equate(self.invested, stated, said)
        elif fact.tag == "earned":
            place(
                fact,
                fact is not self.facts[0]
                or not fact.form("who")
                or fact.word("interest")
                or fact.word("whole")
                or fact.word("further")
                or re.search(THAT_GOAL, self.facts[-1].word("said")),
            )
            # "Additional income" may leave out what a stated sum already earns.
            sought = re.search(r"\b(need|want)", said) and not tagged(self.facts, "holds")
            place(fact, sought or not fact.word("further"))
            place(fact, any(self.mentioned[: self.facts.index(fact)]) or not fact.word("late"))
            # ", for a total of $868" is interest only after rates that were paid, and beside a known whole.
            paid = re.search("paid|earned|yielded|returned", said) and tagged(self.facts, "principal")
            place(fact, paid or not fact.word("bare"))
            place(fact, fact.form("overall") or not fact.word("average"))
            repaid = {"lend", "loan"} & set(deep_words(self.facts, "deal")) and re.search(REPAID, said)
            place(fact, fact.word("interest") or not repaid)
            if fact.form("overall"):
                stated = self._principal() * factor(fact.form("overall"))
            self.draft.equate(total(map(self._earned, self.accounts)), stated, said)
        elif fact.tag == "grown":
            place(fact, fact.form("span") and not tagged(self.facts, "earned"))
            self.draft.equate(self.invested + total(map(self._earned, self.accounts)), stated, said)
        elif fact.tag == "swapped":
            place(fact, len(self.accounts) == 2 and tagged(self.facts[: self.facts.index(fact)], "earned"))
            pairs = zip(self.accounts, reversed(self.accounts), strict=True)
            swapped = total(self.amounts[one] * (other.share * self.years) for one, other in pairs)
            self.draft.equate(swapped, stated, said)
        elif fact.tag == "holds":
            self.draft.equate(self.amounts[accounts[0]], stated, said)
        elif fact.tag == "yields":
            self.draft.equate(self._earned(accounts[0]), stated, said)
        elif fact.tag == "fraction":
            place(fact, deep_words(self.facts, "rest"))
            self.draft.equate(self.amounts[accounts[0]], self._principal() * factor(fact.form("k")), said)

    def _compare(self, fact: Form, accounts: list[_Account], previous: list[_Account]) -> None:
        said = fact.word("said")
        if len(accounts) == 1:  # "and $500 more at 7%" looks back, or to the only other account
            others = [account for account in self.accounts if account is not accounts[0]]
            accounts = accounts + (others if len(others) == 1 else previous)
        pair = accounts or self.accounts
        require(len(set(pair)) == len(pair) == 2, f"cannot tell what is compared in: {said}")
        # After "$3,000 at 5%", "$500 more at 7%" may be a further sum rather than a larger one.
        further = fact.form("gap") and not fact.form("b") and tagged(self.facts, "holds")
        place(fact, not further)
        first, second = (self.amounts[one] if fact.tag == "more" else self._earned(one) for one in pair)
        self.draft.equate(
            first, Arithmetic(self.draft, lambda _: Sum(), self.unit).compared(fact, second), said
        )

    def _ask(self, fact: Form, accounts: list[_Account]) -> None:
        place(fact, not (accounts and re.search(THAT_GOAL, fact.word("said"))))
        if fact.word("echo"):  # "At 5%?" repeats a question
            place(fact, fact is not tagged(self.facts, "ask")[0])
        if accounts and not any(accounts[0] in some for some in self.mentioned[: self.facts.index(fact)]):
            # "How much must she invest at 6% to earn $90?" may leave out what she has at 4%.
            goal = " ".join(one.word("said") for one in tagged(self.facts, "earned")).lower()
            place(
                fact,
                not tagged(self.facts, "holds") or re.search("total|combined|overall|both|additional", goal),
            )
        if fact.word("extra"):
            place(fact, tagged(self.facts, "holds") and not tagged(self.facts, "principal", "more"))
            place(fact, sum(accounts[0] in mentioned for mentioned in self.mentioned) == 1)
        if fact.word("more"):
            gap = self.amounts[accounts[0]] - self.amounts[accounts[1]]
            self.draft.ask_excess(gap, fact.word("said"), self.unit)
        elif fact.word("whole") == "sum":
            place(fact, tagged(self.facts, "fraction") or "savings" not in fact.word("said"))
            self.draft.ask(self.invested, "total invested", self.unit)
        else:
            for account in accounts or self.accounts:
                if fact.word("earned"):
                    self.draft.ask(self._earned(account), f"interest at {written(account.rate)}", self.unit)
                else:
                    self.draft.ask(self.amounts[account], self._label(account), self.unit)
