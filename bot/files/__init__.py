"""Other tools' files, and our own, as todos. Bytes come in; nothing here does I/O."""

from bot.files.fitting import to_todos
from bot.files.formats import read
from bot.files.items import Item, Reading, Unreadable

__all__ = ["Item", "Reading", "Unreadable", "read", "to_todos"]
