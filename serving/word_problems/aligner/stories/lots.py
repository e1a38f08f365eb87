"""Lots: the things that each have one strength, price or rate, and the words by which they are known."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import pairwise

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.forms import Form
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.lexicon import ORDINALS
from serving.word_problems.aligner.names import Thing, names_in, stems
from serving.word_problems.aligner.stories.passage import NAME, Passage
from serving.word_problems.aligner.tokens import Token, require

_RANKS = {"cheaper": 0, "weaker": 0, "lower": 0, "dearer": -1, "stronger": -1, "higher": -1}


@dataclass(eq=False)
class Lot:
    level: Fraction
    mentions: list[Token]
    words: set[str] = field(default_factory=set)
    form: Form = field(default_factory=Form)


def _figure(level: Token, ledger: Ledger) -> Token:
    """The level without what it is per."""
    own = re.match(r"[^/]+?(?= ?/| (?:per|a|an|each|for) |$)", ledger.text[level.start : level.end])
    return replace(level, end=level.start + own.end()) if own else level


def lots_of(levels: Iterable[Token]) -> list[Lot]:
    lots: dict[Fraction, Lot] = {}
    for token in levels:
        lots.setdefault(token.value, Lot(token.value, [])).mentions.append(token)
    return list(lots.values())


class Lots:
    """`link` is a pattern for one word between a name and its level, and `trail` for a name after the level."""

    def __init__(self, passage: Passage, lots: Sequence[Lot], link: str, trail: str) -> None:
        self.passage = passage
        self.all = list(lots)
        self._link, self._trail = link, trail
        self._owners = {token: lot for lot in lots for token in lot.mentions}
        # In "$5 higher", a rank compares and names nothing.
        self._comparing = {
            hit.tokens[-1] for hit in passage.whole.find_all("(@q|@be) (@more|@less|weaker|stronger)")
        }
        self._name()
        self._names = {
            word: lot
            for lot in lots
            for word in lot.words.difference(*(other.words for other in lots if other is not lot))
        }
        ranked = sorted(lots, key=lambda lot: lot.level)
        told = set().union(*(lot.words for lot in lots))
        if len(lots) == 2:
            misranked = [
                word for word in ("lower", "higher") if self._names.get(word) is ranked[~_RANKS[word]]
            ]
            require(not misranked, "the higher level is the lower")
            self._names |= {word: ranked[rank] for word, rank in _RANKS.items() if word not in told}
        self.all.sort(key=self._first_mention)
        if told.isdisjoint(ORDINALS[:3]):
            self._names |= dict(zip(ORDINALS, self.all, strict=False))
        elif len(lots) == 2 and len(known := [word for word in ORDINALS[:2] if word in self._names]) == 1:
            other = next(lot for lot in lots if lot is not self._names[known[0]])
            self._names["second" if known == ["first"] else "first"] = other
        if all(word in self._names for word in ORDINALS[: len(lots)]) and passage.whole.find("the first"):
            by_ordinal = [self._names[word] for word in ORDINALS[: len(lots)]]
            self.all = by_ordinal if len(set(by_ordinal)) == len(lots) else self.all

    def name_of(self, level: Token) -> set[str]:
        lead = self.passage.before(level).find(f"<name: {NAME}+> <link: ({self._link})*> $")
        trail = self.passage.after(level).find(f"^ {self._trail}")
        words = stems(trail["name"]) if trail else set()
        if lead and (
            place := self.passage.before(lead["name"][0]).find(
                f"<name: {NAME}+> @kindword? (of|for|in @det) $"
            )
        ):
            words |= stems(place["name"].tagged("role"))
        if lead and not self._is_holder(lead["name"], lead["link"]):
            words |= stems(lead["name"])
        return words

    def _is_holder(self, name: Span, link: Span) -> bool:
        """Whether the name is that of who has the lot, or the end of another lot's description."""
        if link.find("^ (~charge|~pay)"):
            return bool(
                link.find("^ ~pay")
                and name[-1].among("person", "capital")
                and len(name) == 1
                and "holding" not in name[0]
            )
        if link.find("^ at") and self.passage.before(name[0]).find("(to|from|with) @det? $"):
            return False
        has_it = link.find("^ (@have|@sell) (a|an|$)") and not name.tagged("generic", "role")
        return "person" in name[-1] or bool(has_it)

    def _name(self) -> None:
        listed = set()
        for hit in self.passage.whole.find_all("<a: @q> (@label|@unit|per|each)* ,? and (at|for)? <b: @q>"):
            first, second = hit["a"][0], hit["b"][0]
            if first in self._owners and second in self._owners and self._name_in_order(first, second):
                listed |= {first, second}
        named = {token: set() if token in listed else self.name_of(token) for token in self._owners}
        for lot in self.all:
            lot.words |= named[lot.mentions[0]]
        told = set().union(*(lot.words for lot in self.all))
        general = stems(self.passage.whole.tagged("vague", "solute", "role", "earning", "holding"))
        for token, lot in self._owners.items():
            if not named[token] <= told | general | stems(self.passage.whole.before(lot.mentions[0])):
                raise self.passage.ledger.refusal(
                    self.passage.clause_of(token), "this is not worded as before"
                )
            lot.words |= named[token]
        # In "one juice is 10% and another is 40%", both are juices.
        solutes = stems(self.passage.whole.tagged("solute"))
        for earlier, later in pairwise(self.all):
            if later.words - solutes == {"second"}:
                own = stems(
                    hit.tokens[0] for hit in self.passage.whole.find_all("!(@vague) @label &(@vague)")
                )
                later.words |= (
                    earlier.words - {"first"} - (set() if "first" in earlier.words else own - solutes)
                )

    def _name_in_order(self, first: Token, second: Token) -> bool:
        """Reads "tea and coffee cost $2 and $5". Levels in a list with no such names have none of their own."""
        passage = self.passage
        if passage.after(first).find("^ @label") and "percent" not in first:
            return False
        pair = f"<a: {NAME}+> and (in|of)? @det? <b: {NAME}+> ,? ({self._link})+ $"
        names = passage.before(first).find(pair)
        if names and not passage.before(names["a"][0]).find("@q (of|for)? $"):
            self._owners[first].words |= stems(names["a"])
            self._owners[second].words |= stems(names["b"])
        elif passage.after(first).find("^ @label"):
            return False
        else:
            shared = self.name_of(first) | self.name_of(second)
            self._owners[first].words |= shared
            self._owners[second].words |= shared
        passage.claim("respectively", passage.sentence_of(first))
        return True

    def _first_mention(self, lot: Lot) -> int:
        named = (
            token.start
            for token in self.passage.whole
            if self._names.get(token.stem) is lot and "label" in token and not token.among("vague", "solute")
        )
        return min(next(named, lot.mentions[0].start), lot.mentions[0].start)

    def in_answer_order(self) -> list[Lot]:
        """All the lots, for a question about each."""
        first = self.all[0]
        opening = self.passage.whole.before(first.mentions[0])
        for hit in opening.find_all("<a: @label+> ,? and (in|into)? @det? <b: @label+>"):
            # After "a gold fund and a bond fund", the bond fund is second even if the gold fund stays unnamed.
            earlier, later = stems(hit["a"]), stems(hit["b"])
            is_second = first.words & (later - earlier) and not first.words & (earlier - later)
            require(not is_second, "it is unclear which is mentioned first")
        return list(self.all)

    def lot_of(self, token: Token) -> Lot | None:
        if token in self._owners:
            return self._owners[token]
        is_name = (
            token.among("label", "role")
            and not token.among("solute")
            and ("earning" not in token or bool(self.passage.after(token).find("^ @holding")))
            and token not in self._comparing
        )
        return self._names.get(token.stem) if is_name else None

    def mentioned(self, tokens: Sequence[Token]) -> list[Lot]:
        """The lots that these words name. A word for any lot, such as "account", names none."""
        return list(
            dict.fromkeys(lot for token in tokens if "vague" not in token and (lot := self.lot_of(token)))
        )

    def other_than(self, lot: Lot) -> Lot:
        require(len(self.all) == 2, "it is unclear which of the others is meant")
        return self.all[self.all[0] is lot]

    def declare(self, lot: Lot, unit: str, *, is_invested: bool = False) -> Form:
        """The unknown amount of a lot, with its figure and the name that the figure opens."""
        ledger, level = self.passage.ledger, lot.mentions[0]
        tail = self.passage.after(level).find("^ <name: (!(@earning|@holding) @label)+>")
        phrase = [level, *tail["name"]] if tail and not level.per else [_figure(level, ledger)]
        names = (name for sentence in self.passage.sentences for name in names_in(sentence))
        name = next(
            (name.without("@role") for name in names if self.mentioned(name.tagged("label")) == [lot]), None
        )
        if is_invested:
            label = f"amount invested at {ledger.quote(phrase[:1])}"
        elif "money" in level:
            label = f"amount {f'of {ledger.wording(name)} ' if name else ''}at {ledger.quote([level])}"
        else:
            noun = ledger.wording(name) if name else "mixture"
            is_whole = "implied" in level or phrase[-1].among("vague", "carrier")
            label = f"amount of {ledger.quote(phrase)}" + ("" if is_whole else f" {noun}")
        return ledger.unknown(label, unit, "amount", phrase)

    def things(self, apart: set[str]) -> tuple[list[Thing], set[str]]:
        """The lots with only the words that tell them apart, and their other words. Those `apart` tell nothing."""
        apart = apart | stems(self.passage.whole.tagged("vague", "solute", "earning"))
        own = [{word for word, its in self._names.items() if its is lot} - apart for lot in self.all]
        things = [Thing(words, lot.mentions, lot.form) for words, lot in zip(own, self.all, strict=True)]
        return things, apart.union(*(lot.words for lot in self.all)).difference(*own)

    def claim_mentions(self) -> None:
        passage = self.passage
        passage.ledger.claim(
            [*self._owners, *(token for token in passage.whole.tagged("role") if self.lot_of(token))]
        )
        count = f"@n{len(self.all)}"
        passage.claim(
            f"<it: {count}> (@adjective|@label|simple|interest)* (@kindword|@generic|@vessel) !(of @det? @q)"
            f"|(the|these|those) <it: {count}> !(@label|@q)|(to|from|between) <it: {count}> @label* @person"
            f"|<it: one> (@generic|@kindword|of which|{self._link})"
        )
        words = set().union(*(lot.words for lot in self.all))
        for hit in passage.whole.find_all(f"<it: {count}|one> @adjective* <noun: @label+> !(of)"):
            passage.ledger.claim(hit["it"] if hit["noun"][-1].stem in words else ())
