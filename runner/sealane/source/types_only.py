"""Telling a module that only declares types from one that holds behaviour or data."""

import ast

from sealane.source.modules import Module, without_docstring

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
