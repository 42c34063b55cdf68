"""Being away, and pausing or skipping one repeat."""

from contextlib import suppress
from datetime import date

from bot.commands import Away, Back, Command, Edit, Matching, Remark
from bot.language.clause import NAME, WHEN, Clause
from bot.language.dates.stretches import DAY, Stretch, stretch_at_start
from bot.language.kinds.changing import changed
from bot.language.kinds.values import is_timely
from bot.language.matching.sentence import Span
from todo_mcp.arguments import Filter
from todo_mcp.clock import day_of


def away(clause: Clause) -> Command:
    days = _days(clause)
    return days if isinstance(days, Remark) else Away(days.since, days.until) if days else Away()


def is_about_everything(clause: Clause) -> bool:
    if not clause.runs(NAME):
        return bool(clause.says("todos") or clause.says("all"))
    return isinstance(target := clause.target, Matching) and target.filter == Filter() and not target.excluding


def pause(clause: Clause) -> Command | None:
    return away(clause) if is_about_everything(clause) else _left_out(clause, Edit(paused=True))


def resume(clause: Clause) -> Command | None:
    return Back() if is_about_everything(clause) else changed(clause, Edit(paused=False))


def skip(clause: Clause) -> Command | None:
    return _left_out(clause, Edit(skip=True))


def _left_out(clause: Clause, with_no_days: Edit) -> Command | None:
    days, now = _days(clause), clause.words.sentence.local.now
    assert now.tzinfo
    if not days:
        return changed(clause, with_no_days)
    if isinstance(days, Remark):
        return days
    if not days.until:
        return Remark("unread_date", clause.stretch(WHEN).text)
    first = day_of(days.since or now, now.tzinfo)
    last: date = max(day_of(days.until, now.tzinfo) - DAY, first)
    return changed(clause, Edit(skip_days=(first, last)))


def _days(clause: Clause) -> Stretch | Remark | None:
    """The stretch that it names. Date words that are left over would make that a guess."""
    words, when = clause.words, clause.stretch(WHEN)
    named = {at for run in clause.runs(NAME) for at in run.places}
    places = when.places or [at for at in words.places if at in clause.line.dated and at not in named]
    said = [at for at in places if _says_when(words.between(at, at + 1), clause)]
    if not said:
        return None
    # The word that leads up to it, such as "until", may have been given no role.
    starts = [at for at in range(max(places[0] - 2, words.start), said[0] + 1) if at not in named]
    with suppress(ValueError, OverflowError):
        for days in filter(None, (stretch_at_start(words.between(at, words.stop)) for at in starts)):
            if (whole := _with_the_return(days)).rest.start > said[-1]:
                return whole
    return Remark("unread_date", words.between(said[0], said[-1] + 1).text)


def _with_the_return(days: Stretch) -> Stretch:
    """As in "off tomorrow, and I'll be back on monday"."""
    back = days.rest.find("back_on")
    end = back and stretch_at_start(days.rest.between(back.span.start, days.rest.stop), days.since)
    return end or days


def _says_when(word: Span, clause: Clause) -> bool:
    if word.match("around_a_date") or word.match("todo"):
        return False
    return word.start in clause.line.dated or is_timely(word)
