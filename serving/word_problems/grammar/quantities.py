"""Numbers with units, and conversion between units of one scale."""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache

from serving.word_problems.grammar.checks import require
from serving.word_problems.grammar.draft import ONE, Draft
from serving.word_problems.grammar.forms import Form
from serving.word_problems.grammar.lexicon import units

_fraction = lru_cache(maxsize=4096)(Fraction)


def number(form: Form, key: str = "n") -> Fraction:
    return _fraction(form.word(key))


def scale_of(unit: str) -> str:
    return units()[unit][0] if unit in units() else unit


def is_money(unit: str) -> bool:
    return scale_of(unit).startswith("money")


def conversion(draft: Draft, source: str, target: str) -> Fraction:
    """How many of the target unit make one of the source unit."""
    if source == target:
        return ONE
    require(scale_of(source) == scale_of(target), f"cannot convert {source or 'a bare number'} to {target}")
    factor = units()[source][1] / units()[target][1]
    if factor > 1:
        draft.cite(f"{target}s per {source}", factor)
    else:
        draft.cite(f"{source}s per {target}", 1 / factor)
    return factor


def measured(draft: Draft, quantity: Form, unit: str) -> Fraction:
    """A quantity in the given unit. A bare number is taken to be in that unit already."""
    source = quantity.word("unit") or unit
    return number(quantity) if source == unit else number(quantity) * conversion(draft, source, unit)


def common_unit(written: Iterable[str]) -> str:
    """The unit to work in: dollars for dollars and cents, and otherwise the only one that is written."""
    names = list(written)
    require(not ("" in names and "cent" in names), "a bare number could be dollars or cents")
    distinct = list(dict.fromkeys("dollar" if name == "cent" else name for name in names if name))
    require(len(distinct) < 2, f"it mixes the units {' and '.join(distinct)}")
    return distinct[0] if distinct else ""


def money_unit(quantities: Iterable[Form]) -> str:
    unit = common_unit(quantity.word("unit") for quantity in quantities) or "dollar"
    require(is_money(unit), f"{unit} is not money")
    return unit


def written(quantity: Form) -> str:
    value = number(quantity)
    cents = quantity.word("unit") == "dollar" and (value * 100).denominator == 1
    digits = str(value) if value.denominator == 1 else f"{float(value):.2f}" if cents else f"{float(value):g}"
    unit = quantity.word("unit")
    return {"dollar": f"${digits}", "percent": f"{digits}%"}.get(
        unit, f"{digits}-{unit or quantity.word('noun') or 'dollar'}"
    )
