"""An all-parses chart parser. Its work is capped by a count of steps, so it never depends on a clock."""

from serving.word_problems.grammar.forms import Feature, Form, Untrusted
from serving.word_problems.grammar.notation import END, Grammar, Moves
from serving.word_problems.grammar.tokens import Sentence

MOST_STEPS = 30_000
TOO_MANY = "the text can be parsed in too many ways"
Features = tuple[Feature, ...]
Found = dict[int, dict[Features, None]]  # a phrase's meanings, by where it ends


class Chart:
    def __init__(self, grammar: Grammar, sentence: Sentence) -> None:
        self.reached = 0  # how many tokens the longest partial parse covered
        self._grammar = grammar
        self._tokens = sentence.tokens
        self._symbols = [*grammar.symbols_in(sentence), frozenset()]
        self._found: list[dict[str, Found]] = [{} for _ in self._symbols]
        self._steps = 0

    def parses(self) -> list[Form]:
        """Every distinct meaning of the whole sentence."""
        return [Form(features) for features in self._phrase("Sentence", 0).get(len(self._tokens), ())]

    def _phrase(self, phrase: str, start: int) -> Found:
        """Only what can go on at the next token joins the agenda, so dead ends build no features."""
        found: Found = {}
        symbols, known, compute = self._symbols, self._found, self._grammar.moves
        state = self._grammar.starts.get(phrase) or self._grammar.start(phrase)
        moves = state.moves.get(symbols[start])
        agenda: list[tuple[Moves, int, Features]] = [
            (compute(state, symbols[start]) if moves is None else moves, start, ())
        ]
        for ready, position, features in agenda:
            for fixed, step in ready:
                if step.phrase:
                    inner = known[position].get(step.phrase)
                    if inner is None:
                        inner = self._phrase(step.phrase, position)
                    for end in inner:
                        moves = step.moves.get(symbols[end])
                        if moves is None:
                            moves = compute(step, symbols[end])
                        if moves:
                            if self._steps + len(agenda) > MOST_STEPS:
                                raise Untrusted(TOO_MANY)
                            kept, key = features + fixed, step.key
                            for parts in inner[end]:
                                agenda.append((moves, end, kept + (((key, Form(parts)),) if key else parts)))
                elif step is END:
                    found.setdefault(position, {})[features + fixed] = None
                else:
                    end = position + 1
                    if end > self.reached:
                        self.reached = end
                    moves = step.moves.get(symbols[end])
                    if moves is None:
                        moves = compute(step, symbols[end])
                    if moves:
                        word = ((step.key, self._meaning(step.symbols, position)),) if step.key else ()
                        agenda.append((moves, end, features + fixed + word))
        self._steps += len(agenda)
        known[start][phrase] = found
        return found

    def _meaning(self, choices: tuple[str, ...], position: int) -> str:
        meanings = self._tokens[position].meanings
        for symbol in choices:
            if symbol in meanings:
                return meanings[symbol]
        return ""
