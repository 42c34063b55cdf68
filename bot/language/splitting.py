"""Reads one line, which may hold several commands. It is cut only before a real one: "fish and chips" stays whole."""

from dataclasses import dataclass, replace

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
    Ids,
    Inspect,
    It,
    Named,
    Remark,
    Show,
    When,
    target_of,
)
from bot.language.corrections import correction
from bot.language.dates.scan import whole_date
from bot.language.fallbacks import after_a_preamble, without_command
from bot.language.filters import describe
from bot.language.gist import PASTED, gist, hunch
from bot.language.matching.sentence import Span, read

ACTION_LIMIT = 50
_MOST_JOINTS = 6 * ACTION_LIMIT


@dataclass
class _Piece:
    words: Span
    action: Action
    sure: bool = True  # false where only the stored titles can tell if the cut before it is right
    grown: bool = False


def actions_in(words: Span) -> list[Action]:
    if corrected := correction(words):
        return [corrected]
    if words.without("title_edge", "closing").match("praise"):
        return [Action(Remark("thanks"))]
    clause = core(words)
    if elided := _with_verb_repeated(clause) or _with_two_changes(clause):
        return elided
    joints = [
        joint.span
        for joint in words.find_all("separator")
        if joint.span.stop < clause.stop
        and (clause.start < joint.span.start or words.before(joint.span).match("agreement"))
    ]
    is_story = (joints or words.find("story_joint")) and not clause.prefix("opens_plainly") and words.find("story_word")
    if is_story and (story := command_in(words, "stories")):
        return [story]
    joints = [joint for joint in joints[:_MOST_JOINTS] if _starts_a_command(words.after(joint))]
    first = command_in(words.before(joints[0])) if joints and not whole_date(core(words.before(joints[0]))) else None
    if not first:
        return [_whole(words)]
    if first.command == Remark("negation") and joints[0].key in ("and", "&"):
        return [first]  # "don't add X and delete Y" forbids both
    if (
        first.command == Remark("negation")
        and words.after(joints[-1]).find("it")
        and (meant := after_a_preamble(words))
    ):
        return [meant]  # "I won't be painting the fence, remove it"
    actions = _settled(_cut(words, joints, first))
    # In one sentence, "my list" holds for all of its commands. "Remind me" holds for its own, and for "it".
    shared = any(each.personal and (words.find("mine") or target_of(each.command) == It()) for each in actions)
    return [replace(action, personal=True) for action in actions] if shared else actions


def _with_verb_repeated(clause: Span) -> list[Action] | None:
    """ "Move milk to friday and eggs to monday", "remind me to call at 5 and to cook at 6" """
    if len(clause) > PASTED or not (verb := clause.prefix("shared_verb")):
        return None
    for joint in clause.find_all("and")[:1]:
        left, words = command_in(clause.before(joint.span)), clause.after(joint.span)
        if (
            left
            and _names_its_value(left.command)
            and words
            and not words.without("opening").prefix("later_verb_or_move")
        ):
            rest = actions_in(read(f"{verb.span.text} {words.text}", clause.sentence.reader))
            if _names_its_value(rest[0].command):
                return [left, *rest]
    return None


def _with_two_changes(clause: Span) -> list[Action] | None:
    """ "Make #3 urgent and due tomorrow" """
    if len(clause) > PASTED or not clause.prefix("mark") or not (joint := clause.find("and_another_change")):
        return None
    first = command_in(clause.before(joint.span))
    second = command_in(
        read(f"mark it {clause.between(joint['change'].start, clause.stop).text}", clause.sentence.reader)
    )
    both = [action for action in (first, second) if action and isinstance(action.command, Change)]
    return both if len(both) == 2 else None


def _names_its_value(command: Command) -> bool:
    match command:
        case Add(title=title, when=when):
            return bool(title and when and title.split()[0] not in ("and", "or"))
        case Change(target=aim, edit=edit):
            return aim != It() and bool(edit.when or (edit.title and isinstance(aim, Ids)))
    return False


def _whole(words: Span) -> Action:
    """As one command, by each reading in turn from the surest to the loosest."""
    action, clause = command_in(words), core(words)
    if action and not (isinstance(action.command, Remark) and action.command.topic == "unclear"):
        return action
    return after_a_preamble(words) or gist(clause) or replace(action or without_command(words), hunch=hunch(clause))


def _starts_a_command(words: Span) -> bool:
    start = words.between(words.start, min(words.stop, words.start + 12)).without("opening")
    if start.prefix("starts_a_command"):
        return True
    mended = start.between(start.start, min(start.stop, start.start + 1)).respelled()
    return bool(mended and mended.prefix("surely_a_command"))


def _cut(words: Span, joints: list[Span], first: Action) -> list[_Piece]:
    pieces = [_Piece(words.before(joints[0]), first)]
    for joint, stop in zip(joints, [*(joint.start for joint in joints[1:]), words.stop], strict=True):
        right, left = words.between(joint.stop, stop), pieces[-1]
        action = command_in(right)
        separate = _is_separate(left, joint, core(right), action) if action else False
        if action and separate is not False:
            pieces.append(_Piece(right, action, sure=bool(separate)))
        else:
            left.words, left.grown = words.between(left.words.start, stop), True
        if len(pieces) > ACTION_LIMIT:
            break
    return pieces


def _is_separate(left: _Piece, joint: Span, right: Span, action: Action) -> bool | None:
    """None where only the stored titles can tell."""
    first, second = left.action.command, action.command
    if isinstance(second, Remark | Answer):
        return second == Remark("negation") and not isinstance(first, Add) and joint.key != "and"
    if isinstance(second, Inspect) and right.match("id"):
        return False  # "complete #1, #3 and #4"
    if holds_own_words(first):
        return _ends_the_title(left, joint, right, action)
    names = [target_of(first), target_of(second)]
    return None if all(isinstance(name, Named) and not name.explicit for name in names) else True


def _ends_the_title(left: _Piece, joint: Span, right: Span, action: Action) -> bool | None:
    first, second = left.action.command, action.command
    title = first.title.split() if isinstance(first, Add) else []
    if right.prefix("number"):
        return False  # "July 18, 2014 at noon"
    if len(title) == 1 and left.words.suffix("task_verb") and joint.key in ("and", "&", ","):
        return False  # "sort and archive old mail"
    match second:
        case Show():
            return not describe(right, asking=True).unread or bool(right.find("mine"))
        case Add():
            # "Rinse the rice and add water" is one instruction; "call the bank and add milk" is two todos.
            instruction = title[1:2] == ["the"] and not core(left.words).prefix("add_an_errand")
            next_step = instruction and not (second.when or (right.prefix("add_a_verb") and " " in second.title))
            return bool(second.remind or right.find("names_todos") or (right.prefix("add_verb") and not next_step))
        case Change(target=It(), edit=edit) if edit.when:
            return True
        case Change(target=It()) | Delete(target=It()):
            return bool(right.prefix("acts_on_it"))
        case Change(target=Named(explicit=False)) | Delete(target=Named(explicit=False)):
            maybe_a_verb = len(title) == 1 or (len(title) == 2 and left.words.suffix("particle"))
            return True if right.prefix("surely_a_command") and not maybe_a_verb else None
        case Inspect(target=Named(explicit=False) | It()):
            return False
    return not right.match("everyday_word")


def _settled(pieces: list[_Piece]) -> list[Action]:
    actions: list[Action] = []
    for before, piece in zip([None, *pieces], pieces, strict=False):
        action = _whole(piece.words) if piece.grown else piece.action
        match action.command, before and before.action.command:
            case Add(title="", remind=True, when=When(repeat=None) as when), Add():
                action = replace(action, command=Change(It(), Edit(remind=when)))  # "…, remind me thursday"
        if before and not piece.sure and not isinstance(actions[-1].command, Either):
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
