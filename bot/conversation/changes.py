"""Adding, changing and deleting. Deletes and bulk changes are confirmed first."""

import textwrap
from dataclasses import replace

from bot.commands import (
    Action,
    Add,
    Change,
    Delete,
    Edit,
    Exactly,
    Matching,
    Offer,
    Ref,
    Reversal,
    Target,
    When,
)
from bot.conversation import channels, fields, shifts, team
from bot.conversation.clarifying import retargeted
from bot.conversation.questions import redated, unsettled_date
from bot.conversation.references import Found, fetched, occurrence_meant, resolve
from bot.conversation.replies import Asking, Changed, Confirming, Created, Deleted, Note, Offering, Outcome
from bot.conversation.turn import Stop, Turn, refs
from bot.language import words
from bot.todos import Fields
from todo_mcp.arguments import MOST_AT_ONCE
from todo_mcp.models import DESCRIPTION_LIMIT

_CAPTURED_TITLE = 120  # characters; the description holds the rest


def captured(add: Add, text: str, link: str) -> Add:
    """A todo made from a message."""
    first_line = next((line for line in text.splitlines() if line.strip()), "")
    title = textwrap.shorten(first_line, _CAPTURED_TITLE, placeholder="…")
    title = first_line.strip()[:_CAPTURED_TITLE] if title == "…" else title
    whole = text.strip() if len(text.strip()) <= DESCRIPTION_LIMIT else f"{text.strip()[: DESCRIPTION_LIMIT - 1]}…"
    rest = whole if text.split() != title.split() else None
    return replace(add, title=title, description=add.description or rest, source_url=link, points=False)


async def add(turn: Turn, todo: Add) -> Outcome:
    around = turn.incoming.surroundings
    if todo.points and around and (message := await around.message_pointed_at()):
        todo = captured(todo, *message)
        turn.action = replace(turn.action, command=todo)
    channel = channels.to_announce_in(turn) if todo.announces_to else turn.channel
    if not todo.title:
        turn.refer_to([], None)
        return Asking(turn.question("title"))
    _check_dates(turn, todo)
    if not todo.for_users:
        return await _create(turn, todo, channel)
    others = await team.zones_of_others(turn, todo.for_users)
    if not others:
        return await _create(turn, todo, None)
    requested = await team.delegate(turn, todo, others)
    if turn.incoming.user not in todo.for_users:
        return requested
    turn.reply.outcomes.append(requested)
    return await _create(turn, todo, None)


async def _create(turn: Turn, todo: Add, channel: str | None) -> Created:
    arguments = fields.for_new(todo, turn.now)
    if todo.announces_to:
        arguments["announces_to"] = channels.audience(turn, todo.announces_to)
    created = await turn.todos(channel).create(arguments)
    turn.remember([Reversal(refs([created], channel)[0])])
    turn.refer_to([created], channel)
    turn.saw([created], channel)
    return Created(created, channel, todo.maybe_when)


async def offer(turn: Turn, command: Offer) -> Outcome:
    turn.refer_to([], None)
    adds = tuple(
        Action(each, turn.action.personal, f"add {each.title}", channel=turn.action.channel) for each in command.adds
    )
    return Offering(turn.question("offer", yes=adds, no=()), command.adds)


async def change(turn: Turn, command: Change) -> Outcome:
    target, edit = command.target, command.edit
    _check_dates(turn, command)
    found = await resolve(turn, target)
    if edit.assignee:
        await team.check_assignment(turn, edit.assignee, found.channel)
    _check_size(found)
    named = len(found.refs)
    if edit.postpone and not _is_confirmed(target) and (named > 1 or isinstance(target, Matching)):
        found = await shifts.only_dated(turn, found)
    is_so_already = found.todos and edit == Edit(status=found.todos[0].status)  # a question would decide nothing
    if not _is_confirmed(target) and (len(found.refs) > 1 or not (found.sure or is_so_already)):
        return replace(await _confirm(turn, found, target, edit), undated=named - len(found.refs))
    return await _update(turn, found, target, edit)


async def _update(turn: Turn, found: Found, target: Target, edit: Edit) -> Changed:
    if edit.swap and not edit.swap[0]:
        edit = replace(edit, swap=_slip((await fetched(turn, found))[0].title, edit.swap[1]))
    arguments = fields.for_change(edit, turn.incoming.user, turn.now)
    occurrence = occurrence_meant(turn, target, found) if edit.answers_a_reminder else None
    arguments |= {"occurrence": occurrence} if occurrence else {}
    changes = [_which(turn, ref, target) | arguments for ref in found.refs]
    updated = await turn.todos(found.channel).update(changes)
    if changed := [todo for todo in updated if todo.previous]:
        reversals = zip(refs(changed, found.channel), changed, strict=True)
        turn.remember([Reversal(ref, todo.previous, todo.version - 1) for ref, todo in reversals])
        assert turn.undoable
        turn.undoable.edits.append(edit)
    turn.refer_to(updated, found.channel, occurrence)
    turn.saw(updated, found.channel)
    return Changed(updated, edit, occurrence)


async def delete(turn: Turn, command: Delete) -> Outcome:
    found = await resolve(turn, command.target)
    _check_size(found)
    if not _is_confirmed(command.target):
        return await _confirm(turn, found, command.target, None)
    deleted = await turn.todos(found.channel).delete([_which(turn, ref, command.target) for ref in found.refs])
    turn.remember_for_good("delete")
    turn.candidates = None
    turn.refer_to([], None)
    return Deleted(deleted)


def _check_dates(turn: Turn, command: Add | Change) -> None:
    if when := unsettled_date(command):
        accepted = {"yes": (redated(turn.action, When(when.due)),)} if when.due else {}
        raise Stop(Asking(turn.question("date", **accepted), when))


def _check_size(found: Found) -> None:
    if len(found.refs) > MOST_AT_ONCE:
        raise Stop(Note("too_many_todos"))


def _is_confirmed(target: Target) -> bool:
    return isinstance(target, Exactly) and target.confirmed


def _slip(title: str, meant: str) -> tuple[str, str]:
    """The words of the title that "*deck" corrects."""
    if not (typed := words.most_alike(title, meant)):
        raise Stop(Note("no_such_words"))
    return typed, meant


def _which(turn: Turn, ref: Ref, target: Target) -> Fields:
    which: Fields = {"id": ref.id}
    if turn.from_an_old_button and ref.created_at:
        which["expected_created_at"] = ref.created_at
    if _is_confirmed(target):
        return which | {"expected_version": ref.version}
    return which | {"expected_status": "pending"} if isinstance(target, Exactly) and target.while_pending else which


async def _confirm(turn: Turn, found: Found, target: Target, edit: Edit | None) -> Confirming:
    todos = await fetched(turn, found)
    seen = Exactly(refs(todos, found.channel), confirmed=True)
    landings = shifts.landings(todos, fields.for_due_date(edit), turn.now) if edit else {}
    question = turn.question("confirm", yes=(retargeted(turn.action, seen),), no=())
    if edit is None:
        question.options["archive"] = (replace(turn.action, command=Change(seen, Edit(status="archived"))),)
    if isinstance(turn.action.command, Delete) and turn.action.command.or_mute:
        question.options["mute"] = (replace(turn.action, command=Change(seen, Edit(muted=True))),)
    turn.refer_to(todos, found.channel)
    unqualified = isinstance(target, Matching) and target.filter and "status" not in target.filter.model_fields_set
    return Confirming(question, todos, edit, bool(unqualified) and todos[0].status == "pending", landings)
