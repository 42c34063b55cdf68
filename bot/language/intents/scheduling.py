"""Sentences that move, repeat, remind about or snooze an existing todo."""

from dataclasses import replace

from bot.commands import (
    Action,
    Change,
    Command,
    Delete,
    Edit,
    Either,
    Ids,
    It,
    Matching,
    Named,
    Positions,
    Remark,
    Target,
    When,
)
from bot.commands.length import DEFAULT_SNOOZE, Length
from bot.language.dates.amounts import length
from bot.language.dates.scan import Phrase, date_at_start, dates_in, whole_date
from bot.language.intents.adding import todo_from
from bot.language.intents.aims import aim_of, cautious, changing
from bot.language.intents.registry import intent
from bot.language.lexicon import PERIODS
from bot.language.matching.sentence import Match, Span
from bot.language.targets import is_explicit, target
from todo_mcp.arguments import Filter


def _date_at_end(words: Span) -> tuple[Span, Phrase] | None:
    """The words before a closing date, and that date."""
    if (extra := words.suffix("afterthought")) and not words.suffix("from_now"):
        words = words.before(extra.span)
    if old := words.find("instead_of"):
        words = words.before(old.span)
    # In "move 2 to 4pm" the 2 is the todo's, and in "from 2pm to 4pm" only the second time counts.
    if (id := words.prefix("id_then_date")) and (phrase := whole_date(words.after(id.span))):
        return id.span, phrase
    for link in reversed(words.find_all("onward")):
        phrase = whole_date(words.after(link.span))
        if phrase and (words.before(link.span).find("from") or phrase.span.prefix("number")):
            return words.before(phrase.span), phrase
    phrases = list(dates_in(words))
    return (words.before(phrases[-1].span), phrases[-1]) if phrases and phrases[-1].span.stop == words.stop else None


def _aim(words: Span) -> Target | None:
    return target(words) if words else It()


@intent
def postpone(found: Match) -> Command | None:
    aim = None if found["target"].suffix("onward") else aim_of(found)
    earlier = "earlier" in found or found.span.prefix("moves_earlier")
    return Change(aim, Edit(postpone=-length(found) if earlier else length(found))) if aim else None


@intent
def move_reminder(found: Match) -> Command | None:
    date = whole_date(found["value"])
    return changing(found, Edit(when=date.when, of_reminder=True)) if date else None


@intent
def reschedule(found: Match) -> Command | None:
    verb = found.span.prefix("reschedules")
    if not (split := _date_at_end(found.span.after(verb.span) if verb else found.span)):
        return None
    before, phrase = split
    link = before.suffix("date_link")
    aim = _without_old_date(before.before(link.span) if link else before)
    moves, changes = found.span.prefix("move") or before.suffix("forward_to"), found.span.prefix("change")
    said_due = (link and link.span.find("due")) or phrase.lead.find("due")
    just_a_number = phrase.span.match("number") and not (link and (moves or changes))  # the 2 of "push 2" is an id
    if not aim or just_a_number or not (verb or said_due or (before and isinstance(aim, Ids | It))):
        return None
    if not (is_explicit(aim) or said_due or (link and (moves or changes)) or found.span.prefix("only_reschedules")):
        return None  # "move the couch tomorrow" is a new todo
    change = Change(aim, Edit(when=phrase.when))
    return change if moves or said_due or found.span.prefix("surely_changes") else cautious(change)


def _without_old_date(words: Span) -> Target | None:
    """In "the report from monday" the date says nothing new. In "everything from monday" it says which."""
    old = next((each for each in dates_in(words) if each.span.stop == words.stop and each.span.prefix("from")), None)
    aim = _aim(words.before(old.span) if old else words)
    return _aim(words) if isinstance(aim, Matching) else aim


@intent
def move_somewhen(found: Match) -> Command | None:
    change = changing(found, Edit(when=When(missing=True)))
    sure = change and (is_explicit(change.target) or found.span.prefix("only_reschedules"))
    return change if sure and not found["target"].find("onward") else None


@intent
def repeat(found: Match) -> Command | None:
    split = _date_at_end(found["rest"])
    if not split or not split[1].when.repeat:
        return None
    named = split[0].without(closing="repeat_link")
    aim = _aim(named)
    says_so = found["by_verb"] or len(named) < len(split[0])
    return Change(aim, Edit(when=split[1].when)) if aim and (says_so or is_explicit(aim)) else None


@intent
def stop_repeating(found: Match) -> Command | None:
    return changing(found, Edit(clear=("repeat",)))


@intent
def hold_off(found: Match) -> Command | None:
    date = whole_date(found["value"])
    return changing(found, Edit(snooze=date.when)) if date else None


@intent
def stop_reminding(found: Match) -> Command | None:
    change = changing(found, Edit(muted=True))
    # "The reminder to call Sam" may be the whole todo, which began as "remind me to…".
    return Delete(change.target, or_mute=True) if change and isinstance(change.target, Named) else change


@intent
def mute(found: Match) -> Command | None:
    return Change(Matching(Filter()), Edit(muted=True)) if found["all"] else changing(found, Edit(muted=True))


@intent
def unsnooze(found: Match) -> Command | None:
    return changing(found, Edit(clear=("snoozed_until",)))


@intent
def skip(found: Match) -> Command | None:
    names_a_date = found["target"] and whole_date(found.span.between(found.span.start + 1, found.span.stop))
    is_an_id = found["target"].match("ids")
    return Remark("unclear") if names_a_date and not is_an_id else changing(found, Edit(skip=True))


@intent
def snooze(found: Match) -> Command | None:
    words = found["rest"]
    how_long = None if words.match("id") else words.suffix("for_a_length")
    until = _date_at_end(words) if not words.match("id") else None
    if until and until[1].when.repeat:
        return None
    if until and not (how_long and len(how_long.span) >= len(until[1].span)):
        aim, wait = _aim(until[0].without(closing="date_link")), Edit(snooze=until[1].when)
    elif how_long:
        aim, wait = _aim(words.before(how_long.span)), Edit(snooze=length(how_long))
    else:
        aim, wait = _aim(words), Edit(snooze=DEFAULT_SNOOZE)
    return Change(aim, wait) if aim else None


@intent
def remind_ahead(found: Match) -> Command | None:
    """At a time of day, some days before the due date: "remind me the night before"."""
    date = whole_date(found["value"])
    if found["value"] and not date:
        return None
    clock = date.when.time_alone if date else PERIODS[found["period"].key or "morning"]
    ahead = length(found) if found["unit"] else Length(days=1 if found["eve"] else 0)
    return Change(It(), Edit(remind_before=ahead, remind=When(time_alone=clock))) if clock else None


@intent
def remind_about(found: Match) -> Command | None:
    """Sets a reminder on a todo that exists. Words that name none make a new one."""
    if found["unit"]:
        change = changing(found, Edit(remind_before=length(found)))
        if not change or is_explicit(change.target) or found["about"]:
            return change
        rest = found.span.between(found["amount"].start, found.span.stop)
        return None if any(dates_in(found["target"])) else _or_a_new_todo(change, found, rest)
    if found["again"]:
        return None if found["rest"].find("starts_a_title") and not found["rest"].find("it") else snooze(found)
    if found["explicit"]:
        date, aim = whole_date(found["rest"]), target(found["explicit"])
        return Change(aim, Edit(remind=date.when)) if date and aim and not date.when.repeat else None
    if found["new"] and not found["rest"].prefix("the"):
        return None
    split = _date_at_end(found["rest"])
    aim = target(split[0]) if split else None
    if split and aim and split[1].when.repeat and isinstance(aim, Ids | It):
        return Change(aim, Edit(when=split[1].when))
    if not split or not aim or split[1].when.repeat:
        return None
    if date_at_start(found["rest"]) and not (isinstance(aim, Positions) and split[0].suffix("item")):
        return None  # "remind me about friday at 3", but "…about the first one at 3"
    change = Change(aim, Edit(remind=split[1].when))
    return _or_a_new_todo(change, found, found["rest"])


def _or_a_new_todo(change: Change, found: Match, title: Span) -> Command:
    if not isinstance(change.target, Named) or change.target.explicit:
        return change
    new = todo_from(found, title)
    return Either(replace(change.target, parts=()), (Action(change, True),), (Action(new, True),))
