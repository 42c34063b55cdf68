"""What holds for a new todo's title whatever the weights say, as the docs promise it."""

from bot.language.addressees import doer_phrases
from bot.language.clause import FRAME, NAME, NOTE, PRIORITY, TITLE, WHEN, Clause
from bot.language.dates.scan import Phrase
from bot.language.marks import Line
from bot.language.matching.sentence import Span

IN_DOUBT = 0.35  # from this chance, a word beside a title stays in it
_BEYOND_DOUBT = 0.9  # after a plain "add", it takes this chance to leave a word out
_FRACTIONS = ("1/2", "1/3", "2/3", "1/4", "3/4", "1/8", "3/8", "5/8", "7/8", "24/7")


def settle(clause: Clause, in_title: dict[int, float]) -> None:
    """First no word vanishes, and then what is plainly no part of the title leaves it."""
    _keep_doubtful_words(clause, in_title)
    _keep_a_reminders_words(clause)
    _keep_its_own_verb(clause)
    _keep_dates_that_are_not_due(clause)
    _keep_an_unlikely_task(clause)
    _cut_a_note(clause)
    _cut_plain_dates(clause)
    _settle_closing_thanks(clause)
    _cut_its_edges(clause)
    _gather_the_schedule(clause)
    _keep_people_in_the_task(clause)
    _cut_doers(clause)


def _keep_doubtful_words(clause: Clause, in_title: dict[int, float]) -> None:
    roles, places = clause.roles, clause.words.places
    for at in (*places, *reversed(places)):
        if roles[at] == FRAME and in_title[at] > IN_DOUBT and TITLE in (roles.get(at - 1), roles.get(at + 1)):
            roles[at] = TITLE
    for run in clause.runs(FRAME):
        if roles.get(run.start - 1) == TITLE:
            clause.give(TITLE, _still_the_title(run, clause))
    title = clause.stretch(TITLE)
    if title and (denial := clause.words.before(title).suffix("not_to")):
        clause.give(TITLE, denial.span)  # without them it would say the opposite


def _still_the_title(run: Span, clause: Clause) -> Span:
    """Of the words after a title, those before anything that sets the rest off, or all that may be no aside."""
    line = clause.line
    is_plain, own = line.is_a_plain_add, [at for at in run.places if line.own[at] or line.forms[at] == "@channel"]
    if is_plain and any(clause.chances[at] < _BEYOND_DOUBT for at in own):
        return run.between(run.start, own[-1] + 1)
    kept = run.before(set_off.span) if (set_off := run.find("set_off")) else run
    if set_off or run.stop < clause.words.stop:
        kept = kept.without(closing="before_a_detail")
    return kept if is_plain or any(at in kept.places for at in own) else run.before(run)


def _keep_a_reminders_words(clause: Clause) -> None:
    """After "remind me on monday that", words such as "trash" and "out" are no commands."""
    title = clause.stretch(TITLE)
    dates = [run for run in clause.runs(WHEN) if run.stop <= title.start]
    if not (title and dates and clause.says("remind")):
        return
    if opening := clause.words.between(dates[-1].stop, title.start).prefix("opens_a_message"):
        skipped = clause.words.between(opening.span.stop, title.start).without("padding")
        if not (skipped.find("need") or skipped.find("remind") or skipped.find("edge")):
            clause.give(TITLE, skipped)
        if particle := clause.words.after(title).without(closing="edge").match("particle"):
            clause.give(TITLE, particle.span)


def opens_with_its_own_verb(task: Span) -> bool:
    """As in "create user accounts" and "add tests to the model", where a command has been given already."""
    if not (verb := task.prefix("may_be_the_tasks_verb")) or task.find("list") or task.find("todo"):
        return False
    return verb.span.key == "create" or " to the " in task.key


def _keep_its_own_verb(clause: Clause) -> None:
    title = clause.stretch(TITLE)
    before = clause.words.before(title.preceding) if title else title
    if before.find("means_to_add") and opens_with_its_own_verb(title.between(title.start - 1, title.stop)):
        clause.give(TITLE, title.preceding)


def _keep_dates_that_are_not_due(clause: Clause) -> None:
    for date in clause.line.dates_within(clause.words) if clause.stretch(TITLE) else ():
        if clause.roles[date.span.stop - 1] == WHEN and _is_no_due_date(date, clause.line):
            opens_it = clause.roles.get(date.span.start - 1) != TITLE
            clause.give(FRAME, date.span)
            clause.give(TITLE, date.span.without("about_word") if opens_it else date.span)


def _is_no_due_date(date: Phrase, line: Line) -> bool:
    """As in "in june", "3/4", "for 4", "from march 3", "the friday party"."""
    words, [first, *others] = date.span.after(date.lead), date.pieces
    is_a_step = date.lead.key == "by" and words.between(0, words.start).find("changes_an_amount")
    is_a_count = words.match("number") and first.name == "clock" and (is_a_step or not date.lead.find("time_lead"))
    is_a_source = date.lead.key == "from" and "clock" not in date.parts
    describes = date.lead.key in ("the", "about") and words.stop < len(line.own) and line.own[words.stop]
    is_a_fraction = not date.lead and words.key in _FRACTIONS
    return not others and bool(first.name == "whole_month" or is_a_count or describes or is_a_source or is_a_fraction)


def _keep_an_unlikely_task(clause: Clause) -> None:
    """What follows a plain "add" is the title, however unlike a task it looks."""
    opening = clause.words.prefix("plain_add")
    if not (opening and clause.line.is_a_plain_add and clause.frame) or clause.stretch(TITLE, NAME):
        return
    rest = clause.words.between(opening.span.stop, clause.frame[0].stop)
    is_vague = " " in rest.text and rest.find("placeholder")
    if not (is_vague or rest.find("todo") or rest.find("note") or rest.find("set_off")):
        clause.give(TITLE, rest)


def _cut_a_note(clause: Clause) -> None:
    heading = clause.words.find("note_heading")
    if heading and TITLE in map(clause.roles.get, clause.words.before(heading.span).places):
        clause.give(FRAME, heading.span)
        clause.give(NOTE, clause.words.after(heading.span))


def _cut_plain_dates(clause: Clause) -> None:
    """As in "…, due friday"."""
    if not (dates := clause.line.dates_within(clause.words)):
        return
    last = dates[-1]
    is_set_off = last.lead.find("due") and clause.words.before(last.span).suffix("edge")
    if is_set_off and not clause.runs(WHEN) and clause.roles[last.span.stop - 1] == TITLE:
        clause.give(WHEN, last.span)


def _settle_closing_thanks(clause: Clause) -> None:
    """They are a courtesy, unless the task is to pass them on."""
    title, thanks = clause.stretch(TITLE), clause.words.without(closing="edge").suffix("thanks")
    if not (thanks and title.start < thanks.span.start <= title.stop):
        return
    task = title.between(title.start, thanks.span.start)
    if task.find("passes_words_on") and not task.suffix("edge"):
        clause.give(TITLE, thanks.span)
    else:
        clause.give(FRAME, clause.words.after(task))


def _cut_its_edges(clause: Clause) -> None:
    """A closing "p1" or "to my work list", and the "about" after "remind me"."""
    title = clause.stretch(TITLE, NAME)
    level = title.suffix("priority") if clause.line.is_a_plain_add else None
    if level and len(level.span) > 1 and title.before(level.span) and not level.span.preceding.match("function_word"):
        clause.give(PRIORITY, level.span)
    if (count := title.prefix("counts_todos")) and title.after(count.span):
        clause.give(FRAME, count.span)
    if (word := title.prefix("about_word")) and clause.says("remind") and title.after(word.span):
        clause.give(FRAME, word.span)
    if (place := title.suffix("onto_a_todo_list") or title.suffix("for_nobody")) and place.span.start > title.start:
        clause.give(FRAME, place.span)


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


def _keep_people_in_the_task(clause: Clause) -> None:
    """The @ana of "remove @ana from the rota", and of "@ben to send the forecast to @ana"."""
    title, doers = clause.stretch(TITLE), doer_phrases(clause.words)
    named = {at for found in doers for at in found.span.places}
    for found in clause.words.find_all("person") if title else ():
        person = found.span
        is_within = title.start < person.start and person.stop < title.stop
        closes_it = doers and person.start == title.stop + 1 and person.preceding.match("function_word")
        if person.start not in named and (is_within or closes_it):
            clause.give(TITLE, title.between(min(title.stop, person.start), person.stop))


def _cut_doers(clause: Clause) -> None:
    """Also the words before an opening one, such as "action:"."""
    for found in doer_phrases(clause.words):
        is_first = found.span.start == clause.words.without("before_a_task").start
        said = clause.words.between(clause.words.start if is_first else found.span.start, found.span.stop)
        clause.roles |= {at: FRAME for at in said.places if at not in clause.line.dated}
        clause.roles |= {at: PRIORITY for level in said.find_all("priority") for at in level.span.places}
        if is_first and (title := clause.stretch(TITLE)):  # the task starts right after its doer
            opening = clause.words.between(said.stop, title.start).without("before_what").without("padding")
            if not (opening.find("a_mark") or opening.find("addresses_them") or opening.prefix("need")):
                clause.roles |= {at: TITLE for at in opening.places if clause.roles[at] == FRAME}
