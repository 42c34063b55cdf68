"""The vocabulary and the sentence patterns, as data. `notation.py` explains the files."""

from pathlib import Path

from bot.language.notation import Grammar
from bot.language.tables import TABLES

GRAMMAR = Grammar(
    {file.stem: file.read_text(encoding="utf-8") for file in Path(__file__).parent.glob("*.grammar")},
    TABLES,
)
