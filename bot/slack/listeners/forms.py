"""The form for a new or an existing todo."""

from dataclasses import replace
from functools import partial

import orjson
from slack_bolt.context.ack.async_ack import AsyncAck

from bot.commands import Action, AddSteps, Change, Exactly, Ref
from bot.conversation.replies import Changed, Failed, Note, NotInChannel, Reply
from bot.conversation.turn import Incoming
from bot.slack.delivery.sender import Place, Sender
from bot.slack.listeners.home import HOME, Home
from bot.slack.turns import Interaction, TurnRunner, refusal
from bot.slack.views import todo_form
from bot.slack.views.buttons import Origin
from bot.slack.views.form_entry import Entry, read_form, submitted_values
from bot.slack.workspace import Json
from bot.todos import NotAMember, Todos
from bot.wording.message import Line
from bot.wording.reply import worded
from todo_mcp.models import Todo, ToolError

_FORM_CONVERSATION = "form"
_NOTES_ON = {
    "reminders": ("in_the_past", "no_due_date", "no_due_time", "finished_never_reminds", "too_many_reminders"),
    "list": ("not_in_channel", "bot_not_in_channel", "not_a_member"),
    "steps": ("steps_need_channel", "steps_one_level"),
    "assignee": ("cannot_assign",),
}


class Forms:
    def __init__(self, runner: TurnRunner, sender: Sender, home: Home) -> None:
        self._runner, self._sender, self._home = runner, sender, home

    async def on_new(self, ack: AsyncAck, body: Json) -> None:
        self.open_edit(body, None)
        await ack()

    def open_edit(self, trigger: Json, ref: Ref | None) -> None:
        self._runner.outbox.send(trigger["trigger_id"], partial(self._open, trigger, ref))

    async def _open(self, trigger: Json, ref: Ref | None) -> None:
        view = await self._form(trigger, ref)
        if isinstance(view, Reply):
            view = todo_form.reply_view(view, Origin(trigger["user"]["id"], _FORM_CONVERSATION))
        await self._runner.web.views_open(trigger_id=trigger["trigger_id"], view=view)

    async def _form(self, trigger: Json, ref: Ref | None) -> Json | Reply:
        user, clicked_in = trigger["user"], trigger.get("container", {}).get("channel_id")
        todos = await self._runner.todos_of(user["id"], user.get("team_id"), ref.channel if ref else None, clicked_in)
        if not todos:
            return refusal(Note("outsider"))
        todo = await _fetched(todos, ref) if ref else None
        if isinstance(todo, Reply):
            return todo
        seen = (todo.id, todo.version, todos.channel) if todo else None
        # The reminders are noted, as one may pass while the form is open.
        reminders = todo_form.shown_reminders(todo, todos.now) if todo else ""
        metadata = {"todo": seen, "home": "view" in trigger, "reminders": reminders}
        return todo_form.form(todo, todos.channel, todos.now, orjson.dumps(metadata).decode())

    async def on_submit(self, ack: AsyncAck, body: Json, view: Json) -> None:
        metadata, user = orjson.loads(view["private_metadata"]), body["user"]["id"]
        origin = Origin(user, HOME if metadata["home"] else _FORM_CONVERSATION)
        interaction = Interaction("form", origin, f"{view['id']}:{view.get('hash')}", body["user"].get("team_id"))
        errors: dict[str, str] = {}
        save = partial(self._save, metadata, submitted_values(view), errors)
        reply = await self._runner.turn(interaction, save)
        if errors := errors or _why_unsaved(reply, {block["block_id"] for block in view["blocks"]}):
            await ack(response_action="errors", errors=errors)  # the form stays open, with what they typed
            return
        await ack()
        if metadata["home"]:
            self._home.announce(user, reply)
        else:
            self._sender.post(reply, origin, Place(user))

    async def _save(self, metadata: Json, values: dict[str, str], errors: dict[str, str], incoming: Incoming) -> Reply:
        ref = Ref(*metadata["todo"]) if metadata["todo"] else None
        before, rule, now = None, None, incoming.local.now
        if ref:
            session = self._runner.agent.session
            todos = Todos(session, incoming.team, incoming.user, now, ref.channel, is_member=incoming.is_member)
            if isinstance(todo := await _fetched(todos, ref), Reply):
                return todo
            before = todo_form.shown_values(todo, now) | {"reminders": metadata.get("reminders", "")}
            rule = todo.repeat
        entry = read_form(values, incoming.local, before, rule)
        if entry.errors:
            errors |= entry.errors
            return Reply(now)
        if ref:
            return await self._change(ref, entry, incoming)
        agent = self._runner.agent
        reply = await agent.press(incoming, Action(entry.add()).on_list(values["list"] or None))
        if reply.asked:  # it is answered on the form, so what they type next in Home must not count
            agent.contexts.open(incoming.conversation, now).open_question = None
        return reply

    async def _change(self, ref: Ref, entry: Entry, incoming: Incoming) -> Reply:
        press, reply = self._runner.agent.press, Reply(incoming.local.now)
        if entry.touched != {"steps"}:
            reply = await press(incoming, Action(Change(Exactly((ref,), confirmed=True), entry.edit())))
            if not entry.steps or not _is_saved(reply):
                return reply
        steps = AddSteps(Exactly((replace(ref, version=None),)), entry.steps)
        added = await press(replace(incoming, request_key=f"{incoming.request_key}:steps"), Action(steps))
        if not reply.wrote:
            return added
        # One Undo could not take back both.
        return replace(reply, outcomes=reply.outcomes + added.outcomes, undo=None)


async def _fetched(todos: Todos, ref: Ref) -> Todo | Reply:
    """The todo, or why they can't have it."""
    try:
        return await todos.get(ref.id)
    except NotAMember:
        return refusal(Note("not_a_member"))
    except ToolError as error:
        return refusal(Failed(error))


def _is_saved(reply: Reply) -> bool:
    return reply.wrote or isinstance(reply.outcomes[0], Changed) or reply.outcomes[0] == Note("already_done")


def _why_unsaved(reply: Reply, fields: set[str]) -> dict[str, str]:
    """A form has no place for a message but on a field."""
    if _is_saved(reply):
        return {}
    first = reply.outcomes[0]
    said = " ".join(part.text for part in worded(reply) if isinstance(part, Line))
    if isinstance(first, Note):
        return {next((name for name in fields if first.kind in _NOTES_ON.get(name, ())), "title"): said}
    if isinstance(first, NotInChannel):
        return {"assignee": "They aren't in that channel, so they could not see it."}
    code = first.error.code if isinstance(first, Failed) else None
    if code == "conflict":
        return {"title": f"{said} Open the form again to edit that."}
    # The form checks every other field itself, but only the server lays a repeat on the calendar.
    return {"repeat" if code == "validation_error" else "title": said}
