"""A person's own settings: the digest, and tokens for other MCP clients."""

from bot.conversation.replies import DigestSet, Outcome, TokensShown
from bot.conversation.turn import Turn
from bot.language.commands import Digest, Tokens


async def digest(turn: Turn, command: Digest) -> Outcome:
    return DigestSet(await turn.todos(None).digest(digest_time=command.at, digest_days=command.days))


async def tokens(turn: Turn, command: Tokens) -> Outcome:
    todos = turn.todos(None)
    if command.do == "issue":
        return TokensShown([await todos.issue_token()])
    revoked = await todos.revoke_tokens(command.id) if command.do == "revoke" else None
    return TokensShown(await todos.tokens(), revoked)
