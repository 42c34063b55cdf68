"""The table of what is to be said, to whom and when. Rows change in the transaction that gives cause for them."""

from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import ClauseElement, bindparam, delete

from todo_mcp.caller import Call
from todo_mcp.models import NoticeKind
from todo_mcp.store.statements import InsertInto, Statement
from todo_mcp.store.tables import notices, on_list, parameters

_CANCEL = Statement(
    delete(notices).where(on_list(notices), notices.c.kind == bindparam("kind"), notices.c.subject == bindparam("id"))
)


@Statement
def _set(insert: InsertInto) -> ClauseElement:
    new = insert(notices).values(parameters(notices))
    return new.on_conflict_do_update(
        index_elements=notices.primary_key, set_={"at": new.excluded.at, "attempts": new.excluded.attempts}
    )


def schedule(call: Call, kind: NoticeKind, times: Mapping[int, datetime | None], attempts: int = 0) -> None:
    """Sets when the list's owner hears about each subject. None means never."""
    row = {"team": call.team, "owner": call.owner, "kind": kind, "attempts": attempts}
    _set.run(call.db, [row | {"subject": subject, "at": at} for subject, at in times.items() if at])
    _CANCEL.run(call.db, [{**call.scope, "kind": kind, "id": subject} for subject, at in times.items() if not at])
