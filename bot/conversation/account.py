"""A person's own settings: the digest, and tokens for other MCP clients."""

from bot.commands import Digest, Tokens
from bot.conversation.replies import DigestSet, Outcome, TokensShown
from bot.conversation.turn import Turn


async def digest(turn: Turn, command: Digest) -> Outcome:
    person = await turn.todos(None).digest(digest_time=command.at, digest_days=command.days, digest_on=command.on)
    if command != Digest():
        turn.remember_for_good("other")
    return DigestSet(person)


async def tokens(turn: Turn, command: Tokens) -> Outcome:
    todos = turn.todos(None)
    if command.do == "list":
        return TokensShown(await todos.tokens())
    issued = [await todos.issue_token()] if command.do == "issue" else None
    revoked = None if issued else await todos.revoke_tokens(command.id)
    turn.remember_for_good("other")
    return TokensShown(issued or await todos.tokens(), revoked)
