"""Requests about a list as a whole: its tags, a review of it, and files."""

from bot.commands import Command, Export, Import, RenameTag, Review
from bot.language.clause import NAME, TITLE, Clause
from bot.language.filters import describe, tags_of
from bot.language.matching.sentence import Span


def review(clause: Clause) -> Command:
    return Review(last_week="last week" in clause.words.key)


def bring_in(clause: Clause) -> Command:
    return Import(found.span.key if (found := clause.words.find("other_tool")) else "")


def export(clause: Clause) -> Command:
    described = describe(clause.words)
    wanted = described.filter() if described.fields else None
    if clause.words.find("calendar_file"):
        return Export("ics", wanted)
    return Export("json" if "json" in clause.words.key else "csv", wanted)


def retag(clause: Clause) -> Command | None:
    old, new = (_tag(clause.stretch(role)) for role in (NAME, TITLE))
    signed = [each.span.key[1:] for each in clause.words.find_all("a_tag")]
    names = signed if len(signed) == len((old, new)) and not old else [old, new or next(iter(set(signed) - {old}), "")]
    return RenameTag(*names) if all(names) else None


def _tag(words: Span) -> str:
    return next(iter(tags_of(words)), "") or "-".join(
        words.without("around_a_tag", "around_a_tag").literal.lower().split()
    )
