"""Messages of several lines: a heading, the items under it, and the steps under those."""

from collections.abc import Sequence
from dataclasses import replace

from bot.commands import Action, Add, AddSteps, Change, Command, Delete, Edit, FollowUp, It, Matching, Named, Offer
from bot.language import names
from bot.language.addressees import doers_in
from bot.language.kinds.adding import new_todo
from bot.language.marks import Line
from bot.language.matching.sentence import Span
from bot.language.targets import read_target
from bot.language.words import stems


def with_detail(above: Action, found: Sequence[Action]) -> Action | None:
    """A line such as "due friday" belongs to the todo above it."""
    match above.command, found:
        case Add() as todo, [Action(FollowUp(tone="plain", edit=Edit() as edit))]:
            doers = (edit.assignee,) if edit.assignee else ()
            detail = Add("", None, edit.priority, edit.when, edit.add_tags, for_users=doers)
            return replace(above, command=todo.merged(detail))
    return None


def with_step(above: Action, step: Add) -> Action | None:
    match above.command:
        case Add() | AddSteps() as parent if isinstance(parent, AddSteps) or parent.title:
            return replace(above, command=replace(parent, steps=(*parent.steps, step)))
        case Offer([todo]):
            return replace(above, command=Offer((replace(todo, steps=(*todo.steps, step)),)))
    return None


def as_parent(action: Action, line: Line) -> Action | None:
    """A new todo above indented bullets has them as its steps, unless it reads as a heading."""
    words = line.words
    is_a_heading = _announces_items(words, has_owners=True) or words.find("heads_todos") or _stored_parent(line)
    is_a_todo = isinstance(action.command, Offer) or (isinstance(action.command, Add) and action.command.title)
    return action if is_a_todo and not is_a_heading else None


def with_listed_steps(words: Span) -> Add | None:
    """As in "add the office move with steps pack, book a van and label desks"."""
    if not (words.prefix("plain_add") and (joint := words.find("with_steps"))):
        return None
    parts = [words.before(joint.span), *filter(None, words.after(joint.span).cut_at("between_steps"))]
    todo, *steps = (new_todo(part.text, words.sentence.local) for part in parts)
    return replace(todo, steps=tuple(steps)) if todo.title and len(steps) > 1 else None


def _stored_parent(line: Line) -> Named | None:
    """The todo that a heading names, if it says that steps follow or says next to nothing else."""
    words, places = line.words, [at for at in line.words.places if line.stored[at]]
    if not places:
        return None
    name = words.between(places[0], places[-1] + 1)
    around = [words.before(name), words.after(name)]
    named = Named(name.literal, name.literal)
    matches = names.among([each for each in line.todos if each.status == "pending"], named, words.sentence.local.now)
    if matches.share < 1 or any(part.find("heads_notes") for part in around):
        return None
    if any(part.find("heads_steps") for part in around):
        return named
    is_whole = set(stems(matches.todos[0].title)[1:]) <= set(stems(name.text))  # its verb may be left out
    return named if is_whole and not any(part.without("around_a_parent") for part in around) else None


def as_heading(action: Action, line: Line, is_above_bullets: bool, has_owners: bool) -> Action | None:
    """A line such as "add these to my shopping list:", whose verb and details the lines below it share."""
    words, command = line.words, action.command
    if isinstance(command, AddSteps) and "next steps" not in words.key:
        return None if command.steps else action
    if not (_announces_items(words, has_owners) or _may_head_items(command, line, is_above_bullets)):
        return None
    if parent := _stored_parent(line):
        return replace(action, command=AddSteps(parent, ()))
    if owners := words.without(closing="edge").match("doers"):
        return replace(action, command=Add("", for_users=tuple(doers_in(owners))))
    if words.prefix("heads_finished") and not any(line.own):
        return replace(action, command=Change(It(), Edit(status="completed")))
    if _changes_its_items(action, line):
        return action
    shared = _shared_details(command, line, has_owners)
    is_meant = isinstance(command, Add) or shared.when or has_owners or words.find("heads_todos")
    heads = shared if is_meant and not words.prefix("is_only_news") else Offer(())
    return Action(heads, action.personal, channel=action.channel)


def _announces_items(words: Span, has_owners: bool) -> bool:
    opens_notes = has_owners and words.find("heads_notes") and not words.find("person")
    return bool(words.key.endswith(":") or words.prefix("these_items") or opens_notes)


def _may_head_items(command: Command, line: Line, is_above_bullets: bool) -> bool:
    """An "add" with no title does. A plain one with a title is a todo of its own, even above bullets."""
    if isinstance(command, Add):
        return not command.title or (is_above_bullets and not line.is_a_plain_add)
    return is_above_bullets


def _shared_details(command: Command, line: Line, has_owners: bool) -> Add:
    """What each todo below the heading gets from it."""
    words = line.words
    shared = command if isinstance(command, Add) else new_todo(words.text, words.sentence.local)
    topic = shared.title if words.prefix("add") and words.between(1, 2).match("task_verb") else None
    shared = replace(shared, title="", description=shared.description or topic, points=False, maybe_when=None)
    if due := [date for date in line.dates if date.lead.find("sets_all_dates")]:
        return replace(shared, when=due[-1].when)
    # Above owners, "ops review, march 9" names a meeting too, and a meeting's date is its own.
    names_an_event = has_owners and any(line.own) and not any(date.lead.key == "for" for date in line.dates)
    is_its_own = words.find("of_a_meeting") or (names_an_event and not shared.remind)
    return replace(shared, when=None) if is_its_own else shared


def _changes_its_items(action: Action, line: Line) -> bool:
    words, command = line.words, action.command
    if (
        not isinstance(command, Change | Delete)
        or words.find("add")
        or words.find("need")
        or words.find("of_a_meeting")
    ):
        return False
    is_open = command.target == It() or isinstance(command.target, Matching) or words.key.endswith(":")
    is_said = words.find("command") or words.find("reports_done") or words.find("person") or not any(line.own)
    is_plain = is_said and (isinstance(command, Delete) or command.edit.status or command.edit.assignee)
    return is_open and bool(is_plain or words.find("move") or words.find("change"))


def item(heading: Action, line: Line, text: str) -> Action | None:
    words = line.words.without("padding", "padding")
    if not words:
        return None
    if isinstance(heading.command, Change | Delete):
        target, personal = read_target(words), True if words.find("mine") else heading.personal
        command = replace(heading.command, target=target) if target else None
        return Action(command, personal, words.text, channel=heading.channel) if command else None
    ids = read_target(words) if words.match("ids") else None
    if ids and isinstance(heading.command, Add) and heading.command.for_users:  # "assign to @ana:"
        return replace(heading, command=Change(ids, Edit(assignee=heading.command.for_users[0])), words=words.text)
    todo = new_todo(text, words.sentence.local)
    added = heading.command.merged(todo) if isinstance(heading.command, Add) else Offer((todo,))
    added = Offer((todo,)) if line.words.prefix("is_only_news") else added
    is_own = todo.remind and not (todo.for_users or todo.announces_to)
    return Action(added, heading.personal or is_own or None, words.text, channel=heading.channel)
