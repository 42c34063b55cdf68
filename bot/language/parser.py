"""A message in, actions out. A message has lines, and a heading may make a list of them."""

import re
from dataclasses import replace

from pydantic import ValidationError

from bot.commands import Action, Add, Change, Delete, Edit, FollowUp, It, Matching, Offer, Remark, Show
from bot.language.clauses import command_in, core
from bot.language.details import literal, new_todo
from bot.language.lines import actions_in
from bot.language.matching.sentence import LocalTime, Span, read
from bot.language.splitting import ACTION_LIMIT
from bot.language.targets import target

MESSAGE_LIMIT = 12_000
BULLET = re.compile(r"^\s*+(?:[-–*+]\s|-(?=[A-Za-z])|[a-h][.)]\s|[•◦▪‣·☐]|\d{1,3}[.)]\s|\[ ?\])\s*+(?:\[ ?\]\s*)?")
_SMALL_TALK = (Remark("greeting"), Remark("thanks"))


def parse(text: str, local: LocalTime) -> list[Action]:
    """Never raises: what cannot be done comes back as a `Remark`."""
    if len(text) > MESSAGE_LIMIT:
        return [Action(Remark("too_long"))]
    lines = [line for line in text.replace("\x00", "").splitlines() if line.strip()] or [""]
    if len(lines) > ACTION_LIMIT + 1:
        return [Action(Remark("too_many"))]
    try:
        actions = _lines(lines, local)
    except (ValidationError, OverflowError):
        return [Action(Remark("invalid"))]
    return _tidied(actions) if len(actions) <= ACTION_LIMIT else [Action(Remark("too_many"))]


def _lines(lines: list[str], local: LocalTime) -> list[Action]:
    bullets = [BULLET.match(line) for line in lines]
    actions: list[Action] = []
    heading: Action | None = None
    for number, (line, bullet) in enumerate(zip(lines, bullets, strict=True), 1):
        words = read(line[bullet.end() :] if bullet else line, local)
        if not heading and words.match("in_code") and command_in(bare := read(literal(words), local)):
            words = bare  # a command that was copied from a help text
        if bullet and not words:
            continue
        if heading and (bullet or not any(bullets)):
            actions += _item(heading, words)
            continue
        found = actions_in(words)
        if actions and (detailed := _with_detail(actions[-1], found)):
            actions[-1] = detailed
            continue
        heading = _as_heading(found, words, bool(bullets[number])) if number < len(lines) else None
        actions += [] if heading else found
    return actions or [heading if heading and isinstance(heading.command, Add) else Action(Remark("unclear"))]


def _with_detail(above: Action, found: list[Action]) -> Action | None:
    """A line such as "due friday" belongs to the todo above it."""
    match above.command, found:
        case Add() as todo, [Action(FollowUp(tone="plain", edit=Edit() as edit))]:
            return replace(above, command=todo.merged(Add("", None, edit.priority, edit.when, edit.add_tags)))
    return None


def _as_heading(found: list[Action], words: Span, above_bullets: bool) -> Action | None:
    """A line such as "add these to my shopping list:", whose details the lines below it share."""
    if core(words).match("list_heading") and not (words.find("tells_of_a_todo") or words.prefix("asks")):
        return Action(Add(""), found[0].personal)
    match found:
        case [Action(Change(It(), Edit(priority=str() as level)))] if words.prefix("add_verb"):
            return Action(Add("", priority=level))  # "add urgent:"
        case [Action(Add(title=""))]:
            return found[0]
        case [Action(Offer() | Show()), Action(Add(title=""))] if above_bullets:
            return found[1]  # "todos from standup, please add:"
        case [Action(Add() as todo)] if above_bullets and words.key.endswith(":"):
            return replace(found[0], command=replace(todo, title="", description=_topic(todo, words)))
        case [Action(Offer() | Show())] if above_bullets and words.key.endswith(":"):
            return Action(Offer(()), found[0].personal)
        case [Action(Change() | Delete() as order)] if above_bullets and order.target in (It(), Matching()):
            return found[0]  # "mark these as done"
    return None


def _topic(heading: Add, words: Span) -> str | None:
    """The words of "add pack for the trip:" are kept as a note on each todo below it."""
    return heading.description or (heading.title if words.prefix("add_a_verb") else None)


def _item(heading: Action, words: Span) -> list[Action]:
    if not core(words):
        return []
    if isinstance(heading.command, Change | Delete):
        aim = target(core(words))
        personal = True if words.find("mine") else heading.personal
        return [Action(replace(heading.command, target=aim), personal, words.text)] if aim else []
    own = command_in(words) if words.prefix("add_verb") else None
    todo = own.command if own and isinstance(own.command, Add) else new_todo(words.without(closing="please"))
    command = heading.command.merged(todo) if isinstance(heading.command, Add) else Offer((todo,))
    return [Action(command, heading.personal or (own and own.personal) or None, words.text)]


def _tidied(actions: list[Action]) -> list[Action]:
    """Small talk beside a command needs no answer, and lines without a command make one offer."""
    if len(actions) == 1:
        return actions
    kept = [action for action in actions if action.command not in _SMALL_TALK] or actions[:1]
    offers = [action for action in kept if isinstance(action.command, Offer)]
    offered = tuple(todo for action in kept if isinstance(action.command, Offer) for todo in action.command.adds)
    if not offers:
        return kept
    personal = any(action.personal for action in offers) or None
    offer = Action(Offer(offered), personal, "; ".join(todo.title for todo in offered))
    return [*(action for action in kept if action not in offers), offer]
