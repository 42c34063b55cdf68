"""Buttons, wherever they are shown."""

from dataclasses import replace
from functools import partial

from slack_bolt.context.ack.async_ack import AsyncAck

from bot.conversation.replies import Failed, Note, Reply
from bot.slack import blocks
from bot.slack.buttons import Origin, Press, decode
from bot.slack.desk import Desk, Visit, refusal
from bot.slack.forms import Forms
from bot.slack.home import Home
from bot.slack.home_view import chosen_from_menu
from bot.slack.replying import Place, Replies, drawn
from bot.slack.views import reply_view
from bot.slack.workspace import Json


class Clicks:
    def __init__(self, desk: Desk, replies: Replies, home: Home, forms: Forms) -> None:
        self._desk, self._replies, self._home, self._forms = desk, replies, home, forms

    async def on_press(self, ack: AsyncAck, body: Json, action: Json) -> None:
        press, user = decode(action["value"]), body["user"]["id"]
        button, origin = press.button, replace(press.origin, user=user)
        if not _may_press(press, body):
            self._show(refusal(Note("not_your_button")), origin, body, spends=None)
        elif button.edits:
            self._forms.open_edit(body, button.edits)
        else:
            # A button with a token works once; any other is a new request each time.
            request = (
                f"{button.token}:{button.option}" if button.token else f"{action['action_ts']}:{body['trigger_id']}"
            )
            visit = Visit("button", origin, request, body["user"].get("team_id"))
            act = partial(self._desk.agent.press, action=button.action, token=button.token, option=button.option)
            reply = await self._desk.turn(visit, act)
            self._show(reply, origin, body, spends=None if _was_refused(reply) else button.token or action["value"])
        await ack()

    async def on_row_menu(self, ack: AsyncAck, body: Json, action: Json) -> None:
        verb, target = chosen_from_menu(action["selected_option"]["value"])
        ref, user = target.refs[0], body["user"]["id"]
        if ref.channel and not await self._desk.directory.is_member(user, ref.channel):
            self._home.announce(user, refusal(Note("not_a_member")))
        elif verb == "edit":
            self._forms.open_edit(body, ref)
        else:
            await self._home.act_on_row(body, action, verb, target)
        await ack()

    def _show(self, reply: Reply, origin: Origin, click: Json, spends: str | None) -> None:
        """`spends` is in the values of the buttons that this click uses up."""
        container = click["container"]
        if view := click.get("view"):
            self._home.announce(origin.user, reply)
            if view["type"] == "modal":
                shown = reply_view(reply, origin)
                self._desk.outbox.send(view["id"], lambda: self._desk.web.views_update(view_id=view["id"], view=shown))
            return
        place = Place(container["channel_id"], container.get("thread_ts") or click.get("message", {}).get("thread_ts"))
        respond = partial(self._replies.respond, click["response_url"], lane=place.channel)
        if container.get("is_ephemeral") or reply.intents == ["refused"]:
            settles = bool(spends and (reply.answered or decode(click["actions"][0]["value"]).button.token))
            respond(drawn(reply, origin), replace=settles)
            return
        self._replies.post(reply, origin, place)
        if spends and (message := click.get("message")):
            kept = blocks.without_buttons(message["blocks"], spends)
            respond({"text": message.get("text", ""), "blocks": kept, "parse": "none"}, replace=True)


def _may_press(press: Press, click: Json) -> bool:
    if press.button.shared and "channel" in click:
        return bool(click["channel"]["id"] == press.origin.channel)
    return bool(click["user"]["id"] == press.origin.user)


def _was_refused(reply: Reply) -> bool:
    first = reply.outcomes[0]
    unsaved = isinstance(first, Failed) and first.error.code in ("unavailable", "unconfirmed")
    return unsaved or reply.intents == ["refused"] or first == Note("already_answered")
