"""Compiles the rule files in rules/ into one small automaton for each phrase type, a state at a time.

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
from functools import cache
from pathlib import Path
from typing import TypeAlias

from serving.word_problems.grammar.tokens import OPEN_CLASSES, Sentence, Token

RULES = Path(__file__).parent / "rules"
PHRASE = re.compile(r"[A-Z][a-z]\w*")
SPECIAL = {"OPEN": "(", "CLOSE": ")", "SLASH": "/", "COLON": ":"}
MARKS = frozenset("[]()|")
REPEATS = ("*", "+")
Fixed: TypeAlias = tuple[tuple[str, str], ...]
# The features added on the way to an item, the item ("" at the end), and the classes that bar the way.
Way: TypeAlias = tuple[Fixed, str, tuple[str, ...]]


class Pattern:
    """A phrase's alternatives as one row of items, with its brackets paired."""

    def __init__(self, bodies: tuple[str, ...]) -> None:
        text = f"( {' | '.join(bodies)} )"
        for mark in (*MARKS, *REPEATS):
            text = text.replace(mark, f" {mark} ")
        self._items = (*text.split(), "")
        self._groups: dict[int, list[int]] = {}  # for each bracket or bar, all the marks of its group
        self._ways: dict[tuple[int, ...], list[tuple[Way, tuple[int, ...]]]] = {}
        unclosed: list[list[int]] = []
        for index, item in enumerate(self._items):
            if item in MARKS:
                if item in "([":
                    unclosed.append([])
                self._groups[index] = unclosed.pop() if item in ")]" else unclosed[-1]
                self._groups[index].append(index)

    def ways(self, places: tuple[int, ...]) -> list[tuple[Way, tuple[int, ...]]]:
        """What can follow the items at `places`, or come first if there are none.

        Alternatives that go on alike share one way, so their common start is parsed once.
        """
        if places not in self._ways:
            found: dict[Way, dict[int, None]] = {}
            for place in places:
                self._leave(place, place, (), (), found)
            if not places:
                self._enter(0, (), (), found)
            self._ways[places] = [(way, tuple(reached)) for way, reached in found.items()]
        return self._ways[places]

    def _enter(
        self, index: int, fixed: Fixed, bars: tuple[str, ...], found: dict[Way, dict[int, None]]
    ) -> None:
        item = self._items[index]
        marks = self._groups.get(index)
        if marks and index != marks[0]:
            self._leave(marks[0], marks[-1], fixed, bars, found)
        elif item[:1] == "@" or "=" in item:
            key, _, value = item.replace("@", "is=").partition("=")
            self._enter(index + 1, (*fixed, (key, value)), bars, found)
        elif item[:1] == "!":
            self._enter(index + 1, fixed, (*bars, item[1:]), found)
        else:
            if marks:
                for mark in marks[:-1]:
                    self._enter(mark + 1, fixed, bars, found)
            else:
                found.setdefault((fixed, item, bars), {})[index] = None
            after = (marks[-1] if marks else index) + 1
            if item and self._items[after] == "*":
                self._enter(after + 1, fixed, bars, found)
            elif item == "[":
                self._enter(after, fixed, bars, found)

    def _leave(
        self, first: int, last: int, fixed: Fixed, bars: tuple[str, ...], found: dict[Way, dict[int, None]]
    ) -> None:
        repeats = self._items[last + 1] in REPEATS
        self._enter(last + 1 + repeats, fixed, bars, found)
        if repeats:
            self._enter(first, fixed, bars, found)


class State:
    """Reads one of `symbols`, or a `phrase`, and is then at all of `places` in its pattern."""

    __slots__ = ("exits", "key", "listed", "moves", "pattern", "phrase", "places", "symbols")

    def __init__(self, pattern: Pattern, places: tuple[int, ...] = (), item: str = "") -> None:
        self.pattern, self.places = pattern, places
        self.key, self.phrase, self.symbols, self.listed = _leaf(item)
        self.moves: dict[frozenset[str], Moves] = {}  # by the next token's symbols
        self.exits: list[Exit] | None = None


Moves: TypeAlias = tuple[tuple[Fixed, State], ...]
# A way's bit, the symbols that can start it (None for any), and those that bar it.
Exit: TypeAlias = tuple[int, frozenset[str] | None, tuple[str, ...]]


@cache
def _leaf(item: str) -> tuple[str, str, tuple[str, ...], frozenset[str]]:
    key, _, name = item.rpartition(":")
    if not name or PHRASE.fullmatch(name):
        return key, name, (), frozenset()
    symbols = tuple(SPECIAL.get(word, word) for word in name.split("/"))
    return key, "", symbols, frozenset(symbols) - OPEN_CLASSES


_pattern = cache(Pattern)  # most phrases are the same in several topics
END = State(_pattern(()))


@cache
def _rules(name: str) -> tuple[dict[str, tuple[str, ...]], frozenset[str]]:
    """Each phrase's alternatives, and every symbol that they name."""
    rules: dict[str, tuple[str, ...]] = {}
    symbols: set[str] = set()
    own = []
    phrase = ""
    for line in (RULES / f"{name}.rules").read_text(encoding="utf-8").splitlines():
        if line.startswith("use "):
            used, named = _rules(line.split()[1])
            rules |= used | {
                key: tuple(dict.fromkeys(rules[key] + used[key])) for key in used if key in rules
            }
            symbols |= named
        elif line.strip() and not line.lstrip().startswith("#"):
            if not line.startswith(" "):
                phrase, _, line = line.partition(":")
            rules[phrase] = rules.get(phrase, ()) + ((line,) if line.strip() else ())
            own.append(line)
    symbols.update(" ".join(own).translate(dict.fromkeys(b"[]()|*+/:!", " ")).split())
    return rules, frozenset(symbols.union(SPECIAL[word] for word in SPECIAL if word in symbols))


class Grammar:
    def __init__(self, name: str) -> None:
        self.name = name
        self.rules, self.symbols = _rules(name)
        self.starts: dict[str, State] = {}
        self._states: dict[tuple[Pattern, tuple[int, ...]], State] = {}
        self._openings: dict[str, tuple[frozenset[str], bool]] = {}
        self._move_sets: dict[tuple[State, int], Moves] = {}
        self._firsts: dict[str, frozenset[str] | None] = {}
        self._symbol_sets: dict[frozenset[str], frozenset[str]] = {}

    def start(self, phrase: str) -> State:
        return self.starts.setdefault(phrase, State(_pattern(self.rules[phrase])))

    def moves(self, state: State, symbols: frozenset[str]) -> Moves:
        """The steps after `state` that can go on at a token, each with the features added on the way."""
        ways = state.pattern.ways(state.places)
        if state.exits is None:
            firsts = self._firsts
            state.exits = [
                (1 << index, firsts[item] if item in firsts else self._first(item), bars)
                for index, ((_, item, bars), _) in enumerate(ways)
            ]
        disjoint = symbols.isdisjoint
        taken = 0
        for bit, first, bars in state.exits:
            if (first is None or not disjoint(first)) and (not bars or disjoint(bars)):
                taken |= bit
        # Most tokens allow the same few moves, and most states are never reached.
        if taken and (state, taken) not in self._move_sets:
            self._move_sets[state, taken] = tuple(
                (fixed, self._state(state.pattern, places, item))
                for index, ((fixed, item, _), places) in enumerate(ways)
                if taken >> index & 1
            )
        found = state.moves[symbols] = self._move_sets[state, taken] if taken else ()
        return found

    def symbols_in(self, sentence: Sentence) -> list[frozenset[str]]:
        name = self.name
        return [token.symbols.get(name) or self._symbols_of(token) for token in sentence.tokens]

    def _symbols_of(self, token: Token) -> frozenset[str]:
        """Equal sets are one object, which makes them quick to look up."""
        symbols = self.symbols.intersection(token.meanings)
        symbols = token.symbols[self.name] = self._symbol_sets.setdefault(symbols, symbols)
        return symbols

    def _state(self, pattern: Pattern, places: tuple[int, ...], item: str) -> State:
        if item and (pattern, places) not in self._states:
            self._states[pattern, places] = State(pattern, places, item)
        return self._states[pattern, places] if item else END

    def _first(self, item: str) -> frozenset[str] | None:
        _, phrase, words, _ = _leaf(item)
        opening, empty = self._opening(phrase) if phrase else (frozenset(words), not item)
        self._firsts[item] = None if empty else opening
        return self._firsts[item]

    def _opening(self, phrase: str) -> tuple[frozenset[str], bool]:
        """The symbols that can start a phrase, and whether it can be empty."""
        if phrase not in self._openings:
            pattern = _pattern(self.rules[phrase])
            symbols: set[str] = set()
            reached: list[tuple[int, ...]] = [()]
            ends = False
            for start in reached:
                for (_, item, _), places in pattern.ways(start):
                    _, inner, words, _ = _leaf(item)
                    opening, empty = self._opening(inner) if inner else (words, False)
                    symbols.update(opening)
                    ends = ends or not item
                    if empty and places not in reached:
                        reached.append(places)
            self._openings[phrase] = frozenset(symbols), ends
        return self._openings[phrase]


@cache
def grammar(name: str) -> Grammar:
    return Grammar(name)
