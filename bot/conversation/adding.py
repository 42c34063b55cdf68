"""New todos: one's own, a channel's with their owners, requests to others, and steps."""

from collections.abc import Sequence
from dataclasses import replace

from bot.commands import Action, Add, AddSteps, Offer, Reversal, Unsure
from bot.conversation import channels, fields, guessing, owners, pointing, team
from bot.conversation.clarifying import which_todo
from bot.conversation.context import Said
from bot.conversation.questions import check_dates, unsettled_date
from bot.conversation.references import fetched, resolve
from bot.conversation.replies import Asking, Created, Note, Offering, Outcome, StepsAdded
from bot.conversation.turn import Stop, Turn, refs
from bot.todos import Fields
from todo_mcp.models import Todo


async def add(turn: Turn, todo: Add) -> Outcome:
    if todo.points:
        todo = await pointing.settled(turn, todo)
        turn.action = replace(turn.action, command=todo)
        turn.context.last_action = Said(turn.now, turn.action)
    channel = channels.to_announce_in(turn) if todo.announces_to else turn.channel
    if not todo.title or todo.points or _would_puzzle_others(turn, todo):
        turn.refer_to([], None)
        return Asking(turn.question("title"))
    check_dates(turn, todo)
    if not todo.for_users or (channel and not todo.remind):
        return await _create(turn, todo, channel)
    if todo.or_about_them and not turn.reply.answered:
        return await _ask_whose(turn, todo)
    doers = owners.doers(turn, todo.for_users)
    if others := await team.zones_of_others(turn, doers):
        requested = await team.delegate(turn, _with_steps_in_its_note(todo), others)
        if turn.incoming.user not in doers:
            return requested
        turn.reply.outcomes.append(requested)
    return await _create(turn, replace(todo, for_users=()), None)


async def _ask_whose(turn: Turn, todo: Add) -> Outcome:
    """In private, "write the appraisal for @ana" may be about her, and not for her to see."""
    request = replace(todo, or_about_them=False)
    own = replace(request, title=f"{todo.title} for <@{todo.for_users[0]}>", for_users=())
    return await guessing.unsure(turn, Unsure((request, own)))


def _would_puzzle_others(turn: Turn, todo: Add) -> bool:
    is_for_others = any(user != turn.incoming.user for user in owners.doers(turn, todo.for_users))
    return bool(is_for_others or todo.announces_to) and not todo.source_url and owners.is_a_fragment(todo.title)


def _with_steps_in_its_note(request: Add) -> Add:
    """A request is one todo, so it can carry its steps' titles and nothing more of them."""
    if any(step != Add(step.title) for step in request.steps):
        raise Stop(Note("steps_need_channel"))
    lines = [request.description, *(f"• {step.title}" for step in request.steps)]
    return replace(request, description="\n".join(filter(None, lines)) or None, steps=())


async def _create(turn: Turn, todo: Add, channel: str | None) -> Outcome:
    each_owners = await _one_for_each_owner(turn, todo, channel)
    if len(each_owners) == 1 and not todo.steps:
        made: Sequence[Todo] = [await turn.todos(channel).create(each_owners[0])]
    else:
        steps = await _steps(turn, todo.steps, channel)
        made = await turn.todos(channel).create_many([each | {"steps": steps} for each in each_owners])
    parents = [each for each in made if not each.parent]
    _remember(turn, made, channel)
    turn.refer_to(parents, channel)
    *earlier, last = (
        Created(parent, channel, todo.maybe_when, [step for step in made if step.parent == parent.id])
        for parent in parents
    )
    turn.reply.outcomes += earlier
    return last


async def _one_for_each_owner(turn: Turn, todo: Add, channel: str | None) -> list[Fields]:
    arguments, doers = fields.for_new(todo, turn.now), owners.doers(turn, todo.for_users)
    if todo.announces_to:
        arguments["announces_to"] = channels.audience(turn, todo.announces_to)
    if channel and doers:
        return [arguments | await owners.assignment(turn, user, channel, todo.title) for user in doers]
    if any(user != turn.incoming.user for user in doers):
        raise Stop(Note("steps_need_channel"))
    return [arguments]


async def _steps(turn: Turn, steps: Sequence[Add], channel: str | None) -> list[Fields]:
    arguments = []
    for said in steps:
        if said.points and turn.is_elsewhere(channel) and turn.action.channel != channel:
            raise Stop(Note("name_the_channel"))  # they may not know that the message would be shown there
        step = await pointing.settled(turn, said)
        if not step.title or step.points or _would_puzzle_others(turn, step):
            raise Stop(Note("step_needs_title"))
        if step.steps:
            raise Stop(Note("steps_one_level"))
        if unsettled_date(step):
            raise Stop(Note("step_needs_date"))
        arguments += await _one_for_each_owner(turn, step, channel)
    return arguments


async def add_steps(turn: Turn, command: AddSteps) -> Outcome:
    found = await resolve(turn, command.target)
    if len(found.refs) > 1:
        raise which_todo(turn)
    [parent], channel = await fetched(turn, found), found.channel
    if not (steps := await _steps(turn, command.steps, channel)):
        return Note("step_needs_title")
    made = await turn.todos(channel).create_many([step | {"parent": parent.id} for step in steps])
    _remember(turn, made, channel)
    parent = await turn.todos(channel).get(parent.id)
    turn.refer_to([parent], channel)
    return StepsAdded(parent, made, channel)


def _remember(turn: Turn, made: Sequence[Todo], channel: str | None) -> None:
    turn.remember([Reversal(ref) for ref in refs(made, channel)])
    turn.saw(made, channel)


async def offer(turn: Turn, command: Offer) -> Outcome:
    turn.refer_to([], None)
    adds = tuple(
        Action(each, turn.action.personal, f"add {each.title}", channel=turn.action.channel) for each in command.adds
    )
    return Offering(turn.question("offer", yes=adds, no=()), command.adds)
