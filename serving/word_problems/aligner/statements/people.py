"""The people of an age problem, and the mentions that refer to each."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from serving.word_problems.aligner.accounting import UNKNOWN_WORD, is_unlisted
from serving.word_problems.aligner.cues import Hit, Span
from serving.word_problems.aligner.ledger import Ledger
from serving.word_problems.aligner.lexicon import GENDERS, SETS
from serving.word_problems.aligner.names import is_proper, stems
from serving.word_problems.aligner.tokens import Token, require

_OWNER = "<owner: @label 's> &((@role|little|big)? @kin)"
_MENTION = (
    f"({_OWNER}|@det)? (<rank: older|younger|elder|eldest|oldest|youngest|little|big> &(@kin))? "
    "<name: @label{1,3}>"
)
PRONOUNS = "he|she|him|i|me|you|(his|her|my|your) &(own|present|current|age|$|@be)"
_SPEAKERS = {"i": "I", "me": "I", "my": "I", "you": "you", "your": "you"}
_AGES_OF = {"I": "my age", "you": "your age"}
_POSSESSIVES = {"his", "her", "my", "your"}
_MOST_PEOPLE = 3


@dataclass(eq=False)
class Person:
    label: str
    words: Span
    names: set[str] = field(default_factory=set)
    tags: set[str] = field(default_factory=set)
    owner: str = ""


def _recalls(hit: Hit, person: Person) -> bool:
    """A later mention is definite, and keeps the last word of the first unless that is a name."""
    last, is_named = person.words[-1], is_proper(hit["name"]) or is_unlisted(hit["name"][-1])
    keeps_head = is_named or last.stem in stems(hit["name"]) or is_proper([last])
    return keeps_head and not hit.tokens.find("^ (a|an) _")


class People:
    def __init__(self, sentences: Sequence[Span], ledger: Ledger) -> None:
        self._ledger = ledger
        self.everyone: list[Person] = []
        self._referents: dict[Token, Person] = {}
        self._genders: dict[Token, str] = {}
        self.sentences = [s.rewrite(f"<pronoun: {PRONOUNS}>|{_MENTION}", self._mention) for s in sentences]
        require(0 < len(self.everyone) <= _MOST_PEOPLE, "it is unclear whose ages are meant")
        if len(self.everyone) > 2:
            self._require_clear_groups(sentences)
        for sentence in self.sentences:
            for token in sentence.tagged("who"):
                if token not in self._referents:
                    self._referents[token] = self._antecedent(token, sentence)

    def __getitem__(self, mention: Token) -> Person:
        return self._referents[mention]

    def _require_clear_groups(self, sentences: Sequence[Span]) -> None:
        """Of three people, "their ages" may mean two, and "his brother" may be either one's."""
        for at, sentence in enumerate(self.sentences):
            for group in sentence.tagged("everyone"):
                before = sentence.before(group)
                # A question may look back over the whole text, and a fact only to the sentence before.
                earlier = self.sentences[0 if before.find("@wh _{0,2} $") else max(at - 1, 0) : at]
                met = {self._referents.get(token) for span in (*earlier, before) for token in span} - {None}
                if 0 < len(met) < len(self.everyone):
                    raise self._ledger.refusal([group], "it is unclear who is meant by this")
        kin = [hit.tokens[1].stem for sentence in sentences for hit in sentence.find_all("(his|her) @kin")]
        owners = {hit.tokens[0].stem for s in sentences for hit in s.find_all("^ @capital _* (his|her) @kin")}
        require(len(kin) == len(set(kin)) or len(owners - {"the"}) < 2, "it is unclear whose kin is meant")

    def _mention(self, hit: Hit) -> list[Token]:
        token = Token("#", hit.tokens[0].start, hit.tokens[-1].end, frozenset({"who"}))
        if hit["name"]:
            self._referents[token] = self._named(hit)
        elif speaker := _SPEAKERS.get(hit.tokens[0].word):
            self._referents[token] = self._known({speaker}, _AGES_OF[speaker], Span())
        else:
            self._genders[token] = "she" if hit.tokens[0].word in ("she", "her") else "he"
        return [token]

    def _require_aged(self, hit: Hit) -> None:
        """What has an age is a proper name, or a listed noun with listed modifiers, which a name may follow."""
        words = hit["name"]
        nouns = [word for word in words if "person" in word or word.stem in SETS["aged"]]
        modifiers, own = (words.before(nouns[0]), words.after(nouns[-1])) if nouns else (Span(), words)
        is_lower_case = len(own) == 1 and is_unlisted(own[0]) and (nouns or "det" not in hit.tokens[0])
        is_name = (
            not own
            or is_proper(own)
            or (len(own) == 1 and "capital" in own[0] and "det" not in hit.tokens[0])
            or (is_lower_case and not own[0].word.endswith(("lly", "tly", "dly")))
        )
        if not is_name or len(modifiers) + len(nouns) + len(own) != len(words):
            raise self._ledger.refusal(words, "this is not known to have an age")
        if unknown := [word for word in modifiers if word.stem not in SETS["qualities"]]:
            raise self._ledger.refusal(unknown, UNKNOWN_WORD)
        if (
            nouns
            and "plural" in nouns[-1]
            and "a" not in hit.tokens[0].word.split()
            and not Span(hit.span[hit.end :]).find("^ age")
        ):
            raise self._ledger.refusal(words, "several people cannot have one age")

    def _named(self, hit: Hit) -> Person:
        self._require_aged(hit)
        words = hit["name"]
        nouns = words.tagged("person")
        proper = [word.stem for word in words if "person" not in word]
        rank = "".join(token.word for token in hit["rank"])
        phrase = Span([*hit["owner"], *hit["rank"], *words])
        name = self._ledger.wording(phrase)
        label = (
            f"{name}'s age" if "capital" in words[-1] or "det" not in hit.tokens[0] else f"age of the {name}"
        )
        person = self._known({*proper, *(rank + noun.stem for noun in nouns)}, label, phrase)
        person.tags.update(tag for noun in nouns for tag in noun.tags)
        owner = hit["owner"][0].stem if hit["owner"] else person.owner
        if hit.tokens[0].word in _POSSESSIVES:
            person.tags.add(hit.tokens[0].word)
            require(len(person.tags & _POSSESSIVES) == 1, f"there is more than one {words[0].word}")
            others = [other.words for other in self.everyone if other is not person]
            owner = others[0][0].stem if len(others) == 1 and others[0] else owner or hit.tokens[0].word
        require(person.owner in ("", owner), f"there is more than one {words[0].word}")
        person.owner = owner
        self._ledger.named += phrase
        if phrase != person.words and not _recalls(hit, person):
            raise self._ledger.refusal(hit.tokens, "this may be someone else")
        if stems(phrase) != stems(person.words):
            self._ledger.assume("same_thing", person.words, phrase)
        return person

    def _known(self, names: set[str], label: str, words: Span) -> Person:
        matches = [person for person in self.everyone if person.names & names]
        if not matches:
            self.everyone.append(Person(label, words, names))
            return self.everyone[-1]
        # "Her brother Tom" and "her brother Sam" share a noun and are still two people.
        known = matches[0]
        if len(matches) > 1 or not names <= known.names:
            raise self._ledger.refusal(words, "it is unclear who is meant")
        return known

    def _antecedent(self, pronoun: Token, sentence: Span) -> Person:
        """The only person, or, for a pronoun that leads its clause, the one whom the clause does not name."""
        joints = [hit.start for hit in sentence.find_all("(and|but|if) !(@who (@be|will|$|@when))")]
        at = sentence.index(pronoun)
        start = max((joint for joint in joints if joint < at), default=0)
        end = min((joint for joint in joints if joint > at), default=len(sentence))
        mentions = Span(sentence[start:end]).tagged("who")
        named = [self._referents[token] for token in mentions if token in self._referents]
        others = [person for person in self.everyone if person not in named]
        if len(self.everyone) == 1:
            return self.everyone[0]
        genders = {p: {g for name in p.names for g in GENDERS.get(name, ())} for p in self.everyone}
        fitting = [
            person for person, own in genders.items() if own != {"he", "she"} - {self._genders[pronoun]}
        ]
        if len(fitting) == 1 and fitting[0] not in named and genders[fitting[0]] == {self._genders[pronoun]}:
            return fitting[0]
        if mentions[0] is not pronoun or len(others) != 1 or len(mentions) != 2:
            raise self._ledger.refusal([pronoun], "it is unclear who is meant by this")
        return others[0]
