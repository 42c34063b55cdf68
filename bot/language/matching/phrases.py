"""Finds the grammar's phrases and entities with spaCy's matchers."""

import spacy
from spacy.matcher import Matcher, PhraseMatcher
from spacy.tokens import Doc

from bot.language.grammar import GRAMMAR
from bot.language.matching.entities import ENTITIES

VOCAB = spacy.blank("en").vocab

_PHRASES, _ENTITIES = PhraseMatcher(VOCAB), Matcher(VOCAB)
for _phrase in GRAMMAR.phrases:
    _PHRASES.add(_phrase, [Doc(VOCAB, words=_phrase.split())])
for _entity, _patterns in ENTITIES.items():
    _ENTITIES.add(f"@{_entity}", _patterns, greedy="LONGEST")
_NAMES = {VOCAB.strings[name]: name for name in (*GRAMMAR.phrases, *(f"@{entity}" for entity in ENTITIES))}


def found_in(words: list[str]) -> list[tuple[str, int, int]]:
    """Each name with its start and end, those that end furthest first."""
    doc = Doc(VOCAB, words=words)
    found = sorted([*_PHRASES(doc), *_ENTITIES(doc)], key=lambda each: (-each[2], each[0]))
    return [(_NAMES[id], start, end) for id, start, end in found]
