"""Telling a reasoning model's reply from the thinking that it wrote between <think> and </think>, or like tags."""

import re

UNCLOSED = "a <think> block never closes, so there is no final answer"
_ATTRIBUTES = r"(?:\s+[\w-]+=[^<>\n]{0,200})?"
THINK = re.compile(rf"</?think{_ATTRIBUTES}>", re.IGNORECASE)
# A lane's own prompt may ask for the answer inside such a tag, so only the verifiers of final answers take them all.
ANY_TAG = re.compile(
    rf"</?(?:\w{{1,20}}:)?(?:think|thinking|thought|reasoning|scratchpad){_ATTRIBUTES}>"
    r"|\[/?(?-i:THINK)\]|<\|(?:begin|end)_of_thought\|>",
    re.IGNORECASE,
)
_CLOSING = ("</", "[/", "<|end")


def without_thinking(text: str, tags: re.Pattern[str] = THINK) -> str | None:
    """The text outside every block, or None when a block never closes. Text with no tag is returned as it is."""
    spans = spans_outside_thinking(text, tags)
    if spans is None:
        return None
    return text if spans == [(0, len(text))] else "\n".join(text[start:end] for start, end in spans).strip()


def spans_outside_thinking(text: str, tags: re.Pattern[str] = THINK) -> list[tuple[int, int]] | None:
    """The start and end of each stretch outside a block, or None when a block never closes."""
    spans: list[tuple[int, int]] = []
    start, awaited = 0, None  # the tag that ends the block, inside one
    for tag in tags.finditer(text):
        spelled = tag[0].lower()
        name, closes = re.sub(r"(?s)/|begin_|end_|[\s>].*", "", spelled), spelled.startswith(_CLOSING)
        if awaited is None and not closes:
            spans.append((start, tag.start()))
            awaited = name
        elif closes and awaited in (None, name):
            # Some chat templates open the block in the prompt, so all that precedes a lone end tag is thinking.
            spans = spans if awaited else []
            start, awaited = tag.end(), None
    return None if awaited else [*spans, (start, len(text))]
