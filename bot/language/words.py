"""Compares a name with a title by whole words, forgiving plurals and inflection."""

import re
from collections.abc import Sequence
from functools import lru_cache

import Stemmer
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA, Prefix

from bot.language.grammar import GRAMMAR
from bot.language.lexicon import IRREGULAR_PAST
from todo_mcp.models import TAG_LIMIT
from todo_mcp.text import fold

_STEMMER = Stemmer.Stemmer("english", 0)
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_SMALL_WORDS = GRAMMAR.cues["function_word"]
_LIKE_A_SLIP = 65  # out of 100
_SHORTEST_ABBREVIATION = 3
_SHORTEST_WITH_A_SLIP = 5


def words(text: str) -> list[str]:
    """The words that carry meaning, or all of them if none does."""
    every = _WORD.findall(fold(text))
    return [word for word in every if word not in _SMALL_WORDS] or every


@lru_cache(maxsize=4096)
def stem_of(word: str) -> str:
    word = fold(word)
    stem: str = _STEMMER.stemWord(IRREGULAR_PAST.get(word, word))
    # The stemmer leaves an "i" on "reconciliation" that it takes off "reconcile".
    return stem.replace("'", "").removesuffix("i") if len(stem) > _SHORTEST_WITH_A_SLIP else stem.replace("'", "")


@lru_cache(maxsize=4096)
def stems(text: str) -> tuple[str, ...]:
    return tuple([stem_of(word) for word in words(text)])


def search_text(name: str) -> str:
    """A search that every title with these words would pass: "groceries" gives "grocer"."""
    roots = []
    for word in words(name):
        stem = word if word in IRREGULAR_PAST else stem_of(word)
        root = word[: Prefix.similarity(word, stem)]
        roots.append(root[:-1] if len(root) > 2 and root[-1] in "iy" and stem.endswith("i") else root)
    return " ".join(dict.fromkeys(filter(None, roots))) if roots else name


def wider_search(name: str) -> str:
    """For todos that a message may be about, where "paid" can mean one with "pay"."""
    bases = [IRREGULAR_PAST[word] for word in words(name) if word in IRREGULAR_PAST]
    return " ".join([search_text(name), *bases])


def is_exactly(name: str, title: str) -> bool:
    return (_WORD.findall(fold(name)) or name) == (_WORD.findall(fold(title)) or title)


def has_words(title: str, name: str) -> bool:
    wanted = set(stems(name))
    return wanted <= set(stems(title)) if wanted else name in title


def is_nearly_in(stem: str, others: Sequence[str]) -> bool:
    """As "eval" is in "evaluation", and "postmortum" in "postmortem"."""
    for other in others if stem.isalpha() else ():
        shorter = min(len(stem), len(other))
        if shorter >= _SHORTEST_ABBREVIATION and Prefix.similarity(stem, other) == shorter:
            return True
        if shorter >= _SHORTEST_WITH_A_SLIP and OSA.distance(stem, other, score_cutoff=1) <= 1:
            return True
    return False


def most_alike(title: str, meant: str) -> str | None:
    """The words of a title that could be a slip for these."""
    own, length = title.split(), len(meant.split())
    stretches = [" ".join(own[at : at + length]) for at in range(len(own) - length + 1)]
    nearest = process.extractOne(meant, stretches, scorer=fuzz.ratio, processor=fold, score_cutoff=_LIKE_A_SLIP)
    return nearest[0] if nearest else None


def in_other_number(name: str) -> list[str]:
    """The singular of a list's name, or its plural, since people say both "grocery list" and "groceries list"."""
    other = name[:-3] + "y" if name.endswith("ies") else name[:-1] if name.endswith("s") else None
    other = other or (name[:-1] + "ies" if name.endswith("y") else name + "s")
    return [other] if len(other) <= TAG_LIMIT else []
