"""A link too long for a title moves to the todo's source or note, and leaves its site's name behind."""

import re
from dataclasses import replace

from bot.commands import Action, Add, Offer
from todo_mcp.models import TITLE_LIMIT

_LINK = re.compile(r"https?://(?P<site>[^\s<>|/?#]++)[^\s<>|]*[^\s<>|.,;:!?')]")
_SOURCE_LIMIT = 500


def with_links_moved(action: Action) -> Action:
    match action.command:
        case Add() as todo if len(todo.title) > TITLE_LIMIT:
            return replace(action, command=_fitted(todo))
        case Offer(adds):
            return replace(action, command=Offer(tuple(map(_fitted, adds))))
    return action


def _fitted(todo: Add) -> Add:
    sites = {found[0]: found["site"] for found in _LINK.finditer(todo.title)}
    for link in sorted(sites, key=len, reverse=True):
        if len(todo.title) <= TITLE_LIMIT:
            break
        todo = replace(todo, title=todo.title.replace(link, sites[link]))
        if not todo.source_url and len(link) <= _SOURCE_LIMIT:
            todo = replace(todo, source_url=link)
        else:
            todo = replace(todo, description="\n".join(filter(None, [todo.description, link])))
    return todo
