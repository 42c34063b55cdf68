"""The dates and repeats in a file, however they are spelled."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import Any

from bot.commands import When
from bot.files.items import Unreadable
from bot.language.answers import as_date
from bot.language.matching.sentence import LocalTime
from todo_mcp.values import read_moment

_LONGEST = 100  # characters
_MOST_SEARCHES = 20  # through every language, in vain; each takes about a second
_COMMON_LANGUAGES = ["de", "es", "fr", "it", "nl", "pt", "ru", "ja", "zh"]
_MONTHS = 12
_LAST_SHORT_YEAR = 68  # as POSIX reads two digits
_SERIAL_ZERO = datetime(1899, 12, 30)
_SERIAL = re.compile(r"[3-6]\d{4}([.,]\d+)?")  # a spreadsheet's count of days, 1982 to 2091
_CLOCK = re.compile(r"(\d\d?)(?::(\d\d)(?::(\d\d))?)?\s*(?:([ap])\.?m\.?)?", re.IGNORECASE)
_NUMERIC = re.compile(r"(\d{1,4})([/.-]) ?(\d\d?)(?:\2 ?(\d{4}|\d\d?))?\.?(?:(?:,?\s+|T)(\d.*))?")
_DAY_THEN_CLOCK = re.compile(r"(.+?),?(?: at)? (\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?)", re.IGNORECASE)
_HAS_TIME = re.compile(r"\d:\d\d|\d\s*(?:[ap]\.?m\b|h\b|h\d\d|uhr)|noon|midnight|hour|minute", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]{2,}|[^\W\d_a-zA-Z]")
_EITHER_ORDER = re.compile(r"(?<![\d/.:-])(0?[1-9]|1[0-2])[/.-] ?(0?[1-9]|1[0-2])(?!\d)")
_RANGE = re.compile(r"(?<![\d/.:-])\d\d? ?([-–—]|to|or) ?\d\d?(?![\d/.:-])", re.IGNORECASE)
_EVERY = re.compile(r"^ev(?:ery)?(!?)\s+", re.IGNORECASE)


class Dates:
    """Reads one file's dates. Given all of them first, it settles whether 3/4 has the day or the month first."""

    def __init__(self, local: LocalTime, texts: Iterable[str] = ()) -> None:
        day_first, self.order = _settle(texts, local.day_first)
        self.local = LocalTime(local.now, day_first)
        self._languages = ["en"]  # those met so far, which are tried first
        self._searches = 0
        self.read = cache(self._read)
        self.repeat = cache(self._repeat)

    def _read(self, text: str, language: str | None = None) -> date | None:
        """A day, or a datetime that may have no zone. None if the text names no real date."""
        text = " ".join(text.split())
        if not text or len(text) > _LONGEST:
            return None
        with suppress(ValueError):
            return read_moment(text)
        with suppress(ValueError, OverflowError):
            if _SERIAL.fullmatch(text):
                moment = _SERIAL_ZERO + timedelta(minutes=round(float(text.replace(",", ".")) * 24 * 60))
                return moment if moment.time() != time.min else moment.date()
            if found := _NUMERIC.fullmatch(text):
                day = self._numeric(found[1], found[3], found[4])
                return self._at(day, found[5]) if found[5] else day
            if (found := _DAY_THEN_CLOCK.fullmatch(text)) and (named := self.read(found[1], language)):
                return self._at(named, found[2])  # a file has few days, but many times
            return self._in_words(text, language) if _WORD.search(text) else None
        return None

    def _repeat(self, text: str) -> When | None:
        """An English phrase such as "every 2 weeks", with its first occurrence."""
        if len(text) > _LONGEST:
            return None
        every = _EVERY.match(text)
        when = as_date(_EVERY.sub("every ", text), self.local)
        if not (when and when.repeat) or when.needs_asking:
            return None
        if every and every[1]:  # Todoist's "every!"
            return When(when.due, repeat=when.repeat.model_copy(update={"from_completion": True}))
        return when

    def _numeric(self, first: str, second: str, third: str | None) -> date:
        if len(first) > len("31"):
            return date(int(first), int(second), int(third or 0))
        day, month = (first, second) if self.local.day_first else (second, first)
        year = int(third) if third else self.local.now.year
        century = 0 if year >= 100 else 2000 if year <= _LAST_SHORT_YEAR else 1900
        return date(century + year, int(month), int(day))

    def _at(self, day: date, clock: str) -> date | None:
        read = time_of_day(clock)
        return datetime.combine(day, read) if read else self._in_words(f"{day} {clock}", "en")

    def _in_words(self, text: str, language: str | None) -> date | None:
        if _RANGE.search(text):  # "1-2 days" and "3 to 5 May" name no one day
            return None
        languages = [language[:2].lower()] if language else self._languages
        found = self._parse(text, languages)
        if not found and not language and self._searches < _MOST_SEARCHES:
            # In some language or other, nearly any short word is a date.
            found = self._parse(text, None if any(map(str.isdigit, text)) else _COMMON_LANGUAGES)
            self._searches += not found
        if not found or self._is_a_length(text, found, languages):
            return None
        return found if _HAS_TIME.search(text) else found.date()

    def _is_a_length(self, text: str, found: datetime, languages: list[str]) -> bool:
        """dateparser takes "2 days" for "2 days ago". Unlike that, it moves if the future is preferred."""
        if found.date() > self.local.now.date() or str(found.year) in text:
            return False
        ahead = self._parse(text, languages, PREFER_DATES_FROM="future", PARSERS=["relative-time"])
        return ahead not in (None, found)

    def _parse(self, text: str, languages: list[str] | None, **settings: Any) -> datetime | None:
        from dateparser.date import DateDataParser  # slow to load, and most files need none of it

        if _EITHER_ORDER.search(text):
            settings["DATE_ORDER"] = "DMY" if self.local.day_first else "MDY"
        # A date without a year stays in this one, so that what is overdue stays overdue.
        found = DateDataParser(
            languages,
            use_given_order=bool(languages),
            settings={
                "RELATIVE_BASE": self.local.now.replace(tzinfo=None, second=0, microsecond=0),
                "PREFER_DATES_FROM": "current_period" if any(map(str.isdigit, text)) else "future",
                "PARSERS": ["relative-time", "absolute-time"],
                "REQUIRE_PARTS": ["day"] if any(map(str.isdigit, text)) else [],
                **settings,
            },
        ).get_date_data(text)
        if not found.date_obj or (found.period in ("month", "year") and not any(map(str.isdigit, text))):
            return None
        if not languages and found.locale:
            self._languages.append(found.locale.partition("-")[0])
        return found.date_obj


def time_of_day(text: str) -> time | None:
    """Such as 14:30 or 9:00:00 AM."""
    found = _CLOCK.fullmatch(text.strip())
    if not (found and (found[2] or found[4])):
        return None
    hour, minute, second = (int(each or 0) for each in found.groups()[:3])
    if found[4] and hour <= 12:
        hour = hour % 12 + (12 if found[4].lower() == "p" else 0)
    with suppress(ValueError):
        return time(hour, minute, second)
    return None


def _settle(texts: Iterable[str], by_locale: bool) -> tuple[bool, str | None]:
    """Whether the day comes first, and in words how that is known."""
    proofs: dict[bool, str] = {}
    separators = set()
    for text in texts:
        if (found := _NUMERIC.fullmatch(" ".join(text.split()))) and len(found[1]) <= len("31"):
            separators.add(found[2])
            first, second = int(found[1]), int(found[3])
            if min(first, second) <= _MONTHS < max(first, second) <= 31:
                proofs.setdefault(first > _MONTHS, found[0][: found.end(4 if found[4] else 3)])
    if len(proofs) > 1:
        raise Unreadable(
            f"The file has dates with the day first ({proofs[True]}) and with the month first ({proofs[False]}). "
            "Write them all one way, or as 2027-03-11."
        )
    for day_first, proof in proofs.items():
        return day_first, f"{_named(day_first)}, as {proof} shows"
    if separators == {"."}:
        return True, "day first, as dates with dots are"
    return by_locale, f"{_named(by_locale)}, by your locale" if separators else None


def _named(day_first: bool) -> str:
    return "day first" if day_first else "month first"
