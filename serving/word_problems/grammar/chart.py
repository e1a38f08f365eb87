"""An all-parses chart parser. Its work is capped by a count of steps, so it never depends on a clock."""

from serving.word_problems.grammar.forms import Feature, Form, Untrusted, Word
from serving.word_problems.grammar.notation import END, Grammar, Moves
from serving.word_problems.grammar.tokens import Sentence

MOST_STEPS = 30_000
TOO_MANY = "the text can be parsed in too many ways"
Features = tuple[Feature, ...]
# A phrase's meanings, by where it ends. Each has a bit set for every token that it reads as a free noun.
Found = dict[int, dict[Features, int]]


class Chart:
    def __init__(self, grammar: Grammar, sentence: Sentence) -> None:
        self.reached = 0  # how many tokens the longest partial parse covered
        self._grammar = grammar
        self._tokens, self._words = sentence.tokens, sentence.words
        self._symbols = [*grammar.symbols_in(sentence), frozenset()]
        self._found: list[dict[str, Found]] = [{} for _ in self._symbols]
        self._steps = 0

    def parses(self) -> list[tuple[Form, int]]:
        """Every distinct meaning of the whole sentence, with its free nouns."""
        whole = self._phrase("Sentence", 0).get(len(self._tokens), {})
        return [(Form(features), free) for features, free in whole.items()]

    def _phrase(self, phrase: str, start: int) -> Found:
        """Only what can go on at the next token joins the agenda, so dead ends build no features."""
        found: Found = {}
        symbols, known, grammar = self._symbols, self._found, self._grammar
        state = grammar.starts.get(phrase) or grammar.start(phrase)
        if (moves := state.moves.get(symbols[start])) is None:
            moves = grammar.moves(state, symbols[start])
        agenda: list[tuple[Moves, int, Features, int]] = [(moves, start, (), 0)]
        for ready, position, features, free in agenda:
            for fixed, step in ready:
                if step.phrase:
                    inner = known[position].get(step.phrase)
                    if inner is None:
                        inner = self._phrase(step.phrase, position)
                    for end in inner:
                        if (moves := step.moves.get(symbols[end])) is None:
                            moves = grammar.moves(step, symbols[end])
                        if moves:
                            if self._steps + len(agenda) > MOST_STEPS:
                                raise Untrusted(TOO_MANY)
                            kept, key = features + fixed, step.key
                            for parts, more in inner[end].items():
                                meaning = kept + (((key, Form(parts)),) if key else parts)
                                agenda.append((moves, end, meaning, free | more))
                elif step is END:
                    meanings, meaning = found.setdefault(position, {}), features + fixed
                    if free.bit_count() < meanings.setdefault(meaning, free).bit_count():
                        meanings[meaning] = free
                else:
                    end = position + 1
                    if end > self.reached:
                        self.reached = end
                    if (moves := step.moves.get(symbols[end])) is None:
                        moves = grammar.moves(step, symbols[end])
                    if moves:
                        word = ((step.key, self._meaning(step.symbols, position)),) if step.key else ()
                        unlisted = step.listed.isdisjoint(symbols[position])
                        agenda.append((moves, end, features + fixed + word, free | unlisted << position))
        self._steps += len(agenda)
        known[start][phrase] = found
        return found

    def _meaning(self, choices: tuple[str, ...], position: int) -> str:
        meanings, word = self._tokens[position].meanings, self._words[position]
        meaning = meanings[next(filter(meanings.__contains__, choices))]
        return word if meaning == word else Word.at(meaning, word.text, word.start, word.end)
