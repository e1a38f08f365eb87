"""Finds any route to the verified state or claim other than `disclosure_for_verification`.

Outside sealane.verified, its two enums and `Disclosure` may be used to annotate, to compare, and to name a member
that is not VERIFIED. Every other use is a finding, so a new trick needs no new rule. This catches shortcuts in
reviewed code. It is no sandbox.
"""

import ast
from collections.abc import Iterator
from pathlib import Path

import serving
from sealane import verified

_TYPES = ("EpistemicState", "DisclosureClaim", "Disclosure")
_PARTS = ("state", "claim")  # of a Disclosure
_OTHER_MEMBERS = ("EVIDENCED", "INFERRED", "CONTRADICTED", "UNDETERMINED", "SCOPE_BOUNDARY", "NONE")
_LABEL = "VERIFIED"
_MENTIONS = (*_TYPES, _LABEL)


def one_route_to_verified(split: str, cases: list[object]) -> Iterator[str]:
    yield from scan_tree(Path(serving.__file__).parent, is_serving=True)


def scan_tree(folder: Path, *, is_serving: bool = False) -> Iterator[str]:
    """Serving code must also take the label's text from a disclosure. Code that checks replies has to spell it."""
    exempt = (Path(verified.__file__).resolve(), Path(__file__).resolve())
    for path in sorted(folder.rglob("*.py")):
        source = path.read_text(encoding="utf-8-sig")
        if path.resolve() not in exempt and any(word.lower() in source.lower() for word in _MENTIONS):
            yield from (
                f"{path.relative_to(folder.parent)}:{finding}"
                for finding in scan(source, is_serving=is_serving)
            )


def scan(source: str, *, is_serving: bool = False) -> Iterator[str]:
    tree = ast.parse(source)
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    annotations = {part for annotation in _annotations(tree) for part in ast.walk(annotation)}
    for node in ast.walk(tree):
        if node not in annotations and (finding := _finding(node, parents)):
            yield f"{getattr(node, 'lineno', 0)}: {finding}"
        elif is_serving and isinstance(node, ast.Constant) and _spells_the_label(node, parents[node]):
            yield f"{node.lineno}: the label is written by hand"


def _spells_the_label(node: ast.Constant, parent: ast.AST) -> bool:
    text = node.value.upper() if isinstance(node.value, str) else ""
    return not isinstance(parent, ast.Expr | ast.Compare) and (text.strip() == _LABEL or f"[{_LABEL}" in text)


def _annotations(tree: ast.AST) -> Iterator[ast.AST]:
    for node in ast.walk(tree):
        for field in ("annotation", "returns"):
            if annotation := getattr(node, field, None):
                yield annotation


def _finding(node: ast.AST, parents: dict[ast.AST, ast.AST]) -> str | None:
    match node:
        case ast.ClassDef(name=name) if name in _TYPES:
            return f"a second {name}"
        case ast.alias(name=name, asname=str()) if name in _TYPES:
            return f"{name} under another name"
        case ast.Name(id=name) | ast.Attribute(attr=name) if name in _TYPES:
            return None if _is_plain_use(node, parents[node]) else f"{name} is used as a value"
        case ast.Attribute(attr=name, value=owner) if name == _LABEL:
            harmless = _last_name(owner) == "VerificationVerdict" or isinstance(parents[node], ast.Compare)
            return None if harmless else f"{_LABEL} is taken directly"
        case ast.Constant(value=str(name)) if name in (*_TYPES, _LABEL):
            return f"{name} is looked up by name"
        case ast.Call(func=ast.Call(func=ast.Name(id="type")) | ast.Attribute(attr="__class__")) if any(
            word in ast.unparse(node) for word in (*_TYPES, repr(_LABEL.lower()))
        ):
            return "a member is built from another member's type"
        case (
            ast.Call(func=ast.Name(id="type"), args=[ast.Attribute(attr=part)])
            | ast.Attribute(attr="__class__", value=ast.Attribute(attr=part))
        ) if part in _PARTS:
            return "an enum is reached through a member's type"
        case ast.Call(func=ast.Attribute(attr="_replace"), keywords=changes) if any(
            change.arg in _PARTS for change in changes
        ):
            return "a Disclosure is edited"
    return None


def _is_plain_use(node: ast.AST, parent: ast.AST) -> bool:
    match parent:
        case ast.Attribute(attr=member):
            return member in (*_OTHER_MEMBERS, _LABEL)  # VERIFIED has a rule of its own
        case ast.Call(func=ast.Name(id="isinstance"), args=[_, kind]):
            return kind is node
    return False


def _last_name(node: ast.AST) -> str | None:
    return getattr(node, "attr", None) or getattr(node, "id", None)
