"""A button's value, which carries all that a press needs, so that it works after a restart."""

from dataclasses import dataclass
from functools import cache
from typing import Any, cast, get_args

import orjson
from pydantic import TypeAdapter

from bot.commands import Action, Command, Undo
from bot.commands.controls import Control, Verb
from bot.slack.workspace import Json
from bot.wording.message import Button

_VALUE_LIMIT = 2000
_CARRIED = {kind.__name__: kind for kind in get_args(Command)}


@dataclass(frozen=True, slots=True)
class Origin:
    """Whose conversation a button belongs to."""

    user: str
    conversation: str  # empty on a notice, whose buttons join the conversation of wherever it is
    channel: str | None = None  # the list that this place implies

    @property
    def context_key(self) -> tuple[str, str]:
        return self.user, self.conversation


@dataclass(frozen=True)
class Press:
    origin: Origin
    button: Button


@cache
def _adapter(name: str) -> TypeAdapter[Any]:
    return TypeAdapter(_CARRIED[name])


def encode(button: Button, origin: Origin) -> str:
    value: Json = {"by": (origin.user, origin.conversation, origin.channel)}
    if button.token:
        value["answers"] = (button.token, button.option)
    if button.shared:
        value["shared"] = True
    if isinstance(button.action, Control):
        value["control"] = tuple(button.action)
    elif button.action:
        command = button.action.command
        if button.action.channel:
            value["on"] = button.action.channel
        smaller = [Undo(command.token)] if isinstance(command, Undo) else []  # its conversation has the old values
        for each in (command, *smaller):
            name = type(each).__name__
            dumped = orjson.Fragment(_adapter(name).dump_json(each, exclude_defaults=True))
            if len(whole := orjson.dumps(value | {"does": (name, dumped, button.action.personal)})) <= _VALUE_LIMIT:
                return whole.decode()
    return orjson.dumps(value).decode()


def decode(value: str) -> Press:
    fields = orjson.loads(value)
    token, option = fields.get("answers", (None, ""))
    action: Action | Control | None = Control(*fields["control"]) if "control" in fields else None
    if "does" in fields:
        name, command, personal = fields["does"]
        action = Action(_adapter(name).validate_python(command), personal, channel=fields.get("on"))
    return Press(Origin(*fields["by"]), Button("", action, token, option, shared="shared" in fields))


def encode_option(control: Control) -> str:
    """A menu's option has room for 75 characters."""
    return " ".join(str(part or "-") for part in control)


def decode_option(value: str) -> Control:
    verb, id, version, channel, occurrence = (None if part == "-" else part for part in value.split())
    return Control(cast(Verb, verb), int(id or 0), int(version or 0), channel, occurrence)
