"""Which message events are a person speaking, and which of those are edits."""

from dataclasses import dataclass

from bot.slack.workspace import Json

_SPOKEN = (None, "thread_broadcast", "file_share", "me_message")
_SLACK_ITSELF = ("USLACKBOT", "USLACK")


@dataclass(frozen=True, slots=True)
class Said:
    message: Json  # as it reads now, with its channel
    ts: str  # of the message, or of this edit to it
    text_before: str | None = None  # if it is an edit

    @property
    def message_key(self) -> str:
        return f"{self.message['channel']}:{self.message['ts']}"

    @property
    def event_key(self) -> str:
        """The same when Slack delivers it again, and new for each edit."""
        return self.message_key if self.text_before is None else f"{self.message_key}@{self.ts}"


def said_in(event: Json, bot_user: str) -> Said | None:
    if event.get("subtype") == "message_changed":
        said = _edit(event)
    else:
        # An edit also fires `app_mention` again, without the old text.
        said = None if "edited" in event else Said(event, event["ts"])
    if not said or said.message.get("subtype") not in _SPOKEN:
        return None
    return None if said.message.get("user") in (None, bot_user, *_SLACK_ITSELF) else said


def _edit(event: Json) -> Said | None:
    """Unfurls and thread replies change a message too, but not its text."""
    message, before = event.get("message") or {}, event.get("previous_message")
    if not before or "edited" not in message or message.get("text") == before.get("text"):
        return None
    message = message | {"channel": event["channel"]}
    if message.get("thread_ts") == message["ts"]:
        del message["thread_ts"]  # it has gained replies, but was not said in a thread
    return Said(message, event["ts"], before.get("text") or "")
