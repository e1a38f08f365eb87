"""What stands between a lane and a release, in the same words for every format."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """`label` is a word or two, fit for a badge. `text` is whole sentences, and ends with the fix if there is one."""

    label: str
    text: str


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith(".") else ".")
