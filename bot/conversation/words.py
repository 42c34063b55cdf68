"""Compares a name with a title by whole words, forgiving plurals and inflection."""

import re
from functools import lru_cache

import Stemmer
from rapidfuzz.distance import Prefix

from todo_mcp.text import fold

_STEMMER = Stemmer.Stemmer("english", 0)
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_SMALL_WORDS = frozenset(["a", "an", "the", "my", "our", "to", "for", "of", "on", "at", "in", "and", "with", "about"])
_PAST = (
    "bought buy, paid pay, sent send, wrote write, written write, made make, got get, took take, gave give, fed feed, "
    "went go, met meet, ran run, spoke speak, told tell, brought bring, built build, sold sell, found find, "
    "swept sweep, hung hang, drove drive, ate eat, drank drink, threw throw, saw see"
)
_IRREGULAR = dict(pair.split() for pair in _PAST.split(","))


def words(text: str) -> list[str]:
    """The words that carry meaning, or all of them if none does."""
    every = _WORD.findall(fold(text))
    return [word for word in every if word not in _SMALL_WORDS] or every


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    stem: str = _STEMMER.stemWord(_IRREGULAR.get(word, word))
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
