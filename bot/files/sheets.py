"""Bytes to rows of cells: delimited text, workbooks and ZIPs of CSV files."""

import csv
import io
import math
import re
import warnings
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time
from itertools import islice
from pathlib import PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from charset_normalizer import from_bytes

from bot.files.columns import HEADER_WITHIN, find_header
from bot.files.items import MEGABYTE, MOST_COLUMNS, MOST_FILES, MOST_ROWS, MOST_UNPACKED_BYTES, Unreadable, check_rows

# The first that fits wins. By statistics, a short list's few accents are as likely to be Cyrillic or Japanese.
_ENCODINGS = ["utf_32", "utf_16", "utf_8", "cp1252"]  # the first two fit only with their byte-order mark
_DELIMITERS = ",;\t|"
_OPENING = 64 * 1024
_MOST_LINES = 2**20  # with the empty ones: all that a spreadsheet has
_WRAPPING = re.compile(r'\A("?sep=."?|```\w*)\r?\n|\n```\s*\Z')  # Excel's hint, or a code fence


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[list[str]]  # none of them empty
    kind: str = "CSV"


def decode(data: bytes) -> tuple[str, str | None]:
    """The text, and its encoding if that is a guess."""
    fitting = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    found = min(fitting, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
    if found is None:
        raise Unreadable("The file isn't text in an encoding that I know. Save it as UTF-8.")
    return str(found).lstrip("\ufeff"), "Windows-1252" if found.encoding == "cp1252" else None


def first_rows(text: str, delimiter: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        reader = csv.reader(io.StringIO(text[:_OPENING], newline=""), delimiter=delimiter, skipinitialspace=True)
        rows.extend(islice(filter(any, reader), HEADER_WITHIN))
    return rows


def delimiter_of(text: str) -> str:
    """The one that shows the best header. Counting them would be misled by a title, or by commas in notes."""

    def merit(delimiter: str) -> tuple[int, int]:
        rows = first_rows(text, delimiter)
        header = find_header(rows)
        return (header.known, len(header.names)) if header else (0, min(map(len, rows), default=0))

    return max(_DELIMITERS, key=merit)


def from_text(name: str, text: str) -> Sheet:
    text = _WRAPPING.sub("", text)
    delimiter = delimiter_of(text)
    return Sheet(PurePosixPath(name).stem, _filled(_records(text, delimiter)), "TSV" if delimiter == "\t" else "CSV")


def _records(text: str, delimiter: str) -> Iterator[list[str]]:
    # Unless strict, a quote that is never closed swallows the rows after it.
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            yield row
            line = reader.line_num + 1
    except csv.Error as error:
        raise Unreadable(
            f"Line {line} has a stray quotation mark, or a cell of over {csv.field_size_limit():,} characters. "
            "Mend it, or save the file again from a spreadsheet."
        ) from error


def _filled(rows: Iterable[list[str]]) -> list[list[str]]:
    filled = []
    for line, row in enumerate(rows):
        if len(row) > MOST_COLUMNS:
            raise Unreadable(f"The table has over {MOST_COLUMNS} columns. Delete those that you don't need.")
        if any(cells := [cell.strip() for cell in row]):
            filled.append(cells)
        check_rows(line if line > _MOST_LINES else len(filled) - HEADER_WITHIN)
    return filled


def from_zip(files: dict[str, bytes]) -> Iterator[Sheet]:
    """A workbook's sheets, or the CSV files of a backup. Any other file in a backup is a sheet with no rows."""
    if "xl/workbook.xml" in files:
        yield from _worksheets(files)
        return
    if not any(name.lower().endswith(".csv") for name in files):
        raise Unreadable("That ZIP holds no CSV files. Unpack it and import the file with your tasks, or save as xlsx.")
    for name, content in sorted(files.items()):
        yield from_text(name, decode(content)[0]) if name.lower().endswith(".csv") else Sheet(name, [])


def unpacked(data: bytes) -> dict[str, bytes]:
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            members = [each for each in archive.infolist() if not re.search(r"(^|/)(\.[^r]|__MACOSX|$)", each.filename)]
            if len(members) > MOST_FILES or sum(each.file_size for each in members) > MOST_UNPACKED_BYTES:
                limit = f"{MOST_UNPACKED_BYTES // MEGABYTE} MB or {MOST_FILES:,} files"
                raise Unreadable(f"The file unpacks to over {limit}. Split it, and import each part.")
            if any(each.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for each in members):
                raise BadZipFile  # the other methods unpack without a bound
            # Asking for the stated size keeps a member that understates it from filling memory.
            return {each.filename: archive.open(each).read(each.file_size) for each in members}
    except (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError) as error:
        raise Unreadable("The file is damaged, has a password or is packed in a rare way. Export it again.") from error


def _worksheets(files: dict[str, bytes]) -> Iterator[Sheet]:
    from openpyxl import load_workbook  # slow to load; it parses with defusedxml

    rows = sum(content.count(b"</row>") for name, content in files.items() if name.startswith("xl/worksheets/"))
    if rows > MOST_ROWS + HEADER_WITHIN:  # known long before they could be parsed
        check_rows(rows)
    with ZipFile(checked := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which aren't read
            book = load_workbook(checked, read_only=True, data_only=True, keep_links=False)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # what a file states is often wrong
            cells = ([_text(value) for value in row] for row in sheet.iter_rows(values_only=True))
            if filled := _filled(cells):
                yield Sheet(sheet.title, filled, "workbook")
    except Unreadable:
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        raise Unreadable("The workbook is damaged. Open it, and save it again as xlsx or CSV.") from error


def _text(value: object) -> str:
    if isinstance(value, datetime):
        return (value.date() if value.time() == time.min else value).isoformat()
    return "" if value is None else str(value)
