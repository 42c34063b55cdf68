"""How to import, what a file holds, and what came of it."""

from datetime import datetime

from bot.conversation.import_replies import (
    Contents,
    Imported,
    ImportExplained,
    ImportKept,
    ImportPreviewed,
    NotImported,
    Unimported,
)
from bot.wording.message import Button, Buttons, Line, Message, count, joined
from todo_mcp import models

_MOST_CAUSES = 20
# Each tool's name, the words that it goes by, and how to get a file out of it.
_TOOLS = (
    ("Todoist", ("todoist",), "export a project as a CSV file, or download a backup from Settings"),
    ("Google Tasks", ("google",), "export only Tasks at takeout.google.com"),
    ("Trello", ("trello",), "export the board as JSON, from its menu"),
    ("Asana", ("asana",), "export the project as CSV, from its menu"),
    ("TickTick", ("tick",), "generate a backup in the web app's settings"),
    ("Outlook or Microsoft To Do", ("outlook", "microsoft", "ms"), "export the Tasks folder as CSV in classic Outlook"),
    ("Apple Reminders", ("apple", "reminders", "icloud"), "save the list as an .ics file, or paste it as a message"),
    ("Nextcloud or Thunderbird", ("nextcloud", "thunderbird", "ical", "ics"), "export the list as an .ics file"),
    ("Taskwarrior", ("taskwarrior",), "run task export > tasks.json"),
    ("Slack Lists", ("slack",), "download the list as CSV"),
    ("A spreadsheet", ("excel", "sheet", "spreadsheet", "csv", "xlsx"), "save it as CSV or xlsx, with a header row"),
    ("todo.txt or a Markdown checklist", ("todo.txt", "todotxt", "markdown", "obsidian"), "use the file as it is"),
)


def explained(outcome: ImportExplained, now: datetime) -> Message:
    if outcome.in_terminal:
        bring = 'run "todo-bot import FILE" in your shell.'
    else:
        bring = "send me the file in a direct message. I show what it holds before I add anything."
    words = outcome.tool.split()[::-1]  # "google sheets" is a spreadsheet
    for name, how in ((name, how) for word in words for name, starts, how in _TOOLS if word.startswith(starts)):
        return [Line(f"{name}: {how}."), Line(f"To import it, {bring}")]
    return [
        Line(f"To import your todos, {bring}"),
        *(Line(f"• {name}: {how}") for name, _, how in _TOOLS),
        Line("From any other tool, a CSV file with a header row will do.", "aside"),
    ]


def previewed(outcome: ImportPreviewed, now: datetime) -> Message:
    contents, counts, token = outcome.contents, outcome.counts, outcome.question.token
    more = counts.added + counts.skipped - len(contents.titles)
    return [
        Line(f"Import {_amount(contents, counts)}? (yes/no)"),
        *([Line("The file starts with:")] if counts.skipped else []),
        *(Line(f"• {title}") for title in contents.titles),
        *([Line(f"and {more:,} more", "aside")] if more else []),
        *_skipped(counts, "will be"),
        *_caveats(contents, "Not everything will carry over as it is:"),
        Buttons((Button("Import", None, token, "yes", "primary"), Button("Cancel", None, token, "no"))),
    ]


def report(outcome: Imported) -> Message:
    contents, counts = outcome.contents, outcome.counts
    if counts.added:
        headline = [Line(f"Imported {_amount(contents, counts)}."), *_skipped(counts, "was", "were")]
    elif counts.skipped:
        there = "its 1 todo is" if counts.skipped == 1 else f"all {counts.skipped:,} of its todos are"
        return [Line(f"There is nothing new to import: {there} already on the list.")]
    else:
        headline = [Line(f"I read that as {joined(list(contents.formats))}, and found no todos to import.")]
    return [*headline, *_caveats(contents, "Not everything carried over as it was:")]


def _amount(contents: Contents, counts: models.Imported) -> str:
    statuses = [f"{number:,} {status}" for status, number in counts.by_status.items() if number]
    split = f" ({', '.join(statuses)})" if counts.by_status.get("pending") != counts.added else ""
    return f"{count(counts.added)}{split} from {joined(list(contents.formats))}"


def _skipped(counts: models.Imported, one: str, many: str = "") -> Message:
    verbs = (
        f"is already on the list, and {one}" if counts.skipped == 1 else f"are already on the list, and {many or one}"
    )
    return [Line(f"{count(counts.skipped)} {verbs} skipped.")] if counts.skipped else []


def _caveats(contents: Contents, heading: str) -> Message:
    causes = sorted(contents.lost.items(), key=lambda each: -each[1])
    message: Message = [Line(heading)] if causes else []
    message += [Line(f"• {cause[:1].upper()}{cause[1:]}: {number:,}") for cause, number in causes[:_MOST_CAUSES]]
    if rest := causes[_MOST_CAUSES:]:
        message.append(Line(f"• For other causes: {sum(number for _, number in rest):,}"))
    return message + [Line(f"Numeric dates are read {order}.") for order in contents.date_orders]


def not_imported(outcome: NotImported, now: datetime) -> Message:
    what = f"'{outcome.name}'" if outcome.name else "that"
    if outcome.in_passing:
        return [Line(f"I kept nothing from {what}. {outcome.cause}", "aside")]
    return [Line(f"I can't import {what}. {outcome.cause}")]


def kept(outcome: ImportKept, now: datetime) -> Message:
    todo, token = outcome.changed, outcome.question.token
    return [
        Line(f"I removed nothing: '{todo.title}' (#{todo.id}) has changed since the import, and that would be lost."),
        Line("Keep each todo that has changed, with its steps, and remove the rest of the import? (yes/no)"),
        Buttons((Button("Remove the rest", None, token, "yes", "danger"), Button("Cancel", None, token, "no"))),
    ]


def unimported(outcome: Unimported, now: datetime) -> Message:
    if not outcome.count:
        return [Line("I removed nothing, as all that is left of that import has changed.")]
    removed = f"Removed {count(outcome.count, 'imported todo')}"
    return [Line(f"{removed}, and kept what had changed." if outcome.spared_changed else f"Undone. {removed}.")]
