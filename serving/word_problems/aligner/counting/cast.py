"""The kinds of thing in a story of counting, and the nouns that count them together."""

from collections.abc import Iterable, Sequence

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.lexicon import COVERS, SETS, covering_nouns
from serving.word_problems.aligner.stories.kinds import ANY_THINGS, Kind, Kinds
from serving.word_problems.aligner.stories.narrative import stems
from serving.word_problems.aligner.stories.story import Story
from serving.word_problems.aligner.tokens import Token, require

NAME = "(@label|@role)+"


def names_in(span: Span) -> list[Span]:
    """The runs of words that name something. A plural ends a run, and so does a possessive."""
    names: list[Span] = []
    run: list[Token] = []
    for token in span:
        is_word = "label" in token.tags or "role" in token.tags
        if not (is_word or run):
            continue
        goes_on = "plural" not in token and token.among("place", "capital_sum", "entry", "sum")
        if (
            run
            and (not is_word or ("plural" in run[-1] and "capital" not in run[-1] and not goes_on))
            and "adjective" not in token
        ):
            names.append(Span(run))
            run = []
        if is_word:
            run.append(token)
    return [*names, Span(run)] if run else names


def name_after(story: Story, quantity: Token) -> Span:
    hit = story.after(quantity).find(f"^ (@whole|@adjective)* <name: {NAME}>")
    return names_in(hit["name"])[0] if hit else Span()


class Cast(Kinds):
    """Kinds whose mentions are settled once, name by name."""

    def __init__(self, story: Story, kinds: Sequence[Kind], shared: Iterable[str]) -> None:
        self.story = story
        self.shared = set(shared)
        self.aliases = set()
        self.are_given = False  # whether the kinds are known by common knowledge, and so take no description
        self.names = [name for sentence in story.sentences for name in names_in(sentence)]
        words = [word for kind in kinds for word in kind.words]
        require(len(words) == len(set(words)) and all(kind.words for kind in kinds), "the names overlap")
        self._meanings = {word: kind for kind in kinds for word in kind.words}
        for hit in story.hits("<a: @label> (and|or) (the|@possessive)? <b: @label> <head: @label> !(@label)"):
            # In "checking and savings accounts", the last noun belongs to both.
            a, b, head = (self._meanings.get(hit[part][0].stem) for part in ("a", "b", "head"))
            self.shared |= stems(hit["head"]) if a and b and a is not b and not head else set()
        self._mentions = {kind.rate: kind for kind in kinds if kind.rate}
        self._find_mentions()
        self.all = self.mentioned(story.whole)
        require(len(self.all) == len(kinds) > 1, "two kinds of thing cannot be told apart")
        self._own_covers = [self._covers_of(kind) for kind in self.all]
        are_sorted_people = any(
            self.kind_of(hit.tokens[0]) and hit.tokens[1].stem in self.shared - {"person"}
            for hit in story.hits("@label &(@plural) @person")
        )
        self.are_people = are_sorted_people or all(map(self._is_person, self.all))
        self.covers = self._common_covers()

    def _find_mentions(self) -> None:
        words = self.story.whole.tagged("act")
        for name in self.names:
            head = name[-1]
            # In "the dog park" or "the senior class", no dog and no senior is mentioned.
            is_venue = head.among("place", "person") and "plural" not in head and "role" not in name[0]
            if is_venue and head.stem not in self._meanings and head.stem not in self.shared:
                self.aliases.update(token for token in name if token.stem in self._meanings)
            else:
                words += name
        self._mentions |= {word: self._meanings[word.stem] for word in words if word.stem in self._meanings}

    def _common_covers(self) -> set[str]:
        covers = set.intersection(*self._own_covers) | ANY_THINGS | self.shared | {"ones", "one"}
        covers |= {noun for word in self.shared for noun in COVERS.get(word, ())}
        if self.are_people or self.shared & {"ticket", "seat", "admission", "pass"}:
            covers |= covering_nouns("adult")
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

    def may_cover(self, noun: Token, *, leads: bool) -> bool:
        """Whether a noun such as "sandwiches" can count all the kinds. `leads` says that it comes before them."""
        if noun.stem in self.covers:
            return True
        if "person" in noun or self.are_people:
            return "person" in noun and self.are_people and noun.stem not in SETS["some_people"]
        members = [noun.stem in covers for covers in self._own_covers if covers]
        if noun.stem in SETS["closed"]:
            return bool(members) and all(members)
        if members and not any(members) and noun.stem not in SETS["open"] | SETS["portion"]:
            # "Apple" may be a kind of pie, but "apples" are not.
            plurals = (token for token in self._mentions if "plural" in token)
            if any(covering_nouns(token.stem) for token in plurals):
                return False
        # Where the kinds are all tickets, only a wider word for tickets can count them.
        heads = stems(self.story.told.tagged("plural")) & self.shared - {"ones", "point", "wheel", "person"}
        is_open = noun.stem in SETS["open"]
        is_wider = not heads or (is_open and heads <= stems(self.story.told.tagged("category")))
        return "category" in noun and is_wider and (leads or is_open or any(members))

    def accept_sorts(self) -> None:
        """Lets a question say "of each color", "each appliance" or "at each price"."""
        for ask in self.story.asks:
            for hit in ask.find_all("(each|both|the @n2) (@kindword of)? <noun: _> !(@label)"):
                noun = hit["noun"][0]
                sorts = noun.among("sort", "kindword") or noun.word in ("length", "amount", "value", "rate")
                is_day = noun.among("in_time", "date") and bool(self.story.told.tagged("day"))
                is_sorted = bool(Span(ask[: hit.start]).find("(of|at|in|on) $"))
                is_lot = "sum" in noun or noun.stem in SETS["pack"]
                is_kind = "category" in noun and not is_lot and self.may_cover(noun, leads=True)
                if (sorts and is_sorted) or is_day or is_kind:
                    self.aliases.add(noun)
                    self.story.ledger.claim([noun])

    def require_no_share_asked(self) -> None:
        """Where the kinds are what is counted, "how many did each buy" asks about something else."""
        for ask in self.story.asks:
            if ask.find("!(of|at|in|on|for|@attend|@price) _ (each|both) !(@price)"):
                raise self.story.ledger.refusal(ask, "the things are not shared out as in")

    def is_listing(self, clause: Span) -> bool:
        """Whether the clause names every kind, one after another."""
        mentions = [token for token in clause if token in self._mentions]
        if len(self.mentioned(mentions)) < len(self.all):
            return False
        between = clause.after(mentions[0]).before(mentions[-1])
        return bool(between.find("and|or|,")) and all(
            token in self._mentions for token in between.tagged("verb", "aux", "q")
        )
