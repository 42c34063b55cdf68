"""Creating, changing and deleting todos, with the counters, reminders and outcomes that go with them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from sqlalchemy import ClauseElement, Integer, bindparam, delete, insert, literal_column, select, text, update

from todo_mcp.arguments import (
    CreateMany,
    CreateTodo,
    CreateWithSteps,
    DeleteMany,
    Details,
    UpdateMany,
    UpdateTodo,
    Versioned,
)
from todo_mcp.caller import Call
from todo_mcp.clock import instant, same
from todo_mcp.models import (
    Added,
    AddedMany,
    Deleted,
    DeletedMany,
    Given,
    Progress,
    Refusal,
    Todo,
    ToolError,
    Updated,
    UpdatedMany,
)
from todo_mcp.rules import Fields, changes
from todo_mcp.rules.reminders import next_of, next_reminder
from todo_mcp.store import assignments, long_writes, people, reminders, steps
from todo_mcp.store.outcomes import report_outcome
from todo_mcp.store.rows import load, to_row
from todo_mcp.store.schedule import schedule
from todo_mcp.store.statements import InsertInto, Statement
from todo_mcp.store.tables import OWN_TITLE_KEY, PENDING, TITLE_KEY, lists, on_list, parameters, todos
from todo_mcp.tools import history
from todo_mcp.tools.blame import check_all, named, naming
from todo_mcp.tools.queries import not_found

_KEPT_APART = ("had_steps", "nudged_at", "assigned_by", "import_key", "imported_at")
_THIS_TODO = on_list(todos) & (todos.c.id == bindparam("todo_id"))
_INSERT = Statement(insert(todos).values(parameters(todos, but=_KEPT_APART)))
_UPDATE = Statement(
    update(todos).where(_THIS_TODO).values(parameters(todos, but=("owner", "team", "id", *_KEPT_APART)))
)
_DELETE = Statement(delete(todos).where(_THIS_TODO))
_RECOUNT = Statement(update(lists).where(on_list(lists)).values(pending=lists.c.pending + bindparam("difference")))
_WANTED_TITLE = TITLE_KEY.format(owner=":list_owner", team=":list_team", title=":title")
_SAME_TITLE = select(todos.c.id).where(text(f"{OWN_TITLE_KEY} = {_WANTED_TITLE}"), PENDING).limit(literal_column("1"))
_TIMING = ("status", "due_date", "reminders", "snoozed_until", "muted", "repeat", "announces_to")


@Statement
def _take_ids(insert: InsertInto) -> ClauseElement:
    count = bindparam("count", type_=Integer)
    counted = {"last_id": lists.c.last_id + count, "pending": lists.c.pending + count}
    first = insert(lists).values(
        team=bindparam("list_team"), owner=bindparam("list_owner"), last_id=count, pending=count
    )
    taken = first.on_conflict_do_update(index_elements=["team", "owner"], set_=counted)
    return taken.returning(lists.c.last_id, _SAME_TITLE.scalar_subquery())


def create(call: Call, arguments: CreateTodo, assignee: str | None = None) -> Added:
    """`assignee` makes it a request, on that person's list."""
    check_for_list(call, arguments, is_personal=call.owner in (call.user, assignee))
    fields = changes.new_fields(arguments, call.now) | ({"assignee": assignee} if assignee else {})
    steps.hold_parents(call, parents := _parents([arguments]))
    [(id, twin)] = _take_ids.rows(call.db, {**call.scope, "count": 1, "title": arguments.title})
    todo = Added(id=id, version=1, creator=call.user, created_at=call.now, duplicate_of=twin, **fields)
    _add(call, [todo], [arguments])
    steps.check_depth(call, parents)
    return assignments.with_absence(call, todo)


def create_many(call: Call, arguments: CreateMany) -> AddedMany:
    if not (wanted := [each for todo in arguments.todos for each in (todo, *todo.steps)]):
        return AddedMany(todos=[])
    fields = iter([each for place, todo in enumerate(arguments.todos) for each in _new_fields(call, todo, place)])
    check_all(steps.hold_parents, call, older_parents := _parents(wanted), "parent")
    last_id = take_ids(call, len(wanted))
    ids, made = iter(range(last_id - len(wanted) + 1, last_id + 1)), []

    def new(**more: object) -> Given:
        return Given(id=next(ids), version=1, creator=call.user, created_at=call.now, **next(fields) | more)

    for todo in arguments.todos:
        parent = new(steps=Progress(done=0, total=len(todo.steps)) if todo.steps else None)
        made += [parent, *(new(parent=parent.id) for _ in todo.steps)]
    with long_writes.announced_if_many(call.db, len(made)):
        _add(call, made, wanted)
    steps.hold_parents(call, {todo.id for todo in made if todo.steps})
    check_all(steps.check_depth, call, older_parents, "parent")
    return AddedMany(todos=[assignments.with_absence(call, todo) for todo in made])


def _new_fields(call: Call, todo: CreateWithSteps, place: int) -> Iterator[Fields]:
    """Its own, and then each step's."""
    for index, each in enumerate((todo, *todo.steps)):
        with naming(f"todos.{place}.steps.{index - 1}" if index else f"todos.{place}"):
            if todo.steps and each.parent is not None:
                if index:
                    raise ToolError("validation_error", "A nested step has its parent already.")
                raise Refusal("steps_one_level", "A step can't have steps of its own.")
            check_for_list(call, each, is_personal=call.owner == call.user)
            fields = changes.new_fields(each, call.now)
        yield fields


def update_one(call: Call, arguments: UpdateTodo) -> Updated:
    return update_each(call, [arguments])[0]


def update_many(call: Call, arguments: UpdateMany) -> UpdatedMany:
    with long_writes.announced_if_many(call.db, len(arguments.todos)):
        return UpdatedMany(todos=update_each(call, arguments.todos))


def delete_one(call: Call, arguments: Versioned) -> Deleted:
    return _delete(call, [arguments])[0]


def delete_many(call: Call, arguments: DeleteMany) -> DeletedMany:
    with long_writes.announced_if_many(call.db, len(arguments.todos)):
        deleted = _delete(call, arguments.todos)
    return DeletedMany(todos=deleted, total=len(deleted))


def apply(call: Call, edits: Sequence[tuple[Todo, Fields]]) -> None:
    """For changes that the server works out itself, to todos that are locked."""
    _save(call, [(todo, _with(call, todo, fields)) for todo, fields in edits])


def take_ids(call: Call, count: int) -> int:
    """For that many pending todos. Returns the last."""
    return int(_take_ids.scalar(call.db, {**call.scope, "count": count, "title": ""}))


def recount(call: Call, difference: int) -> None:
    """Of the list's pending todos."""
    if difference:
        _RECOUNT.run(call.db, [{**call.scope, "difference": difference}])


def _add(call: Call, made: Sequence[Todo], wanted: Sequence[CreateTodo]) -> None:
    keys = {"team": call.team, "owner": call.owner}
    _INSERT.run(call.db, [to_row(todo, call) | keys for todo in made])
    if with_reminders := [todo for todo in made if todo.reminders]:
        reminders.add(call, with_reminders)
    plan_notices(call, made, wanted)
    if made[0].id == 1 and call.owner == call.user:
        people.enrol(call)


def plan_notices(call: Call, made: Sequence[Todo], wanted: Sequence[CreateTodo]) -> None:
    """For new todos: their first reminders, and the news for their assignees."""
    if reminding := [todo for todo in made if may_remind(todo)]:
        schedule(call, "reminder", {todo.id: at for todo in reminding if (at := next_reminder(todo, call.now))})
    if assigned := [(None, todo) for todo in made if todo.assignee]:
        _enrol_assignees(call, wanted)
        assignments.follow(call, assigned, ())


def _parents(wanted: Sequence[Details]) -> set[int]:
    return {each.parent for each in wanted if each.parent is not None}


def _enrol_assignees(call: Call, wanted: Sequence[Details]) -> None:
    """So that their digest comes, though they may have no todo of their own."""
    zones = {each.assignee: each.assignee_timezone for each in wanted if each.assignee and each.assignee_timezone}
    for person, zone in sorted(zones.items()):
        people.enrol(replace(call, user=person, owner=person, zone=ZoneInfo(zone)))


def update_each(call: Call, wanted: Sequence[UpdateTodo]) -> list[Updated]:
    edits = []
    for todo, each in zip(_locked(call, wanted), wanted, strict=True):
        try:
            edits.append((todo, _revised(call, todo, each), each))
        except ToolError as error:
            raise named(error, f"id {todo.id}") from None
    check_all(steps.hold_parents, call, parents := _parents(wanted), "parent")
    _enrol_assignees(call, wanted)
    _save(call, [(old, new) for old, new, _ in edits])
    check_all(steps.check_depth, call, parents | {each.id for each in wanted if each.parent}, "id")
    history.keep(call, [(old, new, each) for old, new, each in edits if new.previous])
    return [assignments.with_absence(call, new) if each.assignee else new for _, new, each in edits]


def _save(call: Call, pairs: Sequence[tuple[Todo, Updated]]) -> None:
    if changed := [(old, new) for old, new in pairs if new.previous]:
        _UPDATE.run(call.db, [to_row(new, call) | call.scope | {"todo_id": new.id} for _, new in changed])
        reminders.save(call, changed)
        _follow_up(call, changed)


def _delete(call: Call, wanted: Sequence[Versioned]) -> list[Deleted]:
    found = _locked(call, wanted)
    gone, along = {todo.id: todo for todo in found}, defaultdict(list)
    for step in steps.of(call, gone):
        gone[step.id] = step
        along[step.parent].append(step.id)
    _DELETE.run(call.db, [{**call.scope, "todo_id": todo.id} for todo in found])  # the foreign key takes their steps
    _follow_up(call, [(todo, None) for todo in gone.values()])
    return [Deleted(**vars(todo), deleted_steps=along[todo.id]) for todo in found]


def _locked(call: Call, wanted: Sequence[Versioned]) -> list[Todo]:
    ids = {each.id for each in wanted}
    if len(ids) < len(wanted):
        [(twice, _)] = Counter(each.id for each in wanted).most_common(1)
        raise named(ToolError("validation_error", "A bulk change names each todo once."), f"id {twice}")
    found = load(call, ids, lock=True)
    for each in wanted:
        todo = found.get(each.id)
        if not todo or (each.expected_created_at and not same(each.expected_created_at, todo.created_at)):
            raise named(not_found(), f"id {each.id}")
        if each.expected_version not in (None, todo.version):
            raise named(_conflict(todo), f"id {each.id}")
    return [found[each.id] for each in wanted]


def _conflict(todo: Todo) -> ToolError:
    return ToolError("conflict", f"That todo was just modified. Current status: {todo.status}", todo)


def _revised(call: Call, todo: Todo, arguments: UpdateTodo) -> Updated:
    if arguments.expected_status not in (None, todo.status):
        raise _conflict(todo)
    due = arguments.expected_due_date
    if due and not same(instant(due, call.zone) if isinstance(due, datetime) else due, todo.due_date):
        raise _conflict(todo)
    if "assignee" in arguments.model_fields_set and call.owner == call.user:
        raise _not_assignable()
    check_for_list(call, arguments, is_personal=call.owner == call.user)
    finishes = arguments.status == "completed" and todo.status == "pending"
    if finishes and todo.steps and todo.steps.done < todo.steps.total and arguments.expected_version is None:
        cure = f"Complete them first, or pass expected_version={todo.version} to todos.update to leave them open."
        raise Refusal("has_open_steps", f"That todo has open steps. {cure}")
    new = _with(call, todo, changes.changed_fields(todo, arguments, call.now))
    if new.previous and new.status == "pending" and history.is_done(todo, new, arguments):
        new.previous["undoes_completion"] = True  # a repeat has no status to put back
    return new


def _not_assignable() -> ToolError:
    return ToolError("validation_error", "Only a todo on a channel's list can be assigned, and only to a person.")


def check_for_list(call: Call, arguments: Details, *, is_personal: bool) -> None:
    if arguments.assignee and (is_personal or arguments.assignee == call.owner):
        raise _not_assignable()
    if arguments.announces_to and is_personal:
        raise ToolError("validation_error", "Only a todo on a channel's list can be an announcement.")


def _with(call: Call, todo: Todo, fields: Fields) -> Updated:
    previous = {name: getattr(todo, name) for name in fields}
    if all(same(fields[name], previous[name]) for name in fields):
        return Updated(**vars(todo), previous={})
    derived = {
        "version": todo.version + 1,
        "remind_at": next_of(fields.get("reminders", todo.reminders), call.now),
        "updated_at": call.now,
        "moved_later_at": changes.moved_later_at(todo, fields, call.now),
    }
    return Updated(**vars(todo) | fields | derived, previous=previous)


def _follow_up(call: Call, changed: Sequence[tuple[Todo, Todo | None]]) -> None:
    """`changed` pairs each todo as it was with the todo as it is, or with None if it is deleted."""
    times: dict[int, datetime | None] = {}
    difference = 0
    for old, new in changed:
        difference += (new is not None and new.status == "pending") - (old.status == "pending")
        retimed = new is None or not all(same(getattr(old, name), getattr(new, name)) for name in _TIMING)
        if retimed and (may_remind(old) or (new and may_remind(new))):
            times[old.id] = next_reminder(new, call.now) if new else None
        if old.assignee == call.owner:
            report_outcome(call, old, new)
    if times:
        schedule(call, "reminder", times)
    assignments.follow(call, changed, times)
    recount(call, difference)


def may_remind(todo: Todo) -> bool:
    return bool(todo.due_date or todo.reminders or todo.snoozed_until or todo.repeat)
