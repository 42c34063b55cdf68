"""A whole reply as one message."""

from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import groupby
from typing import Any

from bot.commands import Action, Change, Edit, Exactly, Remark
from bot.conversation import import_replies, replies, request_replies, view_replies
from bot.conversation.replies import Created, Dropped, Failed, Listed, Outcome, Reply
from bot.conversation.turn import refs
from bot.wording import account, changes, dates, importing, phrases, questions, team, todos, views
from bot.wording.message import Button, Buttons, Line, Message, Row, channel_link, joined

_NamesItsList = Listed | view_replies.Planned | view_replies.Reviewed  # in its headline


def _failed(outcome: Failed, now: datetime) -> Message:
    error = outcome.error
    match error.code:
        case "conflict" if error.todo:
            return [
                Line(error.message),
                Line(f"I changed nothing. It is now #{error.todo.id} '{error.todo.title}'.", "aside"),
            ]
        case "unavailable":
            return [Line("I can't reach my database, so that was not saved. Please try again in a moment.")]
        case "internal":
            return [Line(phrases.NOTES["crashed_unsaved"])]
        case "unconfirmed":
            return [Line("I lost my database while saving, so I can't tell if that was saved. Please check your list.")]
    return [Line(f"{error.message.rstrip('.')}. Nothing was saved.")]


def _dropped(outcome: Dropped, now: datetime) -> Message:
    return [Line(f"I did not do the rest: {joined([repr(words[:80]) for words in outcome.actions])}.")]


_WORDING: dict[type, Callable[[Any, datetime], Message]] = {
    replies.Note: lambda note, now: [Line(phrases.NOTES[note.kind])],
    Remark: lambda said, now: phrases.remark(said),
    replies.Undone: changes.undone,
    replies.StepsAdded: changes.steps_added,
    replies.Progressed: questions.progressed,
    replies.NotInChannel: changes.not_in_channel,
    replies.Listed: todos.listed,
    replies.NeedsChannel: todos.needs_channel,
    replies.Inspected: todos.inspected,
    view_replies.Planned: views.planned,
    view_replies.Reviewed: views.reviewed,
    view_replies.TagsListed: views.tags_listed,
    view_replies.TagRenamed: views.tag_renamed,
    replies.Confirming: questions.confirming,
    replies.Choosing: questions.choosing,
    replies.NotFound: questions.not_found,
    replies.Offering: questions.offering,
    replies.Guessing: questions.guessing,
    replies.Asking: questions.asking,
    replies.Requested: team.requested,
    request_replies.Nudged: team.nudged,
    request_replies.RequestMoved: team.request_moved,
    request_replies.HandedOver: team.handed_over,
    replies.Withdrawn: team.withdrawn,
    replies.AwaySet: account.away_set,
    replies.Awaited: team.awaited,
    replies.DigestSet: account.digest_set,
    replies.Exported: account.exported,
    replies.TokensShown: account.tokens_shown,
    import_replies.ImportExplained: importing.explained,
    import_replies.ImportPreviewed: importing.previewed,
    import_replies.Imported: lambda outcome, now: importing.report(outcome),
    import_replies.NotImported: importing.not_imported,
    import_replies.ImportKept: importing.kept,
    import_replies.Unimported: importing.unimported,
    Dropped: _dropped,
    Failed: _failed,
}


def _for_a_new_todo(created: Created, now: datetime) -> list[Button]:
    buttons = [todos.control("Edit", "edit", created.todo, created.channel)]
    if (when := created.maybe_when) and when.due:
        this = Exactly(refs([created.todo], created.channel), confirmed=True)
        buttons.append(Button(f"Make it due {dates.moment(when.due, now)}", Action(Change(this, Edit(when=when)))))
    return buttons


def worded(reply: Reply) -> Message:
    message: Message = []
    # "I changed nothing" would be false beside a change.
    said = [each for each in enumerate(reply.outcomes) if each[1] != Remark("negation")]
    for channel, group in groupby(said or enumerate(reply.outcomes[:1]), lambda each: reply.elsewhere.get(each[0])):
        outcomes = [outcome for _, outcome in group]
        if channel and not all(isinstance(each, _NamesItsList) for each in outcomes):
            message.append(Line(f"In {channel_link(channel)}:", "aside"))
        message += _in_words(outcomes, reply.now)
    message += _closing_buttons(reply)
    if reply.elsewhere:
        _keep_for_the_asker(message)
    return message


def _closing_buttons(reply: Reply) -> Message:
    """Undo, unless it would stand beside the answers to a question."""
    if not reply.undo or (reply.asked and not isinstance(reply.outcomes[-1], replies.Progressed)):
        return []
    only = reply.outcomes[0] if len(reply.outcomes) == 1 else None
    edit = _for_a_new_todo(only, reply.now) if isinstance(only, Created) else []
    return [Buttons((Button("Undo", Action(reply.undo), reply.undo.token), *edit))]


def _in_words(said: Sequence[Outcome], now: datetime) -> Message:
    message: Message = []
    for are_deeds, outcomes in groupby(said, lambda outcome: isinstance(outcome, changes.Deed)):
        if are_deeds:
            message += changes.deeds([each for each in outcomes if isinstance(each, changes.Deed)], now)
        else:
            message += [part for outcome in outcomes for part in _WORDING[type(outcome)](outcome, now)]
    return message + team.absences([todo for outcome in said for todo in replies.todos_written(outcome)], now)


def _keep_for_the_asker(message: Message) -> None:
    """A channel's buttons are everyone's only in that channel."""
    for part in message:
        buttons = part.buttons if isinstance(part, Buttons) else [part.button] if isinstance(part, Row) else []
        for button in filter(None, buttons):
            button.shared = False
