"""Checks that all else in a story of counting is setting: one owner, one place, and no further kind of thing."""

from collections.abc import Sequence

from serving.word_problems.aligner.counting import times
from serving.word_problems.aligner.counting.cast import NAME, Cast, Kind
from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.lexicon import SCENERY, SETS
from serving.word_problems.aligner.names import names_in, opener_of, stems
from serving.word_problems.aligner.stories.story import WORD, Story
from serving.word_problems.aligner.tokens import NOTHING, Token, require

_LIST = f"({NAME} 's?)+ ((,|and|or|plus)+ (@det|some)? ({NAME} 's?)+)+"
_SPEAKERS = {"he": "he", "his": "he", "she": "she", "her": "she", "i": "i", "my": "i", "you": "you"}
# Sums that are the story's own only if it also holds such words as these.
_EARNING = "@rate|~earn|@be ~pay|~get @money"
_SUMS_OF = {
    **dict.fromkeys(("rent", "rental"), "~rent|~lease"),
    **dict.fromkeys(("donation", "contribution"), "charity|~donate|~contribute|~donor"),
    **dict.fromkeys(("wage", "pay", "salary", "bonus"), _EARNING),
    **dict.fromkeys(("saving", "fund", "deposit", "balance"), "~save|~deposit|bank|bills|coins"),
    "budget": "~use|~spend",
    "due": "~member",
}
_LATER_EVENT = "@date|(@sell|@gain|@buy|@have) (a|an|the|@n2)|@be !(@stative) @verb"
_ALTERING = (
    "@price|@parting|~count|(@partition|each|every) _{0,2} (@verb|@aux)|@be (sold|raised|collected|taken)"
)
_IDIOMS = (
    "(a|an) (different|separate)|(should|would) have @verb|@label used to ~cost|how many @kindword"
    "|all but|besides|can _{1,3} (hold|contain|seat) $|@be counted|(some|part) of (the|them|these|those) _{0,2} (and|$)"
)


def is_setting(name: Span) -> bool:
    return name[-1].among("place", "person", "agent") or all(
        "capital" in t and "plural" not in t for t in name
    )


def _is_proper(story: Story, token: Token) -> bool:
    return (
        "capital" in token
        and "noun" not in token
        and not any(other.stem == token.stem and "capital" not in other for other in story.whole)
    )


def require_no_third_kind(cast: Cast) -> None:
    story = cast.story
    for clause in (*story.clauses, *story.asks):
        for hit in clause.find_all(_LIST):
            names = names_in(hit.tokens.without("@label+ 's &(@label)")) or [hit.tokens]
            strangers = [name for name in names if cast.foreign(name[-1:]) and not cast.mentioned(name)]
            if strangers and len(strangers) < len(names) and story.ledger.unclaimed(strangers[0]):
                raise story.ledger.refusal(strangers[0], "a further kind of thing appears:")


def is_the_sum(story: Story, noun: Token) -> bool:
    """Whether a noun for a sum of money names the very sum that the story is about."""
    needed = _SUMS_OF.get(noun.stem)
    earlier = Span(token for token in story.whole if token.start < noun.start)
    return (
        needed is None
        or noun.stem in stems(earlier)
        or bool(Span(t for t in story.whole if t is not noun).find(needed))
    )


def _is_priced_itself(fact: Span, name: Span) -> bool:
    """Whether the money is what the named thing costs, as in "the jar costs $5"."""
    if name[-1].stem in SETS["heap"] or fact.after(name[-1]).find("^ 's"):
        return False
    if opener_of(fact, name) is NOTHING:
        return bool(fact.after(name[-1]).find("^ @aux* (~cost|~price|worth|~value|@sell for)"))
    return bool(fact.before(name[0]).find("@price of @det @label* $"))


def _may_be_the_event(cast: Cast, name: Span) -> bool:
    """Whether an event that a later fact brings in is the story's own, as "the bake sale" need not be."""
    earlier = Span(token for token in cast.story.whole if token.start < name[0].start)
    if name[-1].stem in SETS["sideline"] or not stems(cast.foreign(name[:-1])) <= stems(earlier):
        return False
    return name[-1].stem in SETS["any_event"] or not earlier.tagged("occasion")


def _may_join(cast: Cast, fact: Span, name: Span, *, has_owner: bool) -> bool:
    """Whether a person or a place may first appear in a later fact, as in "the club took in $80"."""
    head, after = name[-1], fact.after(name[-1])
    if after.find("^ ('s @label)? (~count|~see|~notice)"):
        return not fact.tagged("money")
    if "kin" in head:
        return False
    if _is_proper(cast.story, head) or not fact.before(name[0]).find("(the|@possessive) @adjective* $"):
        return not has_owner and opener_of(fact, name) is NOTHING and not after.find("^ 's")
    is_cause = fact.before(name[0]).find("@money for the $") and "occasion" not in head
    if is_cause and not head.among("agent", "person"):
        return False
    if "occasion" in head and not _may_be_the_event(cast, name):
        return False
    if "person" in head and after.find("^ @have @money") and cast.story.told.before(name[0]).tagged("person"):
        return False
    is_paid = "person" in head and after.find("^ @aux* (~earn|~make)")
    return not has_owner or (head.among("agent", "occasion") and not is_paid)


def _fits_fact(cast: Cast, fact: Span, name: Span, *, opens: bool, has_owner: bool) -> bool:
    """Whether a name that is none of the things may stand in a fact. `opens` says that the fact is the first."""
    story, head = cast.story, name[-1]
    opener, after = opener_of(fact, name), fact.after(head)
    earlier = stems(token for token in story.whole if token.start < name[0].start)
    is_known = head.stem in earlier or ("capital" in head and bool(stems(name) & earlier))
    of_money = bool(fact.tagged("money"))
    if head.stem in SETS["stuff"] and story.told.tagged("rate"):
        return True
    if "sum" in head and (of_money or head.stem in ("load", "cargo", "score")):
        return is_the_sum(story, head) and not (
            cast.are_given and head.stem in ("bill", "tab", "check") and not opens
        )
    if of_money and not cast.mentioned(fact) and _is_priced_itself(fact, name):
        return False
    if head.stem in SETS["some_people"] and "plural" in head and "person" in cast.covers:
        return False
    if (
        is_setting(name)
        or "attend" in opener
        or ("act" in opener and opener.word.endswith("ing") and of_money)
    ):
        return opens or is_known or _may_join(cast, fact, name, has_owner=has_owner)
    if opener is NOTHING or opener.word in ("that", "if") or after.find("^ 's"):
        acts = not of_money or after.find("^ 's|^ (@prep @det? @label+)? @aux* (@have|!(@price) @verb)")
        return bool(acts) and (
            is_known or (opens and not (earlier and "plural" in head and "capital" not in head))
        )
    is_paid_for = of_money and opener.word in ("on", "for", "of", "from", "in", "with")
    return "prep" in opener and not is_paid_for and (is_known or (opens and opener.word != "with"))


def _owner_sort(story: Story, span: Span, name: Span) -> str:
    """ "name", "person" or "place", if the name is an owner here. A story may have one of each sort."""
    head, opener = name[-1], opener_of(span, name)
    owns = (
        opener is NOTHING
        or opener.among("aux", "joint")
        or opener.word == "by"
        or span.after(head).find("^ 's")
    )
    is_owned = span.before(name[0]).find("'s $") and "person" not in head
    if not owns or is_owned or head.among("occasion", "agent", "sum"):
        return ""
    return "name" if _is_proper(story, head) or "kin" in head else "person" if "person" in head else "place"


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
    owners: dict[str, set[str]] = {}
    has_owner = False
    ordered = sorted(dict.fromkeys(facts), key=lambda fact: fact[0].start)
    for span in (*ordered, *story.asks):
        for name in names_in(span):
            if cast.mentioned(name) or not ledger.unclaimed(cast.foreign(name[-1:])):
                continue
            if span in ordered and not _fits_fact(
                cast, span, name, opens=span is ordered[0], has_owner=has_owner
            ):
                raise ledger.refusal(name, "a fact speaks of something else:")
            sort = _owner_sort(story, span, name)
            if sort and not owners.setdefault(sort, stems(name)) & stems(name):
                raise ledger.refusal(name, "the text speaks of another owner:")
        has_owner = has_owner or bool(owners) or bool(span.find("he|she|i|you"))
    spoken = story.whole.without("@offer you|you @gain @q @label? (for (each|every)|per)")
    speakers = {_SPEAKERS[token.word] for token in spoken if token.word in _SPEAKERS}
    are_apart = len(speakers) > 1 or (speakers & {"i", "you"} and "name" in owners)
    require(not are_apart, "the text speaks of more than one person")
    require_one_place(cast, [*ordered, *story.asks], "(in|on|at) @det <place: @label* !(@occasion) @place>")
    require_one_place(cast, ordered, "(for|at) @det <place: @label* @occasion>")
    if not story.told.tagged("occasion") and story.told.find("band|choir|team|chorus|orchestra|cast"):
        require(not any(ask.find("audience") for ask in story.asks), "the question is about another group")
    is_interim = any(span.find("by @date") for span in story.sentences)
    require(
        not is_interim or len({story.sentence_of(fact[0]) for fact in facts}) == 1,
        "the facts may be of different times",
    )
    times.require_one_tense(story, facts)


def _told_before(story: Story, clause: Span) -> Span:
    return Span(token for token in story.whole if token.start < clause[0].start)


def _only_lists(cast: Cast, clause: Span, *, is_early: bool) -> bool:
    """Whether a clause that names the kinds says no more than that they are the kinds."""
    story, sharing = cast.story, clause.tagged("partition")
    is_shared_out = sharing and len(cast.mentioned(story.sentence_of(clause[0]))) == len(cast.all)
    is_company = is_early and clause.find("^ @capital (@verb|@aux)+ @label? with @det? (@person|@capital)+ $")
    if is_company and len(cast.mentioned(clause)) == len(cast.all):
        return True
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
    if clause.find("^ @pronoun ~count the (number of)? @label $") and stems(clause) <= cast.covers:
        return True
    follows_kinds = cast.mentioned(_told_before(cast.story, cast.story.sentence_of(clause[0])))
    if clause.find("^ (@n2|@n3) @kindword of @label+ @be sold") and not follows_kinds:
        return True
    return not (clause.find(_ALTERING) or (follows_kinds and clause.find("@partition|too|also|them|@plural")))


def _is_adjunct(cast: Cast, clause: Span, *, is_early: bool) -> bool:
    """Whether a stretch with no verb only says where or when, or repeats what is known."""
    if stems(clause) <= cast.covers | stems(_told_before(cast.story, clause)):
        return True
    is_oblique = clause.find("^ (@prep|after|before)")
    is_setting_only = all(is_setting(name) or "category" not in name[-1] for name in names_in(clause))
    leads = all(token.start > clause[0].start for token in cast.story.spent)
    return (is_early and not clause.tagged("plural")) or bool(is_oblique and is_setting_only and leads)


def require_only_scenery(cast: Cast, stated: Sequence[Span]) -> list[Span]:
    """A clause that states no figure sets the scene before the figures, or lists the kinds. Returns the lists."""
    story = cast.story
    first = min(span[0].start for span in stated)
    told = {token for span in stated for token in span}
    listings = []
    for clause in filter(story.ledger.unclaimed, filter(told.isdisjoint, story.clauses)):
        is_early, sentence = clause[-1].start < first, story.sentence_of(clause[0])
        if cast.mentioned(clause):
            fits = _only_lists(cast, clause, is_early=is_early)
            listings.append(clause)
        elif clause.tagged("verb", "aux"):
            is_purpose = (
                clause[0] is sentence[0] and clause.find("^ to @verb") and not told.isdisjoint(sentence)
            )
            fits = bool(is_early or is_purpose) and _only_sets_scene(cast, clause)
        else:
            fits = _is_adjunct(cast, clause, is_early=is_early)
        if not fits:
            raise story.ledger.refusal(clause, "something else is said:")
    return listings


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
            if not (is_verb or token.among("harmless", "label")):
                raise story.ledger.refusal([token])
        if not sentence.tagged("verb", "aux", "wh") and sentence not in story.asks:
            raise story.ledger.refusal(sentence, "no known verb is in")
