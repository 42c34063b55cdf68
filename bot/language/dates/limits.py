"""What limits a repeat: its start, its end, a count and its exceptions."""

from dataclasses import replace
from datetime import date, datetime
from typing import cast

from bot.language.dates.amounts import length, number
from bot.language.dates.parts import Parts
from bot.language.dates.pieces import Run, combined, run_at_start
from bot.language.dates.repeats import WEEKEND, months_in, weekdays_in
from bot.language.dates.stretches import DAY, Stretch, day_at_start, stretch_at_start
from bot.language.matching.sentence import Span
from todo_mcp.clock import day_of


def limited(run: Run) -> Run | None:
    """The repeat with the limit that its next words give it, if they give one."""
    if "repeat" not in run.parts:
        return None
    words = run.rest.without("before_a_limit")
    try:
        for read in (_count, _exceptions, _range, _start, _end):
            if longer := read(replace(run, rest=words)):
                return longer
    except ValueError, OverflowError:
        return Run(run.pieces, run.parts | {"impossible": True}, words.after(words))
    return None


def _with(run: Run, rest: Span, **fields: object) -> Run:
    return Run(run.pieces, run.parts | {"repeat": run.parts["repeat"].model_copy(update=fields)}, rest)


def _count(run: Run) -> Run | None:
    found = run.rest.prefix("a_count")
    if not found or "per_period" in run_at_start(run.rest, fillers=0).parts:
        return None
    return _with(run, run.rest.after(found.span), count=number(found["count"]))


def _day(moment: date, words: Span) -> date:
    assert words.sentence.local.now.tzinfo
    return day_of(moment, words.sentence.local.now.tzinfo)


def _range(run: Run) -> Run | None:
    """As in "march 15-20" and "between june 1 and june 5"."""
    words = run.rest.without("before_a_stretch")
    is_one = words.prefix("range_of_days") or words.prefix("first_days") or _is_between_days(run.rest)
    if not is_one or run.parts["repeat"].frequency == "yearly" or not (days := _whole_days(run.rest)):
        return None
    return _with(run, days[2], start=days[0], until=days[1])


def _is_between_days(words: Span) -> bool:
    return words.key.startswith("between") and "clock" not in run_at_start(words).parts


def _whole_days(words: Span) -> tuple[date, date, Span] | None:
    days = stretch_at_start(words)
    if not (days and days.until) or isinstance(days.until, datetime):
        return None
    return _day(days.since or words.sentence.local.now, words), days.until - DAY, days.rest


def _start(run: Run) -> Run | None:
    if not (word := run.rest.prefix("starting")):
        return None
    words = run.rest.after(word.span)
    if now := words.prefix("right_now"):
        return replace(run, rest=words.after(now.span))
    ahead = run_at_start(run.rest, run.parts)
    if word.span.key == "from" and ahead.pieces and (ahead.pieces[0]["through"] or "clock_end" in ahead.parts):
        return None  # "from monday to friday" and "from 9 to 5"
    return _bounded(run, words, "start", day_at_start(words))


def _end(run: Run) -> Run | None:
    rule, words = run.parts["repeat"], run.rest
    if never := words.prefix("open_ended"):
        return replace(run, rest=words.after(never.span))
    if (lasting := words.prefix("lasting")) and (rule.is_within_a_day or not length(lasting).seconds):
        if 0 < length(lasting).seconds <= 60 * rule.interval * (60 if rule.frequency == "hourly" else 1):
            return None  # "every hour for 5 minutes" says how long it takes
        return Run(run.pieces, run.parts | {"lasts": length(lasting)}, words.after(lasting.span))
    if not (word := words.prefix("until") or (rule.start and words.prefix("dash"))):
        return None
    words = words.after(word.span)
    if word.span.key == "to" and not (rule.start or run.parts.keys() & {"day", "month_day"}):
        return None
    if not (last := day_at_start(words, rule.start)) or isinstance(last.until, datetime):
        return _bounded(run, words, "until", last)
    assert last.since and last.until
    stops_short = word.span.match("back_on") and last.until - last.since > DAY  # "until november"
    return _bounded(run, words, "until", last if stops_short else replace(last, since=last.until - DAY))


def _bounded(run: Run, words: Span, name: str, bound: Stretch | None) -> Run | None:
    """A time beside that date is an hourly rule's first or last, and any other rule's time of day."""
    if not bound or not bound.since:
        return None
    said = run_at_start(words, once=True).parts
    clock = cast(Parts, {key: part for key, part in said.items() if key in ("clock", "period", "zone")})
    day = {name: _day(bound.since, words)}
    if name == "until" and isinstance(bound.since, datetime) and run.parts["repeat"].is_within_a_day:
        if "clock" in run.parts and said.keys() == {"clock"}:  # "starting at 9 until 5"
            return Run(run.pieces, run.parts | {"clock_end": said["clock"]}, bound.rest)
        return _with(run, bound.rest, until_time=bound.since.time(), **day)
    if name == "until" and clock and clock == said:
        return None
    timed = replace(run, parts=combined(run.parts, clock) or run.parts)
    return _with(timed, bound.rest, **({} if clock and clock == said else day))


def _exceptions(run: Run) -> Run | None:
    if only := run.rest.prefix("only_in"):
        return _with(run, run.rest.after(only.span), months=months_in(only))
    if not (word := run.rest.prefix("leaving_out")):
        return None
    longer, words = None, run.rest.after(word.span)
    while more := _exception(replace(longer or run, rest=words)):
        longer, separator = more, more.rest.prefix("another_date")
        if not separator:
            break
        words = more.rest.after(separator.span).without("before_an_exception")
    if not longer and word.span.prefix("except") and not word.span.key.endswith("but"):
        raise ValueError("an exception that can't be read")
    return longer


def _exception(run: Run) -> Run | None:
    words, rule = run.rest, run.parts["repeat"]
    if (days := words.prefix("weekday_list") or words.prefix("whole_weekend")) and "day" not in run_at_start(
        words
    ).parts:
        left_out = (*run.parts.get("not_on", ()), *(weekdays_in(days) or WEEKEND))
        return Run(run.pieces, run.parts | {"not_on": left_out}, words.after(days.span))
    if (months := words.prefix("month_list")) and not words.after(months.span).prefix("a_number_of_days"):
        kept = tuple(month for month in rule.months or range(1, 13) if month not in months_in(months))
        if not kept:
            raise ValueError("no month is left")
        return _with(run, words.after(months.span), months=kept)
    if "repeat" in run_at_start(words).parts or not (stretch := _whole_days(words)):
        return None
    return _with(run, stretch[2], exceptions=(*rule.exceptions, stretch[:2]))
