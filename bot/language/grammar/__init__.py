"""The vocabulary and the sentence patterns, as data. `matching/notation.py` explains the files."""

from pathlib import Path

from bot.language.lexicon import TABLES
from bot.language.matching.notation import Grammar

GRAMMAR = Grammar(
    {file.stem: file.read_text(encoding="utf-8") for file in Path(__file__).parent.glob("*.grammar")},
    TABLES,
)
