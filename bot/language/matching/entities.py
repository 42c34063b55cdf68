"""Lists and priorities, as token patterns for spaCy's Matcher."""

from typing import Any

from bot.language.grammar import GRAMMAR

TokenPattern = dict[str, Any]


def _any_of(words: str, times: str | None = None) -> TokenPattern:
    return {"ORTH": {"IN": words.split()}} | ({"OP": times} if times else {})


_CUES_IN_NO_NAME = ("function_word", "add", "delete", "show", "asks", "courtesy", "change")
_IN_NO_NAME = sorted(word for cue in _CUES_IN_NO_NAME for word in GRAMMAR.cues[cue])
_NAME = {"ORTH": {"NOT_IN": _IN_NO_NAME}, "IS_PUNCT": False, "OP": "{0,2}"}
_OWNER = _any_of("my our the this your a", "?")
_LIST = _any_of("list lists todolist")
_TO_DO = [_any_of("to"), _any_of("do")]
_PURPOSES = [
    [],
    [_any_of("of"), _any_of("my", "?"), _any_of("tasks todos reminders things items stuff chores errands groceries")],
    [_any_of("of"), _any_of("things items stuff", "?"), _any_of("to"), _any_of("do dos buy")],
    [_any_of("for"), _any_of("shopping groceries work chores errands school home")],
]
_PRIORITY = [_any_of("-", "?"), _any_of("priority prio pri importance urgency")]
_VERY = _any_of("very super really extremely pretty quite", "?")


def _levels(words: str, alone: str) -> list[list[TokenPattern]]:
    """As in "high priority", "priority: high" and "urgent"."""
    level = _any_of(words)
    return [[_VERY, level, *_PRIORITY], [*_PRIORITY[1:], _any_of(": =", "?"), level], [_VERY, _any_of(alone)]]


ENTITIES: dict[str, list[list[TokenPattern]]] = {
    "list": [
        *([_OWNER, _NAME, *kind, _LIST, *purpose] for kind in ([], [*_TO_DO, _NAME]) for purpose in _PURPOSES),
        [_any_of("my our"), _any_of("plate agenda backlog checklist groceries")],
    ],
    "high": [
        *_levels("high hi top highest higher max", "urgent urgently important asap critical"),
        [_any_of("p"), _any_of("0 1")],
        [_any_of("as"), _any_of("soon"), _any_of("as"), _any_of("possible")],
    ],
    "medium": [*_levels("medium med normal regular mid default", "medium")[:2], [_any_of("p"), _any_of("2")]],
    "low": [
        *_levels("low lo lowest lower", "unimportant"),
        [_any_of("p"), _any_of("3 4")],
        [_any_of("not non"), _any_of("that very so super a", "?"), _any_of("urgent important priority")],
        [_any_of("no"), _any_of("rush hurry")],
    ],
}
ENTITY_WORDS = {
    word
    for patterns in ENTITIES.values()
    for each in patterns
    for token in each
    for word in token["ORTH"].get("IN", ())
}
