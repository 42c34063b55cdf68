"""Recognises a file's format from its content and its name."""

import re
from pathlib import PurePosixPath
from unicodedata import normalize

from bot.files import sheets, tables
from bot.files.columns import find_header
from bot.files.items import Reading, Unreadable, check_size
from bot.language.matching.sentence import LocalTime
from todo_mcp.rules.imports import is_lasting_id

_TABLES = (".csv", ".tsv", ".tab")
_OPENING = 64 * 1024  # characters that are enough to tell
_CALENDAR = re.compile(r"\s*BEGIN:V(CALENDAR|TODO)", re.IGNORECASE)
_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*[{\["]|\[\s*\]\s*\Z)')
_CHECKBOX = re.compile(r"^[ \t>]*([-*+]|\d+[.)])[ \t]+\[.\]", re.MULTILINE)
_TODO_TXT = re.compile(r"^(\([A-Z]\) |x \d{4}-|\d{4}-\d\d-\d\d )|[ \t](due:\d{4}-|\+[^\W\d])", re.MULTILINE)
_TODO_TXT_NAME = re.compile(r"(\b|_)(todo|done)\.txt$")
_MARKUP = re.compile(r"\s*(<\?xml|<!doctype|<html|\{\\rtf)", re.IGNORECASE)
_NO_BREAK = re.compile("[\xa0\u2007\u202f]")  # they look like spaces, but match no space that is typed
_OTHERS = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"\x1f\x8b", b"SQLite format")
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_NOT_A_LIST = "That isn't a format that I can import. Save it as CSV, xlsx, iCalendar, JSON, Markdown or plain text."


def read(name: str, data: bytes, local: LocalTime) -> Reading:
    """Raises `Unreadable`, with the cause, for a file that can't be read or is past a limit."""
    check_size(len(data))
    reading = _read_bytes(name, data, local)
    for item in reading.items:
        if not is_lasting_id(item.key):  # our own come back exactly; a Mac may save "é" as two characters
            item.title = _NO_BREAK.sub(" ", normalize("NFC", item.title))
            item.description = item.description and normalize("NFC", item.description)
        rule = item.repeat
        # With no occurrence to stand at and none to come, it would have the whole import refused.
        if rule and rule.until and rule.until <= local.now.date() and not (item.due or rule.start):
            item.repeat = None
            reading.lost["repeats that have ended left out"] += 1
    return reading


def _read_bytes(name: str, data: bytes, local: LocalTime) -> Reading:
    if data.startswith(b"PK\x03\x04"):
        return _read_zip(sheets.unpacked(data), local)
    if data.startswith(_OLD_OFFICE):
        raise Unreadable("That is an old or password-protected Office file. Save it as xlsx or CSV, with no password.")
    if data.startswith(_OTHERS):
        raise Unreadable(_NOT_A_LIST)
    text, guessed = sheets.decode(data)
    reading = _read_text(name, text, local)
    if guessed:
        reading.lost[f"file read as {guessed}; if accents look wrong, save it as UTF-8"] = 1
    return reading


def _read_zip(files: dict[str, bytes], local: LocalTime) -> Reading:
    """Google Takeout packs its one JSON file with a web page that lists it. Any other ZIP holds tables."""
    match [name for name in files if not name.lower().endswith(".html")]:
        case [only] if only.lower().endswith(".json"):
            return _read_text(only, sheets.decode(files[only])[0], local)
    return tables.read(sheets.from_zip(files), local)


def _read_text(name: str, text: str, local: LocalTime) -> Reading:
    suffix, opening = PurePosixPath(name).suffix.lower(), text[:_OPENING]
    if not text.strip():
        raise Unreadable("The file is empty. Export it again.")
    if _MARKUP.match(opening):
        raise Unreadable(_NOT_A_LIST)
    if suffix in _TABLES:
        return tables.read([sheets.from_text(name, text)], local)

    from bot.files import ical, json_files, markdown, todotxt  # their libraries would slow every start

    if _CALENDAR.match(opening) or suffix == ".ics":
        return ical.read(text, local)
    if suffix == ".json" or (_JSON.match(opening) and suffix != ".md"):
        return json_files.read(text, local)
    if suffix != ".md" and _has_columns(opening):
        return tables.read([sheets.from_text(name, text)], local)
    if suffix in (".md", ".markdown") or _CHECKBOX.search(text):
        return markdown.read(text, local)
    if _TODO_TXT_NAME.search(name.lower()) or _TODO_TXT.search(opening):
        return todotxt.read(text, local)
    return markdown.read(text, local)


def _has_columns(opening: str) -> bool:
    header = find_header(sheets.first_rows(opening, sheets.delimiter_of(opening)))
    return bool(header and header.known > 1)
