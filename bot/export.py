"""A whole list, fetched to be written as a file."""

from datetime import datetime
from zoneinfo import ZoneInfo

from sqlalchemy import URL

from bot.files.exports import exported
from bot.todos import Todos
from todo_mcp.arguments import Filter
from todo_mcp.caller import Caller
from todo_mcp.models import Todo
from todo_mcp.transport.embedded import open_session

__all__ = ["exported", "whole_list"]


async def whole_list(url: URL, caller: Caller) -> list[Todo]:
    async with open_session(url) as session:
        todos = Todos(session, caller.team, caller.user, datetime.now(ZoneInfo(caller.timezone)))
        return await todos.select(Filter(status="all", with_history=True))
