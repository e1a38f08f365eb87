"""Telling a reasoning model's reply from the thinking that it wrote between <think> and </think>."""

import re

UNCLOSED = "a <think> block never closes, so there is no final answer"
_TAG = re.compile(r"<(/?)think>", re.IGNORECASE)


def without_thinking(text: str) -> str | None:
    """The text outside every block, or None when a block never closes. Text with no tag is returned as it is."""
    spans = spans_outside_thinking(text)
    if spans is None:
        return None
    return text if spans == [(0, len(text))] else "".join(text[start:end] for start, end in spans).strip()


def spans_outside_thinking(text: str) -> list[tuple[int, int]] | None:
    """The start and end of each stretch outside a block, or None when a block never closes."""
    spans: list[tuple[int, int]] = []
    start: int | None = 0  # None inside a block
    for tag in _TAG.finditer(text):
        if tag[1]:
            # Some chat templates open the block in the prompt, so all that precedes a lone end tag is thinking.
            spans = spans if start is None else []
            start = tag.end()
        elif start is not None:
            spans.append((start, tag.start()))
            start = None
    return None if start is None else [*spans, (start, len(text))]
