"""Todos from a file or a long pasted list: a preview, then one write."""

import asyncio
import pickle
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from bot import files
from bot.commands import Action, Add, Answer, ConfirmImport, Import, Offer, Ref, Remark, Reversal, Undo, Unsure
from bot.conversation.import_replies import (
    Contents,
    Imported,
    ImportExplained,
    ImportKept,
    ImportPreviewed,
    NotImported,
    Unimported,
)
from bot.conversation.replies import Note, Outcome
from bot.conversation.turn import Turn, Upload
from bot.files.items import check_rows, check_size
from bot.language.matching.sentence import LocalTime
from bot.todos import Fields
from todo_mcp.models import ToolError

_PREVIEWED = 5  # titles
# Reading takes many times a file's size in memory. Threads of its own also leave the shared ones to messages.
_READERS = ThreadPoolExecutor(2, "import")


def prepared(named: Sequence[tuple[str, bytes]], local: LocalTime) -> tuple[list[Fields], Contents]:
    """The todos of all these files, as one import."""
    todos: list[Fields] = []
    readings: list[files.Reading] = []
    for name, data in named:
        try:
            readings.append(files.read(name, data, local))
            check_rows(sum(len(each.items) for each in readings))
            todos += files.to_todos(readings[-1])
        except files.Unreadable as error:
            raise files.Unreadable(f"{name}: {error}" if len(named) > 1 else str(error)) from None
    return todos, Contents(
        formats=list(dict.fromkeys(each.format for each in readings)),
        titles=[todo["title"] for todo in todos[:_PREVIEWED]],
        lost=sum((each.lost for each in readings), Counter[str]()),
        date_orders=list(dict.fromkeys(each.date_order for each in readings if each.date_order)),
    )


def with_files(actions: Sequence[Action], uploads: Sequence[Upload]) -> list[Action]:
    """What a message with files asks for: its commands, and then a look at the files."""
    idle: tuple[type, ...] = (Remark, Import)
    if any(not each.refusal for each in uploads):  # the words are then likely to be about the file: "my old tasks"
        idle += (Offer, Unsure, Answer)
        actions = [each for each in actions if not (isinstance(each.command, Add) and each.command.points)]
    kept = [each for each in actions if not isinstance(each.command, idle)]
    return [*kept, Action(Import(attached=True), personal=True, words="import the file")]


async def start(turn: Turn, command: Import) -> Outcome:
    uploads = turn.incoming.uploads
    if command.attached and not uploads:  # a question came between
        return Note("send_the_file_again")
    if not (command.attached or command.text):
        return ImportExplained(command.tool, in_terminal=turn.incoming.surroundings is None)
    try:
        named = await _fetched(uploads) if command.attached else [("pasted.md", command.text.encode(errors="replace"))]
        return await _preview(turn, named)
    except files.Unreadable as error:
        return NotImported(str(error), uploads[0].name if len(uploads) == 1 else "", bool(turn.reply.outcomes))


async def _fetched(uploads: Sequence[Upload]) -> list[tuple[str, bytes]]:
    if refused := next((each for each in uploads if each.refusal), None):
        raise files.Unreadable(f"{refused.name}: {refused.refusal}" if len(uploads) > 1 else refused.refusal)
    check_size(sum(each.size for each in uploads))
    return [(each.name, await each.fetch()) for each in uploads]


async def _preview(turn: Turn, named: Sequence[tuple[str, bytes]]) -> Outcome:
    todos, contents = await asyncio.get_running_loop().run_in_executor(_READERS, prepared, named, turn.incoming.local)
    counts = await turn.todos(turn.channel).import_todos(todos, dry_run=True)
    if not counts.added:
        return Imported(contents, counts)
    # As bytes it is compact, its size is known, and the garbage collector has nothing to walk.
    packed = await asyncio.to_thread(pickle.dumps, (todos, contents))
    if len(packed) > turn.previews.maxsize:
        raise files.Unreadable("It holds too much text for one import. Split it, and import each part.")
    question = turn.question("reading")
    question.options["yes"] = (replace(turn.action, command=ConfirmImport(question.token), places=()),)
    turn.previews[question.token] = packed
    return ImportPreviewed(question, contents, counts)


async def confirm(turn: Turn, command: ConfirmImport) -> Outcome:
    if not (packed := turn.previews.get(command.token)):
        return Note("send_the_file_again")
    todos, contents = await asyncio.to_thread(pickle.loads, packed)
    counts = await turn.todos(turn.channel).import_todos(todos)
    turn.previews.pop(command.token, None)
    turn.refer_to([], None)
    if counts.first_id:
        first = Ref(counts.first_id, channel=turn.channel, created_at=counts.imported_at)
        turn.remember([Reversal(first, imported_up_to=counts.last_id)])
    return Imported(contents, counts)


async def take_back(turn: Turn, reversal: Reversal) -> Outcome:
    """If some of its todos have changed since, it removes nothing, and offers to remove the others."""
    first, last_id, spares = reversal.ref, reversal.imported_up_to, reversal.spares_changed
    assert first.created_at and last_id
    try:
        count = await turn.todos(first.channel).unimport(first.id, last_id, first.created_at, spare_changed=spares)
    except ToolError as error:
        if error.code != "conflict" or not error.todo:
            raise
        question = turn.question("reading")
        the_others = Undo(question.token, replace(reversal, spares_changed=True))
        question.options["yes"] = (replace(turn.action, command=the_others, places=()),)
        return ImportKept(question, error.todo)
    turn.reply.wrote = True
    turn.refer_to([], None)
    return Unimported(count, spares) if count or spares else Note("already_done")
