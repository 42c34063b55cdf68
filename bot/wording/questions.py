"""Questions, and the buttons that answer them."""

import re
from collections.abc import Sequence
from datetime import datetime
from itertools import zip_longest
from typing import Literal

from bot.commands import (
    ME,
    Action,
    Add,
    AddSteps,
    Change,
    Delete,
    Exactly,
    Ids,
    Inspect,
    Matching,
    MoveRequest,
    Named,
    Nudge,
    Show,
    Waiting,
    When,
    target_of,
)
from bot.conversation.clarifying import option_for
from bot.conversation.context import Question
from bot.conversation.replies import Asking, Choosing, Confirming, Guess, Guessing, NotFound, Offering, Progressed
from bot.conversation.shifts import MOST_PREVIEWED
from bot.wording import dates
from bot.wording.changes import progress
from bot.wording.edits import phrasing
from bot.wording.message import Button, Buttons, Line, Message, Row, channel_link, count, joined, mention
from bot.wording.todos import row
from todo_mcp.models import Todo
from todo_mcp.repeat import FEWEST_MINUTES
from todo_mcp.values import Moment

_MOST_LISTED = MOST_PREVIEWED
_A_SCHEDULE = re.compile(r"\b(every\w*|each|twice|times|(hour|dai|week|month|year|night|minute)ly|\w+days)\b", re.I)


def _answer(question: Question, option: str, label: str, style: Literal["primary", "danger"] | None = None) -> Button:
    """One about a single todo carries its action, so that it outlives the conversation."""
    action = next(iter(question.options.get(option, ())), None)
    return Button(label, action if action and _stands_alone(action) else None, question.token, option, style)


def _stands_alone(action: Action) -> bool:
    target = target_of(action.command)
    return isinstance(action.command, Show) or (isinstance(target, Exactly) and len(target.refs) == 1)


def confirming(outcome: Confirming, now: datetime) -> Message:
    todos, deleting = outcome.todos, outcome.edit is None
    subject = count(len(todos), "pending todo" if outcome.only_pending else "todo")
    subject = f"'{todos[0].title}'" if len(todos) == 1 else subject
    if outcome.steps:
        subject += f" and {count(len(outcome.steps), 'step' if deleting else 'open step')}"
    warning = " This cannot be undone." if deleting else ""
    prompt = Line(f"{phrasing(outcome.edit, now).ask.format(subject)}?{warning} (yes/no)")
    return [prompt, *_what_it_covers(outcome, now), _ways_to_confirm(outcome.question, deleting)]


def _what_it_covers(outcome: Confirming, now: datetime) -> Message:
    todos = outcome.todos
    message: Message = []
    if len(todos) > 1 or outcome.undated:
        shown = zip_longest(todos[:_MOST_LISTED], outcome.landings)
        message += [Line(f"#{todo.id} {todo.title}{_place(todo)}{_landing(todo, to, now)}") for todo, to in shown]
        message += _unlisted(todos)
    elif outcome.only_pending:
        message.append(Line("That is 1 pending todo.", "aside"))
    message += [Line(f"↳ #{step.id} {step.title}") for step in outcome.steps[:_MOST_LISTED]]
    message += _unlisted(outcome.steps)
    if outcome.undated:
        stay = "stays as it is" if outcome.undated == 1 else "stay as they are"
        message.append(Line(f"{count(outcome.undated)} with no due date {stay}.", "aside"))
    return message


def _ways_to_confirm(question: Question, deleting: bool) -> Buttons:
    if deleting:
        buttons = [_answer(question, "yes", "Delete", "danger"), _answer(question, "archive", "Archive")]
        buttons += [_answer(question, "mute", "Keep it, without reminders")] if "mute" in question.options else []
    else:
        buttons = [_answer(question, "yes", "Yes", "primary")]
        buttons += [_answer(question, "alone", "Leave the steps open")] if "alone" in question.options else []
    return Buttons((*buttons, _answer(question, "no", "Cancel")))


def _unlisted(todos: Sequence[Todo]) -> Message:
    return [Line(f"and {len(todos) - _MOST_LISTED:,} more", "aside")] if todos[_MOST_LISTED:] else []


def _place(todo: Todo) -> str:
    return f" · in {channel_link(todo.channel)}" if todo.channel else ""


def progressed(outcome: Progressed, now: datetime) -> Message:
    parent, question = outcome.parent, outcome.question
    if not question:
        return [Line(f"'{parent.title}' (#{parent.id}): {progress(parent)}", "aside")]
    return [
        Line(f"That was the last step of '{parent.title}' (#{parent.id}). Mark it as complete too? (yes/no)"),
        Buttons((_answer(question, "yes", "Complete it", "primary"), _answer(question, "no", "Not yet"))),
    ]


def _landing(todo: Todo, lands: Moment | None, now: datetime) -> str:
    if not lands:
        return ""
    return f" · {dates.moment(todo.due_date, now) if todo.due_date else 'no date'} → {dates.moment(lands, now)}"


def _choices(question: Question, todos: Sequence[Todo], now: datetime) -> list[Row]:
    return [
        row(todo, question.candidates[0].channel, now, _answer(question, option_for(ref), "This one"))
        for todo, ref in zip(todos, question.candidates, strict=False)
    ]


def choosing(outcome: Choosing, now: datetime) -> Message:
    message: Message = [Line(f"Found {count(outcome.total)} matching '{outcome.name}'. Which one?")]
    message += _choices(outcome.question, outcome.todos, now)
    if hidden := outcome.total - len(outcome.todos):
        message.append(Line(f"and {hidden:,} more. Give its id, or more of its title.", "aside"))
    return message


def not_found(outcome: NotFound, now: datetime) -> Message:
    if outcome.name is None:
        message: Message = [Line("I couldn't find that todo. Would you like to see your list?")]
    else:
        message = [Line(f"I couldn't find a todo matching '{outcome.name}'. Show your list?")]
    if outcome.similar:
        message += [Line("Or did you mean:", "aside"), *_choices(outcome.question, outcome.similar, now)]
    return [*message, Buttons((_answer(outcome.question, "yes", "Show list"),))]


def offering(outcome: Offering, now: datetime) -> Message:
    adds = outcome.adds
    if len(adds) == 1:
        message: Message = [Line(f"{_adding(adds[0], now)}? (yes/no)")]
    else:
        message = [Line(f"Add these {count(len(adds))}? (yes/no)"), *(Line(f"• {_with_doers(add)}") for add in adds)]
    return [
        *message,
        Buttons((_answer(outcome.question, "yes", "Add", "primary"), _answer(outcome.question, "no", "No"))),
    ]


def _doers(todo: Add) -> str:
    return joined(["you" if user == ME else mention(user) for user in todo.for_users])


def _with_doers(todo: Add) -> str:
    return " · ".join(filter(None, [todo.title, _doers(todo)]))


def _adding(todo: Add, now: datetime) -> str:
    due = todo.when and todo.when.due
    when = dates.moment(due, now) if due else ""
    due_then = f", due {when}" if when else ""
    if todo.for_users:
        return f"Give '{todo.title}' to {_doers(todo)}{due_then}"
    if todo.announces_to:
        return f"Announce '{todo.title}' {when}".rstrip()
    return f"Add '{todo.title}' as a todo{due_then}" if todo.title else "Add a todo"


def guessing(outcome: Guessing, now: datetime) -> Message:
    """The likeliest reading is asked, and each other one is a button."""
    first, *others = (_guessed(guess, now) for guess in outcome.guesses)
    buttons = [_answer(outcome.question, f"or{number}", label) for number, label in enumerate(others, 1)]
    yes, no = _answer(outcome.question, "yes", "Yes", "primary"), _answer(outcome.question, "no", "No")
    return [Line(f"{first}? (yes/no)"), Buttons((yes, *buttons, no))]


def _guessed(guess: Guess, now: datetime) -> str:
    match guess.action.command:
        case Add() as todo:
            return _adding(todo, now)
        case Change(edit=edit):
            return phrasing(edit, now).ask.format(_subject(guess))
        case AddSteps(steps=steps):
            return f"Add {joined([repr(step.title) for step in steps])} as steps of {_subject(guess)}"
        case Nudge(person=person):
            return f"Nudge {mention(person) if person else 'them'}"
        case MoveRequest():
            return "Move that request"
        case Waiting():
            return "Show what you are waiting on"
        case Delete():
            return f"Delete {_subject(guess)}"
        case Inspect():
            return f"Show {_subject(guess)}"
    return "Show the todos that match"


def _subject(guess: Guess) -> str:
    match target_of(guess.action.command):
        case _ if guess.todo:
            return f"'{guess.todo.title}'"
        case Named(name):
            return f"'{name}'"
        case Ids(ids):
            return ", ".join(f"#{id}" for id in ids[:_MOST_LISTED])
        case Matching():
            return "those todos"
    return "that todo"


def asking(outcome: Asking, now: datetime) -> Message:
    question = outcome.question
    match question.kind:
        case "title" if isinstance(todo := question.action.command, Add) and todo.title:
            lacks = "I see no message that it points to" if todo.points else "they won't have seen this conversation"
            return [Line(f"'{todo.title}' doesn't say enough, as {lacks}. What should I call this todo?")]
        case "title":
            return [Line("Title can't be empty. What should I call this todo?")]
        case "date":
            return _asking_for_a_date(question, outcome.about or When(), now)
        case "which_list":
            buttons = (_answer(question, "mine", "My list"), _answer(question, "channel", "Channel's list"))
            return [Line("Which list do you mean: yours or this channel's?"), Buttons(buttons)]
    return [Line("Which todo do you mean? Give its id or its title.")]


def _asking_for_a_date(question: Question, said: When, now: datetime) -> Message:
    if said.due:
        meant = dates.moment(said.due, now, in_full=True)
        return [
            Line(f"The weekday in '{said.impossible}' doesn't match its date. Do you mean {meant}? (yes/no)"),
            Buttons((_answer(question, "yes", "Yes", "primary"), _answer(question, "no", "Cancel"))),
        ]
    if not said.impossible:
        return [Line("When should it be due?")]
    if _A_SCHEDULE.search(said.impossible):
        limit = f"The most often that I can repeat is every {FEWEST_MINUTES} minutes."
        return [
            Line(f"'{said.impossible}' is no schedule that I can keep. When should it repeat?"),
            Line(f'Try "every 2 hours" or "every monday at 9", or say "no date". {limit}', "aside"),
        ]
    return [Line(f"'{said.impossible}' is no date that I can keep. When should it be? (or say \"no date\")")]
