"""Requests that move, repeat, remind about or snooze a todo that exists."""

from dataclasses import replace

from bot.commands import Change, Command, Delete, Edit, It, Matching, Named, Remark, Reminder, When
from bot.language import roles
from bot.language.clause import FRAME, NAME, WHEN, Clause
from bot.language.dates.amounts import length
from bot.language.filters import describe
from bot.language.kinds import absence, adding
from bot.language.kinds.changing import changed
from bot.language.kinds.timing import reminders_of
from bot.language.kinds.values import when_of
from todo_mcp.arguments import Filter
from todo_mcp.length import DEFAULT_SNOOZE, Length


def _length(clause: Clause) -> Length | None:
    runs = clause.runs(WHEN)
    found = runs[-1].match("by_a_length") if runs else None
    return length(found) if found else None


def move(clause: Clause) -> Command | None:
    if by := _length(clause):
        is_earlier = any(clause.roles[each.span.start] != NAME for each in clause.words.find_all("earlier"))
        return changed(clause, Edit(postpone=-by if is_earlier else by))
    when = when_of(clause) or _unmarked_date(clause) or When(missing=True)
    if when.missing and not clause.says("move"):
        return None
    of_reminder = bool(clause.words.find("the_reminder")) and not when.repeat
    corrects = bool(clause.says("correction") or clause.says("restates")) and clause.target == It()
    if clause.says("for_good") and not when.repeat:
        return changed(clause, Edit(when=when, from_now_on=True))
    change = changed(clause, Edit(when=when, of_reminder=of_reminder, corrects=corrects))
    if change and isinstance(change.target, Matching) and change.target.filter == Filter():
        # In "move everything from friday to monday", the old date says which.
        old = clause.words.between(clause.stretch(NAME).start, clause.stretch(WHEN).start)
        return replace(change, target=replace(change.target, filter=describe(old).filter()))
    return change


def _unmarked_date(clause: Clause) -> When | None:
    """A move needs a date, so the only one beside the todo's name is meant."""
    dates = [date for date in clause.line.dates_within(clause.words) if clause.roles[date.span.stop - 1] == FRAME]
    dates = [date for date in dates if not date.span.match("number")]
    return dates[0].when if len(dates) == 1 and not dates[0].span.key.startswith("from") else None


def remind(clause: Clause) -> Command | None:
    """Words that name no stored todo make a new one."""
    if isinstance(clause.target, Named) and not (clause.matches.todos and clause.matches.sure):
        return adding.add(roles.read_as("add", clause))
    when, asked = when_of(clause) or When(missing=True), reminders_of(clause)
    if when.repeat:
        return changed(clause, Edit(when=when))
    first, *others = asked if len(asked) > 1 or (asked and asked[0].before is not None) else [Reminder(when)]
    edit = Edit(remind=first.at, remind_before=first.before, more_reminders=tuple(others))
    opening = clause.words.before(clause.stretch(WHEN)) if others else clause.words  # "at 2 and again at 4" replaces
    return changed(clause, replace(edit, keeps_reminders=bool(opening.find("as_well"))))


def snooze(clause: Clause) -> Command | None:
    if clause.runs(WHEN) and absence.is_about_everything(clause):
        return absence.away(clause)
    until = _length(clause) or when_of(clause) or DEFAULT_SNOOZE
    return (
        Remark("unclear", "snooze") if isinstance(until, When) and until.repeat else changed(clause, Edit(snooze=until))
    )


def mute(clause: Clause) -> Command | None:
    if clause.runs(WHEN):
        return snooze(clause)
    if isinstance(clause.target, Named) and not clause.says("mute"):
        return Delete(clause.target, or_mute=True)  # "the reminder to call Sam" may be the whole todo
    if not clause.runs(NAME) and clause.says("todos"):
        return Change(Matching(Filter()), Edit(muted=True))
    return changed(clause, Edit(muted=True))
