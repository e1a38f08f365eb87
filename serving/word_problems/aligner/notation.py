"""The notation of cue patterns: regular expressions whose letters are tokens.

`word` matches a word, `~stem` any form of it, `@tag` a class and `_` any token. `<name: ...>` captures,
`&(...)` and `!(...)` look ahead, and `( | ) ? * + {m,n} ^ $` are as usual, with `*?` and `+?` for the shortest run.
Several choices may capture under one name.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from serving.word_problems.aligner.tokens import ANY, Keys

UNBOUNDED = -1
_ATOM = r"[^\s()|?*+<>{}^$]+"
# A group whose choices are one atom each is a single piece, since it tests a single token.
_PIECE = re.compile(rf"(?:[?*+]|\{{\d*,\d*\}})\??|<\w+:|[!&]\(|\({_ATOM}(?:\|{_ATOM})*\)|[()|>^$]|{_ATOM}")
_BOUNDS = {"?": (0, 1), "*": (0, UNBOUNDED), "+": (1, UNBOUNDED)}
_ANY_TOKEN = frozenset({ANY})


@dataclass(slots=True)
class Group:
    """`opener` is "(", a lookahead's "&(" or "!(", or a capture's "<name:"."""

    opener: str
    choices: list[list["Node"]]


@dataclass(slots=True)
class Repeat:
    body: "Node"
    least: int
    most: int
    is_lazy: bool


Node = Keys | Group | Repeat | str  # the keys of which a token must have one, or a string for "^" and "$"


def _repeat(body: Node, piece: str) -> Repeat:
    if piece[0] != "{":
        return Repeat(body, *_BOUNDS[piece[0]], len(piece) > 1)
    least, most = piece.strip("{}?").split(",")
    return Repeat(body, int(least or 0), int(most or UNBOUNDED), piece[-1] == "?")


def _group(opener: str, pieces: Iterator[str]) -> Node:
    nodes: list[Node] = []
    choices = [nodes]
    for piece in pieces:
        first = piece[0]
        if first not in "()|>^$?*+{<!&_":
            nodes.append(frozenset((piece,)))
        elif first == "|":
            choices.append(nodes := [])
        elif first in ")>":
            break
        elif first in "?*+{":
            nodes[-1] = _repeat(nodes[-1], piece)
        elif first in "^$":
            nodes.append(piece)
        elif first == "<" or piece[-1] == "(":
            nodes.append(_group(piece, pieces))
        else:
            atoms = frozenset(piece.strip("()").split("|"))
            nodes.append(_ANY_TOKEN if "_" in atoms else atoms)
    is_bare = opener == "(" and len(choices) == 1 == len(choices[0])
    return choices[0][0] if is_bare else Group(opener, choices)


def parse(pattern: str) -> Node:
    return _group("(", iter(_PIECE.findall(pattern)))
