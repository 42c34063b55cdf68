"""A person's own settings: the digest (or a channel's), time away, and tokens for other MCP clients."""

from bot.commands import Away, Back, Digest, Tokens
from bot.conversation.replies import AwaySet, DigestSet, Note, Outcome, TokensShown
from bot.conversation.turn import Turn
from todo_mcp.clock import instant
from todo_mcp.rules.adjustments import still_ahead


async def digest(turn: Turn, command: Digest) -> Outcome:
    channel = None if "my" in turn.action.words.lower().split() else turn.channel
    person = await turn.todos(channel).digest(digest_time=command.at, digest_days=command.days, digest_on=command.on)
    if command != Digest():
        turn.remember_for_good("other")
    return DigestSet(person, channel)


async def away(turn: Turn, command: Away) -> Outcome:
    assert turn.now.tzinfo
    since, until = (instant(each, turn.now.tzinfo) if each else None for each in (command.since, command.until))
    if since and until and until <= since:
        return Note("back_before_leaving")
    person = await turn.todos(None).away(since=since, until=until and still_ahead(until, turn.now))
    turn.remember_for_good("other")
    return AwaySet(person)


async def back(turn: Turn, _: Back) -> Outcome:
    person = await turn.todos(None).away(back=True)
    turn.remember_for_good("other")
    return AwaySet(person)


async def tokens(turn: Turn, command: Tokens) -> Outcome:
    todos = turn.todos(None)
    if command.do == "list":
        return TokensShown(await todos.tokens())
    issued = [await todos.issue_token()] if command.do == "issue" else None
    revoked = None if issued else await todos.revoke_tokens(command.id)
    turn.remember_for_good("other")
    return TokensShown(issued or await todos.tokens(), revoked)
