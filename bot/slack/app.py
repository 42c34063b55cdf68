"""The Bolt app: which listener gets what."""

import logging
import os
import re
from functools import partial

from slack_bolt.async_app import AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_bolt.authorization.async_authorize import AsyncAuthorize

from bot.slack.delivery.sender import Sender
from bot.slack.delivery.uploads import send_files
from bot.slack.listeners.capture import Capture
from bot.slack.listeners.clicks import Clicks
from bot.slack.listeners.forms import Forms
from bot.slack.listeners.home import Home
from bot.slack.listeners.messages import Messages
from bot.slack.turns import TurnRunner
from bot.slack.views import blocks, home_sections, home_tab, todo_form
from bot.slack.workspace import Json, Workspace

log = logging.getLogger(__name__)


def build_app(runner: TurnRunner, home: Home) -> AsyncApp:
    sender = Sender(runner)
    messages, forms = Messages(runner, sender), Forms(runner, sender, home)
    clicks, capture = Clicks(runner, sender, home, forms), Capture(runner, sender)
    runner.observers += [home.after_turn, partial(send_files, runner)]
    app = _bare_app(runner)

    async def on_user_change(event: Json) -> None:
        runner.directory.learn(event["user"])

    async def on_membership(event: Json) -> None:
        runner.directory.channels.follow(event)

    async def on_channel_change(event: Json) -> None:
        runner.directory.channels.forget(event["channel"])

    async def on_new_channel_id(event: Json) -> None:
        """Sharing a private channel gives it another id. If the move fails, Slack sends the event again."""
        runner.directory.channels.forget(event["old_channel_id"])
        await runner.own_todos().move_list(event["old_channel_id"], event["new_channel_id"])

    async def on_error(error: Exception) -> None:
        log.error("listener failed", exc_info=error)

    app.event(re.compile("^(message|app_mention)$"))(messages.on_message)
    app.command(re.compile(".*"))(messages.on_command)  # whatever the manifest calls it
    app.block_action(re.compile(f"^{blocks.PRESS}"))(clicks.on_press)
    app.block_action(home_sections.ROW_MENU)(clicks.on_row_menu)
    app.block_action(home_tab.QUICK_ADD)(home.on_quick_add)
    app.block_action(re.compile(f"^({home_sections.GO_TO}|{home_tab.TAG_FILTER})"))(home.on_navigate)
    app.block_action(home_tab.NEW)(forms.on_new)
    app.global_shortcut("new_todo")(forms.on_new)
    app.message_shortcut("capture")(capture.on_shortcut)
    app.event("reaction_added")(capture.on_reaction)
    app.view_submission(todo_form.FORM)(forms.on_submit)
    app.event("app_home_opened")(home.on_opened)
    app.event("user_change")(on_user_change)
    app.event(re.compile("^(member_joined_channel|member_left_channel)$"))(on_membership)
    app.event(re.compile("^(channel_left|channel_archive|channel_deleted|group_left|group_archive|group_deleted)$"))(
        on_channel_change
    )
    app.event("channel_id_changed")(on_new_channel_id)
    app.error(on_error)
    return app


class _Installed(AsyncAuthorize):
    """Bolt's own way asks Slack on the first events, and so reorders them."""

    def __init__(self, us: Workspace, token: str | None) -> None:
        self._result = AuthorizeResult(
            enterprise_id=us.enterprise, team_id=us.team, bot_user_id=us.bot_user, bot_token=token
        )

    async def __call__(self, **_: object) -> AuthorizeResult:
        return self._result


def _bare_app(runner: TurnRunner) -> AsyncApp:
    for name in ("SLACK_BOT_TOKEN", "SLACK_CLIENT_ID"):
        os.environ.pop(name, None)  # Bolt would take these for another way to sign in
    logger = logging.getLogger("slack_bolt")
    logger.setLevel(logging.WARNING)
    return AsyncApp(
        logger=logger,
        name="todo",
        authorize=_Installed(runner.workspace, runner.web.token),
        process_before_response=True,  # acknowledge after the change is committed
        # These serve HTTP endpoints and assistants; the listener for messages drops our own.
        request_verification_enabled=False,
        ssl_check_enabled=False,
        url_verification_enabled=False,
        attaching_function_token_enabled=False,
        attaching_conversation_kwargs_enabled=False,
        ignoring_self_events_enabled=False,
    )
