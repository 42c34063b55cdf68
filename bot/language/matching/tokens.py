"""Splits text into tokens that remember where they came from.

spaCy's own tokenizer is quadratic on runs of punctuation, and splits links and mentions.
"""

import re
import unicodedata
from typing import NamedTuple

_LITERAL = r"""
    (?P<quote>(?<!\w)(?:["“”„][^"“”„\n]+["“”]|['‘][^\s'‘’](?:[^'‘’\n]|(?<=\w)['’](?=\w)){0,300}+['’](?!\w)))
  | (?P<code>`[^`\n]+`)
  | (?P<user><@[A-Z0-9]{2,30}>)
  | (?P<channel><\#[A-Z0-9]{2,30}(?:\|[^<>\n]{0,80})?>)
  | (?P<link>https?://\S*[^\s.,;:!?]|(?<![\w.+-])[\w.+-]++@[\w-]++\.[\w.-]*\w)
  | (?P<emoji>(?<![\w:]):[a-z0-9+][a-z0-9_+'-]{0,60}:(?::skin-tone-\d:)?
      |[\u2600-\u27bf\u2b50\U0001f000-\U0001faff][\u2600-\u27bf\U0001f000-\U0001faff\ufe0f\u200d]*)
"""
_TOKEN = re.compile(
    _LITERAL
    + r"""
  | (?P<ticket>\#[A-Z]+-[0-9]+|\#(?=[a-fA-F]*[0-9])(?=[0-9]*[a-fA-F])[0-9a-fA-F]{6}\b)
  | (?P<tag>(?<![\w&/])\#[^\W\d_](?:[\w-]{0,48}[^\W_])?(?![\w-]))
  | (?P<handle>(?<![\w.])@(?!(?i:noon|midday|midnight|eod)\b)[^\W\d_][\w-]*+)
  | (?P<zone>\b(?:Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific)(?:/[A-Z][\w-]++){1,2})
  | (?P<number>[0-9]+(?:[:./-][0-9]+)*)
  | (?P<arrow>[-=]+>|→)
  | (?P<short_with>\b[wW]/(?![\w/]))
  | (?P<meridiem>[aApP]\.[mM]\b\.?)
  | (?P<word>(?:[A-Z]\.){2,}(?!\w)|[^\W0-9_]+(?:['’][^\W0-9_]+)*)
  | (?P<hyphen>(?<=[^\W0-9_])-(?=[^\W0-9_]))
  | (?P<abbreviating>(?:(?<=\b(?:Ms|(?i:mr|dr|vs)))|(?<=\b(?i:mrs))|(?<=\b(?i:prof)))\.(?=\ ?\w))
  | (?P<mark>(?P<repeated>[^\s\u200b\ufeff])(?P=repeated)*)
    """,
    re.VERBOSE,
)
_EMPHASIS = re.compile(
    _LITERAL + r"| (?<![\w*_])(?P<sign>[*_])(?P<inner>[^\s*_](?:[^*_\n]*[^\s*_])?)(?P=sign)(?![\w*_])", re.VERBOSE
)
_NUMBER_SHAPES = {
    "@int": re.compile(r"\d{1,18}"),
    "@year": re.compile(r"(19|20)\d\d"),
    "@clock": re.compile(r"\d\d?[:.]\d\d(:\d\d)?"),
    "@amount": re.compile(r"\d{1,4}(\.\d\d?)?|\d/[1-9]"),
    "@date": re.compile(r"\d\d?[/-]\d\d?|\d\d?([/.-])\d\d?\1(\d\d){1,2}|\d{4}([/.-])\d\d?\3\d\d?"),
    "@day_and_year": re.compile(r"\d\d?[/.-](19|20)\d\d"),
    "@fraction": re.compile(r"\d/[1-9]"),
    "@hours": re.compile(r"([01]?\d|2[0-3])(:[0-5]\d)?-([01]?\d|2[0-3])(:[0-5]\d)?"),
    "@range": re.compile(r"\d{1,9}-\d{1,9}"),
    "@dotted": re.compile(r"(0?[1-9]|[12]\d|3[01])\.(0?[1-9]|1[0-2])"),
}
# On these an 's is a verb, and often typed without its apostrophe. On other words it marks a possessive.
_CONTRACTED = {"what", "that", "it", "there", "here", "who", "when", "where", "how", "let"}
_WITH_IS = {f"{word}{apostrophe}s" for word in ("one", "everything", "all") for apostrophe in "'’"}
_DASHES = str.maketrans("–—|", "---")
_WORD = ("@word",)
_MARK_SHAPES = {"*": "@star", "(": "@open", "[": "@open", ")": "@close", "]": "@close"}
SHAPES = {*_NUMBER_SHAPES, *_MARK_SHAPES.values(), *(f"@{kind}" for kind in _TOKEN.groupindex)}


class Token(NamedTuple):
    key: str  # the spelling that the grammar sees
    start: int
    end: int
    shapes: tuple[str, ...]


def without_emphasis(text: str) -> str:
    """Drops the signs around *bold* and _italic_ words, outside quotes, code and links."""
    if "*" not in text and "_" not in text:
        return text
    return _EMPHASIS.sub(lambda found: found["inner"] or found[0], text)


def tokenize(text: str) -> list[Token]:
    tokens = []
    for found in _TOKEN.finditer(text):
        kind, key, (start, end) = found.lastgroup, found[0].lower(), found.span()
        if kind == "word" and key in _WITH_IS:
            tokens += [Token(key[:-2], start, end - 2, _WORD), Token("is", end - 2, end, _WORD)]
        elif kind == "word":
            tokens.append(Token(_plain(key), start, end, _WORD))
        elif kind not in ("hyphen", "abbreviating"):  # the stop of "Dr. Lee" ends no sentence
            key, shapes = _key_and_shapes(kind, key)
            tokens.append(Token(key, start, end, shapes))
    return tokens


def _key_and_shapes(kind: str | None, written: str) -> tuple[str, tuple[str, ...]]:
    """Of a token that is no word."""
    match kind:
        case "mark":
            key = unicodedata.normalize("NFKC", written[0])[0].translate(_DASHES)  # ？ and … too
            return key, (_MARK_SHAPES.get(key, "@mark"),)
        case "number":
            return written, tuple(name for name, shape in _NUMBER_SHAPES.items() if shape.fullmatch(written))
        case "meridiem":
            return written.replace(".", ""), ("@meridiem",)
        case "short_with":
            return "with", ("@short_with",)
        case "arrow":
            return "→", ("@mark",)
    return written, (f"@{kind}",)


def _plain(word: str) -> str:
    if word.isalpha():
        return word
    word = word.replace("’", "'")
    if word == "we'd":
        return word  # no Wednesday
    return word if word.endswith("'s") and word[:-2] not in _CONTRACTED else word.replace("'", "")
