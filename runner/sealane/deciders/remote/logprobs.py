"""A confidence from the log probabilities of the tokens that make up the answer."""

import itertools
import math
import re
from collections.abc import Sequence
from typing import Any, TypeAlias

from sealane.base.patterns import Pattern, PatternTimeoutError
from sealane.verifiers.thinking import spans_outside_thinking

Tokens: TypeAlias = list[tuple[str, float]]
_END_MARK = re.compile(r"<[^<>]+>")  # such as <|im_end|>, which some servers list and no text holds
_LEAST_LOGPROB = -9999.0  # the API's own mark for a very unlikely token
_LEAST_EXPONENT = -600.0


def reply_tokens(logprobs: Any, reply: str) -> Tokens:
    """The tokens that follow the thinking. `reply` is the text without it. Empty when the server sent none."""
    content = logprobs.get("content") if isinstance(logprobs, dict) else None
    if not (isinstance(content, list) and content and all(map(_is_token, content))):
        return []
    tokens = [
        (str(token.get("token", "")), float(max(token["logprob"], _LEAST_LOGPROB))) for token in content
    ]
    if _END_MARK.fullmatch(tokens[-1][0]) and not reply.endswith(tokens[-1][0]):
        tokens[-1] = ("", tokens[-1][1])
    text = _text(tokens).rstrip()
    if reply and text.endswith(
        reply
    ):  # Some servers send the thinking apart, with no tags around its tokens.
        start = len(text) - len(reply)
        spans = [(start, len(text))] if text[:start].strip() else None
    else:
        spans = spans_outside_thinking(text)
    if not spans or spans == [(0, len(text))]:
        return tokens
    # The end mark stays, since it tells the answer 4 from the start of 42.
    return _within(tokens, spans) + ([] if tokens[-1][0] else tokens[-1:])


def confidence(tokens: Tokens, reply: str, extract: str | None) -> float:
    """The probability of the tokens of the answer: what `extract` takes, or else the whole reply."""
    if extract:
        text = _text(tokens)
        ours, theirs = _answer_span(extract, text), _answer_span(extract, reply)
        # Tokens that split a character do not spell the reply. All of them then count, which errs low.
        if ours and theirs and text[slice(*ours)].strip() == reply[slice(*theirs)].strip():
            tokens = _within(tokens, [ours])
    total = min(math.fsum(logprob for _, logprob in tokens), 0)
    # Below this a float would soon be 0, so it falls slowly from here and the order of answers is kept.
    return (
        math.exp(total) if total >= _LEAST_EXPONENT else math.exp(_LEAST_EXPONENT) * _LEAST_EXPONENT / total
    )


def _is_token(token: Any) -> bool:
    return isinstance(token, dict) and type(token.get("logprob")) in (int, float) and token["logprob"] < 1


def _text(tokens: Tokens) -> str:
    return "".join(text for text, _ in tokens)


def _within(tokens: Tokens, spans: Sequence[tuple[int, int]]) -> Tokens:
    """Those that overlap a span, or all of them if none does."""
    ends = itertools.accumulate(len(text) for text, _ in tokens)
    return [
        token
        for token, end in zip(tokens, ends, strict=True)
        if any(max(start, end - len(token[0])) < min(stop, end) for start, stop in spans)
    ] or tokens


def _answer_span(pattern: str, text: str) -> tuple[int, int] | None:
    try:
        last = Pattern(pattern).last(text)
    except PatternTimeoutError:
        return None
    if last is None:
        return None
    start, end = last.span(next((at for at, group in enumerate(last.groups(), 1) if group is not None), 0))
    return start, end
