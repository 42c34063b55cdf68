"""The form for a new or an existing todo, and the shortcut that makes a todo of a message."""

from dataclasses import replace
from functools import partial

import orjson
from slack_bolt.context.ack.async_ack import AsyncAck

from bot.conversation.changes import captured
from bot.conversation.replies import Changed, Created, Failed, Note, Reply
from bot.conversation.turn import Occasion
from bot.language.commands import Action, Add, Change, Edit, Exactly, Ref, When
from bot.slack import markup, views
from bot.slack.buttons import Origin
from bot.slack.desk import Desk, Visit, refusal
from bot.slack.form_entry import read_form, submitted_values
from bot.slack.home import HOME, Home
from bot.slack.sender import Place, Sender, drawn
from bot.slack.workspace import Json
from bot.todos import Todos
from bot.wording.message import Line
from bot.wording.reply import worded
from todo_mcp.models import ToolError

_FORM_CONVERSATION = "form"


class Forms:
    def __init__(self, desk: Desk, sender: Sender, home: Home) -> None:
        self._desk, self._sender, self._home = desk, sender, home

    async def on_new(self, ack: AsyncAck, body: Json) -> None:
        self.open_edit(body, None)
        await ack()

    def open_edit(self, trigger: Json, ref: Ref | None) -> None:
        self._desk.outbox.send(trigger["trigger_id"], partial(self._open, trigger, ref))

    async def _open(self, trigger: Json, ref: Ref | None) -> None:
        user = trigger["user"]
        if not (todos := await self._desk.todos_of(user["id"], user.get("team_id"), ref.channel if ref else None)):
            return
        try:
            todo = await todos.get(ref.id) if ref else None
            seen = (todo.id, todo.version, todos.channel) if todo else None
            view = views.form(todo, todos.now, orjson.dumps({"todo": seen, "home": "view" in trigger}).decode())
        except ToolError as error:
            view = views.reply_view(refusal(Failed(error)), Origin(user["id"], _FORM_CONVERSATION))
        await self._desk.web.views_open(trigger_id=trigger["trigger_id"], view=view)

    async def on_submit(self, ack: AsyncAck, body: Json, view: Json) -> None:
        metadata, user = orjson.loads(view["private_metadata"]), body["user"]["id"]
        origin = Origin(user, HOME if metadata["home"] else _FORM_CONVERSATION)
        errors: dict[str, str] = {}
        save = partial(self._save, Ref(*metadata["todo"]) if metadata["todo"] else None, submitted_values(view), errors)
        reply = await self._desk.turn(
            Visit("form", origin, f"{view['id']}:{view.get('hash')}", body["user"].get("team_id")), save
        )
        if (
            not errors
            and not isinstance(reply.outcomes[0], Created | Changed)
            and reply.outcomes != [Note("already_done")]
        ):
            errors["title"] = " ".join(part.text for part in worded(reply) if isinstance(part, Line))
            errors["title"] += " Open the form again to edit that." if _is_conflict(reply) else ""
        if errors:
            await ack(response_action="errors", errors=errors)  # the form stays open, with what they typed
            return
        await ack()
        if metadata["home"]:
            self._home.announce(user, reply)
        else:
            self._sender.post(reply, origin, Place(user))

    async def _save(self, ref: Ref | None, values: dict[str, str], errors: dict[str, str], occasion: Occasion) -> Reply:
        entry = read_form(values, occasion.reader)
        if entry.errors:
            errors |= entry.errors
            return Reply(occasion.reader.now)
        when = When(entry.due, repeat=entry.repeat)
        if not ref:
            return await self._desk.agent.press(
                occasion, Action(Add(entry.title, entry.description, entry.priority, when, entry.tags))
            )
        todos = Todos(self._desk.agent.session, occasion.team, occasion.user, occasion.reader.now, ref.channel)
        try:
            before = views.shown_values(await todos.get(ref.id), todos.now)
        except ToolError as error:
            return refusal(Failed(error))
        # What they left alone is not sent, as the form shows neither seconds nor where a repeat stands.
        when = When(
            entry.due if (values["date"], values["time"]) != (before["date"], before["time"]) else None,
            repeat=entry.repeat if (values["repeat"], values["time"]) != (before["repeat"], before["time"]) else None,
        )
        emptied = {"description": entry.description, "due_date": entry.due or entry.repeat, "repeat": entry.repeat}
        edit = Edit(
            title=entry.title, description=entry.description, priority=entry.priority, when=when, tags=entry.tags
        )
        edit = replace(edit, clear=tuple(name for name, value in emptied.items() if not value), from_form=True)
        return await self._desk.agent.press(occasion, Action(Change(Exactly((ref,), confirmed=True), edit)))

    async def on_capture(self, ack: AsyncAck, body: Json) -> None:
        channel, message = body["channel"]["id"], body["message"]
        origin = Origin(body["user"]["id"], f"/{channel}")
        files = ", ".join(file.get("title") or file.get("name", "") for file in message.get("files", []))
        text = markup.plain(message.get("text") or "").strip() or files or "Follow up on a message"

        async def capture(occasion: Occasion) -> Reply:
            link = await self._desk.directory.permalink(channel, message["ts"])
            return await self._desk.agent.press(occasion, Action(captured(Add(""), text, link)))

        reply = await self._desk.turn(
            Visit("shortcut", origin, body["trigger_id"], body["user"].get("team_id")), capture
        )
        self._sender.respond(body["response_url"], drawn(reply, origin), origin)
        await ack()


def _is_conflict(reply: Reply) -> bool:
    return isinstance(first := reply.outcomes[0], Failed) and first.error.code == "conflict"
