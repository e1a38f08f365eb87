"""The kinds of thing in a story, and the alignment of later mentions with them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.forms import Form
from serving.word_problems.aligner.lexicon import covering_nouns
from serving.word_problems.aligner.stories.story import WORD, Story, phrases, stems
from serving.word_problems.aligner.tokens import Token, expect, require
from serving.word_problems.setup import Domain

_RANKS = {"cheaper": 0, "weaker": 0, "lower": 0, "dearer": 1, "stronger": 1, "higher": 1}
_ANY_THINGS = frozenset({"item", "thing", "unit", "piece"})


@dataclass(eq=False)
class Kind:
    """`words` tell this kind from the others. So does its rate, as in "the $5 tickets"."""

    label: str
    words: set[str]
    rate: Token | None = None
    form: Form = field(default_factory=Form)


class Kinds:
    """`shared` holds the words that apply to every kind, such as "ticket"."""

    def __init__(self, story: Story, kinds: Sequence[Kind], shared: Iterable[str]) -> None:
        self.story = story
        self.shared = set(shared)
        self.all = list(kinds)
        expect(len(kinds) > 1, "the text does not tell two kinds of thing apart")
        self.all = self.mentioned(story.whole)
        require(len(self.all) == len(kinds), "two kinds of thing cannot be told apart")
        told = self.mentioned(story.told)
        require(len(told) in (0, 1, len(kinds)), "the question brings in a kind of its own")
        covers = [{noun for word in kind.words for noun in covering_nouns(word)} for kind in kinds]
        self.covers = set.intersection(*covers) | _ANY_THINGS | self.shared
        if "ticket" in self.shared or "seat" in self.shared:
            self.covers |= covering_nouns("adult")

        self.covers |= self._said_to_cover()

    def _said_to_cover(self) -> set[str]:
        """The noun in "20 books, all novels or atlases" or "20 books. Some are novels and some are atlases"."""
        link = "(,|:|that|which|they|@be|of|in)* (all|either|~consist|some) (of|which|them|@be|either)*"
        pattern = f"@bare @whole? {WORD}*? <noun: @label> (@prep @det? @label+)? {link} <rest: _{{1,12}}>"
        hits = self.story.told.find_all(pattern)
        return {
            hit["noun"][0].stem
            for hit in hits
            if self.mentioned(hit["rest"][:2]) and len(self.mentioned(hit["rest"])) == len(self.all)
        }

    def kind_of(self, token: Token) -> Kind | None:
        for kind in self.all:
            rate = kind.rate
            if token.stem in kind.words and token.among("label", "role"):
                return kind
            if rate and "q" in token and (token.value, token.unit) == (rate.value, rate.unit):
                return None if token in self.story.spent else kind
        return None

    def mentioned(self, tokens: Iterable[Token]) -> list[Kind]:
        return list(dict.fromkeys(kind for token in tokens if (kind := self.kind_of(token))))

    def declare(self, unit: str, domain: Domain) -> None:
        for kind in self.all:
            kind.form = self.story.ledger.unknown(kind.label, unit, domain)

    def foreign(self, tokens: Iterable[Token]) -> list[Token]:
        """The labels that are neither a kind nor a word for all of them."""
        labels = (token for token in tokens if token.among("label", "role"))
        return [token for token in labels if not self.kind_of(token) and token.stem not in self.covers]

    def claim_mentions(self) -> None:
        """Claims the mentions, and the words that share a whole out among them."""
        story = self.story
        for chunk in (*story.chunks, *story.asks):
            if mentions := [token for token in chunk if self.kind_of(token)]:
                story.ledger.claim(
                    [*(token for token in mentions if "label" not in token), *chunk.tagged("partition")]
                )
        for hit in story.whole.find_all("<left: _{1,2}> <or: or> &(@det? <right: _>)"):
            if self.mentioned(hit["left"]) and self.mentioned(hit["right"]):
                story.ledger.claim(hit["or"])
        count = f"@n{len(self.all)}"
        activities = [token for token in story.whole if token.word.endswith("ing") and self.kind_of(token)]
        story.ledger.claim(
            activities if any(token in ask for ask in story.asks for token in activities) else ()
        )
        if all(token.among("person", "capital", "role") for token in story.told if self.kind_of(token)):
            for hit in story.told.find_all(f"<count: {count}> @label? <noun: @person>"):
                if not self.mentioned(hit.tokens):
                    self.covers |= stems(hit.tokens)
                    story.ledger.claim(hit["count"])
        for hit in story.whole.find_all(f"<count: {count}> @adjective* <noun: @label{{1,2}}>"):
            if (
                hit["noun"][-1].stem in self.shared
                and not self.mentioned(hit.tokens)
                and self._has_larger_count()
            ):
                story.ledger.claim(hit["count"])
        story.claim(f"<it: {count}> @adjective* @label? (@kindword|@mixture|@capital_sum)")
        story.claim(f"(the|these) <it: {count}>")
        story.claim("@kindword")

    def _has_larger_count(self) -> bool:
        """Whether "two tanks" cannot be the total, because the text gives another one."""
        amounts = self.story.ledger.unclaimed(
            self.story.told.tagged("bare", "weight", "volume", "length", "money")
        )
        priced = any(kind.rate for kind in self.all)
        return any(token.value > len(self.all) and not (priced and "money" in token) for token in amounts)


def _is_agent(phrase: Span, chunk: Span, rate: Token, *, alone: bool) -> bool:
    """Whether the phrase names who sells or has the things, and so is none of them."""
    before, after = chunk.before(phrase[0]), chunk.after(phrase[-1])
    if before.find("@verb|@aux|@prep|each|every") or phrase.tagged("role"):
        return False
    if alone:
        return bool(
            after.find("^ (~charge|~offer|@sell) !(for|at)") or ("money" in rate and after.find("^ @have"))
        )
    return bool(after.find("^ @aux* (@offer|@sell|@have|@buy|@blend|@use|@invest) !(for|at)"))


def _prominence(phrase: Span, chunk: Span, rate: Token, shared: set[str]) -> int:
    """How likely it is that this phrase, of several beside a rate, names the thing that has the rate."""
    before = chunk.before(phrase[0])
    return (
        3 * bool(phrase.tagged("person", "role"))
        + 2 * bool(stems(phrase) & shared)
        + 2 * bool(rate in before and before.after(rate).find("^ each? (for|per) (@det|each)? $"))
        - 2 * ("place" in phrase[-1])
        - 1 * bool(before.find("(in|at|on|to) @det? $"))
    )


def _own_phrase(chunk: Span, rate: Token, shared: set[str]) -> Span:
    names = [phrase for phrase in phrases(chunk) if stems(phrase) - shared]
    things = [
        name
        for name in names
        if not _is_agent(name, chunk, rate, alone=len(names) == 1 and "percent" not in rate)
    ]
    scores = [_prominence(name, chunk, rate, shared) for name in things]
    return Span(
        token for name, score in zip(things, scores, strict=True) if score == max(scores) for token in name
    )


def _listed_respectively(story: Story, rates: Sequence[Token]) -> list[Span]:
    """The names in "adult and child tickets cost $5 and $3", if the rates are listed in that way."""
    between = story.after(rates[0]).find("^ (each|per @label)? and <next: @q>")
    if len(rates) != 2 or not between or between["next"][0] is not rates[1] or story.noun_after(rates[0]):
        return []
    names = story.before(rates[0]).find(
        "<a: @label+ 's? @label*> and @det? <b: @label+ 's? @label*> (@verb|@aux)"
    )
    if names is None:
        require(
            len(phrases(story.clause_of(rates[0]))) == len(phrases(story.chunk_of(rates[0]))),
            "a list is unclear",
        )
        return []
    require(
        not story.after(rates[1]).find("^ (for|per) @label"), "a list of names and a list of prices disagree"
    )
    story.claim("respectively")
    return [names["a"], names["b"]]


def _with_ranks(story: Story, kinds: list[Kind]) -> list[Kind]:
    """Lets a question name a kind by its rate's rank, as in "the cheaper tea" or "the higher rate"."""
    ranked = sorted(kinds, key=lambda kind: kind.rate.value if kind.rate else 0)
    for token in (token for ask in story.asks for token in ask):
        if token.word in _RANKS and len(kinds) == 2 and token.stem not in stems(story.told):
            ranked[_RANKS[token.word]].words.add(token.stem)
            story.ledger.claim([token])
    return kinds


def _label_by_rate(story: Story, rate: Token, shared: set[str]) -> str:
    if (noun := story.noun_after(rate)) or "implied" in rate:
        return story.ledger.quote([rate, *noun])
    things = [token for token in story.stretch_of(rate).tagged("label") if token.stem in shared]
    return f"{things[0].word if things else 'amount'} at {story.ledger.quote([rate])}"


def kinds_by_rate(story: Story, rates: Sequence[Token], also_shared: Iterable[str] = ()) -> Kinds:
    """One kind for each rate, named by the words beside that rate and beside no other."""
    expect(len(rates) > 1, "the text does not give two rates")
    listed = _listed_respectively(story, rates)
    chunks = listed or [story.stretch_of(rate) for rate in rates]
    for rate in rates:
        own = story.stretch_of(rate)
        require(sum(other in own for other in rates) == 1, f"two rates crowd '{story.ledger.quote(own)}'")
    words = [stems(chunk) for chunk in chunks]
    shared = set.intersection(*words) | set(also_shared)
    nouns = [stems(story.noun_after(rate)) - shared for rate in rates]
    if not listed and story.after(rates[0]).find("^ @label* (and|or) @q") and nouns[0] <= nouns[-1]:
        # "$5 and $10 bills" have no names but their rates.
        shared |= set().union(*(stems(chunk.before(rate)) for chunk, rate in zip(chunks, rates, strict=True)))
        shared |= set() if any(story.after(rate).find("^ for") for rate in rates) else nouns[-1]
    if not listed and all(story.after(rate).find("^ each? (for|per) @det? @label") for rate in rates):
        # In "tickets cost $8 for adults and $5 for children", the subject belongs to both.
        shared |= stems(chunks[0].before(rates[0])) if chunks[-1][0] is rates[-1] else set()
    names = listed or [_own_phrase(chunk, rate, shared) for chunk, rate in zip(chunks, rates, strict=True)]
    if listed and len(listed[0].tagged("label")) < len(listed[1].tagged("label")):
        shared.add(listed[1][-1].stem)
    own_words = [stems(name) - shared for name in names]
    if all(own_words) and sum(map(len, own_words)) == len(set().union(*own_words)):
        # In "adult tickets cost $5 and children pay $2", the head of the longer name speaks of both.
        covering = covering_nouns("adult").union(*(covering_nouns(word) for own in own_words for word in own))
        heads = {name[-1].stem for name in names if len(stems(name)) > 1} & covering - {"child", "student"}
        kinds = [
            Kind(story.ledger.quote(name), own - heads, rate)
            for name, own, rate in zip(names, own_words, rates, strict=True)
        ]
        return Kinds(story, _with_ranks(story, kinds), shared | heads)
    named = [name for name, own in zip(names, own_words, strict=True) if own]
    require(len(named) < 2, "the names of the kinds overlap")
    # Only a name that comes before both rates, or after both, can be a word for both kinds.
    for name in named:
        inner = rates[0].start < name[0].start < rates[-1].start and not story.chunk_of(rates[0]).find(
            "@percent"
        )
        require(
            not inner or name[0] in story.chunk_of(rates[0]),
            f"only one kind is named: '{story.ledger.quote(name)}'",
        )
    kinds = [Kind(_label_by_rate(story, rate, shared), set(), rate) for rate in rates]
    return Kinds(story, _with_ranks(story, kinds), shared.union(*own_words))
