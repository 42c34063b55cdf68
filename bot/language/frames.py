"""The commonest commands in their plainest form, which mean one thing and so need no weights."""

from bot.commands import Action, Add, Change, Edit, Named, Show
from bot.language.dates.scan import Phrase
from bot.language.marks import Line
from bot.language.matching.sentence import Span
from bot.language.targets import read_target

_IN_A_PLAIN_TITLE = ("the", "a", "an", "@int")
_LEADS_A_DUE_DATE = ("by", "on", "at", "due")


def sure_action(line: Line) -> Action | None:
    """For "add send the invoice on friday", "show my tasks", "done 3" and "done" with words of a stored title."""
    if not (frame := line.words.prefix("sure_frame")):
        return None
    rest = line.words.after(frame.span)
    if "show" in frame:
        return None if rest else Action(Show(), "mine" in frame or None, line.words.text)
    command = _add(line, rest) if "add" in frame else _complete(line, rest)
    return Action(command, words=line.words.text) if command else None


def _add(line: Line, words: Span) -> Add | None:
    date = line.dates[-1] if line.dates and line.dates[-1].span.stop == words.stop else None
    if date and not _is_surely_due(date):
        return None
    title = words.before(date.span) if date else words
    others = [at for at in title.places if not line.own[at]]
    are_plain = all(line.forms[at] in _IN_A_PLAIN_TITLE and at not in line.dated for at in others)
    is_a_title = (
        title and (date or len(others) < len(title)) and title.starts_a_word() and not title.match("placeholder")
    )
    return Add(title.literal, when=date.when if date else None) if are_plain and is_a_title else None


def _complete(line: Line, words: Span) -> Change | None:
    is_stored = words and all(line.stored[at] and line.own[at] for at in words.places)
    target = read_target(words) if words.match("ids") else Named(words.literal, words.literal) if is_stored else None
    return Change(target, Edit(status="completed")) if target else None


def _is_surely_due(date: Phrase) -> bool:
    """Not "for june 3", nor a bare number or an hour whose half of the day the title may settle."""
    opens_surely = date.span.tokens[0].key in ("tomorrow", "in") and date.pieces[0].name in ("named_day", "offset")
    is_exact = "clock" not in date.parts or date.parts["clock"].settled
    return (date.lead.key in _LEADS_A_DUE_DATE or opens_surely) and is_exact
