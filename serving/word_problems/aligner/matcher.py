"""Searches tokens for a cue pattern.

A process uses hundreds of patterns, most of them a few times. Translating each for `re` took longer than all
the searches, so a pattern becomes a small graph of steps, which is walked with backtracking. No fork is tried twice
at one position, so a search takes linear time, apart from its lookaheads.
"""

from collections.abc import Iterable, Sequence
from itertools import chain

from serving.word_problems.aligner.notation import UNBOUNDED, Group, Node, Repeat
from serving.word_problems.aligner.tokens import ANY, END, Keys

_TAKE, _FORK, _ACCEPT, _MARK, _PEEK, _BEGIN, _AHEAD, _NOT_AHEAD = range(8)
_ANYTHING = frozenset({ANY, END})
AT_END = frozenset({END})

Marks = tuple[str, int, "Marks"] | None  # where captures open ("<name") and close ("name"), latest first
Match = tuple[int, int, Marks]


class _Step:
    """No walk gets through a step unless the token at hand has one of the keys in its `guard`."""

    __slots__ = ("action", "guard", "name", "other", "then")
    name: str

    def __init__(self, action: int, guard: Keys, then: "_Step | None", other: "_Step | None" = None) -> None:
        self.action, self.guard, self.then, self.other = action, guard, then or self, other or self


_DONE = _Step(_ACCEPT, _ANYTHING, None)
_STUCK = _Step(_ACCEPT, frozenset(), None)


def _fork(preferred: _Step, other: _Step) -> _Step:
    return _Step(_FORK, preferred.guard | other.guard, preferred, other)


def _mark(name: str, then: _Step) -> _Step:
    step = _Step(_MARK, then.guard, then)
    step.name = name
    return step


def _either(choices: Sequence[Sequence[Node]], then: _Step) -> _Step:
    later = None
    for choice in reversed(choices):
        step = then
        for node in reversed(choice):
            step = _steps(node, step)
        later = _fork(step, later) if later else step
    return later or then


def _lookahead(group: Group, then: _Step) -> _Step:
    is_wanted, inner = group.opener == "&(", _either(group.choices, _DONE)
    action, guard = (_AHEAD, inner.guard) if is_wanted else (_NOT_AHEAD, then.guard)
    return _Step(action, guard, then, inner)


def _repeated(repeat: Repeat, then: _Step) -> _Step:
    step = then
    if repeat.most == UNBOUNDED:
        step = _Step(_FORK, _ANYTHING, then)
        body = _steps(repeat.body, step)
        step.then, step.other = (then, body) if repeat.is_lazy else (body, then)
        step.guard = body.guard | then.guard
    for _ in range(repeat.most - repeat.least):
        body = _steps(repeat.body, step)
        step = _fork(then, body) if repeat.is_lazy else _fork(body, then)
    for _ in range(repeat.least):
        step = _steps(repeat.body, step)
    return step


def _steps(node: Node, then: _Step) -> _Step:
    if isinstance(node, frozenset):
        return _Step(_TAKE, node, then)
    if isinstance(node, Repeat):
        return _repeated(node, then)
    if isinstance(node, str):
        return _Step(_BEGIN, then.guard, then) if node == "^" else _Step(_PEEK, AT_END, then)
    if node.opener == "(":
        return _either(node.choices, then)
    if node.opener[0] == "<":
        return _mark(node.opener[:-1], _either(node.choices, _mark(node.opener[1:-1], then)))
    return _lookahead(node, then)


def _walk(first: _Step, tokens: Sequence[Keys], starts: Iterable[int], given: Marks) -> Match | None:
    tried: set[tuple[_Step, int]] = set()
    pending: list[tuple[_Step, int, Marks]] = []
    is_barred = first.guard.isdisjoint
    for start in starts:
        if is_barred(tokens[start]):
            continue
        step, at, marks = first, start, given
        while True:
            # Each step is entered only when its guard holds.
            action, following = step.action, step.then
            if action == _TAKE:
                at += 1
            elif action == _FORK:
                if (step, at) in tried:
                    following = _STUCK
                else:
                    tried.add((step, at))
                    if not step.other.guard.isdisjoint(tokens[at]):
                        pending.append((step.other, at, marks))
            elif action == _ACCEPT:
                return start, at, marks
            elif action == _MARK:
                marks = (step.name, at, marks)
            elif action == _BEGIN:
                following = _STUCK if at else following
            elif action != _PEEK:
                ahead = _walk(step.other, tokens, (at,), marks)
                marks = ahead[2] if ahead else marks
                following = following if (ahead is None) == (action == _NOT_AHEAD) else _STUCK
            if not following.guard.isdisjoint(tokens[at]):
                step = following
            elif pending:
                step, at, marks = pending.pop()
            else:
                break
    return None


def _needs(node: Node) -> list[Keys]:
    """Sets of keys, such that tokens hold no match unless they have a key of each."""
    if isinstance(node, Repeat):
        return _needs(node.body) if node.least else []
    if isinstance(node, Group) and node.opener != "!(":
        # A word is rarer than a "@tag", and sorts after it. Pooling like with like keeps the rare sets rare.
        each = (sorted(chain(*map(_needs, choice)), key=min, reverse=True) for choice in node.choices)
        return [frozenset().union(*pooled) for pooled in zip(*each, strict=False)]
    return [node] if isinstance(node, frozenset) else []


class Matcher:
    def __init__(self, node: Node) -> None:
        self._first, self.needs = _steps(node, _DONE), _needs(node)

    def search(self, tokens: Sequence[Keys], start: int) -> Match | None:
        """The leftmost match from a position on. `tokens` holds each token's keys, and then `{END}`."""
        stop = 1 if self._first.action == _BEGIN else len(tokens)
        return _walk(self._first, tokens, range(start, stop), None)
