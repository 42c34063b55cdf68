"""Buttons, wherever they are shown."""

from functools import partial

from slack_bolt.context.ack.async_ack import AsyncAck

from bot.commands import Action
from bot.commands.controls import Control
from bot.conversation.replies import Failed, Note, Reply
from bot.conversation.turn import Incoming
from bot.slack.delivery.sender import Place, Sender, drawn
from bot.slack.listeners.forms import Forms
from bot.slack.listeners.home import HOME, Home
from bot.slack.turns import Interaction, TurnRunner, refusal
from bot.slack.views import blocks
from bot.slack.views.buttons import Origin, Press, decode, decode_option, encode_option
from bot.slack.views.todo_form import reply_view
from bot.slack.workspace import Json
from bot.wording.message import Button


class Clicks:
    def __init__(self, runner: TurnRunner, sender: Sender, home: Home, forms: Forms) -> None:
        self._runner, self._sender, self._home, self._forms = runner, sender, home, forms

    async def on_press(self, ack: AsyncAck, body: Json, action: Json) -> None:
        await self._runner.in_time(self._pressed(body, action))
        await ack()

    async def _pressed(self, body: Json, action: Json) -> None:
        press = decode(action["value"])
        conversation = press.origin.conversation or _place(body).conversation
        origin = Origin(body["user"]["id"], conversation, press.origin.channel)
        if not _may_press(press, body):
            self._show(refusal(Note("not_your_button")), origin, body, spends=None)
        elif reply := await self._act(press.button, origin, body):
            spends = None if _was_refused(reply) else press.button.token or action["value"]
            self._show(reply, origin, body, spends)

    async def on_row_menu(self, ack: AsyncAck, body: Json, action: Json) -> None:
        control, origin = decode_option(action["selected_option"]["value"]), Origin(body["user"]["id"], HOME)
        if (reply := await self._act(Button("", control), origin, body)) and reply.asked:
            self._home.open_window(body, reply)  # the top of Home may be scrolled out of sight
        elif reply:
            self._home.announce(origin.user, reply)
        await ack()

    async def _act(self, button: Button, origin: Origin, click: Json) -> Reply | None:
        """None if it opens a form, which then does the work."""
        does = button.action
        if isinstance(does, Control) and does.verb == "edit":
            self._forms.open_edit(click, does.ref)
            return None

        async def act(incoming: Incoming) -> Reply:
            action = Action(does.command(incoming.local.now.date())) if isinstance(does, Control) else does
            return await self._runner.agent.press(incoming, action, button.token, button.option)

        team, channel = click["user"].get("team_id"), click["container"].get("channel_id")
        return await self._runner.turn(
            Interaction("button", origin, _request(button, click), team, seen_in=channel), act
        )

    def _show(self, reply: Reply, origin: Origin, click: Json, spends: str | None) -> None:
        """`spends` is in the values of the buttons that this click uses up."""
        container = click["container"]
        if view := click.get("view"):
            self._home.announce(origin.user, reply, None if view["type"] == "modal" else click)
            if view["type"] == "modal":
                shown = reply_view(reply, origin)
                self._runner.outbox.send(
                    view["id"], lambda: self._runner.web.views_update(view_id=view["id"], view=shown)
                )
            return
        place = _place(click)
        respond = partial(self._sender.respond, click["response_url"], lane=place.channel)
        if container.get("is_ephemeral") or _is_barred(reply):
            settles = bool(spends and (reply.answered or decode(click["actions"][0]["value"]).button.token))
            respond(drawn(reply, origin), replace=settles, thread=None if settles else _thread_around(click))
            return
        self._sender.post(reply, origin, place)
        if spends and (message := click.get("message")):
            kept = blocks.without_buttons(message["blocks"], spends)
            text = {"text": message["text"]} if message.get("text") else {}
            respond(text | {"blocks": kept, "parse": "none"}, replace=True)


def _place(click: Json) -> Place:
    """In a channel, the answer to a button on a reminder starts that reminder's thread."""
    container = click["container"]
    channel, thread = container["channel_id"], container.get("thread_ts") or click.get("message", {}).get("thread_ts")
    return Place.of_reply_to(channel, container.get("message_ts", ""), thread)


def _thread_around(click: Json) -> str | None:
    """None for a thread's first message, which is read in the channel."""
    thread = _place(click).thread
    return None if thread == click["container"].get("message_ts") else thread


def _request(button: Button, click: Json) -> str:
    """The same for a second click on a button, which therefore changes nothing."""
    if isinstance(button.action, Control):
        return f"{click['container'].get('message_ts', HOME)}:{encode_option(button.action)}"
    return f"{button.token}:{button.option}" if button.token else str(click["trigger_id"])


def _may_press(press: Press, click: Json) -> bool:
    """A channel's todo that is shown elsewhere is the asker's alone. Each call on it checks their membership."""
    if press.button.shared and press.origin.channel and "channel" in click:
        return bool(click["channel"]["id"] == press.origin.channel)
    return bool(click["user"]["id"] == press.origin.user)


def _is_barred(reply: Reply) -> bool:
    return reply.refused or reply.outcomes[0] == Note("not_a_member")


def _was_refused(reply: Reply) -> bool:
    first = reply.outcomes[0]
    unsaved = isinstance(first, Failed) and first.error.is_outage
    return unsaved or _is_barred(reply) or first == Note("already_answered")
