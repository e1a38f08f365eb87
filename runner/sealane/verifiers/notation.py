"""Taking typography, currency signs and units off an answer."""

import re
import unicodedata
from fractions import Fraction

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\(?:left|right|displaystyle|[bB]igg?)(?![a-zA-Z])|\\[!()\[\]]|\\?\$|[€£¥`]", ""),
        (r"\\color\{\w+\}|\\(?:[lL]arge|[hH]uge|small|bf|rm|it)(?![a-zA-Z])", ""),
        (r"(?<=\d)\\,(?=\d{3}(?!\d))|\{,\}", ","),
        (r"(?<!\\)\\[,;: ]|\\q?quad|~", " "),
        (r"\\[dtc]frac", r"\\frac"),
        (r"\\(?:cdot|times)(?![a-z])|[×·⋅]", "*"),
        (r"\\div(?![a-z])|[÷⁄]", "/"),
        (r"(?<=[\w)])\*\*(?=[\w(-])", "^"),
        (r"\^\{?\\circ\}?|°|\\degree", " degrees "),
        (r"\\?%", " percent"),
        (r"[−–]", "-"),
        (r"\\leq?(?![a-z])|<=", "≤"),
        (r"\\geq?(?![a-z])|>=", "≥"),
        ("π", r"\\pi "),
        ("√", r"\\sqrt "),
        ("∞", r"\\infty "),
    )
]
_WRAPPER = re.compile(
    r"\\(?:text(?:bf|it|rm|tt|sf|normal)?|math(?:rm|bf|it|sf|tt)|boldsymbol|bm|emph|underline|mbox|"
    r"operatorname|(?:text)?color\{\w+\}) ?\{([^{}]*)\}"
)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_DECIMAL = re.compile(r"[-+]?(?:(?:0|[1-9]\d{0,999})(?:\.\d{1,1000})?|\.\d{1,1000})")

# Words that change the amount before them, or leave it open. They are never a unit.
SCALES = (
    r"hundreds?|thousands?|[mb]illions?|trillions?|dozens?|squared|cubed|factorial|pi|bn|halves|thirds|"
    r"(?:four|fif|six|seven|eigh|nin|ten|twelf|sixteen|hundred|thousand|million)ths?|quarters of|"
    r"lakhs?|crores?|below zero|and an? (?:half|third|quarter)|or (?:more|less|fewer|so)"
)
_NOT_A_UNIT = re.compile(
    rf"\b(?:{SCALES}|or|and|not|no|nor|to|maybe|perhaps|possibly|plus|minus|over|is|was|isn|wrong|incorrect|"
    r"[xyz]+|[abc]{2,}|sqrt|sin|cos|tan|log|ln|exp|least|most|than|half)\b",
    re.IGNORECASE,
)
_SAME_UNITS = (
    "m meter metre|cm centimeter centimetre|mm millimeter millimetre|km kilometer kilometre|g gram|mg|"
    "kg kilogram|l liter litre|ml|s sec second|min minute|h hr hour|ft foot feet|in inch inches|yd yard|"
    "mi mile|lb pound|oz ounce|mph|deg degree|percent|cent|dollar usd|sq square|hz|day|week|month|year"
)
_UNITS = {name: names.split()[0] for names in _SAME_UNITS.split("|") for name in names.split()}
UNITS = "|".join(f"{name}s?" for name in _UNITS if len(name) > 1 and name != "in")
_QUANTITY = re.compile(
    r"(.*?(?:[\d})]|\\pi)) ?((?<![\\a-zA-Z])[a-zA-Z]+(?:[ /-][a-zA-Z]+|\^\{?-?[123]\}?){0,6})"
)


def tidy(text: str) -> str:
    """One spelling for what differs only in typography."""
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda found: f"^{{{found[0].translate(_SUPERSCRIPTS)}}}", text)
    text = unicodedata.normalize("NFKC", re.sub("(?=[¼-¾⅐-⅞])", " ", text))
    for _ in range(3):
        text = _WRAPPER.sub(r" \1 ", text)
    for pattern, replacement in _SPELLINGS:
        text = pattern.sub(replacement, text)
    text = " ".join(text.split()).replace(" ^", "^").removesuffix(".").strip()
    if wrapped := re.fullmatch(r"(\*{1,3}|[\"'])(.+)\1|“(.+)”", text):
        text = (wrapped[2] or wrapped[3]).removesuffix(".").strip()
    return text


def split_unit(text: str) -> tuple[str, str]:
    """The amount of a tidy text, without separators of thousands, and its unit or an empty string."""
    amount, unit = text, ""
    if (found := _QUANTITY.fullmatch(text)) and not _NOT_A_UNIT.search(found[2]):
        words = re.findall(r"[a-z]+|[-\d/]", found[2].lower())
        spaced = text[found.start(2) - 1] == " "
        # Letters straight after a number are factors, as in 5m or 3xy, unless they spell a unit.
        if re.fullmatch(UNITS, words[0]) or (spaced and (len(words[0]) > 2 or words[0] in _UNITS)):
            singular = (word if word in _UNITS else word.removesuffix("s") for word in words)
            amount, unit = found[1], " ".join(_UNITS.get(word, word) for word in singular)
    return amount.replace(",", "") if _GROUPED.fullmatch(amount) else amount, unit


def decimal_value(amount: str) -> Fraction | None:
    return Fraction(amount) if _DECIMAL.fullmatch(amount) else None
