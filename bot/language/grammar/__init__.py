"""Cues, phrases and the parts of dates, as data. `matching/notation.py` explains the files."""

from pathlib import Path

from bot.language.lexicon import TABLES
from bot.language.matching.notation import Grammar

FILES = {file.stem: file.read_text(encoding="utf-8") for file in Path(__file__).parent.glob("*.grammar")}
GRAMMAR = Grammar(FILES, TABLES)
