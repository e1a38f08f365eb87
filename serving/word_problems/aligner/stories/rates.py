"""Finds the kinds of a story from their rates: each is named by the words beside its own rate alone."""

from collections.abc import Iterable, Sequence

from serving.word_problems.aligner.cues import Span
from serving.word_problems.aligner.lexicon import covering_nouns
from serving.word_problems.aligner.stories.kinds import Kind, Kinds
from serving.word_problems.aligner.stories.story import Story, phrases, stems
from serving.word_problems.aligner.tokens import Token, expect, require

_RANKS = {"cheaper": 0, "weaker": 0, "lower": 0, "dearer": 1, "stronger": 1, "higher": 1}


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
    things = [token for token in things if not token.among("place", "person", "capital")]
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
    if not listed and all(
        story.after(rate).find("^ each? (@prep|per) (@det|each)? @label") for rate in rates
    ):
        # In "tickets cost $8 for adults and $5 for children", the subject belongs to both.
        shared |= stems(chunks[0].before(rates[0])) if chunks[-1][0] is rates[-1] else set()
    names = listed or [_own_phrase(chunk, rate, shared) for chunk, rate in zip(chunks, rates, strict=True)]
    if listed and len(listed[0].tagged("label")) < len(listed[1].tagged("label")):
        shared.add(listed[1][-1].stem)
    if any(name and name[-1].word == "ones" for name in names):
        shared |= {name[-1].stem for name in names if len(name) > 1}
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
            not inner
            or (stems(name) - shared == {"second"} and story.told.find("some"))
            or name[0] in story.chunk_of(rates[0]),
            f"only one kind is named: '{story.ledger.quote(name)}'",
        )
    kinds = [Kind(_label_by_rate(story, rate, shared), set(), rate) for rate in rates]
    return Kinds(story, _with_ranks(story, kinds), shared.union(*own_words))


def require_alike(kinds: Kinds) -> None:
    """Refuses a rate with a rider that the others lack, such as "a box", "to print" or "on Mondays"."""
    story = kinds.story
    rates = [kind.rate for kind in kinds.all if kind.rate]
    riders = []
    for rate in rates:
        chunk = story.chunk_of(rate)
        if chunk.find("(from|~save) @money !(@label)") or chunk.after(rate).tagged("date"):
            raise story.ledger.refusal(chunk, "the rate is qualified in")
        purpose = chunk.after(rate).find("^ each? to @verb")
        riders.append(purpose.tokens[-1].stem if purpose else "")
        per = chunk.after(rate).find("^ @label? (per|a|an|for each) <noun: @label+>")
        subjects = [
            name
            for name in phrases(chunk.before(rate))
            if kinds.mentioned(name)
            or (kinds.foreign(name) and not name.tagged("place", "person", "capital"))
        ]
        if per and stems(per["noun"]) - kinds.covers and not per["noun"].tagged("person"):
            named_twice = stems(per["noun"]) <= stems(chunk.before(rate))
            if not named_twice and subjects:
                raise story.ledger.refusal(per.tokens, "only one rate is")
    require(len(set(riders)) == 1, "the rates are for different purposes")
