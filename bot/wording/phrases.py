"""Fixed sentences, and the examples that help is made of. Tests run every example."""

from bot.commands import IN_A_CHANNEL, Remark
from bot.conversation.notes import NoteKind
from bot.language.parser import ACTION_LIMIT, MESSAGE_LIMIT
from bot.wording.message import Line, Message, joined
from todo_mcp.arguments import MOST_AT_ONCE
from todo_mcp.models import DESCRIPTION_LIMIT, MOST_REMINDERS, TITLE_LIMIT

NOTES: dict[NoteKind, str] = {
    "already_done": "That was already done, so I changed nothing.",
    "already_answered": "That was already answered, so I changed nothing.",
    "cancelled": "OK, I left that as it is.",
    "expired": "That has expired, so I changed nothing. Please ask me again.",
    "nothing_to_answer": "I have no open question, so I changed nothing. If one expired, please ask me again.",
    "nothing_to_undo": "There is nothing to undo in this conversation.",
    "undo_stops_at_delete": "I can't undo that: the last change was a delete, which is permanent.",
    "cannot_undo": 'Undo only takes back changes to todos, and that was not one. "undo" again goes further back.',
    "nothing_left": "That leaves no todos, so I changed nothing.",
    "no_more": "There is no more to show.",
    "no_such_position": "The last list I showed has no todo in that place. Try its id.",
    "no_such_words": 'I can\'t tell which words to replace. Give the whole title, as in "rename it to …".',
    "no_due_date": "That todo has no due date to count from. Give it one, or name a time for the reminder.",
    "no_due_time": "That todo is due all day, so it has no time to move from. Name the new time instead.",
    "finished_never_reminds": "That todo is finished, so it won't remind you. Reopen it first.",
    "in_the_past": "That time has already passed, so I changed nothing.",
    "title_too_long": f'A title can have up to {TITLE_LIMIT} characters, so nothing was saved. Put more after "note:".',
    "description_too_long": f"A note can have up to {DESCRIPTION_LIMIT:,} characters, so I changed nothing.",
    "cannot_assign": "I can only give todos to active people in this workspace, so I changed nothing.",
    "assign_needs_channel": 'Only a channel\'s todo can be assigned. To hand someone a todo, say "ask @someone to …".',
    "no_such_request": "You have no pending request like that.",
    "not_your_button": "Only the person who asked can use that button.",
    "not_a_member": "I couldn't confirm that you are in that todo's channel, so I left it alone.",
    "busy": "I'm still working through your earlier messages, so I left that one. Please send it again in a moment.",
    "too_many_todos": f"One change can cover up to {MOST_AT_ONCE:,} todos, so I changed nothing.",
    "edit_too_late": "I only follow an edit to your latest message, so nothing changed. Send it as a new one.",
    "outsider": "I only keep todos for people in the workspace that installed me.",
    "no_profile": "Slack didn't tell me your time zone, so nothing was saved. Please try again.",
    "does_not_repeat": "That todo doesn't repeat, so I changed nothing. You can move it, or snooze it.",
    "no_such_occurrence": "That repeat has no occurrence to come then, so I changed nothing.",
    "several_in_rule": 'That repeat has several days or times, so give its whole new rule, as in "every monday at 9".',
    "has_open_steps": "That todo still has open steps, so I left it. Complete it by itself to finish them too.",
    "too_many_reminders": f"A todo can have up to {MOST_REMINDERS} reminders, so I changed nothing.",
    "nothing_dated": "None of those has a due date to move, so I changed nothing.",
    "announce_needs_channel": 'Nothing was saved, as I need a channel for that. Name one: "remind #channel to …".',
    "not_in_channel": "I can only use a channel's list if we are both in it. If you are, invite me and ask again.",
    "bot_not_in_channel": "I'm not in that channel, so I changed nothing. Invite me there, and ask again.",
    "back_before_leaving": "That time away ends before it starts, so I changed nothing.",
    "nudged_recently": "They were nudged about that in the last hour, so I sent nothing.",
    "steps_one_level": "A step can't have steps of its own, so I changed nothing. Add them to its parent.",
    "steps_need_channel": "Steps can go to other people only on a channel's list, so nothing was saved.",
    "step_needs_title": "Each step needs a title that says what to do, so nothing was saved.",
    "step_needs_date": "One of those steps has no date that I can keep, so nothing was saved.",
    "name_the_channel": "That would show this message in a channel, so nothing was saved. Name the channel to do it.",
    "rename_first": "That title won't tell them what to do, so I sent nothing. Rename it, and ask again.",
    "send_the_file_again": "I no longer have that file or list, so I imported nothing. Please send it again.",
    "crashed_unsaved": "Something went wrong on my side. Nothing was saved.",
    "crashed_saved": "Something went wrong on my side, after a change was saved. Please check your list.",
}

EXAMPLES = {
    "add": ["add send the invoice friday at 3pm #work", "add urgent: fix the login page"],
    "remind": ["remind me to call the bank at 3", "remind me about #1 an hour before"],
    "show": ["show my tasks", "what's due today?", "search invoice"],
    "complete": ["done 2", "mark the bank one as done"],
    "reschedule": ["move #1 to monday"],
    "rename": ["rename #1 to send the March invoice"],
    "priority": ["make #1 urgent"],
    "tag": ["tag #1 #finance"],
    "repeat": ["add water the plants every tuesday and saturday"],
    "schedule": [
        "remind me to take pills at 8am and 8pm every day",
        "add payroll on the last business day of every month",
    ],
    "skip": ["skip #4", "skip #4 next tuesday"],
    "pause": ["pause #4", "resume #4"],
    "snooze": ["snooze #1 until monday"],
    "archive": ["archive #1", "restore #1"],
    "undo": ["undo"],
    "delete": ["delete #1"],
    "assign": ["ask @someone to write the postmortem by thursday"],
    "others": ["remind @someone about the interview in 3 hours"],
    "channel": ["remind #channel to post updates every friday at 4pm", "what's open in #channel?"],
    "away": ["I'm away until next monday", "I'm back"],
    "digest": ["digest at 8am", "digest weekdays only", "digest off"],
    "plan": ["plan my day", "what's next?"],
    "review": ["weekly review"],
    "tags": ["list my tags", "rename tag #work to #office"],
    "import": ["import", "import my tasks from todoist"],
    "export": ["export my todos", "export as ics"],
}
# These are said in a channel.
TEAM_EXAMPLES = {
    "owners": ["@someone to draft the launch post by friday", "I'll take #1", "assign #1 to @someone"],
    "team": ["who has what?", "what's unassigned?", "who's late?", "digest at 9am"],
    "chasing": ["nudge @someone about the launch post", "what does @someone owe me?"],
    "steps": ["break #1 into outline, draft and review"],
}
_EVERY_EXAMPLE = EXAMPLES | TEAM_EXAMPLES
_OVERVIEW = ("add", "remind", "repeat", "show", "complete", "reschedule", "priority", "assign", "undo")
FIRST_STEPS = [EXAMPLES["add"][0], EXAMPLES["remind"][0], EXAMPLES["show"][1]]

_REMARKS = {
    "greeting": f'Hi! I keep your todos. Try "{FIRST_STEPS[0]}", or say "help".',
    "thanks": "Any time.",
    "negation": "OK, I changed nothing.",
    "not_yours": 'Other people\'s lists are private. "what am I waiting on?" shows what you asked of them.',
    "id_or_hour": 'That could be a todo or a time, so I changed nothing. Say it like "I meant #5" or "I meant 5pm".',
    "invalid": "A search, a tag or a length of time in that is too long, so I changed nothing.",
    "too_long": f"A message can have up to {MESSAGE_LIMIT:,} characters, so I changed nothing.",
    "too_many": f"A message can have up to {ACTION_LIMIT} actions, so I changed nothing.",
}


def _quoted(examples: list[str]) -> str:
    return " · ".join(f'"{example}"' for example in examples)


def remark(said: Remark) -> Message:
    nearest = _EVERY_EXAMPLE.get(said.about)
    if said.topic == "unclear":
        hint = f"The nearest I can do: {_quoted(nearest)}" if nearest else 'Say "help" to see what I can do.'
        return [Line(f"I didn't understand that, so I changed nothing. {hint}")]
    if said.topic == "unread_date":
        return [Line(f"I can't read '{said.about}' as a date. Try a day, such as friday or June 5.")]
    if said.topic != "help":
        return [Line(_REMARKS[said.topic])]
    if nearest:
        return [Line(f"Say it like this: {_quoted(nearest)}")]
    return _overview(in_a_channel=said.about == IN_A_CHANNEL)


def _overview(in_a_channel: bool) -> Message:
    own = [Line(f"• {EXAMPLES[kind][0]}") for kind in _OVERVIEW]
    team = [Line(f"• {examples[0]}") for examples in TEAM_EXAMPLES.values()]
    others = joined([kind for kind in EXAMPLES if kind not in _OVERVIEW], "or")
    more = Line(f'For more, say "help" and {others}.', "aside")
    if in_a_channel:
        return [Line("Mention me here, in plain English:"), *team, Line("And for any todo:"), *own, more]
    return [Line("Talk to me in plain English:"), *own, Line("With your team, mention me in a channel:"), *team, more]
