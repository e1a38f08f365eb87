"""Checks that all else in a story of counting is setting: one owner, one place, and no further kind of thing."""

from collections.abc import Sequence

from serving.word_problems.aligner.counting import times
from serving.word_problems.aligner.counting.cast import Cast, Kind
from serving.word_problems.aligner.counting.story import WORD, Story
from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.lexicon import SCENERY, SETS
from serving.word_problems.aligner.names import names_in, opener_of, stems
from serving.word_problems.aligner.tokens import NOTHING, Token, require

_PLACING = ("at", "in", "on", "during", "for", "from", "to", "of", "by")
_LATER_EVENT = "@date|(@sell|@gain|@buy|@have) (a|an|the|@n2)|@be !(@stative) @verb"
_ALTERING = (
    "also|too|several|various|@price|@parting|~count|(@partition|each|every) _{0,2} (@verb|@aux)"
    "|@be (sold|raised|collected|taken)"
)
_IDIOMS = (
    "(a|an) (different|separate)|(should|would) have @verb|@label used to ~cost|how many @kindword"
    "|@q (different|separate) @label _* @money|all but"
    "|can _{1,3} (hold|contain|seat) $|@be counted|(some|part) of (the|them|these|those) _{0,2} (and|$)"
)


def is_setting(name: Span) -> bool:
    return bool(name.find("(@place|@person|@agent|dinner|breakfast|lunch) $")) or not name.find(
        "!(@capital|@kin) _|@plural"
    )


def _is_priced_itself(fact: Span, name: Span) -> bool:
    """Whether the money is what the named thing costs, as in "the jar costs $5"."""
    if name[-1].stem in SETS["heap"] or fact.after(name[-1]).find("^ 's"):
        return False
    if opener_of(fact, name) is NOTHING:
        return bool(fact.after(name[-1]).find("^ @aux* (~cost|~price|worth|~value|@sell for)"))
    return bool(fact.before(name[0]).find("@price of @det @label* $"))


def _is_the_event(name: Span, earlier: Span) -> bool:
    """Whether an event that a later fact brings in is the story's own, as "the raffle" need not be."""
    is_first = (
        "occasion" in name[-1] and not earlier.tagged("occasion") and name[-1].stem not in SETS["sideline"]
    )
    return len(name) == 1 and (is_first or name[-1].stem in SETS["any_event"])


def _fits_fact(cast: Cast, fact: Span, name: Span, *, opens: bool) -> bool:
    """Whether a name that is none of the things only says who acts in a fact, or where. `opens` marks the first."""
    story, head = cast.story, name[-1]
    opener, earlier = opener_of(fact, name), story.whole.before(name[0])
    is_known = head.stem in stems(earlier) or ("capital" in head and bool(stems(name) & stems(earlier)))
    of_money = bool(fact.tagged("money"))
    if (
        "sum" in head
        or fact.after(name[0]).find("^ of @bare")
        or (head.stem in SETS["stuff"] and story.told.tagged("rate"))
    ):
        return not (cast.are_given and head.stem in ("bill", "tab", "check"))
    is_crowd = "person" in head and "plural" in head and "person" in cast.covers
    if is_crowd or (of_money and not cast.mentioned(fact) and _is_priced_itself(fact, name)):
        return False
    is_expected = opens or is_known or _is_the_event(name, earlier)
    if (
        opener is NOTHING
        or opener.among("date", "time", "in_time")
        or opener.word in ("that", "if")
        or fact.after(head).find("^ 's")
    ):
        is_first_actor = not earlier.find("(@capital|@person|he|she|i|you) (@have|@verb)")
        is_owners = (
            "agent" in head and not fact.after(head).find("^ ~earn") and fact.before(name[0]).find("the $")
        )
        return bool(
            is_expected
            or is_owners
            or (
                is_first_actor
                and is_setting(name)
                and head.stem not in SETS["sideline"]
                and not fact.after(head).find("^ ~earn")
            )
        )
    is_placed = (
        opener.among("attend", "act", "use", "staging", "have", "pronoun", "gain") or opener.word in _PLACING
    )
    return is_placed and is_expected and is_setting(name)


def require_one_place(cast: Cast, spans: Sequence[Span], pattern: str) -> None:
    """The spans that name a place, as the pattern's `place`, must all name one."""
    named = []
    for span in spans:
        names = (hit["place"] for hit in span.find_all(f"{pattern} !(@label)"))
        named.append(
            {name[-1].stem for name in names if cast.foreign(name[-1:]) and not cast.mentioned(name)}
        )
    require(not any(named) or set.intersection(*filter(None, named)), "the facts are about different places")


def require_one_setting(cast: Cast, facts: Sequence[Span]) -> None:
    story, ledger = cast.story, cast.story.ledger
    ordered = sorted(dict.fromkeys(facts), key=lambda fact: fact[0].start)
    for fact in ordered:
        for name in names_in(fact):
            is_other = not cast.mentioned(name) and ledger.unclaimed(cast.foreign(name[-1:]))
            if is_other and not _fits_fact(cast, fact, name, opens=fact is ordered[0]):
                raise ledger.refusal(name, "a fact speaks of something else")
    spans = [*ordered, *story.asks]
    require_one_place(cast, spans, "(in|on|at) @det <place: @label* !(@occasion) @place>")
    require_one_place(cast, spans, "(^|@aux) @det <place: @label* !(@occasion|@agent) @place> &(@verb|@aux)")
    require_one_place(cast, ordered, "(for|at) @det <place: @label* @occasion>")
    spoken = story.whole.without("@offer you|you @gain @q")
    others = spoken.find("he|she") or (
        spoken.find("(^|@aux) @capital !(@noun|@plural) @verb") and spoken.find("@wh _* @capital")
    )
    require(not (spoken.find("i|you") and others), "the text speaks of more than one person")
    for ask in story.asks:
        whose = ask.find("(do|does|did|will) @possessive <who: @label+>")
        require(not whose or stems(whose["who"]) <= stems(story.told), "the question is about someone else")
    times.require_one_time(story, ordered)


def _told_before(story: Story, clause: Span) -> Span:
    return Span(token for token in story.whole if token.start < clause[0].start)


def _only_lists(cast: Cast, clause: Span, *, is_early: bool) -> bool:
    """Whether a clause that names the kinds says no more than that they are the kinds."""
    story, sharing = cast.story, clause.tagged("partition")
    is_shared_out = sharing and len(cast.mentioned(story.sentence_of(clause[0]))) == len(cast.all)
    if not (is_shared_out or cast.is_listing(clause)) or clause.tagged("parting"):
        return False
    if is_early:
        return True
    if len(sharing) == 1 < len(cast.mentioned(clause)) and not clause.find("either|@partition _* or"):
        return False
    strangers = [name for name in names_in(clause) if story.ledger.unclaimed(cast.foreign(name[-1:]))]
    known = stems(_told_before(story, clause))
    return not clause.find(_LATER_EVENT) and all(stems(name) <= known for name in strangers)


def _only_sets_scene(cast: Cast, clause: Span) -> bool:
    follows_kinds = cast.mentioned(_told_before(cast.story, cast.story.sentence_of(clause[0])))
    return not (clause.find(_ALTERING) or (follows_kinds and clause.find("@partition|too|also|them|@plural")))


def require_only_scenery(cast: Cast, stated: Sequence[Span]) -> None:
    """A clause that states no figure sets the scene before the figures, or lists the kinds."""
    story = cast.story
    first = min(span[0].start for span in stated)
    told = {token for span in stated for token in span}
    for clause in filter(story.ledger.unclaimed, filter(told.isdisjoint, story.clauses)):
        is_early = clause[-1].start < first
        if cast.mentioned(clause):
            fits = _only_lists(cast, clause, is_early=is_early)
        elif clause.tagged("verb", "aux"):
            fits = is_early and _only_sets_scene(cast, clause)
        else:
            leads = clause.find("^ @prep") and all(token.start > clause[0].start for token in story.spent)
            fits = bool(
                is_early or leads or stems(clause) <= cast.covers | stems(_told_before(story, clause))
            )
        if not fits:
            raise story.ledger.refusal(clause, "this states no figure, and may change what the figures mean")


def sole_kind(cast: Cast, quantity: Token) -> Kind | None:
    """The kind whose own amount this is, in a sentence as plain as "there are 9 cows" or "Ada has 20 marbles"."""
    sentence = cast.story.sentence_of(quantity)
    subject = f"(the (@price|@of_length|@of_weight|number|@label) of)? @det? (@pronoun|{WORD}+)"
    plain = sentence.find(f"^ (there @be|{subject} (@have|@verb|@be)) @q ({WORD}*|@degree) $")
    named = cast.mentioned(sentence)
    return named[0] if plain and len(named) == 1 else None


def claim_opening(story: Story, stated: Sequence[Span]) -> None:
    """Claims loose words such as "after" and "up" in the clauses and phrases that come before every figure."""
    first = min(stated, key=lambda span: span[0].start)
    lead = first.find("^ (@prep|after|before) (!(@q|@verb|@aux) _)+? &(@pronoun|@det|there|@capital)")
    end = lead.tokens[-1].end if lead else first[0].start
    story.ledger.claim(
        t
        for t in story.told
        if t.end <= end and "loose" in SCENERY.get(t.word, ()) and (t.word == "one" or "q" not in t)
    )


def require_known_words(story: Story, harmless: str) -> None:
    """Every word is claimed, harmless, a known verb, or part of a name."""
    if idiom := story.whole.find(_IDIOMS):
        raise story.ledger.refusal(idiom.tokens)
    for sentence in story.sentences:
        story.claim(harmless, sentence)
        story.claim(
            "then &(@wh)|@role <it: one>|(at|in|on|during) <it: one> @label* @place|@kindword", sentence
        )
        for token in story.ledger.unclaimed(sentence):
            is_verb = "verb" in token and not token.among("hazard", "parting")
            # In "the table cover costs", a verb's base form ends a name.
            is_noun = token.word == token.stem and story.before(token).find("!(@plural) @label $")
            is_verb = is_verb and not (is_noun and story.after(token).find("^ (costs|is|was|weighs|has)"))
            if not (is_verb or token.among("harmless", "label")):
                raise story.ledger.refusal([token])
        if not sentence.tagged("verb", "aux", "wh") and sentence not in story.asks:
            raise story.ledger.refusal(sentence, "this has no known verb")
