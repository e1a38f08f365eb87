"""The oracle of the word-problem lanes: z3 solves a case's gold setup and proves the solution unique.

The rules are those of lanes/constraint_oracle/contract.md. The oracle never reads the wording.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import z3

from oracles.linear_expressions import NAME, Linear, SetupError, parse_equation, parse_expression

_MAX_CHARACTERS = 1200
_DOMAINS = ("count", "integer", "amount", "real")
_NEVER_NEGATIVE = ("count", "amount")
_WHOLE = ("count", "integer")


class UndecidedError(RuntimeError):
    """z3 gave no verdict, which proves neither an answer nor a reason to decline."""


@dataclass(frozen=True)
class _Problem:
    domains: dict[str, str]
    equations: list[Linear]
    asked: list[Linear]


def derive(input: object, setup: object = None) -> list[str] | dict[str, str] | None:
    """Return the asked values, a typed decline, or None for a text that has no setup."""
    # Read first, so that a broken setup is reported even in a case that would be declined anyway.
    problem = None if setup is None else _read_problem(setup)
    if not isinstance(input, str):
        return {"decline": "not_understood"}
    if len(input) > _MAX_CHARACTERS:
        return {"decline": "too_long"}
    return None if problem is None else _solve(problem)


def _solve(problem: _Problem) -> list[str] | dict[str, str]:
    # Domains are checked afterwards: the contract judges consistency and uniqueness over the reals.
    variables = {name: z3.Real(f"x{index}") for index, name in enumerate(problem.domains)}
    solver = z3.SimpleSolver()
    solver.add([_term(equation, variables) == 0 for equation in problem.equations])
    if not _satisfiable(solver):
        return {"decline": "inconsistent"}

    model = solver.model()
    solution = {name: model.eval(variable, model_completion=True) for name, variable in variables.items()}
    solver.add(z3.Or([variables[name] != value for name, value in solution.items()]))
    if _satisfiable(solver):
        return {"decline": "underdetermined"}

    values = [(problem.domains[name], value.as_fraction()) for name, value in solution.items()]
    if any(domain in _NEVER_NEGATIVE and value < 0 for domain, value in values):
        return {"decline": "negative_quantity"}
    if any(domain in _WHOLE and value.denominator != 1 for domain, value in values):
        return {"decline": "fractional_count"}
    return [_spell(z3.simplify(_term(asked, solution)).as_fraction()) for asked in problem.asked]


def _term(expression: Linear, bindings: dict[str, Any]) -> Any:
    products = [z3.RealVal(str(factor)) * bindings[name] for name, factor in expression.coefficients.items()]
    return sum(products, z3.RealVal(str(expression.constant)))


def _satisfiable(solver: Any) -> bool:
    verdict = solver.check()
    if verdict == z3.unknown:
        raise UndecidedError(f"z3 could not decide the setup: {solver.reason_unknown()}")
    return bool(verdict == z3.sat)


def _spell(value: Fraction) -> str:
    """Write an integer, else a decimal where that ends, else a fraction in lowest terms."""
    if value.denominator == 1:
        return str(value)
    # A denominator of 2**a * 5**b needs max(a, b) places, which is less than its bit length.
    for places in range(1, value.denominator.bit_length()):
        if 10**places % value.denominator == 0:
            whole, decimals = divmod(int(abs(value) * 10**places), 10**places)
            return f"{'-' if value < 0 else ''}{whole}.{decimals:0{places}d}"
    return str(value)


def _read_problem(setup: object) -> _Problem:
    fields = _read_object(setup, "the setup", required=("unknowns", "constraints", "asked"))
    unknowns = fields["unknowns"]
    if not isinstance(unknowns, dict) or not unknowns:
        raise SetupError("'unknowns' must be an object that names at least one unknown")
    domains = {name: _read_domain(name, unknown) for name, unknown in unknowns.items()}
    equations = [parse_equation(text, domains) for text in _read_texts(fields, "constraints")]
    asked = [parse_expression(text, domains) for text in _read_texts(fields, "asked")]
    if not asked:
        raise SetupError("'asked' must hold at least one expression")
    return _Problem(domains, equations, asked)


def _read_domain(name: object, unknown: object) -> str:
    if not isinstance(name, str) or not NAME.fullmatch(name):
        raise SetupError(f"{name!r} cannot name an unknown: use a letter, then letters, digits or '_'")
    fields = _read_object(unknown, f"unknown {name!r}", required=("unit", "domain"), optional=("label",))
    for key, value in fields.items():
        if not isinstance(value, str):
            raise SetupError(f"the {key} of unknown {name!r} must be text, not {value!r}")
    domain = str(fields["domain"])
    if domain not in _DOMAINS:
        raise SetupError(f"unknown {name!r} has the domain {domain!r}: use one of {', '.join(_DOMAINS)}")
    return domain


def _read_object(
    value: object, what: str, required: tuple[str, ...], optional: tuple[str, ...] = ()
) -> dict[str, object]:
    if not isinstance(value, dict):
        raise SetupError(f"{what} must be an object with the keys {', '.join(required)}")
    for key in required:
        if key not in value:
            raise SetupError(f"{what} lacks the key {key!r}")
    for key in value:
        if key not in required + optional:
            raise SetupError(f"{what} has the key {key!r}: it takes only {', '.join(required + optional)}")
    return value


def _read_texts(fields: dict[str, object], key: str) -> list[str]:
    texts = fields[key]
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise SetupError(f"{key!r} must be a list of strings")
    return texts
