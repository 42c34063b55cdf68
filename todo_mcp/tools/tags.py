"""A list's tags."""

from collections import Counter

from sqlalchemy import Text, bindparam, case, func, select, update

from todo_mcp.arguments import ListTags, RenameTag
from todo_mcp.caller import Call
from todo_mcp.models import Renamed, Tags
from todo_mcp.store import long_writes
from todo_mcp.store.keys import NAMED
from todo_mcp.store.statements import Statement, containing
from todo_mcp.store.tables import TAGGED, on_list, todos

_TAGS, _HAS_NEW = todos.c.tags, containing(todos.c.tags, "new")
_IN_USE = Statement(
    select(_TAGS, func.count()).where(on_list(todos), todos.c.status == "pending", TAGGED).group_by(_TAGS)
)
_TAGGED = Statement(
    select(todos.c.id, todos.c.version, _TAGS)
    .where(on_list(todos), containing(_TAGS, "old"))
    .order_by(todos.c.id)
    .with_for_update()
)
_ANY_WITH_NEW = Statement(select(todos.c.id).where(on_list(todos), _HAS_NEW).limit(1))
_RENAMED = func.replace(_TAGS, bindparam("old", type_=Text), case((_HAS_NEW, " "), else_=bindparam("new", type_=Text)))
_RENAME = Statement(
    update(todos).where(NAMED).values(tags=_RENAMED, version=todos.c.version + 1, updated_at=bindparam("now"))
)


def in_use(call: Call, arguments: ListTags) -> Tags:
    counts = Counter[str]()
    for together, count in _IN_USE.rows(call.db, call.scope):
        counts.update(dict.fromkeys(together.split(), count))
    shown = sorted(counts)[arguments.offset :][: arguments.limit]
    return Tags(tags=shown, counts={tag: counts[tag] for tag in shown}, total=len(counts))


def rename(call: Call, arguments: RenameTag) -> Renamed:
    values = {**call.scope, "old": f" {arguments.old} ", "new": f" {arguments.new} ", "now": call.now}
    if arguments.old == arguments.new or not (found := _TAGGED.rows(call.db, values)):
        return Renamed(count=0, merged=False, todos=[])
    merged = bool(_ANY_WITH_NEW.rows(call.db, values))
    with long_writes.announced_if_many(call.db, len(found)):
        _RENAME.run(call.db, [values | {"ids": str([id for id, _, _ in found])}])
    undo = [{"id": id, "expected_version": version + 1, "tags": tags.split()} for id, version, tags in found]
    return Renamed(count=len(found), merged=merged, todos=undo)
