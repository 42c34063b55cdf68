"""Reads the grammar files.

    name = a | b c | <other> [optional] (x | y)* @shape {label: <other>}     a rule; it may continue on indented lines
    name:                                                                    patterns, one to each indented line
        add {title} <to_list>                                                {title} is a slot for any words
            [<afterthought>]                                                 a deeper line continues the pattern

A line that starts with // is a comment. Shapes come from `tokens.py`.
"""

import re
from collections import deque
from collections.abc import Iterable, Mapping

from bot.language.matching.patterns import Capture, InOrder, Node, OneOf, Pattern, Phrases, Repeated
from bot.language.matching.tokens import tokenize

_PIECE = re.compile(r"<\w+>|\{\w+[:}]|@\w+|[|()\[\]}*]|(?:[^<{|()\[\]}*@]|@(?!\w))+")
_SLOT = re.compile(r"\{(\w+)\}")
_PATTERN_BREAK = re.compile(r"\n {4}(?=\S)")
_ENTRY = re.compile(r"^(\w+)( =|:)(.*(?:\n[ \t]+.*)*)", re.MULTILINE)


class Grammar:
    def __init__(self, files: Mapping[str, str], tables: Mapping[str, Iterable[str]]) -> None:
        self.phrases: set[str] = set()
        self.patterns: dict[str, list[Pattern]] = {name: [] for name in files}
        self.rules: dict[str, Node] = {name: self._phrases(words) for name, words in tables.items()}
        entries = [
            (file, *entry)
            for file, text in files.items()
            for entry in _ENTRY.findall(re.sub(r"(?m)^\s*//.*\n", "", text))
        ]
        self._sources = {name: body for _, name, sign, body in entries if sign == " ="}
        for file, name, sign, body in entries:
            if sign == ":":
                self.patterns[file] += [self._pattern(name, line) for line in _PATTERN_BREAK.split(body.strip())]
            else:
                self._rule(name)

    def _rule(self, name: str) -> Node:
        if name not in self.rules:
            self.rules[name] = self._expression(self._sources[name])
        return self.rules[name]

    def _pattern(self, name: str, source: str) -> Pattern:
        pieces = _SLOT.split(source)
        frames = [InOrder([self._expression(frame)] if frame.strip() else []) for frame in pieces[::2]]
        return Pattern(name, " ".join(source.split()), frames, pieces[1::2])

    def _expression(self, source: str) -> Node:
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
        return Phrases([piece]) if re.fullmatch(r"@\w+", piece) else self._phrases([piece])

    def _phrases(self, written: Iterable[str]) -> Phrases:
        node = Phrases(" ".join(token.key for token in tokenize(phrase)) for phrase in written)
        self.phrases |= node.first
        return node
