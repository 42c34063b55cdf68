"""Sends an export as a file. It goes by direct message, wherever it was asked for."""

from functools import partial

from slack_sdk.errors import SlackRequestError
from slack_sdk.web.async_client import AsyncWebClient

from bot.conversation.replies import Exported, Reply
from bot.export import exported
from bot.slack.desk import Desk, Visit
from bot.slack.outbox import SLACK_TROUBLE, patiently


def send_files(desk: Desk, visit: Visit, reply: Reply, seconds: float) -> None:
    for outcome in reply.outcomes:
        if isinstance(outcome, Exported):
            desk.outbox.send(("files", visit.origin.user), partial(_upload, desk.web, visit.origin.user, outcome))


async def _upload(web: AsyncWebClient, user: str, export: Exported) -> None:
    content = exported(export.todos, export.format)
    try:
        dm = (await patiently(lambda: web.conversations_open(users=user)))["channel"]["id"]
        await patiently(lambda: web.files_upload_v2(channel=dm, file=content, filename=f"todos.{export.format}"))
    except (*SLACK_TROUBLE, SlackRequestError):
        await web.chat_postMessage(channel=user, text="Slack would not take the export's file. Please try again.")
