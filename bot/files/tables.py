"""Any table with a header. The names of columns are data, in `columns.py`."""

from collections.abc import Iterable, Iterator

from bot.files import todoist
from bot.files.columns import OWN, TODOIST, Header, find_header, plain
from bot.files.dates import Dates
from bot.files.items import Item, Reading, Unreadable, check_rows
from bot.files.rows import DATED, Row
from bot.files.sheets import Sheet
from bot.language.matching.sentence import LocalTime

_TOTALS = ("total", "totals", "grandtotal")
_CALENDAR = {"subject", "startdate", "starttime", "enddate", "endtime"}


def read(sheets: Iterable[Sheet], local: LocalTime) -> Reading:
    reading = Reading("")
    tables = _tables(sheets, reading)
    dates = Dates(local, (text for sheet, header in tables for text in _date_cells(sheet, header)))
    reading.format, reading.date_order = f"{tables[0][1].dialect.name} {tables[0][0].kind}".strip(), dates.order
    for number, (sheet, header) in enumerate(tables):
        items = _items(sheet, header, dates, reading)
        _link(items, header, number)
        for item in items:
            if len(tables) > 1 and header.dialect is not TODOIST:
                item.tags = [sheet.name, *item.tags]
            reading.add(item)
    reading.lost = +reading.lost
    return reading


def _tables(sheets: Iterable[Sheet], reading: Reading) -> list[tuple[Sheet, Header]]:
    tables, count = [], 0
    for sheet in sheets:
        header = find_header(sheet.rows)
        count += len(sheet.rows) - (header.row + 1 if header else 0)
        check_rows(count)
        if header:
            tables.append((sheet, header))
        else:
            reading.lost["sheets or files with no column of titles left out"] += 1
    if not tables:
        raise Unreadable("I can't tell which column has the todos. Add a first row that names it Title or Task.")
    if {plain(name) for name in tables[0][1].names} >= _CALENDAR:
        raise Unreadable("That is a calendar of events. In Outlook, export the Tasks folder instead.")
    return tables


def _date_cells(sheet: Sheet, header: Header) -> Iterator[str]:
    columns = [at for role in DATED for at in header.columns.get(role, ())]
    return (row[at] for row in sheet.rows[header.row + 1 :] for at in columns if at < len(row) and row[at])


def _items(sheet: Sheet, header: Header, dates: Dates, reading: Reading) -> list[Item]:
    rows = (Row(header, cells, dates) for cells in sheet.rows[header.row + 1 :] if cells != header.names)
    if not header.dialect.name:
        reading.lost["rows above the header left out"] += header.row
    if header.dialect is TODOIST:
        return todoist.items(sheet.name, rows, reading)
    items = [row.item(reading.lost) for row in rows]
    if items and header.dialect is not OWN and plain(items[-1].title) in _TOTALS and not items[-1].due:
        reading.lost["rows of totals left out"] += 1
        items.pop()
    if header.title_is_guessed:
        reading.lost[f"titles taken from the column '{header.names[header.columns['title'][0]]}'"] += len(items)
    return items


def _link(items: list[Item], header: Header, table: int) -> None:
    """A parent is named by its id or its title. Of several with that name, it is the nearest one above."""
    names = [(item.place, item.title) for item in items]
    by_id = {id: at for at, (id, _) in reversed(list(enumerate(names))) if id}
    by_title = {title: at for at, (_, title) in reversed(list(enumerate(names)))}
    for at, item in enumerate(items):
        item.place = f"{table}:{at}"
        if item.parent:
            parent = by_id.get(item.parent, by_title.get(item.parent))
            if parent is None and header.dialect is not OWN:
                item.note(f"Parent: {item.parent}")
            item.parent = f"{table}:{parent}"
        by_title[item.title] = at
