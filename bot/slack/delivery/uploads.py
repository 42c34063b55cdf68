"""Sends an export as a file. It goes by direct message, wherever it was asked for."""

import asyncio
from functools import partial

from slack_sdk.errors import SlackRequestError

from bot.conversation.replies import Exported, Reply
from bot.export import exported
from bot.slack.delivery.failures import SLACK_TROUBLE, Fault, patiently
from bot.slack.delivery.poster import Poster
from bot.slack.turns import Interaction, TurnRunner
from bot.slack.views import blocks
from bot.slack.views.buttons import Origin
from bot.wording.message import Line, Message


def send_files(runner: TurnRunner, interaction: Interaction, reply: Reply, seconds: float) -> None:
    for outcome in reply.outcomes:
        if isinstance(outcome, Exported):
            runner.outbox.send(
                ("files", interaction.origin.user), partial(_upload, runner, interaction.origin, outcome)
            )


async def _upload(runner: TurnRunner, origin: Origin, export: Exported) -> None:
    web, content = runner.web, await asyncio.to_thread(exported, export.todos, export.format)
    try:
        dm = (await patiently(lambda: web.conversations_open(users=origin.user)))["channel"]["id"]
        upload = partial(web.files_upload_v2, channel=dm, file=content, filename=f"todos.{export.format}")
        await patiently(upload, after=[Fault.PASSING])
    except (*SLACK_TROUBLE, SlackRequestError):
        apology: Message = [Line("Slack would not take the export's file. Please try again.")]
        await Poster(web, runner.outbox).post(blocks.body(apology, origin) | {"channel": origin.user}, apology)
