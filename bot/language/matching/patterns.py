"""Composes the phrases that spaCy found into dates, ids and the like.

spaCy's Matcher cannot nest patterns or name their parts. So spaCy finds the
vocabulary and the entities, and these nodes walk what it found. Each gives every place where it can end, best first.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

Lattice = Sequence[dict[str, int]]  # for each token, the phrases that start on it and where they end
Captures = tuple[tuple[str, int, int], ...]
Ends = dict[int, Captures]

_MOST_REPEATS = 60  # keeps a scan over a long message linear


class Node:
    first: frozenset[str]  # the phrases that it can start with
    optional = False

    def ends(self, lattice: Lattice, at: int) -> Ends:
        raise NotImplementedError


class Phrases(Node):
    def __init__(self, phrases: Iterable[str]) -> None:
        self.first = frozenset(phrases)

    def ends(self, lattice: Lattice, at: int) -> Ends:
        return {end: () for phrase, end in lattice[at].items() if phrase in self.first}


class OneOf(Node):
    def __init__(self, options: Sequence[Node], optional: bool = False) -> None:
        self.options = options
        self.first = frozenset[str]().union(*(option.first for option in options))
        self.optional = optional or any(option.optional for option in options)

    def ends(self, lattice: Lattice, at: int) -> Ends:
        found: Ends = {}
        for option in self.options:
            if not option.first.isdisjoint(lattice[at]):
                for end, captures in option.ends(lattice, at).items():
                    found.setdefault(end, captures)
        if self.optional:
            found.setdefault(at, ())
        return found


class Repeated(Node):
    optional = True

    def __init__(self, node: Node) -> None:
        self.node, self.first = node, node.first

    def ends(self, lattice: Lattice, at: int) -> Ends:
        found: Ends = {at: ()}
        latest = found
        for _ in range(_MOST_REPEATS):
            latest = {end: c for end, c in _advance(latest, self.node, lattice).items() if end not in found}
            if not latest:
                break
            found |= latest
        return dict(reversed(found.items()))


class Capture(Node):
    def __init__(self, name: str, node: Node) -> None:
        self.name, self.node, self.first, self.optional = name, node, node.first, node.optional

    def ends(self, lattice: Lattice, at: int) -> Ends:
        found = self.node.ends(lattice, at)
        return {end: (*captures, (self.name, at, end)) if end > at else captures for end, captures in found.items()}


class InOrder(Node):
    def __init__(self, nodes: Sequence[Node]) -> None:
        self.nodes = nodes
        required = next((n for n, node in enumerate(nodes) if not node.optional), len(nodes))
        self.optional = required == len(nodes)
        openers = [node.first for node in nodes[: required + 1]]
        self.first = openers[0] if len(openers) == 1 else frozenset[str]().union(*openers)

    def ends(self, lattice: Lattice, at: int) -> Ends:
        found: Ends = {at: ()}
        for node in self.nodes:
            if not (found := _advance(found, node, lattice)):
                break
        return found


@dataclass(frozen=True, eq=False)
class Pattern:
    """One way to say a part of a date. The function of the same name reads it."""

    name: str
    source: str
    node: Node


def _advance(states: Ends, node: Node, lattice: Lattice) -> Ends:
    found: Ends = {}
    for at, before in states.items():
        if not node.first.isdisjoint(lattice[at]):
            for end, captures in node.ends(lattice, at).items():
                if end not in found:
                    found[end] = before + captures
        elif node.optional and at not in found:
            found[at] = before
    return found
