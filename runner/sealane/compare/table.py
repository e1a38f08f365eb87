"""The one table of comparators. Lanes, `sealane new` and the verifier audit all look names up here."""

from typing import Any

from sealane.base.documents import locate, validate
from sealane.base.errors import InputError
from sealane.base.files import display_path
from sealane.base.text import nearest
from sealane.compare import builtin
from sealane.compare.base import Comparator
from sealane.compare.judge import Judge
from sealane.compare.structured import Json
from sealane.model.lane import TARGET, Lane

COMPARATORS: dict[str, type[Comparator]] = {
    "exact": builtin.Exact,
    "text": builtin.Text,
    "number": builtin.Number,
    "set": builtin.Set,
    "json": Json,
    "exact_answer": builtin.ExactAnswer,
    "math": builtin.Math,
    "contains": builtin.Contains,
    "judge": Judge,
}
_KEYS = ("contract", "compare")


def comparator_of(lane: Lane) -> Comparator:
    return make_comparator(lane.spec.contract.compare, display_path(lane.file), lane.text)


def comparator_name(setting: str | dict[str, Any] | None) -> str:
    name = setting.get("kind") if isinstance(setting, dict) else setting
    return "exact" if name is None else str(name)


def make_comparator(
    setting: str | dict[str, Any] | None, where: str = "compare", text: str = ""
) -> Comparator:
    """`setting` is a name, or a table of options with the name as its `kind`. `text` is the file that holds it."""
    name, options = comparator_name(setting), dict(setting) if isinstance(setting, dict) else {}
    if name in COMPARATORS:
        options.pop("kind", None)
        return validate(options, COMPARATORS[name], where, text, _KEYS)
    if TARGET.fullmatch(name):
        ours = {key: options.pop(key) for key in ("kind", "any_of") if key in options}
        return validate(ours | {"kind": name, "options": options}, builtin.UserFunction, where, text, _KEYS)
    raise InputError(
        f'{locate(where, text, *_KEYS)}: {name!r} is no comparator or "module:function". '
        + nearest(name, COMPARATORS)
    )
