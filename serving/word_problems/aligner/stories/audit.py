"""Balances a story's ledger: every word is claimed, harmless, or a label in a label's place."""

from collections.abc import Sequence

from serving.word_problems.aligner.stories.kinds import Kinds
from serving.word_problems.aligner.stories.labels import is_in_place
from serving.word_problems.aligner.stories.story import Story
from serving.word_problems.aligner.tokens import Token

# Phrases that change the answer although each of their words is harmless.
_IDIOMS = (
    "(a|an) (different|separate)|(should|would) have @verb|@label used to ~cost|how many @kindword"
    "|can _{1,3} (hold|contain|seat) $"
)


def _is_echo(story: Story, kinds: Kinds | None, quantity: Token) -> bool:
    """Whether a number states nothing: it only counts the two kinds, or names one by its rate."""
    kind = kinds.kind_of(quantity) if kinds else None
    return quantity not in story.spent and (
        "n2" in quantity or (kind is not None and kind.rate is not quantity)
    )


def _require_no_asides(story: Story, kinds: Kinds | None, cues: str) -> None:
    """Once the things or the figures have appeared, a sentence with no figure could change what they mean.

    It may only list the kinds, or hold one of the frame's own cues.
    """
    begun = False
    for sentence in story.sentences:
        named = kinds.mentioned(sentence) if kinds else []
        figures = [token for token in sentence.tagged("q") if not _is_echo(story, kinds, token)]
        asks = sentence.tagged("wh") or sentence in story.asks
        if not figures and not asks and not (cues and sentence.find(cues)):
            follows_facts = any(token.start < sentence[0].start for token in story.spent)
            changes = follows_facts and sentence.find("(@sell|@gain|@invest|@have) (a|an|the)")
            lists_all = (
                kinds
                and len(named) == len(kinds.all)
                and not changes
                and not sentence.find("@be @verb|@date|(@sell|@gain|@buy) @n2|@percent @label ~pay @percent")
            )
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
    if idiom := story.whole.find(_IDIOMS):
        raise story.ledger.refusal(idiom.tokens)
    story.claim(words)
    story.claim("then &(@wh)|@role <it: one>")
    ledger = story.ledger
    first = (story.whole.tagged("q") or story.asks[0])[0]
    first_fact = story.chunk_of(first)[0].start
    for sentence in story.sentences:
        for at, token in enumerate(sentence):
            if token in ledger.claimed or "harmless" in token:
                continue
            if "label" in token:
                fits = is_in_place(sentence, at)
            else:
                allowed = token.among("stative", *verbs) or token.start < first_fact
                allowed |= "scene" in token and token.word.endswith("ing") and token.start < first.start
                fits = "verb" in token and allowed and "hazard" not in token
            if not fits:
                raise ledger.refusal([token])
        if not sentence.tagged("verb", "aux", "wh") and sentence not in story.asks:
            raise ledger.refusal(sentence, "no known verb is in")
