"""The `openai` kind: any OpenAI-compatible chat endpoint."""

from collections.abc import Iterator
from typing import Any

from sealane.compare.contract import Contract
from sealane.deciders.base import Questions
from sealane.deciders.recording import make_keys
from sealane.deciders.remote.chat import ChatEndpoint, is_chat
from sealane.deciders.remote.decider import RemoteDecider
from sealane.deciders.templates import placeholders, value_at
from sealane.model.runs import RunOptions
from sealane.workers.launch import Launcher


class OpenAIDecider(RemoteDecider):
    confidence_hint = 'Set confidence = "logprobs", if the server sends them.'

    def __init__(self, launcher: Launcher, options: RunOptions, contract: Contract) -> None:
        super().__init__(launcher, options, contract)
        table = self.lane.spec.decider.openai
        assert table
        self._table, self.endpoint = table, ChatEndpoint(self.lane, table, ("decider", "openai"))
        if table.answer != "text" and self.lane.spec.decider.extract:
            self.endpoint.refuse(
                "answer", f'`extract` reads text, so it cannot go with answer = "{table.answer}".'
            )

    def keys(self, questions: Questions) -> list[str]:
        """JSON is parsed from the recorded text, so asking for it needs no new call."""
        setup = self.endpoint.setup("answer") if self._table.answer == "json" else self.endpoint.setup()
        return make_keys(["openai", setup, questions.config], questions.inputs)

    def stream(self, questions: Questions) -> Iterator[tuple[int, list[Any]]]:
        if not (self._table.messages or self.warnings) and (path := self._flattened_chat(questions)):
            self.warnings.append(
                f"{{{path}}} is a list of chat messages, and the model gets it as JSON text inside one message. "
                f'To send the messages themselves, set messages = "{{{path}}}" in [decider.openai].'
            )
        return super().stream(questions)

    def _flattened_chat(self, questions: Questions) -> str | None:
        paths = sorted(placeholders([self._table.prompt, self._table.system]))
        for given in questions.inputs:
            for path in paths:
                value = value_at({"input": given}, path)
                inner = {f"{path}.{key}": value[key] for key in value} if isinstance(value, dict) else {}
                for name, candidate in ({path: value} | inner).items():
                    if is_chat(candidate) and any("content" in message for message in candidate):
                        return name
        return None

    @classmethod
    def settings(cls, launcher: Launcher) -> set[str]:
        return set()  # A model's API rejects a parameter that it does not know.


KIND = OpenAIDecider
