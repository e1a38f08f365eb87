"""Checks what a fact is about: all the kinds or one of them, and nothing else."""

from collections.abc import Iterable

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.stories.kinds import Kind, Kinds
from serving.word_problems.aligner.stories.story import WORD, stems
from serving.word_problems.aligner.tokens import Token

_ACTS = (
    "@have|@gain|@sell|@buy|@act|@use|@offer|@scene|~count|~see|~notice|~contain|~hold|~own|~carry|~keep|~consist"
    "|~seat|~house|~place"
)
_WHEN = "(on|in|during)? (last|this|that|one)? (@date|@in_time|@time)"
_SETTING = (
    f"(at|in|during|@attend|<purpose: for>) @det <name: {WORD}* !(@plural) @label> !(@label)"
    f"|during the <period: @label+>|(a|an) <group: !(@plural) @label> of @bare @plural"
)
_PRICED_PLACE = (
    "!(collection|pile|handful) @place @be? (~cost|~price|worth)|(cost|price|value) of @det @label* @place"
)


def _beside_listed_rates(kinds: Kinds, quantity: Token, mentions: list[Token]) -> bool:
    """Whether the clause holds one end of a list such as "$5 and $10 bills", which runs on past the clause."""
    story = kinds.story
    if not all("q" in token for token in mentions):
        return False
    if mentions[0].start > quantity.start:
        opening = "^ (@label* (@prep|~consist|all|@be|which)+ @q @label*|@q @label?) (and|or) @q"
        return bool(story.after(quantity).find(opening))
    earlier = story.before(mentions[0]).find("<rate: @q> @label? (and|or) $")
    return bool(earlier and kinds.kind_of(earlier["rate"][0]))


def require_about_all(kinds: Kinds, quantity: Token, known: Iterable[str] = ()) -> Span:
    """A total must be about every kind, and may name nothing else but its owner and its place."""
    story = kinds.story
    clause = story.clause_of(quantity)
    mentions = [token for token in clause if kinds.kind_of(token)]
    if 0 < len(kinds.mentioned(mentions)) < len(kinds.all) and not _beside_listed_rates(
        kinds, quantity, mentions
    ):
        raise story.ledger.refusal(clause, "a total is given for only some of the kinds in")
    require_no_strangers(kinds, clause, known)
    return clause


def _setting(kinds: Kinds, clause: Span) -> list[Token]:
    """The words with which the opening sentence says where, or for what occasion, everything happens."""
    opening = kinds.story.sentences[0]
    found: list[Token] = []
    for hit in opening.find_all(_SETTING):
        if not (hit["purpose"] and kinds.story.clause_of(hit.tokens[0]).tagged("money")):
            found += [*hit["name"], *hit["period"], *hit["group"]]
    echoes = [] if clause.tagged("price", "buy") else [t for t in clause if t.stem in stems(found)]
    groups = stems(
        hit["group"][0] for hit in opening.find_all("(a|an) <group: shipment|bouquet|order|set> of @bare")
    )
    echoes += [token for token in clause if token.stem in groups]
    for hit in opening.find_all("@bare <quality: new|@place> <noun: @label>"):
        found += hit["quality"] if hit["noun"][0].stem in kinds.covers else ()
    return found + echoes


def _bystanders(kinds: Kinds, clause: Span) -> list[Token]:
    """The labels in a clause that only say who acts, or where."""
    found: list[Token] = []
    if agent := clause.find(
        f"^ ({_WHEN})? (@prep @det? {WORD}+)? @det?"
        f" <who: @date? {WORD}+ (of @det {WORD}* @place)?> ('s|@aux* ({_ACTS}))"
    ):
        who = agent["who"]
        earlier = stems(token for token in kinds.story.whole if token.start < clause[0].start)
        is_news = earlier and not stems(who) & earlier and "capital" not in who[-1]
        found += who if who.tagged("person", "place") or not is_news else ()
    patterns = ["@buy by @det? (@person|@capital)", "(at|in) the? @capital+", "@place ((from|to) @capital+)+"]
    found += _setting(kinds, clause)
    patterns += [] if clause.tagged("money") and clause.find(_PRICED_PLACE) else [f"{WORD}* @place !(@label)"]
    return found + [token for pattern in patterns for hit in clause.find_all(pattern) for token in hit.tokens]


def require_no_strangers(kinds: Kinds, clause: Span, known: Iterable[str] = ()) -> None:
    strangers = [
        token for token in kinds.story.ledger.unclaimed(kinds.foreign(clause)) if token.stem not in known
    ]
    bystanders = _bystanders(kinds, clause) if strangers else []
    for token in strangers:
        if token not in bystanders:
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
                if "person" not in token or ("person" not in kinds.covers and measure == "dollar")
            ]
            purposes += _setting(kinds, clause)
            suspects += [token for token in clause.tagged("plural") if token not in purposes]
            is_aside = not clause.tagged("verb", "aux") and not clause.find("^ (in|on|at|during|for)")
            is_venue = clause.find("^ (at|for) (a|an|the|any) @verb? @label* @place $") and not clause.tagged(
                "plural"
            )
            sets_prices = is_venue and any(kind.rate in story.sentence_of(clause[0]) for kind in kinds.all)
            suspects += strangers if (is_aside or clause[0].start > first_total) and not sets_prices else ()
        if (
            clause.find("^ some of")
            and len(kinds.mentioned(clause)) > 1
            and len(clause.tagged("partition")) == 1
        ):
            raise story.ledger.refusal(clause, "the kinds are only some of the things in")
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
    subject = f"(the (@price|@of_length|@of_weight|number|@label) of)? @det? (@pronoun|{WORD}+)"
    plain = clause.find(f"^ (there @be|{subject} (@have|@verb|@be)) @q ({WORD}*|@degree) $")
    named = kinds.mentioned(token for token in clause if token is not quantity)
    if not plain or len(named) != 1 or len(clause) != len(kinds.story.sentence_of(quantity)):
        return None
    require_no_strangers(kinds, clause)
    return named[0]
