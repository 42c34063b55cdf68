"""The shortcut and the reaction that make a todo of a message."""

from functools import partial

from slack_bolt.context.ack.async_ack import AsyncAck
from slack_sdk.errors import SlackApiError

from bot.commands import Action, Add
from bot.conversation.pointing import captured
from bot.conversation.replies import Failed, Note, Reply
from bot.conversation.turn import Incoming
from bot.slack.delivery.sender import Place, Sender, drawn
from bot.slack.turns import Interaction, TurnRunner, refusal
from bot.slack.views import reading
from bot.slack.views.buttons import Origin
from bot.slack.workspace import Json, error_code
from bot.todos import Todos
from todo_mcp.arguments import Filter
from todo_mcp.models import ToolError

REACTION = "inbox_tray"
_REACTIONS = "reactions"  # a conversation of their own, so that "it" in the direct message keeps its meaning
_GONE = ("message_not_found", "channel_not_found", "not_in_channel", "missing_scope")


class Capture:
    def __init__(self, runner: TurnRunner, sender: Sender) -> None:
        self._runner, self._sender = runner, sender

    async def on_shortcut(self, ack: AsyncAck, body: Json) -> None:
        channel, message = body["channel"]["id"], body["message"]
        origin = Origin(body["user"]["id"], f"/{channel}")
        interaction = Interaction("shortcut", origin, body["trigger_id"], body["user"].get("team_id"))
        capture = partial(self._add, channel, message)
        reply = await self._runner.turn(interaction, capture)
        self._sender.respond(body["response_url"], drawn(reply, origin), origin)
        await ack()

    async def on_reaction(self, event: Json) -> None:
        """If Slack fails, this raises, and Slack sends the event again."""
        item, user = event["item"], event["user"]
        if event["reaction"] != REACTION or item["type"] != "message":
            return
        if (await self._runner.directory.identify(user)).is_bot:
            return
        origin, request = Origin(user, _REACTIONS), f"reaction:{item['channel']}:{item['ts']}@{event.get('event_ts')}"
        capture = partial(self._add_once, item["channel"], item["ts"])
        reply = await self._runner.turn(Interaction("reaction", origin, request), capture)
        if reply.outcomes and reply.outcomes[0] not in (Note("outsider"), Note("already_done")):
            self._sender.post(reply, origin, Place(user))

    async def _add_once(self, channel: str, ts: str, incoming: Incoming) -> Reply:
        # Slack tells us of no direct messages but our own.
        if not Place(channel).is_dm and not await self._runner.directory.channels.includes(incoming.user, channel):
            return Reply(incoming.local.now)
        try:
            if await self._is_on_their_list(channel, ts, incoming):
                return Reply(incoming.local.now)
            message = (await self._runner.web.reactions_get(channel=channel, timestamp=ts))["message"]
        except ToolError as error:
            return refusal(Failed(error))
        except SlackApiError as error:
            if error_code(error) in _GONE:
                return Reply(incoming.local.now)
            raise
        return await self._add(channel, message, incoming)

    async def _is_on_their_list(self, channel: str, ts: str, incoming: Incoming) -> bool:
        """By its link, which outlasts a restart, a new title and the request key."""
        todos = Todos(self._runner.agent.session, incoming.team, incoming.user, incoming.local.now)
        path = f"/{channel}/p{ts.replace('.', '')}"
        return bool((await todos.page(Filter(status="all", source_url=path))).total)

    async def _add(self, channel: str, message: Json, incoming: Incoming) -> Reply:
        text = reading.content(message) or "Follow up on a message"
        link = await self._runner.directory.permalink(channel, message["ts"])
        return await self._runner.agent.press(incoming, Action(captured(Add(""), text, link)))
