"""A Trello board exported as JSON."""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any

from pydantic import Field

from bot.files.carrying import dated, keep, leave_out
from bot.files.items import Item, Reading, check_rows
from bot.files.json_records import Named, Record
from bot.language.matching.sentence import LocalTime

_LONGEST_LEAD = 366 * 24 * 60  # minutes


class _Entry(Named):
    id: str = ""
    closed: bool = False
    pos: float = 0


class _Label(_Entry):
    color: str = ""


class _Attachment(Record):
    url: str = ""


class _Card(_Entry):
    desc: str = ""
    due: str = ""
    start: str = ""
    dueComplete: bool = False
    dueReminder: int = -1  # minutes before
    idList: str = ""
    idMembers: tuple[str, ...] = ()
    shortUrl: str | None = None
    labels: tuple[_Label, ...] = ()
    attachments: tuple[_Attachment, ...] = ()
    customFieldItems: tuple[Any, ...] = ()


class _CheckItem(_Entry):
    state: str = ""
    due: str = ""


class _Checklist(_Entry):
    idCard: str = ""
    checkItems: tuple[_CheckItem, ...] = ()


class _Member(_Entry):
    fullName: str = ""


class _Comment(Record):
    card: _Entry = _Entry()
    text: str = ""


class _Board(_Entry):
    lists: tuple[_Entry, ...] = ()
    cards: tuple[_Card, ...] = ()
    checklists: tuple[_Checklist, ...] = ()
    members: tuple[_Member, ...] = ()
    actions: list[dict[str, Any]] = Field([])


def read(records: list[Any], local: LocalTime) -> Reading:
    reading = Reading("Trello JSON")
    for record in records:
        _add_board(reading, _Board.model_validate(record))
    return reading


def _add_board(reading: Reading, board: _Board) -> None:
    check_rows(len(board.cards))
    lists = {each.id: each for each in board.lists}
    members = {each.id: each.fullName for each in board.members}
    cards: dict[str, Item] = {}
    for card in board.cards:
        column = lists.get(card.idList) or _Entry()
        item = cards[card.id] = _card(reading, card, column, board.name)
        keep(reading, item, "members", "Members", ", ".join(filter(None, map(members.get, card.idMembers))))
        leave_out(reading, "unnamed members", sum(not members.get(each) for each in card.idMembers))
        reading.add(item)
    comments = defaultdict(list)
    for action in reversed(board.actions):  # which come newest first
        if action.get("type") == "commentCard":
            comment = _Comment.model_validate(action.get("data") or {})
            comments[comment.card.id].append(comment.text)
    for card_id, texts in comments.items():
        if card_id in cards:
            cards[card_id].note("\n".join(texts))
        else:
            leave_out(reading, "comments on missing cards", len(texts))
    for checklist in sorted(board.checklists, key=lambda each: each.pos):
        for entry in sorted(checklist.checkItems, key=lambda each: each.pos):
            reading.add(_step(reading, entry, checklist, cards.get(checklist.idCard)))


def _card(reading: Reading, card: _Card, column: _Entry, board: str) -> Item:
    item = Item(
        card.name,
        card.desc or None,
        "completed" if card.dueComplete else "archived" if card.closed or column.closed else "pending",
        tags=[board, column.name, *(label.name or label.color for label in card.labels)],
        source_url=card.shortUrl,
        key=card.id or None,
    )
    item.due = dated(reading, item, "Due", card.due)
    if isinstance(item.due, datetime) and 0 <= card.dueReminder <= _LONGEST_LEAD:
        item.reminders = [item.due - timedelta(minutes=card.dueReminder)]
    keep(reading, item, "start dates", "Starts", card.start)
    for attachment in card.attachments:
        keep(reading, item, "links to attachments", "Attachment", attachment.url)
    leave_out(reading, "custom fields", len(card.customFieldItems))
    if item.status == "pending" and column.name.lower() == "done":
        reading.lost["unticked cards in a Done list left pending, tagged done"] += 1
    return item


def _step(reading: Reading, entry: _CheckItem, checklist: _Checklist, card: Item | None) -> Item:
    is_shelved = card is not None and card.status == "archived"
    item = Item(
        entry.name,
        status="completed" if entry.state == "complete" else "archived" if is_shelved else "pending",
        tags=[] if checklist.name == "Checklist" else [checklist.name],
        key=f"{checklist.idCard}/{entry.id}" if entry.id else None,
        parent=checklist.idCard,
    )
    item.due = dated(reading, item, "Due", entry.due)
    return item
