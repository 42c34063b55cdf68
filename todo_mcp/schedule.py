"""The table of what is to be said, to whom and when. Rows change in the transaction that gives cause for them."""

from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import Executable, bindparam, delete

from todo_mcp.caller import Call
from todo_mcp.database import InsertInto, upsert
from todo_mcp.models import NoticeKind
from todo_mcp.tables import notices, on_list

_CANCEL = delete(notices).where(
    on_list(notices), notices.c.kind == bindparam("kind"), notices.c.subject == bindparam("id")
)


@upsert
def _set(insert: InsertInto) -> Executable:
    new = insert(notices)
    return new.on_conflict_do_update(
        index_elements=notices.primary_key, set_={"at": new.excluded.at, "attempts": new.excluded.attempts}
    )


def schedule(call: Call, kind: NoticeKind, times: Mapping[int, datetime | None], attempts: int = 0) -> None:
    """Sets when the list's owner hears about each subject. None means never."""
    row = {"team": call.team, "owner": call.owner, "kind": kind, "attempts": attempts}
    if planned := [row | {"subject": subject, "at": at} for subject, at in times.items() if at]:
        call.db.execute(_set(call.db), planned)
    if cancelled := [{**call.scope, "kind": kind, "id": subject} for subject, at in times.items() if not at]:
        call.db.execute(_CANCEL, cancelled)
