"""Random rules, each with the same schedule written for plain rrule."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

from dateutil import rrule
from hypothesis import strategies as st

# The day before each clock change. Lord Howe's is half an hour, and Santiago's is at midnight.
EVES = {
    "America/New_York": ("2027-03-13", "2027-11-06"),
    "Europe/London": ("2027-03-27", "2027-10-30"),
    "Australia/Lord_Howe": ("2027-04-03", "2027-10-02"),
    "America/Santiago": ("2027-04-03", "2027-09-04"),
}


def some(values, most=3):
    return st.lists(st.sampled_from(list(values)), min_size=1, max_size=most, unique=True)


TIMES = some([time(0), time(1, 30), time(2), time(2, 30), time(9), time(20, 15), time(23, 30)])


@dataclass
class Calendar:
    rule: dict
    now: datetime
    plain: rrule.rruleset

    def expected(self, most):
        """Each once and in order, where the clocks going forward make two fall together."""
        rule, zone, found = self.rule, self.now.tzinfo, []
        is_timed = "time" in rule or "window" in rule
        ahead = (each for each in self.plain if each > self.now.replace(tzinfo=None) or not is_timed)
        kept = (each for each in ahead if not any(a <= each.date() <= b for a, b in rule.get("exceptions", [])))
        ended = takewhile(lambda each: each.date() <= rule.get("until", each.date()), kept)
        for each in islice(ended, rule.get("count")):
            moment = each.replace(tzinfo=zone).astimezone(UTC) if is_timed else each.date()
            if not found or moment > found[-1]:
                found.append(moment)
            if len(found) == most:
                break
        return found


def days(draw, frequency):
    """A pattern's days, and rrule's words for them."""
    if frequency == "daily":
        return {}, {}
    if frequency == "weekly":
        weekdays = draw(some(range(7)))
        return {"weekdays": weekdays}, {"byweekday": weekdays}
    months = draw(some(range(1, 13))) if frequency == "yearly" else None
    if draw(st.booleans()):
        numbers = draw(some([1, 7, 14, 15, 28, -1, -3]))
        return {"month_day": numbers, "month": months}, {"bymonthday": numbers, "bymonth": months}
    weeks = draw(some([1, 2, 3, 4, 5, -1, -2]))
    if frequency == "monthly" and draw(st.booleans()):
        return {"weekdays": [0, 1, 2, 3, 4], "week": weeks}, {"byweekday": range(5), "bysetpos": weeks}
    weekday = draw(st.integers(0, 6))
    nth = [rrule.weekday(weekday, week) for week in weeks]
    return {"weekdays": [weekday], "week": weeks, "month": months}, {"byweekday": nth, "bymonth": months}


def by_the_day(draw, frequency, now):
    interval, is_timed = draw(st.integers(1, 3)), draw(st.booleans())
    patterns = [(*days(draw, frequency), draw(TIMES) if is_timed else []) for _ in range(draw(st.integers(1, 2)))]

    def laid_out(start, interval):
        plain = rrule.rruleset()
        for _, by, times in patterns:
            for clock in times or [time.min]:
                first = datetime.combine(start, clock)
                plain.rrule(rrule.rrule(getattr(rrule, frequency.upper()), first, interval, rrule.MO, **by))
        return plain

    main, *also = [pattern | ({"time": times} if times else {}) for pattern, _, times in patterns]
    return main | {"also": also, "interval": interval}, laid_out


def within_a_day(draw, frequency, now):
    interval = draw(st.sampled_from([1, 2, 3, 5] if frequency == "hourly" else [5, 20, 45, 90]))
    weekdays = draw(st.none() | some(range(7), 5))
    rule, unit = {"interval": interval, "weekdays": weekdays or []}, getattr(rrule, frequency.upper())
    plain = rrule.rruleset()
    if draw(st.booleans()):
        first = datetime.combine(now.date(), time(draw(st.integers(0, 23)), 10))
        plain.rrule(rrule.rrule(unit, first, interval, byweekday=weekdays))
        return rule | {"time": first.time()}, plain
    opens, closes = time(draw(st.integers(0, 9))), time(draw(st.integers(10, 23)), 30)
    for day in rrule.rrule(rrule.DAILY, now.date(), byweekday=weekdays, count=60):
        plain.rrule(rrule.rrule(unit, datetime.combine(day, opens), interval, until=datetime.combine(day, closes)))
    return rule | {"window": [opens, closes]}, plain


@st.composite
def calendars(draw):
    zone = draw(st.sampled_from(list(EVES)))
    eve = datetime.fromisoformat(draw(st.sampled_from(EVES[zone]))).replace(tzinfo=ZoneInfo(zone))
    now = eve + timedelta(days=-draw(st.sampled_from([0, 0, 1, 9])), hours=draw(st.sampled_from([8, 22])), minutes=1)
    frequency = draw(st.sampled_from(["minutely", "hourly", "daily", "weekly", "monthly", "yearly"]))
    ends = {}
    if draw(st.booleans()):
        first = now.date() + timedelta(draw(st.integers(0, 20)))
        ends["exceptions"] = [(first, first + timedelta(draw(st.integers(0, 20))))]
    if draw(st.booleans()):
        ends["count"] = draw(st.integers(1, 30))
    if draw(st.booleans()):
        ends["until"] = now.date() + timedelta(draw(st.sampled_from([1, 30, 900])))
    if frequency in ("minutely", "hourly"):
        rule, plain = within_a_day(draw, frequency, now)
    else:
        rule, laid_out = by_the_day(draw, frequency, now)
        # Where a rule names its days, its interval counts from the first of them that is to come.
        coming = Calendar(rule | ends, now, laid_out(now.date(), 1)).expected(1) if frequency != "daily" else []
        start = next((each.astimezone(now.tzinfo).date() if "time" in rule else each for each in coming), now.date())
        plain = laid_out(start, rule["interval"])
    return Calendar(rule | ends | {"frequency": frequency}, now, plain)
