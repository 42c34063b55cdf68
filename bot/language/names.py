"""Finds the todos that a name could mean: those whose titles share the most words with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from rapidfuzz import fuzz

from bot.commands import Named
from bot.language import words
from bot.language.grammar import GRAMMAR
from todo_mcp.clock import day_of
from todo_mcp.models import Todo
from todo_mcp.text import fold

_VERBS = {words.stem_of(verb) for verb in GRAMMAR.cues["task_verb"]}
_MOST_SUGGESTIONS = 3
_SIMILAR_ENOUGH = 75  # out of 100
_NEARLY = 0.6  # of a word, for a slip or an abbreviation of it
_SURE_SHARE = 0.5  # of a name's words; a title with fewer of them is confirmed


@dataclass(frozen=True)
class Matches:
    todos: Sequence[Todo] = ()  # one, or those that tie
    share: float = 0  # how much of the name their titles have
    sure: bool = True


def among(todos: Sequence[Todo], name: Named, now: datetime, *, finished_first: bool = False) -> Matches:
    """Pending todos come first, or for reopening the others, unless another fits the name better."""
    wanted = words.stems(name.undated or name.name)
    shares = [(todo, _share(wanted, name, todo.title)) for todo in todos]
    best = max((share for _, share in shares), default=0)
    if not best:
        return Matches()
    found = [todo for todo, share in shares if share == best]
    hints = set(words.stems(name.hints))
    tie_breakers: list[Callable[[Todo], int]] = [
        lambda todo: (todo.status == "pending") != finished_first,
        lambda todo: words.is_exactly(name.verbatim, todo.title) or words.is_exactly(name.name, todo.title),
        lambda todo: name.tag in todo.tags,
        lambda todo: _is_due_then(todo, name, now),
        lambda todo: len(hints.intersection(words.stems(todo.title))),
    ]
    for score in tie_breakers:
        most = max(map(score, found))
        found = [todo for todo in found if score(todo) == most]
    return Matches(found, best, best >= _SURE_SHARE and not _is_another(found[0], wanted, name, now, best))


def similar(todos: Sequence[Todo], name: Named) -> list[Todo]:
    """For a name that matched nothing: the todos that are only like it, or have it in their notes."""

    def likeness(todo: Todo) -> float:
        return fuzz.partial_ratio(fold(name.name), fold(f"{todo.title} {todo.description or ''}"))

    alike = [todo for todo in todos if likeness(todo) >= _SIMILAR_ENOUGH]
    return sorted(alike, key=likeness, reverse=True)[:_MOST_SUGGESTIONS]


def _share(wanted: Sequence[str], name: Named, title: str) -> float:
    """A slip or an abbreviation counts only beside a whole word."""
    if not wanted:
        return float(name.name in title)
    has = words.stems(title)
    initials = "".join(stem[0] for stem in has)  # "AML" for "anti-money laundering"
    whole = sum(stem in has or (stem.upper() in name.name and len(stem) > 2 and stem in initials) for stem in wanted)
    nearly = whole and sum(stem not in has and words.is_nearly_in(stem, has) for stem in wanted)
    if whole == 1 < len(wanted) and not nearly and wanted[0] in has and wanted[0] in _VERBS:
        return 0  # "buy lemons" is not "buy charcoal"
    return (whole + _NEARLY * nearly) / len(wanted)


def _is_another(todo: Todo, wanted: Sequence[str], name: Named, now: datetime, share: float) -> bool:
    """Whether name and title differ where it matters: by their words, or by their days."""
    if share < 1 and _words_conflict(wanted, words.stems(todo.title)):
        return True
    is_dated = name.when and name.when.due and todo.due_date and not words.has_words(todo.title, name.name)
    return bool(is_dated and not _is_due_then(todo, name, now))


def _words_conflict(wanted: Sequence[str], has: Sequence[str]) -> bool:
    odd = {stem for stem in wanted if stem not in has and not words.is_nearly_in(stem, has)}
    unsaid = {stem for stem in has[1:] if stem not in wanted}  # the first is a verb, which news often rewords
    if not (odd and unsaid):
        return False
    qualified = {stem for before, stem in pairwise(wanted) if before in odd}
    if any(before in unsaid and stem in qualified for before, stem in pairwise(has)):
        return True  # "gas bill" and "water bill"
    return 2 * len(odd) >= len(wanted) and wanted[0] == has[0]  # "called Ann" and "call Bob"


def _is_due_then(todo: Todo, name: Named, now: datetime) -> bool:
    if not (name.when and name.when.due and todo.due_date):
        return bool(name.when and name.when.repeat and todo.repeat)
    assert now.tzinfo
    day, named = day_of(todo.due_date, now.tzinfo), day_of(name.when.due, now.tzinfo)
    first, last = name.when.span or (named, named)
    return first <= day <= last or bool(name.when.time_alone)
