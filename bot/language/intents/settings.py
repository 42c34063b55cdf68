"""Sentences about the digest, exports, tokens and requests."""

from datetime import datetime

from bot.language.commands import Command, Digest, Export, Remark, Tokens, Withdraw
from bot.language.dates.amounts import number
from bot.language.dates.scan import dates_in
from bot.language.details import literal
from bot.language.intents.registry import intent
from bot.language.sentence import Match
from todo_mcp.models import DigestDays

_DAYS: tuple[DigestDays, ...] = ("off", "weekdays", "daily")


@intent
def digest(found: Match) -> Command | None:
    setting = found["setting"]
    if found["weekends"]:
        return Digest(days="weekdays")
    if not setting:
        return Digest(days="off" if found["off"] else "daily" if found["on"] else None)
    words = [
        each
        for each in setting.find_all("digest_days")
        if "daily" not in each or each.span.key != "on" or len(setting) == 1
    ]
    days = next((days for days in _DAYS if any(days in each for each in words)), None)
    for phrase in dates_in(setting):
        if clock := phrase.parts.get("clock"):
            due = phrase.when.repeat.time if phrase.when.repeat else phrase.when.due
            due = due.astimezone(setting.sentence.reader.now.tzinfo).time() if isinstance(due, datetime) else None
            # A digest "at 6" is a morning one.
            at = (due or datetime.min.time()).replace(hour=clock.hour, minute=clock.minute)
            return Digest(due if due and (clock.settled or "period" in phrase.parts) else at, days)
    if days and not (days == "off" and len(setting) > 1):  # "off tomorrow" must not turn it off for good
        return Digest(days=days)
    return Remark("unclear", "digest") if "digest" in found.span.key else None


@intent
def export(found: Match) -> Command:
    return Export("json" if found["format"].key == "json" else "csv")


@intent
def tokens(found: Match) -> Command:
    if found["revoke"]:
        named = found["id"] or "all" in found.span.key.split()
        return Tokens("revoke", number(found["id"]) if found["id"] else None) if named else Tokens("list")
    return Tokens("list" if found["list"] else "issue")


@intent
def withdraw(found: Match) -> Command | None:
    return Withdraw(literal(found["name"].without("determiner")))
