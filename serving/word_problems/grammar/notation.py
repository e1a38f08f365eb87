"""Compiles the rule files in rules/ into one small automaton for each phrase type.

    Phrase: alternative | alternative     an indented line is a further alternative
    word  CLASS  one/of/these  Phrase     a word, a word class, a choice of those, another phrase
    [optional]  (a | b)  x*  x+
    key:x                                 keep x's meaning as a feature
    key=value  @tag                       add a fixed feature; @tag is short for is=tag
    !CLASS                                the next word is not of this class
    use name                              take in another rule file

Words that no key keeps leave no trace, so parses that differ only in such words are one parse.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TypeAlias

from serving.word_problems.grammar.tokens import Token

RULES = Path(__file__).parent / "rules"
PHRASE = re.compile(r"[A-Z][a-z]\w*")
SPECIAL = {"OPEN": "(", "CLOSE": ")", "SLASH": "/", "COLON": ":"}
Fixed: TypeAlias = tuple[tuple[str, str], ...]


@dataclass(eq=False, slots=True)
class State:
    """Reads one of `symbols`, or a `phrase`, or else nothing, and then goes to any of `following`."""

    following: list["State"] = field(default_factory=list)
    symbols: tuple[str, ...] = ()
    phrase: str = ""
    key: str = ""
    fixed: Fixed = ()
    barred: str = ""
    moves: dict[frozenset[str], "Moves"] = field(default_factory=dict)  # by the next token's symbols
    exits: "list[Exit] | None" = None


END = State()
Moves: TypeAlias = tuple[tuple[Fixed, State], ...]
# A step, with the symbols that can start it (None for any), and those that bar the way to it.
Exit: TypeAlias = tuple[tuple[Fixed, State], frozenset[str] | None, tuple[str, ...]]


@cache
def _rules(name: str) -> dict[str, list[str]]:
    rules: dict[str, list[str]] = {}
    phrase = ""
    for line in (RULES / f"{name}.rules").read_text(encoding="utf-8").splitlines():
        if line.startswith("use "):
            for used, bodies in _rules(line.split()[1]).items():
                rules[used] = list(dict.fromkeys([*rules.get(used, []), *bodies]))
        elif line.strip() and not line.lstrip().startswith("#"):
            if not line.startswith(" "):
                phrase, _, line = line.partition(":")
            rules.setdefault(phrase, []).extend([line] if line.strip() else [])
    return rules


class Grammar:
    def __init__(self, name: str) -> None:
        self.rules = _rules(name)
        self.starts: dict[str, State] = {}
        self._openings: dict[str, tuple[frozenset[str], bool]] = {}
        self._move_sets: dict[Moves, Moves] = {}
        self._symbol_sets: dict[frozenset[str], frozenset[str]] = {}
        text = " ".join(body for bodies in self.rules.values() for body in bodies)
        self.symbols = frozenset(SPECIAL.get(word, word) for word in re.findall(r"[^\s\[\]()|*+/:!]+", text))

    def start(self, phrase: str) -> State:
        if phrase not in self.starts:
            items = re.findall(r"[\[\]()|*+]|[^\s\[\]()|*+]+", " | ".join(self.rules[phrase]))
            entry, leave = self._choice(items[::-1])
            leave.following.append(END)
            self.starts[phrase] = entry
        return self.starts[phrase]

    def moves(self, state: State, symbols: frozenset[str]) -> Moves:
        """The steps after `state` that can go on at a token, each with the features added on the way."""
        if state.exits is None:
            state.exits = [((fixed, step), self._first(step), bars) for fixed, step, bars in _steps(state)]
        disjoint = symbols.isdisjoint
        found = tuple(
            [
                move
                for move, first, bars in state.exits
                if (first is None or not disjoint(first)) and (not bars or disjoint(bars))
            ]
        )
        # Most tokens allow the same few moves. Sharing them leaves the garbage collector less to walk.
        found = state.moves[symbols] = self._move_sets.setdefault(found, found)
        return found

    def symbols_of(self, token: Token) -> frozenset[str]:
        """Equal sets are one object, which makes them quick to look up."""
        symbols = self.symbols.intersection(token.meanings)
        return self._symbol_sets.setdefault(symbols, symbols)

    def _first(self, step: State) -> frozenset[str] | None:
        opening, empty = self._opening(step.phrase) if step.phrase else (frozenset(step.symbols), step is END)
        return None if empty else opening

    def _opening(self, phrase: str) -> tuple[frozenset[str], bool]:
        """The symbols that can start a phrase, and whether it can be empty."""
        if phrase not in self._openings:
            symbols: set[str] = set()
            reached = [self.start(phrase)]
            for state in reached:
                for _, step, _ in _steps(state):
                    opening, empty = (
                        self._opening(step.phrase) if step.phrase else (step.symbols, step is END)
                    )
                    symbols.update(opening)
                    if empty and step not in reached:
                        reached.append(step)
            self._openings[phrase] = frozenset(symbols), END in reached
        return self._openings[phrase]

    def _choice(self, items: list[str]) -> tuple[State, State]:
        entry, leave = State(), State()
        last = entry
        while items and (item := items.pop()) not in ")]":
            if item == "|":
                last.following.append(leave)
                last = entry
            else:
                first, end = self._item(item, items)
                last.following.append(first)
                last = end
        last.following.append(leave)
        return entry, leave

    def _item(self, item: str, items: list[str]) -> tuple[State, State]:
        first, last = self._choice(items) if item in "([" else (_leaf(item),) * 2
        repeat = items.pop() if items and items[-1] in "*+" else ""
        if not repeat and item != "[":
            return first, last
        entry, leave = State([first]), State()
        last.following.extend([leave, first] if repeat else [leave])
        if repeat != "+":
            entry.following.append(leave)
        return entry, leave


def _leaf(item: str) -> State:
    if item.startswith("@") or "=" in item:
        key, _, value = item.replace("@", "is=").partition("=")
        return State(fixed=((key, value),))
    if item.startswith("!"):
        return State(barred=item[1:])
    key, _, name = item.rpartition(":")
    if PHRASE.fullmatch(name):
        return State(phrase=name, key=key)
    return State(symbols=tuple(SPECIAL.get(word, word) for word in name.split("/")), key=key)


def _steps(
    state: State, fixed: Fixed = (), bars: tuple[str, ...] = ()
) -> Iterator[tuple[Fixed, State, tuple[str, ...]]]:
    for step in state.following:
        if step.symbols or step.phrase or step is END:
            yield fixed, step, bars
        else:
            yield from _steps(step, fixed + step.fixed, (*bars, step.barred) if step.barred else bars)


@cache
def grammar(name: str) -> Grammar:
    return Grammar(name)
