"""Balances a story's ledger: every word is claimed or harmless, and the facts speak of one situation."""

from collections.abc import Iterable, Sequence

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.stories.kinds import Kind, Kinds
from serving.word_problems.aligner.stories.labels import is_in_place
from serving.word_problems.aligner.stories.story import WORD, Story, stems
from serving.word_problems.aligner.tokens import Token, require

_OCCASION = "(last|this|that same?|the|a|one) (@adjective|given|hot)* (@date 's?)? (@in_time|@date)|@date+|<one: @time> !(@wh)"
_SUBJECT = (
    "(^|@aux|@joint|@prep) @det? @adjective* <who: @label+> ('s|!(@be) (@verb|@aux)|@be @sell|@be @buy)"
)
_CONFLICTS = ({"buy", "sell"}, {"have", "sell"}, {"have", "buy"})


def _require_no_asides(story: Story, kinds: Kinds | None, cues: str) -> None:
    """Once the things or the figures have appeared, a sentence with no figure could change what they mean.

    It may only list the kinds, or hold one of the frame's own cues.
    """
    begun = False
    for sentence in story.sentences:
        named = kinds.mentioned(sentence) if kinds else []
        if not sentence.tagged("q", "wh") and not (cues and sentence.find(cues)):
            lists_all = kinds and len(named) == len(kinds.all) and not sentence.find("@be @verb|@date")
            if sentence.find("~count|~fee|@be @gain") or (begun and not lists_all):
                raise story.ledger.refusal(sentence, "something else is said:")
        begun = begun or bool(
            named
            or (cues and sentence.find(cues))
            or sentence.find("!(@n2 @adjective* (@label|@kindword)) @q")
        )


def audit(story: Story, words: str, verbs: Sequence[str], kinds: Kinds | None = None, cues: str = "") -> None:
    """`words` is a pattern of what this frame makes harmless. Verbs of other groups may only set the scene."""
    _require_no_asides(story, kinds, cues)
    story.claim(words)
    story.claim("then &(@wh)")
    ledger = story.ledger
    first_fact = next((story.chunk_of(token)[0].start for token in story.whole if "q" in token), 0)
    for sentence in story.sentences:
        for at, token in enumerate(sentence):
            if token in ledger.claimed or "harmless" in token:
                continue
            if "label" in token:
                fits = is_in_place(sentence, at)
            else:
                allowed = token.among("stative", *verbs) or token.start < first_fact
                fits = "verb" in token and allowed and "hazard" not in token
            if not fits:
                raise ledger.refusal([token])
        if not sentence.tagged("verb", "aux", "wh") and sentence not in story.asks:
            raise ledger.refusal(sentence, "no known verb is in")


def require_one_occasion(story: Story) -> None:
    """Claims words such as "on Monday", as long as they all speak of one time."""
    story.claim("(by|at) the end of the (@in_time|@date|@place)")
    occasions: dict[str, Token] = {}
    for hit in story.whole.find_all(_OCCASION):
        last = hit.tokens[-1]
        if hit["one"] and (
            last.value != 1 or last.per or story.chunk_of(last).before(last).find("!(on|in) _")
        ):
            continue
        if story.ledger.unclaimed(hit.tokens) != list(hit.tokens) or not (last.stem or last.unit):
            continue
        story.ledger.claim(hit.tokens)
        if hit.tokens[0].word not in ("that", "the"):
            name = last.unit.name if last.unit else last.stem
            occasions.setdefault(name + " before" * (hit.tokens[0].word == "last"), last)
    if len(occasions) > 1 or any(token not in story.told for token in occasions.values()):
        raise story.ledger.refusal(list(occasions.values())[-1:], "the text speaks of another time:")


def require_one_owner(story: Story, things: set[str]) -> None:
    """At most one person and one place may own, buy or sell. The things themselves do not count."""
    owners: dict[bool, set[str]] = {}
    for sentence in story.sentences:
        for hit in sentence.find_all(_SUBJECT):
            who = hit["who"]
            names = stems(who)
            if names & things or ("prep" in hit.tokens[0] and not hit.tokens.find("'s")):
                continue
            if not (
                who.tagged("place", "person", "capital")
                and "plural" not in who[-1]
                or hit.tokens.find("@have")
            ):
                continue
            known = owners.setdefault("place" in who[-1], names)
            if not known & names:
                raise story.ledger.refusal(who, "the text speaks of another owner:")
    speakers = {hit.tokens[0].word for hit in story.whole.find_all("(he|she|i|you) !(a|an)")}
    speakers |= {
        "he" if token.word == "his" else "she" for token in story.whole if token.word in ("his", "her")
    }
    apart = len(speakers) > 1 or (speakers & {"i", "you"} and False in owners)
    require(not apart, "the text speaks of more than one person")
    story.ledger.claim(token for hit in story.whole.find_all("from @possessive @kin") for token in hit.tokens)
    if kin := [
        token
        for token in story.ledger.unclaimed(story.whole.tagged("kin"))
        if token.stem not in things | owners.get(False, set())
    ]:
        raise story.ledger.refusal(kin[:1], "the text speaks of another person:")


def require_one_place(story: Story, clauses: Iterable[Span]) -> None:
    places = [
        {hit["place"][-1].stem for hit in c.find_all(f"(in|on|at) @det <place: {WORD}* @place>")}
        for c in clauses
    ]
    named = [place for place in places if place]
    require(not named or set.intersection(*named), "the facts are about different places")


def verb_groups(clause: Span) -> set[str]:
    groups = {group for group in ("buy", "sell") if clause.tagged(group)}
    return groups | ({"have"} if clause.find("@have !(to|@verb|@be)|~own|~keep") else set())


def require_one_event(story: Story, facts: Sequence[Span]) -> None:
    """What is had, what is bought and what is sold are different things, and nothing may happen after the facts."""
    groups = set().union(*map(verb_groups, (*facts, *story.asks)))
    require(
        not any(conflict <= groups for conflict in _CONFLICTS), "the text mixes having, buying and selling"
    )
    start = min((fact[0].start for fact in facts), default=0)
    for clause in story.clauses:
        happens = [token for token in clause.tagged("verb") if not token.among("stative", "use", "attend")]
        if happens and clause[0].start > start and not clause.tagged("q") and clause not in facts:
            raise story.ledger.refusal(clause, "something else happens:")


def require_about_all(kinds: Kinds, quantity: Token, known: Iterable[str] = ()) -> Span:
    """A total must be about every kind, and may name nothing else but its owner and its place."""
    story = kinds.story
    clause = story.clause_of(quantity)
    mentions = [token for token in clause if kinds.kind_of(token)]
    # "29 coins made of 25-cent pieces and 10-cent pieces" runs on past the clause.
    by_rates = all("q" in token for token in mentions) and story.after(quantity).find(
        "^ (@label* (@prep|~consist|all|@be|which)+ @q @label*|@q @label?) (and|or) @q"
    )
    if 0 < len(kinds.mentioned(mentions)) < len(kinds.all) and not by_rates:
        raise story.ledger.refusal(clause, "a total is given for only some of the kinds in")
    require_no_strangers(kinds, clause, known)
    return clause


def require_no_strangers(kinds: Kinds, clause: Span, known: Iterable[str] = ()) -> None:
    acts = "@have|@gain|@sell|@buy|@act|@use|@offer|~count|~see|~notice|~contain|~hold|~own|~carry|~keep|~consist"
    agent = clause.find(f"^ (@prep @det? {WORD}+)? @det? <who: {WORD}+> ('s|@aux* ({acts}))")
    excused = [*(agent["who"] if agent else ())]
    excused += [hit["who"][0] for hit in clause.find_all("@buy by @det? <who: @person|@capital>")]
    excused += [token for hit in clause.find_all("(at|in) the? @capital+") for token in hit.tokens]
    if not clause.find("^ @det? @label* @place @be? (~cost|~price)"):
        excused += [token for hit in clause.find_all(f"{WORD}* @place !(@label)") for token in hit.tokens]
    for token in kinds.foreign(clause):
        if token not in excused and token.stem not in known and token not in kinds.story.ledger.claimed:
            raise kinds.story.ledger.refusal([token], "a fact speaks of something else:")


def require_no_third_kind(kinds: Kinds, measure: str = "") -> None:
    """Refuses a thing that is listed with the kinds, or named like them, or is simply said to be there too."""
    story = kinds.story
    priced = [token for kind in kinds.all if kind.rate for token in story.chunk_of(kind.rate)]
    first_total = min((token.start for token in story.spent), default=0)
    for clause in story.clauses:
        strangers = [
            token
            for token in story.ledger.unclaimed(kinds.foreign(clause))
            if token.stem != measure and token not in priced
        ]
        lists = [hit.tokens for hit in clause.find_all(f"{WORD}+ ((,|and|or)+ @det? {WORD}+)+")]
        suspects = [token for names in lists if kinds.mentioned(names) for token in names]
        if not clause.tagged("q"):
            compounds = clause.find_all("!(@place|@capital) @label 's? &(<head: @label>)")
            suspects += [hit.tokens[0] for hit in compounds if hit["head"][0].stem in kinds.shared]
            purposes = [
                token
                for hit in clause.find_all("for @det? @label+")
                for token in hit.tokens
                if "person" not in token
            ]
            suspects += [token for token in clause.tagged("plural") if token not in purposes]
            is_aside = not clause.tagged("verb", "aux") and not clause.find("^ (in|on|at|during|for)")
            suspects += strangers if is_aside or clause[0].start > first_total else ()
        if third := [token for token in suspects if token in strangers]:
            raise story.ledger.refusal(third[:1], "a further kind of thing appears:")
        if (
            stems(clause)
            and not clause.tagged("q", "partition")
            and len(kinds.mentioned(story.sentence_of(clause[0]))) == 1
        ):
            raise story.ledger.refusal(clause, "something more is said of one kind in")


def sole_kind(kinds: Kinds, quantity: Token) -> Kind | None:
    """The kind whose own amount this is, in a clause as plain as "there are 9 cows" or "Ada has 20 marbles"."""
    clause = kinds.story.clause_of(quantity)
    plain = clause.find(f"^ (there @be|@det? (@pronoun|{WORD}+) (@have|@verb)) @q {WORD}* $")
    named = kinds.mentioned(token for token in clause if token is not quantity)
    if not plain or len(named) != 1 or len(clause) != len(kinds.story.sentence_of(quantity)):
        return None
    require_no_strangers(kinds, clause)
    return named[0]
