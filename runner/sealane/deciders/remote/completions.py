"""Reading a chat completion: its text, JSON or tool calls, and whether it is whole."""

import contextlib
import re
from typing import Any

from sealane.base import canonical
from sealane.base.text import brief
from sealane.deciders.recording import Entry
from sealane.deciders.remote.endpoint import FINISHED, counts_at, model_of
from sealane.deciders.remote.logprobs import confidence, reply_tokens
from sealane.deciders.templates import value_at
from sealane.model.lane import Lane
from sealane.model.remote_schema import OpenAITable
from sealane.model.replies import Failure
from sealane.verifiers.thinking import UNCLOSED, without_thinking

REFUSAL = "refusal"
_FENCE = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


def tokens_in(document: Any) -> dict[str, int]:
    return counts_at(document, {name: f"usage.{name}" for name in ("prompt_tokens", "completion_tokens")})


def entry_of(document: Any, table: OpenAITable) -> Entry | Failure:
    choice = value_at(document, "choices.0")
    message = value_at(choice, "message")
    if not (isinstance(choice, dict) and isinstance(message, dict)):
        return Failure(f"the reply is not a chat completion: {brief(document)}")
    text = _text_of(message)
    reply = _reply(message, text, choice.get("finish_reason"), table)
    if isinstance(reply, Failure):
        return reply
    logprobs = []
    if table.confidence and "answer" in reply:
        said = "" if table.answer == "tool_calls" else without_thinking(text) or ""
        logprobs = reply_tokens(choice.get("logprobs"), said)
        if not logprobs:
            return Failure('the lane sets confidence = "logprobs", and the server sent none')
    return Entry(reply=reply, model=model_of(document), tokens=tokens_in(document), logprobs=logprobs)


def _text_of(message: dict[str, Any]) -> str:
    content = message.get("content")
    if isinstance(content, list):  # Some servers send parts, with the model's reasoning in parts of its own.
        parts = [value_at(part, "text") for part in content if value_at(part, "type") == "text"]
        content = "".join(part for part in parts if isinstance(part, str))
    return content.strip() if isinstance(content, str) else ""


def _reply(message: dict[str, Any], text: str, finish: Any, table: OpenAITable) -> dict[str, Any] | Failure:
    calls = message.get("tool_calls") or (
        message.get("function_call") and [{"function": message["function_call"]}]
    )
    if calls and table.answer != "tool_calls":
        return Failure(
            'the model called a tool, and gave no final answer. To score the calls, set answer = "tool_calls".'
        )
    if finish not in FINISHED and not (calls and finish in ("tool_calls", "function_call")):
        limit = "max_completion_tokens" if table.max_completion_tokens else "max_tokens"
        causes = {"length": f"was truncated. Raise {limit}", "content_filter": "was filtered"}
        why = causes.get(str(finish), "may not be whole")
        return Failure(f"the completion {why} (finish_reason is {brief(finish, 40)}): {brief(text)}")
    if refusal := message.get("refusal"):
        if table.refusal == "decline" and not (text or calls):
            return {"decline": REFUSAL, "served": refusal}
        return Failure(
            f'the model refused: {brief(refusal)}. To count that as a decline, set refusal = "decline".'
        )
    if not (text or calls):
        return Failure("the completion is empty")
    return _tool_calls(calls or [], text) if table.answer == "tool_calls" else {"answer": text}


def _tool_calls(calls: Any, text: str) -> dict[str, Any] | Failure:
    """A reply in words calls nothing, which is the answer `[]`. Ids are left out, since they never repeat."""
    said = without_thinking(text)
    if said is None:
        return Failure(UNCLOSED)
    if not (calls or said):
        return Failure("the completion is empty")
    answer = []
    for call in calls if isinstance(calls, list) else [None]:
        name, arguments = value_at(call, "function.name"), value_at(call, "function.arguments")
        if isinstance(arguments, str):
            with contextlib.suppress(ValueError):
                arguments = canonical.loads(arguments.strip() or "{}")
        if not (isinstance(name, str) and isinstance(arguments, dict)):
            return Failure(
                f"a tool call needs a name, and a JSON object as its arguments: {brief(call or calls)}"
            )
        answer.append({"name": name, "arguments": arguments})
    return {"answer": answer, "served": said} if said else {"answer": answer}


def result_of(entry: Entry, table: OpenAITable, lane: Lane) -> Any:
    """The steps that need no new call when the lane changes."""
    reply = entry.reply
    text = reply.get("answer")
    if entry.logprobs:
        said = without_thinking(text) if isinstance(text, str) else None
        reply = reply | {"confidence": confidence(entry.logprobs, said or "", lane.spec.decider.extract)}
    if table.answer != "json" or not isinstance(text, str):
        return reply
    with contextlib.suppress(ValueError):  # In a whole JSON document, a tag is only a part of some string.
        return reply | {"answer": canonical.loads(text)}
    if (said := without_thinking(text)) is None:
        return Failure(UNCLOSED)
    fenced = _FENCE.fullmatch(said)
    try:
        return reply | {"answer": canonical.loads(fenced[1] if fenced else said)}
    except ValueError as error:
        if said.casefold() in map(str.casefold, lane.spec.contract.decline_words or ()):
            return reply | {"answer": said}
        return Failure(f"the completion is not valid JSON ({error}): {brief(said)}")
