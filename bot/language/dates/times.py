"""The parts that name a time of day."""

import re
from contextlib import suppress
from datetime import date, timedelta
from zoneinfo import ZoneInfo

from bot.language.dates.amounts import number
from bot.language.dates.parts import Clock, Parts, part
from bot.language.lexicon import ODD_OFFSETS, PERIODS, ZONES
from bot.language.matching.sentence import Match


@part
def _clock(found: Match, today: date) -> Parts | None:
    if found["half"] and not (found["hour"] or found["clock"] or found["noon"]):  # "half five"
        return {"clock": Clock(hour, 30, False, plain=True)} if 0 < (hour := number(found["half"])) <= 12 else None
    if not (face := _clock_face(found)):
        return None
    if minutes := 15 if found["quarter"] else 30 if found["half"] else number(found["minutes"]):
        return _past_or_to(found, face, minutes)
    if face.plain and _counts_back_in_digits(found):
        return None
    return {"clock": face, "clock_end": end} if (end := _end_of_range(found)) else {"clock": face}


def _past_or_to(found: Match, face: Clock, minutes: int) -> Parts | None:
    """Reads "ten past 6" and "a quarter to 6"."""
    if minutes > 59 or (_counts_back_in_digits(found) and (face.plain or minutes % 5)):
        return None  # "5 to 6" is a range
    hour, minute = divmod((face.hour * 60 + face.minute + (-minutes if found["back"] else minutes)) % (24 * 60), 60)
    return {"clock": Clock(hour or (0 if face.settled else 12), minute, face.settled, plain=False)}


def _counts_back_in_digits(found: Match) -> bool:
    return bool(found["back"]) and found["minutes"].key.isdecimal() and "min" not in found.span.key


def _end_of_range(found: Match) -> Clock | None:
    if not found["hours_range"]:
        return _clock_face(end) if found["end"] and (end := found["end"].match("time_of_day")) else None
    hour, _, minute = found["hours_range"].key.partition("-")[2].partition(":")
    if half := found["until"].key[:1]:
        return Clock(int(hour) % 12 + 12 * (half == "p"), int(minute or 0), True)
    return Clock(int(hour), int(minute or 0), int(hour) > 12)


def _clock_face(found: Match) -> Clock | None:
    if found["noon"]:
        return Clock(0, 0, True, midnight=True) if "night" in found["noon"].key else Clock(12, 0, True)
    hour, minute = _hour_and_minute(found)
    half = found["meridiem"].key[:1] or _half_of_range(found, hour)
    if _is_two_numbers(found, half) or _is_a_label(found):
        return None
    if 100 <= hour < 2400 and not minute and (half or _is_a_time_without_a_colon(found, hour)):
        return _from_run_together_digits(found, hour, half)
    return _clock_at(found, hour, minute, half)


def _hour_and_minute(found: Match) -> tuple[int, int]:
    digits = re.split(r"\D", found["clock"].key or found["hours_range"].key.partition("-")[0])
    hour = int(digits[0]) if digits[0] else number(found["hour"])
    return hour, int(digits[1]) if digits[1:] else number(found["minute"])


def _is_two_numbers(found: Match, half: str) -> bool:
    """True for "5 30" and "5 3 pm", but "5 30 pm" is a time."""
    minute = found["minute"].key
    return minute.isdecimal() and not (len(minute) == 2 and (half or found["hours"]))


def _is_a_label(found: Match) -> bool:
    """True for the 3A of "seat 3A"."""
    letter = found["meridiem"].text
    return len(letter) == 1 and letter.isupper() and not found["clock"]


def _from_run_together_digits(found: Match, digits: int, half: str) -> Clock | None:
    """Reads "1730" and "530pm"."""
    hour, minute = divmod(digits, 100)
    is_24_hour = not half and hour > 12 and minute < 60
    return Clock(hour, minute, True) if is_24_hour else _clock_at(found, hour, minute, half)


def _clock_at(found: Match, hour: int, minute: int, half: str) -> Clock | None:
    """`half` is "a", "p", or empty if the words leave it open."""
    if hour > 23 or minute > 59 or (half == "a" and hour > 12):
        if len(found["meridiem"].key) > 1 or ":" in found["clock"].key:  # surely meant as a time
            raise ValueError("no such time")
        return None
    if half:
        return Clock(hour % 12 + 12 * (half == "p"), minute, True)
    return _without_am_or_pm(found, hour, minute)


def _without_am_or_pm(found: Match, hour: int, minute: int) -> Clock | None:
    if found["military"] and len(found["hour"].key) < 3 and not found["clock"]:
        return None  # "at 3 hours"
    leading_zero = (found["clock"] or found["hour"]).key.startswith("0")
    is_24_hour = hour > 12 or leading_zero or bool(found["hours"])
    return Clock(hour, minute, settled=is_24_hour, plain=not _is_written_as_a_time(found))


def _is_written_as_a_time(found: Match) -> bool:
    """True for "3:00", "3 o'clock" and "3-4", and false for a bare "3"."""
    return bool(
        ":" in found["clock"].key
        or found["hours_range"]
        or found["end"]
        or "clock" in found.span.key
        or (found["hours"] and found["minute"])
    )


def _is_a_time_without_a_colon(found: Match, digits: int) -> bool:
    """True for "0900", "1730 hours", "530 in the evening", and a closing "at 1730"."""
    following = found.span.between(found.span.stop, len(found.span.sentence.tokens))
    closes = (
        found.span.preceding.key in ("at", "to")
        and (not following or following.prefix("onward") or following.prefix("named_day"))
        and (digits > 1200 or digits % 100 in (15, 30, 45))
    )
    return bool(found["hour"].key[0] == "0" or found["military"] or following.prefix("names_a_period") or closes)


def _half_of_range(found: Match, hour: int) -> str:
    """The start of "11 to 1pm" is in the morning; that of "2 to 4pm" is not."""
    if not found["until"]:
        return ""
    digits = re.findall(r"(\d+)(?:[:.]\d\d)* [ap]", found.span.key)
    end = int(digits[-1]) if digits else number(found["end"])
    half = found["until"].key[0]
    other_half = "p" if half == "a" else "a"
    return half if hour % 12 <= end % 12 else other_half


@part
def _period(found: Match, today: date) -> Parts:
    if found["half_of_day"]:
        return {"period": PERIODS["morning" if found["half_of_day"].key[0] == "a" else "afternoon"]}
    period: Parts = {"period": PERIODS[found["period"].key]}
    return {**period, "today": True} if found["this"] else period


@part
def _same_time(found: Match, today: date) -> Parts:
    now = found.span.sentence.local.now
    return {"day": today + timedelta(7 if found["week"] else 1), "clock": Clock(now.hour, now.minute, True)}


@part
def _zone(found: Match, today: date) -> Parts | None:
    if found["ahead"]:
        return {"zone": _zone_ahead_by(found["sign"].key, found["ahead"].key)}
    if found["zone"]:
        return {"zone": ZONES[found["zone"].key]}
    with suppress(KeyError):
        return {"zone": ZoneInfo(found.span.text.split()[0]).key}
    return None


def _zone_ahead_by(sign: str, amount: str) -> str:
    hours, minutes = divmod(int(re.sub(r"\D", "", amount)), 100) if len(amount) > 2 else (int(amount), 0)
    try:
        # The signs of these names are the other way round.
        name = ODD_OFFSETS[f"{sign}{hours}:{minutes}"] if minutes else f"Etc/GMT{-int(f'{sign}{hours}'):+}"
        return ZoneInfo(name).key
    except KeyError:
        raise ValueError("no such offset") from None
