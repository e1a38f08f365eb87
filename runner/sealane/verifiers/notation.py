"""Taking typography, currency signs and units off an answer."""

import re
import unicodedata
from fractions import Fraction

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\(?:left|right|displaystyle|[bB]igg?)(?![a-zA-Z])|\\[!()\[\]]|\\?\$|[€£¥₹`]", ""),
        (r"\\color\{\w+\}|\\(?:[lL]arge|[hH]uge|small|bf|rm|it)(?![a-zA-Z])", ""),
        (r"(?<=\d)\\,(?=\d{3}(?!\d))|\{,\}", ","),
        (r"(?<![\w}])(?<!~=)~(?= ?-?(?:\.?\d|\\[a-z]|[π√]))|~~|\\(?:approx|sim)(?![a-z])|∼", "≈"),
        (r"(?<!\\)\\[,;: ]|\\q?quad|~", " "),
        (r"\\[dtc]frac", r"\\frac"),
        (r"\\(?:cdot|times)(?![a-z])|[×·⋅]", "*"),
        (r"\\div(?![a-z])|[÷⁄]", "/"),
        (r"(?<=[\w)])\*\*(?=[\w(-])", "^"),
        (r"\^\{?\\circ\}?|°|\\degree", " degrees "),
        (r"\\?%", " percent"),
        (r"[−–‐]", "-"),
        (r"\\lt(?![a-z])", "<"),
        (r"\\gt(?![a-z])", ">"),
        (r"\\le(?:q|qslant)?(?![a-z])|<=", "≤"),
        (r"\\ge(?:q|qslant)?(?![a-z])|>=", "≥"),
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
_DECIMAL = re.compile(r"[-+]?(?:\d{1,1000}(?:\.\d{1,1000})?|\.\d{1,1000})")

# Words that change the amount before them, or leave it open. They are never a unit.
SCALES = (
    r"hundreds?|thousands?|[mb]illions?|trillions?|dozens?|squared|cubed|factorial|pi|bn|halves|thirds|"
    r"(?:four|fif|six|seven|eigh|nin|ten|twelf|sixteen|hundred|thousand|million)ths?|quarters of|"
    r"lakhs?|crores?|below zero|and an? (?:half|third|quarter)|or (?:more|less|fewer|so)"
)
APPROXIMATELY = r"approx(?:imately|\.)?|roughly|about|around|nearly|almost|circa|ca\.|close to|an estimated"
# ISO 4217, less those that are also English words.
_CODES = "aed aud brl cad chf czk dkk hkd huf idr ils krw mxn myr ngn nok nzd sek sgd thb twd uah vnd zar"
_CURRENCIES = {
    "dollar": r"\\\$|dollars?|usd",
    "euro": r"€|\\euro|euros?|eur",
    "pound": r"£|\\pounds|pounds?|gbp",
    "yen or yuan": "¥|￥",
    "yen": "yen|jpy",
    "yuan": "yuan|cny|rmb",
    "rupee": r"₹|rupees?|inr|rs",
    "cent": "¢|cents?",
    "crown": "kr|kron(?:a|or|e|er)",
    "zloty": "zł|zlotys?|pln",
    "lira": "₺|lir(?:as?|e)",
    **{sign: sign for sign in (*"₩₽₪₱₿₴₫₦฿", "pence")},
    **{code: code for code in _CODES.split()},
    **{name: f"{name}s?" for name in ("peso", "franc", "ruble", "rouble", "shekel", "dirham", "dinar")},
}
CURRENCY = rf"(?<![a-z])(?:{'|'.join(_CURRENCIES.values())})(?![a-z])"
_CURRENCY = re.compile(CURRENCY, re.IGNORECASE)
_QUOTES = str.maketrans("‘’‚ʼ“”„«»", "''''" + '"' * 5)
_EMPHASIS = re.compile(r"(?<![\w*)}\]\\])(\*{1,3}|_{1,3})(?=\S)([^\n*_]{1,200})(?<=\S)\1(?![\w*])")
_NOT_A_UNIT = re.compile(
    rf"\b(?:{SCALES}|{APPROXIMATELY}|ish|or|and|not|no|nor|to|maybe|perhaps|possibly|plus|minus|over|is|was|isn|wrong|incorrect|"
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
    text = unicodedata.normalize("NFKC", re.sub("(?=[¼-¾⅐-⅞])", " ", straight_quotes(text)))
    for _ in range(3):
        text = _WRAPPER.sub(r" \1 ", text)
    for pattern, replacement in _SPELLINGS:
        text = pattern.sub(replacement, text)
    text = " ".join(text.split()).replace(" ^", "^").removesuffix(".").strip()
    if wrapped := re.fullmatch(r"(\*{1,3}|[\"'])(.+)\1", text):
        text = wrapped[2].removesuffix(".").strip()
    return text


def straight_quotes(text: str) -> str:
    return text.translate(_QUOTES)


def without_emphasis(text: str, reference: str) -> str:
    """Markdown's bold and italics are taken off, unless the reference has such marks itself, as __init__ does."""
    return _EMPHASIS.sub(lambda found: found[0] if found[1][0] in reference else found[2], text)


def same_currency(answer: str, reference: str) -> bool:
    """False when both name a currency, and not the same one."""
    ours, theirs = _currencies(answer), _currencies(reference)
    either = {"yen or yuan"}
    is_either = either in (ours, theirs) and bool((ours | theirs) & {"yen", "yuan"})
    return not ours or not theirs or ours == theirs or is_either


def _currencies(text: str) -> set[str]:
    named = {
        name
        for word in set(_CURRENCY.findall(text))
        for name, spellings in _CURRENCIES.items()
        if re.fullmatch(spellings, word, re.IGNORECASE)
    }
    # A pair of dollar signs encloses a formula.
    return named | {"dollar"} if (text.count("$") - text.count("\\$")) % 2 else named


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
