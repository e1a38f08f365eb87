"""The `judge` comparator: a model says whether an answer matches its gold. `engine.judge` asks it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from sealane.base.errors import InputError
from sealane.compare.base import Comparator, Pair, Services, Verdict
from sealane.model.remote_schema import ChatTable, Text


class Judge(Comparator, frozen=True, kw_only=True):
    """Its prompt may stand beside `openai` or inside it."""

    openai: ChatTable
    prompt: Text | None = None
    probes: Text | None = None

    def compare(self, pairs: Sequence[Pair], services: Services) -> list[Verdict]:
        return services.ask_judge(pairs)

    def takes_lists(self) -> bool:
        return True

    def own_sources(self) -> list[Path]:
        return [Path(__file__).with_name("judge_prompt.py")]

    def audited(self) -> Callable[[Any, Any], Any]:
        raise InputError("a judge is measured on labelled answers alone. Pass --labels-only.")
