"""What was done."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from bot.commands import ME, Edit
from bot.conversation.replies import Changed, Created, Deleted, NotInChannel, StepsAdded, Undone
from bot.wording import dates
from bot.wording.edits import phrasing
from bot.wording.message import Line, Message, count, joined, mention, quiet_mention
from bot.wording.todos import details, reminders_at
from todo_mcp.clock import same, time_of
from todo_mcp.models import Added, Todo, Updated

Deed = Created | Changed | Deleted
_MOST_NAMED = 5
_MOST_IN_A_SENTENCE = 3


def named(todos: Sequence[Todo]) -> str:
    parents = [todo for todo in todos if not todo.parent]
    if len(parents) == 1 < len(todos) and {todo.parent for todo in todos} == {None, parents[0].id}:
        return f"'{parents[0].title}' and {count(len(todos) - 1, 'step')}"
    if len(todos) == 1:
        return f"'{todos[0].title}'"
    titles = [f"'{todo.title}'" for todo in todos[:_MOST_NAMED]]
    others = [f"{len(todos) - _MOST_NAMED:,} more"] if todos[_MOST_NAMED:] else []
    return f"{count(len(todos))} ({joined(titles + others)})"


def deeds(done: Sequence[Deed], now: datetime) -> Message:
    """One sentence for a few of them, else a line each."""
    created = [deed for deed in done if isinstance(deed, Created)]
    if len(created) == len(done) > 1 and any(deed.steps or _owner(deed.todo, deed.channel) for deed in created):
        return [Line(f"Created {count(len(created))}:"), *(line for deed in created for line in _outline(deed, now))]
    steps = [_entry(step, deed.channel, now) for deed in created for step in deed.steps]
    return [*_in_sentences(done, now), *steps]


def _outline(deed: Created, now: datetime) -> Message:
    return [_entry(todo, deed.channel, now) for todo in (deed.todo, *deed.steps)]


def _entry(todo: Todo, channel: str | None, now: datetime) -> Line:
    """A new todo among several."""
    facts = [_owner(todo, channel), *details(todo, now), _twin(todo)]
    name = f"{'↳ ' if todo.parent else ''}#{todo.id} {todo.title}"
    return Line(" · ".join(filter(None, [name, *facts])), link=todo.source_url)


def _owner(todo: Todo, channel: str | None) -> str:
    return mention(todo.assignee) if channel and todo.assignee else ""


def _twin(todo: Todo) -> str:
    twin = todo.duplicate_of if isinstance(todo, Added) else None
    return f"already on your list as #{twin}" if twin else ""


def steps_added(outcome: StepsAdded, now: datetime) -> Message:
    parent = outcome.parent
    headline = f"Added {count(len(outcome.steps), 'step')} to '{parent.title}' (#{parent.id}) · {progress(parent)}"
    return [Line(headline), *(_entry(step, outcome.channel, now) for step in outcome.steps)]


def progress(parent: Todo) -> str:
    assert parent.steps
    return f"{parent.steps.done} of {count(parent.steps.total, 'step')} done"


def not_in_channel(outcome: NotInChannel, now: datetime) -> Message:
    result = f"I didn't save '{outcome.title}'" if outcome.title else "I changed nothing"
    return [Line(f"I can't see {mention(outcome.user)} in the channel, so {result}. Invite them, and ask again.")]


def _in_sentences(done: Sequence[Deed], now: datetime) -> Message:
    if len(done) > _MOST_IN_A_SENTENCE:
        return [Line(" · ".join([_sentence(deed, now), *_facts(deed, now)])) for deed in done]
    sentences = [_sentence(deed, now, brief=len(done) > 1) for deed in done]
    headline = Line(joined([sentences[0], *(each[0].lower() + each[1:] for each in sentences[1:])]))
    message: Message = [headline]
    for id, deed in {_subjects(deed)[0].id: deed for deed in done}.items():
        link = deed.todo.source_url if isinstance(deed, Created) else None
        facts = _facts(deed, now)
        if len(done) == 1 and not facts:
            headline.link = link
        elif facts or link:
            message.append(Line(" · ".join([f"#{id}", *facts] if len(done) > 1 else facts), "aside", link))
    return message


def _subjects(deed: Deed) -> Sequence[Todo]:
    return [deed.todo] if isinstance(deed, Created) else deed.todos


def _sentence(deed: Deed, now: datetime, brief: bool = False) -> str:
    if isinstance(deed, Created):
        owner = _owner(deed.todo, deed.channel)
        return f"Created '{deed.todo.title}' (#{deed.todo.id}){f' for {owner}' if owner else ''}"
    if isinstance(deed, Deleted):
        return f"Deleted {named(deed.todos)}"
    return _changed(deed, now, brief) if any(todo.previous for todo in deed.todos) else _unchanged(deed)


def _unchanged(deed: Changed) -> str:
    edit, first = deed.edit, deed.todos[0]
    if deed.occurrence and first.repeat and first.status == "pending":
        return f"That occurrence of '{first.title}' is already taken care of, so I changed nothing"
    return f"{named(deed.todos)} {'is' if len(deed.todos) == 1 else 'are'} already {_state_asked_for(edit)}"


def _state_asked_for(edit: Edit) -> str:
    if edit.status:
        return "complete" if edit.status == "completed" else edit.status
    if edit.assignee:
        return f"assigned to {'you' if edit.assignee == ME else quiet_mention(edit.assignee)}"
    return "paused" if edit.paused else "like that"


def _changed(deed: Changed, now: datetime, brief: bool) -> str:
    changed, first = [todo for todo in deed.todos if todo.previous], deed.todos[0]
    if deed.edit.swap and len(changed) == 1:
        return f"Renamed '{first.previous['title']}' to '{first.title}'"
    renamed = deed.edit.title and len(deed.todos) == 1 and not deed.edit.from_form
    subject = f"'{first.previous['title']}'" if renamed else named(changed)
    if brief and deed.edit.status == "completed":
        return f"Completed {subject}"
    if first.previous.get("status") == "archived" and deed.edit.status == "pending":
        return f"Restored {subject}"
    return phrasing(_as_saved(deed.edit, changed, now), now).done.format(subject)


def _as_saved(edit: Edit, todos: Sequence[Todo], now: datetime) -> Edit:
    """Whether "at 9" meant morning or evening is known only from the result."""
    assert now.tzinfo
    if edit.when and edit.when.time_alone and (saved := time_of(todos[0].due_date, now.tzinfo)):
        return replace(edit, when=replace(edit.when, time_alone=saved))
    return edit


def _facts(deed: Deed, now: datetime) -> list[str]:
    todo, *others = _subjects(deed)
    if isinstance(deed, Deleted) or others:
        return []
    if isinstance(deed, Changed):
        return _facts_after(deed, todo, now)
    if todo.status != "pending":
        return []
    twin = _twin(deed.todo) if isinstance(deed, Created) else None
    return details(todo, now, in_full=True) + ([twin] if twin else [])


def _facts_after(change: Changed, todo: Todo, now: datetime) -> list[str]:
    if todo.status != "pending":
        return [] if change.edit.status else [f"still {todo.status}"]
    facts = details(todo, now, in_full=True)
    if todo.repeat and not todo.repeat.paused and _moves_on(change):
        facts[0] = f"next {facts[0]}"
    elif _says_its_date(change, now) and facts[0].startswith("due "):
        del facts[0]
    if change.edit.reminders and (replaced := _replaced(change.todos[0], now)):
        facts.append(f"replaces the {reminders_at(replaced, now)}")
    return facts


def _says_its_date(deed: Changed, now: datetime) -> bool:
    """Whether its sentence has the whole due date. "To Friday" lacks a time that the todo has kept."""
    due = deed.todos[0].due_date
    return bool(due and deed.edit.when and _sentence(deed, now).endswith(f" to {dates.moment(due, now)}"))


def _moves_on(deed: Changed) -> bool:
    """Whether its reply should point to a repeat's next occurrence."""
    edit, is_late = deed.edit, deed.occurrence and not deed.todos[0].previous
    changes_the_rule = edit.skip_days or edit.from_now_on or edit.paused is False
    return bool(edit.status == "completed" or edit.skip or changes_the_rule or is_late)


def _replaced(todo: Updated, now: datetime) -> list[datetime]:
    """The reminders that won't come after all. One at a timed due date still does."""
    before = map(datetime.fromisoformat, todo.previous.get("reminders") or ())
    kept = (*todo.reminders, todo.due_date)
    return [each for each in before if each > now and not any(same(each, other) for other in kept)]


def undone(outcome: Undone, now: datetime) -> Message:
    said = [f"removed {named(outcome.removed)}"] if outcome.removed else []
    said += [f"put {named(outcome.restored)} back as before"] if outcome.restored else []
    facts = details(outcome.restored[0], now, in_full=True) if len(outcome.restored) == 1 else []
    return [Line(f"Undone: {joined(said)}"), *([Line(" · ".join(facts), "aside")] if facts else [])]
