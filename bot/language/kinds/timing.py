"""When a new todo is due, and when a todo reminds."""

from dataclasses import dataclass, field, replace

from bot.commands import Reminder, When
from bot.language.clause import NAME, TITLE, WHEN, Clause
from bot.language.dates.amounts import length
from bot.language.dates.scan import Phrase, date_at_start
from bot.language.filters import describe
from bot.language.kinds.values import is_timely, joined_date, schedule_of, unread_dates, with_its_evening
from bot.language.lexicon import PERIODS
from bot.language.matching.sentence import Match, Span
from todo_mcp.length import Length

_HOUR = 3600  # seconds


@dataclass
class Timing:
    when: When | None = None
    reminders: tuple[Reminder, ...] = ()
    cut: list[Span] = field(default_factory=list)  # the words that say so
    kept: list[Span] = field(default_factory=list)  # those that only seemed to, and go back into the title


def of_a_new_todo(clause: Clause, reminds: bool) -> Timing:
    leads = lead_times(clause) if reminds else []
    spans, reminders = [span for span, _ in leads], tuple(reminder for _, reminder in leads)
    if schedule := schedule_of(clause, spans):
        timing = Timing(schedule.when, (), schedule.stretches, schedule.unread)
    else:
        timing = _one_off(clause, reminds, {at for span in spans for at in span.places})
    for number, date in enumerate(timing.cut):
        word = date.between(date.start, date.start + 1)
        if clause.roles.get(date.start - 1) == TITLE and date.between(date.start - 1, word.stop).match("is_due"):
            timing.cut[number], timing.kept = date.after(word), [*timing.kept, word]  # not just "rent is"
    when = When(missing=True) if reminders and not timing.when else timing.when  # "an hour before my flight"
    return replace(timing, when=when, reminders=reminders + timing.reminders)


def _one_off(clause: Clause, reminds: bool, of_leads: set[int]) -> Timing:
    """`of_leads` are the places of words such as "an hour before", which are read already."""
    dates = [date for date in clause.dates if date.span.start not in of_leads]
    unread = [word for word in unread_dates(clause, clause.dates) if word.start not in of_leads]
    if reminds:
        return _for_a_reminder(clause, dates or _time_to_remind(clause), unread, has_leads=bool(of_leads))
    due, others = joined_date(clause, dates)
    timing = _divided(_when_due(clause, due), dates, in_title=others)
    return _with_unread(timing, clause, unread, is_a_time=any(word.match("of_a_schedule") for word in unread))


def _for_a_reminder(clause: Clause, dates: list[Phrase], unread: list[Span], has_leads: bool) -> Timing:
    """Besides the due date, a date may be that of a further reminder, or of the event that it is about."""
    of_the_event = [date for date in dates[1:] if _is_the_events(date, dates[0], clause)]
    due, others = joined_date(clause, [date for date in dates if date not in of_the_event])
    when, asked = _when_to_remind(clause, due, others)
    timing = _divided(when, dates, in_title=[date for date in (*of_the_event, *others) if date not in asked])
    if timing.cut and (tail := clause.words.after(timing.cut[-1]).without(closing="edge").match("date_tail")):
        timing.cut.append(tail.span)  # the "exactly" of "in an hour exactly"
    timing.reminders = tuple(Reminder(one.when.on_day_of(when)) for date in asked for one in date.each())
    if not (due or has_leads) and (wait := clause.stretch(WHEN).match("by_a_length")):
        timing.when = When(length(wait).after(clause.words.sentence.local.now))
        return timing
    return _with_unread(timing, clause, unread, is_a_time=any(map(is_timely, unread)))


def _when_due(clause: Clause, due: Phrase | None) -> When | None:
    if due:
        return with_its_evening(due, clause).when
    listed = clause.says("possessive_day")  # "to tomorrow's list"
    return describe(listed.span).when if listed else None


def _when_to_remind(clause: Clause, due: Phrase | None, others: list[Phrase]) -> tuple[When | None, list[Phrase]]:
    """When it is due, and the dates that each ask for a reminder."""
    asked = [date for date in others if _is_for_the_reminder(date, clause)]
    if due and len(several := with_its_evening(due, clause).each()) > 1:  # "remind me at 2 and again at 4"
        return several[0].when, [*several, *asked]
    return _when_due(clause, due), asked


def _divided(when: When | None, dates: list[Phrase], in_title: list[Phrase]) -> Timing:
    """Dates are cut from the title, except those that it needs."""
    cut = [date.span for date in dates if date not in in_title and not _describes(date)]
    return Timing(when, cut=cut, kept=[date.span for date in in_title])


def _with_unread(timing: Timing, clause: Clause, unread: list[Span], is_a_time: bool) -> Timing:
    """Words that could not be read as a date go back into the title, unless they were surely meant as one."""
    if is_a_time:
        timing.when = When(impossible=clause.stretch(WHEN).text)
    else:
        timing.kept = [*unread, *timing.kept]
    return timing


def _time_to_remind(clause: Clause) -> list[Phrase]:
    """A reminder needs a time, so one that closes its title is meant, unless it is what the task is for."""
    if clause.stretch(TITLE).prefix("tells") and clause.stretch(TITLE).find("is_in_a_state"):
        return []  # "tell Jo that the match is on sunday"
    if times := [date for date in clause.line.dates_within(clause.words) if date.span.suffix("meridiem")]:
        return times[:1]
    end = clause.stretch(TITLE, NAME).without(closing="edge").without(closing="date_tail").stop
    last = [date for date in clause.line.dates if date.span.stop >= end > date.span.start]
    last = [date for date in last if date.span.start - 1 not in clause.line.dated]  # "the last week in August"
    return [date for date in last if not date.lead.prefix("of_a_thing") and not date.span.match("number")]


def _is_the_events(date: Phrase, first: Phrase, clause: Clause) -> bool:
    """True for the Sunday of "remind me at 3 about the party on Sunday"."""
    title = clause.stretch(TITLE, NAME)
    is_between = first.span.stop <= title.start < date.span.start <= title.stop
    return is_between and bool(clause.words.between(first.span.stop, title.start).find("brings_in_an_event"))


def _describes(date: Phrase) -> bool:
    """True for the time in "my 2pm call", which the title needs too."""
    return date.span.preceding.key in ("my", "our")


def _is_for_the_reminder(date: Phrase, clause: Clause) -> bool:
    """True for the second date in "call Ann friday, with a reminder on thursday", and for "and again friday"."""
    between = clause.words.between(clause.dates[0].span.stop, date.span.start)
    return bool(date.each()[0].when.due and (between.find("remind") or between.find("once_more")))


def lead_times(clause: Clause) -> list[tuple[Span, Reminder]]:
    """As in "an hour before". "A week before the 15th" and "an hour before noon" are dates of their own."""
    leads = []
    for found in clause.words.find_all("ahead"):
        after, before = clause.words.after(found.span), found.span.preceding
        goes_on = any(date.span.start < found.span.stop < date.span.stop for date in clause.dates)
        is_of_a_date = goes_on or (found["same_day"].key == "of" and after.prefix("before_a_name"))
        is_a_date = is_of_a_date and not after.prefix("just_a_time")
        opens = clause.roles.get(before.start) != WHEN or found.span.start == 0 or before.match("and")
        if clause.roles[found.span.stop - 1] == WHEN and opens and not is_a_date:
            leads += _each_length(found) or [lead_time(found, after)]
    return leads


def _each_length(ahead: Match) -> list[tuple[Span, Reminder]]:
    """Two for "a week and a day before", but "an hour and 30 minutes before" is one length."""
    lengths = [length(each) for each in ahead.span.find_all("length")]
    are_apart = len(lengths) > 1 and not (lengths[0].seconds >= _HOUR > lengths[1].seconds > 0)
    return [(ahead.span, Reminder(before=each)) for each in lengths] if are_apart else []


def lead_time(ahead: Match, after: Span) -> tuple[Span, Reminder]:
    """How long before, and at what time of day if the words after it say."""
    if ahead["period"]:
        return ahead.span, Reminder(
            When(time_alone=PERIODS[ahead["period"].key]), Length(days=0 if ahead["same_day"] else 1)
        )
    by, said = Length() if ahead["same_day"] else length(ahead), after.prefix("just_a_time")
    clock = date_at_start(said.span if said else after)
    if by.seconds or not (clock and clock.when.time_alone):
        return ahead.span, Reminder(before=by)
    return after.between(ahead.span.start, clock.span.stop), Reminder(replace(clock.when, due=None), by)


def reminders_of(clause: Clause) -> list[Reminder]:
    """All that are asked for on a todo that exists."""
    leads = lead_times(clause)
    dates = [date for date in clause.dates if not any(date.span.start in span.places for span, _ in leads)]
    date, others = joined_date(clause, dates)
    times = [one for each in filter(None, [date, *others]) for one in each.each()]
    if leads and not clause.words.find("and"):
        times = []  # "an hour before the 3pm call"
    return [*(reminder for _, reminder in leads), *(Reminder(each.when) for each in times)]
