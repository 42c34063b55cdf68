"""Sentences that rename, describe, prioritise, tag or assign."""

from bot.commands import ME, Change, Command, Edit, Matching, Named
from bot.language.dates.scan import date_at_start, whole_date
from bot.language.details import literal, priority_in, tags_in
from bot.language.intents.aims import aim_of, cautious, changing
from bot.language.intents.registry import intent
from bot.language.matching.sentence import Match, Span
from bot.language.targets import is_explicit, target

_MOST_READINGS = 6
_FIELDS = {"due": "due_date", "note": "description", "repeat": "repeat"}


@intent
def rename(found: Match) -> Command | None:
    if found["pair"]:
        return _renaming(_without_remarks(found["pair"]))
    if found["by_call"] and not found["target"].match("it"):
        return None  # "call 311 about the pothole"
    return changing(found, Edit(title=literal(_without_remarks(found["title"]))))


def _without_remarks(words: Span) -> Span:
    remark = words.find("because") or words.suffix("instead")
    return (remark and words.before(remark.span)) or words


@intent
def reword(found: Match) -> Command | None:
    if (joint := found["pair"].find("joins_a_pair")) and _is_no_title(found["pair"].after(joint.span)):
        return None  # "change it to in progress" is no new name
    change = None if found["pair"].prefix("my_todo_list") else _renaming(_without_remarks(found["pair"]))
    if change and found["everyday"] and not is_explicit(change.target):
        return None
    return cautious(change)


def _is_no_title(words: Span) -> bool:
    date = date_at_start(words)
    return bool(words.match("not_a_title") or (date and words.after(date.span).prefix("follows_a_date")))


def _renaming(pair: Span) -> Change | None:
    readings = []
    for joint in pair.find_all("joins_a_pair")[:_MOST_READINGS]:
        aim, title = target(pair.before(joint.span)), literal(pair.after(joint.span))
        if aim and title and not (isinstance(aim, Matching) and aim.count != 1 and not aim.words):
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
    names_a_priority = found.span.find("priority_mark") or found.span.find("priority_word") or found["by_verb"]
    return change if by_verb_alone or names_a_priority else cautious(change)


@intent
def describe(found: Match) -> Command | None:
    appends = bool(found["adds"]) or not found.span.prefix("change")
    change = changing(found, Edit(description=literal(found["description"]), appends=appends))
    if found["target"].prefix("list"):
        return None  # "put a note in my reminders to…"
    could_be_new = found.span.prefix("note_to") and not found.span.find("colon")  # "add a note to call Sam"
    if change and (could_be_new or found["target"].match("to_self")) and not is_explicit(change.target):
        return None
    return change


@intent
def clear_field(found: Match) -> Command | None:
    if found["target"].prefix("list") or found["target"].suffix("lacking"):
        return None  # "remove dates from my shopping list", "delete everything without a due date"
    if found["target"].match("item"):
        return None  # "delete the notes task"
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
        return None if unjoined and not field.match("surely_a_field") else change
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
    return None if change and found["everyday"] and not is_explicit(change.target) else change  # "give keys to @sam"
