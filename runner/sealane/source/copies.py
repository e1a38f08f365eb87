"""Reading syntax trees for the independence guard: copied functions, and modules that only declare types."""

import ast
import builtins
import filecmp
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from sealane.source.modules import Module, is_python, statements, without_docstring

# Shorter functions come out alike when two people write them apart.
MIN_STATEMENTS = 4
_IGNORED_FIELDS = {
    "annotation",
    "returns",
    "decorator_list",
    "type_comment",
    "type_params",
    "ctx",
    "kind",
    "msg",
}
_NAME_FIELDS = {"id", "name", "asname", "rest", "arg"}

Function = ast.FunctionDef | ast.AsyncFunctionDef


def copied_functions(first: Iterable[Module], second: Iterable[Module]) -> Iterator[tuple[str, str]]:
    """Pairs of places, each as `module.function (line N)`."""
    by_outline = defaultdict(list)
    for module, function, outline in _functions(first):
        by_outline[outline].append((module, function))
    for module, function, outline in _functions(second):
        for other_module, other in by_outline.get(outline, ()):
            if (
                other_module.path != module.path
                and _are_alike(other, function)
                and not _is_reply_loop(function)
            ):
                yield _place(other_module, other), _place(module, function)


def copied_files(first: Iterable[Module], second: Iterable[Module]) -> Iterator[tuple[str, str]]:
    """Code in other languages cannot be parsed here, but a plain copy of it can be seen."""
    theirs = [module for module in second if not is_python(module.path)]
    for module in first:
        for other in theirs:
            if other.path != module.path and filecmp.cmp(module.path, other.path, shallow=False):
                yield module.name, other.name


def _place(module: Module, function: Function) -> str:
    return f"{module.name}.{function.name} (line {function.lineno})"


def _functions(modules: Iterable[Module]) -> Iterator[tuple[Module, Function, tuple[type, ...]]]:
    """Each long enough function with the kinds of its statements, which rule out most pairs cheaply."""
    for module in modules:
        for node in statements(module.tree.body if module.tree else []):
            if isinstance(node, Function):
                steps = without_docstring(
                    [step for step in statements(node.body) if isinstance(step, ast.stmt)]
                )
                if len(steps) >= MIN_STATEMENTS and not all(map(_stores_an_argument, steps)):
                    yield module, node, tuple(type(_unannotated(step)) for step in steps)


def _are_alike(first: Function, second: Function) -> bool:
    try:
        return bool(_shape(first.body, {}) == _shape(second.body, {}))
    except RecursionError:
        return True  # Hundreds of levels with the same outline are no accident.


def _is_reply_loop(function: Function) -> bool:
    """Every command has the same few lines that read a request, call its own function and print the reply."""
    nodes = list(ast.walk(function))
    called = [
        node.func.id for node in nodes if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
    ]
    return (
        any(getattr(node, "attr", None) == "stdin" for node in nodes)
        and not all(hasattr(builtins, name) for name in called)
        and sum(isinstance(node, ast.stmt) for node in nodes) <= 10
    )


def _stores_an_argument(step: ast.stmt) -> bool:
    return isinstance(step, ast.Assign | ast.AnnAssign) and isinstance(step.value, ast.Name)


def _unannotated(node: Any) -> Any:
    if isinstance(node, ast.AnnAssign) and node.value:
        return ast.Assign([node.target], node.value)
    return node


def _shape(node: Any, names: dict[str, int]) -> Any:
    """The code with each name replaced by its order of appearance, and without docstrings, types or messages."""
    node = _unannotated(node)
    if isinstance(node, list):
        return [_shape(item, names) for item in without_docstring(node)]
    if not isinstance(node, ast.AST):
        return node
    if isinstance(node, ast.Raise):
        return ast.Raise
    if isinstance(node, ast.Global | ast.Nonlocal):
        return [names.setdefault(name, len(names)) for name in node.names]
    if isinstance(node, ast.keyword):
        return _shape(node.value, names)
    parts: list[Any] = [type(node)]
    for field, value in ast.iter_fields(node):
        is_name = field in _NAME_FIELDS or (
            field == "attr" and getattr(getattr(node, "value", None), "id", "") == "self"
        )
        if is_name and isinstance(value, str):
            parts.append(names.setdefault(value, len(names)))
        elif isinstance(node, ast.Call) and field == "func" and hasattr(builtins, getattr(value, "id", "")):
            parts.append(value.id)
        elif field not in _IGNORED_FIELDS:
            parts.append(_shape(value, names))
    return parts


_TYPE_MAKERS = {"TypeVar", "ParamSpec", "TypeVarTuple", "NewType", "NamedTuple", "TypedDict", "namedtuple"}
_TYPE_MAKERS |= {"Enum", "IntEnum", "StrEnum"}
_FIELD_MAKERS = {"field", "Field", "auto", "ConfigDict", "Fraction", "Decimal"}


def first_behaviour(module: Module) -> int | None:
    """The line of the first statement that is more than a declaration, or None when there is none."""
    return 1 if module.tree is None else _first_in(module.tree.body, owner=None)


def _first_in(body: list[ast.stmt], *, owner: ast.ClassDef | None) -> int | None:
    for node in without_docstring(body):
        if isinstance(node, ast.ClassDef):
            line = _first_in(node.body, owner=node)
        elif isinstance(node, ast.If) and _last_name(node.test) == "TYPE_CHECKING":
            line = _first_in(node.body + node.orelse, owner=owner)
        else:
            line = None if _declares(node, owner) else node.lineno
        if line:
            return line
    return None


def _declares(node: ast.stmt, owner: ast.ClassDef | None) -> bool:
    if isinstance(node, ast.Import | ast.ImportFrom | ast.Pass) or type(node).__name__ == "TypeAlias":
        return True
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return owner is not None and all(isinstance(step, ast.Pass) for step in without_docstring(node.body))
    if not isinstance(node, ast.Assign | ast.AnnAssign):
        return False
    target = node.targets[0] if isinstance(node, ast.Assign) else node.target
    if node.value is None or _last_name(target) in ("__all__", "__slots__"):
        return True
    if any(isinstance(inner, ast.Lambda) for inner in ast.walk(node.value)):
        return False
    if _is_type(node.value):
        return True
    # Outside an enum, a value with no annotation is a constant and no field.
    is_enum = owner is not None and any(_last_name(base).endswith(("Enum", "Flag")) for base in owner.bases)
    is_field = isinstance(node, ast.AnnAssign) or _last_name(target) == "model_config"
    return (is_enum or (owner is not None and is_field)) and _is_default(node.value)


def _is_type(value: ast.expr) -> bool:
    if isinstance(value, ast.BinOp) and isinstance(value.op, ast.BitOr):
        return all(_is_type(side) or getattr(side, "value", 0) is None for side in (value.left, value.right))
    if isinstance(value, ast.Call):
        return _last_name(value.func) in _TYPE_MAKERS
    return bool(_last_name(value.value if isinstance(value, ast.Subscript) else value))


def _is_default(value: ast.expr) -> bool:
    """An enum's member or a field's default: a constant, an empty container, or a field's description."""
    if isinstance(value, ast.Call):
        return _last_name(value.func) in _FIELD_MAKERS
    if isinstance(value, ast.List | ast.Tuple | ast.Dict):
        return not (value.keys if isinstance(value, ast.Dict) else value.elts)
    return isinstance(value.operand if isinstance(value, ast.UnaryOp) else value, ast.Constant)


def _last_name(node: ast.expr) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""
