"""Changing and deleting. Deletes, bulk changes and finishing a parent before its steps are confirmed first."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from bot.commands import ME, Change, Delete, Edit, Exactly, Matching, Named, Ref, Reversal, Target
from bot.conversation import fields, owners, shifts, steps, team
from bot.conversation.clarifying import retargeted
from bot.conversation.questions import check_dates
from bot.conversation.references import Found, fetched, occurrence_meant, resolve
from bot.conversation.replies import Changed, Confirming, Deleted, Note, NotFound, Outcome
from bot.conversation.steps import Placed, placed
from bot.conversation.turn import Stop, Turn
from bot.language import words
from bot.todos import MANY, AlreadyDone, Fields, NotAMember
from todo_mcp.arguments import MOST_AT_ONCE
from todo_mcp.models import Refusal, Todo, ToolError, Updated


async def change(turn: Turn, command: Change) -> Outcome:
    target, edit = command.target, command.edit
    check_dates(turn, command)
    try:
        found = await resolve(turn, target)
    except Stop as stop:
        if isinstance(stop.outcome, NotFound) and (moved := await _as_a_request(turn, command)):
            return moved
        raise
    _check_size(found)
    lists = list(_by_list(found.refs))
    if edit.assignee not in (None, ME, turn.incoming.user) and lists == [None]:
        return await _hand_over(turn, found, edit)
    if edit.assignee == ME and edit.when and lists == [None]:  # "I'll do it on friday", of what is theirs already
        command = replace(command, edit=(edit := replace(edit, assignee=None)))
    assignment = await _assignment(turn, edit.assignee, lists) if edit.assignee else {}
    if not _is_confirmed(target) and (question := await _doubt(turn, found, command)):
        return question
    return await _update(turn, found, command, assignment)


async def _as_a_request(turn: Turn, command: Change) -> Outcome | None:
    """A move that names none of their todos may name something that they asked of someone else."""
    name, when = command.target, command.edit.when
    if turn.channel or not (isinstance(name, Named) and when and when.due):
        return None
    return await team.move_matching_request(turn, name, when)


async def _hand_over(turn: Turn, found: Found, edit: Edit) -> Outcome:
    todos = await fetched(turn, found)
    if not edit.title and any(owners.is_a_fragment(todo.title) and not todo.source_url for todo in todos):
        turn.refer_to(todos, None)
        return Note("rename_first")
    return await team.hand_over(turn, replace(found, todos=todos), edit)


async def _assignment(turn: Turn, assignee: str, lists: Sequence[str | None]) -> Fields:
    assignment: Fields = {}
    for channel in lists:
        if channel is None:
            raise Stop(Note("assign_needs_channel"))
        assignment = await owners.assignment(turn, assignee, channel)
    return assignment


async def _doubt(turn: Turn, found: Found, command: Change) -> Confirming | None:
    target, edit, named = command.target, command.edit, len(found.refs)
    if edit.postpone and (named > 1 or isinstance(target, Matching)):
        found = await shifts.only_dated(turn, found)
    is_so_already = found.todos and edit == Edit(status=found.todos[0].status)  # a question would decide nothing
    is_in_doubt = len(found.refs) > 1 or not (found.sure or is_so_already)
    if is_in_doubt or (found.todos and not is_so_already and _leaves_steps_open(edit, found.todos[0])):
        return replace(await _confirm(turn, found, target, edit), undated=named - len(found.refs))
    return None


def _leaves_steps_open(edit: Edit, todo: Todo) -> bool:
    return edit.status == "completed" and steps.has_open_steps(todo)


async def _update(turn: Turn, found: Found, command: Change, assignment: Fields) -> Outcome:
    target, edit = command.target, command.edit
    if edit.swap and not edit.swap[0]:
        edit = replace(edit, swap=_slip((await fetched(turn, found))[0].title, edit.swap[1]))
    arguments = fields.for_change(edit, turn.incoming.user, turn.now) | assignment
    occurrence = occurrence_meant(turn, target, found) if edit.answers_a_reminder else None
    arguments |= {"occurrence": occurrence} if occurrence else {}
    updated: list[Updated] = []
    changed: list[Placed] = []
    try:
        for channel, own in _by_list(found.refs).items():
            with suppress(AlreadyDone):  # a redelivery still has the other lists to reach
                todos = await _write(turn, own, target, arguments)
                changed += _remember(turn, todos, channel)
                updated += todos
    except (ToolError, NotAMember) as error:
        if isinstance(error, Refusal) and error.reason == "has_open_steps" and not updated:
            return await _confirm(turn, found, target, edit)
        turn.reply.outcomes += [Changed(updated, edit)] if updated else []
        raise
    if not updated:
        raise AlreadyDone
    if changed and turn.undoable:
        turn.undoable.edits.append(edit)
    turn.refer_to(updated if len(found.refs) == 1 else [], found.channel, occurrence)
    return await _with_progress(turn, Changed(updated, edit, occurrence), changed)


async def _write(turn: Turn, refs: Sequence[Ref], target: Target, arguments: Fields) -> list[Updated]:
    """`refs` are on one list."""
    todos = turn.todos(refs[0].channel)
    only_completes = arguments == {"status": "completed"}
    if len(refs) < MANY or not only_completes or not _is_confirmed(target) or turn.from_an_old_button:
        return await todos.update([_which(turn, ref, target) | arguments for ref in refs])
    turn.candidates = None  # todos in brief must not join them
    return await todos.complete_seen({ref.id: ref.version for ref in refs})


def _remember(turn: Turn, todos: Sequence[Updated], channel: str | None) -> list[Placed]:
    """Returns those that changed."""
    turn.saw(todos, channel)
    changed = [todo for todo in todos if todo.previous]
    where = placed(changed, channel)
    if changed:
        pairs = zip(where, changed, strict=True)
        turn.remember([Reversal(ref, todo.previous, todo.version - 1) for (ref, _), todo in pairs])
    return where


async def _with_progress(turn: Turn, outcome: Changed, changed: Sequence[Placed]) -> Outcome:
    with suppress(ToolError):  # the change is saved, and must be reported as such
        if outcome.edit.status and (progress := await steps.progress(turn, changed)):
            turn.reply.outcomes.append(outcome)
            return progress
    return outcome


async def delete(turn: Turn, command: Delete) -> Outcome:
    found = await resolve(turn, command.target)
    _check_size(found)
    if not _is_confirmed(command.target):
        return await _confirm(turn, found, command.target, None)
    deleted: list[Todo] = []
    try:
        for channel, own in _by_list(found.refs).items():
            with suppress(AlreadyDone):
                deleted += await turn.todos(channel).delete([_which(turn, ref, command.target) for ref in own])
                turn.remember_for_good("delete")
    except ToolError, NotAMember:
        turn.reply.outcomes += [Deleted(deleted)] if deleted else []
        raise
    if not deleted:
        raise AlreadyDone
    turn.candidates = None
    turn.refer_to([], None)
    return Deleted(deleted)


def _by_list(refs: Sequence[Ref]) -> dict[str | None, list[Ref]]:
    lists: dict[str | None, list[Ref]] = {}
    for ref in refs:
        lists.setdefault(ref.channel, []).append(ref)
    return lists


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


def _seen(todos: Sequence[Placed]) -> Exactly:
    return Exactly(tuple(ref for ref, _ in todos), confirmed=True)


async def _confirm(turn: Turn, found: Found, target: Target, edit: Edit | None) -> Confirming:
    todos = await fetched(turn, found)
    named = placed(todos, found.channel)
    takes_steps = edit is None or edit.status == "completed"
    under = await steps.under(turn, named, only_open=edit is not None) if takes_steps else []
    alone, whole = _seen(named), _seen([*named, *under])
    question = turn.question("confirm", yes=(retargeted(turn.action, whole),), no=())
    if edit is None:
        question.options["archive"] = (replace(turn.action, command=Change(whole, Edit(status="archived"))),)
    elif under:
        question.options["alone"] = (retargeted(turn.action, alone),)
    if isinstance(turn.action.command, Delete) and turn.action.command.or_mute:
        question.options["mute"] = (replace(turn.action, command=Change(alone, Edit(muted=True))),)
    turn.refer_to(todos, found.channel)
    unqualified = isinstance(target, Matching) and target.filter and "status" not in target.filter.model_fields_set
    moves = fields.for_due_date(edit) if edit else {}
    landings = [shifts.landings([todo], moves, turn.now).get(todo.id) for todo in todos[: shifts.MOST_PREVIEWED]]
    only_pending = bool(unqualified) and todos[0].status == "pending"
    return Confirming(question, todos, edit, only_pending, landings, steps=[step for _, step in under])
