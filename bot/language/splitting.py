"""Cuts a line into commands, and only before a real one: "fish and chips" stays whole."""

from dataclasses import dataclass, replace

from bot.commands import (
    Action,
    Add,
    Change,
    Command,
    Edit,
    Either,
    Inspect,
    It,
    Named,
    Remark,
    Show,
    When,
    reminder_for,
    target_of,
)
from bot.language.clauses import command_in, core, holds_own_words, is_a_report
from bot.language.dates.scan import whole_date
from bot.language.fallbacks import after_a_preamble, as_one_command
from bot.language.joints import Cut, before_commands, cut_between
from bot.language.matching.sentence import Span

ACTION_LIMIT = 50
_MOST_JOINTS = 6 * ACTION_LIMIT


@dataclass
class _Piece:
    words: Span
    action: Action
    cut: Cut = Cut.YES  # the one before it
    grown: bool = False


def split(words: Span, joints: list[Span]) -> list[Action] | None:
    """None if no joint has a command on both sides."""
    joints = before_commands(words, joints[:_MOST_JOINTS])
    opening = words.before(joints[0]) if joints else None
    if not opening or whole_date(core(opening)) or not (first := command_in(opening)):
        return None
    if first.command == Remark("negation"):
        if joints[0].match("plain_and"):
            return [first]  # "don't add X and delete Y" forbids both
        if words.after(joints[-1]).find("it") and (meant := after_a_preamble(words)):
            return [meant]  # "I won't be painting the fence, remove it"
    actions = _settled(_pieces(words, joints, first))
    if is_a_report(first.command, opening) and any(action.command == Remark("negation") for action in actions):
        return None  # "I called Bob, no answer"
    if len(actions) > 1 and _only_announces(opening, actions[1].command):
        del actions[0]
    # In one sentence, "my list" holds for all of its commands. "Remind me" holds for its own, and for "it".
    shared = any(each.personal and (words.find("mine") or target_of(each.command) == It()) for each in actions)
    return [replace(action, personal=True) for action in actions] if shared else actions


def _only_announces(opening: Span, following: Command) -> bool:
    """True for the starts of "Finished! Check off laundry" and "Remind me, when is it due?"."""
    if isinstance(following, Show | Inspect):
        return bool(core(opening).match("remind_me"))
    names_what_is_done = isinstance(following, Change) and following.edit.status == "completed"
    return bool(names_what_is_done and core(opening).match("bare_report"))


def _pieces(words: Span, joints: list[Span], first: Action) -> list[_Piece]:
    pieces = [_Piece(words.before(joints[0]), first)]
    for joint, stop in zip(joints, [*(joint.start for joint in joints[1:]), words.stop], strict=True):
        right, left = words.between(joint.stop, stop), pieces[-1]
        is_a_wish = right.prefix("wish") and not holds_own_words(left.action.command)
        action = as_one_command(right) if is_a_wish else command_in(right)
        cut = cut_between(left.words, left.action.command, joint, core(right), action.command) if action else Cut.NO
        if action and cut is not Cut.NO:
            pieces.append(_Piece(right, action, cut))
        else:
            left.words, left.grown = words.between(left.words.start, stop), True
        if len(pieces) > ACTION_LIMIT:
            break
    return pieces


def _settled(pieces: list[_Piece]) -> list[Action]:
    actions: list[Action] = []
    for before, piece in zip([None, *pieces], pieces, strict=False):
        action = as_one_command(piece.words) if piece.grown else piece.action
        match action.command, before and before.action.command:
            case Add(title="", remind=True, when=When(repeat=None) as when), Add() | Change() as first:
                edit = reminder_for(first, when) if isinstance(first, Add) else Edit(remind=when)
                action = replace(action, command=Change(It(), edit))  # "…, remind me thursday"
        if before and piece.cut is Cut.MAYBE and not isinstance(actions[-1].command, Either):
            whole = command_in(piece.words.between(before.words.start, piece.words.stop))
            if whole and (either := _either(actions[-1], action, whole)):
                action = Action(either, actions.pop().personal, whole.words)
        actions.append(action)
    return actions


def _either(left: Action, right: Action, whole: Action) -> Either | None:
    name, aim = target_of(whole.command), target_of(right.command)
    if isinstance(name, Named):
        return Either(replace(name, parts=()), (whole,), (left, right))
    return Either(aim, (left, right), (whole,)) if isinstance(aim, Named) else None
