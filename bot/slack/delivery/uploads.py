"""Sends an export as a file. It goes by direct message, wherever it was asked for."""

from functools import partial

from slack_sdk.errors import SlackRequestError
from slack_sdk.web.async_client import AsyncWebClient

from bot.conversation.replies import Exported, Reply
from bot.export import exported
from bot.slack.delivery.outbox import SLACK_TROUBLE, patiently
from bot.slack.turns import Interaction, TurnRunner


def send_files(runner: TurnRunner, interaction: Interaction, reply: Reply, seconds: float) -> None:
    for outcome in reply.outcomes:
        if isinstance(outcome, Exported):
            runner.outbox.send(
                ("files", interaction.origin.user), partial(_upload, runner.web, interaction.origin.user, outcome)
            )


async def _upload(web: AsyncWebClient, user: str, export: Exported) -> None:
    content = exported(export.todos, export.format)
    try:
        dm = (await patiently(lambda: web.conversations_open(users=user)))["channel"]["id"]
        await patiently(lambda: web.files_upload_v2(channel=dm, file=content, filename=f"todos.{export.format}"))
    except (*SLACK_TROUBLE, SlackRequestError):
        await web.chat_postMessage(channel=user, text="Slack would not take the export's file. Please try again.")
