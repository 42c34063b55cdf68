"""Requests that finish, delete or edit todos that exist."""

from dataclasses import replace

from bot.commands import Change, Command, Delete, Edit, It, Matching, Named
from bot.language.clause import NAME, NOTE, TITLE, Clause
from bot.language.dates.scan import dates_in
from bot.language.filters import describe, priority_in, tags_of
from bot.language.kinds.values import priority_of
from bot.language.matching.sentence import Span
from bot.language.targets import read_target
from bot.language.words import has_words, is_exactly, stems
from todo_mcp.models import TAG_LIMIT

_CLEARED = {
    "time": Edit(all_day=True),
    "due_date": Edit(clear=("due_date",)),
    "description": Edit(clear=("description",)),
    "tags": Edit(tags=()),
    "repeat": Edit(clear=("repeat",)),
    "priority": Edit(priority="medium"),
    "snoozed_until": Edit(clear=("snoozed_until",)),
    "reminder": Edit(muted=True),
}


def changed(clause: Clause, edit: Edit) -> Change | None:
    return Change(clause.target, edit) if clause.target else None


def _given_words(clause: Clause, edit: Edit) -> Change | None:
    """For an edit that brings words of its own, which must not be taken for the todo's name."""
    return changed(clause, edit) if clause.runs(NAME) else Change(It(), edit)


def complete(clause: Clause) -> Command | None:
    return changed(clause, Edit(status="completed"))


def reopen(clause: Clause) -> Command | None:
    return changed(clause, Edit(status="pending"))


def restore(clause: Clause) -> Command | None:
    target = clause.target
    if isinstance(target, Matching) and target.filter:
        target = replace(target, filter=target.filter.model_copy(update={"status": "archived"}))
    return Change(target, Edit(status="pending")) if target else None


def archive(clause: Clause) -> Command | None:
    return changed(clause, Edit(status="archived"))


def delete(clause: Clause) -> Command | None:
    whole = None if clause.runs(NAME, TITLE) else clause.says("all") or clause.says("todos") or clause.says("list")
    if whole and not clause.says("one_of_them"):
        return Delete(Matching(describe(clause.words).filter()))  # "clear list"
    return Delete(clause.target) if clause.target else None


def priority(clause: Clause) -> Command | None:
    said = [priority_in(found) for found in clause.all_said("level")][:1]
    level = priority_of(clause) or (said[-1] if said else None)
    return changed(clause, Edit(priority=level)) if level else None


def rename(clause: Clause) -> Command | None:
    name, title = clause.stretch(NAME), clause.stretch(TITLE)
    if not title and name.key.startswith("it "):  # all after "call it" is new, however like the old title
        return Change(It(), Edit(title=name.between(name.start + 1, name.stop).literal))
    whole = clause.stretch(NAME, TITLE)
    # "Rename go to gym to go to pool" splits where its first half is a stored title.
    for separator in whole.find_all("onward") if name and name.start < title.start else ():
        if any(is_exactly(whole.before(separator.span).text, todo.title) for todo in clause.line.todos):
            name, title = whole.before(separator.span), whole.after(separator.span)
    target = clause.target if name == clause.stretch(NAME) else read_target(name)
    target = target if name else It()
    if not target or not title or _is_no_title(title) or (isinstance(target, Matching) and target.count != 1):
        return None
    if isinstance(target, Named) and not clause.says("rename") and not _is_stored(target, clause):
        target = replace(target, tentative=True)  # "change the oil to synthetic"
    return Change(target, Edit(title=title.literal))


def _is_stored(name: Named, clause: Clause) -> bool:
    return any(stems(name.name) == stems(todo.title) for todo in clause.line.todos)


def reword(clause: Clause) -> Command | None:
    """Some words of a title. The old ones name the todo if nothing else does."""
    old, new = (next(iter(clause.runs(role)), None) for role in (NOTE, TITLE))
    if not new or (_is_no_title(new) and not old):
        return None
    if old and len(old) > len(new) and old.key.startswith(f"{new.preceding.key} "):  # "aisle 5, not aisle 3"
        new = new.between(new.start - 1, new.stop)
    if old and len(new) > len(old) and _is_in_a_title(f"{new.tokens[0].key} {old.key}", clause):  # "aisle 5, not 3"
        new = new.between(new.start + 1, new.stop)
    target = clause.target if clause.runs(NAME) else It()
    holders = [todo for todo in clause.line.todos if old and has_words(todo.title, old.text)]
    if target == It() and len(holders) == 1 and clause.says("change"):
        target = Named(holders[0].title)
    return Change(target, Edit(swap=(old.literal if old else "", new.literal))) if target else None


def _is_in_a_title(words: str, clause: Clause) -> bool:
    return any(words in todo.title.lower() for todo in clause.line.todos)


def _is_no_title(words: Span) -> bool:
    """Dates and the names of lists never replace a title."""
    dated = {at for date in dates_in(words) for at in date.span.places}
    others = [words.between(at, at + 1) for at in words.places if at not in dated]
    return bool(words.match("list")) or all(word.match("timely") or word.match("around_a_date") for word in others)


def note(clause: Clause) -> Command | None:
    text = clause.stretch(NOTE) or clause.stretch(TITLE)
    replaces = clause.says("change") and not (clause.says("add") or "with" in clause.words.before(text).key.split())
    return _given_words(clause, Edit(description=text.literal, appends=not replaces)) if text else None


def _tags(clause: Clause) -> tuple[str, ...]:
    """With a sign, as a list's name, or as plain words."""
    plain = [word for run in clause.runs(TITLE) if not tags_of(run) for word in run.cut_at("and") if word]
    signed = [tag for run in clause.runs(TITLE) for tag in tags_of(run)]
    named = ["-".join(word.literal.lower().split())[:TAG_LIMIT] for word in plain]
    return tuple(dict.fromkeys([*clause.tags, *signed] or named))


def tag(clause: Clause) -> Command | None:
    return _given_words(clause, Edit(add_tags=tags)) if (tags := _tags(clause)) else None


def untag(clause: Clause) -> Command | None:
    return _given_words(clause, Edit(remove_tags=tags) if (tags := _tags(clause)) else Edit(tags=()))


def clear(clause: Clause) -> Command | None:
    said = [found for found in clause.words.find_all("field") if clause.roles[found.span.start] != NAME]
    field = next((field for field in _CLEARED if any(field in found for found in said)), None)
    return changed(clause, _CLEARED[field]) if field else None
