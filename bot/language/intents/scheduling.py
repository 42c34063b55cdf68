"""Sentences that move, repeat, remind about or snooze an existing todo."""

from dataclasses import replace
from datetime import timedelta

from bot.language.commands import Action, Change, Command, Delete, Edit, Either, Ids, It, Named, Target
from bot.language.dates.amounts import length
from bot.language.dates.scan import Phrase, date_at_start, dates_in, whole_date
from bot.language.intents.adding import todo_from
from bot.language.intents.editing import cautious
from bot.language.intents.finishing import changing
from bot.language.intents.registry import intent
from bot.language.sentence import Match, Span
from bot.language.targets import is_explicit, target

DEFAULT_SNOOZE = timedelta(hours=1)


def _date_at_end(words: Span) -> tuple[Span, Phrase] | None:
    """The words before a closing date, and that date."""
    words = words.without(closing="afterthought")
    phrases = list(dates_in(words))
    if not phrases or phrases[-1].span.stop != words.stop:
        return None
    phrase = phrases[-1]
    if not words.before(phrase.span).without("id_sign", "id_sign") or words.before(phrase.span).suffix("item"):
        # In "move 3 friday" and "move task 3 tomorrow", the number is the todo's.
        id = words.prefix("id")
        if id and id.span.stop > phrase.span.start and (shorter := whole_date(words.after(id.span))):
            return id.span, shorter
    return words.before(phrase.span), phrase


def _aim(words: Span) -> Target | None:
    return target(words) if words else It()


def _interval(found: Match) -> timedelta:
    return length(found).counted_from(found.span.sentence.reader.now.date())


@intent
def reschedule(found: Match) -> Command | None:
    verb = found.span.prefix("reschedules")
    words = found.span.after(verb.span) if verb else found.span
    surely = bool(found.span.prefix("move"))
    if surely and (by := words.suffix("by_a_length")) and not whole_date(by.span):
        aim = _aim(words.before(by.span))
        earlier = "earlier" in by or found.span.prefix("moves_earlier")
        return Change(aim, Edit(postpone=-_interval(by) if earlier else _interval(by))) if aim else None
    if not (split := _date_at_end(words)):
        return None
    before, phrase = split
    link = before.suffix("date_link")
    named = before.before(link.span) if link else before
    if old := next(
        (each for each in dates_in(named) if each.span.stop == named.stop and each.lead.key == "from"), None
    ):
        named = named.before(old.span)
    aim = _aim(named)
    said_due = "due" in f"{link.span.key if link else ''} {phrase.lead.key}"
    clock = phrase.parts.get("clock")
    if not aim or (clock and clock.plain and len(phrase.pieces) == 1 and not (surely or phrase.lead)):
        return None
    if not (
        is_explicit(aim)
        or said_due
        or (link and (surely or found.span.prefix("change")))
        or found.span.prefix("only_reschedules")
    ):
        return None  # "move the couch tomorrow" is a new todo
    if not verb and not isinstance(aim, Ids | It) and not said_due:
        return None
    change = Change(aim, Edit(when=phrase.when))
    return change if surely or said_due or found.span.key.startswith("change") else cautious(change)


@intent
def repeat(found: Match) -> Command | None:
    split = _date_at_end(found["rest"])
    if not split or not split[1].when.repeat:
        return None
    named = split[0].without(closing="repeat_link")
    aim = _aim(named)
    says_so = found.span.key.startswith("repeat") or len(named) < len(split[0])
    return Change(aim, Edit(when=split[1].when)) if aim and (says_so or is_explicit(aim)) else None


@intent
def stop_repeating(found: Match) -> Command | None:
    return changing(found, Edit(clear=("repeat",)))


@intent
def stop_reminding(found: Match) -> Command | None:
    change = changing(found, Edit(clear=("remind_at",)))
    # A todo that began as "remind me to…" is nothing without its reminder.
    return Delete(change.target) if change and found["target"].preceding.key == "to" else change


@intent
def skip(found: Match) -> Command | None:
    return changing(found, Edit(skip=True))


@intent
def snooze(found: Match) -> Command | None:
    words = found["rest"]
    how_long = None if words.match("id") else words.suffix("for_a_length")
    until = _date_at_end(words) if not words.match("id") else None
    if until and not (how_long and len(how_long.span) >= len(until[1].span)):
        aim, wait = _aim(until[0].without(closing="date_link")), Edit(snooze=until[1].when)
    elif how_long:
        aim, wait = _aim(words.before(how_long.span)), Edit(snooze=_interval(how_long))
    else:
        aim, wait = _aim(words), Edit(snooze=DEFAULT_SNOOZE)
    return Change(aim, wait) if aim else None


@intent
def remind_about(found: Match) -> Command | None:
    """Sets a reminder on a todo that exists. Words that name none make a new one."""
    if found["unit"]:
        change = changing(found, Edit(remind_before=_interval(found)))
        return change if change and (is_explicit(change.target) or "about" in found.span.key) else None
    if found["again"]:
        return None if found["rest"].find("starts_a_title") and not found["rest"].find("it") else snooze(found)
    if found["explicit"]:
        date, aim = whole_date(found["rest"]), target(found["explicit"])
        return Change(aim, Edit(remind=date.when)) if date and aim and not date.when.repeat else None
    split = _date_at_end(found["rest"])
    aim = target(split[0]) if split else None
    if not split or not aim or split[1].when.repeat or date_at_start(found["rest"]):
        return None
    change = Change(aim, Edit(remind=split[1].when))
    if not isinstance(aim, Named) or aim.explicit:
        return change
    new = todo_from(found, found["rest"])
    return Either(replace(aim, parts=()), (Action(change, True),), (Action(new, True),))
