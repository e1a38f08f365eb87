"""The kinds of thing in a story of counting, and the nouns that count them together."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import dropwhile

from serving.word_problems.aligner.accounting import is_unlisted
from serving.word_problems.aligner.counting.story import Story
from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.lexicon import COVERS, SETS, covering_nouns, singular
from serving.word_problems.aligner.names import Names, Thing, is_proper, names_in, stems
from serving.word_problems.aligner.tokens import Token, require
from serving.word_problems.setup import Domain

NAME = "(@label|@role)+"
ANY_THINGS = frozenset({"item", "thing", "unit", "piece", "product"})


def name_after(story: Story, quantity: Token) -> Span:
    hit = story.after(quantity).find(f"^ (@whole|@adjective)* <name: {NAME}>")
    return names_in(hit["name"])[0] if hit else Span()


@dataclass(eq=False)
class Kind(Thing):
    label: str = ""


class Cast:
    """The kinds, and their mentions. `shared` holds the words that apply to every kind, such as "ticket"."""

    def __init__(self, story: Story, kinds: Sequence[Kind], shared: Iterable[str]) -> None:
        self.story = story
        self.shared = set(shared)
        self.aliases: set[Token] = set()  # words that stand for every kind, but only where they are
        self.are_given = False  # whether the kinds are known by common knowledge, and so take no description
        self.names = [name for sentence in story.sentences for name in names_in(sentence)]
        words = [word for kind in kinds for word in kind.words]
        require(len(words) == len(set(words)) and all(kind.words for kind in kinds), "the names overlap")
        self._meanings = {word: kind for kind in kinds for word in kind.words}
        for hit in story.hits("<a: @label> (and|or) (the|@possessive)? <b: @label> <head: @label> !(@label)"):
            # In "checking and savings accounts", the last noun belongs to both.
            a, b, head = (self._meanings.get(hit[part][0].stem) for part in ("a", "b", "head"))
            self.shared |= stems(hit["head"]) if a and b and a is not b and not head else set()
        self._mentions = {rate: kind for kind in kinds for rate in kind.figures}
        said = story.whole.tagged("label", "role")
        self._mentions |= {word: self._meanings[word.stem] for word in said if word.stem in self._meanings}
        self.all = self.mentioned(story.whole)
        require(len(self.all) == len(kinds) > 1, "two kinds of thing cannot be told apart")
        are_sorted_people = any(
            self.kind_of(hit.tokens[0]) and hit.tokens[1].stem in self.shared - {"person"}
            for hit in story.hits("@label &(@plural) @person")
        )
        self.are_people = are_sorted_people or all(map(self._is_person, self.all))
        self.covers = self._common_covers()

    def mentioned(self, tokens: Iterable[Token]) -> list[Kind]:
        return list(dict.fromkeys(kind for token in tokens if (kind := self.kind_of(token))))

    def foreign(self, tokens: Iterable[Token]) -> list[Token]:
        """The labels that are neither a kind nor a word for all of them."""
        labels = (token for token in tokens if token.among("label", "role") and token not in self.aliases)
        return [token for token in labels if not self.kind_of(token) and token.stem not in self.covers]

    def declare(self, unit: str, domain: Domain, describe: Callable[[Kind], str]) -> None:
        """With no unit, a count's unit is the last word of its label."""
        for kind in self.all:
            label = describe(kind)
            is_nameless = not any(word.isalpha() for word in kind.words)
            own = unit or singular(label.partition(" at ")[0].split()[-1].lower())
            kind.form = self.story.ledger.unknown(label, own, domain, kind.figures if is_nameless else ())

    def counted(self, kind: Kind) -> str:
        """The label of a count: the kind's name in the plural."""
        own = {word for word in kind.words if word.isalpha()} or kind.words
        for hit in self.story.hits("(@label|@role|'s)* @plural"):
            name = Span(dropwhile(lambda word: word.stem not in kind.words | self.shared, hit.tokens))
            if own <= stems(name) and self.mentioned(name) == [kind] and name[-1].word != "ones":
                return self.story.ledger.wording(name)
        plurals = self.story.whole.tagged("plural")
        head = next(
            (self.story.ledger.wording([word]) for word in plurals if word.stem in self.covers - {"one"}), ""
        )
        if not head and not kind.label.startswith("at "):
            return kind.label
        head = head or (plurals[0].word if plurals else "items")
        return f"{head} {kind.label}" if kind.label.startswith("at ") else f"{kind.label} {head}"

    def name_individuals(self) -> None:
        """Lets "each boy" or "the two towns" stand for things that have names of their own."""
        mentions = [token for token in self.story.told if self.kind_of(token)]
        are_named = all(t.among("capital", "kin") or ("person" in t and "plural" not in t) for t in mentions)
        if not are_named and any(token.among("plural", "person", "role") for token in mentions):
            return
        nouns = covering_nouns("@name" if are_named else "@goods") - self.shared
        for hit in self.story.hits(
            f"(each|<count: both>|(the|these|for|^) <count: @n{len(self.all)}>) <noun: @label>"
        ):
            if (noun := hit["noun"][0]).stem in nouns and not self.kind_of(noun):
                self.aliases.add(noun)
                self.story.ledger.claim([noun, *hit["count"]])

    def place_names(self, *, is_exact: bool = False, is_whole: bool = False) -> Names:
        """Call this last, once every word for all the kinds is known. `is_whole` says that they divide a whole."""
        story = self.story

        def is_general(word: Token) -> bool:
            is_measure = word.stem in SETS["measures"] or word.among("sum", "kindword")
            is_measure = is_measure and not story.after(word).find("^ @plural")
            return word in self.aliases or word.stem in self.covers or is_measure

        names = Names(story.sentences, story.ledger, self.all, self.shared, is_general, is_exact=is_exact)
        for name, sentence in names.background:
            is_rival = not self.are_people and covering_nouns(name[-1].stem) & self.covers
            is_in_list = sentence.before(name[0]).find(
                "@label (,|and|or|plus)+ @det? $"
            ) and not sentence.after(name[-1]).find("^ ('s|@verb|@aux)")
            strangers = [
                word for word in name[:-1] if "place" not in word and word.stem not in SETS["qualities"]
            ]
            is_strange = is_whole and not is_proper(name) and (strangers or is_unlisted(name[-1]))
            if is_strange:
                raise story.ledger.refusal(name, "it is not known what this is made up of")
            if is_rival or (is_in_list and self.mentioned(story.clause_of(name[0]))):
                raise story.ledger.refusal(name, "a further kind of thing appears")
        for name in (name for name in self.names if self.are_given and name[-1].stem not in self.covers):
            if len(name) > 1 and self.mentioned(name):
                raise story.ledger.refusal(name, "the usual value may not hold for these")
        return names

    def _common_covers(self) -> set[str]:
        # "Apple pies" and "cherry pies" are no fruit.
        are_modifiers = any(self.mentioned(name[:-1]) and name[-1].stem in self.shared for name in self.names)
        own = (
            set.intersection(*map(self._covers_of, self.all))
            if self.are_people or not are_modifiers
            else set()
        )
        covers = own | ANY_THINGS | self.shared | {"ones", "one"}
        covers |= {noun for word in self.shared for noun in COVERS.get(word, ())}
        if self.are_people or self.shared & {"ticket", "seat", "admission", "pass"}:
            covers |= covering_nouns("adult")
        covers |= set() if "person" in covers else {"prize", "gift", "souvenir"}
        if "piece" in self.shared and self.story.told.tagged("valued"):
            covers.add("coin")
        for hit in self.story.hits(f"@n{len(self.all)} @adjective* @kindword of <noun: @label+>"):
            covers |= set() if self.mentioned(hit["noun"]) else stems(hit["noun"])
        return covers

    def _covers_of(self, kind: Kind) -> set[str]:
        covers = {noun for word in kind.words for noun in covering_nouns(word)}
        return covers | (set(COVERS["@person"]) if self._is_person(kind) else set())

    def _is_person(self, kind: Kind) -> bool:
        return any("person" in token for token, its in self._mentions.items() if its is kind)

    def kind_of(self, token: Token) -> Kind | None:
        return self._mentions.get(token)

    def mention(self, token: Token, kind: Kind) -> None:
        self._mentions[token] = kind
        self.story.ledger.claim([token])

    def claim_mentions(self) -> None:
        """Claims the mentions, and the words that share a whole out among them."""
        story = self.story
        story.ledger.claim(token for token in self._mentions if "label" not in token)
        story.ledger.claim(token for token in story.told.tagged("role") if token.stem in self.shared)
        story.claim(f"(the|these) <it: @n{len(self.all)}>|@kindword")
        for clause in story.clauses:
            for hit in clause.find_all(
                "<it: some|either|others> &(_{0,3} @label)|the <it: @partition> !(@q)"
            ):
                is_shared_out = self.mentioned(story.chunk_of(hit["it"][0])) and not clause.find("than|as")
                story.ledger.claim(hit["it"] if is_shared_out else ())
            if self.is_listing(clause) and clause.find("(@be|all|either|@price) _+ or"):
                story.claim("or", clause)

    def may_cover(self, noun: Token) -> bool:
        """Whether a noun is listed as covering every kind, as "people" does adults and children."""
        return noun.stem in self.covers

    def accept_sorts(self) -> None:
        """Lets a question say "of each color", "each appliance" or "at each price"."""
        for ask in self.story.asks:
            for hit in ask.find_all("(each|both|the @n2) (@kindword of)? <noun: _> !(@label)"):
                noun = hit["noun"][0]
                sorts = noun.among("sort", "kindword") or noun.word in ("length", "amount", "value", "rate")

                is_sorted = bool(Span(ask[: hit.start]).find("(of|at|in|on) $"))
                is_lot = "sum" in noun or noun.stem in SETS["pack"]
                is_kind = "category" in noun and not is_lot and self.may_cover(noun)
                if (sorts and is_sorted) or is_kind:
                    self.aliases.add(noun)
                    self.story.ledger.claim([noun])

    def require_no_share_asked(self) -> None:
        """Where the kinds are what is counted, "how many did each buy" asks about something else."""
        for ask in self.story.asks:
            if ask.find("!(of|at|in|on|for|@attend|@price) _ (each|both) !(@price)"):
                raise self.story.ledger.refusal(ask, "the things are not shared out in this way")

    def is_listing(self, clause: Span) -> bool:
        """Whether the clause names every kind, one after another."""
        mentions = [token for token in clause if token in self._mentions]
        if len(self.mentioned(mentions)) < len(self.all):
            return False
        between = clause.after(mentions[0]).before(mentions[-1])
        return bool(between.find("and|or|,")) and all(
            token in self._mentions for token in between.tagged("verb", "aux", "q")
        )
