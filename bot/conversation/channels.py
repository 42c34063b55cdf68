"""A channel's list that is named from somewhere else, and announcements to a channel."""

from bot.commands import ROOM
from bot.conversation.notes import NoteKind
from bot.conversation.replies import Note
from bot.conversation.turn import Stop, Turn

_CROWDS = ("@here", "@channel", "@everyone")


async def barrier(turn: Turn, channel: str | None) -> NoteKind | None:
    """Why that list can't be used from here. Membership comes first, so that an outsider learns nothing."""
    if not channel or not turn.is_elsewhere(channel):
        return None
    is_member, around = turn.incoming.is_member, turn.incoming.surroundings
    if not (is_member and around and await is_member(channel)):
        return "not_in_channel"
    return None if await around.has_bot(channel) else "bot_not_in_channel"


def to_announce_in(turn: Turn) -> str:
    if not (channel := turn.action.channel or turn.incoming.channel or turn.incoming.typed_in):
        raise Stop(Note("announce_needs_channel"))
    return channel


def audience(turn: Turn, addressee: str) -> str:
    """As the tools name it. A handle that was only typed, and is no group's mention, pings nobody."""
    if addressee in _CROWDS:
        return addressee.removeprefix("@")
    around = turn.incoming.surroundings
    return (around.group_id(addressee) if around and addressee != ROOM else None) or ROOM
