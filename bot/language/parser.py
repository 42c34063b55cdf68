"""A message in, actions out."""

import re
from dataclasses import replace

from pydantic import ValidationError

from bot.language.clauses import command_in, core, without_command
from bot.language.commands import Action, Add, Answer, Change, Delete, Either, It, Named, Offer, Remark, Show
from bot.language.details import new_todo
from bot.language.sentence import Reader, Span, read

MESSAGE_LIMIT = 12_000
ACTION_LIMIT = 50
_BULLET = re.compile(r"\s*(?:[-–*+]\s|[•◦▪‣·☐]|\d{1,3}[.)]\s|\[ ?\])\s*(?:\[ ?\]\s*)?")


def parse(text: str, reader: Reader) -> list[Action]:
    """Never raises: what cannot be done comes back as a `Remark`."""
    if len(text) > MESSAGE_LIMIT:
        return [Action(Remark("too_long"))]
    lines = [line for line in text.splitlines() if line.strip()] or [""]
    try:
        actions = _lines(lines, reader) if len(lines) <= ACTION_LIMIT + 1 else None
    except (ValidationError, OverflowError):
        return [Action(Remark("invalid", "A search, tag or length of time in that is too long."))]
    if (
        actions is None
        or sum(len(a.command.adds) if isinstance(a.command, Offer) else 1 for a in actions) > ACTION_LIMIT
    ):
        return [Action(Remark("too_many"))]
    return actions


def _lines(lines: list[str], reader: Reader) -> list[Action]:
    actions: list[Action] = []
    heading: Action | None = None
    for number, line in enumerate(lines, 1):
        bullet = _BULLET.match(line)
        words = read(line[bullet.end() :] if bullet else line, reader)
        if bullet and not words:
            continue
        if heading and (bullet or (not _BULLET.match(lines[-1]) and not any(map(_BULLET.match, lines)))):
            actions.append(_item(heading, words))
            continue
        found = _sentence(words)
        if number < len(lines) and (heading := _as_heading(found, words, _BULLET.match(lines[number]) is not None)):
            continue
        actions += found
    return _tidied(actions) or [Action(Remark("unclear"))]


def _as_heading(found: list[Action], words: Span, above_bullets: bool) -> Action | None:
    """A line such as "add these to my shopping list:", whose details the lines below it share."""
    if core(words).match("list_heading"):
        return Action(Add(""), found[0].personal)
    match found:
        case [Action(Add(title=title))] if not title:
            return found[0]
        case [Action(Offer() | Show())] if above_bullets and words.key.endswith(":"):
            return Action(Offer(()))
    return None


def _item(heading: Action, words: Span) -> Action:
    own = command_in(words) if words.prefix("add_verb") else None
    todo = own.command if own and isinstance(own.command, Add) else new_todo(words.without(closing="please"))
    if isinstance(shared := heading.command, Add):
        details = {"when": todo.when or shared.when, "priority": todo.priority or shared.priority}
        todo = replace(todo, tags=shared.tags + todo.tags, remind=shared.remind, for_user=shared.for_user, **details)  # type: ignore[arg-type]
        return Action(todo, heading.personal, words.text)
    return Action(Offer((todo,)), words=words.text)


def _tidied(actions: list[Action]) -> list[Action]:
    """Small talk beside a command needs no answer, and lines without a command make one offer."""
    if len(actions) == 1:
        return actions
    chatter = (Remark("greeting"), Remark("thanks"))
    kept = [action for action in actions if action.command not in chatter] or actions[:1]
    offered = [todo for action in kept if isinstance(action.command, Offer) for todo in action.command.adds]
    kept = [action for action in kept if not isinstance(action.command, Offer)]
    return [*kept, Action(Offer(tuple(offered)), words="; ".join(todo.title for todo in offered))] if offered else kept


def _sentence(words: Span) -> list[Action]:
    joints = [joint.span for joint in words.find_all("separator")]
    clause = core(words)
    joints = [
        joint
        for joint in joints
        if (clause.start < joint.start and joint.stop < clause.stop) or words.before(joint).match("agreement")
    ]
    is_story = (joints or words.find("story_joint")) and not clause.prefix("opens_plainly") and words.find("story_word")
    if is_story and (story := command_in(words, "stories")):
        return [story]
    joints = [joint for joint in joints if _starts_a_command(words.after(joint))]
    return _split(words, joints) if joints else [command_in(words) or without_command(words)]


def _starts_a_command(words: Span) -> bool:
    start = words.between(words.start, min(words.stop, words.start + 12)).without("opening")
    return bool(
        start.prefix("starts_a_command")
        or (start and (mended := start.respelled()) and mended.prefix("surely_a_command"))
    )


def _split(words: Span, joints: list[Span]) -> list[Action]:
    """Cuts only where a real command stands on both sides: "fish and chips" stays whole."""
    stops = [*(joint.start for joint in joints[1:]), words.stop]
    first = command_in(words.before(joints[0]))
    if not first:
        return [command_in(words) or without_command(words)]
    if first.command == Remark("negation") and joints[0].key in ("and", "&"):
        return [first]  # "don't add X and delete Y" forbids both
    pieces: list[tuple[Span, Action, bool]] = [(words.before(joints[0]), first, True)]
    for joint, stop in zip(joints, stops, strict=True):
        piece = words.between(joint.stop, stop)
        action = command_in(piece)
        last, last_action, last_is_sure = pieces[-1]
        sure = _is_separate(last, last_action, joint, piece, action) if action else False
        if action and sure is not False:
            pieces.append((piece, action, bool(sure)))
            if len(pieces) > ACTION_LIMIT:
                return [action for _, action, _ in pieces]
        else:
            pieces[-1] = (words.between(last.start, stop), replace(last_action, words=""), last_is_sure)
    actions: list[Action] = []
    for index, (piece, action, sure) in enumerate(pieces):
        action = action if action.words else command_in(piece) or without_command(piece)
        if not sure and actions and not isinstance(actions[-1].command, Either):
            whole = command_in(words.between(pieces[index - 1][0].start, piece.stop))
            action = _either(actions.pop(), action, whole)
        actions.append(action)
    return _folded(actions)


def _is_separate(left: Span, before: Action, joint: Span, right: Span, after: Action) -> bool | None:
    """None where only the stored titles can tell."""
    first, second, start = before.command, after.command, core(right)
    aim = getattr(second, "target", None)
    if isinstance(second, Remark | Answer):
        return second == Remark("negation") and not isinstance(first, Add) and joint.key != "and"
    if isinstance(first, Add) or (isinstance(first, Change) and (first.edit.title or first.edit.description)):
        if start.prefix("number"):
            return False  # "July 18, 2014 at noon"
        if (
            isinstance(first, Add)
            and " " not in first.title
            and left.suffix("task_verb")
            and joint.key in ("and", "&", ",")
        ):
            return False  # "sort and archive old mail"
        if isinstance(aim, It):
            return bool(start.prefix("acts_on_it"))
        if isinstance(second, Show):
            return not second.filter.search or bool(start.find("names_todos"))
        if isinstance(second, Add):
            return bool(start.prefix("add_verb") or start.find("names_todos") or second.remind)
        if isinstance(aim, Named) and not aim.explicit and not start.prefix("surely_a_command"):
            return None if isinstance(second, Change | Delete) else False
        return bool(aim) or not start.match("everyday_word")
    named = getattr(first, "target", None)
    return (
        None if isinstance(named, Named) and isinstance(aim, Named) and not (named.explicit or aim.explicit) else True
    )


def _either(left: Action, right: Action, whole: Action | None) -> Action:
    name, aim = getattr(whole and whole.command, "target", None), getattr(right.command, "target", None)
    if whole and isinstance(name, Named):
        return Action(Either(replace(name, parts=()), (whole,), (left, right)), left.personal, whole.words)
    if whole and isinstance(aim, Named):
        return Action(Either(aim, (left, right), (whole,)), left.personal, whole.words)
    return Action(Either(Named(""), (), (left, right)), left.personal, left.words)


def _folded(actions: list[Action]) -> list[Action]:
    """In one sentence, "my list" holds for all of its commands."""
    personal = any(action.personal for action in actions) or None
    return [replace(action, personal=personal) for action in actions] if personal else actions
