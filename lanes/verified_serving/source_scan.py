"""Finds any route to the verified state or claim other than `disclosure_for_verification`.

Outside sealane.verified, the two enums may be used to annotate, to compare, and to name a member that is not
VERIFIED. Every other use is a finding, so a new trick needs no new rule. This catches shortcuts in reviewed
code. It is no sandbox.
"""

import ast
from collections.abc import Iterator
from pathlib import Path

from sealane import verified

_ENUMS = ("EpistemicState", "DisclosureClaim")
_OTHER_MEMBERS = ("EVIDENCED", "INFERRED", "CONTRADICTED", "UNDETERMINED", "SCOPE_BOUNDARY", "NONE")
_LABEL = "VERIFIED"
_MENTIONS = (*_ENUMS, "disclosure", "verified")


def scan_tree(folder: Path) -> Iterator[str]:
    exempt = (Path(verified.__file__).resolve(), Path(__file__).resolve())
    for path in sorted(folder.rglob("*.py")):
        source = path.read_text(encoding="utf-8-sig")
        if path.resolve() not in exempt and any(word.lower() in source.lower() for word in _MENTIONS):
            yield from (f"{path.relative_to(folder.parent)}:{finding}" for finding in scan(source))


def scan(source: str) -> Iterator[str]:
    tree = ast.parse(source)
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    annotations = {part for annotation in _annotations(tree) for part in ast.walk(annotation)}
    for node in ast.walk(tree):
        if node not in annotations and (finding := _finding(node, parents)):
            yield f"{getattr(node, 'lineno', 0)}: {finding}"


def _annotations(tree: ast.AST) -> Iterator[ast.AST]:
    for node in ast.walk(tree):
        for field in ("annotation", "returns"):
            if annotation := getattr(node, field, None):
                yield annotation


def _finding(node: ast.AST, parents: dict[ast.AST, ast.AST]) -> str | None:
    match node:
        case ast.ClassDef(name=name) if name in _ENUMS:
            return f"a second {name}"
        case ast.alias(name=name, asname=str()) if name in _ENUMS:
            return f"{name} under another name"
        case ast.Name(id=name) | ast.Attribute(attr=name) if name in _ENUMS:
            return None if _is_plain_use(node, parents[node]) else f"{name} is used as a value"
        case ast.Attribute(attr=name, value=owner) if name == _LABEL:
            harmless = _last_name(owner) == "VerificationVerdict" or isinstance(parents[node], ast.Compare)
            return None if harmless else f"{_LABEL} is taken directly"
        case ast.Constant(value=str(name)) if name in (*_ENUMS, _LABEL):
            return f"{name} is looked up by name"
        case ast.Call(func=ast.Call(func=ast.Name(id="type")) | ast.Attribute(attr="__class__")) if any(
            word in ast.unparse(node) for word in (*_ENUMS, repr(_LABEL.lower()))
        ):
            return "a member is built from another member's type"
        case ast.Call(func=function) if _last_name(function) == "Disclosure":
            return "a Disclosure is built by hand"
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
