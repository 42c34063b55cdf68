"""The caller's part in channels' lists."""

from collections import defaultdict
from datetime import timedelta

from sqlalchemy import func, literal, or_, select, union_all, update

from todo_mcp.arguments import ById, Nothing
from todo_mcp.caller import Call
from todo_mcp.models import Assignments, Channels, ChannelWork, Given, Refusal, ToolError
from todo_mcp.store.assignments import with_absence
from todo_mcp.store.rows import COLUMNS, DUE_ORDER, load, to_todo
from todo_mcp.store.schedule import Plan, plan
from todo_mcp.store.tables import FOR_OTHERS, lists, on_list, todos
from todo_mcp.tools.queries import not_found

BETWEEN_NUDGES = timedelta(hours=1)


def assigned(call: Call, _: Nothing) -> Assignments:
    mine = (todos.c.team == call.team, todos.c.assignee == call.user, todos.c.owner != call.user)
    statement = select(*COLUMNS, todos.c.owner).where(*mine, todos.c.status == "pending").order_by(*DUE_ORDER)
    by_channel = defaultdict(list)
    for row in call.db.execute(statement):
        by_channel[row.owner].append(to_todo(row, call))
    return Assignments(by_channel=by_channel)


def worked_in(call: Call, _: Nothing) -> Channels:
    # A request is also made by one person on another's list, but is assigned to that list's owner.
    in_a_channel = (todos.c.owner != call.user, todos.c.assignee.is_distinct_from(todos.c.owner))
    pending = select(todos.c.owner).where(todos.c.team == call.team, todos.c.status == "pending", *in_a_channel)
    mine = union_all(
        pending.add_columns(literal(1).label("assigned")).where(todos.c.assignee == call.user),
        pending.add_columns(literal(0)).where(todos.c.creator == call.user, FOR_OTHERS),
    ).subquery()
    whole = select(lists.c.pending).where(lists.c.team == call.team, lists.c.owner == mine.c.owner).scalar_subquery()
    counts = select(mine.c.owner, whole, func.sum(mine.c.assigned), func.sum(1 - mine.c.assigned))
    rows = call.db.execute(counts.group_by(mine.c.owner).order_by(mine.c.owner))
    return Channels(channels=[ChannelWork(**dict(zip(ChannelWork.model_fields, row, strict=True))) for row in rows])


def nudge(call: Call, arguments: ById) -> Given:
    """The limit is the todo's, so that several people can't each nudge in turn."""
    if not (todo := load(call, [arguments.id], lock=True).get(arguments.id)):
        raise not_found()
    if todo.status != "pending":
        raise ToolError("validation_error", "That todo is finished, so there is nobody to nudge.")
    if not todo.assignee or todo.assignee in (call.user, call.owner):
        raise ToolError("validation_error", "That todo isn't assigned to anyone else, so there is nobody to nudge.")
    rested = or_(todos.c.nudged_at.is_(None), todos.c.nudged_at <= call.now - BETWEEN_NUDGES)
    noting = update(todos).where(on_list(todos), todos.c.id == todo.id, rested).values(nudged_at=call.now)
    if not call.db.execute(noting, call.scope).rowcount:
        raise Refusal("nudged_recently", "That todo had a nudge less than an hour ago.")
    plan(call, [Plan(todo.assignee, "nudged_here", todo.id, call.now, call.owner, call.user)])
    return with_absence(call, Given(**vars(todo)))
