"""Someone in the loopback Slack, doing what people do there."""

import html
import re

from tests.block_kit import visible, walk
from tests.loopback import BOT, TEAM

_SELECTED = {
    "datepicker": "date",
    "timepicker": "time",
    "static_select": "option",
    "users_select": "user",
    "conversations_select": "conversation",
}


def as_typed(text):
    """Slack escapes what is typed, and marks up mentions and links."""
    text = re.sub(r"&lt;([@#][A-Z0-9]+)&gt;", r"<\1>", html.escape(text, quote=False))
    return re.sub(r"https?://\S+", lambda link: f"<{link[0]}>", text)


class Person:
    def __init__(self, slack, **profile):
        self.slack, self.id = slack, f"U{slack.serial():05}"
        self.dm = f"D{self.id}"
        self.profile = {"id": self.id, "team_id": TEAM, "tz": "America/New_York", "locale": "en-US"} | profile
        slack.users[self.id] = self.profile

    def __str__(self):
        return f"<@{self.id}>"

    @property
    def inbox(self):
        return self.slack.shown[self.dm]

    def message(self, text, channel=None, at=None, **more):
        channel, ts = channel or self.dm, self.slack.ts(at)
        event = {"type": "message", "user": self.id, "channel": channel, "text": as_typed(text), "ts": ts} | more
        return event | {"channel_type": "im" if channel[0] == "D" else "channel"}

    @staticmethod
    def envelope(event):
        return "events_api", {"type": "event_callback", "team_id": TEAM, "event": event}

    async def _causes(self, place, *envelopes):
        seen = len(self.slack.shown[place])
        for envelope in envelopes:
            await self.slack.deliver(*envelope)
        return await self.slack.next_in(place, seen)

    async def says(self, text, channel=None, **more):
        return await self._causes(channel or self.dm, self.envelope(self.message(text, channel, **more)))

    def file(self, name, content, **more):
        self.slack.shared[id := f"F{self.slack.serial()}"] = content
        size = len(content) if isinstance(content, bytes) else 1
        return {"id": id, "name": name, "size": size, "url_private": f"{self.slack.url}/files/{id}"} | more

    async def shares(self, *files, text=""):
        return await self.says(text, subtype="file_share", files=files)

    async def mentions(self, channel, text, **more):
        event = self.message(f"<@{BOT}> {text}", channel, **more)
        return await self._causes(channel, self.envelope(event), self.envelope(event | {"type": "app_mention"}))

    async def commands(self, text, channel=None):
        channel = channel or self.dm
        payload = {
            "command": "/todo",
            "text": as_typed(text),
            "user_id": self.id,
            "team_id": TEAM,
            "channel_id": channel,
        }
        seen = len(self.slack.shown[channel])
        if answer := await self.slack.deliver("slash_commands", payload | self._reach(channel)):
            return self.slack.show("ack", channel, answer, self.id if answer["response_type"] == "ephemeral" else None)
        return await self.slack.next_in(channel, seen)

    async def opens_home(self):
        return await self._causes(
            f"home:{self.id}", self.envelope({"type": "app_home_opened", "user": self.id, "tab": "home"})
        )

    async def changes_profile(self, **changes):
        self.profile.update(changes)
        await self.slack.deliver(*self.envelope({"type": "user_change", "user": self.profile}))

    async def joins(self, channel):
        self.slack.members[channel].add(self.id)
        await self._moves("member_joined_channel", channel)

    async def leaves(self, channel):
        self.slack.members[channel].discard(self.id)
        await self._moves("member_left_channel", channel)

    async def _moves(self, kind, channel):
        event = {"type": kind, "user": self.id, "channel": channel, "event_ts": self.slack.ts()}
        await self.slack.deliver(*self.envelope(event))

    def writes(self, channel, text):
        """A message that is not for the bot. Returns its ts."""
        message = self.message(text, channel)
        self.slack.messages[channel, message["ts"]] = message
        return message["ts"]

    async def reacts(self, channel, ts, reaction="inbox_tray"):
        event = {"type": "reaction_added", "user": self.id, "reaction": reaction, "event_ts": self.slack.ts()}
        await self.slack.deliver(*self.envelope(event | {"item": {"type": "message", "channel": channel, "ts": ts}}))

    async def clicks(self, shown, label, beside="", opens=None):
        """Returns what appears next: in the same place, or in the kind of view that it `opens`."""
        blocks = shown.body["blocks"]
        start = next(n for n, block in enumerate(blocks) if beside in visible(block))
        for control in walk(blocks[start:]):
            chosen = [each for each in control.get("options", []) if each["text"]["text"] == label]
            if chosen or (control.get("type") == "button" and control["text"]["text"] == label):
                return await self._acts(shown, control | ({"selected_option": chosen[0]} if chosen else {}), opens)
        raise AssertionError(f"no {label!r} in {shown.text!r}")

    async def enters(self, home, text, opens=None):
        box = next(node for node in walk(home.body) if node.get("type") == "plain_text_input")
        return await self._acts(home, box | {"value": text}, opens)

    async def _acts(self, shown, action, opens):
        payload = {"type": "block_actions", "actions": [action | {"action_ts": self.slack.ts(), "block_id": "b"}]}
        if shown.how.startswith("views"):
            payload |= {"container": {"type": "view"}, "view": shown.body | {"id": f"{self.id}.view"}}
        else:
            container = {"channel_id": shown.channel, "message_ts": shown.ts, "is_ephemeral": bool(shown.only_for)}
            container |= {"thread_ts": shown.body["thread_ts"]} if "thread_ts" in shown.body else {}
            payload |= {"container": container, "channel": {"id": shown.channel}}
            payload |= {} if shown.only_for else {"message": shown.body}
        place = f"{opens}:{self.id}" if opens else shown.channel
        return await self._causes(place, ("interactive", payload | self._reach(shown.channel, shown.ts)))

    async def uses_shortcut(self, callback, channel=None, message=None):
        payload = {"type": "message_action" if message else "shortcut", "callback_id": callback} | self._reach(channel)
        payload |= {"channel": {"id": channel}, "message": message} if message else {}
        return await self._causes(channel or f"modal:{self.id}", ("interactive", payload))

    async def submits(self, form, **typed):
        """Returns the errors shown on the form's fields, if any."""
        values = {}
        for block in form.body["blocks"]:
            name, element = block["block_id"], block["element"]
            key = _SELECTED.get(element["type"])
            value = typed.get(name, element.get(f"initial_{key or 'value'}"))
            value = {"value": value} if key == "option" and name in typed else value
            values[name] = {element["action_id"]: {f"selected_{key}" if key else "value": value}}
        view = form.body | {"id": f"{self.id}.{form.ts}", "state": {"values": values}}
        answer = await self.slack.deliver("interactive", {"type": "view_submission", "view": view} | self._reach())
        return answer and answer["errors"]

    def _reach(self, channel=None, ts="none"):
        return {
            "user": {"id": self.id, "team_id": self.profile["team_id"]},
            "trigger_id": f"{self.id}.{self.slack.serial()}",
            "response_url": f"{self.slack.url}/respond/{channel}/{self.id}/{ts}",
        }
