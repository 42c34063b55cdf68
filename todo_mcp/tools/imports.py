"""Bringing in a whole list at once, and taking it back."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import count

from sqlalchemy import Integer, bindparam, delete, or_, select

from todo_mcp.arguments import Import, ImportStep, Unimport
from todo_mcp.caller import Call
from todo_mcp.models import Count, Imported, Status, Todo, ToolError
from todo_mcp.rules.imports import imported, is_lasting_id, lasting_id
from todo_mcp.rules.reminders import next_reminder
from todo_mcp.store import bulk, history, long_writes, people, steps, tables
from todo_mcp.store.assignments import IN_CHANNEL
from todo_mcp.store.bulk import Row, packed
from todo_mcp.store.rows import load, to_row
from todo_mcp.store.statements import Statement, among
from todo_mcp.store.tables import Instant, notices, on_list, todos
from todo_mcp.tools import writes

_KNOWN = Statement(
    select(todos.c.import_key, todos.c.id, todos.c.parent).where(on_list(todos), todos.c.import_key.is_not(None))
)
_ORIGINS = Statement(select(*todos.c["id", "creator", "created_at", "parent"]).where(on_list(todos)))
_RANGE = bindparam("first_id", type_=Integer), bindparam("last_id", type_=Integer)
_IN_RANGE = on_list(todos) & todos.c.id.between(*_RANGE)
_IS_CHANGED = or_(todos.c.version > 1, todos.c.imported_at.is_distinct_from(bindparam("imported_at", type_=Instant)))
_STATES = Statement(
    select(*todos.c["id", "parent", "status"], _IS_CHANGED).where(_IN_RANGE).order_by(todos.c.id).with_for_update()
)
_WITH_LATER_STEPS = Statement(
    select(todos.c.parent).where(on_list(todos), todos.c.parent.between(*_RANGE), ~todos.c.id.between(*_RANGE))
)
_ITS_NOTICES = notices.c.subject.between(*_RANGE) & ~among(notices.c.subject, "spared")
_REMOVE = [
    Statement(delete(todos).where(_IN_RANGE, ~among(todos.c.id, "spared"))),
    Statement(
        delete(notices).where(on_list(notices), _ITS_NOTICES, notices.c.channel == "", notices.c.kind == "reminder")
    ),
    Statement(delete(notices).where(*IN_CHANNEL, _ITS_NOTICES)),
]


@dataclass(slots=True)
class Draft:
    """A todo's rows, which lack only its id."""

    keys: Sequence[str]  # its key, then its alias
    status: Status
    row: Row
    reminders: Sequence[Row]
    completions: Sequence[Row]
    steps: Sequence[Draft]
    to_follow: tuple[Todo, ImportStep] | None  # kept only if somebody is to hear of it


@dataclass(frozen=True)
class Drafts:
    todos: list[Draft]
    dry_run: bool
    made_at: datetime


@dataclass(slots=True)
class _Placed:
    draft: Draft
    id: int
    parent: int | None


def prepare(call: Call, arguments: Import) -> Drafts:
    """Before the transaction, and without the database."""
    drafts = []
    for place, item in enumerate(arguments.todos):
        try:
            drafts.append(_draft(call, item, tuple(_draft(call, step, ()) for step in item.steps)))
        except ToolError as error:
            raise ToolError(error.code, f"todos.{place}: {error.message}") from None
    return Drafts(drafts, arguments.dry_run, call.now)


def store(call: Call, drafts: Drafts) -> Imported:
    if drafts.dry_run:
        return _summary(drafts, list(_placed(call, drafts, after=0)))
    with long_writes.announced(call.db):
        last_id = writes.take_ids(call, 0)  # locks the list, so that two imports of one file can't both add it
        if not (new := list(_placed(call, drafts, after=last_id))):
            return _summary(drafts, new)
        writes.take_ids(call, len(new))
        writes.recount(call, -sum(each.draft.status != "pending" for each in new))
        _insert(call, new)
    stored = {"first_id": new[0].id, "last_id": new[-1].id, "imported_at": drafts.made_at}
    return _summary(drafts, new).model_copy(update=stored)


def take_back(call: Call, arguments: Unimport) -> Count:
    """Those that were deleted meanwhile are no obstacle."""
    values = call.scope | vars(arguments)
    with long_writes.announced(call.db):
        found = _STATES.rows(call.db, values)
        changed = {id for id, _, _, is_changed in found if is_changed}
        changed.update(id for (id,) in _WITH_LATER_STEPS.rows(call.db, values))
        if changed and not arguments.spare_changed:
            first = load(call, [min(changed)])[min(changed)]
            raise ToolError("conflict", "Some of those todos have changed since the import.", first)
        # A todo and its steps stay or go together.
        families = {parent or id for id, parent, _, _ in found if id in changed}
        spared = {id for id, parent, _, _ in found if (parent or id) in families}
        for statement in _REMOVE:
            statement.run(call.db, [values | {"spared": str(list(spared))}])
        writes.recount(call, -sum(status == "pending" for id, _, status, _ in found if id not in spared))
    return Count(count=len(found) - len(spared))


def _draft(call: Call, item: ImportStep, its_steps: Sequence[Draft]) -> Draft:
    writes.check_for_list(call, item, is_personal=call.owner == call.user)
    todo = imported(item, call.user, call.now)
    is_heard_of = todo.assignee or (writes.may_remind(todo) and next_reminder(todo, call.now))
    keys = tuple(filter(None, (item.key, item.alias)))
    return Draft(
        keys=keys,
        status=todo.status,
        row=packed(to_row(todo, call) | {"import_key": " ".join(keys) or None, "imported_at": call.now}),
        reminders=tuple(packed({"at": at}) for at in todo.reminders),
        completions=tuple(packed(history.to_row(each)) for each in todo.completions),
        steps=its_steps,
        to_follow=(todo, item) if is_heard_of else None,
    )


def _placed(call: Call, drafts: Drafts, after: int) -> Iterator[_Placed]:
    """Those that are new, with their ids. A known todo that is a step by now has its new steps put beside it."""
    heads = _known(call, drafts)
    ids = count(after + 1)
    for top in drafts.todos:
        parent = None
        for draft in (top, *top.steps):
            if (head := next((heads[key] for key in draft.keys if key in heads), None)) is None:
                yield _Placed(draft, id := next(ids), parent)
                head = parent or id
                heads.update(dict.fromkeys(draft.keys, head))
            parent = parent or head


def _known(call: Call, drafts: Drafts) -> dict[str, int]:
    """By each key that the list answers to, the todo that new steps would go under."""
    given = {key for top in drafts.todos for draft in (top, *top.steps) for key in draft.keys}
    heads = {}
    for stored, id, parent in _KNOWN.rows(call.db, call.scope):
        key, _, alias = stored.partition(" ")
        heads[key if key in given else alias] = parent or id  # never both, as it can't stand for two rows
    if any(map(is_lasting_id, given)):  # our own export, which may be of this very list
        origins = _ORIGINS.rows(call.db, call.scope)
        heads |= {lasting_id(id, creator, made): parent or id for id, creator, made, parent in origins}
    return heads


def _insert(call: Call, new: Sequence[_Placed]) -> None:
    parents = {each.parent for each in new if each.parent}
    steps.hold_parents(call, older_parents := {id for id in parents if id < new[0].id})
    rows = [
        each.draft.row | {"id": each.id, "parent": each.parent, "had_steps": each.id in parents or None} for each in new
    ]
    bulk.add(call, todos, rows)
    steps.check_depth(call, older_parents)
    bulk.add(call, tables.reminders, [row | {"todo_id": each.id} for each in new for row in each.draft.reminders])
    bulk.add(call, tables.completions, [row | {"todo_id": each.id} for each in new for row in each.draft.completions])
    followed = [(each.id, *each.draft.to_follow) for each in new if each.draft.to_follow]
    made = [todo.model_copy(update={"id": id}) for id, todo, _ in followed]
    writes.plan_notices(call, made, [item for _, _, item in followed])
    if call.owner == call.user:
        people.enrol(call)


def _summary(drafts: Drafts, new: Sequence[_Placed]) -> Imported:
    given = sum(1 + len(each.steps) for each in drafts.todos)
    return Imported(added=len(new), by_status=Counter(each.draft.status for each in new), skipped=given - len(new))
