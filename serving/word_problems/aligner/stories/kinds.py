"""The kinds of thing in a story, and the alignment of later mentions with them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from serving.word_problems.aligner.forms import Form
from serving.word_problems.aligner.lexicon import covering_nouns
from serving.word_problems.aligner.stories.narrative import stems
from serving.word_problems.aligner.stories.story import WORD, Story
from serving.word_problems.aligner.tokens import Token, expect, require
from serving.word_problems.setup import Domain

_CHOICE = "@be|all|either|@price"
_SORTS = "color|colour|job|brand|flavor|model|style"
ANY_THINGS = frozenset({"item", "thing", "unit", "piece", "prize", "gift", "souvenir", "product"})


def _is_one_person(token: Token) -> bool:
    return "person" in token and "plural" not in token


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
        self.aliases: set[Token] = set()  # words that stand for every kind, but only where they are
        self._epithets = self._epithets_of_places()
        self.all = self.mentioned(story.whole)
        require(len(self.all) == len(kinds), "two kinds of thing cannot be told apart")
        told = self.mentioned(story.told)
        require(len(told) in (0, 1, len(kinds)), "the question brings in a kind of its own")
        covers = [{noun for word in kind.words for noun in covering_nouns(word)} for kind in kinds]
        self.covers = set.intersection(*covers) | ANY_THINGS | self.shared
        if "ticket" in self.shared or "seat" in self.shared:
            self.covers |= covering_nouns("adult")

        if any("person" in token and token.stem in self.shared for token in story.told):
            self.covers.add("person")
        self.covers |= self._said_to_cover()
        for hit in story.told.find_all(f"@n{len(kinds)} @adjective* @kindword of <noun: @label+>"):
            self.covers |= set() if self.mentioned(hit["noun"]) else stems(hit["noun"])
        for hit in story.whole.find_all(f"each <noun: {_SORTS}> !(@label)"):
            self.aliases.update(hit["noun"])

    def _epithets_of_places(self) -> set[Token]:
        """In "a dog show" or "the youth group", no dog and no youth is mentioned."""
        own = self.shared.union(*(kind.words for kind in self.all))
        hits = self.story.whole.find_all(
            "@det <word: !(@plural) @label> <place: !(@plural) @place> !(@label)"
        )
        found = [hit["word"][0] for hit in hits if hit["place"][0].stem not in own]
        first = self.story.sentences[0]
        opening = {token.stem for token in found if token in first and not first.find("than|as")}
        elsewhere = {token.stem for token in self.story.whole if token not in found}
        return {token for token in found if token.stem in opening & elsewhere}

    def name_individuals(self) -> None:
        """Lets "each boy" or "the two towns" stand for things that have names of their own."""
        mentions = [token for token in self.story.told if self.kind_of(token)]
        are_named = all(token.among("capital", "kin") or _is_one_person(token) for token in mentions)
        if not are_named and any(token.among("plural", "person", "role") for token in mentions):
            return
        nouns = covering_nouns("@name" if are_named else "@goods")
        for hit in self.story.whole.find_all(
            f"(each|<count: both>|(the|these|for|^) <count: @n{len(self.all)}>) <noun: @label>"
        ):
            noun = hit["noun"][0]
            if noun.stem in nouns and noun.stem not in self.shared and not self.kind_of(noun):
                self.aliases.add(noun)
                self.story.ledger.claim([noun, *hit["count"]])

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
        if token in self._epithets:
            return None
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
        labels = (token for token in tokens if token.among("label", "role") and token not in self.aliases)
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
            if (
                self.mentioned(hit["left"])
                and self.mentioned(hit["right"])
                and story.before(hit["or"][0]).find(_CHOICE)
            ):
                story.ledger.claim(hit["or"])
        count = f"@n{len(self.all)}"
        activities = [token for token in story.whole if token.word.endswith("ing") and self.kind_of(token)]
        story.ledger.claim(
            activities if any(token in ask for ask in story.asks for token in activities) else ()
        )
        if all(token.among("kin", "capital", "role") for token in story.told if self.kind_of(token)):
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
