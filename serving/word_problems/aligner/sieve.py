"""A cheap test that rules a cue pattern out for a span, before the pattern is compiled or searched for.

A pattern's needs are sets of keys. A span that matches has a key from each.
"""

from serving.word_problems.aligner.notation import Group, Node, Repeat
from serving.word_problems.aligner.tokens import ANY, Keys

_MOST_NEEDS = 5
_COMMON_KEYS = (
    "the a an of and is , to in for how # with on at one each many @n2 @n3 @plain @pronoun @capital @place "
    "@price @have @joint @label @det @q @bare @be @aux @verb @prep @wh @plural @x @money"
)
_COMMON = frozenset(_COMMON_KEYS.split())


def _commonness(need: Keys) -> int:
    return len(need) + 20 * len(need & _COMMON)


def _needs(node: Node) -> list[Keys]:
    if isinstance(node, frozenset):
        return [] if ANY in node else [node]
    if isinstance(node, Repeat):
        return _needs(node.body) if node.least else []
    if not isinstance(node, Group) or node.opener == "!(":
        return []
    choices = [[need for part in choice for need in _needs(part)] for choice in node.choices]
    if len(choices) == 1:
        return choices[0]
    if not all(choices):
        return []
    rarest = [min(needs, key=_commonness) if len(needs) > 1 else needs[0] for needs in choices]
    return [rarest[0].union(*rarest[1:])]


def needs_of(node: Node) -> list[Keys]:
    """The rarest need comes first, and there is always one."""
    return sorted(dict.fromkeys(_needs(node)), key=_commonness)[:_MOST_NEEDS] or [frozenset({ANY})]
