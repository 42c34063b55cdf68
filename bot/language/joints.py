"""Whether a comma or an "and" stands between two commands, or inside one."""

from enum import Enum, auto
from itertools import dropwhile

from bot.commands import Add, Answer, Change, Command, Delete, Inspect, It, Named, Remark, Show, target_of
from bot.language.clauses import core, holds_own_words
from bot.language.filters import describe
from bot.language.matching.sentence import Span


class Cut(Enum):
    NO = auto()
    YES = auto()
    MAYBE = auto()  # only the stored titles can tell


def _cut_if(condition: object) -> Cut:
    return Cut.YES if condition else Cut.NO


def joints_in(words: Span, clause: Span) -> list[Span]:
    """The separators that stand inside the line's courtesy, or after an opening "yes"."""
    return [
        joint.span
        for joint in words.find_all("separator")
        if joint.span.stop < clause.stop
        and (clause.start < joint.span.start or words.before(joint.span).match("agreement"))
        and not (words.between(joint.span.start, words.stop).prefix("except") and clause.find("all_or_them"))
    ]


def before_commands(words: Span, joints: list[Span]) -> list[Span]:
    possible = [joint for joint in joints if _starts_a_command(words.after(joint))]
    return list(dropwhile(lambda joint: _is_between_ids(words, joint), possible))


def _is_between_ids(words: Span, joint: Span) -> bool:
    """True in "#2 and #4 are done" and "move 1, 3 and 4 to friday"; false in "complete #2 and #4 is urgent"."""
    before = core(words.before(joint))
    verb = before.prefix("move")
    return bool((before.after(verb.span) if verb else before).match("ids") and words.after(joint).prefix("id"))


def _starts_a_command(words: Span) -> bool:
    start = words.between(words.start, min(words.stop, words.start + 12)).without("opening")
    if start.prefix("starts_a_command") or _starts_a_report(start):
        return True
    mended = start.between(start.start, min(start.stop, start.start + 1)).respelled()
    return bool(mended and mended.prefix("surely_a_command"))


def _starts_a_report(words: Span) -> bool:
    """As in "…, the invoice is urgent" and "…and called the dentist"."""
    return bool(words.prefix("opens_a_report") or (words and words.tokens[0].key.endswith("ed")))


def cut_between(left: Span, first: Command, joint: Span, right: Span, second: Command) -> Cut:
    if isinstance(second, Remark | Answer):
        return _cut_if(second == Remark("negation") and not isinstance(first, Add) and not joint.match("plain_and"))
    if isinstance(second, Inspect) and right.match("id"):
        return Cut.NO  # "complete #1, #3 and #4"
    if holds_own_words(first):
        title = first.title.split() if isinstance(first, Add) else []
        return _cut_after_a_title(left, title, joint, right, second)
    names = [target_of(first), target_of(second)]
    return Cut.MAYBE if all(isinstance(name, Named) and not name.explicit for name in names) else Cut.YES


def _cut_after_a_title(left: Span, title: list[str], joint: Span, right: Span, second: Command) -> Cut:
    if right.prefix("number") or right.prefix("it_is"):
        return Cut.NO  # "July 18, 2014 at noon", "call mom, it's urgent"
    if _starts_a_report(right) and not right.prefix("starts_a_command"):
        return Cut.NO  # "buy rice and boiled eggs"
    if len(title) == 1 and left.suffix("task_verb") and joint.match("between_verbs"):
        return Cut.NO  # "sort and archive old mail"
    match second:
        case Show():
            return _cut_if(not describe(right, asking=True).unread or right.find("mine"))
        case Add() if not title:  # after a note or a new name
            return _cut_if(second.remind or right.find("names_todos") or right.prefix("add_a_verb"))
        case Add():
            is_a_todo = second.when or (right.prefix("add_a_verb") and " " in second.title)
            next_step = (_is_a_step(left, title) or right.prefix("add_to")) and not is_a_todo
            return _cut_if(second.remind or right.find("names_todos") or (right.prefix("add_verb") and not next_step))
        case Change(target=It(), edit=edit) if edit.when or edit.reminds:
            return Cut.YES
        case Change(target=It()) | Delete(target=It()):
            return _cut_if(right.prefix("acts_on_it"))
        case Change(target=Named(explicit=False)) | Delete(target=Named(explicit=False)):
            maybe_a_verb = len(title) == 1 or (len(title) == 2 and left.suffix("particle"))
            doubtful = maybe_a_verb or left.find("remind_me") or _is_a_step(left, title)
            return Cut.YES if right.prefix("surely_a_command") and not doubtful else Cut.MAYBE
        case Inspect(target=Named(explicit=False) | It()):
            return Cut.NO
    return _cut_if(not right.match("everyday_word"))


def _is_a_step(words: Span, title: list[str]) -> bool:
    """Whether more of one instruction may follow, as after "rinse the rice" but not after "call the bank"."""
    has_a_verb = title[1:2] == ["the"] or (len(title) > 1 and core(words).prefix("add_a_verb"))
    return bool(has_a_verb and not core(words).prefix("add_an_errand"))
