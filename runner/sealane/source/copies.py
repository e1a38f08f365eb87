"""Finding functions that were copied from one body of code into another, renamed or not."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from sealane.source.modules import Module, statements, without_docstring

# Shorter functions come out alike when two people write them apart.
MIN_STATEMENTS = 4
_IGNORED_FIELDS = {"annotation", "returns", "decorator_list", "type_comment", "type_params", "ctx", "kind"}
_NAME_FIELDS = {"id", "name", "asname", "rest"}

Function = ast.FunctionDef | ast.AsyncFunctionDef


def copied_functions(first: Iterable[Module], second: Iterable[Module]) -> Iterator[tuple[str, str]]:
    """Pairs of places, each as `module.function (line N)`."""
    by_outline = defaultdict(list)
    for module, function, outline in _functions(first):
        by_outline[outline].append((module, function))
    for module, function, outline in _functions(second):
        for other_module, other in by_outline.get(outline, ()):
            if other_module != module and _shape(other.body, {}) == _shape(function.body, {}):
                yield _place(other_module, other), _place(module, function)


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
    parts: list[Any] = [type(node)]
    for field, value in ast.iter_fields(node):
        is_name = field in _NAME_FIELDS or (field == "arg" and isinstance(node, ast.arg))
        is_name = is_name or (field == "attr" and getattr(getattr(node, "value", None), "id", "") == "self")
        if is_name and isinstance(value, str):
            parts.append(names.setdefault(value, len(names)))
        elif isinstance(node, ast.Call) and field == "func" and hasattr(builtins, getattr(value, "id", "")):
            parts.append(value.id)
        elif field not in _IGNORED_FIELDS:
            parts.append(_shape(value, names))
    return parts
