"""Cuts a line into commands, and only before a real one: "fish and chips" stays whole."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import dropwhile

from bot.language.clauses import command_in, core, holds_own_words
from bot.language.commands import (
    Action,
    Add,
    Answer,
    Change,
    Command,
    Delete,
    Edit,
    Either,
    Inspect,
    It,
    Named,
    Remark,
    Show,
    When,
    target_of,
)
from bot.language.dates.scan import whole_date
from bot.language.fallbacks import after_a_preamble, as_one_command
from bot.language.filters import describe
from bot.language.matching.sentence import Span

ACTION_LIMIT = 50
_MOST_JOINTS = 6 * ACTION_LIMIT


class _Cut(Enum):
    NO = auto()
    YES = auto()
    MAYBE = auto()  # only the stored titles can tell


def _cut_if(condition: object) -> _Cut:
    return _Cut.YES if condition else _Cut.NO


@dataclass
class _Piece:
    words: Span
    action: Action
    cut: _Cut = _Cut.YES  # the one before it
    grown: bool = False


def joints_in(words: Span) -> list[Span]:
    """The separators that stand inside the line's courtesy, or after an opening "yes"."""
    clause = core(words)
    return [
        joint.span
        for joint in words.find_all("separator")
        if joint.span.stop < clause.stop
        and (clause.start < joint.span.start or words.before(joint.span).match("agreement"))
        and not (words.between(joint.span.start, words.stop).prefix("except") and clause.find("all_or_them"))
    ]


def split(words: Span, joints: list[Span]) -> list[Action] | None:
    """None if no joint has a command on both sides."""
    joints = [joint for joint in joints[:_MOST_JOINTS] if _starts_a_command(words.after(joint))]
    joints = list(dropwhile(lambda joint: _is_between_ids(words, joint), joints))
    opening = words.before(joints[0]) if joints else None
    if not opening or whole_date(core(opening)) or not (first := command_in(opening)):
        return None
    if first.command == Remark("negation"):
        if joints[0].match("plain_and"):
            return [first]  # "don't add X and delete Y" forbids both
        if words.after(joints[-1]).find("it") and (meant := after_a_preamble(words)):
            return [meant]  # "I won't be painting the fence, remove it"
    actions = _settled(_pieces(words, joints, first))
    if _is_only_news(opening, actions):
        return None
    if len(actions) > 1 and _only_announces(opening, actions[1].command):
        del actions[0]
    # In one sentence, "my list" holds for all of its commands. "Remind me" holds for its own, and for "it".
    shared = any(each.personal and (words.find("mine") or target_of(each.command) == It()) for each in actions)
    return [replace(action, personal=True) for action in actions] if shared else actions


def _is_between_ids(words: Span, joint: Span) -> bool:
    """True in "#2 and #4 are done" and "move 1, 3 and 4 to friday"; false in "complete #2 and #4 is urgent"."""
    before = core(words.before(joint))
    verb = before.prefix("move")
    return bool((before.after(verb.span) if verb else before).match("ids") and words.after(joint).prefix("id"))


def _is_only_news(opening: Span, actions: list[Action]) -> bool:
    """In "I called Bob, no answer" the call was made, but the todo is not done."""
    first = actions[0].command
    by_its_own_verb = isinstance(first, Change) and first.edit.status and not opening.find("status_word")
    return bool(by_its_own_verb and any(action.command == Remark("negation") for action in actions))


def _only_announces(opening: Span, following: Command) -> bool:
    """True for the starts of "Finished! Check off laundry" and "Remind me, when is it due?"."""
    if isinstance(following, Show | Inspect):
        return bool(core(opening).match("remind_me"))
    names_what_is_done = isinstance(following, Change) and following.edit.status == "completed"
    return bool(names_what_is_done and core(opening).match("bare_report"))


def _starts_a_command(words: Span) -> bool:
    start = words.between(words.start, min(words.stop, words.start + 12)).without("opening")
    if start.prefix("starts_a_command"):
        return True
    mended = start.between(start.start, min(start.stop, start.start + 1)).respelled()
    return bool(mended and mended.prefix("surely_a_command"))


def _pieces(words: Span, joints: list[Span], first: Action) -> list[_Piece]:
    pieces = [_Piece(words.before(joints[0]), first)]
    for joint, stop in zip(joints, [*(joint.start for joint in joints[1:]), words.stop], strict=True):
        right, left = words.between(joint.stop, stop), pieces[-1]
        action = command_in(right)
        if action and (cut := _cut_between(left, joint, core(right), action)) is not _Cut.NO:
            pieces.append(_Piece(right, action, cut))
        else:
            left.words, left.grown = words.between(left.words.start, stop), True
        if len(pieces) > ACTION_LIMIT:
            break
    return pieces


def _cut_between(left: _Piece, joint: Span, right: Span, action: Action) -> _Cut:
    first, second = left.action.command, action.command
    if isinstance(second, Remark | Answer):
        return _cut_if(second == Remark("negation") and not isinstance(first, Add) and not joint.match("plain_and"))
    if isinstance(second, Inspect) and right.match("id"):
        return _Cut.NO  # "complete #1, #3 and #4"
    if holds_own_words(first):
        return _cut_after_a_title(left, joint, right, second)
    names = [target_of(first), target_of(second)]
    return _Cut.MAYBE if all(isinstance(name, Named) and not name.explicit for name in names) else _Cut.YES


def _cut_after_a_title(left: _Piece, joint: Span, right: Span, second: Command) -> _Cut:
    title = left.action.command.title.split() if isinstance(left.action.command, Add) else []
    if right.prefix("number") or right.prefix("it_is"):
        return _Cut.NO  # "July 18, 2014 at noon", "call mom, it's urgent"
    if len(title) == 1 and left.words.suffix("task_verb") and joint.match("between_verbs"):
        return _Cut.NO  # "sort and archive old mail"
    match second:
        case Show():
            return _cut_if(not describe(right, asking=True).unread or right.find("mine"))
        case Add() if not title:  # after a note or a new name
            return _cut_if(second.remind or right.find("names_todos") or right.prefix("add_a_verb"))
        case Add():
            # "Rinse the rice and add water" is one instruction; "call the bank and add milk" is two todos.
            instruction = title[1:2] == ["the"] and not core(left.words).prefix("add_an_errand")
            next_step = instruction and not (second.when or (right.prefix("add_a_verb") and " " in second.title))
            return _cut_if(second.remind or right.find("names_todos") or (right.prefix("add_verb") and not next_step))
        case Change(target=It(), edit=edit) if edit.when:
            return _Cut.YES
        case Change(target=It()) | Delete(target=It()):
            return _cut_if(right.prefix("acts_on_it"))
        case Change(target=Named(explicit=False)) | Delete(target=Named(explicit=False)):
            maybe_a_verb = len(title) == 1 or (len(title) == 2 and left.words.suffix("particle"))
            doubtful = maybe_a_verb or left.words.find("remind_me")  # "remind me to go in and delete spam"
            return _Cut.YES if right.prefix("surely_a_command") and not doubtful else _Cut.MAYBE
        case Inspect(target=Named(explicit=False) | It()):
            return _Cut.NO
    return _cut_if(not right.match("everyday_word"))


def _settled(pieces: list[_Piece]) -> list[Action]:
    actions: list[Action] = []
    for before, piece in zip([None, *pieces], pieces, strict=False):
        action = as_one_command(piece.words) if piece.grown else piece.action
        match action.command, before and before.action.command:
            case Add(title="", remind=True, when=When(repeat=None) as when), Add() | Change():
                action = replace(action, command=Change(It(), Edit(remind=when)))  # "…, remind me thursday"
        if before and piece.cut is _Cut.MAYBE and not isinstance(actions[-1].command, Either):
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
