"""Sentences that rename, describe, prioritise, tag or assign."""

from dataclasses import replace

from bot.language.commands import ME, Change, Command, Edit, Named
from bot.language.dates.scan import whole_date
from bot.language.details import literal, priority_in, tags_in
from bot.language.intents.finishing import aim_of, changing
from bot.language.intents.registry import intent
from bot.language.matching.sentence import Match, Span
from bot.language.targets import is_explicit, target

_MOST_READINGS = 6
_FIELDS = {"due": "due_date", "note": "description", "repeat": "repeat"}


def cautious(change: Change | None) -> Change | None:
    """For verbs that everyday sentences use too: "change the oil to synthetic"."""
    if change and isinstance(change.target, Named) and not change.target.explicit:
        readings = tuple((replace(name, tentative=True), edit) for name, edit in change.readings)
        return Change(replace(change.target, tentative=True), change.edit, readings)
    return change


@intent
def rename(found: Match) -> Command | None:
    if found["pair"]:
        return _renaming(found["pair"])
    if found.span.key.startswith("call") and not found["target"].match("it"):
        return None  # "call 311 about the pothole"
    return changing(found, Edit(title=literal(found["title"])))


@intent
def reword(found: Match) -> Command | None:
    if (joint := found["pair"].find("joins_a_pair")) and found["pair"].after(joint.span).match("not_a_title"):
        return None  # "change it to in progress" is no new name
    change = _renaming(found["pair"])
    if change and found.span.key.startswith(("replace", "update")) and not is_explicit(change.target):
        return None
    return cautious(change)


def _renaming(pair: Span) -> Change | None:
    readings = []
    for joint in pair.find_all("joins_a_pair")[:_MOST_READINGS]:
        aim, title = target(pair.before(joint.span)), literal(pair.after(joint.span))
        if aim and title:
            if not isinstance(aim, Named):
                return Change(aim, Edit(title=title))
            readings.append((aim, Edit(title=title)))
    return Change(*readings[0], tuple(readings[1:])) if readings else None


@intent
def set_field(found: Match) -> Command | None:
    value = found["value"]
    if found["title"]:
        return changing(found, Edit(title=literal(value)))
    if found["priority"] and (level := value.match("priority")):
        return changing(found, Edit(priority=priority_in(level)))
    if found["due"] and (date := whole_date(value)):
        return changing(found, Edit(when=date.when))
    if found["due"] and value.match("no_date"):
        return changing(found, Edit(clear=("due_date",)))
    if found["status"] and (value.match("done") or value.match("not_done")):
        return changing(found, Edit(status="completed" if value.match("done") else "pending"))
    return None


@intent
def set_priority(found: Match) -> Command | None:
    aim = aim_of(found)
    if not aim:
        return None
    change = Change(aim, Edit(priority=priority_in(found)))
    if found["target"].start == found.span.start and isinstance(aim, Named) and found["target"].find("clause_word"):
        return None  # "fix the build, it is urgent" is a new todo
    by_verb_alone = found["target"].stop == found.span.stop
    return (
        change
        if by_verb_alone or found.span.find("priority_mark") or found.span.find("priority_word")
        else cautious(change)
    )


@intent
def describe(found: Match) -> Command | None:
    change = changing(found, Edit(description=literal(found["description"]), appends=not found.span.prefix("change")))
    if found["target"].prefix("list"):
        return None  # "put a note in my reminders to…"
    a_new_todo = found.span.key.startswith(("add a note to", "note to")) and ":" not in found.span.key
    if (
        change
        and isinstance(change.target, Named)
        and (a_new_todo or change.target.name.lower() in ("self", "to self"))
    ):
        return change if change.target.explicit else None
    return change


@intent
def clear_field(found: Match) -> Command | None:
    if found["target"].prefix("list") or found["target"].suffix("lacking"):
        return None  # "remove dates from my shopping list", "delete everything without a due date"
    if found["priority"] and found["target"].suffix("to_a_level"):
        return None  # "drop the priority of #3 to low"
    if found["time"]:
        edit = Edit(all_day=True)
    elif found["priority"]:
        edit = Edit(priority="medium")
    else:
        edit = Edit(tags=()) if found["tags"] else Edit(clear=tuple(_FIELDS[name] for name in _FIELDS if name in found))
    change = changing(found, edit)
    field = found["time"] or found["due"] or found["note"] or found["repeat"] or found["tags"] or found["priority"]
    if change and isinstance(change.target, Named) and not found["target"].suffix("item"):
        # "delete meeting notes" and "cancel date night" name todos.
        unjoined = field.stop == found["target"].start or field.start == found["target"].stop
        return None if unjoined and field.key not in ("due date", "unschedule", "all day") else change
    return change


@intent
def tag(found: Match) -> Command | None:
    if found["tag"].match("done"):
        return None  # "label it as done"
    return changing(found, Edit(add_tags=tags)) if (tags := tags_in(found)) else None


@intent
def untag(found: Match) -> Command | None:
    return changing(found, Edit(remove_tags=tags) if (tags := tags_in(found)) else Edit(tags=()))


@intent
def assign(found: Match) -> Command | None:
    assignee = ME if found["me"] else found["user"].mentioned
    change = changing(found, Edit(assignee=assignee) if assignee else Edit(clear=("assignee",)))
    return (
        None
        if change and "assign" not in found.span.tokens[0].key and assignee and not is_explicit(change.target)
        else change
    )
