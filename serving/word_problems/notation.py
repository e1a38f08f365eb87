"""Setups and exact numbers as text, in the form that lanes/constraint_oracle/contract.md gives."""

import ast
import re
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any, get_args

from serving.word_problems.linear import add, scale
from serving.word_problems.setup import Asked, Constraint, Domain, Family, Linear, Setup, Unknown

MAX_EXPRESSION_LENGTH = 1000
_ALPHABET = re.compile(r"[A-Za-z0-9_.+\-*/() ]+")
_DECIMAL = re.compile(r"\d+\.?\d*|\.\d+")


class NotationError(ValueError):
    """The data is not a setup in the contract's form."""


def number_text(value: Fraction) -> str:
    """An integer, else a decimal where that ends, else a fraction in lowest terms."""
    if value.denominator == 1:
        return str(value.numerator)
    places = value.denominator.bit_length()
    shifted = abs(value) * 10**places
    if shifted.denominator != 1:
        return str(value)
    whole, decimals = divmod(shifted.numerator, 10**places)
    return f"{'-' if value < 0 else ''}{whole}.{decimals:0{places}}".rstrip("0")


def linear_text(linear: Linear) -> str:
    parts = [
        (coefficient, name if abs(coefficient) == 1 else f"{number_text(abs(coefficient))}*{name}")
        for name, coefficient in linear.terms.items()
        if coefficient
    ]
    if linear.constant or not parts:
        parts.append((linear.constant, number_text(abs(linear.constant))))
    (sign, first), *rest = parts
    tail = "".join(f" {'-' if value < 0 else '+'} {text}" for value, text in rest)
    return f"{'-' if sign < 0 else ''}{first}{tail}"


def constraint_text(constraint: Constraint) -> str:
    return f"{linear_text(constraint.left)} = {linear_text(constraint.right)}"


def to_json(setup: Setup) -> dict[str, Any]:
    return {
        "unknowns": {
            unknown.name: {"unit": unknown.unit, "domain": unknown.domain}
            | ({} if unknown.label == unknown.name else {"label": unknown.label})
            for unknown in setup.unknowns
        },
        "constraints": [constraint_text(constraint) for constraint in setup.constraints],
        "asked": [linear_text(asked.value) for asked in setup.asked],
    }


def words_to_json(setup: Setup) -> dict[str, Any]:
    """The words that the setup rests on, in the order of `to_json`."""
    return {
        "unknowns": {unknown.name: list(unknown.phrases) for unknown in setup.unknowns},
        "constraints": [[constraint.source, *constraint.givens] for constraint in setup.constraints],
        "asked": [{"label": a.label, "unit": a.unit, "source": a.source} for a in setup.asked],
        "assumptions": [{"kind": a.kind, "phrases": list(a.phrases)} for a in setup.assumptions],
    }


def with_words(setup: Setup, words: Mapping[str, Any]) -> Setup:
    """The setup with those parts of `words_to_json` that convergence compares."""
    return replace(
        setup,
        unknowns=tuple(replace(u, phrases=tuple(words["unknowns"][u.name])) for u in setup.unknowns),
        asked=tuple(replace(a, **said) for a, said in zip(setup.asked, words["asked"], strict=True)),
    )


def from_json(data: object, family: Family = "number_relations") -> Setup:
    """The JSON form holds no family, so a caller that needs one passes it."""
    match data:
        case {"unknowns": {**entries}, "constraints": [*facts], "asked": [*wanted], **rest} if not rest:
            if {type(text) for text in facts + wanted} - {str}:
                raise NotationError("each constraint and each asked expression must be a string")
            names = frozenset(map(str, entries))
            return Setup(
                tuple(_unknown(name, entry) for name, entry in entries.items()),
                tuple(_constraint(text, names) for text in facts),
                tuple(Asked(_expression(text, names), text, "") for text in wanted),
                family,
            )
    raise NotationError('a setup is {"unknowns": {...}, "constraints": [...], "asked": [...]} and no more')


def _unknown(name: object, entry: Any) -> Unknown:
    if not isinstance(name, str) or not name.isidentifier():
        raise NotationError(f"the unknown {name!r} must be named by an identifier")
    if not isinstance(entry, Mapping) or entry.get("domain") not in get_args(Domain):
        raise NotationError(f"the unknown {name!r} needs a domain: {', '.join(get_args(Domain))}")
    label, unit = entry.get("label", name), entry.get("unit", "")
    if not isinstance(label, str) or not isinstance(unit, str):
        raise NotationError(f"the label and the unit of {name!r} must be strings")
    return Unknown(name, label, unit, entry["domain"])


def _constraint(text: str, names: frozenset[str]) -> Constraint:
    if text.count("=") != 1:
        raise NotationError(f"the constraint {text!r} must have exactly one '='")
    left, right = text.split("=")
    return Constraint(_expression(left, names), _expression(right, names))


def _expression(text: str, names: frozenset[str]) -> Linear:
    text = text.strip()
    if len(text) > MAX_EXPRESSION_LENGTH:
        raise NotationError(f"an expression may have at most {MAX_EXPRESSION_LENGTH} characters")
    if not _ALPHABET.fullmatch(text):
        raise NotationError(f"{text!r} may hold only names, decimals, + - * / and brackets")
    try:
        return _linear(ast.parse(text, mode="eval").body, text, names)
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise NotationError(f"{text!r} is not an expression") from error


def _linear(node: ast.expr, text: str, names: frozenset[str]) -> Linear:
    # Digits come from the text, since the parser's floats are not exact.
    written = text[node.col_offset : node.end_col_offset]
    match node:
        case ast.Constant() if _DECIMAL.fullmatch(written):
            return Linear({}, Fraction(written))
        case ast.Name(id=name) if name in names:
            return Linear({name: Fraction(1)})
        case ast.Name(id=name):
            raise NotationError(f"{text!r} uses {name!r}, which is not among the unknowns")
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign):
            factor = Fraction(-1 if isinstance(sign, ast.USub) else 1)
            return scale(_linear(node.operand, text, names), factor)
        case ast.BinOp(op=operator):
            left, right = _linear(node.left, text, names), _linear(node.right, text, names)
            match operator:
                case ast.Add():
                    return add(left, right)
                case ast.Sub():
                    return add(left, right, Fraction(-1))
                case ast.Mult() if not left.terms:
                    return scale(right, left.constant)
                case ast.Mult() if not right.terms:
                    return scale(left, right.constant)
                case ast.Div() if not right.terms and right.constant:
                    return scale(left, 1 / right.constant)
    raise NotationError(f"{written!r} is not a linear expression")
