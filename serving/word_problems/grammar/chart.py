"""An all-parses chart parser. Its work is capped by a count of steps, so it never depends on a clock."""

from serving.word_problems.grammar.forms import Feature, Form, Untrusted
from serving.word_problems.grammar.notation import END, Grammar, State
from serving.word_problems.grammar.tokens import Sentence

MOST_STEPS = 30_000
TOO_MANY = "the text can be parsed in too many ways"
Features = tuple[Feature, ...]


class Chart:
    def __init__(self, grammar: Grammar, sentence: Sentence) -> None:
        self.reached = 0  # how many tokens the longest partial parse covered
        self._grammar = grammar
        self._tokens = sentence.tokens
        self._symbols = [grammar.symbols.intersection(token.meanings) for token in sentence.tokens]
        self._symbols.append(frozenset())
        self._found: dict[tuple[str, int], list[tuple[int, Features]]] = {}
        self._steps = 0

    def parses(self) -> list[Form]:
        """Every distinct meaning of the whole sentence."""
        return [Form(features) for end, features in self._phrase("Sentence", 0) if end == len(self._tokens)]

    def _phrase(self, phrase: str, start: int) -> list[tuple[int, Features]]:
        found: dict[tuple[int, Features], None] = {}
        agenda: list[tuple[State, int, Features]] = [(self._grammar.start(phrase), start, ())]
        while agenda:
            state, position, features = agenda.pop()
            self._steps += 1
            if self._steps > MOST_STEPS:
                raise Untrusted(TOO_MANY)
            symbols = self._symbols[position]
            moves = state.moves.get(symbols)
            for fixed, step in self._grammar.moves(state, symbols) if moves is None else moves:
                kept = features + fixed
                if step is END:
                    found[position, kept] = None
                elif step.phrase:
                    inner = self._found.get((step.phrase, position))
                    for end, parts in self._phrase(step.phrase, position) if inner is None else inner:
                        agenda.append(
                            (step, end, (*kept, (step.key, Form(parts))) if step.key else kept + parts)
                        )
                else:
                    if step.key:
                        symbol = next(symbol for symbol in step.symbols if symbol in symbols)
                        kept = (*kept, (step.key, self._tokens[position].meanings[symbol]))
                    if position >= self.reached:
                        self.reached = position + 1
                    agenda.append((step, position + 1, kept))
        self._found[phrase, start] = list(found)
        return self._found[phrase, start]
