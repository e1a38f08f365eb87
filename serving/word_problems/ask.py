"""Asks for the one fact that a problem lacks, and completes the problem from the reply.

Nothing is stored between the two turns. The handle carries the problem, and is good only if asking about
that problem again gives the very same handle. The completed text is then read and proved like any other.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from serving.word_problems.producer import produce
from serving.word_problems.proof import Attempt, digest
from serving.word_problems.questions import NUMBER, Question, candidate_questions
from serving.word_problems.setup import Setup, Unread
from serving.word_problems.solver import Unsolved, solve

HANDLE_FORMAT = 1
# A probe tests the wording, and may well give a negative or a fraction. There are two, since a reader refuses
# some results, such as a side of no length.
_PROBES = ("12", "120")
_SETTLED = (None, "negative_quantity", "fractional_count")
_QUESTION_SENTENCE = re.compile(
    r"(?<=[.!?])\s+(?=(?:how|what|find|determine|calculate)\b|(?:[^.!?]|\.\d)*\?)", re.IGNORECASE
)


@dataclass(frozen=True)
class Request:
    problem: str
    setup: Setup
    question: Question

    @property
    def handle(self) -> dict[str, Any]:
        content = {"format": HANDLE_FORMAT, "problem": self.problem, "question": self.question.text}
        return {**content, "digest": digest(content)}


def request_for(problem: object, attempt: Attempt) -> Request | None:
    """A question, if the readers agree that one fact is missing and both can read the reply to it."""
    if attempt.reason != "underdetermined" or attempt.setup is None or not isinstance(problem, str):
        return None
    outcome = solve(attempt.setup)
    if not isinstance(outcome, Unsolved) or len(outcome.free) != 1:
        return None
    for question in candidate_questions(problem, attempt.setup):
        request = Request(problem, attempt.setup, question)
        if any(_complete(request, probe).reason in _SETTLED for probe in _PROBES):
            return request
    return None


def follow_up(message: Mapping[str, Any]) -> Attempt:
    """`message` is {"handle": the handle that came with the question, "reply": a number or a sentence}."""
    request = _request_behind(message.get("handle"))
    if request is None or set(message) != {"handle", "reply"}:
        return Attempt(None, "invalid_handle", {})
    reply = message["reply"]
    if isinstance(reply, bool) or not isinstance(reply, str | int | float) or not str(reply).strip():
        stop = Unread("the reply is no number and no sentence")
        return Attempt(None, "not_understood", {"unread": stop.detail}, stops=[stop])
    return _complete(request, str(reply))


def _request_behind(handle: object) -> Request | None:
    if not isinstance(handle, Mapping) or type(handle.get("format")) is not int:
        return None
    problem = handle.get("problem")
    request = request_for(problem, produce(problem))
    return request if request is not None and request.handle == handle else None


def _complete(request: Request, reply: str) -> Attempt:
    text = _with_statement(request.problem, _statement(request.question, reply))
    source = {"problem": request.problem, "question": request.question.text, "reply": reply, "read_as": text}
    attempt = produce(text, source)
    if attempt.setup is not None and len(attempt.setup.asked) != len(request.setup.asked):
        # A reply supplies a fact. One that asks something more is a new problem.
        stop = Unread("a reply may give a fact, and may not ask for more", reply)
        return replace(attempt, proof=None, reason="not_understood", trace={"read_as": text}, stops=[stop])
    return attempt


def _statement(question: Question, reply: str) -> str:
    reply = reply.strip().removesuffix(".").strip()
    if len(reply.split()) > 1:
        return f"{reply[0].upper()}{reply[1:]}."
    in_dollars = f"${NUMBER}" in question.statement
    return question.statement.replace(NUMBER, reply.removeprefix("$") if in_dollars else reply)


def _with_statement(problem: str, statement: str) -> str:
    """The statement goes before the question, where problems put their facts."""
    if gap := _QUESTION_SENTENCE.search(problem):
        return f"{problem[: gap.start()]} {statement} {problem[gap.end() :]}"
    return f"{problem} {statement}"
