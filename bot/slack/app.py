"""The Bolt app: which listener gets what."""

import logging
import os
import re
from functools import partial

from slack_bolt.async_app import AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_bolt.authorization.async_authorize import AsyncAuthorize

from bot.slack import blocks, home_view, views
from bot.slack.capture import Capture
from bot.slack.clicks import Clicks
from bot.slack.desk import Desk
from bot.slack.forms import Forms
from bot.slack.home import Home
from bot.slack.messages import Messages
from bot.slack.sender import Sender
from bot.slack.uploads import send_files
from bot.slack.workspace import Json, Workspace

log = logging.getLogger(__name__)


def build_app(desk: Desk, home: Home) -> AsyncApp:
    sender = Sender(desk)
    messages, forms = Messages(desk, sender), Forms(desk, sender, home)
    clicks = Clicks(desk, sender, home, forms)
    desk.observers += [home.after_turn, partial(send_files, desk)]
    app = _bare_app(desk)

    async def on_user_change(event: Json) -> None:
        desk.directory.learn(event["user"])

    async def on_error(error: Exception) -> None:
        log.error("listener failed", exc_info=error)

    app.event(re.compile("^(message|app_mention)$"))(messages.on_message)
    app.command(re.compile(".*"))(messages.on_command)  # whatever the manifest calls it
    app.block_action(re.compile(f"^{blocks.PRESS}"))(clicks.on_press)
    app.block_action(home_view.ROW_MENU)(clicks.on_row_menu)
    app.block_action(home_view.QUICK_ADD)(home.on_quick_add)
    app.block_action(re.compile(f"^({home_view.GO_TO}|{home_view.TAG_FILTER})"))(home.on_navigate)
    app.block_action(home_view.NEW)(forms.on_new)
    app.global_shortcut("new_todo")(forms.on_new)
    app.message_shortcut("capture")(Capture(desk, sender).on_shortcut)
    app.view_submission(views.FORM)(forms.on_submit)
    app.event("app_home_opened")(home.on_opened)
    app.event("user_change")(on_user_change)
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


def _bare_app(desk: Desk) -> AsyncApp:
    for name in ("SLACK_BOT_TOKEN", "SLACK_CLIENT_ID"):
        os.environ.pop(name, None)  # Bolt would take these for another way to sign in
    logger = logging.getLogger("slack_bolt")
    logger.setLevel(logging.WARNING)
    return AsyncApp(
        logger=logger,
        name="todo",
        authorize=_Installed(desk.workspace, desk.web.token),
        process_before_response=True,  # acknowledge after the change is committed
        # These serve HTTP endpoints and assistants; the listener for messages drops our own.
        request_verification_enabled=False,
        ssl_check_enabled=False,
        url_verification_enabled=False,
        attaching_function_token_enabled=False,
        attaching_conversation_kwargs_enabled=False,
        ignoring_self_events_enabled=False,
    )
