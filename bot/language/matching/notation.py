"""Reads the grammar files.

    name = a | b c | <other> [optional] (x | y)* @shape {label: <other>}     a rule; it may continue on indented lines
    name:                                                                    patterns, one to each indented line
        {day: <named_day>}
            [at <time_of_day>]                                               a deeper line continues the pattern

A line that starts with // is a comment. Shapes come from `tokens.py` and `entities.py`.
"""

import re
from collections import deque
from collections.abc import Iterable, Mapping

from bot.language.matching.patterns import Capture, InOrder, Node, OneOf, Pattern, Phrases, Repeated
from bot.language.matching.tokens import SHAPES, tokenize

_PIECE = re.compile(r"<\w+>|\{\w+:|@\w+|[|()\[\]}*]|(?:[^<{|()\[\]}*@]|@(?!\w))+")
_PATTERN_BREAK = re.compile(r"\n {4}(?=\S)")
_ENTRY = re.compile(r"^(\w+)( =|:)(.*(?:\n[ \t]+.*)*)", re.MULTILINE)
_ENTITIES = ("@list", "@high", "@medium", "@low")


class Grammar:
    """Raises ValueError for a malformed line, a name that is defined twice, and one that is not defined."""

    def __init__(self, files: Mapping[str, str], tables: Mapping[str, Iterable[str]]) -> None:
        self.phrases: set[str] = set()
        self.rules: dict[str, Node] = {name: self._phrases(words) for name, words in tables.items()}
        self._sources: dict[str, str] = {}
        entries = [(file, *entry) for file, text in files.items() for entry in _entries(text)]
        groups: dict[str, str] = {}
        for _, name, sign, body in entries:
            defined = groups if sign == ":" else self._sources
            if name in defined or (defined is self._sources and name in tables):
                raise ValueError(f"{name} is defined twice")
            defined[name] = body.strip()
        for name in self._sources:
            self._rule(name)
        self.cues = {name: self._cue(name) for file, name, _, _ in entries if file == "cues"}
        self.patterns = [
            Pattern(name, " ".join(line.split()), self._expression(line))
            for name, body in groups.items()
            for line in _PATTERN_BREAK.split(body)
        ]

    def _rule(self, name: str) -> Node:
        if name not in self.rules:
            if name not in self._sources:
                raise ValueError(f"there is no rule <{name}>")
            self.rules[name] = self._expression(self._sources[name])
        return self.rules[name]

    def _cue(self, name: str) -> frozenset[str]:
        if not isinstance(self.rules[name], Phrases):
            raise ValueError(f"the cue {name} is not a plain list of phrases")
        return self.rules[name].first

    def _expression(self, source: str) -> Node:
        if stray := _PIECE.sub("", source):
            raise ValueError(f"stray {stray!r} in {source!r}")
        pieces = deque(piece.strip() for piece in _PIECE.findall(source) if piece.strip())
        return self._options(deque([*pieces, ""]), "")

    def _options(self, pieces: deque[str], closer: str) -> Node:
        options: list[list[Node]] = [[]]
        while (piece := pieces.popleft()) != closer:
            if piece == "|":
                options.append([])
            elif piece == "*":
                options[-1].append(Repeated(options[-1].pop()))
            else:
                options[-1].append(self._item(piece, pieces))
        if not all(options):
            raise ValueError(f"an empty option before {' '.join(pieces)!r}")
        nodes = [each[0] if len(each) == 1 else InOrder(each) for each in options]
        plain = [node for node in nodes if isinstance(node, Phrases)]
        if len(plain) > 1:
            merged = Phrases(phrase for node in plain for phrase in node.first)
            nodes = [*(node for node in nodes if not isinstance(node, Phrases)), merged]
        if closer == "]":
            return OneOf(nodes, optional=True)
        return nodes[0] if len(nodes) == 1 else OneOf(nodes)

    def _item(self, piece: str, pieces: deque[str]) -> Node:
        if piece in ("(", "["):
            return self._options(pieces, ")" if piece == "(" else "]")
        if piece in ("", ")", "]", "}"):
            raise ValueError(f"unbalanced brackets before {' '.join(pieces)!r}")
        if piece[0] == "{":
            return Capture(piece[1:-1], self._options(pieces, "}"))
        if piece[0] == "<":
            return self._rule(piece[1:-1])
        if not re.fullmatch(r"@\w+", piece):
            return self._phrases([piece])
        if piece not in (*SHAPES, *_ENTITIES):
            raise ValueError(f"there is no shape {piece}")
        return Phrases([piece])

    def _phrases(self, written: Iterable[str]) -> Phrases:
        node = Phrases(" ".join(token.key for token in tokenize(phrase)) for phrase in written)
        self.phrases |= node.first
        return node


def _entries(text: str) -> list[tuple[str, str, str]]:
    text = re.sub(r"(?m)^\s*//.*\n", "", text)
    if stray := _ENTRY.sub("", text).strip():
        raise ValueError(f"malformed line: {stray.splitlines()[0]!r}")
    return _ENTRY.findall(text)
