"""A spreadsheet cell as text: what the sheet shows, except that no digit is rounded away."""

import datetime
import functools
import re
from decimal import Decimal
from typing import Any

from sealane.tables.grid import Unreadable

_DIGITS_KEPT = 15
_DECORATION = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].')
_ESCAPED_CONTROL = re.compile("_x(00[01][0-9A-Fa-f])_")


def cell_text(value: Any, number_format: str) -> str:
    if isinstance(value, str):
        text = _ESCAPED_CONTROL.sub(lambda found: chr(int(found[1], 16)), value) if "_x" in value else value
        return text.replace("\r\n", "\n")
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int | float):
        return _number_text(value, number_format)
    if isinstance(value, datetime.datetime):
        is_day = value.time() == datetime.time() and "h" not in _DECORATION.sub("", number_format).lower()
        return value.date().isoformat() if is_day else value.isoformat(" ")
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(abs(value), datetime.timedelta(minutes=1))
        sign = "-" if value < datetime.timedelta() else ""
        return f"{sign}{minutes // 60}:{minutes % 60:02}:{str(seconds).removeprefix('0:00:')}"
    return "" if value is None else str(value)


def _number_text(value: int | float, number_format: str) -> str:
    # Beyond 15 digits a float holds the noise of binary arithmetic, which no spreadsheet shows.
    number = Decimal(value) if isinstance(value, int) else Decimal(f"{value:.{_DIGITS_KEPT}g}")
    is_rounded = isinstance(value, float) or value % 10 == 0
    if not number.is_finite() or (
        is_rounded and number.adjusted() >= _DIGITS_KEPT and len(number.normalize().as_tuple().digits) > 12
    ):
        return Unreadable(
            f"is a number of more than {_DIGITS_KEPT} digits ({value}), which a spreadsheet rounds. "
            "Format the column as text and enter it again"
        )
    if number_format == "General":
        return f"{number:f}"
    if mask := _digit_mask(number_format):
        digits = f"{number:f}".zfill(mask.count("0"))
        if digits.isdigit() and len(digits) == mask.count("0"):
            return mask.replace("0", "{}").format(*digits)
    whole_digits, decimals, suffix = _padding(number_format)
    whole, _, fraction = f"{abs(number.scaleb(2) if suffix else number):f}".partition(".")
    fraction = fraction.rstrip("0").ljust(decimals, "0")
    return f"{'-' * (number < 0)}{whole.zfill(whole_digits)}{'.' * bool(fraction)}{fraction}{suffix}"


@functools.lru_cache(maxsize=256)
def _digit_mask(number_format: str) -> str | None:
    """A format for codes, such as 000-0000."""
    mask = re.sub(r'[\\"]', "", number_format)
    return mask if re.fullmatch("0+(?:[- ]0+)+", mask) else None


@functools.lru_cache(maxsize=256)
def _padding(number_format: str) -> tuple[int, int, str]:
    """The least digits before and after the point, and a percent sign if the format has one."""
    pattern = _DECORATION.sub("", number_format).partition(";")[0]
    if re.search("[eE/]", pattern):
        return 0, 0, ""
    whole, _, fraction = pattern.partition(".")
    return whole.count("0"), fraction.count("0"), "%" * ("%" in pattern)
