"""Sentences about the digest, exports, tokens and requests."""

from datetime import datetime, time
from zoneinfo import ZoneInfo

from bot.commands import Command, Digest, Export, Remark, Tokens, Withdraw
from bot.language.dates.amounts import number
from bot.language.dates.scan import Phrase, dates_in
from bot.language.details import literal
from bot.language.filters import describe
from bot.language.intents.registry import intent
from bot.language.matching.sentence import Match
from todo_mcp.models import DigestDays

_MIDDAY = 12


@intent
def digest(found: Match) -> Command | None:
    setting = found["setting"]
    if found["weekends"]:
        return Digest(days="weekdays")
    if not setting:
        return Digest(on=bool(found["on"])) if found["on"] or found["off"] else Digest()
    if switch := setting.match("digest_switch"):  # alone, as "off tomorrow" must not turn it off for good
        return Digest(on="on" in switch)
    days: DigestDays | None = (
        "weekdays" if setting.find("on_weekdays") else "daily" if setting.find("on_all_days") else None
    )
    at = next((_digest_time(phrase) for phrase in dates_in(setting) if "clock" in phrase.parts), None)
    if at or days:
        return Digest(at, days)
    return Remark("unclear", "digest") if found.span.find("surely_the_digest") else None


def _digest_time(phrase: Phrase) -> time:
    """In the person's own zone. A digest "at 6" is a morning one."""
    clock, period, now = phrase.parts["clock"], phrase.parts.get("period"), phrase.span.sentence.local.now
    later = not clock.settled and period is not None and period.hour >= _MIDDAY
    said = time(clock.hour % _MIDDAY + _MIDDAY if later else clock.hour, clock.minute)
    zone = ZoneInfo(phrase.parts["zone"]) if "zone" in phrase.parts else now.tzinfo
    return datetime.combine(now.date(), said, zone).astimezone(now.tzinfo).time()


@intent
def export(found: Match) -> Command:
    which = describe(found["which"]).filter() if found["which"] else None
    return Export("json" if found["json"] else "csv", which)


@intent
def tokens(found: Match) -> Command:
    if found["revoke"]:
        named = found["id"] or found.span.find("all")
        return Tokens("revoke", number(found["id"]) if found["id"] else None) if named else Tokens("list")
    return Tokens("list" if found["list"] else "issue")


@intent
def withdraw(found: Match) -> Command | None:
    return Withdraw(literal(found["name"].without("determiner")))
