"""Compares what the parser makes of each message with what its labels mean."""

from collections.abc import Sequence
from dataclasses import replace

from bot.commands import (
    Add,
    AddSteps,
    Change,
    Command,
    Delete,
    FollowUp,
    Inspect,
    Named,
    Offer,
    Remark,
    Show,
    Unsure,
    target_of,
)
from bot.language import names, words
from bot.language.kinds import BUILDERS
from bot.language.parser import read_message, understand
from corpus.examples import LOCAL, Example

VERDICTS = {
    "right": "done at once",
    "tap": "right after one button",
    "safe": "not done, and nothing written",
    "wrong": "something written that was not meant",
}


def judge(example: Example) -> tuple[str, list[Command]]:
    clauses = example.clauses(example.line())
    meant = [BUILDERS[part.kind](clause) for part, clause in zip(example.parts, clauses, strict=True)]
    wanted = [_effect(command, example, part.meant) for command, part in zip(meant, example.parts, strict=True)]
    got = [action.command for action in understand(read_message(example.text, LOCAL), example.todos)]
    got = [command for command in got if type(command).__name__ != "Answer"] or got
    effects = [_effect(command, example) for command in got]
    if [each for each in effects if each] == [each for each in wanted if each]:
        return "right", got
    if any(_writes(command, example) and effect not in wanted for command, effect in zip(got, effects, strict=True)):
        return "wrong", got
    options = [each for command in got for each in _options(command)]
    offered = [_effect(each, example, part.meant) for each in options for part in example.parts]
    adds = [effect[1] if effect and effect[0] == "offer" else effect for effect in wanted]
    return "tap" if all(effect in [*effects, *offered] for effect in adds) else "safe", got


def _options(command: Command) -> Sequence[Command]:
    return command.options if isinstance(command, Unsure) else command.adds if isinstance(command, Offer) else [command]


def _matches(command: Command, example: Example) -> names.Matches:
    reopens = isinstance(command, Change) and command.edit.status == "pending"
    return names.among(example.todos, target_of(command), LOCAL.now, finished_first=reopens)


def _writes(command: Command, example: Example) -> bool:
    if isinstance(command, Change) and isinstance(command.target, Named):
        matches = _matches(command, example)
        return len(matches.todos) == 1 and matches.sure and not command.target.tentative
    return isinstance(command, Change) or (isinstance(command, Add) and bool(command.title))


def _effect(command: Command | None, example: Example, ids: set[int] | None = None) -> tuple | None:
    """What would come of a command, less what makes no difference. `ids` are the todos that its name means."""
    match command:
        case None | Remark():
            return None
        case FollowUp():
            return _effect(Change(command.target, None) if command.target else command.alone, example, ids)
        case Offer():
            return "offer", _effect(command.adds[0], example)
        case Add():
            return "add", words.stems(command.title), command.when, command.priority, command.tags, command.for_users
        case AddSteps():
            return (
                "steps",
                _effect(Inspect(command.target), example, ids),
                [_effect(each, example) for each in command.steps],
            )
        case Show():
            return (
                "show",
                command.filter.model_copy(update={"search": None}),
                bool(command.filter.search or command.topic),
            )
        case Change() | Delete() | Inspect():
            target = command.target
            if isinstance(target, Named) and ids is None:
                matches = _matches(Delete(target) if getattr(command, "edit", True) is None else command, example)
                target = (
                    {todo.id for todo in matches.todos} if matches.sure or isinstance(command, Delete) else "unsure"
                )
            edit = getattr(command, "edit", None)
            return type(command), ids if isinstance(target, Named) else target, edit and replace(edit, corrects=False)
    return (command,)
