"""Gives each token of a clause its role: title, name, date, priority, note, or none of those."""

from collections.abc import Sequence
from dataclasses import replace

from bot.language import features, titles
from bot.language.clause import FRAME, NAME, TITLE, WHEN, Clause
from bot.language.kinds.values import is_timely
from bot.language.learned import ROLES
from bot.language.marks import Line
from bot.language.matching.sentence import Span

_SETTLED = 0.98  # from this chance for every role, knowing the kind would change none
_AT_ALL = 0.03
_ADDS = ("add", "bare", "ask", "volunteer")
_ASKS = ("show", "again")
_MOVES = ("move", "remind", "snooze")


def tagged(line: Line, words: Span) -> Clause:
    """Before it is known what kind of request the words are."""
    tokens = features.of_tokens(line, words)
    tagging = ROLES.tag(tokens)
    return Clause(line, words, _by_place(words, tagging.labels), _by_place(words, tagging.chances), tokens)


def read_as(kind: str, clause: Clause) -> Clause:
    """The clause with the roles that its words have in a request of this kind."""
    words, wanted = clause.words, TITLE if kind in _ADDS else NAME
    read, chances = replace(clause, roles=dict(clause.roles)), dict.fromkeys(words.places, 0.0)
    if min(clause.chances.values(), default=1) < _SETTLED:
        tagging = ROLES.tag(features.of_tokens_as(kind, clause, clause.features), watching=wanted)
        read = replace(clause, roles=_by_place(words, tagging.labels), chances=_by_place(words, tagging.chances))
        chances = _by_place(words, tagging.watched)
    if kind in _MOVES and (hours := words.find("between_hours")):  # however like ids they look
        read.give(WHEN, hours.span)
    if kind not in _ASKS:
        _find_overlooked_words(read, wanted, chances)
    elif not read.runs(NAME) and (called := words.find("a_todo_called")):
        read.give(NAME, words.after(called.span).without(closing="edge"))
    if kind in _ADDS:
        titles.settle(read, chances)
    elif not read.runs(NAME) and (which := read.says("ids") or (kind not in _ASKS and read.says("them"))):
        read.give(NAME, which.span)
    if not any("repeat" in date.parts for date in clause.line.dates_within(words)) or kind in _MOVES:
        _leave_out_old_dates(read, "old_date" if kind in _MOVES else "denied_date")
    return read


def _find_overlooked_words(clause: Clause, role: str, chances: dict[int, float]) -> None:
    """Words that name a todo must not be overlooked, or the request would go to "it"."""
    if all(run.match("it") for run in clause.runs(role, NAME)):
        needed = titles.IN_DOUBT / 2 if clause.runs(NAME) else _AT_ALL
        overlooked = (at for at in clause.words.places if clause.line.own[at] and chances[at] > needed)
        clause.roles |= {at: role for at in overlooked if _is_spare(at, clause)}


def _is_spare(at: int, clause: Clause) -> bool:
    return clause.roles[at] == FRAME or (clause.roles[at] == WHEN and not is_timely(clause.words.between(at, at + 1)))


def _by_place[Value](words: Span, values: Sequence[Value]) -> dict[int, Value]:
    return dict(zip(words.places, values, strict=True))


def _leave_out_old_dates(clause: Clause, rule: str) -> None:
    """As in "from 8 to 9" and "friday instead of monday"."""
    when = clause.stretch(WHEN)
    for found in clause.words.find_all(rule) if when else ():
        rest = when.after(found.span) if found.span.stop > when.start else when
        onward = rest.find("onward") if found.span.key == "from" else None
        if onward and when.after(onward.span) and not rest.find("every"):
            old = when.between(when.start, onward.span.stop)
        elif (
            found.span.start > when.start and rest and not found.span.preceding.match("unit") and not when.find("every")
        ):
            old = when.between(found.span.start, when.stop)
        else:
            continue
        clause.roles |= {at: FRAME for at in old.places if clause.roles[at] == WHEN}
