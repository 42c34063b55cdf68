"""The shortcut that makes a todo of a message."""

from slack_bolt.context.ack.async_ack import AsyncAck

from bot.commands import Action, Add
from bot.conversation.changes import captured
from bot.conversation.replies import Reply
from bot.conversation.turn import Occasion
from bot.slack import markup
from bot.slack.buttons import Origin
from bot.slack.desk import Desk, Visit
from bot.slack.sender import Sender, drawn
from bot.slack.workspace import Json


class Capture:
    def __init__(self, desk: Desk, sender: Sender) -> None:
        self._desk, self._sender = desk, sender

    async def on_shortcut(self, ack: AsyncAck, body: Json) -> None:
        channel, message = body["channel"]["id"], body["message"]
        origin = Origin(body["user"]["id"], f"/{channel}")
        files = ", ".join(file.get("title") or file.get("name", "") for file in message.get("files", []))
        text = markup.plain(message.get("text") or "").strip() or files or "Follow up on a message"

        async def capture(occasion: Occasion) -> Reply:
            link = await self._desk.directory.permalink(channel, message["ts"])
            return await self._desk.agent.press(occasion, Action(captured(Add(""), text, link)))

        visit = Visit("shortcut", origin, body["trigger_id"], body["user"].get("team_id"))
        reply = await self._desk.turn(visit, capture)
        self._sender.respond(body["response_url"], drawn(reply, origin), origin)
        await ack()
