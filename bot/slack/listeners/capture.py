"""The shortcut that makes a todo of a message."""

from slack_bolt.context.ack.async_ack import AsyncAck

from bot.commands import Action, Add
from bot.conversation.changes import captured
from bot.conversation.replies import Reply
from bot.conversation.turn import Incoming
from bot.slack.delivery.sender import Sender, drawn
from bot.slack.turns import Interaction, TurnRunner
from bot.slack.views import reading
from bot.slack.views.buttons import Origin
from bot.slack.workspace import Json


class Capture:
    def __init__(self, runner: TurnRunner, sender: Sender) -> None:
        self._runner, self._sender = runner, sender

    async def on_shortcut(self, ack: AsyncAck, body: Json) -> None:
        channel, message = body["channel"]["id"], body["message"]
        origin = Origin(body["user"]["id"], f"/{channel}")
        text = reading.content(message) or "Follow up on a message"

        async def capture(incoming: Incoming) -> Reply:
            link = await self._runner.directory.permalink(channel, message["ts"])
            return await self._runner.agent.press(incoming, Action(captured(Add(""), text, link)))

        interaction = Interaction("shortcut", origin, body["trigger_id"], body["user"].get("team_id"))
        reply = await self._runner.turn(interaction, capture)
        self._sender.respond(body["response_url"], drawn(reply, origin), origin)
        await ack()
