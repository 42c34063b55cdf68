"""Gives each token of a clause its role: title, name, date, priority, note, or none of those."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from bot.language import features
from bot.language.addressees import doer_phrases
from bot.language.clause import FRAME, NAME, NOTE, PRIORITY, TITLE, WHEN, Clause
from bot.language.dates.scan import Phrase
from bot.language.kinds.values import is_timely
from bot.language.learned import ROLES
from bot.language.marks import Line
from bot.language.matching.sentence import Span

Value = TypeVar("Value")
_SETTLED = 0.98  # from this chance for every role, knowing the kind would change none
_IN_DOUBT = 0.35  # from this chance, a word beside a title stays in it
_BEYOND_DOUBT = 0.9  # after a plain "add", it takes this chance to leave a word out
_AT_ALL = 0.03
_FRACTIONS = ("1/2", "1/3", "2/3", "1/4", "3/4", "1/8", "3/8", "5/8", "7/8", "24/7")
_ADDS = ("add", "bare", "ask", "volunteer")
_ASKS = ("show", "again")
_MOVES = ("move", "remind", "snooze")


def tagged(line: Line, words: Span) -> Clause:
    """Before it is known what kind of request the words are."""
    tokens = features.of_tokens(line, words)
    tagging = ROLES.tag(tokens)
    return Clause(line, words, _by_place(words, tagging.labels), _by_place(words, tagging.chances), tokens)


def read_as(kind: str, clause: Clause) -> Clause:
    """The clause with the roles that its words have in a request of this kind."""
    words, wanted = clause.words, TITLE if kind in _ADDS else NAME
    read, chances = replace(clause, roles=dict(clause.roles)), dict.fromkeys(words.places, 0.0)
    if min(clause.chances.values()) < _SETTLED:
        tagging = ROLES.tag(features.of_tokens_as(kind, clause, clause.features), watching=wanted)
        read = replace(clause, roles=_by_place(words, tagging.labels), chances=_by_place(words, tagging.chances))
        chances = _by_place(words, tagging.watched)
    if kind in _MOVES and (hours := words.find("between_hours")):  # however like ids they look
        read.roles |= dict.fromkeys(hours.span.places, WHEN)
    # Words that name a todo must not be overlooked, or the request would go to "it".
    if not any(not run.match("it") for run in read.runs(wanted, NAME)):
        needed = _IN_DOUBT / 2 if read.runs(NAME) else _AT_ALL
        overlooked = (at for at in words.places if clause.line.own[at] and chances[at] > needed)
        read.roles |= {at: wanted for at in overlooked if _is_spare(at, read) and kind not in _ASKS}
    if kind in _ADDS:
        _keep_doubtful_words(read, chances)
        _cut_plain_details(read)
        _gather_the_schedule(read)
        _cut_doers(read)
    elif not read.runs(NAME) and (which := read.says("ids") or (kind not in _ASKS and read.says("them"))):
        read.roles |= dict.fromkeys(which.span.places, NAME)
    if not any("repeat" in date.parts for date in clause.line.dates_within(words)) or kind in _MOVES:
        _leave_out_old_dates(read, "old_date" if kind in _MOVES else "denied_date")
    return read


def _is_spare(at: int, clause: Clause) -> bool:
    return clause.roles[at] == FRAME or (clause.roles[at] == WHEN and not is_timely(clause.words.between(at, at + 1)))


def _by_place(words: Span, values: Sequence[Value]) -> dict[int, Value]:
    return dict(zip(words.places, values, strict=True))


def _leave_out_old_dates(clause: Clause, rule: str) -> None:
    """As in "from 8 to 9" and "friday instead of monday"."""
    when = clause.stretch(WHEN)
    for found in clause.words.find_all(rule) if when else ():
        rest = when.after(found.span) if found.span.stop > when.start else when
        onward = rest.find("onward") if found.span.key == "from" else None
        if onward and when.after(onward.span) and not rest.find("every"):
            old = when.between(when.start, onward.span.stop)
        elif (
            found.span.start > when.start and rest and not found.span.preceding.match("unit") and not when.find("every")
        ):
            old = when.between(found.span.start, when.stop)
        else:
            continue
        clause.roles |= {at: FRAME for at in old.places if clause.roles[at] == WHEN}


def _keep_doubtful_words(clause: Clause, in_title: dict[int, float]) -> None:
    """No word vanishes: in doubt, it is the title's."""
    line, roles, places = clause.line, clause.roles, clause.words.places
    for at in (*places, *reversed(places)):
        if roles[at] == FRAME and in_title[at] > _IN_DOUBT and TITLE in (roles.get(at - 1), roles.get(at + 1)):
            roles[at] = TITLE
    for run in clause.runs(FRAME):
        if roles.get(run.start - 1) == TITLE:
            roles |= dict.fromkeys(_still_the_title(run, clause).places, TITLE)
    title = clause.stretch(TITLE)
    if title and (denial := clause.words.before(title).suffix("not_to")):
        roles |= dict.fromkeys(denial.span.places, TITLE)  # without them it would say the opposite
    for date in line.dates_within(clause.words) if title else ():
        if roles[date.span.stop - 1] == WHEN and _is_no_due_date(date, line):
            opens_it = roles.get(date.span.start - 1) != TITLE
            kept = date.span.without("about_word") if opens_it else date.span
            roles |= dict.fromkeys(date.span.places, FRAME) | dict.fromkeys(kept.places, TITLE)


def _cut_plain_details(clause: Clause) -> None:
    """Whatever the weights say: "note: …", ", due friday", "remind me at 8pm", "p1", "to my list"."""
    roles, words = clause.roles, clause.words
    if (heading := words.find("note_heading")) and TITLE in map(roles.get, words.before(heading.span).places):
        roles |= dict.fromkeys(heading.span.places, FRAME) | dict.fromkeys(words.after(heading.span).places, NOTE)
    for date in clause.line.dates_within(words)[-1:] if not clause.runs(WHEN) else ():
        if (
            date.lead.find("due")
            and roles[date.span.stop - 1] == TITLE
            and clause.words.before(date.span).suffix("edge")
        ):
            roles |= dict.fromkeys(date.span.places, WHEN)
    for date in clause.line.dates_within(words)[:1]:
        if ("repeat" in date.parts or date.span.suffix("meridiem")) and words.before(date.span).suffix("reminder_then"):
            roles |= dict.fromkeys(date.span.places, WHEN)
    title = clause.stretch(TITLE, NAME)
    level = title.suffix("priority") if clause.line.is_a_plain_add else None
    if level and len(level.span) > 1 and title.before(level.span) and not level.span.preceding.match("function_word"):
        roles |= dict.fromkeys(level.span.places, PRIORITY)
    opening = words.prefix("plain_add") if clause.line.is_a_plain_add and not title else None
    rest = words.between(opening.span.stop, clause.frame[0].stop) if opening and clause.frame else None
    is_vague = rest and " " in rest.text and rest.find("placeholder")
    if rest and not (is_vague or rest.find("todo") or rest.find("note") or rest.find("set_off")):
        roles |= dict.fromkeys(rest.places, TITLE)  # however unlike a task it looks
    if (word := title.prefix("about_word")) and clause.says("remind") and title.after(word.span):
        roles[title.start] = FRAME
    if (place := title.suffix("onto_a_todo_list")) and place.span.start > title.start:
        roles |= dict.fromkeys(place.span.places, FRAME)


def _cut_doers(clause: Clause) -> None:
    """Also the words before an opening one, such as "action:"."""
    for found in doer_phrases(clause.words):
        is_first = found.span.start == clause.words.without("before_a_task").start
        said = clause.words.between(clause.words.start if is_first else found.span.start, found.span.stop)
        clause.roles |= {at: FRAME for at in said.places if at not in clause.line.dated}
        clause.roles |= {at: PRIORITY for level in said.find_all("priority") for at in level.span.places}
        if is_first and (title := clause.stretch(TITLE)):  # the task starts right after its doer
            opening = clause.words.between(said.stop, title.start).without("before_what").without("padding")
            if not opening.find("a_mark"):
                clause.roles |= {at: TITLE for at in opening.places if clause.roles[at] == FRAME}


def _gather_the_schedule(clause: Clause) -> None:
    """No part of a repeat is dropped, and none is left in a title beside some other reminder."""
    roles, dates = clause.roles, clause.line.dates_within(clause.words)
    loose = [date for date in dates if all(roles[at] in (FRAME, WHEN) for at in date.span.places)]
    loose += [date for date in dates if _is_surely_a_repeat(date, clause)]
    if any("repeat" in date.parts for date in loose):
        roles |= {at: WHEN for date in loose if not date.span.match("number") for at in date.span.places}


def _is_surely_a_repeat(date: Phrase, clause: Clause) -> bool:
    """Not in "the weekly report", "saturday mornings market" or "check every day of the log"."""
    after, title = clause.words.after(date.span), clause.stretch(TITLE, NAME)
    is_plain = clause.says("remind") and (date.span.find("every") or date.lead.key == "on")
    has_a_title = title.start < date.span.start or title.stop > date.span.stop
    return "repeat" in date.parts and bool(is_plain and has_a_title and (not after or after.prefix("follows_a_date")))


def _still_the_title(run: Span, clause: Clause) -> Span:
    """Of the words after a title, those before anything that sets the rest off, or all that may be no aside."""
    is_plain, own = clause.line.is_a_plain_add, [at for at in run.places if clause.line.own[at]]
    if is_plain and any(clause.chances[at] < _BEYOND_DOUBT for at in own):
        return run.between(run.start, own[-1] + 1)
    kept = run.before(set_off.span) if (set_off := run.find("set_off")) else run
    if set_off or run.stop < clause.words.stop:
        kept = kept.without(closing="before_a_detail")
    return kept if is_plain or any(at in kept.places for at in own) else run.before(run)


def _is_no_due_date(date: Phrase, line: Line) -> bool:
    """As in "in june", "3/4", "for 4", "from march 3", "the friday party"."""
    words, [first, *others] = date.span.after(date.lead), date.pieces
    is_a_step = date.lead.key == "by" and words.between(0, words.start).find("changes_an_amount")
    is_a_count = words.match("number") and first.name == "clock" and (is_a_step or not date.lead.find("time_lead"))
    is_a_source = date.lead.key == "from" and "clock" not in date.parts
    describes = date.lead.key in ("the", "about") and words.stop < len(line.own) and line.own[words.stop]
    is_a_fraction = not date.lead and words.key in _FRACTIONS
    return not others and bool(first.name == "whole_month" or is_a_count or describes or is_a_source or is_a_fraction)
