"""Compares a name with a title by whole words, forgiving plurals and inflection."""

import re
from functools import lru_cache

import Stemmer
from rapidfuzz.distance import Prefix

from bot.language.lexicon import IRREGULAR_PAST
from todo_mcp.models import TAG_LIMIT
from todo_mcp.text import fold

_STEMMER = Stemmer.Stemmer("english", 0)
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_SMALL_WORDS = frozenset(["a", "an", "the", "my", "our", "to", "for", "of", "on", "at", "in", "and", "with", "about"])


def words(text: str) -> list[str]:
    """The words that carry meaning, or all of them if none does."""
    every = _WORD.findall(fold(text))
    return [word for word in every if word not in _SMALL_WORDS] or every


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    stem: str = _STEMMER.stemWord(IRREGULAR_PAST.get(word, word))
    return stem.replace("'", "")


def stems(text: str) -> list[str]:
    return [_stem(word) for word in words(text)]


def search_text(name: str) -> str:
    """A search that every title with these words would pass: "groceries" gives "grocer"."""
    roots = []
    for word in words(name):
        root = word[: Prefix.similarity(word, _stem(word))]
        roots.append(root[:-1] if len(root) > 2 and root[-1] in "iy" and _stem(word).endswith("i") else root)
    return " ".join(filter(None, roots)) if roots else name


def is_exactly(name: str, title: str) -> bool:
    return (_WORD.findall(fold(name)) or name) == (_WORD.findall(fold(title)) or title)


def has_words(title: str, name: str) -> bool:
    wanted = set(stems(name))
    return wanted <= set(stems(title)) if wanted else name in title


def is_within(title: str, name: str) -> bool:
    """Whether the name holds the whole title, and more."""
    return bool(stems(title)) and f" {' '.join(stems(title))} " in f" {' '.join(stems(name))} "


def in_other_number(name: str) -> list[str]:
    """The singular of a list's name, or its plural, since people say both "grocery list" and "groceries list"."""
    other = name[:-3] + "y" if name.endswith("ies") else name[:-1] if name.endswith("s") else None
    other = other or (name[:-1] + "ies" if name.endswith("y") else name + "s")
    return [other] if len(other) <= TAG_LIMIT else []
