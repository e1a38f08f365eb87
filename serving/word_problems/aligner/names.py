"""Gives each name in a story its one role: a mention of a thing, a word for all the things, or background."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from serving.word_problems.aligner.accounting import UNKNOWN_WORD, is_unlisted
from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.forms import Form
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.lexicon import GENDERS, SCENERY, SETS
from serving.word_problems.aligner.rewriting import joined
from serving.word_problems.aligner.tokens import NOTHING, Token, require

_DIFFERS = "this is not worded as before, so it may be something else"
_PLACING = ("at", "in", "on", "during", "for", "from", "to", "into", "of", "by", "with")
_SETTINGS = ("place", "person", "agent", "entry")
_LINK = "^ ('s|(of|for) (a|an|the)?) $"
_BILL = "(@sum|@price|@takings|total|totals|~amount)"
_OWNER = f"<who: (@label|@role)+> &('s @label* {_BILL})|{_BILL} (of|from|for) @det? <who: (@label|@role)+>"
_SELLER = "<who: (@label|@role)+> (who|that)? (@sell|~charge|~offer|'s @label* @price @be @money (each|per))"


@dataclass(eq=False)
class Thing:
    """What an unknown measures. `words` tell it from the other things, and so may a figure, as in "the 6% fund"."""

    words: set[str] = field(default_factory=set)
    figures: list[Token] = field(default_factory=list)
    form: Form = field(default_factory=Form)


def stems(tokens: Iterable[Token]) -> set[str]:
    return {token.stem for token in tokens if "label" in token.tags or "role" in token.tags}


def names_in(span: Span) -> list[Span]:
    """The runs of words that name something. A plural ends a run, and so does a possessive."""
    names: list[Span] = []
    run: list[Token] = []
    for token in span:
        is_word = token.among("label", "role")
        if not (is_word or run):
            continue
        goes_on = "plural" not in token and token.among("place", "capital_sum", "entry", "sum")
        ends = not is_word or bool(run and "plural" in run[-1] and "capital" not in run[-1] and not goes_on)
        is_subject = bool(run) and "capital" in token and "place" in run[-1] and "capital" not in run[-1]
        if run and (ends or (is_subject and len(token.word) > 1)) and "adjective" not in token:
            names.append(Span(run))
            run = []
        if is_word:
            run.append(token)
    return [*names, Span(run)] if run else names


def opener_of(span: Span, name: Span) -> Token:
    """The word that governs a name: what stands before it and its determiners."""
    for token in reversed(span.before(name[0])):
        if not token.among("det", "adjective", "bare", "whole", "label", "role") and token.word != "'s":
            return token
    return NOTHING


def is_proper(name: Sequence[Token]) -> bool:
    """Whether the words are a person's or a firm's own name. A first name is one in lower case too."""
    first_names = [word for word in name if word.stem in GENDERS and "person" not in word]
    is_written_so = all("capital" in word or (word in first_names and "noun" not in word) for word in name)
    is_adverb = name[0].word.endswith("ly") and len(name[0].word) > 7
    return is_written_so and not is_adverb and bool(first_names or not all("noun" in word for word in name))


def is_buyer(name: Span) -> bool:
    return is_proper(name) or name[-1].stem in SETS["buyers"]


class Names:
    """`shared` are the words that the things' own names have in common, and `is_general` tells a listed word that
    may stand for them all. `is_exact` says that the shared words name what owners have, so none may be left out.
    """

    def __init__(
        self,
        sentences: Sequence[Span],
        ledger: Ledger,
        things: Sequence[Thing],
        shared: set[str],
        is_general: Callable[[Token], bool],
        *,
        is_exact: bool = False,
    ) -> None:
        self._ledger, self._things, self._shared = ledger, things, shared
        self._is_general, self._is_exact = is_general, is_exact
        self._whole = joined(sentences)
        self._first: dict[Thing, Span] = {}
        self._common: list[Span] = []
        self._general: list[Span] = []
        self._described: set[str] = set()
        self._quoted: set[str] = set()
        self.background: list[tuple[Span, Span]] = []  # each name with its sentence
        figures = (
            t for sentence in sentences for t in sentence.tagged("q") if not t.among("n1", "n2", "role")
        )
        self._first_figure = next(figures, NOTHING).start
        self._heads = {n[-1].stem for s in sentences for n in names_in(s) if self._named(n)} & shared
        for sentence in sentences:
            for name in (name for name in names_in(sentence) if name.tagged("label")):
                self._place(name, sentence)
        self._quote_general_words()

    def _named(self, name: Span) -> list[Thing]:
        words = stems(name.tagged("label")) or stems(name)
        return [t for t in self._things if t.words & words] or [
            t for t in self._things if t.words & stems(name)
        ]

    def _strangers(self, name: Span, own: Iterable[str] = ()) -> list[Token]:
        known = self._shared | SETS["idle"] | set(own)
        return [
            word for word in name.tagged("label") if word.stem not in known and not self._is_general(word)
        ]

    def _place(self, name: Span, sentence: Span) -> None:
        named = self._named(name)
        is_someone = is_proper(name) and sentence.after(name[-1]).find(
            "^ (@have|@gain|@buy|@sell|@act|~charge)"
        )
        if len(named) > 1:
            raise self._ledger.refusal(name, "this names two of the things at once")
        is_recalled = (
            any(thing in self._first for thing in named) or name[-1].stem in self._heads & self._quoted
        )
        if is_recalled and sentence.before(name[-1]).find("!(@n2) _ @adjective (@label|@role)* $"):
            raise self._ledger.refusal(name, _DIFFERS)
        if named:
            self._mention(named[0], name, sentence)
        elif self._strangers(name if "capital" in name[-1] else Span(name[-1:])) or is_someone:
            self._scenery(name, sentence)
        else:
            self._generality(name)
        self._ledger.named += name

    def _phrase(self, thing: Thing, name: Span, sentence: Span) -> Span:
        """The name with those that belong to it, as in "bottles of juice" and "tickets for children"."""
        names = names_in(sentence)
        first = last = names.index(name)

        def joins(at: int, other: Span) -> bool:
            is_linked = sentence.after(names[at][-1]).before(names[at + 1][0]).find(_LINK)
            return bool(is_linked) and stems(other) <= thing.words | self._shared

        while first and joins(first - 1, names[first - 1]):
            first -= 1
        while last + 1 < len(names) and joins(last, names[last + 1]):
            last += 1
        return Span(sentence[sentence.index(names[first][0]) : sentence.index(names[last][-1]) + 1])

    def _may_shorten(self, thing: Thing, phrase: Span, sentence: Span) -> bool:
        """Whether one of the contract's rules lets a mention leave out some of the thing's words."""
        missing = {word for word in thing.words - stems(phrase) if word.isalpha()}
        is_valued = any(not word.isalpha() for word in stems(phrase) & thing.words)
        if is_valued or missing <= SETS["holders"] | SETS["orders"]:
            return True
        if any(figure in sentence for figure in thing.figures):
            return True
        first, own = self._first.get(thing, phrase), [word for word in phrase if word.stem in thing.words]
        is_one = not any("plural" in word for word in (*first, *phrase)) and first[-1].stem == phrase[-1].stem
        is_recalled = is_one and first is not phrase and sentence.before(phrase[0]).find("the $")
        return bool(is_recalled or (first is not phrase and is_proper(first[-1:]) and is_proper(own)))

    def _changes_head(self, thing: Thing, name: Span, sentence: Span) -> bool:
        """ "Adult tickets" may become "adults", but "apple pies" are no "apples", and "adult workers" are new."""
        head, first = name[-1], self._first.get(thing, name)[-1]
        if head.stem not in thing.words:
            is_known = head.stem in self._shared | stems(self._whole.before(head)) | SETS["idle"]
            return bool(self._strangers(name, thing.words)) or not (
                is_known or head.among("entry", "vague", "sum")
            )
        is_noun = "plural" in head or sentence.before(name[0]).find("(a|an|@bare) $")
        is_dropped = first.stem in self._heads and "entry" not in first and "valued" not in head
        return bool(self._strangers(name, thing.words) or (is_noun and is_dropped and "person" not in head))

    def _mention(self, thing: Thing, name: Span, sentence: Span) -> None:
        ledger, phrase = self._ledger, self._phrase(thing, name, sentence)
        if self._changes_head(thing, name, sentence) or not self._may_shorten(thing, phrase, sentence):
            raise ledger.refusal(phrase, _DIFFERS)
        if name[-1].stem in self._heads:
            self._require_same_modifiers(name, thing.words)
        first = self._first.setdefault(thing, phrase)
        if stems(phrase.tagged("label")).isdisjoint(thing.words):
            self._general.append(name)
        elif first is phrase and len(thing.form.terms) == 1 and not thing.form.constant:
            ledger.tie(thing.form, phrase)
            self._quoted |= stems(phrase)
        elif first is not phrase and stems(phrase) != stems(first):
            ledger.assume("same_thing", first, phrase)
        elif first is phrase and any(map(is_unlisted, phrase)):
            ledger.assume("background", phrase)

    def _require_same_modifiers(self, name: Span, own: set[str]) -> None:
        """Beside "ripe red pears", "green pears" need not be ripe."""
        modifiers = (stems(name.tagged("label")) - own - SETS["idle"]) & self._shared
        for other in (other for other in self._common if other[-1].stem == name[-1].stem):
            if (stems(other) & self._shared) - SETS["idle"] != modifiers:
                raise self._ledger.refusal(name, _DIFFERS)
        self._common.append(name)

    def _generality(self, name: Span) -> None:
        """A word for all the things takes no new modifier, but for their occasion, as in "concert tickets"."""
        strangers = self._strangers(name)
        if strangers and name[-1].among("generic", "blended"):
            # A tank, a blend or a trip is one object, so its first mention may describe it freely.
            is_new = name[-1].stem not in stems(self._whole.before(name[0])) and "holding" in name[-1]
            is_first = name[0].start < self._first_figure or stems(name) <= self._described
            is_first = is_first or (is_new and name[0].start < self._ledger.first_fact_end)
            if is_first or all("epithet" in word for word in strangers):
                self._described |= stems(name)
                if any(map(is_unlisted, name)):
                    self._ledger.assume("background", name)
                return
        earlier = stems(self._whole.before(name[0]))
        for word in strangers:
            is_venue = word.among("occasion", "place") and (
                word.stem in earlier or name[-1].stem not in earlier
            )
            if not is_venue or self._is_exact:
                raise self._ledger.refusal(name, "this may be only some of the things")
        if self._is_exact and name[-1].stem in self._shared:
            self._require_same_modifiers(name, set())
        self._general.append(name)

    def _quote_general_words(self) -> None:
        """A name for all the things belongs to each, if it is what their owners have or has an unlisted word."""
        everything = Form({name: Fraction(1) for thing in self._things for name in thing.form.terms})
        for name in self._general:
            is_owned = self._is_exact and name[-1].stem in self._shared and "role" not in name[0]
            if not stems(name) <= self._quoted and (is_owned or any(map(is_unlisted, name))):
                self._ledger.tie(everything, name)
                self._quoted |= stems(name)

    def _scenery(self, name: Span, sentence: Span) -> None:
        is_repeated = any(stems(name) <= stems(earlier) for earlier, _ in self.background)
        self.background.append((name, sentence))
        is_event = name.find("(@occasion|dinner|lunch|breakfast|meal) $")  # an event owns no bill
        is_owner = not is_event and any(name[-1] in hit["who"] for hit in sentence.find_all(_OWNER))
        is_seller = is_owner and any(stems(name) <= stems(h["who"]) for h in self._whole.find_all(_SELLER))
        require(not is_owner or is_seller or is_buyer(name), "the bill may be another seller's")
        if is_repeated or not (self._ledger.unclaimed(name) or any(map(is_unlisted, name))):
            return
        is_team = all("capital" in word for word in name) and sentence.before(name[0]).find("the $")
        is_own = (
            is_proper(name.without("^ @kin &(_)|family $") or name)
            or is_team
            or self._is_bare_subject(name, sentence)
        )
        if not is_own:
            self._require_common_scenery(name, sentence)
        elif not self._is_governed(name, sentence):
            raise self._ledger.refusal(name, UNKNOWN_WORD)
        if is_own or any(map(is_unlisted, name)):
            self._ledger.assume("background", name)

    @staticmethod
    def _is_bare_subject(name: Span, sentence: Span) -> bool:
        """One unknown word that opens the text and does something is a name, even in lower case."""
        opens = sentence.before(name[0]).find("^ (if|suppose)? (a|an|the)? $")
        acts = sentence.after(name[0]).find("^ (@verb|@aux)")
        return bool(len(name) == 1 and "plural" not in name[0] and is_unlisted(name[0]) and opens and acts)

    def _is_governed(self, name: Span, sentence: Span) -> bool:
        """Whether a proper name says who acts, whose something is, or where. Only a buyer may come late."""
        opener, after = opener_of(sentence, name), sentence.after(name[-1])
        acts = after.find("^ ('s|(, _+? ,|and @capital+|@prep @det? @label+)? (@verb|@aux))")
        is_placed = opener.word in _PLACING or opener.among("attend", "move")
        is_early = name[0].start < self._ledger.first_fact_end and not after.find("^ @date")
        return bool(((acts or is_placed) and is_early) or after.find("^ (@buy|brought|got)"))

    def _require_common_scenery(self, name: Span, sentence: Span) -> None:
        """The head must be listed. It is a place or a person, unless it only sets the scene for the figures."""
        head, opener = name[-1], opener_of(sentence, name)
        unlisted = [word for word in name if is_unlisted(word)]
        is_late = name[0].start > self._ledger.first_fact_end
        if is_unlisted(head) or (unlisted and is_late):
            raise self._ledger.refusal(unlisted[-1:], UNKNOWN_WORD)
        is_early = name[0].start < self._first_figure
        is_scene = is_early and opener is not NOTHING and ("plural" not in head or opener.word == "for")
        is_setting = not head.tags.union(SCENERY.get(head.stem, ())).isdisjoint(_SETTINGS) and (
            "plural" not in head or not is_late
        )
        if not (is_scene or is_setting):
            raise self._ledger.refusal(name, "this is none of the things that the figures are about")

    def require_one_actor(self) -> None:
        """One person's rate or total is not another's, although one may buy what another sells."""
        are_two = self._whole.find("he|his|him") and self._whole.find("she|her")
        require(not are_two, "the text speaks of two people")
        actors: list[tuple[Span, bool]] = []
        for name, sentence in self.background:
            after, opener = sentence.after(name[-1]), opener_of(sentence, name)
            is_someone = (
                is_proper(name[-1:]) or is_proper(name) or ("person" in name[-1] and "plural" not in name[-1])
            )
            acts = after.find("^ ('s|@aux|@verb)") and "prep" not in opener and opener.word != "is"
            if "kin" in name[-1] and acts and name is not self.background[0][0]:
                raise self._ledger.refusal(name, "this is someone else")
            if is_someone and (acts or opener.word == "by") and sentence.tagged("q", "wh"):
                sells = bool(after.find("^ ('s @label*)? (@sell|~charge)"))
                buys = bool(after.find("^ @aux* @buy"))
                is_known = any(stems(name) & stems(other) for other, _ in actors)
                if not is_known and not all(is_seller and buys for _, is_seller in actors):
                    raise self._ledger.refusal(name, "this is someone else")
                actors.append((name, sells))
        if len({stem for name, _ in actors for stem in stems(name)}) == 1:
            for own in GENDERS.get(actors[0][0][0].stem, ()):
                others = f"{'she' if own == 'he' else 'he'}|they (@act|@gain)"
                require(not self._whole.find(others), "the text speaks of more than one person")
