"""A lane's judge at work: its verdicts, asked or replayed, and its own error rates on labelled probes."""

import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import msgspec

from sealane.base.files import display_path
from sealane.base.stats import Agreement
from sealane.base.text import brief, plural
from sealane.compare import judge_prompt
from sealane.compare.base import Mismatch, Pair, Verdict
from sealane.compare.judge import Judge
from sealane.deciders.recording import JUDGE, Entry, Recorder, make_keys
from sealane.deciders.remote.chat import ChatEndpoint
from sealane.deciders.templates import Unfillable, as_text, placeholder_pattern, placeholder_value
from sealane.model.judging import probes_path
from sealane.model.probes import answer_of, load_judge_probes
from sealane.model.remote_schema import DEFAULT_PROMPT, OpenAITable
from sealane.model.replies import Failure
from sealane.verifiers.thinking import UNCLOSED, without_thinking

if TYPE_CHECKING:
    from sealane.deciders.remote.client import Client
    from sealane.engine.context import LaneContext

_PLACE = ("contract", "compare")
_PLACEHOLDER = placeholder_pattern("input", "gold", "answer")
_STAGE = "judge"
_MIN_SECONDS = 30  # The decider's timeout may be short, since a decider may be quick.


class LaneJudge:
    """Asks the judge as a remote decider is asked. Its attributes are complete once it has closed."""

    def __init__(self, context: "LaneContext") -> None:
        self._context, self._lane = context, context.lane
        judge = context.contract.comparator
        assert isinstance(judge, Judge)
        self._prompt = self._checked_prompt(judge)
        self._system = "\n\n".join(filter(None, [judge.openai.system, judge_prompt.SYSTEM]))
        chat = msgspec.structs.asdict(
            msgspec.structs.replace(judge.openai, prompt=DEFAULT_PROMPT, system=None)
        )
        self._endpoint = ChatEndpoint(self._lane, OpenAITable(**chat, messages="{input}"), _PLACE)
        self._endpoint.timeout = max(self._endpoint.timeout, _MIN_SECONDS)
        self._recorder = Recorder(self._lane, context.options, JUDGE)
        self._usage = Counter[str]()
        self._cleanup = contextlib.ExitStack()
        self._cleanup.callback(self._recorder.close)
        self._unanswered: list[Failure] | None = None  # a list while the probes are being asked
        self.agreement: Agreement | None = None
        self.remarks: list[str] = []
        for entry in context.journal.recall(_STAGE, {}).values():
            self._recorder.used[entry["key"]] = msgspec.convert(entry, Entry)
        if self._is_the_decider(judge):
            context.warnings.append(
                "The judge has the decider's own endpoint and model, so it is not independent: it may share the "
                "decider's mistakes and favour its answers. Choose another model."
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> None:
        self._cleanup.__exit__(*failure)
        self.remarks += self._recorder.remarks()
        self._context.warnings += self._recorder.warnings()

    @property
    def usage(self) -> dict[str, int]:
        return {f"judge_{name}": count for name, count in self._usage.items()}

    def added_to(self, recording: bytes | None) -> bytes | None:
        """The decider's recording, if it has one, with the verdicts."""
        return self._recorder.recording(recording)

    def verdicts(self, pairs: Sequence[Pair]) -> list[Verdict]:
        replies = self._replies(pairs)
        if self._unanswered is not None:
            self._unanswered += [reply for reply in replies if isinstance(reply, Failure)]
        return [reply if isinstance(reply, Failure) else _verdict(reply) for reply in replies]

    def measure(self) -> None:
        """Put the lane's probes to the judge. A sealed run releases no such figure, so it asks for none."""
        path = probes_path(self._lane)
        if path is None:
            return
        probes = load_judge_probes(path)  # Mending a bad file later would waste a sealed run's look.
        if self._context.sealed:
            return
        pairs = [(answer_of(probe), probe.reference, probe.question) for probe in probes]
        self._unanswered = unanswered = list[Failure]()
        try:  # Through the comparator, since under `any_of` a wrong answer gets a chance for each gold.
            verdicts = self._context.contract.comparator.verdicts(pairs, self._context)
        finally:
            self._unanswered = None
        self.agreement = Agreement.of(
            (probe.should_pass, None if isinstance(verdict, Failure) else verdict is True)
            for probe, verdict in zip(probes, verdicts, strict=True)
        )
        self.remarks.append(f"The judge on {plural(len(probes), 'probe')}: {self.agreement}.")
        if unanswered:
            self._context.warnings.append(
                f"{plural(len(unanswered), 'probe')} got no verdict, which counts against the judge. "
                f"The first: {unanswered[0].message}"
            )
        if bare := sum(probe.question == "(not given)" for probe in probes):
            self._context.warnings.append(
                f'{plural(bare, "probe")} in {display_path(path)} had no "input", so the judge was measured '
                "without the question that it sees in a run."
            )

    def _replies(self, pairs: Sequence[Pair]) -> list[Entry | Failure]:
        is_probing = self._unanswered is not None
        chats = [self._chat(*pair) for pair in pairs]
        outcomes: dict[int, Entry | Failure] = {
            at: chat for at, chat in enumerate(chats) if isinstance(chat, Failure)
        }
        positions = [at for at in range(len(chats)) if at not in outcomes]
        for start, some in self._stream([chats[at] for at in positions], is_probing):
            outcomes.update(zip(positions[start : start + len(some)], some, strict=True))
            if progress := self._context.options.progress:
                progress(self._lane.name, "probes" if is_probing else _STAGE, len(outcomes), len(chats))
        return [outcomes[at] for at in range(len(chats))]

    def _stream(self, chats: list[Any], is_probing: bool) -> Iterator[tuple[int, list[Entry | Failure]]]:
        if self._context.sealed:
            return ((at, [outcome]) for at, outcome in (self._client.ask(chats, {}) if chats else ()))
        keys = make_keys(self._endpoint.setup(), chats, JUDGE)

        def fetch(positions: list[int]) -> Iterator[tuple[int, Entry | Failure]]:
            for index, outcome in self._client.ask([chats[at] for at in positions], {}):
                if isinstance(outcome, Entry):
                    logged = msgspec.structs.replace(outcome, key=keys[positions[index]])
                    self._context.journal.log(_STAGE, len(self._recorder.used), [logged], {})
                yield index, outcome

        # An unclear verdict on a probe is kept, since asking until it is clear would flatter the judge.
        return self._recorder.entries(
            keys, fetch, is_usable=lambda entry: is_probing or not isinstance(_verdict(entry), Failure)
        )

    def _chat(self, answer: Any, gold: Any, given: Any) -> list[dict[str, str]] | Failure:
        if isinstance(answer, str) and (answer := without_thinking(answer)) is None:
            return Failure(UNCLOSED)
        values = {"input": given, "gold": gold, "answer": answer}

        def fill(found: Any) -> str:
            show = judge_prompt.quoted if (found[1] or found[2]).startswith("answer") else as_text
            return show(placeholder_value(found, values))

        try:
            prompt = _PLACEHOLDER.sub(fill, self._prompt)
        except Unfillable as error:
            return Failure(f"the judge's prompt could not be made: {error}")
        return [{"role": "system", "content": self._system}, {"role": "user", "content": prompt}]

    @cached_property
    def _client(self) -> "Client":
        from sealane.deciders.remote.client import Client

        context = self._context
        client = Client(self._endpoint, context.options.jobs, self._usage, secret=context.sealed)
        return self._cleanup.enter_context(contextlib.closing(client))

    def _checked_prompt(self, judge: Judge) -> str:
        inner = None if judge.openai.prompt == DEFAULT_PROMPT else judge.openai.prompt
        if inner and judge.prompt:
            raise self._lane.error("the judge has two prompts. Keep one.", *_PLACE, "prompt")
        prompt = judge.prompt or inner or judge_prompt.DEFAULT_PROMPT
        if not any((found[1] or found[2]).startswith("answer") for found in _PLACEHOLDER.finditer(prompt)):
            raise self._lane.error(
                "the judge's prompt has no {answer}, so it would never see what it judges.", *_PLACE, "prompt"
            )
        if _PLACEHOLDER.search(judge.openai.system or ""):
            raise self._lane.error(
                "the judge's `system` takes no placeholder. Use `prompt`.", *_PLACE, "system"
            )
        return prompt

    def _is_the_decider(self, judge: Judge) -> bool:
        table = self._lane.spec.decider
        if table.openai:
            url, model = table.openai.base_url, table.config.get("model", table.openai.model)
        elif table.http and isinstance(table.http.body, dict):
            url, model = table.http.url, table.http.body.get("model")
        else:
            return False
        return bool(model == judge.openai.model and _server(url) == _server(judge.openai.base_url))


def _server(url: str) -> str:
    return url.partition("//")[2].partition("/")[0].lower().replace("localhost", "127.0.0.1")


def _verdict(entry: Entry) -> Verdict:
    said = without_thinking(entry.reply["answer"])
    if said is None:
        return Failure(f"in the judge's reply, {UNCLOSED}")
    verdict = judge_prompt.read_verdict(said)
    if verdict is None:
        return Failure(
            f"the judge's verdict is unclear, as it does not begin with a plain yes or no: {brief(said)}"
        )
    return verdict or Mismatch(f"the judge said: {brief(said, 400)}")
