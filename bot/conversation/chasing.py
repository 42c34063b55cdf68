"""Looking over what others were asked to do, and nudging, moving or withdrawing it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from bot.commands import Edit, MoveRequest, Named, Nudge, Remark, Waiting, When, Withdraw
from bot.conversation import fields
from bot.conversation.clarifying import MOST_CHOICES
from bot.conversation.context import Listing
from bot.conversation.replies import Awaited, Choosing, Note, Offering, Outcome, Withdrawn
from bot.conversation.request_replies import Nudged, Owed, RequestMoved
from bot.conversation.turn import Turn, refs
from bot.language import names, words
from bot.todos import AlreadyDone
from todo_mcp.arguments import Filter
from todo_mcp.clock import is_overdue
from todo_mcp.models import Delegation, Delegations, Refusal, Todo

_PAGE_SIZE = 12  # with a heading and buttons for each, a page stays within Slack's 50 blocks
_LARGEST_PAGE = 100
_AN_ID = re.compile(r"#(\d{1,9})")


def is_late(work: Delegation | Todo, now: datetime) -> bool:
    """A reminder sets no deadline."""
    return is_overdue(work.due_date, now) and not (isinstance(work, Delegation) and work.reminds)


async def waiting(turn: Turn, command: Waiting) -> Outcome:
    narrowed = {"assignee": command.person, "overdue": command.overdue or None}
    page = await turn.todos(None).waiting(**narrowed, offset=command.offset, limit=_PAGE_SIZE)
    reached = command.offset + len(page.delegations)
    next_page = replace(command, offset=reached) if reached < page.total else None
    _show_no_todos(turn, next_page)
    return Awaited(Owed(**vars(page), **vars(command)), next_page)


async def withdraw(turn: Turn, command: Withdraw) -> Outcome:
    todos, id = turn.todos(None), command.request
    if isinstance(name := id, str):
        page = await todos.waiting(search=words.search_text(name))
        named = [each for each in page.delegations if words.has_words(each.title, name)]
        if len(named) != 1:
            return _which(turn, named or page.delegations)
        id = named[0].id
    assert isinstance(id, int)
    request = await todos.withdraw(id)
    turn.remember_for_good("other")
    return Withdrawn(request)


async def nudge(turn: Turn, command: Nudge) -> Outcome:
    channel = turn.channel if isinstance(command.about, str) else None  # a number is a request's, from its button
    if channel and (outcome := await _nudge_in(turn, channel, command)):
        return outcome
    requests = await _requests(turn, command.person)
    found, sure = _to_nudge(requests, command, turn.now)
    if sure:
        return await _nudge_all(turn, found, None)
    if not found and (todo := command.otherwise):
        todo = replace(todo, for_users=todo.for_users or tuple(filter(None, [command.person])))
        turn.refer_to([], None)
        return Offering(turn.question("offer", yes=(replace(turn.action, command=todo),), no=()), [todo])
    return _which(turn, found or (requests if isinstance(command.about, str) else []))


async def move_request(turn: Turn, command: MoveRequest) -> Outcome:
    when = command.when
    if when.needs_asking or when.repeat or not when.due:
        return Remark("unread_date", when.impossible) if when.impossible else Remark("unclear", "reschedule")
    if isinstance(command.about, int):
        return await _move(turn, command.about, when)
    found, sure = _named(await _requests(turn, command.person), command.about, turn.now)
    return await _move_one_of(turn, found, sure, when) if found else _which(turn, [])


async def move_matching_request(turn: Turn, name: Named, when: When) -> Outcome | None:
    """For a move that names none of the person's own todos. None unless it clearly names a request of theirs."""
    if when.needs_asking or when.repeat or not when.due:
        return None
    matches = _matches(requests := await _requests(turn, None), name, turn.now)
    found = _among(requests, matches)
    return await _move_one_of(turn, found, len(found) == 1, when) if found and matches.sure else None


async def _requests(turn: Turn, person: str | None) -> list[Delegation]:
    """All that are pending. Whatever shows one has to make the reply private."""
    found: list[Delegation] = []
    while True:
        page = await turn.unshown_todos(None).waiting(assignee=person, offset=len(found), limit=_LARGEST_PAGE)
        found += page.delegations
        if len(found) >= page.total or not page.delegations:
            return found


def _matches[Chased: (Delegation, Todo)](work: Sequence[Chased], name: Named, now: datetime) -> names.Matches:
    titled = [Todo(id=each.id, title=each.title, version=0, creator="", created_at=now) for each in work]
    return names.among(titled, name, now)


def _among[Chased: (Delegation, Todo)](work: Sequence[Chased], matches: names.Matches) -> list[Chased]:
    ids = {each.id for each in matches.todos}
    return [each for each in work if each.id in ids]


def _named[Chased: (Delegation, Todo)](
    work: Sequence[Chased], about: int | str, now: datetime
) -> tuple[list[Chased], bool]:
    """Those that may be meant, and whether that is settled."""
    if isinstance(about, int) or not about:
        found = [each for each in work if about in (each.id, "")]
        return found, len(found) == 1
    matches = _matches(work, Named(about), now)
    return _among(work, matches), len(matches.todos) == 1 and matches.sure


def _to_nudge[Chased: (Delegation, Todo)](
    work: Sequence[Chased], command: Nudge, now: datetime
) -> tuple[list[Chased], bool]:
    if command.person and not command.about and (late := [each for each in work if is_late(each, now)]):
        return late, True
    return _named(work, command.about, now)


async def _nudge_in(turn: Turn, channel: str, command: Nudge) -> Outcome | None:
    """None if nothing that is assigned there fits."""
    if by_id := _AN_ID.fullmatch(str(command.about)):
        command = replace(command, about=int(by_id[1]))
    wanted = Filter(assignee=command.person, ids=(int(by_id[1]),) if by_id else None)
    todos = await turn.unshown_todos(channel).select(wanted)
    found, sure = _to_nudge([each for each in todos if each.assignee], command, turn.now)
    if sure:
        return await _nudge_all(turn, found, channel)
    if not found:
        return Note("no_such_request") if by_id else None
    turn.todos(channel)  # which the choices show
    shown = found[:MOST_CHOICES]
    options = {str(each.id): (replace(turn.action, command=Nudge(about=f"#{each.id}")),) for each in shown}
    question = turn.question("reading", **options)  # which only its buttons answer
    question.candidates = refs(found, channel)
    turn.reply.private |= not command.about  # the question then names the person, who must not be pinged by it
    name = str(command.about) or (f"<@{command.person}>" if command.person else "assigned")
    return Choosing(question, name, shown, len(found))


async def _nudge_all(turn: Turn, work: Sequence[Delegation | Todo], channel: str | None) -> Outcome:
    todos = turn.todos(channel)
    sent: list[Delegation | Todo] = []
    too_soon: list[Delegation | Todo] = []
    for each in work:
        try:
            sent.append(await (todos.nudge_assignee(each.id) if channel else todos.nudge(each.id)))
        except Refusal as refusal:
            if refusal.reason != "nudged_recently":
                raise
            too_soon.append(each)
        except AlreadyDone:  # a redelivery still has the others to nudge
            continue
    if sent:
        turn.remember_for_good("other")
    turn.refer_to([each for each in work if isinstance(each, Todo)], channel)
    return Nudged(sent, too_soon) if sent or too_soon else Note("already_done")


async def _move_one_of(turn: Turn, found: Sequence[Delegation], sure: bool, when: When) -> Outcome:
    if sure:
        return await _move(turn, found[0].id, when)
    turn.reply.private = True
    _show_no_todos(turn)
    return RequestMoved(found[:_PAGE_SIZE], undecided=when)


async def _move(turn: Turn, id: int, when: When) -> Outcome:
    request = await turn.todos(None).move_request(id, fields.for_due_date(Edit(when=when))["move"])
    turn.remember_for_good("other")
    turn.refer_to([], None)
    return RequestMoved([request])


def _which(turn: Turn, requests: Sequence[Delegation]) -> Outcome:
    turn.reply.private = True
    _show_no_todos(turn)
    page = Delegations(delegations=list(requests[:_PAGE_SIZE]), total=len(requests))
    return Awaited(page, None, ambiguous=True) if requests else Note("no_such_request")


def _show_no_todos(turn: Turn, next_page: Waiting | None = None) -> None:
    """Requests are not their todos, so "the first one" must not reach back to an earlier list."""
    turn.context.last_listed_todos = Listing(turn.now, None, (), (), next_page)
    turn.refer_to([], None)
