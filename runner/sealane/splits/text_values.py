"""Text that stands for another type. It is converted only on request, so a mismatch must explain itself."""

import contextlib
import re
from itertools import islice
from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from sealane.base import canonical
from sealane.base.canonical import exact
from sealane.base.errors import SealaneError
from sealane.base.text import brief
from sealane.compare.builtin import Exact, number_key
from sealane.deciders.base import traits_of
from sealane.engine.context import LaneContext
from sealane.model.cases import Case
from sealane.model.replies import Reply
from sealane.tables.json_rows import spelled_loads

_SAMPLE = 5
_STARTS_LIKE_JSON = re.compile(r"\s*(?:[-0-9\[{]|true|false)", re.IGNORECASE)


def parse_text(text: str, *, keep_spelling: bool = True) -> Any:
    """The JSON value that the text spells. A spreadsheet's TRUE counts. Raises ValueError."""
    if text.strip().lower() in ("true", "false"):
        return text.strip().lower() == "true"
    try:
        return spelled_loads(text) if keep_spelling else canonical.loads(text)
    except ValueError:
        raise ValueError(f"{brief(text, 60)} is not a JSON number, list, object, true or false") from None


def parse_inside(value: Any) -> Any:
    """A list or an object, where each text that spells a number or a truth value has become one."""
    if isinstance(value, list):
        return list(map(parse_inside, value))
    if isinstance(value, dict):
        return {key: parse_inside(inner) for key, inner in value.items()}
    return parse_text(value) if isinstance(as_other_type(value), int | float) else value


def as_other_type(value: Any) -> Any:
    """The number, list, object or truth value that a string spells, or else UNSET."""
    if type(value) is str and _STARTS_LIKE_JSON.match(value):
        with contextlib.suppress(ValueError):
            return parse_text(value, keep_spelling=False)
    return UNSET


def type_hints(context: LaneContext, split: str, cases: list[Case]) -> list[str]:
    """Tries a few cases on the oracle, or else on a local decider, to see whether only a type keeps them apart."""
    lane = context.lane
    if not (lane.has_oracle or traits_of(lane).confined):
        return []
    is_exact = isinstance(context.contract.comparator, Exact)
    suspects = (case for case in cases if case.gold is not UNSET and _is_suspect(case, is_exact))
    sample = list(islice(suspects, _SAMPLE))
    parsed = [
        replace(case, input=value) for case in sample if (value := as_other_type(case.input)) is not UNSET
    ]
    try:
        answers = _answers(context, split, sample + parsed) if sample else []
    except SealaneError:
        return []  # A run will report code that cannot be loaded.
    pairs = [pair for pair in zip(sample + parsed, answers, strict=True) if _is_alike(pair[0].gold, pair[1])]
    who, hints = "oracle" if lane.has_oracle else "decider", []
    as_text = sum(type(case.input) is str for case, _ in pairs)
    if len(pairs) - as_text > as_text and parsed:
        hints.append(
            f"The inputs are text, and the {who} agrees with the gold when given values such as "
            f"{brief(parsed[0].input, 40)}. Import them with --parse input."
        )
    mismatch = next(((case.gold, answer) for case, answer in pairs if not exact(case.gold, answer)), None)
    if mismatch and is_exact:
        hints.append(_gold_hint(who, *mismatch))
    return hints


def list_hints(context: LaneContext, split: str, cases: list[Case]) -> list[str]:
    """A warning of gold that is a list, unless a few answers show that the lane gives lists too."""
    lane, sample = context.lane, list(islice((case for case in cases if type(case.gold) is list), _SAMPLE))
    if not (warning := context.contract.comparator.list_warning(case.gold for case in sample)):
        return []
    with contextlib.suppress(SealaneError):
        if (lane.has_oracle or traits_of(lane).confined) and list in map(
            type, _answers(context, split, sample)
        ):
            return []
    return [warning]


def _is_suspect(case: Case, is_exact: bool) -> bool:
    return as_other_type(case.input) is not UNSET or (
        is_exact and (number_key(case.gold) is not None or as_other_type(case.gold) is not UNSET)
    )


def _answers(context: LaneContext, split: str, cases: list[Case]) -> list[Any]:
    if context.lane.has_oracle:
        replies = list(map(context.contract.read_oracle, context.ask_oracle(split, cases)))
    else:
        replies = list(map(context.contract.read_decider, context.decide(split, cases)))
    return [reply.answer if isinstance(reply, Reply) else UNSET for reply in replies]


def _is_alike(gold: Any, answer: Any) -> bool:
    if answer is UNSET:
        return False
    if type(gold) is not type(answer) and number_key(gold) is not None:
        return number_key(gold) == number_key(answer)
    return exact(gold, answer) or exact(as_other_type(gold), answer)


def _gold_hint(who: str, gold: Any, answer: Any) -> str:
    fixes = ['set compare = "number" under [contract] in lane.toml'] if number_key(gold) is not None else []
    if as_other_type(gold) is not UNSET:
        fixes.append("import it with --parse gold")
    return (
        f"The gold {brief(gold, 40)} and the {who}'s {brief(answer, 40)} differ only in type, which "
        f'compare = "exact" counts as wrong. To settle it, {", or ".join(fixes)}.'
    )
